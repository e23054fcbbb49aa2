"""The checked form of a knowledge base, which everything else reads."""

from __future__ import annotations

from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from typing import Any

from rulewright.errors import CaseError, Place, Problem, SlipError, Source, suggest
from rulewright.knowledge.expressions import Expression, Has, walk
from rulewright.knowledge.types import Many, Type, choice_of
from rulewright.language import syntax as s
from rulewright.language.spelling import Lexicon
from rulewright.language.syntax import record


class Kind(StrEnum):
    INPUT = "input"
    LET = "let"
    DERIVED = "derived"
    GOAL = "goal"


class Strategy(StrEnum):
    FIRST = "first"
    SUM = "sum"
    PRODUCT = "product"
    MAX = "max"
    NOISY_OR = "noisy_or"
    MYCIN = "mycin"
    VOTE = "vote"

    @property
    def weighs(self) -> bool:
        return self not in (Strategy.FIRST, Strategy.SUM, Strategy.PRODUCT)


@record
class Rule:
    name: str
    """The author's name for it, or else one like `rain#2` for the second rule about rain."""
    condition: Expression
    syntax: s.Rule
    source: Source

    @property
    def place(self) -> Place:
        return self.source.place(self.syntax.span)


@record
class Clause:
    """What one rule says about one attribute."""

    rule: Rule
    value: Expression
    cf: float
    weight: Expression | None
    syntax: s.Conclusion


@record
class Attribute:
    index: int
    name: str
    kind: Kind
    type: Type
    source: Source
    syntax: s.Node
    reads: tuple[int, ...] = ()
    """The attributes that its value depends on directly."""
    unit: str | None = None
    help: str | None = None
    question: str | None = None
    when: Expression | None = None
    definition: Expression | None = None
    strategy: Strategy = Strategy.FIRST
    skip: bool = False
    threshold: float | None = None
    default: Any = None
    default_cf: float = 1.0
    overrides: tuple[Clause, ...] = ()
    clauses: tuple[Clause, ...] = ()

    @property
    def is_concluded(self) -> bool:
        return self.kind in (Kind.DERIVED, Kind.GOAL)

    @property
    def expressions(self) -> list[Expression]:
        """All that its value is worked out from."""
        parts = [self.when, self.definition]
        for clause in self.overrides + self.clauses:
            parts += (clause.rule.condition, clause.value, clause.weight)
        return [part for part in parts if part is not None]

    @property
    def is_many(self) -> bool:
        return isinstance(self.type, Many)


@record
class Requirement:
    condition: Expression
    because: str | None
    source: Source


@record
class Claim:
    """An attribute's value in a test. None is unknown."""

    attribute: int
    value: Any
    cf: float | None
    syntax: s.Claim


@record
class NeedsClaim:
    attribute: int
    inputs: frozenset[int]
    syntax: s.Needs


@record
class FiredClaim:
    rule: Rule
    syntax: s.Fired


Expectation = Claim | NeedsClaim | FiredClaim


@record
class Example:
    """A `test` statement. With no expectations, its case must be refused."""

    title: str
    givens: tuple[Claim, ...]
    expectations: tuple[Expectation, ...]
    source: Source
    syntax: s.Test


@dataclass(frozen=True, eq=False, repr=False)
class Program:
    source: Source
    title: str | None
    attributes: tuple[Attribute, ...]
    """In the order declared."""
    order: tuple[Attribute, ...]
    """Each after all that it reads."""
    rules: tuple[Rule, ...]
    requirements: tuple[Requirement, ...]
    tests: tuple[Example, ...]
    origins: dict[int, s.Origin]

    @cached_property
    def names(self) -> Lexicon[Attribute]:
        return Lexicon((attribute.name, attribute) for attribute in self.attributes)

    @cached_property
    def inputs(self) -> tuple[Attribute, ...]:
        return tuple(attribute for attribute in self.attributes if attribute.kind is Kind.INPUT)

    @cached_property
    def goals(self) -> tuple[Attribute, ...]:
        return tuple(attribute for attribute in self.attributes if attribute.kind is Kind.GOAL)

    @cached_property
    def goal_places(self) -> dict[str, int]:
        return {goal.name: place for place, goal in enumerate(self.goals)}

    @cached_property
    def has_trees(self) -> bool:
        return any(choice.parents for attribute in self.inputs if (choice := choice_of(attribute.type)))

    @cached_property
    def searches(self) -> tuple[s.Node, ...]:
        """Everything that follows a `has`."""
        roots = [requirement.condition for requirement in self.requirements]
        roots += (part for attribute in self.attributes for part in attribute.expressions)
        return tuple(part.search for part in walk(*roots) if isinstance(part, Has))

    def attribute(self, name: str) -> Attribute:
        try:
            return self.names.find(name, "there is no attribute")
        except SlipError as slip:
            raise CaseError(slip.at()) from None

    def input(self, name: str) -> Attribute:
        try:
            attribute = self.names.get(name)
        except SlipError as slip:
            raise CaseError(slip.at()) from None
        if attribute is None:
            raise CaseError(Problem(f"there is no input {name}", hint=suggest(name, (a.name for a in self.inputs))))
        if attribute.kind is not Kind.INPUT:
            raise CaseError(f"{attribute.name} is worked out from the inputs, so it cannot be given")
        return attribute

    def upstream(self, indexes: list[int]) -> set[int]:
        """These attributes, and all that they depend on."""
        reached = set(indexes)
        for attribute in reversed(self.order):
            if attribute.index in reached:
                reached.update(attribute.reads)
        return reached
