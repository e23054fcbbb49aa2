"""Picks the reader for a file, by what it holds rather than by its name wherever that can be told."""

from __future__ import annotations

import io
import re
from pathlib import Path

import polars as pl

from rulewright.files import StrPath, decode
from rulewright.tables.arff import parse_arff
from rulewright.tables.c45 import data_file, names_file, parse_c45
from rulewright.tables.delimited import parse_delimited
from rulewright.tables.json_rows import parse_json
from rulewright.tables.reading import Reading
from rulewright.tables.series import as_series
from rulewright.tables.table import Table, fetch, table_error
from rulewright.tables.workbooks import SIGNATURES, parse_workbook

_COMPRESSED = (b"\x1f\x8b", b"\xfd7zXZ", b"\x28\xb5\x2f\xfd")
_ARFF = re.compile(r"(?:\s*+%.*+)*+\s*+@(relation|attribute)\s", re.IGNORECASE)
_JSON = re.compile(r'\s*+(\[\s*+)?\{\s*+("(?:[^"\\\n]|\\.)*+"\s*+:|\})')


def read_file(path: StrPath, reading: Reading) -> Table:
    name, data = fetch(data_file(path))
    if data.startswith(SIGNATURES):
        return parse_workbook(data, name, reading)
    if reading.sheet is not None:
        raise table_error(name, 0, "is not a workbook, so it has no sheets", "leave out --sheet")
    if data.startswith(_COMPRESSED):
        raise table_error(name, 0, "is compressed", "unpack it first, or pipe it in and give - for the table")
    suffix = Path(path).suffix.lower()
    if data.startswith(b"PAR1") and (suffix == ".parquet" or b"\0" in data):
        return _without_footer(_parse_parquet(data, name, reading))
    text = decode(data, name, reading.encoding)
    del data
    if suffix == ".arff" or _ARFF.match(text):
        return _without_footer(parse_arff(text, name, reading))
    if suffix in (".json", ".jsonl", ".ndjson") or _JSON.match(text):
        return _without_footer(parse_json(text, name, reading))
    if reading.header_row is None and (names := names_file(path)):
        return _without_footer(parse_c45(names, text, name, reading))
    return parse_delimited(text, name, reading)


def _parse_parquet(data: bytes, name: str, reading: Reading) -> Table:
    try:
        frame = pl.read_parquet(io.BytesIO(data))
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError) as error:
        raise table_error(name, 0, "cannot be read as Parquet", str(error).partition("\n")[0]) from None
    while nested := [heading for heading, dtype in frame.schema.items() if dtype == pl.Struct]:
        frame = frame.unnest(nested, separator=".")
    # pandas saves its index as a column, which its own users never see.
    frame = frame.drop(pl.selectors.matches(r"^__index_level_\d+__$"))
    return Table(name, pl.DataFrame([as_series(column.name, column) for column in frame]), reading)


def _without_footer(table: Table) -> Table:
    if table.reading.skip_footer:
        rows = max(0, len(table) - table.reading.skip_footer)
        table.frame, table.lines = table.frame.head(rows), None if table.lines is None else table.lines[:rows]
    return table
