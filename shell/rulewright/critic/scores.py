"""How close one column of answers comes to another."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from rulewright.knowledge import types as t
from rulewright.performer.numbers import ROUNDING
from rulewright.tables.columns import Array, Column


@dataclass(frozen=True)
class Score:
    accuracy: float
    balanced_accuracy: float
    """The mean, over the classes, of the share of each that was answered rightly."""
    error: float | None
    """For numbers, the root mean squared error."""
    absolute_error: float | None
    cost: float | None
    """The mean cost of a row's answer, if errors have costs."""


def agreement(predicted: Column, actual: Column) -> Array:
    if isinstance(actual.type, t.Number):
        same = np.isclose(predicted.held, actual.held, rtol=2 * ROUNDING, atol=0)
    else:
        same = predicted.held == actual.held
    right: Array = predicted.known & (same.all(axis=1) if same.ndim > 1 else same)
    return right


def classes_of(column: Column) -> tuple[Array, Array]:
    """The first row of each distinct value, and each row's place among those."""
    axis = 0 if column.held.ndim > 1 else None
    _, firsts, places = np.unique(column.held, axis=axis, return_index=True, return_inverse=True)
    return firsts, places.reshape(-1)


def shown(column: Column, row: int) -> str:
    held = column.cell(row)[0]
    return t.spell(None if held is None else column.type.show(held))


def score(predicted: Column, actual: Column, weights: Array | None = None, costs: Array | None = None) -> Score:
    """An unknown counts as wrong, and among numbers as a guess of the mean."""
    right, places = agreement(predicted, actual), classes_of(actual)[1]
    weights = np.ones(len(actual)) if weights is None else weights
    error = absolute = None
    if isinstance(actual.type, t.Numeric):
        answers = actual.held.astype(float)
        gaps = np.abs(np.where(predicted.known, predicted.held, np.average(answers, weights=weights)) - answers)
        widest = float(gaps.max()) or 1.0  # Squares are taken to scale, so that they cannot overflow.
        error = widest * float(np.average((gaps / widest) ** 2, weights=weights)) ** 0.5
        absolute = float(np.average(gaps, weights=weights))
    return Score(
        float(np.average(right, weights=weights)),
        float((np.bincount(places, right * weights) / np.bincount(places, weights)).mean()),
        error,
        absolute,
        None if costs is None else float(np.average(~right * costs, weights=weights)),
    )


def best_guess(actual: Column, weights: Array | None, is_quantity: bool, rows: int) -> Column:
    """The best that can be done without rules: the mean, or else the answer with most weight, in every row."""
    if is_quantity:
        return Column(t.NUMBER, np.full(rows, np.average(actual.held, weights=weights)), np.ones(rows, dtype=bool))
    firsts, places = classes_of(actual)
    return actual.take(np.full(rows, firsts[np.bincount(places, weights).argmax()]))
