"""Checked conditions and expressions: names resolved, types known, every conversion explicit."""

from __future__ import annotations

from collections.abc import Callable, Iterator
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


@record
class Hosted(Compound):
    """A call of the host program's function."""

    function: Callable[..., Any]


@record
class Variable(Expression):
    number: int


@record
class Lookup(Compound):
    """Whether a relation has facts with these parts in these columns, or an aggregate of such facts."""

    relation: int
    columns: tuple[int, ...]
    kind: str
    """exists, count, sum, product, min, max, mean, or only for the one value that they all must have."""
    measured: int | None = None
    """The column that is aggregated."""
    strict: bool = False
    """Whether a blank part makes it unknown, even if there are no facts."""
    doubts: tuple[Reference, ...] = ()
    """The attributes tested inside it, whose certainty it takes."""

    @property
    def operands(self) -> tuple[Expression, ...]:
        return self.parts + self.doubts


def walk(*roots: Expression | None) -> Iterator[Expression]:
    waiting = [root for root in reversed(roots) if root is not None]
    while waiting:
        expression = waiting.pop()
        yield expression
        waiting.extend(reversed(expression.operands))


def conjuncts(node: Expression) -> list[Expression]:
    """The parts that must all hold."""
    return [leaf for part in node.parts for leaf in conjuncts(part)] if type(node) is Conjunction else [node]


def references(*roots: Expression | None) -> list[int]:
    """The attributes that the expressions read, in the order written."""
    return list(dict.fromkeys(part.attribute for part in walk(*roots) if type(part) is Reference))


def variables(*roots: Expression | None) -> list[Variable]:
    return list(dict.fromkeys(part for part in walk(*roots) if type(part) is Variable))


def lookups(*roots: Expression | None) -> list[Lookup]:
    return [part for part in walk(*roots) if type(part) is Lookup]


def dependencies(*roots: Expression | None) -> list[int]:
    """The index of each attribute read, and the complement of the index of each relation."""
    found = []
    for part in walk(*roots):
        if type(part) is Reference:
            found.append(part.attribute)
        elif type(part) is Lookup:
            found.append(~part.relation)
    return list(dict.fromkeys(found))
