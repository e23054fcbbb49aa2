"""Chooses the order of a join from the facts at hand, so that the author's order does not decide the speed."""

from __future__ import annotations

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from itertools import islice
from operator import itemgetter

from rulewright.knowledge import expressions as e
from rulewright.knowledge import types as t
from rulewright.knowledge.relations import Atom, Binding, Body
from rulewright.performer.relational.store import Columns, Store

Step = Atom | Binding | e.Expression
"""Match a pattern, compute a variable, or pass a test."""

_TEST_PASSES = 0.4
_INDEXING = 4.0
"""What it costs to index a fact, where looking at one costs 1."""
_MOST_JOINS = 400
"""In all the orders that are tried for one rule. Up to twenty patterns, each is tried as the first."""


def bound_columns(atom: Atom, bound: set[e.Variable]) -> Columns:
    return tuple(at for at, term in enumerate(atom.terms) if isinstance(term, e.Constant) or term in bound)


class Progress:
    """A join under way. Values are computed, and tests made, as soon as their variables are bound."""

    def __init__(self, body: Body, bound: Iterable[e.Variable], solve: bool = True) -> None:
        """If it may `solve`, a test such as `?x = ?y + 1` gives ?x its value, so that an index can be used."""
        self.bound, self.steps, self._solve = set(bound), list[Step](), solve
        self._waiting: list[tuple[Binding | e.Expression, list[e.Variable]]] = [
            *((binding, e.variables(binding.value)) for binding in body.bindings),
            *((test, e.variables(test)) for test in body.filters),
        ]
        self._patterned = {variable for atom in body.atoms for variable in atom.variables}
        self._advance()

    def join(self, atom: Atom) -> int:
        """Take the pattern next, and tell how many tests that allows."""
        self.steps.append(atom)
        self.bound.update(atom.variables)
        return self._advance()

    def _advance(self) -> int:
        tests, at = 0, 0
        while at < len(self._waiting):
            step, needed = self._waiting[at]
            ready = step if self.bound.issuperset(needed) else self._solved(step)
            at += 1
            if ready is not None:
                del self._waiting[at - 1]
                self.steps.append(ready)
                if isinstance(ready, Binding):
                    self.bound.add(ready.variable)
                tests, at = tests + (not isinstance(ready, Binding)), 0
        return tests

    def _solved(self, test: Binding | e.Expression) -> Binding | None:
        options: list[Sequence[e.Expression]] = []
        if isinstance(test, e.Comparison) and test.operator == "=":
            options = [test.parts, test.parts[::-1]]
        elif isinstance(test, e.Test) and len(test.values) == 1 and not (test.intervals or test.blank or test.negated):
            options = [(test.operand, e.Constant(test.operand.type, test.syntax, *test.values))]
        for variable, value in options if self._solve else ():
            # Numbers within noise of each other are equal, and tree nodes may be undecided: no index knows that.
            is_exact = not isinstance(variable.type, t.Number) and not t.is_tree(variable.type)
            is_free = isinstance(variable, e.Variable) and variable in self._patterned - self.bound
            if is_exact and is_free and isinstance(variable, e.Variable) and self.bound.issuperset(e.variables(value)):
                return Binding(variable, value)
        return None


def join_order(
    body: Body, atoms: Sequence[Atom], bound: Iterable[e.Variable], store_of: Callable[[int], Store] | None, once: bool
) -> tuple[int, ...]:
    """The atoms' places, in the order to join them. A plan that runs `once` pays for any index that it needs."""
    if len(atoms) < 2:
        return tuple(range(len(atoms)))
    fan_outs: dict[tuple[int, Columns], float] = {}

    def fan_out(atom: Atom, columns: Columns) -> float:
        if (atom.relation, columns) not in fan_outs:
            fan_outs[atom.relation, columns] = _fan_out(store_of and store_of(atom.relation), columns, len(atom.terms))
        return fan_outs[atom.relation, columns]

    def expected(place: int, progress: Progress) -> float:
        return fan_out(atoms[place], bound_columns(atoms[place], progress.bound))

    users: defaultdict[e.Variable, list[int]] = defaultdict(list)
    for place, atom in enumerate(atoms):
        for variable in atom.variables:
            users[variable].append(place)
    start = Progress(body, bound)
    at_first = {place: expected(place, start) for place in range(len(atoms))}

    def starting_with(place: int) -> tuple[float, tuple[int, ...]]:
        progress, order, rows, cost, others = Progress(body, bound), list[int](), 1.0, 0.0, dict(at_first)
        while True:
            atom, columns = atoms[place], bound_columns(atoms[place], progress.bound)
            if once and store_of and not store_of(atom.relation).has_index(columns):
                size = len(store_of(atom.relation).facts)
                cost += _INDEXING * size if order else size
            cost += rows * (1 + fan_out(atom, columns))
            before = set(progress.bound)
            rows *= others.pop(place) * _TEST_PASSES ** progress.join(atom)
            order.append(place)
            if not others:
                return cost, tuple(order)
            for variable in progress.bound - before:
                others.update((at, expected(at, progress)) for at in users[variable] if at in others)
            place = min(others, key=others.__getitem__)

    likeliest = sorted(at_first, key=at_first.__getitem__)[: max(1, _MOST_JOINS // len(atoms))]
    return min(map(starting_with, likeliest))[1]


def _fan_out(store: Store | None, columns: Columns, width: int) -> float:
    """How many facts a probe can expect, judged by how often keys repeat in an evenly spread sample."""
    if len(columns) == width:
        return 0.5
    size = len(store.facts) if store else 0
    if store is None or size < 8:
        # It may be about to fill, as a recursive relation is.
        return 8 / (1 + 2 * len(columns))
    if not columns:
        return size
    # As with birthdays, repeats show only in a sample of about the square root of the whole.
    sample = list(islice(store.facts, 0, None, max(1, math.isqrt(size) // 4)))
    repeats = sum(count * (count - 1) for count in Counter(map(itemgetter(*columns), sample)).values())
    return 1 + repeats * (size - 1) / (len(sample) * (len(sample) - 1))
