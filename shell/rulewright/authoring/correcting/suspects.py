"""TEIRESIAS's walk through a trace: given what an attribute should be, all that may be at fault."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

from rulewright.errors import listing
from rulewright.explain.phrases import value_words
from rulewright.explain.steps import Status, Step
from rulewright.knowledge import expressions as e
from rulewright.knowledge import types as t
from rulewright.knowledge.program import Attribute, Clause, Kind, Rule, Strategy
from rulewright.language.printer import render, render_conclusion
from rulewright.learners.refine.changes import title
from rulewright.performer.forward import plain
from rulewright.performer.strategies import Firing
from rulewright.performer.terms import Value
from rulewright.performer.trace import Trace

_MOST_NEAR_MISSES = 6


class Fault(StrEnum):
    FIRED = "a rule that should not have counted"
    FAILED = "a rule that should have held"
    OUTDONE = "a rule that held, but lost"
    DEFINITION = "a definition"
    FACTS = "a rule about facts"
    PREMISE = "an earlier conclusion"
    UNANSWERED = "an answer that is lacking"
    MISSING = "a rule that is missing"


@dataclass(frozen=True, eq=False)
class Suspect:
    fault: Fault
    words: str
    attribute: Attribute
    """The one complained of, or for an earlier conclusion or a lacking answer the one to ask about."""
    rule: Rule | None = None
    clause: Clause | None = None
    steps: tuple[Step, ...] = ()
    """How each of its conditions fared."""


@dataclass(frozen=True)
class Complaint:
    attribute: Attribute
    right: Any
    """As results show it."""

    @property
    def held(self) -> Any:
        return None if self.right is None else self.attribute.type.read(self.right, self.attribute.name)

    def is_met(self, trace: Trace, value: Value | None = None) -> bool:
        found = plain(trace.ops, self.attribute.type, value or trace.values[self.attribute.index])
        if isinstance(found, float) and self.right is not None:
            return math.isclose(found, self.right, rel_tol=1e-14)
        return bool(found == self.right)

    def words(self, trace: Trace) -> str:
        return f"{state(trace, self.attribute)}, and should be {value_words(self.right, self.attribute.unit)}"


def state(trace: Trace, attribute: Attribute) -> str:
    return f"{attribute.name} is {value_words(trace.plain(attribute), attribute.unit)}"


def suspects(trace: Trace, complaint: Complaint) -> list[Suspect]:
    """The rules that gave the wrong value, then those nearest to the right one, each with what it rests on."""
    attribute, found = complaint.attribute, list[Suspect]()
    if attribute.definition is not None:
        steps = _steps(trace, attribute.definition)
        found.append(Suspect(Fault.DEFINITION, f"The definition of {attribute.name} is wrong", attribute, steps=steps))
        found += _behind(trace, attribute, [attribute.definition])
    for fault, firing in _rules(trace, complaint):
        rule = firing.clause.rule
        failed = [part for part in e.conjuncts(rule.condition) if not trace.truth(part).true]
        words = f"{title(rule)[0].upper()}{title(rule)[1:]} {_part(fault, firing, failed)}"
        found.append(Suspect(fault, words, attribute, rule, firing.clause, _steps(trace, rule.condition)))
        found += _behind(trace, attribute, failed or [rule.condition, firing.clause.value])
    if attribute.is_concluded and complaint.right is not None:
        found.append(Suspect(Fault.MISSING, f"A rule for {attribute.name} is missing", attribute))
    return list({each.words: each for each in found}.values())


def _part(fault: Fault, firing: Firing, failed: list[e.Expression]) -> str:
    conclusion = render_conclusion(firing.clause.syntax)
    if fault is Fault.FAILED:
        return f"should have held, and given {conclusion}"
    if fault is Fault.OUTDONE:
        return f"should have won, with {conclusion}"
    return f"should not stand in the way, with {conclusion}" if failed else f"should not have given {conclusion}"


def _rules(trace: Trace, complaint: Complaint) -> Iterator[tuple[Fault, Firing]]:
    attribute, wanted = complaint.attribute, complaint.held
    is_total = attribute.strategy in (Strategy.SUM, Strategy.PRODUCT)
    credited, firings = set(trace.credited(attribute)), trace.firings(attribute)

    def favours(firing: Firing) -> bool | None:
        """False for evidence against the right value, and None for a rule about another."""
        if is_total and not firing.clause.rule.syntax.override:
            return not firing.true or None
        if not isinstance(firing.clause.value, e.Constant):
            return firing.clause not in credited or None
        own = firing.supported
        if not (own <= wanted if attribute.is_many and wanted is not None else own == wanted):
            return None
        return firing.clause.cf > 0 and not (firing.weight and firing.weight.held < 0)

    blocking = trace.undecided(attribute) if trace.plain(attribute) is None else []
    for firing in firings:
        counted = firing.clause in credited or any(firing is each for each in blocking[:_MOST_NEAR_MISSES])
        if (counted and not favours(firing)) or (firing.true and favours(firing) is False):
            yield Fault.FIRED, firing

    def distance(firing: Firing) -> int:
        return sum(not trace.truth(part).true for part in e.conjuncts(firing.clause.rule.condition))

    hopeful = (
        firing for firing in firings if favours(firing) and not (attribute.is_many and firing.clause in credited)
    )
    for firing in sorted(hopeful, key=distance)[:_MOST_NEAR_MISSES]:
        yield Fault.OUTDONE if firing.true else Fault.FAILED, firing


def _behind(trace: Trace, subject: Attribute, parts: list[e.Expression]) -> Iterator[Suspect]:
    program = trace.program
    for attribute in (program.attributes[index] for index in e.references(*parts)):
        if attribute.kind is not Kind.INPUT:
            yield Suspect(Fault.PREMISE, f"It is wrong that {state(trace, attribute)}", attribute)
        elif trace.plain(attribute) is None and (attribute.when is None or trace.truth(attribute.when).possible):
            yield Suspect(Fault.UNANSWERED, f"I can say what {attribute.name} is", attribute)
    relations = [~at for at in program.upstream([~each.relation for each in e.lookups(*parts)], False) if at < 0]
    for way in (way for index in sorted(relations) for way in program.derivations.get(index, ())):
        if way.rule is not None:
            words = f"{title(way.rule).capitalize()} gives the wrong facts of {program.relations[way.relation].name}"
            yield Suspect(Fault.FACTS, words, subject, way.rule)


def _steps(trace: Trace, condition: e.Expression) -> tuple[Step, ...]:
    def step(part: e.Expression) -> Step:
        known = listing(state(trace, trace.program.attributes[index]) for index in e.references(part))
        if part.type != t.BOOLEAN:
            return Step(render(part.syntax), known, Status.REMARK)
        truth = trace.truth(part)
        return Step(
            render(part.syntax),
            known,
            Status.HOLDS if truth.true else Status.UNKNOWN if truth.possible else Status.FAILS,
        )

    return tuple(map(step, e.conjuncts(condition)))
