"""The graph for a query. A database may evaluate anything eagerly, so no operation in it may ever fail."""

from __future__ import annotations

import math
from fractions import Fraction

from rulewright.export.graph import TINIEST, Node, Size, kind_of, result_size, size_of
from rulewright.export.portable import Portable
from rulewright.export.sql.spelling import Dialect
from rulewright.performer.primitives import Term

_HUGE = 1e305
"""Beyond the largest number that a case may reach, and low enough that sums of such numbers do not overflow."""
_LOWEST_EXPONENT = -745.1332191019411
"""Below this, exp gives zero."""
_LIFT = 2.0**100
_LIFTED_ZERO = 2.0**-975 * (1 + 2.0**-50)
"""What rounds to zero, lifted to where it can be compared."""


class Guarded(Portable):
    def __init__(self, dialect: Dialect) -> None:
        super().__init__()
        self.dialect = dialect

    def node(self, primitive: str, kind: type, *terms: Term, size: Size | None = None) -> Node:
        is_large = kind is int and primitive in ("+", "-", "*") and (size is None or size.largest >= 2**31)
        # Small literals have 32 bits, and so has a choice between them.
        if is_large and all(type(term) is Node or abs(term) <= 2**31 for term in terms):
            terms = (super().node("integer", int, terms[0], size=size_of(terms[0])), terms[1])
        return super().node(primitive, kind, *terms, size=size)

    def arithmetic(self, operator: str, first: Term, second: Term) -> Term:
        if not (self.dialect.fails_on_extremes and kind_of(first) is float and operator in "*/"):
            return super().arithmetic(operator, first, second)
        if operator == "*" and type(first) is not Node:
            first, second = second, first
        size = result_size(operator, first, second)
        conditions = [
            size.smallest < 2 * TINIEST and self._underflows(operator, first, second),
            size.largest > _HUGE and self._overflows_to_infinity(operator, first, second),
        ]
        return self.node(operator, float, self.choose(conditions, [0.0, math.inf, first]), second, size=size)

    def _plainly(self, operator: str, first: Term, second: Term) -> Term:
        if type(first) is Node or type(second) is Node:
            return self.node(operator, float, first, second)
        return first * second if operator == "*" else first / second

    def _underflows(self, operator: str, first: Term, second: Term) -> Term:
        a, b = self.apply("abs", first), self.apply("abs", second)
        if b == math.inf:
            return False
        if type(b) is float:
            factor = Fraction(b) if operator == "*" else 1 / Fraction(b)
            return (
                bool(factor)
                and factor <= 0.5
                and a <= min(1.0, float(math.floor(1 / (2 * factor)) * Fraction(TINIEST)))
            )
        if operator == "*":
            limit = self._plainly("/", _LIFTED_ZERO, self.greatest([self.least([b, 1.0]), TINIEST]))
        else:
            limit = self._plainly("*", _LIFTED_ZERO, self.greatest([b, 1.0]))
        return self._plainly("*", self.least([a, 1.0]), _LIFT) <= limit

    def _overflows_to_infinity(self, operator: str, first: Term, second: Term) -> Term:
        a, b = self.apply("abs", first), self.apply("abs", second)
        if operator == "*":
            return a > self._plainly("/", _HUGE, self.greatest([b, 1.0]))
        return a > self._plainly("*", _HUGE, self.least([b, 1.0]))

    def function(self, name: str, *terms: Term) -> Term:
        if name == "exp" and self.dialect.fails_on_extremes and size_of(terms[0]).largest > -_LOWEST_EXPONENT:
            result = super().function(name, self.greatest([terms[0], _LOWEST_EXPONENT]))
            return self.pick(terms[0] < _LOWEST_EXPONENT, 0.0, result)
        return super().function(name, *terms)
