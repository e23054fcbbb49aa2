"""One production in one memory, and what the agenda keeps for each priority."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from heapq import heapify
from typing import TYPE_CHECKING

from rulewright.knowledge.relations import Atom, Fact, Gate, Production
from rulewright.performer.relational import matching
from rulewright.performer.relational.engine import Engine
from rulewright.performer.relational.plans import Plan
from rulewright.performer.relational.store import Seed, Store

if TYPE_CHECKING:
    from rulewright.performer.relational.agenda import Agenda

Stamps = tuple[int, ...]
Facts = tuple[Fact, ...]
Cursor = tuple[Iterator[tuple[Stamps, Facts]], Seed]
Entry = tuple[int, int, Stamps, int, Facts, "Matcher", Cursor | None, float, int]
"""A match in a heap, first to fire first: its newest stamp negated, its production's place, its stamps negated,
a tie-breaker, its facts, its matcher, the cursor that gave it, when it returned, and when it was last checked."""

_SLACK = 20_000


class Matcher:
    def __init__(self, engine: Engine, production: Production, place: int, level: Level) -> None:
        self.production, self.place, self.level = production, place, level
        self.has_fired = False
        # Only a gate can bring a match up twice, and not even a gate if firing takes one of its facts away.
        can_return = production.gates and all(action.atom is None for action in production.actions)
        self.fired: dict[Stamps, tuple[int, Facts]] | None = {} if can_return else None
        """When each match last fired."""
        self._engine, self._sweep_at = engine, _SLACK
        self._plans: dict[Atom | Gate | None, Plan] = {}
        for compile_ in (matching.validity, matching.actions):
            if (production, compile_) not in engine.shared:
                engine.shared[production, compile_] = compile_(engine, production)
        self.is_valid = engine.bind(engine.shared[production, matching.validity])
        self.act = engine.bind(engine.shared[production, matching.actions])

    def plan(self, seed: Atom | Gate | None) -> Plan:
        if seed not in self._plans:
            self._plans[seed] = matching.matches(self._engine, self.production, seed)
        return self._plans[seed]

    def is_alive(self, stamps: Stamps, facts: Facts) -> bool:
        tables = (self._engine.views[atom.relation].facts for atom in self.production.body.atoms)
        return all(table.get(fact) == -stamp for table, fact, stamp in zip(tables, facts, stamps, strict=True))

    def sweep(self) -> None:
        if self.fired and len(self.fired) > self._sweep_at:
            self.fired = {stamps: record for stamps, record in self.fired.items() if self.is_alive(stamps, record[1])}
            self._sweep_at = 2 * len(self.fired) + _SLACK


class Site:
    """One pattern of a production, where a new fact can seed matches. Its plan is compiled when first needed."""

    __slots__ = ("atom", "matcher", "plan")

    def __init__(self, matcher: Matcher, atom: Atom) -> None:
        self.matcher, self.atom = matcher, atom
        self.plan: Plan = self._first

    def _first(self, fact: Fact, stamp: int) -> object:
        self.plan = self.matcher.plan(self.atom)
        return self.plan(fact, stamp)


class Level:
    """The productions of one priority: their matches so far, and the facts that have yet to seed any."""

    def __init__(self) -> None:
        self.heap: list[Entry] = []
        self.seeds: list[Seed] = []
        self.sites: dict[Store, list[Site]] = {}
        self._sweep_at = _SLACK

    def sweep(self) -> None:
        """What is gone is usually dropped when its turn comes, but that turn may never come."""
        if len(self.seeds) + len(self.heap) > self._sweep_at:
            self.seeds[:] = [seed for seed in self.seeds if seed[2].facts.get(seed[1]) == seed[0]]
            self.heap[:] = [entry for entry in self.heap if _may_fire(entry)]
            heapify(self.heap)
            self._sweep_at = 2 * (len(self.seeds) + len(self.heap)) + _SLACK


def _may_fire(entry: Entry) -> bool:
    if entry[6] is None:
        return bool(entry[5].is_valid(entry[2], entry[4]))
    stamp, fact, store = entry[6][1]
    return store.facts.get(fact) == stamp


class GateWatcher:
    """Notes the keys for which a gate may have opened since the last cycle."""

    def __init__(self, agenda: Agenda, matcher: Matcher, gate: Gate, store: Store) -> None:
        self._agenda, self._matcher, self._gate = agenda, matcher, gate
        (store.watchers if gate.present else store.mourners).append(self)

    def added(self, store: Store, facts: Collection[Fact]) -> None:
        for fact in facts:
            self._agenda.reopened[self._matcher, self._gate, fact] = None

    def removing(self, store: Store, facts: Collection[Fact]) -> None:
        for fact in () if self._gate.present else facts:
            # A fact that came and went between two cycles never made a match lapse.
            if store.facts[fact] <= self._agenda.last_stamp:
                key = tuple([fact[at] for at in self._gate.lookup.columns])
                self._agenda.reopened[
                    (self._matcher, None, ()) if None in key else (self._matcher, self._gate, key)
                ] = None

    def resetting(self, store: Store) -> None:
        if not self._gate.present:
            self._agenda.reopened[self._matcher, None, ()] = None
