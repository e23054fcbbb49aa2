"""Induces a knowledge base, from whatever the learner's task takes."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import fields
from typing import Any

from rulewright.api.knowledge_base import KnowledgeBase, load
from rulewright.api.tasks import lesson_for
from rulewright.api.tasks.lesson import Pupil, Request
from rulewright.api.tasks.reports import Abridged as Abridged
from rulewright.api.tasks.reports import LearningReport as LearningReport
from rulewright.api.tasks.reports import Progress as Progress
from rulewright.errors import LearnerError
from rulewright.files import StrPath
from rulewright.learners.protocol import Learner, Options, Task, find_learner, read_options
from rulewright.learners.threads import one_thread
from rulewright.tables.reading import Reading, is_count, several

DEFAULT_LEARNER = "auto"
DEFAULT_FOLDS = 5


def learn(
    table: Any,
    target: str | None = None,
    learner: str = DEFAULT_LEARNER,
    *,
    seed: int = 0,
    folds: int = DEFAULT_FOLDS,
    into: KnowledgeBase | StrPath | None = None,
    keep: str | Sequence[str] = (),
    progress: Progress | None = None,
    offer: Callable[[Abridged], None] | None = None,
    **options: Any,
) -> KnowledgeBase:
    """Learn rules for a column of a table, or for an expression of its columns. The result's `report` has the scores.

    A learner of another task takes its own source as `table`, such as an environment, and may need no target.

    Further keywords are the learner's options, choices about reading the table, or these: `ignore` (columns),
    `goal` (a name for the result), `weight` (a column), `costs` (of missing each answer) and `quantity`.
    With `folds=0` there is no cross-validation. With `into`, the result is that knowledge base with its learned
    rules renewed, except those named in `keep`. Nothing is written until the result is saved.
    `offer` is given a few smaller results, from the smallest up, that keep only the most useful rules.
    """
    request = take_request(find_learner(learner).task, table, target, options, seed, folds, into, keep)
    pupil = Pupil(learner, *make_learner(learner, options))
    with one_thread():
        return lesson_for(request.task)(request).teach(pupil, progress, offer)


def take_request(
    task: Task,
    source: Any,
    target: str | None,
    options: dict[str, Any],
    seed: int,
    folds: int,
    into: KnowledgeBase | StrPath | None = None,
    keep: str | Sequence[str] = (),
) -> Request:
    """Takes from `options` all that is not the learner's."""
    check_folds(folds, seed)
    reading, goal, own = take_reading(options), options.pop("goal", None), lesson_for(task).take_options(options)
    original = into if into is None or isinstance(into, KnowledgeBase) else load(into)
    named = None if target is None else str(target)
    return Request(task, source, named, goal, own, reading, seed, folds, original, several(keep))


def check_folds(folds: int, seed: int) -> None:
    if not is_count(seed):
        raise LearnerError("the seed must be a whole number, and cannot be negative")
    if not is_count(folds) or folds == 1:
        raise LearnerError("folds must be 2 or more, or 0 for none")


def take_reading(options: dict[str, Any]) -> Reading:
    return Reading(**{f.name: options.pop(f.name) for f in fields(Reading) if f.name in options})


def make_learner(name: str, options: Mapping[str, Any]) -> tuple[Learner, Options]:
    settings = read_options(name, options)
    method = find_learner(name)(settings)
    return method, settings
