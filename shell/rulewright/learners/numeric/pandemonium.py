"""Selfridge's Pandemonium: demons shriek for the classes, and the weak ones give way to offspring of the strong."""

from __future__ import annotations

from collections.abc import Iterator
from typing import ClassVar

import numpy as np
from pydantic import Field

from rulewright.learners.numeric.descriptors import (
    Amount,
    Bit,
    Compound,
    Descriptor,
    combined,
    first_best,
    matrix,
    unlike,
)
from rulewright.learners.numeric.encoding import Encoding
from rulewright.learners.numeric.learner import EncodedLearner, EncodedOptions
from rulewright.learners.numeric.scorecard import write_scorecard
from rulewright.learners.numeric.weighing import Weighing, climbed, pruned, weakened
from rulewright.learners.protocol import Options, Theory
from rulewright.tables.columns import Array

_MOST_ROWS = 10_000
_HEARD_ROWS = 2000
_LONGEST = 5
"""The most conditions in a demon."""
_PARENTS = 24
_PATIENCE = 2
_ALIKE = 0.7
_CONDITION_NATS = 2.0


class PandemoniumOptions(EncodedOptions):
    demons: int | None = Field(
        None, ge=1, le=200, description="How many survive. By default two for each class, from 20 to 60."
    )
    generations: int = Field(10, ge=0, le=1000, description="The most times that weak demons are replaced.")


class Pandemonium(EncodedLearner[PandemoniumOptions]):
    summary: ClassVar[str] = "A scorecard that breeds its own features. For columns that matter in combination."
    options_model: ClassVar[type[Options]] = PandemoniumOptions

    def fit(self, encoding: Encoding, random: np.random.Generator) -> Theory | None:
        rows, sample = encoding.target.sample(_MOST_ROWS, random)
        # Weighing the demons costs the square of their number for each class, so that number stops growing.
        size = self.options.demons or int(np.clip(2 * sample.classes, 20, 60))
        nursery = Nursery(list(encoding.bits(evenly=True)), rows, random)
        best = crowd = climbed(Weighing.empty(sample).widened(encoding.amounts, rows))
        failures = 0
        for generation in range(self.options.generations + 1):
            young = nursery.offspring(crowd, max(size, 10), breed=generation > 0)
            crowd = climbed(crowd.widened(young, rows))
            crowd = climbed(weakened(crowd, size), 1)
            best, failures = (crowd, 0) if _burden(crowd) < _burden(best) or not generation else (best, failures + 1)
            if failures == _PATIENCE:
                break
        return write_scorecard(encoding, pruned(best, climbed, size), "demon")


def _burden(crowd: Weighing) -> float:
    return crowd.loss + min(_CONDITION_NATS, len(crowd.target) / 100) * crowd.cost


def _is_too_long(demon: Descriptor) -> bool:
    """One test may list any number of values."""
    return isinstance(demon, Compound) and demon.cost > _LONGEST


