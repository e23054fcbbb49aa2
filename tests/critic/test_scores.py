import numpy as np

import rulewright
from rulewright.critic.examples import read_examples
from rulewright.critic.size import count_conditions
from rulewright.critic.validation import cross_validate, stratified_folds
from rulewright.tables.frames import as_table
from rulewright.tables.reading import Reading


def test_folds_are_even_within_each_class():
    answers = np.array([0] * 50 + [1] * 10 + [2] * 3)
    folds = stratified_folds(answers, 5, seed=1)
    for answer in range(3):
        assert np.ptp(np.bincount(folds[answers == answer], minlength=5)) <= 1


def test_no_row_is_scored_by_a_fit_that_saw_it():
    examples = read_examples(as_table({"x": range(20), "y": [True] * 20}, Reading()), "y")

    def memorise(training):
        seen = ", ".join(map(str, training.features[0].column.held))
        return rulewright.loads(f"input x: number goal y: boolean rule if [x = {seen}] then y").program

    held_out = cross_validate(memorise, examples, 4, seed=0)
    assert (held_out.accuracy, held_out.baseline) == (0, 1)


def test_unknowns_and_unreachable_answers_count_as_wrong_and_blank_answers_are_noted():
    kb = rulewright.loads(
        "input x: number let big = x > 5 goal y: {a, b} default b rule if big and [x < 100] then y = a"
    )
    score = kb.evaluate({"x": [9, 9, 1, None, 1, 1], "Y": ["A", "b", "b", "a", "c", None]})
    assert (score.rows, score.right, score.unknown, score.accuracy, score.rules, score.conditions) == (
        5,
        2,
        1,
        0.4,
        1,
        2,
    )
    assert [(each.value, each.rows, each.predicted, each.right) for each in score.classes] == [
        ("a", 2, 2, 1),
        ("b", 2, 2, 1),
        ("c", 1, 0, 0),
    ]
    assert score.notes == ("The rules can never answer c.", "Left out 1 row with no Y.")


def test_an_amount_in_a_weight_counts_once_in_each_rule():
    card = rulewright.loads("""
        input x: number  input z: number  goal y: {a, b} by vote
        rule base if true then y = a weight 2
        rule by_x if true then y = a weight 2 * x, y = b weight -3 * x
        rule by_z if x > 1 then y = b weight z - 4
    """)
    assert count_conditions(card.program) == 3


def test_each_term_of_a_distance_counts_and_plain_arithmetic_does_not():
    distances = rulewright.loads("""
        input x: number  input z: number  goal near: boolean
        let across = if [x = unknown] then 0 else x / 2
        let big = z > 3
        let half = z / 2
        let first = 2 * (across - 1) * (across - 1) + 3 * (1 - big) + half
        let second = across * across + big
        rule if first < second then near
    """)
    assert count_conditions(distances.program) == 2 + 4 + 1
