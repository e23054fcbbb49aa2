"""Runs rules on a table of past decisions."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

from rulewright.errors import CaseError, Problem
from rulewright.knowledge.program import Attribute, Program
from rulewright.knowledge.relations import Relation
from rulewright.performer.columnar import Verdicts, run_columns
from rulewright.performer.tabular import run_table
from rulewright.tables.columns import Column
from rulewright.tables.table import Table

Runner = Callable[[Table], list[Verdicts]]
"""Runs a table whose cases come with facts. Without one, there are none but those that the file states."""


def run_inputs(program: Program, inputs: Mapping[int, Column], rows: int) -> list[Verdicts]:
    """Every goal's verdicts. Those of a goal that lacks facts mean nothing."""
    if not program.has_memory:
        return run_columns(program, inputs, rows)
    from rulewright.performer.relational.engine import DEFAULT_LIMIT
    from rulewright.performer.relational.rows import run_rows

    return run_rows(program, inputs, rows, {}, [{}] * rows, DEFAULT_LIMIT)


def lacking_facts(program: Program, attribute: Attribute) -> list[Relation]:
    """The relations that it depends on, whose facts could only come from outside the file."""
    needed = program.upstream([attribute.index])
    return [relation for relation in program.unfed if ~relation.index in needed]


def require_facts(program: Program, goal: Attribute) -> None:
    for relation in lacking_facts(program, goal):
        message = f"{goal.name} depends on {relation.name}, but the file states no facts of it"
        hint = "state them with fact, here or in an included file; only run and evaluate take --facts"
        raise CaseError(Problem(message, relation.source.place(relation.syntax.span), hint))


def run_goal(program: Program, goal: Attribute, table: Table, run: Runner | None = None) -> Verdicts:
    """One goal's verdicts. The table need not have what only other goals depend on."""
    if run is None:
        require_facts(program, goal)
    needed = program.upstream([goal.index, *program.required])
    return _run(program, [goal], table, [each for each in program.inputs if each.index not in needed], run)[0]


def run_for(program: Program, goals: Sequence[Attribute], table: Table) -> list[Verdicts]:
    """These goals alone, from whatever the table has for them. Nothing is noted."""
    needed = program.upstream([goal.index for goal in goals])
    unread = [a for a in program.inputs if a.index not in needed or table.headings.get(a.name) is None]
    return _run(program, goals, replace(table, reading=replace(table.reading, unseen="unknown"), notes=[]), unread)


def _run(
    program: Program, goals: Sequence[Attribute], table: Table, unread: Sequence[Attribute], run: Runner | None = None
) -> list[Verdicts]:
    reading = replace(table.reading, unknown=(*table.reading.unknown, *(each.name for each in unread)))
    cases = replace(table, reading=reading)
    return [each for each in (run(cases) if run else run_table(program, cases, run_inputs)) if each.goal in goals]
