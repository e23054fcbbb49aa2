"""Finds the cases in a grid of text as people lay it out: under a title and headings, and above any totals."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable

import numpy as np
import polars as pl

from rulewright.errors import TableError, counted
from rulewright.tables.table import Table, table_error

SAMPLE_ROWS = 200
_TOTAL = re.compile(r"((grand|sub) ?)?(totals?|sum|summe|gesamt|totaal|totale|average|mean)\b.{0,12}", re.IGNORECASE)
_SUBTOTAL = r"(?i)^\s*(sub|grand)[- ]?totals?\b|(^|\s)totals?:?\s*$"
_NUMBER = re.compile(r"\s*-?\d+([.,]\d+)?\s*")

Record = tuple[int, list[str]]
"""The line on which a row starts, and its cells."""


def usual_width(records: list[Record]) -> tuple[int, int]:
    """The commonest number of cells, and how many rows have it. Rows of one cell may be titles."""
    widths = Counter(len(cells) for _, cells in records)
    several = [(count, width) for width, count in widths.items() if width > 1]
    count, width = max(several, default=(0, 1))
    return (width, count) if count > 1 or len(records) <= 2 or count >= widths[1] else (1, 0)


def find_header(
    sample: list[Record], every: Iterable[Record], name: str, chosen: int | None, notes: list[str]
) -> Record:
    """The sample holds the first rows that are not empty. If line 0 is chosen, there are no headings."""
    if not sample:
        raise table_error(name, 0, "is empty", "a table needs a row of headings")
    if chosen == 0:
        return 0, [f"column {at + 1}" for at in range(usual_width(sample)[0])]
    if chosen is not None:
        found = next((record for record in every if record[0] >= chosen), None)
        if found is None or found[0] != chosen or not any(found[1]):
            raise table_error(name, chosen, "there are no headings on this line", "change --header-row")
        return found
    filled = [sum(bool(cell.strip()) for cell in cells) for _, cells in sample]
    width, usual = usual_width(sample)[0], sorted(filled)[len(filled) // 2]

    def is_title(at: int) -> bool:
        cells = sample[at][1]
        if cells[0].startswith("#") and len(cells) != width:
            return True
        sparse = filled[at] == 1 and bool(cells[0].strip() or width > 2) if width > 1 else False
        return (sparse and max(filled) > 1) or (2 * filled[at] <= usual and width > 3)

    at = next((at for at in range(len(sample)) if not is_title(at)), 0)
    line, headings = sample[at]
    if at:
        notes.append(f"Took line {line} for the headings, and what is above it for a title (--header-row).")
    if _looks_like_data(headings, [cells for _, cells in sample[at + 1 :]], at > 0):
        hint = "name the line of the headings with --header-row, or pass --header-row 0 if there are none"
        raise table_error(name, line, "this row looks like data, where the headings should be", hint)
    return line, headings


def _looks_like_data(headings: list[str], rows: list[list[str]], is_under_title: bool) -> bool:
    """Years may be headings, but not a row of measurements, or of values that recur in their own columns."""
    numbers = [heading for heading in headings if _NUMBER.fullmatch(heading)]
    are_measured = is_under_title or not all(number.strip().isdigit() for number in numbers)
    if len(numbers) == len(headings) or (are_measured and 2 * len(numbers) >= len(headings)):
        return True
    # A row that repeats the headings is a mistake of another kind.
    others = [cells for cells in rows if cells != headings]
    recur = sum(any(cells[at : at + 1] == [word] for cells in others) for at, word in enumerate(headings) if word)
    return recur > 1 and 2 * recur > len(headings)


def tidied(table: Table, headings: list[str], header_line: int) -> Table:
    """The rows under the headings, as columns of text, become a table of named columns and nothing but cases."""
    _drop_empty_rows(table)
    _name_columns(table, headings, header_line)
    if table.reading.skip_footer is None:
        _refuse_totals(table)
        _refuse_subtotals(table)
    return table


def _is_empty(column: pl.Series) -> pl.Series:
    return column.str.strip_chars().fill_null("") == ""


def _drop_empty_rows(table: Table) -> None:
    empty = pl.repeat(True, len(table), eager=True)
    for column in table.frame:
        empty &= _is_empty(column)
        if not empty.any():
            return
    assert table.lines is not None
    table.note(f"Passed over {counted(int(empty.sum()), 'empty row')}.")
    table.frame, table.lines = table.frame.filter(~empty), table.lines[~empty.to_numpy()]


def _name_columns(table: Table, headings: list[str], line: int) -> None:
    columns: dict[str, pl.Series] = {}
    for at, column in enumerate(table.frame):
        heading = " ".join(headings[at].split())
        if not heading:
            if _is_empty(column).all():
                continue
            heading = f"column {at + 1}"
            table.note(f'Column {at + 1} has no heading, and goes by "{heading}".')
        if heading in columns:
            raise table_error(table.name, line, f'two columns have the heading "{heading}"', "rename or remove one")
        columns[heading] = column
    table.frame = pl.DataFrame(columns)
    if len(table) and table.frame.width > 1:
        repeated = pl.repeat(True, len(table), eager=True)
        for column in table.frame.get_columns()[:3]:
            repeated &= column.str.strip_chars() == column.name
        if repeated.any():
            raise table.error(repeated, "this row repeats the headings", "remove it")


def _refuse_totals(table: Table) -> None:
    if len(table) < 3:
        return
    for back in (2, 1):
        row = len(table) - back
        cells = [(cell or "").strip() for cell in table.frame.row(row)]
        words = [(at, cell) for at, cell in enumerate(cells) if any(map(str.isalpha, cell))]
        if words:
            at, word = words[0]
            is_total = bool(_TOTAL.fullmatch(word)) and (table.frame[:row, at].str.strip_chars() != word).all()
            is_note = sum(map(bool, cells)) == 1 and at == 0 and len(cells) > 2 and " " in word
        else:
            is_total, is_note = back == 1 and _adds_up(table, cells), False
        if is_total or (is_note and (table.frame[:row, at].str.strip_chars() != words[0][1]).all()):
            hint = f"pass --skip-footer {back} to leave it out, or --skip-footer 0 to keep it"
            what = "totals" if is_total else "a note"
            raise TableError(table.problem(row, f"this row looks like {what}, not a case", hint))


def _adds_up(table: Table, last: list[str]) -> bool:
    """Whether a last row without words is the sum of the rows above it."""
    if len(table) < 5 or all(last):
        return False
    filled = [
        column.str.strip_chars().cast(pl.Float64, strict=False)
        for column, cell in zip(table.frame, last, strict=True)
        if cell
    ]
    return all(column[-1] and np.isclose(float(column[:-1].sum()), column[-1]) for column in filled)


def _refuse_subtotals(table: Table) -> None:
    """A subtotal is labelled as one, and leaves empty a cell that every case fills."""
    if not table.frame.width or not (labelled := table.frame[:, 0].str.contains(_SUBTOTAL).fill_null(False)).any():
        return
    empties = [_is_empty(column) for column in table.frame]
    if not labelled.all() and any(e.filter(labelled).all() and not e.filter(~labelled).any() for e in empties):
        hint = "remove such rows, or pass --skip-footer 0 to keep them"
        raise table.error(labelled, "this row looks like a subtotal, not a case", hint)
