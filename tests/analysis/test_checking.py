import json
import shlex

import pytest

import rulewright
from benchmarks.checking import VALUES, leaves, planted, selectors
from rulewright.analysis.checking import check, conflicts
from rulewright.errors import CaseError
from rulewright.knowledge.loader import bundled_names
from tests.support.programs import Generated

HEAD = "input x: number input y: boolean goal g: {a, b} default b "


def findings(text, **options):
    return check(rulewright.loads(text).program, **options).findings


def kinds(text, **options):
    return [(each.kind, each.name) for each in findings(text, **options) if each.kind != "unused"]


@pytest.mark.parametrize("name", bundled_names())
def test_the_bundled_files_raise_no_alarm(name):
    assert check(rulewright.load(name).program).findings == ()


@pytest.mark.parametrize(
    ("rules", "expected"),
    [
        ("rule r if [x > 5] then g = a", []),
        ("rule r if [x > 5] then g = a rule s if [x > 6] [x < 7] and y then g = a", [("subsumed", "s")]),
        ("rule s if [x > 6] then g = a rule r if [x > 5] then g = a", [("subsumed", "s")]),
        ('rule s if [x > 6] then g = a because "its own reason" rule r if [x > 5] then g = a', []),
        ("rule r if [x > 5] then g = a rule s if [x > 6] then g = b", [("never_wins", "s")]),
        (
            "goal m: boolean by max rule if y then g = a rule p if y then m rule q if y then m rule w if true then m",
            [("subsumed", "p"), ("subsumed", "q")],
        ),
        ("rule r if [x > 5] then g = a rule s if y then g = b", [("conflict", "s")]),
        ("rule r override if [x > 5] then g = a rule s if y then g = b", []),
        ("rule r if [x > 5] then g = a rule s if true then g = b", []),
        ("rule r if [x = unknown] then g = a", []),
        ("rule r if y and certainty(y) < 0.5 then g = a", []),
        ("rule r if y or [x > 1] [x < 1] then g = a", [("contradiction", "r")]),
        ("rule r if x + 0.1 + 0.2 = 0.3 and [x = 0] then g = a", []),
        ("rule r if 2 * x + 1 > 7 and [x < 3] then g = a", [("never_concluded", "g"), ("contradiction", "r")]),
        ("rule r if floor(x) = 2 and [x > 2.99] then g = a", []),
        ("require [x > 0] rule r if [x < 0] or y then g = a", [("contradiction", "r")]),
        ("require [x > 0] require [x < 0] rule r if y then g = a", [("contradiction", "require")]),
    ],
)
def test_rules_beside_each_other(rules, expected):
    assert kinds(HEAD + rules) == expected


def test_a_rule_whose_value_may_be_unknown_hides_no_other():
    text = "input x: number input n: number goal g: number by first skip unknown default 0 "
    assert kinds(text + "rule r if [x > 1] then g = n rule s if [x > 2] then g = 7") == []


def test_conflicts_past_the_limit_on_answers_come_without_a_case(monkeypatch):
    monkeypatch.setattr(conflicts, "MOST_ANSWERS", 1)
    found = findings(HEAD + "rule r if y then g = a rule s if [x > 5] then g = b rule t if [x < 0] then g = b")
    assert [(each.name, each.case is None) for each in found] == [("s", False), ("t", True)]


def test_a_contradiction_names_only_the_parts_to_blame_and_sees_through_other_rules():
    text = """input age: integer input job: boolean derived adult: boolean goal g: boolean
    rule if age >= 18 then adult  rule r if adult and job and age < 16 then g  rule if job then g"""
    (finding,) = findings(text)
    assert finding.problem.message == "rule r can never apply: adult and age < 16 cannot both hold"


def test_dates_are_reasoned_about_by_the_calendar():
    text = "input born: date goal g: boolean rule if true then g rule r override if years(born, 2026-03-01) = 18 and "
    assert kinds(text + "born = 2008-02-29 then not g") == []
    assert kinds(text + "born = 2008-03-02 then not g") == [("contradiction", "r")]


def test_by_first_says_that_the_order_is_meant():
    text = "input x: number input y: boolean goal g: {a, b} by first default b "
    text += "rule r if [x > 5] then g = a rule s if y then g = b"
    assert (kinds(text), kinds(text, order=True)) == ([], [("conflict", "s")])


def test_a_gap_comes_with_only_the_answers_that_make_it():
    text = "input x: number input y: boolean goal g: {a} {} rule if [x < 5] then g = a rule if [x > 5] and y then g = a"
    text = text.replace("[x > 5] and y", "[x > 5] and (y or not y)")
    (gap,) = findings(text.replace("{} ", ""))
    assert (gap.kind, gap.case) == ("gap", {"x": 5})
    assert findings(text.replace("{} ", "default unknown ")) == ()


def test_a_follow_up_that_does_not_apply_can_leave_a_gap():
    (gap,) = findings("input a: boolean input b: boolean when a goal g: boolean rule r if b then g")
    assert (gap.case, gap.problem.hint) == ({"a": False}, "rule r cannot be decided")


def test_evidence_that_is_repeated_counts_twice():
    text = (
        "input x: integer goal g: boolean by noisy_or rule r if [x > 5] then g cf 0.5 rule s if [x >= {}] then g cf 0.5"
    )
    assert (kinds(text.format(6)), kinds(text.format(7))) == ([("subsumed", "s")], [])


