"""Working memory, rows of facts, parts of cases and host functions, as a program uses them."""

import datetime
import gc
import json
import random
import re
import sys
from pathlib import Path

import polars as pl
import pytest

import rulewright
from rulewright import CaseError, FileError, KnowledgeError, TableError, TableWarning
from tests.conftest import ROOT

SAVED = Path(__file__).with_name("saved")
HOME = {"resident": True, "savings": 0, "tenure": "owning"}
ANN, BOB = ("ann", 34, 100.0, False), ("bob", 6, 0.0, True)


def test_conclusions_follow_the_facts():
    memory = rulewright.load("family").memory()
    assert memory.query("ancestor(?who, cleo)") == [{"who": "abe"}, {"who": "ann"}, {"who": "bob"}]
    assert memory.add("parent", {"child": "ann", "parent": "zoe"})
    assert not memory.add("parent", ("zoe", "ann"))
    assert memory.facts("founder") == [("abe",), ("ben",), ("zoe",)]
    assert memory.remove("parent", ("bob", "cleo"))
    assert memory.count("ancestor(_, cleo)") == 0
    assert memory.query("descendants(zoe, ?n)") == [{"n": 5}]
    with pytest.raises(CaseError, match="concluded by rules"):
        memory.remove("founder", "zoe")


def test_a_general_value_leaves_a_pattern_for_a_particular_one_undecided():
    memory = rulewright.loads("""relation pet(name: symbol, kind: {mammal {cat, dog}, fish})
        relation barks(name: symbol)  rule if pet(?name, dog) then barks(?name)""").memory()
    memory.add_many("pet", [("a", "dog"), ("b", "mammal"), ("c", "cat")])
    answers = [memory.query(f"barks({name})") for name in "abc"]
    assert [(len(own), own.undecided) for own in answers] == [(1, False), (0, True), (0, False)]


def test_a_run_can_be_stepped_and_watched():
    memory = rulewright.load("orders").memory()
    memory.set("van_space", 30)
    assert [match.rule for match in memory.agenda] == ["cancel", "receive", "ship"]
    first = memory.step()
    assert (first.rule, first.said) == ("cancel", ("Order 4 is cancelled.",))
    assert first.added == ("order(4, washer, 5, standard, cancelled)",)
    firings = []
    assert memory.run(watch=firings.append) == len(firings) == 5
    assert (firings[-1].halted, firings[-1].assigned) == (True, {"day": "van_full"})
    assert memory.result["day"].rules == ["no_room"]
    memory.set("van_space", 60)
    memory.run()
    assert memory.result.answers == {"day": "finished", "units_shipped": 49}


def test_a_production_sees_a_fact_that_arrives_together_with_a_doubt():
    memory = rulewright.loads("""relation job(n: integer)  relation bid(n: integer)  relation next(n: integer)
        fact bid(3)  fact job(5)
        rule if ?n = min(?b for bid(?b)) then next(?n)
        rule if job(?n) and not bid(_) then next(?n)
        rule when next(?n) do say ?n""").memory()
    memory.run()
    memory.remove("bid", 3)
    memory.run()
    assert memory.said == ["3", "5"]


def test_the_loop_guard_names_only_the_rules_in_the_loop():
    memory = rulewright.loads("""relation lamp(on: boolean)
        rule begin when true do assert lamp(true)
        rule off when ?l is lamp(true) do modify ?l(on: false)
        rule on when ?l is lamp(false) do modify ?l(on: true)""").memory(limit=100)
    with pytest.raises(CaseError, match="after 100 firings; these rules kept firing: off, on\n"):
        memory.run()


# ---- Cases with parts


@pytest.mark.parametrize(("home", "needs"), [({}, []), ({"tenure": "renting"}, ["rent"])])
def test_a_case_with_rows_needs_only_the_inputs_that_apply(home, needs):
    assert rulewright.load("benefit").run(HOME | home | {"member": [ANN]})["payment"].needs == needs


