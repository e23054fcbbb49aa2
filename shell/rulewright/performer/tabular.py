"""Runs a user's table: reads its columns as inputs, and gives the goals as columns of results."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from itertools import zip_longest

from rulewright.errors import TableError, citing
from rulewright.knowledge.program import Program
from rulewright.performer.columnar import RefusedRowError, Verdicts, run_columns
from rulewright.tables.columns import Column
from rulewright.tables.inputs import read_inputs
from rulewright.tables.results import Output
from rulewright.tables.table import Table


def run_table(
    program: Program, table: Table, run: Callable[[Program, Mapping[int, Column], int], list[Verdicts]] | None = None
) -> list[Verdicts]:
    if run is None and program.has_memory:
        from rulewright.performer.relational.rows import run_alone

        run = run_alone
    try:
        return (run or run_columns)(program, read_inputs(program, table), len(table))
    except RefusedRowError as refusal:
        cause = refusal.cause.problems[0]
        hint = citing(cause.hint, cause.place)
        raise TableError(table.problem(refusal.row, cause.message, hint)) from None


def outputs(verdicts: list[Verdicts]) -> list[Output]:
    """GOAL, GOAL_certainty and GOAL_rules for each goal."""
    columns = []
    for verdict in verdicts:
        name, value = verdict.goal.name, Output.of(verdict.goal.name, verdict.values)
        rules = ["; ".join(dict.fromkeys(clause.rule.name for clause in clauses)) for clauses in verdict.rule_sets]
        rules = [setter or own for own, setter in zip_longest(rules, verdict.setters)]
        certainty = Output(f"{name}_certainty", verdict.certainty.astype(float, copy=False), value.known)
        columns += [value, certainty, Output(f"{name}_rules", verdict.reasons, None, rules)]
    return columns
