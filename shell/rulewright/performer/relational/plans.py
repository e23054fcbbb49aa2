"""The plans that keep concluded facts up to date, compiled when first needed and shared by every memory."""

from __future__ import annotations

from collections.abc import Callable, Collection, Hashable, Sequence
from dataclasses import replace
from enum import StrEnum
from typing import TYPE_CHECKING, Any

from rulewright.knowledge import expressions as e
from rulewright.knowledge.relations import Atom, Body, Derivation
from rulewright.performer.relational.clauses import Clauses, Compiled, Mode, Terms
from rulewright.performer.relational.planner import Progress, bound_columns, join_order
from rulewright.performer.relational.store import Columns
from rulewright.performer.scalar import tupled

if TYPE_CHECKING:
    from rulewright.performer.relational.engine import Engine

Plan = Callable[..., Any]
Seed = Atom | e.Lookup | None
"""Where a change enters a rule. With none, the whole rule is worked out."""

_FEW_FACTS = 50


class Aim(StrEnum):
    GAIN = "plan(rows) gives the facts concluded with the help of those rows"
    SUSPECT = "plan(rows) gives the stable columns of the facts that may rest on those rows"
    SUPPORT = "plan(fact, limit) tells whether the fact follows from premises stamped below the limit"
    DOUBT = "plan(rows) gives each fact that is concluded or may be, with whether it surely is"
    PROOF = "plan(fact) gives the premises and the variables of each way in which the fact follows"


def without_lookups(derivation: Derivation) -> tuple[Derivation, Columns]:
    """The rule less all that rests on a lookup, and the columns of its conclusion that are left."""
    shaken: set[e.Expression] = set()

    def is_stable(expression: e.Expression) -> bool:
        return not any(type(part) is e.Lookup or part in shaken for part in e.walk(expression))

    bindings = []
    for binding in derivation.body.bindings:
        if is_stable(binding.value):
            bindings.append(binding)
        else:
            shaken.add(binding.variable)
    body = Body(derivation.body.atoms, tuple(bindings), tuple(filter(is_stable, derivation.body.filters)))
    columns = tuple(at for at, value in enumerate(derivation.head) if is_stable(value))
    return replace(derivation, body=body, head=tuple(derivation.head[at] for at in columns)), columns


def seed_terms(body: Body, values: Sequence[e.Expression]) -> Terms:
    """What knowing these values tells about the patterns' variables."""
    patterned = {variable for atom in body.atoms for variable in atom.variables}
    return [
        value if isinstance(value, e.Constant) or (isinstance(value, e.Variable) and value in patterned) else None
        for value in values
    ]


def ordering(
    engine: Engine,
    key: Hashable,
    body: Body,
    atoms: Sequence[Atom],
    bound: list[e.Variable],
    once: bool,
    store_of: Any = None,
) -> list[Atom]:
    """With few facts any fair order will do, and one is remembered for all such memories."""
    store_of = store_of or engine.stores.__getitem__
    if sum(len(store_of(atom.relation).facts) for atom in atoms) > _FEW_FACTS:
        return [atoms[at] for at in join_order(body, atoms, bound, store_of, once)]
    if key not in engine.shared:
        engine.shared[key] = join_order(body, atoms, bound, None, once)
    return [atoms[at] for at in engine.shared[key]]


