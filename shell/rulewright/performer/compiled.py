"""Runs one case through generated Python.

Most cases give every input, with certainty. Code is specialised for that, for cases with gaps, and for
graded answers, each when first met. Certainties and rule names come from a second function, when asked for.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from enum import Enum
from functools import cached_property
from typing import Any

from rulewright.knowledge import types as t
from rulewright.knowledge.cases import Case, Graded, read_case
from rulewright.knowledge.loader import uncollected
from rulewright.knowledge.program import Attribute, Clause, Program
from rulewright.performer.forward import Forward
from rulewright.performer.primitives import Term
from rulewright.performer.readers import reading_writer, readings
from rulewright.performer.scalar import SourceWriter, frozen, thawed
from rulewright.performer.strategies import credit, credited
from rulewright.performer.terms import Value, given
from rulewright.performer.trace import Trace

Row = tuple[Any, ...]
"""A case as the generated code takes it: each input's held value or None, then any certainties."""
Outputs = Callable[[Forward, SourceWriter], list[Term]]


class Shape(Enum):
    COMPLETE = 0
    PARTIAL = 1
    GRADED = 2


class Specialised:
    """The generated functions for one shape of case."""

    def __init__(self, program: Program, shape: Shape) -> None:
        self.program, self._shape = program, shape
        self.written: list[dict[Any, str]] = [{} for _ in program.goals]
        """For each goal, the JSON of conclusions that have been met before."""

    @cached_property
    def values(self) -> Callable[[Row], Row | None]:
        """Gives the goals' values, or None if the case must be refused."""
        return self._compile(_values)

    @cached_property
    def details(self) -> Callable[[Row], Row]:
        """Gives what `certainty`, `credited` and `is_open` read."""
        return self._compile(_details)

    @cached_property
    def _offsets(self) -> dict[int, tuple[int, int]]:
        offsets, start = {}, 0
        for goal in self.program.goals:
            is_pooled = goal.is_many or goal.strategy != "first"
            offsets[goal.index] = start, start + 2 + is_pooled * len(goal.clauses)
            start = offsets[goal.index][1]
        return offsets

    @cached_property
    def spans(self) -> list[slice]:
        """Where each goal's own details lie."""
        return [slice(*offsets) for offsets in self._offsets.values()]

    @cached_property
    def has_plain_goals(self) -> bool:
        """Whether each goal has a single value, which with its details is all that there is to tell of it."""
        return not any(goal.is_many or goal.skip or goal.strategy.weighs for goal in self.program.goals)

    @cached_property
    def _branches(self) -> list[tuple[int, set[int | None]]]:
        """The place of each input that has a tree of values, and the nodes that have others under them."""
        choices = enumerate(t.choice_of(attribute.type) for attribute in self.program.inputs)
        return [(at, set(choice.parents) - {None}) for at, choice in choices if choice and choice.parents]

    def is_open(self, row: Row, details: Row) -> bool:
        """Whether an input that applies is missing, or could be more exact. If none is, nothing is needed."""
        for at, branches in self._branches:
            if not branches.isdisjoint(row[at] if type(row[at]) is frozenset else (row[at],)):
                return True
        return bool(details[-1])

    def certainty(self, goal: Attribute, details: Row) -> float:
        certainty: float = details[self._offsets[goal.index][0]]
        return certainty

    def credited(self, goal: Attribute, details: Row) -> list[Clause]:
        start, end = self._offsets[goal.index]
        return credited(goal, details[start + 1], details[start + 2 : end])

    def case(self, row: Row) -> Case:
        inputs = self.program.inputs
        certainties = row[len(inputs) :] or [1.0] * len(inputs)
        return {a.index: Graded(held, cf) for a, held, cf in zip(inputs, row, certainties, strict=False)}

    def _compile(self, outputs: Outputs) -> Callable[[Row], Any]:
        shelf = self.program.compiled.get("shelf")
        with uncollected():
            if shelf is None:
                return self._generate(outputs)
            return thawed(*shelf.get(f"{self._shape.name}{outputs.__name__}", lambda: frozen(self._generate(outputs))))

    def _generate(self, outputs: Outputs) -> Callable[[Row], Any]:
        writer, shape = SourceWriter(), self._shape

        def read(attribute: Attribute) -> Value:
            held = writer.parameter(f"x{attribute.index}")
            if shape is Shape.COMPLETE:
                return given(writer, attribute.type, held)
            known = writer.spell("known", held)
            certainty = writer.parameter(f"cf{attribute.index}") if shape is Shape.GRADED else 1.0
            return given(writer, attribute.type, writer.pick(known, held, attribute.type.placeholder), known, certainty)

        forward = Forward(self.program, writer)
        forward.chain(read)
        results = outputs(forward, writer)
        prefixes = ("x", "cf") if shape is Shape.GRADED else ("x",)
        names = "".join(f"{prefix}{a.index}, " for prefix in prefixes for a in self.program.inputs)
        return writer.function("row", [f"({names}) = row", *writer.body(results)])


