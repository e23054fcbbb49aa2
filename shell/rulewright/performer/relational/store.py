"""The facts of one relation, with the indexes that plans have asked for."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator, Mapping
from itertools import repeat
from operator import itemgetter
from typing import Any, Protocol

from rulewright.knowledge.relations import Fact, Production

Columns = tuple[int, ...]
Bucket = dict[Fact, int]
"""Facts in the order added, each with its stamp."""

Seed = tuple[int, Fact, "Store"]

NOTHING: Mapping[Fact, int] = {}
_LONG = 64


class Watcher(Protocol):
    def added(self, store: Store, facts: Collection[Fact]) -> None: ...

    def removing(self, store: Store, facts: Collection[Fact]) -> None:
        """Called while the facts are still there."""

    def resetting(self, store: Store) -> None:
        """Called before changes that will not be reported one by one."""


class Store:
    """A given fact's stamp is its recency. A concluded fact's is above those of the facts that support it."""

    __slots__ = (
        "_indexes",
        "_keyed",
        "blanks",
        "doubtful",
        "facts",
        "is_regular",
        "makers",
        "mourners",
        "stacks",
        "watchers",
        "width",
    )

    def __init__(self, width: int) -> None:
        self.width = width
        self.facts: Bucket = {}
        self.blanks: dict[int, set[Fact]] = {}
        """For each column that has any, the facts that are blank there."""
        self.doubtful: Store | None = None
        """Facts that undecided rules might add. A blank in one of them could be anything."""
        self.is_regular = True
        """Whether every absent fact is simply false: nothing is blank, and nothing is doubtful."""
        self.watchers: list[Watcher] = []
        self.mourners: list[Watcher] = []
        """Watchers that need not hear of additions."""
        self.stacks: list[list[Seed]] = []
        """Where productions want new facts put, to be matched in their turn."""
        self.makers: dict[Fact, tuple[Production, tuple[Fact, ...]]] = {}
        """For each fact that a production asserted, that production and its match."""
        self._indexes: dict[Columns, dict[Any, Bucket]] = {}
        self._keyed: list[tuple[Callable[[Fact], Any], dict[Any, Bucket]]] = []

    def has_index(self, columns: Columns) -> bool:
        return columns in self._indexes or len(columns) in (0, self.width)

    def index(self, columns: Columns) -> dict[Any, Bucket]:
        """Keyed by a bare value for one column, and by a tuple for several. No bucket is empty."""
        if columns not in self._indexes:
            self._keyed.append((itemgetter(*columns), {}))
            self._indexes[columns] = self._keyed[-1][1]
            _enter(*self._keyed[-1], self.facts)
        return self._indexes[columns]

    def bucket(self, columns: Columns, key: Fact) -> Mapping[Fact, int]:
        if len(columns) == self.width:
            return {key: self.facts[key]} if key in self.facts else NOTHING
        return self.index(columns).get(key if len(key) > 1 else key[0], NOTHING) if columns else self.facts

    def possible(self, columns: Columns, key: Fact) -> Iterator[tuple[Fact, bool]]:
        """The facts that match or might, each with whether it surely does."""
        if None in key:
            unsure: Collection[Fact] = self.facts
        else:
            yield from ((fact, True) for fact in self.bucket(columns, key))
            unsure = set().union(*(self.blanks.get(column, ()) for column in columns)) if self.blanks else ()
        for fact in unsure:
            if all(held is None or fact[at] is None or fact[at] == held for at, held in zip(columns, key, strict=True)):
                yield fact, False
        if self.doubtful:
            yield from ((fact, False) for fact, _ in self.doubtful.possible(columns, key))

    # ---- Changes

    def add(self, fact: Fact, stamp: int) -> None:
        """The fact must be new."""
        self.facts[fact] = stamp
        for key_of, index in self._keyed:
            key = key_of(fact)
            if key in index:
                index[key][fact] = stamp
            else:
                index[key] = {fact: stamp}
        if None in fact:
            self._note_blanks([fact])
        for stack in self.stacks:
            stack.append((stamp, fact, self))
        for watcher in self.watchers:
            watcher.added(self, (fact,))

    def add_all(self, fresh: Bucket, may_be_blank: bool = False) -> None:
        """The facts must all be new."""
        self.fill(fresh)
        if may_be_blank:
            self._note_blanks([fact for fact in fresh if None in fact])
        for stack in self.stacks:
            stack += zip(fresh.values(), fresh, repeat(self))
        for watcher in self.watchers:
            watcher.added(self, fresh)

    def fill(self, fresh: Bucket) -> None:
        """Add facts without telling anyone."""
        if fresh is not self.facts:
            self.facts.update(fresh)
        for key_of, index in self._keyed:
            _enter(key_of, index, fresh)

    def remove_all(self, facts: Collection[Fact]) -> None:
        """The facts must all be there."""
        for watcher in self.watchers:
            watcher.removing(self, facts)
        for watcher in self.mourners:
            watcher.removing(self, facts)
        for fact in facts:
            _delete(self.facts, fact)
            if self.makers:
                self.makers.pop(fact, None)
            for key_of, index in self._keyed:
                key = key_of(fact)
                bucket = index[key]
                if len(bucket) == 1:
                    del index[key]
                else:
                    _delete(bucket, fact)
        if self.blanks:
            for own in self.blanks.values():
                own.difference_update(facts)
            self.blanks = {at: own for at, own in self.blanks.items() if own}
            self.is_regular = not (self.blanks or self.doubtful)

    def clear(self) -> None:
        for watcher in self.watchers:
            watcher.resetting(self)
        # Plans hold on to these very dictionaries.
        self.facts.clear()
        for index in self._indexes.values():
            index.clear()
        self.blanks, self.doubtful, self.is_regular = {}, None, True

    def doubt(self, doubtful: Store | None) -> None:
        if doubtful is not self.doubtful:
            for watcher in self.watchers + self.mourners:
                watcher.resetting(self)
            self.doubtful = doubtful if doubtful and doubtful.facts else None
            self.is_regular = not (self.blanks or self.doubtful)

    def _note_blanks(self, facts: list[Fact]) -> None:
        for fact in facts:
            self.is_regular = False
            for at, held in enumerate(fact):
                if held is None:
                    self.blanks.setdefault(at, set()).add(fact)


def _enter(key_of: Callable[[Fact], Any], index: dict[Any, Bucket], facts: Bucket) -> None:
    for key, (fact, stamp) in zip(map(key_of, facts), facts.items(), strict=True):
        if key in index:
            index[key][fact] = stamp
        else:
            index[key] = {fact: stamp}


def _delete(bucket: Bucket, fact: Fact) -> None:
    # `del` leaves a gap that every later look at the newest facts would have to step over. `popitem` does not.
    if len(bucket) > _LONG and next(reversed(bucket)) == fact:
        bucket.popitem()
    else:
        del bucket[fact]


def in_order(fact: Fact) -> Fact:
    """A sort key that puts blanks last."""
    return tuple((held is None, held) for held in fact)


def ordered(facts: Collection[Fact]) -> list[Fact]:
    try:
        return sorted(facts)
    except TypeError:
        return sorted(facts, key=in_order)


class Changes:
    """Watches a store, and tells what was gained and lost on balance."""

    def __init__(self, store: Store, notify: Callable[[Changes], None] | None = None) -> None:
        self.store, self._notify = store, notify
        self._was_there: dict[Fact, bool] = {}
        store.watchers.append(self)

    def added(self, store: Store, facts: Collection[Fact]) -> None:
        self._note(facts, False)

    def removing(self, store: Store, facts: Collection[Fact]) -> None:
        self._note(facts, True)

    def resetting(self, store: Store) -> None:
        # A reset may leave the facts in place, so one that has just come has not therefore gone.
        self._note([fact for fact in store.facts if fact not in self._was_there], True)

    def _note(self, facts: Collection[Fact], was_there: bool) -> None:
        if self._notify:
            self._notify(self)
        for fact in facts:
            if self._was_there.setdefault(fact, was_there) < was_there:
                del self._was_there[fact]  # It came and went.

    def collect(self) -> tuple[list[Fact], list[Fact]]:
        noted, now, self._was_there = self._was_there, self.store.facts, {}
        gained = [fact for fact, was_there in noted.items() if not was_there and fact in now]
        return ordered(gained), ordered([fact for fact, was_there in noted.items() if was_there and fact not in now])
