"""Compiles the searches for a production's matches, with its actions in the innermost loop."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import islice

from rulewright.errors import CaseError
from rulewright.knowledge import expressions as e
from rulewright.knowledge.relations import Atom, Body, Fact, Gate, Production
from rulewright.performer.relational.actions import Actions, Named, can_return, negated, selected, selections
from rulewright.performer.relational.clauses import Clauses, Compiled, Mode, Terms, indented
from rulewright.performer.relational.engine import Engine
from rulewright.performer.relational.planner import Progress, Step, bound_columns
from rulewright.performer.relational.plans import ordering, seed_terms
from rulewright.performer.relational.store import Columns, index_key
from rulewright.performer.scalar import tupled

_AT_ONCE = 12
_DEEPEST = 16
"""Python allows twenty blocks inside each other. Any further patterns are joined in a comprehension."""


def _in_batches(bucket: dict[int, Fact]) -> Iterator[int]:
    """The stamps, newest first, of a bucket that may change meanwhile."""
    # Most searches end within the first few, and copying all would make a long queue quadratic.
    size, below = _AT_ONCE, float("inf")
    while True:
        batch = list(islice(reversed(bucket), size))
        for stamp in batch:
            if stamp < below:
                below = stamp
                yield stamp
        if len(batch) < size:
            return
        size *= 4


def _with_gates(production: Production) -> Body:
    """The body with its gates among the tests, so that each is checked as early as it can be."""
    body = production.body
    return Body(body.atoms, body.bindings, (*body.filters, *(gate.lookup for gate in production.gates)))


class _Search(Clauses):
    def __init__(self, engine: Engine, production: Production, seed: Atom | None = None) -> None:
        super().__init__(Mode.MATCHING, production.source, engine.stores)
        self.writer.globals.update(in_batches=_in_batches, len=len, reversed=reversed, CaseError=CaseError)
        self._engine, self.production, self.seed = engine, production, seed
        self._gates = {gate.lookup: gate for gate in production.gates}
        self._named: dict[Atom, Named] = {}
        self._standing: list[str] = []
        """Source for each condition met so far that a change to the facts could undo."""
        self._written = 0
        self.buckets: list[str] = []
        """Those that are looped over."""

    @property
    def named(self) -> list[Named]:
        return [self._named[atom] for atom in self.production.body.atoms]

    @property
    def found(self) -> str:
        return f"({negated(self.named)}, {tupled(each.fact for each in self.named)})"

    def begin(self, terms: Terms, given: str) -> None:
        """Start from a seed, whose constants its alpha memory has checked, or from the key of a gate."""
        self.unpack(terms, given, selected(self.seed).columns if self.seed else ())
        if self.seed:
            self._named[self.seed] = Named(given, "stamp")
            self._standing.append(self._is_there(self.seed))
        self._progress = Progress(_with_gates(self.production), self.names)
        self._catch_up()

    def _catch_up(self) -> None:
        """Compute and test whatever the patterns so far allow."""
        steps: Sequence[Step] = self._progress.steps[self._written :]
        self._written += len(steps)
        for step in steps:
            if isinstance(step, e.Lookup) and step in self._gates:
                self._standing.append(self._is_open(self._gates[step]))
                self.test(self._standing[-1])
            elif not isinstance(step, Atom):
                self.step(step)

    def _is_there(self, atom: Atom) -> str:
        fact, stamp = self._named[atom]
        return f"{self.resource('facts', atom.relation)}.get({fact}) == {stamp}"

    def _is_open(self, gate: Gate) -> str:
        lookup, own, width = gate.lookup, selected(gate), self.stores[gate.lookup.relation].width
        key = [self.output(part, required=False) for part in lookup.parts]
        varying = {at: text for at, text in zip(lookup.columns, key, strict=True) if at not in own.columns}
        if len(key) == width:
            found = f"{tupled(key)} in {self.resource('facts', lookup.relation)}"
        else:
            found = f"{index_key([*varying.values()], width, tupled)} in {self.resource('tally', own, tuple(varying))}"
        if gate.present:
            return found
        is_plain = [
            f"{self.resource('view', lookup.relation)}.is_regular",
            *(f"{x} is not None" for x in varying.values() if x not in self.filled),
        ]
        surely_absent = f"{self.resource('absence', gate)}{tupled(key)}"
        return f"(not {found} if {' and '.join(is_plain)} else {surely_absent})"

    def _stop_if_lapsed(self) -> str:
        return f"if moved and not ({' and '.join(self._standing)}): break"

    def join(self, atom: Atom, order: str = "{0}", may_change: bool = False) -> None:
        """`order` is source for the stamps of a bucket. Facts that `may_change` in the loop are checked again."""
        columns, own = bound_columns(atom, set(self.names)), selected(atom)
        if len(columns) == len(atom.terms):
            fact = self.let(self.key(atom, columns), "f")
            stamp = self.let(f"{self.resource('facts', atom.relation)}.get({fact})", "s")
            self._named[atom] = Named(fact, stamp)
            self.test(stamp, *self._is_older(atom, stamp))
            self._standing.append(self._is_there(atom))
        else:
            varying = tuple(at for at in columns if at not in own.columns)
            bucket = self.let(f"{self.resource('index', own, varying)}.get({self.key(atom, varying)})", "b")
            stamp = self.fresh("s")
            self.test(bucket)
            self.buckets.append(bucket)
            self.loop(stamp, order.format(bucket), self._stop_if_lapsed() if may_change else "")
            self._standing.append(f"{stamp} in {bucket}")
            self.test(*self._is_older(atom, stamp), *self._standing[-1:] * may_change)
            self._named[atom] = Named(self.let(f"{bucket}[{stamp}]", "f"), stamp)
            self.unpack(atom.terms, self._named[atom].fact, columns)
        self._progress.join(atom)
        self._catch_up()

    def _is_older(self, atom: Atom, stamp: str) -> list[str]:
        """A seed's matches are those in which it is the newest. One that fits two patterns seeds at the first."""
        if self.seed is None:
            return []
        atoms = self.production.body.atoms
        return [f"{stamp} {'<' if atoms.index(atom) < atoms.index(self.seed) else '<='} stamp"]

    def join_and_sort(self, atoms: Sequence[Atom], may_change: bool = False) -> None:
        """Join the remaining patterns in any order, and then go through the matches in the order of firing."""
        outer, self.clauses, last = self.clauses, [], self._stop_if_lapsed() if may_change else ""
        for atom in atoms:
            self.join(atom)
        matches, self.clauses = f"sorted([{self.found} {self.take()}])", outer
        self.loop("stamps, facts", matches, last)
        self.recall()

    def recall(self) -> None:
        """Take up a match that was found earlier, from its `stamps` and `facts`, if it still stands."""
        self.names.clear()
        for at, atom in enumerate(self.production.body.atoms):
            self._named[atom] = Named(self.let(f"facts[{at}]", "f"), self.let(f"-stamps[{at}]", "s"))
            self.test(self._is_there(atom))
            self.unpack(atom.terms, self._named[atom].fact, bound_columns(atom, set(self.names)))
        for binding in self.production.body.bindings:
            self.bind(binding, required=False)
        for gate in self.production.gates:
            self.test(self._is_open(gate))
        if can_return(self.production):
            self.test(f"stamps not in {self.resource('matcher')}.fired")

    def actions(self) -> Actions:
        engine, outer, self.clauses = self._engine, self.clauses, []
        actions = Actions(self, engine.program, engine.program.analysed(selections), self.production, self.named)
        self.clauses = outer
        return actions

    def firing(self, rank: int, afterwards: str, otherwise: str) -> list[str]:
        """Statements that fire the match if its turn has surely come."""
        actions, cycle = self.actions(), self.resource("cycle")
        return [
            # A mistake would end the search. The match is put on the heap instead, to fail again from there.
            f"if {cycle}.rank > {rank}:",
            " try:",
            *indented(actions.values or ["pass"], 2),
            f" except CaseError: {cycle}.rank = {rank}",
            f"if {cycle}.rank > {rank}:",
            *indented([*actions.changes, afterwards]),
            f"else: {otherwise}",
        ]


