"""Runs the tests that a knowledge base carries."""

from __future__ import annotations

import math
from dataclasses import dataclass

from rulewright.errors import CaseError, Problem, listing
from rulewright.explain.explainers import how, why_not
from rulewright.explain.steps import Step
from rulewright.knowledge import program as p
from rulewright.knowledge.cases import Case, Graded, read_case
from rulewright.knowledge.types import spell
from rulewright.language.printer import render_expectation
from rulewright.performer.trace import Trace

CERTAINTY_PLACES = 4


@dataclass(frozen=True)
class Failure:
    problem: Problem
    explanation: Step | None = None


@dataclass(frozen=True)
class TestReport:
    __test__ = False  # Keeps pytest from collecting this class where users import it.

    title: str
    failures: tuple[Failure, ...]

    @property
    def passed(self) -> bool:
        return not self.failures


def run_tests(program: p.Program) -> list[TestReport]:
    return [TestReport(test.title, tuple(_failures(program, test))) for test in program.tests]


def _failures(program: p.Program, test: p.Example) -> list[Failure]:
    given = {
        program.attributes[claim.attribute].name: Graded(claim.value, 1.0 if claim.cf is None else claim.cf)
        for claim in test.givens
    }
    place = test.source.place(test.syntax.span)
    try:
        trace = _run(program, read_case(program, given), test)
    except CaseError as error:
        refusal = Failure(Problem(f"the case was refused: {error.problems[0].message}", place))
        return [refusal] if test.expectations else []
    if not test.expectations:
        return [Failure(Problem("expected the case to be refused, but it was accepted", place))]
    failures = []
    for expectation in test.expectations:
        if miss := _miss(trace, expectation):
            message = f"expected {render_expectation(expectation.syntax)}, but {miss[0]}"
            failures.append(Failure(Problem(message, test.source.place(expectation.syntax.span)), miss[1]))
    return failures


def _run(program: p.Program, case: Case, test: p.Example) -> Trace:
    if not program.has_memory:
        return Trace(program, case)
    from rulewright.performer.relational.runs import Situation, run_situation

    return run_situation(program, Situation(case, stated=test.facts))


def _miss(trace: Trace, expectation: p.Expectation) -> tuple[str, Step | None] | None:
    """What happened instead and why, or None if the expectation is met."""
    attributes = trace.program.attributes
    if isinstance(expectation, p.FiredClaim):
        fired = trace.has_fired(expectation.rule)
        return None if fired == expectation.syntax.fired else ("it fired" if fired else "it did not fire", None)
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
        is_single = wanted is not None and not attribute.is_many
        explanation = why_not(trace, attribute, attribute.type.read(wanted, "")) if is_single else how(trace, attribute)
        return f"it is {spell(found)}", explanation
    certainty = trace.values[attribute.index].certainty if found is not None else 0.0
    if expectation.cf is not None and abs(certainty - expectation.cf) > 0.5 * 10**-CERTAINTY_PLACES + 1e-12:
        return f"its certainty is {spell(round(certainty, CERTAINTY_PLACES))}", how(trace, attribute)
    return None
