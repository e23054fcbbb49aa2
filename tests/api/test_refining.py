"""`refine`, from Python and from the command line. All the rows are generated."""

import json

import polars as pl
import pytest

import rulewright
from benchmarks import mistakes as m
from rulewright.api.refining import refine
from tests.conftest import ROOT

LOAN = rulewright.load("loan")
SHIPPING = rulewright.load(ROOT / "benchmarks" / "programs" / "shipping.kb")


def spoilt(knowledge, *pairs):
    text = knowledge.text
    for right, wrong in pairs:
        assert right in text
        text = text.replace(right, wrong, 1)
    return rulewright.loads(text)


@pytest.fixture(scope="module")
def loans():
    return m.cases(LOAN, "decision", 500, 0, m.LOAN)


def test_two_mistakes_in_the_loan_policy_are_repaired_to_the_letter(loans):
    faulty = spoilt(LOAN, ("burden <= 0.35", "burden <= 0.2"), ("[job = salaried, retired]", "[job = salaried]"))
    found = refine(faulty, loans)
    assert found.knowledge.text == LOAN.text
    assert (found.wrong_before, found.wrong_after) == (len(faulty.evaluate(loans).missed), 0)
    assert sum(len(edit.effect.fixed) - len(edit.effect.broken) for edit in found.edits) == found.wrong_before
    assert {case.row for case in found.effect.fixed} == {miss.row for miss in faulty.evaluate(loans).missed}
    half = found.only(found.edits[1:])
    assert half.wrong_after == len(half.knowledge.evaluate(loans).missed) > 0


def test_a_moved_threshold_is_moved_back_through_noise_and_the_noise_is_left():
    noisy = m.cases(LOAN, "decision", 500, 1, m.LOAN, noise=0.08)
    found = refine(spoilt(LOAN, ("[amount > 100000]", "[amount > 40000]")), noisy)
    assert found.knowledge.text == LOAN.text
    assert found.wrong_after > 20


@pytest.mark.parametrize(
    ("right", "wrong"),
    [
        ("heavy_limit = 30", "heavy_limit = 45"),
        ("if fragile then care = 2", "if fragile then care = 1"),
        ("[2..3 | europe     |", "[2..3 | near       |"),
        ("| _     ] then special", "| _     ] then freight"),
        ("default post", "default special"),
    ],
)
def test_constants_derived_attributes_tables_and_defaults_are_repaired(right, wrong):
    assert (
        refine(spoilt(SHIPPING, (right, wrong)), m.cases(SHIPPING, "carrier", 500, 0)).knowledge.text == SHIPPING.text
    )


def test_an_amount_is_solved_for():
    rows = m.cases(LOAN, "rate", 300, 0, m.LOAN)
    assert refine(spoilt(LOAN, ("0.1 * (term", "0.37 * (term")), rows).knowledge.text == LOAN.text


SMALL = "input n: integer 0..99\ninput flag: boolean\ngoal g: {a, b, c} default c\n"


@pytest.mark.parametrize(
    ("right", "wrong", "operators"),
    [
        (
            "rule if flag then g = a rule if n > 50 then g = b",
            "rule if n > 50 then g = b rule if flag then g = a",
            ["move a rule"],
        ),
        ("rule if flag then g = a rule if n >= 70 then g = b", "rule if flag then g = a", ["add a rule"]),
        ("rule if flag then g = a", "rule if n > 60 then g = b rule if flag then g = a", ["remove a rule"]),
        ("rule if n > 50 and flag then g = b", "rule if n > 50 then g = b", ["add a condition"]),
        ("rule if n < 80 and not (flag and n > 30) then g = b", "rule if n < 80 then g = b", ["add an exception"]),
        ("rule if n >= 50 then g = b", "rule if n >= 50 and flag then g = b", ["drop a condition"]),
    ],
)
def test_rules_and_conditions_come_and_go(right, wrong, operators):
    found = refine(rulewright.loads(SMALL + wrong), m.cases(rulewright.loads(SMALL + right), "g", 400, 0))
    assert ([edit.operator for edit in found.edits], found.wrong_after) == (operators, 0)


def test_rules_beside_relations_are_refined():
    text = "relation vip(n: integer) fact vip(3)\n" + SMALL + "rule if vip(n) then g = a rule if n > 50 then g = b"
    truth = rulewright.loads(text)
    assert refine(spoilt(truth, ("50", "20")), m.cases(truth, "g", 200, 0)).knowledge.text == text


def test_a_large_table_is_searched_in_part_and_counted_in_full():
    truth = rulewright.loads(SMALL + "rule if n > 50 and flag then g = b")
    rows = m.cases(truth, "g", 30_000, 0, noise=0.02)
    found = refine(spoilt(truth, ("50", "58")), rows)
    assert (found.knowledge.text, found.rows, found.wrong_after) == (
        truth.text,
        30_000,
        m.disagreement(truth, "g", rows),
    )


