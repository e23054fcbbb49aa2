"""A nested condition that is worked out for each key as it is looked up.

This is for one that tests a variable of the very recursion that it stands in. Its keys cannot be listed
beforehand, since they depend on its own answers.
"""

from __future__ import annotations

from collections.abc import Collection
from typing import TYPE_CHECKING

from rulewright.knowledge.relations import Derivation, Fact, Stratum
from rulewright.performer.relational.plans import Aim, Plan, plan
from rulewright.performer.relational.store import Store

if TYPE_CHECKING:
    from rulewright.performer.relational.engine import Engine

_MOST_KEYS = 200_000


class Table:
    def __init__(self, engine: Engine, stratum: Stratum, place: int) -> None:
        self._engine, self._stratum, self.place = engine, stratum, place
        self.is_dirty = True
        self._store = engine.stores[stratum.relations[0]]
        self._asked: set[Fact] = set()
        self._plans: dict[Derivation, Plan] = {}

    def watch(self) -> None:
        for node in set(self._engine.program.reads[~self._stratum.relations[0]]):
            if node < 0:
                self._engine.stores[~node].watchers.append(self)

    def spoil(self) -> None:
        self._engine.disturb(self)
        self._forget()

    def _forget(self) -> None:
        self._asked.clear()
        self._store.clear()
        for derivation in self._stratum.derivations:
            if (keys := derivation.body.atoms[0].relation) in self._stratum.asked:
                self._engine.stores[keys].facts.clear()

    def added(self, store: Store, facts: Collection[Fact] = ()) -> None:
        self.spoil()

    removing = resetting = added

    def update(self) -> None:
        self._plans.clear()

    def fill(self, key: Fact) -> None:
        """Readers are not told of what is added here: nothing that they have looked up changes."""
        if key in self._asked or None in key:
            return
        store = self._store
        watchers, store.watchers = store.watchers, []
        try:
            if len(self._asked) > _MOST_KEYS:
                self._forget()
            for derivation in self._stratum.derivations:
                for fact, is_sure in self._matches(derivation, key):
                    if not is_sure:
                        store.doubtful, store.is_regular = store.doubtful or Store(store.width), False
                    own = store if is_sure else store.doubtful
                    if own and fact not in own.facts:
                        own.add(fact, 0)
            self._asked.add(key)
        finally:
            store.watchers = watchers

    def _matches(self, derivation: Derivation, key: Fact) -> list[tuple[Fact, bool]]:
        first = derivation.body.atoms[0]
        seed = first if first.relation in self._stratum.asked else None
        if derivation not in self._plans:
            self._plans[derivation] = plan(self._engine, derivation, Aim.DOUBT, seed)
        wanted = Store(len(first.terms))
        if seed:
            wanted.add(tuple(key[derivation.head.index(variable)] for variable in first.variables), 0)
            self._engine.stores[first.relation].facts.update(wanted.facts)
        matches: list[tuple[Fact, bool]] = self._plans[derivation](wanted)
        return matches
