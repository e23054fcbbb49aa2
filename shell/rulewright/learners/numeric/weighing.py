"""A matrix of weights, with one for each signal and class: two ways to adjust it, and how it is made small."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from rulewright.learners.auto.target import Target
from rulewright.learners.numeric.descriptors import Amount, Descriptor, first_best, matrix
from rulewright.learners.numeric.verdicts import best_value, errors
from rulewright.tables.columns import Array

Signal = Descriptor | Amount
_RIDGE = 0.3
_SETTLED = 2e-3
"""A row with less doubt than this about a class has no say in that class's curvature."""
_WEIGHT_COST = 0.1
"""In conditions, among more than two classes."""
_MARGIN = 3.0
_BATCH = 32
_FEWEST_STEPS, _MOST_STEPS = 40, 400


@dataclass(frozen=True)
class Weighing:
    """`inputs` has a line for each signal, after a first line of ones. `weights` has a line for each class."""

    signals: tuple[Signal, ...]
    inputs: Array
    target: Target
    weights: Array
    free: Array
    """Which weights may be other than 0."""

    @classmethod
    def empty(cls, target: Target) -> Weighing:
        weights = np.zeros((target.classes, 1), dtype="f4")
        return cls((), np.ones((1, len(target)), dtype="f4"), target, weights, weights == 0)

    def widened(self, signals: Sequence[Signal], rows: Array) -> Weighing:
        weights = np.pad(self.weights, ((0, 0), (0, len(signals))))
        inputs = np.vstack([self.inputs, matrix(signals, rows)])
        return Weighing((*self.signals, *signals), inputs, self.target, weights, np.ones(weights.shape, dtype=bool))

    def only(self, kept: Array) -> Weighing:
        """`kept` has a truth for each line of the inputs."""
        signals = tuple(signal for signal, stays in zip(self.signals, kept[1:], strict=True) if stays)
        return Weighing(signals, self.inputs[kept], self.target, self.weights[:, kept], self.free[:, kept])

    @cached_property
    def scores(self) -> Array:
        return np.asarray(self.weights @ self.inputs)

    @cached_property
    def errors(self) -> float:
        return errors(self.scores, self.target)

    @cached_property
    def residuals(self) -> Array:
        """For each class and row, by how much the chance that it is given falls short, times the row's weight."""
        truth = self.target.answers == np.arange(self.target.classes)[:, None]
        return np.asarray((truth - softmax(self.scores)) * self.target.weights.astype("f4"))

    @cached_property
    def doubts(self) -> Array:
        """The curvature of the loss, for each class and row."""
        chances = softmax(self.scores)
        return np.asarray(chances * (1 - chances) * self.target.weights.astype("f4"))

    @cached_property
    def loss(self) -> float:
        chances = softmax(self.scores)[self.target.answers, np.arange(len(self.target))]
        return float(-np.log(chances + 1e-30) @ self.target.weights + _RIDGE / 2 * (self.weights[:, 1:] ** 2).sum())

    @property
    def cost(self) -> float:
        weights = _WEIGHT_COST * float(self.free[:, 1:].sum()) * (self.target.classes > 2)
        return sum(signal.cost for signal in self.signals) + weights

    def inverse_curvatures(self, temperature: float = 1) -> Array:
        """Of the loss, for each class by itself. A weight that is not free has no part in it."""
        chances = softmax(self.scores / temperature)
        doubts = chances * (1 - chances)
        inverses = np.zeros((1 if len(doubts) == 2 else len(doubts), len(self.inputs), len(self.inputs)))
        for inverse, doubt, free in zip(inverses, doubts, self.free, strict=False):
            rows = np.flatnonzero(doubt > _SETTLED)
            part = self.inputs[free].take(rows, axis=1) * np.sqrt(doubt[rows] * self.target.weights[rows], dtype="f4")
            curvature = (part @ part.T).astype(float)
            inverse[np.ix_(free, free)] = np.linalg.inv(curvature + np.diag(_RIDGE + 1e-5 * curvature.diagonal()))
        return inverses


Trainer = Callable[[Weighing], Weighing]


def softmax(scores: Array) -> Array:
    odds = np.exp(np.maximum(scores - scores.max(axis=0), -40))
    return np.asarray(odds / odds.sum(axis=0))