BELIEF = 'rule big if n > 20 then g = b # why\ntest "old belief" given n = 30 expect g = b\n'
FAULTY = (SMALL + BELIEF).replace("\n", "\r\n")


@pytest.fixture
def files(here):
    (here / "p.kb").write_bytes(FAULTY.encode())
    pl.DataFrame({"n": range(100), "g": ["b" if n > 50 else "c" for n in range(100)]}).write_csv(here / "t.csv")
    return here / "p.kb"


def test_the_command_shows_the_edit_and_the_broken_test_and_changes_nothing(cli, files):
    status, out, messages = cli("refine", "p.kb", "t.csv")
    assert status == 0
    assert all(words in out for words in ("change n > 20 to n > 50", "fixes 30 rows", 'test "old belief" would fail'))
    assert "Nothing was changed" in messages
    assert files.read_bytes() == FAULTY.encode()


def test_yes_changes_only_the_threshold(cli, files):
    status, out, messages = cli("refine", "p.kb", "t.csv", "--yes", "--json")
    report = json.loads(out)
    assert (status, report["wrong_after"], report["broken_tests"], len(report["edits"][0]["fixed"])) == (
        0,
        0,
        ["old belief"],
        30,
    )
    assert "old belief" in messages
    assert files.read_bytes() == FAULTY.replace("20", "50").encode()


def test_another_file_is_made_but_not_replaced(cli, files, here):
    assert cli("refine", "p.kb", "t.csv", "-o", "new.kb")[0] == 0
    assert "n > 50" in (here / "new.kb").read_text()
    (here / "new.kb").write_text("# mine")
    assert cli("refine", "p.kb", "t.csv", "-o", "new.kb")[0] == 2
    assert (here / "new.kb").read_text() == "# mine"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("loan", "t.csv", "--yes"), "bundled"),
        (("loan", "t.csv"), "no column holds"),
        (("p.kb", "t.csv", "--only", 3), "no edit 3"),
    ],
)
def test_bad_input_is_explained(cli, files, arguments, message):
    status, _, messages = cli("refine", *arguments)
    assert (status, message in messages) == (2, True)


def test_an_edit_names_the_other_goals_that_it_alters(cli, here):
    (here / "k.kb").write_text(
        "input x: integer  input y: boolean  goal size: {small, big} default small  goal fee: number default 1\n"
        "goal same: boolean  rule if x > 3 and y then same\n"
        "table t [x] then size, fee [>= 80] then big, 5\n"
    )
    (here / "rows.csv").write_text("x,size\n" + "".join(f"{x},{'big' if x >= 60 else 'small'}\n" for x in range(100)))
    _, output, messages = cli("refine", "k.kb", "rows.csv")
    assert "It fixes 20 rows and breaks none. It also alters fee in 20 rows." in output
    assert "Changes to same may go uncounted, as the rows lack y." in messages
    report = json.loads(cli("refine", "k.kb", "rows.csv", "--json")[1])
    assert report["edits"][0]["other_goals"] == report["other_goals"] == [{"goal": "fee", "rows": 20}]
    correction = rulewright.Correction(rulewright.load("k.kb"), {"x": 70}, "size", "big", "rows.csv")
    remedies = [remedy for suspect in correction.suspects() for remedy in correction.remedies(suspect)]
    moved = next(remedy for remedy in remedies if "[>= 70]" in remedy.text)
    assert (moved.also, [vars(each) for each in moved.effect.other_goals]) == (
        ("fee is 5",),
        [{"goal": "fee", "rows": 10}],
    )


def test_a_missing_condition_is_found_among_many_inputs():
    text = "".join(f"input x{at}: boolean " for at in range(70)) + "goal g: boolean rule r if x0 and x65 then g"
    rows = m.cases(rulewright.loads(text), "g", 200, 0)
    assert refine(rulewright.loads(text.replace(" and x65", "")), rows, most=1).wrong_after == 0


@pytest.mark.parametrize(("tests", "edits"), [(0, 1), (4, 0)])
def test_an_edit_must_pay_for_the_tests_that_it_breaks(tests, edits):
    text = "input n: integer goal g: boolean rule r if n >= 55 then g "
    text += "".join(f'test "{n}" given n = {n} expect g = false ' for n in range(50, 50 + tests))
    rows = {"n": list(range(100)), "g": [n >= 50 for n in range(100)]}
    assert len(refine(rulewright.loads(text), rows).edits) == edits


def test_a_threshold_is_moved_in_a_rule_that_also_has_a_pattern():
    text = "input n: integer relation open(day: symbol) fact open(mon) goal g: boolean "
    text += "rule r if open(mon) and n >= 70 then g"
    found = refine(rulewright.loads(text), {"n": list(range(100)), "g": [n >= 50 for n in range(100)]})
    assert found.knowledge.text == text.replace("70", "50")
