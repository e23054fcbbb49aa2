"""Works out the relations of one stratum a set at a time, and keeps them true as facts come and go.

Each concluded fact is stamped later than the facts of its own stratum that first gave it. When a premise
goes, what rested on it is suspected, and is kept if older facts still support it. So a cycle cannot hold
itself up, and a removal spreads no further than the support that it really breaks.
"""

from __future__ import annotations

import math
from collections.abc import Collection, Iterable
from itertools import filterfalse
from typing import TYPE_CHECKING, Any

from rulewright.collector import uncollected
from rulewright.errors import CaseError, Problem, listing
from rulewright.knowledge import expressions as e
from rulewright.knowledge.relations import Atom, Derivation, Fact, Stratum
from rulewright.performer.relational.clauses import UndecidedError
from rulewright.performer.relational.closure import Closure, carried_column, is_transitive, one_more_link
from rulewright.performer.relational.plans import Aim, Plan, Seed, plan, without_lookups
from rulewright.performer.relational.store import Columns, Store

if TYPE_CHECKING:
    from rulewright.performer.relational.engine import Engine

MATCHES_PER_FIRING = 10
"""The limit on firings bounds the rounds of a recursion that computes new values, and this times it the matches."""
_BATCH = 128


class Site:
    """One place at which a rule reads a relation, with the rows that have yet to pass through it."""

    __slots__ = ("derivation", "pending", "seed", "stable", "used")

    def __init__(self, derivation: Derivation, seed: Atom | e.Lookup, stable: Columns) -> None:
        self.derivation, self.seed, self.stable = derivation, seed, stable
        self.pending: dict[Fact, Any] = {}
        if isinstance(seed, Atom):
            self.used = {at for at, term in enumerate(seed.terms) if term is not None}
        else:
            self.used = {*seed.columns, seed.measured} - {None}  # type: ignore[assignment]

    def keys(self, store: Store, facts: Collection[Fact]) -> list[Fact]:
        """For a lookup, the keys whose answer these facts may change."""
        seed = self.seed
        assert isinstance(seed, e.Lookup)
        keys = {tuple([fact[at] for at in seed.columns]) for fact in facts}
        return [key for key in keys if seed.kind != "exists" or len(store.bucket(seed.columns, key)) <= len(facts)]


