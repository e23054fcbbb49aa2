"""SEED and LEAF."""

import random

import pytest

import rulewright
from rulewright import CaseError, TableError
from rulewright.api.forecasting import forecast, shifted, split
from rulewright.cli import main

RULES = """\
input wet: boolean
input dull: boolean
goal rain: boolean skip unknown

table signatures [wet | dull] then rain
  [true  | true ] then true cf 0.8189 evidence 38/46
  [true  | false] then true cf 0.5659 evidence 8/14
  [false | _    ] then false cf 0.8558 evidence 38/44
"""
DAYS = {"wet": [False, True, True], "dull": [True, False, True], "rain": [False, False, True]}


@pytest.fixture
def stages(cli, monkeypatch):
    monkeypatch.setattr(main, "COMMANDS", (*main.COMMANDS, "prepare", "forecast"))
    return cli


def test_lag_and_lead():
    assert shifted({"x": [1, 2, 3]}, lag=["X"], lead=["x"], steps=2).to_dict(as_series=False) == {
        "x": [1, 2, 3],
        "last_x": [None, 1, 2],
        "last_x_2": [None, None, 1],
        "next_x": [2, 3, None],
        "next_x_2": [3, None, None],
    }


def test_a_split_loses_no_row_and_keeps_their_order():
    table = {"x": list(range(10))}
    training, test = (part["x"].to_list() for part in split(table, 0.3, seed=1))
    assert (len(test), sorted(training + test), sorted(training)) == (3, table["x"], training)
    assert split(table, 0.3, seed=None)[1]["x"].to_list() == [7, 8, 9] != test


@pytest.mark.parametrize(
    ("work", "message"),
    [
        (lambda: shifted({"x": [1, 2], "last_x": [0, 1]}, lag=["x"]), "already a column last_x"),
        (lambda: shifted({"rain": [1, 2]}, lag=["rian"]), "did you mean rain"),
        (lambda: shifted({"x": [1, 2]}, lag=["x"], steps=2), "cannot look 2 steps along 2 rows"),
        (lambda: split({"x": [1, 2]}, 30), "give a fraction"),
    ],
)
def test_what_cannot_be_prepared(work, message):
    with pytest.raises(TableError, match=message):
        work()


def test_forecasts_come_in_rank_order_with_small_cells_flagged():
    ranked = forecast(rulewright.loads(RULES), DAYS)
    assert ranked.select("rank", "row", "rain", "estimate", "rows", "few_rows", "right").rows() == [
        (1, 3, True, 0.8189, 46, False, True),
        (2, 2, True, 0.5659, 14, True, False),
        (3, 1, False, 0.1442, 44, False, True),
    ]
    assert forecast(rulewright.loads(RULES), DAYS, value="false")["row"].to_list() == [1, 2, 3]


def test_amounts_are_ranked_by_size_and_unknowns_come_last():
    kb = rulewright.loads("input x: number goal y: number rule if true then y = 2 * x")
    assert forecast(kb, {"x": [1, None, 5]})["estimate"].to_list() == [10, 2, None]
    with pytest.raises(CaseError, match="x is not a goal"):
        forecast(kb, {"x": [1]}, goal="x")


def test_from_a_series_to_forecasts_on_the_command_line(stages, here):
    chance, levels = random.Random(0), [0.0]
    for _ in range(299):
        levels.append(round(0.9 * levels[-1] + chance.gauss(0, 1), 2))
    (here / "river.csv").write_text("level\n" + "\n".join(map(str, levels)))
    prepare = ("prepare", "river.csv", "--lag", "level", "--lead", "level", "-o", "a.csv", "--test", "b.csv", "--last")
    assert stages(*prepare)[0] == 0
    assert stages("learn", "a.csv", "--target", "next_level > 0", "--with", "beagle", "-o", "river.kb")[0] == 0
    status, output, _ = stages("forecast", "river.kb", "b.csv")
    lines = output.splitlines()
    assert (status, len(lines)) == (0, 91)
    assert lines[0] == "rank,row,next_level_over_0,estimate,rows,few_rows,level,last_level,next_level"
    assert float(lines[1].split(",")[3]) > 0.8 > 0.2 > float(lines[-1].split(",")[3])

    status, _, messages = stages(*prepare)
    assert status == 2
    assert "pass --yes to overwrite it" in messages


def test_the_success_rate_is_given_apart_for_forecasts_not_flagged(stages, here):
    (here / "rain.kb").write_text(RULES)
    (here / "days.csv").write_text("wet,dull,rain\nno,yes,no\nyes,no,no\nyes,yes,yes\n")
    messages = stages("forecast", "rain.kb", "days.csv")[2]
    assert "Right in 2 of 3, 66.7%, among all forecasts." in messages
    assert "Right in 2 of 2, 100.0%, among those not flagged." in messages
