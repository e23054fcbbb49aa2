"""Backward chaining over relations, by magic sets: a query with bound fields works out only what it needs.

Each relation that the query reaches gets a copy for one pattern of bound columns, and a relation of the
keys that are wanted of it. The rewritten rules then run forwards, so left recursion and cycles end.
"""

from __future__ import annotations

from copy import copy
from dataclasses import replace
from typing import NamedTuple

from rulewright.knowledge import expressions as e
from rulewright.knowledge.program import Program
from rulewright.knowledge.relations import Atom, Body, Derivation, Fact, Stratum
from rulewright.performer.relational.clauses import UndecidedError
from rulewright.performer.relational.closure import carried_column
from rulewright.performer.relational.engine import Engine
from rulewright.performer.relational.planner import bound_columns
from rulewright.performer.relational.plans import seed_terms
from rulewright.performer.relational.store import Columns, Store
from rulewright.performer.relational.strata import Deriver


class _Rewritten(NamedTuple):
    """The new relations are numbered on from the program's: the query's keys, those wanted, its answers, and so on."""

    stratum: Stratum
    widths: list[int]
    whole: tuple[int, ...]
    """What is read as it stands, and so must be worked out in full."""
    carried: int | None


def demand(engine: Engine, relation: int, columns: Columns, key: Fact) -> list[Fact] | None:
    """The relation's facts with that key. None if something is undecided, which takes the full evaluation."""
    rewritten = engine.remembered(_rewrite, (engine.program, relation, columns))
    engine.settle(rewritten.whole)
    if not all(engine.stores[~node].is_regular for node in rewritten.whole if node < 0):
        return None
    scratch, first = copy(engine), len(engine.stores)
    scratch.stores = engine.stores + [Store(width) for width in rewritten.widths]
    scratch.stores[first].add(key, 0)
    try:
        Deriver(scratch, rewritten.stratum, -1).derive()
    except UndecidedError:
        return None
    found = scratch.stores[first + 2].facts
    if (at := rewritten.carried) is not None:
        return [(*key[:at], value, *key[at:]) for value in {fact[at] for fact in found}]
    return [fact for fact in found if tuple([fact[at] for at in columns]) == key]


def _carried(program: Program, relation: int, columns: Columns) -> int | None:
    """The one free column, if the recursion only carries it along and says exactly which key each key leads to.

    Then the answers to every key that is wanted are answers to the query, and need not be passed back up.
    """
    stratum = next(step for step in program.schedule if isinstance(step, Stratum) and relation in step.relations)
    carried = carried_column(stratum)
    if carried is None or {carried, *columns} != set(range(len(stratum.derivations[0].head))) or carried in columns:
        return None
    for derivation in stratum.derivations:
        body = derivation.body
        terms = seed_terms(body, [derivation.head[at] for at in columns])
        known = {*terms, *(variable for atom in body.atoms if atom.relation != relation for variable in atom.variables)}
        onward = (atom.terms[at] for atom in body.atoms if atom.relation == relation for at in columns)
        if (
            None in terms
            or len(set(terms)) < len(terms)
            or not all(isinstance(t, e.Constant) or t in known for t in onward)
        ):
            return None
    return carried


def _rewrite(query: tuple[Program, int, Columns]) -> _Rewritten:
    program, relation, columns = query
    first, widths = len(program.relations), [len(columns)]
    copies: dict[tuple[int, Columns], int] = {}
    derivations: list[Derivation] = []
    whole: set[int] = set()
    carried = _carried(program, relation, columns)

    def wanted_of(index: int, bound: Columns) -> int:
        """The relation of wanted keys. The one after it holds the answers."""
        if (index, bound) not in copies:
            copies[index, bound] = first + len(widths)
            widths.extend([len(bound), len(program.relations[index].fields)])
            waiting.append((index, bound))
        return copies[index, bound]

    waiting: list[tuple[int, Columns]] = []
    node, fields = program.relations[relation].syntax, program.relations[relation].fields
    key = tuple(e.Variable(fields[at].type, node, -1 - at) for at in columns)
    derivations.append(Derivation(wanted_of(relation, columns), key, Body((Atom(first, key, node),)), program.source))
    for index, bound in waiting:
        for derivation in program.derivations[index]:
            body, terms = derivation.body, list(seed_terms(derivation.body, [derivation.head[at] for at in bound]))
            terms = [None if term in terms[:at] else term for at, term in enumerate(terms)]
            atoms, others = [Atom(copies[index, bound], tuple(terms), node)], list(body.atoms)
            known = set(atoms[0].variables)
            recursive = next(
                (atom for atom in others if carried is not None and atom.relation == index == relation), None
            )
            others = [atom for atom in others if atom is not recursive]
            while others:
                atom = max(others, key=lambda a: (bool(bound_columns(a, known)), a.relation not in program.derivations))
                others.remove(atom)
                passed = bound_columns(atom, known)
                if passed and atom.relation in program.derivations:
                    wanted = wanted_of(atom.relation, passed)
                    tests = tuple(test for test in body.filters if known.issuperset(e.variables(test)))
                    head = tuple(term for at, term in enumerate(atom.terms) if at in passed and term)
                    derivations.append(Derivation(wanted, head, Body(tuple(atoms), (), tests), derivation.source))
                    atom = replace(atom, relation=wanted + 1)
                else:
                    whole.add(~atom.relation)
                atoms.append(atom)
                known.update(atom.variables)
            whole.update(e.dependencies(*derivation.expressions))
            rewritten = replace(derivation, relation=copies[index, bound] + 1, body=replace(body, atoms=tuple(atoms)))
            if recursive:
                head = tuple(term for at, term in enumerate(recursive.terms) if at != carried and term)
                rewritten = replace(rewritten, relation=copies[index, bound], head=head)
            derivations.append(rewritten)
    stratum = Stratum(tuple(range(first + 1, first + len(widths))), tuple(derivations))
    return _Rewritten(stratum, widths, tuple(sorted(whole)), carried)