def test_a_case_takes_rows():
    kb = rulewright.load("benefit")
    assert kb.run(HOME | {"member": [ANN, BOB]})["payment"].value == 730
    assert kb.run(HOME | {"member": []})["outcome"].value == "no_adult"
    assert kb.run(HOME | {"member": [{"name": "ann", "age": 34}]})["payment"].value is None
    with pytest.raises(CaseError, match="no facts of it were given"):
        kb.run(HOME)
    with pytest.raises(CaseError, match=r"member cannot hold .*age must be"):
        kb.run(HOME | {"member": [("ann", 200, 0, False)]})


def test_a_table_agrees_with_its_cases_run_alone():
    kb = rulewright.load("benefit")
    households, members = (pl.read_csv(ROOT / "examples" / f"{name}.csv") for name in ("households", "members"))
    decided = kb.run_table(households, facts={"member": members.reverse()}, key="household")
    assert set(decided["outcome"]) >= {"award", "income_too_high", "too_much_saved"}
    for case, payment in zip(households.to_dicts(), decided["payment"], strict=True):
        own = members.filter(pl.col("household") == case.pop("household")).drop("household").rows()
        assert kb.run(case | {"member": own})["payment"].value == payment


def test_parts_are_never_shared_or_dropped_by_accident():
    kb = rulewright.load("benefit")
    households, members = (pl.read_csv(ROOT / "examples" / f"{name}.csv") for name in ("households", "members"))
    with pytest.raises(CaseError, match="both have the column household"):
        kb.run_table(households, facts={"member": members})
    with pytest.raises(TableError, match="no case has the household"):
        kb.run_table(households[1:], facts={"member": members}, key="household")
    with pytest.warns(TableWarning, match="no rows for 1 of the cases"):
        kb.run_table(households, facts={"member": members.filter(pl.col("household") != "H01")}, key="household")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("name,age,income,student\n,-,-,\nann,34,100,no\n", "members.csv:2: this row has no value for any field"),
        ("age,income,student\n34,100,no\n", "no column for the field name\n.*member has name, age"),
    ],
)
def test_a_table_that_does_not_hold_facts_is_refused(text, message, tmp_path):
    (tmp_path / "members.csv").write_text(text)
    with pytest.raises(TableError, match=message):
        rulewright.load("benefit").memory().add_many("member", tmp_path / "members.csv")


def test_members_are_asked_for_one_by_one_and_can_be_changed():
    consultation, asked = rulewright.load("benefit").consult(HOME), []
    for answer in (True, *ANN, True, *BOB, False):
        asked.append(consultation.next_question().name)
        assert consultation.result["payment"].provisional
        consultation.answer(asked[-1], answer)
    assert asked[:3] == ["member 1", "member 1 name", "member 1 age"]
    assert consultation.next_question() is None
    assert consultation.result["payment"].value == 730
    consultation.answer("member 2 age", 30)
    assert consultation.result["allowance"].value == 800
    consultation.answer("member 2", False)
    assert consultation.result["allowance"].value == 400


def test_members_are_not_asked_for_when_they_cannot_matter():
    assert rulewright.load("benefit").consult({"resident": False}).next_question() is None


def test_an_answer_about_a_member_that_is_refused_changes_nothing():
    consultation = rulewright.load("benefit").consult(HOME | {"member": [ANN, BOB]})
    with pytest.raises(CaseError, match="same name"):
        consultation.answer("member 2 name", "ann")
    assert consultation.answers["member 2 name"].value == "bob"


# ---- Host functions

TRIPS = """input town: symbol  goal far: boolean
    relation depot(name: symbol)  relation near(name: symbol)
    fact depot(ely)  fact depot(bath)
    rule if depot(?d) and distance(?d, town) < 1 then near(?d)
    rule if not near(_) then far"""


