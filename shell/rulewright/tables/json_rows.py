"""Reads JSON Lines, or one JSON list of objects. A nested object's keys become headings like `address.town`."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator, Sized
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from rulewright.errors import Place, Problem, SlipError, TableError
from rulewright.tables.reading import Reading
from rulewright.tables.series import Kinds, kinds_of, of_kinds
from rulewright.tables.survey import Survey
from rulewright.tables.table import Table, refuse_sparse, table_error

LONGEST_KEY = 1000
"""With the keys that it is nested in, which are copied for each column."""
_GAP = re.compile(r"[\s,]*")


@dataclass(frozen=True)
class JsonBlock:
    """Whole objects of a file, from `first_line` on."""

    name: str
    reading: Reading
    text: str
    first_line: int = 1

    def read(self, survey: Survey) -> Table:
        name, found, mistake = self.name, [], None
        try:
            found = list(_rows(self.text, name, self.first_line))
            _refuse_sparse(name, found, {heading for _, row in found for heading in row})
        except TableError as error:
            mistake = error.problems[0]
        if mistake := survey.pool("not JSON", mistake, _earlier):
            raise TableError(mistake)
        rows = [row for _, row in found]
        headings = dict.fromkeys(heading for row in rows for heading in row)
        own = survey.pool("kinds", {each: kinds_of([row.get(each) for row in rows]) for each in headings}, _all_kinds)
        kinds = dict(survey.settle("columns", lambda: tuple(own.items())))
        if not kinds:
            raise table_error(name, 0, "is empty", "write one JSON object for each row")
        if _all_kinds(kinds, own) != kinds:
            raise table_error(name, self.first_line, "the rows from here on are unlike those above")
        _refuse_sparse(name, found, kinds)
        try:
            frame = pl.DataFrame([of_kinds(each, [row.get(each) for row in rows], kinds[each]) for each in kinds])
        except UnicodeError:
            frame = None
        if survey.pool("surrogates", frame is None) or frame is None:
            raise table_error(name, 0, "has half of a character, written as \\u and a surrogate")
        return Table(name, frame, self.reading, np.array([line for line, _ in found], np.int64), survey=survey)


def _refuse_sparse(name: str, rows: list[tuple[int, dict[str, Any]]], headings: Sized) -> None:
    stated = sum(len(row) for _, row in rows)
    refuse_sparse(name, len(rows), len(headings), stated, "each key is a column, so give the rows the same keys")


def _earlier(first: Problem, later: Problem) -> Problem:
    return first


def _all_kinds(first: dict[str, Kinds], later: dict[str, Kinds]) -> dict[str, Kinds]:
    return first | {heading: kinds | first.get(heading, kinds) for heading, kinds in later.items()}


def parse_json(text: str, name: str, reading: Reading) -> Table:
    start, end = len(text) - len(text.lstrip()), len(text.rstrip())
    if text.startswith("[", start) and text.endswith("]", start, end):
        text = f"{text[:start]} {text[start + 1 : end - 1]}"
    return JsonBlock(name, reading, text).read(Survey())


def whole_objects(data: bytes) -> int:
    """How many bytes are lines of whole objects. Only at the top level can one follow another with no comma."""
    stop = data.rfind(b"\n{")
    while stop >= 0 and not data[max(0, stop - 80) : stop].rstrip().endswith(b"}"):
        stop = data.rfind(b"\n{", 0, stop)
    return stop + 1


def _rows(text: str, name: str, first_line: int) -> Iterator[tuple[int, dict[str, Any]]]:
    decoder, end = json.JSONDecoder(object_pairs_hook=_flat), len(text.rstrip())
    at, line, counted_to = 0, first_line, 0
    while (gap := _GAP.match(text, at)) and gap.end() < end:
        line, counted_to = line + text.count("\n", counted_to, gap.end()), gap.end()
        try:
            row, at = decoder.raw_decode(text, gap.end())
        except json.JSONDecodeError as error:
            raise TableError(
                Problem(f"this is not JSON: {error.msg}", Place(name, first_line + error.lineno - 1, error.colno))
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
        is_nested = isinstance(value, dict)
        for inner, cell in value.items() if is_nested else [("", value)]:
            heading = f"{key}.{inner}" if is_nested else key
            if len(heading) > LONGEST_KEY:
                raise SlipError(f"this row has a key of more than {LONGEST_KEY:,} characters", "shorten it")
            if heading in row:
                raise SlipError(f"{heading} is given twice in this row", "remove one")
            row[heading] = cell
    return row
