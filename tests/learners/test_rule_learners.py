"""What the general-purpose learners must do beyond the contract: several answers, blanks, dates and noise."""

import datetime
import random

import pytest

import rulewright

pytestmark = pytest.mark.parametrize("learner", ["aq", "auto", "beagle", "id3"])


def planted(seed, rows=400):
    chance = random.Random(seed)
    table = []
    for _ in range(rows):
        size, colour = chance.choice([None, *range(100)]), chance.choice(["red", "green", "blue"])
        day = datetime.date(2024, 1, 1) + datetime.timedelta(chance.randrange(366))
        label = "late" if day.month > 9 else "big red" if colour == "red" and (size or 0) >= 40 else "other"
        table.append({"size": size, "colour": colour, "day": day, "noise": chance.random() < 0.5, "label": label})
    return table


def test_finds_planted_rules_and_scores_what_it_wrote(learner):
    kb = rulewright.learn(planted(0), "label", learner)
    reread = rulewright.loads(kb.text)
    assert reread.evaluate(planted(1)).accuracy > 0.95
    assert reread.evaluate(planted(0)).accuracy == kb.report.training_accuracy
    assert kb.report.accuracy > 0.9 > kb.report.baseline


def test_a_column_of_many_rare_values_does_not_hide_a_plain_rule(learner):
    chance = random.Random(0)
    shops, sums = [chance.randrange(400) for _ in range(1200)], [chance.randrange(100) for _ in range(1200)]
    table = {"shop": [f"s{n}" for n in shops], "sum": sums}
    table["y"] = [n % 5 == 0 or amount >= 90 for n, amount in zip(shops, sums, strict=True)]
    kb = rulewright.learn(table, "y", learner, folds=0)
    assert kb.run({"shop": "s1", "sum": 97})["y"].value


def test_noise_gets_no_better_a_held_out_score_than_chance(learner):
    chance = random.Random(0)
    table = [{"a": chance.random(), "b": chance.choice("uvwxyz"), "y": chance.choice("pq")} for _ in range(600)]
    assert rulewright.learn(table, "y", learner).report.accuracy < 0.58


@pytest.mark.parametrize(
    "labels", [(True, False), (0, 1), (0.5, 1.5), ("unknown", "not"), ("if", ">50K"), ("=1+1", 'a"b\\')]
)
def test_any_heading_and_any_value_can_be_written(learner, labels):
    values = ["default", "unknown", "true", "5more", "a] [b", "`"]
    rows = [
        {"if": a, "plot size (ha)": b, "A b": "x", "a-b": "y", "[y]": labels[at % 2]}
        for at, a in enumerate(values)
        for b in range(8)
    ]
    kb = rulewright.learn(rows, "[y]", learner)
    assert [row["[y]"] for row in kb.run_table(rows)] == [row["[y]"] for row in rows]
