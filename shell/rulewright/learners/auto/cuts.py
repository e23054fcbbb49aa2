"""The thresholds worth trying on one column: where the target changes, and some evenly spread."""

from __future__ import annotations

from collections import deque
from itertools import pairwise

import numpy as np

from rulewright.learners.auto.target import Target
from rulewright.learners.writing import round_between
from rulewright.tables.columns import Array, Column

_FINE = 256
_EVEN = 16
_MOST_TELLING = 24
_WORTHWHILE = 3.0
"""Nats that a cut must save."""
_AS_GOOD = 0.5
"""Nats that may be given up for a rounder number."""


def choose_cuts(column: Column, target: Target) -> tuple[Array, Array]:
    """The cuts, and each row's slot among them."""
    values = np.sort(column.held[column.known])
    levels = values[np.append(True, values[1:] != values[:-1])]
    if len(levels) > (most := _FINE + 4 * target.classes):
        # Half by rank among rows and half by rank among values, so that a long thin tail is still divided.
        spread = [ranked[np.linspace(0, len(ranked) - 1, most).astype(np.intp)] for ranked in (values, levels)]
        levels = np.unique(np.concatenate([spread[0][::2], spread[1][::2], levels[-1:]]))
    fine = np.array([threshold(low, high) for low, high in pairwise(levels.tolist())], dtype=values.dtype)
    codes = np.where(column.known, np.searchsorted(fine, column.held, side="right"), len(fine) + 1)
    if len(fine) <= _EVEN + _EVEN // 2:
        return fine, codes
    digits = np.array([count_digits(cut) for cut in fine.tolist()])
    tallies = target.tally(codes, len(fine) + 2)[:-1]
    kept = sorted({*_even(digits), *telling_cuts(tallies, digits, target)})
    slots = np.append(np.searchsorted(kept, np.arange(len(fine) + 1)), len(kept) + 1)
    return fine[kept], slots.take(codes)


def threshold(low: float, high: float) -> float:
    """A round number above `low` and not above `high`, which is whole if they are."""
    between = round_between(low, high)
    if not isinstance(low, int):
        return between
    return int(between) if low < int(between) <= high else high


def count_digits(value: float) -> int:
    """The significant ones, with none for 0."""
    return len(f"{abs(value):.14e}".partition("e")[0].replace(".", "").rstrip("0"))


def _even(digits: Array) -> list[int]:
    stretches = np.array_split(np.arange(len(digits)), _EVEN)
    return [int(at[(digits[at] * len(digits) + abs(at - at.mean())).argmin()]) for at in stretches]


def telling_cuts(tallies: Array, digits: Array, target: Target) -> list[int]:
    """Split where it saves most, then split each part."""
    cuts, parts = list[int](), deque([(0, len(tallies))])
    while parts and len(cuts) < max(_MOST_TELLING, target.classes * 3 // 2):
        start, end = parts.popleft()
        by_chance = max(int(tallies[start:end].any(axis=0).sum()) - 2, 0) / 2
        if end - start > 1 and (gains := target.cut_gains(tallies[start:end])).max() > _WORTHWHILE + by_chance:
            near = np.flatnonzero(gains >= gains.max() - _AS_GOOD)
            cuts.append(start + int(near[(digits[start + near] - gains[near]).argmin()]))
            parts += [(start, cuts[-1] + 1), (cuts[-1] + 1, end)]
    return cuts
