"""A number that is compared with constants, as one truth for each: pure logic is far quicker than arithmetic."""

from __future__ import annotations

import math
from bisect import bisect_left
from collections.abc import Mapping
from fractions import Fraction
from itertools import pairwise
from typing import NamedTuple

from rulewright.analysis.solver.script import Script, numeral


class _Rung(NamedTuple):
    """The number is below the limit, or at it too if that is included."""

    limit: Fraction
    included: bool
    name: str


class Ladder:
    def __init__(self, script: Script, is_whole: bool) -> None:
        self._script, self._is_whole = script, is_whole
        self._rungs: list[_Rung] = []
        self._name: str | None = None

    def below(self, limit: Fraction, included: bool) -> str:
        if self._is_whole:
            limit, included = Fraction(math.floor(limit) if included else math.ceil(limit) - 1), True
        at = bisect_left(self._rungs, (limit, included))
        if at == len(self._rungs) or self._rungs[at][:2] != (limit, included):
            self._rungs.insert(at, _Rung(limit, included, self._script.declare("Bool", is_read=True)))
            near = self._rungs[max(0, at - 1) : at + 2]
            for lower, upper in pairwise(near):
                self._script.require(f"(=> {lower.name} {upper.name})")
            if self._name:
                self._tie(self._rungs[at])
        return self._rungs[at].name

    def real(self) -> str:
        """The number itself, for arithmetic. From now on the truths are tied to it."""
        if self._name is None:
            self._name = self._script.declare("Int" if self._is_whole else "Real", is_read=True)
            for rung in self._rungs:
                self._tie(rung)
        return f"(to_real {self._name})" if self._is_whole else self._name

    def _tie(self, rung: _Rung) -> None:
        self._script.require(f"(= {rung.name} ({'<=' if rung.included else '<'} {self.real()} {numeral(rung.limit)}))")

    def value(self, model: Mapping[str, bool | Fraction]) -> Fraction | None:
        if self._name:
            return Fraction(model[self._name])
        at = bisect_left(self._rungs, True, key=lambda rung: bool(model[rung.name]))
        floor, ceiling = self._rungs[at - 1] if at else None, self._rungs[at] if at < len(self._rungs) else None
        if floor and not floor.included:
            return floor.limit
        if ceiling and ceiling.included and not (floor and self._is_whole):
            return ceiling.limit
        if floor and ceiling and not self._is_whole:
            whole = Fraction(math.floor(floor.limit) + 1)
            return whole if whole < ceiling.limit else (floor.limit + ceiling.limit) / 2
        return floor.limit + 1 if floor else ceiling.limit - 1 if ceiling else None
