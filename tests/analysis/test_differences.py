import json

import pytest

import rulewright
from rulewright.api.changes import diff

LOAN = rulewright.load("loan")
TABLE = "input x: integer goal g: {a, b, c} table t [x] then g [1] then a [2] then b [3] then c"


def edits(old, new):
    return [(each.verb, each.kind, each.name) for each in diff(rulewright.loads(old), rulewright.loads(new)).edits]


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("[3] then c", "[3]\n then c # a comment", []),
        ("[2] then b", "[0] then c [2] then b", [("added", "rule", "t_row_2")]),
        ("[2] then b", "[2] then c", [("changed", "rule", "t_row_2")]),
        ("[1] then a [2] then b [3] then c", "[2] then b [3] then c [1] then a", [("moved", "rule", "t_row_3")]),
        ("[1] then a ", "", [("removed", "rule", "t_row_1")]),
        ("[3] then c", "rule last if [x = 3] then g = c", [("renamed", "rule", "last")]),
        ("x: integer", "x: integer 0..", [("changed", "input", "x")]),
    ],
)
def test_edits_ignore_layout_and_shifted_row_numbers(old, new, expected):
    assert edits(TABLE, TABLE.replace(old, new)) == expected


def test_a_moved_threshold_shows_as_a_case_that_both_versions_run():
    stricter = rulewright.loads(LOAN.text.replace("burden <= 0.35", "burden <= 0.349"))
    found = diff(LOAN, stricter)
    assert ("approve", "refer") in {(each.old.value, each.new.value) for each in found.differences}
    for each in found.differences:
        assert [kb.run(each.case)[each.goal].value for kb in (LOAN, stricter)] == [each.old.value, each.new.value]


def test_a_rewording_is_proved_to_change_nothing():
    found = diff(LOAN, rulewright.loads(LOAN.text.replace("[age < 18]", "not (age >= 18)")))
    assert (len(found.edits), found.changes_behaviour, found.unanalysed) == (1, False, {})


@pytest.mark.parametrize(
    ("old", "new", "case"),
    [
        ("integer 0..9", "integer 0..8", {"x": 9}),
        ("integer 0..1", "number 0..1", {"x": 0.5}),
        ("{a, b}", "{b, c, a}", {"x": "c"}),
        ("many {a, b}", "many {b}", {"x": ["a"]}),
    ],
)
def test_a_change_of_type_shows_as_a_refusal(old, new, case):
    text = "input x: {} goal g: boolean rule if [x = unknown] then g"
    (found,) = diff(rulewright.loads(text.format(old)), rulewright.loads(text.format(new))).differences
    assert found.goal is None and bool(found.old.refusal) != bool(found.new.refusal)
    assert found.case == case or "a" in found.case["x"]


def test_types_with_nothing_in_common_are_not_called_the_same():
    text = "input x: {} goal g: boolean rule if [x = unknown] then g"
    found = diff(rulewright.loads(text.format("date")), rulewright.loads(text.format("boolean")))
    assert "the type of x has changed" in found.unanalysed["g"]


def test_where_facts_are_involved_the_tests_are_tried():
    benefit = rulewright.load("benefit")
    found = diff(benefit, rulewright.loads(benefit.text.replace("allowance = 250", "allowance = 260")))
    first = found.differences[0]
    assert (first.test, first.old.value, first.new.value) == ("a lone parent who rents", 1050, 1070)
    assert "payment" in found.unanalysed


def test_the_command_groups_a_tables_rows_by_how_they_change(cli, here):
    (here / "old.kb").write_text(TABLE)
    (here / "new.kb").write_text(TABLE.replace("{a, b, c}", "{c, b, a}").replace("[2] then b", "[2, 4] then c"))
    (here / "cases.csv").write_text("x\n1\n2\n3\n2\n4\n5\n")
    status, output, _ = cli("diff", "old.kb", "new.kb", "--cases", "cases.csv")
    assert status == 1 and output.splitlines()[-3:] == [
        "g: b -> c in 2 rows: 2, 4",
        "g: unknown -> c in 1 row: 5",
        "2 edits; 3 of 6 rows decided differently",
    ]
    found = json.loads(cli("diff", "old.kb", "new.kb", "--json")[1])["differences"]
    assert sorted((each["case"]["x"], each["new"]["value"]) for each in found) == [(2, "c"), (4, "c")]
    assert cli("diff", "old.kb", "old.kb")[:2] == (0, "0 edits; the same answers in every case\n")


