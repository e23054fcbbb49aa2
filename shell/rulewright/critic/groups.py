"""How good a grouping is: how much a row's group tells of the rest of the row."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from rulewright.critic.examples import Examples, looks_like_quantity
from rulewright.critic.validation import predict, stratified_folds
from rulewright.knowledge import types as t
from rulewright.knowledge.program import Program
from rulewright.tables.columns import Array, Column


def score_groups(
    program: Program,
    fit: Callable[[Examples], Program],
    examples: Examples,
    hidden: Column | None,
    folds: int,
    seed: int,
) -> dict[str, float]:
    """Each value of a held-out row is guessed to be the commonest among the training rows of its group.

    With no folds, the rows learned from are guessed. An amount is right if it is in the right quarter.
    """
    columns = [_coded(column) for column in (*(f.column for f in examples.features), *filter(None, [hidden]))]
    placed, dealt = _groups(program, examples), stratified_folds(np.zeros(len(examples)), folds or 1, seed)
    right = np.zeros((2, len(columns)))
    for fold in range(folds or 1):
        held_out = dealt == fold
        training = ~held_out if folds else held_out
        groups = _groups(fit(examples.take(np.flatnonzero(training))), examples) if folds else placed
        for at, codes in enumerate(columns):
            right[:, at] += [_guessed(codes, each, training, held_out) for each in (groups, groups * 0)]
    known, count = np.array([(codes >= 0).sum() for codes in columns]), len(examples.features)
    own, guess = (right[:, :count].sum(axis=1) / max(1, known[:count].sum())).tolist()
    scores = {"predictability": own, "baseline_predictability": guess}
    if hidden is not None:
        own, guess = (right[:, -1] / max(1, known[-1])).tolist()
        scores = {"accuracy": own, "baseline": guess} | scores
    return scores | {"groups": len(np.unique(placed[placed > 0])), "coverage": float((placed > 0).mean())}


def _groups(program: Program, examples: Examples) -> Array:
    """From 1, with 0 for a row that is in none."""
    values = predict(program, examples).values
    return np.where(values.known, np.unique(values.held, return_inverse=True)[1] + 1, 0)


def _coded(column: Column) -> Array:
    """From 0, with -1 for a blank."""
    held = column.held[column.known]
    if len(held) and (looks_like_quantity(column) or isinstance(column.type, t.Date)):
        held = np.searchsorted(np.quantile(held, [0.25, 0.5, 0.75]), held)
    codes = np.full(len(column), -1)
    codes[column.known] = np.unique(held, return_inverse=True)[1]
    return codes


def _guessed(codes: Array, groups: Array, training: Array, held_out: Array) -> int:
    seen, shape = training & (codes >= 0), (groups.max() + 1, max(1, codes.max() + 1))
    counts = np.bincount(groups[seen] * shape[1] + codes[seen], minlength=shape[0] * shape[1]).reshape(shape)
    commonest = np.where(counts.any(axis=1), counts.argmax(axis=1), counts.sum(axis=0).argmax())
    return int((commonest[groups[held_out]] == codes[held_out]).sum())