def corrected(start: Weighing, random: np.random.Generator, passes: int) -> Weighing:
    """Error correction: a row's inputs are added to its own class's weights, and taken from those of the winner.

    A narrow win counts as an error. The result is the mean of the later weights, which noise shakes less.
    """
    target, classes = start.target, np.eye(start.target.classes, dtype="f4")
    middle = np.append(0, start.inputs[1:].mean(axis=1)).astype("f4")
    inputs, weights = np.ascontiguousarray(start.inputs.T) - middle, start.weights.copy()
    weights[:, 0] += weights @ middle
    steps = passes * int(np.clip(len(target) // _BATCH, _FEWEST_STEPS // 4, _MOST_STEPS // 4))
    size = int(np.clip(len(target) * passes // steps, _BATCH, 4 * _BATCH))
    rows = np.resize(random.permutation(len(target)), steps * size).reshape(steps, size)
    rates = (np.linspace(1, 0.1, steps) * 1.5 / np.sqrt(size)).astype("f4")
    total, shares = np.zeros_like(weights), target.weights.astype("f4")
    for step, batch in enumerate(rows):
        seen, right = inputs[batch], classes[target.answers[batch]]
        winners = (seen @ weights.T - _MARGIN * right).argmax(axis=1)
        weights += ((right - classes[winners]).T * (rates[step] * shares[batch])) @ seen * start.free
        total += weights * (step >= steps // 2)
    weights = total / (steps - steps // 2)
    weights[:, 0] -= weights @ middle
    return replace(start, weights=weights)


def climbed(start: Weighing, steps: int = 3) -> Weighing:
    """Hill climbing by Newton's steps, towards the weights under which the right answers are likeliest."""
    best = start
    for _ in range(steps):
        slope = best.residuals @ best.inputs.T
        slope[:, 1:] -= _RIDGE * best.weights[:, 1:]
        change = (best.inverse_curvatures() @ slope[:, :, None])[:, :, 0].astype("f4")
        tried = (replace(best, weights=best.weights + change * share) for share in (0.6, 0.25, 0.06, 0.01))
        before, best = best.loss, next((each for each in tried if each.loss < best.loss), best)
        if best.loss > before - 0.1:
            break
    return best


def weakened(weighing: Weighing, count: int) -> Weighing:
    """With only `count` signals. The least missed goes first, and the others make up for it as far as they can."""
    inverses, weights = weighing.inverse_curvatures(temperature=2), weighing.weights.astype(float)
    kept, costs = np.ones(len(weighing.inputs), dtype=bool), np.array([0, *(each.cost for each in weighing.signals)])
    for _ in range(len(weighing.signals) - count):
        variances = inverses.diagonal(axis1=1, axis2=2) + 1e-12
        worths = (weights**2 / abs(variances)).sum(axis=0)[1:] / costs[1:]
        at = 1 + first_best(np.where(kept[1:], -worths, -np.inf))
        shift = inverses[:, at] / variances[:, at, None]
        weights -= weights[:, at, None] * shift
        inverses -= shift[:, :, None] * inverses[:, None, at]
        kept[at] = False
    return replace(weighing, weights=weights.astype("f4")).only(kept)


def pruned(weighing: Weighing, train: Trainer, most: int | None = None) -> Weighing:
    """Drop signals and then single weights, training again each time, and keep the size that is the best value."""
    best = _best(_with_fewer_signals(weighing, train, most))
    return _best(_with_fewer_weights(best, train)) if best.target.classes > 2 and best.signals else best


def _best(weighings: Iterator[Weighing]) -> Weighing:
    """They shrink, so once they have become much worse, there is no need to see the rest."""
    seen: list[Weighing] = []
    for weighing in weighings:
        seen.append(weighing)
        best = seen[best_value([each.errors for each in seen], [each.cost for each in seen], weighing.target)]
        if weighing.errors > 1.3 * best.errors + 3 * best.cost + 3:
            break
    return best


def _with_fewer_signals(weighing: Weighing, train: Trainer, most: int | None) -> Iterator[Weighing]:
    while True:
        count = len(weighing.signals)
        if most is None or count <= most:
            yield weighing
        if not count:
            return
        fewer = count // 2 if count > 60 else count * 4 // 5
        weighing = train(weakened(weighing, most if most is not None and fewer < most < count else fewer))


def _with_fewer_weights(weighing: Weighing, train: Trainer) -> Iterator[Weighing]:
    """Only the differences between a signal's weights matter, so those near the middle one can become 0."""
    yield weighing
    middles = np.sort(weighing.weights, axis=0)[weighing.target.classes // 2]
    weighing = replace(weighing, weights=weighing.weights - middles)
    while (count := int(weighing.free[:, 1:].sum())) > len(weighing.signals):
        worths = weighing.weights**2 / (weighing.inverse_curvatures(2).diagonal(axis1=1, axis2=2) + 1e-12)
        worths[:, 0] = np.inf
        free = worths > np.sort(worths[:, 1:], axis=None)[-(count * 2 // 3) - 1]
        weights, lost = weighing.weights * free, weighing.weights * ~free
        weights[:, 0] += lost @ weighing.inputs.mean(axis=1)
        weighing = train(replace(weighing, weights=weights, free=free).only(free.any(axis=0)))
        yield weighing
