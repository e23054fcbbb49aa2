"""`query`, and the other commands with facts."""

import json
import subprocess
import sys

import polars as pl
import pytest

from tests.conftest import ROOT

ROADS = """relation road(from: symbol, to: symbol, km: number)
relation route(from: symbol, to: symbol)
goal total: number
rule if road(?a, ?b, _) then route(?a, ?b)
rule if route(?a, ?b) and road(?b, ?c, _) then route(?a, ?c)
rule if true then total = sum(?km for road(km: ?km))
"""
HOUSEHOLDS, MEMBERS = ROOT / "examples" / "households.csv", ROOT / "examples" / "members.csv"


@pytest.fixture
def roads(here):
    (here / "roads.kb").write_text(ROADS)
    (here / "roads.csv").write_text("from,to,km\na,b,1.5\nb,c,2\n")
    (here / "twice.csv").write_text("from,to,km\na,b,1.5\na,b,1.5\n")
    (here / "blank.csv").write_text("from,to,km\na,,1\nb,c,2\n")


@pytest.mark.parametrize(
    ("arguments", "printed"),
    [
        (["ancestor(?who, cleo)"], "who = abe\nwho = ann\nwho = bob\n"),
        (["ancestor(ann, _)", "--count"], "6\n"),
        (["ancestor(ann, dan)"], "yes\n"),
        (["ancestor(dan, ann)"], "no\n"),
        (["founder"], "name = abe\nname = ann\nname = ben\n"),
        (["cousin(cleo, ?who)", "--json"], '{"count": 1, "answers": [{"who": "cora"}]}\n'),
    ],
)
def test_answers(cli, arguments, printed):
    assert cli("query", "family", *arguments) == (0, printed, "")


def test_a_capital_is_not_a_variable(cli):
    assert cli("query", "family", "ancestor(X, cleo)")[2] == "X was read as a value. For a variable, write ?X.\n"


@pytest.mark.parametrize("kind", ["csv", "parquet", "json", "ndjson"])
def test_facts_come_from_any_table(cli, roads, kind):
    getattr(pl.read_csv("roads.csv").select("km", "to", "from"), f"write_{kind}")(f"own.{kind}")
    assert cli("query", "roads.kb", "route(a, ?to)", "--facts", f"road=own.{kind}")[:2] == (0, "to = b\nto = c\n")


def test_columns_without_headings_go_by_position(cli, roads, here):
    (here / "bare.csv").write_text("a,b,1\nb,c,2\n")
    assert cli("query", "roads.kb", "route(a, c)", "--facts", "road=bare.csv", "--header-row", 0)[1] == "yes\n"


def test_a_blank_leaves_an_absent_fact_unknown(cli, roads):
    status, out, err = cli("query", "roads.kb", "route(a, c)", "--facts", "road=blank.csv")
    assert (status, out) == (0, "unknown\n")
    assert "There may be more" in err
    assert cli("query", "roads.kb", "route(c, a)", "--facts", "road=blank.csv")[1:] == ("no\n", "")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("query roads.kb route", "--empty road"),
        ("run roads.kb", "--facts road=FILE"),
        ("run roads.kb --facts road=twice.csv", "twice.csv:3: road(a, b, 1.5) is repeated"),
        ("run roads.kb --facts road=roads.csv --facts road=roads.csv", "--distinct"),
        ("run roads.kb --facts raod=roads.csv", "did you mean road?"),
        ("run roads.kb --facts roads.csv", "write RELATION=TABLE"),
        ("run roads.kb --facts road=", "does not name a table"),
        ("run roads.kb --set road=a", "road is a relation"),
        ("query roads.kb route(a)", "route has 2 fields, not 1"),
        ("query roads.kb route --empty road --save roads.csv", "already exists"),
        ("query roads.kb route --restore roads.csv", "is not a saved memory"),
        ("query family parent(first,_)", "first is an attribute"),
        ("query loan route", "no relation to query"),
        ("query orders order --set van_space=60 --limit 2", "did not end after 2 firings"),
        *((f"{command} genes", "use rulewright query") for command in ("run", "explain", "consult")),
    ],
)
def test_mistakes(cli, roads, arguments, message):
    status, out, err = cli(*arguments.split())
    assert (status, out) == (2, "")
    assert message in err


def test_the_flags_that_settle_them(cli, roads):
    assert cli("run", "roads.kb", "--empty", "road")[1].startswith("total = 0 ")
    assert cli("run", "roads.kb", "--facts", "road=twice.csv", "--distinct")[1].startswith("total = 1.5 ")


def test_a_halted_run_is_watched_saved_and_continued(cli):
    pattern = "order(id: ?id, state: open)"
    _, out, err = cli("query", "orders", pattern, "--count", "--set", "van_space=30", "--watch", "--save", "day.json")
    assert out == "2\n"
    assert "   + stock(nut, 25)\n   says: Received 15 of nut.\n" in err
    assert err.endswith("   halts\n")
    _, out, _ = cli("query", "orders", pattern, "--set", "van_space=60", "--restore", "day.json", "--json")
    assert json.loads(out) == {"count": 0, "answers": [], "said": ["Order 2 is shipped.", "Order 5 is shipped."]}


def test_each_household_gets_its_own_members(cli):
    status, out, _ = cli("run", "benefit", "--cases", HOUSEHOLDS, "--facts", f"member={MEMBERS}", "--key", "household")
    assert status == 0
    assert pl.read_csv(out.encode())["payment"].to_list()[:6] == [0, 0, 0, 0, 1500, 40]
    assert (
        "household?" in cli("run", "benefit", "--cases", HOUSEHOLDS, f"--facts=member={MEMBERS}", "--key=houshold")[2]
    )


def test_the_households_are_what_their_script_gives(here):
    subprocess.run([sys.executable, ROOT / "examples" / "generate_households.py", here], check=True)
    assert [(here / table.name).read_text() == table.read_text() for table in (HOUSEHOLDS, MEMBERS)] == [True, True]


def test_a_household_is_interviewed(cli):
    typed = "yes\n0\nwhy\nyes\nann\n43\nback\n34\n100\nno\nno\nowning\n"
    status, out, err = cli("consult", "benefit", "--plain", typed=typed)
    assert (status, err) == (0, "")
    assert "trying rule grown_up" in out
    assert "Member 1: How old are they? (years)" in out
    assert "payment = 330 EUR" in out


def test_a_failing_test_says_why_the_fact_is_missing(cli, here):
    (here / "roads.kb").write_text(ROADS + 'test "two legs" given road(a, b, 1) expect route(a, c), not route(a, b)')
    status, out, _ = cli("test", "roads.kb")
    assert status == 1
    assert "there is no road(b, c, _)" in out
    assert "expected not route(a, b), but it holds" in out
