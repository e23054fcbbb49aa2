"""Examples as small integers, so that counting classes by value is one `bincount`, and tests on those codes."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator
from copy import copy
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from rulewright.critic.examples import Examples, Feature
from rulewright.errors import LearnerError, Problem
from rulewright.knowledge import types as t
from rulewright.language import syntax as s
from rulewright.learners.writing import Writer, round_between
from rulewright.tables.columns import Array, Column

MOST_CLASSES = 1000


def that_count(examples: Examples) -> Examples:
    """With a mean weight of 1, which a part of a table need not have, so that sizes still read as rows."""
    weights = examples.weights
    return examples if weights is None else replace(examples, weights=weights / weights.mean())


def require_classes(examples: Examples, learner: str) -> None:
    target = examples.target
    count = len(np.unique(target.column.held))
    is_amount = isinstance(target.column.type, t.Date) and count > max(30, len(examples) // 20)
    if examples.is_quantity or is_amount or count > MOST_CLASSES:
        message = f"{learner} learns classes, but {target.name} has {count:,} different values"
        hint = "group them into bands first" + ", or pass --classes if they are codes" * examples.is_quantity
        raise LearnerError(Problem(message, hint=hint))


def fewest_rows(examples: Examples, expect_noise: bool) -> float:
    """The least weight that earns a rule. Where every row is to be fitted, that of the lightest."""
    if expect_noise and len(examples) >= 12:
        return max(2, round(len(examples) ** 0.5 / 12))
    # Sums of weights are not exact.
    return 1 if examples.weights is None else float(examples.weights.min()) * (1 - 1e-6)


class Coded:
    """A feature's code is the rank of its value, and one more than the last rank where it is missing.

    A value tree appears once for each of its depths, the most general first, so a test may name any node.
    """

    def __init__(self, examples: Examples) -> None:
        views = [view for feature in examples.features for view in _views(feature)]
        self.features = tuple(feature for feature, _, _ in views)
        self.depths = np.array([depth for _, _, depth in views], dtype=np.int64)
        """Below the top of a tree, "missing" includes values too general to place, so it cannot be tested for."""
        self.weights = examples.weights
        self.classes, self.answers = np.unique(examples.target.column.held, return_inverse=True)
        self.levels: list[Array] = []
        self.codes = np.empty((len(self.features), len(examples)), dtype=np.int32)
        for at, (_, column, _) in enumerate(views):
            levels, ranks = np.unique(column.held[column.known], return_inverse=True)
            self.codes[at] = len(levels)
            self.codes[at, column.known] = ranks
            self.levels.append(levels)
        self.is_ordered = np.array([t.is_ordered(feature.column.type) for feature in self.features], dtype=bool)

        # Every code of every feature has a slot of its own.
        sizes = np.array([len(levels) + 1 for levels in self.levels], dtype=np.int64)
        self.offsets = np.cumsum(sizes) - sizes
        self.feature_of = np.repeat(np.arange(len(sizes)), sizes)
        self.is_blank = np.zeros(len(self.feature_of), dtype=bool)
        self.is_blank[self.offsets + sizes - 1] = True

    @cached_property
    def slots(self) -> Array:
        """For each row, its slot of every feature."""
        return np.ascontiguousarray(self.codes.T + self.offsets)

    def head(self, rows: int) -> Coded:
        """The first rows, with the same codes."""
        part = copy(self)
        part.codes, part.answers = self.codes[:, :rows], self.answers[:rows]
        part.weights = None if self.weights is None else self.weights[:rows]
        vars(part).pop("slots", None)
        return part

    def class_weights(self, rows: Array) -> Array:
        return np.bincount(self.answers[rows], None if self.weights is None else self.weights[rows])

    def threshold(self, feature: int, below: int, above: int) -> float:
        """A value that parts two codes of an ordered feature: above the first, and not above the second."""
        low, high = self.levels[feature][[below, above]].tolist()
        is_number = isinstance(self.features[feature].column.type, t.Number)
        return round_between(low, high) if is_number else (low + high + 1) // 2


def _views(feature: Feature) -> Iterator[tuple[Feature, Column, int]]:
    column, type_ = feature.column, feature.column.type
    if isinstance(type_, t.Choice) and type_.parents:
        paths = [[*reversed(list(type_.ancestors(code))), code] for code in range(len(type_.values))]
        for depth in range(max(map(len, paths))):
            nodes = np.array([path[: depth + 1][-1] for path in paths])
            placed = np.array([len(path) > depth or path[-1] not in type_.parents for path in paths])
            yield feature, Column(type_, nodes[column.held], column.known & placed[column.held]), depth
    elif not isinstance(type_, t.Text | t.Many):
        yield feature, column, 0


class Premise(NamedTuple):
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
        first = 0 if self.low is None else levels.searchsorted(self.low)
        end = len(levels) if self.high is None else levels.searchsorted(self.high)
        within: Array = (codes >= int(first)) & (codes < int(end))
        return within


def selectors(coded: Coded, premises: Iterable[Premise], writer: Writer) -> list[s.Selector]:
    """The premises in their order, with both ends of a range in one selector."""
    by_feature: defaultdict[int, list[Premise]] = defaultdict(list)
    for premise in premises:
        by_feature[premise.feature].append(premise)
    written = []
    for at, own in by_feature.items():
        feature, levels = coded.features[at], coded.levels[at].tolist() if own[0].codes else []
        low, high = (
            next((writer.value(feature, end, True) for end in ends if end is not None), None)
            for ends in ([p.low for p in own], [p.high for p in own])
        )
        if own[0].codes:
            operator, codes = "=", own[0].codes
            others = frozenset(range(len(levels))) - codes
            type_ = feature.column.type
            is_whole = isinstance(type_, t.Choice) and len(levels) == len(type_.values)
            if is_whole and len(levels) not in codes and 0 < len(others) < len(codes):
                operator, codes = "<>", others
            items = [writer.value(feature, levels[c], True) if c < len(levels) else s.Unknown() for c in sorted(codes)]
            written.append(writer.selector(feature, operator, *items))
        elif low and high:
            written.append(writer.selector(feature, "=", s.Range(low, high, open_top=True)))
        else:
            written.append(writer.selector(feature, ">=" if low else "<" if high else "<>", low or high or s.Unknown()))
    return written
