import itertools
import re
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import rulewright
from rulewright import LearnerError
from rulewright.authoring.learning.learned import statements
from rulewright.critic.examples import Examples, Feature
from rulewright.critic.size import count_conditions
from rulewright.critic.validation import predict
from rulewright.knowledge import types as t
from rulewright.language import syntax as s
from rulewright.language.printer import render, render_file
from rulewright.learners.auto.learner import Auto, AutoOptions
from rulewright.tables.columns import Column

WEATHER = {
    "outlook": [{"s": "sunny", "o": "overcast", "r": "rain"}[day] for day in "ssorrrossrsoor"],
    "temperature": [{"h": "hot", "m": "mild", "c": "cool"}[day] for day in "hhhmcccmcmmmhm"],
    "humidity": [{"h": "high", "n": "normal"}[day] for day in "hhhhnnnhnnnhnh"],
    "windy": [day == "t" for day in "ftfffttfffttft"],
    "play": [{"y": "yes", "n": "no"}[day] for day in "nnyyynynyyyyyn"],
}


@pytest.fixture
def random():
    return np.random.default_rng(0)


def learn(table, target="y", **options):
    if isinstance(table, dict):
        table = {name: np.asarray(cells).tolist() for name, cells in table.items()}
    return rulewright.learn(table, target, "auto", **{"folds": 0, **options})


def feature(name, type_, held, known=None):
    return Feature(name, Column(type_, np.asarray(held), np.ones(len(held), bool) if known is None else known))


def fit(examples, **options):
    theory = Auto(AutoOptions(**options)).learn(examples, 0)
    return theory, rulewright.loads(render_file(statements(examples, theory))).program


def conditions(theory):
    return [render(rule.condition) for rule in theory.rules]


def test_the_weather_table_is_described_exactly_with_modest_certainty():
    kb = learn(WEATHER, "play")
    assert (kb.report.training_accuracy, kb.report.conditions) == (1, 4)
    found = kb.run({"outlook": "sunny", "humidity": "high", "windy": False})["play"]
    assert (found.value, found.certainty) == ("no", 0.8)
    assert "evidence 3/3" in kb.text


def test_ranges_and_value_sets_have_round_ends_despite_noise(random):
    x, c = random.uniform(0, 100, 3000), random.choice(list("abcdef"), 3000)
    y = ((x >= 20) & (x < 65) & np.isin(c, ["b", "e"])) ^ (random.random(3000) < 0.05)
    kb = learn({"x": x, "c": c, "other": random.random(3000), "y": y})
    assert kb.report.conditions == 2
    assert "[x = 20..<65]" in kb.text
    assert "[c = b, e]" in kb.text


def test_columns_are_compared(random):
    spent, budget = random.uniform(0, 1000, (2, 300))
    kb = learn({"spent": spent, "budget": budget, "y": spent > budget})
    assert (kb.report.training_accuracy, kb.report.conditions) == (1, 1)


def test_signs_are_counted_under_a_name_that_is_free():
    names = ["signs", *"abcdefgh"]
    rows = [dict(zip(names, cells, strict=True)) for cells in itertools.product([True, False], repeat=9)]
    kb = learn([row | {"y": sum(row[name] for name in "abcdef") >= 3} for row in rows])
    assert (kb.report.training_accuracy, kb.report.conditions) == (1, 7)
    assert "let signs_2 = " in kb.text


@pytest.mark.parametrize(("rows", "form"), [(2000, "list"), (300, "best"), (300, "scorecard")])
def test_pure_noise_gets_no_rules(random, rows, form):
    table = {f"x{at}": random.random(rows) for at in range(8)}
    assert learn(table | {"y": random.random(rows) < 0.5}, form=form, effort=0.2).report.conditions == 0


def test_a_threshold_between_the_searched_cuts_is_not_patched_with_other_columns(random):
    x = random.normal(size=(6, 3000)).round(3)
    kb = learn({f"x{at}": x[at] for at in range(6)} | {"y": (x[0] > 0.53) & (x[1] < 0.31) | (x[2] > 1.17)}, effort=0.3)
    assert (kb.report.training_accuracy, kb.report.conditions) == (1, 3)


def test_a_rare_class_with_exceptions_is_not_split_up_by_chance(random):
    x = random.normal(size=(6, 8000)).round(2)
    y = (x[0] > 1.7) & (x[1] > 1) & (random.random(8000) < 0.8)
    assert learn({f"x{at}": x[at] for at in range(6)} | {"y": y}, effort=0.3).report.conditions == 2


def test_a_rare_class_is_found_among_many_noisy_rows(random):
    x, z = random.random((2, 70_000))
    y = np.where((x < 0.5) ^ (random.random(70_000) < 0.2), "low", "high")
    y[(z >= 0.99) & (x < 0.03)] = "rare"
    assert learn({"x": x, "z": z, "y": y}).run({"x": 0.01, "z": 0.996})["y"].value == "rare"