def _values(forward: Forward, writer: SourceWriter) -> list[Term]:
    return [_value(forward, writer, goal) for goal in forward.program.goals]


def _value(forward: Forward, writer: SourceWriter, goal: Attribute) -> Term:
    value, type_ = forward.values[goal.index], goal.type
    if isinstance(type_, t.Many):
        shown = writer.spell("call", _members, type_.choice.values, *(member.true for member in value.members))
    elif isinstance(type_, t.Choice):
        shown = writer.apply("lookup", value.held, type_.values)
    elif isinstance(type_, t.Date):
        shown = writer.spell("call", type_.show, value.held)
    else:
        shown = forward.shown(goal)
    return shown if value.known is True else writer.spell("pick", value.known, shown, None)


def _members(values: tuple[str, ...], *present: bool) -> list[str]:
    return [value for value, is_present in zip(values, present, strict=True) if is_present]


def _details(forward: Forward, writer: SourceWriter) -> list[Term]:
    details: list[Term] = []
    for goal in forward.program.goals:
        value = forward.values[goal.index]
        lead, counts = credit(writer, goal, forward.outcomes[goal.index])
        details += (writer.pick(value.known, value.certainty, 0.0), lead, *counts)
    gaps = [
        writer.all(writer.negate(forward.values[a.index].known), a.when is None or forward.truth(a.when).possible)
        for a in forward.program.inputs
    ]
    return [*details, writer.any(*gaps)]


class Performer:
    def __init__(self, program: Program) -> None:
        self.program = program
        self._complete, self._partial, self._graded = (Specialised(program, shape) for shape in Shape)

    def run(self, given: Mapping[str, Any]) -> tuple[Specialised, Row, Row]:
        """The code that ran, the case as it took it, and the goals' values."""
        read = self._reader(given)
        code, row = self._read_slowly(given) if read is None else read
        values = code.values(row)
        if values is None:
            Trace(self.program, code.case(row))
            raise AssertionError("the generated code refused a case that direct evaluation accepts")
        return code, row, values

    def compile_ahead(self) -> None:
        """Generate now all that would otherwise be generated on first use."""
        self._reader({})
        for code in (self._complete, self._partial, self._graded):
            _ = code.values, code.details

    def _read_slowly(self, given: Mapping[str, Any]) -> tuple[Specialised, Row]:
        case = read_case(self.program, given)
        answers = [case.get(attribute.index, Graded(None)) for attribute in self.program.inputs]
        row = tuple(answer.value for answer in answers)
        if any(answer.certainty < 1 for answer in answers):
            return self._graded, row + tuple(answer.certainty for answer in answers)
        return self._partial if None in row else self._complete, row

    @cached_property
    def _reader(self) -> Callable[[Mapping[str, Any]], tuple[Specialised, Row] | None]:
        """Reads a dict whose names and values are exactly as declared. It gives None for anything else."""
        writer, inputs = reading_writer(), self.program.inputs
        slot = writer.constant
        lines = ["if type(case) is not dict: return None", "get = case.get; absent = blank = 0"]
        for attribute in inputs:
            x, key = f"x{attribute.index}", slot(attribute.name)
            lines.append(f"{x} = get({key})")
            branches = [f"if {test}: {action}" for test, action in readings(x, attribute.type, slot)]
            lines += [branches[0], *(f"el{branch}" for branch in branches[1:])]
            lines += [f"elif {x} is None: blank = 1; absent += {key} not in case", "else: return None"]
        row = "".join(f"x{attribute.index}, " for attribute in inputs)
        lines.append(f"if len(case) + absent != {len(inputs)}: return None")
        lines.append(f"return ({slot(self._partial)} if blank else {slot(self._complete)}), ({row})")
        return writer.function("case", lines)
