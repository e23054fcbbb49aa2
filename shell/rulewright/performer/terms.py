"""What conditions and expressions are lowered to."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from rulewright.knowledge import types as t
from rulewright.performer.primitives import Primitives, Term


@dataclass(slots=True)
class Truth:
    """True, false, or unknown, which is possible but not true.

    Where a condition cannot be unknown, `possible` is the very same term as `true`, and half the work
    is saved. The degree of an unknown condition is the lowest that certain answers could give it.
    """

    true: Term
    possible: Term
    degree: Term = 1.0

    @property
    def decided(self) -> bool:
        return self.true is self.possible


@dataclass(slots=True)
class Value:
    """Where it is not known, `held` is some harmless value of the right type."""

    held: Term
    known: Term = True
    certainty: Term = 1.0
    noise: Term = None
    """For a computed number, a bound on its rounding error."""
    members: tuple[Truth, ...] = ()
    """For `many`, whether each declared value is among them."""


def is_one(term: Term) -> bool:
    return type(term) is float and term == 1.0


def weakest(ops: Primitives, degrees: list[Term]) -> Term:
    doubtful = [degree for degree in degrees if not is_one(degree)]
    return ops.least(doubtful) if doubtful else 1.0


def truth_where(ops: Primitives, known: Term, holds: Term, degree: Term) -> Truth:
    if known is True:
        return Truth(holds, holds, degree)
    return Truth(ops.all(known, holds), ops.any(ops.negate(known), holds), degree)


def is_decided(ops: Primitives, truth: Truth) -> Term:
    return truth.decided or ops.any(truth.true, ops.negate(truth.possible))


def given(ops: Primitives, type_: t.Type, held: Any, known: Term = True, certainty: Term = 1.0) -> Value:
    """An input or a constant."""
    if not isinstance(type_, t.Many):
        return Value(held, known, certainty)
    count = len(type_.choice.values)
    if isinstance(held, ops.varying):
        members = [Truth(own, own, certainty) for own in (ops.apply("holds", held, code) for code in range(count))]
    else:
        # Each rule names a few of what may be thousands of values.
        members = [Truth(False, False, certainty)] * count
        for code in held:
            members[code] = Truth(True, True, certainty)
    return Value(None, known, certainty, members=tuple(members))


def is_vague(ops: Primitives, type_: t.Type, value: Value) -> Term:
    """Whether it names a tree node that has others under it."""
    choice = t.choice_of(type_)
    groups = choice.groups if choice else ()
    if value.members:
        return ops.any(*(value.members[code].true for code in groups))
    return bool(groups) and ops.apply("among", value.held, groups)
