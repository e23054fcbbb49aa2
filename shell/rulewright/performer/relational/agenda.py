"""The recognise-act cycle.

Matching is lazy, as in LEAPS. A new fact is only put on a stack. When its turn comes, it seeds a cursor over
the matches in which it is the newest fact, and the cursor is advanced one match at a time. Most matches that
an eager network would build are never looked at, because something newer changes the facts first.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Collection
from heapq import heappop, heappush, heapreplace
from itertools import count

from rulewright.collector import uncollected
from rulewright.errors import CaseError, Problem, listing
from rulewright.knowledge.relations import Fact, Gate, Production
from rulewright.performer.relational.engine import Engine
from rulewright.performer.relational.matchers import Entry, Facts, GateWatcher, Level, Matcher, Site, Stamps
from rulewright.performer.relational.store import Changes, Store

Fired = tuple[Production, Facts]

_LAST_FIRINGS = 500
_FIRINGS_BETWEEN_SWEEPS = 4096
_NEVER = -math.inf


class Agenda:
    def __init__(self, engine: Engine) -> None:
        self._engine, program = engine, engine.program
        self.said: list[str] = []
        self.is_halted = self.has_started = False
        self.last_stamp = self._time = self._epoch = 0
        self.reopened: dict[tuple[Matcher, Gate | None, Fact], None] = {}
        self._ties = count()
        self._changed: dict[Changes, None] = {}
        self._mirrors: dict[Changes, int] = {}
        self._read = tuple(program.read_by_productions)
        # Concluded facts may be withdrawn and found again while being kept up. Productions see only the balance.
        engine.views = list(engine.stores)
        for index in sorted({~node for node in self._read if node < 0} & program.derivations.keys()):
            engine.views[index] = Store(engine.stores[index].width)
        levels = {priority: Level() for priority in sorted({p.priority for p in program.productions}, reverse=True)}
        self._levels = list(levels.values())
        self.matchers = [Matcher(engine, p, place, levels[p.priority]) for place, p in enumerate(program.productions)]

    def start(self, already: Collection[Matcher] | None = None) -> None:
        """Take in the facts so far. Productions that have `already` seen them are told only of later ones."""
        engine = self._engine
        engine.settle(self._read)
        self.has_started, engine.sweep = True, self._sweep
        for index, view in enumerate(engine.views):
            if view is not engine.stores[index]:
                changes = Changes(engine.stores[index], lambda own: self._changed.setdefault(own))
                self._mirrors[changes] = index
                changes.added(changes.store, [fact for fact in changes.store.facts if fact not in view.facts])
                view.remove_all([fact for fact in view.facts if fact not in changes.store.facts])
        self._mirror()
        for matcher in self.matchers:
            level, atoms = matcher.level, matcher.production.body.atoms
            for atom in atoms:
                level.sites.setdefault(engine.views[atom.relation], []).append(Site(matcher, atom))
            for gate in matcher.production.gates:
                GateWatcher(self, matcher, gate, engine.views[gate.lookup.relation])
            if not atoms if already is None else matcher not in already:
                self.reopened[matcher, None, ()] = None
        for level in self._levels:
            for store in level.sites:
                store.stacks.append(level.seeds)
                level.seeds += (
                    [] if already is not None else [(stamp, fact, store) for fact, stamp in store.facts.items()]
                )
            level.seeds.sort(key=lambda seed: seed[0])

    # ---- Between firings

    def _mirror(self) -> None:
        engine = self._engine
        for changes in sorted(self._changed, key=self._mirrors.__getitem__):
            index = self._mirrors[changes]
            view, (gained, lost) = engine.views[index], changes.collect()
            view.remove_all(lost)
            given = engine.stores[engine.program.relations[index].given]
            for fact in (
                gained if given is changes.store else sorted(gained, key=lambda f: given.facts.get(f, math.inf))
            ):
                engine.clock += 1
                view.add(fact, engine.clock)
            view.doubt(changes.store.doubtful)
        self._changed.clear()

    def _catch_up(self) -> None:
        """Bring conclusions up to date, and put back on the agenda the matches that have returned."""
        if self._engine.dirty:
            self._engine.settle(self._read)
        if self._changed:
            self._mirror()
        while self.reopened:
            (matcher, gate, key), _ = self.reopened.popitem()
            for stamps, facts in matcher.plan(gate)(key, 0):
                self.offer(matcher, stamps, facts, self._time if gate else _NEVER)
            matcher.level.sweep()
        self.last_stamp = self._engine.clock

    def offer(self, matcher: Matcher, stamps: Stamps, facts: Facts, since: float) -> None:
        entry = (
            min(stamps, default=0),
            matcher.place,
            stamps,
            next(self._ties),
            facts,
            matcher,
            None,
            since,
            self._epoch,
        )
        heappush(matcher.level.heap, entry)

    def _sweep(self) -> None:
        for level in self._levels:
            level.sweep()
        for matcher in self.matchers:
            matcher.sweep()

    def _select(self) -> Entry | None:
        """The next match to fire, which is left at the top of its heap."""
        epoch, ties = self._epoch, self._ties
        for level in self._levels:
            heap, seeds = level.heap, level.seeds
            while seeds or heap:
                if seeds and (not heap or seeds[-1][0] >= -heap[0][0]):
                    stamp, fact, store = seed = seeds.pop()
                    for site in level.sites[store] if store.facts.get(fact) == stamp else ():
                        if (found := site.plan(fact, stamp)) and (match := next(found, None)):
                            matcher, cursor = site.matcher, (found, seed)
                            entry = (
                                -stamp,
                                matcher.place,
                                match[0],
                                next(ties),
                                match[1],
                                matcher,
                                cursor,
                                _NEVER,
                                epoch,
                            )
                            heappush(heap, entry)
                    continue
                _, _, stamps, _, facts, matcher, _, since, checked = top = heap[0]
                fired = matcher.fired
                is_spent = fired and stamps in fired and fired[stamps][0] >= since
                if not is_spent and (checked == epoch or matcher.is_valid(stamps, facts)):
                    return top
                self._advance(heap)
        return None

    def _advance(self, heap: list[Entry]) -> None:
        """Put the top match's successor in its place, if its cursor has one."""
        newest, place, _, tie, _, matcher, cursor, _, _ = heap[0]
        if cursor and cursor[1][2].facts.get(cursor[1][1]) == -newest and (match := next(cursor[0], None)):
            # A cursor works from copies, so a match that it gives after a pause must be checked again.
            heapreplace(heap, (newest, place, match[0], tie, match[1], matcher, cursor, _NEVER, -1))
        else:
            heappop(heap)

    def _prepare(self) -> None:
        if not self.has_started:
            self.start()
        self._epoch += 1
        self._catch_up()

    def pending(self) -> list[tuple[Matcher, Facts]]:
        """Every match that could fire now, in order. This finds all that laziness had put off."""
        self._prepare()
        found: dict[tuple[Matcher, Stamps], Entry] = {}
        while entry := self._select():
            found.setdefault((entry[5], entry[2]), entry)
            self._advance(entry[5].level.heap)
        for entry in found.values():
            self.offer(entry[5], entry[2], entry[4], entry[7])
        return [(entry[5], entry[4]) for entry in found.values()]

    # ---- Firing

    def step(self) -> Fired | None:
        self._prepare()
        self.is_halted = False
        return self._cycle(1)

    def _cycle(self, most: int) -> Fired | None:
        """Fire up to that many times. Gives the last firing, or None if the agenda ran out."""
        engine, select, advance = self._engine, self._select, self._advance
        for _ in range(most):
            entry = select()
            if entry is None:
                return None
            matcher, facts = entry[5], entry[4]
            matcher.act(facts, self)
            matcher.has_fired = True
            if matcher.fired is not None:
                matcher.fired[entry[2]] = self._time, facts
            self._time += 1
            self._epoch += 1
            # The cursor must go on from the facts as productions will next see them.
            try:
                if engine.dirty:
                    engine.settle(self._read)
                if self._changed:
                    self._mirror()
            finally:
                advance(matcher.level.heap)
            if self.reopened:
                self._catch_up()
            self.last_stamp = engine.clock
            if self.is_halted:
                break
        return matcher.production, facts

    def run(self, limit: int, step: Callable[[], Fired | None] | None = None) -> int:
        """Fire until nothing is left or a production halts, and tell how many fired. `step` fires in our place."""
        self._prepare()
        self.is_halted, start = False, self._time
        watched = min(_LAST_FIRINGS, limit // 2 + 1)
        last: dict[Production, None] = {}
        with uncollected():
            while (left := limit - (self._time - start)) > 0:
                fired = step() if step else self._cycle(max(1, min(left - watched, _FIRINGS_BETWEEN_SWEEPS)))
                if fired is None or self.is_halted:
                    return self._time - start
                self._sweep()
                if left <= watched:
                    last[fired[0]] = None
        if self._select() is None:
            return limit
        raise runaway(list(last), limit)


def runaway(productions: list[Production], limit: int) -> CaseError:
    names = listing(sorted({production.name for production in productions}))
    message = f"the run did not end after {limit:,} firings; these rules kept firing: {names}"
    hint = "a fact that is modified matches anew; if the run is only long, raise --limit"
    return CaseError(Problem(message, productions[0].place if productions else None, hint))
