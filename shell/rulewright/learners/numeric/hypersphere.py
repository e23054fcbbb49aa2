"""Batchelor's hypersphere classifier: locates that move, grow, shrink, multiply and are pruned.

The spheres form a list. A row belongs to the first that holds it, so a small sphere can make a hole in a large one.
"""

from __future__ import annotations

from dataclasses import replace
from typing import ClassVar, NamedTuple

import numpy as np
from pydantic import Field

from rulewright.errors import counted
from rulewright.language import syntax as s
from rulewright.learners.auto.lists import price
from rulewright.learners.auto.target import Target
from rulewright.learners.numeric.encoding import Encoding
from rulewright.learners.numeric.learner import EncodedLearner
from rulewright.learners.numeric.space import PLACES, Space, SpaceOptions, learn_space, with_definitions
from rulewright.learners.numeric.verdicts import Claim, best_value, decision_list
from rulewright.learners.protocol import Options, Theory
from rulewright.learners.writing import number, round_between
from rulewright.tables.columns import Array

_MOST_ROWS = 3000
_MOST_LOCATES = 40
_SKINS = (0.3, 0.12, 0.05)
"""How near the surface a row must be to move it, round by round, as a share of the spread of the distances."""
_MOVES = 6
_CLASSES_TRIED = 3
_LOCATE = 2.5
"""What one costs, in conditions."""


class HypersphereOptions(SpaceOptions):
    locates: int | None = Field(
        None, ge=1, le=200, description="The most spheres. By default rows / (10 (dimensions + 1)), up to 40."
    )


class Locate(NamedTuple):
    centre: Array
    reach: float
    """The distance below which a row is inside."""
    answer: int
    holds: Array


class Hypersphere(EncodedLearner[HypersphereOptions]):
    summary: ClassVar[str] = "Wraps each class in a few spheres. For measurements that form clumps or rings."
    options_model: ClassVar[type[Options]] = HypersphereOptions

    def fit(self, encoding: Encoding, random: np.random.Generator) -> Theory | None:
        if not (space := learn_space(encoding, self.options.features, random)):
            return None
        rows, sample = encoding.target.sample(_MOST_ROWS, random)
        most = self.options.locates or most_locates(len(encoding.target), len(space.dimensions), sample.classes)
        # It matters which class is left outside, and only trying will tell.
        commonest = np.argsort(-np.bincount(sample.answers, sample.weights), kind="stable").tolist()
        trials = [Trainer(space, space.points(rows), sample, outside, random) for outside in commonest[:2]]
        found = [trial.learn(most) for trial in trials[: 2 if sample.classes <= _CLASSES_TRIED else 1]]
        best = best_value(list(map(Trainer.errors, trials, found)), [_LOCATE * len(each) for each in found], sample)
        if not found[best]:
            return None
        is_held_back = len(found[best]) == most and trials[best].errors(found[best]) and not self.options.locates
        note = f"A table of this size is allowed {counted(most, 'sphere')}, and more may fit it better: see --locates."
        return replace(_write(encoding, space, found[best], commonest[best]), notes=(note,) * bool(is_held_back))


