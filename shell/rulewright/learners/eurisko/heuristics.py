"""Heuristics, the worth that experience gives them, and the ways in which one is varied into another."""

from __future__ import annotations

import math
import random
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from rulewright.learners.eurisko.exercises import Exercise
from rulewright.learners.refine.agenda import SIGNS, Job, jobs
from rulewright.learners.refine.changes import Reviser
from rulewright.learners.refine.families import Family
from rulewright.learners.refine.lengths import Errors
from rulewright.learners.refine.proposals import Proposer
from rulewright.tables.columns import Array

MOST_WORTH = 1000
_NEAR_BEST = 0.9
"""A job succeeds if its edit saves this share of what the best one does."""
_DOUBT = 2.0
"""The imagined tries at the usual rate of success, which a heuristic's record begins with."""


class Limit(NamedTuple):
    sign: int
    is_lower: bool
    value: float


class Heuristic(NamedTuple):
    families: frozenset[Family]
    limits: tuple[Limit, ...] = ()

    @property
    def length(self) -> float:
        """In bits. Operators are named, or else the few that are left out."""
        return 2 + 2 * min(len(self.families), len(Family) - len(self.families)) + 3 * len(self.limits)

    def limited(self, limit: Limit) -> Heuristic:
        return self._replace(limits=tuple(sorted([*(own for own in self.limits if own[:2] != limit[:2]), limit])))


class Record(NamedTuple):
    heuristic: Heuristic
    successes: int
    tries: int
    rate: float


class Experience:
    """Every job of every exercise, with whether it succeeded."""

    def __init__(self, exercises: Sequence[Exercise]) -> None:
        tried = [pair for exercise in exercises for pair in _attempted(exercise)]
        self.families = np.array([job.family.value for job, _ in tried])
        self.signs = np.array([job.signs for job, _ in tried], float).reshape(-1, len(SIGNS))
        self.succeeded = np.array([success for _, success in tried], bool)
        self.usual = (float(self.succeeded.sum()) + 1) / (len(tried) + 2)
        self._matches: dict[Heuristic, Array] = {}

    def matches(self, heuristic: Heuristic) -> Array:
        if heuristic not in self._matches:
            found = np.isin(self.families, [family.value for family in heuristic.families])
            for sign, is_lower, value in heuristic.limits:
                found &= self.signs[:, sign] >= value if is_lower else self.signs[:, sign] <= value
            self._matches[heuristic] = found
        return self._matches[heuristic]

    def records(self, heuristics: Sequence[Heuristic]) -> list[Record]:
        """The most successful first. A job counts only for the first that speaks for it. The last has the rest."""
        waiting = np.array([self.matches(each) for each in heuristics]).reshape(len(heuristics), len(self.signs))
        found, left = [], np.ones(len(self.signs), bool)
        while waiting.any():
            tries, successes = waiting.sum(axis=1), waiting[:, self.succeeded].sum(axis=1)
            best = int(np.where(tries, self._rate(successes, tries), -1).argmax())
            found.append(self._record(heuristics[best], waiting[best]))
            left &= ~waiting[best]
            waiting = waiting & left
        return [*found, self._record(Heuristic(frozenset(Family)), left)]

    def _record(self, heuristic: Heuristic, rows: Array) -> Record:
        successes, tries = int((rows & self.succeeded).sum()), int(rows.sum())
        return Record(heuristic, successes, tries, float(self._rate(successes, tries)))

    def _rate(self, successes: Array | int, tries: Array | int) -> Array | float:
        return (successes + _DOUBT * self.usual) / (tries + _DOUBT)


def _attempted(exercise: Exercise) -> list[tuple[Job, bool]]:
    """Nothing is learned from an exercise in which no edit pays."""
    bench = exercise.bench()
    errors = Errors(bench.rows, len(np.unique(exercise.sample.answers.held)))
    proposer = Proposer(bench, Reviser(exercise.program), errors, {}, True)
    with np.errstate(all="ignore"):
        merits = [(job, max((each.merit for each in job.look(proposer)), default=0.0)) for job in jobs(proposer)]
    best = max((merit for _, merit in merits), default=0.0)
    return [(job, merit >= _NEAR_BEST * best) for job, merit in merits] if best > 0 else []


def surprise(records: Sequence[Record]) -> float:
    """The bits that it takes to state the heuristics, and then which jobs succeeded."""
    outcomes = sum(-r.successes * np.log2(r.rate) - (r.tries - r.successes) * np.log2(1 - r.rate) for r in records)
    return float(outcomes) + sum(record.heuristic.length for record in records)


# ---- Variation. Each takes a heuristic, and the signs of a job that succeeded.


def specialised(heuristic: Heuristic, signs: Array, chance: random.Random) -> Heuristic:
    sign, is_lower = chance.randrange(len(signs)), chance.random() < 0.7
    return heuristic.limited(_limit(sign, is_lower, signs))


def generalised(heuristic: Heuristic, signs: Array, chance: random.Random) -> Heuristic:
    dropped = chance.choice(heuristic.limits) if heuristic.limits else None
    return heuristic._replace(limits=tuple(limit for limit in heuristic.limits if limit != dropped))


def shifted(heuristic: Heuristic, signs: Array, chance: random.Random) -> Heuristic:
    return heuristic.limited(_limit(*chance.choice(heuristic.limits)[:2], signs)) if heuristic.limits else heuristic


def by_analogy(heuristic: Heuristic, signs: Array, chance: random.Random) -> Heuristic:
    """What holds for one operator may hold for another, or may not."""
    return heuristic._replace(families=heuristic.families ^ {chance.choice(list(Family))} or heuristic.families)


def in_general(heuristic: Heuristic, signs: Array, chance: random.Random) -> Heuristic:
    """What holds for one operator may hold for all."""
    return specialised(heuristic._replace(families=frozenset(Family)), signs, chance)


def _limit(sign: int, is_lower: bool, signs: Array) -> Limit:
    """A round one that lets these signs pass."""
    step = 1 if list(SIGNS)[sign] in ("rank", "blame") else 0.05
    steps = math.floor(signs[sign] / step) if is_lower else math.ceil(signs[sign] / step)
    return Limit(sign, is_lower, round(float(steps * step), 2))


VARIATIONS: tuple[Callable[[Heuristic, Array, random.Random], Heuristic], ...] = (
    specialised,
    generalised,
    shifted,
    by_analogy,
    in_general,
)
