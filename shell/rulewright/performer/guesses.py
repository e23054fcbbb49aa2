"""A thousand imagined cases, each one bit of an integer, on which the order of questions is tried."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import reduce
from itertools import accumulate, pairwise
from math import inf
from operator import or_
from random import Random
from typing import Any

from rulewright.knowledge import expressions as e
from rulewright.knowledge import types as t
from rulewright.knowledge.program import Program

Ways = int
"""A set of the imagined cases."""

COUNT = 1024
ALL = (1 << COUNT) - 1


def union(sets: Iterable[Ways]) -> Ways:
    return reduce(or_, sets, 0)


def places(test: e.Test, values: Sequence[Any]) -> list[range]:
    """Where the values that a test names lie among these, which are in order."""
    spans = [range(bisect_left(values, value), bisect_right(values, value)) for value in test.values]
    for low, high, open_bottom, open_top in test.intervals:
        start = 0 if low is None else (bisect_right if open_bottom else bisect_left)(values, low)
        stop = len(values) if high is None else (bisect_left if open_top else bisect_right)(values, high)
        spans.append(range(start, stop))
    return spans


class Guesses:
    """Each choice is as likely as another, and so is each stretch between the numbers that rules name."""

    def __init__(self, program: Program) -> None:
        self._random = Random(0)
        self.passing: dict[e.Expression, Ways] = {}
        """The cases in which each test of an input passes."""
        self._tosses: dict[tuple[int, ...], Ways] = {}
        tests: defaultdict[int, list[e.Test]] = defaultdict(list)
        for node in e.walk(*(part for attribute in program.attributes for part in attribute.expressions)):
            if type(node) is e.Test and type(node.operand) is e.Reference:
                tests[node.operand.attribute].append(node)
        for attribute in program.inputs:
            if attribute.index in tests:
                self._imagine(attribute.type, tests[attribute.index])

    def _imagine(self, type_: t.Type, tests: list[e.Test]) -> None:
        values = _likely(type_, tests)
        if isinstance(type_, t.Many):
            shares = [self._random.getrandbits(COUNT) & self._random.getrandbits(COUNT) for _ in values]
            ways = [union(shares[code] for code in test.values) for test in tests]
        else:
            shares = [0] * len(values)
            for way, at in enumerate(self._random.choices(range(len(values)), k=COUNT)):
                shares[at] |= 1 << way
            below = [0, *accumulate(shares, or_)]
            ways = [union(below[at.stop] & ~below[at.start] for at in places(test, values)) for test in tests]
        for test, own in zip(tests, ways, strict=True):
            self.passing[test] = own ^ ALL if test.negated else own

    def toss(self, node: e.Expression) -> Ways:
        """For a truth that is not worked out: half of the cases, the same half wherever the same things are read."""
        reads = tuple(e.dependencies(node))
        if reads not in self._tosses:
            self._tosses[reads] = Random(repr(reads)).getrandbits(COUNT)
        return self._tosses[reads]


def _likely(type_: t.Type, tests: list[e.Test]) -> list[Any]:
    """An input's values, in order."""
    if choice := t.choice_of(type_):
        return sorted(set(range(len(choice.values))).difference(() if choice is not type_ else choice.groups))
    if isinstance(type_, t.Boolean):
        return [False, True]
    named = {value for test in tests for value in test.values}
    if isinstance(type_, t.Text):
        return sorted({"", *named})
    ends = sorted({end for test in tests for own in test.intervals for end in own[:2] if end is not None})
    return sorted({-inf, *named, *((low + high) / 2 for low, high in pairwise(ends)), inf})
