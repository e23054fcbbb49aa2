"""Writes one firing of a production as Python statements."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple

from rulewright.knowledge import expressions as e
from rulewright.knowledge.cases import Graded
from rulewright.knowledge.program import Program
from rulewright.knowledge.relations import Action, Atom, Fact, Field, Gate, Production
from rulewright.knowledge.types import spell
from rulewright.performer.relational.alphas import INTERRUPTED, Selection, selection
from rulewright.performer.relational.clauses import Clauses, indented
from rulewright.performer.relational.store import Columns, index_key
from rulewright.performer.scalar import tupled

Selections = dict[int, dict[Columns, set[Fact]]]
"""For each relation, the columns in which patterns have constants, and those constants."""


class Named(NamedTuple):
    """Source for a matched fact, and for its stamp."""

    fact: str
    stamp: str


def selected(condition: Atom | Gate) -> Selection:
    if isinstance(condition, Atom):
        return selection(condition.relation, enumerate(condition.terms))
    lookup = condition.lookup
    return selection(lookup.relation, zip(lookup.columns, lookup.parts, strict=True))


def selections(program: Program) -> Selections:
    found: Selections = {}
    for production in program.productions:
        for relation, columns, values in map(selected, production.patterns):
            found.setdefault(relation, {}).setdefault(columns, set()).add(values)
    return found


def can_return(production: Production) -> bool:
    """Only a gate can bring a match up twice, and not even a gate if firing takes one of its facts away."""
    return bool(production.gates) and all(action.atom is None for action in production.actions)


def negated(named: Iterable[Named]) -> str:
    """Source for a match's stamps in the form that sorts the first to fire first."""
    return tupled(f"-{each.stamp}" for each in named)


class Actions:
    """`values` must run before `changes`, so that a mistake in a value changes nothing."""

    def __init__(
        self, clauses: Clauses, program: Program, wanted: Selections, production: Production, named: Sequence[Named]
    ) -> None:
        """The clauses must have bound the variables of the match, and have none left to take."""
        self._clauses, self._program, self._wanted = clauses, program, wanted
        self._production, self._named = production, named
        self._cycle, self._engine = clauses.resource("cycle"), clauses.resource("engine")
        for binding in production.late:
            clauses.bind(binding, required=False)
        cycle, matcher = self._cycle, clauses.resource("matcher")
        record = [clauses.writer.constant(production), *(each.fact for each in named), *(each.stamp for each in named)]
        self.changes = [
            f"{cycle}.settled = clock = {self._engine}.clock",
            f"{cycle}.last = firing = {tupled(record)}",
            f"{matcher}.has_fired = True",
            *[f"{matcher}.fired[{negated(named)}] = firing"] * can_return(production),
            *(line for action in production.actions for line in self._action(action)),
            f"{cycle}.left = left = {cycle}.left - 1",
            f"if not left: {cycle}.rank = {INTERRUPTED}",
        ]
        self.values = [*clauses.hoisting(), *clauses.statements()]

    def _action(self, action: Action) -> list[str]:
        clauses, constant = self._clauses, self._clauses.writer.constant
        if action.verb == "halt":
            return [f"{self._cycle}.is_halted = True", f"{self._cycle}.rank = {INTERRUPTED}"]
        if action.verb == "say":
            pieces = clauses.let(tupled(clauses.output(value, required=False) for value in action.values if value))
            return [f"{self._cycle}.said.append({constant(partial(_message, action))}({pieces}))"]
        if action.verb == "set":
            attribute, (value,) = self._program.attributes[action.target], action.values
            assert value is not None
            held = clauses.let(clauses.output(value, Field(attribute.name, attribute.type), required=False))
            return [f"{self._engine}.assign({action.target}, {constant(Graded)}({held}), firing[0])"]
        return self._change(action)

    def _change(self, action: Action) -> list[str]:
        """Assert, retract or modify. What is known of a fact's fields beforehand need not be looked at."""
        relation, old, before = action.target, "", dict[int, Any]()
        if action.atom is not None:
            _, columns, values = selected(self._production.body.atoms[action.atom])
            old, before = self._named[action.atom].fact, dict(zip(columns, values, strict=True))
            if action.verb == "retract":
                return self._removal(relation, old, before)
        after, parts = dict[int, Any](), list[str]()
        for at, (value, field) in enumerate(zip(action.values, self._program.relations[relation].fields, strict=True)):
            source = self._clauses.output(value, field, required=False) if value else f"{old}[{at}]"
            parts.append(source if source.isidentifier() else self._clauses.let(source))
            if isinstance(value, e.Constant) or (value is None and at in before):
                after[at] = value.value if value else before[at]
        new = self._clauses.let(tupled(parts))
        if action.verb == "retract":
            return self._removal(relation, new, after)
        addition = self._addition(
            relation, new, after, [part for at, part in enumerate(parts) if after.get(at) is None]
        )
        return [*self._removal(relation, old, before), "if gone:", *indented(addition)] if old else addition

    # A store that has no watcher, index or blank is only a dictionary, and is changed on the spot.

    def _addition(self, relation: int, fact: str, known: Mapping[int, Any], nullable: list[str]) -> list[str]:
        store, table = self._clauses.resource("store", relation), self._clauses.resource("table", relation, ())
        cares = [
            f"{store}.watchers",
            f"{store}.keyed",
            *(f"{x} is None" for x in nullable if x not in self._clauses.filled),
        ]
        return [
            f"if {fact} not in {table}:",
            f" {self._engine}.clock = clock = clock + 1",
            f" {store}.makers[clock] = firing",
            f" if {' or '.join(cares)}: {store}.add({fact}, clock)",
            " else:",
            f"  {table}[{fact}] = clock",
            *indented(self._telling(relation, fact, known, f"enter({fact}, clock)"), 2),
        ]

    def _removal(self, relation: int, fact: str, known: Mapping[int, Any]) -> list[str]:
        store, table = self._clauses.resource("store", relation), self._clauses.resource("table", relation, ())
        return [
            f"if {store}.watchers or {store}.keyed or {store}.blanks: gone = {store}.remove({fact})",
            f"elif gone := {table}.pop({fact}, 0):",
            f" {store}.makers.pop(gone, None)",
            *indented(self._telling(relation, fact, known, f"leave({fact}, gone)")),
        ]

    def _telling(self, relation: int, fact: str, known: Mapping[int, Any], call: str) -> list[str]:
        """Statements that make the call on each alpha memory that the fact belongs in."""
        resource, lines = self._clauses.resource, []
        for columns, wanted in self._wanted.get(relation, {}).items():
            if not known.keys() >= set(columns):
                key = index_key([f"{fact}[{at}]" for at in columns], self._clauses.stores[relation].width, tupled)
                lines.append(f"if alpha := {resource('family', relation, columns)}.get({key}): alpha.{call}")
            elif (values := tuple(known[at] for at in columns)) in wanted:
                lines.append(f"{resource('alpha', Selection(relation, columns, values))}.{call}")
        return lines


def _message(action: Action, values: Fact) -> str:
    pieces = zip(action.values, values, strict=True)
    return "".join(spell(held if held is None or piece is None else piece.type.show(held)) for piece, held in pieces)
