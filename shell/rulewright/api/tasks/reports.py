"""What a learning tells of itself, whatever its task."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import count

from rulewright.authoring.effects import Changes
from rulewright.explain.steps import Step
from rulewright.learners.protocol import Task

Progress = Callable[[int, int], None]
"""Is told how many fits are done, of how many."""


@dataclass(frozen=True)
class LearningReport:
    """Scores are on held-out rows, by cross-validation. They are None without it, or where they do not apply."""

    learner: str
    target: str
    rows: int
    rules: int
    conditions: int
    folds: int
    types: dict[str, str]
    notes: tuple[str, ...]
    training_accuracy: float | None = None
    training_error: float | None = None
    accuracy: float | None = None
    baseline: float | None = None
    """The accuracy of always giving the commonest answer, or with costs the cheapest."""
    balanced_accuracy: float | None = None
    error: float | None = None
    """For a quantity, the root mean squared error."""
    baseline_error: float | None = None
    """The error of always giving the mean."""
    absolute_error: float | None = None
    cost: float | None = None
    baseline_cost: float | None = None
    sketch: Step | None = field(default=None, repr=False)
    changes: Changes | None = field(default=None, repr=False)
    """What the learning did to the knowledge base that it went into, if there was one."""
    task: str = Task.LABELLED_TABLE
    scores: dict[str, float] = field(default_factory=dict)
    """All of the task's scores, by name."""
    summary: tuple[str, ...] = ()
    """The scores in words."""
    unit: str = "row"
    """What `rows` counts."""

    @property
    def size_of(self) -> str:
        """What `rules` and `conditions` were counted in, to begin a sentence."""
        return "That goal" if self.task == Task.RELATIONAL_EXAMPLES else "The file"


@dataclass(frozen=True)
class Abridged:
    """A result with fewer rules. It is scored by cutting the rules of each fold to the same number."""

    text: str
    scores: dict[str, float]
    """By their names in a `LearningReport`."""


@dataclass(frozen=True)
class Standing:
    """One learner's held-out scores, named as in a `LearningReport`. Sizes and seconds are means over the folds."""

    learner: str
    rules: float
    conditions: float
    seconds: float
    scores: dict[str, float]


def stepper(progress: Progress | None, total: int) -> Callable[[], None]:
    """A function to call before each fit."""
    done = count()
    return lambda: progress(next(done), total) if progress else None
