"""Examples as small integers, so that counting classes by value is one `bincount`."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from rulewright.critic.examples import Examples
from rulewright.knowledge import types as t
from rulewright.tables.columns import Array


class Coded:
    """A feature's code is the rank of its value, and one more than the last rank where it is missing."""

    def __init__(self, examples: Examples) -> None:
        self.features = examples.features
        self.classes, self.answers = np.unique(examples.target.column.held, return_inverse=True)
        self.levels: list[Array] = []
        self.codes = np.empty((len(self.features), len(examples)), dtype=np.int32)
        for at, feature in enumerate(self.features):
            column = feature.column
            levels, ranks = np.unique(column.held[column.known], return_inverse=True)
            self.codes[at] = len(levels)
            self.codes[at, column.known] = ranks
            self.levels.append(levels)
        self.is_ordered = np.array([_is_ordered(feature.column.type) for feature in self.features], dtype=bool)

        # Every code of every feature has a slot of its own.
        sizes = np.array([len(levels) + 1 for levels in self.levels], dtype=np.int64)
        self.offsets = np.cumsum(sizes) - sizes
        self.slots = np.ascontiguousarray(self.codes.T + self.offsets)
        self.feature_of = np.repeat(np.arange(len(sizes)), sizes)
        self.is_blank = np.zeros(len(self.feature_of), dtype=bool)
        self.is_blank[self.offsets + sizes - 1] = True


def _is_ordered(type_: t.Type) -> bool:
    return isinstance(type_, t.Numeric | t.Date) or (isinstance(type_, t.Choice) and type_.ordered)


@dataclass(frozen=True)
class Premise:
    """A test of one feature: its code is among `codes` or, with none, its value is in `low..<high`."""

    feature: int
    codes: frozenset[int] = frozenset()
    low: float | None = None
    high: float | None = None

    def holds(self, coded: Coded, rows: Array | slice = slice(None)) -> Array:
        codes, levels = coded.codes[self.feature][rows], coded.levels[self.feature]
        if self.codes:
            allowed = np.zeros(len(levels) + 1, dtype=bool)
            allowed[list(self.codes)] = True
            return np.asarray(allowed.take(codes))
        first = 0 if self.low is None else np.searchsorted(levels, self.low)
        end = len(levels) if self.high is None else np.searchsorted(levels, self.high)
        within: Array = (codes >= int(first)) & (codes < int(end))
        return within
