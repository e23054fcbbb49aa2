"""A table's columns as features, in the one way that all these learners see them."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property

import numpy as np

from rulewright.critic.examples import Examples
from rulewright.knowledge import types as t
from rulewright.learners.arithmetic import significant
from rulewright.learners.auto.axes import Axis, Category, Member, Scale, column_axes, most_telling
from rulewright.learners.auto.cuts import count_digits, telling_cuts
from rulewright.learners.auto.phrases import Phrases
from rulewright.learners.auto.target import Target, moments
from rulewright.learners.numeric.descriptors import Amount, Bit
from rulewright.learners.writing import round_between
from rulewright.tables.columns import Array

MOST_BITS = 300
_FEWEST_TELLING = 5
_EVEN_CUTS = 150
"""To be shared among the ordered columns."""
_BEYOND_CHANCE = 3.0
"""Nats that a set of values must save."""


class Encoding:
    def __init__(self, examples: Examples, blanks: bool) -> None:
        self.examples, self.blanks = examples, blanks
        values, answers = np.unique(examples.target.column.held, return_inverse=True)
        self.values = values.tolist()
        """Each class as the target's column holds it."""
        weights = np.ones(len(examples)) if examples.weights is None else examples.weights
        self.target = Target(answers, weights, len(values))
        features = most_telling(examples.features, self.target) if len(values) > 1 else []
        self.axes = [axis for feature in features for axis in column_axes(feature, self.target)]
        self.phrases = Phrases(examples, self.axes)
        self.writer = self.phrases.writer

    @cached_property
    def amounts(self) -> list[Amount]:
        """The numbers and dates that take more than two values."""
        amounts = []
        for axis in self.axes:
            if isinstance(axis, Scale) and axis.size > 2 and not isinstance(axis.feature.column.type, t.Choice):
                column = axis.feature.column
                mean, spread = moments(column.held[column.known].astype(float))
                is_date = isinstance(column.type, t.Date)
                typical = round(mean) if is_date else round_between(mean - spread / 5, mean + spread / 5)
                amounts.append(Amount(axis.feature, typical, significant(spread, 2)))
        return amounts

    @cached_property
    def signals(self) -> list[Amount | Bit]:
        """The amounts, and the tests that say something by themselves or that no amount can stand for."""
        return [*self.amounts, *self.bits()]

    def bits(self, evenly: bool = False) -> dict[Bit, float]:
        """Tests of the columns, each with the nats that it saves by itself."""
        return bits_of(self.axes, self.target, self.blanks, evenly)


def bits_of(axes: list[Axis], target: Target, blanks: bool, evenly: bool) -> dict[Bit, float]:
    """Thresholds lie where the classes change. With `evenly` there are more, which may matter only in company."""
    even = evenly * int(np.clip(_EVEN_CUTS // max(sum(axis.is_ordered for axis in axes), 1), 1, 15))
    gains: dict[Bit, float] = {}
    for axis in axes:
        tallies = target.tally(axis.codes, axis.size + 1)
        sets = list(
            _thresholds(axis, tallies, target, even) if isinstance(axis, Scale) else _sets(axis, tallies, target)
        )
        sets += [[axis.size]] * (blanks and not isinstance(axis, Member))
        filled, bits = frozenset(np.flatnonzero(tallies.any(axis=1)).tolist()), dict[frozenset[frozenset[int]], Bit]()
        for bit in (Bit.of(axis, slots) for slots in sets):
            if bit.yes & filled and bit.no & filled:
                bits.setdefault(frozenset([bit.yes & filled, filled - bit.yes]), bit)
        if bits:
            inside, total = np.array([tallies[sorted(bit.yes)].sum(axis=0) for bit in bits.values()]), tallies.sum(0)
            saved = target.fit(inside) + target.fit(total - inside) - target.fit(total)
            gains |= zip(bits.values(), np.maximum(saved, 0).tolist(), strict=True)
    best = set(sorted(gains, key=lambda bit: -gains[bit])[:MOST_BITS])
    return {bit: gain for bit, gain in gains.items() if bit in best}


def _thresholds(axis: Scale, tallies: Array, target: Target, even: int) -> Iterator[list[int]]:
    """A choice has no amount to stand between its thresholds, so it keeps them all, as does a two-valued number."""
    known = tallies[:-1]
    if axis.size < 2:
        return
    if isinstance(axis.feature.column.type, t.Choice) or axis.size <= max(even + 1, 2):
        cuts = set(range(axis.size - 1))
    else:
        digits = np.array([count_digits(cut) for cut in axis.cuts.tolist()])
        below = known.sum(axis=1).cumsum()
        spread = abs(below[:-1, None] / below[-1] - np.arange(1, even + 1) / (even + 1)).argmin(axis=0)
        cuts = {*telling_cuts(known, digits, target)[: max(_FEWEST_TELLING, target.classes)], *spread.tolist()}
    for cut in sorted(cuts):
        yield list(range(cut + 1, axis.size))


def _sets(axis: Axis, tallies: Array, target: Target) -> Iterator[list[int]]:
    """Each value or node of a tree, and for each class the values that lean to it most."""
    type_ = axis.feature.column.type if isinstance(axis, Category) else t.BOOLEAN
    if isinstance(type_, t.Choice):
        yield from (sorted(type_.under([slot]) if type_.parents else [slot]) for slot in range(axis.size))
    else:
        yield from ([1], [0])
    filled = np.flatnonzero(tallies[:-1].any(axis=1))
    if len(filled) > 3:
        shares = tallies[filled] / tallies[filled].sum(axis=1, keepdims=True)
        for answer in range(target.classes if target.classes > 2 else 1):
            order = filled[np.argsort(-shares[:, answer], kind="stable")]
            own = tallies[order, answer]
            gains = target.cut_gains(np.stack([own, tallies[order].sum(axis=1) - own], axis=1))
            if gains.max() > _BEYOND_CHANCE + len(filled) / 2:
                yield order[: gains.argmax() + 1].tolist()
