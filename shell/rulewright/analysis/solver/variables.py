"""The prover's variables for each type of input, and the values that a model gives them."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from fractions import Fraction
from itertools import count
from typing import Any, NamedTuple

from rulewright.analysis.solver.domains import LAST_DAY
from rulewright.analysis.solver.formulas import Formula
from rulewright.analysis.solver.ladders import Ladder
from rulewright.analysis.solver.script import Cases, Guard, Script
from rulewright.knowledge import types as t
from rulewright.language import syntax as s
from rulewright.text.search import has

Model = Mapping[str, bool | Fraction]


class _Other(NamedTuple):
    """A text that is none of those written in the rules."""

    number: int


class Variables:
    def __init__(self, script: Script, words: Iterable[str]) -> None:
        self._script = script
        self._texts: list[str | _Other] = [word for word in sorted(words) if word.strip()]
        self._declared: dict[Formula, str | Cases | Ladder] = {}
        self._members: dict[Formula, dict[int, str]] = {}
        self._phrases: dict[_Other, dict[s.Node, str]] = {}

    @property
    def has_phrases(self) -> bool:
        return bool(self._phrases)

    def _new(self) -> str:
        return self._script.declare("Bool", is_read=True)

    def declare(self, variable: Formula) -> Guard | Cases | Ladder:
        type_ = variable.terms[1]
        if isinstance(type_, t.Many):
            return False  # Only its members are ever read.
        if isinstance(type_, t.Choice | t.Text):
            if isinstance(type_, t.Text):
                self._texts.append(_Other(len(self._texts)))
            values = range(len(type_.values)) if isinstance(type_, t.Choice) else self._texts
            names = {value: self._new() for value in values}
            self._script.require(f"(or {' '.join(names.values())})")
            self._script.at_most_one(names.values())
            cases = self._declared[variable] = dict[Any, Guard](names)
            return cases
        if isinstance(type_, t.Boolean):
            name = self._declared[variable] = self._new()
            return name
        ladder = self._declared[variable] = Ladder(self._script, not isinstance(type_, t.Number))
        limits = type_ if isinstance(type_, t.Numeric) else t.Integer(1, LAST_DAY)
        if limits.low is not None:
            self._script.require(f"(not {ladder.below(Fraction(repr(limits.low)), False)})")
        if limits.high is not None:
            self._script.require(ladder.below(Fraction(repr(limits.high)), not limits.open_top))
        return ladder

    def member(self, variable: Formula, code: int) -> Guard:
        name = self._members.setdefault(variable, {})[code] = self._new()
        return name

    def has(self, texts: Cases, search: s.Node) -> Guard:
        script = self._script
        return script.any(
            script.all([guard, self._holds(text, search) if isinstance(text, _Other) else has(text, search)])
            for text, guard in texts.items()
        )

    def _holds(self, text: _Other, search: s.Node) -> Guard:
        """Phrases are taken as independent, so proofs hold and a text made up from them must be confirmed."""
        match search:
            case s.Or(parts) | s.And(parts):
                join = self._script.any if isinstance(search, s.Or) else self._script.all
                return join([self._holds(text, part) for part in parts])
            case s.Not(operand):
                return self._script.negate(self._holds(text, operand))
        phrases = self._phrases.setdefault(text, {})
        if search not in phrases:
            phrases[search] = self._new()
        return phrases[search]

    def value(self, variable: Formula | float, model: Model, otherwise: Any) -> Any:
        """A held value, with a number still as a fraction. One that no question has read can be anything."""
        if not isinstance(variable, Formula):
            return variable
        if variable in self._members:
            return frozenset(code for code, name in self._members[variable].items() if model[name])
        declared = self._declared.get(variable)
        if isinstance(declared, Ladder):
            return otherwise if (number := declared.value(model)) is None else number
        if not isinstance(declared, dict):
            return otherwise if declared is None else model[declared]
        value = next(value for value, name in declared.items() if model[str(name)])
        if not isinstance(value, _Other):
            return value
        sentences = [_example(search) for search, name in self._phrases.get(value, {}).items() if model[name]]
        unused = (word for number in count(value.number) if (word := f"other{number}") not in self._texts)
        return ". ".join(sentences) or next(unused)


def _example(search: s.Node) -> str:
    match search:
        case s.Text(text):
            return text
        case s.Or(parts):
            return _example(parts[0])
        case s.And(parts) | s.Proximity(_, parts):
            return " ".join(map(_example, parts))
    return ""
