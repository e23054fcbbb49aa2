"""Every way of running a knowledge base, against the plain evaluator."""

import math
from contextlib import suppress
from fractions import Fraction

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

import rulewright
from rulewright.api.results import Result
from tests.support.plain import Plain, UnspecifiedError
from tests.support.programs import Generated

seeds = st.integers(0, 2**32)


def same(found, expected):
    if isinstance(expected, Fraction | int | float) and not isinstance(expected, bool):
        return found is not None and found == pytest.approx(float(expected), rel=1e-9, abs=1e-11)
    return found == expected


def graded(case):
    return {
        name: value if certainty == 1 else rulewright.Graded(value, certainty)
        for name, (value, certainty) in case.items()
    }


def cases_of(generated):
    return [
        generated.case(blanks, doubts) for blanks, doubts in [(0, 0), (0, 0), (0.3, 0), (0.6, 0), (0, 0.5), (0.3, 0.5)]
    ]


@given(seeds)
@example(19030133)  # A let that only renames a doubtful, false attribute.
def test_compiled_and_direct_evaluation_agree_with_the_plain_evaluator(seed):
    generated = Generated(seed)
    kb = rulewright.loads(generated.text)
    for case in cases_of(generated):
        compiled, plain = kb.run(graded(case)), Plain(generated.text, case)
        for result in (compiled, Result.of(compiled.trace)):
            for goal in kb.goals:
                with suppress(UnspecifiedError):
                    expected, found, context = plain[goal], result[goal], f"{goal} of {case} in\n{generated.text}"
                    assert same(found.value, expected.value), context
                    assert found.rules == list(dict.fromkeys(expected.rules)), context
                    if expected.certainty is not None:
                        assert same(found.certainty, expected.certainty), context


@given(seeds, st.sampled_from([(0, 0), (0.3, 0), (0.3, 0.4)]))
def test_a_table_gives_what_each_row_gives_alone(seed, shape):
    generated = Generated(seed)
    kb = rulewright.loads(generated.text)
    cases = [generated.case(*shape) for _ in range(8)]
    columns = {name: [case.get(name, (None, 1))[0] for case in cases] for name in kb.inputs}
    if shape[1]:
        columns |= {f"{name}_certainty": [float(case.get(name, (None, 1))[1]) for case in cases] for name in kb.inputs}
    table = kb.run_table(columns)
    for row, case in enumerate(cases):
        for goal, expected in kb.run(graded(case)).items():
            value, context = table[goal][row : row + 1].tolist()[0], f"{goal} of {case} in\n{generated.text}"
            assert (None if isinstance(value, float) and math.isnan(value) else value) == expected.value, context
            assert table[f"{goal}_rules"][row] == "; ".join(expected.rules), context
            if expected.value is not None:
                assert same(table[f"{goal}_certainty"][row], expected.certainty), context


@given(seeds)
def test_a_consultation_reaches_the_values_that_the_whole_case_gives(seed):
    generated = Generated(seed)
    kb = rulewright.loads(generated.text)
    for case in cases_of(generated):
        forward = kb.run(graded(case))
        for goal in kb.goals:
            consultation, asked = kb.consult(goals=[goal]), []
            while question := consultation.next_question():
                assert question.name not in asked
                assert str(consultation.why()).rstrip().endswith(f"so {question.name} is asked")
                asked.append(question.name)
                consultation.answer(question.name, *case.get(question.name, (None, 1)))
            assert same(consultation.result[goal].value, forward[goal].value), (
                f"{goal} {case} {asked}\n{generated.text}"
            )
            assert not consultation.result[goal].provisional


@given(seeds)
def test_needs_never_leaves_out_an_input_that_matters(seed):
    generated = Generated(seed)
    kb = rulewright.loads(generated.text)
    for _ in range(4):
        known = generated.case(blanks=0.5)
        needs = {goal: conclusion.needs for goal, conclusion in kb.run(graded(known)).items()}
        for _ in range(4):
            one, other = generated.case() | known, generated.case() | known
            for goal, needed in needs.items():
                # Two cases that differ only in inputs that are not needed.
                twin = {k: v for k, v in other.items() if k not in needed} | {
                    k: v for k, v in one.items() if k in needed
                }
                found, expected = kb.run(graded(twin))[goal].value, kb.run(graded(one))[goal].value
                assert same(found, expected), f"{goal} needs {needed} given {known}: {one} {twin}\n{generated.text}"


@given(seeds)
def test_every_conclusion_can_be_explained(seed):
    generated = Generated(seed)
    kb = rulewright.loads(generated.text)
    for case in cases_of(generated)[1::2]:
        for result in (kb.run(graded(case)), kb.consult(graded(case)).result):
            for goal, conclusion in result.items():
                how = result.how(goal)
                assert how.claim.startswith(f"{goal} is unknown" if conclusion.value is None else f"{goal} = ")
                assert set(conclusion.rules) <= {step["rule"] for step in how.to_list() if "rule" in step}
                assert result.why_not(goal, generated.word(generated.types[goal])).claim.startswith(f"{goal} is ")
