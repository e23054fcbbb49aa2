"""RUBRIC: ranks documents by the certainty that rules give a topic.

The rules go through the performer's own lowering. All that differs from running a table is that `has` asks the index.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Mapping
from functools import cached_property
from typing import Any

import numpy as np

from rulewright.documents.errors import DocumentError
from rulewright.documents.index import Index
from rulewright.documents.index.arrays import Array
from rulewright.documents.search.inputs import Inputs
from rulewright.documents.search.matching import Zone
from rulewright.errors import CaseError, Place, Problem, SlipError, suggest
from rulewright.knowledge import expressions as e
from rulewright.knowledge import types as t
from rulewright.knowledge.program import Attribute, Program
from rulewright.language import syntax as s
from rulewright.performer.columnar import ColumnPrimitives, read_part, rows_at_once
from rulewright.performer.forward import Forward
from rulewright.performer.primitives import Term
from rulewright.performer.terms import Value
from rulewright.performer.trace import Trace
from rulewright.tables.reading import Reading


class _IndexPrimitives(ColumnPrimitives):
    def __init__(self, program: Program, finders: Mapping[int, Callable[[s.Node], Array]], rows: slice) -> None:
        """`finders` go by the identity of a column of texts. Any other text has been made by the rules."""
        super().__init__(program.searches)
        self._finders, self._rows = finders, rows

    def spell(self, primitive: str, *terms: Any) -> Term:
        if primitive == "has" and id(terms[0]) in self._finders:
            return self._finders[id(terms[0])](terms[1])[self._rows]
        return super().spell(primitive, *terms)


class _Towards(Forward):
    """Works out only the attributes that are wanted."""

    def __init__(self, program: Program, ops: ColumnPrimitives, wanted: set[int]) -> None:
        super().__init__(program, ops)
        self._wanted = wanted

    def evaluate(self, attribute: Attribute, read: Callable[[Attribute], Value]) -> Value:
        return super().evaluate(attribute, read) if attribute.index in self._wanted else Value(None, False)


class Topic:
    """One conclusion of a knowledge base, over a collection. `name` may be `NAME = VALUE`."""

    def __init__(self, index: Index, program: Program, name: str | None, reading: Reading) -> None:
        self.index, self.program = index, program
        self.attribute, self.value = _wanted(program, name)
        self._used = program.upstream([self.attribute.index, *program.required])
        self.inputs = Inputs(index, program, self._used, reading)
        self._attributes = [attribute for attribute in program.order if attribute.index in self._used]

    def scores(self) -> Array:
        """For each document, the certainty of the topic where it holds, and otherwise 0. A number gives its value."""
        if self.program.has_memory:
            return np.array([self._score(self.trace(row)) for row in range(len(self.index))], float)
        columns, step = self.inputs.columns(self._spelt_out()), rows_at_once(self.program)
        finders = {own: self.inputs.finder(own) for own, column in columns.items() if isinstance(column.type, t.Text)}
        scores = np.zeros(len(self.index))
        for start in range(0, len(scores), step):
            rows = slice(start, start + step)
            part = {number: column.take(rows) for number, column in columns.items()}
            ops = _IndexPrimitives(self.program, {id(part[own].held): find for own, find in finders.items()}, rows)
            with np.errstate(all="ignore"):
                forward = _Towards(self.program, ops, self._used)
                forward.chain(read_part(ops, part))
                scores[rows] = self._score(forward)
            if ops.first_refused is not None:
                self.trace(start + ops.first_refused)
        return scores

    def _score(self, forward: Forward) -> Term:
        ops, value, type_ = forward.ops, forward.values[self.attribute.index], self.attribute.type
        if isinstance(type_, t.Numeric):
            return ops.pick(value.known, forward.shown(self.attribute), 0)
        if value.members:
            member = value.members[self.value]
            return ops.pick(ops.all(value.known, member.true), member.degree, 0.0)
        wanted = frozenset(type_.under([self.value]) if isinstance(type_, t.Choice) else [self.value])
        return ops.pick(ops.all(value.known, ops.apply("among", value.held, wanted)), value.certainty, 0.0)

    def trace(self, row: int) -> Trace:
        """One document, run alone."""
        from rulewright.performer.relational.runs import Situation, refuse_unfed, run_situation

        program, case = self.program, self.inputs.case(row)
        if program.has_memory:
            refuse_unfed(program, (), [self.attribute.index, *program.read_by_productions])
        try:
            return run_situation(program, Situation(case, {})) if program.has_memory else Trace(program, case)
        except CaseError as error:
            cause = error.problems[0]
            message = f"document {self.index.ids[row]}: {cause.message}"
            raise DocumentError(Problem(message, cause.place, cause.hint)) from None

    def _parts(self) -> list[e.Expression]:
        roots = [part for attribute in self._attributes for part in attribute.expressions]
        return list(e.walk(*roots, *(requirement.condition for requirement in self.program.requirements)))

    @cached_property
    def _direct_searches(self) -> list[tuple[int, s.Node]]:
        searches = (part for part in self._parts() if isinstance(part, e.Has))
        return [(own.operand.attribute, own.search) for own in searches if isinstance(own.operand, e.Reference)]

    def _spelt_out(self) -> set[int]:
        """The attributes that the rules do more with than search."""
        read = Counter(part.attribute for part in self._parts() if isinstance(part, e.Reference))
        return {*(read - Counter(number for number, _ in self._direct_searches)), self.attribute.index}

    def searches(self, zone: Zone) -> list[s.Node]:
        """What the topic's rules look for in the title or in the text."""
        return [search for number, search in self._direct_searches if self.inputs.zones.get(number) is zone]


def _wanted(program: Program, name: str | None) -> tuple[Attribute, Any]:
    """The attribute, and the value that it should have."""
    place = Place(program.source.name)
    if name is None:
        read = {node for own in program.goals for node in program.upstream([own.index]) - {own.index}}
        tops = [goal.name for goal in program.goals if goal.index not in read]
        if len(tops) != 1:
            hint = suggest("", program.goal_places) or "declare one with topic"
            raise DocumentError(Problem("say which topic to search for, with --topic", place, hint))
        name = tops[0]
    name, _, value = (part.strip() for part in name.partition("="))
    try:
        attribute = program.names.find(name, "there is no topic")
        choice = t.choice_of(attribute.type)
        if isinstance(attribute.type, t.Numeric):
            if value:
                raise SlipError(f"{attribute.name} is a number, which ranks by its value", f"leave out = {value}")
            return attribute, None
        if not value and not isinstance(attribute.type, t.Boolean):
            example = choice.values[0] if choice else "VALUE"
            raise SlipError(f"say which value of {attribute.name} to search for", f'write "{name} = {example}"')
        return attribute, (choice or attribute.type).read(value or True, attribute.name)
    except SlipError as slip:
        raise DocumentError(slip.at(place)) from None
