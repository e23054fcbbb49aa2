"""New things to test: one column against another, and how many of several tests hold."""

from __future__ import annotations

import math
from itertools import combinations

import numpy as np

from rulewright.critic.examples import Feature
from rulewright.knowledge import types as t
from rulewright.learners.auto.axes import Axis, Category, Count, Pair, Scale, Test
from rulewright.learners.auto.target import Target, x_log_x
from rulewright.tables.columns import Array

_MOST_PAIRS = 6
_MOST_COMPARED = 40
_MOST_COUNTED = 9
_MOST_OPTIONS = 160
_STARTS = 24
_NATS_PER_TEST = 3.0


def comparisons(axes: list[Axis], rows: Array, target: Target) -> list[Axis]:
    """Pairs of like columns whose comparison says more than the best tests of the two, taken singly."""
    columns = [(_best_split(a, rows, target), a.feature) for a in axes if isinstance(a, Scale | Category)]
    kept = sorted(sorted(range(len(columns)), key=lambda at: -columns[at][0])[:_MOST_COMPARED])
    samples = {at: columns[at][1].take(rows) for at in kept}
    found = []
    for first, second in combinations(kept, 2):
        if _are_alike(samples[first], samples[second]):
            pair = _compare(samples[first], samples[second])
            singly = columns[first][0], columns[second][0]
            excess = target.gain(target.tally(pair.codes, pair.size + 1)[:-1]) - max(singly) - min(singly) / 2
            if excess > math.log(len(kept)) + 1:
                found.append((-excess, first, second))
    return [_compare(columns[first][1], columns[second][1]) for _, first, second in sorted(found)[:_MOST_PAIRS]]


def _best_split(axis: Axis, rows: Array, target: Target) -> float:
    tallies = target.tally(axis.codes[rows], axis.size + 1)[:-1]
    return float(target.cut_gains(tallies).max(initial=0)) if axis.is_ordered else max(target.gain(tallies), 0)


def _are_alike(left: Feature, right: Feature) -> bool:
    first, second = left.column.type, right.column.type
    if isinstance(first, t.Numeric) and isinstance(second, t.Numeric):
        return left.unit == right.unit
    return first == second and not (isinstance(first, t.Choice) and (first.parents or len(first.values) > 1000))


def _compare(left: Feature, right: Feature) -> Pair:
    first, second = left.column, right.column
    codes, size = (first.held == second.held).astype(np.intp), 2
    if t.is_ordered(first.type):
        codes, size = codes + 2 * (first.held > second.held), 3
    return Pair(np.where(first.known & second.known, codes, size), size, left, right)


