"""Reads a table as the facts of a relation, and shares the parts of cases out among their rows."""

from __future__ import annotations

from typing import Any

import numpy as np
import polars as pl

from rulewright.errors import Place, Problem, TableError, listing, nearest
from rulewright.knowledge import types as t
from rulewright.knowledge.program import Program
from rulewright.knowledge.relations import Fact, Relation
from rulewright.tables.cells import read_column
from rulewright.tables.columns import Column
from rulewright.tables.table import Table


def table_facts(
    program: Program, relation: Relation, table: Table, distinct: bool, owners: list[str] | None = None
) -> list[Fact]:
    """Columns go by the fields' names. Unless `distinct`, a repeated row that would be counted is refused."""
    headings = _headings(relation, table)
    columns = [
        read_column(table, heading, field.type, field.unit, table.reading.unseen == "unknown")
        for heading, field in zip(headings, relation.fields, strict=True)
    ]
    # Such a row, of units perhaps, could be any fact, and so would leave every absence undecided.
    if owners is None and columns[1:] and (empty := ~np.any([column.known for column in columns], axis=0)).any():
        raise table.error(empty, f"this row has no value for any field of {relation.name}", "fill it in, or remove it")
    facts = list(zip(*map(_held, columns), strict=True))
    rows = facts if owners is None else list(zip(owners, facts, strict=True))
    if not distinct and relation.index in program.counted and len(set(rows)) < len(rows):
        firsts: dict[object, int] = {}
        row = next(at for at, own in enumerate(rows) if firsts.setdefault(own, at) != at)
        message = f"{relation.spell(facts[row])} is repeated, but would be counted once"
        raise TableError(
            table.problem(row, message, "give the relation a field that tells them apart, or pass --distinct")
        )
    return facts


def _headings(relation: Relation, table: Table) -> list[str]:
    if table.reading.header_row == 0 and table.frame.width == len(relation.fields):
        return table.frame.columns
    found = {field.name: table.headings.get(field.name) for field in relation.fields}
    for name in (name for name, heading in found.items() if heading is None):
        close = nearest(name, [heading for heading in table.frame.columns if heading not in found.values()])
        hint = f'is it "{close}"? Rename that column' if close else f"{relation.name} has {listing(found)}"
        raise TableError(Problem(f"there is no column for the field {name}", Place(table.name), hint))
    return [heading for heading in found.values() if heading is not None]


def _held(column: Column) -> list[Any]:
    values: list[Any] = column.held.tolist()
    if column.known.all():
        return values
    return [held if known else None for held, known in zip(values, column.known.tolist(), strict=True)]


def keys(table: Table, key: str) -> list[str]:
    column = read_column(table, table.heading(key), t.SYMBOL)
    if not column.known.all():
        raise table.error(~column.known, f"{key} is blank", "every case, and every part, needs its key")
    found: list[str] = column.held.tolist()
    return found


def share_out(
    program: Program, relation: Relation, table: Table, cases: Table, key: str, distinct: bool
) -> list[list[Fact]]:
    """For each case, the facts of the rows that have its key."""
    owners, wanted = keys(table, key), keys(cases, key)
    parts: dict[str, list[Fact]] = {owner: [] for owner in wanted}
    if strays := set(owners) - parts.keys():
        hint = "correct the key, or remove the row"
        raise table.error(pl.Series([owner in strays for owner in owners]), f"no case has the {key} of this row", hint)
    for owner, fact in zip(owners, table_facts(program, relation, table, distinct, owners), strict=True):
        parts[owner].append(fact)
    if childless := sum(not parts[owner] for owner in wanted):
        cases.note(f"{table.name} has no rows for {childless:,} of the cases.")
    return [parts[owner] for owner in wanted]
