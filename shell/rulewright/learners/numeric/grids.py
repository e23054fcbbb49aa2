"""Tables that are addressed by a few bits. The bits of one column make one side of the table."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from rulewright.language import syntax as s
from rulewright.learners.auto.axes import Axis, Condition, Member
from rulewright.learners.auto.phrases import Phrases
from rulewright.learners.numeric.descriptors import EVERY, Bit, Rows, nameable
from rulewright.tables.columns import Array

Signature = tuple[frozenset[int] | None, ...]
"""For each side its slots, or None for any value."""


class Side(NamedTuple):
    """A column quantised to a few levels, each of them a set of slots."""

    axis: Axis
    levels: tuple[frozenset[int], ...]

    def places(self, rows: Rows = EVERY) -> Array:
        """Each row's level, or one past the last where no level takes it."""
        lookup = np.full(self.axis.size + 1, len(self.levels))
        for level, slots in enumerate(self.levels):
            lookup[list(slots)] = level
        return np.asarray(lookup.take(self.axis.codes[rows]))

    def can_join(self, first: frozenset[int], second: frozenset[int]) -> bool:
        """Whether one selector can name just these two sets of values."""
        axis, both = self.axis, first | second
        if axis.size in both or len(both) == axis.size:
            return False
        return max(both) - min(both) < len(both) if axis.is_ordered else nameable(axis, both) == both

    def selector(self, slots: frozenset[int], phrases: Phrases) -> s.Selector:
        selector = phrases.conjunction([Condition(self.axis, slots)])
        assert isinstance(selector, s.Selector)
        return selector


def sides_of(bits: Iterable[Bit], blanks: bool) -> list[Side]:
    by_axis: defaultdict[Axis, list[Bit]] = defaultdict(list)
    for bit in bits:
        by_axis[bit.axis].append(bit)
    sides = []
    for axis, own in by_axis.items():
        alike: defaultdict[tuple[bool, ...], set[int]] = defaultdict(set)
        for slot in range(axis.size):
            alike[tuple(slot in bit.yes for bit in own)].add(slot)
        levels = [nameable(axis, frozenset(slots)) for slots in alike.values()]
        levels += [frozenset([axis.size])] * (blanks and not isinstance(axis, Member))
        sides.append(Side(axis, tuple(filter(None, levels))))
    return sides


def headings(sides: Sequence[Side], phrases: Phrases) -> tuple[s.Name, ...]:
    subjects = (side.selector(side.levels[0], phrases).subject for side in sides)
    return tuple(subject for subject in subjects if isinstance(subject, s.Name))


def cell(side: Side, slots: frozenset[int] | None, phrases: Phrases) -> s.Cell | s.Wildcard:
    if slots is None:
        return s.Wildcard()
    selector = side.selector(slots, phrases)
    return s.Cell(selector.operator, selector.items)
