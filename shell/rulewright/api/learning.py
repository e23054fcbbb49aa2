"""Induces a knowledge base from a table of past decisions."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, field, fields
from pathlib import Path
from typing import Any

import numpy as np

from rulewright.api.knowledge_base import KnowledgeBase, loads
from rulewright.authoring.learned import compose, statements
from rulewright.critic.evaluation import agreement
from rulewright.critic.examples import Examples, read_examples
from rulewright.critic.size import count_conditions
from rulewright.critic.validation import cross_validate, predict
from rulewright.errors import LearnerError
from rulewright.explain.steps import Step
from rulewright.knowledge import expressions as e
from rulewright.knowledge.program import Program
from rulewright.language.printer import render_file
from rulewright.learners.protocol import Task, find_learner, read_options
from rulewright.performer.columnar import Verdicts
from rulewright.tables.frames import as_table
from rulewright.tables.reading import Reading

DEFAULT_LEARNER = "id3"
DEFAULT_FOLDS = 5
_NOTABLE_SHARE = 0.05


@dataclass(frozen=True)
class LearningReport:
    learner: str
    target: str
    rows: int
    rules: int
    conditions: int
    accuracy: float | None
    """On held-out rows, by cross-validation. None if that was turned off, or there is only one row."""
    baseline: float | None
    """The held-out accuracy of always giving the commonest answer."""
    folds: int
    training_accuracy: float
    types: dict[str, str]
    notes: tuple[str, ...]
    sketch: Step | None = field(default=None, repr=False)


def learn(
    table: Any,
    target: str,
    learner: str = DEFAULT_LEARNER,
    *,
    seed: int = 0,
    folds: int = DEFAULT_FOLDS,
    ignore: Sequence[str] = (),
    progress: Callable[[int, int], None] | None = None,
    **options: Any,
) -> KnowledgeBase:
    """Learn rules for the target column of a CSV file or a frame. The result's `report` holds the scores.

    Further keywords are the learner's options, or choices about reading the table. With `folds=0` there is
    no cross-validation. `progress` is told how many fits are done, of how many.
    """
    if folds < 0 or folds == 1 or seed < 0:
        raise LearnerError("the seed cannot be negative" if seed < 0 else "folds must be 2 or more, or 0 for none")
    reading = Reading(**{f.name: options.pop(f.name) for f in fields(Reading) if f.name in options})
    settings = read_options(learner, options)
    method = find_learner(learner)(settings)
    if method.task is not Task.LABELLED_TABLE:
        raise LearnerError(f"{learner} does not learn from a labelled table; its task is: {method.task}")
    source = as_table(table, reading)
    examples = read_examples(source, str(target), (ignore,) if isinstance(ignore, str) else tuple(ignore))
    folds = min(folds, len(examples)) if len(examples) > 1 else 0
    fits = iter(range(1, folds + 2))

    def fit(training: Examples) -> Program:
        report_progress()
        return loads(render_file(statements(training, method.learn(training, seed)))).program

    def report_progress() -> None:
        if progress:
            progress(next(fits) - 1, folds + 1)

    report_progress()
    theory = method.learn(examples, seed)
    held_out = cross_validate(fit, examples, folds, seed) if folds else None
    scores = {"rows": len(examples)} | {
        key: round(value, 4) for key, value in (asdict(held_out) if held_out else {}).items()
    }
    text = compose(examples, theory, learner, Path(source.name).name, {**settings.model_dump(), "seed": seed}, scores)

    knowledge = loads(text, f"rules for {examples.target.name}")
    program = knowledge.program
    verdicts = predict(program, examples)
    knowledge.report = LearningReport(
        learner,
        examples.target.name,
        len(examples),
        len(program.rules),
        count_conditions(program),
        held_out.accuracy if held_out else None,
        held_out.baseline if held_out else None,
        folds,
        float(agreement(verdicts.values, examples.target.column).mean()),
        {feature.name: type(feature.column.type).__name__.lower() for feature in (*examples.features, examples.target)},
        (*source.notes, *theory.notes, *_reliance_on_blanks(verdicts)),
        theory.sketch,
    )
    return knowledge


def _reliance_on_blanks(verdicts: Verdicts) -> list[str]:
    tests_blanks = [
        any(isinstance(part, e.Test) and part.blank for part in e.walk(*(clause.rule.condition for clause in clauses)))
        for clauses in verdicts.rule_sets
    ]
    share = float(np.array(tests_blanks)[verdicts.reasons].mean())
    note = (
        f'{share:.0%} of the rows are decided by rules that test for a blank. In a consultation, "don\'t know" '
        "may not mean what a blank meant in the table; --no-blanks learns without such tests."
    )
    return [note] if share >= _NOTABLE_SHARE else []
