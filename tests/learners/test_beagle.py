import itertools
import random
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import rulewright
from rulewright import KnowledgeError
from rulewright.critic.examples import read_examples
from rulewright.errors import Source
from rulewright.language.parser import parse_expression
from rulewright.language.printer import render
from rulewright.learners.beagle import stem
from rulewright.learners.beagle.learner import Beagle, BeagleOptions
from rulewright.learners.beagle.target import Target
from rulewright.learners.beagle.tidying import tidy
from rulewright.learners.hunches import truths
from rulewright.learners.writing import Writer
from rulewright.tables.frames import as_table
from rulewright.tables.reading import Reading

# Forsyth's weather table: a signature, its rainy days and all its days.
WEATHER = [("000", 6, 44), ("001", 4, 10), ("010", 2, 4), ("011", 2, 4)]
WEATHER += [("100", 13, 37), ("101", 16, 23), ("110", 8, 14), ("111", 38, 46)]


def examples_of(table, target):
    return read_examples(as_table(table, Reading()), target)


def parsed(text):
    return parse_expression(Source("", text))


def readings(seed, concept, rows=500):
    chance = random.Random(seed)
    table = [{name: round(chance.uniform(1, 100), 1) for name in "abcde"} for _ in range(rows)]
    return [row | {"y": concept(**row)} for row in table]


def signs_of(kb):
    return [render(a.syntax.definition) for a in kb.program.attributes if a.definition is not None]


def three_causes(seed):
    """Each of a, b and c raises the chance on its own."""
    chance = random.Random(seed)
    table = [{name: chance.random() < 0.5 for name in "abc"} for _ in range(900)]
    return [row | {"y": chance.random() < 0.05 + 0.3 * sum(row.values())} for row in table]


@pytest.fixture(scope="module")
def weather():
    days = [(bits, day < rainy) for bits, rainy, count in WEATHER for day in range(count)]
    signs = np.array([[1 if bit == "1" else -1 for bit in bits] for bits, _ in days], dtype=np.int8).T
    return signs, examples_of({"rain": [rain for _, rain in days]}, "rain")


@pytest.mark.parametrize(
    ("written", "tidied"),
    [
        ("rainfall + -2.5", "rainfall - 2.5"),
        ("(10.75 + 99.05) & (windgust < 30)", "windgust < 30"),
        ("!(a >= 3 & [c = red])", "a < 3 or [c <> red]"),
        ("(a * 1 - -2) - b", "a + 2 - b"),
        ("0.1 + 0.2 < a", "a > 0.3"),
    ],
)
def test_tidying(written, tidied):
    assert render(tidy(parsed(written))) == tidied


expressions = st.recursive(
    st.sampled_from(
        ["a", "b", "[a >= 1]", "[b = 0..<2]", "[a = unknown]", "(a + 0)", "(1 + -2.5)", "(b * 1)", "(2 * 1)"]
    ),
    lambda inner: (
        st.builds("({} {} {})".format, inner, st.sampled_from(["+", "-", "*", "<", ">=", "=", "and", "or"]), inner)
        | inner.map("(not {})".format)
    ),
    max_leaves=6,
)
SMALL = examples_of([{"a": a, "b": b, "y": 1} for a, b in itertools.product([None, -1.5, 0, 1, 2], repeat=2)], "y")


@settings(max_examples=200)
@given(expressions)
def test_tidying_never_changes_a_truth(text):
    np.testing.assert_array_equal(truths(SMALL, tidy(parsed(text))), truths(SMALL, parsed(text)))


def test_a_cell_is_its_sum_plus_the_prior_over_its_count_plus_one(weather):
    signs, examples = weather
    target = Target(examples)
    estimates = [stem.cell(signs, each, target).estimates[1] for each in itertools.product((1, -1), repeat=3)]
    assert target.prior[1] == pytest.approx(0.4890, abs=5e-5)
    assert estimates == pytest.approx([0.8189, 0.5659, 0.6870, 0.3550, 0.4978, 0.4978, 0.4081, 0.1442], abs=5e-5)


def test_cells_of_14_are_flagged_cells_of_23_are_not_and_the_likelier_value_is_concluded(weather):
    signs, examples = weather
    target = Target(examples)
    of_14, of_23, of_44 = (
        stem.row(each, stem.cell(signs, each, target), target, Writer(examples))
        for each in [(1, 1, -1), (1, -1, 1), (-1, -1, -1)]
    )
    assert (of_14.because, of_23.because) == ("few rows", None)
    assert [render(of_44.outcomes[0].value), of_44.outcomes[0].cf.text] == ["false", "0.8558"]


def test_the_score_is_chi_squared_of_the_fourfold_table():
    examples = examples_of({"y": [True] * 75 + [False] * 45 + [True] * 14 + [False] * 48 + [True] * 9}, "y")
    rule = np.array([[1] * 120 + [-1] * 62 + [0] * 9], dtype=np.int8)
    expected = 182 * (75 * 48 - 45 * 14) ** 2 / (120 * 62 * 89 * 93)
    assert Target(examples.take(np.arange(182))).chi_squared(rule[:, :182]) == pytest.approx([expected], rel=1e-5)
    assert Target(examples).chi_squared(rule) == pytest.approx([expected], rel=0.01)


