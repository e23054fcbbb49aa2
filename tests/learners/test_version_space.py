import itertools
import random
import re

import pytest

import rulewright
from rulewright import CaseError, LearnerError
from rulewright.api.concepts import Enquiry
from tests.support.planted.problem import disguise, disguised

DECLARED = """\
input colour: {red, green, blue}
input size: {small < medium < large < huge}
input shape: {round {circle, oval}, pointed {triangle, four {square, kite}}}
input shiny: boolean
"""
COLOURS, SIZES = ["red", "green", "blue"], ["small", "medium", "large", "huge"]
SHAPES = ["circle", "oval", "triangle", "square", "kite"]
NAMES = ["colour", "size", "shape", "shiny"]
CASES = list(itertools.product(COLOURS, SIZES, SHAPES, [False, True]))


def concepts(sets):
    """Every conjunction, as the set of cases that it covers."""
    colours = [own for n in ((1, 2, 3) if sets else (1, 3)) for own in itertools.combinations(COLOURS, n)]
    sizes = [SIZES[a : b + 1] for a in range(4) for b in range(a, 4)]
    shapes = [*([each] for each in SHAPES), SHAPES[:2], SHAPES[2:], SHAPES[3:], SHAPES]
    parts = itertools.product(colours, sizes, shapes, [[False], [True], [False, True]])
    return [frozenset(itertools.product(*own)) for own in parts]


def named(case):
    return dict(zip(NAMES, case, strict=True))


def learned(told, **options):
    rows = [named(case) | {"wanted": answer} for case, answer in told]
    return rulewright.learn(rows, "wanted", "version-space", folds=0, into=rulewright.loads(DECLARED), **options)


def answers(kb):
    return [kb.run(named(case))["wanted"].value for case in CASES]


def examples(seed, sets):
    chance = random.Random(seed)
    truth = chance.choice([each for each in concepts(sets) if 3 < len(each) < 60])
    cases = chance.sample(sorted(truth), 2) + chance.sample(sorted(set(CASES) - truth), chance.randint(1, 12))
    return truth, [(case, case in truth) for case in cases]


@pytest.mark.parametrize("seed", range(4))
def test_equals_brute_force_in_any_order(seed):
    sets = bool(seed % 2)
    _, told = examples(seed, sets)
    fitting = [each for each in concepts(sets) if all((case in each) == answer for case, answer in told)]
    votes = [{case in each for each in fitting} for case in CASES]
    options = {"concept": True, "values": "sets" if sets else "one"}
    kb = learned(told, **options)
    assert answers(kb) == [own.pop() if len(own) == 1 else None for own in votes]
    assert learned(random.Random(seed).sample(told, len(told)), **options).text == kb.text

    enquiry = Enquiry(rulewright.loads(DECLARED), "wanted", sets=sets)
    for case, answer in told:
        enquiry.tell(named(case), answer)
    assert enquiry.size == len(fitting)

    def covered(condition):
        rules = rulewright.loads(f"{DECLARED} goal g: boolean rule if {condition} then g")
        return frozenset(case for case in CASES if rules.run(named(case))["g"].value)

    assert covered(enquiry.specific) == min(fitting, key=len)
    assert set(map(covered, enquiry.general)) == {own for own in fitting if not any(own < other for other in fitting)}
    gaps = {case: abs(sum(case in each for each in fitting) / len(fitting) - 0.5) for case in CASES}
    assert gaps[tuple(enquiry.next_question().case.values())] == pytest.approx(min(gaps.values()))


@pytest.mark.parametrize("seed", range(4))
def test_the_rows_named_in_a_collapse_conflict_by_themselves(seed):
    chance, sets = random.Random(seed), bool(seed % 2)
    told = [(case, chance.random() < 0.4) for case in chance.sample(CASES, 40)]
    with pytest.raises(LearnerError, match="--with aq") as refusal:
        learned(told, concept=True, values="sets" if sets else "one")
    rows = re.findall(r"\d+", refusal.value.problems[0].message.partition("which")[0])
    few = [told[int(row) - 1] for row in rows]
    assert len(few) <= 6
    assert not any(all((case in each) == answer for case, answer in few) for each in concepts(sets))


