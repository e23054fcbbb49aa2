"""Aleksander's WISARD: random tuples of bits address memories, and the memories vote."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from typing import ClassVar

import numpy as np
from pydantic import Field

from rulewright.language import syntax as s
from rulewright.learners.auto.target import Target
from rulewright.learners.coding import fewest_rows
from rulewright.learners.numeric.descriptors import Bit
from rulewright.learners.numeric.encoding import Encoding
from rulewright.learners.numeric.grids import Side, cell, headings, sides_of
from rulewright.learners.numeric.learner import EncodedLearner, EncodedOptions
from rulewright.learners.numeric.memories import POINTS, Entry, Memory, points
from rulewright.learners.numeric.verdicts import best_value, errors, voting
from rulewright.learners.numeric.weighing import softmax
from rulewright.learners.protocol import Options, Theory
from rulewright.learners.writing import number

_MOST_ROWS = 4000
_MOST_VOTES = 2000
_SOFTNESS = 0.5 * POINTS
"""The lead in points at which one class is taken to be e times as likely as another."""
_PATIENCE = 6
_VOTE = 0.05
"""What one costs, in conditions. It is little, since an address is scored without the row that it votes on."""


class WisardOptions(EncodedOptions):
    tuple_size: int | None = Field(
        None, ge=1, le=12, description="Bits in an address. By default 5, or more for many classes."
    )
    memories: int = Field(30, ge=1, le=200, description="The most memories to keep.")
    tuples: int = Field(150, ge=1, le=1000, description="How many random tuples to try.")
    bleach: int | None = Field(
        None, ge=1, description="Fewest rows for an address. By default it grows with the table."
    )


class Wisard(EncodedLearner[WisardOptions]):
    summary: ClassVar[str] = "Many small look-up tables that vote. For pixels, and other columns that say little alone."
    options_model: ClassVar[type[Options]] = WisardOptions

    def fit(self, encoding: Encoding, random: np.random.Generator) -> Theory | None:
        options, (rows, sample) = self.options, encoding.target.sample(_MOST_ROWS, random)
        bleach = options.bleach or fewest_rows(encoding.examples, True)
        # A memory needs a few addresses for each class.
        size = options.tuple_size or max(5, sample.classes.bit_length() + 1)
        tuples = _draw_tuples(encoding, size, options.tuples, random)
        sampled = bleach * len(sample) / len(encoding.target)
        memories = [Memory(sides_of(bits, options.blanks), rows, sample, sampled) for bits in tuples]
        every = np.arange(len(encoding.target))
        kept = [
            Memory(each.sides, every, encoding.target, bleach) for each in _chosen(memories, sample, options.memories)
        ]
        tables = tuple(_table(encoding, *each, at) for at, each in enumerate(_without_repeats(kept), 1))
        return replace(voting(encoding, []), tables=tables) if tables else None


def _draw_tuples(encoding: Encoding, size: int, count: int, random: np.random.Generator) -> list[list[Bit]]:
    """Any bit may be drawn, and one that says much by itself is drawn more often."""
    telling = encoding.bits()
    chances = dict.fromkeys(encoding.bits(evenly=True), 1.0) | {bit: 3 + gain**0.5 for bit, gain in telling.items()}
    bits = list(chances)
    keys = random.exponential(size=(count, len(bits))) / list(chances.values())
    drawn = dict.fromkeys(tuple(sorted(each)) for each in keys.argsort(axis=1)[:, :size].tolist())
    return [[bits[at] for at in each] for each in drawn if each]


def _chosen(memories: list[Memory], target: Target, most: int) -> list[Memory]:
    """Add the memory that most widens the narrow wins, for as long as that pays."""
    if not memories:
        return []
    answers, given = (np.array(part) for part in zip(*map(Memory.votes_without_each_row, memories), strict=True))
    places, sizes = np.arange(len(target)), np.array([each.size for each in memories])
    cells, boosts = (answers * len(target) + places).astype(np.int32), np.expm1(given / np.float32(_SOFTNESS))
    own_boosts = 1 + (boosts * (answers == target.answers)).sum(axis=1)
    totals, weights = np.zeros((target.classes, len(target)), dtype="f4"), target.weights.astype("f4")
    chosen, wrong, costs = list[int](), [target.guess_errors], [0.0]
    while len(chosen) < min(most, len(memories)) and sizes[chosen].sum() < _MOST_VOTES:
        chances = softmax(totals / np.float32(_SOFTNESS))
        right = chances[target.answers, places] * own_boosts / (1 + (chances.take(cells) * boosts).sum(axis=1))
        losses = -np.log(right + 0.02) @ weights + _VOTE * sizes
        losses[chosen] = np.inf
        chosen.append(best := int(losses.argmin()))
        totals[answers[best], places] += given[best]
        wrong.append(errors(totals, target))
        costs.append(costs[-1] + 1 + _VOTE * sizes[best])
        if not wrong[-1] or len(chosen) - int(np.argmin(wrong)) >= _PATIENCE:
            break
    return [memories[at] for at in chosen[: best_value(wrong, costs, target)]]


def _without_repeats(memories: list[Memory]) -> Iterator[tuple[list[Side], dict[Entry, float]]]:
    """Each memory's entries, with their points. A vote that several memories make is written once, with the sum."""
    votes = [{_vote_of(memory, entry): entry for entry in memory.entries()} for memory in memories]
    unwritten: Counter[object] = Counter()
    for own in votes:
        unwritten.update({vote: points(entry.tally.lead, entry.tally.size).item() for vote, entry in own.items()})
    for memory, own in zip(memories, votes, strict=True):
        if entries := {entry: float(unwritten.pop(vote)) for vote, entry in own.items() if vote in unwritten}:
            yield memory.sides, entries


def _vote_of(memory: Memory, entry: Entry) -> object:
    tests = zip(memory.sides, entry.signature, strict=True)
    return entry.answer, frozenset((side.axis, slots) for side, slots in tests if slots)


def _table(encoding: Encoding, sides: list[Side], entries: dict[Entry, float], place: int) -> s.Table:
    phrases, writer, rows = encoding.phrases, encoding.writer, []
    used = [at for at in range(len(sides)) if any(entry.signature[at] for entry in entries)] or [0]
    for (signature, answer, tally), weight in entries.items():
        cells = tuple(cell(sides[at], signature[at], phrases) for at in used)
        outcome = s.Outcome(writer.value(writer.target, encoding.values[answer]), weight=number(weight))
        rows.append(s.Row(cells, (outcome,), s.Evidence(number(tally.right), number(tally.rows))))
    reads, subject = headings([sides[at] for at in used], phrases), writer.name(writer.target)
    return s.Table(writer.new_name(f"memory_{place}"), reads, (subject,), tuple(rows))