@pytest.mark.parametrize("form", ["list", "scorecard"])
def test_weights_and_costs_change_the_answer(form):
    table = {"x": ["a"] * 100 + ["b"] * 100, "y": ["ill"] * 30 + ["well"] * 170}
    assert learn(table, form=form).run({"x": "a"})["y"].value == "well"
    costly = learn(table, form=form, costs={"ill": 5})
    weighted = learn(table | {"w": [5] * 30 + [1] * 170}, form=form, weight="w")
    for kb in (costly, weighted):
        assert [kb.run({"x": x})["y"].value for x in "ab"] == ["ill", "well"]


def additive(random, rows):
    x = random.normal(size=(6, rows)).round(2)
    return {f"x{at}": x[at].tolist() for at in range(6)} | {"y": (x.sum(axis=0) > 0).tolist()}


def test_a_scorecard_is_chosen_where_many_small_effects_add_up(random):
    training, test = additive(random, 1500), additive(random, 3000)
    chosen, listed = learn(training), learn(training, form="list")
    assert "by vote" in chosen.text
    assert "by vote" not in listed.text
    assert chosen.evaluate(test).accuracy > listed.evaluate(test).accuracy + 0.02


@pytest.mark.parametrize("form", ["list", "scorecard"])
def test_a_budget_is_kept_and_a_larger_one_buys_accuracy(random, form):
    table = additive(random, 600)
    reports = [learn(table, form=form, max_conditions=most, effort=0.3).report for most in (0, 2, 10)]
    assert [report.conditions <= most for report, most in zip(reports, (0, 2, 10), strict=True)] == [True] * 3
    assert reports[0].training_accuracy < reports[1].training_accuracy < reports[2].training_accuracy


def test_blanks_are_tested_unless_the_learner_is_told_otherwise():
    table = {"x": [None] * 10 + list(range(20)), "y": ["blank"] * 10 + ["low"] * 8 + ["high"] * 12}
    assert learn(table).report.training_accuracy == 1
    table = {"x": [None] * 30 + list(range(60)), "y": ["a"] * 40 + ["b"] * 50, "z": [None, 1] * 45}
    for form in ("list", "scorecard"):
        assert not re.search(r"unknown\]", learn(table, form=form, blanks=False).text)


def test_ordered_choices_are_cut_and_trees_are_tested_at_the_highest_node(random):
    grades = t.Choice(("poor", "fair", "good", "fine", "best"), ordered=True)
    homes = t.Choice(("home", "house", "flat", "boat", "tent"), parents=(None, 0, 0, None, None))
    grade, home = random.integers(5, size=300), random.integers(1, 5, size=300)
    features = (feature("grade", grades, grade), feature("place", homes, home))
    theory, _ = fit(Examples(features, feature("y", t.BOOLEAN, (grade >= 2) & (home <= 2))))
    assert conditions(theory) in (["[grade >= good] [place = home]"], ["[place = home] [grade >= good]"])


def test_a_quantity_is_learned_as_trends_and_steps(random):
    def houses(rows):
        area, town = random.uniform(40, 200, rows).round(), random.choice(["north", "south", "east"], rows)
        price = 50_000 + 1200 * area + 30_000 * (town == "east") + random.normal(0, 2000, rows)
        return {"area": area.tolist(), "town": town.tolist(), "y": price.tolist()}

    kb = learn(houses(500), folds=3)
    assert kb.report.error < 2300
    assert kb.report.rules <= 4
    assert kb.run({"area": 100, "town": "east"})["y"].value == pytest.approx(200_000, abs=1000)
    assert kb.run({})["y"].value == pytest.approx(195_000, abs=10_000)
    with pytest.raises(LearnerError, match="is a quantity"):
        learn(houses(50), form="list")


def test_a_wide_table_is_narrowed_and_says_so(random):
    x = random.random((2000, 300))
    features = tuple(feature(f"x{at}", t.NUMBER, x[at]) for at in range(2000))
    theory, _ = fit(Examples(features, feature("y", t.BOOLEAN, (x[1234] > 0.5) & (x[77] > 0.3))))
    assert set(re.findall(r"x\d+", " ".join(conditions(theory)))) == {"x1234", "x77"}
    assert "of the 2,000 columns" in theory.notes[-1]


def test_thousands_of_values_are_grouped_by_class(random):
    codes, noise = random.integers(2000, size=(2, 12_000))
    many = t.Choice(tuple(f"v{at}" for at in range(2000)))
    examples = Examples((feature("a", many, noise), feature("b", many, codes)), feature("y", t.INTEGER, codes % 30))
    _, program = fit(examples, effort=0.3)
    assert (predict(program, examples).values.held == codes % 30).mean() > 0.98
    assert count_conditions(program) <= 30


def test_values_with_few_rows_are_believed_only_in_a_column_whose_values_keep_to_one_class(random):
    codes, noise = random.integers(1000, size=(2, 4000))
    many, answers = t.Choice(tuple(f"v{at}" for at in range(1000))), (codes % 5 == 0) ^ (random.random(4000) < 0.02)
    examples = Examples((feature("a", many, noise), feature("b", many, codes)), feature("y", t.BOOLEAN, answers))
    _, program = fit(examples.take(np.arange(3000)), effort=0.2)
    assert (predict(program, examples).values.held == answers)[3000:].mean() > 0.94
    assert count_conditions(program) == 1


