"""What a learning would do to a file: to its text, to the cases in the table, and to its tests."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from rulewright.analysis.testing import run_tests
from rulewright.authoring.editing import difference
from rulewright.critic.examples import Examples
from rulewright.critic.running import run_for
from rulewright.critic.scores import agreement, shown
from rulewright.knowledge.program import Program, Strategy
from rulewright.tables.columns import Column
from rulewright.tables.table import Table


@dataclass(frozen=True)
class ChangedCase:
    row: int
    """Counted from 1, without the headings."""
    line: int | None
    before: str
    after: str
    expected: str


@dataclass(frozen=True)
class Changes:
    diff: str
    cases: tuple[ChangedCase, ...] | None
    """None if the source has no right answers to set the outcomes against."""
    broken_tests: tuple[str, ...]
    """The titles of the tests that passed before, and now fail."""


def broken_tests(before: Program, after: Program) -> tuple[str, ...]:
    """Of two programs with the same tests."""
    outcomes = zip(run_tests(before), run_tests(after), strict=True)
    return tuple(now.title for then, now in outcomes if then.passed and not now.passed)


def changes(before: Program, after: Program, table: Table, examples: Examples, answers: Column) -> Changes:
    old, new = before.source, after.source
    diff = difference(old.text, new.text, old.name, "learned")
    broken = broken_tests(before, after)
    goal = before.names.get(examples.target.name)
    if goal is None or examples.rows is None or (goal.strategy is Strategy.SUM and not goal.clauses):
        return Changes(diff, (), broken)
    earlier = run_for(before, [goal], table)[0].values.take(examples.rows)
    differ = np.flatnonzero(np.where(answers.known, ~agreement(earlier, answers), earlier.known))
    cases = (
        ChangedCase(row + 1, table.line(row), *(shown(each, at) for each in (earlier, answers, examples.target.column)))
        for at, row in zip(differ.tolist(), examples.rows[differ].tolist(), strict=True)
    )
    return Changes(diff, tuple(cases), broken)