def test_finds_planted_answers_among_numbers_under_any_names():
    def rows(seed, count):
        chance = random.Random(seed)
        for _ in range(count):
            age, job, noise = chance.randrange(30), chance.choice("abcd"), chance.random()
            label = "young" if age < 6 else "fit" if 10 <= age <= 20 and job in "ab" else "other"
            yield {"age": age, "job": job, "noise": noise, "label": label}

    names = disguise(["age", "job", "noise", "label"], 1)
    kb = rulewright.learn(disguised(rows(0, 600), names), names["label"], "version-space", folds=0)
    fresh = disguised(rows(1, 200), names)
    given = [kb.run({k: v for k, v in row.items() if k != names["label"]})[names["label"]].value for row in fresh]
    assert all(answer in (None, row[names["label"]]) for answer, row in zip(given, fresh, strict=True))
    assert given.count(None) < 20


def test_questions_find_the_concept_in_about_the_logarithm_of_the_space():
    kb = rulewright.loads(f"{DECLARED}input age: integer 0..120\ninput pay: number\ninput note: text\n")
    enquiry = Enquiry(kb, "wanted", ranges={"pay": (0, 5000)})
    assert enquiry.left_out == ["note"]

    def truth(case):
        return case["shape"] in SHAPES[2:] and 18 <= case["age"] <= 64 and case["pay"] >= 1200

    enquiry.tell(named(("red", "large", "kite", True)) | {"age": 30, "pay": 2000}, True)
    bits = int(enquiry.size).bit_length()
    while question := enquiry.next_question():
        enquiry.tell(question.case, truth(question.case))
    assert len(enquiry.examples) <= 1.5 * bits
    assert [enquiry.specific] == enquiry.general == ["[shape = pointed] [age = 18..64] [pay >= 1200]"]
    written = enquiry.knowledge
    assert written.text.startswith(kb.text)
    assert [written.run({"shape": "square", "age": age, "pay": 9000})["wanted"].value for age in (17, 18)] == [
        False,
        True,
    ]


def test_an_enquiry_refuses_what_cannot_be_and_takes_answers_back():
    enquiry = Enquiry(rulewright.loads(DECLARED), "wanted")
    with pytest.raises(LearnerError, match="one example"):
        enquiry.next_question()
    with pytest.raises(CaseError, match="no value for size"):
        enquiry.tell({"colour": "red"}, True)
    for size in ("small", "large"):
        enquiry.tell(named(("red", size, "kite", True)), True)
    with pytest.raises(LearnerError, match=r"size = small.*size = large.*also covers.*size = medium"):
        enquiry.tell(named(("red", "medium", "kite", True)), False)
    first = enquiry.next_question()
    enquiry.skip(first.case)
    assert enquiry.next_question().case != first.case
    enquiry.undo()
    assert enquiry.next_question() == first


def test_a_settled_space_is_not_said_to_hold_several_descriptions():
    def notes(told):
        return " ".join(learned(told).report.notes)

    every = [(case, case[0] == "red") for case in CASES]
    assert "Several descriptions" not in notes(every)
    assert "Several descriptions" in notes([(case, answer) for case, answer in every if case[3]])


def test_near_misses_past_the_limit_are_not_listed_and_a_vast_space_is_refused(monkeypatch):
    table = {"up": range(20), "down": range(20, 0, -1), "y": [False] * 20}
    for module in ("space", "learner"):
        monkeypatch.setattr(f"rulewright.learners.version_space.{module}.MOST_NEAR_MISSES", 12)
    table = {name: [*own, first] for (name, own), first in zip(table.items(), (-1, -1, True), strict=True)}
    kb = rulewright.learn(table, "y", "version-space", folds=0)
    assert kb.report.rules == 13 and "Only the 12 nearest" in " ".join(kb.report.notes)
    monkeypatch.setattr("rulewright.learners.version_space.space._MOST_RUNGS", 30)
    with pytest.raises(LearnerError, match=r"(?s)20 rows, with 2 ways.*--with aq"):
        rulewright.learn(table, "y", "version-space", folds=0)


def test_only_the_nearest_misses_get_rules_and_those_begin_at_their_own_values():
    table = {"a": [0, 1, 1, 2, 0, 3], "b": [0, 0, 1, 0, 3, 3], "y": [True, *[False] * 5]}
    kb = rulewright.learn(table, "y", "version-space", folds=0)
    assert re.findall(r"if (\[.*)", kb.text) == ["[a <= 0] [b <= 0]", "[a >= 1]", "[b >= 3]"]
    # A bound at 2 would fit the examples too, so a value between those that were seen is undecided.
    assert [kb.run({"a": 0, "b": b})["y"].value for b in (0, 2, 3)] == [True, None, False]
