"""Reads JSON Lines, or one JSON list of objects. A nested object's keys become headings like `address.town`."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from typing import Any

import numpy as np
import polars as pl

from rulewright.errors import Place, Problem, SlipError, TableError
from rulewright.tables.reading import Reading
from rulewright.tables.series import as_series
from rulewright.tables.table import Table, table_error

_GAP = re.compile(r"[\s,]*")


def parse_json(text: str, name: str, reading: Reading) -> Table:
    lines, rows = [], []
    for line, row in _rows(text, name):
        lines.append(line)
        rows.append(row)
    headings = dict.fromkeys(heading for row in rows for heading in row)
    if not headings:
        raise table_error(name, 0, "is empty", "write one JSON object for each row")
    try:
        frame = pl.DataFrame([as_series(heading, [row.get(heading) for row in rows]) for heading in headings])
    except UnicodeError:
        raise table_error(name, 0, "has half of a character, written as \\u and a surrogate") from None
    return Table(name, frame, reading, np.array(lines))


def _rows(text: str, name: str) -> Iterator[tuple[int, dict[str, Any]]]:
    decoder, end = json.JSONDecoder(object_pairs_hook=_flat), len(text.rstrip())
    at = len(text) - len(text.lstrip())
    if text.startswith("[", at) and text.endswith("]", at, end):
        at, end = at + 1, end - 1
    line, counted_to = 1, 0
    while (gap := _GAP.match(text, at)) and gap.end() < end:
        line, counted_to = line + text.count("\n", counted_to, gap.end()), gap.end()
        try:
            row, at = decoder.raw_decode(text, gap.end())
        except json.JSONDecodeError as error:
            raise TableError(
                Problem(f"this is not JSON: {error.msg}", Place(name, error.lineno, error.colno))
            ) from None
        except SlipError as slip:
            raise table_error(name, line, slip.message, slip.hint) from None
        except (ValueError, RecursionError):
            raise table_error(name, line, "this row is nested too deeply, or has too long a number") from None
        if not isinstance(row, dict):
            raise table_error(name, line, "this row is not a JSON object", 'write it like {"age": 41, "job": "clerk"}')
        yield line, row


def _flat(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    row: dict[str, Any] = {}
    for key, value in pairs:
        cells = (
            [(f"{key}.{inner}", cell) for inner, cell in value.items()] if isinstance(value, dict) else [(key, value)]
        )
        for heading, cell in cells:
            if heading in row:
                raise SlipError(f"{heading} is given twice in this row", "remove one")
            row[heading] = cell
    return row
