"""The recognise-act cycle.

Matching is lazy, as in LEAPS. A new fact is only put on a stack. When its turn comes, it seeds a cursor over
the matches in which it is the newest fact, and the cursor is advanced one match at a time. Most matches that
an eager network would build are never looked at, because something newer changes the facts first.
"""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Callable, Collection, Iterator
from heapq import heapify, heappop, heappush
from itertools import count
from typing import Any

from rulewright.errors import CaseError, Problem, listing
from rulewright.knowledge.cases import Graded
from rulewright.knowledge.loader import uncollected
from rulewright.knowledge.relations import Atom, Fact, Gate, Production
from rulewright.knowledge.types import spell
from rulewright.performer.relational import matching
from rulewright.performer.relational.engine import Engine
from rulewright.performer.relational.plans import Plan
from rulewright.performer.relational.store import Changes, Store

Stamps = tuple[int, ...]
Facts = tuple[Fact, ...]
Entry = tuple[int, int, Stamps, int, Facts, "Matcher", Any, float, int]
"""A match in a heap, first to fire first: its newest stamp negated, its production's place, its stamps negated,
a tie-breaker, its facts, its matcher, the cursor and seed that gave it, when it returned, and when it was checked."""

_LAST_FIRINGS = 500
_SLACK = 1000


class Matcher:
    """One production in one memory."""

    def __init__(self, engine: Engine, production: Production, place: int, level: Level) -> None:
        self.production, self.place, self.level = production, place, level
        self.times_fired = 0
        self.fired: dict[Stamps, tuple[int, Facts]] | None = {} if production.gates else None
        """When each match last fired. Without gates none is ever found twice, so none need be remembered."""
        self._engine, self._sweep_at = engine, _SLACK
        self._plans: dict[Atom | Gate | None, Plan] = {}
        for compile_ in (matching.validity, matching.effects):
            if (production, compile_) not in engine.shared:
                engine.shared[production, compile_] = compile_(engine, production)
        self.is_valid = engine.bind(engine.shared[production, matching.validity])
        self.effects = engine.bind(engine.shared[production, matching.effects])

    def plan(self, seed: Atom | Gate | None) -> Plan:
        if seed not in self._plans:
            self._plans[seed] = matching.matches(self._engine, self.production, seed)
        return self._plans[seed]

    def remember(self, stamps: Stamps, facts: Facts, time: int) -> None:
        assert self.fired is not None
        self.fired[stamps] = time, facts
        if len(self.fired) > self._sweep_at:
            self.fired = {own: record for own, record in self.fired.items() if self.is_alive(own, record[1])}
            self._sweep_at = 2 * len(self.fired) + _SLACK

    def is_alive(self, stamps: Stamps, facts: Facts) -> bool:
        tables = (self._engine.views[atom.relation].facts for atom in self.production.body.atoms)
        return all(table.get(fact) == -stamp for table, fact, stamp in zip(tables, facts, stamps, strict=True))


class Level:
    """The productions of one priority: their matches so far, and the facts that have yet to seed any."""

    def __init__(self) -> None:
        self.heap: list[Entry] = []
        self.seeds: list[tuple[int, Fact, Store]] = []
        self.sites: dict[Store, list[tuple[Matcher, Atom]]] = {}
        self._sweep_at = _SLACK

    def added(self, store: Store, facts: Collection[Fact]) -> None:
        seeds, stamps = self.seeds, store.facts
        for fact in facts:
            seeds.append((stamps[fact], fact, store))
        if len(seeds) + len(self.heap) > self._sweep_at:
            self.sweep()

    def removing(self, store: Store, facts: Collection[Fact] = ()) -> None:
        """What is gone is noticed when its turn comes."""

    resetting = removing

    def sweep(self) -> None:
        if len(self.seeds) + len(self.heap) > self._sweep_at:
            self.seeds[:] = [seed for seed in self.seeds if seed[2].facts.get(seed[1]) == seed[0]]
            self.heap[:] = [entry for entry in self.heap if entry[6] or entry[5].is_valid(entry[2], entry[4])]
            heapify(self.heap)
            self._sweep_at = 2 * (len(self.seeds) + len(self.heap)) + _SLACK


