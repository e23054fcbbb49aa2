"""Cross-validation: how well a way of learning does on rows that it has not seen."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from rulewright.critic.evaluation import agreement
from rulewright.critic.examples import Examples
from rulewright.knowledge.program import Program
from rulewright.performer.columnar import Verdicts, run_columns
from rulewright.tables.columns import Array


@dataclass(frozen=True)
class HeldOut:
    accuracy: float
    baseline: float
    """The accuracy, on the same folds, of always giving the answer that was commonest in training."""
    folds: int


def stratified_folds(answers: Array, folds: int, seed: int) -> Array:
    """A fold for each row, with every class dealt round the folds in turn."""
    shuffled = np.random.default_rng(seed).permutation(len(answers))
    dealt = np.empty(len(answers), dtype=np.int64)
    dealt[shuffled[np.argsort(answers[shuffled], kind="stable")]] = np.arange(len(answers)) % folds
    return dealt


def predict(program: Program, examples: Examples) -> Verdicts:
    """The performer's answers. The program must declare the examples' columns with their own types."""
    names = program.names.exact
    inputs = {names[feature.name].index: feature.column for feature in examples.features if feature.name in names}
    return next(v for v in run_columns(program, inputs, len(examples)) if v.goal.name == examples.target.name)


def cross_validate(fit: Callable[[Examples], Program], examples: Examples, folds: int, seed: int) -> HeldOut:
    answers = examples.target.column.held
    folds = min(folds, len(examples))
    dealt = stratified_folds(answers, folds, seed)
    right = guessed = 0
    for fold in range(folds):
        training, held_out = examples.take(np.flatnonzero(dealt != fold)), examples.take(np.flatnonzero(dealt == fold))
        right += int(agreement(predict(fit(training), held_out).values, held_out.target.column).sum())
        values, counts = np.unique(training.target.column.held, return_counts=True)
        guessed += int((held_out.target.column.held == values[counts.argmax()]).sum())
    return HeldOut(right / len(examples), guessed / len(examples), folds)
