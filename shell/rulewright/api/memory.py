"""A working memory: facts that come and go, with conclusions that follow them."""

from __future__ import annotations

import warnings
from collections.abc import Callable, Collection
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any

from rulewright.api.results import Result
from rulewright.api.supplies import Supplies, is_table
from rulewright.collector import uncollected
from rulewright.errors import CaseError, Problem, TableWarning
from rulewright.files import StrPath
from rulewright.knowledge.cases import read_case
from rulewright.knowledge.program import Program
from rulewright.knowledge.relations import Fact, Production, Relation
from rulewright.knowledge.typed import read_pattern
from rulewright.performer.readers import Readers
from rulewright.performer.relational.agenda import Agenda
from rulewright.performer.relational.engine import Engine
from rulewright.performer.relational.runs import MemoryTrace, Situation, find
from rulewright.performer.relational.store import Changes, ordered
from rulewright.tables.reading import Reading

if TYPE_CHECKING:
    from rulewright.explain.steps import Step


@dataclass(frozen=True)
class Activation:
    """A production and the facts that it matches, each written as in a file."""

    rule: str
    facts: tuple[str, ...]


@dataclass(frozen=True)
class Firing(Activation):
    """What one firing changed, conclusions of `if` rules included."""

    added: tuple[str, ...]
    removed: tuple[str, ...]
    assigned: dict[str, Any]
    said: tuple[str, ...]
    halted: bool


class Answers(list[dict[str, Any]]):
    """One answer for each fact that matches a query, in order: its variables, and its other fields by name."""

    total = 0
    """How many facts match, even if fewer were asked for."""
    undecided = False
    """Whether an unknown attribute or a blank field could add to them."""


