import json
import re

import polars as pl

import rulewright
from rulewright.learners.protocol import find_learner
from tests.conftest import ROOT

PUMPS = ROOT / "examples" / "pumps.csv"
FIRST_ROWS = "".join(PUMPS.read_text().splitlines(keepends=True)[:151])


def test_compare_ranks_on_the_folds_that_learn_uses(cli):
    arguments = ["-", "--target", "action", "--folds", "2", "--json"]
    ranking = json.loads(cli("compare", *arguments, "--with", "id3", "--with", "auto", typed=FIRST_ROWS)[1])["ranking"]
    assert ranking[0]["scores"]["accuracy"] >= ranking[1]["scores"]["accuracy"]
    for each in ranking:
        alone = json.loads(cli("learn", *arguments, "--with", each["learner"], typed=FIRST_ROWS)[1])
        assert alone["accuracy"] == each["scores"]["accuracy"]


def test_compare_plots_and_says_who_cannot_take_part(cli):
    arguments = ["--target", "hours_since_service", "--with", "id3", "--with", "auto", "--folds", "2"]
    status, output, errors = cli("compare", "-", *arguments, typed=FIRST_ROWS)
    assert (status, "Left out id3" in errors, "Always giving the mean" in output) == (0, True, True)
    assert re.search("┤.*1", output)


def test_where_the_score_is_an_error_the_least_comes_first():
    table = {"x": range(60), "y": [x * 1.5 for x in range(60)]}
    ranking = rulewright.compare(table, "y", ["beagle", "auto"], folds=2).ranking
    assert [each.learner for each in ranking] == ["auto", "beagle"]
    assert ranking[0].scores["error"] < ranking[1].scores["error"]


def test_changes_to_a_file_are_shown_and_need_consent(cli, here):
    mine = 'input leak: {none, drip, steady}\ngoal fix: boolean # mine\ntest "dry" given leak = steady expect not fix\n'
    (here / "k.kb").write_text(mine)
    learn = ["learn", PUMPS, "--target", '[action = "replace seal"]', "--goal", "fix", "--with", "id3", "-o", "k.kb"]
    status, _, errors = cli(*learn)
    assert (status, (here / "k.kb").read_text()) == (2, mine)
    for expected in ("+  if [leak = steady]", "The outcome changes in 1", 'The test "dry" would fail', "--yes"):
        assert expected in errors
    assert len(json.loads(cli(*learn, "--json")[1])["changes"]["cases"]) > 100
    assert cli(*learn, "--yes")[0] == 0
    assert set(mine.splitlines()) < set((here / "k.kb").read_text().splitlines())
    output = cli("evaluate", "k.kb", PUMPS, "--cost", "true=10")[1]
    for expected in ("right answer \\ given", "cost: ", "balanced accuracy", "missed"):
        assert expected in output


def test_a_file_that_is_not_a_knowledge_base_is_left_alone(cli, here):
    (here / "t.csv").write_text(FIRST_ROWS)
    assert cli("learn", "t.csv", "--target", "action", "-o", "t.csv", "--yes")[0] == 2
    assert (here / "t.csv").read_text() == FIRST_ROWS


def test_cases_may_come_in_any_format(cli, here):
    frame = pl.read_csv(FIRST_ROWS.encode())
    frame.write_excel("t.xlsx", worksheet="pumps")
    frame.write_parquet("t.parquet")
    ways = [["t.xlsx", "--sheet", "pumps"], ["t.parquet"], ["-"]]
    results = [cli("run", "pumps", "--cases", *way, typed=frame.write_ndjson())[1] for way in ways]
    expected = pl.read_csv(cli("run", "pumps", "--cases", "-", typed=FIRST_ROWS)[1].encode())
    assert [pl.read_csv(result.encode()).equals(expected) for result in results] == [True] * 3


def test_an_option_of_another_learner_names_that_learner(cli):
    status, _, errors = cli("learn", PUMPS, "--target", "action", "--criterion", "entropy")
    assert (status, "pass --with id3" in errors) == (2, True)


def test_prepare_says_what_it_assumed_and_writes_only_csv(cli):
    typed = "Rain log\nday;rain\n1;0,5\n2;1.500\n"
    _, output, errors = cli("prepare", "-", "--lag", "rain", typed=typed)
    assert (output.splitlines()[-1], "for a title" in errors) == ("2;1.500;0,5", True)
    assert "written as CSV" in cli("prepare", "-", "-o", "out.xlsx", typed=typed)[2]


def test_compare_passes_over_specialists_unless_asked(cli, monkeypatch):
    few = {name: find_learner(name) for name in ("id3", "wisard")}
    monkeypatch.setattr("rulewright.api.comparison.usable_learners", lambda note: few)
    arguments = ["compare", "-", "--target", "action", "--folds", "2", "--json"]
    _, output, errors = cli(*arguments, typed=FIRST_ROWS)
    assert len(json.loads(output)["ranking"]) == 1 and "Passed over wisard" in errors
    assert len(json.loads(cli(*arguments, "--all", typed=FIRST_ROWS)[1])["ranking"]) == 2
