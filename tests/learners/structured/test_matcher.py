"""The matcher, the listed matches and the performer running the written text must all agree."""

import random

import numpy as np
import pytest

import rulewright
from rulewright.api.learning import take_request
from rulewright.api.tasks import lesson_for
from rulewright.critic.validation import predict
from rulewright.language.printer import render
from rulewright.learners.protocol import Task
from rulewright.learners.structured import matcher as matching
from rulewright.learners.structured.covering import trial_of
from rulewright.learners.structured.graph import Graph
from rulewright.learners.structured.operators import extensions, generalisations, selectors_on
from rulewright.learners.structured.patterns import Pattern
from rulewright.learners.structured.writing import condition

DECLARATIONS = """
input rush: boolean
input depth: number
relation box(name: symbol, shape: {round {ball, rod}, cube}, weight: number, grade: {low < mid < high})
relation wet(name: symbol)
relation on(top: symbol, base: symbol, gap: integer)
relation note(word: {a, b, c}, day: date)
goal g: boolean skip unknown
"""


@pytest.fixture(scope="module")
def trial():
    chance, lines = random.Random(0), [DECLARATIONS]

    def some(*values):
        return chance.choice([*values, *values, "unknown"])

    for at in range(16):
        names = "pqrs"[: chance.randint(2, 4)]
        facts = [f"rush = {some('true', 'false')}", f"depth = {some(1.5, 2, 7)}"]
        facts += (
            f"box({n}, {some('ball', 'rod', 'round', 'cube')}, {some(1, 2.5, 4)}, {some('low', 'mid', 'high')})"
            for n in names
        )
        facts += (f"wet({name})" for name in names if chance.random() < 0.5)
        facts += ("on({}, {}, {})".format(*chance.sample(names, 2), some(0, 1, 2)) for _ in names)
        facts += (f"note({some('a', 'b', 'c')}, 2020-01-0{chance.randint(1, 4)})" for _ in range(chance.randint(0, 2)))
        lines.append(f'test "{at}" given {", ".join(facts)} expect g = {"true" if at % 2 else "false"}')
    request = take_request(Task.RELATIONAL_EXAMPLES, rulewright.loads("\n".join(lines)), "g", {}, 0, 0)
    return trial_of(matching.Matcher(Graph(lesson_for(request.task)(request).given(), counts=True)), True)


def some_pattern(graph, outer, chance, depth):
    pattern = Pattern()
    for _ in range(chance.randint(1, 2)):
        pattern = chance.choice(list(extensions(graph, pattern, outer, 4)))
    own = [node for node in outer if not node.ends and (node.name == 0 or graph.kinds[node.kind].is_part)]
    pattern = pattern.adding(*chance.sample(list(selectors_on(graph, (*own, *pattern.nodes))), chance.randint(1, 2)))
    pattern = chance.choice([pattern, *(each for each in generalisations(graph, pattern) if each.size == pattern.size)])
    if depth and chance.random() < 0.5:
        return pattern.excepting(some_pattern(graph, (*outer, *pattern.nodes), chance, depth - 1))
    return pattern


def test_they_agree_on_random_patterns_with_blanks_trees_and_exceptions(trial, monkeypatch):
    monkeypatch.setattr(matching, "_BATCH", 100)
    chance, mixed = random.Random(1), 0
    for _ in range(30):
        pattern = some_pattern(trial.graph, trial.cases.nodes, chance, 2)
        text = render(condition(trial.graph, pattern))
        answers = predict(
            rulewright.loads(f"{DECLARATIONS} rule if {text} then g").program, trial.graph.examples
        ).values
        covered = trial.cover(pattern)
        assert np.array_equal(covered, answers.held & answers.known), text
        assert trial.tally(pattern) == ((covered & trial.is_positive).sum(), (covered & ~trial.is_positive).sum())
        mixed += 0 < covered.sum() < len(covered)
    assert mixed > 15


def test_an_explosion_is_refused_with_advice(monkeypatch):
    monkeypatch.setattr(matching, "MOST_TRIED", 1)
    rows = [{"box": f"b{at // 2}", "size": at, "y": "ab"[at // 2 % 2]} for at in range(8)]
    with pytest.raises(rulewright.LearnerError, match=r"(?s)too many ways.*--with induce"):
        rulewright.learn(rows, "y", "vere", example="box")
