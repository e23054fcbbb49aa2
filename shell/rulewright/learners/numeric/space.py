"""Distance between rows: which features are its dimensions, how much each counts, and how it is written."""

from __future__ import annotations

import re
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from pydantic import Field

from rulewright.knowledge import types as t
from rulewright.language import syntax as s
from rulewright.language.printer import render
from rulewright.learners.arithmetic import plus, product, significant, total
from rulewright.learners.auto.axes import Category
from rulewright.learners.auto.target import Target
from rulewright.learners.numeric.adam import Adam
from rulewright.learners.numeric.descriptors import EVERY, Amount, Bit, Rows
from rulewright.learners.numeric.encoding import Encoding
from rulewright.learners.numeric.learner import EncodedOptions
from rulewright.learners.numeric.weighing import softmax
from rulewright.learners.protocol import Theory
from rulewright.learners.writing import number
from rulewright.tables.columns import Array

PLACES = 2
_STEPS = 30
_ASKING, _ANSWERING = 64, 256
"""How many rows look for their neighbours in a step, and among how many."""
_UPKEEP = 0.002
"""The nats a row that a unit of weight must save."""
_SLIGHT = 0.02
"""The share of the greatest dimension's spread below which one is dropped."""
_WORDS = {">=": "from", "<=": "to", "<>": "not", "<": "under", ">": "over"}


class SpaceOptions(EncodedOptions):
    features: int | None = Field(
        None, ge=1, description="The most dimensions. By default 12, or more for many classes."
    )


@dataclass(frozen=True)
class Dimension:
    """A blank is put at the typical value. For a bit, that is the share of the rows in which it holds."""

    signal: Amount | Bit

    @cached_property
    def _blank(self) -> float:
        """Where a blank is put, if the signal does not place it by itself."""
        bit = self.signal
        if isinstance(bit, Amount) or bit.axis.size in bit.yes or _is_tree(bit):
            return 0
        return round(float(bit.values()[bit.axis.codes < bit.axis.size].mean()), PLACES)

    def values(self, rows: Rows) -> Array:
        bit = self.signal
        if isinstance(bit, Amount):
            return bit.values(rows)
        return np.where(bit.values(rows), 1, (bit.axis.codes[rows] == bit.axis.size) * self._blank)

    def definition(self, encoding: Encoding) -> tuple[s.Name, list[s.Statement]]:
        """It is never unknown, so that a distance can always be worked out."""
        signal, writer = self.signal, encoding.writer
        if isinstance(signal, Amount):
            stem, subject = f"{signal.feature.name} scaled", writer.name(signal.feature, in_selector=True)
            known: s.Node = s.Arithmetic((signal.offset(writer), number(signal.spread)), ("/",))
        else:
            test = signal.phrase(encoding.phrases)
            assert isinstance(test, s.Selector) and isinstance(test.subject, s.Name)
            stem = re.sub("[<>]=?>?", lambda sign: f" {_WORDS[sign[0]]} ", render(test).replace("..<", " to "))
            subject, known = test.subject, test
            stem = f"{subject.text} in set" if len(test.items) > 2 else stem
        name = writer.new_name(_slug(stem))
        if isinstance(signal, Bit) and signal.axis.size in signal.yes:
            return name, [s.Let(name, known)]
        if isinstance(signal, Bit) and _is_tree(signal):
            # No selector picks out a value that is too general to place, but a skipped rule leaves this false.
            declared = s.Concluded(name, s.PlainType(s.Name("boolean")), goal=False, skip=True)
            return name, [declared, s.Rule(writer.new_name(f"is_{name.text}"), known, (s.Conclusion(name),))]
        return name, [s.Let(name, s.Conditional(s.Selector(subject, "=", (s.Unknown(),)), number(self._blank), known))]


def _is_tree(bit: Bit) -> bool:
    return isinstance(bit.axis, Category) and t.is_tree(bit.axis.feature.column.type)


def with_definitions(theory: Theory, definitions: list[s.Statement]) -> Theory:
    lets = tuple(each for each in definitions if isinstance(each, s.Let))
    return replace(theory, lets=lets, statements=tuple(each for each in definitions if not isinstance(each, s.Let)))


def _slug(words: str) -> str:
    return re.sub(r"[\W_]+", "_", words.casefold()).strip("_")[:48] or "feature"


