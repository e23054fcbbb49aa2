"""Writes a join as clauses, which become one Python comprehension or nested statements.

Tests and values go through the same lowering as rules about attributes. What a plan needs of a working
memory, such as an index, is a resource: the plan is compiled once, and then bound to each memory's own.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from enum import Enum
from functools import partial
from typing import Any, NamedTuple

from rulewright.errors import CaseError, Problem, SlipError, Source
from rulewright.knowledge import expressions as e
from rulewright.knowledge import types as t
from rulewright.knowledge.relations import Atom, Binding, Field
from rulewright.performer import numbers
from rulewright.performer.lowering import Lowering
from rulewright.performer.primitives import Term
from rulewright.performer.relational.planner import Step, bound_columns
from rulewright.performer.relational.store import NOTHING, Columns, Store, index_key
from rulewright.performer.scalar import SourceWriter, tupled
from rulewright.performer.terms import Truth, Value, truth_where

Terms = Sequence[e.Variable | e.Constant | None]


class Mode(Enum):
    SURE = "nothing is blank or doubtful, and an undecided test abandons the plan"
    DOUBTING = "each match carries whether it is sure"
    MATCHING = "fields may be blank, and only sure matches count"


class UndecidedError(Exception):
    """A plan for sure facts met something unknown."""


def _undecided() -> None:
    raise UndecidedError


def _refuse(problem: Callable[[], Problem]) -> None:
    raise CaseError(problem())


def _admitted(field: Field, source: Source, node: e.Expression, held: Any) -> Any:
    try:
        return held if held is None else field.type.read(held, field.name)
    except SlipError as slip:
        raise CaseError(slip.within(source, node.syntax.span)) from None


def _needed(node: e.Expression) -> list[e.Expression]:
    """Variables without which a test cannot be true. Checking them first spares it the logic of unknowns."""
    if isinstance(node, e.Test):
        return [] if node.blank else _needed(node.operand)
    if isinstance(node, e.Comparison | e.Arithmetic):
        return [variable for part in node.parts for variable in _needed(part)]
    return [node] * isinstance(node, e.Variable)


class Compiled(NamedTuple):
    """Give `make` each resource, as a memory supplies it, to get the plan."""

    make: Callable[..., Callable[..., Any]]
    resources: tuple[tuple[Any, ...], ...]


class Clause(NamedTuple):
    """A test if it has no target. `last` is a statement to end a loop's body with."""

    target: str
    source: str
    is_loop: bool = False
    last: str = ""

    def __str__(self) -> str:
        if not self.target:
            return f"if {self.source}"
        return f"for {self.target} in {self.source if self.is_loop else f'({self.source},)'}"


def indented(lines: Iterable[str], depth: int = 1) -> list[str]:
    return [" " * depth + line for line in lines]


