import re
from textwrap import dedent

import rulewright
from tests.api.test_consultation import conformance

STEADY = {"income": 50000, "debt": 5000, "job": "salaried", "history": "good", "fraud_alert": False}


def reads(step, expected):
    assert re.sub(r"(?<=[^\s│])   +", "  |  ", str(step)) == dedent(expected).strip()


def test_how():
    reads(
        conformance("loan").run(STEADY).how("decision"),
        """
        decision = approve (0.90), by rule safe
        └─ risk = low (0.90), by rule steady
           ├─ job is salaried, one of: salaried, self_employed  |  you said
           ├─ history is good, within good..excellent  |  you said
           └─ debt_ratio is 0.1, at most 0.35  |  5000 / 50000
        """,
    )


def test_why_not_follows_failed_premises_down():
    reads(
        conformance("loan").run(STEADY | {"debt": 30000, "security": "vehicle"}).why_not("decision = approve"),
        """
        decision is refer, not approve
        └─ rule safe does not apply
           └─ risk is high, not low
              ├─ rule steady does not apply
              │  └─ debt_ratio is 0.6, above 0.35  |  30000 / 50000
              └─ rule secured does not apply
                 └─ security is vehicle, not property  |  you said
        """,
    )


def test_why_not_names_the_rule_that_came_first():
    text = str(conformance("loan").run(STEADY | {"fraud_alert": True}).why_not("decision", "approve"))
    assert re.search(
        "rule safe gives approve.*this comes first.*by rule fraud +An alert must be cleared", text, re.DOTALL
    )


def test_why_separates_the_known_from_the_sought():
    step = conformance("loan").consult({"fraud_alert": False, "job": "salaried"}).why()
    assert [line.step.claim for line in step.lines()] == [
        "decision is being sought",
        "trying rule safe",
        "risk is being sought",
        "trying rule steady",
        "known: job is salaried, one of: salaried, self_employed",
        "so history is asked",
    ]


def test_what_if():
    reads(
        conformance("loan").run(STEADY).what_if({"history": "poor"}),
        """
        if history were poor
        ├─ risk would be high (1.00), not low (0.90)
        └─ decision would be refer (1.00), not approve (0.90)
        """,
    )


def test_weighed_evidence_shows_both_sides_and_the_rivals():
    reads(
        conformance("evidence").run({"smoke": (True, 0.5), "noise": True, "cold": True}).how("fault"),
        """
        fault = bearing (0.42), from 3 rules, by mycin
        ├─ rule "if smoke" gives bearing (0.30)
        │  └─ smoke is true  |  you said, with certainty 0.50
        ├─ rule "if noise" gives bearing (0.50)
        │  └─ noise is true  |  you said
        ├─ rule "if cold" speaks against bearing (-0.40)
        │  └─ cold is true  |  you said
        └─ other candidates: belt (0.30)
        """,
    )


def test_division_by_zero_is_explained():
    assert "0 / 0: division by zero" in str(conformance("loan").run(STEADY | {"income": 0, "debt": 0}).how())


def test_a_search_shows_the_words_found():
    assert "found computer" in str(conformance("rubric").run({"body": "Computers."}).how("machine"))


def test_a_shared_step_is_spelt_out_once():
    rules = "".join(
        f"derived a{at}: boolean rule if a{at - 1} and certainty(a{at - 1}) > 0 then a{at}\n" for at in range(1, 40)
    )
    steps = rulewright.loads("input a0: boolean\n" + rules).run({"a0": True}).how("a39").to_list()
    assert len(steps) < 40 * 3
    assert any(step["note"] == "shown above" for step in steps)


def test_a_long_list_of_values_is_cut_short():
    values = ", ".join(f"v{at}" for at in range(40))
    kb = rulewright.loads(f"""
        input x: {{{values}}}  derived y: {{{values}, none}} default none  goal g: boolean  goal h: boolean
        rule if [x = {values}] then g  rule if [y = {values}] then h
    """)
    result = kb.run({"x": "v0"})
    assert "v10, v11 and 28 more" in str(result.how("g"))
    assert "v10 or v11 or 28 more" in str(result.why_not("h"))


def test_or_is_explained_by_its_surest_part():
    kb = rulewright.loads("input a: boolean input b: boolean goal g: boolean rule r if a or b then g")
    assert [step.claim for step in kb.run({"a": (True, 0.4), "b": (True, 0.9)}).how("g").children] == ["b is true"]


def test_why_not_words_a_failed_comparison_and_a_threshold():
    kb = rulewright.loads("""
        input a: number  input b: number  goal g: {yes, no} by max threshold 0.5
        rule r if a > b then g = no  rule s if true then g = yes cf 0.5
    """)
    result = kb.run({"a": 1, "b": 2})
    assert "a (1) is at most b (2)" in str(result.why_not("g = no"))
    assert "its support, 0.50, is not above the threshold of 0.5" in str(result.why_not("g = yes"))
