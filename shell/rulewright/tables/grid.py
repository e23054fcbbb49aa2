"""Splits delimited text into rows of cells. How a row is split never depends on the other rows."""

from __future__ import annotations

import csv
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from rulewright.errors import TableError, counted
from rulewright.tables.columns import Array
from rulewright.tables.layout import LAST_ROWS, Record, empty_rows, keep_rows, last_few, note_empty_rows
from rulewright.tables.table import Table, table_error

if TYPE_CHECKING:
    import _csv

LONGEST_ROW = 1 << 26
"""In characters. A quote that is never closed would otherwise take in the rest of the file."""
_LINE = re.compile(r".*\n|.+")


def records(text: str, name: str, delimiter: str) -> Iterator[Record]:
    """Every row, with its quotes read leniently."""
    reader, line = _reader((found[0] for found in _LINE.finditer(text)), delimiter, strict=False), 1
    try:
        for cells in reader:
            yield line, cells
            line = 1 + reader.line_num
    except csv.Error:
        raise _unclosed(name, line) from None


def filled_records(text: str, name: str, delimiter: str) -> Iterator[Record]:
    return (record for record in records(text, name, delimiter) if any(map(str.strip, record[1])))


def _reader(lines: Iterable[str], delimiter: str, strict: bool) -> _csv.Reader:
    csv.field_size_limit(max(csv.field_size_limit(), LONGEST_ROW))
    return csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=strict)


def _unclosed(name: str, line: int) -> TableError:
    hint = 'close the quotes, and write "" for a quote inside them'
    return table_error(name, line, "a quoted cell in this row does not end properly", hint)


def _escaped(delimiter: str) -> str:
    return rf"\x{ord(delimiter):02x}"


def _row_pattern(delimiter: str) -> str:
    """One row and its line end. A quote opens a cell only at its start."""
    mark = _escaped(delimiter)
    cell = rf'(?: *"(?:[^"]|"")*"(?:[^"{mark}\n][^{mark}\n]*)?| *(?:[^ "{mark}\n][^{mark}\n]*)?)'
    return rf"{cell}(?:{mark}{cell})*\n"


def whole_rows(text: str, delimiter: str) -> int:
    """How much of the text, which begins a row, is whole rows."""
    if '"' not in text:
        return text.rfind("\n") + 1
    return len(text) - len(pl.Series([text]).str.replace(rf"\A(?:{_row_pattern(delimiter)})*", "")[0])


@dataclass
class _Odd:
    """Rows that Polars would misread, or pad in silence, as the standard library reads them."""

    rows: list[int] = field(default_factory=list)
    cells: list[list[str]] = field(default_factory=list)
    unclosed: int | None = None

    @classmethod
    def among(cls, texts: pl.Series, rows: Array, delimiter: str) -> _Odd:
        mark, odd = _escaped(delimiter), cls()
        # A space after a closing quote is a stray space, and not a reason to refuse the row.
        spaced = re.compile(rf'((?:^|(?<={mark})) *"(?:[^"]|"")*+")( +(?={mark}|$))?')
        for row, text in zip(rows.tolist(), texts.gather(rows), strict=True):
            try:
                cells = next(_reader([spaced.sub(r"\1", text) if '" ' in text else text], delimiter, strict=True))
            except csv.Error:
                odd.unclosed = row
                break
            if any(map(str.strip, cells)):
                odd.rows.append(row)
                odd.cells.append(cells)
        return odd


