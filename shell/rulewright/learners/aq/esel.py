"""ESEL: picks the training rows that lie far apart."""

from __future__ import annotations

import numpy as np

from rulewright.learners.coding import Coded
from rulewright.tables.columns import Array


def far_apart(coded: Coded, size: int) -> Array:
    """The numbers of `size` rows. Each class keeps its share of the table, and has one row at least."""
    members = [np.flatnonzero(coded.answers == answer) for answer in range(len(coded.classes))]
    # A row's turn is how much of its class would be used up before it.
    turns = np.concatenate([np.arange(len(rows)) / len(rows) for rows in members])
    chosen = np.argsort(turns, kind="stable")[: max(size, len(members))]
    quotas = np.bincount(np.sort(coded.answers)[chosen])
    return np.sort(np.concatenate([_farthest_first(coded, *pair) for pair in zip(members, quotas, strict=True)]))


def _farthest_first(coded: Coded, rows: Array, count: int) -> Array:
    """Each row taken is the one farthest from all taken before it."""
    codes = coded.codes[:, rows]
    blanks = np.array([len(levels) for levels in coded.levels], dtype=np.int32)[:, None]
    # A difference counts 1, or between ordered values the share of their range that it spans.
    steps = np.where(coded.is_ordered[:, None], 1 / np.maximum(blanks - 1, 1), 1)
    positions = (np.where(codes == blanks, 2 * blanks + 1, codes) * steps).astype(np.float32)

    def distances(row: int) -> Array:
        return np.asarray(np.minimum(np.abs(positions - positions[:, [row]]), 1).sum(axis=0))

    taken = [int(distances(0).argmax())]
    nearest = np.full(len(rows), np.inf)
    while len(taken) < count:
        np.minimum(nearest, distances(taken[-1]), out=nearest)
        nearest[taken[-1]] = -1
        taken.append(int(nearest.argmax()))
    return rows[taken]
