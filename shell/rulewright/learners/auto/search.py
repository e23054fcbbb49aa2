"""Finds the conjunction that takes in most of one set of rows and least of another.

A set of rows is a Python integer with a bit for each row. Rows of about equal weight share 64-bit words, so that
weighing a set against every slot is one `&`, one count of bits and one product.
"""

from __future__ import annotations

import math
from collections.abc import Iterator
from functools import reduce
from itertools import islice
from operator import and_, or_
from typing import NamedTuple

import numpy as np

from rulewright.learners.auto.axes import Test, Tests
from rulewright.learners.auto.menu import Menu
from rulewright.learners.auto.target import Target
from rulewright.learners.row_sets import bits
from rulewright.tables.columns import Array

_BEAM = 4
_MOST_TESTS = 8
_LOOK_AHEAD = 2
_BLIND_DEPTH = 5
"""How far past the best conjunction to look, and how far if there is none yet."""
_PRIOR_ROWS = 20
_STEPS_PER_DOUBLING = 4
"""While searching, weights that differ by less than a fifth are taken as equal."""


class Aim(NamedTuple):
    """A conjunction gains the wanted rows that it covers, loses `caution` for the unwanted, and pays for its tests."""

    wanted: int
    unwanted: int
    price: float
    caution: float = 1.0
    room: float = math.inf
    """How many conditions it may take."""


