import random

import numpy as np
import polars as pl
import pytest

import rulewright
from rulewright import LearnerError
from rulewright.learners.bacon.laws import fitted
from tests.conftest import ROOT
from tests.support.planted.measurements import problem


def readings(law, count=40, noise=0.005, seed=0, **ranges):
    chance = random.Random(seed)
    rows = [{name: round(chance.uniform(*ends), 3) for name, ends in ranges.items()} for _ in range(count)]
    return [row | {"y": law(**row) * (1 + chance.gauss(0, noise))} for row in rows]


def bacon(table, target=None, **options):
    return rulewright.learn(table, target, "bacon", **{"folds": 0} | options)


def test_keplers_third_law_among_all_the_columns():
    planets = pl.read_csv(ROOT / "examples" / "planets.csv").to_dicts()
    planets[4]["day"] = 999.99
    planets.append(dict(zip(planets[0], ["Trogstar Beta", 2.22, 680.0, 77.22, 16.48, 444.44, 4], strict=True)))
    kb = bacon(planets)
    assert "let term = year * year / (distance * distance * distance)\n" in kb.text
    assert kb.report.scores["obeying"] == 1
    assert [kb.run({"year": y, "distance": 1})["obeys_law"].value for y in (1.02, 1.03)] == [True, False]
    assert kb.run({"year": 680, "distance": 71.22})["obeys_law"].value is False
    assert kb.run({"year": 680})["obeys_law"].value is None
    assert bacon(planets, "distance").run({"year": 8})["distance"].value == pytest.approx(4, rel=0.01)


LAWS = {
    "Ohm": (lambda v, r, other: v / r, {"v": (1, 12), "r": (10, 100), "other": (1, 9)}),
    "Ohm, with the cell's resistance": (lambda v, r: v / (r + 4), {"v": (1, 12), "r": (1, 20)}),
    "ideal gas": (lambda n, t, v: 8.314 * n * t / v, {"n": (1, 5), "t": (250, 400), "v": (0.01, 0.1)}),
    "ideal gas in Celsius": (lambda n, t, v: 8.314 * n * (t + 273) / v, {"n": (1, 5), "t": (-50, 150), "v": (1, 9)}),
    "pendulum": (lambda length, mass: 2.006 * length**0.5, {"length": (0.1, 3), "mass": (1, 9)}),
    "Fahrenheit": (lambda c: 1.8 * c + 32, {"c": (-40, 100)}),
    "falling from a height": (lambda t, other: 500 - 4.9 * t * t, {"t": (0, 9), "other": (-5, 5)}),
    "a negative square root": (lambda a, other: -2 * a**0.5, {"a": (1, 50), "other": (1, 9)}),
    "a negative cube root": (lambda a, b: -3 * (a / b) ** (1 / 3), {"a": (1, 50), "b": (1, 9)}),
    "attraction": (lambda q, r: -9 * q / r**2, {"q": (-5, 5), "r": (1, 4)}),
}


@pytest.mark.parametrize("name", LAWS)
def test_laws_from_noisy_readings(name):
    law, ranges = LAWS[name]
    table, unseen = readings(law, **ranges), readings(law, 20, noise=0, seed=1, **ranges)
    answers = [row["y"] for row in bacon(table, "y").run_table(unseen)]
    assert answers == pytest.approx([row["y"] for row in unseen], rel=0.02, abs=0.005 * max(map(abs, answers)))
    check = bacon(table)
    assert all(row["obeys_law"] for row in check.run_table(unseen))
    assert sum(row["obeys_law"] for row in check.run_table([row | {"y": row["y"] * 2} for row in unseen])) < 3


@pytest.mark.parametrize("seed", range(1, 4))
def test_a_planted_law_under_other_names(seed):
    planted = problem(seed)
    assert planted.is_solved_by(planted.learn("bacon"))


def test_slips_and_blanks_do_not_hide_a_law_and_held_out_rows_show_them():
    table = readings(LAWS["Ohm"][0], 100, **LAWS["Ohm"][1])
    table[3]["y"], table[9]["v"], table[20]["r"] = 1000, None, 0
    assert bacon(table, folds=2).report.scores["obeying"] == 0.97


@pytest.mark.parametrize("rows", [8, 60])
def test_unrelated_columns_have_no_law(rows):
    table = readings(lambda **_: 100, rows, a=(1, 9), b=(1, 9), c=(99, 101), d=(1, 99))
    with pytest.raises(LearnerError, match=r"(?s)no law holds.*--with auto"):
        bacon(table)


def test_too_much_noise_names_the_tolerance_that_it_would_take():
    table = readings(LAWS["Ohm"][0], noise=0.06, **LAWS["Ohm"][1])
    with pytest.raises(LearnerError, match="raise --tolerance"):
        bacon(table, "y")
    assert "* v / r" in bacon(table, "y", tolerance=0.2).text.replace("= v / r", "= 1 * v / r")


def test_too_little_to_go_on():
    with pytest.raises(LearnerError, match="two columns of numbers"):
        bacon({"x": [1, 2, 3, 4], "y": list("abab")})


@pytest.mark.parametrize(("target", "scored"), [("y", "a guess of the mean"), (None, "not obeying")])
def test_rows_that_a_law_cannot_reach_are_named_as_a_cause_of_its_score(target, scored):
    rows = readings(lambda v, r: v / r, v=(1, 12), r=(10, 100))
    assert "says nothing" not in " ".join(bacon(rows, target).report.notes)
    rows[3]["v"] = None
    (note,) = (note for note in bacon(rows, target).report.notes if "says nothing of 1 row" in note)
    assert scored in note


def test_a_law_with_a_division_passes_check():
    table = {"a": [2, 3, 5, 7, 11, 13], "b": [5, 1, 8, 2, 4, 10]}
    table["y"] = [a / b for a, b in zip(*table.values(), strict=True)]
    kb = rulewright.learn(table, "y", "bacon", folds=0)
    assert not kb.check().findings and kb.run({"a": 1, "b": 0})["y"].value is None


@pytest.mark.filterwarnings("error")
def test_readings_whose_squares_vanish_raise_no_warning():
    tiny = np.array([[3, 1e-200], [1, 4e-200], [4, 2e-200], [2, 9e-200], [7, 5e-200], [5, 6e-200]])
    assert fitted(np.array([1, 0]), 1, tiny).slope == 0
