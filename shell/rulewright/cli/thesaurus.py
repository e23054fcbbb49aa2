"""`rulewright thesaurus`"""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any

import click

from rulewright.cli import options as o
from rulewright.cli.console import confirm, note, print_json, say
from rulewright.errors import counted

if TYPE_CHECKING:
    from rulewright.documents.thesaurus.model import Thesaurus

_thesaurus = click.argument("thesaurus")
_output = partial(click.option, "-o", "--output", metavar="FILE", help="Write rules (.kb) or SKOS (.ttl).")
_yes = click.option("--yes", is_flag=True, help="Replace a file that exists.")
_language = click.option("--language", metavar="TAG", help="The language of SKOS labels, read or written, such as fr.")
_given = partial(
    click.option, "--given", metavar="FIELD", help="The field with the terms that each document was given."
)


@click.group("thesaurus")
def command() -> None:
    """Read, merge and build thesauri, and assign their terms to documents.

    A THESAURUS is a file of rules, MeSH trees, SKOS, OBO, or a table with the columns from, label and to. DOCUMENTS are
    an index, or anything that rulewright index reads.

    Example: rulewright thesaurus show examples/joints.kb arthritis
    """


def _read(path: str, language: str | None = None) -> Thesaurus:
    from rulewright.api.thesauri import read_thesaurus

    thesaurus = read_thesaurus(path, language)
    note(*(f"{path}: {text}" for text in thesaurus.notes))
    return thesaurus


def _check_name(path: str | None) -> None:
    """Before any long work."""
    from rulewright.documents.thesaurus.formats import format_of

    if path:
        format_of(path)


def _write(path: str, yes: bool, save: Callable[[bool], None]) -> None:
    from rulewright.api.thesauri import ExistsError

    try:
        save(yes)
    except ExistsError:
        if not confirm(f"Replace {path}, and any edits in it?"):
            raise
        save(True)


def _save(thesaurus: Thesaurus, path: str, yes: bool, language: str | None = None, layout: str | None = None) -> None:
    from rulewright.api.thesauri import save_thesaurus
    from rulewright.display.thesauri import summary

    _write(path, yes, lambda replace: save_thesaurus(thesaurus, path, replace, language, layout))
    note(f"Wrote {path}: {summary(thesaurus)}.")


@command.command()
@_thesaurus
@click.argument("concept", required=False)
@click.option("--levels", type=click.IntRange(0), metavar="N", help="How far down to go. Default: 1.")
@click.option("--explode", is_flag=True, help="Go all the way down.")
@_language
@o.as_json
def show(
    thesaurus: str, concept: str | None, levels: int | None, explode: bool, language: str | None, as_json: bool
) -> None:
    """Show the top of a thesaurus, or one concept with all that is known of it.

    Example: rulewright thesaurus show examples/joints.kb arthritis --explode
    """
    from rulewright.display import thesauri as display

    if explode and levels is not None:
        raise click.UsageError("pass either --levels or --explode")
    known, depth = _read(thesaurus, language), None if explode else 1 if levels is None else levels
    name = None if concept is None else known.find(concept)
    if as_json:
        print_json(display.entry_data(known, name, depth) if name else known.counts | {"top": known.tops})
    else:
        for line in display.entry(known, name, depth) if name else display.overview(known, depth):
            say(line)


@command.command()
@_thesaurus
@_output(required=True)
@click.option("--under", metavar="CONCEPT", help="Only this concept and what lies under it.")
@click.option("--layout", type=click.Choice(["tree", "facts"]), help="For rules. By default a tree, unless it is huge.")
@_language
@_yes
def convert(
    thesaurus: str, output: str, under: str | None, layout: str | None, language: str | None, yes: bool
) -> None:
    """Write a thesaurus as rules, which can be edited and included, or as SKOS.

    Example: rulewright thesaurus convert mtrees.bin --under "Joint Diseases" -o joints.kb
    """
    _check_name(output)
    known = _read(thesaurus, language)
    _save(known.under(known.find(under)) if under else known, output, yes, language, layout)


