"""What a case that has been run still needs. Only the attributes that a missing input could change are traced."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import reduce
from operator import or_
from typing import Any

from rulewright.knowledge import expressions as e
from rulewright.knowledge.cases import Case
from rulewright.knowledge.program import Attribute, Kind, Program
from rulewright.performer.backward import Needs
from rulewright.performer.primitives import Primitives, Term
from rulewright.performer.terms import Truth, Value
from rulewright.performer.trace import Trace

Inputs = int
"""A set of inputs: one bit for each, in the order declared."""

Packed = Sequence[Sequence[Any]]
"""Every attribute's value in one run, as `packed` gives it."""

_EVERY_INPUT = -1
_KNOWN = 1


class Reach:
    """Which inputs can change each attribute."""

    def __init__(self, program: Program) -> None:
        self._program = program
        self._places = {attribute.index: place for place, attribute in enumerate(program.order)}
        self._moves: dict[int, Inputs] = {}
        """The inputs that it depends on at all."""
        self._upsets: dict[int, Inputs] = {}
        """Those that can change it even after it is known. Three-valued logic alone never takes a value back."""
        bits = {attribute.index: 1 << at for at, attribute in enumerate(program.inputs)}
        parts = {attribute.index: list(e.walk(*attribute.expressions)) for attribute in program.attributes}
        # `certainty` reads the runners-up, which only a trace has.
        doubted = {part.attribute for own in parts.values() for part in own if type(part) is e.Certainty}
        for attribute in program.order:
            index, reads = attribute.index, program.reads[attribute.index]
            above = _EVERY_INPUT if index in doubted else reduce(or_, (self._moves[read] for read in reads), 0)
            self._moves[index] = above | bits.get(index, 0)
            is_hasty = index in doubted or _concludes_early(attribute, parts[index])
            self._upsets[index] = above if is_hasty else reduce(or_, (self._upsets[read] for read in reads), 0)

    def open(self, gaps: Inputs, values: Packed) -> list[Attribute]:
        """The attributes through which the gaps could change a goal, each after those that it reads."""
        moves, goals = self._moves, [goal.index for goal in self._program.goals]
        shaky = self._upstream([goal for goal in goals if self._upsets[goal] & gaps], lambda at: moves[at] & gaps)
        unknown = self._upstream(goals, lambda at: not values[at][_KNOWN] and moves[at] & gaps)
        return [self._program.attributes[at] for at in sorted(shaky | unknown, key=self._places.__getitem__)]

    def _upstream(self, start: list[int], is_open: Callable[[int], object]) -> set[int]:
        waiting = list(filter(is_open, start))
        found = set(waiting)
        for index in waiting:
            fresh = [read for read in self._program.reads[index] if read not in found and is_open(read)]
            found.update(fresh)
            waiting += fresh
        return found


def _concludes_early(attribute: Attribute, parts: list[e.Expression]) -> bool:
    """Whether it can have a value while something that would change it is unknown."""
    if attribute.skip or attribute.strategy.weighs or attribute.is_many or attribute.when is not None:
        return True
    return any(type(part) is e.Test and part.blank for part in parts)


def packed(ops: Primitives, value: Value) -> Term:
    members = (ops.pack(member.true, member.possible, member.degree) for member in value.members)
    return ops.pack(value.held, value.known, value.certainty, value.noise, *members)


class _Values(dict[int, Value]):
    """The values of the run, unpacked when they are read."""

    def __init__(self, values: Packed) -> None:
        self._packed = values

    def __missing__(self, index: int) -> Value:
        held, known, certainty, noise, *members = self._packed[index]
        value = self[index] = Value(held, known, certainty, noise, tuple(Truth(*member) for member in members))
        return value


class _Settled(dict[int, Needs]):
    def __missing__(self, index: int) -> Needs:
        return Needs()


class _Reopened(Trace):
    """As `Trace.reopened`, but all except the open attributes keep their values, and need nothing."""

    def __init__(self, program: Program, case: Case, values: Packed, open_: list[Attribute]) -> None:
        self._run, self._open = values, open_
        super().__init__(program, case, asking=True, refine=True)

    def chain(self, read: Callable[[Attribute], Value]) -> None:
        self.values, self.backward.attributes, self.guard = _Values(self._run), _Settled(), True
        for attribute in self._open:
            self.values[attribute.index] = self.evaluate(attribute, read)
            self.settled(attribute)


def goal_needs(program: Program, case: Callable[[], Case], gaps: Inputs, values: Packed) -> dict[int, tuple[str, ...]]:
    """The names of the inputs that each open goal needs, by its index. `case` gives only what is known."""
    open_ = program.analysed(Reach).open(gaps, values)
    if not open_:
        return {}
    trace = _Reopened(program, case(), values, open_)
    return {own.index: tuple(need.name for need in trace.needs(own)) for own in open_ if own.kind is Kind.GOAL}