def fill_grid(table: Table, text: str, first_line: int, headings: list[str], footer: int) -> None:
    """Gives the table a column of text for each heading, without the empty rows or the last `footer` others."""
    width, delimiter = len(headings), table.delimiter
    texts, lines = _rows(text, first_line, delimiter)
    is_regular = _are_regular(texts, delimiter, width)
    odd = _Odd.among(texts, np.flatnonzero(~is_regular), delimiter)
    if line := table.survey.pool("unclosed", None if odd.unclosed is None else int(lines[odd.unclosed]), min):
        raise _unclosed(table.name, line)

    is_all = is_regular.all()
    table.frame = _columns(text if is_all else texts.filter(is_regular).str.join("\n")[0], delimiter, width)
    table.lines = lines[is_regular]
    empty = empty_rows(table.frame)
    note_empty_rows(table, int(empty.sum()))
    keep_rows(table, ~empty)
    others = list(zip(lines[odd.rows].tolist(), odd.cells, strict=True))
    widths = {len(cells) for cells in odd.cells} | ({width} if len(table) else set())
    if others:
        fitted = ((cells + [""] * width)[:width] for cells in odd.cells)
        more = pl.DataFrame(list(zip(*fitted, strict=True)), table.frame.schema, orient="col")
        every = np.concatenate([table.lines, lines[odd.rows]])
        order = np.argsort(every)
        table.frame = pl.concat([table.frame, more.select(pl.all().replace("", None))])[order]
        table.lines = every[order]
    keep_rows(table, np.arange(len(table)) < len(table) - footer)
    end = table.lines[-1] if len(table) else 0
    _refuse_ragged(table, [record for record in others if record[0] <= end], widths, headings)


def _rows(text: str, first_line: int, delimiter: str) -> tuple[pl.Series, Array]:
    """The text of each row, and the line on which it starts."""
    # Here and below, a spare first line keeps Polars from taking a cell for a byte-order mark, or for compressed data.
    texts = pl.read_lines(b"\n" + text.encode()).to_series()[1:]
    if '"' not in text or texts.str.contains(_regular_pattern(delimiter)).all():
        return texts, np.arange(first_line, first_line + len(texts))
    ended = pl.Series([text if text.endswith("\n") else text + "\n"])
    # The last choice takes in a row whose quotes are never closed.
    texts = ended.str.extract_all(rf"{_row_pattern(delimiter)}|(?s:.+)")[0]
    heights = texts.str.count_matches("\n", literal=True).to_numpy().astype(np.int64)
    return texts.str.strip_suffix("\n"), first_line + np.cumsum(heights) - heights


def _regular_pattern(delimiter: str) -> str:
    mark = _escaped(delimiter)
    cell = rf'(?:"(?:[^"]|"")*"|[^"{mark}]*)'
    return rf"^{cell}(?:{mark}{cell})*$"


def _are_regular(texts: pl.Series, delimiter: str, width: int) -> Array:
    """Whether each row has the right number of cells, and quotes only around whole ones."""
    has_quotes = texts.str.contains('"', literal=True).any()
    bare = texts.str.replace_all(r'"[^"]*"', "") if has_quotes else texts
    regular = (bare.str.count_matches(delimiter, literal=True) == width - 1) & (texts != "")
    if has_quotes:
        regular &= texts.str.contains(_regular_pattern(delimiter))
    return regular.to_numpy()


def _columns(text: str, delimiter: str, width: int) -> pl.DataFrame:
    schema = dict.fromkeys(map(str, range(width)), pl.String)
    if not text:
        return pl.DataFrame(schema=schema)
    data = f'""{delimiter * (width - 1)}\n{text}'.encode()
    return pl.read_csv(data, has_header=False, separator=delimiter, schema=schema)[1:]


def _refuse_ragged(table: Table, odd: list[Record], widths: set[int], headings: list[str]) -> None:
    assert table.lines is not None
    survey, width = table.survey, len(headings)
    named = max(at + 1 for at, heading in enumerate(headings) if heading.strip() or not at)
    wrong = ((line, len(cells)) for line, cells in odd if len(cells) < named or any(map(str.strip, cells[width:])))
    spare = ((line, len(cells)) for line, cells in odd if len(cells) > width)
    found = [survey.pool("ragged", next(wrong, None), min), survey.pool("spare", next(spare, None), min)]
    last: list[int] = survey.pool("last lines", table.lines[-LAST_ROWS:].tolist(), last_few)
    # One row with a spare empty cell may have had its cells shifted. Where all have one, none has.
    if len(survey.pool("widths", widths)) == 1:
        found.pop()
    if not any(found):
        return
    line, count = min(filter(None, found))
    if count > width:
        hint = f'put double quotes around a cell that holds "{table.delimiter}"'
    elif line in last:
        hint = f"if the cases end above it, pass --skip-footer {len(last) - last.index(line)}; otherwise add the cells"
    else:
        hint = "add the missing cells, which may be empty"
    message = f"this row has {counted(count, 'cell')}, but there are {counted(named, 'heading')}"
    raise table_error(table.name, line, message, hint)
