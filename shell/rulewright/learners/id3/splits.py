"""Finds the most discriminating test at one node, for all features in a few array operations."""

from __future__ import annotations

from typing import Literal

import numpy as np

from rulewright.learners.coding import Coded, Premise
from rulewright.tables.columns import Array

Criterion = Literal["gain_ratio", "entropy", "chi_squared"]

_TINY = 1e-12
_MOST_COUNTS = 5_000_000
_FEWEST_JUDGED = 100
_MANY_BRANCHES = 50
_FEARED_IN_A_LEAF = 1.2
"""About how many errors pruning adds to those that a small leaf makes."""


def best_split(
    coded: Coded, rows: Array, criterion: Criterion, min_leaf: float, cautious: bool, blanks: bool
) -> list[Premise]:
    """The branches of the best test, or none. If `cautious`, a threshold must pay for having been chosen."""
    judged = _affordable(coded, rows)
    min_leaf *= len(judged) / len(rows)
    slots, table, totals = _contingency(coded, judged)
    feature, blank = coded.feature_of[slots], coded.is_blank[slots]
    count, size = len(coded.features), table.sum(axis=1)

    def purity(counts: Array) -> Array:
        """A measure that adds up over branches: negative entropy, or the varying part of chi-squared."""
        sizes = counts.sum(axis=-1)
        if criterion == "chi_squared":
            return (counts * counts / totals).sum(axis=-1) / np.maximum(sizes, _TINY) * totals.sum()  # type: ignore[no-any-return]
        return _xlogx(counts).sum(axis=-1) - _xlogx(sizes)  # type: ignore[no-any-return]

    def per_feature(weights: Array) -> Array:
        return np.bincount(feature, weights, count)

    # One branch for each value.
    missing = np.zeros((count, len(totals)))
    missing[feature[blank]] = table[blank]
    known, gaps = totals - missing, missing.sum(axis=1)
    tests_blank = (coded.depths == 0) & blanks
    is_branch = ~blank | tests_blank[feature]
    merit, spread = per_feature(purity(table)), per_feature(_xlogx(size))
    branches, viable = per_feature(is_branch), per_feature(is_branch & (size >= min_leaf))
    if cautious:
        # Many small branches would all be pruned, and with them the chance of a better test.
        saved = per_feature(table.max(axis=1)) - totals.max()
        viable[(branches > _MANY_BRANCHES) & (saved < _FEARED_IN_A_LEAF * branches)] = 0

    # Two branches at the best cut, for the ordered features.
    cuts = np.flatnonzero(coded.is_ordered[feature] & ~blank)
    chosen = np.full(count, -1)
    if len(cuts):
        own = feature[cuts]
        starts = np.flatnonzero(np.diff(own, prepend=-1))
        group = np.repeat(np.arange(len(starts)), np.diff(starts, append=len(cuts)))
        below = np.cumsum(table[cuts], axis=0)
        below -= (below[starts] - table[cuts[starts]])[group]
        above = known[own] - below
        left, right = below.sum(axis=1), above.sum(axis=1)
        has_gap = (gaps[own] >= min_leaf) & blanks
        enough = (left >= min_leaf) * 1 + (right >= min_leaf) + has_gap
        scores = np.where(enough >= 2, purity(below) + purity(above), -1e300)
        ties = np.flatnonzero(scores >= np.maximum.reduceat(scores, starts)[group] - 1e-9)
        best = ties[np.diff(group[ties], prepend=-1) > 0]
        which = own[best]
        choices = np.log(np.maximum(np.diff(starts, append=len(cuts)) - 1, 1))
        merit[which] = (
            scores[best] + purity(missing[which]) - cautious * choices * (2 if criterion == "chi_squared" else 1)
        )
        spread[which] = _xlogx(left[best]) + _xlogx(right[best]) + _xlogx(gaps[which])
        branches[which], viable[which] = 1 + (right[best] > 0) + ((gaps[which] > 0) & blanks), enough[best]
        chosen[which] = cuts[best]

    gain = merit - np.where(tests_blank, purity(totals), purity(known) + purity(missing))
    usable = np.flatnonzero((viable >= 2) & (gain > -1e-9))
    if not len(usable):
        return []
    split_information = _xlogx(totals.sum()) - spread[usable]
    degrees = (branches[usable] - 1) * (len(totals) - 1)
    winner = int(usable[np.argmax(np.round(_rank(criterion, gain[usable], split_information, degrees), 9))])
    present = np.unique(coded.codes[winner, rows])
    present = present[(present < len(coded.levels[winner])) | tests_blank[winner]]
    return _branches(coded, winner, present.tolist(), int(slots[chosen[winner]] - coded.offsets[winner]))


def _affordable(coded: Coded, rows: Array) -> Array:
    """The rows, or a sample if a count for each class at each of their values would take too much memory."""
    most = max(_MOST_COUNTS // (len(coded.features) * len(coded.classes)), _FEWEST_JUDGED)
    if len(rows) <= most or len(coded.feature_of) * len(coded.classes) <= _MOST_COUNTS:
        return rows
    return np.random.default_rng(0).choice(rows, most, replace=False)


def _contingency(coded: Coded, rows: Array) -> tuple[Array, Array, Array]:
    """The slots that occur in these rows, the count of each class in each, and the classes' totals."""
    totals = coded.class_weights(rows)
    answers = (np.cumsum(totals > 0) - 1)[coded.answers[rows]]
    totals = totals[totals > 0]
    cells = coded.slots[rows]
    if len(coded.feature_of) <= 8 * cells.size:
        occurs = np.bincount(cells.ravel(), minlength=len(coded.feature_of)) > 0
        slots, places = np.flatnonzero(occurs), (np.cumsum(occurs) - 1)[cells]
    else:
        slots, places = np.unique(cells, return_inverse=True)
    weights = None if coded.weights is None else coded.weights[rows].repeat(cells.shape[1])
    table = np.bincount((places * len(totals) + answers[:, None]).ravel(), weights, len(slots) * len(totals))
    return slots, table.reshape(len(slots), len(totals)).astype(np.float64), totals.astype(np.float64)


def _xlogx(counts: Array) -> Array:
    product: Array = counts * np.log(np.maximum(counts, _TINY))
    return product


def _rank(criterion: Criterion, gain: Array, split_information: Array, degrees: Array) -> Array:
    if criterion == "gain_ratio":
        # A lopsided split has a high ratio for little gain, so only those with at least the mean gain compete.
        return np.where(gain >= gain.mean() - 1e-9, gain / split_information, -1.0)
    if criterion == "chi_squared":
        # Wilson and Hilferty's cube root puts tests with different degrees of freedom on one scale.
        variance = 2 / (9 * degrees)
        score: Array = (np.cbrt(gain / degrees) - 1 + variance) / np.sqrt(variance)
        return score
    return gain


def _branches(coded: Coded, feature: int, present: list[int], cut: int) -> list[Premise]:
    levels = coded.levels[feature]
    if not coded.is_ordered[feature]:
        return [Premise(feature, frozenset([code])) for code in present]
    blank = [Premise(feature, frozenset([len(levels)]))] if present[-1] == len(levels) else []
    after = next((code for code in present if cut < code < len(levels)), None)
    if after is None:
        return [Premise(feature), *blank]
    threshold = coded.threshold(feature, cut, after)
    return [Premise(feature, high=threshold), Premise(feature, low=threshold), *blank]
