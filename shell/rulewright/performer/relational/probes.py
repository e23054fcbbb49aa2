"""Answers a `Lookup`. Aggregates are remembered for each key, and kept up as facts come and go."""

from __future__ import annotations

import math
from collections.abc import Callable, Collection
from decimal import Context, Decimal
from functools import reduce
from typing import Any

from rulewright.errors import CaseError, Problem, Source, listing
from rulewright.knowledge import expressions as e
from rulewright.knowledge import types as t
from rulewright.knowledge.relations import Fact
from rulewright.performer.relational.store import Store

# Wide enough that adding and taking away numbers is exact, so a total does not depend on the order.
_EXACT = Context(prec=700)


class Probe:
    def __init__(self, lookup: e.Lookup, store: Store, source: Source, fill: Callable[[Fact], None] | None) -> None:
        self._fill = fill
        self._lookup, self._store, self._source = lookup, store, source
        self._kind, self._measured = lookup.kind, lookup.measured or 0
        self._is_total = lookup.kind in ("sum", "mean")
        self._remembered: dict[Fact, Any] = {}
        if lookup.measured is not None:
            store.watchers.append(self)

    def __call__(self, *key: Any) -> Any:
        """The held value, or None for unknown."""
        store, kind = self._store, self._kind
        if self._fill:
            self._fill(key)
        if (None in key or not store.is_regular) and not self._is_decided(key):
            return None
        facts = store.bucket(self._lookup.columns, key) if None not in key else ()
        if kind == "exists":
            return bool(facts)
        if kind == "count":
            return len(facts)
        if not facts:
            return type(self._lookup.type.placeholder)(kind == "product") if kind in ("sum", "product") else None
        if key not in self._remembered:
            self._remembered[key] = self._aggregate([fact[self._measured] for fact in facts])
        found = self._remembered[key]
        if kind == "mean":
            return float(_EXACT.divide(found, len(facts)))
        return self._held(found) if kind in ("sum", "product") else found

    def _is_decided(self, key: Fact) -> bool:
        if None in key and self._lookup.strict:
            return False
        matches = self._store.possible(self._lookup.columns, key)
        if self._kind == "exists":
            return next(matches, ((), True))[1]
        if self._kind == "count":
            return all(sure for _, sure in matches)
        facts = list(matches)
        values = {fact[self._measured] for fact, _ in facts}
        if self._kind == "only" and len(values) == 1 and None not in values:
            return facts[0][1]
        return all(sure for _, sure in facts) and None not in values

    def _aggregate(self, values: list[Any]) -> Any:
        if self._is_total:
            return reduce(_EXACT.add, map(_exact, values)) if type(values[0]) is float else Decimal(sum(values))
        if self._kind == "product":
            return reduce(_EXACT.multiply, map(_exact, sorted(values)))
        if self._kind == "only" and len(set(values)) > 1:
            shown = listing((t.spell(self._lookup.type.show(held)) for held in sorted(set(values))), 5)
            raise self._error(f"the matches of this rule disagree: {shown}", "narrow it, or use min, max or sum")
        return min(values) if self._kind == "min" else max(values)

    def _held(self, total: Decimal) -> Any:
        if isinstance(self._lookup.type, t.Integer):
            if t.SMALLEST_INTEGER <= total <= t.LARGEST_INTEGER:
                return int(total)
        elif math.fabs(total) <= t.LARGEST_NUMBER:
            return float(total)
        raise self._error(f"this {self._kind} is too large to hold")

    def _error(self, message: str, hint: str = "") -> CaseError:
        return CaseError(Problem(message, self._source.place(self._lookup.syntax.span), hint))

    # ---- Keeping up

    def added(self, store: Store, facts: Collection[Fact]) -> None:
        self._revise(facts, True)

    def removing(self, store: Store, facts: Collection[Fact]) -> None:
        self._revise(facts, False)

    def resetting(self, store: Store) -> None:
        self._remembered.clear()

    def _revise(self, facts: Collection[Fact], is_added: bool) -> None:
        remembered, columns = self._remembered, self._lookup.columns
        for fact in facts if remembered else ():
            key, value = tuple([fact[at] for at in columns]), fact[self._measured]
            if key not in remembered:
                continue
            is_emptied = not is_added and len(self._store.bucket(columns, key)) <= len(facts)
            if value is None or is_emptied or self._kind in ("product", "only"):
                del remembered[key]
            elif self._is_total:
                remembered[key] = (_EXACT.add if is_added else _EXACT.subtract)(remembered[key], _exact(value))
            elif is_added:
                remembered[key] = (min if self._kind == "min" else max)(remembered[key], value)
            elif value == remembered[key]:
                del remembered[key]


def _exact(number: float) -> Decimal:
    """The number as it is written, which is 0.1 and not its binary neighbour."""
    return Decimal(repr(number))
