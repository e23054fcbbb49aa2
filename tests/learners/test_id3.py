import csv
import itertools
import re
import statistics

import pytest

import rulewright
from rulewright import LearnerError
from rulewright.learners.writing import round_between


def test_a_contradictory_leaf_answers_with_its_frequency():
    kb = rulewright.learn({"x": list("aaaabbbb"), "y": list("pppqqqqq")}, "y", "id3")
    found = kb.run({"x": "a"})["y"]
    assert (found.value, found.certainty) == ("p", 0.75)
    assert "evidence 3/4" in kb.text


@pytest.mark.parametrize("criterion", ["gain_ratio", "entropy", "chi_squared"])
def test_every_criterion_finds_a_round_threshold_and_a_set_of_values(criterion):
    rows = [{"x": x * 3.7, "c": c, "y": x * 3.7 >= 50 and c in "ab"} for x in range(30) for c in "abcde"]
    kb = rulewright.learn(rows, "y", "id3", criterion=criterion)
    assert kb.report.training_accuracy == 1
    assert "[x >= 50]" in kb.text
    assert "[c = a, b]" in kb.text


def test_parity_is_found_though_no_first_test_gains_anything():
    rows = [{"a": a, "b": b, "y": a != b} for a, b in itertools.product([True, False], repeat=2)] * 5
    assert rulewright.learn(rows, "y", "id3").report.training_accuracy == 1


def test_missing_is_its_own_branch_unless_the_learner_is_told_otherwise():
    table = {"x": [None] * 10 + list(range(20)), "y": ["blank"] * 10 + ["low"] * 8 + ["high"] * 12}
    kb = rulewright.learn(table, "y", "id3")
    assert "[x = unknown]" in kb.text
    assert "33% of the rows" in kb.report.notes[-1]
    assert "= unknown" not in rulewright.learn(table, "y", "id3", blanks=False).text


def test_a_quantity_is_refused_as_a_target():
    with pytest.raises(LearnerError, match="learns classes"):
        rulewright.learn({"x": range(100), "y": [x / 7 for x in range(100)]}, "y", "id3")


@pytest.mark.parametrize(
    ("low", "high", "expected"), [(48.1, 51.8, 50), (3, 4, 4), (0.123, 0.131, 0.13), (-3, 2, 0), (999, 1450, 1000)]
)
def test_thresholds_are_round(low, high, expected):
    assert round_between(low, high) == expected


def test_windowing_ends_consistent_from_a_smaller_window(tables):
    report = rulewright.learn(tables / "kr-vs-kp.csv", "class", "id3", window=100, folds=0).report
    assert report.training_accuracy == 1
    assert int(re.search(r"ended with ([\d,]+)", report.notes[-1])[1].replace(",", "")) < report.rows / 2


def test_soybean_is_learned_and_consulted_in_few_questions(tables):
    kb = rulewright.learn(tables / "soybean-large.csv", "class", "id3")
    assert kb.report.accuracy >= 0.88
    with (tables / "soybean-large.csv").open() as stream:
        rows = list(csv.DictReader(stream))[::5]
    lengths = []
    for row in rows:
        consultation = kb.consult()
        while question := consultation.next_question():
            consultation.answer(question.name, row[question.name])
        assert consultation.result["class"].value == kb.run({name: row[name] for name in kb.inputs})["class"].value
        lengths.append(len(consultation.answers))
    assert statistics.mean(lengths) < 12


def test_tests_are_chosen_on_a_sample_where_counting_every_row_would_take_too_much_memory(monkeypatch):
    monkeypatch.setattr("rulewright.learners.id3.splits._MOST_COUNTS", 500)
    table = [{"x": x, "kind": "rare" if x < 4 else "ab"[x % 2]} for x in range(1000)]
    table = [row | {"y": "r" if row["kind"] == "rare" else row["kind"] * (1 + (row["x"] >= 600))} for row in table]
    assert rulewright.learn(table, "y", "id3", folds=0, prune=False).report.training_accuracy == 1


def test_a_split_that_saves_no_errors_is_pruned_from_the_tree():
    table = {"x": list("a" * 20 + "b" * 20), "y": list("p" * 17 + "q" * 3 + "p" * 14 + "q" * 6)}
    trees = [rulewright.learn(table, "y", "id3", prune=prune, folds=0).report.sketch for prune in (True, False)]
    assert [len(tree.children) for tree in trees] == [0, 2]
