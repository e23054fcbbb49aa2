"""The quick ways to a result's JSON, against the trace that takes no short cut."""

import json

from hypothesis import given, settings
from hypothesis import strategies as st

import rulewright
from rulewright.api.results import Result
from tests.support.programs import Generated


def agree(kb, case):
    result = kb.run(case)
    assert result.to_json() == json.dumps(kb.run(case).to_dict())
    traced = Result.of(result.trace)
    assert json.loads(result.to_json()) == traced.to_dict(), (case, kb.text)
    assert [own.voted for own in result.values()] == [own.voted for own in traced.values()], (case, kb.text)


@settings(max_examples=settings().max_examples // 3)
@given(st.integers(0, 2**32))
def test_random_knowledge_bases(seed):
    generated = Generated(seed)
    kb = rulewright.loads(generated.text)
    for shape in [(0, 0), (0, 0), (0, 0), (0.1, 0), (0.3, 0), (0.6, 0), (0, 0.5), (0.3, 0.5)]:
        agree(kb, {name: rulewright.Graded(*answer) for name, answer in generated.case(*shape).items()})


def test_follow_ups_and_trees():
    kb = rulewright.loads("""
        input kind: {home {house, flat}, boat}
        input floor: integer when [kind = flat]
        input parts: many {roof {tiles, slate}, garden}
        goal high: boolean goal tiled: boolean
        rule if [kind = flat] [floor > 3] then high
        rule if [parts = tiles] then tiled
    """)
    for kind in (None, "home", "house", "flat", "house"):
        for floor in (None, 5):
            for parts in (None, ["roof"], ["tiles", "garden"]):
                agree(kb, {"kind": kind, "floor": floor, "parts": parts})
    assert kb.run({"kind": "flat", "parts": []})["high"].needs == ["floor"]
    assert kb.run({"kind": "boat", "parts": ["roof"]})["tiled"].needs == ["parts"]


def test_ever_new_values_are_each_written_rightly():
    kb = rulewright.loads("input x: number goal y: number rule big if x > 9 then y = 10 rule if true then y = x")
    for x in [*(n / 30 for n in range(330)), 0.0, -0.0]:
        agree(kb, {"x": x})


def test_an_input_that_is_already_exact_is_not_needed():
    kb = rulewright.loads("""
        input kind: {home {house, flat}, boat} input rent: number
        goal dear: boolean rule if (if [kind = boat] then 0 else 1 / rent) > 3 then dear
    """)
    case = {"kind": "house", "rent": 0}
    assert Result.of(kb.run(case).trace)["dear"].needs == kb.run(case)["dear"].needs == []
