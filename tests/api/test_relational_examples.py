"""Reading examples with parts, in each form that they may come in."""

import json
import random
import re
from contextlib import suppress

import pytest

import rulewright
from rulewright import RulewrightError
from rulewright.api.tasks.relational_examples.spectra import model_text
from rulewright.language.printer import render
from tests.conftest import ROOT


def learned(source, target, learner="induce", **options):
    kb = rulewright.learn(source, target, learner, **{"folds": 0} | options)
    return kb, [render(clause.rule.syntax.condition) for clause in kb.program.goals[0].clauses]


def orders(count=40):
    """An order is held if it has a line of a fragile product."""
    chance = random.Random(0)
    products = [{"product_id": at, "kind": ["glass", "wood", "wool", "iron"][at % 4]} for at in range(1, 25)]
    lines, heads = [], []
    for order in range(101, 101 + count):
        own = chance.sample(products, chance.randint(2, 3))
        lines += ({"order": order, "product_id": each["product_id"], "units": chance.randint(1, 9)} for each in own)
        is_held = any(each["kind"] == "glass" for each in own)
        heads.append({"order": order, "rush": chance.random() < 0.5, "held": "yes" if is_held else "no"})
    return heads, lines, products


def write(path, rows):
    path.write_text("\n".join(",".join(map(str, row)) for row in [rows[0], *(row.values() for row in rows)]))


def test_three_tables_from_the_command_line_and_then_run(cli, here):
    heads, lines, products = orders()
    for name, rows in (("orders", heads), ("line", lines), ("product", products)):
        write(here / f"{name}.csv", rows)
    facts = ["--facts", "line=line.csv", "--facts", "product=product.csv"]
    status, out, messages = cli(
        "learn", "orders.csv", "--target", "held", "--with", "induce", *facts, "-o", "o.kb", "--folds", 2, "--json"
    )
    assert (status, json.loads(out)["accuracy"], json.loads(out)["rules"]) == (0, 1, 1)
    assert "Took each order as one example" in messages and "all the examples share its rows" in messages
    assert "input rush: boolean" in (here / "o.kb").read_text()
    out = cli("run", "o.kb", "--cases", "orders.csv", *facts, "--key", "order")[1]
    assert [line.split(",")[3] for line in out.splitlines()[1:]] == [head["held"] for head in heads]


