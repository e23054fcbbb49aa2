"""What Fortran and Pascal share: a record of inputs goes in, and a record of goals comes out.

A declared value is a named constant, a `many` is a list of those, and a date is a number like 20260406.
"""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple

from rulewright.export.graph import Node, Size, input_size
from rulewright.export.listing import Listing
from rulewright.export.names import Names
from rulewright.export.plan import Answer, Plan
from rulewright.export.portable import Portable
from rulewright.knowledge import types as t
from rulewright.knowledge.program import Attribute, Program
from rulewright.performer.primitives import Term
from rulewright.performer.terms import Truth, Value

_LONGEST_LIST = 32
_CERTAINTY = t.Number(0.0, 1.0)


class Result(NamedTuple):
    goal: Attribute
    known: Term
    value: Term
    """For a `many`, whether each declared value is there."""
    certainty: Term
    rules: Term
    name: Term
    """For a declared value, its spelling. Otherwise None."""

    @property
    def terms(self) -> list[Term]:
        return [self.known, *(self.value if self.goal.is_many else [self.value]), self.certainty, self.rules, self.name]


def kind_of_type(type_: t.Type) -> type:
    return type(type_.placeholder)


class _Compiled(Portable):
    """A long list of values is tested in parts, since a Fortran statement may have only 256 lines."""

    def spell(self, primitive: str, *terms: Any) -> Term:
        if primitive != "among" or len(terms[1]) <= _LONGEST_LIST:
            return super().spell(primitive, *terms)
        values = sorted(terms[1])
        parts = (values[at : at + _LONGEST_LIST] for at in range(0, len(values), _LONGEST_LIST))
        return self.any(*(self.spell("among", terms[0], part) for part in parts))


class RecordListing(Listing):
    """Its own primitives read the record: `given`, `is_given`, `certainty`, `lists` and `strays`."""

    def __init__(self, program: Program, reserved: Iterable[str], unit: str | None) -> None:
        self.ops = _Compiled()
        names = Names(reserved)
        self.unit = names.take(unit or Path(program.source.name).stem)
        super().__init__(Plan(program, self.ops, self._read), names)
        for attribute in program.attributes:
            if (choice := t.choice_of(attribute.type)) and choice not in self.codes:
                self.codes[choice] = [names.take(f"{attribute.name}_{value}") for value in choice.values]
        self.results = list(map(self._result, self.plan.answers))

    def _read(self, attribute: Attribute) -> Value:
        ops, type_, index = self.ops, attribute.type, attribute.index
        is_given = ops.node("is_given", bool, index)
        stated = ops.node("certainty", float, index)
        is_certainty = ops.all(stated > 0.0, stated <= 1.0)
        ops.reject(
            ops.all(is_given, ops.negate(is_certainty)),
            f"the certainty of {attribute.name} must be above 0 and at most 1",
        )
        certainty = ops.bounded(is_given, stated, 1.0, input_size(_CERTAINTY))
        if isinstance(type_, t.Many):
            count = len(type_.choice.values)
            ops.reject(ops.node("strays", bool, index, count), f"{attribute.name} must be {type_.describe()}")
            members = (ops.node("lists", bool, index, code) for code in range(count))
            return Value(None, is_given, certainty, members=tuple(Truth(each, each, certainty) for each in members))
        held, is_valid = self._held(type_, ops.node("given", kind_of_type(type_), index))
        like = " like 20260406" * isinstance(type_, t.Date)
        ops.reject(ops.all(is_given, ops.negate(is_valid)), f"{attribute.name} must be {type_.describe()}{like}")
        return ops.admitted(type_, held, ops.all(is_given, is_valid), certainty)

    def _held(self, type_: t.Type, given: Node) -> tuple[Term, Term]:
        """The value as the rules hold it, and whether it lies in its type."""
        ops = self.ops
        if isinstance(type_, t.Numeric):
            return given, ops.within(type_, given)
        if isinstance(type_, t.Choice):
            return given, ops.all(given >= 0, given < len(type_.values))
        if not isinstance(type_, t.Date):
            return given, True
        digits = ops.bounded(ops.all(given >= 10101, given <= 99991231), given, 10101, Size(1, 99991231))
        year, month = digits // 10_000, digits // 100 - digits // 10_000 * 100
        ordinal = ops.ordinal(year, month, digits - digits // 100 * 100)
        # A day that the calendar lacks comes back as another.
        return ordinal, ops.apply("equal", self._digits(ordinal), given)

    def _digits(self, ordinal: Term) -> Term:
        year, month, day = self.ops.civil(ordinal)
        return year * 10_000 + month * 100 + day

    def _result(self, answer: Answer) -> Result:
        ops, type_, value, shown, name = self.ops, answer.goal.type, answer.value, answer.shown, None
        if isinstance(type_, t.Many):
            shown = [member.true for member in value.members]
        elif isinstance(type_, t.Choice):
            name = ops.mapped(shown, type_.values)
        elif isinstance(type_, t.Date):
            shown = self._digits(shown)
        if value.known is False:
            nothing = [False] * len(value.members) if answer.goal.is_many else type_.placeholder
            return Result(answer.goal, False, nothing, 0.0, "", None)
        return Result(answer.goal, value.known, shown, value.certainty, ops.rules(answer.winner, answer.counted), name)

    def statements(self) -> list[list[str]]:
        return list(self.paragraphs([term for result in self.results for term in result.terms]))

    def pieces(self, text: str, longest: int) -> list[str | int]:
        """A text as short runs of what may stand in quotes, and the bytes of what may not."""
        pieces: list[str | int] = []
        for letter in text:
            last = pieces[-1] if pieces else 0
            if not letter.isprintable() or letter == "\\":
                pieces += letter.encode()
            elif isinstance(last, str) and len((last + letter).replace("'", "''").encode()) <= longest:
                pieces[-1] = last + letter
            else:
                pieces.append(letter)
        return pieces or [""]
