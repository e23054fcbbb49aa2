"""What the checker makes of a condition, at its edges."""

import pytest

import rulewright
from rulewright import CaseError


def passing(type_, condition, values):
    kb = rulewright.loads(f"input x: {type_} goal g: boolean rule if {condition} then g")
    return [value for value in values if kb.run({"x": value})["g"].value]


@pytest.mark.parametrize(
    ("condition", "wanted"),
    [
        ("[x >= 1.5]", [2, 3]),
        ("[x > 1.5]", [2, 3]),
        ("[x < 1.5]", [-1, 0, 1]),
        ("[x <= -0.5]", [-1]),
        ("[x = -0.5..<2]", [0, 1]),
        ("1 < x", [2, 3]),
        ("1 >= x", [-1, 0, 1]),
    ],
)
def test_whole_numbers_against_any_number(condition, wanted):
    assert passing("integer", condition, range(-1, 4)) == wanted


@pytest.mark.parametrize(
    ("condition", "wanted"), [("[x < a]", ""), ("[x > d]", ""), ("[x = b..<d]", "bc"), ("[x = ..a, c..]", "acd")]
)
def test_ordered_values(condition, wanted):
    assert passing("{a < b < c < d}", condition, "abcd") == list(wanted)


def test_a_node_above_the_one_tested_leaves_it_open():
    kb = rulewright.loads("input x: {a {b {c, d}, e}, f} goal g: boolean rule if [x = c, d] then g")
    assert [kb.run({"x": x})["g"].value for x in "abcdef"] == [None, None, True, True, False, False]


def test_an_open_top_is_outside_the_type():
    assert passing("number 0..<5", "x > 4", [4.5]) == [4.5]
    with pytest.raises(CaseError, match="just below 5"):
        passing("number 0..<5", "x > 4", [5])


def test_a_product_of_bounded_integers_can_still_overflow():
    with pytest.raises(CaseError, match="64 bits"):
        passing("integer 0..4000000000", "x * x > 1", [4_000_000_000])


def test_the_title_is_never_that_of_an_included_file(here):
    (here / "main.kb").write_text('title "Main" include "part.kb"')
    (here / "part.kb").write_text('title "Part"')
    assert rulewright.load("main.kb").title == "Main"