class GateWatcher:
    """Notes the keys for which a gate may have opened since the last cycle."""

    def __init__(self, agenda: Agenda, matcher: Matcher, gate: Gate) -> None:
        self._agenda, self._matcher, self._gate = agenda, matcher, gate

    def _note(self, key: Fact | None) -> None:
        self._agenda.reopened[
            self._matcher, None if key is None or (None in key and not self._gate.present) else self._gate, key or ()
        ] = None

    def added(self, store: Store, facts: Collection[Fact]) -> None:
        for fact in facts if self._gate.present else ():
            self._note(fact)

    def removing(self, store: Store, facts: Collection[Fact]) -> None:
        for fact in () if self._gate.present else facts:
            # A fact that came and went between two cycles never made a match lapse.
            if store.facts[fact] <= self._agenda.last_stamp:
                self._note(tuple([fact[at] for at in self._gate.lookup.columns]))

    def resetting(self, store: Store) -> None:
        if not self._gate.present:
            self._note(None)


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
        self.has_started = True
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
                level.sites.setdefault(engine.views[atom.relation], []).append((matcher, atom))
            for gate in matcher.production.gates:
                engine.views[gate.lookup.relation].watchers.append(GateWatcher(self, matcher, gate))
            if not atoms if already is None else matcher not in already:
                self.reopened[matcher, None, ()] = None
        for level in self._levels:
            for store in level.sites:
                store.watchers.append(level)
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
        self._epoch += 1
        while self.reopened:
            (matcher, gate, key), _ = self.reopened.popitem()
            for stamps, facts in matcher.plan(gate)(key, 0):
                self.offer(matcher, stamps, facts, self._time if gate else -math.inf)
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

    def _advance(self, matcher: Matcher, cursor: tuple[Iterator[tuple[Stamps, Facts]], int, Fact, Store]) -> None:
        found, stamp, fact, store = cursor
        if store.facts.get(fact) == stamp and (match := next(found, None)):
            # A cursor works from copies, so a match that it gives after a pause may hold a fact that is gone.
            heappush(
                matcher.level.heap,
                (-stamp, matcher.place, match[0], next(self._ties), match[1], matcher, cursor, -math.inf, -1),
            )

    def _sow(self, level: Level) -> None:
        stamp, fact, store = level.seeds.pop()
        if store.facts.get(fact) == stamp:
            for matcher, atom in level.sites[store]:
                found = matcher.plan(atom)(fact, stamp)
                if match := next(found, None):
                    cursor = found, stamp, fact, store
                    heappush(
                        level.heap,
                        (
                            -stamp,
                            matcher.place,
                            match[0],
                            next(self._ties),
                            match[1],
                            matcher,
                            cursor,
                            -math.inf,
                            self._epoch,
                        ),
                    )

    def _stands(self, entry: Entry) -> bool:
        _, _, stamps, _, facts, matcher, _, since, epoch = entry
        if matcher.fired and stamps in matcher.fired and matcher.fired[stamps][0] >= since:
            return False
        return epoch == self._epoch or bool(matcher.is_valid(stamps, facts))

    def _select(self) -> Entry | None:
        """The next match to fire, which is left at the top of its heap."""
        for level in self._levels:
            heap, seeds = level.heap, level.seeds
            while seeds or heap:
                if seeds and (not heap or seeds[-1][0] >= -heap[0][0]):
                    self._sow(level)
                elif self._stands(heap[0]):
                    return heap[0]
                elif (entry := heappop(heap))[6]:
                    self._advance(entry[5], entry[6])
        return None

    def _prepare(self) -> None:
        if not self.has_started:
            self.start()
        self._catch_up()

    def pending(self) -> list[tuple[Matcher, Facts]]:
        """Every match that could fire now, in order. This finds all that laziness had put off."""
        self._prepare()
        found: dict[tuple[Matcher, Stamps], Entry] = {}
        while entry := self._select():
            heappop(entry[5].level.heap)
            found.setdefault((entry[5], entry[2]), entry)
            if entry[6]:
                self._advance(entry[5], entry[6])
        for entry in found.values():
            self.offer(entry[5], entry[2], entry[4], entry[7])
        return [(entry[5], entry[4]) for entry in found.values()]

    # ---- Firing

    def step(self) -> tuple[Production, Facts] | None:
        self._prepare()
        self.is_halted = False
        return self._fire()

    def _fire(self) -> tuple[Production, Facts] | None:
        entry = self._select()
        if entry is None:
            return None
        _, _, stamps, _, facts, matcher, cursor, _, _ = entry
        engine, production, effects = self._engine, matcher.production, matcher.effects(facts)
        heappop(matcher.level.heap)
        if matcher.fired is not None:
            matcher.remember(stamps, facts, self._time)
        matcher.times_fired += 1
        self._time += 1
        for action, values in zip(production.actions, effects, strict=False):
            verb, target = action.verb, action.target
            if verb == "assert" or (verb == "modify" and engine.remove(target, facts[action.atom or 0])):
                if engine.add(target, values):
                    engine.makers[target, values] = production, facts
            elif verb == "retract":
                engine.remove(target, values if action.atom is None else facts[action.atom])
            elif verb == "set":
                engine.assign(target, Graded(values[0]), production)
            elif verb == "say":
                shown = (
                    held if held is None or not part else part.type.show(held)
                    for part, held in zip(action.values, values, strict=True)
                )
                self.said.append("".join(map(spell, shown)))
            elif verb == "halt":
                self.is_halted = True
        try:
            self._catch_up()
        finally:
            if cursor:
                self._advance(matcher, cursor)
        return production, facts

    def run(self, limit: int, step: Callable[[], tuple[Production, Facts] | None] | None = None) -> int:
        """Fire until nothing is left or a production halts, and tell how many fired."""
        self._prepare()
        self.is_halted, start, fire = False, self._time, step or self._fire
        last: Counter[Production] = Counter()
        with uncollected():
            for left in range(limit, 0, -1):
                fired = fire()
                if fired is None or self.is_halted:
                    return self._time - start
                if left <= min(_LAST_FIRINGS, limit // 2 + 1):
                    last[fired[0]] += 1
        if self._select() is None:
            return limit
        raise runaway(list(last), limit)


def runaway(productions: list[Production], limit: int) -> CaseError:
    names = listing(sorted({production.name for production in productions}))
    message = f"the run did not end after {limit:,} firings; these rules kept firing: {names}"
    hint = "a fact that is modified matches anew; if the run is only long, raise --limit"
    return CaseError(Problem(message, productions[0].place if productions else None, hint))
