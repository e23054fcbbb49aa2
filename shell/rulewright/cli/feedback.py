"""`rulewright feedback`"""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from rulewright.cli import options as o
from rulewright.cli.console import confirm, console, note, print_json, say
from rulewright.errors import FileError, Place, Problem, counted, listing

if TYPE_CHECKING:
    from rulewright.api.feedback import Feedback
    from rulewright.api.knowledge_base import KnowledgeBase

_seed = click.option("--seed", type=click.IntRange(0), default=0, metavar="N", help="Fixes every random choice.")


def _judging(function: Callable[..., None]) -> Callable[..., None]:
    for option in (
        click.option("--file", metavar="FILE", help="The query's file, in place of the one that the index keeps."),
        click.option("--unmark", multiple=True, metavar="ID", help="A document whose judgement to take back."),
        click.option("--irrelevant", "-n", multiple=True, metavar="ID", help="A document that is not wanted."),
        click.option("--relevant", "-y", multiple=True, metavar="ID", help="A document that is."),
        click.argument("words", nargs=-1, metavar="[QUERY]"),
        click.argument("index"),
    ):
        function = option(function)
    return function


def _judged(index: str, words: tuple[str, ...], file: str | None, **marks: tuple[str, ...]) -> Feedback:
    from rulewright.api.documents import open_collection
    from rulewright.api.feedback import Feedback

    if not words and file is None:
        raise click.UsageError("give a QUERY, or --file")
    feedback = Feedback(open_collection(index), " ".join(words) or None, file)
    feedback.judge(**marks)
    if gone := [id_ for id_ in feedback.query.marks if id_ not in feedback.query.index.numbers]:
        note(f"Passed over the judged documents that are not in the index: {listing(gone)}.")
    return feedback


@click.group("feedback")
def command() -> None:
    """Learn from documents that you have judged relevant or not.

    Example: rulewright feedback query reports.index bearing noise -y r017 -y r052 -n r101
    """


@command.command("query")
@_judging
@click.option("--forget", is_flag=True, help="Drop the learned weights, and keep the judgements.")
@click.option("--top", type=click.IntRange(0), default=5, metavar="N", help="How many unjudged documents to show.")
@o.as_json
def query(forget: bool, top: int, as_json: bool, **judging: Any) -> None:
    """Move a query's weights towards the relevant documents. Later searches for the same words use them.

    Judgements add up from one call to the next, in a file that you can edit.

    Example: rulewright feedback query reports.index bearing noise -y r017 -y r052 -n r101
    """
    from rulewright.display.hits import hit_lines

    feedback = _judged(**judging)
    (feedback.forget if forget else feedback.improve)()
    hits, (words, relevant, irrelevant) = feedback.unjudged(top), feedback.query.judged
    if as_json:
        counts = {"relevant": len(relevant), "irrelevant": len(irrelevant)}
        found = {"weights": feedback.weights, "hits": [hit.to_dict() for hit in hits]}
        print_json({"query": words, "file": str(feedback.query.path), **counts, **found})
        return
    note(f"{feedback.query.path}: {len(relevant):,} relevant, {len(irrelevant):,} not")
    say(f"Weights: {listing((f'{word} {weight:.2f}' for word, weight in feedback.weights.items()), 8)}")
    for hit in hits:
        for line in hit_lines(hit, console().color_system is None):
            console().print(line)


@command.command("topic")
@_judging
@click.option("--topic", "name", metavar="NAME", help="The topic's name. By default, from the query's words.")
@click.option("--output", "-o", type=Path, metavar="KB", help="A file to make, or to learn into. By default, print.")
@click.option("--with", "learner", metavar="LEARNER", help="Any learner for labelled tables. Default: id3.")
@click.option("--yes", is_flag=True, help="Accept the changes to an existing file.")
@_seed
@o.as_json
def topic(
    name: str | None, output: Path | None, learner: str | None, yes: bool, seed: int, as_json: bool, **judging: Any
) -> None:
    """Induce rules for a topic from the documents judged for a query. Rules that you wrote or edited are kept.

    Example: rulewright feedback topic reports.index bearing noise --topic bearings -o faults.kb
    """
    from rulewright.api.feedback import TOPIC_LEARNER
    from rulewright.api.knowledge_base import load
    from rulewright.documents.feedback.naming import topic_name

    original = load(output) if output and output.is_file() else None
    feedback = _judged(**judging)
    name = (name or "").strip() or topic_name(feedback.query.words)
    knowledge = feedback.topic(name, original, learner or TOPIC_LEARNER, seed)
    goal = knowledge.program.attribute(name)
    if output:
        _write(output, knowledge, original, yes)
    if as_json:
        where = {"output": str(output)} if output else {"text": knowledge.text}
        print_json({"topic": goal.name, "rules": len(goal.clauses), **where})
    elif output:
        say(f"{output} has {counted(len(goal.clauses), 'rule')} for {goal.name}.")
    else:
        click.echo(knowledge.text, nl=False)


def _write(output: Path, knowledge: KnowledgeBase, original: KnowledgeBase | None, yes: bool) -> None:
    from rulewright.authoring.editing import difference
    from rulewright.files import write_atomically

    if original is None:
        write_atomically(output, knowledge.text.encode(), b"")
    elif original.text != knowledge.text:
        note(difference(original.text, knowledge.text, str(output), str(output)))
        if not (yes or confirm(f"Make these changes to {output}?")):
            raise FileError(Problem("was left as it is", Place(str(output)), "pass --yes to accept the changes"))
        knowledge.save(output)


@command.command("describe")
@click.argument("index")
@click.option("--queries", metavar="FILE", help="More queries, besides those that the index keeps.")
@click.option("--qrels", metavar="FILE", help="Their judgements.")
@_seed
@o.as_json
def describe(index: str, queries: str | None, qrels: str | None, seed: int, as_json: bool) -> None:
    """Adapt documents' descriptions to the queries that they were judged for. Later searches use them.

    Example: rulewright feedback describe reports.index
    """
    from rulewright.api.documents import open_collection
    from rulewright.api.feedback import adapt_descriptions

    if (queries is None) != (qrels is None):
        raise click.UsageError("--queries and --qrels go together")
    descriptions = adapt_descriptions(open_collection(index), queries, qrels, seed)
    if as_json:
        print_json({"file": str(descriptions.path), "documents": len(descriptions.stems)})
    else:
        say(f"{descriptions.path} describes {counted(len(descriptions.stems), 'document')}.")
