"""`rulewright search`"""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import click

from rulewright.cli import options as o
from rulewright.cli.console import console, note, print_json, print_steps, say
from rulewright.errors import counted, listing

if TYPE_CHECKING:
    from rulewright.api.documents import Collection
    from rulewright.api.hits import Hit, Hits

_TOP = 10
_FOR_RULES = ("topic", "decimal", "dates", "missing", "unknown", "unseen")
_FOR_QUERIES = ("model", "syntax", "p", "thesaurus", "explode", "broaden", "concepts_field", "slope", "learned")


@click.command("search")
@click.argument("index")
@click.argument("words", nargs=-1, metavar="[QUERY]")
@click.option("--kb", metavar="KB", help="Rank by the rules of this knowledge base.")
@click.option("--topic", metavar="NAME", help="Its topic, or NAME = VALUE. By default the one that no other uses.")
@click.option("--queries", metavar="FILE", help="Many queries, which give a TREC run.")
@click.option("-o", "--output", metavar="FILE", help="Write the ranking as a TREC run, for rulewright measure.")
@click.option("--model", metavar="NAME", help="spread (the default), bm25, cosine, pnorm, distance or relevance.")
@click.option("--p", type=float, metavar="P", help="For pnorm: from 1, where and is or, up to inf. Default: 2.")
@click.option("--syntax", type=click.Choice(["auto", "words", "stairs"]), help="How a query is read. Default: auto.")
@click.option("--thesaurus", metavar="FILE", help="For distance, relevance, --explode and --broaden.")
@click.option("--explode", is_flag=True, help="Add all that lies under the query's concepts, and their synonyms.")
@click.option("--broaden", is_flag=True, help="The same, but only one level down.")
@click.option("--concepts-field", metavar="FIELD", help="For distance: where concepts are given. Default: the text.")
@click.option("--slope", type=float, metavar="A", help="For distance: links up weigh 1 - A, and links down 1 + A.")
@click.option("--learned", metavar="FILE", help="A query's file from rulewright feedback. It may stand for the QUERY.")
@click.option("--no-learned", is_flag=True, help="Leave out the weights and descriptions that the index has learned.")
@click.option("--top", type=click.IntRange(1), metavar="N", help="How many documents. Default: 10, or 1,000 in a run.")
@click.option("--explain", is_flag=True, help="Show how each document came by its score.")
@click.option("--why", metavar="ID", help="Explain one document, whether or not it was found.")
@click.option("--kwic", is_flag=True, help="Show every match as a key word in context.")
@click.option("--precis", metavar="FIELD", help="Print a PRECIS index of the subjects in a field.")
@click.option("--discrimination", is_flag=True, help="List the best and worst discriminators, or the query's words.")
@o.as_json
@o.reading_fields
def command(index: str, words: tuple[str, ...], **flags: Any) -> None:
    """Rank the documents of an index by a query, or by the rules for a topic.

    A query is plain words, or words and "quoted phrases" joined by and, or, not, adj (next word), with (same sentence)
    and same (same paragraph).

    Example: rulewright search reports.index 'bearing with (noise or vibration)'

    Example: rulewright search reports.index --kb examples/faults.kb --topic worn_bearing --explain
    """
    from rulewright.api.documents import open_collection

    query, given = " ".join(words), {name: own for name, own in o.stated(flags).items() if own is not False}
    _check(query, given)
    if "no_learned" in given:
        given["learned"] = False
    collection = open_collection(index)
    if "discrimination" in given:
        _print_discrimination(collection, query, given)
    elif "queries" in given or "output" in given:
        _write_run(collection, query, given)
    elif "precis" in given:
        hits = _search(collection, query, given, len(collection)) if query or "kb" in given else None
        _print_precis(collection, hits, given)
    else:
        hits = _search(collection, query, given, _TOP)
        _print_hits([hits.about(given["why"])] if "why" in given else list(hits), hits.total, given)


def _check(query: str, given: dict[str, Any]) -> None:
    """No flag is passed over in silence."""
    asked = ["a QUERY"] * bool(query.strip()) + [f"--{name}" for name in ("kb", "queries") if name in given]
    listings = [name for name in ("precis", "discrimination") if name in given]
    if len(asked) > 1 or not (asked or listings or "learned" in given):
        raise click.UsageError("give a QUERY, or --kb with --topic, or --queries" + ", but only one" * bool(asked))
    if "kb" not in given and (stray := [name for name in _FOR_RULES if name in given]):
        raise click.UsageError(f"--{stray[0]} goes with --kb")
    forms = ("output", "precis", "kwic", "explain", "why")
    conflicts = {
        "kb": _FOR_QUERIES,
        "learned": ("queries", "no_learned"),
        "discrimination": ("kb", "queries", *forms, *_FOR_QUERIES),
        "queries": forms[1:],
        "output": forms[1:],
        "precis": forms[2:],
        "kwic": ("explain",),
    }
    for name, others in conflicts.items():
        if name in given and (clash := [other for other in others if other in given]):
            raise click.UsageError(f"--{name} does not go with --{clash[0].replace('_', '-')}")


