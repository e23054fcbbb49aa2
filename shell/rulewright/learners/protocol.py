"""What a learner is, and how one is found.

A learner is a class named in the entry-point group `rulewright.learners`. It is made from its options,
and returns syntax trees: the one printer writes them, and the performer scores what was written.

A learner names its task, and all else goes by that. A task is one module, `api/tasks/<its name in lower case>.py`,
whose `LESSON` is a subclass of `api.tasks.lesson.Lesson`. It says how the source is read, what the learner is given,
how the written text is scored and how that is summarised. Its generated problem, which every learner of the task must
solve in the contract tests, is `tests/support/planted/<the same name>.py`. Nothing else needs to know of it.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from enum import StrEnum
from typing import Any, ClassVar, Protocol

from pydantic import BaseModel, ConfigDict, ValidationError

from rulewright.errors import LearnerError, Problem, suggest
from rulewright.explain.steps import Step
from rulewright.language import syntax as s
from rulewright.learners.catalogue import installed


class Task(StrEnum):
    """What a learner learns from. Faces and the contract tests go by this, never by a learner's name."""

    LABELLED_TABLE = "labelled table"
    UNLABELLED_TABLE = "unlabelled table"
    MEASUREMENTS = "measurements"
    RELATIONAL_EXAMPLES = "relational examples"
    ENVIRONMENT = "environment"
    PRACTICE = "practice at refining"


class Options(BaseModel):
    """A learner's settings. Each field's description becomes the help of a flag."""

    model_config = ConfigDict(extra="forbid", frozen=True)


@dataclass(frozen=True)
class Theory:
    """What was learned about the goal. The task declares the inputs, and the goal too unless `statements` does."""

    rules: tuple[s.Rule, ...] = ()
    default: s.Default | None = None
    by: str = "first"
    lets: tuple[s.Let, ...] = ()
    notes: tuple[str, ...] = ()
    sketch: Step | None = None
    """The learner's own view of the result, such as a decision tree."""
    tables: tuple[s.Table, ...] = ()
    """Decision tables for the target. They are written after the rules."""
    statements: tuple[s.Statement, ...] = ()
    """All else: declarations of the goal, of derived attributes and of relations, their rules and tables, facts and
    productions. What is declared here, but for the goal, is renamed if the file has another use for the name."""

    @property
    def written(self) -> tuple[s.Statement, ...]:
        return (*self.lets, *self.statements, *self.rules, *self.tables)


class Learner(Protocol):
    """A class may also have `is_specialist = True`, and is then compared only when it is asked for."""

    summary: ClassVar[str]
    task: ClassVar[Task]
    options_model: ClassVar[type[Options]]

    def __init__(self, options: Any) -> None: ...

    def learn(self, given: Any, seed: int, /) -> Theory:
        """What is given depends on the task: for a labelled table, `Examples`. With the seed, it fixes the theory."""
        ...


def learner_names() -> list[str]:
    return sorted(installed().names)


def find_learner(name: str) -> type[Learner]:
    for entry in installed().select(name=name):
        try:
            learner: type[Learner] = entry.load()
        except Exception as error:  # It may come from another package.
            raise LearnerError(f"{name} is installed, but cannot be loaded: {type(error).__name__}: {error}") from None
        return learner
    raise LearnerError(Problem(f"there is no learner {name}", hint=suggest(name, learner_names())))


def usable_learners(complain: Callable[[str], object] = lambda _: None) -> dict[str, type[Learner]]:
    """By task, and then by name. One that cannot be loaded is left out, since the others are still of use."""
    found = {}
    for name in learner_names():
        try:
            found[name] = find_learner(name)
        except LearnerError as error:
            complain(error.problems[0].message)
    return dict(sorted(found.items(), key=lambda each: list(Task).index(each[1].task)))


def read_options(name: str, given: Mapping[str, Any]) -> Options:
    return validated(find_learner(name).options_model, name, given)


def validated(model: type[Options], name: str, given: Mapping[str, Any]) -> Options:
    try:
        return model.model_validate(given)
    except ValidationError as error:
        problems = []
        for mistake in error.errors():
            option = str(mistake["loc"][0]) if mistake["loc"] else "options"
            if mistake["type"] == "extra_forbidden":
                problems.append(Problem(f"{name} has no option {option}", hint=suggest(option, model.model_fields)))
            else:
                problems.append(Problem(f"{option} cannot be {mistake['input']}", hint=mistake["msg"]))
        raise LearnerError(*problems) from None
