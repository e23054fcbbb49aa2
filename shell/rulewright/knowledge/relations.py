"""The checked form of relations, of the rules that conclude facts, and of productions.

The form is small. A body is patterns to join, values to compute and tests to pass. Whatever is nested
in a rule, under `not` or in an aggregate, has become a hidden relation with rules of its own, which the
rule reads through a `Lookup`.
"""

from __future__ import annotations

from typing import Any, NamedTuple

from rulewright.errors import Place, Source
from rulewright.knowledge import expressions as e
from rulewright.knowledge.types import Choice, Date, Type, spell
from rulewright.language import syntax as s
from rulewright.language.printer import render
from rulewright.language.spelling import is_bare, quote
from rulewright.language.syntax import record

Fact = tuple[Any, ...]
"""Held values, with None for a blank field."""


class Field(NamedTuple):
    name: str
    type: Type
    question: str | None = None
    unit: str | None = None


@record
class Relation:
    index: int
    name: str
    fields: tuple[Field, ...]
    source: Source
    syntax: s.Node
    given: int
    """Where its given facts are kept: in a hidden twin if rules conclude it too, and otherwise in itself."""
    hidden: bool = False
    question: str | None = None
    help: str | None = None

    def show(self, fact: Fact) -> tuple[Any, ...]:
        return tuple(held if held is None else f.type.show(held) for f, held in zip(self.fields, fact, strict=True))

    def show_all(self, facts: list[Fact]) -> list[tuple[Any, ...]]:
        """Only choices and dates are held in another form than they are shown in."""
        return list(map(self.show, facts)) if any(isinstance(f.type, Choice | Date) for f in self.fields) else facts

    def spell(self, fact: Fact) -> str:
        return f"{render(s.Name(self.name))}({', '.join(map(spell_field, self.show(fact)))})"


def spell_field(value: object) -> str:
    return quote(value) if isinstance(value, str) and not is_bare(value) else spell(value)


@record
class Atom:
    """A pattern. Its terms are distinct variables, constants, and None for anything."""

    relation: int
    terms: tuple[e.Variable | e.Constant | None, ...]
    syntax: s.Node

    @property
    def variables(self) -> list[e.Variable]:
        return [term for term in self.terms if isinstance(term, e.Variable)]


class Binding(NamedTuple):
    variable: e.Variable
    value: e.Expression


@record
class Body:
    atoms: tuple[Atom, ...]
    bindings: tuple[Binding, ...] = ()
    """Each uses only the atoms' variables and the bindings before it."""
    filters: tuple[e.Expression, ...] = ()

    @property
    def expressions(self) -> list[e.Expression]:
        return [*(binding.value for binding in self.bindings), *self.filters]


@record
class Derivation:
    """One way to conclude facts. A rule with `or` between its patterns has several."""

    relation: int
    head: tuple[e.Expression, ...]
    body: Body
    source: Source
    rule: Rule | None = None

    @property
    def expressions(self) -> list[e.Expression]:
        return [*self.body.expressions, *self.head]


@record
class Stratum:
    """Relations that depend on each other, and so are worked out together."""

    relations: tuple[int, ...]
    derivations: tuple[Derivation, ...]
    asked: frozenset[int] = frozenset()
    """If it is worked out only for the keys that are looked up, the relations that stand for those keys."""


@record
class Rule:
    name: str
    """The author's name for it, or else one like `rain#2` for the second rule about rain."""
    condition: e.Expression
    syntax: s.Rule
    source: Source

    @property
    def place(self) -> Place:
        return self.source.place(self.syntax.span)


@record
class Action:
    """`target` is a relation, or for `set` an attribute. `atom` is the pattern whose fact is changed."""

    verb: str
    target: int = 0
    values: tuple[e.Expression | None, ...] = ()
    atom: int | None = None


class Gate(NamedTuple):
    """A condition of a production that can lapse while the matched facts stay: some fact is there, or none."""

    lookup: e.Lookup
    present: bool


@record
class Production:
    """A production with `or` between its patterns has one of these for each alternative."""

    name: str
    priority: int
    body: Body
    """What depends on the matched facts alone."""
    gates: tuple[Gate, ...]
    late: tuple[Binding, ...]
    """Values for the actions that depend on more, and are worked out on firing."""
    actions: tuple[Action, ...]
    syntax: s.Production
    source: Source

    @property
    def place(self) -> Place:
        return self.source.place(self.syntax.span)

    @property
    def patterns(self) -> list[Atom | Gate]:
        return [*self.body.atoms, *self.gates]

    @property
    def expressions(self) -> list[e.Expression]:
        values = [value for action in self.actions for value in action.values if value is not None]
        return [*self.body.expressions, *(g.lookup for g in self.gates), *(b.value for b in self.late), *values]
