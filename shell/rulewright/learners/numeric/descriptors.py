"""The features that these learners see: tests of one column, logical combinations of them, and amounts.

A test that is unknown counts as false, as it does in a goal with `skip unknown`. So each descriptor has an opposite,
which holds where it is known to be false, and nothing here needs `not`.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from rulewright.critic.examples import Feature
from rulewright.knowledge import types as t
from rulewright.language import syntax as s
from rulewright.learners.arithmetic import call, plus
from rulewright.learners.auto.axes import Axis, Category, Condition, Scale
from rulewright.learners.auto.phrases import Phrases
from rulewright.learners.writing import Writer
from rulewright.tables.columns import Array

Rows = Array | slice
EVERY = slice(None)
Connective = Literal["and", "or", "=", "<>"]
_OPPOSITES: dict[Connective, Connective] = {"and": "or", "or": "and", "=": "<>", "<>": "="}
_LISTED_VALUE = 0.05


def nameable(axis: Axis, slots: frozenset[int]) -> frozenset[int]:
    """Those of the slots that one selector can pick out. A node of a tree cannot be named without its children."""
    if isinstance(axis, Category) and isinstance(type_ := axis.feature.column.type, t.Choice) and type_.parents:
        return axis.closed(slots - type_.over(frozenset(range(axis.size)) - slots))
    return slots


@dataclass(frozen=True)
class Bit:
    """A test of one column. It is true in the slots `yes`, false in the slots `no`, and otherwise unknown."""

    axis: Axis
    yes: frozenset[int]
    no: frozenset[int]

    @classmethod
    def of(cls, axis: Axis, slots: Sequence[int] | frozenset[int]) -> Bit:
        yes = nameable(axis, frozenset(slots))
        return cls(axis, yes, nameable(axis, frozenset(range(axis.size)) - yes))

    @cached_property
    def _lookup(self) -> Array:
        lookup = np.zeros(self.axis.size + 1, dtype=bool)
        lookup[list(self.yes)] = True
        return lookup

    def values(self, rows: Rows = EVERY) -> Array:
        return np.asarray(self._lookup.take(self.axis.codes[rows]))

    @cached_property
    def opposite(self) -> Bit:
        return Bit(self.axis, self.no, self.yes)

    @cached_property
    def cost(self) -> float:
        """In conditions, with a little more for a long list of values."""
        lengths = [*self.axis.lengths, 0]
        listed = min(sum(lengths[slot] for slot in side) for side in (self.yes, self.no))
        return 1 + _LISTED_VALUE * max(listed - 1, 0)

    def phrase(self, phrases: Phrases) -> s.Node:
        return phrases.conjunction([Condition(self.axis, self.yes)])


@dataclass(frozen=True)
class Compound:
    connective: Connective
    parts: tuple[Descriptor, ...]
    """Two of them, for `=` and `<>`."""

    def values(self, rows: Rows = EVERY) -> Array:
        if self.connective in ("and", "or"):
            join = np.logical_and if self.connective == "and" else np.logical_or
            return np.asarray(join.reduce([part.values(rows) for part in self.parts]))
        first, second = self.parts
        second = second if self.connective == "=" else second.opposite
        both_false = first.opposite.values(rows) & second.opposite.values(rows)
        return np.asarray(first.values(rows) & second.values(rows) | both_false)

    @cached_property
    def opposite(self) -> Compound:
        is_flipped = self.connective in ("and", "or")
        parts = tuple(part.opposite for part in self.parts) if is_flipped else self.parts
        return Compound(_OPPOSITES[self.connective], parts)

    @cached_property
    def cost(self) -> float:
        return sum(part.cost for part in self.parts) + (self.connective in ("=", "<>"))

    def phrase(self, phrases: Phrases, name: Callable[[Compound], s.Name]) -> s.Node:
        """An equivalence is hard to read within a longer condition, so there it goes by a `name`."""

        def inner(part: Descriptor) -> s.Node:
            if isinstance(part, Bit):
                return part.phrase(phrases)
            return name(part) if {part.connective, self.connective} & {"=", "<>"} else part.phrase(phrases, name)

        if self.connective == "and":
            bits = [part for part in self.parts if isinstance(part, Bit)]
            parts = [phrases.conjunction(_with_ranges_joined(bits))] if bits else []
            parts += [inner(part) for part in self.parts if not isinstance(part, Bit)]
            return s.And(tuple(parts)) if len(parts) > 1 else parts[0]
        parts = [inner(part) for part in self.parts]
        return s.Or(tuple(parts)) if self.connective == "or" else s.Comparison(parts[0], self.connective, parts[1])


Descriptor = Bit | Compound


def combined(connective: Connective, first: Descriptor, second: Descriptor) -> Descriptor:
    if connective in ("=", "<>"):
        return Compound(connective, (first, second))
    parts = dict.fromkeys(
        part
        for side in (first, second)
        for part in (side.parts if isinstance(side, Compound) and side.connective == connective else (side,))
    )
    return Compound(connective, tuple(parts)) if len(parts) > 1 else first


def _with_ranges_joined(bits: list[Bit]) -> list[Condition]:
    conditions: dict[object, Condition] = {}
    for bit in bits:
        earlier = conditions.get(bit.axis)
        if earlier and isinstance(bit.axis, Scale) and earlier.slots & bit.yes:
            conditions[bit.axis] = Condition(bit.axis, earlier.slots & bit.yes)
        else:
            conditions[bit if earlier else bit.axis] = Condition(bit.axis, bit.yes)
    return list(conditions.values())


@dataclass(frozen=True, eq=False)
class Amount:
    """A number or a date, measured from a typical value in units of its spread. A blank counts as typical."""

    feature: Feature
    typical: float
    spread: float
    cost = 1.0

    def values(self, rows: Rows = EVERY) -> Array:
        column = self.feature.column.take(rows)
        return np.where(column.known, column.held / self.spread - self.typical / self.spread, 0)

    def offset(self, writer: Writer) -> s.Node:
        """How far the column is from the typical value, in its own units."""
        name = writer.operand(self.feature)
        if isinstance(self.feature.column.type, t.Date):
            return call("days", writer.value(self.feature, self.typical), name)
        return plus(name, -self.typical)


def matrix(signals: Sequence[Descriptor | Amount], rows: Array) -> Array:
    """A line for each signal, and a place in it for each row."""
    return np.array([signal.values(rows) for signal in signals], dtype="f4").reshape(len(signals), len(rows))


def first_best(worths: Array) -> int:
    """The first that is as good as any. Equals are common, and the order of a sum must not choose among them."""
    best = worths.max()
    return int((worths >= best - 1e-3 * abs(best) - 1e-6).argmax())


def unlike(gains: Array, values: Array, count: int, alike: float) -> list[int]:
    """The places of the best descriptors, passing over any whose values correlate with those of a better one.

    `gains` has a column for each class, and the classes take turns, so that a rare one is served too.
    """
    lengths = np.sqrt((values**2).sum(axis=1)) + 1e-9
    gains, chosen = gains.copy(), list[int]()
    for turn in range(count):
        if not (open_classes := np.flatnonzero(gains.max(axis=0, initial=0) > 1e-4)).size:
            break
        chosen.append(at := first_best(gains[:, open_classes[turn % len(open_classes)]]))
        gains[abs(values @ values[at]) > alike * lengths * lengths[at]] = 0
        gains[at] = 0
    return chosen
