"""The facts of one relation, with the indexes that plans have asked for."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from operator import itemgetter
from typing import TYPE_CHECKING, Any, Protocol

from rulewright.knowledge.relations import Fact, Production

if TYPE_CHECKING:
    from rulewright.performer.relational.alphas import Alpha

Columns = tuple[int, ...]
Bucket = dict[Fact, int]
"""Facts in the order added, each with its stamp."""

Firing = tuple[Any, ...]
"""A production, the facts that it matched, and their stamps. It is flat because one is made for every firing."""

NOTHING: Mapping[Fact, int] = {}


def index_key(parts: Sequence[Any], width: int, tupled: Callable[[Sequence[Any]], Any] = tuple) -> Any:
    """A key as indexes hold it, whether of values or of source for them: bare if it is one column of several."""
    return parts[0] if len(parts) == 1 < width else tupled(parts)


def key_getter(columns: Columns, width: int) -> Callable[[Fact], Any]:
    """A function from a fact to its `index_key`."""
    return itemgetter(*columns) if 0 < len(columns) < width else itemgetter(slice(len(columns)))


def match_of(firing: Firing) -> tuple[Production, tuple[Fact, ...]]:
    return firing[0], firing[1 : 1 + len(firing[0].body.atoms)]


def stamps_of(firing: Firing) -> tuple[int, ...]:
    return firing[1 + len(firing[0].body.atoms) :]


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
        "alphas",
        "blanks",
        "doubtful",
        "facts",
        "is_regular",
        "keyed",
        "makers",
        "mourners",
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
        """Watchers that hear only of what makes absence undecided: the going of blanks, and changes of doubt."""
        self.alphas: dict[Columns, tuple[Callable[[Fact], Any], dict[Any, Alpha]]] = {}
        """What productions keep of the facts, by the columns in which their patterns have constants, and by those."""
        self.makers: dict[int, Firing] = {}
        """What asserted each fact that a production did, by the fact's stamp."""
        self._indexes: dict[Columns, dict[Any, Bucket]] = {}
        self.keyed: list[tuple[Callable[[Fact], Any], dict[Any, Bucket]]] = []

    def maker(self, fact: Fact) -> tuple[Production, tuple[Fact, ...]] | None:
        """The production that asserted the fact, and its match."""
        firing = self.makers.get(self.facts.get(fact, 0))
        return match_of(firing) if firing else None

    def has_index(self, columns: Columns) -> bool:
        return columns in self._indexes or len(columns) in (0, self.width)

    def index(self, columns: Columns) -> dict[Any, Bucket]:
        """No bucket is empty."""
        if columns not in self._indexes:
            self.keyed.append((key_getter(columns, self.width), {}))
            self._indexes[columns] = self.keyed[-1][1]
            _enter(*self.keyed[-1], self.facts)
        return self._indexes[columns]

    def bucket(self, columns: Columns, key: Fact) -> Mapping[Fact, int]:
        if len(columns) == self.width:
            return {key: self.facts[key]} if key in self.facts else NOTHING
        return self.index(columns).get(index_key(key, self.width), NOTHING) if columns else self.facts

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
        for key_of, index in self.keyed:
            key = key_of(fact)
            if key in index:
                index[key][fact] = stamp
            else:
                index[key] = {fact: stamp}
        if None in fact:
            self._note_blanks([fact])
        if self.alphas:
            self._sort_out({fact: stamp})
        for watcher in self.watchers:
            watcher.added(self, (fact,))

    def add_all(self, fresh: Bucket, may_be_blank: bool = False) -> None:
        """The facts must all be new."""
        self.fill(fresh)
        if may_be_blank:
            self._note_blanks([fact for fact in fresh if None in fact])
        if self.alphas:
            self._sort_out(fresh)
        for watcher in self.watchers:
            watcher.added(self, fresh)

    def _sort_out(self, fresh: Bucket) -> None:
        for fact, stamp in fresh.items():
            for key_of, alphas in self.alphas.values():
                if alpha := alphas.get(key_of(fact)):
                    alpha.enter(fact, stamp)

    def fill(self, fresh: Bucket) -> None:
        """Add facts without telling anyone."""
        if fresh is not self.facts:
            self.facts.update(fresh)
        for key_of, index in self.keyed:
            _enter(key_of, index, fresh)

    def remove(self, fact: Fact) -> bool:
        """Tells whether the fact was there."""
        if is_there := fact in self.facts:
            self.remove_all((fact,))
        return is_there

    def remove_all(self, facts: Collection[Fact]) -> None:
        """The facts must all be there."""
        for watcher in self.watchers + self.mourners if self.blanks else self.watchers:
            watcher.removing(self, facts)
        for fact in facts:
            stamp = self.facts.pop(fact)
            if self.makers:
                self.makers.pop(stamp, None)
            for key_of, alphas in self.alphas.values() if self.alphas else ():
                if alpha := alphas.get(key_of(fact)):
                    alpha.leave(fact, stamp)
            for key_of, index in self.keyed:
                key = key_of(fact)
                bucket = index[key]
                if len(bucket) == 1:
                    del index[key]
                else:
                    del bucket[fact]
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
