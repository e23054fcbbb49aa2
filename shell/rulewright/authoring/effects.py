"""What an edit does to the rows of a table and to the file's own tests. The performer runs both texts."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from rulewright.analysis.testing import run_tests
from rulewright.authoring.changes import ChangedCase
from rulewright.critic.formulas import Loader, placed_refusals
from rulewright.critic.running import run_inputs
from rulewright.critic.scores import agreement, shown
from rulewright.errors import TableError
from rulewright.knowledge.program import Attribute, Program
from rulewright.tables.cells import read_column
from rulewright.tables.columns import Array, Column
from rulewright.tables.inputs import read_inputs
from rulewright.tables.table import Table


@dataclass(frozen=True)
class Effect:
    fixed: tuple[ChangedCase, ...] = ()
    """The rows that were answered wrongly, and now are right."""
    broken: tuple[ChangedCase, ...] = ()
    altered: tuple[ChangedCase, ...] = ()
    """Those whose answer changes and is still wrong, or has no right answer to be held against."""
    broken_tests: tuple[str, ...] = ()
    """The titles of those that passed, and now fail."""
    mended_tests: tuple[str, ...] = ()


class Rows:
    """A table, read once for one goal, and run on any version of the rules that has the same inputs."""

    def __init__(self, program: Program, goal: Attribute, table: Table, answers: Column | None) -> None:
        self.table, self.answers, self._goal = table, answers, goal.name
        needed = program.upstream([goal.index, *program.required])
        spare = [each for each in program.inputs if each.index not in needed]
        excused = {program.input(name).index for name in table.reading.unknown}
        reading = replace(table.reading, unknown=(*table.reading.unknown, *(each.name for each in spare)))
        self.inputs = read_inputs(program, replace(table, reading=reading))
        # No rule for the goal reads these, but the condition that is missing may be about one of them.
        for each in spare:
            if each.index not in excused and (heading := table.headings.get(each.name)):
                with suppress(TableError):
                    self.inputs[each.index] = read_column(replace(table, notes=[]), heading, each.type, each.unit)
        self._names: Mapping[int, str] = {index: program.attributes[index].name for index in self.inputs}

    def run(self, program: Program) -> Column:
        inputs = {program.input(self._names[index]).index: column for index, column in self.inputs.items()}
        with placed_refusals(self.table):
            verdicts = run_inputs(program, inputs, len(self.table))
        return verdicts[program.goal_places[self._goal]].values

    def wrong(self, given: Column | None) -> Array:
        assert self.answers is not None and given is not None
        wrong: Array = self.answers.known & ~agreement(given, self.answers)
        return wrong

    def effect(self, before: Column, after: Column) -> Effect:
        answers = self.answers
        changed = np.where(after.known, ~agreement(before, after), before.known)
        fixed = broken = np.zeros(len(changed), bool)
        if answers is not None:
            was, now = self.wrong(before), self.wrong(after)
            fixed, broken = was & ~now, now & ~was

        def case(row: int) -> ChangedCase:
            expected = "" if answers is None else shown(answers, row)
            return ChangedCase(row + 1, self.table.line(row), shown(before, row), shown(after, row), expected)

        def cases(rows: Array) -> tuple[ChangedCase, ...]:
            return tuple(map(case, np.flatnonzero(rows).tolist()))

        return Effect(cases(fixed), cases(broken), cases(changed & ~fixed & ~broken))


class Run(NamedTuple):
    program: Program
    answers: Column | None
    passed: list[bool]
    """For each of its tests."""


class Trials:
    """Versions of one file, each loaded and run only once."""

    def __init__(self, program: Program, load: Loader, rows: Rows | None) -> None:
        self.program, self.rows, self._load = program, rows, load
        self.text = program.source.text
        self._runs: dict[str, Run] = {}

    def load(self, text: str) -> Program:
        return self.program if text == self.text else self._load(replace(self.program.source, text=text))

    def run(self, text: str, program: Program | None = None) -> Run:
        if text not in self._runs:
            program = program or self.load(text)
            passed = [report.passed for report in run_tests(program)]
            self._runs[text] = Run(program, self.rows.run(program) if self.rows else None, passed)
        return self._runs[text]

    def effect(self, before: str, after: str) -> Effect:
        then, now = self.run(before), self.run(after)
        changed = [
            (test.title, new)
            for test, old, new in zip(now.program.tests, then.passed, now.passed, strict=False)
            if old != new
        ]
        on_rows = Effect()
        if self.rows and then.answers is not None and now.answers is not None:
            on_rows = self.rows.effect(then.answers, now.answers)
        broken, mended = (tuple(title for title, passes in changed if passes is kind) for kind in (False, True))
        return replace(on_rows, broken_tests=broken, mended_tests=mended)
