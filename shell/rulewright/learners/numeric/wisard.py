"""Aleksander's WISARD: random tuples of bits address memories, and the memories vote."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from typing import ClassVar, NamedTuple

import numpy as np
from pydantic import Field

from rulewright.language import syntax as s
from rulewright.learners.auto.target import Target
from rulewright.learners.coding import fewest_rows
from rulewright.learners.numeric.descriptors import Bit
from rulewright.learners.numeric.encoding import Encoding
from rulewright.learners.numeric.grids import Side, Signature, cell, headings, sides_of
from rulewright.learners.numeric.learner import EncodedLearner, EncodedOptions
from rulewright.learners.numeric.verdicts import best_value, errors, own_and_rival, voting
from rulewright.learners.protocol import Options, Theory
from rulewright.learners.writing import number
from rulewright.tables.columns import Array

_MOST_ROWS = 4000
_MOST_ADDRESSES = 2000
_POINTS = 10
"""For an address at which all of very many rows agree."""
_PATIENCE = 6
_ALIKE = 0.15
_ADDRESS = 0.05
"""What one costs, in conditions. It is little, since an address is scored without the row that it votes on."""


class WisardOptions(EncodedOptions):
    tuple_size: int = Field(5, ge=1, le=12, description="Bits in an address. 2 is Bledsoe and Browning's method.")
    memories: int = Field(30, ge=1, le=200, description="The most memories to keep.")
    tuples: int = Field(150, ge=1, le=2000, description="How many random tuples to try.")
    bleach: int | None = Field(
        None, ge=1, description="Fewest rows for an address. By default it grows with the table."
    )


class Entry(NamedTuple):
    signature: Signature
    weights: Array
    counts: Array
    """For each class."""

    @property
    def lead(self) -> float:
        return float(np.diff(np.sort(self.weights)[-2:])[0])

    def votes_like(self, other: Entry) -> bool:
        shares = [each.lead / each.weights.sum() for each in (self, other)]
        return bool(self.weights.argmax() == other.weights.argmax() and abs(shares[0] - shares[1]) <= _ALIKE)


def _joined(entries: list[Entry], at: int, side: Side) -> Iterator[Entry]:
    """Join entries that differ only on one side."""

    def pooled(run: list[Entry], slots: frozenset[int] | None) -> Entry:
        signature = (*run[0].signature[:at], slots, *run[0].signature[at + 1 :])
        return Entry(signature, np.sum([e.weights for e in run], axis=0), np.sum([e.counts for e in run], axis=0))

    lines: defaultdict[Signature, list[Entry]] = defaultdict(list)
    for entry in entries:
        lines[*entry.signature[:at], *entry.signature[at + 1 :]].append(entry)
    filled = frozenset(np.flatnonzero(np.bincount(side.axis.codes)).tolist())
    for line in lines.values():
        sets = [entry.signature[at] or frozenset() for entry in line]
        if filled <= frozenset().union(*sets) and all(map(line[0].votes_like, line)):
            yield pooled(line, None)
            continue
        run, slots = line[:1], sets[0]
        for entry, own in zip(line[1:], sets[1:], strict=True):
            if run[0].votes_like(entry) and side.can_join(slots, own):
                run, slots = [*run, entry], slots | own
            else:
                yield pooled(run, slots)
                run, slots = [entry], own
        yield pooled(run, slots)


class Memory:
    """An address votes for its commonest class, the more strongly the further that is ahead of the next."""

    def __init__(self, sides: list[Side], rows: Array, target: Target, bleach: float) -> None:
        self.sides, self._target, self._bleach = sides, target, bleach
        places, shape = [side.places(rows) for side in sides], [len(side.levels) + 1 for side in sides]
        addresses, self._address_of = np.unique(np.ravel_multi_index(places, shape), return_inverse=True)
        self.levels = np.column_stack(np.unravel_index(addresses, shape))
        self._is_placed = (self.levels < np.array(shape) - 1).all(axis=1)
        self._tallies = target.tally(self._address_of, len(addresses))
        self.answers, self._seconds = np.argsort(-self._tallies, axis=1, kind="stable")[:, :2].T
        ranked = np.sort(self._tallies, axis=1)
        self._leads, self._sizes = ranked[:, -1] - ranked[:, -2], ranked.sum(axis=1)

    @cached_property
    def points(self) -> Array:
        return np.asarray(_points(self._leads, self._sizes) * (self._is_placed & (self._sizes >= self._bleach)))

    def entries(self) -> list[Entry]:
        """The addresses that vote. Neighbours that vote alike are written as one."""
        counts = replace(self._target, weights=np.ones(len(self._target))).tally(self._address_of, len(self.levels))
        entries = [
            Entry(
                tuple(side.levels[level] for side, level in zip(self.sides, self.levels[at], strict=True)),
                self._tallies[at],
                counts[at],
            )
            for at in np.flatnonzero(self.points).tolist()
        ]
        for at, side in reversed(list(enumerate(self.sides))):
            entries = list(_joined(entries, at, side))
        return entries

    def votes_without_each_row(self) -> tuple[Array, Array]:
        """For each row, the class and the points that it would get if it had not been seen."""
        own, weights, at = self._target.answers, self._target.weights, self._address_of
        first, second = self.answers[at], self._seconds[at]
        leads = self._leads[at] - weights * (own == first) + weights * (own == second)
        points = _points(abs(leads), self._sizes[at] - weights) * (self.points[at] > 0)
        return np.where(leads >= 0, first, second), points


def _points(leads: Array | float, sizes: Array) -> Array:
    return np.asarray(np.round(_POINTS * leads / (sizes + 1)))


class Wisard(EncodedLearner[WisardOptions]):
    summary: ClassVar[str] = "Many small look-up tables that vote. For pixels, and other columns that say little alone."
    options_model: ClassVar[type[Options]] = WisardOptions

    def fit(self, encoding: Encoding, random: np.random.Generator) -> Theory | None:
        options, (rows, sample) = self.options, encoding.target.sample(_MOST_ROWS, random)
        bleach = options.bleach or fewest_rows(encoding.examples, True)
        tuples = _draw_tuples(encoding, options.tuple_size, options.tuples, random)
        sampled = bleach * len(sample) / len(encoding.target)
        memories = [Memory(sides_of(bits, options.blanks), rows, sample, sampled) for bits in tuples]
        every = np.arange(len(encoding.target))
        kept = [
            Memory(each.sides, every, encoding.target, bleach) for each in _chosen(memories, sample, options.memories)
        ]
        tables = tuple(_table(encoding, each, at + 1) for at, each in enumerate(kept) if each.points.any())
        return replace(voting(encoding, []), tables=tables) if tables else None


def _draw_tuples(encoding: Encoding, size: int, count: int, random: np.random.Generator) -> list[list[Bit]]:
    """Any bit may be drawn, and one that says much by itself is drawn more often."""
    telling = encoding.bits()
    chances = dict.fromkeys(encoding.bits(evenly=True), 1.0) | {bit: 3 + gain**0.5 for bit, gain in telling.items()}
    bits = list(chances)
    keys = random.exponential(size=(count, len(bits))) / list(chances.values())
    drawn = np.unique(np.sort(keys.argsort(axis=1)[:, :size], axis=1), axis=0) if bits else np.zeros((0, 0))
    return [[bits[at] for at in each] for each in drawn.tolist()]


def _chosen(memories: list[Memory], target: Target, most: int) -> list[Memory]:
    """Add the memory that most widens the narrow wins, for as long as that pays."""
    if not memories:
        return []
    answers, points = (np.array(part) for part in zip(*map(Memory.votes_without_each_row, memories), strict=True))
    is_right, points, places = answers == target.answers, points.astype("f4"), np.arange(len(target))
    sizes, weights = np.array([np.count_nonzero(each.points) for each in memories]), target.weights.astype("f4")
    totals, cells = np.zeros((target.classes, len(target)), dtype="f4"), answers * len(target) + places
    helps, harms = points * is_right, points * ~is_right
    chosen, wrong, costs = list[int](), [target.guess_errors], [0.0]
    while len(chosen) < min(most, len(memories)) and sizes[chosen].sum() < _MOST_ADDRESSES:
        own, rival = own_and_rival(totals, target.answers)
        margins = own + helps - np.maximum(rival, totals.take(cells) * ~is_right + harms)
        losses = (
            1 - np.tanh(margins / np.float32(_POINTS * (len(chosen) + 1) ** 0.5 / 2))
        ) @ weights + _ADDRESS * sizes
        losses[chosen] = np.inf
        chosen.append(best := int(losses.argmin()))
        totals[answers[best], places] += points[best]
        wrong.append(errors(totals, target))
        costs.append(costs[-1] + 1 + _ADDRESS * sizes[best])
        if not wrong[-1] or len(chosen) - int(np.argmin(wrong)) >= _PATIENCE:
            break
    return [memories[at] for at in chosen[: best_value(wrong, costs, target)]]


def _table(encoding: Encoding, memory: Memory, place: int) -> s.Table:
    phrases, writer, entries, rows = encoding.phrases, encoding.writer, memory.entries(), []
    used = [at for at in range(len(memory.sides)) if any(entry.signature[at] for entry in entries)] or [0]
    for entry in entries:
        answer, points = int(entry.weights.argmax()), _points(entry.lead, entry.weights.sum()).item()
        cells = tuple(cell(memory.sides[at], entry.signature[at], phrases) for at in used)
        outcome = s.Outcome(writer.value(writer.target, encoding.values[answer]), weight=number(points))
        rows.append(
            s.Row(cells, (outcome,), s.Evidence(number(int(entry.counts[answer])), number(int(entry.counts.sum()))))
        )
    reads, subject = headings([memory.sides[at] for at in used], phrases), writer.name(writer.target)
    return s.Table(writer.new_name(f"memory_{place}"), reads, (subject,), tuple(rows))