def most_locates(rows: int, dimensions: int, classes: int) -> int:
    """Batchelor's limit, unless that would leave a class with no sphere."""
    return max(min(rows // (10 * (dimensions + 1)), _MOST_LOCATES), classes - 1)


class Trainer:
    def __init__(self, space: Space, points: Array, target: Target, outside: int, random: np.random.Generator) -> None:
        self._space, self._points, self._target, self._outside, self._random = space, points, target, outside, random
        # A locate that faces a flat boundary would recede for ever, so it is kept within sight of the rows.
        self._bounds = points.min(axis=0) - np.ptp(points, axis=0), points.max(axis=0) + np.ptp(points, axis=0)

    def learn(self, most: int) -> list[Locate]:
        locates: list[Locate] = []
        failures = 0
        while len(locates) < most and failures < 2 and (errors := self.errors(locates)):
            rival = min(self._additions(locates), key=self.errors)
            each = price(errors + _LOCATE * len(locates), len(self._target), self._target.classes)
            failures = 0 if errors - self.errors(rival) > each * _LOCATE else failures + 1
            locates = rival if self.errors(rival) < errors else locates
        return self._pruned(self._settled(self._pruned(self._settled(locates))))

    def _answers(self, locates: list[Locate]) -> Array:
        answers = np.full(len(self._target), self._outside)
        for locate in reversed(locates):
            np.putmask(answers, locate.holds, locate.answer)
        return answers

    def errors(self, locates: list[Locate]) -> float:
        return float(self._target.weights @ (self._answers(locates) != self._target.answers))

    def _gains(self, before: list[Locate], after: list[Locate], answer: int) -> Array:
        """For a sphere between these, what it is worth to have each row inside."""
        target, is_taken = self._target, np.any([each.holds for each in before], axis=0)
        change = (target.answers == answer).astype(float) - (target.answers == self._answers(after))
        return np.asarray(target.weights * change * ~is_taken)

    def _additions(self, locates: list[Locate]) -> list[list[Locate]]:
        """A new locate starts at the centroid of a class's wrong rows, or splits off from them at one such row."""
        target, starts = self._target, []
        wrong = target.weights * (self._answers(locates) != target.answers)
        by_class = np.bincount(target.answers, wrong, target.classes)
        answers = [each for each in np.argsort(-by_class, kind="stable")[:_CLASSES_TRIED].tolist() if by_class[each]]
        for answer in answers:
            shares = wrong * (target.answers == answer) / by_class[answer]
            seeds = self._points[self._random.choice(len(shares), 6 // len(answers), p=shares)]
            places = [
                0,
                len(locates) * (answer != self._outside),
                *self._random.integers(0, len(locates) + 1, len(seeds)),
            ]
            centres = [shares @ self._points] * 2 + list(seeds)
            starts += [(int(place), answer, centre) for place, centre in zip(places, centres, strict=True)]
        gains = np.array([self._gains(locates[:at], locates[at:], answer) for at, answer, _ in starts])
        found = self._trained(np.array([start[2] for start in starts]), gains, [start[1] for start in starts])
        return [[*locates[:at], new, *locates[at:]] for (at, _, _), new in zip(starts, found, strict=True)]

    def _settled(self, locates: list[Locate]) -> list[Locate]:
        """Each is trained again, in the company of all the others."""
        for at, old in enumerate(locates):
            before, after = locates[:at], locates[at + 1 :]
            new = self._trained(old.centre[None], self._gains(before, after, old.answer)[None], [old.answer])
            locates = [*before, *new, *after]
        return locates

    def _pruned(self, locates: list[Locate]) -> list[Locate]:
        versions = [locates]
        while locates:
            at = int(self._losses(locates).argmin())
            locates = [*locates[:at], *locates[at + 1 :]]
            versions.append(locates)
        costs = [_LOCATE * len(each) for each in versions]
        return versions[best_value(list(map(self.errors, versions)), costs, self._target)]

    def _losses(self, locates: list[Locate]) -> Array:
        """The errors that each saves. Without it, its rows would go to the next sphere that holds them."""
        target, every = self._target, np.ones(len(self._target), dtype=bool)
        holds = np.array([*(each.holds for each in locates), every, every])
        answers = np.array([*(each.answer for each in locates), self._outside, self._outside])
        firsts = holds.argmax(axis=0)
        holds[firsts, np.arange(len(target))] = False
        now, instead = (target.weights * (answers[own] != target.answers) for own in (firsts, holds.argmax(axis=0)))
        return np.bincount(firsts, instead - now, len(holds))[: len(locates)]

    def _trained(self, centres: Array, gains: Array, answers: list[int]) -> list[Locate]:
        """Several locates at once, each with its own gains. Each ends where it did best."""
        best, worths = list[Locate](), np.full(len(centres), -np.inf)
        for skin in (*_SKINS, 0):
            centres = centres.round(PLACES)
            distances = self._space.distances(centres, self._points).round(6)
            reaches, reached = _best_reaches(distances, gains)
            found = map(Locate, centres, reaches, answers, distances < np.array(reaches)[:, None])
            best = [new if reached[at] >= worths[at] else best[at] for at, new in enumerate(found)]
            worths = np.maximum(worths, reached)
            if skin:
                centres = self._corrected(centres, distances - np.array(reaches)[:, None], gains, skin)
        return best

    def _corrected(self, centres: Array, heights: Array, gains: Array, skin: float) -> Array:
        """Error correction. A wanted row near the surface draws the locate nearer and swells it; others do the reverse.

        `heights` says how far outside each sphere each row is.
        """
        weights = self._space.weights
        points, gains = self._points.astype("f4"), gains.astype("f4")
        depths = skin * heights.std(axis=1, keepdims=True) + 1e-6
        heights, spread = (heights / depths).astype("f4"), float(weights @ points.var(axis=0)) + 1e-9
        for _ in range(_MOVES):
            forces = gains / (1 + heights**2) ** 2
            heard = abs(forces) / (abs(forces).sum(axis=1, keepdims=True) + 1e-20)
            forces = np.copysign(heard, forces)
            surface, swelling = heard @ points, forces.sum(axis=1, keepdims=True)
            pulls = forces @ points - swelling * surface
            moves = pulls * depths / np.sqrt(spread * (pulls**2 @ weights)[:, None] + 1e-3 * spread**2)
            moves = np.clip(centres + moves, *self._bounds) - centres
            centres, tilts = centres + moves, (2 * moves * weights / depths).astype("f4")
            heights -= tilts @ points.T - (tilts * surface).sum(axis=1, keepdims=True) + swelling
        return centres


def _best_reaches(distances: Array, gains: Array) -> tuple[list[float], Array]:
    """For each line, a round distance below which the gains add up to most, and that sum."""
    order = distances.argsort(axis=1, kind="stable")
    ranked, sums = np.take_along_axis(distances, order, 1), np.take_along_axis(gains, order, 1).cumsum(axis=1)
    beyond = np.hstack([ranked[:, 1:], 2 * ranked[:, -1:] + 1])
    sums[beyond - ranked < 1e-4] = -np.inf
    worths, reaches = sums.max(axis=1), []
    for inner, outer, own, worth in zip(ranked, beyond, sums, worths, strict=True):
        # Of equally good ones, the middle one.
        equals = np.flatnonzero(own >= worth - 1e-9)
        low, high = (float(ends[equals[len(equals) // 2]]) for ends in (inner, outer))
        reaches.append(round_between(low + (high - low) / 4, high - (high - low) / 4))
    return reaches, worths


def _write(encoding: Encoding, space: Space, locates: list[Locate], outside: int) -> Theory:
    (names, lets), claims = space.definitions(encoding), list[Claim]()
    distances = space.distances(np.array([each.centre for each in locates]), space.points()).round(6)
    for (centre, reach, answer, _), own in zip(locates, distances, strict=True):
        name = encoding.writer.new_name(f"from_locate_{len(claims) + 1}")
        lets.append(s.Let(name, space.phrase(centre, names)))
        claims.append(Claim(s.Comparison(name, "<", number(reach)), own < reach, answer))
    return with_definitions(decision_list(encoding, claims, outside), lets)
