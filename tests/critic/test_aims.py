"""Quantities, weights, costs, expressions as targets, and what is suspicious in a table."""

import random

import numpy as np
import pytest

import rulewright
from rulewright import RulewrightError
from rulewright.critic.evaluation import evaluate
from rulewright.critic.examples import Aim, read_examples
from rulewright.critic.suspicions import suspicions
from rulewright.critic.validation import cross_validate
from rulewright.tables.frames import as_table
from rulewright.tables.reading import Reading

SMALL = {"x": [1, 2, 3, 4], "n": [1, 3, 0, 4], "y": ["a", "b", "a", "a"]}


def examples(table, target="y", **aim):
    return read_examples(as_table(table, Reading()), Aim(target, **aim))


def constant(value, type_):
    return lambda training: rulewright.loads(f"goal y: {type_} default {value}").program


def test_a_quantity_is_scored_by_error_beside_the_mean_of_the_other_folds():
    values = np.arange(12) + 0.5
    held_out = cross_validate(constant(0, "number"), examples({"y": values}), 12, 0)
    assert held_out.score.error == pytest.approx(np.sqrt(np.mean(values**2)))
    assert held_out.guess.error == pytest.approx(values.std() * 12 / 11)


def test_weights_and_costs_reach_the_learner_but_costs_do_not_colour_accuracy():
    weighed = examples(SMALL, weight="n", costs={"B": 5})
    assert [feature.name for feature in weighed.features] == ["x"]
    assert weighed.weights == pytest.approx(np.array([1, 15, 4]) * 3 / 20)
    score = cross_validate(constant("a", "{a, b}"), weighed, 3, 0).score
    assert (score.accuracy, score.cost, score.balanced_accuracy) == pytest.approx((5 / 8, 15 / 8, 0.5))


def test_a_cost_moves_the_answer():
    table = {"y": ["ok"] * 30 + ["bad"] * 10}
    answers = [rulewright.learn(table, "y", costs=costs).run({})["y"].value for costs in (None, {"bad": 5})]
    assert answers == ["ok", "bad"]


def test_an_expression_is_learned_without_its_columns_and_evaluated_again():
    table = {"drinks": [None, *range(40)], "gamma": [0, *range(100, 140)]}
    kb = rulewright.learn(table, "drinks > 19", "id3")
    assert (kb.inputs, kb.goals, kb.report.rows) == (["gamma"], ["drinks_over_19"], 40)
    assert rulewright.loads(kb.text).evaluate(table).accuracy == 1
    total = examples(SMALL, "x * 2 + n", goal="total").target
    assert (total.name, total.column.held.tolist()) == ("total", [3, 7, 6, 12])


@pytest.mark.parametrize(
    ("target", "aim", "message"),
    [
        ("x > m", {}, "--target: .*m"),
        ("x >", {}, "--target:1"),
        ("y", {"goal": "x"}, "already a column x"),
        ("y", {"quantity": True}, "not a quantity"),
        ("y", {"weight": "y"}, "must be a number"),
        ("y", {"costs": {"c": 2}}, 'no value "c"'),
        ("y", {"costs": {"a": -2}}, "cost of missing a"),
    ],
)
def test_a_bad_aim_is_refused(target, aim, message):
    with pytest.raises(RulewrightError, match=message):
        examples(SMALL, target, **aim)


def test_leaks_counters_and_rare_classes_are_reported_and_honest_columns_are_not():
    chance = random.Random(0)
    answers = [chance.choice("pq") for _ in range(200)]
    table = {
        "code": [answer.upper() * 3 for answer in answers],
        "paid": [chance.random() if answer == "p" else None for answer in answers],
        "strong": [answer if chance.random() < 0.8 else chance.choice("pq") for answer in answers],
        "noise": [chance.random() for _ in answers],
        "seq": range(200),
        "y": answers,
    }
    assert [note.split()[0] for note in suspicions(examples(table))] == ["code", "paid", "seq"]
    table |= {"y": [value * 100 for value in table["noise"]]}
    assert [note.split()[0] for note in suspicions(examples(table))] == ["noise", "seq"]
    assert "z (1 row)" in next(suspicions(examples({"y": [*answers, "z"]})))


def test_the_confusion_matrix_the_rules_and_the_missed_rows():
    kb = rulewright.loads("input x: number goal y: {a, b} default b rule low if x < 3 then y = a")
    table = as_table({"x": [1, 2, 3, None], "n": [1, 1, 1, 7], "y": ["a", "b", "b", "b"]}, Reading())
    score = evaluate(kb.program, table)
    assert [each.answered for each in score.classes] == [{"a": 1}, {"a": 1, "b": 1, "unknown": 1}]
    assert [(each.name, each.rows, each.right) for each in score.by_rule] == [("low", 2, 1), ("(default)", 1, 1)]
    assert [(miss.row, miss.expected, miss.answered) for miss in score.missed] == [(2, "b", "a"), (4, "b", "unknown")]
    assert score.balanced_accuracy == pytest.approx(2 / 3)
    assert evaluate(kb.program, table, weight="n").accuracy == 0.2


def test_a_quantity_is_evaluated_by_error_with_the_worst_rows_first():
    kb = rulewright.loads("input x: number goal y: number rule if true then y = x")
    score = kb.evaluate({"x": [0.5, 1.5, 2.5, 3.5, 4.5, 5.5], "y": [0.5, 1.5, 2.5, 3.5, 7.5, 9.5]})
    assert (score.error, score.absolute_error) == pytest.approx(((25 / 6) ** 0.5, 7 / 6))
    assert ([miss.row for miss in score.missed], score.classes) == ([6, 5], ())


def test_one_word_for_missing_is_not_taken_for_its_letters():
    kb = rulewright.loads("input x: number goal y: number rule if true then y = x")
    with pytest.warns(rulewright.TableWarning, match="Read -999 as missing"):
        assert [row["y"] for row in kb.run_table([{"x": "9"}, {"x": "-999"}], missing="-999")] == [9, None]


@pytest.mark.parametrize("choice", [{"dates": "ymd"}, {"decimal": "."}, {"skip_footer": -1}, {"seed": None}])
def test_a_wrong_choice_from_python_is_refused(choice):
    with pytest.raises(RulewrightError, match=next(iter(choice))):
        rulewright.learn(SMALL, "y", **choice)


def test_free_text_and_ticket_numbers_are_left_out_with_short_notes():
    table = [
        {"Ticket": 3 * at, "remark": f"case {at % 60} " + "and so on " * 300, "key": f"k{at} " * 99, "y": at < 60}
        for at in range(120)
    ]
    report = rulewright.learn([row | {"key": row["key"][:70]} for row in table], "y", "id3", folds=0).report
    assert (list(report.types), "remark, which is free text" in report.notes[1]) == (["y"], True)
    assert max(map(len, report.notes)) < 160


@pytest.mark.parametrize("heading", ["Invoice", "ticket", "lines_num"])
@pytest.mark.parametrize(("least", "is_amount"), [(5, True), (100_000, False)])
def test_an_amount_is_not_taken_for_a_serial_number_by_its_heading_alone(heading, least, is_amount):
    rows = [{heading: least + 7 * at * at, "size": at % 3, "y": at < 20} for at in range(40)]
    examples = read_examples(as_table(rows, Reading()), "y")
    assert (heading in [feature.name for feature in examples.features]) == is_amount
