"""A quicker fixpoint for recursion that only carries one column along, as reachability does.

In `path(?x, ?y) and edge(?y, ?z)` gives `path(?x, ?z)`, nothing looks at ?x. So the set of all ?x that
reach one ?y can stand in that column, and pass through the rule's ordinary plan in a single row.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Sequence
from itertools import repeat
from typing import Any

from rulewright.knowledge import expressions as e
from rulewright.knowledge.relations import Derivation, Fact, Stratum
from rulewright.performer.relational.store import Bucket


def is_recursive(derivation: Derivation) -> bool:
    return any(atom.relation == derivation.relation for atom in derivation.body.atoms)


def _recursive(stratum: Stratum) -> list[Derivation]:
    """The recursive rules, if the stratum has only one relation."""
    derivations = stratum.derivations if len(stratum.relations) == 1 else ()
    return list(filter(is_recursive, derivations))


def carried_column(stratum: Stratum) -> int | None:
    if not (recursive := _recursive(stratum)):
        return None
    return next((at for at in range(len(recursive[0].head)) if all(_carries(d, at) for d in recursive)), None)


def _carries(derivation: Derivation, column: int) -> bool:
    own, *others = [atom for atom in derivation.body.atoms if atom.relation == derivation.relation]
    variable = derivation.head[column]
    terms = [term for atom in derivation.body.atoms for term in atom.variables]
    uses = [part for part in e.walk(*derivation.expressions, *terms) if part is variable]
    return not others and isinstance(variable, e.Variable) and own.terms[column] is variable and len(uses) == 2


def is_transitive(stratum: Stratum) -> bool:
    """Whether the only recursion is `path(?x, ?y) and path(?y, ?z)` gives `path(?x, ?z)`."""
    recursive = _recursive(stratum)
    if len(recursive) != 1 or len(recursive[0].head) != 2:
        return False
    body, (x, z) = recursive[0].body, recursive[0].head
    between = {variable for atom in body.atoms for variable in atom.variables} - {x, z}
    if body.expressions or len(between) != 1 or x is z or not (isinstance(x, e.Variable) and isinstance(z, e.Variable)):
        return False
    (y,), (relation,) = between, stratum.relations
    return {(atom.relation, *atom.terms) for atom in body.atoms} == {(relation, x, y), (relation, y, z)}


def one_more_link(links: list[Fact]) -> Callable[[list[Fact]], list[Fact]]:
    """Joining paths to paths gives nothing that adding one link at a time does not, and far more often."""
    onward: defaultdict[Any, list[Any]] = defaultdict(list)
    for start, end in links:
        onward[start].append(end)
    return lambda rows: [(starts, further) for starts, end in rows for further in onward.get(end, ())]


class Closure:
    """Every fact that the steps lead to, held as sets, which take far less time and memory than a tuple each."""

    def __init__(
        self, start: list[Fact], column: int, steps: Sequence[Callable[[list[Fact]], list[Fact]]], stamp: int
    ) -> None:
        self._column, self._first_stamp = column, stamp + 1
        self._rounds: list[list[Fact]] = []
        known: dict[Fact, set[Any]] = {}
        rows = [(*fact[:column], fact[column : column + 1], *fact[column + 1 :]) for fact in start]
        while rows:
            arriving: defaultdict[Fact, list[Any]] = defaultdict(list)
            for row in rows:
                arriving[row[:column] + row[column + 1 :]].append(row[column])
            fresh = []
            for rest, groups in arriving.items():
                values = set().union(*groups)
                if rest in known:
                    values -= known[rest]
                    known[rest] |= values
                else:
                    known[rest] = values
                if values:
                    fresh.append((*rest[:column], tuple(values), *rest[column:]))
            self._rounds.append(fresh)
            rows = [row for step in steps for row in step(fresh)]
        self.size = sum(map(len, known.values()))
        self.last_stamp = stamp + len(self._rounds)

    def facts(self) -> Bucket:
        """Each stamped with the round that first gave it."""
        facts: Bucket = {}
        for stamp, rows in enumerate(self._rounds, self._first_stamp):
            for row in rows:
                columns = [held if at == self._column else repeat(held) for at, held in enumerate(row)]
                facts.update(zip(zip(*columns, strict=False), repeat(stamp)))
        return facts
