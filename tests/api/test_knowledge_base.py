import datetime
import pickle
from decimal import Decimal

import numpy as np
import pandas
import polars
import pyarrow
import pytest

import rulewright
from rulewright import CaseError, FileError, TableError, TableWarning

KB = rulewright.loads("""
    input x: number 0.. input job: {salaried, self_employed} input born: date
    goal band: {low, high} goal big: boolean goal twice: integer goal since: date
    rule small if x < 10 and [job = salaried] then band = low cf 0.5
    rule large if x >= 10 then band = high, big
    rule if true then twice = round(2 * x), since = born
""")
DAY = datetime.date(2020, 1, 2)
COLUMNS = {
    "X": [1.0, 20.0, None],
    "job": ["Salaried", "self employed", None],
    "born": [DAY, None, DAY],
    "band": ["a", "b", "c"],
}


@pytest.mark.parametrize(
    "x", [20, 20.0, "20", " 2e1 ", Decimal(20), np.int32(20), np.float32(20), (20, 1), {"value": 20}]
)
def test_a_value_may_come_in_any_usual_form(x):
    assert KB.run({"x": x})["band"].value == "high"


@pytest.mark.parametrize("x", [None, "", " ", "?", float("nan"), np.nan, pandas.NA])
def test_blank_is_dont_know(x):
    band = KB.run({"x": x, "job": "salaried"})["band"]
    assert (band.value, band.certainty, band.rules, band.needs) == (None, 0, [], ["x"])


@pytest.mark.parametrize(
    ("case", "message"),
    [
        ({"x": -1}, "nearest valid value is 0"),
        ({"x": True}, "must be a number"),
        ({"x": "1,5"}, "must be a number"),
        ({"x": float("inf")}, "beyond the limit"),
        ({"x": 10**400}, "beyond the limit"),
        ({"x": (1, 2)}, "certainty of x"),
        ({"x": 1, "X": 2}, "given twice"),
        ({"job": "salaryed"}, "did you mean salaried"),
        ({"job": ["salaried"]}, "has no value"),
        ({"born": "02/01/2020"}, "year-month-day"),
        ({"x": 1, "job": "salaried", "born": DAY, "jobs": 1}, "no input jobs"),
        ({"band": "low"}, "cannot be given"),
        ([1], "maps the names"),
    ],
)
def test_a_bad_case_is_refused(case, message):
    with pytest.raises(CaseError, match=message):
        KB.run(case)


def test_a_result_is_a_mapping_and_does_not_follow_later_changes_to_the_case():
    case = {"x": 1.0, "job": "salaried", "born": DAY}
    result = KB.run(case)
    case["x"] = 50.0
    assert (list(result), "nothing" in result, result["BAND"].rules) == (KB.goals, False, ["small"])
    assert result.to_dict()["goals"]["since"] == {
        "value": "2020-01-02",
        "certainty": 1,
        "rules": ["twice#1"],
        "needs": [],
    }


@pytest.mark.parametrize(
    ("make", "rows"),
    [
        (pandas.DataFrame, lambda f: polars.from_pandas(f).to_dicts()),
        (polars.DataFrame, polars.DataFrame.to_dicts),
        (pyarrow.table, pyarrow.Table.to_pylist),
    ],
)
def test_a_frame_comes_back_as_the_same_kind(make, rows):
    decided = KB.run_table(make(COLUMNS))
    assert type(decided) is type(make(COLUMNS))
    found = [
        [row[name] for name in ("band_given", "band", "band_certainty", "band_rules", "big", "twice")]
        for row in rows(decided)
    ]
    assert found == [
        ["a", "low", 0.5, "small", False, 2],
        ["b", "high", 1, "large", True, 40],
        ["c", None, None, "", None, None],
    ]
    assert len(KB.run_table(make(COLUMNS)[:0])) == 0


def test_a_pandas_index_is_kept():
    decided = KB.run_table(pandas.DataFrame(COLUMNS, index=[7, 7, 3]))
    assert (decided.index.tolist(), decided["twice"].tolist()[:2]) == ([7, 7, 3], [2, 40])


def test_a_32_bit_float_means_its_digits():
    kb = rulewright.loads("input x: number goal g: boolean rule if x <= 0.1 then g")
    assert kb.run_table({"x": np.array([0.1], dtype=np.float32)})["g"][0]
    assert kb.run({"x": np.float32(0.1)})["g"].value


def test_a_missing_column_is_reported_and_can_be_excused():
    columns = {"x": [1], "jobb": ["salaried"], "born": ["n/a"]}
    with pytest.raises(TableError, match='is it "jobb"'):
        KB.run_table(columns)
    with pytest.warns(TableWarning, match="n/a as missing"):
        assert KB.run_table(columns, unknown=["job"])["band"][0] is None


def test_saving_keeps_the_bytes_and_never_overwrites_a_newer_file(here):
    original = "\ufeff# é\r\ngoal g: boolean\r\n".encode()
    (here / "a.kb").write_bytes(original)
    kb = rulewright.load("a.kb")
    kb.save("b.kb")
    assert (here / "b.kb").read_bytes() == original
    (here / "a.kb").write_text("# edited meanwhile")
    with pytest.raises(FileError, match="has changed"):
        kb.save("a.kb")
    assert (here / "a.kb").read_text() == "# edited meanwhile"


def test_a_knowledge_base_pickles():
    assert pickle.loads(pickle.dumps(KB)).run({"x": 20})["band"].value == "high"


def test_a_misspelt_keyword_is_named():
    with pytest.raises(TableError, match=r"there is no option decimals\n.*did you mean decimal") as raised:
        KB.run_table({"x": [1]}, decimals="comma")
    assert isinstance(raised.value, TypeError)
