import json

import pytest

import rulewright

TRAINS = """
relation car(length: {short, long})
goal direction: {east, west} default west
rule eastbound if car(length: short) then direction = east
"""
CARS = "train,length,direction\nt1,short,east\nt1,long,east\nt2,long,east\nt3,long,west\n"


@pytest.fixture
def trains(here):
    (here / "trains.kb").write_text(TRAINS)
    (here / "cars.csv").write_text(CARS)


def test_each_case_is_scored_with_its_own_facts(cli, here, trains):
    (here / "trains.csv").write_text("train,direction\nt1,east\nt1,east\nt2,east\nt3,west\n")
    score = json.loads(cli("evaluate", "trains.kb", "trains.csv", "--facts=car=cars.csv", "--key=train", "--json")[1])
    assert (score["rows"], score["right"], [miss["line"] for miss in score["missed"]]) == (4, 3, [4])
    status, _, errors = cli("evaluate", "trains.kb", "trains.csv")
    assert (status, "--facts" in errors) == (2, True)


def test_a_table_of_parts_counts_each_case_once(cli, here, trains):
    score = rulewright.loads(TRAINS).evaluate("cars.csv", facts={"car": "cars.csv"}, key="train")
    assert (score.rows, score.right) == (3, 2)
    (here / "cars.csv").write_text(CARS + "t3,short,east\n")
    status, _, errors = cli("evaluate", "trains.kb", "cars.csv", "--facts", "car=cars.csv", "--key", "train")
    assert (status, "cars.csv:6" in errors, "another answer" in errors) == (2, True, True)


def test_an_answer_that_won_by_votes_against_the_others_is_not_called_the_default(cli, here):
    text = "input x: boolean goal y: {a, b} by vote default a rule against if x then y = a weight -1"
    (here / "k.kb").write_text(text)
    output = cli("evaluate", "k.kb", "-", typed="x,y\ntrue,a\n")[1]
    assert (output.count("(no vote in favour)"), "default" in output) == (2, False)


def test_an_answer_that_a_production_set_is_credited_to_it():
    kb = rulewright.loads("input x: boolean goal y: {a, b} default a rule flip when x do set y = b")
    score = kb.evaluate({"x": [True, False], "y": ["b", "b"]})
    assert [(each.name, each.rows, each.right) for each in score.by_rule] == [("flip", 1, 1), ("(default)", 1, 0)]
