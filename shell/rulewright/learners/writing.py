"""Syntax trees for a table's columns and values, quoted only where they need it."""

from __future__ import annotations

import math
import re
from collections import Counter
from itertools import count
from typing import Any

from rulewright.critic.examples import Examples, Feature
from rulewright.knowledge import types as t
from rulewright.language import syntax as s
from rulewright.language.spelling import fold, is_bare, is_label

FITTED = "fitted to"
"""How the `because` of a learned amount begins."""


def name_of(word: str) -> s.Name:
    """In backticks, if it needs them."""
    return s.Name(word, not is_bare(word))


def number(value: float) -> s.Number:
    return s.Number(t.spell(value))


def signed(amount: float) -> s.Node:
    """A number as it stands in an expression, where the minus sign is an operator."""
    return s.Negative(number(-amount)) if amount < 0 else number(amount)


def both(*parts: s.Node) -> s.Node:
    """Selectors stand side by side, and anything else is joined by `and`."""
    if len(parts) < 2:
        return parts[0] if parts else s.Truth(True)
    selectors = tuple(part for part in parts if isinstance(part, s.Selector))
    return s.Complex(selectors) if len(selectors) == len(parts) else s.And(parts)


def either(*parts: s.Node) -> s.Node:
    return s.Or(parts) if parts[1:] else parts[0]


def round_between(low: float, high: float) -> float:
    """The number with the fewest digits that is above `low` and not above `high`, nearest their middle."""
    middle = low / 2 + high / 2
    start = -math.floor(math.log10(max(abs(low), abs(high)))) - 1
    for places in range(start, start + 17):
        for candidate in (round(middle, places), round(high, places)):
            if low < candidate <= high:
                return candidate + 0.0
    return high


class Writer:
    def __init__(self, examples: Examples) -> None:
        self._names = Counter(fold(feature.name) for feature in (*examples.features, examples.target))
        self._values: dict[str, Counter[str]] = {}
        self._rule_names: Counter[str] = Counter()
        self.target = examples.target
        types = (feature.column.type for feature in (*examples.features, examples.target))
        self._all_values = {fold(value) for type_ in types if isinstance(type_, t.Choice) for value in type_.values}
        declared = examples.background.names.exact if examples.background else ()
        self._taken = {*self._names, *self._all_values, *map(fold, declared)}

    def name(self, feature: Feature, in_selector: bool = False) -> s.Name:
        fits = is_label if in_selector else is_bare
        return s.Name(feature.name, not fits(feature.name) or self._names[fold(feature.name)] > 1)

    def operand(self, feature: Feature) -> s.Name:
        """The name outside a selector, quoted if it could also be read as a value."""
        return s.Name(feature.name, self.name(feature).quoted or fold(feature.name) in self._all_values)

    def is_free(self, word: str) -> bool:
        return fold(word) not in self._taken

    def new_name(self, stem: str) -> s.Name:
        """For a `let` or a table: a name that no attribute and no value has."""
        word = next(w for n in count(1) if self.is_free(w := stem if n == 1 else f"{stem}_{n}"))
        self._taken.add(fold(word))
        return name_of(word)

    def value(self, feature: Feature, held: Any, in_selector: bool = False) -> s.Literal:
        type_ = feature.column.type
        if isinstance(type_, t.Boolean):
            return s.Truth(bool(held))
        if isinstance(type_, t.Numeric):
            return number(held)
        if isinstance(type_, t.Date):
            return s.Date(type_.show(int(held)).isoformat())
        assert isinstance(type_, t.Choice)
        if feature.name not in self._values:
            self._values[feature.name] = Counter(map(fold, type_.values))
        word = type_.values[held]
        is_plain = (
            is_label(word)
            if in_selector
            else is_bare(word) and not (feature is self.target and fold(word) in self._names)
        )
        return s.Name(word) if is_plain and self._values[feature.name][fold(word)] == 1 else s.Text(word)

    def type(self, feature: Feature) -> s.Type:
        type_ = feature.column.type
        if isinstance(type_, t.Choice):
            return s.ChoiceType(self._choices(feature, type_, None), type_.ordered)
        return s.PlainType(s.Name(next(name for name, plain in t.PLAIN_TYPES.items() if type(plain) is type(type_))))

    def _choices(self, feature: Feature, type_: t.Choice, parent: int | None) -> tuple[s.Choice, ...]:
        choices = []
        for code, above in enumerate(type_.parents or (None,) * len(type_.values)):
            if above == parent and isinstance(word := self.value(feature, code), s.Name | s.Text):
                choices.append(s.Choice(word, self._choices(feature, type_, code) if code in type_.parents else ()))
        return tuple(choices)

    def selector(self, feature: Feature, operator: str, *items: s.Literal | s.Range) -> s.Selector:
        return s.Selector(self.name(feature, in_selector=True), operator, items)

    def rule(self, selectors: list[s.Selector], held: Any, right: int, covered: int) -> s.Rule:
        """A rule for the target, named after its value, with its share of right answers as its certainty."""
        conclusion = s.Conclusion(self.name(self.target), self.value(self.target, held), certainty(right, covered))
        evidence = s.Evidence(number(right), number(covered))
        return s.Rule(self._rule_name(held), both(*selectors), (conclusion,), evidence=evidence)

    def _rule_name(self, held: Any) -> s.Name:
        word = t.spell(self.target.column.type.show(held))
        for sign, words in (("<=", " at most "), (">=", " at least "), ("<", " under "), (">", " over ")):
            word = word.replace(sign, words)
        stem = re.sub(r"[\W_]+", "_", fold(word) if is_bare(fold(word)) else word.casefold()).strip("_")[:40]
        if word in ("true", "false"):
            stem = "not_" * (word == "false") + re.sub(r"[\W_]+", "_", self.target.name.casefold()).strip("_")
        if not is_bare(f"{stem}_1") or not stem:
            stem = f"is_{stem}".rstrip("_")
        self._rule_names[fold(stem)] += 1
        return s.Name(f"{stem}_{self._rule_names[fold(stem)]}")


def certainty(right: float, covered: float) -> s.Number | None:
    """Three places, and never 1 unless every answer was right."""
    return None if right == covered else number(min(round(right / covered, 3), 0.999))
