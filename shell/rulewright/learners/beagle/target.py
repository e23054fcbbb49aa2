"""What is to be forecast, and how strongly a rule is associated with it."""

from __future__ import annotations

from copy import copy

import numpy as np

from rulewright.critic.examples import Examples
from rulewright.knowledge import types as t
from rulewright.tables.columns import Array


class Target:
    """`outcomes` has a column of 0 and 1 for each class, or one column that holds the quantity."""

    def __init__(self, examples: Examples) -> None:
        column = examples.target.column
        self.is_quantity = is_quantity = examples.is_quantity
        self.weights = np.ones(len(examples)) if examples.weights is None else examples.weights
        self.classes = np.empty(0) if is_quantity else np.unique(column.held)
        self.outcomes = (column.held[:, None] if is_quantity else column.held[:, None] == self.classes).astype(float)
        self.prior = np.average(self.outcomes, axis=0, weights=self.weights)
        spread = self.prior
        if is_quantity:
            spread = np.average((self.outcomes - self.prior) ** 2, axis=0, weights=self.weights)
        standard = (self.outcomes - self.prior) / np.sqrt(np.where(spread > 0, spread, 1))
        self._terms = np.column_stack([standard * self.weights[:, None], self.weights]).astype(np.float32)
        self._totals = self._terms.sum(axis=0, dtype=np.float64)
        self.names = [t.spell(column.type.show(held)) for held in self.classes.tolist()]
        affirmative = (at for at, name in enumerate(self.names) if t.TRUTHS.get(name.lower()))
        self.favoured = next(affirmative, int(self.prior.argmin()))
        """The class that the rules point towards: true or yes if there is one, and otherwise the rarest."""

    def chi_squared(self, truths: Array) -> Array:
        """For each line of 1, -1 and 0 (unknown), over the rows that it decides. For a quantity, rows times r²."""
        true = ((truths > 0).astype(np.float32) @ self._terms).astype(np.float64)
        false = self._totals - true if truths.all() else (truths < 0).astype(np.float32) @ self._terms
        found: Array = _explained(true) + _explained(false) - _explained(true + false)
        return found

    def beyond(self, signs: Array) -> Target:
        """What these rules leave unexplained: each row is measured from the mean of those with its signature."""
        cells = signature_numbers(signs)
        sums = np.column_stack([np.bincount(cells, column) for column in self._terms.T])[cells]
        rest = copy(self)
        rest._terms = self._terms.copy()
        rest._terms[:, :-1] -= sums[:, :-1] / sums[:, -1:] * self._terms[:, -1:]
        rest._totals = rest._terms.sum(axis=0, dtype=np.float64)
        return rest

    def is_favoured_by(self, truths: Array) -> bool:
        """Whether the target is likelier, or greater, where the rule is true. Among many classes, the rarer side."""
        true, false = self._terms[truths > 0].sum(axis=0), self._terms[truths < 0].sum(axis=0)
        if len(self.classes) > 2:
            return bool(true[-1] <= false[-1])
        return bool(true[self.favoured] * false[-1] >= false[self.favoured] * true[-1])


def signature_numbers(signs: Array) -> Array:
    """For each row, a number that it shares with the rows on which every rule has the same truth."""
    return np.asarray(3 ** np.arange(len(signs)) @ (signs + 1))


def _explained(sums: Array) -> Array:
    # The floor keeps single-precision dust in an empty group from counting.
    return np.asarray((sums[:, :-1] ** 2).sum(axis=1) / np.maximum(sums[:, -1], 1e-2))
