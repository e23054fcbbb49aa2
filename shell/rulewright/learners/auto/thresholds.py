"""The search knows only a few cuts of each column. Here each threshold of a list is set on its rule's own rows."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from rulewright.learners.auto.axes import Axis, Condition, Scale, holding, merged
from rulewright.learners.auto.cuts import count_digits, threshold
from rulewright.learners.auto.lists import DecisionList
from rulewright.learners.auto.target import Target
from rulewright.tables.columns import Array

_MOST_TRIED = 40


def sharpened(found: DecisionList, axes: list[Axis], target: Target) -> Iterator[tuple[list[Condition], int]]:
    """Each rule's conditions, and its answer."""
    rules = [(merged(axes, tests), answer) for tests, answer in found.rules]
    is_right = [target.answers == found.default]
    for conditions, answer in reversed(rules):
        covered = holding(conditions, len(target))
        is_right.append(covered & (target.answers == answer) | ~covered & is_right[-1])
    # The errors that one more digit must save. Where there is no noise, any at all will do.
    digit = min(0.01 + 20 * (1 - float(is_right[-1].mean())), 1.5)
    reaching = np.ones(len(target), dtype=bool)
    for (conditions, answer), right_after in zip(rules, is_right[-2::-1], strict=True):
        gains = target.weights * ((target.answers == answer).astype(np.int8) - right_after)
        conditions = refitted(conditions, reaching, gains / digit)
        yield conditions, answer
        reaching &= ~holding(conditions, len(target))


def refitted(conditions: list[Condition], reaching: Array, gains: Array) -> list[Condition]:
    """With each threshold where it covers most gain among the rows that reach it. A digit in it costs 1."""
    conditions = list(conditions)
    for at, (axis, slots) in enumerate(conditions):
        if isinstance(axis, Scale) and slots - {axis.size}:
            others = holding(conditions[:at] + conditions[at + 1 :], len(gains)) & axis.feature.column.known
            conditions[at] = _with_ends_moved(axis, slots, np.flatnonzero(others & reaching), gains)
    return conditions


def _with_ends_moved(axis: Scale, slots: frozenset[int], rows: Array, gains: Array) -> Condition:
    """Each end may move within the two slots beside it."""
    column, codes, known = axis.feature.column, axis.codes[rows], sorted(slots - {axis.size})
    ends = [(known[0] - 1, 1)] * (known[0] > 0) + [(known[-1], -1)] * (known[-1] < axis.size - 1)
    cuts = []
    for at, sign in ends:
        near = (codes == at) | (codes == at + 1)
        # The nearest row beyond on each side shows how much room there is.
        for beyond, nearest in ((codes < at, np.argmax), (codes > at + 1, np.argmin)):
            if beyond.any():
                near[np.flatnonzero(beyond)[nearest(column.held[rows[beyond]])]] = True
        cuts.append(_best_cut(axis.cuts[at].item(), column.held[rows[near]], sign * gains[rows[near]]))
    if len(cuts) == 2 and cuts[0] >= cuts[1]:
        return Condition(axis, slots)
    size = len(cuts) + 1
    codes = np.where(column.known, sum(column.held >= cut for cut in cuts), size)
    own = frozenset([int(known[0] > 0), *[size] * (axis.size in slots)])
    return Condition(Scale(codes, size, axis.feature, np.array(cuts)), own)


def _best_cut(cut: float, values: Array, gains: Array) -> float:
    """The threshold with most gain at or above it, less 1 for each digit. Of equals, the nearest to the old one."""
    levels, ranks = np.unique(values, return_inverse=True)
    if len(levels) < 2 or not levels[0] < cut <= levels[-1]:
        return cut
    worth, old = -np.bincount(ranks, gains).cumsum()[:-1], int(np.searchsorted(levels, cut)) - 1
    tried = np.lexsort((abs(np.arange(len(worth)) - old), -worth))[:_MOST_TRIED].tolist()
    options = {threshold(*levels[at : at + 2].tolist()): worth[at] for at in tried}
    return max(options, key=lambda option: options[option] - count_digits(option))
