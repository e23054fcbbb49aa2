"""How a table is read in batches just as it would be read whole.

Readers put every question about a whole column to their table's survey. A whole table answers for itself. A batch
answers as best it can, and keeps a record in a `Canvass`. The same readers then run on no rows at all, with a `Tally`
of those records, which gives the whole table's decisions, notes and errors. If a batch went by another decision, the
batches are read again, and told the right one.
"""

from __future__ import annotations

import operator
from collections import Counter
from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar

from rulewright.errors import TableError

_T = TypeVar("_T")
Decisions = Mapping[Hashable, Any]
_UNDECIDED = "undecided"


@dataclass(frozen=True)
class Marked:
    """Some rows of a table: where the first is, its cell, and how many there are."""

    row: int
    line: int | None
    count: int
    cell: Any = None
    alike: Counter[Any] = field(default_factory=Counter)
    """If they were sorted by their cells, how many hold each."""

    def __or__(self, later: Marked) -> Marked:
        alike = Counter({self.cell: self.alike[self.cell] + later.alike[self.cell]}) if self.alike else self.alike
        return replace(self, count=self.count + later.count, alike=alike)

    @property
    def like_first(self) -> Marked:
        return replace(self, count=self.alike[self.cell])


class Survey:
    """That of a whole table."""

    is_batch = False
    is_tally = False

    def pool(self, key: Hashable, own: _T, join: Callable[[Any, Any], Any] = operator.or_) -> _T:
        """Evidence from these rows. `join` adds that of later rows to it, and None is no evidence."""
        return own

    def settle(self, key: Hashable, decide: Callable[[], _T]) -> _T:
        """A decision, from pooled evidence, on which the values read depend."""
        return decide()

    def doubt(self, key: Hashable, cause: _T) -> _T | None:
        """Any cause for a closer look at every row, which can lead to an error but cannot change a value."""
        return cause or None


@dataclass
class Canvass(Survey):
    """That of one batch."""

    told: Decisions = field(default_factory=dict)
    evidence: dict[Hashable, tuple[Any, Callable[[Any, Any], Any]]] = field(default_factory=dict)
    decisions: dict[Hashable, Any] = field(default_factory=dict)
    is_batch = True

    def pool(self, key: Hashable, own: _T, join: Callable[[Any, Any], Any] = operator.or_) -> _T:
        if own is not None:
            self.evidence[key] = own, join
        return own

    def settle(self, key: Hashable, decide: Callable[[], _T]) -> _T:
        return _decided(self.decisions, key, (lambda: self.told[key]) if key in self.told else decide)

    def doubt(self, key: Hashable, cause: _T) -> _T | None:
        return self.told.get(key)


@dataclass
class Tally(Survey):
    """That of all the batches together, added in order."""

    told: Decisions = field(default_factory=dict)
    evidence: dict[Hashable, Any] = field(default_factory=dict)
    assumed: dict[Hashable, set[Any]] = field(default_factory=dict)
    """What the batches went by."""
    decisions: dict[Hashable, Any] = field(default_factory=dict)
    doubts: dict[Hashable, Any] = field(default_factory=dict)
    is_tally = True

    def add(self, batch: Canvass, start: int = 0) -> None:
        """`start` is how many rows come before the batch, if it could not know."""
        for key, (found, join) in batch.evidence.items():
            own = replace(found, row=found.row + start) if isinstance(found, Marked) else found
            self.evidence[key] = join(self.evidence[key], own) if key in self.evidence else own
        for key, decision in batch.decisions.items():
            assumed = self.assumed.setdefault(key, set())
            if len(assumed) < 2:
                assumed.add(decision)

    def pool(self, key: Hashable, own: _T, join: Callable[[Any, Any], Any] = operator.or_) -> _T:
        pooled: _T = self.evidence.get(key, own)
        return pooled

    def settle(self, key: Hashable, decide: Callable[[], _T]) -> _T:
        return _decided(self.decisions, key, decide)

    def doubt(self, key: Hashable, cause: _T) -> _T | None:
        if cause:
            self.doubts[key] = cause
        return self.told.get(key)

    @property
    def settled(self) -> Decisions:
        """What to tell the batches when they are read again."""
        return {key: own for key, own in self.decisions.items() if own != _UNDECIDED} | self.doubts

    @property
    def guesses(self) -> Decisions:
        """What the batches so far agree on, which the next had best go by too."""
        agreed = ((key, next(iter(own))) for key, own in self.assumed.items() if len(own) == 1)
        return {key: decision for key, decision in agreed if decision != _UNDECIDED}

    @property
    def is_split(self) -> bool:
        return any(len(own) > 1 for own in self.assumed.values())

    @property
    def was_misread(self) -> bool:
        """Whether any batch went by a decision that is not the whole table's."""
        return any(self.assumed.get(key, set()) - {decision} for key, decision in self.settled.items())

    @property
    def has_doubts(self) -> bool:
        """Whether there is something to look at that the batches were not told of."""
        return any(self.told.get(key) != cause for key, cause in self.doubts.items())


def _decided(decisions: dict[Hashable, Any], key: Hashable, decide: Callable[[], _T]) -> _T:
    try:
        decision = decisions[key] = decide()
    except TableError:
        decisions[key] = _UNDECIDED
        raise
    return decision


def in_order(first: list[_T], later: list[_T]) -> list[_T]:
    """Joins lists of distinct things."""
    return list(dict.fromkeys(first + later))
