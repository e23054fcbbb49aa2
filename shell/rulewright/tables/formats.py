"""Picks the reader for a file, by what it holds rather than by its name wherever that can be told."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import partial
from pathlib import Path

from rulewright.files import StrPath, decode
from rulewright.tables.arff import parse_arff
from rulewright.tables.c45 import data_file, names_file, parse_c45
from rulewright.tables.delimited import parse_delimited
from rulewright.tables.json_rows import parse_json
from rulewright.tables.parquet import parse_parquet
from rulewright.tables.reading import Reading
from rulewright.tables.table import Table, fetch, name_of, table_error
from rulewright.tables.workbooks import SIGNATURES, parse_workbook

_COMPRESSED = (b"\x1f\x8b", b"\xfd7zXZ", b"\x28\xb5\x2f\xfd")
_ARFF = re.compile(r"(?:\s*+%.*+)*+\s*+@(relation|attribute)\s", re.IGNORECASE)
_JSON = re.compile(r'\s*+(\[\s*+)?\{\s*+("(?:[^"\\\n]|\\.)*+"\s*+:|\})')


def read_file(path: StrPath, reading: Reading, called: str | None = None) -> Table:
    """`called` is what messages call a copy of a file that has no name."""
    name, data = fetch(data_file(path))
    name = called if called and called != name_of(path) else name
    if data.startswith(SIGNATURES):
        return parse_workbook(data, name, reading)
    if reading.sheet is not None:
        raise table_error(name, 0, "is not a workbook, so it has no sheets", "leave out --sheet")
    if data.startswith(_COMPRESSED):
        raise table_error(name, 0, "is compressed", "unpack it first, or pipe it in and give - for the table")
    if is_parquet(data, path):
        return _without_footer(parse_parquet(data, name, reading))
    text = decode(data, name, reading.encoding)
    del data
    parse = text_parser(text, path, reading)
    return _without_footer(parse(text, name, reading)) if parse else parse_delimited(text, name, reading)


def is_parquet(start: bytes, path: StrPath) -> bool:
    return start.startswith(b"PAR1") and (Path(path).suffix.lower() == ".parquet" or b"\0" in start)


def is_text(start: bytes) -> bool:
    return not start.startswith(SIGNATURES + _COMPRESSED)


def text_parser(start: str, path: StrPath, reading: Reading) -> Callable[[str, str, Reading], Table] | None:
    """None for delimited text."""
    suffix = Path(path).suffix.lower()
    if suffix == ".arff" or _ARFF.match(start):
        return parse_arff
    if suffix in (".json", ".jsonl", ".ndjson") or _JSON.match(start):
        return parse_json
    if reading.header_row is None and (names := names_file(path)):
        return partial(parse_c45, names)
    return None


def _without_footer(table: Table) -> Table:
    if table.reading.skip_footer:
        rows = max(0, len(table) - table.reading.skip_footer)
        table.frame, table.lines = table.frame.head(rows), None if table.lines is None else table.lines[:rows]
    return table