def _among(given: dict[str, Any], names: tuple[str, ...]) -> dict[str, Any]:
    return {name: given[name] for name in names if name in given}


def _search(collection: Collection, query: str, given: dict[str, Any], top: int) -> Hits:
    if "kb" in given:
        hits = collection.topic(given["kb"], given.get("topic"), given.get("top", top), **_among(given, _FOR_RULES[1:]))
    else:
        hits = collection.search(query, top=given.get("top", top), **_among(given, _FOR_QUERIES))
    note(*hits.notes)
    return hits


def _write_run(collection: Collection, query: str, given: dict[str, Any]) -> None:
    from rulewright.api.documents import RUN_DEPTH
    from rulewright.cli.progress import progress
    from rulewright.documents.runs import check_replaceable, run_text, write_run
    from rulewright.documents.search import DEFAULT_MODEL

    output, tag = given.get("output", "-"), "rubric" if "kb" in given else given.get("model", DEFAULT_MODEL)
    check_replaceable(output)
    if "queries" in given:
        with progress("Searching") as report:
            run = collection.run(given["queries"], progress=report, **_among(given, (*_FOR_QUERIES, "top")))
        note(*run.notes)
        scores = dict(run)
    else:
        hits = _search(collection, query, given, RUN_DEPTH)
        scores = {hits.name: {hit.id: hit.score for hit in hits}}
    if output != "-":
        write_run(output, scores, tag)
        note(f"Wrote {counted(sum(map(len, scores.values())), 'line')} to {output}.")
    if "as_json" in given:
        print_json(scores)
    elif output == "-":
        click.echo(run_text(scores, tag), nl=False)


def _print_hits(hits: list[Hit], total: int, given: dict[str, Any]) -> None:
    from rulewright.display.hits import INDENT, context_lines, hit_lines, wrapped

    explained = "explain" in given or "why" in given
    if "as_json" in given:
        found = [
            hit.to_dict()
            | ({"how": hit.how().to_list()} if explained else {})
            | ({"contexts": [own._asdict() for own in hit.contexts]} if "kwic" in given else {})
            for hit in hits
        ]
        print_json({"total": total, "hits": found})
        return
    is_plain = console().color_system is None
    if "kwic" in given:
        for line in context_lines(hits, is_plain):
            console().print(line)
    else:
        for hit in hits:
            head, *excerpt = hit_lines(hit, is_plain)
            console().print(head)
            for line in excerpt:
                console().print(wrapped(line) if console().is_terminal else line, soft_wrap=not console().is_terminal)
            if explained:
                print_steps(hit.how(), " " * INDENT)
    if "why" not in given:
        shown = f"; these are the best {len(hits):,}" * (len(hits) < total)
        note(f"{counted(total, 'document')} found{shown}.")
        if "kb" not in given and "model" not in given and (indirect := [hit.id for hit in hits if not hit.marks]):
            note(f"Found without the query's own words: {listing(indirect)}.")


def _print_precis(collection: Collection, hits: Hits | None, given: dict[str, Any]) -> None:
    entries = collection.precis(given["precis"], hits)
    if "as_json" in given:
        print_json([entry._asdict() | {"documents": ids} for entry, ids in entries.items()])
        return
    for (lead, qualifier, display), ids in entries.items():
        say(". ".join([lead.upper(), *qualifier]))
        say(f"    {'. '.join(display)}{'  ' * bool(display)}({', '.join(ids)})")


def _print_discrimination(collection: Collection, query: str, given: dict[str, Any]) -> None:
    values, top = collection.discrimination(), given.get("top", _TOP)
    if query:
        words = list(dict.fromkeys(map(collection.index.form, collection.index.stems(query))))
    else:
        words = list(dict.fromkeys([*list(values)[:top], *list(values)[-top:]]))
    if "as_json" in given:
        print_json({word: values.get(word, 0.0) for word in words})
        return
    for word in words:
        say(f"{values.get(word, 0.0):+.6f}  {word}")