def test_unused_declarations_and_variables():
    text = """input spare: boolean let idle = 1 relation lone(a: symbol) relation p(a: symbol, b: symbol)
    relation q(a: symbol) rule r if p(?child, ?parent) and p(?other, _) then q(?child)"""
    found = findings(text)
    assert [each.name for each in found] == ["spare", "idle", "lone", "r", "r"]
    assert found[-1].problem.hint == "write _ for anything"


def test_what_rests_on_facts_or_host_functions_is_listed_and_never_called():
    def score(x: float) -> float:
        raise AssertionError("called")

    text = """input x: number relation p(a: symbol) goal g: boolean goal h: boolean
    rule facts if p(_) then g  rule hosted if score(x) > 1 then h  rule dead if p(_) and [x > 1] [x < 0] then h"""
    report = check(rulewright.loads(text, functions={"score": score}).program)
    assert [(each.kind, each.name) for each in report.findings] == [("contradiction", "dead")]
    assert {"facts", "hosted"} <= {each.name for each in report.unanalysed}


def test_arithmetic_beyond_the_solver_is_listed():
    report = check(rulewright.loads("input x: number goal g: boolean rule r if exp(x) < 0 then g").program)
    assert (report.findings, [each.name for each in report.unanalysed]) == ((), ["g", "r"])


@pytest.mark.parametrize("seed", range(25))
def test_no_case_contradicts_a_proof_whatever_the_arithmetic(seed):
    generated = Generated(seed)
    kb = rulewright.loads(generated.text)
    found = check(kb.program).findings
    dead = {each.name for each in found if each.kind == "never_wins" or "can never apply" in each.problem.message}
    never = {(each.name, each.other) for each in found if each.kind == "never_concluded"}
    for _ in range(60):
        try:
            result = kb.run(generated.case(doubts=0))
        except CaseError:
            continue
        for name in kb.goals:
            assert not dead.intersection(result[name].rules) and (name, str(result[name].value).lower()) not in never
    for gap in (each for each in found if each.kind == "gap"):
        assert kb.run(gap.case)[gap.name].value is None


def test_planted_faults_are_found_in_a_large_table():
    text, faults = planted(lambda chance: ([selectors(leaf) for leaf in leaves(chance, 30 * len(VALUES))], []), 1)
    assert {(each.kind, each.name) for each in findings(text)} == faults


def test_the_command_prints_a_case_that_can_be_run(cli, here):
    (here / "my rules.kb").write_text("""input `the colour`: {"dark red", "it's"} goal g: {a}
    rule if [`the colour` = "dark red"] then g = a""")
    status, output, _ = cli("check", "my rules.kb")
    assert status == 1 and "my rules.kb:1:47: g has no value for some inputs" in output
    arguments = shlex.split(
        next(line for line in output.splitlines() if "to see it" in line).partition("rulewright")[2]
    )
    assert "g is unknown" in cli(*arguments)[1]
    (finding,) = json.loads(cli("check", ".", "--json")[1])["findings"]
    assert (finding["kind"], finding["case"], finding["line"]) == ("gap", {"the colour": "it's"}, 1)
    assert cli("check", "my rules.kb", "--ignore", "gap")[:2] == (0, "1 file checked: no findings\n")


def test_a_broken_file_does_not_stop_the_others(cli, here):
    (here / "bad.kb").write_text("rule if")
    status, output, messages = cli("check", "bad.kb", "loan")
    assert (status, output) == (2, "1 file checked: no findings\n") and "bad.kb:1" in messages


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        ("[> 5] then pay, 10  [> 1] then pay, 20", []),
        ("[> 1] then pay, _  [> 5] then pay, 20", []),
        ("[> 5] then pay, 20  [> 1] then pay, 20", ["decision", "fee"]),
    ],
)
def test_a_row_is_needed_if_any_of_its_conclusions_is(rows, expected):
    kb = rulewright.loads(
        "input x: integer  goal decision: {pay, no} by first default no  goal fee: number by first default 0"
        f"  table t [x] then decision, fee  {rows}"
    )
    found = check(kb.program).findings
    assert [(each.kind, each.attribute) for each in found] == [("subsumed", name) for name in expected]
    assert all(f"is not needed for {each.attribute}" in each.problem.message for each in found)


def test_a_rule_that_counts_twice_is_not_also_called_needless():
    found = findings(HEAD + "goal n: integer by sum  rule r if y then g = a, n = 1  rule s if y then g = a, n = 1")
    assert [(each.name, each.attribute) for each in found if each.kind == "subsumed"] == [("s", "n")]


@pytest.mark.parametrize(
    "statements",
    [
        "rule if [reason = {}] then new_card",
        "let is_gone = [reason = {}] rule if is_gone then new_card",
        "table cards [reason] then new_card [{}] then true",
        'relation why(x: symbol) fact why("lost or stolen") rule if why(?x) and [?x = {}] then new_card',
        "rule when [reason = {}] do set new_card = true",
    ],
)
def test_a_symbol_that_holds_the_word_or_runs_and_is_pointed_out_until_quoted(statements):
    text = f"input reason: symbol goal new_card: boolean {statements}"
    bare, quoted = text.format("lost or stolen"), text.format('"lost or stolen"')
    assert rulewright.loads(bare).run({"reason": "lost or stolen"})["new_card"].value
    assert (kinds(bare), kinds(quoted)) == ([("ambiguous", "lost or stolen")], [])
