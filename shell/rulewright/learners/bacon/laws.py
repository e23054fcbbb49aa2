"""A law says that a term is constant, or linear in one more variable."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from rulewright.learners.bacon.terms import distinct, values
from rulewright.tables.columns import Array

FEWEST_ROWS = 4
_TRIED = 6
"""How many of a generation's likeliest laws of each kind are fitted with care."""
_USUAL = 0.95
"""A law is judged by the miss that this share of the rows stay within, so that a few slips do not hide it."""


@dataclass(frozen=True)
class Law:
    term: Array
    variable: int | None
    slope: float
    intercept: float
    """The constant, if there is no variable."""
    scale: float
    """The usual size of the law's greater side."""
    miss: float
    """As a share of that."""
    unexplained: float
    """The miss, as a share of how much there was to explain."""
    rows: int

    @property
    def size(self) -> int:
        return int(np.abs(self.term).sum()) + 2 * (self.variable is not None)

    def demerit(self, variables: int, rows: int) -> float:
        """Each factor must cut the miss by more than the best of so many choices would by luck."""
        luck = 1.5 * math.log(2 * variables) / (self.rows - 2)
        return math.log(self.unexplained + 1e-9) + self.size * (0.15 + luck) - 2 * math.log(self.rows / rows)


def candidates(terms: Array, readings: Array, target: int | None) -> Iterator[Law]:
    """The laws that these terms suggest. With a target, those that can be solved for it."""
    is_plain = (np.gcd.reduce(terms, axis=1) == 1) & (np.count_nonzero(terms, axis=1) > 1)
    steady = terms[is_plain & _solvable(terms, readings, target)][:_TRIED]
    for term, variable in (*((term, None) for term in steady), *_straightest(terms, readings, target)):
        if law := fitted(term, variable, readings):
            yield law


def fitted(term: Array, variable: int | None, readings: Array) -> Law | None:
    """None if too few rows bear on it."""
    (y,), x = values(term[None], readings), np.zeros(len(readings)) if variable is None else readings[:, variable]
    known = ~np.isnan(x + y)
    y, x = y[known], x[known]
    if len(y) < max(FEWEST_ROWS + (variable is not None), len(readings) / 4):
        return None
    if variable is None:
        slope, intercept = 0.0, _centre(y)
        scale = abs(intercept)
        sizes = np.abs(readings[known][:, term != 0])
        # Two variables at least must vary, or there is nothing to have cancelled.
        spreads = np.log(np.maximum(sizes, 1e-300)).std(axis=0) * np.abs(term[term != 0])
        to_explain = 2 * np.sort(spreads)[-2] * scale
    else:
        slope, intercept = _line(x, y)
        scale, spread = float(max(np.abs(y).mean(), np.abs(slope * x).mean())), np.abs(y - np.median(y))
        to_explain = min(_usual(spread), 4 * float(np.median(spread)))
    if not (scale and to_explain):
        return None
    miss = _usual(np.abs(y - slope * x - intercept))
    return Law(term, variable, slope, intercept, scale, miss / scale, miss / to_explain, len(y))


def _usual(misses: Array) -> float:
    return float(np.quantile(misses, _USUAL, method="higher"))


def _centre(y: Array) -> float:
    misses = np.abs(y - np.median(y))
    return float(y[misses <= _usual(misses)].mean())


def _line(x: Array, y: Array) -> tuple[float, float]:
    """By least squares, and again without the worst rows."""
    kept = np.ones(len(x), dtype=bool)
    for _ in range(3):
        across = x[kept] - x[kept].mean()
        slope = float(across @ y[kept] / spread) if (spread := across @ across) else 0.0
        intercept = float(y[kept].mean() - slope * x[kept].mean())
        misses = np.abs(y - slope * x - intercept)
        kept = misses <= _usual(misses)
    return slope, intercept


def _solvable(terms: Array, readings: Array, target: int | None) -> Array:
    """A root loses the sign, so a target that may have either must not be raised to a power."""
    if target is None:
        return np.ones(len(terms), dtype=bool)
    power, own = np.abs(terms[:, target]), readings[:, target]
    solvable: Array = power == 1 if (own < 0).any() and (own > 0).any() else power > 0
    return solvable


def _straightest(terms: Array, readings: Array, target: int | None) -> list[tuple[Array, int]]:
    """A term that is nearly steady may be linear in one of its own variables, so those are also taken out in turn."""
    owners, dropped = np.nonzero(terms[: _TRIED * 3])
    shorter = terms[owners]
    shorter[np.arange(len(shorter)), dropped] = 0
    terms = distinct(np.concatenate([terms, shorter[shorter.any(axis=1)]]))
    terms = np.concatenate([terms, -terms])
    closeness = np.abs(_standard(values(terms, readings)) @ _standard(readings.T).T) * (terms == 0)
    if target is not None:
        closeness *= _solvable(terms, readings, target)[:, None] | (np.arange(readings.shape[1]) == target)
    best = np.argsort(-closeness, axis=None, kind="stable")[:_TRIED]
    pairs = zip(*np.unravel_index(best, closeness.shape), strict=True)
    return [(terms[at], int(variable)) for at, variable in pairs if closeness[at, variable]]


def _standard(series: Array) -> Array:
    """Each row with a mean of 0 and a length of 1, and 0 for a blank."""
    known, filled = ~np.isnan(series), np.nan_to_num(series)
    centred = (filled - filled.sum(axis=1, keepdims=True) / np.maximum(known.sum(axis=1, keepdims=True), 1)) * known
    standard: Array = centred / (np.linalg.norm(centred, axis=1, keepdims=True) + 1e-300)
    return standard
