"""Tests from a table: each row gives the inputs, and what is expected in columns named after goals."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from rulewright.analysis.refusals import Sieve
from rulewright.analysis.testing.statements import CERTAINTY_TOLERANCE, Failure, TestReport, explain_miss, run_case
from rulewright.critic.running import require_facts
from rulewright.critic.scores import agreement, shown
from rulewright.errors import Place, Problem, TableError, citing, listing, nearest
from rulewright.explain.explainers import how
from rulewright.knowledge import types as t
from rulewright.knowledge.cases import Graded
from rulewright.knowledge.program import Attribute, Kind, Program
from rulewright.performer.columnar import Verdicts
from rulewright.performer.tabular import run_table
from rulewright.tables.cells import read_column
from rulewright.tables.columns import Array, Column
from rulewright.tables.inputs import read_inputs
from rulewright.tables.table import Table

MOST_EXPLAINED = 20
_CERTAINTY = t.Number(0.0, 1.0)


def run_rows(program: Program, table: Table) -> list[TestReport]:
    """A blank cell expects nothing, and the word unknown expects no value. A row that is refused fails."""
    expected = _expected(program, table)
    sieve = Sieve(reporting := _reporting_all(program), table)
    verdicts, accepted = run_table(reporting, sieve.table, sieve.run), sieve.accepted()
    failures: dict[int, list[Failure]] = {}
    inputs, checked = read_inputs(program, sieve.table), np.zeros(len(table), bool)
    for attribute, heading in expected.items():
        found = next(each for each in verdicts if each.goal.index == attribute.index)
        type_ = t.unbounded(attribute.type)
        wanted = read_column(table, heading, type_, attribute.unit)
        no_value = (table.texts(heading).str.to_lowercase() == "unknown").fill_null(False).to_numpy() & ~wanted.known
        wrong = (wanted.known & ~agreement(found.values, wanted)) | (no_value & found.values.known)
        cf = _certainties(program, table, attribute)
        unsure = cf.known & wanted.known & ~wrong & (np.abs(found.certainty - cf.held) > CERTAINTY_TOLERANCE)
        checked |= wanted.known | no_value
        for row in np.flatnonzero((wrong | unsure) & accepted).tolist():
            claim, outcome = f"{attribute.name} = {shown(wanted, row)}", f"it is {shown(found.values, row)}"
            if unsure[row]:
                claim, outcome = f"{claim} cf {shown(cf, row)}", f"its certainty is {found.certainty[row]:.4g}"
            explanation = None
            if len(failures) < MOST_EXPLAINED:
                trace = run_case(program, {index: Graded(*column.cell(row)) for index, column in inputs.items()})
                value = type_.show(wanted.cell(row)[0]) if wanted.known[row] else None
                explanation = how(trace, attribute) if unsure[row] else explain_miss(trace, attribute, value)
            problem = table.problem(row, f"expected {claim}, but {outcome}")
            failures.setdefault(row, []).append(Failure(problem, explanation))
    for row in np.flatnonzero(~checked).tolist():
        failures[row] = [Failure(table.problem(row, "this row expects nothing", "write unknown to expect no value"))]
    for row, cause in sieve.refused.items():
        hint = citing(cause.hint, cause.place)
        failures[row] = [Failure(table.problem(row, f"the case was refused: {cause.message}", hint))]
    fired = _fired(verdicts, checked & accepted)
    return [TestReport(title, tuple(failures.get(row, ())), fired) for row, title in enumerate(_titles(program, table))]


def _expected(program: Program, table: Table) -> dict[Attribute, str]:
    concluded = [attribute for attribute in program.attributes if attribute.is_concluded]
    expected = {attribute: heading for attribute in concluded if (heading := table.headings.get(attribute.name))}
    others = [heading for heading in table.frame.columns if program.names.get(heading) is None]
    for goal in program.goals:
        if goal not in expected and (close := nearest(goal.name, others, 0.85)):
            table.note(f'The column "{close}" is not checked. Is it meant for the goal {goal.name}?')
    if not expected:
        hint = f"name one after a goal: {listing(goal.name for goal in program.goals)}"
        raise TableError(Problem("no column says what is expected", Place(table.name), hint))
    if not len(table):
        raise TableError(Problem("there are no rows to test", Place(table.name)))
    for attribute in expected:
        require_facts(program, attribute)
    return expected


def _reporting_all(program: Program) -> Program:
    """With every concluded attribute as a goal, so that its value and its rules come back too."""
    raised = (replace(each, kind=Kind.GOAL) if each.is_concluded else each for each in program.attributes)
    return replace(program, attributes=tuple(raised))


def _certainties(program: Program, table: Table, attribute: Attribute) -> Column:
    heading = table.headings.get(f"{attribute.name}_certainty")
    if heading is None or program.names.get(heading):
        return Column(_CERTAINTY, np.zeros(len(table)), np.zeros(len(table), bool))
    return read_column(table, heading, _CERTAINTY)


def _fired(verdicts: list[Verdicts], rows: Array) -> frozenset[str]:
    used = (own.rule_sets[at] for own in verdicts for at in np.unique(own.reasons[rows]))
    return frozenset(clause.rule.name for clauses in used for clause in clauses)


def _titles(program: Program, table: Table) -> list[str]:
    heading = None if program.names.get("test") else table.headings.get("test")
    names = table.texts(heading).to_list() if heading else [None] * len(table)
    return [name or f"{table.name}, row {row + 1}" for row, name in enumerate(names)]
