"""Arithmetic as on paper, through the generated code and the columns alike."""

import datetime
import random
from decimal import ROUND_HALF_UP, Decimal

import pytest

import rulewright
from rulewright import CaseError, TableError


def calculated(expression, type_="number", declared="number", **inputs):
    lines = [f"input {name}: {declared}" for name in inputs]
    kb = rulewright.loads("\n".join([*lines, f"goal g: {type_}", f"rule if true then g = ({expression})"]))
    value = kb.run(inputs)["g"].value
    assert kb.run_table([inputs | {"row": 1}])[0]["g"] == value == kb.consult(inputs).result["g"].value
    return value


@pytest.mark.parametrize(
    ("expression", "x", "expected"),
    [
        ("x + 0.2 = 0.3", 0.1, True),
        ("x <= 0.3", 0.1 + 0.2, True),
        ("x - 20000000 = 0.01", 20000000.01, True),
        ("x + 0.01 > x", 1e12, True),
        ("x / 3 * 3 = x", 1.0, True),
        ("x - 1/3 - 1/3 - 1/3 = 0", 1.0, True),
        ("(x / 12 - 2000) * 12 >= 1000", 25000.0, True),
        ("(x / 12 - 2000) * 12 > 1000", 25000.0, False),
        ("x * x > 0", 1e-100, True),
        ("x > 0.3", 0.300000000000001, True),
        ("sqrt(x) * sqrt(x) = x", 2.0, True),
        ("1 / (x + 0.2 - 0.3) > 0", 0.1, None),
        ("sqrt(x) > 0", -1.0, None),
        ("log(x) > 0", 0.0, None),
    ],
)
def test_comparisons(expression, x, expected):
    assert calculated(expression, "boolean", x=x) is expected


@pytest.mark.parametrize(
    ("expression", "x", "expected"),
    [
        ("x + 0.2", 0.1, 0.3),
        ("x - 1000000", 1000000.1, 0.1),
        ("round(x, 2)", 1.005, 1.01),
        ("round(x)", -2.5, -3),
        ("round(x, -2)", 1250.0, 1300),
        ("floor(x * 100)", 1.15, 115),
        ("ceil(x * 3)", 0.1 / 0.3, 1),
        ("floor(x)", -0.5, -1),
        ("floor(x)", 2.0**60, 2**60),
        ("log(exp(x))", 2.0, 2),
        ("x / 3", 1.0, 0.333333333333333),
    ],
)
def test_values(expression, x, expected):
    assert calculated(expression, x=x) == expected


def test_money_matches_decimal_arithmetic():
    chance = random.Random(0)
    kb = rulewright.loads(
        "input a: number input b: number input r: number goal g: number rule if true then g = round((a - b) * r, 2)"
    )
    rows = [
        [
            Decimal(chance.randrange(10**9)) / 100,
            Decimal(chance.randrange(10**9)) / 100,
            Decimal(chance.randrange(40)) / 20,
        ]
        for _ in range(3000)
    ]
    expected = [float(((a - b) * r).quantize(Decimal("0.01"), ROUND_HALF_UP)) for a, b, r in rows]
    cases = [dict(zip("abr", map(float, row), strict=True)) for row in rows]
    assert [kb.run(case)["g"].value for case in cases] == [row["g"] for row in kb.run_table(cases)] == expected


def test_integers_are_exact_to_64_bits():
    assert calculated("x + 1", "integer", "integer", x=2**63 - 2) == 2**63 - 1
    assert calculated("x > 9007199254740992", "boolean", "integer", x=2**53 + 1) is True
    assert calculated("if x < 1000 then x * x else 0", "integer", "integer", x=2**62) == 0


@pytest.mark.parametrize(
    ("expression", "x"),
    [("x + 1", 2**63 - 1), ("x * x", 2**32), ("abs(x)", -(2**63)), ("round(x * 1e9)", 2**40), ("round(exp(x))", 800)],
)
def test_overflow_is_an_error(expression, x):
    kb = rulewright.loads(f"input x: integer goal g: integer rule if true then g = {expression}")
    with pytest.raises(CaseError, match=r"64 bits|beyond"):
        kb.run({"x": x})
    with pytest.raises(TableError, match=r"row 2: .*(64 bits|beyond)"):
        kb.run_table({"x": [1, x]})


@pytest.mark.parametrize(
    ("start", "end", "years", "months"),
    [
        ("2008-02-29", "2026-02-28", 17, 215),
        ("2008-02-29", "2026-03-01", 18, 216),
        ("2026-03-15", "2025-03-16", 0, -11),
        ("1900-01-31", "1900-02-28", 0, 0),
    ],
)
def test_whole_years_and_months(start, end, years, months):
    dates = {"a": datetime.date.fromisoformat(start), "b": datetime.date.fromisoformat(end)}
    assert [calculated(f"{name}(a, b)", "integer", "date", **dates) for name in ("years", "months")] == [years, months]


def test_a_conclusion_outside_its_range_is_an_error():
    kb = rulewright.loads("input x: number goal g: number 0..10 rule if true then g = x * 2")
    assert kb.run({"x": 5})["g"].value == 10
    with pytest.raises(CaseError, match="the rules make g 12, but it must be a number, at least 0 and at most 10"):
        kb.run({"x": 6})
