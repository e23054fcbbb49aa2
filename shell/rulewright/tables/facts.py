"""Reads a table as the facts of a relation, and shares the parts of cases out among their rows."""

from __future__ import annotations

import polars as pl

from rulewright.errors import Place, Problem, TableError, listing, nearest
from rulewright.knowledge import types as t
from rulewright.knowledge.program import Program
from rulewright.knowledge.relations import Fact, Relation
from rulewright.tables.cells import read_column
from rulewright.tables.table import Table


def table_facts(
    program: Program, relation: Relation, table: Table, distinct: bool, owners: list[str] | None = None
) -> list[Fact]:
    """Columns go by the fields' names. Unless `distinct`, a repeated row that would be counted is refused."""
    columns = []
    is_positional = table.reading.header_row == 0 and table.frame.width == len(relation.fields)
    for at, field in enumerate(relation.fields):
        heading = table.frame.columns[at] if is_positional else table.headings.get(field.name)
        if heading is None:
            close = nearest(field.name, table.frame.columns)
            hint = (
                f'is it "{close}"? Rename that column'
                if close
                else f"{relation.name} has {listing(f.name for f in relation.fields)}"
            )
            raise TableError(Problem(f"there is no column for the field {field.name}", Place(table.name), hint))
        column = read_column(table, heading, field.type, field.unit, table.reading.unseen == "unknown")
        held = column.held.tolist()
        columns.append(
            held
            if column.known.all()
            else [v if known else None for v, known in zip(held, column.known.tolist(), strict=True)]
        )
    facts = list(zip(*columns, strict=True))
    rows = facts if owners is None else list(zip(owners, facts, strict=True))
    if not distinct and relation.index in program.counted and len(set(rows)) < len(rows):
        firsts: dict[object, int] = {}
        row = next(at for at, own in enumerate(rows) if firsts.setdefault(own, at) != at)
        message = f"{relation.spell(facts[row])} is repeated, but would be counted once"
        raise TableError(
            table.problem(row, message, "give the relation a field that tells them apart, or pass --distinct")
        )
    return facts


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
