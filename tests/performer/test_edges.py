"""Edges of the semantics that random programs seldom reach, each with its right value."""

import pytest

import rulewright
from rulewright import CaseError, Graded, TableError
from rulewright.api.results import Result
from rulewright.performer import columnar

PLACE = "{home {house, flat}, boat}"


def decided(text, case):
    """The only goal, on which generated code and the trace must agree."""
    result = rulewright.loads(text).run(case)
    [goal] = result
    assert result[goal] == Result.of(result.trace)[goal]
    return result[goal]


@pytest.mark.parametrize(
    ("a", "b", "same"),
    [("house", "house", True), ("house", "flat", False), ("home", "flat", None), ("home", "boat", False)],
)
def test_comparing_two_tree_values(a, b, same):
    text = f"input a: {PLACE} input b: {PLACE} goal same: boolean rule if a = b then same"
    assert decided(text, {"a": a, "b": b}).value is same


@pytest.mark.parametrize("value", ["if x > 9 then 0 else x * x", "if x < 9 then x * x else 0"])
def test_a_branch_that_is_not_taken_cannot_overflow(value):
    assert decided(f"input x: integer goal y: integer rule if true then y = {value}", {"x": 2**40}).value == 0


def test_arithmetic_on_an_unknown_cannot_overflow():
    text = "input x: integer input z: integer goal y: integer rule if true then y = (x + z) * z"
    assert decided(text, {"z": 2**40}).value is None


def test_rounding_to_just_past_the_largest_integer_is_refused():
    kb = rulewright.loads("input x: number goal y: integer rule if true then y = floor(x)")
    assert kb.run({"x": -(2.0**63)})["y"].value == -(2**63)
    with pytest.raises(CaseError, match="64 bits"):
        kb.run({"x": 2.0**63})


def test_the_root_of_what_is_zero_on_paper():
    assert decided("input x: number goal y: number rule if true then y = sqrt(0.3 - (x + 0.2))", {"x": 0.1}).value == 0


@pytest.mark.parametrize(("certainty", "value"), [(0.2, None), (0.21, "flu")])
def test_mycin_needs_a_premise_above_a_fifth(certainty, value):
    text = "input hot: boolean goal ill: {flu, cold} by mycin rule if hot then ill = flu"
    assert decided(text, {"hot": Graded(True, certainty)}).value == value


def test_a_vote_against_one_value_goes_to_a_leaf_and_not_to_its_group():
    assert decided(f"goal g: {PLACE} by vote rule if true then g = boat weight -1", {}).value == "house"


def test_votes_that_weigh_nothing_leave_equal_shares():
    conclusion = decided("goal g: {a, b, c, d} by vote rule if true then g = b weight 0", {})
    assert (conclusion.value, conclusion.certainty, conclusion.tied) == ("a", 0.25, True)


def test_a_tie_under_an_override_is_not_flagged():
    text = "goal g: {a, b, c} by max rule if true then g = a rule if true then g = b rule o override if true then g = c"
    assert not decided(text, {}).tied


def test_an_undecided_rule_for_the_default_does_not_hold_it_back():
    text = "input x: boolean goal g: {a, b} by noisy_or default a rule if x then g = a cf 0.5"
    assert decided(text, {}).value == "a"


def test_the_top_of_an_open_range_is_outside_it():
    with pytest.raises(CaseError, match="the rules make y 10"):
        rulewright.loads("input x: number goal y: number 0..<10 rule if true then y = x").run({"x": 10.0})
    with pytest.raises(CaseError, match="below 10"):
        rulewright.loads("input x: number 0..<10 goal y: number rule if true then y = x").run({"x": 10.0})


def test_a_text_of_spaces_is_unknown():
    assert decided('input t: text goal g: boolean rule if t has "cat" then g', {"t": "  "}).value is None


def test_a_requirement_waits_for_a_conclusion_that_is_provisional():
    kb = rulewright.loads("""
        input x: boolean
        goal g: {a, b} skip unknown default a rule if x then g = b
        derived d: {a, b} by max rule if true then d = a cf 0.5 rule if x then d = b
        require [d = b]
    """)
    consultation = kb.consult()
    with pytest.raises(CaseError, match="requirement"):
        consultation.answer("x", False)
    consultation.answer("x", True)
    assert consultation.result["g"].value == "b"


def test_evidence_that_cannot_beat_what_is_in_hand_is_not_needed():
    text = "input x: boolean goal g: {a, b} by max rule if true then g = a cf 0.5 rule if x then g = a cf 0.5"
    assert decided(text, {}).needs == []


def test_nothing_is_asked_for_a_sum_with_a_part_that_will_never_be_known():
    kb = rulewright.loads("input a: number input b: number goal g: boolean rule if a + b > 1 then g")
    assert kb.consult({"a": None}).next_question() is None


def test_a_given_follow_up_leaves_its_condition_needed():
    text = "input a: boolean input b: boolean when a goal g: boolean rule if b then g"
    conclusion = decided(text, {"b": True})
    assert (conclusion.value, conclusion.needs) == (True, ["a"])


def test_needs_through_the_certainty_of_a_runner_up():
    text = """input x: boolean derived d: {a, b} by max goal g: boolean
        rule if true then d = a rule if true then d = b cf 0.5 rule if certainty(d = b) > 0.4 and x then g"""
    assert decided(text, {}).needs == ["x"]


def test_true_and_one_are_kept_apart_in_generated_code():
    text = """input x: boolean goal n: integer goal r: number
        rule if x then n = 1 rule if true then n = 2 rule if x then r = 1 rule if true then r = 2"""
    assert list(map(type, rulewright.loads(text).run({"x": True}).answers.values())) == [int, float]


def test_an_overflow_in_a_branch_counts_once_an_answer_takes_it():
    kb = rulewright.loads(
        "input x: integer input c: boolean goal y: boolean rule if (if c then (x * x > 0) else false) then y"
    )
    assert kb.run({"x": 2**40})["y"].needs == ["c"]
    consultation = kb.consult({"x": 2**40})
    with pytest.raises(CaseError, match="64 bits"):
        consultation.answer("c", True)


def test_a_table_tells_apart_more_rules_than_a_byte_can_count():
    rules = " ".join(f"rule if [x = {at}] then y = {at}" for at in range(260))
    table = rulewright.loads(f"input x: integer goal y: integer {rules}").run_table({"x": [0, 255, 256, 259]})
    assert table["y"].tolist() == [0, 255, 256, 259]


def test_a_table_names_the_first_row_that_is_refused(monkeypatch):
    monkeypatch.setattr(columnar, "rows_at_once", lambda program: 4)
    kb = rulewright.loads("input x: integer goal y: boolean rule if [x > 0] then y require [x <> 7] require [x <> 5]")
    with pytest.raises(TableError, match=r"row 6\b.*x <> 5"):
        kb.run_table({"x": list(range(9))})
