"""A case written down, as a `test` statement or as flags for the command line."""

from __future__ import annotations

import shlex
from collections.abc import Mapping
from typing import Any

from rulewright.knowledge import types as t
from rulewright.knowledge.cases import Graded
from rulewright.knowledge.program import Program
from rulewright.language import syntax as s
from rulewright.language.spelling import is_bare


def as_test(program: Program, title: str, given: Mapping[str, Any], expected: Mapping[str, Any]) -> s.Test:
    """Values are as results show them, or `Graded`, with None for unknown. A relation is given a list of rows."""
    givens: list[s.Claim | s.Call] = []
    for name, value in given.items():
        if relation := program.relation_names.get(name):
            types = [field.type for field in relation.fields]
            givens += (s.Call(s.Name(relation.name), tuple(map(literal, types, row))) for row in value)
        else:
            givens.append(_claim(program, name, value))
    return s.Test(title, tuple(givens), tuple(_claim(program, name, value) for name, value in expected.items()))


def _claim(program: Program, name: str, answer: Any) -> s.Claim:
    attribute = program.attribute(name)
    value, certainty = answer if isinstance(answer, Graded) else Graded(answer)
    cf = None if certainty == 1 or value is None else s.Number(t.spell(certainty))
    return s.Claim(s.Name(attribute.name), literal(attribute.type, value), cf)


def literal(type_: t.Type, value: Any) -> s.Literal:
    if value is None:
        return s.Unknown()
    match type_:
        case t.Boolean():
            return s.Truth(bool(value))
        case t.Numeric():
            return s.Number(t.spell(value))
        case t.Date():
            return s.Date(str(value))
        case t.Many():
            return s.Values(tuple(map(word, value)))
    return word(value) if isinstance(type_, t.Choice) else s.Text(value)


def word(value: str) -> s.Word:
    return s.Name(value) if is_bare(value) else s.Text(value)


def as_flags(given: Mapping[str, Any]) -> str:
    def typed(answer: Any) -> str:
        return f"{typed(answer.value)} cf {answer.certainty:g}" if isinstance(answer, Graded) else t.spell(answer)

    return " ".join(f"--set {shlex.quote(f'{name}={typed(answer)}')}" for name, answer in given.items())


def as_object(given: Mapping[str, Any]) -> dict[str, Any]:
    """As a JSON case has it."""
    return {name: answer._asdict() if isinstance(answer, Graded) else answer for name, answer in given.items()}
