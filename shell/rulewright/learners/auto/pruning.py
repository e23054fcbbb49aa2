"""Takes out of a list what chance could have put there.

The search counts errors, so it cannot tell three errors saved by a real exception from three saved by the luckiest of
a million conjunctions. Likelihood can. What only made up for a threshold that was a little out of place goes too.
"""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from rulewright.learners.auto.axes import Axis, Condition, Tests, holding, merged
from rulewright.learners.auto.lists import DecisionList, Rule
from rulewright.learners.auto.luck import Luck
from rulewright.learners.auto.target import Target
from rulewright.learners.auto.thresholds import refitted
from rulewright.tables.columns import Array

_DIGIT = 0.01
"""Errors. Here a round threshold only breaks ties."""
_WITHIN_REACH = 20
"""Errors that moving a rule's thresholds might win back. A test that saves more is kept without trying."""


class _Draft(NamedTuple):
    tests: Tests
    answer: int
    conditions: list[Condition]
    """The tests, with their thresholds refitted."""
    errors: float = 0
    nats: float = 0
    """What it saves."""

    @property
    def size(self) -> int:
        return len(self.tests) + sum(axis.conditions for axis, _ in self.conditions)


def pruned(found: DecisionList, axes: list[Axis], target: Target, luck: Luck) -> DecisionList:
    """Without the tests and rules that save no errors, or fewer nats than their price."""
    drafts = [_Draft(tests, answer, merged(axes, tests)) for tests, answer in found.rules]
    before = math.inf
    while (size := sum(draft.size for draft in drafts)) < before:
        before, drafts = size, _swept(drafts, found.default, axes, target, luck.price)
    commonest = int(np.bincount(target.answers, target.weights).argmax())
    if luck.explains(_list_nats([], commonest, target) - _list_nats(drafts, found.default, target), size):
        return DecisionList((), commonest)
    return DecisionList(tuple(Rule(draft.tests, draft.answer) for draft in drafts), found.default)


def _swept(drafts: list[_Draft], default: int, axes: list[Axis], target: Target, price: float) -> list[_Draft]:
    """From the last rule up, so that it is known where each row would go without a rule."""
    first = _deciding(drafts, len(target))
    kept, later, is_right = [], np.full(len(target), len(drafts)), target.answers == default
    for at in reversed(range(len(drafts))):
        place = _Place(axes, target, drafts[at].answer, first >= at, later, is_right)
        draft = place.shortened(drafts[at].tests, price)
        if draft.errors > 0 and draft.nats > price * draft.size:
            kept.append(draft)
            covered = np.flatnonzero(holding(draft.conditions, len(target)))
            later[covered], is_right[covered] = at, target.answers[covered] == draft.answer
    return kept[::-1]


def _deciding(drafts: list[_Draft], rows: int) -> Array:
    """For each row, the place of the first rule that holds. The default comes after the last."""
    first = np.full(rows, len(drafts))
    for at in reversed(range(len(drafts))):
        first[holding(drafts[at].conditions, rows)] = at
    return first


def _list_nats(drafts: list[_Draft], default: int, target: Target) -> float:
    first, answers = _deciding(drafts, len(target)), np.array([*(draft.answer for draft in drafts), default])
    return _nats(np.bincount(2 * first + (answers[first] == target.answers), target.weights, 2 * len(answers)), target)


def _nats(tallies: Array, target: Target) -> float:
    """What it takes to state the rows' classes, from each rule's wrong and right rows, by Laplace's estimate."""
    pairs = tallies.reshape(-1, 2)
    chances = (pairs + 1) / (pairs.sum(axis=1, keepdims=True) + 2)
    return float(pairs[:, 0].sum() * math.log(target.classes - 1) - (pairs * np.log(chances)).sum())


class _Place:
    """One place in a list: the rows that reach it, which later rule would take each, and whether rightly."""

    def __init__(
        self, axes: list[Axis], target: Target, answer: int, reaching: Array, later: Array, is_right: Array
    ) -> None:
        self._axes, self._target, self._answer, self._reaching = axes, target, answer, reaching
        self._is_own, self._cells = target.answers == answer, 2 * later + is_right
        self._gains = target.weights * (self._is_own.astype(np.int8) - is_right)
        self._tallies = np.bincount(self._cells, target.weights * reaching, 2 * int(later.max()) + 2)

    def shortened(self, tests: Tests, price: float) -> _Draft:
        """Drop one test at a time, while that pays."""
        draft = self._fitted(tests)
        while len(tests := draft.tests) > 1:
            shorter = [(*tests[:at], *tests[at + 1 :]) for at in range(len(tests))]
            hopeful = (own for own in shorter if self._errors_saved(own) > draft.errors - _WITHIN_REACH)
            rivals = [
                rival
                for rival in map(self._fitted, hopeful)
                if rival.errors >= draft.errors or draft.nats - rival.nats < price * (draft.size - rival.size)
            ]
            if not rivals:
                break
            draft = max(rivals, key=lambda rival: rival.nats - price * rival.size)
        return draft

    def _rows(self, conditions: list[Condition]) -> Array:
        return np.flatnonzero(holding(conditions, len(self._target)) & self._reaching)

    def _errors_saved(self, tests: Tests) -> float:
        return float(self._gains[self._rows(merged(self._axes, tests))].sum())

    def _fitted(self, tests: Tests) -> _Draft:
        conditions = refitted(merged(self._axes, tests), self._reaching, self._gains / _DIGIT)
        rows = self._rows(conditions)
        weights = self._target.weights[rows]
        own = np.bincount(self._is_own[rows], weights, 2)
        rest = self._tallies - np.bincount(self._cells[rows], weights, len(self._tallies))
        nats = _nats(self._tallies, self._target) - _nats(np.append(rest, own), self._target)
        return _Draft(tests, self._answer, conditions, float(self._gains[rows].sum()), nats)
