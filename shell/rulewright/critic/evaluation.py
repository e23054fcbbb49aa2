"""Scores a knowledge base against a table that holds the right answers."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from rulewright.critic.examples import labelled_rows
from rulewright.critic.size import count_conditions
from rulewright.errors import Place, Problem, TableError, listing
from rulewright.knowledge import types as t
from rulewright.knowledge.program import Attribute, Program
from rulewright.performer.numbers import ROUNDING
from rulewright.performer.tabular import run_table
from rulewright.tables.cells import read_column
from rulewright.tables.columns import Array, Column
from rulewright.tables.inference import infer_type
from rulewright.tables.table import Table


@dataclass(frozen=True)
class ClassScore:
    value: str
    rows: int
    predicted: int
    right: int


@dataclass(frozen=True)
class Evaluation:
    goal: str
    accuracy: float
    """The share of rows answered rightly. An unknown counts as wrong."""
    baseline: float
    """The accuracy of always giving the commonest answer."""
    rows: int
    right: int
    unknown: int
    rules: int
    conditions: int
    classes: tuple[ClassScore, ...]
    notes: tuple[str, ...]


def agreement(predicted: Column, actual: Column) -> Array:
    if isinstance(actual.type, t.Number):
        same = np.isclose(predicted.held, actual.held, rtol=2 * ROUNDING, atol=0)
    else:
        same = predicted.held == actual.held
    right: Array = predicted.known & (same.all(axis=1) if same.ndim > 1 else same)
    return right


def evaluate(program: Program, table: Table, target: str | None = None) -> Evaluation:
    goal = _goal(program, table, target)
    heading = table.heading(goal.name)
    actual = _answers(table, heading, goal)
    rows = labelled_rows(table, heading, actual.known)
    if not len(rows):
        raise TableError(Problem(f"no row has a value for {heading}", Place(table.name)))
    predicted = next(verdict.values for verdict in run_table(program, table) if verdict.goal is goal).take(rows)
    actual = actual.take(rows)
    right = agreement(predicted, actual)
    _, firsts, counts = np.unique(
        actual.held, axis=0 if actual.held.ndim > 1 else None, return_index=True, return_counts=True
    )
    classes = []
    for first, count in zip(firsts if len(firsts) <= 200 else (), counts, strict=False):
        given = agreement(predicted, actual.take(np.full(len(rows), first)))
        value = t.spell(actual.type.show(actual.cell(first)[0]))
        classes.append(ClassScore(value, int(count), int(given.sum()), int((given & right).sum())))
    return Evaluation(
        goal.name,
        float(right.mean()),
        int(counts.max()) / len(rows),
        len(rows),
        int(right.sum()),
        int((~predicted.known).sum()),
        len(program.rules),
        count_conditions(program),
        tuple(classes),
        tuple(table.notes),
    )


def _goal(program: Program, table: Table, target: str | None) -> Attribute:
    goals = [
        goal
        for goal in program.goals
        if (goal is program.attribute(target) if target else table.headings.get(goal.name))
    ]
    if len(goals) == 1:
        return goals[0]
    names = listing(goal.name for goal in goals or program.goals)
    if target:
        problem = Problem(f"{target} is not a goal", Place(program.source.name), f"choose from {names}")
    elif goals:
        problem = Problem(
            f"there are answers for several goals: {names}", Place(table.name), "choose one with --target"
        )
    else:
        problem = Problem("no column holds the right answers", Place(table.name), f"name it after a goal: {names}")
    raise TableError(problem)


def _answers(table: Table, heading: str, goal: Attribute) -> Column:
    """The right answers. One that the rules can never give still counts, as a miss."""
    type_ = goal.type
    if isinstance(type_, t.Numeric):
        type_ = type(type_)()
    elif isinstance(type_, t.Choice):
        as_text = replace(table, reading=replace(table.reading, text=(heading,), letter_case="keep"), notes=[])
        found = infer_type(as_text, heading)
        seen = found.type.values if found and isinstance(found.type, t.Choice) else ()
        if others := tuple(value for value in seen if type_.find(value.removeprefix("'")) is None):
            table.note(f"The rules can never answer {listing(others, 5)}.")
            type_ = t.Choice(type_.values + others)
    return read_column(table, heading, type_, goal.unit)
