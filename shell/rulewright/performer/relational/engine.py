"""One working memory: the stores, and the strata and attributes that follow from them, settled on demand."""

from __future__ import annotations

import heapq
import math
from collections.abc import Callable, Collection, Hashable, Sequence
from itertools import count, filterfalse
from typing import Any, Protocol, TypeVar

from rulewright.collector import uncollected
from rulewright.errors import Source
from rulewright.knowledge import expressions as e
from rulewright.knowledge import types as t
from rulewright.knowledge.cases import Case, Graded
from rulewright.knowledge.program import Attribute, Program
from rulewright.knowledge.relations import Fact, Field, Production, Relation, Stratum
from rulewright.performer import numbers
from rulewright.performer.direct import Direct
from rulewright.performer.relational.clauses import Compiled
from rulewright.performer.relational.closure import Closure
from rulewright.performer.relational.probes import Probe
from rulewright.performer.relational.store import Store
from rulewright.performer.relational.strata import Deriver
from rulewright.performer.relational.tabling import Table
from rulewright.performer.terms import Value

DEFAULT_LIMIT = 1_000_000

_A = TypeVar("_A")
_R = TypeVar("_R")


class Reckoner:
    """Keeps up one attribute that relations or productions read."""

    def __init__(self, engine: Engine, attribute: Attribute, place: int) -> None:
        self._engine, self._attribute, self.place = engine, attribute, place
        self.is_dirty = True

    def watch(self) -> None:
        for node in self._engine.program.reads[self._attribute.index]:
            if node < 0:
                self._engine.stores[~node].watchers.append(self)

    def spoil(self) -> None:
        self._engine.disturb(self)

    def added(self, store: Store, facts: Collection[Fact] = ()) -> None:
        self._engine.disturb(self)

    removing = resetting = added

    def update(self) -> None:
        attributes, index = self._engine.attributes, self._attribute.index
        before = attributes.values.get(index), attributes.supports.get(index)
        attributes.values[index] = attributes.evaluate(self._attribute, attributes.read)
        if before != (attributes.values[index], attributes.supports.get(index)):
            for reader in self._engine.readers.get(index, ()):
                reader.spoil()


Unit = Deriver | Table | Reckoner


class Listener(Protocol):
    """The agenda, once productions have begun to match."""

    def interrupt(self) -> None:
        """Conclusions are no longer up to date."""

    def sweep(self) -> None:
        """Drop what is held of facts that are gone. This is needed even if no production is run again."""


