"""A finished consultation as a `test` statement, so that later edits cannot change its outcome unnoticed."""

from __future__ import annotations

from rulewright.analysis.examples import as_test
from rulewright.api.consultation import Consultation
from rulewright.errors import CaseError, Problem
from rulewright.language import syntax as s


def recorded(consultation: Consultation, title: str) -> s.Test:
    if consultation.next_question() is not None:
        hint = 'answer the remaining questions first, if only with "don\'t know"'
        raise CaseError(Problem("a test needs a consultation that is finished", hint=hint))
    expected = {goal: consultation.result[goal].value for goal in consultation.goals}
    if not expected:
        raise CaseError("there is no goal for a test to expect anything of")
    # In a test, the facts that are given are all that there are.
    if consultation.open_lists:
        from rulewright.performer.relational.runs import read_situation, run_situation

        closed = run_situation(consultation.program, read_situation(consultation.program, consultation.case))
        if any(closed.plain(consultation.program.attribute(goal)) != value for goal, value in expected.items()):
            message = f"a test cannot say that the list of each {consultation.open_lists[0]} may be incomplete"
            raise CaseError(Problem(message, hint="say whether there is another"))
    return as_test(consultation.program, title, consultation.case, expected)
