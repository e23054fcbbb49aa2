"""Conjunctive descriptions of classes, made so that no row can fit two."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from rulewright.learners.cluster.events import Events, tally
from rulewright.learners.coding import Coded, Premise
from rulewright.tables.columns import Array

Description = tuple[Premise, ...]


class Parting(NamedTuple):
    kept: float
    """How many rows fall on the side of their own class."""
    first: Array
    """Which classes are on the first side."""
    premises: tuple[Premise, Premise]


def describe(events: Events, classes: Array) -> list[Description]:
    """Part the classes by the selector that strands the fewest rows, and then each side, until each class is alone."""

    def descriptions(rows: Array, above: Description) -> Iterator[Description]:
        present, own = np.unique(classes[rows], return_inverse=True)
        counts = tally(events.slots[rows], own, len(present), len(events.used))
        counts[:, events.coded.is_blank[events.used]] = 0
        partings = (*_by_values(events, counts), *_by_threshold(events, counts)) if len(present) > 1 else ()
        if not partings:
            yield above
            return
        best = max(partings, key=lambda parting: parting.kept)
        for side, premise in zip((best.first, ~best.first), best.premises, strict=True):
            staying = side[own] & premise.holds(events.coded, events.rows[rows])
            yield from descriptions(rows[staying], (*(p for p in above if not _replaces(premise, p)), premise))

    return list(descriptions(np.arange(events.count), ()))


def place(coded: Coded, rows: Array, descriptions: list[Description]) -> Array:
    """Each row's description. A row that fits none, for want of a value, gets the number after the last."""
    classes = np.full(len(rows), len(descriptions))
    for at, description in enumerate(descriptions):
        classes[np.logical_and.reduce([premise.holds(coded, rows) for premise in description])] = at
    return classes


def _replaces(new: Premise, old: Premise) -> bool:
    return new.feature == old.feature and (new.low is None, new.high is None) == (old.low is None, old.high is None)


def _by_values(events: Events, counts: Array) -> Iterator[Parting]:
    """For each way to put the classes on two sides, each value goes to the side that has more of it."""
    coded, count = events.coded, len(counts)
    slots = np.flatnonzero(~coded.is_ordered[coded.feature_of[events.used]] & counts.any(axis=0))
    if not len(slots):
        return
    features, starts, sizes = np.unique(coded.feature_of[events.used[slots]], return_index=True, return_counts=True)
    sides = np.arange(1, 2 ** (count - 1))[:, None] >> np.arange(count) & 1
    first, second = sides @ counts[:, slots], (1 - sides) @ counts[:, slots]
    taken = np.add.reduceat(first > second, starts, axis=1, dtype=int)
    # A value in a description must earn its place, or a column of names would part anything.
    kept = np.add.reduceat(np.maximum(first, second), starts, axis=1) - (sizes - 2) / 2
    kept[(taken == 0) | (taken == sizes)] = -np.inf
    side, at = np.unravel_index(kept.argmax(), kept.shape)
    if np.isfinite(kept[side, at]):
        feature, own = int(features[at]), slice(starts[at], starts[at] + sizes[at])
        codes, goes_first = events.used[slots[own]] - coded.offsets[feature], (first > second)[side, own]
        one, other = (Premise(feature, frozenset(codes[chosen].tolist())) for chosen in (goes_first, ~goes_first))
        yield Parting(kept[side, at], sides[side] > 0, (one, other))


def _by_threshold(events: Events, counts: Array) -> Iterator[Parting]:
    """At each threshold, each class goes to the side that has more of it."""
    coded = events.coded
    slots = np.flatnonzero(coded.is_ordered[coded.feature_of[events.used]] & counts.any(axis=0))
    if not len(slots):
        return
    features = coded.feature_of[events.used[slots]]
    _, starts, sizes = np.unique(features, return_index=True, return_counts=True)
    own = counts[:, slots]
    running = own.cumsum(axis=1)
    below = running - np.repeat((running - own)[:, starts], sizes, axis=1)
    above = np.repeat(running[:, starts + sizes - 1], sizes, axis=1) - running
    is_below = below > above
    kept = np.maximum(below, above).sum(axis=0) * (is_below.any(axis=0) & (below < above).any(axis=0))
    if kept[at := int(kept.argmax())]:
        feature = int(features[at])
        cut = coded.threshold(feature, *(events.used[slots[at : at + 2]] - coded.offsets[feature]).tolist())
        yield Parting(kept[at], is_below[:, at], (Premise(feature, high=cut), Premise(feature, low=cut)))
