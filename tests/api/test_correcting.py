"""The dialogue that begins with "that's wrong"."""

import pytest

import rulewright
from benchmarks import mistakes
from rulewright.api.correcting import Correction
from rulewright.authoring.correcting.suspects import Fault
from rulewright.errors import CaseError, KnowledgeError

LOAN = rulewright.load("loan")
CASE = {
    "fraud_alert": False,
    "age": 41,
    "job": "salaried",
    "history": "good",
    "income": 50000,
    "debt": 15000,
    "amount": 20000,
    "term": 7,
    "security": "nothing",
}


def suspect(correction, words):
    return next(each for each in correction.suspects() if words in each.words)


def test_the_walk_goes_through_an_earlier_conclusion_to_the_rule_at_fault():
    table = mistakes.cases(LOAN, "decision", 300, 0, mistakes.LOAN)
    correction = Correction(LOAN, CASE, "decision", "approve", table)
    assert suspect(correction, "risk is medium").fault is Fault.PREMISE
    correction.descend("risk", "low")
    steady = suspect(correction, "steady")
    assert [step.claim for step in steady.steps if step.status == "fails"] == ["burden <= 0.35"]
    best = correction.remedies(steady)[0]
    assert best.text == LOAN.text.replace("burden <= 0.35", "burden <= 0.4")
    assert (
        [case.row for case in best.effect.broken]
        == [miss.row for miss in rulewright.loads(best.text).evaluate(table).missed]
        != []
    )
    correction.accept(best)
    done = correction.finished("just over")
    assert done.text.endswith("expect decision = approve, risk = low\n")
    assert [report.passed for report in done.test()] == [True] * (len(LOAN.program.tests) + 1)


HEAD = "input n: integer\ninput flag: boolean\n"
STRATEGIES = [
    ("goal g: {a, b, c} rule if flag then g = a rule if n > 1 then g = b", "b"),
    ("goal g: {a, b, c} rule if flag then g = a", "c"),
    ("goal g: number by sum rule if flag then g = 2 rule if n > 1 then g = n * 0.5", 5.25),
    ("goal g: number by product rule if flag then g = 2 rule if n > 1 then g = 1.5", 6.0),
    ("goal g: {a, b} by max rule if flag then g = a rule if n > 1 then g = b cf 0.4", "b"),
    ("goal g: {a, b} by noisy_or rule if flag then g = a cf 0.8 rule if n > 1 then g = b cf 0.4", "b"),
    ("goal g: boolean by mycin rule if flag then g cf -0.8 rule if n > 1 then g cf 0.4", True),
    ("goal g: {a, b} by vote rule if flag then g = a weight 30 rule if n > 1 then g = b", "b"),
    ("goal g: many {a, b, c} rule if flag then g = a rule if n > 9 then g = b", ["a", "b"]),
    ("goal g: many {a, b, c} by max rule if flag then g = a rule if n > 1 then g = b", ["b"]),
    ("goal g: {a, b} table t [n | flag] then g [> 2 | true] then a [_ | _] then b", "b"),
]


@pytest.mark.parametrize(("rules", "right"), STRATEGIES)
def test_every_strategy_can_be_put_right_by_a_change_and_by_a_new_rule(rules, right):
    case = {"n": 5, "flag": True}
    correction = Correction(rulewright.loads(HEAD + rules), case, "g", right)
    enough = {
        each.fault: found
        for each in correction.suspects()
        if (found := [r for r in correction.remedies(each) if r.is_enough])
    }
    assert Fault.MISSING in enough
    assert len(enough) > 1
    assert all(rulewright.loads(each.text).run(case)["g"].value == right for own in enough.values() for each in own)
    correction.accept(enough[Fault.MISSING][0])
    assert [report.passed for report in correction.finished().test()] == [True]


def test_a_change_that_breaks_a_test_says_so_and_comes_later():
    correction = Correction(LOAN, CASE | {"debt": 0}, "rate", 5.5)
    best = correction.remedies(suspect(correction, "base_rate"))[0]
    failing = [report.title for report in rulewright.loads(best.text).test() if not report.passed]
    assert list(best.effect.broken_tests) == failing != []


def test_one_change_may_not_be_enough_and_an_answer_may_be_lacking():
    knowledge = rulewright.loads(HEAD + "goal g: {a, b} rule first if flag then g = a rule if n > 1 then g = b")
    correction = Correction(knowledge, {"flag": True}, "g", "b")
    correction.accept(
        next(each for each in correction.remedies(suspect(correction, "first")) if "Remove" in each.summary)
    )
    assert not correction.is_right
    assert suspect(correction, "what n is").fault is Fault.UNANSWERED
    correction.answer("n", "4")
    assert "given flag = true, n = 4\n  expect g = b" in correction.finished().text


def test_the_expert_may_reword_a_change():
    correction = Correction(LOAN, CASE, "decision", "approve")
    proposed = correction.remedies(suspect(correction, "small"))[0]
    wording = correction.wording(proposed)
    assert wording == "rule small\n  if [risk = medium] [amount <= 20000]\n  then decision = approve cf 0.7"
    assert correction.reworded(proposed, wording.replace("20000", "25000")).text == LOAN.text.replace(
        "<= 5000", "<= 25000"
    )
    assert not correction.reworded(proposed, wording.replace("20000", "9000")).is_enough
    with pytest.raises(KnowledgeError, match="amont"):
        correction.reworded(proposed, wording.replace("amount", "amont"))


def test_a_case_with_facts_becomes_a_test_with_facts():
    case = {"resident": True, "savings": 16000, "tenure": "owning", "member": [("ann", 40, 100, False)]}
    correction = Correction(rulewright.load("benefit"), case, "outcome", "award")
    correction.accept(correction.remedies(suspect(correction, "capital"))[0])
    done = correction.finished()
    assert "savings > 17000" in done.text
    assert all(report.passed for report in done.test())


def test_what_is_said_must_make_sense():
    correction = Correction(LOAN, CASE, "decision", "approve")
    for name, right, message in (("risk", "medium", "already"), ("risk", "tiny", "no value"), ("age", 3, "an input")):
        with pytest.raises(CaseError, match=message):
            correction.descend(name, right)


def test_no_remedy_wins_only_by_a_tie():
    kb = rulewright.loads("""input dry: boolean input pale: boolean goal cause: {thirst, shade} by max
        rule a if dry then cause = thirst cf 0.8
        rule b if pale then cause = shade cf 0.9""")
    case = {"dry": True, "pale": True}
    correction = Correction(kb, case, "cause", "thirst")
    results = [
        rulewright.loads(own.text).run(case) for each in correction.suspects() for own in correction.remedies(each)
    ]
    assert results
    assert not any(result["cause"].tied for result in results)