@command.command()
@click.argument("first")
@click.argument("second")
@_output()
@click.option("--graft", is_flag=True, help="Only hang new subtrees under concepts of FIRST.")
@click.option("--exact", is_flag=True, help="Concepts coincide only by identifier or name, not by wording or synonym.")
@click.option("--all", "in_full", is_flag=True, help="List everything, not the first few of each kind.")
@_language
@_yes
@o.as_json
def merge(first: str, second: str, output: str | None, graft: bool, exact: bool, **flags: Any) -> None:
    """Add to the FIRST thesaurus what the SECOND has, and report conflicts and cycles.

    Example: rulewright thesaurus merge mtrees2015.txt mtrees2019.bin -o mesh.kb
    """
    from rulewright.api.thesauri import merge_thesauri
    from rulewright.display.thesauri import merge_data, merge_lines

    _check_name(output)
    merged, report = merge_thesauri(_read(first, flags["language"]), _read(second, flags["language"]), graft, exact)
    if output:
        _save(merged, output, flags["yes"], flags["language"])
    if flags["as_json"]:
        print_json({"merged": merged.counts, **merge_data(report)})
    else:
        say("\n".join(merge_lines(report, None if flags["in_full"] else 5)))


@command.command()
@click.argument("documents")
@_output(required=True)
@click.option("--terms", type=int, metavar="N", help="The most concepts. Default: 500.")
@click.option("--min-documents", type=int, metavar="N", help="How many documents a term must be in. Default: 3.")
@click.option("--cohesion", type=float, metavar="X", help="What makes a phrase of two words. Default: 0.2.")
@click.option(
    "--coverage", type=float, metavar="X", help="The share of a term's documents with its parent. Default: 0.4."
)
@_yes
@o.as_json
def build(documents: str, output: str, yes: bool, as_json: bool, **settings: Any) -> None:
    """Draft a thesaurus from how often the words of some documents occur together.

    Example: rulewright thesaurus build reports.index -o subjects.kb
    """
    from rulewright.api.thesauri import build_thesaurus
    from rulewright.cli.progress import progress

    _check_name(output)
    with progress("Counting words") as report:
        built = build_thesaurus(documents, report, **{name: own for name, own in settings.items() if own is not None})
    note(*built.notes)
    _save(built, output, yes)
    if as_json:
        print_json(built.counts)


@command.command()
@_thesaurus
@click.argument("documents", required=False)
@click.option("--text", metavar="WORDS", help="One text, in place of DOCUMENTS.")
@click.option("-o", "--output", metavar="FILE", help="Write a table with the columns document and concept.")
@click.option(
    "--match",
    type=click.Choice(["phrase", "all", "most"]),
    default="phrase",
    help="A term's words make a phrase (the default), or all or most of them are in a sentence.",
)
@click.option("--roots", metavar="FILE", help="Split words by this list of roots, or by the one called medical.")
@click.option("--top", type=click.IntRange(1), metavar="N", help="Keep each document's weightiest terms.")
@click.option("--titles", is_flag=True, help="Read only the titles.")
@_given()
@click.option("--propose", metavar="FILE", help="Write the terms that the thesaurus lacks, to be pruned and merged in.")
@_language
@_yes
@o.as_json
def assign(
    thesaurus: str,
    documents: str | None,
    text: str | None,
    output: str | None,
    propose: str | None,
    language: str | None,
    yes: bool,
    as_json: bool,
    **settings: Any,
) -> None:
    """Assign the terms of a thesaurus to documents. With --given, report the hit rate.

    Example: rulewright thesaurus assign examples/joints.kb --text "Replacement of the knee in rheumatoid arthritis"
    """
    from rulewright.api.terms import assign_terms
    from rulewright.cli.progress import progress
    from rulewright.display.thesauri import agreement_line, proposal_lines

    if (documents is None) == (text is None):
        raise click.UsageError("give either DOCUMENTS or --text")
    _check_name(propose)
    known = _read(thesaurus, language)
    with progress("Assigning terms") as report:
        done = assign_terms(known, [text or ""] if documents is None else documents, progress=report, **settings)
    note(*done.notes)
    agreement, proposals = done.agreement, done.proposals if propose or settings["given"] else []
    if output:
        _write(output, yes, partial(done.save, output))
        assigned, bare = sum(map(len, done.terms.values())), sum(not own for own in done.terms.values())
        among = counted(len(done.terms), "document")
        note(f"Wrote {output}: {counted(assigned, 'term')} for {among}, {bare:,} with none.")
    if propose and proposals:
        _save(done.proposed(), propose, yes, language)
    elif propose:
        note(f"There is nothing to propose, so {propose} was not written.")
    if as_json:
        rates = agreement and agreement._asdict() | {"hit_rate": agreement.hit_rate, "recall": agreement.recall}
        print_json({"terms": done.terms, "agreement": rates, "proposals": [own._asdict() for own in proposals]})
    elif agreement or propose:
        say("\n".join([*([agreement_line(agreement)] if agreement else []), *proposal_lines(proposals)]))
    elif text is not None:
        say("\n".join(done.terms["1"]) or "The text has no concept of the thesaurus.")
    elif not output:
        say(done.table().decode().removesuffix("\n"))


