"""A concept as a test that a person can apply: so many of these features."""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from rulewright.learners.memory.concepts import Concept, members
from rulewright.learners.memory.traits import Traits
from rulewright.tables.columns import Array

_MOST_FEATURES = 10
_DISTINCTIVE = 0.25
"""How much commoner a feature must be within a concept than outside it."""
_SURPRISE = 3
"""By how many standard deviations a concept's features must go together more than by chance."""


class Likeness(NamedTuple):
    concept: Concept
    features: list[int]
    needed: int
    rows: Array


def likenesses(parent: Concept, traits: Traits, rows: Array, likeness: float, fewest: float) -> Iterator[Likeness]:
    """The test for each child that best picks out the rows that the memory puts there. A row goes to the first."""
    has, agrees = traits.has[rows], ~traits.denies[rows]
    children = _recalled(parent.children, has, ~agrees, likeness, fewest)
    left = np.ones(len(rows), dtype=bool)
    for concept, own in sorted(children, key=lambda child: child[1].sum()):
        features = np.array(list(members(concept.features)))
        marks = has[:, features]
        edge = marks[own].mean(axis=0) - marks[~own].sum(axis=0) / max(1, (~own).sum())
        best = np.argsort(-edge, kind="stable")[:_MOST_FEATURES]
        features = features[best[edge[best] >= _DISTINCTIVE]]
        if own.all() or not _go_together(marks):
            continue
        counts = agrees[:, features].sum(axis=1)
        mistakes = [((counts >= needed) != own)[left].sum() for needed in range(len(features) + 1)]
        tied = np.flatnonzero(mistakes == np.min(mistakes))
        needed = int(tied[np.abs(tied - likeness * len(features)).argmin()])
        if needed and (fits := left & (counts >= needed)).sum() >= fewest:
            left &= ~fits
            yield Likeness(concept, features.tolist(), needed, rows[fits])


def _recalled(
    concepts: list[Concept], has: Array, denies: Array, likeness: float, fewest: float
) -> list[tuple[Concept, Array]]:
    """The rows that fit each concept best. A concept that has too few, or is much like a greater one, gives them up."""
    fits: list[tuple[Concept, Array]] = []
    for concept in sorted(concepts, key=lambda each: -each.seen):
        features = list(members(concept.features))
        confirmed = has[:, features].sum(axis=1)
        fit = confirmed / np.maximum(1, confirmed + denies[:, features].sum(axis=1))
        if not any(_overlap(fit >= likeness, other >= likeness) > likeness for _, other in fits):
            fits.append((concept, fit))
    while fits:
        table = np.array([fit for _, fit in fits])
        own = (table.argmax(axis=0) == np.arange(len(fits))[:, None]) & (table >= likeness)
        if own.sum(axis=1).min() >= fewest:
            return [(concept, rows) for (concept, _), rows in zip(fits, own, strict=True)]
        del fits[own.sum(axis=1).argmin()]
    return []


def _overlap(one: Array, other: Array) -> float:
    return float((one & other).sum() / max(1, (one | other).sum()))


def _go_together(marks: Array) -> bool:
    """Features that go together make the number that a row has vary more than it would otherwise."""
    by_chance = marks.var(axis=0).sum()
    return bool(marks.sum(axis=1).var() > by_chance * (1 + _SURPRISE * math.sqrt(2 / len(marks))))