def distance(first: str, second: str) -> float | None:
    return None if second == "lost" else abs(len(first) - len(second)) / (second != "zero")


def test_rules_call_host_functions_for_a_case_and_over_a_table():
    kb = rulewright.loads(TRIPS, functions={"distance": distance})
    towns = ["york", "chester", "lost", None]
    assert [kb.run({"town": town})["far"].value for town in towns] == [False, True, None, None]
    assert kb.run_table(pl.DataFrame({"town": towns, "n": range(4)}))["far"].to_list() == [False, True, None, None]
    with pytest.raises(CaseError, match=r"distance\(\w+, zero\) failed: ZeroDivisionError"):
        kb.run({"town": "zero"})


def test_host_functions_need_no_relations():
    text = 'input town: symbol  goal km: number  rule if true then km = distance(town, "ely")'
    kb = rulewright.loads(text, functions={"distance": distance})
    assert kb.run({"town": "york"})["km"].value == 1
    assert kb.run_table(pl.DataFrame({"town": ["york", None], "n": [1, 2]}))["km"].to_list() == [1, None]
    with pytest.raises(KnowledgeError, match="no relation or function distance"):
        rulewright.loads(text)
    with pytest.raises(KnowledgeError, match="annotate each parameter"):
        rulewright.loads(text, functions={"distance": lambda a, b: 0})


# ---- Saving


def shop(firings):
    memory = rulewright.load(SAVED / "shop.kb").memory()
    memory.set("closed", False)
    memory.add_many("stock", [("bolt", 1), ("écrou 6", 2)])
    items = ["écrou 6", "écrou 6", "écrou 6", "bolt"]
    due = datetime.date(2020, 2, 29)
    memory.add_many("order", [(n, item, due, n / 4 or None, "open") for n, item in enumerate(items)])
    for _ in range(firings):
        memory.step()
    return memory


def state(memory):
    return [memory.facts(name) for name in ("order", "stock", "sold_out")], memory.agenda, memory.said, memory.result


@pytest.mark.parametrize("firings", range(6))
def test_a_restored_memory_goes_on_as_the_saved_one_would(firings, tmp_path):
    memory = shop(firings)
    memory.save(tmp_path / "memory.json")
    restored = rulewright.load(SAVED / "shop.kb").memory(tmp_path / "memory.json")
    assert state(restored) == state(memory)
    assert restored.run() == memory.run() == 5 - firings
    assert state(restored) == state(memory)


def test_a_memory_saved_in_version_1_still_opens():
    """The file is never regenerated: it stands for the files that users already have."""
    memory = rulewright.load(SAVED / "shop.kb").memory(SAVED / "shop-version-1.json")
    assert (memory.said, memory.result["last"].value) == (["No more of bolt."], 3)
    assert memory.facts("order")[0] == (0, "écrou 6", datetime.date(2020, 2, 29), None, "open")
    assert memory.how("stock(bolt, 0)").rule.name == "ship"
    assert memory.run() == 3
    assert memory.query("order(id: ?id, state: open)")[0]["id"] == 0


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda saved: saved.update(version=2), "later version"),
        (lambda saved: saved.pop("given"), "not a saved memory"),
        (lambda saved: saved["given"]["stock"]["stamps"].pop(), "damaged"),
        (lambda saved: saved["given"]["stock"].update(stamps=[1, 1]), "repeated"),
        (lambda saved: saved["given"]["stock"].update(fields=["item", "count"]), "there is no field"),
        (lambda saved: saved["attributes"]["closed"].update(value="ajar"), "closed must be"),
    ],
)
def test_a_file_that_does_not_fit_is_refused(damage, message, tmp_path):
    saved = json.loads((SAVED / "shop-version-1.json").read_text(encoding="utf-8"))
    damage(saved)
    (tmp_path / "memory.json").write_text(json.dumps(saved))
    with pytest.raises(FileError, match=message):
        rulewright.load(SAVED / "shop.kb").memory(tmp_path / "memory.json")


