"""A case: what has been said about the inputs, read and checked against their types."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, NamedTuple

from rulewright.errors import CaseError, SlipError
from rulewright.knowledge import types as t
from rulewright.knowledge.program import Attribute, Program

DONT_KNOW = frozenset({"?", "unknown", "n/a"})
_CERTAINTY = t.Number(0, 1)


class Graded(NamedTuple):
    """An answer given with less than full certainty."""

    value: Any
    certainty: float = 1.0


Case = dict[int, Graded]
"""Held values by attribute. A value of None is "don't know"; an input that is absent was never asked."""


def read_case(program: Program, given: Mapping[str, Any]) -> Case:
    if not isinstance(given, Mapping):
        raise CaseError(f"a case maps the names of inputs to values; this is a {type(given).__name__}")
    case: Case = {}
    problems = []
    for name, value in given.items():
        try:
            attribute = program.input(str(name))
            if attribute.index in case:
                raise SlipError(f"{attribute.name} is given twice")
            case[attribute.index] = read_answer(attribute, value)
        except SlipError as slip:
            problems.append(slip.at())
        except CaseError as error:
            problems += error.problems
    if problems:
        raise CaseError(*problems)
    return case


def read_answer(attribute: Attribute, answer: Any) -> Graded:
    """A plain value, a Graded, a (value, certainty) pair, or a mapping with those two keys."""
    certainty = 1.0
    if isinstance(answer, Mapping) and "value" in answer and answer.keys() <= set(Graded._fields):
        answer = Graded(**answer)
    if isinstance(answer, Graded) or (type(answer) is tuple and len(answer) == 2 and not attribute.is_many):
        answer, certainty = answer[0], _CERTAINTY.read(answer[1], f"the certainty of {attribute.name}")
        if certainty == 0:
            raise SlipError(f"the certainty of {attribute.name} must be above 0", "leave it unknown instead")
    answer = unboxed(answer)
    if is_blank(answer, attribute.type):
        return Graded(None)
    return Graded(attribute.type.read(answer, attribute.name), certainty)


def unboxed(value: Any) -> Any:
    """A numpy value as a plain one. A 32-bit float goes by way of its digits, or 0.1 would lie just above 0.1."""
    if type(value).__module__ != "numpy":
        return value
    if value.dtype.kind == "M":
        return value.astype("datetime64[D]").tolist()
    return float(str(value)) if value.dtype.kind == "f" and not value.ndim else value.tolist()


def is_blank(value: Any, type_: t.Type) -> bool:
    if not isinstance(value, str):
        is_nan = isinstance(value, float) and value != value
        return value is None or is_nan or type(value).__name__ in ("NAType", "NaTType")
    word = value.strip().lower()
    if not word or isinstance(type_, t.Text):
        return not word
    choice = t.choice_of(type_)
    return word in DONT_KNOW and not (choice and choice.find(value) is not None)
