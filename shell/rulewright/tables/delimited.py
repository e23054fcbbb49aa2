"""Reads CSV and its relatives as people save them: finds the delimiter, the headings and the last row."""

from __future__ import annotations

import re
from dataclasses import dataclass
from itertools import islice

import polars as pl

from rulewright.tables.layout import SAMPLE_ROWS, Record, find_header, headed, usual_width
from rulewright.tables.reading import Reading
from rulewright.tables.splitting import fill_table, filled_records, records
from rulewright.tables.survey import Survey
from rulewright.tables.table import Table, table_error

DELIMITERS = {",": "commas", ";": "semicolons", "\t": "tabs", "|": "bars"}
OPENING = 1 << 21
"""How many characters are searched for the delimiter and the headings."""
_DECLARED = re.compile(r'"?sep=(.)"?\n')


@dataclass(frozen=True)
class Layout:
    """What the opening of a file shows about all of its rows."""

    name: str
    reading: Reading
    delimiter: str
    headings: list[str]
    header_line: int
    notes: list[str]

    @classmethod
    def of(cls, text: str, name: str, reading: Reading) -> Layout:
        text, delimiter = _with_delimiter(text, name, reading)
        notes = [f"Read as separated by {DELIMITERS.get(delimiter, delimiter)}."] * (delimiter != ",")
        every = records(text, name, delimiter)
        line, headings = find_header(_sample(text, name, delimiter), every, name, reading.header_row, notes)
        return cls(name, reading, delimiter, headings, line, notes)

    @property
    def first_line(self) -> int:
        return self.header_line + sum(heading.count("\n") for heading in self.headings) + 1

    def body(self, text: str) -> str:
        """What follows the headings."""
        if not self.header_line and (declared := _DECLARED.match(text)):
            return text[declared.end() - 1 :]
        return "".join(text.split("\n", self.first_line - 1)[self.first_line - 1 :])


@dataclass(frozen=True)
class Block:
    """Whole rows of a file, in UTF-8 from `first_line` on, of which the last `footer` are not cases."""

    layout: Layout
    data: bytes
    first_line: int
    footer: int = 0

    def read(self, survey: Survey) -> Table:
        layout = self.layout
        table = Table(layout.name, pl.DataFrame(), layout.reading, None, layout.delimiter, list(layout.notes), survey)
        fill_table(table, self.data, self.first_line, layout.headings, self.footer)
        return headed(table, layout.headings, layout.header_line)


def parse_delimited(text: str, name: str, reading: Reading) -> Table:
    layout = Layout.of(text, name, reading)
    return Block(layout, layout.body(text).encode(), layout.first_line, reading.skip_footer or 0).read(Survey())


def parse_cells(text: str, name: str, reading: Reading) -> tuple[list[list[str]], str]:
    """Every row as it stands, with no search for headings, and the delimiter."""
    text, delimiter = _with_delimiter(text, name, reading)
    return [cells for _, cells in records(text, name, delimiter, strict=True)], delimiter


def _with_delimiter(text: str, name: str, reading: Reading) -> tuple[str, str]:
    """The text, with a first line that declares the delimiter left blank, and the delimiter."""
    declared = _DECLARED.match(text)
    if declared:
        text = text[declared.end() - 1 :]
    return text, _delimiter(text, name, reading.delimiter or (declared and declared[1]))


def _sample(text: str, name: str, delimiter: str) -> list[Record]:
    return list(islice(filled_records(text[:OPENING], name, delimiter), SAMPLE_ROWS))


def _delimiter(text: str, name: str, named: str | None) -> str:
    if named:
        delimiter = {"tab": "\t", "\\t": "\t"}.get(named, named)
        if len(delimiter.encode()) != 1 or delimiter in '"\n\r':
            raise table_error(name, 0, f"{named} cannot be a delimiter", "give one character, or tab")
        return delimiter

    def fit(delimiter: str) -> tuple[int, int, bool]:
        width, count = usual_width(_sample(text, name, delimiter))
        return count, width, delimiter != ","

    best = max(DELIMITERS, key=fit)
    return best if fit(best)[0] else ","
