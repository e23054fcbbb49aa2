"""The syntax tree. Nodes compare by content, whatever their place in the file."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import TypeVar, dataclass_transform

from rulewright.errors import Span

_T = TypeVar("_T")


@dataclass_transform(frozen_default=True, field_specifiers=(field,))
def node(cls: type[_T]) -> type[_T]:
    return dataclass(frozen=True, slots=True)(cls)


@node
class Node:
    span: Span = field(default=(0, 0), compare=False, repr=False, kw_only=True)


def walk(root: Node) -> Iterator[Node]:
    """Every node under the root, parents first."""
    waiting: list[object] = [root]
    while waiting:
        item = waiting.pop()
        if isinstance(item, tuple):
            waiting.extend(reversed(item))
        elif isinstance(item, Node):
            yield item
            waiting.extend(getattr(item, name) for name in reversed(item.__match_args__))


# ---- Values


@node
class Name(Node):
    """A bare word, or a name in backticks."""

    text: str
    quoted: bool = False


@node
class Text(Node):
    text: str


@node
class Number(Node):
    text: str


@node
class Date(Node):
    text: str


@node
class Truth(Node):
    value: bool


@node
class Unknown(Node):
    pass


Word = Name | Text | Number | Date


@node
class Values(Node):
    members: tuple[Word, ...]


Literal = Word | Truth | Unknown | Values


@node
class Range(Node):
    low: Literal | None
    high: Literal | None
    open_top: bool = False


# ---- Conditions and expressions


@node
class Variable(Node):
    name: str


@node
class Wildcard(Node):
    pass


@node
class Selector(Node):
    subject: Name | Variable
    operator: str
    items: tuple[Literal | Range, ...]


@node
class Complex(Node):
    """Selectors side by side: VL1's conjunction."""

    parts: tuple[Selector, ...]


@node
class And(Node):
    parts: tuple[Node, ...]


@node
class Or(Node):
    parts: tuple[Node, ...]


@node
class Not(Node):
    operand: Node


@node
class Comparison(Node):
    left: Node
    operator: str
    right: Node


@node
class Arithmetic(Node):
    """A run of + and -, or of * and /. It is flat, so that a long sum is not a deep tree."""

    operands: tuple[Node, ...]
    operators: tuple[str, ...]


@node
class Negative(Node):
    operand: Node


@node
class Conditional(Node):
    condition: Node
    then: Node
    otherwise: Node


@node
class Named(Node):
    name: Name
    value: Node


@node
class Over(Node):
    """`value for condition`, inside an aggregate."""

    value: Node
    condition: Node


@node
class Call(Node):
    """A function, an aggregate or a relational pattern."""

    name: Name
    arguments: tuple[Node, ...]


@node
class Handle(Node):
    """`?x is pattern`, which names a fact for a production's actions."""

    variable: Variable
    pattern: Call


@node
class Has(Node):
    subject: Name | Variable
    search: Node


@node
class Proximity(Node):
    operator: str
    parts: tuple[Node, ...]


# ---- Declarations


@node
class PlainType(Node):
    name: Name
    bounds: Range | None = None


@node
class Choice(Node):
    value: Word
    children: tuple[Choice, ...] = ()


@node
class ChoiceType(Node):
    choices: tuple[Choice, ...]
    ordered: bool = False
    many: bool = False


Type = PlainType | ChoiceType


@node
class Title(Node):
    text: str


@node
class Include(Node):
    path: str


@node
class Input(Node):
    name: Name
    type: Type
    ask: str | None = None
    when: Node | None = None
    unit: str | None = None
    help: str | None = None


@node
class Default(Node):
    value: Literal
    cf: Number | None = None


@node
class Concluded(Node):
    """A `goal` or a `derived` attribute."""

    name: Name
    type: Type
    goal: bool = True
    by: Name | None = None
    skip: bool = False
    threshold: Number | None = None
    default: Default | None = None
    unit: str | None = None
    help: str | None = None


@node
class Topic(Node):
    names: tuple[Name, ...]


@node
class Let(Node):
    name: Name
    definition: Node


@node
class Require(Node):
    condition: Node
    because: str | None = None


@node
class Field(Node):
    name: Name
    type: Type


@node
class Relation(Node):
    name: Name
    fields: tuple[Field, ...]


@node
class Fact(Node):
    pattern: Call


# ---- Rules


@node
class Conclusion(Node):
    """`name = value`, a bare name for `name = true`, or a fact."""

    subject: Name | Call
    value: Node | None = None
    cf: Number | None = None
    weight: Node | None = None


@node
class Evidence(Node):
    right: Number
    covered: Number


@node
class Rule(Node):
    name: Name | None
    condition: Node
    conclusions: tuple[Conclusion, ...]
    override: bool = False
    evidence: Evidence | None = None
    because: str | None = None


@node
class Action(Node):
    """One step of a production. `say` has only a value, `set` and `modify` have named ones."""

    verb: str
    subject: Node | None = None
    changes: tuple[Named, ...] = ()


@node
class Production(Node):
    name: Name | None
    condition: Node
    actions: tuple[Action, ...]
    priority: Number | None = None
    because: str | None = None


# ---- Tests and origins


@node
class Claim(Node):
    """What a test gives or expects of one attribute."""

    name: Name
    value: Literal
    cf: Number | None = None


@node
class Needs(Node):
    name: Name
    inputs: Values


@node
class Fired(Node):
    rule: Name
    fired: bool = True


@node
class Test(Node):
    """With no expectations, the case must be refused."""

    title: str
    givens: tuple[Claim | Call, ...]
    expectations: tuple[Claim | Needs | Fired | Call | Not, ...]


@node
class Origin(Node):
    """Where a goal's learned rules came from. `wrote` holds a fingerprint of each, to reveal edits."""

    goal: Name
    learner: Name
    settings: tuple[Named, ...]
    data: str
    scores: tuple[Named, ...] = ()
    wrote: tuple[str, ...] = ()


Statement = (
    Title | Include | Input | Concluded | Topic | Let | Require | Relation | Fact
    | Rule | Production | Test | Origin
)  # fmt: skip
