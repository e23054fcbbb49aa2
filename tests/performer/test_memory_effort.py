"""How much work the engine does, counted by a host function that every match calls."""

import itertools
import re

import pytest

import rulewright
from rulewright import CaseError
from rulewright.performer.relational import planner

GRAPH = "relation edge(a: integer, b: integer) relation path(a: integer, b: integer)\n"
LEFT = "rule if edge(?x, ?y) then path(?x, ?y) rule if path(?x, ?y) and edge(?y, ?z) and seen(?y, ?z) then path(?x, ?z)"
RIGHT = (
    "rule if edge(?x, ?y) then path(?x, ?y) rule if edge(?x, ?y) and path(?y, ?z) and seen(?x, ?y) then path(?x, ?z)"
)


def counting(text, **facts):
    calls = []

    def seen(a: int, b: int) -> bool:
        calls.append((a, b))
        return True

    memory = rulewright.loads(text, functions={"seen": seen}).memory()
    for relation, rows in facts.items():
        memory.add_many(relation, rows)
    return memory, calls


def rings(count, size):
    return [(ring * size + at, ring * size + (at + 1) % size) for ring in range(count) for at in range(size)]


@pytest.mark.parametrize("rules", [LEFT, RIGHT])
@pytest.mark.parametrize("pattern", ["path(3, _)", "path(_, 3)"])
def test_a_bound_query_stays_in_its_own_part_of_a_cyclic_graph(rules, pattern):
    memory, calls = counting(GRAPH + rules, edge=rings(50, 40))
    assert memory.count(pattern) == 40
    assert 0 < len(calls) <= 2 * 40


def test_a_removal_costs_what_it_changes_whatever_else_is_in_memory():
    efforts = []
    for count in (20, 200):
        memory, calls = counting(GRAPH + LEFT, edge=rings(count, 10))
        memory.run()
        calls.clear()
        memory.remove("edge", (9, 0))
        assert memory.count("path") == (count - 1) * 100 + 45
        efforts.append(len(calls))
    assert efforts[1] < 2 * efforts[0]


def test_removing_a_spare_edge_does_not_unravel_the_closure():
    chain = [(at, at + 1) for at in range(200)]
    memory, calls = counting(GRAPH + LEFT, edge=chain)
    memory.run()
    memory.add("edge", (100, 102))
    memory.run()
    calls.clear()
    memory.remove("edge", (100, 102))
    assert memory.count("path") == 200 * 201 // 2
    assert len(calls) < 500


@pytest.mark.parametrize("order", list(itertools.permutations(["a(?x)", "b(?y)", "link(?x, ?y)"])))
@pytest.mark.parametrize("form", ["rule if {} then found(?x)", "rule when {} do assert found(?x)"])
def test_no_order_of_patterns_makes_a_cross_product(form, order):
    declared = "relation a(x: integer) relation b(y: integer) relation link(x: integer, y: integer)"
    rule = form.format(" and ".join([*order, "seen(?x, ?y)"]))
    numbers = list(range(300))
    memory, calls = counting(
        f"{declared} relation found(x: integer) {rule}", a=numbers, b=numbers, link=[(n, n) for n in numbers]
    )
    memory.run()
    assert memory.count("found") == 300
    assert len(calls) <= 3 * 300


def test_a_nested_test_of_the_recursion_s_own_variable():
    memory, _ = counting(
        "relation reached(n: integer) relation wall(n: integer) fact reached(0)"
        " rule if reached(?n) and not (wall(?w) and ?w <= ?n) then reached(?n + 1)",
        wall=[9, 5],
    )
    assert memory.count("reached") == 6
    memory.remove("wall", 5)
    assert memory.count("reached") == 10


@pytest.mark.parametrize("rule", ["if n(?v) then n(?v + 1)", "if n(?v) and n(?w) then n(?v + ?w)"])
def test_a_recursion_without_end_is_stopped_and_named(rule):
    memory = rulewright.loads(f"relation n(v: integer) fact n(1) rule up {rule}").memory(limit=500)
    with pytest.raises(CaseError, match="keep concluding new facts: up"):
        memory.run()


def test_a_memory_recovers_from_a_fact_that_made_a_rule_fail():
    memory = rulewright.loads(
        "relation a(v: integer) relation b(v: integer 0..9) rule if a(?v) then b(?v * 2)"
    ).memory()
    memory.add("a", 1)
    memory.run()
    memory.add_many("a", [2, 7])
    with pytest.raises(CaseError, match="at most 9, not 14"):
        memory.run()
    memory.remove("a", 7)
    assert memory.facts("b") == [(2,), (4,)]


def test_a_blank_elsewhere_does_not_make_a_change_cost_more():
    rule = "rule if edge(?x, ?y) and seen(?x, ?y) then path(?x, ?y)"
    memory, calls = counting(GRAPH + rule, edge=[*rings(1, 300), (7, None)])
    memory.run()
    calls.clear()
    memory.add("edge", (8, 8))
    memory.remove("edge", (9, 10))
    assert (memory.count("path"), memory.query("path(7, 0)").undecided) == (300, True)
    assert len(calls) < 5


@pytest.mark.parametrize(
    ("rule", "verb", "undecided"),
    [
        ("node(?x) and edge(?x, ?y) and not edge(?y, 0) then path(?x, 0)", "remove", False),
        ("node(?x) and edge(?x, ?y) then path(?x, ?y)", "add", True),
        ("edge(?x, ?y) and ?y > 0 then path(?x, 0) rule if node(?x) then path(?x, 0)", "add", False),
    ],
)
def test_a_change_beside_a_blank_can_settle_a_doubt_or_raise_one(rule, verb, undecided):
    nodes = [1] * (verb == "remove")
    memory, _ = counting(f"{GRAPH} relation node(n: integer) rule if {rule}", edge=[(1, None), (5, 0)], node=nodes)
    memory.run()
    assert memory.query("path(1, 0)").undecided is not undecided
    getattr(memory, verb)("node", 1)
    assert memory.query("path(1, 0)").undecided is undecided


def test_a_cycle_does_not_hold_itself_up_beside_a_blank():
    rules = "rule if edge(?x, ?y) and ?y > 0 then path(?x, ?y) rule if path(?x, ?y) then path(?y, ?x)"
    memory, _ = counting(GRAPH + rules, edge=[(1, 2), (2, 1), (7, None)])
    memory.run()
    memory.remove("edge", (1, 2))
    memory.remove("edge", (2, 1))
    assert memory.facts("path") == []


def test_a_chain_under_a_transitive_rule_is_proved_by_its_fewest_links():
    rules = "rule if edge(?x, ?y) then path(?x, ?y) rule if path(?y, ?z) and path(?x, ?y) then path(?x, ?z)"
    memory, _ = counting(GRAPH + rules, edge=[*((at, at + 1) for at in range(12)), (3, 9)])
    text = str(memory.how("path(0, 12)"))
    assert re.findall(r"edge\((\d+), ", text) == ["11", "10", "9", "3", "2", "1", "0"]


def test_ordering_a_long_join_looks_at_each_pattern_only_a_few_times(monkeypatch):
    looks, bound_columns = [], planner.bound_columns
    monkeypatch.setattr(planner, "bound_columns", lambda *given: looks.append(1) or bound_columns(*given))
    chain = " and ".join(f"edge(?x{at}, ?x{at + 1})" for at in range(250))
    memory, _ = counting(f"{GRAPH}rule if {chain} then path(?x0, ?x250)", edge=[(at, at + 1) for at in range(250)])
    assert memory.facts("path") == [(0, 250)]
    assert len(looks) < 10 * 250
