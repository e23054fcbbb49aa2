"""The nodes of values, conditions and expressions. Nodes compare by content, whatever their place in the file."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from operator import attrgetter
from typing import Any, TypeVar, cast, dataclass_transform

from rulewright.errors import Span

_T = TypeVar("_T")


@dataclass_transform(eq_default=False, frozen_default=True, field_specifiers=(field,))
def record(cls: type[_T]) -> type[_T]:
    """Only `__init__` is generated, and only the type checker holds it frozen: the rest would slow start-up."""
    made: Any = dataclass(eq=False, repr=False, slots=True)(cls)
    names = made.__match_args__
    content: Any = attrgetter(*names) if names[1:] else lambda self: tuple(getattr(self, name) for name in names)
    # Pickled as a call of the class, a large program is written and read in half the time.
    made.__reduce__ = lambda self: (made, content(self), getattr(self, "span", None))
    made.content = lambda self: content(self)
    return cast("type[_T]", made)


@record
class Node:
    span: Span = field(default=(0, 0), kw_only=True)

    def content(self) -> tuple[object, ...]:
        """Its fields, but for the span. `record` supplies this for each class."""
        raise NotImplementedError

    def __setstate__(self, span: Span) -> None:
        object.__setattr__(self, "span", span)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Node) and type(self) is type(other) and self.content() == other.content()

    def __hash__(self) -> int:
        return hash(self.content())

    def __repr__(self) -> str:
        return f"{type(self).__name__}({', '.join(map(repr, self.content()))})"


def walk(root: Node) -> Iterator[Node]:
    """Every node under the root, parents first."""
    waiting: list[object] = [root]
    while waiting:
        item = waiting.pop()
        if isinstance(item, tuple):
            waiting.extend(reversed(item))
        elif isinstance(item, Node):
            yield item
            waiting.extend(reversed(item.content()))


# ---- Values


@record
class Name(Node):
    """A bare word, or a name in backticks."""

    text: str
    quoted: bool = False


@record
class Text(Node):
    text: str


@record
class Number(Node):
    text: str


@record
class Date(Node):
    text: str


@record
class Truth(Node):
    value: bool


@record
class Unknown(Node):
    pass


Word = Name | Text | Number | Date


@record
class Values(Node):
    members: tuple[Word, ...]


Literal = Word | Truth | Unknown | Values


@record
class Range(Node):
    low: Literal | None
    high: Literal | None
    open_top: bool = False


# ---- Conditions and expressions


@record
class Variable(Node):
    name: str


@record
class Wildcard(Node):
    pass


@record
class Selector(Node):
    subject: Name | Variable
    operator: str
    items: tuple[Literal | Range, ...]


@record
class Complex(Node):
    """Selectors side by side: VL1's conjunction."""

    parts: tuple[Selector, ...]


@record
class And(Node):
    parts: tuple[Node, ...]


@record
class Or(Node):
    parts: tuple[Node, ...]


@record
class Not(Node):
    operand: Node


@record
class Comparison(Node):
    left: Node
    operator: str
    right: Node


@record
class Arithmetic(Node):
    """A run of + and -, or of * and /. It is flat, so that a long sum is not a deep tree."""

    operands: tuple[Node, ...]
    operators: tuple[str, ...]


@record
class Negative(Node):
    operand: Node


@record
class Conditional(Node):
    condition: Node
    then: Node
    otherwise: Node


@record
class Named(Node):
    name: Name
    value: Node


@record
class Over(Node):
    """`value for condition`, inside an aggregate."""

    value: Node
    condition: Node


@record
class Call(Node):
    """A function, an aggregate or a relational pattern."""

    name: Name
    arguments: tuple[Node, ...]


@record
class Handle(Node):
    """`?x is pattern`, which names a fact for a production's actions."""

    variable: Variable
    pattern: Call


@record
class Has(Node):
    subject: Name | Variable
    search: Node


@record
class Proximity(Node):
    operator: str
    parts: tuple[Node, ...]
