"""One of WISARD's memories: at each address, the classes that were seen there, and how strongly each is voted for."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from rulewright.learners.auto.target import Target
from rulewright.learners.numeric.grids import Side, Signature
from rulewright.tables.columns import Array

POINTS = 10
"""For an address at which all of very many rows agree."""
_MOST_VOTES = 3
_ALIKE = 0.15
_FEW_ROWS = 12


class Tally(NamedTuple):
    """Of one class at one address. The first two are weights, and the others count rows."""

    lead: float
    size: float
    right: float
    rows: float


class Entry(NamedTuple):
    signature: Signature
    answer: int
    tally: Tally

    def votes_like(self, other: Entry) -> bool:
        return abs(self.tally.lead / self.tally.size - other.tally.lead / other.tally.size) <= _ALIKE


def points(leads: Array | float, sizes: Array | float) -> Array:
    return np.asarray(np.round(POINTS * leads / (sizes + 1)))


class Memory:
    """An address votes for its few commonest classes, each by its lead over the first that gets no vote.

    It is bleached, and does not vote, if it has too few rows.
    """

    def __init__(self, sides: list[Side], rows: Array, target: Target, bleach: float) -> None:
        self.sides, self._target = sides, target
        places, shape = [side.places(rows) for side in sides], [len(side.levels) + 1 for side in sides]
        addresses, self._address_of = np.unique(np.ravel_multi_index(places, shape), return_inverse=True)
        self._levels = np.column_stack(np.unravel_index(addresses, shape))
        tallies = target.tally(self._address_of, len(addresses))
        self._answers = np.argsort(-tallies, axis=1, kind="stable")[:, : _MOST_VOTES + 1]
        self._ranked, self._sizes = np.take_along_axis(tallies, self._answers, 1), tallies.sum(axis=1)
        self._leads = self._ranked[:, :-1] - self._ranked[:, -1:]
        is_used = (self._levels < np.array(shape) - 1).all(axis=1) & (self._sizes >= bleach)
        self._votes = (points(self._leads, self._sizes[:, None]) > 0) & is_used[:, None]
        self.size = int(self._votes.sum())

    def votes_without_each_row(self) -> tuple[Array, Array]:
        """The classes and the points that each row would get if it had not been seen. There is a line for each vote."""
        # Someone who brings only a few rows wants them remembered.
        at, weights = self._address_of, self._target.weights * (len(self._target) >= _FEW_ROWS)
        answers = self._answers.T.take(at, axis=1)
        ranked = self._ranked.T.take(at, axis=1) - weights * (answers == self._target.answers)
        given = points(ranked - ranked.min(axis=0), self._sizes[at] - weights) * self._votes[:, 0].take(at)
        return answers, given.astype("f4")

    def entries(self) -> list[Entry]:
        """The votes. Those of neighbouring addresses that are alike become one."""
        counts = replace(self._target, weights=np.ones(len(self._target))).tally(self._address_of, len(self._sizes))
        entries = []
        for at, rank in np.argwhere(self._votes).tolist():
            signature = tuple(side.levels[level] for side, level in zip(self.sides, self._levels[at], strict=True))
            answer = int(self._answers[at, rank])
            tally = Tally(self._leads[at, rank], self._sizes[at], counts[at, answer], counts[at].sum())
            entries.append(Entry(signature, answer, tally))
        for at, side in reversed(list(enumerate(self.sides))):
            entries = list(_joined(entries, at, side))
        return sorted(entries, key=lambda entry: entry.answer)


def _joined(entries: list[Entry], at: int, side: Side) -> Iterator[Entry]:
    """Join entries that differ only on one side."""

    def pooled(run: list[Entry], slots: frozenset[int] | None) -> Entry:
        signature = (*run[0].signature[:at], slots, *run[0].signature[at + 1 :])
        return Entry(signature, run[0].answer, Tally(*np.sum([entry.tally for entry in run], axis=0).tolist()))

    lines: defaultdict[tuple[object, ...], list[Entry]] = defaultdict(list)
    for entry in entries:
        lines[entry.answer, entry.signature[:at], entry.signature[at + 1 :]].append(entry)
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
