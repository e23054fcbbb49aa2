"""Every export against the performer. Values, certainties and rules must be the very same, with no tolerance."""

import datetime
import itertools
import os
import random

import pytest

import rulewright
from rulewright import Graded
from tests.support.exports import REFUSED, performed, trial

SEEDS = int(os.environ.get("RULEWRIGHT_SEEDS", "16"))
TOP = 2**63 - 1


def grid(**values):
    return [dict(zip(values, each, strict=True)) for each in itertools.product(*values.values())]


def mixed(text, cases):
    """A trial that has cases of both kinds."""
    kb = rulewright.loads(text)
    assert {outcome is REFUSED for outcome in performed(kb, cases)} == {True, False}
    return kb, cases


def test_random_knowledge_bases(check):
    check(*map(trial, range(SEEDS)))


def test_integers_are_exact_up_to_the_edge_of_64_bits(check):
    text = """
        input a: integer  input b: integer  input do: {add, subtract, multiply, size, scale, nothing}
        goal n: integer
        rule if [do = add] then n = a + b
        rule if [do = subtract] then n = a - b
        rule if [do = multiply] then n = a * b
        rule if [do = size] then n = abs(a)
        rule if [do = scale] then n = (if a > 0 then 2000000000 else -3) * 2000000000 * b
    """
    edges = {
        "add": [(TOP - 1, 1), (TOP, 1), (-TOP, -1), (-TOP, -2), (TOP, -TOP - 1)],
        "subtract": [(-1, TOP), (-2, TOP), (-1, -TOP - 1), (0, -TOP - 1)],
        "multiply": [(2**32, -(2**31)), (2**32, 2**31), (-TOP, -1), (-TOP - 1, -1), (-7, -(TOP // 7)), (TOP, 0)],
        "size": [(-TOP, 0), (-TOP - 1, 0)],
        "scale": [(1, 2), (1, 3), (0, 5)],
        "nothing": [(TOP, TOP), (-TOP - 1, -TOP - 1)],
    }
    check(mixed(text, [{"do": do, "a": a, "b": b} for do, pairs in edges.items() for a, b in pairs]))


def test_numbers_that_overflow_underflow_or_leave_a_domain(check):
    text = """
        input x: number  input y: number  input wanted: boolean
        goal product: number  goal ratio: number  goal root: number  goal nearest: integer  goal cents: number
        goal faint: boolean
        rule if wanted then product = x * y
        rule if wanted then ratio = x / y
        rule if true then root = sqrt(x)
        rule if wanted then nearest = floor(x * 100)
        rule if true then cents = round(x, 2)
        rule if exp(min(x, 5)) < 0.5 or log(y) > 1000 then faint
    """
    extremes = [0, 5e-324, 1e-200, -745.1, -800, 1.15, 2.675, 1e200, -1e300]
    cases = grid(x=extremes, y=extremes, wanted=[False]) + grid(x=extremes[:7], y=[0, 1e-200, 3], wanted=[True])
    cases += [{"x": x, "y": y, "wanted": True} for x, y in [(1e-200, 1e200), (1e10, 1e300), (1, 5e-324), (1e17, 1)]]
    check(mixed(text, cases))


def test_dates_trees_follow_ups_and_refusals(check):
    text = """
        input born: date  input today: date  input share: number 0..<1
        input owns: {home {house, flat}, boat} ask "?" when share > 0.5
        input wants: {home {house, flat}, boat}
        require today >= born because "Nobody's born in the future."
        goal age: integer 0..9000  goal span: integer  goal last: date  goal suited: boolean
        rule if true then age = years(born, today), span = months(today, born), last = max(born, 2000-02-29)
        rule if owns = wants then suited cf 0.9
    """
    days = [datetime.date(*day) for day in [(1, 1, 1), (1900, 3, 1), (2008, 2, 29), (2026, 2, 28), (9999, 12, 31)]]
    cases = [{"born": born, "today": today} for born, today in itertools.combinations_with_replacement(days, 2)]
    cases += grid(share=[0.5, Graded(0.9, 0.5), None], owns=["home", "flat"], wants=["flat", "boat"])
    check(mixed(text, [*cases, {"born": days[2], "today": days[1]}, {"share": 1}, {"share": Graded(0.1, 0.0)}]))


def test_a_table_of_decisions_and_rules_that_say_two_things(check):
    text = """
        input size: {s < m < l}  input n: integer 0..9
        goal tags: many {a, b, c} by vote  goal best: number by max  goal fixed: symbol default "same"
        rule both if [size >= m] then tags = a, tags = {b, c} weight n
        rule if [n > 2.5] then best = 1.5 cf 0.4
        rule if [size = s] then best = -2 cf 0.6
        rule if [n = 9] then fixed = "same "
        derived other: {l, m, s, xl}
        rule if true then other = size
        goal same: boolean
        rule if [other = l, xl] and [fixed = "same"] then same
    """
    check((rulewright.loads(text), grid(size=["s", "l", None], n=[0, 3, 9, None])))


def test_a_whole_number_beside_a_fraction(check):
    rules = (f"goal g{at}: boolean rule if [n {sign} 2.5] then g{at}" for at, sign in enumerate(["<", "<=", ">", ">="]))
    check((rulewright.loads(f"input n: integer 0..9 {' '.join(rules)}"), grid(n=[2, 3])))


def test_a_list_of_values_too_long_for_one_statement(check):
    values = [f"a_value_with_a_name_that_is_as_long_as_this_{at}" for at in range(600)]
    text = f"input x: {{{', '.join(values)}}} goal y: boolean rule if [x = {', '.join(values[:-1:2])}] then y"
    check((rulewright.loads(text), grid(x=[*values[:2], *values[-3:], None])))


def layered(layers, width):
    lines = ["input a0: number", "input b: {p, q, r}", "input n: integer 0..20"]
    for layer in range(1, layers + 1):
        lines.append(f"{'goal' if layer == layers else 'derived'} a{layer}: number default {layer % 7}.5")
        for at in range(width):
            condition = (
                f"[a{layer - 1} > {(width - at) * 9 // (width + 1)}] and ([b = {'pqr'[at % 3]}] or [n > {at % 20}])"
            )
            value = f"a{max(0, layer - 2)} / 2 + n" if at == 0 and width > 1 else (layer * 7 + at * 3) % 10
            lines.append(f"rule if {condition} then a{layer} = {value} cf 0.{9 - at % 3}")
    return rulewright.loads("\n".join(lines))


def layered_cases():
    chance = random.Random(0)
    cases = [{"a0": chance.uniform(0, 10), "b": chance.choice("pqr"), "n": chance.randrange(21)} for _ in range(6)]
    return [*cases, {"a0": 9.5, "b": "p"}, {"n": 20, "a0": 3}, {}]


@pytest.mark.parametrize(("layers", "width"), [(40, 3), (1, 150)])
def test_many_layers_and_long_lists(check, layers, width, request):
    if "spark" in request.node.name:
        layers = min(layers, 8)  # Spark is slow to plan a long chain.
    check((layered(layers, width), layered_cases()))
