"""Finds the cases in a grid of text as people lay it out: under a title and headings, and above any totals."""

from __future__ import annotations

import operator
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import NamedTuple, TypeVar

import numpy as np
import polars as pl

from rulewright.errors import counted
from rulewright.tables.columns import Array
from rulewright.tables.table import Table, table_error

_T = TypeVar("_T")

SAMPLE_ROWS = 200
LAST_ROWS = 5
"""How many rows at the end might be a footer."""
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
    empty = empty_rows(table.frame)
    note_empty_rows(table, int(empty.sum()))
    keep_rows(table, ~empty)
    return headed(table, headings, header_line)


def headed(table: Table, headings: list[str], header_line: int) -> Table:
    """As `tidied`, where the empty rows have gone already."""
    _name_columns(table, headings, header_line)
    if table.reading.skip_footer is None:
        _refuse_totals(table)
        _refuse_subtotals(table)
    return table


def _is_empty(column: pl.Series) -> pl.Series:
    return column.str.strip_chars().fill_null("") == ""


def empty_rows(frame: pl.DataFrame) -> Array:
    empty = pl.repeat(True, len(frame), eager=True)
    for column in frame:
        empty &= _is_empty(column)
        if not empty.any():
            break
    return empty.to_numpy()


def note_empty_rows(table: Table, count: int) -> None:
    if count := table.survey.pool("empty rows", count, operator.add):
        table.note(f"Passed over {counted(count, 'empty row')}.")


def keep_rows(table: Table, kept: Array) -> None:
    assert table.lines is not None
    if not kept.all():
        table.frame, table.lines = table.frame.filter(kept), table.lines[kept]


def column_name(headings: list[str], at: int) -> str:
    return " ".join(headings[at].split()) or f"column {at + 1}"


def _name_columns(table: Table, headings: list[str], line: int) -> None:
    columns: dict[str, pl.Series] = {}
    for at, column in enumerate(table.frame):
        heading = column_name(headings, at)
        if not headings[at].strip():
            if not _is_used(table, at, column):
                continue
            table.note(f'Column {at + 1} has no heading, and goes by "{heading}".')
        if heading in columns:
            raise table_error(table.name, line, f'two columns have the heading "{heading}"', "rename or remove one")
        columns[heading] = column
    table.frame = pl.DataFrame(columns)
    if table.frame.width > 1:
        repeated = pl.repeat(True, len(table), eager=True)
        for column in table.frame.get_columns()[:3]:
            repeated &= column.str.strip_chars() == column.name
            if not repeated.any():
                break
        if rows := table.marked("repeated headings", repeated):
            raise table.error(rows, "this row repeats the headings", "remove it")


def _is_used(table: Table, at: int, column: pl.Series) -> bool:
    is_used = table.survey.pool(("used", at), not _is_empty(column).all())
    return table.survey.settle(("unnamed column", at), lambda: is_used)


def last_few(first: list[_T], later: list[_T]) -> list[_T]:
    return (first + later)[-LAST_ROWS:]


def _refuse_totals(table: Table) -> None:
    survey, tail = table.survey, range(len(table))[-LAST_ROWS:]
    own = [(table.line(row) or 0, [(cell or "").strip() for cell in table.frame.row(row)]) for row in tail]
    last = survey.pool("last rows", own, last_few)
    suspects = survey.doubt("totals", tuple(_suspects(last))) or ()
    guilty = [suspect for suspect in suspects if _stands_apart(table, suspect)]
    if guilty and not survey.is_batch:
        back, line, what = guilty[0][:3]
        hint = f"pass --skip-footer {back} to leave it out, or --skip-footer 0 to keep it"
        raise table_error(table.name, line, f"this row looks like {what}, not a case", hint)


class _Suspect(NamedTuple):
    """A row near the end, with the place and text of its label, or else of each of its numbers."""

    back: int
    line: int
    what: str
    label: tuple[int, str] | None
    numbers: tuple[tuple[int, str], ...] = ()


def _suspects(last: list[Record]) -> Iterator[_Suspect]:
    for back in (2, 1) if len(last) >= 3 else ():
        line, cells = last[-back]
        filled = tuple((at, cell) for at, cell in enumerate(cells) if cell)
        label = next(((at, cell) for at, cell in filled if any(map(str.isalpha, cell))), None)
        if label is None:
            if back == 1 and len(last) >= 5 and len(filled) < len(cells):
                yield _Suspect(back, line, "totals", None, filled)
        elif _TOTAL.fullmatch(label[1]):
            yield _Suspect(back, line, "totals", label)
        elif len(filled) == 1 and label[0] == 0 and len(cells) > 2 and " " in label[1]:
            yield _Suspect(back, line, "a note", label)


def _stands_apart(table: Table, suspect: _Suspect) -> bool:
    """Whether no row above has its label, or its numbers are the sums of those above."""
    assert table.lines is not None
    above = table.frame.head(int(np.searchsorted(table.lines, suspect.line)))
    if suspect.label:
        at, word = suspect.label
        return not table.survey.pool(suspect, (above[:, at].str.strip_chars() == word).any())
    sums = [float(above[:, at].str.strip_chars().cast(pl.Float64, strict=False).sum()) for at, _ in suspect.numbers]
    stated = pl.Series([cell for _, cell in suspect.numbers]).cast(pl.Float64, strict=False).to_numpy()
    return bool(stated.all() and np.isclose(table.survey.pool(suspect, np.array(sums), np.add), stated).all())


def _refuse_subtotals(table: Table) -> None:
    """A subtotal is labelled as one, and leaves empty a cell that every case fills."""
    if not table.frame.width:
        return
    survey, labelled = table.survey, table.frame[:, 0].str.contains(_SUBTOTAL).fill_null(False)
    rows = table.marked("subtotals", labelled)
    if survey.doubt("subtotals", bool(rows)):
        has_cases = survey.pool("cases", not labelled.all())
        unlike = survey.pool("unlike", np.array([(_is_empty(column) != labelled).any() for column in table.frame]))
        if rows and has_cases and not unlike.all() and not survey.is_batch:
            hint = "remove such rows, or pass --skip-footer 0 to keep them"
            raise table.error(rows, "this row looks like a subtotal, not a case", hint)
