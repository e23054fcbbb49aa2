"""`rulewright learn`"""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from rulewright.api.knowledge_base import KnowledgeBase, load
from rulewright.cli import learning as shared
from rulewright.cli import options as o
from rulewright.cli.console import confirm, note, print_columns, print_json, print_steps, say
from rulewright.cli.progress import progress_bar
from rulewright.errors import FileError, LearnerError, Place, Problem, counted, listing
from rulewright.files import write_atomically

if TYPE_CHECKING:
    from rulewright.api.learning import LearningReport

_MOST_CASES = 10


class _LearnCommand(click.Command):
    """Gains a flag for each option of the learner that the arguments name."""

    _learner_flags: Sequence[click.Parameter] = ()

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        from rulewright.api.learning import DEFAULT_LEARNER
        from rulewright.learners.protocol import usable_learners

        name = next(iter(shared.values_of("--with", args)), DEFAULT_LEARNER)
        self._learner_flags, self.epilog = _flags(name), _about(name)
        try:
            return super().parse_args(ctx, args)
        except click.NoSuchOption as error:
            if owners := [other for other in usable_learners() if _has_flag(other, error.option_name)]:
                message = f"{error.option_name} is not an option of {name}"
                raise LearnerError(Problem(message, hint=f"pass --with {' or --with '.join(owners)}")) from None
            raise

    def get_params(self, ctx: click.Context) -> list[click.Parameter]:
        return [*super().get_params(ctx), *self._learner_flags]


def _flags(learner: str) -> list[click.Option]:
    from rulewright.learners.protocol import find_learner

    own = find_learner(learner)
    return [*shared.task_flags(own.task, command), *shared.model_flags(learner, own.options_model)]


def _about(learner: str) -> str:
    from rulewright.api.tasks import lesson_for
    from rulewright.learners.protocol import find_learner

    own = find_learner(learner)
    kind = lesson_for(own.task)
    return f"{learner}: {own.summary}\n\nSOURCE is {kind.source_help}. --target: {kind.target_help or 'none.'}"


def _has_flag(learner: str, word: str) -> bool:
    return any(word in (*flag.opts, *flag.secondary_opts) for flag in _flags(learner))


@click.command("learn", cls=_LearnCommand)
@click.argument("source")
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
def command(source: str, output: Path | None, tree: bool, yes: bool, as_json: bool, **flags: Any) -> None:
    """Learn rules from a table of past decisions, and score them on held-out rows.

    With some learners the SOURCE is a table with no answers, structured examples or an environment: see
    rulewright learners.

    Learning into an existing file uses its declarations, and changes only the learned rules that nobody has edited.

    Example: rulewright learn examples/pumps.csv --target action -o pumps.kb
    """
    from rulewright.api.learning import learn

    if output and not output.parent.is_dir():
        raise FileError(Problem(f"there is no folder {output.parent}", Place(str(output))))
    if output and output.is_dir():
        raise FileError(Problem("is a folder", Place(str(output)), f"name a file in it, like {output / 'rules.kb'}"))
    original = load(output) if output and output.is_file() else None
    with progress_bar("Learning") as progress:
        knowledge = learn(source, into=original, progress=progress, **o.stated(flags))
    report = knowledge.report
    assert report is not None
    if tree and report.sketch is None:
        raise LearnerError(
            Problem(f"{report.learner} has nothing to draw", hint="leave out --tree, or pass --with id3")
        )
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
        knowledge.check_destination(output)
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
    cases = report.changes.cases or ()
    note(report.changes.diff, "")
    if report.changes.cases is not None:
        note(f"The outcome changes in {len(cases):,} of {counted(report.rows, 'row')}.")
    if cases:
        rows = [[shared.place(c.row, c.line), c.before, c.after, c.expected] for c in cases[:_MOST_CASES]]
        print_columns([["", "before", "after", "right answer"], *rows], words=4, write=note)
    if len(cases) > _MOST_CASES:
        note(f"and {len(cases) - _MOST_CASES:,} more (--json has them all)")
    note(*(f'The test "{title}" would fail.' for title in report.changes.broken_tests))
    if not yes:
        note(*report.summary)
    return yes or confirm(f"Make these changes to {output}?")


def _summary(report: "LearningReport") -> Iterator[str]:
    size = f"{counted(report.rules, 'rule')} with {counted(report.conditions, 'condition')}"
    rows = counted(report.rows, report.unit)
    if report.changes is None:
        yield f"{report.learner} learned {size} for {report.target}, from {rows}."
    else:
        yield f"{report.learner} learned {report.target} from {rows}. {report.size_of} now has {size}."
    yield from report.summary
    for kind in dict.fromkeys(report.types.values()):
        yield f"Columns of type {kind}: {listing((name for name, own in report.types.items() if own == kind), 6)}"
