"""Compiles a production: its matches, found lazily in the order in which they would fire, and its actions."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from itertools import islice

from rulewright.knowledge import expressions as e
from rulewright.knowledge.cases import Graded
from rulewright.knowledge.relations import Action, Atom, Body, Fact, Field, Gate, Production
from rulewright.knowledge.types import spell
from rulewright.performer.relational.clauses import Clauses, Compiled, Mode, presence
from rulewright.performer.relational.engine import Engine
from rulewright.performer.relational.planner import Progress, Step, bound_columns
from rulewright.performer.relational.plans import Plan, ordering, seed_terms
from rulewright.performer.scalar import tupled

_AT_ONCE = 12


_NEWEST_FIRST = f"([*{{0}}.items()][::-1] if len({{0}}) <= {_AT_ONCE} else in_batches({{0}}))"
"""Source for a bucket's facts, newest first. It may change while they are being looked at."""


def _in_batches(bucket: Mapping[Fact, int]) -> Iterator[tuple[Fact, int]]:
    # Most searches end within the first few, and copying all would make a long queue quadratic.
    size, below = _AT_ONCE, float("inf")
    while True:
        batch = list(islice(reversed(bucket.items()), size))  # type: ignore[call-overload]
        for item in batch:
            if item[1] < below:
                below = item[1]
                yield item
        if len(batch) < size:
            return
        size *= 4


def _clauses(engine: Engine, production: Production) -> Clauses:
    clauses = Clauses(Mode.MATCHING, production.source, [store.width for store in engine.stores])
    clauses.writer.globals.update(in_batches=_in_batches, len=len)
    return clauses


def _gate(clauses: Clauses, engine: Engine, gate: Gate) -> None:
    lookup = gate.lookup
    key = [clauses.output(part, required=False) for part in lookup.parts]
    table, store = clauses.resource("view", lookup.relation, lookup.columns), clauses.resource("view", lookup.relation)
    found = presence(key, table, engine.stores[lookup.relation].width)
    if gate.present:
        clauses.clauses.append(f"if {found}")
        return
    is_plain = "".join(
        f" and {text} is not None" for text, part in zip(key, lookup.parts, strict=True) if type(part) is not e.Constant
    )
    surely_absent = f"{clauses.resource('probe', lookup, clauses.source)}{tupled(key)} is False"
    clauses.clauses.append(f"if (not {found} if {store}.is_regular{is_plain} else {surely_absent})")


def _with_gates(production: Production) -> Body:
    """The body with its gates among the tests, so that each is checked as early as it can be."""
    body = production.body
    return Body(body.atoms, body.bindings, (*body.filters, *(gate.lookup for gate in production.gates)))


def _write(clauses: Clauses, engine: Engine, production: Production, steps: Sequence[Step]) -> None:
    gates = {gate.lookup: gate for gate in production.gates}
    for step in steps:
        if isinstance(step, e.Lookup) and step in gates:
            _gate(clauses, engine, gates[step])
        else:
            clauses.step(step)


def _in_written_order(body: Body, others: list[Atom], bound: list[e.Variable]) -> int:
    """How many patterns can be matched as written, without a cross product that another order would avoid."""
    progress = Progress(body, bound)

    def is_joined(atom: Atom) -> bool:
        return any(isinstance(atom.terms[at], e.Variable) for at in bound_columns(atom, progress.bound))

    for at, atom in enumerate(others):
        if not is_joined(atom) and any(map(is_joined, others[at + 1 :])):
            return at
        progress.join(atom)
    return len(others)


