"""`rulewright learn`"""

import difflib
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import fields
from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from rulewright.cli import options as o
from rulewright.cli.console import confirm, console, note, print_json, print_steps, say
from rulewright.errors import FileError, LearnerError, Place, Problem, counted, listing
from rulewright.files import write_atomically
from rulewright.knowledge.loader import read_source
from rulewright.knowledge.types import spell

if TYPE_CHECKING:
    from rulewright.api.learning import LearningReport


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
@click.option("--target", required=True, metavar="COLUMN", help="The column to predict.")
@click.option("--output", "-o", type=Path, metavar="KB", help="Where to write the rules. By default they are printed.")
@click.option("--with", "learner", metavar="LEARNER", help="One of those that rulewright learners lists.")
@click.option("--ignore", multiple=True, metavar="COLUMN", help="A column not to learn from.")
@click.option("--seed", type=int, metavar="N", help="Fixes every random choice. Default: 0.")
@click.option("--folds", type=int, metavar="N", help="For cross-validation; 0 turns it off. Default: 5.")
@click.option("--tree", is_flag=True, help="Draw the learner's own view of the result, such as its tree.")
@click.option("--yes", is_flag=True, help="Accept the changes to a file of learned rules.")
@click.option("--replace", is_flag=True, help="Overwrite a file that a person has worked on.")
@o.as_json
@o.reading_examples
def command(table: str, output: Path | None, tree: bool, yes: bool, replace: bool, as_json: bool, **flags: Any) -> None:
    """Learn rules from a table of past decisions, and score them on held-out rows.

    Example: rulewright learn examples/pumps.csv --target action -o pumps.kb
    """
    from rulewright.api.learning import learn

    before = _existing(output, replace) if output else None
    with _progress() as progress:
        knowledge = learn(table, progress=progress, **o.stated(flags))
    report = knowledge.report
    assert report is not None
    if tree and report.sketch is None:
        raise LearnerError(f"{report.learner} has nothing to draw")
    note(*report.notes)
    if output:
        _write(output, knowledge.text, before, yes or replace)
    if as_json:
        summary = {field.name: getattr(report, field.name) for field in fields(report) if field.name != "sketch"}
        drawing = {"tree": report.sketch.to_list()} if tree and report.sketch else {}
        print_json(summary | drawing | ({"output": str(output)} if output else {"text": knowledge.text}))
        return
    if tree and report.sketch:
        print_steps(report.sketch)
    elif not output:
        click.echo(knowledge.text, nl=False)
    for line in _summary(report):
        (say if output else note)(line)


@contextmanager
def _progress() -> Iterator[Callable[[int, int], None]]:
    from rich.progress import Progress

    with Progress(console=console(stderr=True), transient=True, disable=not sys.stderr.isatty()) as bar:
        task = bar.add_task("Learning", total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)


def _existing(output: Path, replace: bool) -> tuple[str, bytes] | None:
    """What the output file holds now. This is checked first, so that no long run ends in a refusal."""
    from rulewright.authoring.learned import holds_only_learned_text

    if not output.parent.is_dir():
        raise FileError(Problem(f"there is no folder {output.parent}", Place(str(output))))
    if not output.is_file():
        return None
    source, data = read_source(output)
    if data and not replace and not holds_only_learned_text(source):
        hint = "choose another name, or pass --replace to discard that work"
        raise FileError(Problem("holds text that a person wrote or edited", Place(str(output)), hint))
    return source.text, data


def _write(output: Path, text: str, before: tuple[str, bytes] | None, accepted: bool) -> None:
    if before and before[0] == text:
        note(f"{output} is already up to date.")
        return
    if before and before[0]:
        note(*difflib.unified_diff(before[0].splitlines(), text.splitlines(), str(output), "learned", lineterm="", n=1))
        if not accepted and not confirm(f"Make these changes to {output}?"):
            raise FileError(Problem("was left as it is", Place(str(output)), "pass --yes to accept the changes"))
    write_atomically(output, text.encode(), before[1] if before else b"")
    note(f"Wrote {output}.")


def _summary(report: "LearningReport") -> Iterator[str]:
    size = f"{counted(report.rules, 'rule')} with {counted(report.conditions, 'condition')}"
    yield f"{report.learner} learned {size} for {report.target}, from {counted(report.rows, 'row')}."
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
