"""Kingma and Ba's Adam: steps of about the same length for every weight, however steep or noisy its slope."""

from __future__ import annotations

import numpy as np

from rulewright.tables.columns import Array


class Adam:
    def __init__(self, like: Array) -> None:
        self._mean, self._square, self._steps = np.zeros_like(like), np.zeros_like(like), 0

    def step(self, slope: Array) -> Array:
        self._steps += 1
        self._mean += (slope - self._mean) * max(0.2, 1 / self._steps)
        self._square += (slope**2 - self._square) * max(0.02, 1 / self._steps)
        return np.asarray(self._mean / (np.sqrt(self._square) + 1e-6))
