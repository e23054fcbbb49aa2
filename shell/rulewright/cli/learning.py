"""What `learn`, `evaluate` and `compare` share: their flags, and those of each task and learner."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import pairwise
from typing import TYPE_CHECKING, Any

import click

from rulewright.knowledge.types import spell

if TYPE_CHECKING:
    from rulewright.learners.protocol import Options, Task


def _costs(context: click.Context, parameter: click.Parameter, given: Sequence[str]) -> dict[str, float] | None:
    try:
        return {value.strip(): float(cost) for value, cost in (text.rsplit("=", 1) for text in given)} or None
    except ValueError:
        raise click.BadParameter("write an answer and the cost of missing it, like bad=5") from None


target = click.option(
    "--target", metavar="COLUMN", help="The column to predict, or an expression such as 'drinks > 5'."
)
ignore = click.option("--ignore", multiple=True, metavar="COLUMN", help="A column not to learn from.")
weight = click.option("--weight", metavar="COLUMN", help="A column that says how much each row counts.")
costs = click.option(
    "--cost",
    "costs",
    multiple=True,
    callback=_costs,
    metavar="VALUE=N",
    help="What it costs to miss a row whose right answer is VALUE. Any other miss costs 1.",
)
quantity = click.option(
    "--quantity/--classes", default=None, help="Whether a target of numbers is an amount, or the codes of classes."
)
seed = click.option("--seed", type=int, metavar="N", help="Fixes every random choice. Default: 0.")


def values_of(flag: str, args: Sequence[str]) -> list[str]:
    """What follows a flag, before the arguments can be parsed."""
    words = [part for argument in args for part in argument.split("=", 1)]
    return [after for before, after in pairwise(words) if before == flag]


def task_flags(task: Task, command: click.Command) -> list[click.Option]:
    """Those that the command does not have already."""
    from rulewright.api.tasks import lesson_for

    fixed = {parameter.name for parameter in command.params}
    return [flag for flag in model_flags(task, lesson_for(task).options_model) if flag.name not in fixed]


def model_flags(owner: str, model: type[Options]) -> list[click.Option]:
    return [_flag(owner, *option) for option in model.model_json_schema()["properties"].items()]


def _flag(owner: str, option: str, schema: dict[str, Any]) -> click.Option:
    """The value stays text, for the owner's model to check."""
    word, kind, default = option.replace("_", "-"), schema.get("anyOf", [schema])[0], schema.get("default")
    help_ = f"({owner}) {schema.get('description', '')}" + f" Default: {spell(default)}." * (default not in (None, []))
    if kind.get("type") == "boolean":
        return click.Option([f"--{word}/--no-{word}"], default=None, help=help_)
    metavar = f"[{'|'.join(map(str, kind['enum']))}]" if "enum" in kind else kind.get("type", "value").upper()
    return click.Option([f"--{word}"], metavar=metavar, multiple=kind.get("type") == "array", help=help_)


def place(row: int, line: int | None) -> str:
    return f"row {row}" if line is None else f"line {line}"
