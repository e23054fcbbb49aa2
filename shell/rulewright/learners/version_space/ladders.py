"""The ways in which a description can be generalised. Each is a ladder, with the tightest test at the bottom.

A description that covers the positive examples is then a rung on each ladder, and so is a case: the lowest rungs that
cover it. One description is more general than another if it is nowhere lower. At the top of a ladder nothing is tested.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any

import numpy as np

from rulewright.critic.examples import Feature
from rulewright.knowledge import types as t
from rulewright.language import syntax as s
from rulewright.learners.writing import Writer
from rulewright.tables.columns import Array, Column

_OPPOSITES = {"=": "<>", "<>": "=", "<=": ">=", ">=": "<="}


@dataclass(frozen=True)
class Ladder:
    feature: int
    sign: str
    values: Array
    """What each rung below the top is compared with."""
    end: Any = None
    """Of an order, the value that only the top covers."""

    @property
    def top(self) -> int:
        return len(self.values)

    def reaching(self, rung: int) -> tuple[str, Any]:
        """The test for this rung or a higher one. A bound might lie anywhere between two values that were seen."""
        if self.end is None:
            return _OPPOSITES[self.sign], self.values.item(rung - 1)
        return _OPPOSITES[self.sign], self.values.item(rung) if rung < self.top else self.end

    def rungs(self, column: Column) -> Array:
        """Only the top covers a blank."""
        held, type_ = column.held, column.type
        if self.sign in ("<=", ">="):
            way = 1 if self.sign == "<=" else -1
            found = np.searchsorted(way * self.values, way * held)
        elif self.sign == "<>":
            found = held == self.values[0]
        elif isinstance(type_, t.Choice) and type_.parents:
            found = np.sum([~np.isin(held, list(type_.under([node]))) for node in self.values.tolist()], axis=0)
        else:
            found = held != self.values[0]
        return np.where(column.known, found, self.top)


def extent(type_: t.Type, seen: Array) -> Array:
    """The values that an attribute can take. For numbers and dates, those seen and any declared ends."""
    if isinstance(type_, t.Choice):
        return np.arange(len(type_.values))
    if isinstance(type_, t.Boolean):
        return np.array([False, True])
    ends = (type_.low, None if type_.open_top else type_.high) if isinstance(type_, t.Numeric) else ()
    return np.union1d(seen, np.array([end for end in ends if end is not None], seen.dtype))


def ladders_above(at: int, type_: t.Type, every: Array, positives: Array, has_sets: bool) -> Iterator[Ladder]:
    """From the least generalisation of one attribute's positive values. `every` is its extent."""
    seen = np.unique(positives)
    if not len(seen):
        return
    if t.is_ordered(type_):
        yield Ladder(at, ">=", every[every <= seen[0]][:0:-1], every.item(0))
        yield Ladder(at, "<=", every[every >= seen[-1]][:-1], every.item(-1))
    elif isinstance(type_, t.Choice) and type_.parents:
        covers = {node: type_.under([node]) for node in (seen.item(0), *type_.ancestors(seen.item(0)))}
        nodes = [node for node, own in covers.items() if own.issuperset(seen.tolist()) and len(own) < len(every)]
        yield Ladder(at, "=", np.array(nodes, int))
    elif has_sets and isinstance(type_, t.Choice):
        yield from (Ladder(at, "<>", np.array([value])) for value in np.setdiff1d(every, seen))
    elif len(seen) == 1 < len(every):
        yield Ladder(at, "=", seen)


def within(features: Sequence[Feature], ladders: Sequence[Ladder], rungs: Array, writer: Writer) -> list[s.Selector]:
    """A description, in the rule language."""
    tests = [
        (each, each.sign, each.values.item(rung)) for each, rung in zip(ladders, rungs, strict=True) if rung < each.top
    ]
    return _selectors(features, tests, writer)


def beyond(
    features: Sequence[Feature], ladders: Sequence[Ladder], rungs: Array, writer: Writer
) -> list[s.Selector] | None:
    """The cases that are nowhere lower than these rungs. None if only a blank could be."""
    tests = [(ladders[at], *ladders[at].reaching(rungs[at])) for at in np.flatnonzero(rungs).tolist()]
    owners = [ladder.feature for ladder, _, _ in tests]
    return _selectors(features, tests, writer) if len(set(owners)) == len(owners) else None


def _selectors(
    features: Sequence[Feature], tests: Sequence[tuple[Ladder, str, Any]], writer: Writer
) -> list[s.Selector]:
    """One for each attribute."""
    found = []
    for at, own in groupby(tests, lambda test: test[0].feature):
        feature, type_ = features[at], features[at].column.type
        signs, held = zip(*((sign, value) for _, sign, value in own), strict=True)
        sign = signs[0]
        if isinstance(type_, t.Boolean):
            sign, held = "=", (held[0] == (sign == "="),)
        elif sign == "<>" and isinstance(type_, t.Choice) and not type_.parents and 2 * len(held) >= len(type_.values):
            sign, held = "=", tuple(sorted({*range(len(type_.values))} - {*held}))
        items: list[Any] = [writer.value(feature, value, True) for value in held]
        if signs == (">=", "<="):
            sign, items = "=", items[:1] if held[0] == held[1] else [s.Range(*items)]
        found.append(writer.selector(feature, sign, *items))
    return found
