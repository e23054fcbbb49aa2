"""Ranks learners of one task on one source, on the same folds."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from rulewright.api.learning import DEFAULT_FOLDS, DEFAULT_LEARNER, make_learner, take_request
from rulewright.api.tasks import lesson_for
from rulewright.api.tasks.lesson import Pupil
from rulewright.api.tasks.reports import Progress, Standing, stepper
from rulewright.errors import LearnerError, Problem
from rulewright.learners.protocol import Task, find_learner, learner_names


@dataclass(frozen=True)
class Comparison:
    target: str
    rows: int
    folds: int
    measure: str
    """What the ranking goes by, such as accuracy, error or cost. Of two that are level, the smaller comes first."""
    baseline: float | None
    ranking: tuple[Standing, ...]
    refusals: dict[str, str]
    """Why each of the other learners could not take this source."""
    notes: tuple[str, ...]
    guess: str
    """What the baseline is."""
    unit: str
    """What `rows` counts."""


def compare(
    source: Any,
    target: str | None = None,
    learners: Sequence[str] = (),
    *,
    task: str | None = None,
    seed: int = 0,
    folds: int = DEFAULT_FOLDS,
    progress: Progress | None = None,
    **options: Any,
) -> Comparison:
    """Score these learners, or those of a task, each with its default options. The usual task is a labelled table."""
    names = [learners] if isinstance(learners, str) else list(dict.fromkeys(learners))
    shared = common_task(names, task)
    request = take_request(shared, source, target, options, seed, folds)
    if options:
        raise LearnerError(f"compare has no option {next(iter(options))}")
    names = names or [name for name in learner_names() if find_learner(name).task is shared]
    lesson = lesson_for(shared)(request)
    step = stepper(progress, max(1, lesson.folds) * len(names))
    ranking, refusals = [], {}
    for name in names:
        try:
            ranking.append(lesson.standing(Pupil(name, *make_learner(name, {})), step))
        except LearnerError as error:
            refusals[name] = error.problems[0].message
    if not ranking:
        raise LearnerError(*dict.fromkeys(refusals.values()))
    measure, sign = lesson.measure, 1 if lesson.less_is_better else -1
    ranking.sort(key=lambda each: (sign * each.scores[measure], each.conditions))
    scores = ranking[0].scores
    baseline = scores.get(f"baseline_{measure}", scores.get("baseline"))
    return Comparison(
        lesson.goal, lesson.size, lesson.folds, measure, baseline, tuple(ranking), refusals, tuple(lesson.notes),
        lesson.guess, lesson.unit,
    )  # fmt: skip


def common_task(learners: Sequence[str], task: str | None) -> Task:
    tasks = {find_learner(name).task: name for name in learners}
    if task is not None:
        try:
            tasks.setdefault(Task(task.replace("-", " ").replace("_", " ")), "--task")
        except ValueError:
            raise LearnerError(Problem(f"there is no task {task}", hint=f"choose from {', '.join(Task)}")) from None
    if len(tasks) > 1:
        each = "; ".join(f"{name}: {own}" for own, name in tasks.items())
        raise LearnerError(Problem("learners are compared within one task", hint=each))
    return next(iter(tasks), find_learner(DEFAULT_LEARNER).task)
