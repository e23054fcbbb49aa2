"""The features that the memory deals in: an attribute with one value, or with a band of amounts."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from rulewright.knowledge import types as t
from rulewright.learners.coding import Coded, Premise
from rulewright.learners.memory.concepts import Instance
from rulewright.tables.columns import Array

_MOST_VALUES = 50
_COMMON = 0.9
"""A value that more of the rows have says nothing of any group."""


class Traits:
    def __init__(self, coded: Coded) -> None:
        found = [premise for feature in range(len(coded.features)) for premise in _premises(coded, feature)]
        holding = [(premise, rows) for premise in found if (rows := premise.holds(coded)).sum() > 1]
        # A leaf of a value tree is found again at each greater depth.
        distinct = {(coded.features[p.feature].name, rows.tobytes()): (p, rows) for p, rows in holding}
        holding = [(premise, rows) for premise, rows in distinct.values() if rows.mean() <= _COMMON]
        self.premises = [premise for premise, _ in holding]
        self.has = np.array([rows for _, rows in holding], dtype=bool).reshape(-1, len(coded.answers)).T
        self.denies = ~self.has & ~coded.is_blank[coded.slots][:, [premise.feature for premise in self.premises]]

    def instances(self, order: Array) -> Iterator[Instance]:
        has, denies = (np.packbits(each[order], axis=1, bitorder="little") for each in (self.has, self.denies))
        for one, other in zip(has, denies, strict=True):
            yield Instance(int.from_bytes(one.tobytes(), "little"), int.from_bytes(other.tobytes(), "little"))


def _premises(coded: Coded, feature: int) -> list[Premise]:
    levels = coded.levels[feature]
    counts = np.bincount(coded.codes[feature], minlength=len(levels))[: len(levels)]
    if len(levels) <= 4 or not isinstance(coded.features[feature].column.type, t.Numeric | t.Date):
        commonest = np.sort(np.argsort(-counts, kind="stable")[:_MOST_VALUES])
        return [Premise(feature, frozenset([code])) for code in commonest.tolist()]
    values = levels / np.abs(levels.astype(float)).max()
    _, starts = min(_bands(values, counts, count) for count in (2, 3, 4))
    cuts = [coded.threshold(feature, start - 1, start) for start in starts]
    return [Premise(feature, low=low, high=high) for low, high in pairwise([None, *cuts, None])]


def _bands(values: Array, counts: Array, count: int) -> tuple[float, list[int]]:
    """Where the bands start, by k-means, and their spread on a scale on which an even spread favours no number."""
    centres = np.linspace(values[0], values[-1], 2 * count + 1)[1::2]
    for _ in range(10):
        band = np.unique(np.searchsorted((centres[1:] + centres[:-1]) / 2, values), return_inverse=True)[1]
        centres = np.bincount(band, values * counts) / np.bincount(band, counts)
    return float(counts @ (values - centres[band]) ** 2) * count**2, (np.flatnonzero(np.diff(band)) + 1).tolist()
