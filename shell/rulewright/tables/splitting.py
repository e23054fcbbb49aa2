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
from rulewright.tables.table import Table, refuse_sparse, table_error

if TYPE_CHECKING:
    import _csv

LONGEST_ROW = 1 << 26
"""In bytes. A quote that is never closed would otherwise take in the rest of the file."""
_LINE = re.compile(r".*\n|.+")


def records(text: str, name: str, delimiter: str, strict: bool = False) -> Iterator[Record]:
    """Every row. Unless `strict`, a quote out of place is taken as it stands."""
    text = _without_stray_spaces(text, delimiter) if strict else text
    reader, line = _reader((found[0] for found in _LINE.finditer(text)), delimiter, strict), 1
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


def _without_stray_spaces(text: str, delimiter: str) -> str:
    """A space after a closing quote is not a reason to refuse the row."""
    if '" ' not in text:
        return text
    mark = _escaped(delimiter)
    return re.sub(rf'(?m)((?:^|(?<={mark})) *"(?:[^"]|"")*+")( +(?={mark}|$))?', r"\1", text)


def _row_pattern(delimiter: str) -> str:
    """One row and its line end. A quote opens a cell only at its start."""
    mark = _escaped(delimiter)
    cell = rf'(?: *"(?:[^"]|"")*"(?:[^"{mark}\n][^{mark}\n]*)?| *(?:[^ "{mark}\n][^{mark}\n]*)?)'
    return rf"{cell}(?:{mark}{cell})*\n"


def _outside_quotes(data: bytes, delimiter: str) -> tuple[Array, Array] | None:
    """Where the line ends and delimiters are, if quotes come only around whole cells, and so can just be counted."""
    codes = np.frombuffer(data, np.uint8)
    ends, marks = (np.flatnonzero(codes == ord(mark)) for mark in ("\n", delimiter))
    if b'"' not in data:
        return ends, marks
    quotes, may_adjoin = np.flatnonzero(codes == ord('"')), np.zeros(256, bool)
    may_adjoin[list(f'"\n{delimiter}'.encode())] = True
    # The data ends with a line end, which also stands for the one before its start.
    if not (may_adjoin[codes[quotes[::2] - 1]].all() and may_adjoin[codes[quotes[1::2] + 1]].all()):
        return None
    ends, marks = (places[np.searchsorted(quotes, places) & 1 == 0] for places in (ends, marks))
    return ends, marks


def whole_rows(data: bytes, delimiter: str) -> int:
    """How many bytes of the data, which begins a row, are whole rows."""
    data = data[: data.rfind(b"\n") + 1]
    if b'"' not in data:
        return len(data)
    if found := _outside_quotes(data, delimiter):
        return int(found[0].max(initial=-1)) + 1
    rest = pl.Series([data.decode()]).str.replace(rf"\A(?:{_row_pattern(delimiter)})*", "")
    return len(data) - int(rest.str.len_bytes()[0])


def _rows(data: bytes, delimiter: str) -> tuple[Array, Array]:
    """Where each row stops, and how many cells it has. That is 0 if it is blank, or has quotes within a cell."""
    found = _outside_quotes(data, delimiter)
    if found and found[0].max(initial=-1) + 1 == len(data):
        stops, cells = found[0] + 1, np.diff(np.searchsorted(found[1], found[0]), prepend=0) + 1
    else:
        # The last choice takes in a row whose quotes are never closed.
        texts = pl.Series([data.decode()]).str.extract_all(rf"{_row_pattern(delimiter)}|(?s:.+)")[0]
        mark = _escaped(delimiter)
        cell = rf'(?:"(?:[^"]|"")*"|[^"{mark}]*)'
        counts = texts.str.replace_all(r'"[^"]*"', "").str.count_matches(delimiter, literal=True) + 1
        is_regular = texts.str.contains(rf"^{cell}(?:{mark}{cell})*\n$")
        stops, cells = np.cumsum(texts.str.len_bytes().to_numpy(), dtype=np.int64), (counts * is_regular).to_numpy()
    return stops, np.where(np.diff(stops, prepend=0) > 1, cells, 0)


@dataclass
class _Odd:
    """Rows that Polars would misread, or pad in silence, as the standard library reads them."""

    lines: list[int] = field(default_factory=list)
    cells: list[list[str]] = field(default_factory=list)
    unclosed: int | None = None

    @classmethod
    def among(cls, texts: Iterable[tuple[int, str]], delimiter: str) -> _Odd:
        odd = cls()
        for line, text in texts:
            try:
                cells = next(_reader([_without_stray_spaces(text, delimiter)], delimiter, strict=True))
            except csv.Error:
                odd.unclosed = line
                break
            if any(map(str.strip, cells)):
                odd.lines.append(line)
                odd.cells.append(cells)
        return odd


def fill_table(table: Table, data: bytes, first_line: int, headings: list[str], footer: int) -> None:
    """Gives the table a column of text for each heading, without the empty rows or the last `footer` others."""
    width, delimiter = len(headings), table.delimiter
    data += b"" if data.endswith(b"\n") else b"\n"
    stops, counts = _rows(data, delimiter)
    starts, codes, is_regular = np.append(0, stops[:-1]), np.frombuffer(data, np.uint8), counts == width
    lines = first_line + np.searchsorted(np.flatnonzero(codes == ord("\n")), starts)
    spans = np.column_stack([lines, starts, stops - 1])[~is_regular].tolist()
    odd = _Odd.among(((line, data[start:end].decode()) for line, start, end in spans if start < end), delimiter)
    if line := table.survey.pool("unclosed", odd.unclosed, min):
        raise _unclosed(table.name, line)

    regular = codes[np.repeat(is_regular, stops - starts)].tobytes() if spans else data
    table.frame = _columns(regular, delimiter, width)
    table.lines = lines[is_regular]
    empty = empty_rows(table.frame)
    note_empty_rows(table, int(empty.sum()))
    keep_rows(table, ~empty)
    others = list(zip(odd.lines, odd.cells, strict=True))
    widths = {len(cells) for cells in odd.cells} | ({width} if len(table) else set())
    if others:
        refuse_sparse(table.name, len(others), width, sum(map(len, odd.cells)), "give each row a cell for each heading")
        fitted = ((cells + [""] * width)[:width] for cells in odd.cells)
        more = pl.DataFrame(list(zip(*fitted, strict=True)), table.frame.schema, orient="col")
        every = np.concatenate([table.lines, odd.lines])
        order = np.argsort(every)
        table.frame = pl.concat([table.frame, more.select(pl.all().replace("", None))])[order]
        table.lines = every[order]
    keep_rows(table, np.arange(len(table)) < len(table) - footer)
    end = table.lines[-1] if len(table) else 0
    _refuse_ragged(table, [record for record in others if record[0] <= end], widths, headings)


def _columns(data: bytes, delimiter: str, width: int) -> pl.DataFrame:
    # A spare first row keeps Polars from taking a cell for a byte-order mark, or for compressed data.
    spare, schema = f'""{delimiter * (width - 1)}\n'.encode(), dict.fromkeys(map(str, range(width)), pl.String)
    return pl.read_csv(spare + data, has_header=False, separator=delimiter, schema=schema)[1:]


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
