"""A Boltzmann machine: input units, stochastic hidden units, and output units of which one at a time is on.

Links are symmetric, and each has a hidden unit at one end. So all that the outputs learn of the inputs passes through
the hidden units, and those can all be settled at once.
"""

from __future__ import annotations

import numpy as np

from rulewright.learners.auto.target import Target
from rulewright.learners.numeric.adam import Adam
from rulewright.learners.numeric.weighing import softmax
from rulewright.tables.columns import Array

USUAL_HIDDEN = 16
_TEMPERATURES = (4.0, 2.0, 1.3, 1.0, 1.0)
_BATCH = 96
_STEPS = 25
"""In a spell of training."""
_PATIENCE = 8
_ATTEMPTS = 8
_SURE = 0.8
_UPKEEP = 0.04
"""Draws every link towards 0, so that those from columns of noise fade."""
_RATE = 0.12
_ROWS_AT_ONCE = 4096


class Machine:
    """Arrays have a line for each unit. The first input unit and the first hidden unit are always on, as biases."""

    def __init__(self, inputs: int, hidden: int, outputs: int, random: np.random.Generator) -> None:
        self._random, self._inputs = random, inputs
        self.links = np.zeros((hidden + 1, inputs + outputs), dtype="f4")
        self.links[1:] = random.normal(0, 0.15, (hidden, inputs + outputs))
        self._outputs = np.eye(outputs, dtype="f4")

    def hidden(self, inputs: Array, outputs: Array, temperature: float = 1) -> Array:
        """The mean state of each hidden unit, where on is 1 and off is -1."""
        return self._firing(self.links @ np.vstack([inputs, outputs]), temperature)

    def _firing(self, sums: Array, temperature: float) -> Array:
        means: Array = np.tanh(sums / temperature)
        means[0] = 1
        return means

    def annealed(self, inputs: Array) -> Array:
        """The outputs that the machine settles to as it cools, with only its inputs clamped."""
        from_inputs, links = self.links[:, : self._inputs] @ inputs, self.links[:, self._inputs :]
        sums = from_inputs + links.mean(axis=1, keepdims=True)
        for temperature in _TEMPERATURES:
            states = np.sign(self._firing(sums, temperature) + 1 - 2 * self._random.random(sums.shape, dtype="f4"))
            chances = softmax(links.T @ states / temperature).cumsum(axis=0)
            outputs = (chances[:-1] < self._random.random(inputs.shape[1], dtype="f4")).sum(axis=0)
            sums = from_inputs + links[:, outputs]
        return np.asarray(self._outputs[:, outputs])

    def chances(self, inputs: Array) -> Array:
        """Of each output at equilibrium, worked out from the free energies."""
        parts, links = [], self.links[:, self._inputs :].T
        for start in range(0, inputs.shape[1], _ROWS_AT_ONCE):
            sums = self.links[1:, : self._inputs] @ inputs[:, start : start + _ROWS_AT_ONCE]
            parts.append(softmax(np.array([own[0] + _log_cosh(sums + own[1:, None]).sum(axis=0) for own in links])))
        return np.hstack(parts)

    def train(self, inputs: Array, target: Target, spells: int) -> float:
        """Strengthen links between units that are on together when clamped, and weaken those that are when free.

        Some rows are kept back, if there are enough, to tell when it has begun to learn noise. The result is its
        loss on those.
        """
        order = self._random.permutation(len(target))
        back = min(len(order) // 6, 1000) * (len(order) >= 200)
        taught, judged = order[back:], order[: back or None]
        shares, adam = target.weights.astype("f4"), Adam(self.links)
        best, least, failures = self.links.copy(), np.inf, 0
        for spell in range(spells):
            # It comes in gradually, or the links would fade before any had found a use.
            upkeep = _UPKEEP * min(spell / 3, 1) / max(len(taught), 200) ** 0.5
            for rows in taught[self._random.integers(0, len(taught), (_STEPS, _BATCH))]:
                seen = inputs[:, rows]
                clamped = self._together(seen, self._outputs[:, target.answers[rows]], shares[rows])
                free = self._together(seen, self.annealed(seen), shares[rows])
                self.links += _RATE * adam.step((clamped - free) / _BATCH - upkeep * np.sign(self.links))
            right = self.chances(inputs[:, judged])[target.answers[judged], np.arange(len(judged))]
            loss = float(np.average(-np.log(right + 1e-3), weights=shares[judged]))
            failures = 0 if loss < least * 0.98 else failures + 1
            best, least = (self.links.copy(), loss) if loss < least else (best, least)
            if failures == _PATIENCE or (right > _SURE).all():
                break
        self.links = best
        return least

    def _together(self, inputs: Array, outputs: Array, shares: Array) -> Array:
        return np.asarray((self.hidden(inputs, outputs) * shares) @ np.vstack([inputs, outputs]).T)


def trained(inputs: Array, target: Target, hidden: int, spells: int, random: np.random.Generator) -> Machine:
    """Where hidden units are few, two classes may settle on one code for good, so the best of several is taken."""
    tried = []
    for _ in range(_ATTEMPTS if hidden < min(target.classes, USUAL_HIDDEN) else 1):
        machine = Machine(len(inputs), hidden, target.classes, random)
        tried.append((machine.train(inputs, target, spells), machine))
        if tried[-1][0] < -np.log(_SURE):
            break
    return min(tried, key=lambda attempt: attempt[0])[1]


def _log_cosh(sums: Array) -> Array:
    return np.asarray(abs(sums) + np.log(1 + np.exp(-2 * np.minimum(abs(sums), 20))))
