"""Thresholds and new conditions, fitted to gains: what each row wins, or loses, if the condition holds for it."""

from __future__ import annotations

import datetime
import math
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from rulewright.knowledge import types as t
from rulewright.knowledge.program import Attribute, Program
from rulewright.language import syntax as s
from rulewright.learners.operators import selector
from rulewright.learners.refine.dials import digits, roundest
from rulewright.learners.refine.lengths import DIGIT
from rulewright.tables.columns import Array, Column

_MOST_GAPS = 12
_MOST_CONDITIONS = 3
_NEAR = DIGIT

Worth = Callable[[Array, Array], Array]
"""Of covering so much gain and so much loss."""


def length(type_: t.Type, held: Any) -> float:
    """In bits, to write a threshold."""
    if isinstance(type_, t.Date):
        date = datetime.date.fromordinal(held)
        return DIGIT * (1 + (date.month > 1 or date.day > 1) + (date.day > 1))
    return DIGIT * (digits(held) if isinstance(type_, t.Numeric) else 1)


def between(type_: t.Type, low: Any, high: Any, keeps_high: bool) -> Any:
    """A round threshold that parts two values."""
    end = high if keeps_high else low
    if isinstance(type_, t.Numeric):
        cut = roundest(low, high, keeps_high) if float(low) < float(high) else end
        return cut if isinstance(type_, t.Number) else int(cut) if cut == int(cut) else end
    if isinstance(type_, t.Date):
        date = datetime.date.fromordinal(min(high, datetime.date.max.toordinal()))
        for first in (date.replace(month=1, day=1), date.replace(day=1)):
            if low < first.toordinal():
                return first.toordinal() - (not keeps_high)
    return end


