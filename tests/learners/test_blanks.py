import pytest

import rulewright


@pytest.mark.parametrize("learner", ["aq", "auto", "id3"])
@pytest.mark.parametrize("is_complete", [True, False])
def test_knowing_nothing_is_not_taken_for_the_blanks_of_the_table(learner, is_complete):
    table = [
        {"spots": spots, "stem": stem, "leaf": leaf, "y": "injury" if spots is None else "rot" if stem else "well"}
        for spots in (None, *"abcde")
        for stem in (True, False)
        for leaf in ("p", "q", "r", "p" if is_complete else None)
    ] * 3
    if not is_complete:
        table += [{"spots": None, "stem": None, "leaf": "p", "y": "injury"}]
    kb = rulewright.learn(table, "y", learner, folds=0)
    assert kb.report.training_accuracy == 1
    assert kb.run({})["y"].certainty < 0.5
    assert kb.run({"stem": True, "leaf": "p"})["y"].value == "injury"


def test_guards_count_towards_the_most_conditions():
    table = {"x": [None] * 20 + ["a", "b"] * 40, "z": ["p", "p", "q", "q"] * 25, "y": [True] * 20 + [False] * 80}
    assert "too_little_known" in rulewright.learn(table, "y", folds=0).text
    assert rulewright.learn(table, "y", max_conditions=2, folds=0).report.conditions <= 2
