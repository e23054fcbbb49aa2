"""Reads CSV and its relatives as people save them: finds the delimiter, the headings and the last row."""

from __future__ import annotations

import csv
import io
import re
import sys
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import numpy as np
import polars as pl

from rulewright.errors import Place, Problem, TableError, counted
from rulewright.files import StrPath, decode, read_bytes
from rulewright.tables.columns import Array
from rulewright.tables.reading import Reading
from rulewright.tables.table import Table

DELIMITERS = {",": "commas", ";": "semicolons", "\t": "tabs", "|": "bars"}
_SAMPLE_ROWS = 200
_TOTAL = re.compile(r"((grand|sub) ?)?(totals?|sum|summe|gesamt|totaal|totale|average|mean)\b.{0,12}", re.IGNORECASE)
_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"PAR1")

Record = tuple[int, list[str]]
"""The line on which a row starts, and its cells."""


def read_delimited(path: StrPath, reading: Reading) -> Table:
    name = "standard input" if path == "-" else str(Path(path))
    data = sys.stdin.buffer.read() if path == "-" else read_bytes(path)
    if data.startswith(_WORKBOOKS):
        raise _error(name, 0, "is a workbook or another binary file, not text", "save it as CSV")
    text = decode(data, name, reading.encoding)
    del data
    declared = re.match(r'"?sep=(.)"?\n', text)
    if declared:
        text = text[declared.end() - 1 :]
    delimiter = _delimiter(text, name, reading.delimiter or (declared and declared[1]))
    notes = [f"Read as separated by {DELIMITERS.get(delimiter, delimiter)}."] * (delimiter != ",")

    header_line, headings = _header(text, name, delimiter, reading.header_row, notes)
    first_line = header_line + sum(heading.count("\n") for heading in headings) + 1
    body = "".join(text.split("\n", first_line - 1)[first_line - 1 :])
    del text
    regular = None if reading.skip_footer else _regular(body, delimiter, len(headings), first_line)
    frame, lines = regular or _irregular(body, name, delimiter, headings, first_line, reading.skip_footer or 0)

    table = Table(name, frame, reading, lines, delimiter, notes)
    _drop_empty_rows(table)
    _name_columns(table, headings, header_line)
    if reading.skip_footer is None:
        _refuse_totals(table)
    return table


def _error(name: str, line: int, message: str, hint: str = "") -> TableError:
    return TableError(Problem(message, Place(name, line), hint))


def _records(text: str, name: str, delimiter: str, first_line: int = 1, strict: bool = False) -> Iterator[Record]:
    csv.field_size_limit(max(csv.field_size_limit(), len(text)))
    if strict:
        # A space after a closing quote is a stray space, and not a reason to refuse the row.
        quoted = rf'((?:^|(?<={re.escape(delimiter)})) *"(?:[^"]|"")*+") +(?={re.escape(delimiter)}|$)'
        text = re.sub(quoted, r"\1", text, flags=re.MULTILINE) if '" ' in text else text
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True, strict=strict)
    line = first_line
    try:
        for cells in reader:
            yield line, cells
            line = first_line + reader.line_num
    except csv.Error:
        hint = 'close the quotes, and write "" for a quote inside them'
        raise _error(name, line, "a quoted cell in this row does not end properly", hint) from None


def _sample(text: str, name: str, delimiter: str) -> list[Record]:
    records = _records(text[: 1 << 21], name, delimiter)
    return list(islice(((line, cells) for line, cells in records if any(map(str.strip, cells))), _SAMPLE_ROWS))


def _usual_width(records: list[Record]) -> tuple[int, int]:
    """The commonest number of cells, and how many rows have it. Rows of one cell may be titles."""
    widths = Counter(len(cells) for _, cells in records)
    several = [(count, width) for width, count in widths.items() if width > 1]
    count, width = max(several, default=(0, 1))
    return (width, count) if count > 1 or len(records) <= 2 or count >= widths[1] else (1, 0)


def _delimiter(text: str, name: str, named: str | None) -> str:
    if named:
        delimiter = {"tab": "\t", "\\t": "\t"}.get(named, named)
        if len(delimiter.encode()) != 1 or delimiter in '"\n\r':
            raise _error(name, 0, f"{named} cannot be a delimiter", "give one character, or tab")
        return delimiter

    def fit(delimiter: str) -> tuple[int, int, bool]:
        width, count = _usual_width(_sample(text, name, delimiter))
        return count, width, delimiter != ","

    return max(DELIMITERS, key=fit) if any(fit(delimiter)[0] for delimiter in DELIMITERS) else ","