def test_the_least_useful_rule_is_dropped(weather):
    signs, examples = weather
    noise = np.random.default_rng(0).choice(np.array([1, -1], dtype=np.int8), signs.shape[1])
    assert stem.useful(np.array([signs[0], noise, signs[2]]), Target(examples)) == [0, 2]


@pytest.mark.parametrize(
    ("concept", "forms"),
    [
        (lambda a, b, **_: a > b, ("a >= b", "b < a")),
        (lambda a, c, **_: a + c < 80, ("a + c < ", "c + a < ")),
        (lambda b, d, **_: b * d >= 2000, ("b * d >= ", "d * b >= ")),
        (lambda c, e, **_: c > 2.5 * e, ("c >= 2.", "e < 0.")),
    ],
)
def test_a_planted_expression_over_two_columns_is_recovered(concept, forms):
    kb = rulewright.learn(readings(0, concept), "y", "beagle", folds=0)
    assert len(signs_of(kb)) == 1
    assert signs_of(kb)[0].startswith(forms)
    assert kb.evaluate(readings(1, concept)).accuracy > 0.98


def test_winners_share_no_column_and_all_point_towards_the_target():
    kb = rulewright.learn(three_causes(0), "y", "beagle", max_size=3, folds=0)
    assert sorted(signs_of(kb)) == ["[a = true]", "[b = true]", "[c = true]"]


def test_a_column_is_used_again_to_part_many_classes_or_on_request():
    bands = readings(0, lambda a, **_: "pqrs"[int(a // 25) % 4])
    assert rulewright.learn(bands, "y", "beagle", generations=10, folds=0).report.training_accuracy > 0.95
    steps = readings(0, lambda a, **_: a // 30 * 10.5)
    barred, reused = (
        rulewright.learn(steps, "y", "beagle", generations=10, quantity=True, reuse=reuse, folds=0).report
        for reuse in (None, True)
    )
    assert reused.training_error < barred.training_error / 2


def test_a_missing_value_is_averaged_over_the_cells_still_possible():
    table = three_causes(0)
    kb = rulewright.learn(table, "y", "beagle", max_size=3, folds=0)
    prior = np.mean([row["y"] for row in table])
    for case in ({"a": True, "c": True}, {"b": True}):
        pooled = [row["y"] for row in table if case.items() <= row.items()]
        found = kb.run(case)["y"]
        assert (found.value, found.certainty) == (True, round((sum(pooled) + prior) / (len(pooled) + 1), 4))
    assert "unknown |" not in rulewright.learn(table, "y", "beagle", max_size=3, blanks=False, folds=0).text


def test_a_numeric_target_is_forecast_by_the_mean_of_its_cell():
    table = readings(0, lambda a, b, c, **_: 10 * (a > b) + c / 100)
    kb = rulewright.learn(table, "y", "beagle")
    assert kb.run({"a": 9, "b": 1, "c": 50, "d": 50, "e": 50})["y"].value == pytest.approx(10.5, abs=0.4)
    assert kb.report.error < kb.report.baseline_error / 5


def test_a_hunch_is_scored_and_survives_if_nothing_beats_it():
    table = readings(0, lambda a, b, c, **_: abs(a - b) / c < 0.5)
    kb = rulewright.learn(table, "y", "beagle", hunch="abs(a - b) / c < 0.5", folds=0)
    true = sum(row["y"] for row in table)
    assert signs_of(kb) == ["abs(a - b) / c < 0.5"]
    assert f"true on {true} rows (100% true)" in kb.report.notes[-1]
    assert 'hunch: "abs(a - b) / c < 0.5"' in kb.text


def test_the_rules_of_the_background_are_scored_as_hunches():
    background = rulewright.loads("input a: number input b: number goal y: boolean rule mine if a > b then y").program
    examples = replace(examples_of(readings(0, lambda a, b, **_: a > b), "y"), background=background)
    (note,) = Beagle(BeagleOptions()).learn(examples, 0).notes
    assert note.startswith("Tried rule mine: ")
    assert note.endswith("chi-squared 500.0.")


@pytest.mark.parametrize(("hunch", "message"), [("a >", "the text ends"), ("y and a > 1", 'no attribute "y"')])
def test_a_faulty_hunch_is_refused(hunch, message):
    with pytest.raises(KnowledgeError, match=message):
        rulewright.learn(readings(0, lambda a, **_: a > 50, 20), "y", "beagle", hunch=hunch)


def test_learning_again_into_the_same_file_replaces_the_signs_and_the_tables():
    first = rulewright.learn(readings(0, lambda a, b, c, **_: a > 30 and (b > 70 or c > 70)), "y", "beagle", folds=0)
    again = rulewright.learn(readings(0, lambda d, e, **_: d > e), "y", "beagle", folds=0, into=first)
    assert signs_of(again) in (["d >= e"], ["e < d"])
    assert again.report.training_accuracy > 0.99


def test_bupa_is_judged_by_balanced_accuracy(tables):
    report = rulewright.learn(tables / "bupa.csv", "drinks < 7", "beagle", ignore="selector").report
    assert report.baseline == pytest.approx(0.86, abs=0.005)
    assert report.balanced_accuracy > 0.55


def test_too_many_rows_of_many_classes_are_refused():
    table = {"x": np.arange(21_000) % 7, "y": np.arange(21_000) % 1000}
    with pytest.raises(rulewright.LearnerError, match="up to 20,000 rows of 1,000 classes"):
        rulewright.learn(table, "y", "beagle", quantity=False)
