"""Runs a table of cases through a knowledge base with relations, row by row, each with its own parts."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from rulewright.errors import CaseError
from rulewright.knowledge import types as t
from rulewright.knowledge.cases import Case, Graded
from rulewright.knowledge.program import Attribute, Clause, Program
from rulewright.knowledge.relations import Fact
from rulewright.performer.columnar import RefusedRowError, Verdicts
from rulewright.performer.relational.agenda import Agenda
from rulewright.performer.relational.engine import DEFAULT_LIMIT, Engine
from rulewright.performer.relational.runs import Facts, MemoryTrace, Situation, refuse_unfed, run_situation
from rulewright.tables.columns import Column

_Reason = tuple[tuple[Clause, ...], str]
"""The rules behind a value, or the name of the production that set it."""
_Decided = tuple[object, bool, float, _Reason]


def run_rows(
    program: Program, inputs: Mapping[int, Column], rows: int, shared: Facts, parts: Sequence[Facts], limit: int
) -> list[Verdicts]:
    cases = ({index: Graded(*column.cell(row)) for index, column in inputs.items()} for row in range(rows))
    found: list[list[_Decided]] = [[] for _ in program.goals]
    done = 0
    try:
        for trace in traces(program, cases, shared, parts, limit):
            for goal, own in zip(program.goals, found, strict=True):
                value = trace.values[goal.index]
                held = [member.true for member in value.members] if value.members else trace.shown(goal)
                setter = trace.assigned.get(goal.index)
                own.append(
                    (held, value.known, value.certainty, (tuple(trace.credited(goal)), setter.name if setter else ""))
                )
            done += 1
    except CaseError as cause:
        raise RefusedRowError(done, cause) from None
    return [_verdicts(goal, own) for goal, own in zip(program.goals, found, strict=True)]


def run_alone(program: Program, inputs: Mapping[int, Column], rows: int) -> list[Verdicts]:
    """With no facts but those that the file states."""
    refuse_unfed(program, (), [goal.index for goal in program.goals])
    return run_rows(program, inputs, rows, {}, [{}] * rows, DEFAULT_LIMIT)


def traces(
    program: Program, cases: Iterator[Case], shared: Facts, parts: Sequence[Facts], limit: int
) -> Iterator[MemoryTrace]:
    """Without productions one memory serves every row, so the shared facts are joined only once."""
    engine = Engine(program, {}, limit)
    engine.add_stated_facts()
    for relation, facts in {} if program.productions else shared.items():
        engine.add_all(relation.given, facts)
    agenda, earlier, last = Agenda(engine), list[tuple[int, Fact]](), Facts()
    for case, own in zip(cases, parts, strict=True):
        if program.productions:
            yield run_situation(program, Situation(case, shared | own, limit=limit))
            continue
        if own != last:
            for index, fact in earlier:
                engine.remove(index, fact)
            earlier = [
                (relation.given, fact)
                for relation, facts in own.items()
                for fact in facts
                if engine.add(relation.given, fact)
            ]
        last = own
        for index, answer in case.items():
            if engine.case.get(index) != answer:
                engine.assign(index, answer)
        yield MemoryTrace(engine, agenda)


def _verdicts(goal: Attribute, rows: list[_Decided]) -> Verdicts:
    type_ = goal.type
    dtype = object if isinstance(type_, t.Text) else bool if goal.is_many else type(type_.placeholder)
    held = np.array([row[0] for row in rows], dtype=dtype)
    if isinstance(type_, t.Many):
        held = held.reshape(len(rows), len(type_.choice.values))
    places: dict[_Reason, int] = {}
    reasons = np.array([places.setdefault(row[3], len(places)) for row in rows], dtype=np.int64)
    known, certainty = np.array([row[1] for row in rows], dtype=bool), np.array([row[2] for row in rows], dtype=float)
    return Verdicts(
        goal,
        Column(type_, held, known),
        certainty,
        reasons,
        [list(clauses) for clauses, _ in places],
        [setter for _, setter in places],
    )
