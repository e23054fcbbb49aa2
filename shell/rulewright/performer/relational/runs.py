"""One case of a knowledge base with relations or productions, from its facts to a trace."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from rulewright.errors import CaseError, Problem
from rulewright.knowledge.cases import Case, read_case
from rulewright.knowledge.facts import Pattern, read_facts
from rulewright.knowledge.program import Attribute, Program
from rulewright.knowledge.relations import Fact, Relation
from rulewright.performer.relational.agenda import Agenda
from rulewright.performer.relational.engine import DEFAULT_LIMIT, Engine
from rulewright.performer.relational.magic import demand
from rulewright.performer.relational.plans import Aim, plan
from rulewright.performer.trace import Trace

Facts = dict[Relation, list[Fact]]


@dataclass
class Situation:
    """All that is given for one case."""

    case: Case
    facts: Facts = field(default_factory=dict)
    unlisted: tuple[Relation, ...] = ()
    """In a consultation, the relations that may have more facts than those so far."""
    unasked: tuple[Relation, ...] = ()
    """Those of them about which there is still a question to ask."""
    limit: int = DEFAULT_LIMIT
    stated: tuple[tuple[Relation, Fact], ...] = ()
    """A test's facts, whose order across relations decides their recency."""


class MemoryTrace(Trace):
    def __init__(
        self, engine: Engine, agenda: Agenda, situation: Situation | None = None, asking: bool = False
    ) -> None:
        engine.settle()
        self.engine, self.agenda, self.situation = engine, agenda, situation
        self.said = tuple(agenda.said)
        super().__init__(engine.program, dict(engine.case), asking, memory=engine)

    def has_fired(self, rule: str) -> bool:
        derivations = (d for own in self.program.derivations.values() for d in own if d.rule and d.rule.name == rule)
        return (
            super().has_fired(rule)
            or any(matcher.has_fired for matcher in self.agenda.matchers if matcher.production.name == rule)
            or any(sure for d in derivations for _, sure in plan(self.engine, d, Aim.DOUBT)(None))
        )

    def holds(self, pattern: Pattern) -> bool | None:
        facts, is_open = find(self.engine, pattern)
        return True if facts else None if is_open else False

    def reopened(self) -> Trace:
        """Most cases lack nothing, and need no second trace to tell so."""
        program = self.program
        if program.has_trees or program.productions or self.engine.unlisted:
            return super().reopened()
        gaps = (attribute for attribute in program.inputs if not self.values[attribute.index].known)
        return super().reopened() if any(a.when is None or self.truth(a.when).possible for a in gaps) else self

    def needs(self, attribute: Attribute) -> list[Attribute | Relation]:
        return super().needs(attribute) if self.asking else []

    def supposing(self, changes: Case) -> Trace:
        engine, own = self.engine, self.situation
        if own is None:
            if self.program.productions:
                raise CaseError("productions cannot be run again on a live memory; set the input instead")
            relations = self.program.relation_names.exact.values()
            own = Situation(self.case, {r: list(engine.stores[r.given].facts) for r in relations}, limit=engine.limit)
        return run_situation(self.program, replace(own, case=own.case | changes), self.asking)


def run_situation(program: Program, situation: Situation, asking: bool = False) -> MemoryTrace:
    engine = Engine(program, situation.case, situation.limit)
    engine.add_stated_facts()
    for relation, fact in situation.stated:
        engine.add(relation.given, fact)
    for relation, facts in situation.facts.items():
        engine.add_all(relation.given, facts)
    for relation in situation.unlisted:
        engine.leave_open(relation)
    engine.unlisted = {relation.index for relation in situation.unasked}
    agenda = Agenda(engine)
    if program.productions:
        agenda.run(situation.limit)
    return MemoryTrace(engine, agenda, situation, asking)


def read_situation(program: Program, given: Mapping[str, Any]) -> Situation:
    """A case in which the name of a relation stands for a list of its rows."""
    if not isinstance(given, Mapping):
        return Situation(read_case(program, given))
    relations = {name: program.relation(name) for name in given if program.relation_names.get(str(name))}
    facts = {relation: read_facts(relation, given[name])[0] for name, relation in relations.items()}
    for relation, own in facts.items():
        refuse_repeats(program, relation, own)
    return Situation(read_case(program, {name: given[name] for name in given if name not in relations}), facts)


def refuse_repeats(program: Program, relation: Relation, facts: list[Fact]) -> None:
    if relation.index in program.counted and len(set(facts)) < len(facts):
        repeated = Counter(facts).most_common(1)[0][0]
        message = f"{relation.spell(repeated)} is given twice, but would be counted once"
        raise CaseError(Problem(message, hint="give the relation a field that tells them apart, or remove one"))


def refuse_unfed(program: Program, supplied: Iterable[Relation], nodes: list[int] | None = None) -> None:
    """A relation that was simply forgotten must not pass for one that has no facts."""
    needed = None if nodes is None else program.upstream(nodes)
    problems = [
        Problem(
            f"the rules read {relation.name}, but no facts of it were given",
            relation.source.place(relation.syntax.span),
            f"pass --facts {relation.name}=FILE, or --empty {relation.name} (in Python, a list of rows)",
        )
        for relation in program.unfed
        if relation not in supplied and (needed is None or ~relation.index in needed)
    ]
    if problems:
        raise CaseError(*problems)


def find(engine: Engine, pattern: Pattern) -> tuple[Collection[Fact], bool]:
    """The facts that match, and whether an undecided rule or a blank field could add to them."""
    index, key = pattern.relation.index, pattern.key
    columns, held = tuple(key), tuple(key.values())
    facts: Collection[Fact] | None = None
    if key and not engine.is_worked_out(index):
        facts, is_open = demand(engine, index, columns, held), False
    if facts is None:
        engine.settle((~index,))
        store = engine.stores[index]
        facts = store.bucket(columns, held)
        is_open = not store.is_regular and not all(sure for _, sure in store.possible(columns, held))
    if pattern.is_simple:
        return facts, is_open
    sure = list(filter(pattern.matches, facts))
    return sure, is_open or sum(pattern.matches(fact, vaguely=True) for fact in facts) > len(sure)
