"""Puts the values of a column that has very many into a few groups that behave alike."""

from __future__ import annotations

import math
from dataclasses import replace

import numpy as np

from rulewright.learners.auto.target import Target
from rulewright.tables.columns import Array

_MOST_COMMON = 24
_BANDS = 12
_PRIOR_ROWS = 2.0 ** np.arange(-2, 12)


def common_values(codes: Array, size: int, target: Target) -> Array:
    """Which values have enough rows to be tested by themselves."""
    sizes = np.bincount(codes, target.weights, size + 1)[:size]
    is_common = sizes >= sizes.sum() / 200
    is_common[np.argsort(-sizes, kind="stable")[_MOST_COMMON:]] = False
    return np.asarray(is_common)


def leanings(codes: Array, size: int, target: Target) -> Array:
    """A label for each value: that of its leaning if that is beyond chance, or else -1."""
    tallies = target.tally(codes, size + 1)[:size]
    if target.classes:
        leaning = tallies.argmax(axis=1)
        rows = replace(target, weights=np.ones(len(target))).tally(codes, size + 1)[:size]
        is_believed = _stand_out(_surprise(tallies, target)) | _outweigh_prior(tallies, _prior_rows(rows))
    else:
        sizes = tallies[:, 0]
        leaning = np.clip(np.floor(2 * tallies[:, 1] / (sizes + 1) + _BANDS / 2), 0, _BANDS).astype(np.intp)
        is_believed = _stand_out(target.fit(tallies))
    return np.where(is_believed, leaning, -1)


def _surprise(tallies: Array, target: Target) -> Array:
    """In nats. With many classes any few rows are surprising, so only the share of a value's commonest is judged."""
    own, expected = tallies.max(axis=1), np.maximum(_usual(tallies), 1e-12)[tallies.argmax(axis=1)]
    rest = tallies.sum(axis=1) - own
    by_chance = own * np.log(expected) + rest * np.log1p(1e-12 - expected)
    return np.asarray(target.fit(np.stack([own, rest], axis=1)) - by_chance - math.log(target.classes / 2 + 0.5))


def _stand_out(surprise: Array) -> Array:
    """Benjamini and Hochberg's rule: the more values stand out, the less each needs to."""
    ranked = np.sort(surprise)[::-1]
    believed = ranked[ranked > np.log(5 * len(ranked) / np.arange(1, len(ranked) + 1))]
    return np.asarray(surprise >= believed.min(initial=np.inf))


def _prior_rows(counts: Array) -> float:
    """How many rows the usual shares are worth beside a value's own: what best predicts each row from the others.

    It is small where values mostly keep to one class, and then even one row of a value says much.
    """
    values, classes = counts.nonzero()
    alike, rows, usual = counts[values, classes], counts.sum(axis=1)[values], _usual(counts)[classes]
    fits = [alike @ np.log((alike - 1 + prior * usual) / (rows - 1 + prior)) - 3 / prior for prior in _PRIOR_ROWS]
    return float(_PRIOR_ROWS[np.argmax(fits)])


def _outweigh_prior(tallies: Array, prior_rows: float) -> Array:
    """The values whose rows make some class likelier than not, other than the commonest."""
    usual, leaning = _usual(tallies), tallies.argmax(axis=1)
    chance = (tallies.max(axis=1) + prior_rows * usual[leaning]) / (tallies.sum(axis=1) + prior_rows)
    return np.asarray((chance > 0.5) & (leaning != usual.argmax()) & tallies.any(axis=1))


def _usual(tallies: Array) -> Array:
    return np.asarray(tallies.sum(axis=0) / tallies.sum())
