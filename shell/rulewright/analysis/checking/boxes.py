"""A box around each rule, by its tests against constants. Rules whose boxes do not meet never hold together."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from rulewright.knowledge import expressions as e
from rulewright.knowledge import types as t
from rulewright.tables.columns import Array

_EXACT = 2**52
"""Past this, different integers may be the same float."""


class Boxes:
    def __init__(self, conditions: Sequence[e.Expression]) -> None:
        self._sides = [list(_sides(condition)) for condition in conditions]
        along = defaultdict(list)
        for place, sides in enumerate(self._sides):
            for attribute, low, high in sides:
                along[attribute].append((place, low, high))
        self._along = {attribute: [*map(np.array, zip(*own, strict=True))] for attribute, own in along.items()}

    def meeting(self, place: int) -> Array:
        """For each condition, whether its box meets that of the one at this place."""
        meets = np.ones(len(self._sides), bool)
        for attribute, low, high in self._sides[place]:
            places, lows, highs = self._along[attribute]
            meets[places[(lows > high) | (highs < low)]] = False
        return meets


def _sides(condition: e.Expression) -> Iterator[tuple[int, float, float]]:
    """An attribute, and the least and the most that it can be where the condition holds."""
    for part in e.conjuncts(condition):
        if type(part) is e.Reference:
            yield part.attribute, 1, 1
        elif type(part) is e.Negation and type(part.operand) is e.Reference:
            yield part.operand.attribute, 0, 0
        elif type(part) is e.Test and type(part.operand) is e.Reference and not (part.negated or part.blank):
            if isinstance(part.operand.type, t.Text | t.Many):
                continue
            ends = [*part.values, *(end for interval in part.intervals for end in _closed(interval))]
            if ends and all(abs(end) < _EXACT or math.isinf(end) for end in ends):
                yield part.operand.attribute, float(min(ends)), float(max(ends))


def _closed(interval: e.Interval) -> tuple[float, float]:
    low, high, open_bottom, open_top = interval
    return (
        -math.inf if low is None else math.nextafter(low, math.inf) if open_bottom else low,
        math.inf if high is None else math.nextafter(high, -math.inf) if open_top else high,
    )