def test_a_damaged_file_opens_or_is_refused(tmp_path):
    chance, kb = random.Random(0), rulewright.load(SAVED / "shop.kb")
    text = (SAVED / "shop-version-1.json").read_text(encoding="utf-8")
    tokens = list(re.finditer(r'"[^"]*"|[\w.-]+', text))
    odd = ["null", "[]", "{}", "-1", "0", "1e999", "9" * 40, '""', "true", "[" * 300 + "]" * 300]
    outcomes = set()
    for _ in range(60):
        token = chance.choice(tokens)
        new = chance.choice([chance.choice(odd), chance.choice(tokens)[0]])
        (tmp_path / "memory.json").write_text(text[: token.start()] + new + text[token.end() :], encoding="utf-8")
        try:
            memory = kb.memory(tmp_path / "memory.json")
        except FileError:
            outcomes.add("refused")
        else:
            memory.run()
            memory.how("stock(_, _)")
            outcomes.add("opened")
    assert outcomes == {"refused", "opened"}


# ---- Long use

DECLARED = """relation job(id: integer, size: integer)  relation hold(id: integer)
    relation seen(id: integer)  relation done(id: integer)  relation site(id: integer)  fact site(0) """
RULES = {
    "recursion": "rule if job(?i, _) then seen(?i)  rule if seen(?i) and job(?i, ?j) then seen(?j)",
    "negation": "rule if job(?i, _) and not hold(?i) then seen(?i)",
    "aggregates": """rule if job(?i, _) and ?n = sum(?s for job(?i, ?s)) + count(job(?j, _) and hold(?j)) then seen(?n)
        rule if hold(?i) and ?m = max(?s for job(?i, ?s)) then done(?m)""",
    "productions": "rule when job(?i, _) do assert done(?i)  rule when ?d is done(_) do retract ?d",
    "together": """rule if job(?i, _) and not hold(?i) then seen(?i)
        rule when site(_) and seen(?i) and not done(?i) and sum(?s for job(?i, ?s)) > 0 do assert done(?i)
        rule when ?d is done(?i) and not job(?i, _) do retract ?d""",
}


@pytest.mark.parametrize("kind", RULES)
def test_adding_and_removing_does_not_grow_the_process(kind, monkeypatch):
    # What has gone is swept up in batches. Small ones let a short run stand for a long one.
    monkeypatch.setattr("rulewright.performer.relational.matchers._SLACK", 20)
    memory = rulewright.loads(DECLARED + RULES[kind]).memory()
    memory.add("job", (-1, 1))

    def blocks_after(numbers):
        for n in numbers:
            for change in (memory.add, memory.remove):
                change("job", (n, n + 1))
                memory.run()
                change("hold", n)
                memory.run()
        gc.collect()
        return sys.getallocatedblocks()

    early = blocks_after(range(1000, 1400))
    # A leak would hold at least one block for each of the thousand cycles.
    assert blocks_after(range(2000, 3000)) - early < 500


def test_a_query_for_a_leaf_is_undecided_by_a_fact_that_names_only_its_kind():
    memory = rulewright.loads("relation pet(name: symbol, kind: {mammal {dog, cat}, fish})").memory()
    memory.add_many("pet", [("a", "mammal"), ("b", "cat")])
    answers = [memory.query(f"pet(_, {kind})") for kind in ("dog", "mammal", "fish")]
    assert [(len(own), own.undecided) for own in answers] == [(0, True), (2, False), (0, False)]


def test_a_table_names_the_production_that_set_a_goal():
    kb = rulewright.loads("input x: integer goal g: integer default 0 rule big when x > 1 do set g = x")
    assert [(row["g"], row["g_rules"]) for row in kb.run_table([{"x": 1}, {"x": 5}])] == [(0, ""), (5, "big")]
