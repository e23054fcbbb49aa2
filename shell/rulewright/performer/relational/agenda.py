"""The recognise-act cycle.

Matching is lazy, as in LEAPS. A new fact is only put on a stack. When its turn comes, it seeds a cursor over
the matches in which it is the newest fact. Most matches that an eager network would build are never looked at,
because something newer changes the facts first.

A cursor fires each match as it finds it, for as long as nothing else could come first. Otherwise it hands the
match to a heap, which puts it in order among the rest.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Collection, Iterator, Mapping

from rulewright.collector import uncollected
from rulewright.errors import CaseError, Problem, listing
from rulewright.knowledge.relations import Production
from rulewright.performer.relational.alphas import INTERRUPTED, Cycle
from rulewright.performer.relational.engine import Engine
from rulewright.performer.relational.levels import Level
from rulewright.performer.relational.matchers import Facts, Match, Matcher
from rulewright.performer.relational.store import Changes, Store, match_of

Fired = tuple[Production, Facts]

_LAST_FIRINGS = 500
_FIRINGS_BETWEEN_SWEEPS = 4096
_STAMPS_BETWEEN_SWEEPS = 256


class Agenda:
    def __init__(self, engine: Engine) -> None:
        self._engine, program = engine, engine.program
        self._cycle = Cycle()
        self.said, self.has_started, self._firings = self._cycle.said, False, 0
        self._changed: dict[Changes, None] = {}
        self._mirrors: dict[Changes, int] = {}
        self._read = tuple(program.read_by_productions)
        # Concluded facts may be withdrawn and found again while being kept up. Productions see only the balance.
        engine.views = list(engine.stores)
        for index in sorted({~node for node in self._read if node < 0} & program.derivations.keys()):
            engine.views[index] = Store(engine.stores[index].width)
        priorities = sorted({production.priority for production in program.productions}, reverse=True)
        levels = {priority: Level(engine, self._cycle, rank) for rank, priority in enumerate(priorities)}
        self._levels = list(levels.values())
        self.matchers = [Matcher(engine, p, place, levels[p.priority]) for place, p in enumerate(program.productions)]
        for matcher in self.matchers:
            matcher.level.matchers.append(matcher)

    @property
    def is_halted(self) -> bool:
        return self._cycle.is_halted

    def start(self, waiting: Mapping[Matcher, Collection[Match]] | None = None) -> None:
        """Take in the facts so far. A production with a list of `waiting` matches has fired for all its others."""
        engine = self._engine
        engine.settle(self._read)
        self.has_started, engine.listener, engine.sweep_at = True, self, 0
        for index, (view, store) in enumerate(zip(engine.views, engine.stores, strict=True)):
            if view is not store:
                changes = Changes(store, lambda own: self._changed.setdefault(own))
                self._mirrors[changes] = index
                changes.added(store, [fact for fact in store.facts if fact not in view.facts])
                changes.removing(store, [fact for fact in view.facts if fact not in store.facts])
                view.doubt(store.doubtful)
                if waiting and engine.program.relations[index].hidden:
                    self._mirror(changes)
        # Otherwise a level opens when its turn first comes, and until then costs nothing.
        if waiting:
            self._cycle.settled = engine.clock
            for level in self._levels:
                level.open(waiting)
            for matcher, matches in waiting.items():
                matcher.resume(matches)
        # A restored view is as it was saved, so whatever changed rules make of it now comes as news.
        self._catch_up()

    # ---- Between firings

    def interrupt(self) -> None:
        self._cycle.rank = INTERRUPTED

    def sweep(self) -> None:
        self._engine.sweep_at = self._engine.clock + _STAMPS_BETWEEN_SWEEPS
        for level in self._levels:
            level.sweep()

    def _catch_up(self) -> None:
        """Bring up to date the conclusions that productions see."""
        engine = self._engine
        if not self.has_started:
            self.start()
        if engine.dirty:
            engine.settle(self._read)
        for changes in sorted(self._changed, key=self._mirrors.__getitem__):
            self._mirror(changes)
        self._changed.clear()
        self._cycle.settled = engine.clock

    def _mirror(self, changes: Changes) -> None:
        engine, index = self._engine, self._mirrors[changes]
        view, (gained, lost) = engine.views[index], changes.collect()
        view.remove_all(lost)
        given = engine.stores[engine.program.relations[index].given]
        if given is not changes.store:
            gained.sort(key=lambda fact: given.facts.get(fact, math.inf))
        for fact in gained:
            engine.clock += 1
            view.add(fact, engine.clock)
        view.doubt(changes.store.doubtful)

    def _opened(self) -> Iterator[Level]:
        for level in self._levels:
            if not level.is_open:
                level.open()
            yield level

    def pending(self) -> list[tuple[Matcher, Facts]]:
        """Every match that could fire now, in order."""
        self._catch_up()
        return [match for level in self._opened() for match in level.pending()]

    # ---- Firing

    def _fire(self, most: int) -> Fired | None:
        """Fire up to that many times. Gives the last firing, or None if the agenda ran out."""
        self._catch_up()
        cycle, levels, rank = self._cycle, self._levels, 0
        cycle.left, cycle.is_halted = most, False
        try:
            while rank < len(levels):
                level = levels[rank]
                if not level.is_open:
                    level.open()
                cycle.rank = rank + 1
                level.work()
                rank = cycle.rank
                if rank == INTERRUPTED:
                    self._catch_up()
                    if cycle.is_halted or not cycle.left:
                        for level in levels:
                            level.tidy()
                        return match_of(cycle.last)
                    rank = 0
        finally:
            self._firings += most - cycle.left
            cycle.settled = self._engine.clock
        return None

    def step(self) -> Fired | None:
        return self._fire(1)

    def run(self, limit: int, step: Callable[[], Fired | None] | None = None) -> int:
        """Fire until nothing is left or a production halts, and tell how many fired. `step` fires in our place."""
        start, watched = self._firings, min(_LAST_FIRINGS, limit // 2 + 1)
        last: dict[Production, None] = {}
        with uncollected():
            while (left := limit - (self._firings - start)) > 0:
                fired = step() if step else self._fire(max(1, min(left - watched, _FIRINGS_BETWEEN_SWEEPS)))
                if fired is None or self.is_halted:
                    return self._firings - start
                if left <= watched:
                    last[fired[0]] = None
        self._catch_up()
        if any(level.first() for level in self._opened()):
            raise runaway(list(last), limit)
        return limit


def runaway(productions: list[Production], limit: int) -> CaseError:
    names = listing(sorted({production.name for production in productions}))
    message = f"the run did not end after {limit:,} firings; these rules kept firing: {names}"
    hint = "a fact that is modified matches anew; if the run is only long, raise --limit"
    return CaseError(Problem(message, productions[0].place if productions else None, hint))
