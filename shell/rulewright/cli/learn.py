"""`rulewright learn`"""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, replace
from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from rulewright.api.knowledge_base import KnowledgeBase, load
from rulewright.cli import learning as shared
from rulewright.cli import options as o
from rulewright.cli.console import confirm, note, print_json, print_steps, say
from rulewright.errors import FileError, LearnerError, Place, Problem, counted, listing
from rulewright.files import write_atomically
from rulewright.knowledge.types import spell

if TYPE_CHECKING:
    from rulewright.api.learning import LearningReport

_MOST_CASES = 10


class _LearnCommand(click.Command):
    """Gains a flag for each option of the learner that the arguments name."""

    _learner_flags: Sequence[click.Parameter] = ()

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        from rulewright.api.learning import DEFAULT_LEARNER
        from rulewright.learners.protocol import find_learner

        words = [part for argument in args for part in argument.split("=", 1)]
        name = next((after for before, after in pairwise(words) if before == "--with"), DEFAULT_LEARNER)
        schema = find_learner(name).options_model.model_json_schema()
        self._learner_flags = [_flag(name, *option) for option in schema["properties"].items()]
        return super().parse_args(ctx, args)

    def get_params(self, ctx: click.Context) -> list[click.Parameter]:
        return [*super().get_params(ctx), *self._learner_flags]


def _flag(learner: str, option: str, schema: dict[str, Any]) -> click.Option:
    """The value stays text, for the learner's own model to check."""
    word, kind, default = option.replace("_", "-"), schema.get("anyOf", [schema])[0], schema.get("default")
    help_ = f"({learner}) {schema.get('description', '')}" + f" Default: {spell(default)}." * (default is not None)
    if kind.get("type") == "boolean":
        return click.Option([f"--{word}/--no-{word}"], default=None, help=help_)
    metavar = f"[{'|'.join(map(str, kind['enum']))}]" if "enum" in kind else kind.get("type", "value").upper()
    return click.Option([f"--{word}"], metavar=metavar, multiple=kind.get("type") == "array", help=help_)


@click.command("learn", cls=_LearnCommand)
@click.argument("table")
@shared.target
@click.option("--output", "-o", type=Path, metavar="KB", help="A file to make, or to learn into. By default, print.")
@click.option("--with", "learner", metavar="LEARNER", help="One of those that rulewright learners lists.")
@click.option("--goal", metavar="NAME", help="A name for what is learned, in place of the target's.")
@shared.ignore
@shared.weight
@shared.costs
@shared.quantity
@shared.seed
@click.option("--folds", type=int, metavar="N", help="For cross-validation; 0 turns it off. Default: 5.")
@click.option("--tree", is_flag=True, help="Draw the learner's own view of the result, such as its tree.")
@click.option("--keep", multiple=True, metavar="RULE", help="A learned rule in the file, to keep as your own.")
@click.option("--unknown", multiple=True, metavar="INPUT", help="An input of the file that the table does not have.")
@click.option("--yes", is_flag=True, help="Accept the changes to an existing file.")
@o.as_json
@o.reading_examples
def command(table: str, output: Path | None, tree: bool, yes: bool, as_json: bool, **flags: Any) -> None:
    """Learn rules from a table of past decisions, and score them on held-out rows.

    Learning into an existing file uses its declarations, and changes only the learned rules that nobody has edited.

    Example: rulewright learn examples/pumps.csv --target action -o pumps.kb
    """
    from rulewright.api.learning import learn

    if output and not output.parent.is_dir():
        raise FileError(Problem(f"there is no folder {output.parent}", Place(str(output))))
    original = load(output) if output and output.is_file() else None
    with shared.progress_bar("Learning") as progress:
        knowledge = learn(table, into=original, progress=progress, **o.stated(flags))
    report = knowledge.report
    assert report is not None
    if tree and report.sketch is None:
        raise LearnerError(f"{report.learner} has nothing to draw")
    note(*report.notes)
    is_accepted = output is None or _write(output, knowledge, original, yes)
    if as_json:
        summary = asdict(replace(report, sketch=None))
        del summary["sketch"]
        drawing = {"tree": report.sketch.to_list()} if tree and report.sketch else {}
        print_json(
            summary | drawing | ({"output": str(output)} if output and is_accepted else {"text": knowledge.text})
        )
    if not is_accepted:
        raise FileError(Problem("was left as it is", Place(str(output)), "pass --yes to accept the changes"))
    if as_json:
        return
    if tree and report.sketch:
        print_steps(report.sketch)
    elif not output:
        click.echo(knowledge.text, nl=False)
    for line in _summary(report):
        (say if output else note)(line)


def _write(output: Path, knowledge: KnowledgeBase, original: KnowledgeBase | None, yes: bool) -> bool:
    """False if the changes to an existing file are not accepted."""
    assert knowledge.report is not None
    if original is None:
        write_atomically(output, knowledge.text.encode(), b"")
    elif original.text == knowledge.text:
        note(f"{output} is already up to date.")
        return True
    elif not original.text.strip() or _review(output, knowledge.report, yes):
        knowledge.save(output)
    else:
        return False
    note(f"Wrote {output}.")
    return True


def _review(output: Path, report: "LearningReport", yes: bool) -> bool:
    """Shows what would change, and says whether that is accepted."""
    assert report.changes is not None
    cases = report.changes.cases
    note(report.changes.diff, "", f"The outcome changes in {len(cases):,} of {counted(report.rows, 'row')}.")
    if cases:
        rows = [[shared.place(c.row, c.line), c.before, c.after, c.expected] for c in cases[:_MOST_CASES]]
        shared.print_columns([["", "before", "after", "right answer"], *rows], words=4, write=note)
    if len(cases) > _MOST_CASES:
        note(f"and {len(cases) - _MOST_CASES:,} more (--json has them all)")
    note(*(f'The test "{title}" would fail.' for title in report.changes.broken_tests))
    if not yes:
        note(*_scores(report))
    return yes or confirm(f"Make these changes to {output}?")


def _summary(report: "LearningReport") -> Iterator[str]:
    size = f"{counted(report.rules, 'rule')} with {counted(report.conditions, 'condition')}"
    rows = counted(report.rows, "row")
    if report.changes is None:
        yield f"{report.learner} learned {size} for {report.target}, from {rows}."
    else:
        yield f"{report.learner} learned {report.target} from {rows}. The file now has {size}."
    yield from _scores(report)
    for kind in dict.fromkeys(report.types.values()):
        yield f"Columns of type {kind}: {listing((name for name, own in report.types.items() if own == kind), 6)}"


def _scores(report: "LearningReport") -> Iterator[str]:
    method = f"({report.folds}-fold cross-validation)"
    if report.error is not None and report.baseline_error is not None:
        yield f"Held-out error: {report.error:.4g}, as a root mean square {method}"
        yield f"Always giving the mean: {report.baseline_error:.4g}"
        is_better = report.error < report.baseline_error
    elif report.accuracy is None or report.baseline is None:
        yield "There is no held-out score, since there was no cross-validation."
        return
    elif report.cost is not None and report.baseline_cost is not None:
        yield f"Held-out cost: {report.cost:.3g} a row, at an accuracy of {report.accuracy:.1%} {method}"
        yield f"Always giving the cheapest answer: {report.baseline_cost:.3g} a row, at {report.baseline:.1%}"
        is_better = report.cost < report.baseline_cost
    else:
        yield f"Held-out accuracy: {report.accuracy:.1%} {method}"
        yield f"Always giving the commonest answer: {report.baseline:.1%}"
        is_better = report.accuracy > report.baseline
    if not is_better:
        yield "The rules do no better than that on new rows."
