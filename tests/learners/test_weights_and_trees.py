"""What id3, aq and beagle get from the coding that they share."""

import random

import pytest

import rulewright

pytestmark = pytest.mark.parametrize("learner", ["id3", "aq", "beagle"])

TREE = """\
input shape: {polygon {triangle, box {square, oblong}, hexagon}, curve {circle, oval}, blob}
input size: number
goal fits: boolean
"""


def test_heavy_rows_outvote_many_light_ones(learner):
    kinds = [("a", "p", 1)] * 30 + [("a", "q", 57)] * 10 + [("b", "p", 20)] * 40
    table = [{"x": x, "y": y, "w": w} for x, y, w in kinds]
    plain = rulewright.learn(table, "y", learner, ignore="w", folds=0).run({"x": "a"})["y"]
    weighted = rulewright.learn(table, "y", learner, weight="w", folds=0).run({"x": "a"})["y"]
    assert (plain.value, weighted.value) == ("p", "q")
    assert weighted.certainty == pytest.approx(0.95, abs=0.02)


@pytest.mark.parametrize(("node", "members"), [("polygon", "triangle square oblong"), ("box", "square oblong")])
def test_a_rule_climbs_a_value_tree_to_cover_values_not_seen(learner, node, members):
    chance = random.Random(0)
    shapes = ["triangle", "square", "oblong", "circle", "oval", "blob"] * 20
    table = [{"shape": shape, "size": chance.random(), "fits": shape in members.split()} for shape in shapes]
    kb = rulewright.learn(table, "fits", learner, into=rulewright.loads(TREE), folds=0)
    assert kb.report.training_accuracy == 1
    assert f"[shape = {node}]" in kb.text
    assert kb.run({"shape": node})["fits"].value is True
    assert kb.run({"shape": "hexagon"})["fits"].value is True or node == "box"


def test_a_value_too_general_to_place_is_not_taken_for_a_blank(learner):
    shapes = ["square", "triangle", "polygon", "circle"] * 20
    table = [{"shape": shape, "size": 1, "fits": shape in ("square", "polygon")} for shape in shapes]
    kb = rulewright.learn(table, "fits", learner, into=rulewright.loads(TREE), folds=0)
    assert "[shape = unknown]" not in kb.text
    assert [kb.run({"shape": shape})["fits"].value for shape in ("square", "triangle", "circle")] == [
        True,
        False,
        False,
    ]
