import pytest

import rulewright
from rulewright import CaseError
from tests.conftest import ROOT


def conformance(name):
    return rulewright.load(ROOT / "tests" / "conformance" / f"{name}.kb")


def asked(consultation, **answers):
    names = []
    while question := consultation.next_question():
        names.append(question.name)
        consultation.answer(question.name, answers.get(question.name))
    return names


def test_one_answer_can_settle_it():
    assert asked(conformance("loan").consult(), fraud_alert=True) == ["fraud_alert"]


def test_a_rule_is_dropped_at_its_first_false_premise():
    consultation = conformance("loan").consult()
    assert asked(consultation, fraud_alert=False, job="none", security="vehicle") == ["fraud_alert", "job", "security"]
    assert consultation.result["decision"].value == "decline"


def test_a_premise_known_to_be_false_drops_the_rule_before_anything_is_asked():
    consultation = conformance("loan").consult({"history": "poor", "fraud_alert": False})
    assert asked(consultation, job="salaried") == ["job"]


def test_asking_stops_when_all_that_could_win_agree():
    consultation = conformance("loan").consult({"job": "none", "history": "poor"})
    assert consultation.next_question() is None
    assert consultation.result["decision"].certainty == 0.8


def test_answers_can_be_changed_and_withdrawn():
    consultation = conformance("loan").consult({"fraud_alert": True, "history": "poor", "job": "salaried"})
    consultation.answer("Fraud Alert", "no")
    assert consultation.result["decision"].value == "refer"
    consultation.retract("history")
    assert consultation.next_question().name == "history"
    assert consultation.result["decision"].provisional
    assert list(consultation.answers) == ["job", "fraud_alert"]


def test_a_follow_up_comes_after_its_condition_and_is_set_aside_with_it():
    kb = rulewright.loads(
        'input weeks: integer ask "?" when pregnant input pregnant: boolean goal g: boolean rule if weeks > 28 then g'
    )
    assert asked(kb.consult(), pregnant=False) == ["pregnant"]
    consultation = kb.consult()
    assert asked(consultation, pregnant=True, weeks=30) == ["pregnant", "weeks"]
    consultation.answer("pregnant", False)
    assert (consultation.result["g"].value, consultation.result["g"].needs) == (None, [])
    consultation.answer("pregnant", True)
    assert consultation.result["g"].value is True


@pytest.mark.parametrize(("declared", "rule", "expected"), [("", "[x = unknown]", "a"), ("skip unknown", "x", "b")])
def test_only_dont_know_counts_as_missing(declared, rule, expected):
    consultation = rulewright.loads(
        f"input x: boolean goal g: {{a, b}} {declared} default b rule if {rule} then g = a"
    ).consult()
    assert (consultation.result["g"].value, consultation.result["g"].provisional) == (None, True)
    assert asked(consultation) == ["x"]
    assert (consultation.result["g"].value, consultation.result["g"].provisional) == (expected, False)


def test_a_rule_that_can_no_longer_fire_is_not_pursued_when_it_would_be_skipped():
    rules = "input x: boolean input y: boolean goal g: boolean {} rule if x and y then g"
    assert asked(rulewright.loads(rules.format("skip unknown")).consult()) == ["x"]
    assert asked(rulewright.loads(rules.format("")).consult()) == ["x", "y"]


def test_weighed_evidence_is_provisional_until_all_is_asked():
    consultation = conformance("evidence").consult(goals=["fault"])
    consultation.answer("smoke", True, certainty=0.5)
    fault = consultation.result["fault"]
    assert (fault.value, fault.certainty, fault.provisional, fault.needs) == ("bearing", 0.3, True, ["noise", "cold"])


@pytest.mark.parametrize(
    ("name", "value", "message"),
    [
        ("claimed_on", "1999-01-01", "Nobody claims before"),
        ("wage", -1, "nearest valid value is 0"),
        ("wgae", 1, "did you mean wage"),
    ],
)
def test_a_refused_answer_changes_nothing(name, value, message):
    consultation = conformance("policy").consult({"born": "2000-01-01"})
    with pytest.raises(CaseError, match=message):
        consultation.answer(name, value)
    assert list(consultation.answers) == ["born"]


def test_a_runner_up_is_asked_about_even_when_an_override_has_won():
    kb = rulewright.loads("""
        input x: boolean derived d: {a, b} by max goal g: number
        rule override if true then d = a rule if x then d = b cf 0.4 rule if true then g = certainty(d = b)
    """)
    consultation = kb.consult()
    assert (asked(consultation, x=True), consultation.result["g"].value) == (["x"], 0.4)
