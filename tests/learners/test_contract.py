"""What every learner must do. Nothing here goes by a learner's name, and each fit is small."""

import pickle
import random
from dataclasses import fields
from functools import cache

import pytest

import rulewright
from rulewright import LearnerError, TableError
from rulewright.api.tasks import lesson_for
from rulewright.cli.learn import command
from rulewright.learners.protocol import Task, find_learner, learner_names
from rulewright.tables.reading import Reading
from tests.support.planted.problem import problem_for

every = pytest.mark.parametrize("learner", learner_names())
labelled = pytest.mark.parametrize(
    "learner", [name for name in learner_names() if find_learner(name).task is Task.LABELLED_TABLE]
)


@cache
def solved(learner):
    problem = problem_for(find_learner(learner).task)
    return problem, problem.learn(learner, seed=3)


def learned_or_refused(table, target, learner, **options):
    """A method may be unfit for a table, but must then name one that is not."""
    try:
        return rulewright.learn(table, target, learner, **{"folds": 0} | options)
    except LearnerError as error:
        assert any(f"--with {other}" in str(error) for other in learner_names() if other != learner), error
        return None


@every
def test_finds_the_planted_answer_and_signs_it(learner):
    problem, kb = solved(learner)
    reread = rulewright.loads(kb.text)
    assert problem.is_solved_by(reread)
    assert [origin.learner.text for origin in reread.program.origins.values()] == [learner]
    assert not reread.is_stale
    assert pickle.loads(pickle.dumps(kb)).text == kb.text
    assert kb.report.summary


@every
def test_learning_again_with_the_same_seed_changes_nothing(learner):
    problem, kb = solved(learner)
    mine = f"# Mine\n{kb.text}\nlet my_own = 1 + 1  # Mine too\n"
    assert problem.learn(learner, seed=3, into=rulewright.loads(mine)).text == mine


@every
def test_options_are_described_and_unknown_ones_refused(learner):
    method = find_learner(learner)
    options = method.options_model.model_fields
    assert all(option.description for option in options.values())
    taken = {word.lstrip("-").replace("-", "_") for each in command.params for word in (each.name, *each.opts)}
    of_task, of_reading = lesson_for(method.task).options_model.model_fields.keys(), {f.name for f in fields(Reading)}
    assert not options.keys() & {*taken, *of_task, *of_reading} and not of_task & of_reading
    with pytest.raises(LearnerError, match="no option"):
        problem_for(method.task).learn(learner, no_such_option=1)


@labelled
def test_what_was_scored_is_what_was_written(learner):
    problem, kb = solved(learner)
    assert rulewright.loads(kb.text).evaluate(problem.source).accuracy == kb.report.training_accuracy


@labelled
def test_noise_gets_no_better_a_held_out_score_than_chance(learner):
    chance = random.Random(0)
    rows = [{"a": chance.choice([None, *range(50)]), "b": chance.choice("uvw"), "y": "pq"[at % 2]} for at in range(80)]
    if kb := learned_or_refused(rows, "y", learner, folds=2):
        assert kb.report.accuracy < 0.68


@labelled
def test_one_class_one_row_no_inputs_or_no_rows(learner):
    for table in ({"x": [1, 2, 3], "y": ["a"] * 3}, {"x": [1], "y": ["a"]}, {"y": ["a", "a", "b"]}):
        if kb := learned_or_refused(table, "y", learner):
            assert kb.run({})["y"].value == "a"
    with pytest.raises(TableError, match="no rows"):
        rulewright.learn({"x": [], "y": []}, "y", learner)


@labelled
def test_any_heading_and_any_value_can_be_written(learner):
    labels = {"unknown": "if", "a] [b": '>5"0\\K'}
    rows = [{"if": a, "size (ha)": b, "A b": "x", "a-b": "`", "[y]": labels[a]} for a in labels for b in range(15)]
    kb = rulewright.learn(rows, "[y]", learner, folds=0)
    assert rulewright.loads(kb.text).evaluate(rows).accuracy >= 0.9
