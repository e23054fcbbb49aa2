"""A quicker fixpoint for recursion that only carries one column along, as reachability does.

In `path(?x, ?y) and edge(?y, ?z)` gives `path(?x, ?z)`, nothing looks at ?x. So the set of all ?x that
reach one ?y can stand in that column, and pass through the rule's ordinary plan in a single row.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from itertools import repeat
from typing import Any

from rulewright.knowledge import expressions as e
from rulewright.knowledge.relations import Derivation, Fact, Stratum
from rulewright.performer.relational.store import Bucket


def carried_column(stratum: Stratum) -> int | None:
    (relation, *others) = stratum.relations
    recursive = [d for d in stratum.derivations if any(atom.relation == relation for atom in d.body.atoms)]
    if others or not recursive:
        return None
    return next((at for at in range(len(recursive[0].head)) if all(_carries(d, at) for d in recursive)), None)


def _carries(derivation: Derivation, column: int) -> bool:
    own, *others = [atom for atom in derivation.body.atoms if atom.relation == derivation.relation]
    variable = derivation.head[column]
    terms = [term for atom in derivation.body.atoms for term in atom.variables]
    uses = [part for part in e.walk(*derivation.expressions, *terms) if part is variable]
    return not others and isinstance(variable, e.Variable) and own.terms[column] is variable and len(uses) == 2


def close(
    start: list[Fact], column: int, steps: Sequence[Callable[[list[Fact]], list[Fact]]], stamp: int
) -> tuple[Bucket, int]:
    """Every fact that the steps lead to, stamped by round, and the last stamp used."""
    facts: Bucket = {}
    known: dict[Fact, set[Any]] = {}
    arriving: dict[Fact, list[Any]] = {}
    for fact in start:
        arriving.setdefault(fact[:column] + fact[column + 1 :], []).append(fact[column : column + 1])
    while arriving:
        stamp += 1
        rows = []
        for rest, sets in arriving.items():
            fresh = set().union(*sets)
            if rest in known:
                fresh -= known[rest]
                known[rest] |= fresh
            else:
                known[rest] = fresh.copy()
            if fresh:
                row = (*rest[:column], fresh, *rest[column:])
                rows.append(row)
                spread = zip(*[fresh if at == column else repeat(held) for at, held in enumerate(row)], strict=False)
                facts.update(zip(spread, repeat(stamp)))
        arriving = {}
        for step in steps:
            for row in step(rows):
                arriving.setdefault(row[:column] + row[column + 1 :], []).append(row[column])
    return facts, stamp
