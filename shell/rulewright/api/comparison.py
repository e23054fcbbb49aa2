"""Ranks learners of one task on one source, on the same folds."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from rulewright.api.learning import DEFAULT_FOLDS, DEFAULT_LEARNER, make_learner, take_request
from rulewright.api.tasks import lesson_for
from rulewright.api.tasks.lesson import Pupil
from rulewright.api.tasks.reports import Progress, Standing, stepper
from rulewright.errors import LearnerError, Problem, RulewrightError
from rulewright.language.spelling import fold
from rulewright.learners.protocol import Task, find_learner, usable_learners
from rulewright.learners.threads import one_thread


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
    table: Any,
    target: str | None = None,
    learners: Sequence[str] = (),
    *,
    task: str | None = None,
    specialists: bool = False,
    seed: int = 0,
    folds: int = DEFAULT_FOLDS,
    progress: Progress | None = None,
    **options: Any,
) -> Comparison:
    """Score these learners, or those of a task, each with its default options. The usual task is a labelled table.

    Unless they are named or `specialists` is true, learners that call themselves specialists are passed over.
    """
    names = [learners] if isinstance(learners, str) else list(dict.fromkeys(learners))
    shared = common_task(names, task)
    request = take_request(shared, table, target, options, seed, folds)
    if options:
        raise LearnerError(f"compare has no option {next(iter(options))}")
    notes: list[str] = []
    names = names or _learners_of(shared, specialists, notes.append)
    lesson = lesson_for(shared)(request)
    step = stepper(progress, max(1, lesson.folds) * len(names))
    size = lesson.size  # An environment counts the steps of each learner in turn.
    ranking, refusals = [], {}
    for name in names:
        try:
            with one_thread():
                ranking.append(lesson.standing(Pupil(name, *make_learner(name, {})), step))
        except RulewrightError as error:
            refusals[name] = error.problems[0].message
        except Exception as error:  # A fault in one package's learner must not cost the others their results.
            refusals[name] = f"it failed with {type(error).__name__}: {error}"
    if not ranking:
        raise LearnerError(*dict.fromkeys(refusals.values()))
    measure, sign = lesson.measure, 1 if lesson.less_is_better else -1
    ranking.sort(key=lambda each: (sign * each.scores[measure], each.conditions))
    scores = ranking[0].scores
    baseline = scores.get(f"baseline_{measure}", scores.get("baseline"))
    return Comparison(
        lesson.goal, size, lesson.folds, measure, baseline, tuple(ranking), refusals, (*lesson.notes, *notes),
        lesson.guess, lesson.unit,
    )  # fmt: skip


def _learners_of(task: Task, specialists: bool, note: Callable[[str], None]) -> list[str]:
    own = {name: learner for name, learner in usable_learners(note).items() if learner.task is task}
    passed = [name for name, learner in own.items() if not specialists and getattr(learner, "is_specialist", False)]
    if passed and len(passed) < len(own):
        note(f"Passed over {', '.join(passed)} to save time; --all brings them in.")
        return [name for name in own if name not in passed]
    return list(own)


def common_task(learners: Sequence[str], task: str | None) -> Task:
    tasks = {find_learner(name).task: name for name in learners}
    if task is not None:
        named = next((each for each in Task if fold(task) in (fold(each), fold(each.name))), None)
        if named is None:
            raise LearnerError(Problem(f"there is no task {task}", hint=f"choose from {', '.join(Task)}"))
        tasks.setdefault(named, "--task")
    if len(tasks) > 1:
        each = "; ".join(f"{name}: {own}" for own, name in tasks.items())
        raise LearnerError(Problem("learners are compared within one task", hint=each))
    return next(iter(tasks), find_learner(DEFAULT_LEARNER).task)
