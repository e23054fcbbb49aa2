"""Checked conditions and expressions: names resolved, types known, every conversion explicit."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, NamedTuple

from rulewright.knowledge.types import Type
from rulewright.language import syntax as s
from rulewright.language.syntax import record


@record
class Expression:
    type: Type
    syntax: s.Node

    @property
    def operands(self) -> tuple[Expression, ...]:
        return ()


@record
class Constant(Expression):
    value: Any


@record
class Reference(Expression):
    attribute: int


@record
class Unary(Expression):
    operand: Expression

    @property
    def operands(self) -> tuple[Expression, ...]:
        return (self.operand,)


@record
class Compound(Expression):
    parts: tuple[Expression, ...]

    @property
    def operands(self) -> tuple[Expression, ...]:
        return self.parts


class Interval(NamedTuple):
    low: Any = None
    high: Any = None
    open_bottom: bool = False
    open_top: bool = False


@record
class Test(Unary):
    """A selector, or any comparison with a constant: is the operand among the values or in an interval?"""

    values: frozenset[Any] = frozenset()
    intervals: tuple[Interval, ...] = ()
    blank: bool = False
    """Whether "don't know" passes."""
    negated: bool = False
    vague: frozenset[int] = frozenset()
    """Tree nodes that leave the test undecided."""


@record
class Has(Unary):
    search: s.Node


@record
class Negation(Unary):
    pass


@record
class Conversion(Unary):
    """Truth as a number, an integer as a number, or a choice as one of another type, through `table`."""

    table: tuple[Any, ...] = ()


@record
class Certainty(Expression):
    test: Test
    attribute: int
    value: Any

    @property
    def operands(self) -> tuple[Expression, ...]:
        return (self.test,)


@record
class Conjunction(Compound):
    pass


@record
class Disjunction(Compound):
    pass


@record
class Comparison(Compound):
    operator: str


@record
class Arithmetic(Compound):
    operators: tuple[str, ...]


@record
class Function(Compound):
    name: str


@record
class Conditional(Compound):
    """The parts are the condition and its two branches."""


def walk(*roots: Expression | None) -> Iterator[Expression]:
    waiting = [root for root in reversed(roots) if root is not None]
    while waiting:
        expression = waiting.pop()
        yield expression
        waiting.extend(reversed(expression.operands))


def references(*roots: Expression | None) -> list[int]:
    """The attributes that the expressions read, in the order written."""
    return list(dict.fromkeys(part.attribute for part in walk(*roots) if type(part) is Reference))
