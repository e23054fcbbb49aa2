"""BEAGLE's first and last stages, which suit any learner: SEED prepares a table, and LEAF ranks forecasts."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
import polars as pl

from rulewright.api.knowledge_base import KnowledgeBase
from rulewright.critic.running import run_goal
from rulewright.critic.scores import agreement
from rulewright.errors import CaseError, Place, Problem, SlipError, TableError, counted, listing
from rulewright.knowledge import types as t
from rulewright.knowledge.program import Attribute, Clause, Program
from rulewright.learners.beagle.stem import SMALL_CELL
from rulewright.performer.columnar import Verdicts
from rulewright.tables.cells import read_column
from rulewright.tables.columns import Array
from rulewright.tables.frames import as_table
from rulewright.tables.reading import Reading, several
from rulewright.tables.results import Output, make_room, polars_frame


def shifted(
    table: Any, lag: Sequence[str] = (), lead: Sequence[str] = (), steps: int = 1, **reading: Any
) -> pl.DataFrame:
    """The table, in time order, with `last_x` from the row before and `next_x` from the row after.

    With more steps there are also `last_x_2` and so on. A value from beyond either end is missing.
    """
    source = as_table(table, Reading.of(reading, "lag", "lead", "steps"))
    if (lag or lead) and not 0 < steps < len(source):
        message = f"cannot look {counted(steps, 'step')} along {counted(len(source), 'row')}"
        raise TableError(Problem(message, Place(source.name)))
    added: dict[str, pl.Series] = {}
    for word, direction, names in (("last", 1, lag), ("next", -1, lead)):
        for heading in dict.fromkeys(map(source.heading, several(names))):
            for step in range(1, steps + 1):
                name = f"{word}_{heading}" + f"_{step}" * (step > 1)
                if source.headings.get(name) or name in added:
                    raise TableError(Problem(f"there is already a column {name}", Place(source.name), "rename it"))
                added[name] = source.frame[heading].shift(direction * step)
    return source.frame.hstack(pl.DataFrame(added))


def split(table: Any, share: float, seed: int | None = 0, **reading: Any) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Rows to learn from, and that share of them to test on: a random part, or with no seed the last."""
    source = as_table(table, Reading.of(reading, "seed"))
    count = round(share * len(source)) if 0 < share < 1 else 0
    if not 0 < count < len(source):
        message = f"a share of {t.spell(share)} does not split {counted(len(source), 'row')} in two"
        raise TableError(Problem(message, Place(source.name), "give a fraction, such as 0.3"))
    order = np.arange(len(source)) if seed is None else np.random.default_rng(seed).permutation(len(source))
    held_out = order >= len(source) - count
    return source.frame.filter(~held_out), source.frame.filter(held_out)


def forecast(
    knowledge: KnowledgeBase, table: Any, goal: str | None = None, value: object = None, **reading: Any
) -> pl.DataFrame:
    """The rows from the highest estimate to the lowest, each with its forecast and the evidence for it.

    The estimate is the amount, or the chance of `value`. That is true or yes if the goal has such a value;
    otherwise, unless one is named, it is whichever was forecast.
    """
    program, source = knowledge.program, as_table(table, Reading.of(reading, "goal", "value"))
    attribute = _goal(program, goal)
    verdicts = run_goal(program, attribute, source)
    estimates, known = _estimates(verdicts, value)
    rows = np.array([_rows_behind(clauses) for clauses in verdicts.rule_sets])[verdicts.reasons]
    results = [
        Output.of(attribute.name, verdicts.values),
        Output("estimate", estimates, known),
        Output("rows", rows, rows >= 0),
        Output("few_rows", rows < SMALL_CELL, rows >= 0),
    ]
    if (heading := source.headings.get(attribute.name)) and not _is_amount(attribute):
        actual = read_column(source, heading, attribute.type, attribute.unit, True)
        results.append(Output("right", agreement(verdicts.values, actual), actual.known))
    if attribute.name in ("rank", "row", *(output.heading for output in results[1:])):
        results[0] = Output.of(f"{attribute.name}_forecast", verdicts.values)
    renamed = make_room(source, ["rank", "row", "right", *(output.heading for output in results)])
    joined = polars_frame(results).hstack(source.frame.rename(renamed)).with_row_index("row", 1)
    return joined.sort("estimate", descending=True, nulls_last=True, maintain_order=True).with_row_index("rank", 1)


def _goal(program: Program, name: str | None) -> Attribute:
    goals = [goal for goal in program.goals if name is None or goal is program.attribute(name)]
    if len(goals) != 1:
        names = listing(goal.name for goal in program.goals)
        hint = f"choose from {names} with --goal" if names else "declare one with goal"
        raise CaseError(Problem(f"{name} is not a goal" if name else "there must be one goal to forecast", hint=hint))
    if goals[0].is_many:
        raise CaseError(f"{goals[0].name} has several values at once, so its cases cannot be ranked")
    return goals[0]


def _is_amount(goal: Attribute) -> bool:
    """Numbers that are concluded with a chance are the codes of classes."""
    return isinstance(goal.type, t.Numeric) and all(clause.cf == 1 for clause in goal.clauses)


def _estimates(verdicts: Verdicts, value: object) -> tuple[Array, Array]:
    goal, column = verdicts.goal, verdicts.values
    type_ = goal.type
    if value is None and _is_amount(goal):
        return column.held, column.known
    is_two_way = isinstance(type_, t.Boolean) or (isinstance(type_, t.Choice) and len(type_.values) == 2)
    has_yes = isinstance(type_, t.Boolean) or (isinstance(type_, t.Choice) and type_.find(True) is not None)
    if value is None and has_yes:
        value = True
    if value is None:
        return verdicts.certainty, column.known
    try:
        chosen = column.held == type_.read(value, goal.name)
    except SlipError as slip:
        raise CaseError(slip.at()) from None
    # Among more than two values, a forecast of one does not give the chance of another.
    chances = np.where(chosen, verdicts.certainty, np.round(1 - verdicts.certainty, 12))
    return chances, column.known & (chosen | is_two_way)


def _rows_behind(clauses: list[Clause]) -> int:
    """The training rows that the deciding rule covered, or -1 if it does not say."""
    evidence = clauses[0].rule.syntax.evidence if len(clauses) == 1 else None
    return int(float(evidence.covered.text)) if evidence else -1