def validity(engine: Engine, production: Production) -> Compiled:
    """`plan(stamps, facts)` tells whether a match that was found earlier could fire."""
    search = _Search(engine, production)
    search.recall()
    return search.compiled("stamps, facts", *search.statements("return True"))


def firing(engine: Engine, production: Production) -> Compiled:
    """`plan(stamps, facts)` fires a match that was found earlier, if it could."""
    search = _Search(engine, production)
    search.recall()
    actions = search.actions()
    return search.compiled("stamps, facts", *search.statements(*actions.values, *actions.changes))


def behind(engine: Engine, production: Production, gate: Gate | None, blank: Columns, free: Columns) -> Compiled:
    """`plan(key)` lists in any order the matches that pass the gate with that key or, without a gate, all matches.

    The key is `blank` at some places, and stands for anything at those that are `free`.
    """
    body, parts = _with_gates(production), gate.lookup.parts if gate else ()
    terms = [None if at in blank + free else term for at, term in enumerate(seed_terms(body, parts))]
    # No index finds a blank or a calculated value, so these are compared at the end.
    compared = [at for at, term in enumerate(terms) if term is None and at not in free]
    job = production, gate, blank, free
    bound = [term for term in terms if isinstance(term, e.Variable)]
    atoms = ordering(engine, job, body, body.atoms, bound, False, engine.views.__getitem__)
    if (key := (behind, *job, *atoms)) not in engine.shared:
        search = _Search(engine, production)
        if gate and compared and not (bound or free or gate.present):
            # Every match would be looked at, so it pays to ask first whether the key is still blocked.
            search.test(f"{search.resource('absence', gate)}(*key)")
        search.begin(terms, "key")
        for atom in atoms:
            search.join(atom)
        for at in compared:
            search.test(f"({search.output(parts[at], required=False)}) == key[{at}]")
        engine.shared[key] = search.compiled("key", f"return [{search.found} {search.take()}]")
    compiled: Compiled = engine.shared[key]
    return compiled


