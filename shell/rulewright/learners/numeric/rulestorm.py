"""Quinqueton and Sallantin's rulestorming: expand, select and compress descriptors, and let the survivors vote."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import ClassVar

import numpy as np
from pydantic import Field

from rulewright.learners.auto.target import Target
from rulewright.learners.numeric.descriptors import Descriptor, combined, matrix, unlike
from rulewright.learners.numeric.encoding import Encoding
from rulewright.learners.numeric.learner import EncodedLearner, EncodedOptions
from rulewright.learners.numeric.scorecard import write_scorecard
from rulewright.learners.numeric.weighing import Weighing, climbed, pruned
from rulewright.learners.protocol import Options, Theory
from rulewright.tables.columns import Array

_MOST_ROWS = 10_000
_LONGEST = 6.5
"""The most conditions in a descriptor."""
_MOST_WEIGHTS = 4000
_SELECTED = 12
"""For each that may survive compression."""


class RulestormOptions(EncodedOptions):
    rounds: int = Field(3, ge=1, le=10, description="The most times that descriptors are paired.")
    survivors: int | None = Field(
        None, ge=1, le=200, description="How many new descriptors a round keeps. By default 20, or two for each class."
    )
    alike: float = Field(0.8, gt=0, le=1, description="The correlation above which only the better of two is kept.")


class Rulestorm(EncodedLearner[RulestormOptions]):
    summary: ClassVar[str] = (
        "Tries every pair of tests, then pairs the best again. Finds columns that act only together."
    )
    options_model: ClassVar[type[Options]] = RulestormOptions

    def fit(self, encoding: Encoding, random: np.random.Generator) -> Theory | None:
        rows, sample = encoding.target.sample(_MOST_ROWS, random)
        count = self.options.survivors or max(20, 2 * sample.classes)
        pool: list[Descriptor] = list(encoding.bits(evenly=True))
        if not pool:
            return None

        def compressed(descriptors: list[Descriptor], most: int = count) -> list[Descriptor]:
            values = matrix(descriptors, rows)
            gains = chi_squared(_tallies(values, sample), sample).T / _handicaps(descriptors)[:, None]
            values -= values.mean(axis=1, keepdims=True)
            return [descriptors[at] for at in unlike(gains, values, most, self.options.alike)]

        voters, fresh = [*compressed(pool), *encoding.bits()], len(pool)
        for _ in range(self.options.rounds):
            selected = [each for each in expanded(pool, fresh, rows, sample, _SELECTED * count) if each not in pool]
            if not (survivors := compressed(selected)):
                break
            pool, voters, fresh = pool + survivors, voters + survivors, len(survivors)
        voters, room = list(dict.fromkeys(voters)), max(_MOST_WEIGHTS // sample.classes, count)
        vote = climbed(Weighing.empty(sample).widened(compressed(voters, room) if voters[room:] else voters, rows), 5)
        return write_scorecard(encoding, pruned(vote, climbed), "descriptor")


def expanded(pool: list[Descriptor], fresh: int, rows: Array, target: Target, count: int) -> list[Descriptor]:
    """Pair each of the last `fresh` descriptors with every other in five ways, and select the best by chi-squared.

    A pair must say more than either of its parts does, by more than chance would among so many pairs.
    """
    size = len(pool)
    both = [*pool, *(each.opposite for each in pool)]
    values = matrix(both, rows)
    left = np.r_[size - fresh : size, 2 * size - fresh : 2 * size]
    members = (np.flatnonzero(target.answers == answer) for answer in range(target.classes))
    parts = (values[:, own] * np.sqrt(target.weights[own], dtype="f4") for own in members)
    conjunctions = np.array([part[left] @ part.T for part in parts])
    equivalences = conjunctions[:, :fresh, :size] + conjunctions[:, fresh:, size:]
    alone, costs = chi_squared(_tallies(values, target), target), np.array([each.cost for each in both])
    by_chance = min(math.log(fresh * size + 1), len(target) / 8)

    def merits(tallies: Array, first: Array, second: Array) -> Array:
        scores, lengths = chi_squared(tallies, target), costs[first, None] + costs[second]
        parents = np.maximum(alone[:, first, None], alone[:, None, second])
        is_new = (lengths <= _LONGEST) & (second % size < first[:, None] % size)
        return np.asarray(
            (scores / _handicap(lengths) * (is_new & (scores > parents + by_chance))).reshape(len(scores), -1)
        )

    scores = np.hstack(
        [merits(conjunctions, left, np.arange(2 * size)), merits(equivalences, left[:fresh], np.arange(size))]
    )
    found = []
    for own in scores:
        passed = np.flatnonzero(own)
        for place in passed[np.argsort(-own[passed], kind="stable")[: count // len(scores)]].tolist():
            is_equivalence = place >= conjunctions[0].size
            first, second = divmod(place - conjunctions[0].size, size) if is_equivalence else divmod(place, 2 * size)
            found.append(combined("=" if is_equivalence else "and", both[second], both[left[first]]))
    return list(dict.fromkeys(found))


def chi_squared(tallies: Array, target: Target) -> Array:
    """Of each class against the rest, from the weight of each class among the rows where a descriptor holds."""
    shares = np.bincount(target.answers, target.weights, target.classes) / target.weights.sum()
    inside = tallies.sum(axis=0)
    scored = slice(1 if target.classes == 2 else None)
    share = shares[scored].reshape(-1, *[1] * inside.ndim).astype("f4")
    spread = abs(inside * (1 - inside / np.float32(target.weights.sum()))) + np.float32(1e-2)
    return np.asarray((tallies[scored] - share * inside) ** 2 / (spread * (share * (1 - share) + np.float32(1e-9))))


def _tallies(values: Array, target: Target) -> Array:
    return np.asarray(((target.answers == np.arange(target.classes)[:, None]) * target.weights).astype("f4") @ values.T)


def _handicap(costs: Array) -> Array:
    return np.asarray(1 + 0.02 * costs, dtype="f4")


def _handicaps(descriptors: Sequence[Descriptor]) -> Array:
    return _handicap(np.array([each.cost for each in descriptors]))