def beyond(type_: t.Type, value: Any, side: int) -> Any:
    """A value a little to one side, which bounds the room for a threshold where no row does."""
    if isinstance(type_, t.Number):
        return value + side * (abs(value) / 8 or 1.0)
    return value + side * (max(1, abs(value) // 8) if isinstance(type_, t.Integer) else 1)


def cuts(type_: t.Type, values: Array, gains: Array, is_lower: bool, is_included: bool, old: Any) -> list[Any]:
    """Places for a bound, the best first, by the gain of the rows inside it less its length. Gains are in bits."""
    if isinstance(type_, t.Choice):
        return list(range(len(type_.values)))
    levels, ranks = np.unique(values, return_inverse=True)
    if not len(levels):
        return []
    below = np.concatenate([[0.0], np.bincount(ranks, gains).cumsum()])
    worth = (-below if is_lower else below).round(9)
    ends = [beyond(type_, levels.item(0), -1), *levels.tolist(), beyond(type_, levels.item(-1), 1)]
    distance = np.abs(np.arange(len(worth)) - np.searchsorted(levels, old))
    found: dict[Any, float] = {}
    for at in np.lexsort((distance, -worth))[:_MOST_GAPS].tolist():
        cut = between(type_, ends[at], ends[at + 1], is_lower == is_included)
        if not isinstance(type_, t.Date) or 1 <= cut <= datetime.date.max.toordinal():
            found[cut] = worth[at] - length(type_, cut)
    return sorted(found, key=lambda cut: -found[cut])


class Condition(NamedTuple):
    attribute: Attribute
    sign: str
    held: tuple[Any, ...]
    holds: Array
    bits: float


class Grower:
    """Grows conjunctions over the features, one condition at a time."""

    def __init__(self, program: Program, features: Sequence[tuple[Attribute, Column]], among: int) -> None:
        """`among` is how many features these were chosen from, which sets the cost of naming one."""
        self._program, self._features = program, features
        self._naming = math.log2(max(among, 1)) + 1

    def written(self, conditions: Sequence[Condition]) -> list[s.Node]:
        return [selector(self._program, each.attribute, each.sign, *each.held) for each in conditions]

    def single(self, gains: Array) -> list[Condition]:
        """The best condition on each feature, the best first."""
        rows = np.flatnonzero(gains)
        found = [each for feature in self._features for each in self._on(*feature, rows, gains, np.subtract)]
        return sorted(found, key=lambda each: each.bits - gains[each.holds].sum())

    def conjunctions(self, gains: Array) -> Iterator[list[Condition]]:
        """Ever longer ones. Each is a stem that is rich in gain, as in FOIL, and the best condition to end it with."""
        stem: list[Condition] = []
        left = gains
        while len(stem) < _MOST_CONDITIONS and (left > 0).any() and (left < 0).any():
            for last in self.single(left)[:1]:
                yield self._refitted([*stem, last], gains)
            rows, worth = np.flatnonzero(left), _information(left)
            options = [each for feature in self._features for each in self._on(*feature, rows, left, worth)]
            if not options:
                return
            stem.append(max(options, key=lambda each: float(worth(*_sides(left[each.holds]))) - each.bits))
            left = left * stem[-1].holds
        if not (left < 0).any() and (left > 0).any():
            yield self._refitted(stem, gains) if stem else self.single(gains)[:1]

    def _refitted(self, conditions: list[Condition], gains: Array) -> list[Condition]:
        """Each threshold is set again now that the others are known, and what has become needless is dropped."""
        for old in conditions[:-1] if conditions[1:] else ():
            others = [each for each in conditions if each is not old]
            left = gains * np.logical_and.reduce([each.holds for each in others])
            column = next(column for attribute, column in self._features if attribute is old.attribute)
            options = [
                [old],
                [],
                *([each] for each in self._on(old.attribute, column, np.flatnonzero(left), left, np.subtract)),
            ]
            best = max(options, key=lambda own: left[own[0].holds].sum() - own[0].bits if own else left.sum())
            conditions = [new for each in conditions for new in (best if each is old else [each])]
        return conditions

    def _on(self, attribute: Attribute, column: Column, rows: Array, gains: Array, worth: Worth) -> Iterator[Condition]:
        rows = rows[column.known[rows]]
        if not len(rows):
            return
        type_, values, own = attribute.type, column.held[rows], gains[rows]
        won, lost = np.maximum(own, 0), np.maximum(-own, 0)

        def made(sign: str, held: Sequence[Any], holds: Array, bits: float) -> Condition:
            return Condition(attribute, sign, tuple(held), holds & column.known, self._naming + bits)

        if isinstance(type_, t.Many):
            size = values.shape[1]
            best = int(worth(np.append(won @ values, won @ ~values), np.append(lost @ values, lost @ ~values)).argmax())
            yield made(
                "=" if best < size else "<>",
                [best % size],
                column.held[:, best % size] == (best < size),
                math.log2(size),
            )
        elif t.is_ordered(type_):
            levels, ranks = np.unique(values, return_inverse=True)
            up_to = [np.bincount(ranks, side).cumsum() for side in (won, lost)]
            for is_lower in (True, False) if len(levels) > 1 else ():
                scores = worth(*(side[-1] - side[:-1] if is_lower else side[:-1] for side in up_to))
                # The roundest threshold among those that are all but as good as the best.
                at, near = int(scores.argmax()), np.flatnonzero(scores < scores.max() - _NEAR)
                first, last = near[near < at].max(initial=-1) + 1, near[near > at].min(initial=len(scores))
                cut = between(type_, levels.item(first), levels.item(last), is_lower)
                holds = column.held >= cut if is_lower else column.held <= cut
                yield made(">=" if is_lower else "<=", [cut], holds, length(type_, cut) + 1)
        else:
            size = len(type_.values) if isinstance(type_, t.Choice) else 2
            for_, against = (np.bincount(values.astype(int), side, size) for side in (won, lost))
            seen = np.flatnonzero(for_ + against)
            ranked = seen[np.argsort(against[seen] / (for_ + against)[seen], kind="stable")]
            count = int(worth(for_[ranked].cumsum(), against[ranked].cumsum()).argmax()) + 1
            kept, left_out = ranked[:count].tolist(), ranked[count:].tolist()
            if not isinstance(type_, t.Choice):
                yield made("=", [bool(kept[0])], column.held == bool(kept[0]), 0.0)
            elif left_out:
                sign, named = min(
                    ("=", _summed_up(type_, kept)), ("<>", _summed_up(type_, left_out)), key=lambda x: len(x[1])
                )
                holds = np.isin(column.held, list(type_.under(named))) == (sign == "=")
                yield made(sign, named, holds, len(named) * math.log2(size))


def _sides(gains: Array) -> tuple[Array, Array]:
    return np.maximum(gains, 0).sum(), np.maximum(-gains, 0).sum()


def _information(gains: Array) -> Worth:
    won, lost = _sides(gains)
    before = math.log2(won / (won + lost))
    return lambda for_, against: (
        for_ * (np.log2((np.maximum(for_, 0) + 1e-9) / (np.abs(for_ + against) + 1e-6)) - before)
    )


def _summed_up(type_: t.Choice, codes: list[int]) -> list[int]:
    """A node of a tree stands in for its children, if all of them are there."""
    named = set(codes)
    for parent in sorted({parent for parent in type_.parents if parent is not None}, reverse=True):
        children = {code for code, above in enumerate(type_.parents) if above == parent}
        if children <= named:
            named = named - children | {parent}
    return sorted(named)