class Clauses(Lowering):
    def __init__(self, mode: Mode, source: Source, stores: Sequence[Store]) -> None:
        self.writer = SourceWriter()
        super().__init__(self.writer, source)
        self.guard, self.mode = True, mode
        self.clauses: list[Clause] = []
        self.names: dict[e.Variable, str] = {}
        self.sure = "True"
        self.filled: set[str] = set()
        """The names that a test has shown not to be blank."""
        self._noises: dict[e.Variable, str] = {}
        self._resources: dict[tuple[Any, ...], str] = {}
        self._hoisted: dict[e.Expression, str] = {}
        self.stores, self._count = stores, 0
        self.writer.globals.update(undecided=_undecided, refuse=_refuse, nothing=NOTHING, sorted=sorted, next=next)

    def resource(self, *description: Any) -> str:
        return self._resources.setdefault(description, f"r{len(self._resources)}")

    def fresh(self, prefix: str = "x") -> str:
        self._count += 1
        return f"{prefix}{self._count}"

    def let(self, source: str, prefix: str = "x") -> str:
        self.clauses.append(Clause(self.fresh(prefix), source))
        return self.clauses[-1].target

    def test(self, *sources: str) -> None:
        self.clauses += (Clause("", source) for source in sources)

    def loop(self, target: str, source: str, last: str = "") -> None:
        self.clauses.append(Clause(target, source, True, last))

    def take(self) -> str:
        """The clauses so far, for a comprehension. They are then forgotten."""
        taken, self.clauses = self.clauses, []
        return " ".join(["for _ in (0,)", *map(str, taken)])

    def statements(self, *innermost: str) -> list[str]:
        """As `take`, but as statements around the innermost ones. A test that fails outside any loop returns."""
        lines, lasts, depth = list[str](), list[str](), 0
        for target, source, is_loop, last in self.clauses:
            if is_loop:
                lines += indented([f"for {target} in {source}:"], depth)
                depth += 1
                lasts[:0] = indented([last], depth)
            else:
                failure = "continue" if depth else "return"
                lines += indented([f"{target} = {source}" if target else f"if not ({source}): {failure}"], depth)
        self.clauses = []
        return [*lines, *indented(innermost, depth), *lasts]

    def hoisting(self) -> list[str]:
        """A statement that works out what has been hoisted so far, which is then forgotten."""
        hoisted, self._hoisted = self._hoisted, {}
        return [f"{tupled(hoisted.values())} = {self.resource('values', *hoisted)}()"] if hoisted else []

    def compiled(self, parameters: str, *lines: str) -> Compiled:
        body = [f"def plan({parameters}):", *indented([*self.hoisting(), *lines]), "return plan"]
        return Compiled(self.writer.function(", ".join(self._resources.values()), body), tuple(self._resources))

    # ---- Expressions

    def _is_hoisted(self, node: e.Expression) -> bool:
        """What has no variables is the same for every match, so the memory works it out beforehand."""
        kinds = set(map(type, e.walk(node)))
        return e.Variable not in kinds and bool(kinds & {e.Reference, e.Lookup})

    def truth(self, node: e.Expression) -> Truth:
        if not self._is_hoisted(node):
            return super().truth(node)
        value = self.value(node)
        return truth_where(self.ops, value.known, value.held, 1.0)

    def value(self, node: e.Expression) -> Value:
        parameter = self.writer.parameter
        if isinstance(node, e.Variable):
            held, noise = parameter(self.names[node]), parameter(self._noises[node]) if node in self._noises else None
            is_filled = self.mode is Mode.SURE or self.names[node] in self.filled
            return Value(held, noise=noise) if is_filled else self._nullable(node, held, noise)
        if self._is_hoisted(node):
            name = self._hoisted.setdefault(node, f"h{len(self._hoisted)}")
            noise = parameter(f"{name}.noise") if isinstance(node.type, t.Number) else None
            return Value(parameter(f"{name}.held"), parameter(f"{name}.known"), noise=noise)
        return super().value(node)

    def _nullable(self, node: e.Expression, held: Term, noise: Term = None) -> Value:
        known = self.writer.spell("known", held)
        return Value(self.ops.pick(known, held, node.type.placeholder), known, noise=noise)

    def lookup(self, node: e.Lookup) -> Value:
        writer, key = self.writer, [self._or_none(part) for part in node.parts]
        is_sure = (
            self.mode is Mode.SURE
            and not node.strict
            and all(isinstance(part, e.Variable | e.Constant) for part in node.parts)
        )
        if is_sure and node.kind == "exists":
            table = writer.parameter(self.resource("table", node.relation, node.columns))
            held = index_key(key, self.stores[node.relation].width, lambda parts: writer.spell("tuple", *parts))
            return Value(writer.spell("holds", table, held) if key else writer.spell("call", bool, table))
        found = writer.spell("call", writer.parameter(self.resource("probe", node, self.source)), *key)
        return Value(found) if is_sure and node.kind in ("count", "sum") else self._nullable(node, found)

    def _or_none(self, node: e.Expression) -> Term:
        if isinstance(node, e.Variable) and node not in self._noises:
            return self.writer.parameter(self.names[node])
        value = self.value(node)
        shown = numbers.tidied(self.ops, value)
        return shown if value.known is True else self.writer.spell("pick", value.known, shown, None)

    def texts(self, *terms: Term) -> list[str]:
        """Source for the terms, after clauses for whatever they share and for any overflow."""
        assignments, refusals, texts = self.writer.pieces(terms)
        self.clauses += (Clause(name, source) for name, source in assignments)
        self.test(*(f"not {test} or refuse({self.writer.constant(problem)})" for test, problem in refusals))
        return texts

    def _require(self, true: Term, possible: Term) -> None:
        if true is possible or self.mode is Mode.MATCHING:
            self.test(*(text for text in self.texts(true) if true is not True))
        elif self.mode is Mode.SURE:
            self.test("{} or ({} and undecided())".format(*self.texts(true, possible)))
        else:
            is_true, is_possible = self.texts(true, possible)
            self.test(is_possible)
            self.sure = self.let(f"{self.sure} and {is_true}", "sure")

    def output(self, node: e.Expression, field: Field | None = None, required: bool = True) -> str:
        """Source for a field's value. If `required`, a calculation without a result leaves the match undecided."""
        if required and not isinstance(node, e.Variable | e.Constant):
            self._require(self.value(node).known, True)
        (text,) = self.texts(self._or_none(node))
        if field and isinstance(field.type, t.Numeric) and field.type not in (t.NUMBER, t.INTEGER, node.type):
            return f"{self.writer.constant(partial(_admitted, field, self.source, node))}({text})"
        return text

    def bind(self, binding: Binding, required: bool = True) -> None:
        value = self.value(binding.value)
        if required:
            self._require(value.known, True)
        is_known = value.known is True or (required and self.mode is not Mode.DOUBTING)
        held = value.held if is_known else self.writer.spell("pick", value.known, value.held, None)
        texts = self.texts(held, value.noise)
        self.names[binding.variable] = self.let(texts[0])
        if value.noise is not None:
            self._noises[binding.variable] = self.let(texts[1])

    # ---- Patterns

    def term(self, term: e.Variable | e.Constant | None) -> str:
        assert term is not None
        return self.names[term] if isinstance(term, e.Variable) else self.writer.constant(term.value)

    def unpack(self, terms: Terms, source: str, matched: Columns = (), is_loop: bool = False) -> None:
        """Bind the new variables to a fact's fields, or each fact's, and check what is not `matched` already."""
        targets, checks = [], []
        for at, term in enumerate(terms):
            targets.append("_" if term is None or at in matched else self.fresh())
            if isinstance(term, e.Variable) and term not in self.names:
                self.names[term] = targets[-1]
            elif targets[-1] != "_":
                checks.append(f"{targets[-1]} == {self.term(term)}")
        if is_loop or set(targets) - {"_"}:
            self.clauses.append(Clause(tupled(targets), source, is_loop))
        self.test(*checks)

    def _refuse_blanks(self, nodes: Iterable[e.Expression | None]) -> None:
        for node in nodes if self.mode is Mode.MATCHING else ():
            if isinstance(node, e.Variable) and self.names[node] not in self.filled:
                self.filled.add(self.names[node])
                self.test(f"{self.names[node]} is not None")

    def key(self, atom: Atom, columns: Columns) -> str:
        """Source for the pattern's key in these columns. Where fields may be blank, a blank finds nothing."""
        terms = [atom.terms[at] for at in columns]
        self._refuse_blanks(terms)
        source: str = index_key(list(map(self.term, terms)), len(atom.terms), tupled)
        return source

    def bucket(self, atom: Atom, columns: Columns) -> str:
        """Source for the facts that agree with the pattern in these columns, with their stamps."""
        key, table = self.key(atom, columns), self.resource("table", atom.relation, columns)
        if len(columns) < len(atom.terms):
            return f"{table}.get({key}, nothing)" if columns else table
        fact = self.let(key)
        self.test(f"{fact} in {table}")
        return f"{{{fact}: {table}[{fact}]}}"

    def stamped(self, atom: Atom) -> tuple[str, str]:
        """Match a pattern, and give the names of the fact and its stamp."""
        columns, fact, stamp = bound_columns(atom, set(self.names)), self.fresh("f"), self.fresh("s")
        self.loop(f"{fact}, {stamp}", f"{self.bucket(atom, columns)}.items()")
        self.unpack(atom.terms, fact, columns)
        return fact, stamp

    def match(self, atom: Atom, scan: bool = False) -> None:
        """With `scan`, look at every fact: for one pass, that is cheaper than building an index."""
        columns = () if scan else bound_columns(atom, set(self.names))
        if scan or not self.names.keys() >= set(atom.variables):
            self.unpack(atom.terms, self.bucket(atom, columns), columns, is_loop=True)
        else:
            table = self.resource("table", atom.relation, columns)
            self.test(f"{self.key(atom, columns)} in {table}" if columns else table)

    def match_doubting(self, atom: Atom, store: str) -> str:
        """Gives the name of the fact."""
        columns, fact, sure = bound_columns(atom, set(self.names)), self.fresh("f"), self.fresh("sure")
        key = tupled(self.term(atom.terms[at]) for at in columns)
        self.loop(f"{fact}, {sure}", f"{store}.possible({columns!r}, {key})")
        self.sure = self.let(f"{self.sure} and {sure}", "sure")
        for at, term in enumerate(atom.terms):
            if isinstance(term, e.Variable):
                # Where one side of a join is blank, the other says what the value would have to be.
                earlier = self.names.get(term)
                self.names[term] = self.let(f"{fact}[{at}]" + f" if {earlier} is None else {earlier}" * bool(earlier))
        return fact

    def step(self, step: Step) -> None:
        if isinstance(step, Atom):
            self.match(step)
        elif isinstance(step, Binding):
            self.bind(step)
        else:
            self._refuse_blanks(_needed(step))
            truth = self.truth(step)
            self._require(truth.true, truth.possible)
