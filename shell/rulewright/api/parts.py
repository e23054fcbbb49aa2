"""Asks for the facts of a relation, such as a household's members, as a run of ordinary questions.

The questions are named `member 1` ("is there one?"), `member 1 age`, `member 2` and so on, so that each
can be answered, changed and withdrawn as any input can.
"""

from __future__ import annotations

import re
from dataclasses import dataclass, replace

from rulewright.knowledge import types as t
from rulewright.knowledge.cases import Graded
from rulewright.knowledge.program import Attribute, Kind, Program
from rulewright.knowledge.relations import Fact, Relation
from rulewright.language.spelling import fold

Answers = dict[str, tuple[Attribute, Graded]]
"""What has been said, by the name of the question."""


def _question(relation: Relation, number: int, field: int | None = None) -> Attribute:
    noun = relation.name.replace("_", " ")
    asked = Attribute(-1, f"{relation.name} {number}", Kind.INPUT, t.BOOLEAN, relation.source, relation.syntax)
    if field is None:
        opening = f"{relation.question} " if relation.question and number == 1 else ""
        text = f"{opening}Is there {'any' if number == 1 else 'another'} {noun} to list?"
        return replace(asked, question=text, help=relation.help if number == 1 else None)
    name, type_, question, unit = relation.fields[field]
    text = f"{noun[0].upper()}{noun[1:]} {number}: {question or name.replace('_', ' ') + '?'}"
    return replace(asked, name=f"{asked.name} {name}", type=type_, question=text, unit=unit)


def part_question(program: Program, name: str) -> Attribute | None:
    """The question about a part that goes by this name, if any does."""
    for relation in program.asked:
        found = re.fullmatch(rf"{re.escape(fold(relation.name))}_([1-9]\d{{0,5}})(?:_(.+))?", fold(name))
        fields = [fold(field.name) for field in relation.fields]
        if found and (found[2] is None or found[2] in fields):
            return _question(relation, int(found[1]), found[2] and fields.index(found[2]))  # type: ignore[arg-type]
    return None


def answers_for(relation: Relation, facts: list[Fact]) -> Answers:
    """What a person would have said to list exactly these facts."""
    said: list[tuple[Attribute, object]] = []
    for number, fact in enumerate(facts, 1):
        said += [
            (_question(relation, number), True),
            *((_question(relation, number, at), held) for at, held in enumerate(fact)),
        ]
    said.append((_question(relation, len(facts) + 1), False))
    return {question.name: (question, Graded(held)) for question, held in said}


@dataclass
class Listing:
    """How far the listing of one relation has come."""

    facts: list[Fact]
    is_complete: bool
    next: Attribute | None
    is_midway: bool = False
    """Whether the next question is about a part that has been begun."""

    @classmethod
    def of(cls, relation: Relation, answers: Answers) -> Listing:
        facts: list[Fact] = []
        while True:
            another = _question(relation, len(facts) + 1)
            if another.name not in answers:
                return cls(facts, False, another)
            if not (is_there := answers[another.name][1].value):
                return cls(facts, is_there is False, None)
            fields = [_question(relation, len(facts) + 1, at) for at in range(len(relation.fields))]
            if unasked := next((field for field in fields if field.name not in answers), None):
                return cls(facts, False, unasked, is_midway=True)
            facts.append(tuple(answers[field.name][1].value for field in fields))
