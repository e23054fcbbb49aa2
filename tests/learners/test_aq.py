import csv
import random
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest

import rulewright
from rulewright import LearnerError
from rulewright.critic.examples import read_examples
from rulewright.language.printer import render
from rulewright.learners.aq.esel import far_apart
from rulewright.learners.aq.learner import AQ, AQOptions
from rulewright.learners.coding import Coded
from rulewright.tables.frames import as_table
from rulewright.tables.reading import Reading

GRID = [{"x": x * 3.7, "c": c, "y": x * 3.7 >= 50 and c in "ab"} for x in range(30) for c in "abcde"]


def examples_of(table, target):
    return read_examples(as_table(table, Reading()), target)


def rows_of(path):
    with path.open() as stream:
        return list(csv.DictReader(stream))


def assert_complete_and_consistent(kb, table):
    score = kb.evaluate(table)
    assert score.accuracy == 1
    assert "(default)" not in [rule.name for rule in score.by_rule]
    assert all(rule.syntax.evidence.right == rule.syntax.evidence.covered for rule in kb.program.rules)


@pytest.mark.parametrize(
    ("name", "target"), [("monks-1-train", "class"), ("tic-tac-toe", "Class"), ("mushroom", "class")]
)
def test_without_noise_the_cover_is_complete_and_consistent(tables, name, target):
    path = tables / f"{name}.csv"
    assert_complete_and_consistent(rulewright.learn(path, target, "aq", noise=0, folds=0), path)


@pytest.mark.parametrize("options", [{}, {"width": 1, "trim": False}, {"prefer": "brevity"}, {"prefer": "purity"}])
def test_random_answers_over_mixed_columns_with_blanks_are_covered_exactly(options):
    chance = random.Random(0)
    cases = {(chance.choice([None, *range(9)]), chance.choice([None, *"abcd"]), chance.random()) for _ in range(120)}
    table = [{"n": n, "c": c, "r": r, "y": chance.choice("pqr")} for n, c, r in sorted(cases, key=lambda case: case[2])]
    assert_complete_and_consistent(rulewright.learn(table, "y", "aq", noise=0, folds=0, **options), table)


def test_soybean_from_290_rows_that_esel_chose(tables):
    rows = rows_of(tables / "soybean-large.csv")
    main = dict(Counter(row["class"] for row in rows).most_common(15))
    rows = [row for row in rows if row["class"] in main]
    chosen = set(far_apart(Coded(examples_of(rows, "class")), 290).tolist())
    rest = [row for at, row in enumerate(rows) if at not in chosen]
    kb = rulewright.learn(rows, "class", "aq", sample="esel", sample_size=290, folds=0)
    assert "ESEL chose 290 of the 630 rows." in kb.report.notes
    assert len(rest) == 340
    assert kb.evaluate(rest).accuracy >= 0.8


def test_esel_takes_the_rows_that_differ_and_every_class():
    table = {"a": [*"uuuuuuvw", "u"], "b": [*"uuuuuuvw", "v"], "y": [*"pppppppp", "q"]}
    chosen = far_apart(Coded(examples_of(table, "y")), 4).tolist()
    assert len(chosen) == 4
    assert chosen[1:] == [6, 7, 8]


def test_a_sample_size_needs_a_sample():
    with pytest.raises(LearnerError, match="--sample esel"):
        rulewright.learn(GRID, "y", "aq", sample_size=10)


def test_thresholds_are_round_and_values_are_gathered():
    text = rulewright.learn(GRID, "y", "aq", folds=0).text
    assert "[x >= 50]" in text
    assert "[c = a, b]" in text


def test_noise_is_tolerated_unless_it_is_forbidden():
    noisy = [row | {"y": row["y"] != (at % 37 == 20)} for at, row in enumerate(GRID)]
    tolerant, exact = (rulewright.learn(noisy, "y", "aq", folds=0, noise=noise) for noise in (0.2, 0))
    assert tolerant.evaluate(GRID).accuracy == 1 == exact.evaluate(noisy).accuracy
    assert tolerant.report.conditions < exact.report.conditions


