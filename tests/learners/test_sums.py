import re

import pytest

import rulewright

MARKS = [{"x": x, "z": z, "y": min(7, max(1, x + z - 5))} for x in range(9) for z in range(9)]


@pytest.mark.parametrize(
    ("declared", "highest"), [("number 1..7", 7), ("integer 1..<8", 7), ("number 1..<7.5", 7.49999)]
)
def test_a_learned_sum_stays_within_its_declared_type(declared, highest):
    kb = rulewright.learn(MARKS, "y", folds=2, into=rulewright.loads(f"goal y: {declared} by sum"))
    assert kb.report.error < kb.report.baseline_error / 2
    assert [kb.run({"x": x, "z": x})["y"].value for x in (-99, 99)] == [1, highest]
    assert rulewright.learn(MARKS, "y", folds=2, into=rulewright.loads(kb.text)).text == kb.text


def test_what_a_persons_rules_add_is_not_learned_again_and_an_edit_is_not_undone():
    houses = [
        {"area": area, "pool": pool, "view": view, "y": 10 * area + 300 * pool + 200 * view}
        for area in range(50, 90)
        for pool in (False, True)
        for view in (False, True)
    ]
    mine = rulewright.loads("input pool: boolean\ngoal y: number by sum\nrule mine if pool then y = 300\n")
    kb = rulewright.learn(houses, "y", folds=0, into=mine)
    assert kb.report.training_error < 5
    edited = rulewright.loads(re.sub(r"(\[view = \w+\]\s+then y = -?)[\d.]+", r"\g<1>500", kb.text))
    again = rulewright.learn(houses, "y", folds=0, into=edited)
    plain, with_view = (again.run({"area": 60, "pool": False, "view": view})["y"].value for view in (False, True))
    assert with_view - plain == pytest.approx(500)
