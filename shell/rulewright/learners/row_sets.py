"""A set of rows is a Python integer with a bit for each row, so that trying a rule costs a few `&`."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import lru_cache, reduce
from operator import and_

import numpy as np

from rulewright.language import syntax as s
from rulewright.learners.coding import Coded, Premise
from rulewright.learners.writing import Writer, certainty
from rulewright.tables.columns import Array

_BITS_REMEMBERED = 1 << 30


def bits(mask: Array) -> int:
    return int.from_bytes(np.packbits(mask, bitorder="little").tobytes(), "little")


class RowSets:
    def __init__(self, coded: Coded) -> None:
        self.coded, self._count = coded, len(coded.answers)
        self.every = (1 << self._count) - 1
        self.of_class = [bits(coded.answers == answer) for answer in range(len(coded.classes))]
        self.outside_class = [self.every ^ members for members in self.of_class]
        self.passing: Callable[[Premise], int] = lru_cache(_BITS_REMEMBERED // (self._count + 4096))(
            lambda premise: bits(premise.holds(coded))
        )
        weights = coded.weights
        self.weigh: Callable[[int], float] = (
            int.bit_count if weights is None else lambda rows: float(weights @ self.mask(rows))
        )

    def meeting(self, premises: Iterable[Premise]) -> int:
        return reduce(and_, map(self.passing, premises), self.every)

    def mask(self, rows: int) -> Array:
        packed = np.frombuffer(rows.to_bytes((self._count + 7) // 8, "little"), np.uint8)
        return np.unpackbits(packed, count=self._count, bitorder="little").view(bool)

    def commonest(self, rows: int) -> tuple[int, float]:
        """The class that weighs most among these rows, and its weight."""
        weights = [self.weigh(rows & members) for members in self.of_class]
        return weights.index(max(weights)), max(weights)

    def rule(self, writer: Writer, selectors: list[s.Selector], answer: int, rows: int) -> s.Rule:
        """Its evidence counts these rows, and its certainty weighs them."""
        right = rows & self.of_class[answer]
        rule = writer.rule(selectors, self.coded.classes[answer].item(), right.bit_count(), rows.bit_count())
        cf = certainty(self.weigh(right), self.weigh(rows))
        return replace(rule, conclusions=(replace(rule.conclusions[0], cf=cf),))

    def default(self, writer: Writer, rows: int) -> s.Default:
        answer, right = self.commonest(rows)
        value = writer.value(writer.target, self.coded.classes[answer].item())
        return s.Default(value, certainty(right, self.weigh(rows)))