def matches(engine: Engine, production: Production, seed: Atom | Gate | None) -> Plan:
    """Gives pairs of negated stamps and facts, so that the least pair is the first to fire.

    For a pattern, `plan(fact, stamp)` yields in order the matches in which that fact stands there and is the
    newest. Patterns that cannot well be searched in their written order are joined as the planner likes, and
    sorted. For a gate, `plan(key, 0)` yields in any order the matches with that key; for None, all matches.
    """
    body, atoms = _with_gates(production), production.body.atoms
    terms = seed.terms if isinstance(seed, Atom) else seed_terms(body, seed.lookup.parts) if seed else ()
    bound = [term for term in terms if isinstance(term, e.Variable)]
    others = [atom for atom in atoms if atom is not seed]
    lazy = others[: _in_written_order(body, others, bound)] if isinstance(seed, Atom) else []
    bound += [variable for atom in lazy for variable in atom.variables]
    rest = ordering(engine, (production, seed), body, others[len(lazy) :], bound, False, engine.views.__getitem__)
    key = (production, seed, "matches", *rest)
    if key in engine.shared:
        return engine.bind(engine.shared[key])

    clauses, named = _clauses(engine, production), dict[Atom, tuple[str, str]]()
    if isinstance(seed, Atom):
        named[seed] = "fact", "stamp"
    clauses.unpack(terms, "(fact,)")
    progress, written, outer, opening = Progress(body, clauses.names), 0, "", list[str]()
    for atom in [*lazy, *rest]:
        _write(clauses, engine, production, progress.steps[written:])
        if rest and atom is rest[0] and isinstance(seed, Atom) and lazy:
            outer = clauses.take()
        bucket = clauses.let(clauses.bucket(atom, bound_columns(atom, set(clauses.names)), "view"))
        if isinstance(seed, Atom) and not opening:
            # Most seeds lead nowhere, and are turned away before a generator has to be made.
            opening = [*clauses.statements(), f"if not {bucket}: return None"]
            outer = "" if lazy else clauses.take()
        named[atom] = clauses.stamped(atom, (_NEWEST_FIRST if atom in lazy else "{0}.items()").format(bucket))
        if isinstance(seed, Atom):
            # A fact that fits two patterns seeds the match only at the first of them.
            clauses.clauses.append(
                f"if {named[atom][1]} {'<' if atoms.index(atom) < atoms.index(seed) else '<='} stamp"
            )
        written = len(progress.steps) + 1
        progress.join(atom)
    _write(clauses, engine, production, progress.steps[written:])
    match = f"({tupled('-' + named[atom][1] for atom in atoms)}, {tupled(named[atom][0] for atom in atoms)})"
    found = f"match {outer} for match in sorted([{match} {clauses.take()}])" if outer else f"{match} {clauses.take()}"
    engine.shared[key] = clauses.compiled("fact, stamp", *opening, f"return ({found})")
    return engine.bind(engine.shared[key])


def _unpacked(engine: Engine, production: Production) -> Clauses:
    clauses = _clauses(engine, production)
    for at, atom in enumerate(production.body.atoms):
        clauses.unpack(atom.terms, f"(facts[{at}],)", bound_columns(atom, set(clauses.names)))
    for binding in production.body.bindings:
        clauses.bind(binding, required=False)
    return clauses


def validity(engine: Engine, production: Production) -> Compiled:
    """`plan(stamps, facts)` tells whether a match found earlier still stands."""
    clauses = _unpacked(engine, production)
    for at, atom in enumerate(production.body.atoms):
        clauses.clauses.append(f"if {clauses.resource('view', atom.relation, ())}.get(facts[{at}]) == -stamps[{at}]")
    for gate in production.gates:
        _gate(clauses, engine, gate)
    return clauses.compiled("stamps, facts", *clauses.statements(), "return True")


def actions(engine: Engine, production: Production) -> Compiled:
    """`plan(facts, agenda)` takes the actions. Every value is worked out first, so a mistake changes nothing."""
    clauses, program = _unpacked(engine, production), engine.program
    for binding in production.late:
        clauses.bind(binding, required=False)
    constant, memory = clauses.writer.constant, clauses.resource("engine")
    values, lines = [], []
    for number, action in enumerate(production.actions):
        new, old = f"new{number}", f"new{number}" if action.atom is None else f"facts[{action.atom}]"
        fields: Sequence[Field | None] = [None] * len(action.values)
        if action.verb == "say":
            lines.append(f"agenda.said.append({constant(partial(_message, action))}({new}))")
        elif action.verb == "halt":
            lines.append("agenda.is_halted = True")
        elif action.verb == "set":
            fields = [Field(program.attributes[action.target].name, program.attributes[action.target].type)]
            lines.append(f"{memory}.assign({action.target}, {constant(Graded)}(*{new}), {constant(production)})")
        else:
            fields = program.relations[action.target].fields[: len(action.values)]
            store, table = clauses.resource("store", action.target), clauses.resource("table", action.target, ())
            removal = [f"if {old} in {table}:", f" {store}.remove_all(({old},))"]
            addition = [
                f"if {new} not in {table}:",
                f" {memory}.clock = stamp = {memory}.clock + 1",
                f" {store}.add({new}, stamp)",
                f" {store}.makers[{new}] = {constant(production)}, facts",
            ]
            modification = removal + [f" {line}" for line in addition]
            lines += {"assert": addition, "retract": removal, "modify": modification}[action.verb]
        own = (
            clauses.output(value, field, required=False) if value else f"{old}[{at}]"
            for at, (value, field) in enumerate(zip(action.values, fields, strict=True))
        )
        values.append(f"{new} = {tupled(own)}")
    return clauses.compiled("facts, agenda", *clauses.statements(), *values, *lines)


def _message(action: Action, values: Fact) -> str:
    pieces = zip(action.values, values, strict=True)
    return "".join(spell(held if held is None or piece is None else piece.type.show(held)) for piece, held in pieces)
