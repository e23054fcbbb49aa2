"""What an edit does to the rows of a table and to the file's own tests. The performer runs both texts."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import chain
from typing import NamedTuple

import numpy as np

from rulewright.analysis.comparing.differences import shared_goals
from rulewright.analysis.comparing.shifts import shifts
from rulewright.analysis.testing import run_tests
from rulewright.authoring.editing import difference
from rulewright.critic.examples import Examples
from rulewright.critic.formulas import Loader, placed_refusals
from rulewright.critic.running import lacking_facts, run_for, run_inputs
from rulewright.critic.scores import agreement, shown
from rulewright.errors import TableError, listing
from rulewright.knowledge.program import Attribute, Program, Strategy
from rulewright.performer.columnar import Verdicts
from rulewright.tables.cells import read_column
from rulewright.tables.columns import Array, Column
from rulewright.tables.inputs import read_inputs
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
class OtherGoal:
    goal: str
    rows: int
    """In how many its value changes."""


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
    other_goals: tuple[OtherGoal, ...] = ()
    """Those that change beside the one that is being put right."""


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
        return self.answers_in(self.verdicts(program))

    def answers_in(self, verdicts: Sequence[Verdicts]) -> Column:
        return next(each.values for each in verdicts if each.goal.name == self._goal)

    def verdicts(self, program: Program) -> list[Verdicts]:
        inputs = {program.input(self._names[index]).index: column for index, column in self.inputs.items()}
        with placed_refusals(self.table):
            return run_inputs(program, inputs, len(self.table))

    def other_goals(self, then: Run, now: Run) -> tuple[OtherGoal, ...]:
        goals = (goal for goal in shared_goals(then.program, now.program) if goal.new.name != self._goal)
        counts: Counter[str] = Counter()
        for shift in shifts(goals, then.verdicts, now.verdicts):
            if shift.goal and shift.old != shift.new:
                counts[shift.goal] += len(shift.rows)
        return tuple(OtherGoal(*each) for each in counts.items())

    def blind_spots(self, program: Program) -> list[str]:
        """A note for the other goals that read what the table does not give."""
        lacking = {
            goal.name: [each.name for each in program.inputs if each.index in needed and each.index not in self.inputs]
            + [relation.name for relation in lacking_facts(program, goal)]
            for goal in program.goals
            if goal.name != self._goal and (needed := program.upstream([goal.index]))
        }
        goals, names = [goal for goal in lacking if lacking[goal]], dict.fromkeys(chain(*lacking.values()))
        return [f"Changes to {listing(goals)} may go uncounted, as the rows lack {listing(names)}."] * bool(goals)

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
    verdicts: Sequence[Verdicts] = ()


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
            verdicts = self.rows.verdicts(program) if self.rows else []
            self._runs[text] = Run(program, self.rows.answers_in(verdicts) if self.rows else None, passed, verdicts)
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
            on_rows = replace(self.rows.effect(then.answers, now.answers), other_goals=self.rows.other_goals(then, now))
        broken, mended = (tuple(title for title, passes in changed if passes is kind) for kind in (False, True))
        return replace(on_rows, broken_tests=broken, mended_tests=mended)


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
