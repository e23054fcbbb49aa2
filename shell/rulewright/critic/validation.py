"""Cross-validation: how well a way of learning does on rows that it has not seen."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from rulewright.critic.examples import Examples
from rulewright.critic.scores import Score, best_guess, score
from rulewright.critic.size import count_conditions
from rulewright.knowledge.program import Program
from rulewright.performer.columnar import RefusedRowError, Verdicts
from rulewright.tables.columns import Array, Column


@dataclass(frozen=True)
class HeldOut:
    score: Score
    guess: Score
    """The score, on the same folds, of always giving the mean or the commonest answer of the training rows."""
    folds: int
    rules: float
    conditions: float
    """The mean over the folds."""

    @property
    def accuracy(self) -> float:
        return self.score.accuracy

    @property
    def baseline(self) -> float:
        return self.guess.accuracy


def stratified_folds(answers: Array, folds: int, seed: int) -> Array:
    """A fold for each row, with every class dealt round the folds in turn."""
    shuffled = np.random.default_rng(seed).permutation(len(answers))
    dealt = np.empty(len(answers), dtype=np.int64)
    dealt[shuffled[np.argsort(answers[shuffled], kind="stable")]] = np.arange(len(answers)) % folds
    return dealt


def run_examples(program: Program, examples: Examples) -> list[Verdicts]:
    """The performer's answers. The program must declare the examples' columns with their own types."""
    names = program.names.exact
    columns = (*examples.features, *examples.context)
    inputs = {names[feature.name].index: feature.column for feature in columns if feature.name in names}
    try:
        return examples.run(program, inputs)
    except RefusedRowError as refusal:
        row = refusal.row if examples.rows is None else int(examples.rows[refusal.row])
        raise RefusedRowError(row, refusal.cause) from None


def predict(program: Program, examples: Examples) -> Verdicts:
    return next(each for each in run_examples(program, examples) if each.goal.name == examples.target.name)


def row_weights(examples: Examples) -> Array | None:
    """The weights without the costs, which must not colour an accuracy."""
    weights, costs = examples.weights, examples.costs
    return weights if weights is None or costs is None else weights / costs


def score_on(examples: Examples, answers: Column) -> Score:
    return score(answers, examples.target.column, row_weights(examples), examples.costs)


def cross_validate(
    fit: Callable[[Examples], Program], examples: Examples, folds: int, seed: int, groups: Array | None = None
) -> HeldOut:
    """`groups` numbers the examples that are held out together."""
    folds = min(folds, len(examples))
    if groups is None:
        dealt = stratified_folds(examples.target.column.held, folds, seed)
    else:
        distinct, places = np.unique(groups, return_inverse=True)
        dealt = stratified_folds(np.zeros(len(distinct)), folds, seed)[places]
    answers, guesses, sizes = [], [], []
    for fold in range(folds):
        training, held_out = examples.take(np.flatnonzero(dealt != fold)), examples.take(np.flatnonzero(dealt == fold))
        program = fit(training)
        answers.append(predict(program, held_out).values)
        guesses.append(best_guess(training.target.column, training.weights, examples.is_quantity, len(held_out)))
        sizes.append((len(program.rules), count_conditions(program)))
    in_order = np.argsort(np.argsort(dealt, kind="stable"))
    scores = (score_on(examples, _joined(parts).take(in_order)) for parts in (answers, guesses))
    rules, conditions = np.mean(sizes, axis=0).tolist()
    return HeldOut(next(scores), next(scores), folds, rules, conditions)


def _joined(parts: Sequence[Column]) -> Column:
    return Column(parts[0].type, np.concatenate([p.held for p in parts]), np.concatenate([p.known for p in parts]))