class Deriver:
    def __init__(self, engine: Engine, stratum: Stratum, place: int) -> None:
        self._engine, self._stratum, self.place = engine, stratum, place
        self.is_dirty = self.is_stale = True
        self._is_doubting = False
        self._sites: dict[Store, list[Site]] = {}
        for derivation in stratum.derivations:
            stable = engine.remembered(without_lookups, derivation)[1]
            seeds: list[Atom | e.Lookup] = [*derivation.body.atoms, *e.lookups(*derivation.expressions)]
            for seed in seeds:
                self._sites.setdefault(engine.stores[seed.relation], []).append(Site(derivation, seed, stable))
        self._own = [engine.stores[relation] for relation in stratum.relations]
        self._is_recursive = any(store in self._sites for store in self._own)
        self._invents = self._is_recursive and any(map(_computes, stratum.derivations))
        self._waiting: dict[Site, None] = {}
        self._suspects: dict[int, set[Fact]] = {}
        self._plans: dict[tuple[Derivation, Aim, Seed], Plan] = {}
        self._stamp = self._planned_for = 0
        for store in self._own:
            store.watchers += [self] * (store in self._sites)

    def watch(self) -> None:
        for store in self._sites:
            store.watchers += [self] * (store not in self._own)

    def _plan(self, derivation: Derivation, aim: Aim, seed: Seed = None) -> Plan:
        key = derivation, aim, seed
        if key not in self._plans:
            self._plans[key] = plan(self._engine, derivation, aim, seed, self._stratum.relations)
        return self._plans[key]

    def _replan_if_grown(self) -> None:
        size = sum([len(store.facts) for store in self._sites])
        if size > 4 * self._planned_for + 50:
            self._plans.clear()
            self._planned_for = size

    def _is_unsure(self, store: Store) -> bool:
        return bool(store.doubtful) or any(site.used & store.blanks.keys() for site in self._sites[store])

    # ---- Noticing changes

    def spoil(self) -> None:
        """Have the stratum worked out afresh."""
        self.is_stale = True
        self._engine.packed.pop(self._stratum.relations[0], None)
        self._waiting.clear()
        self._suspects.clear()
        self._engine.disturb(self)

    def resetting(self, store: Store) -> None:
        if not self.is_stale:
            self.spoil()

    def _follows(self, store: Store) -> bool:
        """Whether a change to the store can be followed fact by fact."""
        if not self.is_stale and (self._is_doubting or (not store.is_regular and self._is_unsure(store))):
            self.spoil()
        elif not self.is_dirty:
            self._engine.disturb(self)
        if self._engine.packed:
            self._engine.unpack(self._stratum.relations[0])
        return not self.is_stale

    def added(self, store: Store, facts: Collection[Fact]) -> None:
        if len(facts) > 1000 and 2 * len(facts) > len(store.facts) and store not in self._own:
            self.spoil()
        for site in self._sites[store] if self._follows(store) else ():
            if type(site.seed) is Atom:
                site.pending.update(facts if type(facts) is dict else dict.fromkeys(facts))
                self._waiting[site] = None
            else:
                self._shake(site, store, facts)

    def removing(self, store: Store, facts: Collection[Fact]) -> None:
        for site in self._sites[store] if self._follows(store) else ():
            if type(site.seed) is Atom:
                for fact in facts if site.pending else ():
                    site.pending.pop(fact, None)
                self._suspect(site, facts)
            else:
                self._shake(site, store, facts)

    def _shake(self, site: Site, store: Store, facts: Collection[Fact]) -> None:
        """A lookup's answer may have changed, so conclusions may be lost and gained."""
        if keys := site.keys(store, facts):
            site.pending.update(dict.fromkeys(keys))
            self._waiting[site] = None
            self._suspect(site, keys)
            if len(site.pending) > 2 * len(store.facts) + 10_000:
                self.spoil()

    def _suspect(self, site: Site, rows: Collection[Fact]) -> None:
        """This must be done now, while the other premises of what may be lost are still there to be found."""
        try:
            found = self._plan(site.derivation, Aim.SUSPECT, site.seed)(rows)
        except (UndecidedError, CaseError):
            self.spoil()
            return
        relation = site.derivation.relation
        store = self._engine.stores[relation]
        if len(site.stable) < store.width:
            found = [fact for key in set(found) for fact in store.bucket(site.stable, key)]
        if found:
            self._suspects.setdefault(relation, set()).update(filter(store.facts.__contains__, found))

    # ---- Catching up

    def update(self) -> None:
        try:
            if not self.is_stale:
                self._replan_if_grown()
                if self._suspects:
                    self._withdraw()
                self._propagate()
        except UndecidedError:
            self.is_stale = True
        if self.is_stale:
            with uncollected():
                self._recompute()

    def _recompute(self) -> None:
        self._clear()
        self._is_doubting = any(map(self._is_unsure, self._sites))
        if not self._is_doubting:
            try:
                self.derive()
                return
            except UndecidedError:
                self._clear()
                self._is_doubting = True
        self._derive_doubting()
        self.is_stale = False

    def _clear(self) -> None:
        self.is_stale = True
        self._waiting.clear()
        self._suspects.clear()
        self._plans.clear()
        for site in (site for own in self._sites.values() for site in own):
            site.pending.clear()
        for store in self._own:
            store.clear()
        self._planned_for = sum(len(store.facts) for store in self._sites)

    def _is_base(self, derivation: Derivation) -> bool:
        return not any(atom.relation in self._stratum.relations for atom in derivation.body.atoms)

    def derive(self) -> None:
        """Semi-naive evaluation, from nothing: each round joins only what the last one added."""
        engine, derivations = self._engine, self._stratum.derivations
        column = engine.remembered(carried_column, self._stratum) if not self._invents else None
        transitive = engine.remembered(is_transitive, self._stratum)
        column = 0 if transitive else column
        self.is_stale = column is not None
        bases = (d for d in derivations if self._is_base(d))
        if column is None:
            for derivation in bases:
                self._add(derivation.relation, self._plan(derivation, Aim.GAIN)(None))
            self._propagate()
            return
        start = [fact for derivation in bases for fact in self._plan(derivation, Aim.GAIN)(None)]
        sites = self._sites[self._own[0]]
        steps = [one_more_link(start)] if transitive else [self._plan(s.derivation, Aim.GAIN, s.seed) for s in sites]
        closure, relation = Closure(start, column, steps, self._stamp), self._stratum.relations[0]
        self._stamp = closure.last_stamp
        if self._own[0].watchers == [self] and relation < len(engine.program.relations):
            engine.packed[relation] = closure
        else:
            self._own[0].add_all(closure.facts())
        self.is_stale = False

    def _add(self, relation: int, facts: Iterable[Fact]) -> None:
        store = self._engine.stores[relation]
        self._stamp += 1
        if fresh := dict.fromkeys(filterfalse(store.facts.__contains__, facts) if store.facts else facts, self._stamp):
            store.add_all(fresh)

    def _propagate(self) -> None:
        waiting, rounds, work = self._waiting, 0, 0
        while waiting:
            site = next(iter(waiting))
            del waiting[site]
            rows, site.pending = site.pending, {}
            rounds += 1
            # A recursion without end may multiply its facts each round, so it is checked as it goes.
            for batch in _batches(rows) if self._invents else [rows] * bool(rows):
                found = self._plan(site.derivation, Aim.GAIN, site.seed)(batch)
                self._add(site.derivation.relation, found)
                if self._is_recursive:
                    work += len(found)
                    self._replan_if_grown()
                    self._guard(rounds, work)

    def _guard(self, rounds: int, work: int) -> None:
        if self._invents and (rounds > self._engine.limit or work > MATCHES_PER_FIRING * self._engine.limit):
            rules = [d.rule for d in self._stratum.derivations if d.rule and not self._is_base(d)]
            message = f"these rules keep concluding new facts: {listing(dict.fromkeys(rule.name for rule in rules))}"
            raise CaseError(Problem(message, rules[0].place if rules else None, "bound the values, or raise --limit"))

    def _is_supported(self, relation: int, fact: Fact, limit: float) -> bool:
        return any(self._plan(d, Aim.SUPPORT)(fact, limit) for d in self._stratum.derivations if d.relation == relation)

    def _withdraw(self) -> None:
        lost = []
        while self._suspects:
            relation, suspects = self._suspects.popitem()
            store = self._engine.stores[relation]
            stamps = store.facts
            if gone := [f for f in suspects if f in stamps and not self._is_supported(relation, f, stamps[f])]:
                store.remove_all(gone)
                lost.append((relation, gone))
        for relation, gone in lost if self._is_recursive else ():
            self._add(relation, [fact for fact in gone if self._is_supported(relation, fact, math.inf)])

    def _derive_doubting(self) -> None:
        """As `derive`, but keeping the facts that undecided matches might give, too."""
        stores, rounds, work = self._engine.stores, 0, 0
        doubts = {relation: Store(stores[relation].width) for relation in self._stratum.relations}
        found = [(d.relation, self._plan(d, Aim.DOUBT)(None)) for d in self._stratum.derivations if self._is_base(d)]
        while found:
            relation, matches = found.pop()
            store, doubtful, news = stores[relation], doubts[relation], Store(stores[relation].width)
            sure = {fact: 0 for fact, is_sure in matches if is_sure and fact not in store.facts}
            store.add_all(sure, may_be_blank=True)
            news.add_all(sure, may_be_blank=True)
            # A doubtful blank may stand for a value that no sure fact has, so it is never redundant.
            unsure = {
                f: 0
                for f, is_sure in matches
                if not is_sure and f not in doubtful.facts and (f not in store.facts or None in f)
            }
            if unsure:
                doubtful.add_all(unsure, may_be_blank=True)
                store.doubt(doubtful)
                news.doubtful = Store(store.width)
                news.doubtful.add_all(unsure, may_be_blank=True)
            for site in self._sites.get(store, ()) if sure or unsure else ():
                found.append((site.derivation.relation, self._plan(site.derivation, Aim.DOUBT, site.seed)(news)))
            rounds, work = rounds + 1, work + len(matches)
            self._guard(rounds, work)
        for relation, doubtful in doubts.items():
            doubtful.remove_all(
                [fact for fact in doubtful.facts if fact in stores[relation].facts and None not in fact]
            )
            stores[relation].doubt(doubtful if doubtful.facts else None)


def _batches(rows: Iterable[Fact]) -> list[list[Fact]]:
    listed = list(rows)
    return [listed[at : at + _BATCH] for at in range(0, len(listed), _BATCH)]


def _computes(derivation: Derivation) -> bool:
    """Whether a rule can conclude a value that no fact holds, so that recursion might never end."""
    computed = {binding.variable for binding in derivation.body.bindings}
    return any(not isinstance(value, e.Variable | e.Constant) or value in computed for value in derivation.head)
