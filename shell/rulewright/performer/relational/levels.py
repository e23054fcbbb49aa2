"""The productions of one priority: the facts that have yet to seed matches, and the matches that must wait."""

from __future__ import annotations

import math
from collections.abc import Callable, Collection, Iterator
from heapq import heapify, heappop, heappush
from itertools import count
from operator import itemgetter

from rulewright.errors import CaseError
from rulewright.knowledge.relations import Fact, Gate
from rulewright.performer.relational.actions import selected
from rulewright.performer.relational.alphas import INTERRUPTED, Alpha, Cycle
from rulewright.performer.relational.engine import Engine
from rulewright.performer.relational.matchers import ANY, Facts, Match, Matcher, Site, Stamps, allowance
from rulewright.performer.relational.store import Bucket, Store, stamps_of

Sites = tuple[Bucket, list[Site], bool]
"""A relation's facts; patterns with the same constants, in order; and whether their matches may interleave."""
Seed = tuple[int, Fact, Sites]
Cursor = tuple[Iterator[Match], Site, Seed]
Entry = tuple[int, int, Stamps, int, Facts, Matcher, Cursor | None]
"""A match in a heap, first to fire first: its newest stamp negated, its production's place, its stamps, a
tie-breaker, its facts, its matcher, and the cursor that gave it."""
Search = tuple[Callable[..., list[Match]], Matcher, object, object]
"""A search that is put off until the level's turn: a method of the matcher that lists matches, and its arguments."""


class Level:
    def __init__(self, engine: Engine, cycle: Cycle, rank: int) -> None:
        self._engine, self.cycle, self.rank = engine, cycle, rank
        self.matchers: list[Matcher] = []
        self.is_open = False
        self._seeds: list[Seed] = []
        self._heap: list[Entry] = []
        self._searches: dict[Search, None] = {}
        self._ties, self._sweep_at = count(), allowance(0)

    def open(self, already: Collection[Matcher] = ()) -> None:
        """Begin to follow the facts. Productions that have `already` seen those so far are told only of later ones."""
        self.is_open = True
        readers: dict[Alpha, list[Site]] = {}
        for matcher in self.matchers:
            for atom in matcher.production.body.atoms:
                readers.setdefault(matcher.alpha(selected(atom)), []).append(Site(matcher, atom))
            for gate in matcher.production.gates:
                GateWatcher(matcher, gate)
            if not matcher.production.body.atoms and matcher not in already:
                self.reopen(matcher, None, ())
        for alpha, own in readers.items():
            alpha.feed(self._seeds, _sites(alpha, own), self.rank)
            unseen = [site for site in own if site.matcher not in already]
            if (oldest := min(map(self._oldest_seed, unseen), default=math.inf)) < math.inf:
                sites = _sites(alpha, unseen)
                self._seeds += [(stamp, fact, sites) for fact, stamp in alpha.members().items() if stamp >= oldest]
        self._seeds.sort(key=itemgetter(0))

    def _oldest_seed(self, site: Site) -> float:
        """A seed is the newest fact of its matches, so no pattern's relation may have only newer ones."""
        tables = (self._engine.views[atom.relation].facts for atom in site.matcher.production.body.atoms)
        return max(next(iter(table.values()), math.inf) for table in tables)

    # ---- Matches that do not come from seeds

    def reopen(self, matcher: Matcher, gate: Gate | None, key: Fact) -> None:
        """The matches with this key have lapsed, and may have returned. Without a gate, any match may be new."""
        self._searches[Matcher.behind, matcher, gate, key] = None
        if self.cycle.rank > self.rank:
            self.cycle.rank = self.rank

    def _retry(self, site: Site, seed: Seed, after: Stamps = ()) -> None:
        """A search met a mistake. It goes on in the next run, by when the fact at fault may be gone."""
        stamp, fact, _ = seed
        if self.cycle.last and self.cycle.last[0] is site.matcher.production:
            fired = tuple(-own for own in stamps_of(self.cycle.last))
            after = max(after, fired) if min(fired) == -stamp else after
        self._searches[Matcher.remaining, site.matcher, site.atom, (fact, stamp, after)] = None

    def _search(self) -> None:
        while self._searches:
            function, matcher, first, second = next(reversed(self._searches))
            for stamps, facts in function(matcher, first, second):
                self.offer(matcher, stamps, facts)
            self._searches.popitem()

    def offer(self, matcher: Matcher, stamps: Stamps, facts: Facts) -> None:
        newest = min(stamps) if stamps else 0
        heappush(self._heap, (newest, matcher.place, stamps, next(self._ties), facts, matcher, None))

    # ---- Firing

    def work(self) -> None:
        """Fire until nothing is left, or an earlier level must be looked at. If one must already, take one step."""
        cycle, rank, seeds, heap = self.cycle, self.rank, self._seeds, self._heap
        while True:
            if self._searches:
                self._search()
            if seeds and (not heap or seeds[-1][0] >= -heap[0][0]):
                stamp, fact, (facts, sites, interleave) = seed = seeds.pop()
                if interleave or (seeds and seeds[-1][0] == stamp) or (heap and heap[0][0] == -stamp):
                    # Matches with the same newest fact come from elsewhere too, so the heap must order them.
                    cycle.rank = min(cycle.rank, rank)
                for site in sites:
                    if facts.get(fact) != stamp:
                        break
                    try:
                        if (found := site.plan(fact, stamp)) and (match := next(found, None)):
                            matcher, tie, cursor = site.matcher, next(self._ties), (found, site, seed)
                            heappush(heap, (-stamp, matcher.place, match[0], tie, match[1], matcher, cursor))
                    except CaseError:
                        for unfinished in sites[sites.index(site) :]:
                            self._retry(unfinished, seed)
                        raise
            elif heap:
                _, _, stamps, _, matched, matcher, _ = heap[0]
                matcher.fire(stamps, matched)
                self._advance()
            else:
                return
            if cycle.rank <= rank:
                if cycle.rank < rank:
                    return
                cycle.rank = rank + 1

    def _advance(self) -> None:
        """Drop the top match, and let its cursor go on."""
        heap = self._heap
        newest, place, stamps, tie, _, matcher, cursor = heappop(heap)
        if cursor is None:
            return
        if heap and heap[0][0] == newest and heap[0][1] == place:
            self.cycle.rank = min(self.cycle.rank, self.rank)
        try:
            if match := next(cursor[0], None):
                heappush(heap, (newest, place, match[0], tie, match[1], matcher, cursor))
        except CaseError:
            self._retry(cursor[1], cursor[2], stamps)
            raise

    def first(self) -> Entry | None:
        """The next match to fire, without firing anything."""
        seeds, heap, self.cycle.rank = self._seeds, self._heap, INTERRUPTED
        self._search()
        while seeds or heap:
            if seeds and (not heap or seeds[-1][0] >= -heap[0][0]):
                self.work()
            elif heap[0][5].is_valid(heap[0][2], heap[0][4]):
                return heap[0]
            else:
                self._advance()
        return None

    def pending(self) -> list[tuple[Matcher, Facts]]:
        """Every match that could fire now, in order. This finds all that laziness had put off."""
        found: dict[tuple[Matcher, Stamps], Facts] = {}
        try:
            while entry := self.first():
                found[entry[5], entry[2]] = entry[4]
                self._advance()
        finally:
            for (matcher, stamps), facts in found.items():
                self.offer(matcher, stamps, facts)
        return [(matcher, facts) for (matcher, _), facts in found.items()]

    # ---- Bounding memory. What is dead is usually dropped when its turn comes, but that turn may never come.

    def tidy(self) -> None:
        """This may be done only between firings, with conclusions up to date."""
        if len(self._searches) > allowance(0):
            self._search()
        self.sweep()

    def sweep(self) -> None:
        if len(self._seeds) + len(self._heap) > self._sweep_at:
            self._seeds[:] = filter(_is_alive, self._seeds)
            cursors = [entry for entry in self._heap if entry[6] and _is_alive(entry[6][2])]
            alone = {e[1:3]: e for e in self._heap if not e[6] and e[5].is_alive(e[2], e[4])}
            self._heap[:] = [*cursors, *alone.values()]
            heapify(self._heap)
            self._sweep_at = allowance(len(self._seeds) + len(self._heap))
        for matcher in self.matchers:
            matcher.sweep()


