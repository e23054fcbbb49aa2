"""Runs the tests that a knowledge base carries."""

from __future__ import annotations

import math
from dataclasses import dataclass, field

from rulewright.errors import CaseError, Problem, listing
from rulewright.explain.explainers import how, why_not
from rulewright.explain.steps import Step
from rulewright.knowledge import program as p
from rulewright.knowledge.cases import Case, Graded, read_case
from rulewright.knowledge.expressions import Constant
from rulewright.knowledge.relations import Fact, Relation
from rulewright.knowledge.types import spell, unbounded
from rulewright.language.printer import render_expectation
from rulewright.performer.trace import Trace

CERTAINTY_PLACES = 4
CERTAINTY_TOLERANCE = 0.5 * 10**-CERTAINTY_PLACES + 1e-12


@dataclass(frozen=True)
class Failure:
    problem: Problem
    explanation: Step | None = None


@dataclass(frozen=True)
class TestReport:
    __test__ = False  # Keeps pytest from collecting this class where users import it.

    title: str
    failures: tuple[Failure, ...]
    fired: frozenset[str] = field(default=frozenset(), repr=False)
    """The rules that counted in it. It is filled only when coverage is asked for."""

    @property
    def passed(self) -> bool:
        return not self.failures


def run_tests(program: p.Program, coverage: bool = False) -> list[TestReport]:
    return [run_test(program, test, coverage) for test in program.tests]


def run_test(program: p.Program, test: p.Example, coverage: bool = False) -> TestReport:
    given = {
        program.attributes[claim.attribute].name: Graded(claim.value, 1.0 if claim.cf is None else claim.cf)
        for claim in test.givens
    }
    place = test.source.place(test.syntax.span)
    try:
        trace = run_case(program, read_case(program, given), test.facts)
    except CaseError as error:
        refusal = Failure(Problem(f"the case was refused: {error.problems[0].message}", place))
        return TestReport(test.title, (refusal,) if test.expectations else ())
    failures = []
    if not test.expectations:
        failures.append(Failure(Problem("expected the case to be refused, but it was accepted", place)))
    for expectation in test.expectations:
        if miss := _miss(trace, expectation):
            message = f"expected {render_expectation(expectation.syntax)}, but {miss[0]}"
            failures.append(Failure(Problem(message, test.source.place(expectation.syntax.span)), miss[1]))
    return TestReport(test.title, tuple(failures), _fired(trace) if coverage else frozenset())


def _fired(trace: Trace) -> frozenset[str]:
    """The rules for which `r fired` holds, and those that were true and weighed against something."""
    program, fired = trace.program, set[str]()
    for attribute in program.attributes:
        fired.update(clause.rule.name for clause in trace.credited(attribute))
        fired.update(each.clause.rule.name for each in trace.firings(attribute) if each.true and each.clause.may_oppose)
    if program.has_memory:
        relational = {d.rule.name for own in program.derivations.values() for d in own if d.rule}
        fired.update(filter(trace.has_fired, relational | {each.name for each in program.productions}))
    return frozenset(fired)


def explain_miss(trace: Trace, attribute: p.Attribute, wanted: object) -> Step:
    if wanted is None or attribute.is_many:
        return how(trace, attribute)
    return why_not(trace, attribute, unbounded(attribute.type).read(wanted, attribute.name))


def run_case(program: p.Program, case: Case, facts: tuple[tuple[Relation, Fact], ...] = ()) -> Trace:
    if not program.has_memory:
        return Trace(program, case)
    from rulewright.performer.relational.runs import Situation, run_situation

    return run_situation(program, Situation(case, stated=facts))


def _about_rule(trace: Trace, rule: str, fired: bool) -> Step | None:
    for attribute in trace.program.attributes:
        for firing in trace.firings(attribute):
            if firing.clause.rule.name == rule:
                value = firing.clause.value
                wanted = attribute.type.show(value.value) if isinstance(value, Constant) and not fired else None
                return explain_miss(trace, attribute, None if wanted == trace.plain(attribute) else wanted)
    return None


def _miss(trace: Trace, expectation: p.Expectation) -> tuple[str, Step | None] | None:
    """What happened instead and why, or None if the expectation is met."""
    attributes = trace.program.attributes
    if isinstance(expectation, p.FiredClaim):
        fired = trace.has_fired(expectation.rule)
        if fired == expectation.syntax.fired:
            return None
        return "it fired" if fired else "it did not fire", _about_rule(trace, expectation.rule, fired)
    if isinstance(expectation, p.FactClaim):
        holds = trace.holds(expectation.pattern)
        found_words = {True: "it holds", False: "it does not hold", None: "it is unknown"}[holds]
        return None if holds is expectation.present else (found_words, how(trace, expectation.pattern))
    attribute = attributes[expectation.attribute]
    if isinstance(expectation, p.NeedsClaim):
        needs = trace.reopened().needs(attribute)
        if {need.index for need in needs if isinstance(need, p.Attribute)} == expectation.inputs:
            return None
        return f"it needs {listing(need.name for need in needs) or 'nothing'}", None
    found, wanted = trace.plain(attribute), expectation.value
    are_close = isinstance(found, float) and wanted is not None and math.isclose(found, wanted, rel_tol=1e-14)
    if found != wanted and not are_close:
        return f"it is {spell(found)}", explain_miss(trace, attribute, wanted)
    certainty = trace.values[attribute.index].certainty if found is not None else 0.0
    if expectation.cf is not None and abs(certainty - expectation.cf) > CERTAINTY_TOLERANCE:
        return f"its certainty is {spell(round(certainty, CERTAINTY_PLACES))}", how(trace, attribute)
    return None