class Search:
    def __init__(self, menu: Menu, rows: Array, target: Target) -> None:
        self.menu = menu
        self.work = 0.0
        """Roughly the microseconds spent, counted so as to be the same on every run."""
        self._lay_out(target)
        words = []
        for axis in menu.axes:
            codes = np.full(64 * len(self._word_weights), -1, dtype=np.int32)
            codes[self._places] = axis.codes[rows]
            words.append(np.packbits(codes == np.arange(axis.size + 1, dtype=np.int32)[:, None], 1, bitorder="little"))
        self._slots = np.concatenate(words)
        self._words = np.ascontiguousarray(self._slots.view("<u8").T)
        self._passing: dict[Test, int] = {}
        self._found: dict[tuple[Aim, Tests | None], Tests] = {}
        self.of_class = [self._bits(target.answers == answer) for answer in range(target.classes)]
        self.every = reduce(or_, self.of_class)

    def _lay_out(self, target: Target) -> None:
        grades = np.round(np.log2(np.maximum(target.weights, 1e-6)) * _STEPS_PER_DOUBLING).astype(np.intp)
        grades -= grades.min()
        sizes = np.bincount(grades)
        words = -(-sizes // 64)
        padding = 64 * words - sizes
        order = np.lexsort((target.answers, grades))
        self._places = np.empty(len(target), dtype=np.intp)
        self._places[order] = np.arange(len(target)) + (np.cumsum(padding) - padding)[grades[order]]
        self._word_weights = np.repeat(np.bincount(grades, target.weights) / np.maximum(sizes, 1), words).astype("f4")
        self._is_even = len(sizes) == 1

    def _bits(self, mask: Array) -> int:
        spread = np.zeros(64 * len(self._word_weights), dtype=bool)
        spread[self._places] = mask
        return bits(spread)

    def _as_words(self, rows: int) -> Array:
        return np.frombuffer(rows.to_bytes(8 * len(self._word_weights), "little"), dtype="<u8")

    def weigh(self, rows: int) -> float:
        if self._is_even or not rows:
            return rows.bit_count()
        return float(np.bitwise_count(self._as_words(rows)) @ self._word_weights)

    def passing(self, test: Test) -> int:
        if test not in self._passing:
            slots = self._slots[self.menu.offsets[test.axis] + np.array(list(test.slots))]
            self._passing[test] = int.from_bytes(np.bitwise_or.reduce(slots).tobytes(), "little")
        return self._passing[test]

    def covered(self, tests: Tests) -> int:
        return reduce(and_, map(self.passing, tests), self.every)

    def cost(self, tests: Tests) -> float:
        return sum(map(self.menu.cost, tests))

    def value(self, tests: Tests, aim: Aim) -> float:
        rows = self.covered(tests)
        gain = self.weigh(rows & aim.wanted) - aim.caution * self.weigh(rows & aim.unwanted)
        return gain - aim.price * self.cost(tests)

    def best(self, aim: Aim) -> Tests:
        """Empty if nothing is worth its price.

        Half of the beam follows information gain, for broad rules, and half the m-estimate, for pure ones.
        """
        if (aim, None) not in self._found:
            self._found[aim, None] = self._grow(aim) if self.weigh(aim.wanted) > aim.price else ()
        return self._found[aim, None]

    def _grow(self, aim: Aim) -> Tests:
        best: Tests = ()
        beam, record, seen = [best], 0.0, set[int]()
        wanted = self.weigh(aim.wanted)
        usual = wanted / (wanted + aim.caution * self.weigh(aim.unwanted) + 1)
        for depth in range(1, int(min(aim.room, _MOST_TESTS)) + 1):
            order, good, bad, prices = self._extensions(beam, aim)
            values = good - bad - prices
            row, place = divmod(int(values.argmax()), values.shape[1])
            if values[row, place] > record:
                best, record = (*beam[row], self.menu.test(order[row], place)), values[row, place]
            if depth >= (len(best) + _LOOK_AHEAD if best else _BLIND_DEPTH):
                break
            # Only what has something left to exclude, and could still beat the record, is worth extending.
            is_open = (good - prices - aim.price > record) & (bad > aim.price)
            information = good * np.log((good + 1e-9) / ((good + bad + 1) * usual)) - prices / 4
            purity = (good - prices / 2 + _PRIOR_ROWS * usual) / (good + bad + _PRIOR_ROWS) - usual
            leaders = (self._unseen(beam, order, guide * is_open, aim, seen) for guide in (information, purity))
            if not (beam := [tests for own in leaders for tests in islice(own, _BEAM // 2)]):
                break
        best = self.polished(best, aim) if best else ()
        return best if self.value(best, aim) > 0 else ()

    def _unseen(self, stems: list[Tests], order: Array, guide: Array, aim: Aim, seen: set[int]) -> Iterator[Tests]:
        """The most promising extensions, without those that cover the same rows as an earlier one."""
        for row, place in self.menu.leaders(guide, 3 * _BEAM):
            tests = (*stems[row], self.menu.test(order[row], place))
            if (rows := self.covered(tests) & (aim.wanted | aim.unwanted)) not in seen:
                seen.add(rows)
                yield tests

    def polished(self, tests: Tests, aim: Aim) -> Tests:
        """Drop, replace or add one test at a time, while that helps."""
        key = (aim, tests)
        while key not in self._found:
            shorter = [(*tests[:at], *tests[at + 1 :]) for at in range(len(tests))]
            stems = [*shorter, tests] if len(tests) < min(aim.room, _MOST_TESTS) else shorter
            order, good, bad, prices = self._extensions(stems, aim)
            row, place = divmod(int((good - bad - prices).argmax()), good.shape[1])
            changed = (*stems[row][:row], self.menu.test(order[row], place), *stems[row][row:])
            rival = max([*filter(None, shorter), changed], key=lambda option: self.value(option, aim))
            if self.value(rival, aim) > self.value(tests, aim) + 1e-6:
                tests = rival
            else:
                self._found[key] = self._found[aim, tests] = tests
        return self._found[key]

    def _extensions(self, stems: list[Tests], aim: Aim) -> tuple[Array, Array, Array, Array]:
        """For each stem with each test of the menu: the wanted rows, the unwanted rows, and the price."""
        covers = [self.covered(stem) for stem in stems]
        good = np.array([self._by_slot(rows & aim.wanted) for rows in covers], dtype=float)
        bad = np.array([self._by_slot(rows & aim.unwanted) for rows in covers], dtype=float) * aim.caution
        order = self.menu.arrange((good + 0.005) / (good + bad + 0.01))
        prices = aim.price * (self.menu.costs(order, aim.room) + np.array([self.cost(stem) for stem in stems])[:, None])
        self.work += 200 + order.size / 15
        return order, np.maximum(self.menu.totals(good, order), 0), np.maximum(self.menu.totals(bad, order), 0), prices

    def _by_slot(self, rows: int) -> Array:
        words = self._as_words(rows)
        used = words.nonzero()[0]
        shared = self._words.take(used, axis=0)
        shared &= words.take(used)[:, None]
        self.work += 15 + shared.size / 500
        return np.asarray(self._word_weights.take(used) @ np.bitwise_count(shared).astype("f4"))
