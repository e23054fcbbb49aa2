"""The rows of a table that one rule covers, and those of them that it gets wrong."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from rulewright.authoring.services.diagnostics import loaded
from rulewright.authoring.services.project import Snapshot
from rulewright.critic.evaluation import Evaluation, Miss, evaluate
from rulewright.critic.running import run_for
from rulewright.errors import KnowledgeError, Problem, RulewrightError, TableError
from rulewright.knowledge import expressions as e
from rulewright.knowledge import types as t
from rulewright.knowledge.program import Attribute, Clause, Kind, Program, Rule
from rulewright.language import syntax as s
from rulewright.performer.columnar import Verdicts
from rulewright.tables.columns import Array
from rulewright.tables.table import Table

MOST_ROWS = 200
_MOST_COLUMNS = 12


class CoveredRow(NamedTuple):
    line: int
    """In the table's file, or else the row's number."""
    counts: bool
    """Whether the rule counts towards the value here, and does not give way to another."""
    miss: Miss | None
    cells: list[str]


class Coverage(NamedTuple):
    rule: str
    total: int
    covered: int
    """The rows for which its condition is true."""
    counted: int
    wrong: int | None
    """Of those counted, the rows whose goal gets a wrong answer. None if the table does not have the right ones."""
    goal: str
    headings: list[str]
    rows: list[CoveredRow]
    """The first of those covered, starting with the wrong ones."""


def cover(table: Table, snapshot: Snapshot, file: str, offset: int) -> Iterator[Coverage | Problem]:
    """For the rule, or the row of a decision table, that is at this place. A problem says why there is none."""
    try:
        program = loaded(snapshot)
        rule = next(
            (own for own in reversed(program.rules) if own.source.name == file and _begins(own) <= offset), None
        )
        if rule is None or "\n" in rule.source.text[rule.syntax.span[1] : offset]:
            yield Problem("Put the cursor in a rule, to see the rows that it covers.")
        else:
            yield _coverage(program, rule, table)
    except KnowledgeError:
        yield Problem("The rows are shown once the mistakes are put right.")
    except RulewrightError as error:
        yield error.problems[0]


def _begins(rule: Rule) -> int:
    """With its indentation, where going to a line leaves the cursor."""
    at, text = rule.syntax.span[0], rule.source.text
    while at and text[at - 1] in " \t":
        at -= 1
    return at


def _coverage(program: Program, rule: Rule, table: Table) -> Coverage | Problem:
    targets = [own for own in program.attributes if any(_is_of(c, rule) for c in own.overrides + own.clauses)]
    if not targets:
        return Problem(f"{rule.name} concludes facts, and a table's rows hold none.")
    score = _score(program, targets, table)
    holds = Clause(rule, e.Constant(t.BOOLEAN, s.Truth(True), True), 1.0, None, rule.syntax.conclusions[0])
    probe = Attribute(0, "", Kind.GOAL, t.BOOLEAN, rule.source, rule.syntax, default=False, clauses=(holds,))
    truth, *verdicts = _run(program, [probe, *targets], table)
    covered = truth.values.known & truth.values.held.astype(bool)
    counted = np.logical_or.reduce([_counts(rule, own) for own in verdicts]) & covered
    missed = {miss.row - 1: miss for miss in score.missed if counted[miss.row - 1]} if score else {}
    order = [*missed, *np.flatnonzero(counted)[: 2 * MOST_ROWS], *np.flatnonzero(covered & ~counted)[:MOST_ROWS]]
    headings = _headings(program, rule, table)
    rows = [
        CoveredRow(table.line(row) or row + 1, bool(counted[row]), missed.get(row), _cells(table, row, headings))
        for row in list(dict.fromkeys(map(int, order)))[:MOST_ROWS]
    ]
    wrong, goal = (len(missed), score.goal) if score else (None, "")
    return Coverage(rule.name, len(table), int(covered.sum()), int(counted.sum()), wrong, goal, headings, rows)


def _is_of(clause: Clause, rule: Rule) -> bool:
    return clause.rule.syntax is rule.syntax


def _counts(rule: Rule, verdicts: Verdicts) -> Array:
    return np.array([any(_is_of(own, rule) for own in clauses) for clauses in verdicts.rule_sets])[verdicts.reasons]


def _run(program: Program, wanted: Sequence[Attribute], table: Table) -> list[Verdicts]:
    """The performer reports only goals, so each is added to the program as one."""
    size = len(program.attributes)
    goals = [replace(own, index=size + at, name=f"{own.name}·{at}", kind=Kind.GOAL) for at, own in enumerate(wanted)]
    reads = program.reads | {goal.index: e.dependencies(*goal.expressions) for goal in goals}
    wider = replace(
        program, attributes=(*program.attributes, *goals), schedule=(*program.schedule, *goals), reads=reads
    )
    return run_for(wider, goals, table)


def _score(program: Program, targets: Sequence[Attribute], table: Table) -> Evaluation | None:
    """Of the nearest goal that rests on the rule, and whose right answers the table has."""
    goals = [goal for goal in program.goals if any(own.index in program.upstream([goal.index]) for own in targets)]
    for goal in sorted(goals, key=lambda goal: goal not in targets):
        if table.headings.get(goal.name):
            return evaluate(program, replace(table, notes=[]), goal.name)
        if goal.index in program.origins:
            with suppress(TableError):
                return evaluate(program, replace(table, notes=[]), goal.name)
    return None


def _headings(program: Program, rule: Rule, table: Table) -> list[str]:
    """The columns that the condition rests on, starting with those that it names."""
    named = e.references(rule.condition)
    every = dict.fromkeys([*named, *sorted(at for at in program.upstream(named) if at >= 0)])
    return [found for at in every if (found := table.headings.get(program.attributes[at].name))][:_MOST_COLUMNS]


def _cells(table: Table, row: int, headings: list[str]) -> list[str]:
    return ["" if (cell := table.frame[heading][row]) is None else t.spell(cell) for heading in headings]
