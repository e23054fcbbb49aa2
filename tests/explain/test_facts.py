"""How and why not, for facts."""

import random
from textwrap import dedent

import pytest

import rulewright

GRAPH = """relation edge(from: integer, to: integer)  relation path(from: integer, to: integer)
    goal reaches: boolean
    rule arrives if path(_, 0) then reaches
    rule one if edge(?a, ?b) then path(?a, ?b) """
SHAPES = ["path(?a, ?b) and edge(?b, ?c)", "edge(?a, ?b) and path(?b, ?c)", "path(?a, ?b) and path(?b, ?c)"]
HOME = {"resident": True, "savings": 0, "tenure": "owning"}


def claims(step):
    return [line.step.claim for line in step.lines()]


def outline(step):
    return "".join(f"{'  ' * line.depth}{line.step.claim}\n" for line in step.lines())


def edges(step):
    return [claim for claim in claims(step) if claim.startswith("edge")]


def graph(shape, rows):
    memory = rulewright.loads(f"{GRAPH} rule more if {shape} then path(?a, ?c)").memory()
    memory.add_many("edge", rows)
    return memory


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("seed", range(4))
def test_a_proof_through_recursion_is_a_shortest_one(shape, seed):
    chance = random.Random(seed)
    rows = [(chance.randrange(14), chance.randrange(14)) for _ in range(22)] + [(0, 1), (1, 2)]
    memory, backwards = graph(shape, rows), graph(shape, rows[::-1])
    reached, frontier, length = set(), {0}, 0
    while frontier := {b for a, b in rows if a in frontier} - reached:
        reached, length = reached | frontier, length + 1
        for node in frontier:
            proof = memory.how(f"path(0, {node})")
            assert len(edges(proof)) == length
            assert str(proof) == str(backwards.how(f"path(0, {node})"))


def test_the_match_shown_is_the_easiest_to_prove():
    assert edges(graph(SHAPES[0], [(1, 2), (2, 3), (3, 0)]).how("reaches")) == ["edge(3, 0)"]


def test_a_long_chain_does_not_overflow_the_stack():
    memory = rulewright.loads("""relation next(a: integer, b: integer)  relation lit(a: integer)  fact lit(0)
        rule if lit(?a) and next(?a, ?b) then lit(?b)""").memory()
    memory.add_many("next", [(n, n + 1) for n in range(1500)])
    assert len(claims(memory.how("lit(1500)"))) == 3001


@pytest.mark.parametrize("shape", SHAPES)
def test_why_not_ends_in_a_cycle(shape):
    assert "there is no edge(1, 9)" in claims(graph(shape, [(1, 2), (2, 1)]).why_not("path(1, 9)"))


def test_why_not_follows_each_rule_as_far_as_it_goes():
    result = rulewright.load("benefit").run(HOME | {"member": [("ann", 34, 0, False)]})
    assert outline(result.why_not("dependant(ann)")) == dedent("""\
        there is no dependant(ann)
          rule child does not give it
            with member(name: ann, age: 34, income: 0, student: false)
              ?age is 34, at least 18
          rule young_student does not give it
            there is no member(name: ann, age: ?age, student: true)
              there is member(name: ann, age: 34, income: 0, student: false)
        """)


def test_attributes_in_patterns_are_shown_by_their_values():
    result = rulewright.load("family").run({"first": "dan", "second": "cora"})
    assert claims(result.why_not("kinship = cousin"))[2:4] == [
        "there is no cousin(dan, cora)",
        "rule cousins does not give it",
    ]
    assert "first is dan" in claims(result.how())


def test_a_total_shows_each_match_once():
    members = [("ann", 34, 0, False), ("bob", 6, 0, True), ("cleo", 4, 0, False)]
    shown = claims(rulewright.load("benefit").run(HOME | {"member": members}).how("allowance"))
    assert {"400 for 1 match", "250 for each of 2 matches", "?age is 6, below 18"} <= set(shown)
    assert shown.count("count(adult(_, _)) is 1") == 1


def test_a_maximum_shows_the_fact_that_attains_it():
    shown = claims(rulewright.load("project").run({}).how("length"))
    assert [claim for claim in shown if claim.startswith("run_out(design")] == [
        "run_out(design, 16), by rule earlier_task"
    ]
    assert "?days + ?rest is 16" in shown


def test_an_unknown_is_traced_to_the_blank_field():
    result = rulewright.load("benefit").run(HOME | {"member": [("ann", 34, None, False)]})
    assert "income not known" in str(result.how("outcome"))


def test_an_unknown_is_traced_to_an_empty_aggregate():
    memory = rulewright.loads("""relation bid(amount: integer)  relation best(amount: integer)
        rule if ?n = max(?a for bid(?a)) then best(?n)""").memory()
    assert claims(memory.how("best(_)"))[-1] == "max(?a for bid(?a)) is unknown"


def test_what_productions_did_and_did_not_do():
    result = rulewright.load("orders").run({"van_space": 30})
    assert claims(result.how("purchase(bolt, _)")) == [
        "purchase(bolt, 25), made by rule reorder",
        "shortfall(bolt, 15)",
    ]
    assert "units_shipped + 20 (45) is above van_space (30)" in claims(result.why_not("order(id: 2, state: shipped)"))
    assert "it may have been changed or retracted" in claims(result.why_not("cancellation(4)"))
    assert claims(result.why_not("day = finished"))[1:3] == [
        "rule all_done could set it",
        "there is a match for order(state: open)",
    ]


def test_a_text_search_is_explained_beside_relations():
    memory = rulewright.loads("""relation note(body: text)  relation urgent(body: text)  fact note("Pipes leaking")
        rule if note(?body) and ?body has ("leak") then urgent(?body)""").memory()
    assert '?body has ("leak")' in claims(memory.how("urgent(_)"))
