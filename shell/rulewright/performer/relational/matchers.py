"""One production in one memory. Its plans are compiled when first needed."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any

from rulewright.knowledge.relations import Atom, Fact, Gate, Production
from rulewright.performer.relational import matching
from rulewright.performer.relational.actions import can_return
from rulewright.performer.relational.alphas import Alpha, Selection, family
from rulewright.performer.relational.clauses import Compiled
from rulewright.performer.relational.engine import Engine
from rulewright.performer.relational.plans import Plan
from rulewright.performer.relational.store import Columns, Firing, index_key, match_of

if TYPE_CHECKING:
    from rulewright.performer.relational.levels import Level

Stamps = tuple[int, ...]
"""Negated, so that the least are those of the first match to fire."""
Facts = tuple[Fact, ...]
Match = tuple[Stamps, Facts]

ANY = object()
"""In the key of a gate, any value at all. A blank there is None, and is only itself."""

_SLACK = 20_000


def allowance(alive: int) -> int:
    """How much may be held before it is worth looking again for what is dead."""
    return 2 * alive + _SLACK


def _places(key: Fact, held: object) -> Columns:
    return tuple(at for at, own in enumerate(key) if own is held)


class Matcher:
    def __init__(self, engine: Engine, production: Production, place: int, level: Level) -> None:
        self.production, self.place, self.level = production, place, level
        self.has_fired = False
        self.fired: dict[Stamps, Firing] = {}
        """The matches that have fired and not returned since, if the production is one whose matches can return."""
        self._engine, self._sweep_at = engine, allowance(0)
        self._plans: dict[object, Plan] = {}
        self.blanks: dict[Gate, dict[Columns, None]] = {gate: {} for gate in production.gates}
        """For each gate, the places at which the keys of its matches have been seen to be blank."""

    @cached_property
    def is_valid(self) -> Plan:
        return self._bound(self._remembered(matching.validity))

    @cached_property
    def fire(self) -> Plan:
        return self._bound(self._remembered(matching.firing))

    def behind(self, gate: Gate | None, key: Fact) -> list[Match]:
        """The matches that have returned through the gate with this key or, without a gate, all matches."""
        job = (gate, _places(key, None), _places(key, ANY)) if None in key or ANY in key else (gate, (), ())
        if (plan := self._plans.get(job)) is None:
            plan = self._plans[job] = self._bound(matching.behind(self._engine, self.production, *job))
        matches: list[Match] = plan(key)
        for stamps, _ in matches if gate and self.fired else ():
            self.fired.pop(stamps, None)
        return matches

    def _absence(self, gate: Gate) -> Callable[..., bool]:
        probe, blanks = self._engine.resource("probe", gate.lookup, self.production.source), self.blanks[gate]

        def is_absent(*key: Any) -> bool:
            if None in key:
                blanks[_places(key, None)] = None
            return probe(*key) is False

        return is_absent

    def remaining(self, seed: Atom, position: tuple[Fact, int, Stamps]) -> list[Match]:
        """The matches of a fact with its stamp that come after these stamps. None of them is fired."""
        (fact, stamp, after), cycle = position, self.level.cycle
        cycle.rank = min(cycle.rank, self.level.rank)
        is_there = self._engine.views[seed.relation].facts.get(fact) == stamp
        return [match for match in self._cursor(seed, fact, stamp) if match[0] > after] if is_there else []

    def resume(self, waiting: Collection[Match]) -> None:
        """Go on from a saved memory, in which every standing match but these had fired."""
        production = self.production
        if can_return(production):
            self.fired = {stamps: (production, *facts) for stamps, facts in self.behind(None, ())}
        for stamps, facts in waiting:
            if self.is_alive(stamps, facts):
                self.fired.pop(stamps, None)
                self.level.offer(self, stamps, facts)

    def seeded(self, seed: Atom, is_cursor: bool = False) -> Plan:
        return self._bound(matching.seeded(self._engine, self.production, seed, self.level.rank, is_cursor))

    def _cursor(self, seed: Atom, fact: Fact, stamp: int) -> Iterator[Match]:
        if seed not in self._plans:
            self._plans[seed] = self.seeded(seed, is_cursor=True)
        cursor: Iterator[Match] = self._plans[seed](fact, stamp)
        return cursor

    def _remembered(self, compile_: Any) -> Compiled:
        shared, key = self._engine.shared, (compile_, self.production)
        if key not in shared:
            shared[key] = compile_(self._engine, self.production)
        compiled: Compiled = shared[key]
        return compiled

    def _bound(self, compiled: Compiled) -> Plan:
        return compiled.make(*(self._resource(*description) for description in compiled.resources))

    def _resource(self, *description: Any) -> Any:
        engine = self._engine
        match description:
            case ("engine" | "matcher" | "cycle" as kind,):
                return {"engine": engine, "matcher": self, "cycle": self.level.cycle}[kind]
            case "view", relation:
                return engine.views[relation]
            case "facts", relation:
                return engine.views[relation].facts
            case "family", relation, columns:
                return family(engine.views[relation], columns)
            case "alpha", selection:
                return self.alpha(selection)
            case "index", selection, columns:
                return self.alpha(selection).index(columns)
            case "tally", selection, columns:
                return self.alpha(selection).tally(columns)
            case "absence", gate:
                return self._absence(gate)
            case "cursor", seed:
                return partial(self._cursor, seed)
        return engine.resource(*description)

    def alpha(self, selection: Selection) -> Alpha:
        store = self._engine.views[selection.relation]
        alphas, key = family(store, selection.columns), index_key(selection.values, store.width)
        if key not in alphas:
            alphas[key] = Alpha(self._engine, selection, self.level.cycle)
        return alphas[key]

    def is_alive(self, stamps: Stamps, facts: Facts) -> bool:
        tables = (self._engine.views[atom.relation].facts for atom in self.production.body.atoms)
        return all(table.get(fact) == -stamp for table, fact, stamp in zip(tables, facts, stamps, strict=True))

    def sweep(self) -> None:
        if len(self.fired) > self._sweep_at:
            self.fired = {stamps: own for stamps, own in self.fired.items() if self.is_alive(stamps, match_of(own)[1])}
            self._sweep_at = allowance(len(self.fired))


class Site:
    """One pattern of a production, where a new fact can seed matches."""

    __slots__ = ("atom", "matcher", "plan")

    def __init__(self, matcher: Matcher, atom: Atom) -> None:
        self.matcher, self.atom = matcher, atom
        self.plan: Plan = self._first

    def _first(self, fact: Fact, stamp: int) -> object:
        self.plan = self.matcher.seeded(self.atom)
        return self.plan(fact, stamp)