def test_trimming_keeps_only_the_values_that_examples_have():
    table = [{"c": c, "d": d, "y": y} for c, d, y in ["aup", "bup", "cuq", "avq", "bvq", "cvq", "evq"] * 3]
    case = {"c": "e", "d": "u"}
    trimmed, general = (rulewright.learn(table, "y", "aq", folds=0, trim=trim) for trim in (True, False))
    assert "p_1" not in trimmed.run(case)["y"].rules
    assert "[c <> c]" in general.text
    assert "[c = a, b]" in trimmed.text


def test_flexible_matching_picks_the_largest_share_of_selectors_passed(tables):
    rows = rows_of(tables / "soybean-large.csv")
    kb = rulewright.learn(rows[::3], "class", "aq", flexible=True, folds=0)
    strict = [rule.syntax for rule in kb.program.rules if rule.syntax.evidence]
    checked = 0
    for row, result in zip(rows, kb.run_table(rows), strict=True):
        if result["class_rules"] not in [rule.name.text for rule in strict]:
            shares = Counter()
            for rule in strict:
                selectors = getattr(rule.condition, "parts", ())
                passed = sum(_passes(selector, row) for selector in selectors)
                value = rule.conclusions[0].value.text
                shares[value] = max(shares[value], passed / max(1, len(selectors)))
            assert shares[result["class"]] == max(shares.values()) > 0
            checked += 1
    assert checked > 10


def _passes(selector, row):
    cell, listed = row[selector.subject.text], [getattr(item, "text", "") for item in selector.items]
    return cell in listed if selector.operator == "=" else bool(cell) and cell not in listed


def test_a_hunch_is_kept_if_it_is_right_and_narrowed_if_it_is_too_broad():
    kb = rulewright.learn(GRID, "y", "aq", hunch=["x < 40", "[c = a]"], folds=0)
    assert "Tried the hunch x < 40: right on 55 of 55 rows, and kept." in kb.report.notes
    assert "Tried the hunch [c = a]: right on 16 of 30 rows, and narrowed." in kb.report.notes
    assert "if [c = a] [x >= 50]" in kb.text
    assert kb.report.training_accuracy == 1


def test_the_rules_of_the_background_are_the_starting_point():
    background = rulewright.loads("input c: {a, b, c, d, e} goal y: boolean rule mine if [c = b] then y").program
    theory = AQ(AQOptions()).learn(replace(examples_of(GRID, "y"), background=background), 0)
    narrowed = [rule for rule in theory.rules if rule.because == "narrowed from rule mine"]
    assert [render(rule.condition) for rule in narrowed] == ["[c = b] [x >= 50]"]


def test_learning_into_a_file_covers_only_what_its_rules_leave():
    mine = "input x: number\ninput c: {a, b, c, d, e}\ngoal y: boolean\n\nrule mine if [c = c, d, e] then not y\n"
    kb = rulewright.learn(GRID, "y", "aq", into=rulewright.loads(mine), folds=0)
    assert "rule mine if" in kb.text
    assert kb.report.training_accuracy == 1
    assert kb.report.conditions == 3


def test_equal_weights_change_nothing():
    examples = examples_of(GRID, "y")
    alike = replace(examples, weights=np.ones(len(examples)))
    assert AQ(AQOptions()).learn(examples, 1).rules == AQ(AQOptions()).learn(alike, 1).rules


def test_a_long_table_is_searched_on_a_sample_and_counted_on_every_row(monkeypatch):
    monkeypatch.setattr("rulewright.learners.aq.learner._SEARCHED_ROWS", 300)
    table = [{"x": at % 10, "z": at % 7, "y": at % 10 < 5 and at % 7 < 2} for at in range(1400)]
    kb = rulewright.learn(table, "y", "aq", hunch="z < 2 and x < 6", noise=0.1, folds=0)
    assert (kb.report.training_accuracy, "evidence 200/200" in kb.text) == (1, True)


def test_the_more_reliable_rule_settles_a_case_that_two_classes_claim():
    rows = [(True, False, "p")] * 40 + [(False, True, "q")] * 34 + [(False, True, "r")] * 6
    rows += [(False, False, "r")] * 40
    kb = rulewright.learn([dict(zip("aby", row, strict=True)) for row in rows], "y", "aq", folds=0)
    assert kb.run({"a": True, "b": True})["y"].value == "p"
