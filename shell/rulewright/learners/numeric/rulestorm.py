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
    most_classes: ClassVar[int] = 50
    """Each class needs descriptors of its own, and weighing them costs the cube of the classes."""

    def fit(self, encoding: Encoding, random: np.random.Generator) -> Theory | None:
        rows, sample = encoding.target.sample(_MOST_ROWS, random)
        count = self.options.survivors or max(20, 2 * sample.classes)
        pool: list[Descriptor] = list(encoding.bits(evenly=True))
        if not pool:
            return None

        def compressed(descriptors: list[Descriptor], most: int = count) -> list[Descriptor]:
            values = matrix(descriptors, rows)
            gains = _alone(values, sample).T / _handicap(_costs(descriptors))[:, None]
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
    size, sides = len(pool), [*pool, *(each.opposite for each in pool)]
    values, costs = matrix(sides, rows), _costs(sides)
    new = np.r_[size - fresh : size, 2 * size - fresh : 2 * size]
    # The pairs are laid out in one line: every conjunction of a new side with a side, and then the equivalences.
    conjoined, equated = (
        np.meshgrid(new, range(2 * size), indexing="ij"),
        np.meshgrid(new[:fresh], range(size), indexing="ij"),
    )
    firsts, seconds = (np.append(one, other) for one, other in zip(conjoined, equated, strict=True))
    lengths = costs[firsts] + costs[seconds]
    allowed = np.flatnonzero((lengths <= _LONGEST) & (seconds % size < firsts % size))
    firsts, seconds, handicaps = firsts[allowed], seconds[allowed], _handicap(lengths[allowed])

    def weight_inside(among: Array) -> Array:
        """For each pair, the weight of those of these rows in which it holds."""
        part = values[:, among] * np.sqrt(target.weights[among], dtype="f4")
        both = part[new] @ part.T
        return np.asarray(np.append(both, both[:fresh, :size] + both[fresh:, size:])[allowed])

    inside, alone = weight_inside(np.arange(len(target))), _alone(values, target)
    by_chance, found = min(math.log(fresh * size + 1), len(target) / 8), []
    for answer, own in enumerate(alone):
        scores = chi_squared(weight_inside(np.flatnonzero(target.answers == answer)), inside, answer, target)
        passed = np.flatnonzero(scores > np.maximum(own[firsts], own[seconds]) + by_chance)
        for at in passed[np.argsort(-scores[passed] / handicaps[passed], kind="stable")[: count // len(alone) or 1]]:
            is_conjunction = allowed[at] < conjoined[0].size
            found.append(combined("and" if is_conjunction else "=", sides[seconds[at]], sides[firsts[at]]))
    return list(dict.fromkeys(found))


def chi_squared(of_class: Array, inside: Array, answer: int, target: Target) -> Array:
    """Of one class against the rest, from the weight of the rows where a descriptor holds, and that class's part."""
    whole = float(target.weights.sum())
    share = float(target.weights[target.answers == answer].sum()) / whole
    spread = abs(inside * (1 - inside / whole)) + 1e-2
    return np.asarray((of_class - share * inside) ** 2 / (spread * (share * (1 - share) + 1e-9)))


def _alone(values: Array, target: Target) -> Array:
    """The chi-squared of each descriptor, with a line for each class. Two classes share one."""
    tallies = ((target.answers == np.arange(target.classes)[:, None]) * target.weights).astype("f4") @ values.T
    answers, inside = range(1 if target.classes == 2 else target.classes), tallies.sum(axis=0)
    return np.array([chi_squared(tallies[answer], inside, answer, target) for answer in answers])


def _costs(descriptors: Sequence[Descriptor]) -> Array:
    return np.array([each.cost for each in descriptors])


def _handicap(costs: Array) -> Array:
    return np.asarray(1 + 0.02 * costs, dtype="f4")
