"""What all the learners on the shared encoding must do with a user's own table."""

import datetime
import random
import re

import numpy as np
import pytest

import rulewright
from rulewright import LearnerError
from rulewright.language.printer import render

LEARNERS = ["perceptron", "pandemonium", "nearest", "hypersphere", "signature", "wisard", "boltzmann", "rulestorm"]
pytestmark = pytest.mark.parametrize("learner", LEARNERS)

DECLARED = """\
input shape: {polygon {triangle, box {square, oblong}, hexagon}, curve {circle, oval}, blob}
input grade: {poor < fair < good < fine}
"""


def mixed(seed, count, noise=0.0):
    """A class for each kind of column: a date, a tree, an order, a blank and a number."""
    chance = random.Random(seed)
    for _ in range(count):
        row = {
            "day": datetime.date(2024, 1, 1) + datetime.timedelta(chance.choice([*range(170), *range(230, 260)])),
            "shape": chance.choice(["triangle", "square", "oblong", "polygon", "circle", "oval", "blob", None]),
            "grade": chance.choice(["poor", "poor", "fair", "fair", "good", "fine"]),
            "size (m)": chance.choice([None, chance.uniform(-9, 0), chance.uniform(-9, 0), chance.uniform(3, 9)]),
        }
        signs = {
            "late": row["day"].month > 7,
            "boxed": row["shape"] in ("square", "oblong"),
            "unmeasured": row["size (m)"] is None,
            "graded": row["grade"] in ("good", "fine"),
            "big": (row["size (m)"] or 0) > 1,
            "plain": True,
        }
        label = next(name for name, holds in signs.items() if holds)
        yield row | {"label": chance.choice(list(signs)) if chance.random() < noise else label}


def miscounted(kb, rows):
    """The rules whose evidence is not what the performer finds, when each condition is made a goal."""
    rules = [rule.syntax for rule in kb.program.rules if rule.syntax.evidence]
    assert rules
    probes = "".join(
        f"goal probe_{at}: boolean skip unknown rule if {render(rule.condition)} then probe_{at}\n"
        for at, rule in enumerate(rules)
    )
    results = rulewright.loads(kb.text + probes).run_table(rows)
    holds = np.array([[result[f"probe_{at}"] for result in results] for at in range(len(rules))])
    if "by first" in kb.text:
        holds &= holds.cumsum(axis=0) == 1
    return [rule for rule, own in zip(rules, holds, strict=True) if int(rule.evidence.covered.text) != own.sum()]


def test_every_kind_of_column_is_learned_from_and_the_evidence_is_the_performers(learner):
    rows = list(mixed(0, 400, noise=0.02))
    kb = rulewright.learn(rows, "label", learner, into=rulewright.loads(DECLARED), folds=0)
    assert kb.evaluate(list(mixed(1, 200))).accuracy > 0.93
    assert not miscounted(kb, rows)
    assert not kb.check().findings
    assert kb.run({})["label"].value is not None


@pytest.mark.parametrize("emphasis", [{"weight": "w"}, {"costs": {"q": 12}, "ignore": "w"}])
def test_weights_and_costs_turn_an_answer(learner, emphasis):
    kinds = [("a", "p", 1)] * 30 + [("a", "q", 12)] * 10 + [("b", "p", 1)] * 60
    table = [{"x": x, "y": y, "w": w} for x, y, w in kinds]
    kb = rulewright.learn(table, "y", learner, folds=0, **emphasis)
    assert [kb.run({"x": x})["y"].value for x in "ab"] == ["q", "p"]


def test_blanks_are_not_learned_from_if_that_is_asked(learner):
    table = [{"x": None if at % 2 else "uv"[at % 4 // 2], "y": "pq"[at % 2]} for at in range(60)]
    assert rulewright.learn(table, "y", learner, folds=0).report.training_accuracy == 1
    text = rulewright.learn(table, "y", learner, folds=0, blanks=False).text
    # A dimension's definition only says where to put a blank.
    assert not re.search(r"(?<!= if )\[(x (=|<>) )?unknown *\]", text)


def test_numbers_of_any_size_and_a_declared_answer_that_no_row_has(learner):
    amounts = [sign * size for sign in (-1, 1) for size in range(5, 25)]
    table = {"vast": [1e290 * each for each in amounts], "y": ["low" if each < 0 else "high" for each in amounts]}
    by = "first" if learner in ("nearest", "hypersphere", "boltzmann") else "vote"
    into = rulewright.loads(f"input vast: number goal y: {{never, low, high}} by {by} skip unknown")
    kb = rulewright.learn(table, "y", learner, into=into, folds=0)
    assert [kb.run({"vast": each})["y"].value for each in (-1.5e291, 1.5e291)] == ["low", "high"]


def test_a_quantity_or_too_many_classes_is_refused_with_a_way_out(learner):
    with pytest.raises(LearnerError, match=r"(?s)is a quantity.*--with auto"):
        rulewright.learn({"x": range(40), "y": np.linspace(0, 1, 40)}, "y", learner)
    with pytest.raises(LearnerError, match=r"(?s)but y has 201.*--with auto"):
        rulewright.learn({"x": range(402), "y": [f"k{at // 2}" for at in range(402)]}, "y", learner)
