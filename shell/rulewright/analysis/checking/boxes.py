"""A box around each rule, by its tests against constants. It settles most pairs of rules with no need of z3."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from rulewright.knowledge import expressions as e
from rulewright.knowledge import types as t
from rulewright.tables.columns import Array

_EXACT = 2**52
"""Past this, different integers may be the same float."""


class _Side(NamedTuple):
    """The least and the most that an attribute can be where a test holds."""

    attribute: int
    low: float
    high: float
    is_full: bool = True
    """Whether the test holds for all that lies between."""


class Boxes:
    def __init__(self, conditions: Sequence[e.Expression]) -> None:
        parts = [list(map(_side, e.conjuncts(condition))) for condition in conditions]
        self._sides = [list(filter(None, own)) for own in parts]
        self._full_sides = np.array([len(own) if all(side and side.is_full for side in own) else -1 for own in parts])
        """How many each has, if it holds throughout its box."""
        along = defaultdict(list)
        for place, sides in enumerate(self._sides):
            for side in sides:
                along[side.attribute].append((place, side.low, side.high))
        self._along = {attribute: [*map(np.array, zip(*own, strict=True))] for attribute, own in along.items()}

    def meeting(self, place: int) -> Array:
        """For each condition, False if it surely never holds together with the one at this place."""
        meets = np.ones(len(self._sides), bool)
        for side in self._sides[place]:
            places, lows, highs = self._along[side.attribute]
            meets[places[(lows > side.high) | (highs < side.low)]] = False
        return meets

    def containing(self, place: int) -> Array:
        """For each condition, True if it surely holds wherever the one at this place does."""
        met = np.zeros(len(self._sides), int)
        for side in {side.attribute: side for side in self._sides[place]}.values():
            places, lows, highs = self._along[side.attribute]
            np.add.at(met, places[(lows <= side.low) & (side.high <= highs)], 1)
        contains: Array = met == self._full_sides
        return contains


def _side(part: e.Expression) -> _Side | None:
    match part:
        case e.Reference():
            return _Side(part.attribute, 1, 1)
        case e.Negation(operand=e.Reference() as subject):
            return _Side(subject.attribute, 0, 0)
        case e.Test(operand=e.Reference() as subject) if not (part.negated or part.blank):
            if isinstance(subject.type, t.Text | t.Many):
                return None
            ends = [*part.values, *(end for interval in part.intervals for end in _closed(interval))]
            if ends and all(abs(end) < _EXACT or math.isinf(end) for end in ends):
                is_run = isinstance(subject.type, t.Choice) and len(ends) == max(ends) - min(ends) + 1
                is_full = (is_run or len(part.values) + len(part.intervals) == 1) and not part.vague
                low, high = ends if not part.values and is_full else (min(ends), max(ends))
                return _Side(subject.attribute, float(low), float(high), is_full)
    return None


def _closed(interval: e.Interval) -> tuple[float, float]:
    low, high, open_bottom, open_top = interval
    return (
        -math.inf if low is None else math.nextafter(low, math.inf) if open_bottom else low,
        math.inf if high is None else math.nextafter(high, -math.inf) if open_top else high,
    )
