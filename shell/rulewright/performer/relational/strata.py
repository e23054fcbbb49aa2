"""Works out the relations of one stratum a set at a time, and keeps them true as facts come and go.

Each concluded fact is stamped later than the facts of its own stratum that first gave it. When a premise
goes, what rested on it is suspected, and is kept if older facts still support it. So a cycle cannot hold
itself up, and a removal spreads no further than the support that it really breaks.

Where something is blank or undecided, changes are followed in the same way so long as every match that they
touch is sure. One that touches any other has the stratum worked out afresh.
"""

from __future__ import annotations

import math
from collections.abc import Collection, Iterable
from itertools import filterfalse
from typing import TYPE_CHECKING, Any, NamedTuple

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


class _Layout(NamedTuple):
    """What every memory needs to know of a stratum."""

    sites: list[tuple[Derivation, Atom | e.Lookup, Columns, set[int]]]
    bases: list[Derivation]
    """The rules that read nothing of the stratum's own."""
    invents: bool
    """Whether its recursion can conclude values that no fact holds, and so might never end."""
    carried: int | None
    is_transitive: bool


def _layout(stratum: Stratum) -> _Layout:
    sites: list[tuple[Derivation, Atom | e.Lookup, Columns, set[int]]] = []
    for derivation in stratum.derivations:
        stable = without_lookups(derivation)[1]
        for atom in derivation.body.atoms:
            sites.append((derivation, atom, stable, {at for at, term in enumerate(atom.terms) if term is not None}))
        for lookup in e.lookups(*derivation.expressions):
            measured = () if lookup.measured is None else (lookup.measured,)
            sites.append((derivation, lookup, stable, {*lookup.columns, *measured}))
    own = set(stratum.relations)
    bases = [d for d in stratum.derivations if not any(atom.relation in own for atom in d.body.atoms)]
    invents = len(bases) < len(stratum.derivations) and any(map(_computes, stratum.derivations))
    transitive = is_transitive(stratum)
    return _Layout(sites, bases, invents, 0 if transitive else None if invents else carried_column(stratum), transitive)


class Site:
    """One place at which a rule reads a relation, with the rows that have yet to pass through it."""

    __slots__ = ("derivation", "pending", "seed", "stable", "used")

    def __init__(self, derivation: Derivation, seed: Atom | e.Lookup, stable: Columns, used: set[int]) -> None:
        self.derivation, self.seed, self.stable, self.used = derivation, seed, stable, used
        self.pending: dict[Fact, Any] = {}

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
        self._layout = engine.remembered(_layout, stratum)
        for site in self._layout.sites:
            self._sites.setdefault(engine.stores[site[1].relation], []).append(Site(*site))
        self._own = [engine.stores[relation] for relation in stratum.relations]
        self._is_recursive = len(self._layout.bases) < len(stratum.derivations)
        self._waiting: dict[Site, None] = {}
        self._suspects: dict[int, set[Fact]] = {}
        self._plans: dict[tuple[Derivation, Aim, Seed], Plan] = {}
        self._stamp = self._planned_for = self._arrivals = 0
        for store in self._own:
            store.watchers += [self] * (store in self._sites)

    def watch(self) -> None:
        for store in self._sites:
            store.watchers += [self] * (store not in self._own)

    def _plan(self, derivation: Derivation, aim: Aim, seed: Seed = None) -> Plan:
        key = derivation, aim, seed
        if key not in self._plans:
            wary = self._is_doubting and aim is not Aim.DOUBT
            self._plans[key] = plan(self._engine, derivation, aim, seed, self._stratum.relations, wary)
        return self._plans[key]

    def _replan_if_grown(self) -> None:
        if self._arrivals > self._planned_for + len(self._sites):
            self._arrivals, size = 0, sum([len(store.facts) for store in self._sites])
            if size > 4 * self._planned_for + 50:
                self._plans.clear()
                self._planned_for = size

    def _is_unsure(self, store: Store) -> bool:
        if store.is_regular:
            return False
        return bool(store.doubtful) or any(site.used & store.blanks.keys() for site in self._sites[store])

    def _reads_blank(self, store: Store, facts: Collection[Fact]) -> bool:
        return any(fact[at] is None for site in self._sites[store] for at in site.used for fact in facts)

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

    def _follows(self, store: Store, facts: Collection[Fact]) -> bool:
        """Whether a change to the store can be followed fact by fact."""
        if not self.is_stale and store.blanks and self._reads_blank(store, facts):
            self.spoil()
        elif not self.is_dirty:
            self._engine.disturb(self)
        if self._engine.packed:
            self._engine.unpack(self._stratum.relations[0])
        return not self.is_stale

    def added(self, store: Store, facts: Collection[Fact]) -> None:
        self._arrivals += len(facts)
        if len(facts) > 1000 and 2 * len(facts) > len(store.facts) and store not in self._own:
            self.spoil()
        for site in self._sites[store] if self._follows(store, facts) else ():
            if type(site.seed) is Atom:
                site.pending.update(facts if type(facts) is dict else dict.fromkeys(facts))
                self._waiting[site] = None
            else:
                self._shake(site, store, facts)

    def removing(self, store: Store, facts: Collection[Fact]) -> None:
        for site in self._sites[store] if self._follows(store, facts) else ():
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
        if store.doubtful and any(store.doubtful.bucket(site.stable, key) for key in found):
            self.spoil()
            return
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

    def derive(self) -> None:
        """Semi-naive evaluation, from nothing: each round joins only what the last one added."""
        engine, (_, bases, _, column, transitive) = self._engine, self._layout
        self.is_stale = column is not None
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
            if store.doubtful and not store.doubtful.facts.keys().isdisjoint(fresh):
                raise UndecidedError
            store.add_all(fresh, may_be_blank=self._is_doubting)

    def _propagate(self) -> None:
        waiting, rounds, work = self._waiting, 0, 0
        while waiting:
            site = next(iter(waiting))
            del waiting[site]
            rows, site.pending = site.pending, {}
            rounds += 1
            # A recursion without end may multiply its facts each round, so it is checked as it goes.
            for batch in _batches(rows) if self._layout.invents else [rows] * bool(rows):
                found = self._plan(site.derivation, Aim.GAIN, site.seed)(batch)
                self._add(site.derivation.relation, found)
                if self._is_recursive:
                    work += len(found)
                    self._replan_if_grown()
                    self._guard(rounds, work)

    def _guard(self, rounds: int, work: int) -> None:
        if self._layout.invents and (rounds > self._engine.limit or work > MATCHES_PER_FIRING * self._engine.limit):
            rules = [d.rule for d in self._stratum.derivations if d.rule and d not in self._layout.bases]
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
        found = [(d.relation, self._plan(d, Aim.DOUBT)(None)) for d in self._layout.bases]
        while found:
            relation, matches = found.pop()
            store, doubtful, news = stores[relation], doubts[relation], Store(stores[relation].width)
            self._stamp += 1
            sure = {fact: self._stamp for fact, is_sure in matches if is_sure and fact not in store.facts}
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
    computed = {binding.variable for binding in derivation.body.bindings}
    return any(not isinstance(value, e.Variable | e.Constant) or value in computed for value in derivation.head)
