"""Checks VL1 selectors, and comparisons with constants, which mean the same."""

from __future__ import annotations

import math
from decimal import Decimal
from typing import Any

from rulewright.errors import SlipError
from rulewright.knowledge import types as t
from rulewright.knowledge.expressions import Expression, Interval, Test
from rulewright.knowledge.literals import check_order, constant
from rulewright.language import syntax as s


def check_selector(node: s.Node, subject: Expression, owner: str, operator: str, items: tuple[s.Node, ...]) -> Test:
    type_ = t.choice_of(subject.type) or subject.type
    values: set[Any] = set()
    intervals: list[Interval] = []
    blank = False
    if operator not in ("=", "<>"):
        if len(items) > 1 or isinstance(items[0], s.Range | s.Unknown):
            raise SlipError(f"{operator} takes one value", "use = for a list, a range or unknown", node.span)
        end = _end(items[0], type_, owner)
        strict = "=" not in operator
        intervals.append(Interval(None, end, False, strict) if "<" in operator else Interval(end, None, strict))
    else:
        for item in items:
            if isinstance(item, s.Unknown):
                blank = True
            elif isinstance(item, s.Range):
                low, high = _end(item.low, type_, owner), _end(item.high, type_, owner)
                check_order(low, high, item)
                intervals.append(Interval(low, high, False, item.open_top))
            else:
                _refuse_or(item, type_)
                values.add(constant(item, type_, owner))

    if isinstance(type_, t.Number):
        intervals += (Interval(value, value) for value in sorted(values))
        values.clear()
    elif isinstance(type_, t.Choice):
        covered, vague = type_.covered(frozenset(values), tuple(_closed(interval)[:2] for interval in intervals))
        return Test(t.BOOLEAN, node, subject, covered, (), blank, operator == "<>", vague)
    else:
        intervals = [_closed(interval) for interval in intervals]
    return Test(t.BOOLEAN, node, subject, frozenset(values), tuple(intervals), blank, operator == "<>")


def _refuse_or(item: s.Node, type_: t.Type) -> None:
    """Words run on between brackets. Any words make a valid symbol, so those are left for `check` to point out."""
    if not isinstance(item, s.Name) or item.quoted or " or " not in item.text.lower():
        return
    if isinstance(type_, t.Choice) and type_.find(item.text) is None:
        hint = "put commas between values"
        raise SlipError("or does not join values in a selector", hint, item.span)


def _end(node: s.Node | None, type_: t.Type, owner: str) -> Any:
    """One end of an interval. It may lie outside the declared range, and between two integers."""
    if node is None:
        return None
    if isinstance(type_, t.Numeric):
        number = constant(node, t.NUMBER, owner)
        if isinstance(type_, t.Integer) and isinstance(node, s.Number):
            exact = Decimal(node.text)
            return int(exact) if exact == int(exact) else exact
        return number
    if isinstance(type_, t.Date) or (isinstance(type_, t.Choice) and type_.ordered):
        return constant(node, type_, owner)
    raise unordered(owner, type_, node)


def unordered(owner: str, type_: t.Type, node: s.Node) -> SlipError:
    hint = "declare them in order, like {low < high}" if isinstance(type_, t.Choice) else "use = or <>"
    return SlipError(f"the values of {owner} have no order", hint, node.span)


def _closed(interval: Interval) -> Interval:
    """The same whole numbers, with both ends included."""
    low, high, open_bottom, open_top = interval
    if low is not None:
        low = math.floor(low) + 1 if open_bottom else math.ceil(low)
    if high is not None:
        high = math.ceil(high) - 1 if open_top else math.floor(high)
    return Interval(low, high)
