"""The shared operators, and the estimates that `refine` makes of them."""

import numpy as np
import pytest

import rulewright
from benchmarks import mistakes
from rulewright.authoring.correcting.amending import Draft
from rulewright.authoring.editing.patches import patched
from rulewright.authoring.effects import Rows
from rulewright.critic.evaluation import right_answers
from rulewright.language.printer import render
from rulewright.learners import operators as o
from rulewright.learners.refine import changes as c
from rulewright.learners.refine.bench import Bench, Sample
from rulewright.learners.refine.dials import roundest
from rulewright.tables.frames import as_table
from rulewright.tables.reading import Reading

DECLARED = """
input home: {land {house, flat, farm}, boat}
input job: {a, b, c}
input n: number
input flag: boolean
goal g: boolean
"""


def variants(condition):
    program = rulewright.loads(f"{DECLARED} rule if {condition} then g").program
    rule = program.rules[0]
    tests = list(o.tests_in(program, rule.condition))
    found = [*o.logical_variants(rule.syntax.condition), *o.comparison_variants(rule.condition)]
    found += (variant for test in tests for variant in test.variants())
    found += (test.moved(bound, 3.0) for test in tests for bound in test.bounds())
    return {(each.operator.name, render(each.of(rule.syntax.condition))) for each in found}


@pytest.mark.parametrize(
    ("condition", "operator", "result"),
    [
        ("[job = a] [n > 1]", "DROP_CONDITION", "[n > 1]"),
        ("flag and [job = a] [n > 1]", "DROP_CONDITION", "flag and [job = a]"),
        ("[job = a] [n > 1]", "AND_TO_OR", "[job = a] or [n > 1]"),
        ("flag or n > 1", "OR_TO_AND", "flag and n > 1"),
        ("job = a", "ADD_VALUE", "[job = a, b]"),
        ("[job = a, b]", "REMOVE_VALUE", "[job = b]"),
        ("[home = house, flat, boat]", "CLIMB", "[home = land, boat]"),
        ("[home = land]", "DESCEND", "[home = house, farm]"),
        ("1 < n", "MOVE_THRESHOLD", "3 < n"),
        ("1 < n", "MOVE_BOUNDARY", "1 <= n"),
        ("[n = 1..2]", "WIDEN", "[n = 1..3]"),
        ("[n = 1..9]", "NARROW", "[n = 3..9]"),
        ("not flag", "REVERSE", "flag"),
        ("flag + [n > 1] >= 2", "MOVE_THRESHOLD", "flag + [n > 3] >= 2"),
    ],
)
def test_each_operator_makes_its_variant(condition, operator, result):
    assert (operator, result) in variants(condition)


@pytest.mark.parametrize(
    ("low", "high", "keeps_high", "cut"),
    [(0.341, 0.356, True, 0.35), (97_000, 104_000, True, 100_000), (17, 18, True, 18), (17, 18, False, 17)],
)
def test_thresholds_are_round(low, high, keeps_high, cut):
    assert roundest(low, high, keeps_high) == cut


@pytest.mark.parametrize(("name", "goal", "draws"), [("loan", "rate", mistakes.LOAN), ("car", "urgency", mistakes.CAR)])
def test_a_rerun_of_what_a_change_reaches_agrees_with_the_edited_text(name, goal, draws):
    knowledge = mistakes.without_tests(rulewright.load(name))
    program, table = knowledge.program, as_table(mistakes.cases(knowledge, goal, 200, 0, draws, 0.1), Reading())
    attribute, _, answers = right_answers(program, table, goal)
    rows = Rows(program, attribute, table, answers)
    bench, reviser = Bench(program, attribute, Sample(rows.inputs, answers, np.ones(200))), c.Reviser(program)
    rules = program.rules[:: len(program.rules) // 5]
    changes = [c.varied(rule, each) for rule in rules for each in list(o.logical_variants(rule.syntax.condition))[1:2]]
    changes += [
        c.removed(rules[1]),
        c.swapped(*program.rules[-4:-2]),
        c.moved(program.rules[4], program.rules[3], False),
    ]
    differing = 0
    for change in changes:
        edited = rulewright.loads(patched(knowledge.text, Draft(program).patches(change)))
        wrong = rows.wrong(rows.run(edited.program))
        assert (bench.losses_with(reviser.revised(change)) > 0)[answers.known].tolist() == wrong[answers.known].tolist()
        differing += (wrong != bench.wrong).any()
    assert differing >= 3