class Nursery:
    """Makes demons, and keeps those that answer to what the crowd gets wrong."""

    def __init__(self, bits: list[Bit], rows: Array, random: np.random.Generator) -> None:
        self._simple: list[Descriptor] = [*bits, *(bit.opposite for bit in bits)]
        self._rows, self._random = rows, random
        self._values = matrix(self._simple, rows)

    def offspring(self, crowd: Weighing, count: int, breed: bool) -> list[Descriptor]:
        heard, residuals, doubts = self._hearing(crowd)
        living = [signal for signal in crowd.signals if not isinstance(signal, Amount)]
        young = list(self._simple)
        if breed and young:
            strangers = [young[at] for at in self._random.permutation(len(young))[:_PARENTS]]
            parents = [*living, *(each.opposite for each in living), *strangers]
            young += [mutant for demon in living for mutant in self._mutants(demon)]
            young += self._combinations(parents, heard, residuals, doubts)
        young = [each for each in dict.fromkeys(young) if each not in living and not _is_too_long(each)]
        values = matrix(young, self._rows[heard])
        # What the living already say is no news, so it is taken out of each newcomer's answers.
        known, doubt = crowd.inputs[:, heard], doubts.sum(axis=0)
        gram = (known * doubt) @ known.T
        ridge = np.diag(1 + 1e-4 * gram.diagonal())
        news = values - np.linalg.solve(gram + ridge, (known * doubt) @ values.T).T.astype("f4") @ known
        costs = np.array([each.cost for each in young])[:, None]
        gains = (news @ residuals.T) ** 2 / (news**2 @ doubts.T + 1) / (costs + 2)
        return [young[at] for at in unlike(gains, news * np.sqrt(doubt), count, _ALIKE)]

    def _hearing(self, crowd: Weighing) -> tuple[Array, Array, Array]:
        """A sample that has the rows in most doubt, with their residuals and curvatures scaled to stand for all."""
        residuals = crowd.residuals[: 1 if crowd.target.classes == 2 else None]
        need = abs(residuals).sum(axis=0) + 1e-4
        chance = np.minimum(_HEARD_ROWS * (need / need.sum() + 1 / len(need)) / 2 + (len(need) <= _HEARD_ROWS), 1)
        chance = chance.astype("f4")
        heard = np.flatnonzero(self._random.random(len(need)) < chance)
        return heard, residuals[:, heard] / chance[heard], crowd.doubts[: len(residuals), heard] / chance[heard]

    def _combinations(
        self, parents: list[Descriptor], heard: Array, residuals: Array, doubts: Array
    ) -> Iterator[Descriptor]:
        """Each parent is joined to the test that best tells apart the rows where the parent holds."""
        simple, within = self._values[: len(self._values) // 2, heard], matrix(parents, self._rows[heard])
        # Each parent is heard for one class, likelier to be one that is in doubt where it holds.
        answers = (within @ abs(residuals).T * self._random.random((len(parents), len(residuals)))).argmax(axis=1)
        pull, mass = residuals[answers] * within, doubts[answers] * within
        whole_pull, whole_mass = pull.sum(axis=1), mass.sum(axis=1) + 1
        pulls, masses = np.split(simple @ np.vstack([pull, mass]).T, 2, axis=1)
        gains = (pulls - masses * whole_pull / whole_mass) ** 2 / (abs(masses * (1 - masses / whole_mass)) + 1)
        for parent, own in zip(parents, gains.T, strict=True):
            mate = self._simple[first_best(own)]
            for each in (mate, mate.opposite):
                yield (child := combined("and", parent, each))
                yield child.opposite
            yield combined("or", parent, mate)
            yield combined("=", parent, mate)

    def _mutants(self, demon: Descriptor) -> Iterator[Descriptor]:
        """A threshold is moved, a value is added or taken away, or a part is lost."""
        if isinstance(demon, Compound):
            for at, part in enumerate(demon.parts):
                others = (*demon.parts[:at], *demon.parts[at + 1 :])
                rest = Compound(demon.connective, others) if len(others) > 1 else others[0]
                yield rest
                yield from (combined(demon.connective, rest, mutant) for mutant in self._mutants(part))
            return
        axis = demon.axis
        if axis.size in demon.yes | demon.no:
            return
        if axis.is_ordered:
            cut, is_above = (min(demon.yes), True) if 0 in demon.no else (min(demon.no), False)
            cuts = [cut + step for step in (-1, 1, int(self._random.integers(-4, 5))) if 0 < cut + step < axis.size]
            sets = [frozenset(range(at, axis.size) if is_above else range(at)) for at in cuts]
        else:
            sets = [demon.yes ^ {slot} for slot in self._random.permutation(axis.size)[:4].tolist()]
        yield from (bit for slots in sets if (bit := Bit.of(axis, slots)).yes and bit.no)
