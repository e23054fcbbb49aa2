"""Rewrites a condition to read better. Its truth stays the same in every case, unknown included."""

from __future__ import annotations

from decimal import Decimal

from rulewright.knowledge.conditions import MIRRORED
from rulewright.language import syntax as s
from rulewright.learners.writing import both, number

_OPPOSITE = {"=": "<>", "<>": "=", "<": ">=", ">=": "<", ">": "<=", "<=": ">"}
_CONDITIONS = s.Selector | s.Complex | s.And | s.Or | s.Not | s.Comparison | s.Truth


def tidy(node: s.Node) -> s.Node:
    match node:
        case s.Arithmetic(operands, operators):
            return _arithmetic([tidy(operand) for operand in operands], list(operators))
        case s.And(parts) | s.Complex(parts) | s.Or(parts):
            return _junction([_as_condition(tidy(part)) for part in parts], isinstance(node, s.Or))
        case s.Not(operand):
            return _negation(_as_condition(tidy(operand)))
        case s.Comparison(left, operator, right):
            left, right = _side(left), _side(right)
            is_backwards = isinstance(left, s.Number) and not isinstance(right, s.Number)
            return (
                s.Comparison(right, MIRRORED[operator], left) if is_backwards else s.Comparison(left, operator, right)
            )
    return node


def _as_condition(node: s.Node) -> s.Node:
    if isinstance(node, s.Number):
        return s.Truth(Decimal(node.text) > 0)
    return node


def _side(node: s.Node) -> s.Node:
    """A side that comes down to a truth is written as 1 or 0, since a number cannot be compared with `true`."""
    tidied = tidy(node)
    return number(int(tidied.value)) if isinstance(tidied, s.Truth) and tidied is not node else tidied


def _arithmetic(operands: list[s.Node], operators: list[str]) -> s.Node:
    is_sum = operators[0] in "+-"
    first = operands[0]
    if isinstance(first, s.Arithmetic) and (first.operators[0] in "+-") == is_sum:
        operands, operators = [*first.operands, *operands[1:]], [*first.operators, *operators]
    kept, signs = operands[:1], []
    for operator, operand in zip(operators, operands[1:], strict=True):
        if isinstance(operand, s.Number) and operator != "/":
            value = Decimal(operand.text)
            if len(kept) == 1 and isinstance(kept[0], s.Number):
                own = Decimal(kept[0].text)
                kept[0] = number(float({"+": own + value, "-": own - value, "*": own * value}[operator]))
                continue
            if value == (0 if is_sum else 1):
                continue
            if is_sum and value < 0:
                operator, operand = "-" if operator == "+" else "+", s.Number(operand.text[1:])
        kept.append(operand)
        signs.append(operator)
    return s.Arithmetic(tuple(kept), tuple(signs)) if signs else kept[0]


def _junction(parts: list[s.Node], is_or: bool) -> s.Node:
    flat: list[s.Node] = []
    for part in parts:
        is_alike = isinstance(part, s.Or) == is_or
        flat += part.parts if isinstance(part, s.And | s.Complex | s.Or) and is_alike else (part,)
    if s.Truth(is_or) in flat:
        return s.Truth(is_or)
    kept = tuple(part for part in dict.fromkeys(flat) if not isinstance(part, s.Truth))
    if len(kept) < 2:
        # A number left alone would no longer be taken as a truth.
        return s.Truth(not is_or) if not kept else kept[0] if isinstance(kept[0], _CONDITIONS) else _positive(kept[0])
    return s.Or(kept) if is_or else both(*kept)


def _positive(node: s.Node) -> s.Node:
    return s.Comparison(node, ">", s.Number("0"))


def _negation(node: s.Node) -> s.Node:
    match node:
        case s.Truth(value):
            return s.Truth(not value)
        case s.Not(operand):
            return operand if isinstance(operand, _CONDITIONS) else _positive(operand)
        case s.Selector(subject, "=", (s.Truth(value),)):
            return s.Selector(subject, "=", (s.Truth(not value),))
        case s.Selector(subject, operator, items):
            return s.Selector(subject, _OPPOSITE[operator], items)
        case s.Comparison(left, operator, right):
            return s.Comparison(left, _OPPOSITE[operator], right)
        case s.And(parts) | s.Complex(parts) | s.Or(parts):
            return _junction(list(map(_negation, parts)), not isinstance(node, s.Or))
    return s.Not(node)
