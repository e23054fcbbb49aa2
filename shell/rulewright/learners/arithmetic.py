"""Sums, products and calls as syntax trees, with no needless 0 or 1 in them."""

from __future__ import annotations

from rulewright.language import syntax as s
from rulewright.learners.writing import number


def significant(amount: float, digits: int) -> float:
    return float(f"{amount:.{digits}g}")


def total(*terms: s.Node) -> s.Node:
    return _chain("+", terms) if terms else number(0)


def product(*factors: s.Node) -> s.Node:
    return _chain("*", tuple(each for each in factors if each != number(1)) or (number(1),))


def plus(term: s.Node, amount: float) -> s.Node:
    return s.Arithmetic((term, number(abs(amount))), ("+" if amount > 0 else "-",)) if amount else term


def call(function: str, *arguments: s.Node) -> s.Call:
    return s.Call(s.Name(function), arguments)


def _chain(operator: str, operands: tuple[s.Node, ...]) -> s.Node:
    return s.Arithmetic(operands, (operator,) * (len(operands) - 1)) if operands[1:] else operands[0]
