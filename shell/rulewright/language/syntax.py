"""The syntax tree. Nodes compare by content, whatever their place in the file."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import TypeVar, dataclass_transform

from rulewright.errors import Span

_T = TypeVar("_T")


@dataclass_transform(eq_default=False, frozen_default=True, field_specifiers=(field,))
def record(cls: type[_T]) -> type[_T]:
    """Only `__init__` is generated, and only the type checker holds it frozen: the rest would slow start-up."""
    return dataclass(eq=False, repr=False, slots=True)(cls)


@record
class Node:
    span: Span = field(default=(0, 0), kw_only=True)

    def _content(self) -> tuple[object, ...]:
        names: tuple[str, ...] = self.__match_args__
        return tuple(getattr(self, name) for name in names)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Node) and type(self) is type(other) and self._content() == other._content()

    def __hash__(self) -> int:
        return hash(self._content())

    def __repr__(self) -> str:
        return f"{type(self).__name__}({', '.join(map(repr, self._content()))})"


def walk(root: Node) -> Iterator[Node]:
    """Every node under the root, parents first."""
    waiting: list[object] = [root]
    while waiting:
        item = waiting.pop()
        if isinstance(item, tuple):
            waiting.extend(reversed(item))
        elif isinstance(item, Node):
            yield item
            waiting.extend(reversed(item._content()))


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


# ---- Declarations


@record
class PlainType(Node):
    name: Name
    bounds: Range | None = None


@record
class Choice(Node):
    value: Word
    children: tuple[Choice, ...] = ()


@record
class ChoiceType(Node):
    choices: tuple[Choice, ...]
    ordered: bool = False
    many: bool = False


Type = PlainType | ChoiceType


@record
class Title(Node):
    text: str


@record
class Include(Node):
    path: str


@record
class Input(Node):
    name: Name
    type: Type
    ask: str | None = None
    when: Node | None = None
    unit: str | None = None
    help: str | None = None


@record
class Default(Node):
    value: Literal
    cf: Number | None = None


@record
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


@record
class Topic(Node):
    names: tuple[Name, ...]


@record
class Let(Node):
    name: Name
    definition: Node


@record
class Require(Node):
    condition: Node
    because: str | None = None


@record
class Field(Node):
    name: Name
    type: Type
    ask: str | None = None
    unit: str | None = None


@record
class Relation(Node):
    name: Name
    fields: tuple[Field, ...]
    ask: str | None = None
    help: str | None = None


@record
class Fact(Node):
    pattern: Call


# ---- Rules


@record
class Conclusion(Node):
    """`name = value`, a bare name for `name = true`, or a fact."""

    subject: Name | Call
    value: Node | None = None
    cf: Number | None = None
    weight: Node | None = None


@record
class Evidence(Node):
    right: Number
    covered: Number


@record
class Rule(Node):
    name: Name | None
    condition: Node
    conclusions: tuple[Conclusion, ...]
    override: bool = False
    evidence: Evidence | None = None
    because: str | None = None


@record
class Cell(Node):
    """A selector without its subject, which is the column's heading."""

    operator: str
    items: tuple[Literal | Range, ...]


@record
class Outcome(Node):
    """A conclusion without its subject. A wildcard concludes nothing."""

    value: Node
    cf: Number | None = None
    weight: Node | None = None


@record
class Row(Node):
    cells: tuple[Cell | Wildcard, ...]
    outcomes: tuple[Outcome, ...]
    evidence: Evidence | None = None
    because: str | None = None


@record
class Table(Node):
    """A decision table. Each row has a cell for every heading, and an outcome for every subject."""

    name: Name
    headings: tuple[Name, ...]
    subjects: tuple[Name, ...]
    rows: tuple[Row, ...]
    override: bool = False


@record
class Action(Node):
    """One step of a production. `say` has only a value, `set` and `modify` have named ones."""

    verb: str
    subject: Node | None = None
    changes: tuple[Named, ...] = ()


@record
class Production(Node):
    name: Name | None
    condition: Node
    actions: tuple[Action, ...]
    priority: Number | None = None
    because: str | None = None


# ---- Tests and origins


@record
class Claim(Node):
    """What a test gives or expects of one attribute."""

    name: Name
    value: Literal
    cf: Number | None = None


@record
class Needs(Node):
    name: Name
    inputs: Values


@record
class Fired(Node):
    rule: Name
    fired: bool = True


@record
class Test(Node):
    """With no expectations, the case must be refused."""

    title: str
    givens: tuple[Claim | Call, ...]
    expectations: tuple[Claim | Needs | Fired | Call | Not, ...]


@record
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
    | Rule | Table | Production | Test | Origin
)  # fmt: skip