def _header(text: str, name: str, delimiter: str, chosen: int | None, notes: list[str]) -> Record:
    records = _sample(text, name, delimiter)
    if not records:
        raise _error(name, 0, "is empty", "a table needs a row of headings")
    if chosen is not None:
        found = next((record for record in _records(text, name, delimiter) if record[0] >= chosen), None)
        if found is None or found[0] != chosen or not found[1]:
            raise _error(name, chosen, "there are no headings on this line", "change --header-row")
        return found
    filled = [sum(bool(cell.strip()) for cell in cells) for _, cells in records]
    width, usual = _usual_width(records)[0], sorted(filled)[len(filled) // 2]

    def is_title(at: int) -> bool:
        cells = records[at][1]
        if cells[0].startswith("#") and len(cells) != width:
            return True
        sparse = filled[at] == 1 and bool(cells[0].strip() or width > 2) if width > 1 else False
        return (sparse and max(filled) > 1) or (filled[at] <= 2 and 2 * filled[at] <= usual and width > 3)

    at = next((at for at in range(len(records)) if not is_title(at)), 0)
    line, headings = records[at]
    if at:
        notes.append(f"Took line {line} for the headings, and what is above it for a title (--header-row).")
    numeric = [bool(re.fullmatch(r"\s*-?\d+([.,]\d+)?\s*", heading)) for heading in headings]
    if all(numeric) or (at and 2 * sum(numeric) >= len(numeric)):
        hint = "add a row of headings, or name their line with --header-row"
        raise _error(name, line, "this row looks like data, where the headings should be", hint)
    return line, headings


def _regular(body: str, delimiter: str, width: int, first_line: int) -> tuple[pl.DataFrame, Array] | None:
    """Read at full speed, if every line is one row of the right width. Polars pads short rows in silence."""
    body = body.rstrip("\n")
    mark = re.escape(delimiter)
    cell = rf'(?:"(?:[^"]|"")*"|[^"{mark}]*)' if '"' in body else None
    lines = pl.read_lines(body.encode()).to_series() if body else None
    if lines is None or width < 2:
        return None
    if cell and not lines.str.contains(rf"^{cell}(?:{mark}{cell})*$").all():
        return None
    bare = lines.str.replace_all(r'"[^"]*"', "") if cell else lines
    if not (bare.str.count_matches(delimiter, literal=True) == width - 1).all():
        return None
    schema = {str(at): pl.String for at in range(width)}
    frame = pl.read_csv(body.encode(), has_header=False, separator=delimiter, schema=schema)
    return frame, np.arange(first_line, first_line + len(lines))


def _irregular(
    body: str, name: str, delimiter: str, headings: list[str], first_line: int, footer: int
) -> tuple[pl.DataFrame, Array]:
    records = [record for record in _records(body, name, delimiter, first_line, True) if any(map(str.strip, record[1]))]
    width = len(headings)
    named = max(at + 1 for at, heading in enumerate(headings) if heading.strip() or not at)
    # One row with a spare empty cell may have had its cells shifted. Where all have one, none has.
    padded = len({len(cells) for _, cells in records}) == 1
    del records[max(0, len(records) - footer) :]
    for at, (line, cells) in enumerate(records):
        if len(cells) < named or (len(cells) > width and (not padded or any(map(str.strip, cells[width:])))):
            if len(cells) > width:
                hint = f'put double quotes around a cell that holds "{delimiter}"'
            elif len(records) - at <= 5:
                hint = f"if the cases end above it, pass --skip-footer {len(records) - at}; otherwise add the cells"
            else:
                hint = "add the missing cells, which may be empty"
            message = f"this row has {counted(len(cells), 'cell')}, but there are {counted(named, 'heading')}"
            raise _error(name, line, message, hint)
        cells[width:] = []
        cells += [""] * (width - len(cells))
    schema = {str(at): pl.String for at in range(width)}
    frame = pl.DataFrame([cells for _, cells in records], schema=schema, orient="row")
    return frame, np.array([line for line, _ in records], dtype=np.int64)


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
            raise _error(table.name, line, f'two columns have the heading "{heading}"', "rename or remove one")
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
