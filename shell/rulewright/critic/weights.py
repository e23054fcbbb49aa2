"""How much each row counts, and what it costs to get it wrong."""

from __future__ import annotations

from collections.abc import Mapping

import numpy as np

from rulewright.errors import LearnerError, Place, Problem, SlipError, TableError, counted
from rulewright.knowledge import types as t
from rulewright.tables.cells import read_column
from rulewright.tables.columns import Array, Column
from rulewright.tables.table import Table

_COST = t.Number(1e-9, 1e9)


def read_weights(table: Table, name: str, needed: Array) -> Array:
    heading = table.heading(name)
    weights = read_column(table, heading, t.Number(0.0))
    if (blank := needed & ~weights.known).any():
        raise table.error(blank, f"the weight {heading} is missing", "give a number, or 0 to leave the row out")
    zero = int((weights.held[needed] == 0).sum())
    if zero == needed.sum():
        raise TableError(Problem(f"every weight in {heading} is zero", Place(table.name)))
    if zero:
        table.note(f"Left out {counted(zero, 'row')} whose {heading} is 0.")
    return weights.held


def read_costs(costs: Mapping[object, float] | None, name: str, answers: Column, is_quantity: bool) -> Array | None:
    """The cost of a wrong answer in each row: 1, unless the row's right answer has a cost of its own."""
    if not costs:
        return None
    if is_quantity or isinstance(answers.type, t.Many):
        raise LearnerError(Problem(f"costs are for classes, which {name} does not hold", hint="use --weight"))
    by_row = np.ones(len(answers))
    try:
        for value, cost in costs.items():
            rows = answers.known & (answers.held == answers.type.read(value, name))
            if not rows.any():
                raise SlipError(f"no row has {name} = {t.spell(value)}, so it cannot have a cost")
            by_row[rows] = _COST.read(cost, f"the cost of missing {t.spell(value)}")
    except SlipError as slip:
        raise LearnerError(slip.at()) from None
    return by_row
