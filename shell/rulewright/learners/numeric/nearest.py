"""Nearest-neighbour classification, with only as many stored rows as are needed."""

from __future__ import annotations

from typing import ClassVar

import numpy as np
from pydantic import Field

from rulewright.language import syntax as s
from rulewright.learners.arithmetic import call
from rulewright.learners.auto.lists import price
from rulewright.learners.auto.target import Target
from rulewright.learners.numeric.encoding import Encoding
from rulewright.learners.numeric.learner import EncodedLearner
from rulewright.learners.numeric.space import PLACES, Space, SpaceOptions, learn_space, with_definitions
from rulewright.learners.numeric.verdicts import Claim, best_value, decision_list
from rulewright.learners.protocol import Options, Theory
from rulewright.tables.columns import Array

_MOST_ROWS = 4000
_CANDIDATES = 400
_PATIENCE = 6
_SPREAD_ROWS = 1000
_ROWS_EACH = 10
_PROTOTYPE = 0.8
"""What one costs, in conditions."""


class NearestOptions(SpaceOptions):
    prototypes: int | None = Field(
        None, ge=2, le=1000, description="The most rows to store. By default 60, or more for many classes."
    )


class Nearest(EncodedLearner[NearestOptions]):
    summary: ClassVar[str] = "Gives the answer of the most similar of a few stored rows. For measurements."
    options_model: ClassVar[type[Options]] = NearestOptions

    def fit(self, encoding: Encoding, random: np.random.Generator) -> Theory | None:
        if not (space := learn_space(encoding, self.options.features, random)):
            return None
        rows, sample = encoding.target.sample(_MOST_ROWS, random)
        points = space.points(rows)
        stored = condensed(space, points, sample, self.options.prototypes or max(60, 2 * sample.classes), random)
        if len(set(sample.answers[stored].tolist())) < 2:
            return None
        space = _narrowed(space, points, sample, stored)
        return _write(encoding, space, rows[stored[np.argsort(sample.answers[stored], kind="stable")]])


def _as_stored(space: Space, points: Array) -> Array:
    return np.where(space.is_bit, np.round(points), np.round(points, PLACES))


def _wrong(distances: Array, answers: Array, target: Target) -> Array:
    """The weight of each row whose nearest prototype is of another class, and 0 for the others."""
    return np.asarray((answers[distances.argmin(axis=0)] != target.answers) * target.weights)


def condensed(space: Space, points: Array, target: Target, most: int, random: np.random.Generator) -> Array:
    """The rows to store. Each round draws candidates, more of them where answers are wrong, and chooses again."""
    stored, need = np.zeros(0, dtype=int), 1 / np.bincount(target.answers)[target.answers]
    for _ in range(2):
        keys = random.exponential(size=len(target)) / (need / need.sum() + 1 / len(need))
        candidates = np.concatenate([stored, np.setdiff1d(np.argsort(keys)[: max(_CANDIDATES, 2 * most)], stored)])
        distances = space.distances(_as_stored(space, points[candidates]), points).round(6).astype("f4")
        choice = _Choice(distances, target.answers[candidates], target)
        # Adding what helps most stalls where a class has several parts, and spreading out wastes prototypes where not.
        starts = [list(range(len(stored)))] if len(stored) else [[choice.first()], choice.spread(most)]
        chosen = choice.best([choice.thinned(choice.exchanged(choice.grown(start, most))) for start in starts])
        stored, need = candidates[chosen], choice.wrong(chosen) + 1e-9
    return stored