def messy(seed, rows):
    random = np.random.default_rng(seed)
    tree = t.Choice(tuple("abcdef"), parents=(None, 0, 1, 1, 0, None))
    types = [t.NUMBER, t.NUMBER, t.INTEGER, t.DATE, t.BOOLEAN, tree, t.Choice(tuple("pqrstu"), ordered=True)]
    types += [t.Choice(tuple("uvwxyz"))] * 2
    features, total = [], np.zeros(rows)
    for at, type_ in enumerate(types):
        codes = random.integers(2 if type_ is t.BOOLEAN else 6, size=rows)
        held = {t.NUMBER: random.normal(codes) * 10.0 ** random.integers(-9, 9), t.DATE: 730_000 + 9 * codes}
        known = random.random(rows) >= random.choice([0, 0, 0.3])
        features.append(feature(f"x{at}", type_, codes > 0 if type_ is t.BOOLEAN else held.get(type_, codes), known))
        total += random.normal(size=7)[np.where(known, codes, 6)] * random.choice([0, 1])
    answers = np.searchsorted(np.quantile(total, random.random(random.integers(1, 4))), total)
    weights = random.uniform(0.1, 3, rows) if seed % 3 == 0 else None
    return Examples(tuple(features), feature("y", t.INTEGER, answers), weights), total


@settings(max_examples=25)
@given(st.integers(0, 10**6), st.sampled_from([2, 9, 60, 400]), st.booleans(), st.sampled_from([None, 3]))
def test_each_rule_of_a_list_decides_just_the_rows_that_its_evidence_claims(seed, rows, blanks, most):
    examples, _ = messy(seed, rows)
    theory, program = fit(examples, form="list", effort=0.1, blanks=blanks, max_conditions=most)
    assert most is None or count_conditions(program) <= most
    assert blanks or not any(isinstance(node, s.Unknown) for rule in theory.rules for node in s.walk(rule))
    left = np.ones(rows, bool)
    for rule in theory.rules:
        alone = statements(examples, replace(theory, rules=(rule,), default=None))
        said = predict(rulewright.loads(render_file(alone)).program, examples).values
        decided = left & said.known
        right = decided & (said.held == examples.target.column.held)
        assert (int(rule.evidence.right.text), int(rule.evidence.covered.text)) == (right.sum(), decided.sum())
        left &= ~decided


@settings(max_examples=25)
@given(st.integers(0, 10**6), st.sampled_from([2, 9, 60, 400]), st.sampled_from([None, 3]))
def test_scorecards_always_answer_within_budget_and_beat_a_constant(seed, rows, most):
    examples, total = messy(seed, rows)
    _, program = fit(examples, form="scorecard", max_conditions=most)
    assert predict(program, examples).values.known.all()
    assert most is None or count_conditions(program) <= most

    amounts = replace(examples, target=feature("y", t.NUMBER, total), is_quantity=True, weights=None)
    _, program = fit(amounts, max_conditions=most)
    said = predict(program, amounts).values
    assert said.known.all()
    assert most is None or count_conditions(program) <= most
    assert np.mean((said.held - total) ** 2) <= total.var() * (0.7 if rows == 400 and most is None else 1.01) + 1e-9


@pytest.mark.parametrize(("problem", "least"), [(1, 1), (2, 1), (3, 0.97)])
def test_the_monks_problems_are_solved(tables, problem, least):
    kb = learn(tables / f"monks-{problem}-train.csv", "class")
    assert kb.evaluate(tables / f"monks-{problem}-test.csv").accuracy >= least


def test_adult_is_learned_in_half_a_page(tables):
    kb = learn(tables / "adult-train.csv", "income")
    assert kb.evaluate(tables / "adult-test.csv").accuracy >= 0.865
    assert kb.report.conditions <= 88


def test_a_number_can_be_cut_into_as_many_bands_as_there_are_classes(random):
    x = random.integers(60, size=2000)
    assert learn({"x": x, "y": [f"band {band}" for band in x]}).report.training_accuracy == 1


def test_a_column_of_several_values_is_tested_for_one(random):
    held = random.random((200, 3)) < 0.4
    faults = feature("faults", t.Many(t.Choice(("leak", "noise", "smoke"))), held)
    theory = Auto(AutoOptions()).learn(Examples((faults,), feature("y", t.BOOLEAN, held[:, 2])), 0)
    assert conditions(theory) == ["[faults = smoke]"]


@pytest.mark.parametrize("remarks", [20, 60])
def test_a_slip_is_not_put_down_to_a_remark_that_occurs_once(remarks):
    margins = [row % 50 for row in range(200)]
    decisions = ["reject" if margin < 10 else "approve" for margin in margins]
    decisions[3] = "approve"
    notes = [f"order {row}" if row < remarks else ("chased", "emailed", None)[row % 3] for row in range(200)]
    kb = rulewright.learn({"margin": margins, "note": notes, "decision": decisions}, "decision", folds=2)
    assert kb.run({"margin": 3, "note": "order 3"})["decision"].value == "reject"