@dataclass(frozen=True)
class Space:
    """A distance is a weighted sum of squared differences. A bit is 0 or 1, so its part needs no square."""

    dimensions: tuple[Dimension, ...]
    weights: Array

    @cached_property
    def is_bit(self) -> Array:
        return np.array([isinstance(each.signal, Bit) for each in self.dimensions], dtype=bool)

    def only(self, kept: Array) -> Space:
        return Space(tuple(self.dimensions[at] for at in kept.tolist()), self.weights[kept])

    def points(self, rows: Rows = EVERY) -> Array:
        return np.column_stack([each.values(rows) for each in self.dimensions]).astype(float)

    def distances(self, centres: Array, points: Array) -> Array:
        """A line for each centre. They are just what `phrase` works out."""
        amounts, slopes = self.weights * ~self.is_bit, self._slopes(centres)
        own = centres**2 @ amounts - np.minimum(slopes, 0).sum(axis=1)
        return np.asarray((slopes - 2 * centres * amounts) @ points.T + own[:, None] + points**2 @ amounts)

    def _slopes(self, centres: Array) -> Array:
        """How much farther from each centre a row is for having each bit."""
        return np.asarray(np.round(self.weights * (1 - 2 * centres), PLACES) * self.is_bit)

    def definitions(self, encoding: Encoding) -> tuple[list[s.Name], list[s.Statement]]:
        names, parts = zip(*(each.definition(encoding) for each in self.dimensions), strict=True)
        return list(names), [statement for part in parts for statement in part]

    def phrase(self, centre: Array, names: list[s.Name]) -> s.Node:
        terms = []
        places = zip(names, self.is_bit, self.weights.tolist(), centre.tolist(), self._slopes(centre), strict=True)
        for name, is_bit, weight, place, slope in places:
            if not is_bit:
                terms.append(product(number(weight), plus(name, -place), plus(name, -place)))
            elif slope:
                differs = name if slope > 0 else s.Arithmetic((number(1), name), ("-",))
                terms.append(product(number(abs(float(slope))), differs))
        return total(*terms)


def learn_space(encoding: Encoding, most: int | None, random: np.random.Generator) -> Space | None:
    """Weigh the features so that a row's neighbours tend to be of its class, and drop those that count for little.

    This is neighbourhood components analysis, with one weight for each feature.
    """
    dimensions = tuple(map(Dimension, encoding.signals))
    if not dimensions:
        return None
    rows, sample = encoding.target.sample(10_000, random)
    space = Space(dimensions, np.ones(len(dimensions)))
    points = space.points(rows).astype("f4")
    variances = points.var(axis=0) + 1e-3
    space = replace(space, weights=np.sqrt(variances.mean() / variances) * 3 / variances.sum())
    most = most or int(np.clip(sample.classes + 4, 12, 40))
    for limit in (4 * most, 2 * most, most):
        space = replace(space, weights=_reweighed(space.weights.astype("f4"), points, sample, random))
        spreads = space.weights * np.sqrt(points.var(axis=0))
        best = np.argsort(-spreads, kind="stable")[:limit]
        kept = np.sort(best[spreads[best] >= _SLIGHT * spreads.max()])
        space, points = space.only(kept), points[:, kept]
    weights = space.weights / space.weights.max() * 10
    return replace(space, weights=np.array([max(round(significant(each, 2), 1), 0.1) for each in weights.tolist()]))


def _reweighed(weights: Array, points: Array, target: Target, random: np.random.Generator) -> Array:
    logs, shares = np.log(weights), target.weights.astype("f4")
    adam, upkeep = Adam(logs), _UPKEEP + 0.5 / len(target)
    for _ in range(_STEPS):
        others = random.choice(len(target), min(len(target), _ANSWERING), replace=False)
        asking, weights = others[:_ASKING], np.exp(logs)
        far, near = points[others], points[asking]
        closeness = 2 * (far * weights) @ near.T + (np.log(shares[others]) - far**2 @ weights)[:, None]
        np.fill_diagonal(closeness, -np.inf)
        chances = softmax(closeness)
        friends = chances * (target.answers[others, None] == target.answers[asking])
        right = friends.sum(axis=0)
        pulls = (friends - chances * right) * (shares[asking] / (right + 0.1) / len(asking))
        slope = 2 * ((pulls.T @ far) * near).sum(axis=0) - pulls.sum(axis=1) @ far**2
        # The upkeep is of the root of a weight, so that one heavy dimension is cheaper than several light ones.
        logs = np.minimum(logs + 0.15 * adam.step(slope * weights - upkeep * np.sqrt(weights)), 5)
    return np.asarray(np.exp(logs), dtype=float)
