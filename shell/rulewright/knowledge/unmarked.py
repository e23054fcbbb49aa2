"""Slips in a rule's variables that would still give a valid rule, and so a wrong answer in silence."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from rulewright.errors import SlipError
from rulewright.knowledge import types as t
from rulewright.knowledge.facts import arguments
from rulewright.knowledge.patterns import PatternScope
from rulewright.knowledge.relations import Field, Relation
from rulewright.language import syntax as s
from rulewright.language.spelling import fold


class _Argument(NamedTuple):
    node: s.Node
    field: Field
    pattern: s.Call


def refuse_unmarked(scope: PatternScope, rule: s.Rule | s.Production) -> None:
    if not scope.relations:
        return
    parts = list(s.walk(rule))
    uses = Counter(fold(part.name) for part in parts if isinstance(part, s.Variable))
    filled = list(_arguments(scope, parts))
    _refuse_bare(scope, filled, uses)
    _refuse_misspelt([own for own in filled if own.pattern.span[1] <= rule.condition.span[1]], uses)


def _arguments(scope: PatternScope, parts: list[s.Node]) -> Iterator[_Argument]:
    for call in parts:
        if isinstance(call, s.Call) and isinstance(relation := scope.relation_names.get(call.name.text), Relation):
            nodes = zip(relation.fields, arguments(relation, call.arguments, call), strict=True)
            yield from (_Argument(node, field, call) for field, node in nodes if node)


def _refuse_bare(scope: PatternScope, filled: list[_Argument], uses: Counter[str]) -> None:
    """Any word is a valid symbol, so a variable that lacks its ? would pass for one, and match nothing.

    A symbol is suspect if a variable of its name is used only once, or if the rule reads as Prolog.
    """
    symbols = (node for node, field, _ in filled if isinstance(field.type, t.Text))
    words = [node for node in symbols if isinstance(node, s.Name) and scope.is_literal(node)]
    for word in words:
        is_prolog = re.fullmatch(r"[A-Z]\d?", word.text) and sum(own.text == word.text for own in words) > 1
        if uses[fold(word.text)] == 1 or (is_prolog and not uses):
            hint = f'write ?{word.text} for a variable, or "{word.text}" for the value'
            raise SlipError(f"{word.text} looks like a variable, but would be read as a value", hint, word.span)


def _refuse_misspelt(filled: list[_Argument], uses: Counter[str]) -> None:
    """A misspelt variable undoes a join, so that every fact pairs with every other.

    One that is used once is suspect if it is a keystroke away from another of its type, and if one of their two
    patterns is joined to no other. It is not if it is named after its field or relation. `check` reports the rest
    of those that are used once.
    """
    variables = [(fold(node.name), node, field, call) for node, field, call in filled if isinstance(node, s.Variable)]
    held: dict[int, set[str]] = {}
    for name, _, _, pattern in variables:
        held.setdefault(id(pattern), set()).add(name)
    patterns = Counter(name for names in held.values() for name in names)
    unjoined = {pattern for pattern, names in held.items() if all(patterns[name] == 1 for name in names)}
    for name, node, field, pattern in reversed(variables):
        declared = f"_{fold(field.name)}_{fold(pattern.name.text)}_"
        if uses[name] > 1 or name.startswith("_") or f"_{name}_" in declared:
            continue
        for other, twin, its_field, its_pattern in variables:
            is_apart = its_pattern is not pattern and not unjoined.isdisjoint((id(pattern), id(its_pattern)))
            if is_apart and _is_slip_of(name, other) and t.unbounded(field.type) == t.unbounded(its_field.type):
                hint = f"did you mean ?{twin.name}? If not, write _"
                raise SlipError(f"?{node.name} is used only once, so it joins nothing", hint, node.span)


def _is_slip_of(word: str, other: str) -> bool:
    """One letter is added, dropped or swapped with the next, or mistyped inside the word.

    People tell variables apart by a digit, by a word's first or last letter, or by a short word: ?item2, ?date and
    ?rate, ?price and ?prices, ?team_a_score.
    """
    words, others = word.split("_"), other.split("_")
    if len(words) == len(others) > 1:
        differing = [pair for pair in zip(words, others, strict=True) if pair[0] != pair[1]]
        return len(differing) == 1 and _is_slip_of(*differing[0])
    short, long = sorted((word, other), key=len)
    at = next((at for at, letter in enumerate(short) if letter != long[at]), len(short))
    if len(long) < 4 or at in (0, len(short)) or not long[at : at + 1].isalpha():
        return False
    is_swapped = short[at:] == long[at : at + 2][::-1] + long[at + 2 :]
    is_mistyped = short[at + 1 :] == long[at + 1 :] != "" and short[at].isalpha()
    return is_swapped or is_mistyped or (short[at:] == long[at + 1 :] and len(short) > 3)