@command.command()
@_thesaurus
@click.argument("documents")
@_given(required=True)
@_output()
@click.option("--pair", "pairs", nargs=2, multiple=True, metavar="Q1 Q2", help="Link only Q1's headings to Q2's.")
@click.option("--min-documents", type=click.IntRange(1), default=2, metavar="N", help="With both headings. Default: 2.")
@click.option("--cohesion", type=click.FloatRange(0, 1), default=0.3, metavar="X", help="The least. Default: 0.3.")
@_language
@_yes
@o.as_json
def link(
    thesaurus: str, documents: str, output: str | None, language: str | None, yes: bool, as_json: bool, **settings: Any
) -> None:
    """Add labelled links between headings whose qualifiers occur together, such as Gout/drug therapy.

    Example: rulewright thesaurus link mesh.kb medline.index --given mesh --pair "drug therapy" "therapeutic use"
    """
    from rulewright.api.terms import link_concepts

    _check_name(output)
    linked, found = link_concepts(_read(thesaurus, language), documents, **settings)
    note(*linked.notes)
    if output:
        _save(linked, output, yes, language)
    if as_json:
        print_json([own._asdict() | {"link": own.link._asdict()} for own in found])
        return
    for (source, label, target), partner, count, cohesion in found:
        say(f"{source} -{label}- {target}/{partner}  ({counted(count, 'document')}, cohesion {cohesion:.2f})")
    note(f"{counted(len(found), 'new link')}.")


@command.command()
@_thesaurus
@click.argument("query")
@click.argument("terms", nargs=-1, required=True)
@click.option("--slope", type=float, default=0.0, metavar="A", help="Links weigh 1 - A up and 1 + A down. Default: 0.")
@_language
@o.as_json
def distance(
    thesaurus: str, query: str, terms: tuple[str, ...], slope: float, language: str | None, as_json: bool
) -> None:
    """Show DISTANCE and RELEVANCE between a QUERY and the TERMS of one document, and the ways between them.

    To rank a whole index, use rulewright search --model distance --thesaurus THESAURUS.

    Example: rulewright thesaurus distance examples/joints.kb "knee prosthesis/surgery" arthritis
    """
    from rulewright.api.thesauri import concept_distance

    found = concept_distance(_read(thesaurus, language), query, terms, slope)
    if as_json:
        ways = [vars(way) | {"steps": [name for name, _ in way.steps]} for way in found.ways]
        print_json(vars(found) | {"ways": ways})
        return
    say(f"DISTANCE {found.distance:.4g}, RELEVANCE {found.relevance:.3g} for {found.query}")
    for way in found.ways:
        say(f"{way.length:>4g}  {way}")