def plan(
    engine: Engine,
    derivation: Derivation,
    aim: Aim,
    seed: Seed = None,
    ranked: Collection[int] = (),
    wary: bool = False,
) -> Plan:
    """`ranked` are the relations of the rule's own stratum.

    A `wary` plan allows for blanks and doubts in all but its seed, and is abandoned at a match that is not sure.
    """
    body, job = derivation.body, (derivation, aim, seed, wary)
    # With few facts any fair plan will do, and finding it would take longer than running it.
    is_small = sum([len(engine.stores[atom.relation].facts) for atom in body.atoms]) <= _FEW_FACTS
    if is_small and job in engine.shared:
        return engine.bind(engine.shared[job])
    if aim in (Aim.SUPPORT, Aim.PROOF):
        terms: Terms | None = seed_terms(body, derivation.head)
    else:
        terms = seed.terms if isinstance(seed, Atom) else seed and seed_terms(body, seed.parts)  # type: ignore[assignment]
    rule = without_lookups(derivation)[0] if aim is Aim.SUSPECT else derivation
    bound = [term for term in terms or () if isinstance(term, e.Variable)]
    others = [atom for atom in body.atoms if atom is not seed]
    atoms = ordering(engine, (derivation, aim, seed), rule.body, others, bound, terms is None)
    first = bound_columns(atoms[0], set()) if terms is None and atoms else ()
    scan = bool(first) and not engine.stores[atoms[0].relation].has_index(first)
    key = job if is_small else (*job, scan, *atoms)
    if key not in engine.shared:
        mode = Mode.DOUBTING if wary or aim is Aim.DOUBT else Mode.MATCHING if aim is Aim.PROOF else Mode.SURE
        clauses = Clauses(mode, rule.source, engine.stores)
        if aim is Aim.DOUBT and isinstance(seed, Atom):
            clauses.match_doubting(seed, "rows")
        elif aim in (Aim.SUPPORT, Aim.PROOF):
            clauses.unpack(terms or (), "fact")
        elif terms is not None:
            clauses.unpack(terms, "rows", is_loop=True)
        older = ranked if aim is Aim.SUPPORT else ()
        if mode is Mode.DOUBTING:
            premises = _join_doubting(clauses, rule.body, atoms, older)
        else:
            premises = _join(clauses, rule.body, atoms, older, scan)
        engine.shared[key] = _concluding(engine, clauses, rule, aim, premises)
    return engine.bind(engine.shared[key])


def _join(clauses: Clauses, body: Body, atoms: list[Atom], older: Collection[int], scan: bool) -> dict[Atom, str]:
    """Facts of the `older` relations must be stamped below the limit. Gives the names of the facts that have any."""
    progress, premises = Progress(body, clauses.names), dict[Atom, str]()
    for atom in atoms:
        progress.join(atom)
    for step in progress.steps:
        if not isinstance(step, Atom):
            clauses.step(step)
        elif clauses.mode is Mode.MATCHING or step.relation in older:
            premises[step], stamp = clauses.stamped(step)
            if step.relation in older:
                clauses.test(f"{stamp} < limit")
        else:
            clauses.match(step, scan and step is atoms[0])
    return premises


def _join_doubting(clauses: Clauses, body: Body, atoms: list[Atom], older: Collection[int]) -> dict[Atom, str]:
    """As `_join`, but tests wait for all the patterns, since a later one may fill in a blank."""
    premises = {}
    for atom in atoms:
        store = clauses.resource("store", atom.relation)
        premises[atom] = clauses.match_doubting(atom, store)
        if atom.relation in older:
            clauses.test(f"{store}.facts.get({premises[atom]}, 0) < limit")
    for step in Progress(body, clauses.names, solve=False).steps:
        clauses.step(step)
    return premises


def _concluding(engine: Engine, clauses: Clauses, rule: Derivation, aim: Aim, premises: dict[Atom, str]) -> Compiled:
    fields = engine.fields(rule.relation) if aim is not Aim.SUSPECT else [None] * len(rule.head)
    head = tupled(clauses.output(value, field) for value, field in zip(rule.head, fields, strict=True))
    if clauses.mode is Mode.DOUBTING and aim is not Aim.DOUBT:
        clauses.test(f"{clauses.sure} or undecided()")
    if aim is Aim.SUPPORT:
        return clauses.compiled("fact, limit", f"return next((True {clauses.take()} if {head} == fact), False)")
    if aim is Aim.PROOF:
        variables = [
            *dict.fromkeys(v for atom in rule.body.atoms for v in atom.variables),
            *(b.variable for b in rule.body.bindings),
        ]
        pairs = ", ".join(f"{clauses.writer.constant(v)}: {clauses.output(v)}" for v in variables)
        found = f"({tupled(premises[atom] for atom in rule.body.atoms)}, {{{pairs}}})"
        return clauses.compiled("fact", f"return ({found} {clauses.take()} if {head} == fact)")
    return clauses.compiled(
        "rows", f"return [{f'({head}, {clauses.sure})' if aim is Aim.DOUBT else head} {clauses.take()}]"
    )
