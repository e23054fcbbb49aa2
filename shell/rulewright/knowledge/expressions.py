"""Checked conditions and expressions: names resolved, types known, every conversion explicit."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeVar, dataclass_transform

from rulewright.knowledge.types import Type
from rulewright.language import syntax as s

_T = TypeVar("_T")


@dataclass_transform(eq_default=False, frozen_default=True)
def checked(cls: type[_T]) -> type[_T]:
    """Compared by identity. Only the type checker holds these frozen: Python's guard doubles load time."""
    return dataclass(eq=False, repr=False, slots=True)(cls)


@checked
class Expression:
    type: Type
    syntax: s.Node

    @property
    def operands(self) -> tuple[Expression, ...]:
        return ()


@checked
class Constant(Expression):
    value: Any


@checked
class Reference(Expression):
    attribute: int


@checked
class Unary(Expression):
    operand: Expression

    @property
    def operands(self) -> tuple[Expression, ...]:
        return (self.operand,)


@checked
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


@checked
class Test(Unary):
    """A selector, or any comparison with a constant: is the operand among the values or in an interval?"""

    values: frozenset[Any] = frozenset()
    intervals: tuple[Interval, ...] = ()
    blank: bool = False
    """Whether "don't know" passes."""
    negated: bool = False
    vague: frozenset[int] = frozenset()
    """Tree nodes that leave the test undecided."""


@checked
class Has(Unary):
    search: s.Node


@checked
class Negation(Unary):
    pass


@checked
class Conversion(Unary):
    """Truth as a number, an integer as a number, or a choice as one of another type, through `table`."""

    table: tuple[Any, ...] = ()


@checked
class Certainty(Expression):
    test: Test
    attribute: int
    value: Any

    @property
    def operands(self) -> tuple[Expression, ...]:
        return (self.test,)


@checked
class Conjunction(Compound):
    pass


@checked
class Disjunction(Compound):
    pass


@checked
class Comparison(Compound):
    operator: str


@checked
class Arithmetic(Compound):
    operators: tuple[str, ...]


@checked
class Function(Compound):
    name: str


@checked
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
