import itertools

import pytest

import rulewright
from rulewright import KnowledgeError
from rulewright.errors import Source
from rulewright.language.parser import parse
from rulewright.language.printer import render_file

DECLARATIONS = """\
input zone: {home, europe, far_away}
input mass: number 0..
input urgent: boolean
goal carrier: {post, courier, freight}
goal fee: number
"""
TABLE = """\
table shipping
  [zone         | mass  | urgent] then carrier,        fee
  [_            | > 30  | _     ] then freight,        mass * 2 because "too heavy to lift"
  [home, europe | 0..<2 | false ] then post cf 0.9,    4        evidence 9/10
  [<> home      | _     | true  ] then courier,        _
  [_            | _     | _     ] then courier cf 0.5, 12
"""
RULES = """\
rule shipping_row_1 if [mass > 30] then carrier = freight, fee = mass * 2
rule shipping_row_2 if [zone = home, europe] [mass = 0..<2] [urgent = false] then carrier = post cf 0.9, fee = 4
rule shipping_row_3 if [zone <> home] [urgent = true] then carrier = courier
rule shipping_row_4 if true then carrier = courier cf 0.5, fee = 12
"""


def test_a_table_answers_as_its_rules_do():
    table, rules = (rulewright.loads(DECLARATIONS + text) for text in (TABLE, RULES))
    cases = itertools.product(["home", "europe", "far away", None], [1, 2, 31, None], [True, False, None])
    rows = [dict(zip(table.inputs, case, strict=True)) for case in cases]
    assert table.run_table(rows) == rules.run_table(rows)


def test_a_row_is_explained_by_its_name_and_its_reason():
    how = str(rulewright.loads(DECLARATIONS + TABLE).run({"mass": 40}).how("carrier"))
    assert "shipping_row_1" in how
    assert "too heavy to lift" in how


def test_layout_means_nothing_and_printing_aligns_the_columns():
    assert render_file(parse(Source("", " ".join(TABLE.split())))) == TABLE


def test_wide_characters_are_aligned_as_they_appear():
    text = "table t\n  [名前 | b] then c\n  [x    | 1] then 2\n"
    assert render_file(parse(Source("", text))) == text


def test_an_override_table_comes_before_earlier_rules():
    kb = rulewright.loads(DECLARATIONS + TABLE + "table strike override [zone] then carrier [home] then post")
    assert kb.run({"zone": "home", "mass": 40})["carrier"].value == "post"


@pytest.mark.parametrize(
    ("row", "line", "message"),
    [
        ("[home | 1] then post, 1", 8, "this row has 2 cells, but the table has 3"),
        ("[home | 1 | true | 2] then post, 1", 8, "this row has 4 cells"),
        ("[home | 1 true] then post, 1", 8, 'expected ",", "..", "..<", "]" or "|"'),
        ("[home | | true] then post, 1", 8, "write _ where any value will do"),
        ("[home | - | true] then post, 1", 8, "write _ where any value will do"),
        ("[home | 1 | ] then post, 1", 8, "write _ where any value will do"),
        ("[home | 1 or 2] then post, 1", 8, "put a comma between values"),
        ("[home, _ | 1 | true] then post, 1", 8, "_ stands alone"),
        ("[home | 1,000 | true] then post, 1", 8, "could be one number or two"),
        ("[home | 1 | true] then post", 8, "this row has 1 outcome, but the table has 2"),
        ("[home | 1 | true] then post,", 9, "the row above this one lacks an outcome"),
        ("[home | 1 | true] then _, _", 8, "concludes nothing"),
        ("[home | 1 | true] then post, _ cf 0.5", 8, "takes no cf"),
        ("[home | 1 | true] post, 1", 8, "expected then"),
        ("[hom | 1 | true] then post, 1", 8, "did you mean home?"),
        ("[home | 1 | true] then 1, post", 8, 'carrier has no value "1"'),
    ],
)
def test_a_slip_is_located(row, line, message):
    text = f"{DECLARATIONS}table t\n[zone | mass | urgent] then carrier, fee\n{row}\n[_ | _ | _] then post, 2"
    with pytest.raises(KnowledgeError) as raised:
        rulewright.loads(text)
    assert message in str(raised.value)
    assert [problem.place.line for problem in raised.value.problems] == [line]


def test_a_misspelt_heading_is_reported_once():
    with pytest.raises(KnowledgeError, match="did you mean zone") as raised:
        rulewright.loads(DECLARATIONS + TABLE.replace("zone", "zoen"))
    assert len(raised.value.problems) == 1
