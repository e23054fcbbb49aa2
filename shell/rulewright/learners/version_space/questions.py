"""The size of a version space, and the case whose answer would come nearest to halving it."""

from __future__ import annotations

import math
from itertools import product
from typing import Any, NamedTuple

import numpy as np

from rulewright.knowledge import types as t
from rulewright.learners.version_space.space import VersionSpace
from rulewright.tables.columns import Array, Column

_MOST_LISTED = 20_000
_DRAWN = 2_000
_MOST_TRIED = 1_000
_MOST_VALUES = 128


class Census(NamedTuple):
    size: float
    is_exact: bool
    members: Array
    """All the descriptions, or an even sample of them."""


def census(space: VersionSpace) -> Census:
    """Descriptions are built up a ladder at a time, and thinned at random whenever there are too many."""
    random, size, is_exact = np.random.default_rng(0), 1.0, True
    members = space.specific[None].astype(np.int32)
    for at, top in enumerate(space.tops.tolist()):
        room = np.full(len(members), top + 1)
        for negative in space.near_misses[space.near_misses[:, at] > 0]:
            others = np.setdiff1d(np.flatnonzero(negative), [at])
            is_near = (members[:, others] >= negative[others]).all(axis=1)
            room[is_near] = np.minimum(room[is_near], negative[at])
        ends = np.cumsum(room)
        total = int(ends[-1])
        size, is_exact = size * total / len(members), is_exact and total <= _MOST_LISTED
        picks = np.arange(total) if is_exact else random.integers(total, size=_DRAWN)
        parents = np.searchsorted(ends, picks, "right")
        members = members[parents]
        members[:, at] = picks - (ends - room)[parents]
    return Census(len(members) if is_exact else size, is_exact, members)


def shares(members: Array, cases: Array) -> Array:
    """Of the descriptions, those that cover each case."""
    return np.array([(members[:, case > 0] >= case[case > 0]).all(axis=1).mean() for case in cases])


def halving(
    space: VersionSpace, members: Array, start: list[Any], barred: set[tuple[Any, ...]]
) -> tuple[Any, ...] | None:
    """The undecided case that is covered by nearest to half the descriptions. `start` is one that S covers.

    Every case is tried if there are few. Otherwise one attribute at a time is changed, for as long as that helps.
    """
    options = [_options(space, at, value) for at, value in enumerate(start)]

    def best(cases: list[tuple[Any, ...]]) -> tuple[float, tuple[Any, ...] | None]:
        cases = [case for case in cases if case not in barred]
        if not cases:
            return math.inf, None
        known = np.ones(len(cases), bool)
        columns = [
            Column(f.column.type, np.array(own), known)
            for f, own in zip(space.features, zip(*cases, strict=True), strict=True)
        ]
        rungs = space.rungs(columns, len(cases))
        places = np.flatnonzero(rungs.any(axis=1) & space.admits(rungs))
        gaps = np.abs(shares(members, rungs[places]) - 0.5)
        return (float(gaps.min()), cases[places[gaps.argmin()]]) if len(places) else (math.inf, None)

    if math.prod(map(len, options)) <= _MOST_TRIED:
        return best(list(product(*options)))[1]
    gap, case = math.inf, None
    while True:
        now = case or tuple(start)
        found = best([(*now[:at], value, *now[at + 1 :]) for at, own in enumerate(options) for value in own])
        if found[0] >= gap:
            return case
        gap, case = found


def _options(space: VersionSpace, at: int, usual: Any) -> list[Any]:
    """One value for each way in which the attribute can stand on its ladders, the usual one first."""
    type_, values = space.features[at].column.type, space.extents[at]
    if isinstance(type_, t.Choice):
        values = np.setdiff1d(values, [parent for parent in type_.parents if parent is not None])
    values = np.concatenate([np.array([usual], values.dtype), values])
    ladders = [(place, each) for place, each in enumerate(space.ladders) if each.feature == at]
    if not ladders:
        return [usual]
    rungs = np.zeros((len(values), len(space.ladders)), int)
    for place, ladder in ladders:
        rungs[:, place] = ladder.rungs(Column(type_, values, np.ones(len(values), bool)))
    firsts = np.sort(np.unique(rungs, axis=0, return_index=True)[1])
    firsts = firsts[space.admits(rungs[firsts])]
    kept: list[Any] = values[firsts[:: len(firsts) // _MOST_VALUES + 1]].tolist()
    return kept
