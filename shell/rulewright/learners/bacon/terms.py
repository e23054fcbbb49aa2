"""Terms: products of whole powers of the variables, each held as its exponents."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from rulewright.tables.columns import Array

_BEAM = 150
_HIGHEST_LONE_POWER = 4
_UNRELATED = 0.2
"""Below this correlation it is not clear which way a term and a variable go, so both are tried."""


def generations(readings: Array, most: int) -> Iterator[Array]:
    """Terms of 1, 2, 3... factors, the steadiest first. `readings` has a column for each variable, and NaN for blanks.

    Where a term and a variable rise together, their ratio is formed. Where one falls as the other rises, their product.
    """
    covariance, single = _covariance_of_logs(readings), np.eye(readings.shape[1], dtype=np.int64)
    terms, own = single, covariance.diagonal()
    yield terms
    for factors in range(2, most + 1):
        together = terms @ covariance
        correlation = together / np.sqrt(np.outer(np.abs((together * terms).sum(axis=1)), own) + 1e-300)
        ratios, products = np.nonzero(correlation > -_UNRELATED), np.nonzero(correlation < _UNRELATED)
        formed = np.concatenate([terms[ratios[0]] - single[ratios[1]], terms[products[0]] + single[products[1]]])
        formed = formed[(np.abs(formed).sum(axis=1) == factors) & (np.count_nonzero(formed, axis=1) > 1)]
        if not len(formed):
            return
        unsteadiness = ((formed @ covariance) * formed).sum(axis=1) / (formed**2 @ own + 1e-300)
        terms = distinct(formed[np.argsort(unsteadiness, kind="stable")[: _BEAM * 2 * factors]])[:_BEAM]
        yield np.concatenate([terms, single * factors]) if factors <= _HIGHEST_LONE_POWER else terms


def distinct(terms: Array) -> Array:
    """In their order. A term and its reciprocal count as one."""
    first = terms[np.arange(len(terms)), (terms != 0).argmax(axis=1)]
    terms = terms * np.sign(first)[:, None]
    return np.array(list(dict.fromkeys(map(tuple, terms.tolist()))), dtype=np.int64).reshape(-1, terms.shape[1])


def values(terms: Array, readings: Array) -> Array:
    """A row for each term, with NaN where it has no value."""
    found = np.ones((len(terms), len(readings)))
    with np.errstate(all="ignore"):
        for variable in np.flatnonzero(terms.any(axis=0)):
            users = np.flatnonzero(terms[:, variable])
            powers, places = np.unique(terms[users, variable], return_inverse=True)
            found[users] *= (readings[:, variable] ** powers[:, None])[places]
    return np.where(np.abs(found) < 1e150, found, np.nan)


def _covariance_of_logs(readings: Array) -> Array:
    """Over the rows that have both values. In logarithms a product is a sum, so this is all that the search needs."""
    known = np.abs(readings) > 0
    logs = np.log(np.abs(np.where(known, readings, 1)))
    centred = (logs - logs.sum(axis=0) / np.maximum(known.sum(axis=0), 1)) * known
    covariance: Array = centred.T @ centred / np.maximum(known.T.astype(float) @ known, 1)
    return covariance
