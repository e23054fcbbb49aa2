"""Some rows of a table, and how well a division of them into classes fits.

CLUSTER/2 measures fit by how few unseen events a description admits. One stray value ruins that, so here it is the
number of bits that it takes to state the rows, given their classes: the same idea, with each value counted by how often
it occurs.
"""

from __future__ import annotations

import math
from functools import cache

import numpy as np

from rulewright.knowledge import types as t
from rulewright.learners.coding import Coded
from rulewright.tables.columns import Array

MOST_EVENTS = 1000
"""A division is sought among this many rows, and then applied to all."""
_FINEST_SPREAD = 0.1
"""Of an amount's spread. Without a limit, a value that is often repeated would be a perfect class."""


class Events:
    def __init__(self, coded: Coded, rows: Array) -> None:
        self.coded, self.rows, self.count = coded, rows, len(rows)
        self.used, slots = np.unique(coded.slots[rows], return_inverse=True)
        self.slots = slots.reshape(len(rows), -1)
        """Each row's values, as places in `used`, which has those of the table's slots that occur."""

        # A value tree is counted once, at its full depth. Of an amount, only whether it is blank is a category.
        features = coded.features
        counted = [at for at, each in enumerate(features) if at + 1 == len(features) or features[at + 1] is not each]
        amounts = [at for at in counted if isinstance(features[at].column.type, t.Numeric | t.Date)]
        categories = coded.slots[rows]
        categories[:, amounts] = coded.offsets[amounts] + coded.is_blank[categories[:, amounts]]
        categories = categories[:, [at for at in counted if np.ptp(categories[:, at])]]
        kinds, places = np.unique(categories, return_inverse=True)
        self._categories, self._kinds = places.reshape(categories.shape), len(kinds)
        _, self._owners, self._sizes = np.unique(coded.feature_of[kinds], return_inverse=True, return_counts=True)
        scaled = [each for at in amounts if (each := _scaled(coded, at, rows))]
        self._amounts, self._known = (np.array([e[part] for e in scaled]).reshape(-1, len(rows)).T for part in (0, 1))
        self._floors = np.array([floor for _, _, floor in scaled])

    def distances(self, event: int) -> Array:
        """How many values of each row differ from this one's, with amounts counting in part."""
        gaps = np.minimum(np.abs(self._amounts - self._amounts[event]) / 2, 1)
        apart: Array = (self._categories != self._categories[event]).sum(axis=1) + gaps.sum(axis=1)
        return apart

    def costs(self, classes: Array, count: int) -> Array:
        """For each class, what it would take to state each row as a member of it."""
        sizes, counts = (
            np.bincount(classes, minlength=count)[:, None],
            tally(self._categories, classes, count, self._kinds),
        )
        of_value = np.log((sizes + self._sizes[self._owners] / 2) / (counts + 0.5)).astype(np.float32)
        _, means, variances = self._moments(classes, count)
        of_amounts = (
            (1 / variances) @ (self._amounts**2).T
            - (2 * means / variances) @ self._amounts.T
            + (means**2 / variances + np.log(variances)) @ self._known.T
        )
        costs: Array = of_value.take(self._categories, axis=1).sum(axis=2) + of_amounts / 2 - np.log(sizes + 0.5)
        return costs

    def bits(self, classes: Array, count: int) -> float:
        """To state the class of each row, and then its values. Less is a better fit."""
        sizes, counts = np.bincount(classes, minlength=count), tally(self._categories, classes, count, self._kinds)
        gamma = _log_gamma_of_halves()
        of_classes = gamma[2 * self.count + count] - gamma[count] - (gamma[2 * sizes + 1] - gamma[1]).sum()
        of_values = (gamma[2 * sizes[:, None] + self._sizes] - gamma[self._sizes]).sum()
        of_values -= (gamma[2 * counts + 1] - gamma[1]).sum()
        known, _, variances = self._moments(classes, count)
        of_amounts = (known / 2 * np.log(variances / self._floors) + 1.5 * np.log(known + 1)).sum()
        return float(of_classes + of_values + of_amounts) / math.log(2)

    def _moments(self, classes: Array, count: int) -> tuple[Array, Array, Array]:
        members = (classes == np.arange(count)[:, None]).astype(float)
        known = members @ self._known
        means = members @ self._amounts / np.maximum(known, 1)
        squares = members @ self._amounts**2 - known * means**2
        # A few rows that happen to lie close together are not taken for a narrow class.
        return known, means, np.maximum((squares + 0.25) / (known + 0.25), self._floors)


def tally(slots: Array, classes: Array, count: int, width: int) -> Array:
    """How often each class has each value."""
    return np.bincount((slots + classes[:, None] * width).ravel(), minlength=count * width).reshape(count, width)


def _scaled(coded: Coded, feature: int, rows: Array) -> tuple[Array, Array, float] | None:
    """An amount in units of its spread, where it is known, and the least variance that a class can have."""
    column = coded.features[feature].column.take(rows)
    values = column.held[column.known].astype(float)
    if len(steps := np.diff(np.unique(values))) == 0:
        return None
    size = np.abs(values).max()
    values /= size  # So that squares cannot overflow.
    scaled = np.zeros(len(rows))
    scaled[column.known] = (values - values.mean()) / values.std()
    return scaled, column.known.astype(float), max(_FINEST_SPREAD**2, (steps.min() / size / values.std()) ** 2 / 4)


@cache
def _log_gamma_of_halves() -> Array:
    return np.array([0.0, *(math.lgamma(n / 2) for n in range(1, 3 * MOST_EVENTS + 20))])
