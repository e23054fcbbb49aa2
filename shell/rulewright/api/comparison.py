"""Ranks learners on one table, on the same folds."""

from __future__ import annotations

import time
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from rulewright.api.knowledge_base import loads
from rulewright.api.learning import (
    DEFAULT_FOLDS,
    Progress,
    check_folds,
    figures,
    make_learner,
    stepper,
    take_aim,
    take_reading,
)  # fmt: skip
from rulewright.authoring.learned import statements
from rulewright.critic.examples import Examples, read_examples
from rulewright.critic.suspicions import suspicions
from rulewright.critic.validation import cross_validate
from rulewright.errors import LearnerError
from rulewright.knowledge.program import Program
from rulewright.language.printer import render_file
from rulewright.learners.protocol import Learner, Task, find_learner, learner_names
from rulewright.tables.frames import as_table


@dataclass(frozen=True)
class Standing:
    """One learner's held-out scores, named as in a `LearningReport`. Sizes and seconds are means over the folds."""

    learner: str
    rules: float
    conditions: float
    seconds: float
    scores: dict[str, float]


@dataclass(frozen=True)
class Comparison:
    target: str
    rows: int
    folds: int
    measure: str
    """What the ranking goes by: accuracy, error or cost. Of two that are level, the smaller comes first."""
    baseline: float
    ranking: tuple[Standing, ...]
    refusals: dict[str, str]
    """Why each of the other learners could not take this table."""
    notes: tuple[str, ...]


def compare(
    table: Any,
    target: str,
    learners: Sequence[str] = (),
    *,
    seed: int = 0,
    folds: int = DEFAULT_FOLDS,
    progress: Progress | None = None,
    **options: Any,
) -> Comparison:
    """Cross-validate these learners, or all that learn from a labelled table, each with its default options."""
    check_folds(folds, seed)
    reading, aim = take_reading(options), take_aim(target, options)
    if options:
        raise LearnerError(f"compare has no option {next(iter(options))}")
    names = [learners] if isinstance(learners, str) else list(learners)
    names = names or [name for name in learner_names() if find_learner(name).task is Task.LABELLED_TABLE]
    methods = {name: make_learner(name, {})[0] for name in names}
    source = as_table(table, reading)
    examples = read_examples(source, aim)
    if (folds := min(folds, len(examples))) < 2:
        raise LearnerError("learners are compared on held-out rows, which takes at least 2 rows and 2 folds")
    step = stepper(progress, folds * len(methods))

    def standing(name: str, method: Learner) -> Standing:
        def fit(training: Examples) -> Program:
            step()
            return loads(render_file(statements(training, method.learn(training, seed)))).program

        started = time.perf_counter()
        held_out = cross_validate(fit, examples, folds, seed)
        seconds = (time.perf_counter() - started) / folds
        return Standing(name, held_out.rules, held_out.conditions, seconds, figures(held_out, examples))

    ranking, refusals = [], {}
    for name, method in methods.items():
        try:
            ranking.append(standing(name, method))
        except LearnerError as error:
            refusals[name] = error.problems[0].message
    if not ranking:
        raise LearnerError(*refusals.values())
    measure = "error" if examples.is_quantity else "accuracy" if examples.costs is None else "cost"
    ranking.sort(key=lambda each: (each.scores[measure] * (-1 if measure == "accuracy" else 1), each.conditions))
    baseline = ranking[0].scores["baseline" if measure == "accuracy" else f"baseline_{measure}"]
    notes = (*source.notes, *suspicions(examples))
    return Comparison(examples.target.name, len(examples), folds, measure, baseline, tuple(ranking), refusals, notes)
