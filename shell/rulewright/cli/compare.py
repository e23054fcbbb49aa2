"""`rulewright compare`"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from itertools import count
from typing import TYPE_CHECKING, Any

import click

from rulewright.cli import learning as shared
from rulewright.cli import options as o
from rulewright.cli.console import note, print_columns, print_json, say
from rulewright.cli.progress import progress_bar
from rulewright.errors import counted

if TYPE_CHECKING:
    from rulewright.api.comparison import Comparison

_WIDTH, _HEIGHT = 56, 10


class _CompareCommand(click.Command):
    """Gains a flag for each option of the task that the arguments name."""

    _task_flags: Sequence[click.Parameter] = ()

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        from rulewright.api.comparison import common_task

        task = common_task(shared.values_of("--with", args), next(iter(shared.values_of("--task", args)), None))
        self._task_flags = shared.task_flags(task, self)
        return super().parse_args(ctx, args)

    def get_params(self, ctx: click.Context) -> list[click.Parameter]:
        return [*super().get_params(ctx), *self._task_flags]


@click.command("compare", cls=_CompareCommand)
@click.argument("source")
@shared.target
@click.option(
    "--with", "learners", multiple=True, metavar="LEARNER", help="One to compare. By default, all but specialists."
)
@click.option("--all", "specialists", is_flag=True, help="Compare the specialist learners too.")
@click.option("--task", metavar="TASK", help="Compare the learners of this task. Default: labelled-table.")
@shared.ignore
@shared.weight
@shared.costs
@shared.quantity
@shared.seed
@click.option("--folds", type=click.IntRange(2), metavar="N", help="For cross-validation. Default: 5.")
@o.as_json
@o.reading_examples
def command(source: str, as_json: bool, **flags: Any) -> None:
    """Rank the learners on the same held-out rows, and plot their scores against their sizes.

    Example: rulewright compare examples/pumps.csv --target action
    """
    from rulewright.api.comparison import compare

    with progress_bar("Comparing") as progress:
        result = compare(source, progress=progress, **o.stated(flags))
    note(*result.notes, *(f"Left out {name}: {reason}." for name, reason in result.refusals.items()))
    if as_json:
        print_json(asdict(result))
        return
    method = f", {result.folds}-fold cross-validation" * bool(result.folds)
    say(result.target + f": {counted(result.rows, result.unit)}{method}" * bool(result.rows) + "\n")
    measures = [name for name in result.ranking[0].scores if not name.startswith("baseline")]
    rows = [["", "learner", *(name.replace("_", " ") for name in measures), "rules", "conditions", "seconds"]]
    for rank, each in enumerate(result.ranking, 1):
        figures = (_figure(name, each.scores[name]) if name in each.scores else "" for name in measures)
        sizes = f"{each.rules:.1f}", f"{each.conditions:.1f}", f"{each.seconds:.2f}"
        rows.append([str(rank), each.learner, *figures, *sizes])
    print_columns(rows, words=2)
    say("" if result.baseline is None else f"\n{result.guess}: {_figure(result.measure, result.baseline)}\n")
    for line in _plot(result):
        say(line)


def _figure(measure: str, value: float) -> str:
    return f"{value:.1%}" if measure.endswith("accuracy") else f"{value:.4g}"


def _plot(result: "Comparison") -> Iterator[str]:
    """Each learner's rank, at its score and its size. Sizes are on a logarithmic scale."""
    points = [(each.conditions, each.scores[result.measure]) for each in result.ranking]
    heights = [height for _, height in points]
    spread = max(heights) - min(heights)
    # A baseline that is far off would squeeze the learners onto one line.
    guesses = [] if result.baseline is None else [result.baseline]
    guesses = [guess for guess in guesses if not spread or min(heights) - spread <= guess <= max(heights) + spread]
    low, high = min(heights + guesses), max(heights + guesses)
    decades = max(1, math.ceil(math.log10(max(1, *(size for size, _ in points)))))

    def line_of(height: float) -> int:
        return round((high - height) / ((high - low) or 1) * (_HEIGHT - 1))

    def column_of(size: float) -> int:
        return round(math.log10(max(1, size)) / decades * _WIDTH)

    grid = [[" "] * (_WIDTH + 1 + 4 * len(points)) for _ in range(_HEIGHT)]
    for guess in guesses:
        grid[line_of(guess)][: _WIDTH + 1] = "·" * (_WIDTH + 1)
    for rank, (size, height) in enumerate(points, 1):
        line = grid[line_of(height)]
        # A space on either side keeps 1 and 2 from reading as 12.
        at = next(at for at in count(column_of(size)) if not any(map(str.isdigit, line[max(0, at - 1) : at + 3])))
        line[at : at + len(str(rank))] = str(rank)
    labels = {line_of(height): _figure(result.measure, height) for height in (*guesses, low, high)}
    margin = max(len(result.measure), *map(len, labels.values()))
    yield result.measure.rjust(margin)
    for at, line in enumerate(grid):
        yield f"{labels.get(at, ''):>{margin}} {'┤' if at in labels else '│'}{''.join(line)}".rstrip()
    ticks = {column_of(10**power): str(10**power) for power in range(decades + 1)}
    yield " " * margin + " └" + "".join("┬" if at in ticks else "─" for at in range(_WIDTH + 1))
    scale = ""
    for at, label in ticks.items():
        scale = scale.ljust(at) + label
    yield f"{'':{margin}}  {scale} conditions"
