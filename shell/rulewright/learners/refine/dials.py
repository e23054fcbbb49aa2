"""The numbers in a statement that are not thresholds, and the round values to which any number may be set."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import lru_cache, partial
from typing import NamedTuple

from rulewright.knowledge.program import Attribute, Clause, Strategy
from rulewright.language import syntax as s
from rulewright.learners.auto.cuts import count_digits
from rulewright.learners.operators import Operator, Variant, substituted
from rulewright.learners.writing import number, round_between

_FACTORS = (0.1, 0.25, 0.5, 0.7, 0.85, 0.95, 1.05, 1.15, 1.4, 2.0, 4.0, 10.0)
_CERTAINTIES = tuple(tenths / 10 for tenths in range(1, 11))


class Dial(NamedTuple):
    value: float
    turned: Callable[[float], Variant]
    settings: tuple[float, ...]
    """Round values to try first, the nearest first."""


@lru_cache(maxsize=1 << 12)
def digits(value: float) -> float:
    """How far from round a number is. A last 5 counts as half a digit."""
    significant = f"{abs(value):.14e}".partition("e")[0].replace(".", "").rstrip("0")
    return max(1, count_digits(value)) - 0.5 * (len(significant) > 1 and significant.endswith("5"))


def roundest(low: float, high: float, keeps_high: bool = True) -> float:
    """A round number between the two, which may equal only the end that is kept."""
    if not keeps_high:
        return 0.0 - roundest(-high, -low)
    plain, halved = round_between(low, high), float(f"{round_between(2 * low, 2 * high) / 2:.15g}")
    return halved if low < halved <= high and digits(halved) < digits(plain) else plain


def settings_near(value: float) -> tuple[float, ...]:
    near = {0.0, -value, *(float(f"{value * factor:.2g}") for factor in _FACTORS)}
    step = 10.0 ** min(0, math.floor(math.log10(abs(value)))) if value else 1.0
    near |= {float(f"{value + count * step:.12g}") for count in (-2, -1, 1, 2)}
    return _nearest_first(value, near)


def _nearest_first(value: float, settings: set[float]) -> tuple[float, ...]:
    return tuple(sorted(settings - {value}, key=lambda each: (abs(each - value), each)))


def numbers_in(root: s.Node, but: frozenset[int] = frozenset()) -> Iterator[Dial]:
    """Every number written in an expression or a conclusion. `but` has the identities of nodes to pass over."""

    def turned(node: s.Number, value: float) -> Variant:
        return Variant(Operator.CHANGE_NUMBER, root, substituted(root, node, number(value)))

    for node in s.walk(root):
        if isinstance(node, s.Number) and id(node) not in but:
            yield Dial(float(node.text), partial(turned, node), settings_near(float(node.text)))


def dials_of(attribute: Attribute, clause: Clause) -> Iterator[Dial]:
    """The numbers of a conclusion, and its strength where evidence is weighed, even if that is not written."""
    node = clause.syntax
    yield from numbers_in(node, frozenset([id(node.cf)]))
    if not attribute.strategy.weighs or clause.rule.syntax.override:
        return

    def with_cf(value: float) -> Variant:
        return Variant(Operator.CHANGE_NUMBER, node, replace(node, cf=None if value == 1 else number(value)))

    def with_weight(value: float) -> Variant:
        return Variant(Operator.CHANGE_NUMBER, node, replace(node, weight=number(value)))

    if attribute.strategy is not Strategy.VOTE:
        against = (-each for each in _CERTAINTIES if attribute.strategy is Strategy.MYCIN)
        yield Dial(clause.cf, with_cf, _nearest_first(clause.cf, {*_CERTAINTIES, 0.95, *against}))
    elif node.weight is None:
        yield Dial(1.0, with_weight, settings_near(1.0))