PAIRS = [
    {"row": f"r{at}", "seat": place, "who": who, "noisy": at % 2 == 1}
    for at in range(12)
    for place, who in enumerate(["cat", "dog", "hen"] if at % 2 else ["cat", "hen", "dog"], at // 2)
]
NEIGHBOURS = """
relation sits(seat: integer, who: {cat, dog, hen})
relation next_to(left: {cat, dog, hen}, right: {cat, dog, hen})
rule if sits(?a, ?x) and sits(?a + 1, ?y) then next_to(?x, ?y)
"""


def test_background_rules_are_run_on_each_example():
    kb, rules = learned(PAIRS, "noisy", into=rulewright.loads(NEIGHBOURS))
    assert kb.text.startswith(NEIGHBOURS) and len(rules) == 1 and rules[0].startswith("next_to(")
    assert kb.run({"sits": [(70, "cat"), (71, "dog"), (72, "hen")]})["noisy"].value is True
    assert "next_to" not in " ".join(learned(PAIRS, "noisy", into=rulewright.loads(NEIGHBOURS), ignore="next_to")[1])


def test_a_goal_that_a_person_declared_gets_the_default_as_a_rule():
    rows = [row | {"noisy": "loud" if row["noisy"] else "calm"} for row in PAIRS]
    kb, rules = learned(rows, "noisy", into=rulewright.loads(NEIGHBOURS + "goal noisy: {loud, calm}"))
    assert rules[-1] == "true" and kb.report.training_accuracy == 1
    assert learned(rows, "noisy", into=rulewright.loads(kb.text))[0].text == kb.text


def facts_file(labels, label):
    lines = ["relation has(train: symbol, car: symbol)", "relation short(car: symbol)", labels]
    for at in range(8):
        lines += [f"fact has(t{at}, a{at})", f"fact has(t{at}, b{at})", label(at)]
        lines += [f"fact short({'ab'[at // 4]}{at})"] * (at % 2)
    return rulewright.loads("\n".join(lines))


@pytest.mark.parametrize(
    ("labels", "label", "yes"),
    [
        ("relation east(train: symbol)", lambda at: f"fact east(t{at})" * (at % 2), True),
        ("relation way(train: symbol, east: {no, yes})", lambda at: f"fact way(t{at}, {['no', 'yes'][at % 2]})", "yes"),
    ],
)
def test_facts_that_name_their_example(labels, label, yes):
    source = facts_file(labels, label)
    kb, rules = learned(source, "east")
    assert rules == ["has(_, ?part) and short(?part)"] and "fact" not in kb.text
    assert kb.run({"has": [("new", "x")], "short": ["x"]})["east"].value == yes
    assert kb.run({"has": [("new", "x")], "short": ["y"]})["east"].value != yes
    assert learned(source, "east", into=rulewright.loads(kb.text))[0].text == kb.text
    with pytest.raises(RulewrightError, match="write the rules to another file"):
        learned(source, "east", into=source)


def test_tests_are_examples_and_then_pass(cli, here):
    (here / "a.kb").write_text((ROOT / "examples" / "arches.kb").read_text())
    assert cli("test", "a.kb")[0] == 1
    assert cli("learn", "a.kb", "--with", "winston", "-o", "a.kb", "--yes", "--folds", 0)[0] == 0
    assert cli("test", "a.kb")[0] == 0


def test_numbered_parts_are_told_from_small_numbers():
    chance, parts, links = random.Random(0), [], []
    for at in range(12):
        parts += ({"net": at, "node_id": n, "level": chance.randint(1, 3), "y": at % 2 == 0} for n in range(1, 6))
        links += (
            {"net": at, "from": n, "to": n % (3 + at % 2) + 1, "lanes": chance.randint(1, 2)} for n in range(1, 4)
        )
    kb, _ = learned(parts, "y", facts={"road": links})
    assert "relation node(node_id: symbol, level: number)" in kb.text
    assert "relation road(from: symbol, to: symbol, lanes: number)" in kb.text
    assert kb.report.training_accuracy == 1


def test_parts_that_only_a_table_of_links_names():
    links = [
        {"net": f"n{at}", "tail": tail, "head": head, "loops": at % 2 == 0}
        for at in range(12)
        for tail, head in (("u", "v"), ("v", "w"), ("w", "u") if at % 2 == 0 else ("u", "w"))
    ]
    kb, _ = learned(links, "loops")
    assert "relation link(tail: symbol, head: symbol)" in kb.text and kb.report.training_accuracy == 1


@pytest.mark.parametrize(
    ("change", "options", "message"),
    [
        ({"noisy": True}, {"example": "row"}, "row r0 has more than one noisy"),
        ({"row": None}, {"example": "row"}, "row is blank"),
        ({}, {"example": "rows"}, "did you mean row"),
        ({}, {"ignore": "woh"}, "did you mean who"),
        ({}, {"facts": {"x": [{"row": "r99", "a": 1}]}}, "no example has the row of this row"),
        ({}, {"facts": "x="}, "RELATION=TABLE"),
        ({}, {"spectra": True}, "--facts atom=FILE"),
        ({}, {"weight": "seat"}, "no option weight"),
        ({}, {"into": rulewright.loads("goal noisy: boolean by max")}, "declare it by first"),
    ],
)
def test_bad_input_names_its_cause(change, options, message):
    with pytest.raises(RulewrightError, match=message):
        learned([PAIRS[0], PAIRS[1] | change, *PAIRS[2:]], "noisy", **options)


def test_a_flat_table_is_sent_to_a_learner_for_tables():
    with pytest.raises(RulewrightError, match="--with auto"):
        learned([{"a": at, "b": "xy"[at % 2], "y": at % 3 == 0} for at in range(20)], "y")


def test_a_code_that_recurs_is_tested_and_a_line_is_one_pattern():
    heads, lines, products = orders(120)
    lines = [line | {"line_id": at} for at, line in enumerate(lines)]
    for head in heads:
        head["held"] = any(line["product_id"] == 7 for line in lines if line["order"] == head["order"])
    kb, rules = learned(heads, "held", facts={"line": lines, "product": products})
    assert rules == ['line(product_id: ?product_id) and [?product_id = "7"]'] and kb.report.training_accuracy == 1
    glass = {line["order"] for line in lines if line["product_id"] % 4 == 1 and line["units"] > 4}
    heads = [head | {"held": head["order"] in glass} for head in heads]
    lines = [{"line_id": line["line_id"], **line} for line in lines]
    kb, rules = learned(heads, "held", facts={"line": lines, "product": products})
    assert rules[0].count("line(") == 1 and kb.report.training_accuracy == 1


def test_the_model_of_fragmentation_spares_rings_and_can_move_a_hydrogen():
    atoms = [(1, "C", 2), (2, "C", 2), (3, "C", 1), (4, "O", 1)]
    memory = rulewright.loads(model_text() + "fact transfer(1)").memory()
    memory.add_many("atom", atoms)
    memory.add_many("bond", [(1, 2, 1), (2, 3, 1), (3, 1, 1), (3, 4, 1)])
    assert memory.facts("fragment") == [("3", "4", 0, 41), ("3", "4", 1, 42), ("4", "3", 0, 17), ("4", "3", 1, 18)]


def test_the_size_that_is_reported_is_said_to_be_the_goals(cli, here):
    (here / "o.kb").write_text("input x: number  goal big: boolean  rule if x > 1 then big\n")
    (here / "cars.csv").write_text("train,roof,way\nt1,flat,east\nt1,none,east\nt2,none,west\nt2,peaked,west\n")
    learning = ["--target", "way", "--example", "train", "--with", "induce", "--folds", 0, "-o", "o.kb", "--yes"]
    assert "That goal now has 1 rule with" in cli("learn", "cars.csv", *learning)[1]


@pytest.mark.parametrize(("column", "form"), [("order", "{}.0"), ("product_id", "{}.0"), ("product_id", "0{}")])
def test_a_name_that_two_tables_spell_differently_is_refused(here, column, form):
    heads, lines, products = orders()
    write(here / "line.csv", [line | {column: form.format(line[column])} for line in lines])
    with pytest.raises(RulewrightError, match=rf"{column} is written [\d.]+ here, but \d+ in another table"):
        learned(heads, "held", facts={"line": "line.csv", "product": products})


def test_a_table_of_parts_with_only_its_headings(here):
    (here / "line.csv").write_text("order,units\n")
    with pytest.raises(RulewrightError, match="there are no rows to be facts of line"):
        learned(orders()[0], "held", facts={"line": "line.csv"})


def test_too_many_attributes_are_refused_whether_or_not_they_are_declared():
    wide = [row | {f"a{at}": number % 2 for at in range(201)} for number, row in enumerate(PAIRS[:6])]
    with pytest.raises(RulewrightError, match=r"(?s)the limit is 200.*--ignore"):
        learned(wide, "noisy")
    fields = ", ".join(f"a{at}: integer" for at in range(201))
    source = f'relation part({fields}) goal g: boolean test "t" given part({", ".join("1" * 201)}) expect g'
    with pytest.raises(RulewrightError, match="201 attributes"):
        learned(rulewright.loads(source), "g")


@pytest.mark.parametrize(
    ("atom", "message"),
    [
        ({"atom": "3.0"}, "a bond of m joins 3, which is not among its atoms"),
        ({"atom": "1"}, "m has two atoms called 1"),
        ({"hydrogens": None}, "hydrogens is blank in a row of m"),
    ],
)
def test_a_structure_that_would_give_wrong_masses_is_refused(atom, message):
    atoms = [{"molecule": "m", "atom": name, "element": "C", "hydrogens": 3 - (name == "2")} for name in "123"]
    atoms[2] |= {"element": "N"} | atom
    bonds = [{"molecule": "m", "from": "2", "to": name, "order": 1} for name in "13"]
    with pytest.raises(RulewrightError, match=message):
        learned([{"molecule": "m", "mass": 15}], "mass", spectra=True, facts={"atom": atoms, "bond": bonds})


def mutated(text, chance):
    """A few words are dropped, or replaced by others from the text or by awkward ones."""
    words = re.findall(r"\w+|\W", text)
    named = [at for at, word in enumerate(words) if word.isalnum()]
    for at in chance.sample(named, chance.randint(1, 3)):
        words[at] = chance.choice([words[chance.choice(named)], "unknown", "7", '""', "integer", "text", "boolean"])
    return "".join(words)


def test_damaged_examples_in_a_file_are_learned_from_or_refused_in_words():
    chance, learned_from = random.Random(0), 0
    text = facts_file(
        "relation way(train: symbol, east: {no, yes})", lambda at: f"fact way(t{at}, {['no', 'yes'][at % 2]})"
    ).text
    for _ in range(25):
        with suppress(RulewrightError):
            learned(rulewright.loads(mutated(text, chance)), "east")
            learned_from += 1
    assert 0 < learned_from < 25


def test_facts_that_the_other_file_cannot_hold_are_blamed_on_its_declaration():
    source = facts_file("relation east(train: symbol)", lambda at: f"fact east(t{at})" * (at % 2))
    with pytest.raises(RulewrightError, match=r"mine.kb:2:.*car must be a whole number"):
        learned(source, "east", into=rulewright.loads("\nrelation short(car: integer)", "mine.kb"))
