"""The values that each input can take, and those among them that are worth trying."""

from __future__ import annotations

import datetime
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from functools import cached_property
from itertools import pairwise
from typing import Any

from rulewright.errors import SlipError
from rulewright.knowledge import expressions as e
from rulewright.knowledge import types as t
from rulewright.knowledge.program import Attribute, Program
from rulewright.language import syntax as s
from rulewright.language.spelling import Lexicon

LAST_DAY = datetime.date.max.toordinal()
_ROUND_NUMBERS = [0, -1, *(digit * 10**power for power in range(7) for digit in (1, 2, 5))]
_SOME_DAYS = [datetime.date(year, 1, 1).toordinal() for year in range(1950, 2040, 10)]


@dataclass
class Domain:
    """One input. Where two versions of a file declare it, its type takes in what either allows."""

    name: str
    type: t.Type
    constants: set[Any] = field(default_factory=set)
    typical: list[Any] = field(default_factory=list)
    """The values that the file's tests give it, which make for cases that its author will recognise."""
    is_computed: bool = False
    """Whether it is read in other ways than by comparing it with constants."""
    is_graded: bool = False
    """Whether a rule reads a certainty that rests on it."""
    groups: frozenset[int] = frozenset()
    """The inner nodes of a tree, which are only half an answer."""

    def landmarks(self, partial: bool) -> list[Any]:
        """A value on each side of every constant that it is compared with."""
        match self.type:
            case t.Choice(values):
                return [code for code in range(len(values)) if partial or code not in self.groups]
            case t.Boolean():
                return [False, True]
            case t.Text():
                return sorted({*self.constants, "other"})
            case t.Many():
                return [frozenset()]
        is_real = isinstance(self.type, t.Number)
        ends = (self.type.low, self.type.high) if isinstance(self.type, t.Numeric) else ()
        marks = {*self.constants, *(end for end in ends if end is not None)}
        if self.is_computed or not marks:
            marks.update(_SOME_DAYS if isinstance(self.type, t.Date) else _ROUND_NUMBERS)
        near = {beside(mark, side) for mark in self.constants or marks for side in (-1, 1)}
        between = {float(f"{(a + b) / 2:.15g}") for a, b in pairwise(sorted(marks)) if is_real and b - a <= 1}
        return sorted(float(mark) if is_real else mark for mark in marks | near | between if self.admits(mark))

    @cached_property
    def usual(self) -> Any:
        landmarks = self.landmarks(False)
        return landmarks[len(landmarks) // 2]

    def admits(self, number: Any) -> bool:
        if not isinstance(self.type, t.Numeric):
            return bool(1 <= number <= LAST_DAY)
        try:
            self.type.read(number, self.name)
        except SlipError:
            return False
        return True


def beside(number: Any, side: int, finer: int = 0) -> Any:
    """The next number up or down, in steps of its last decimal place or else of 1, or so many places finer."""
    if isinstance(number, int):
        return number + side
    exact = Decimal(repr(number)).normalize()
    return float(exact + side * Decimal(10) ** (min(0, int(exact.as_tuple().exponent)) - finer))


def code_of(choice: t.Choice, word: str) -> int | None:
    try:
        return choice.find(word)
    except SlipError:
        return None


def merged(first: t.Type, second: t.Type) -> t.Type | None:
    """A type with the values of both, or None if they are of different kinds."""
    match first, second:
        case t.Choice(), t.Choice():
            known = Lexicon((word, code) for code, word in enumerate(first.values))
            return t.Choice((*first.values, *(word for word in second.values if not _has(known, word))))
        case t.Many(), t.Many():
            choice = merged(first.choice, second.choice)
            assert isinstance(choice, t.Choice)
            return t.Many(choice)
        case t.Numeric(), t.Numeric():
            low = None if first.low is None or second.low is None else min(first.low, second.low)
            high = None if first.high is None or second.high is None else max(first.high, second.high)
            is_open = high is not None and all(each.open_top for each in (first, second) if each.high == high)
            return (t.Integer if type(first) is type(second) is t.Integer else t.Number)(low, high, is_open)
        case t.Text(), t.Text():
            return first
    return first if first == second else None


def _has(lexicon: Lexicon[int], word: str) -> bool:
    try:
        return lexicon.get(word) is not None
    except SlipError:
        return False


def expressions_of(program: Program) -> Iterator[e.Expression]:
    required = (requirement.condition for requirement in program.requirements)
    return e.walk(*required, *(root for attribute in program.attributes for root in attribute.expressions))


class Space:
    """All the cases that one or two programs can be given. Inputs of the same name are one input."""

    def __init__(self, programs: Sequence[Program], apart: Attribute | None = None) -> None:
        """The later program's input `apart` is answered on its own, whatever its namesake holds."""
        self.programs, self._apart = programs, apart
        self.domains: list[Domain] = []
        self.places: list[dict[int, int]] = []
        """For each program, where each of its inputs stands among the domains."""
        self.words: set[str] = set()
        """Every text that a text is compared with."""
        self.retyped: list[str] = []
        """The inputs whose types have nothing in common."""
        for program in programs:
            self.places.append({each.index: self._place(each) for each in program.inputs})
            self._survey(program, {index: self.domains[at] for index, at in self.places[-1].items()})
        for program, places in zip(programs, self.places, strict=True):
            for claim in (claim for test in program.tests for claim in test.givens if test.expectations):
                domain = self.domains[places[claim.attribute]]
                if claim.value is not None and (held := domain.type.read(claim.value, "")) not in domain.groups:
                    domain.typical.append(held)

    def _place(self, attribute: Attribute) -> int:
        choice = attribute.type if isinstance(attribute.type, t.Choice) else t.Choice(())
        groups = choice.groups
        twin = counterpart(self.programs[0], attribute) if self.places and attribute is not self._apart else None
        if twin is not None and twin.index in self.places[0]:
            domain = self.domains[self.places[0][twin.index]]
            if (type_ := merged(domain.type, attribute.type)) is not None:
                domain.type = type_
                if isinstance(type_, t.Choice):
                    domain.groups |= {at for at, word in enumerate(type_.values) if code_of(choice, word) in groups}
                return self.places[0][twin.index]
            self.retyped.append(attribute.name)
        self.domains.append(Domain(attribute.name, attribute.type, groups=groups))
        return len(self.domains) - 1

    def _survey(self, program: Program, domains: dict[int, Domain]) -> None:
        compared, weighed = set(), []
        for part in expressions_of(program):
            if isinstance(part, e.Test | e.Has) and type(part.operand) is e.Reference:
                compared.add(id(part.operand))
                if part.operand.attribute in domains:
                    domains[part.operand.attribute].constants.update(_constants(part))
            elif type(part) is e.Reference and part.attribute in domains and id(part) not in compared:
                domains[part.attribute].is_computed = True
            elif type(part) is e.Certainty:
                weighed.append(part.attribute)
            self.words.update(word for word in _held_in(part) if isinstance(word, str))
        self.words.update(each.default for each in program.attributes if isinstance(each.default, str))
        for index in program.upstream(weighed).intersection(domains):
            domains[index].is_graded = True


def counterpart(program: Program, attribute: Attribute) -> Attribute | None:
    """The attribute of the same name in another version."""
    try:
        return program.names.get(attribute.name)
    except SlipError:
        return None


def _constants(part: e.Test | e.Has) -> Iterator[Any]:
    if isinstance(part, e.Has):
        yield from (word.text for word in s.walk(part.search) if isinstance(word, s.Text) and word.text.strip())
    elif not t.choice_of(part.operand.type):
        yield from (value for value in part.values if value != "")
        yield from (end for interval in part.intervals for end in interval[:2] if end is not None)


def _held_in(part: e.Expression) -> Sequence[Any] | frozenset[Any]:
    match part:
        case e.Test():
            return part.values
        case e.Conversion():
            return part.table
        case e.Constant():
            return [part.value]
    return ()
