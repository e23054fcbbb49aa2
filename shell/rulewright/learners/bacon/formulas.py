"""A law in the rule language."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np

from rulewright.language import syntax as s
from rulewright.learners.arithmetic import call, plus, product, significant
from rulewright.learners.bacon.laws import Law
from rulewright.learners.writing import number
from rulewright.tables.columns import Array


class Formulas:
    def __init__(self, law: Law, names: Sequence[s.Name]) -> None:
        self._law, self._names = law, names
        self._digits = min(12, max(3, 2 - math.floor(math.log10(min(law.miss, law.unexplained) + 1e-12))))

    def term(self) -> s.Node:
        return self._product([], self._law.term)

    def right_side(self) -> s.Node:
        law = self._law
        if law.variable is None:
            return self.constant(law.intercept)
        return self._line(law.slope, np.eye(len(law.term), dtype=int)[law.variable], law.intercept, law.scale)

    def solved(self, target: int, is_negative: bool) -> s.Node:
        law = self._law
        if law.variable == target:
            return self._line(1 / law.slope, law.term, -law.intercept / law.slope, abs(law.scale / law.slope))
        rest, power = -law.term, int(law.term[target])
        rest[target] = 0
        if power > 0:
            raised = self._product([self.right_side()], rest)
        elif law.variable is None:
            raised = self._product([self.constant(1 / law.intercept)], -rest)
        else:
            raised = s.Arithmetic((self._product([], -rest), self.right_side()), ("/",))
        if abs(power) == 1:
            return raised
        root = _root(s.Negative(raised) if is_negative and power % 2 else raised, abs(power))
        return s.Negative(root) if is_negative else root

    def constant(self, value: float) -> s.Number:
        """With no more digits than the fit deserves."""
        return number(significant(value, self._digits))

    def _line(self, slope: float, term: Array, intercept: float, scale: float) -> s.Node:
        sloping = self._product([self.constant(slope)], term)
        is_slight = abs(intercept) < scale * 10**-self._digits
        return sloping if is_slight else plus(sloping, significant(intercept, self._digits))

    def _product(self, first: list[s.Node], term: Array) -> s.Node:
        def factors(sign: int) -> list[s.Node]:
            return [name for name, power in zip(self._names, term.tolist(), strict=True) for _ in range(sign * power)]

        above, below = [each for each in first if each != number(1)] + factors(1) or [number(1)], factors(-1)
        if not below:
            return product(*above)
        return s.Arithmetic((*above, product(*below)), ("*",) * (len(above) - 1) + ("/",))


def _root(raised: s.Node, power: int) -> s.Node:
    if power == 2:
        return call("sqrt", raised)
    return call("exp", s.Arithmetic((call("log", raised), number(power)), ("/",)))
