"""What boxes say of two conditions, beside what every case says."""

from itertools import product

import rulewright
from rulewright.analysis.checking.boxes import Boxes
from rulewright.knowledge.cases import read_case
from rulewright.performer.trace import Trace

CONDITIONS = [
    *["[x < 2]", "[x <= 2]", "[x > 2]", "[x >= 2]", "[x = 2]", "[x <> 2]", "[x = 1, 3]", "[x = 1..3]"],
    *["[x = 1..<2, 3..4]", "[x = unknown, 2]", "[x > 1] [x < 3]", "[x > 1] and y", "y", "not y", "y or [x = 2]"],
    *["[c = a]", "[c = a, d]", "[c = b]", "[c = b1]", "[c = a, b]", "true"],
]
TEXT = "input x: number input y: boolean input c: {a, b {b1, b2}, d} goal g: boolean "


def test_boxes_claim_only_what_is_so():
    program = rulewright.loads(TEXT + "".join(f"rule if {each} then g " for each in CONDITIONS)).program
    conditions = [rule.condition for rule in program.rules]
    cases = product([None, 0, 1, 1.5, 2, 2.5, 3, 4], [None, True, False], [None, "a", "b", "b1", "b2", "d"])
    traces = [Trace(program, read_case(program, dict(zip("xyc", case, strict=True)))) for case in cases]
    holds = [{at for at, trace in enumerate(traces) if trace.truth(each).true} for each in conditions]
    boxes = Boxes(conditions)
    for place, own in enumerate(holds):
        assert all(meets or own.isdisjoint(other) for meets, other in zip(boxes.meeting(place), holds, strict=True))
        assert all(own <= other for is_in, other in zip(boxes.containing(place), holds, strict=True) if is_in)
    assert boxes.meeting(0)[:5].tolist() == [True, True, False, False, False]
    assert boxes.containing(4)[:5].tolist() == [False, True, False, True, True]
