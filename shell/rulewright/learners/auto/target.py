"""What is to be predicted, and how much a split of the rows tells about it."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from rulewright.critic.examples import Examples
from rulewright.tables.columns import Array


@dataclass(frozen=True)
class Target:
    """With no `classes`, the answers are amounts, scaled to mean 0 and deviation 1. Weights have mean 1."""

    answers: Array
    weights: Array
    classes: int = 0

    @classmethod
    def of(cls, examples: Examples) -> Target:
        held = examples.target.column.held
        weights = np.ones(len(held)) if examples.weights is None else examples.weights
        if examples.is_quantity:
            mean, spread = moments(held.astype(float), weights)
            return cls((held - mean) / spread, weights)
        values, answers = np.unique(held, return_inverse=True)
        return cls(answers, weights, len(values))

    def __len__(self) -> int:
        return len(self.answers)

    @property
    def guess_errors(self) -> float:
        """The weight of the rows that are not of the commonest class."""
        return float(self.weights.sum() - np.bincount(self.answers, self.weights).max())

    def take(self, rows: Array) -> Target:
        return Target(self.answers[rows], self.weights[rows], self.classes)

    def tally(self, codes: Array, size: int) -> Array:
        """For each code, its weight in each class. For amounts: its weight, and its weighted sum."""
        if not self.classes:
            return np.stack([np.bincount(codes, w, size) for w in (self.weights, self.weights * self.answers)], axis=1)
        cells = codes.astype(np.intp) * self.classes + self.answers
        return np.bincount(cells, self.weights, size * self.classes).reshape(size, self.classes)

    def fit(self, tallies: Array) -> Array:
        """The log-likelihood, up to a constant, of giving each tallied group its own answer."""
        if not self.classes:
            return np.asarray(tallies[..., 1] ** 2 / (2 * tallies[..., 0] + 1e-9))
        return np.asarray(x_log_x(tallies).sum(axis=-1) - x_log_x(tallies.sum(axis=-1)))

    def gain(self, tallies: Array) -> float:
        """How many nats it saves to tell these groups apart, beyond what chance would save."""
        filled = int(tallies.any(axis=1).sum())
        return (
            float(self.fit(tallies).sum() - self.fit(tallies.sum(axis=0))) - (filled - 1) * max(self.classes - 1, 1) / 2
        )

    def cut_gains(self, tallies: Array) -> Array:
        """The nats saved by a cut after each group but the last."""
        below, total = tallies.cumsum(axis=0)[:-1], tallies.sum(axis=0)
        return np.asarray(self.fit(below) + self.fit(total - below) - self.fit(total))

    def sample(self, most: int, random: np.random.Generator) -> tuple[Array, Target]:
        """About `most` rows. Rare classes are kept whole, and the rows of the others stand for those left out."""
        if len(self) <= most:
            return np.arange(len(self)), self
        chance = np.full(len(self), most / len(self))
        if self.classes:
            sizes = np.bincount(self.answers)[self.answers]
            chance = np.clip(most / (10 * self.classes * sizes), chance, 1)
        rows = np.flatnonzero(random.random(len(self)) < chance)
        weights = self.weights[rows] / chance[rows]
        return rows, Target(self.answers[rows], weights / weights.mean(), self.classes)


def x_log_x(x: Array) -> Array:
    return np.asarray(x * np.log(np.maximum(x, 1e-12)))


def moments(amounts: Array, weights: Array | None = None) -> tuple[float, float]:
    """The mean and the standard deviation, which is never quite 0."""
    scale = float(abs(amounts).max()) or 1.0  # Squares of the largest numbers would overflow.
    mean = float(np.average(amounts / scale, weights=weights))
    variance = float(np.average((amounts / scale - mean) ** 2, weights=weights))
    return mean * scale, max(variance**0.5, 1e-13) * scale