def counts(axes: list[Axis], rows: Array, target: Target, random: np.random.Generator) -> list[Axis]:
    """The set of tests whose count best tells the commonest class from the rest, if it beats chance."""
    is_commonest = target.answers == np.bincount(target.answers, target.weights).argmax()
    sides = Target(is_commonest.astype(np.intp), target.weights, 2)
    options = _options(axes, rows, sides)
    if len({test.axis for test in options}) < 3:
        return []
    holds = np.array(
        [np.isin(np.arange(axes[at].size + 1), list(slots))[axes[at].codes[rows]] for at, slots in options]
    )
    climber = _Climber(holds, np.array([test.axis for test in options]), sides)
    starts = [[], *([*random.permutation(len(options))[:4]] for _ in range(min(_STARTS, 6000 // len(rows))))]
    saved, chosen = max(map(climber.climb, starts))
    if len(chosen) < 3 or saved <= 0:
        return []
    tests = tuple(options[at] for at in chosen)
    # Counting the opposites says the same, and reads better if it names fewer values.
    opposites = tuple(Test(at, frozenset(range(axes[at].size)) - slots) for at, slots in tests)
    if all(test in options for test in opposites):
        tests = min(
            tests, opposites, key=lambda own: sum(axes[at].lengths[slot] for at, slots in own for slot in slots)
        )
    total = np.sum([axes[test.axis].passes(test.slots) for test in tests], axis=0)
    is_blank = np.any([axes[test.axis].codes == axes[test.axis].size for test in tests], axis=0)
    return [Count(np.where(is_blank, len(tests) + 1, total), len(tests) + 1, tests)]


def _options(axes: list[Axis], rows: Array, sides: Target) -> list[Test]:
    """Single values and the best thresholds, each with its opposite. One blank would leave the whole count unknown."""
    ranked = []
    for at, axis in enumerate(axes):
        tallies = sides.tally(axis.codes[rows], axis.size + 1)
        if not axis.is_column or axis.size < 2 or tallies[-1].sum() > len(rows) / 20:
            continue
        every = frozenset(range(axis.size))
        if axis.is_ordered:
            gains = sides.cut_gains(tallies[:-1])
            tests = [(gains[cut], frozenset(range(cut + 1))) for cut in np.argsort(-gains, kind="stable")[:3]]
        else:
            gains = sides.fit(tallies) + sides.fit(tallies.sum(axis=0) - tallies) - sides.fit(tallies.sum(axis=0))
            singles = [slot for slot in range(axis.size if axis.size > 2 else 1) if axis.lengths[slot] == 1]
            tests = [(gains[slot], axis.closed(frozenset([slot]))) for slot in singles]
        for gain, slots in tests:
            ranked += [(gain, Test(at, side)) for side in (slots, every - slots) if side and axis.closed(side) == side]
    return [test for _, test in sorted(ranked, key=lambda pair: -pair[0])[:_MOST_OPTIONS]]


class _Climber:
    """Hill climbing over sets of tests, one to a column, on how many nats the count saves."""

    def __init__(self, holds: Array, axis_of: Array, sides: Target) -> None:
        self._holds, self._axis_of, self._sides = holds.astype("f4"), axis_of, sides
        self._usual = float(sides.fit(sides.tally(np.zeros(len(sides), dtype=np.intp), 1))[0])

    def climb(self, start: list[int]) -> tuple[float, list[int]]:
        chosen = list({self._axis_of[at]: int(at) for at in start}.values())
        record = -math.inf
        while True:
            stems = [[other for other in chosen if other != at] for at in chosen]
            stems += [chosen] * (len(chosen) < _MOST_COUNTED)
            saved, best = self._extend(stems)
            if saved <= record + 0.1:
                return record, sorted(chosen, key=self._axis_of.__getitem__)
            record, chosen = saved, best

    def _extend(self, stems: list[list[int]]) -> tuple[float, list[int]]:
        """The best of the stems, each with one test added or as it is."""
        sides, width = self._sides, 2 * (max(map(len, stems)) + 2)
        cells = np.zeros((len(stems), width, len(sides)), dtype="f4")
        prices = np.zeros((len(stems), len(self._holds) + 1))
        for at, stem in enumerate(stems):
            counted = self._holds[stem].sum(axis=0).astype(np.intp)
            cells[at, 2 * counted + sides.answers, np.arange(len(sides))] = sides.weights
            prices[at, :-1] = np.where((self._axis_of[:, None] == self._axis_of[stem]).any(axis=1), np.inf, 1)
            prices[at] += len(stem)
        raised = np.zeros((len(stems), width, len(self._holds) + 1), dtype="f4")
        raised[..., :-1] = (cells.reshape(-1, len(sides)) @ self._holds.T).reshape(len(stems), width, -1)
        tallies = cells.sum(axis=2, keepdims=True) - raised
        tallies[:, 2:] += raised[:, :-2]
        fits = x_log_x(tallies).sum(axis=1) - x_log_x(tallies[:, ::2] + tallies[:, 1::2]).sum(axis=1)
        saved = fits - self._usual - _NATS_PER_TEST * prices
        at, best = divmod(int(saved.argmax()), saved.shape[1])
        return float(saved[at, best]), [*stems[at], best] if best < len(self._holds) else stems[at]