class Engine:
    def __init__(self, program: Program, case: Case, limit: int = DEFAULT_LIMIT) -> None:
        self.program, self.case, self.limit = program, dict(case), limit
        self.shared: dict[Hashable, Any] = program.compiled
        self.stores = [Store(len(relation.fields)) for relation in program.relations]
        self.views = self.stores
        """The stores as productions see them."""
        self.clock = 0
        self.assigned: dict[int, Production] = {}
        self.listener: Listener | None = None
        self.sweep_at = math.inf
        self.packed: dict[int, Closure] = {}
        """Relations that are worked out, but whose facts nothing has yet needed one by one."""
        self.unlisted: set[int] = set()
        """The relations whose facts a consultation has yet to be told in full."""
        self.attributes = Direct(program, self.case, self)
        self.attributes.guard = True
        self._probes: dict[e.Lookup, Probe] = {}
        self._units: list[Unit] = []
        self.readers: dict[int, list[Unit]] = {}
        self._unit_of: dict[int, Unit] = {}
        for place, (step, nodes, attributes) in enumerate(self.remembered(_steps, program)):
            if isinstance(step, Stratum):
                unit: Unit = (Table if step.asked else Deriver)(self, step, place)
            else:
                unit = Reckoner(self, step, place)
            unit.watch()
            self._units.append(unit)
            self._unit_of.update(dict.fromkeys(nodes, unit))
            for index in attributes:
                self.readers.setdefault(index, []).append(unit)
        self.dirty = list(range(len(self._units)))

    def remembered(self, function: Callable[[_A], _R], argument: _A) -> _R:
        """The result of an analysis of the program, shared by all its memories."""
        key = function, argument
        if key not in self.shared:
            self.shared[key] = function(argument)
        found: _R = self.shared[key]
        return found

    # ---- What plans need

    def fields(self, relation: int) -> Sequence[Field | None]:
        relations = self.program.relations
        return relations[relation].fields if relation < len(relations) else [None] * self.stores[relation].width

    def probe(self, lookup: e.Lookup, source: Source) -> Probe:
        if lookup not in self._probes:
            unit = self._unit_of.get(~lookup.relation)
            self._probes[lookup] = Probe(
                lookup, self.stores[lookup.relation], source, unit.fill if isinstance(unit, Table) else None
            )
        return self._probes[lookup]

    def bind(self, compiled: Compiled) -> Callable[..., Any]:
        return compiled.make(*(self.resource(*description) for description in compiled.resources))

    def resource(self, kind: str, *details: Any) -> Any:
        if kind == "values":
            return lambda: [self._value(node) for node in details]
        if kind == "probe":
            return self.probe(*details)
        store = self.stores[details[0]]
        if len(details) == 1:
            return store
        return store.facts if len(details[1]) in (0, store.width) else store.index(details[1])

    def _value(self, node: e.Expression) -> Value:
        value = self.attributes.value(node)
        return (
            Value(value.held, value.known, noise=numbers.noise(self.attributes.ops, value))
            if isinstance(node.type, t.Number)
            else value
        )

    # ---- Changes

    def add(self, relation: int, fact: Fact) -> bool:
        store = self.stores[relation]
        if fact in store.facts:
            return False
        self.clock += 1
        store.add(fact, self.clock)
        if self.listener and self.clock > self.sweep_at:
            self.listener.sweep()
        return True

    def add_all(self, relation: int, facts: list[Fact], may_be_blank: bool = True) -> int:
        store = self.stores[relation]
        start = self.clock + 1
        listed = list(filterfalse(store.facts.__contains__, facts)) if store.facts else facts
        # An empty store's own table is filled directly, to spare a copy.
        fresh = {} if store.facts else store.facts
        fresh.update(zip(listed, count(start)))
        if len(fresh) < len(listed):
            # A repeated row keeps the stamp of its first appearance.
            fresh.update(zip(list(fresh), count(start)))
        self.clock += len(fresh)
        if fresh:
            store.add_all(fresh, may_be_blank)
        if self.listener and self.clock > self.sweep_at:
            self.listener.sweep()
        return self.clock + 1 - start

    def remove(self, relation: int, fact: Fact) -> bool:
        return self.stores[relation].remove(fact)

    def add_stated_facts(self) -> None:
        for relation, fact in self.program.facts:
            self.add(relation.given, fact)

    def leave_open(self, relation: Relation) -> None:
        """Any further fact of this relation may yet be given."""
        anything = Store(len(relation.fields))
        anything.add((None,) * anything.width, 0)
        self.stores[relation.given].doubt(anything)

    def assign(self, index: int, answer: Graded, production: Production | None = None) -> None:
        self.case[index] = answer
        if production is None:
            self.assigned.pop(index, None)
        else:
            self.assigned[index] = production
        if index in self._unit_of:
            self._unit_of[index].spoil()

    # ---- Settling

    def disturb(self, unit: Unit) -> None:
        if not unit.is_dirty:
            unit.is_dirty = True
            heapq.heappush(self.dirty, unit.place)
            if self.listener:
                self.listener.interrupt()

    def is_worked_out(self, relation: int) -> bool:
        """Whether the relation can be brought up to date without starting afresh."""
        unit = self._unit_of.get(~relation)
        return not (isinstance(unit, Deriver) and unit.is_stale)

    def size(self, relation: int) -> int:
        self.settle((~relation,), unpack=False)
        return self.packed[relation].size if relation in self.packed else len(self.stores[relation].facts)

    def unpack(self, relation: int) -> None:
        if closure := self.packed.pop(relation, None):
            with uncollected():
                self.stores[relation].fill(closure.facts())

    def settle(self, nodes: tuple[int, ...] | None = None, unpack: bool = True) -> None:
        """Bring these attributes and relations up to date, or all of them."""
        dirty, deferred = self.dirty, []
        wanted = None if nodes is None or not dirty else self._places(nodes)
        try:
            while dirty:
                place = heapq.heappop(dirty)
                deferred.append(place)
                if wanted is None or place in wanted:
                    unit = self._units[place]
                    try:
                        unit.update()
                    except BaseException:
                        unit.spoil()
                        raise
                    unit.is_dirty = False
                    deferred.pop()
        finally:
            for place in deferred:
                heapq.heappush(dirty, place)
        for relation in list(self.packed) if unpack and self.packed else ():
            if nodes is None or ~relation in nodes:
                self.unpack(relation)

    def _places(self, nodes: tuple[int, ...]) -> set[int]:
        if nodes not in self.shared:
            upstream = self.program.upstream(list(nodes), acted=False)
            self.shared[nodes] = {self._unit_of[node].place for node in upstream if node in self._unit_of}
        places: set[int] = self.shared[nodes]
        return places


def _steps(program: Program) -> list[tuple[Attribute | Stratum, list[int], set[int]]]:
    """What a memory must keep up, each with its nodes in the graph and the attributes that it reads."""
    required = e.dependencies(*(requirement.condition for requirement in program.requirements))
    needed = program.upstream(
        [*(~relation.index for relation in program.relations), *program.read_by_productions, *required]
    )
    steps = []
    for step in program.schedule:
        nodes = [~relation for relation in step.relations] if isinstance(step, Stratum) else [step.index]
        if nodes[0] in needed:
            steps.append((step, nodes, {read for node in nodes for read in program.reads[node] if read >= 0}))
    return steps