def _is_alive(seed: Seed) -> bool:
    stamp, fact, (facts, _, _) = seed
    return facts.get(fact) == stamp


def _sites(alpha: Alpha, sites: list[Site]) -> Sites:
    """Matches are ordered pattern by pattern, so those seeded at a production's first come before its others."""
    later = [site.matcher for site in sites if site.atom is not site.matcher.production.body.atoms[0]]
    return alpha.store.facts, sites, len(set(later)) < len(later)


class GateWatcher:
    """Notes the keys for which a gate may have opened."""

    def __init__(self, matcher: Matcher, gate: Gate) -> None:
        self._matcher, self._gate, self._level = matcher, gate, matcher.level
        self._blanks = matcher.blanks[gate]
        alpha, columns = matcher.alpha(selected(gate)), gate.lookup.columns
        self._key: Callable[[Fact], Fact] = (
            itemgetter(*columns)
            if columns[1:]
            else itemgetter(slice(columns[0], columns[0] + 1) if columns else slice(0))
        )
        (alpha.store.watchers if gate.present else alpha.store.mourners).append(self)
        if not gate.present:
            alpha.mourn(columns, self._unblocked)

    def _unblocked(self, fact: Fact) -> None:
        if None not in (key := self._key(fact)):
            self._level.reopen(self._matcher, self._gate, key)
            if self._blanks:
                self._reopen_blanked(key)

    def _undoubted(self, fact: Fact) -> None:
        """A blank might have been anything, so the fact blocked every key that agrees with the rest of it."""
        key = tuple(ANY if held is None else held for held in self._key(fact))
        self._level.reopen(self._matcher, self._gate, key)
        self._reopen_blanked(key)

    def _reopen_blanked(self, key: Fact) -> None:
        """What blocked this key also blocked those with blanks in place of some of its values."""
        for places in self._blanks:
            blanked = tuple(None if at in places else held for at, held in enumerate(key))
            self._level.reopen(self._matcher, self._gate, blanked)

    def added(self, store: Store, facts: Collection[Fact]) -> None:
        for fact in facts:
            self._level.reopen(self._matcher, self._gate, fact)

    def removing(self, store: Store, facts: Collection[Fact]) -> None:
        for fact in () if self._gate.present else facts:
            if None in self._key(fact) and store.facts[fact] <= self._level.cycle.settled:
                self._undoubted(fact)

    def resetting(self, store: Store) -> None:
        for fact in store.doubtful.facts if store.doubtful and not self._gate.present else ():
            self._undoubted(fact)