class _Choice:
    """Among candidates for prototypes, given each one's distance to every row."""

    def __init__(self, distances: Array, answers: Array, target: Target) -> None:
        self._distances, self._answers, self._target = distances, answers, target
        self._suits = answers[:, None] == target.answers
        # Of equally useful candidates the more central is taken, as it leaves more room for new cases.
        spread = (distances * self._suits).sum(axis=1) / self._suits.sum(axis=1)
        self._centrality = 0.1 / (1 + spread / (spread.mean() + 1e-9))

    def first(self) -> int:
        return int((self._suits @ self._target.weights + self._centrality).argmax())

    def spread(self, most: int) -> list[int]:
        """Candidates that bring every row near one of its own class, each in turn the one that does most for that."""
        target, chosen = self._target, list[int]()
        sample = slice(None, None, len(target) // _SPREAD_ROWS + 1)
        distances = np.where(self._suits[:, sample], self._distances[:, sample], 2 * self._distances.max() + 1)
        left, weights = distances.max(axis=0), target.weights[sample].astype("f4")
        while len(chosen) < min(most, len(target) // _ROWS_EACH + 1):
            if (gains := np.maximum(left - distances, 0) @ weights).max() <= 0:
                break
            chosen.append(int(gains.argmax()))
            left = np.minimum(left, distances[chosen[-1]])
        return chosen or [self.first()]

    def wrong(self, chosen: list[int]) -> Array:
        return _wrong(self._distances[chosen], self._answers[chosen], self._target)

    def _best_addition(self, chosen: list[int]) -> int:
        """A candidate takes the rows that it is nearer to. It wins those of its class, and loses any now right."""
        weights, is_nearer = self._target.weights, self._distances < self._distances[chosen].min(axis=0)
        won = (is_nearer & self._suits).astype("f4") @ weights.astype("f4")
        worths = won - is_nearer.astype("f4") @ (weights - self.wrong(chosen)).astype("f4") + self._centrality
        return int(np.where(is_nearer.any(axis=1), worths, -np.inf).argmax())

    def grown(self, chosen: list[int], most: int) -> list[int]:
        errors = [self.wrong(chosen).sum()]
        while len(chosen) < most and errors[-1] > 0 and (best := self._best_addition(chosen)) not in chosen:
            chosen = [*chosen, best]
            errors.append(self.wrong(chosen).sum())
            each = price(errors[-1] + len(chosen), len(self._target), self._target.classes) * _PROTOTYPE
            if len(errors) > _PATIENCE and errors[-_PATIENCE - 1] - errors[-1] < each * _PATIENCE:
                break
        return chosen

    def exchanged(self, chosen: list[int]) -> list[int]:
        """The early ones were chosen without the later, so each in turn is chosen again."""
        for _ in range(len(chosen) * (len(chosen) > 1)):
            rest = chosen[1:]
            rivals = [[*rest, at] for at in (self._best_addition(rest), chosen[0]) if at not in rest]
            chosen = min(rivals, key=lambda rival: self.wrong(rival).sum())
        return chosen

    def thinned(self, chosen: list[int]) -> list[int]:
        """Drop the least missed, again and again, and keep the number that is the best value."""
        versions, target = [chosen], self._target
        while len(chosen) > 1:
            distances, answers = self._distances[chosen], self._answers[chosen]
            firsts = distances.argmin(axis=0)
            distances[firsts, np.arange(len(target))] = np.inf
            losses = np.bincount(firsts, _wrong(distances, answers, target) - self.wrong(chosen), len(chosen))
            chosen = [each for at, each in enumerate(chosen) if at != losses.argmin()]
            versions.append(chosen)
        return self.best(versions)

    def best(self, versions: list[list[int]]) -> list[int]:
        errors = [self.wrong(each).sum() for each in versions]
        return versions[best_value(errors, [_PROTOTYPE * len(each) for each in versions], self._target)]


def _narrowed(space: Space, points: Array, target: Target, stored: Array) -> Space:
    """Without the dimensions that these prototypes do as well without."""

    def errors(kept: Array) -> float:
        part = space.only(kept)
        distances = part.distances(_as_stored(part, points[stored][:, kept]), points[:, kept]).round(6)
        return float(_wrong(distances, target.answers[stored], target).sum())

    kept = np.arange(len(space.dimensions))
    least = errors(kept)
    for at in np.argsort(space.weights, kind="stable"):
        if len(kept) > 1 and (without := errors(kept[kept != at])) <= least * 1.02:
            kept, least = kept[kept != at], min(least, without)
    return space.only(kept)


def _write(encoding: Encoding, space: Space, stored: Array) -> Theory:
    points, writer = space.points(), encoding.writer
    centres = _as_stored(space, points[stored])
    nearest = space.distances(centres, points).round(6).argmin(axis=0)
    names, lets = space.definitions(encoding)
    least = writer.new_name("least_distance")
    claims, distances = [], list[s.Let]()
    for at in np.unique(nearest).tolist():
        name = writer.new_name(f"from_prototype_{len(distances) + 1}")
        distances.append(s.Let(name, space.phrase(centres[at], names)))
        row = stored[at] if encoding.examples.rows is None else encoding.examples.rows[stored[at]]
        answer, because = int(encoding.target.answers[stored[at]]), f"it is most like row {row + 1:,} of the table"
        claims.append(Claim(s.Comparison(name, "<=", least), nearest == at, answer, because))
    lets += [*distances, s.Let(least, call("min", *(let.name for let in distances)))]
    return with_definitions(decision_list(encoding, claims), lets)
