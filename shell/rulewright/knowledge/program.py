"""The checked form of a knowledge base, which everything else reads."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypeVar

from rulewright.errors import CaseError, Problem, SlipError, Source, Span, suggest
from rulewright.knowledge.expressions import Expression, Has, dependencies, lookups, walk
from rulewright.knowledge.relations import Derivation, Fact, Production, Relation, Stratum
from rulewright.knowledge.relations import Rule as Rule
from rulewright.knowledge.types import Many, Type, choice_of
from rulewright.language import syntax as s
from rulewright.language.spelling import Lexicon
from rulewright.language.syntax import record

if TYPE_CHECKING:
    from rulewright.knowledge.facts import Pattern

_T = TypeVar("_T")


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
class Clause:
    """What one rule says about one attribute."""

    rule: Rule
    value: Expression
    cf: float
    weight: Expression | None
    syntax: s.Conclusion

    @property
    def may_oppose(self) -> bool:
        """Whether it can be evidence against its value, and so does its work when that value loses."""
        return self.cf < 0 or self.weight is not None


@record
class Attribute:
    index: int
    name: str
    kind: Kind
    type: Type
    source: Source
    syntax: s.Node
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
    def name_span(self) -> Span:
        assert isinstance(self.syntax, s.Input | s.Concluded | s.Let)
        return self.syntax.name.span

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
    rule: str
    syntax: s.Fired


@record
class FactClaim:
    pattern: Pattern
    present: bool
    syntax: s.Node


Expectation = Claim | NeedsClaim | FiredClaim | FactClaim


@record
class Example:
    """A `test` statement. With no expectations, its case must be refused."""

    title: str
    givens: tuple[Claim, ...]
    facts: tuple[tuple[Relation, Fact], ...]
    expectations: tuple[Expectation, ...]
    source: Source
    syntax: s.Test


@dataclass(frozen=True, eq=False, repr=False)
class Program:
    source: Source
    title: str | None
    attributes: tuple[Attribute, ...]
    """In the order declared."""
    relations: tuple[Relation, ...]
    reads: dict[int, list[int]]
    """What each depends on directly. An attribute goes by its index, and a relation by its index's complement."""
    schedule: tuple[Attribute | Stratum, ...]
    """Each after all that it reads."""
    facts: tuple[tuple[Relation, Fact], ...]
    productions: tuple[Production, ...]
    rules: tuple[Rule, ...]
    requirements: tuple[Requirement, ...]
    tests: tuple[Example, ...]
    origins: dict[int, s.Origin]
    """By the index of an attribute, or the complement of a relation's."""
    included: tuple[Source, ...] = ()
    """The other files that hold statements of it."""
    phrases: tuple[s.Phrase, ...] = ()

    @property
    def sources(self) -> tuple[Source, ...]:
        return (self.source, *self.included)

    @cached_property
    def version(self) -> str:
        """A short hash of its text, included files too, by which a report or a log names it."""
        from hashlib import sha256

        return sha256("\0".join(own.text for own in self.sources).encode(errors="surrogatepass")).hexdigest()[:12]

    @cached_property
    def names(self) -> Lexicon[Attribute]:
        return Lexicon((attribute.name, attribute) for attribute in self.attributes)

    @cached_property
    def order(self) -> tuple[Attribute, ...]:
        return tuple(step for step in self.schedule if isinstance(step, Attribute))

    @cached_property
    def compiled(self) -> dict[Hashable, Any]:
        """Plans and analyses that the performer has made of it, which every working memory shares."""
        return {}

    def analysed(self, analysis: Callable[[Program], _T]) -> _T:
        """What the analysis makes of it, which is worked out once."""
        if analysis not in self.compiled:
            self.compiled[analysis] = analysis(self)
        found: _T = self.compiled[analysis]
        return found

    @cached_property
    def has_memory(self) -> bool:
        """Whether running it takes a working memory, and not only the attributes of one case."""
        return bool(self.relations or self.productions)

    @cached_property
    def relation_names(self) -> Lexicon[Relation]:
        return Lexicon((relation.name, relation) for relation in self.relations if not relation.hidden)

    @cached_property
    def derivations(self) -> dict[int, list[Derivation]]:
        """The ways to conclude each relation that rules conclude."""
        found: dict[int, list[Derivation]] = {}
        for step in self.schedule:
            for derivation in step.derivations if isinstance(step, Stratum) else ():
                found.setdefault(derivation.relation, []).append(derivation)
        return found

    @cached_property
    def acted_on(self) -> set[int]:
        """The attributes and relations that productions change."""
        actions = (action for production in self.productions for action in production.actions)
        return {a.target if a.verb == "set" else ~a.target for a in actions if a.verb not in ("say", "halt")}

    @cached_property
    def read_by_productions(self) -> list[int]:
        read = [~atom.relation for production in self.productions for atom in production.body.atoms]
        return read + dependencies(*(part for production in self.productions for part in production.expressions))

    @cached_property
    def named_rules(self) -> dict[str, Rule | Production]:
        every: list[Rule | Production] = [*self.rules, *self.productions]
        return {rule.name: rule for rule in every}

    @cached_property
    def required(self) -> list[int]:
        """What the requirements read."""
        return dependencies(*(requirement.condition for requirement in self.requirements))

    @cached_property
    def unfed(self) -> tuple[Relation, ...]:
        """The relations that are read, but whose facts can only come from outside the file."""
        read = {*self.read_by_productions, *(node for own in self.reads.values() for node in own)}
        asserted = {a.target for production in self.productions for a in production.actions if a.verb == "assert"}
        fed = {*self.derivations, *asserted, *(relation.index for relation, _ in self.facts)}
        return tuple(r for r in self.relations if not r.hidden and ~r.index in read and r.index not in fed)

    @cached_property
    def asked(self) -> tuple[Relation, ...]:
        """The relations whose facts a consultation asks for."""
        return tuple(r for r in self.relation_names.exact.values() if r.question is not None or r in self.unfed)

    @cached_property
    def counted(self) -> set[int]:
        """The relations in which a repeated row would have been meant to count twice."""
        roots = [part for attribute in self.attributes for part in attribute.expressions]
        roots += (part for own in self.derivations.values() for derivation in own for part in derivation.expressions)
        roots += (part for production in self.productions for part in production.expressions)
        found = {each.relation for each in lookups(*roots) if each.kind in ("count", "sum", "product", "mean")}
        hidden = [d for index in found if self.relations[index].hidden for d in self.derivations[index]]
        return found | {atom.relation for derivation in hidden for atom in derivation.body.atoms}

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

    def relation(self, name: str) -> Relation:
        try:
            return self.relation_names.find(name, "there is no relation")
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

    def upstream(self, nodes: list[int], acted: bool = True) -> set[int]:
        """These, and all that they depend on. If `acted`, also what steers the productions that change them."""
        reached, waiting = set(nodes), list(nodes)
        while waiting:
            node = waiting.pop()
            steering = self.read_by_productions if acted and node in self.acted_on else ()
            fresh = {*self.reads[node], *steering} - reached
            reached |= fresh
            waiting += fresh
        return reached

    def downstream(self, nodes: Iterable[int]) -> set[int]:
        """These, and all that have one of them upstream."""
        readers = defaultdict(list)
        for node, read in self.reads.items():
            for other in (*read, *(self.read_by_productions if node in self.acted_on else ())):
                readers[other].append(node)
        waiting = list(reached := set(nodes))
        while waiting:
            fresh = set(readers[waiting.pop()]) - reached
            reached |= fresh
            waiting += fresh
        return reached
