"""What ARFF and C4.5 files share: columns that are declared ahead of the data."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
import polars as pl

from rulewright.errors import counted, suggest
from rulewright.language.spelling import fold
from rulewright.tables.reading import Reading
from rulewright.tables.series import narrowed
from rulewright.tables.table import BLANKS, Table, table_error

Row = tuple[int, Sequence[str | None]]
"""A line's number, and its cells."""


@dataclass(frozen=True)
class Declared:
    name: str
    line: int
    kind: Literal["number", "choice", "other", "ignored"] = "other"
    values: tuple[str, ...] = ()
    """Of a choice, if they are listed."""


def declared_table(name: str, columns: Sequence[Declared], rows: Sequence[Row], reading: Reading, header: str) -> Table:
    """`header` names the file that holds the declarations."""
    seen: set[str] = set()
    for column in columns:
        if column.name in seen:
            raise table_error(header, column.line, f"{column.name} is declared twice", "rename one")
        seen.add(column.name)
    for line, cells in rows:
        if len(cells) != len(columns):
            message = f"this row has {counted(len(cells), 'cell')}, but {len(columns)} columns are declared"
            raise table_error(name, line, message, "write ? for a value that is missing")
    frame = pl.DataFrame([cells for _, cells in rows], {column.name: pl.String for column in columns}, orient="row")
    # Values that look like numbers or dates are categories all the same, if they are declared so.
    choices = (column for column in columns if column.kind == "choice")
    codes = tuple(c.name for c in choices if not c.values or any(map(str.isdigit, "".join(c.values))))
    table = Table(name, frame, replace(reading, text=(*reading.text, *codes)), np.array([line for line, _ in rows]))
    table.frame = pl.DataFrame([_checked(table, column) for column in columns if column.kind != "ignored"])
    return table


def _checked(table: Table, column: Declared) -> pl.Series:
    cells = table.frame[column.name]
    if column.kind == "number":
        texts = table.texts(column.name)
        numbers = texts.cast(pl.Float64, strict=False)
        if (wrong := texts.is_not_null() & ~numbers.is_finite().fill_null(False)).any():
            message = f'{column.name} is declared as a number, but this cell is "{texts.filter(wrong)[0]}"'
            raise table.error(wrong, message, "correct it, or write ? if it is missing")
        whole = texts.cast(pl.Int64, strict=False)
        return whole if whole.null_count() == numbers.null_count() else narrowed(numbers)
    allowed = {*map(fold, (*column.values, *table.reading.missing)), *BLANKS}
    for word in cells.drop_nulls().unique(maintain_order=True) if column.values else ():
        if fold(word) not in allowed:
            message = f'{column.name} is not declared to have the value "{word}"'
            raise table.error(cells == word, message, suggest(word, column.values))
    return cells
