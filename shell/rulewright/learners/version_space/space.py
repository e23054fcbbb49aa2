"""The version space of one concept: all the conjunctions that cover its examples and no others."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import islice

import numpy as np

from rulewright.critic.examples import Feature
from rulewright.errors import LearnerError, Problem
from rulewright.knowledge.types import is_ordered, is_tree
from rulewright.learners.version_space.ladders import extent, ladders_above
from rulewright.tables.columns import Array, Column

MOST_GENERAL = 300
"""G can grow exponentially. Past this size it is not listed, and nothing else depends on it."""
MOST_NEAR_MISSES = 500
"""That become rules."""
_MOST_RUNGS = 100_000_000


class VersionSpace:
    """S is one description, the bottom of every ladder. There must be a positive example."""

    def __init__(
        self, features: Sequence[Feature], is_positive: Array, has_sets: bool, extents: Sequence[Array] | None = None
    ) -> None:
        self.features, self.is_positive, self.has_sets = features, is_positive, has_sets
        columns = [feature.column for feature in features]
        self.extents = extents or [extent(column.type, column.held[column.known]) for column in columns]
        self.ladders = [
            ladder
            for at, (column, every) in enumerate(zip(columns, self.extents, strict=True))
            for ladder in ladders_above(at, column.type, every, column.held[column.known & is_positive], has_sets)
            if ladder.top
        ]
        self.tops = np.array([ladder.top for ladder in self.ladders], int)
        self.specific = np.zeros_like(self.tops)
        self._negatives = np.flatnonzero(~is_positive)
        self._rungs = self.rungs([column.take(self._negatives) for column in columns], len(self._negatives))
        self.intruders: Array = self._negatives[~self._rungs.any(axis=1)]
        """The negative examples that S covers. If there are any, the space has collapsed."""

    def rungs(self, columns: Sequence[Column], count: int) -> Array:
        """A row for each case."""
        if count * len(self.ladders) > _MOST_RUNGS:
            message = f"{count:,} rows, with {len(self.ladders):,} ways to generalise, are too many for a version space"
            raise LearnerError(Problem(message, hint="leave columns out with --ignore, or pass --with aq"))
        found = np.empty((count, len(self.ladders)), np.int32, order="F")
        for at, ladder in enumerate(self.ladders):
            found[:, at] = ladder.rungs(columns[ladder.feature])
        return found

    def _each_near_miss(self) -> Iterator[Array]:
        """The negative examples nearest to S come first, and each does away with those that lie beyond it."""
        rungs = self._rungs
        is_waiting = np.ones(len(rungs), bool)
        for row in np.lexsort((*rungs.T, rungs.sum(axis=1))).tolist():
            if is_waiting[row]:
                yield rungs[row]
                beyond = np.flatnonzero(is_waiting)
                for at in np.flatnonzero(rungs[row]):
                    beyond = beyond[rungs[beyond, at] >= rungs[row, at]]
                    if len(beyond) == 1:
                        break
                is_waiting[beyond] = False

    def _listed(self, most: int | None) -> Array:
        found = list(islice(self._each_near_miss(), most))
        return np.array(found, int).reshape(len(found), len(self.ladders))

    @cached_property
    def near_misses(self) -> Array:
        """A description that leaves these negative examples out leaves out all the others."""
        return self._listed(None)

    @cached_property
    def nearest_misses(self) -> Array:
        """The first of those, and one more than the limit if there are more. To list them all can be quadratic."""
        return self._listed(MOST_NEAR_MISSES + 1)

    @property
    def is_settled(self) -> bool:
        """Whether only S is left, since one step up any ladder would cover a negative example."""
        return bool(self._rungs[self._rungs.sum(axis=1) == 1].any(axis=0).all())

    @cached_property
    def general(self) -> Array | None:
        """G, by candidate elimination. None if it is too large to work out."""
        if len(self.nearest_misses) > MOST_NEAR_MISSES:
            return None
        boundary = self.tops[None]
        for negative in self.nearest_misses:
            covers = (boundary >= negative).all(axis=1)
            if covers.sum() * np.count_nonzero(negative) * len(negative) > _MOST_RUNGS // 100:
                return None
            kept, candidates = boundary[~covers], _specialised(boundary[covers], negative)
            if len(candidates) > 4 * MOST_GENERAL:
                return None
            every = np.concatenate([kept, candidates])
            boundary = np.concatenate([kept, candidates[[(every >= own).all(axis=1).sum() == 1 for own in candidates]]])
            if len(boundary) > MOST_GENERAL:
                return None
        return boundary

    def admits(self, descriptions: Array) -> Array:
        """Whether each covers no negative example. Of cases, whether some description in the space covers each."""
        fits = np.ones(len(descriptions), bool)
        for negative in self.near_misses:
            tested = np.flatnonzero(negative)
            fits &= (descriptions[:, tested] < negative[tested]).any(axis=1)
        return fits

    def conflict(self) -> tuple[int, list[int]]:
        """A negative example, and a few positive ones whose every generalisation covers it."""
        negative, positives = int(self.intruders[0]), np.flatnonzero(self.is_positive)
        duties = [
            np.ones(len(positives), bool),
            *(own for at in range(len(self.features)) for own in self._duties(at, negative)),
        ]
        waiting, chosen = np.array([own for own in duties if own.any()]), []
        while len(waiting):
            chosen.append(int(waiting.sum(axis=0).argmax()))
            waiting = waiting[~waiting[:, chosen[-1]]]
        return negative, sorted(positives[chosen].tolist())

    def _duties(self, at: int, negative: int) -> list[Array]:
        """Sets of positive examples, such that one from each covers this attribute of the negative one."""
        column, every = self.features[at].column, self.extents[at]
        own = column.take(np.flatnonzero(self.is_positive))
        value, held, known = column.held[negative], own.held, own.known
        if is_ordered(column.type):
            low, high = (value, value) if column.known[negative] else every[[0, -1]] if len(every) else (value, value)
            return [known & (held <= low), known & (held >= high)]
        if column.known[negative] and (known & (held == value)).any():
            return [known & (held == value)]
        if self.has_sets and not is_tree(column.type):
            return [known & (held == each) for each in every]
        # It is covered by climbing, which takes the two values that lie furthest apart. A tree is numbered in order.
        return [known & (held == each) for each in (held[known].min(), held[known].max())] if known.any() else []


def _specialised(descriptions: Array, negative: Array) -> Array:
    """Each comes down one ladder, just far enough to leave the example out."""
    lowered = [np.where(np.arange(len(negative)) == at, negative - 1, descriptions) for at in np.flatnonzero(negative)]
    return np.unique(np.concatenate(lowered), axis=0) if lowered else descriptions[:0]
