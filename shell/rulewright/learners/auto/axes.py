"""Everything that a rule can test, in one form: an axis puts each row in one of a few slots.

A test is a set of slots on one axis. So thresholds, value sets, comparisons and counts share one search.
"""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import ClassVar, NamedTuple, Self

import numpy as np

from rulewright.critic.examples import Feature
from rulewright.knowledge import types as t
from rulewright.learners.auto.cuts import choose_cuts
from rulewright.learners.auto.groups import common_values, leanings
from rulewright.learners.auto.target import Target
from rulewright.tables.columns import Array

MOST_COLUMNS = 80
FEW_ROWS = 100
"""Fewer prove nothing, and someone who brings so few wants them described."""
_MOST_VALUES = 48
_MANY_STRAYS = 10
"""Values that occur once, as in a column of remarks. Among so many, some fall on rows that were decided wrongly."""


@dataclass(frozen=True, eq=False)
class Axis:
    """`codes` holds each row's slot. Slots are numbered from 0, and slot `size` is for rows with no value."""

    codes: Array
    size: int
    is_ordered: ClassVar[bool] = False
    is_column: ClassVar[bool] = False

    @property
    def conditions(self) -> int:
        """How many conditions its definition takes, beside the test itself."""
        return 0

    @property
    def lengths(self) -> list[int]:
        """How many values must be listed to name each slot."""
        return [0] * self.size

    def closed(self, slots: frozenset[int]) -> frozenset[int]:
        """The slots that pass, once a test for these is written."""
        return slots

    def passes(self, slots: frozenset[int]) -> Array:
        allowed = np.zeros(self.size + 1, dtype=bool)
        allowed[list(slots)] = True
        return np.asarray(allowed.take(self.codes))

    def take(self, rows: Array) -> Self:
        return replace(self, codes=self.codes[rows])


@dataclass(frozen=True, eq=False)
class Scale(Axis):
    """A number, date or ordered choice. Slot i ends just below `cuts[i]`."""

    feature: Feature
    cuts: Array
    is_ordered = True
    is_column = True

    def take(self, rows: Array) -> Self:
        return replace(self, codes=self.codes[rows], feature=self.feature.take(rows))


@dataclass(frozen=True, eq=False)
class Category(Axis):
    """Each slot holds one value or, where there are very many, a group of values that behave alike."""

    feature: Feature
    groups: tuple[tuple[int, ...], ...]
    is_column = True

    @cached_property
    def lengths(self) -> list[int]:
        return [len(group) for group in self.groups]

    def closed(self, slots: frozenset[int]) -> frozenset[int]:
        """In a value tree, a node brings all that is under it, and a full set of children brings their parent."""
        type_ = self.feature.column.type
        if not (isinstance(type_, t.Choice) and type_.parents):
            return slots
        nodes = set(type_.under(slots))
        for node in reversed(range(self.size)):
            children = {child for child, parent in enumerate(type_.parents) if parent == node}
            if children and children <= nodes:
                nodes.add(node)
        return frozenset(nodes)


@dataclass(frozen=True, eq=False)
class Member(Axis):
    """Whether a `many` column lacks (slot 0) or has (slot 1) one value."""

    choices: Feature
    """The column, typed as one choice, for the spelling of its values."""
    value: int


@dataclass(frozen=True, eq=False)
class Pair(Axis):
    """One column against another: below, equal, above. Without an order: different, equal."""

    left: Feature
    right: Feature


@dataclass(frozen=True, eq=False)
class Count(Axis):
    """How many of some tests hold."""

    tests: tuple[Test, ...]
    is_ordered = True

    @property
    def conditions(self) -> int:
        return len(self.tests)


class Test(NamedTuple):
    axis: int
    slots: frozenset[int]


Tests = tuple[Test, ...]
"""A conjunction. The two ends of a range are two tests, but are written as one condition."""


def count_conditions(axes: list[Axis], conjunctions: list[Tests]) -> int:
    used = [{test.axis for test in tests} for tests in conjunctions]
    return sum(map(len, used)) + sum(axes[at].conditions for at in set().union(*used))


class Condition(NamedTuple):
    axis: Axis
    slots: frozenset[int]


def merged(axes: list[Axis], tests: Tests) -> list[Condition]:
    """One condition for each axis."""
    slots: dict[int, frozenset[int]] = {}
    for test in tests:
        slots[test.axis] = slots.get(test.axis, test.slots) & test.slots
    return [Condition(axes[at], own) for at, own in slots.items()]


def holding(conditions: list[Condition], rows: int) -> Array:
    passed = np.ones(rows, dtype=bool)
    for axis, slots in conditions:
        passed &= axis.passes(slots)
    return passed


def column_axes(feature: Feature, target: Target) -> list[Axis]:
    """None for free text, or for a column that is the same in every row."""
    column, axes = feature.column, list[Axis]()
    if not column.known.any():
        return []
    if isinstance(column.type, t.Many):
        choices = replace(feature, column=replace(column, type=column.type.choice))
        for value in range(column.held.shape[1]):
            axes.append(Member(np.where(column.known, column.held[:, value], 2), 2, choices, value))
    elif t.is_ordered(column.type):
        cuts, codes = choose_cuts(column, target)
        axes.append(Scale(codes, len(cuts) + 1, feature, cuts))
    elif isinstance(column.type, t.Choice | t.Boolean):
        axes.append(_category(feature, target))
    return [axis for axis in axes if axis.codes.min() < axis.codes.max()]


def _category(feature: Feature, target: Target) -> Category:
    column = feature.column
    size = len(column.type.values) if isinstance(column.type, t.Choice) else 2
    codes = np.where(column.known, column.held, size)
    rows = np.bincount(codes, minlength=size + 1)[:size]
    has_strays = len(codes) >= FEW_ROWS and (rows == 1).sum() >= _MANY_STRAYS
    if (size <= _MOST_VALUES and not has_strays) or t.is_tree(column.type):
        return Category(codes, size, feature, tuple((value,) for value in range(size)))
    apart = rows > 1 if size <= _MOST_VALUES else common_values(codes, size, target) & (rows > int(has_strays))
    labels, slots = np.unique(np.where(apart, -2 - np.arange(size), leanings(codes, size, target)), return_inverse=True)
    groups = tuple(tuple(np.flatnonzero(slots == slot).tolist()) for slot in range(len(labels)))
    return Category(np.append(slots, len(groups)).take(codes), len(groups), feature, groups)


def most_telling(features: tuple[Feature, ...], target: Target) -> list[Feature]:
    """Of a very wide table, the columns that say most by themselves."""
    if len(features) <= MOST_COLUMNS:
        return list(features)

    def worth(feature: Feature) -> float:
        column = feature.column
        if not t.is_ordered(column.type) or not column.known.any():
            axes = column_axes(feature, target)
            return max((target.gain(target.tally(axis.codes, axis.size + 1)) for axis in axes), default=-math.inf)
        values = np.sort(column.held[column.known])
        edges = values[np.arange(6) * len(values) // 6]
        return target.gain(target.tally(np.where(column.known, np.searchsorted(edges, column.held), 7), 8))

    best = np.argsort([-worth(feature) for feature in features], kind="stable")[:MOST_COLUMNS]
    return [features[at] for at in sorted(best)]