def _in_written_order(site: tuple[Production, Atom]) -> list[Atom]:
    """The other patterns that can be matched as written, without a cross product that another order would avoid."""
    production, seed = site
    progress, others = Progress(production.body, seed.variables), [a for a in production.body.atoms if a is not seed]

    def is_joined(atom: Atom) -> bool:
        return any(isinstance(atom.terms[at], e.Variable) for at in bound_columns(atom, progress.bound))

    for at, atom in enumerate(others[:_DEEPEST]):
        is_one_fact = len(bound_columns(atom, progress.bound)) == len(atom.terms)
        if not (is_one_fact or is_joined(atom)) and any(map(is_joined, others[at + 1 :])):
            return others[:at]
        progress.join(atom)
    return others[:_DEEPEST]


def seeded(engine: Engine, production: Production, seed: Atom, rank: int, is_cursor: bool) -> Compiled:
    """`plan(fact, stamp)` searches the matches in which that fact stands at the pattern and is the newest.

    A cursor fires them in order for as long as nothing else could come first, and otherwise yields them. But it
    must work from copies, and most seeds have one firing or none. So the other plan looks for the first match,
    fires it if there can be no second, and only otherwise gives a cursor.
    """
    lazy = engine.remembered(_in_written_order, (production, seed))
    rest = [atom for atom in production.body.atoms if atom is not seed and atom not in lazy]
    if rest:
        bound = [variable for atom in (seed, *lazy) for variable in atom.variables]
        rest = ordering(engine, (production, seed), production.body, rest, bound, False, engine.views.__getitem__)
    if (key := (seeded, production, seed, is_cursor, *rest)) not in engine.shared:
        search = _Search(engine, production, seed)
        search.begin(seed.terms, "fact")
        engine.shared[key] = (_cursor if is_cursor else _first)(search, lazy, rest, rank)
    compiled: Compiled = engine.shared[key]
    return compiled


def _first(search: _Search, lazy: list[Atom], rest: list[Atom], rank: int) -> Compiled:
    handing_over = f"return {search.resource('cursor', search.seed)}(fact, stamp)"
    for atom in lazy:
        search.join(atom, "reversed({0})")
    atoms = search.production.body.atoms
    is_spent = any(
        action.atom is not None and atoms[action.atom] is search.seed for action in search.production.actions
    )
    if rest and not is_spent:
        return search.compiled("fact, stamp", *search.statements(handing_over))
    if rest:
        search.join_and_sort(rest)
    guards = [f"if len({bucket}) > 1: {handing_over}" for bucket in search.buckets if not is_spent]
    return search.compiled("fact, stamp", *search.statements(*guards, *search.firing(rank, "return", handing_over)))


def _cursor(search: _Search, lazy: list[Atom], rest: list[Atom], rank: int) -> Compiled:
    """Once the facts have `moved`, each loop checks after a turn that the conditions outside it still hold."""
    for atom in lazy:
        search.join(atom, f"([*{{0}}][::-1] if len({{0}}) <= {_AT_ONCE} else in_batches({{0}}))", may_change=True)
    if rest:
        search.join_and_sort(rest, may_change=True)
    production = search.production
    read = {selected(pattern).relation for pattern in production.patterns}
    moves = any(a.verb in ("assert", "retract", "modify") and a.target in read for a in production.actions)
    innermost = search.firing(rank, "moved = True" * moves, f"moved = True; yield {search.found}")
    return search.compiled("fact, stamp", "moved = False", *search.statements(*innermost))
