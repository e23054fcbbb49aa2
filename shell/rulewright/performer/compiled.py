"""Runs one case through generated Python.

Most cases give every input, with certainty. Code is specialised for that, for cases with gaps, and for
graded answers, each when first met. Certainties and rule names come from a second function, when asked for.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from enum import Enum
from functools import cached_property, partial
from itertools import compress, count
from typing import Any, NamedTuple

from rulewright.collector import uncollected
from rulewright.knowledge import types as t
from rulewright.knowledge.cases import Case, Graded, read_case
from rulewright.knowledge.program import Attribute, Program
from rulewright.performer.forward import Forward
from rulewright.performer.primitives import Term
from rulewright.performer.readers import reading_writer, readings
from rulewright.performer.reopening import Reach, goal_needs, packed
from rulewright.performer.scalar import SourceWriter, frozen, thawed
from rulewright.performer.strategies import credit
from rulewright.performer.tally import tally
from rulewright.performer.terms import Value, given, is_vague
from rulewright.performer.trace import Trace

Row = tuple[Any, ...]
"""A case as the generated code takes it: each input's held value or None, then any certainties."""
Outputs = Callable[[Forward, SourceWriter], list[Term]]


class Shape(Enum):
    COMPLETE = 0
    PARTIAL = 1
    GRADED = 2


class Details(NamedTuple):
    goals: tuple[tuple[Any, ...], ...]
    """For each goal, all that is told of it but its needs: its certainty, its `credit`, its `tally` and its value."""
    gaps: int = 0
    """A bit for each input that applies and is missing, or could be more exact."""
    values: Row = ()
    """Every attribute's value, where there can be gaps."""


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
    def _details(self) -> Callable[[Row], Row]:
        return self._compile(
            _details if self._shape is Shape.COMPLETE and not self.program.has_trees else _open_details
        )

    def compile(self) -> None:
        _ = self.values, self._details

    def details(self, row: Row) -> Details:
        return Details(*self._details(row))

    def needs(self, row: Row, details: Details) -> dict[int, tuple[str, ...]]:
        """As `goal_needs`."""
        return goal_needs(self.program, partial(self.case, row), details.gaps, details.values) if details.gaps else {}

    def case(self, row: Row) -> Case:
        inputs = self.program.inputs
        answers = zip(inputs, row, row[len(inputs) :] or [1.0] * len(inputs), strict=False)
        return {attribute.index: Graded(held, certainty) for attribute, held, certainty in answers if held is not None}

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


def is_tallied(goal: Attribute) -> bool:
    return goal.skip or goal.strategy.weighs


def _details(forward: Forward, writer: SourceWriter) -> list[Term]:
    goals = []
    for goal in forward.program.goals:
        value, outcome = forward.values[goal.index], forward.outcomes[goal.index]
        held = writer.pack(*(member.true for member in value.members)) if goal.is_many else forward.shown(goal)
        lead, counts = credit(writer, goal, outcome)
        certainty = writer.pick(value.known, value.certainty, 0.0)
        tallied = tally(writer, goal, outcome) if is_tallied(goal) else None
        goals.append(writer.pack(certainty, lead, writer.pack(*counts), tallied, value.known, held))
    return [writer.pack(*goals)]


def _open_details(forward: Forward, writer: SourceWriter) -> list[Term]:
    program = forward.program
    gaps = writer.spell("call", _bits, *(_is_gap(forward, attribute) for attribute in program.inputs))
    values = writer.pack(*(packed(writer, forward.values[attribute.index]) for attribute in program.attributes))
    return [*_details(forward, writer), gaps, values]


def _is_gap(forward: Forward, attribute: Attribute) -> Term:
    ops, value = forward.ops, forward.values[attribute.index]
    applies = attribute.when is None or forward.truth(attribute.when).possible
    return ops.all(applies, ops.any(ops.negate(value.known), is_vague(ops, attribute.type, value)))


def _bits(*flags: bool) -> int:
    return sum(1 << at for at in compress(count(), flags))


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
        self.program.analysed(Reach)
        for code in (self._complete, self._partial, self._graded):
            code.compile()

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
