"""Whether two checked programs differ in nothing but their names."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import fields, is_dataclass
from itertools import zip_longest
from typing import Any

from rulewright.knowledge import program as p
from rulewright.knowledge import types as t
from rulewright.knowledge.facts import Pattern
from rulewright.knowledge.relations import Field, Production, Relation, Rule

_WORDING = ("syntax", "span", "source", "included", "origins")


def are_equivalent(first: p.Program, second: p.Program) -> bool:
    """The checker has turned names into positions, so all that the performer will read can be compared."""
    return all(a == b for a, b in zip_longest(_structure(first), _structure(second), fillvalue=object()))


def _structure(program: p.Program) -> Iterator[object]:
    named: list[Rule | Production] = [*program.rules, *program.productions]
    rules = {rule.name: at for at, rule in enumerate(named)}
    waiting: list[Any] = [program]
    while waiting:
        item = waiting.pop()
        parts = _parts(item, program, rules)
        yield type(item), item if parts is None else len(parts)
        waiting += parts or ()


def _parts(item: Any, program: p.Program, rules: dict[str, int]) -> list[Any] | None:
    match item:
        case t.Choice():
            return [len(item.values), item.ordered, item.parents]
        case Field():
            return list(item[1:])
        case Pattern():
            names = list(item.names.values())
            return [item.relation.index, item.constants, list(map(names.index, names))]
        case p.FiredClaim():
            return [rules[item.rule], item.syntax.fired]
        case p.Claim() if item.value is not None and (choice := t.choice_of(program.attributes[item.attribute].type)):
            words = item.value if isinstance(item.value, list) else [item.value]
            return [item.attribute, item.cf, list(map(choice.find, words))]
        case tuple() | list():
            return list(item)
        case dict():
            return list(item.items())
    if not is_dataclass(item):
        return None
    skipped = (*_WORDING, "name") if isinstance(item, p.Attribute | Relation | Rule | Production) else _WORDING
    return [getattr(item, own.name) for own in fields(item) if own.name not in skipped]
