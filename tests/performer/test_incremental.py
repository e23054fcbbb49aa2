"""A trace that follows its answers, against one that is worked out afresh."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import rulewright
from rulewright.api.consultation import Consultation
from rulewright.performer.trace import Trace
from tests.support.programs import Generated

seeds = st.integers(0, 2**32)


def state(trace):
    outcomes = {index: (own.ranked, own.pooled, own.supports, own.otherwise) for index, own in trace.outcomes.items()}
    return trace.values, outcomes, trace.backward.attributes


@given(seeds)
@settings(max_examples=settings().max_examples // 2)
def test_any_run_of_changes_leaves_what_a_fresh_trace_holds(seed):
    generated = Generated(seed)
    kb = rulewright.loads(generated.text)
    consultation, seen = kb.consult(), []
    for _ in range(12):
        name = generated.random.choice(kb.inputs)
        if generated.chance(0.2):
            consultation.retract(name)
        else:
            consultation.answer(name, *generated.case().get(name, (None, 1)))
        consultation.result.how(generated.random.choice(kb.goals))
        seen.append(consultation.result.trace)
    for trace in seen:
        assert state(trace) == state(Trace(kb.program, trace.case, asking=True)), generated.text


def test_an_answer_leaves_alone_what_it_cannot_reach():
    consultation = rulewright.load("car").consult({"trouble": "overheats"})
    before = consultation.result.trace
    consultation.answer("puddle", True)
    after, fault = consultation.result.trace, consultation.program.attribute("fault")
    pairs = zip(before.firings(fault), after.firings(fault), strict=True)
    assert [new.clause.rule.name for old, new in pairs if old is not new] == ["dripping"]


def test_a_requirement_is_checked_once_its_last_question_is_answered():
    kb = rulewright.loads("input x: boolean goal g: boolean rule if x then g require [x <> unknown]")
    consultation = kb.consult()
    with pytest.raises(rulewright.CaseError, match="breaks the requirement"):
        consultation.answer("x", None)
    consultation.answer("x", True)
    assert consultation.result["g"].value is True


@given(seeds)
@settings(max_examples=settings().max_examples // 3)
def test_the_quickest_order_reaches_the_values_that_the_whole_case_gives(seed):
    generated = Generated(seed)
    kb = rulewright.loads(generated.text)
    for case in (generated.case(0, 0), generated.case(0.3, 0.3)):
        consultation = Consultation(kb.program, {}, (), order="quickest")
        while question := consultation.next_question():
            assert question.name not in consultation.answers
            assert str(consultation.why()).rstrip().endswith(f"so {question.name} is asked")
            consultation.answer(question.name, *case.get(question.name, (None, 1)))
        assert consultation.result.answers == kb.run({k: rulewright.Graded(*v) for k, v in case.items()}).answers


def test_the_quickest_order_begins_with_what_every_rule_reads():
    kb = rulewright.loads("""
        input a: boolean input b: boolean input c: boolean input kind: {p, q, r} goal g: {x, y, z, none} default none
        rule if a and [kind = p] then g = x  rule if b and [kind = q] then g = y  rule if c and [kind = r] then g = z
    """)
    consultation = kb.consult()
    assert consultation.next_question().name == "a"
    consultation.order = "quickest"
    assert (consultation.next_question().name, consultation.result["g"].needs) == ("kind", ["a", "kind", "b", "c"])