class Memory:
    """Conclusions of `if` rules are up to date whenever they are read. Productions fire only in `run` and `step`."""

    def __init__(self, program: Program, limit: int, saved: StrPath | None) -> None:
        self.program = program
        self._engine = Engine(program, {}, limit)
        self._agenda = Agenda(self._engine)
        self._relations = program.relation_names.exact
        self._readers = self._engine.remembered(Readers, program)
        if saved is None:
            self._engine.add_stated_facts()
        else:
            from rulewright.api.saving import restore_memory

            restore_memory(self._engine, self._agenda, saved)

    # ---- Facts and inputs

    def add(self, relation: str, row: Any) -> bool:
        """A row is a sequence of values, or a mapping of fields to values. False if it was there already."""
        own = self._relations.get(relation) or self.program.relation(relation)
        return self._engine.add(own.given, self._readers[own](row))

    def add_many(self, relation: str, rows: Any, distinct: bool = False, **reading: Any) -> int:
        """Add rows, a frame or a table file, all or nothing, and tell how many were new."""
        own = self.program.relation(relation)
        with uncollected():
            if not is_table(rows):
                return self._engine.add_all(own.given, *self._readers.many(own, rows))
            supplies = Supplies(self.program, Reading.of(reading, "distinct"), distinct)
            facts = supplies.facts(own, rows)
            for note in supplies.notes:
                warnings.warn(note, TableWarning, stacklevel=2)
            return self._engine.add_all(own.given, facts)

    def remove(self, relation: str, row: Any) -> bool:
        """Withdraw a given fact, and with it whatever rested on it alone. False if it was not there."""
        own = self._relations.get(relation) or self.program.relation(relation)
        fact = self._readers[own](row)
        if self._engine.remove(own.given, fact):
            return True
        if own.given != own.index and fact in self._settled(own):
            message = f"{own.spell(fact)} is concluded by rules, so it cannot be removed"
            raise CaseError(Problem(message, hint="remove a fact that it rests on"))
        return False

    def set(self, name: str, value: Any) -> None:
        """Give an input its value. None is "don't know"."""
        for index, answer in read_case(self.program, {name: value}).items():
            self._engine.assign(index, answer)

    def take(self, situation: Situation) -> None:
        """Add inputs and facts that have been read already."""
        for index, answer in situation.case.items():
            self._engine.assign(index, answer)
        for relation, facts in situation.facts.items():
            self._engine.add_all(relation.given, facts)

    # ---- Firing

    def run(self, limit: int | None = None, watch: Callable[[Firing], None] | None = None) -> int:
        """Fire productions until none is left or one halts, work out every conclusion, and tell how many fired."""
        engine, agenda, fired = self._engine, self._agenda, 0
        if self.program.productions:
            fired = agenda.run(engine.limit if limit is None else limit, partial(self._fire, watch) if watch else None)
        engine.settle(unpack=False)
        for requirement in self.program.requirements:
            engine.attributes.require(requirement)
        return fired

    def step(self) -> Firing | None:
        """Fire the first match on the agenda, if there is one."""
        firings: list[Firing] = []
        self._fire(firings.append)
        return firings[0] if firings else None

    def _fire(self, watch: Callable[[Firing], None]) -> tuple[Production, tuple[Fact, ...]] | None:
        engine, agenda = self._engine, self._agenda
        engine.settle()
        watching = {relation: Changes(engine.stores[relation.index]) for relation in self._relations.values()}
        case, spoken = dict(engine.case), len(agenda.said)
        try:
            fired = agenda.step()
            engine.settle()
        finally:
            for changes in watching.values():
                changes.store.watchers.remove(changes)
        if fired is None:
            return None
        balance = {relation: changes.collect() for relation, changes in watching.items()}
        added, removed = (tuple(r.spell(fact) for r, own in balance.items() for fact in own[side]) for side in (0, 1))
        assigned = {
            attribute.name: None if answer.value is None else attribute.type.show(answer.value)
            for attribute in self.program.attributes
            if (answer := engine.case.get(attribute.index)) and answer != case.get(attribute.index)
        }
        match = self._activation(*fired)
        watch(Firing(match.rule, match.facts, added, removed, assigned, tuple(agenda.said[spoken:]), agenda.is_halted))
        return fired

    @property
    def agenda(self) -> list[Activation]:
        """The matches that could fire now, first to fire first."""
        return [self._activation(matcher.production, facts) for matcher, facts in self._agenda.pending()]

    @property
    def said(self) -> list[str]:
        """What productions have said. Clear it when you have read it."""
        return self._agenda.said

    def _activation(self, production: Production, facts: tuple[Fact, ...]) -> Activation:
        relations = (self.program.relations[atom.relation] for atom in production.body.atoms)
        return Activation(production.name, tuple(r.spell(fact) for r, fact in zip(relations, facts, strict=True)))

    # ---- Reading

    def _settled(self, relation: Relation) -> Collection[Fact]:
        self._engine.settle((~relation.index,))
        return self._engine.stores[relation.index].facts

    def query(self, pattern: str, most: int | None = None) -> Answers:
        """The facts that match a pattern such as `ancestor(ann, ?who)`. Only what they need is worked out."""
        own = read_pattern(self.program, pattern)
        with uncollected():
            facts, is_open = find(self._engine, own)
            rows = own.relation.show_all(ordered(facts)[:most] if most != 0 else [])
            answers = Answers({name: row[at] for at, name in own.names.items()} for row in rows)
        answers.total, answers.undecided = len(facts), is_open
        return answers

    def count(self, relation: str) -> int:
        """How many facts a relation has, or a pattern matches."""
        if relation not in self._relations and "(" in relation:
            return self.query(relation, 0).total
        return self._engine.size((self._relations.get(relation) or self.program.relation(relation)).index)

    def facts(self, relation: str) -> list[tuple[Any, ...]]:
        """Every fact of a relation, in order."""
        own = self.program.relation(relation)
        return own.show_all(ordered(self._settled(own)))

    @property
    def result(self) -> Result:
        """The goals as things stand. Explain them before the memory changes again."""
        return Result.of(MemoryTrace(self._engine, self._agenda))

    def how(self, subject: str) -> Step:
        """A shortest proof of a fact, or how an attribute got its value."""
        return self.result.how(subject)

    def why_not(self, subject: str, value: Any = None) -> Step:
        return self.result.why_not(subject, value)

    # ---- Keeping

    def save(self, path: StrPath) -> None:
        """Write the given facts, the inputs and the agenda as JSON, for `KnowledgeBase.memory(path)` to restore."""
        from rulewright.api.saving import save_memory

        save_memory(self._engine, self._agenda, path)
