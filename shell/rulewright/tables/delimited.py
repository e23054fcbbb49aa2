"""Reads CSV and its relatives as people save them: finds the delimiter, the headings and the last row."""

from __future__ import annotations

import csv
import io
import re
from collections.abc import Iterator
from itertools import islice

import numpy as np
import polars as pl

from rulewright.errors import counted
from rulewright.files import StrPath, decode
from rulewright.tables.columns import Array
from rulewright.tables.layout import SAMPLE_ROWS, Record, find_header, tidied, usual_width
from rulewright.tables.reading import Reading
from rulewright.tables.table import Table, fetch, table_error

DELIMITERS = {",": "commas", ";": "semicolons", "\t": "tabs", "|": "bars"}


def read_delimited(path: StrPath, reading: Reading) -> Table:
    """Reads the file as delimited text, whatever it looks like."""
    name, data = fetch(path)
    return parse_delimited(decode(data, name, reading.encoding), name, reading)


def _with_delimiter(text: str, name: str, reading: Reading) -> tuple[str, str]:
    """The text, with a first line that declares the delimiter left blank, and the delimiter."""
    declared = re.match(r'"?sep=(.)"?\n', text)
    if declared:
        text = text[declared.end() - 1 :]
    return text, _delimiter(text, name, reading.delimiter or (declared and declared[1]))


def parse_cells(text: str, name: str, reading: Reading) -> tuple[list[list[str]], str]:
    """Every row as it stands, with no search for headings, and the delimiter."""
    text, delimiter = _with_delimiter(text, name, reading)
    return [cells for _, cells in _records(text, name, delimiter, strict=True)], delimiter


def parse_delimited(text: str, name: str, reading: Reading) -> Table:
    text, delimiter = _with_delimiter(text, name, reading)
    notes = [f"Read as separated by {DELIMITERS.get(delimiter, delimiter)}."] * (delimiter != ",")

    header_line, headings = _header(text, name, delimiter, reading.header_row, notes)
    first_line = header_line + sum(heading.count("\n") for heading in headings) + 1
    body = "".join(text.split("\n", first_line - 1)[first_line - 1 :])
    del text
    regular = None if reading.skip_footer else _regular(body, delimiter, len(headings), first_line)
    frame, lines = regular or _irregular(body, name, delimiter, headings, first_line, reading.skip_footer or 0)

    table = Table(name, frame, reading, lines, delimiter, notes)
    return tidied(table, headings, header_line)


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
        raise table_error(name, line, "a quoted cell in this row does not end properly", hint) from None


def _sample(text: str, name: str, delimiter: str) -> list[Record]:
    records = _records(text[: 1 << 21], name, delimiter)
    return list(islice(((line, cells) for line, cells in records if any(map(str.strip, cells))), SAMPLE_ROWS))


def _delimiter(text: str, name: str, named: str | None) -> str:
    if named:
        delimiter = {"tab": "\t", "\\t": "\t"}.get(named, named)
        if len(delimiter.encode()) != 1 or delimiter in '"\n\r':
            raise table_error(name, 0, f"{named} cannot be a delimiter", "give one character, or tab")
        return delimiter

    def fit(delimiter: str) -> tuple[int, int, bool]:
        width, count = usual_width(_sample(text, name, delimiter))
        return count, width, delimiter != ","

    return max(DELIMITERS, key=fit) if any(fit(delimiter)[0] for delimiter in DELIMITERS) else ","


def _header(text: str, name: str, delimiter: str, chosen: int | None, notes: list[str]) -> Record:
    return find_header(_sample(text, name, delimiter), _records(text, name, delimiter), name, chosen, notes)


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
            raise table_error(name, line, message, hint)
        cells[width:] = []
        cells += [""] * (width - len(cells))
    schema = {str(at): pl.String for at in range(width)}
    frame = pl.DataFrame([cells for _, cells in records], schema=schema, orient="row")
    return frame, np.array([line for line, _ in records], dtype=np.int64)
