"""Every test worth trying, laid out so that one running sum over the slots scores them all.

A run is an axis's slots in some order, and each of its beginnings is a test. An ordered axis has a run upwards and
one downwards. A category's run is sorted afresh each time, best value first, which gives its best value sets.
"""

from __future__ import annotations

import math
from collections.abc import Iterator

import numpy as np

from rulewright.learners.auto.axes import Axis, Count, Test
from rulewright.tables.columns import Array

_BARRED = 1e9
_FURTHER_VALUE = 0.15
_UNUSUAL = 0.2
"""Costs beside that of a plain condition, which is 1. Of two tests that do as well, the plainer wins."""


class Menu:
    def __init__(self, axes: list[Axis], blanks: bool) -> None:
        self.axes = axes
        sizes = np.array([axis.size + 1 for axis in axes])
        self.offsets, self.slots = np.cumsum(sizes) - sizes, int(sizes.sum())
        self._costs: dict[Test, float] = {}
        runs = [(at, run) for at, axis in enumerate(axes) for run in _runs(axis, blanks)]
        runs.sort(key=lambda run: axes[run[0]].is_ordered)
        lengths = np.array([len(run) for _, run in runs])
        self.starts = np.cumsum(lengths) - lengths
        self.run_of = np.repeat(np.arange(len(runs)), lengths)
        self.axis_of = np.repeat([at for at, _ in runs], lengths)
        self._start_of = self.starts[self.run_of]
        self._order = np.concatenate([self.offsets[at] + run for at, run in runs])
        self._unordered = sum(len(run) for at, run in runs if not axes[at].is_ordered)
        self._lengths = np.concatenate([[*axis.lengths, 2] for axis in axes]).astype(float)
        self._listable = np.array([sum(axis.lengths) for axis in axes])[self.axis_of]
        self._defined_in = np.array([axis.conditions for axis in axes])[self.axis_of]
        self._base = np.array([_base_cost(axis) for axis in axes])[self.axis_of]
        for (at, run), end in zip(runs, self.starts + lengths - 1, strict=True):
            # To pass every value is to test for a blank, and to pass the blanks as well is no test at all.
            if len(run) >= axes[at].size + _tests_blanks(axes[at], blanks):
                self._base[end] = _BARRED

    def arrange(self, merit: Array) -> Array:
        """The slots of all the runs, for each row of slot merits between 0 and 1."""
        order = np.tile(self._order, (len(merit), 1))
        if end := self._unordered:
            keys = 2 * self.run_of[:end] - merit[:, self._order[:end]]
            order[:, :end] = self._order[keys.argsort(axis=1, kind="stable")]
        return order

    def totals(self, amounts: Array, order: Array) -> Array:
        """For each test, the sum of its slots' amounts."""
        return self._running(amounts.take(order + self.slots * np.arange(len(order))[:, None]))

    def costs(self, order: Array, room: float = math.inf) -> Array:
        """What each test costs. One whose definition would not fit in `room` conditions is barred."""
        listed = self._running(self._lengths.take(order))
        shorter = np.minimum(listed, np.where(listed < self._listable, self._listable - listed, listed))
        return np.asarray(
            np.where(self._defined_in < room, self._base, _BARRED) + _FURTHER_VALUE * np.maximum(shorter - 1, 0)
        )

    def _running(self, amounts: Array) -> Array:
        sums = np.zeros((len(amounts), amounts.shape[1] + 1))
        amounts.cumsum(axis=1, out=sums[:, 1:])
        return np.asarray(sums[:, 1:] - sums.take(self._start_of, axis=1))

    def test(self, order: Array, place: int) -> Test:
        at = int(self.axis_of[place])
        slots = order[self._start_of[place] : place + 1] - self.offsets[at]
        return Test(at, self.axes[at].closed(frozenset(slots.tolist())))

    def cost(self, test: Test) -> float:
        if test not in self._costs:
            axis = self.axes[test.axis]
            listed = self._lengths[self.offsets[test.axis] + np.array(list(test.slots))].sum()
            if axis.size not in test.slots and listed < sum(axis.lengths):
                listed = min(listed, sum(axis.lengths) - listed)
            self._costs[test] = _base_cost(axis) + _FURTHER_VALUE * max(float(listed) - 1, 0)
        return self._costs[test]

    def leaders(self, scores: Array, most: int) -> Iterator[tuple[int, int]]:
        """The row and place of the best test in each of the best few runs."""
        best = np.maximum.reduceat(scores, self.starts, axis=1)
        ends = [*self.starts[1:].tolist(), scores.shape[1]]
        for flat in np.argsort(-best, axis=None, kind="stable")[:most].tolist():
            row, run = divmod(flat, len(self.starts))
            if best[row, run] > 0:
                yield row, int(self.starts[run] + scores[row, self.starts[run] : ends[run]].argmax())


def _base_cost(axis: Axis) -> float:
    return 1 + axis.conditions + _UNUSUAL * (not axis.is_column)


def _tests_blanks(axis: Axis, blanks: bool) -> bool:
    return blanks and axis.is_column and bool(axis.codes.max() == axis.size)


def _runs(axis: Axis, blanks: bool) -> list[Array]:
    slots = np.arange(axis.size)
    runs = [slots, slots[::-1]] if axis.is_ordered else [slots]
    if isinstance(axis, Count):
        runs += [slots[at : at + 1] for at in range(1, axis.size - 1)]
    if _tests_blanks(axis, blanks):
        runs += [np.append(axis.size, run) for run in runs]
    return runs
