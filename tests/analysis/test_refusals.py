"""Rows that the rules refuse, in `test --cases` and `diff --cases`."""

import json

import pytest

import rulewright

WIDE = "input x: integer  input job: {paid, idle, odd}  goal n: number  rule if job <> idle then n = x * 2 "
NARROW = (
    WIDE.replace("integer", "integer 0..").replace(", odd", "").replace("number", "number 0..100") + "require x <> 7 "
)
ROWS = "x,job,n\n1,paid,2\n7,paid,14\n-1,idle,unknown\n2,odd,4\n60,paid,120\n7,idle,unknown\n3,?,unknown\n4,paid,9\n"


@pytest.fixture(autouse=True, params=["", "relation r(a: symbol) fact r(b)"])
def _files(here, request):
    for name, text in {"wide.kb": WIDE + request.param, "narrow.kb": NARROW + request.param, "rows.csv": ROWS}.items():
        (here / name).write_text(text)


def test_a_refused_row_fails_and_the_rest_are_tested(cli, here):
    status, output, _ = cli("test", "narrow.kb", "--cases", "rows.csv", "--json")
    failures = ["".join(test["failures"]) for test in json.loads(output)["tests"]]
    assert status == 1 and [at for at, own in enumerate(failures, 1) if "was refused" in own] == [2, 3, 4, 5, 6]
    assert (failures[0], *failures[6:]) == ("", "", "expected n = 9, but it is 8")
    (here / "rows.csv").write_text("x,job,n\n7,paid,14\n")
    assert "1 test: 0 passed, 1 failed" in cli("test", "narrow.kb", "--cases", "rows.csv")[1]


def test_a_cell_that_cannot_be_read_is_the_same_error_as_in_run(cli, here):
    (here / "rows.csv").write_text("x,job,n\n1,paid,2\nseven,paid,14\n")
    ran, tested = (cli(command, "narrow.kb", "--cases", "rows.csv") for command in ("run", "test"))
    status, output, messages = cli("diff", "narrow.kb", "wide.kb", "--cases", "rows.csv")
    assert ran == tested == (status, output, messages.replace("for narrow.kb, ", "")) and status == 2


def test_a_row_that_one_version_refuses_is_a_change(cli):
    wide, narrow = rulewright.load("wide.kb"), rulewright.load("narrow.kb")
    found = rulewright.diff(wide, narrow, "rows.csv").shifts
    assert [(each.goal, each.old, each.rows) for each in found] == [(None, None, r) for r in [(2, 6), (3,), (4,), (5,)]]
    status, output, _ = cli("diff", "narrow.kb", "wide.kb", "--cases", "rows.csv")
    assert status == 1 and "no longer refused in 2 rows: 2, 6\n  row 2: this case breaks the requirement" in output
    status, output, _ = cli("diff", "narrow.kb", "narrow.kb", "--cases", "rows.csv")
    assert (status, output) == (0, "0 edits; 0 of 8 rows decided differently; 5 refused by both\n")