def test_rules_that_compete_only_in_a_later_conclusion_are_seen_to_move():
    head = "input x: integer  goal g: boolean  goal n: number "
    first, second = "rule r if x > 1 then g, n = 1 ", "rule q if x > 0 then n = 2 "
    found = diff(rulewright.loads(head + first + second), rulewright.loads(head + second + first))
    assert [each.verb for each in found.edits] == ["moved"]
    assert [(each.goal, each.old.value, each.new.value) for each in found.differences] == [("n", 1, 2)]


def test_moving_an_include_moves_its_rules(here):
    (here / "base.kb").write_text("input x: integer  goal n: number  rule general if x > 0 then n = 1")
    (here / "old.kb").write_text('include "base.kb"  rule special if x > 5 then n = 2')
    (here / "new.kb").write_text('rule special if x > 5 then n = 2  include "base.kb"')
    found = diff(rulewright.load("old.kb"), rulewright.load("new.kb"))
    assert [each.verb for each in found.edits] == ["moved"]
    assert [(each.old.value, each.new.value) for each in found.differences] == [(1, 2)]


@pytest.mark.parametrize("many", ["", "many"])
def test_a_synonym_that_goes_or_moves_is_not_said_to_change_nothing(many):
    def version(values):
        return rulewright.loads(f"input job: {many} {values}  goal ok: boolean  rule if [job = paid] then ok")

    old = version("{paid also staff, idle}")
    (gone,) = diff(old, version("{paid, idle}")).differences
    assert gone.old.refusal is None and 'no value "staff"' in gone.new.refusal
    (moved,) = diff(old, version("{paid, idle also staff}")).differences
    assert (moved.case, moved.old.value, moved.new.value) == ({"job": ["staff"] if many else "staff"}, True, False)
    same = diff(old, version("{Paid also Staff, idle}"))
    assert not (same.differences or same.unanalysed)


def test_rows_are_not_said_to_agree_about_a_goal_that_one_version_lacks(cli, here):
    for goal in ("fee", "price"):
        (here / f"{goal}.kb").write_text(f"input x: integer  goal {goal}: number  rule if x > 1 then {goal} = 5")
    (here / "rows.csv").write_text("x\n2\n")
    status, output, _ = cli("diff", "fee.kb", "price.kb", "--cases", "rows.csv")
    assert (status, output.endswith("0 of 1 row decided differently, for the goals that both have\n")) == (1, True)


@pytest.mark.parametrize(
    ("more", "last"),
    [
        ("rule r if job = paid and age = 4711 then ok", "  for --set age=4711 --set job=staff"),
        ("rule r if age > 1 then ok  require job = paid or age <> 4711", "  for --set age=4711 --set job=staff"),
        ("rule r if age > 1 then ok", "1 edit; the same answers in every case"),
        (
            'relation at(n: integer)  rule r if job = paid and at(3) then ok  test "t" given at(3) expect not ok',
            "ok: true (r) -> false (default)",
        ),
    ],
)
def test_a_moved_synonym_comes_with_the_other_answers_that_show_it(cli, here, more, last):
    for name, values in {"old.kb": "paid also staff, idle", "new.kb": "paid, idle also staff"}.items():
        (here / name).write_text(f"input job: {{{values}}}  input age: integer  goal ok: boolean  {more}")
    status, output, _ = cli("diff", "old.kb", "new.kb")
    assert last in output.splitlines() and status == ("same" not in last)


def test_a_value_that_wins_by_votes_against_the_others_is_not_called_the_default(cli, here):
    old = "input x: boolean  goal g: {a, b} by vote default a  rule r if x then g = a weight 1"
    (here / "old.kb").write_text(old.replace("if x", "if false"))
    (here / "new.kb").write_text(old.replace("weight 1", "weight -1"))
    assert "g: a (default) -> b (votes against other values)" in cli("diff", "old.kb", "new.kb")[1]
    for command in ("run", "explain"):
        voted, unvoted = (cli(command, "new.kb", "--set", f"x={x}")[1] for x in ("true", "false"))
        assert "by the votes against other values" in voted and "by default" in unvoted
