"""Flexible matching, in the rule language: a case that no rule covers goes to the class that it misses by least."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from rulewright.language import syntax as s
from rulewright.learners.writing import Writer, number

_CERTAINTY = 0.5
"""No training row measures these rules, since nearly all are covered outright."""
_BECAUSE = "no rule covers this case, and it passes the largest share of a rule for this class"


def flexible_matching(
    writer: Writer, covers: Mapping[Any, Sequence[s.Rule]]
) -> tuple[tuple[s.Let, ...], tuple[s.Rule, ...]]:
    """A `let` for each rule's degree of match, and a last rule for each class. A tie goes to the earlier class."""
    lets: list[s.Let] = []
    degrees: dict[Any, list[s.Name]] = {}
    for value, rules in covers.items():
        for rule in rules:
            if rule.name and isinstance(rule.condition, s.Complex):
                lets.append(s.Let(writer.new_name(f"{rule.name.text}_match"), _share_passed(rule.condition)))
                degrees.setdefault(value, []).append(lets[-1].name)
    if len(degrees) < 2:
        return (), ()
    best = s.Let(writer.new_name("best_match"), _greatest([let.name for let in lets]))
    nearest = []
    for value, names in degrees.items():
        rule = writer.rule([], value, 1, 1)
        conclusion = replace(rule.conclusions[0], cf=number(_CERTAINTY))
        condition = s.Comparison(_greatest(names), "=", best.name)
        nearest.append(s.Rule(rule.name, condition, (conclusion,), because=_BECAUSE))
    return (*lets, best), tuple(nearest)


def _greatest(names: list[s.Name]) -> s.Node:
    return s.Call(s.Name("max"), tuple(names)) if names[1:] else names[0]


def _share_passed(condition: s.Complex) -> s.Node:
    count = len(condition.parts)
    passed = s.Arithmetic(tuple(map(_failed_by_blank, condition.parts)), ("+",) * (count - 1))
    return s.Arithmetic((passed, number(count)), ("/",))


def _failed_by_blank(selector: s.Selector) -> s.Node:
    """False for a missing value, where the selector itself is unknown and would make the whole sum so."""
    if s.Unknown() in selector.items:
        return selector
    if selector.operator == "<>":
        return replace(selector, items=(*selector.items, s.Unknown()))
    return s.Complex((selector, s.Selector(selector.subject, "<>", (s.Unknown(),))))
