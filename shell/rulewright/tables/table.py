"""A user's table before its cells have types."""

from __future__ import annotations

import sys
from collections import Counter
from collections.abc import Hashable
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import numpy as np
import polars as pl

from rulewright.errors import Place, Problem, SlipError, TableError, counted
from rulewright.files import StrPath, read_bytes, read_whole
from rulewright.language.spelling import Lexicon
from rulewright.tables.columns import Array
from rulewright.tables.reading import Reading
from rulewright.tables.series import is_true
from rulewright.tables.survey import Marked, Survey

BLANKS = ("", "?", "n/a", "#n/a")
"""Missing in any column."""
USUAL_BLANKS = ("na", "n.a.", "nan", "null", "-", "--", "\u2013", "\u2014", "\\n")
"""Missing unless the column may really hold such a value."""
MOST_UNSTATED = 25_000_000
"""How many cells a table may have beyond those that its file states."""


def fetch(path: StrPath) -> tuple[str, bytes]:
    """What messages call a file, and its bytes. A lone hyphen stands for standard input."""
    name = name_of(path)
    return name, read_whole(sys.stdin.buffer, name) if path == "-" else read_bytes(path)


def name_of(path: StrPath) -> str:
    return "standard input" if path == "-" else str(Path(path))


def table_error(name: str, line: int, message: str, hint: str = "") -> TableError:
    return TableError(Problem(message, Place(name, line), hint))


def refuse_sparse(name: str, rows: int, columns: int, stated: int, hint: str) -> None:
    """Where a format may leave cells out, a small file can stand for a table that no machine could hold."""
    if rows * columns - stated > MOST_UNSTATED:
        size = f"{counted(rows, 'row')} and {counted(columns, 'column')}"
        raise table_error(name, 0, f"spans {size}, with more than the limit of {MOST_UNSTATED:,} empty cells", hint)


@dataclass
class Table:
    name: str
    frame: pl.DataFrame
    reading: Reading = field(default_factory=Reading)
    lines: Array | None = None
    """For a file, the line on which each row starts."""
    delimiter: str = ","
    notes: list[str] = field(default_factory=list)
    """What was assumed in reading it."""
    survey: Survey = field(default_factory=Survey)
    start: int = 0
    """For a batch, how many rows come before it."""
    percentages: set[str] = field(default_factory=set)
    """The columns of a workbook that hold 0.12 and show 12%. Their cells are given as shown."""
    may_hide_percentages: bool = False
    """Whether it is a workbook whose number formats could not be read."""
    decimal_marks: set[str] | None = field(default=None, init=False)
    """Those that its first rows show, once they have been looked for."""

    def __len__(self) -> int:
        return self.frame.height

    @cached_property
    def headings(self) -> Lexicon[str]:
        return Lexicon((heading, heading) for heading in self.frame.columns)

    @cached_property
    def text_headings(self) -> set[str]:
        """The columns to read as categories, whatever they look like."""
        return set(map(self.heading, self.reading.text))

    def heading(self, name: str) -> str:
        """The table's own spelling of a column's name."""
        try:
            return self.headings.find(name, "there is no column")
        except SlipError as slip:
            raise TableError(slip.at(Place(self.name))) from None

    def note(self, text: str) -> None:
        if text not in self.notes:
            self.notes.append(text)

    def line(self, row: int) -> int | None:
        return None if self.lines is None else int(self.lines[row])

    def problem(self, row: int, message: str, hint: str = "") -> Problem:
        return self._problem(Marked(self.start + row, self.line(row), 1), message, hint)

    def _problem(self, rows: Marked, message: str, hint: str) -> Problem:
        if rows.line is None:
            return Problem(f"row {rows.row + 1}: {message}", Place(self.name), hint)
        return Problem(message, Place(self.name, rows.line), hint)

    def error(self, rows: Array | pl.Series | Marked, message: str, hint: str = "") -> TableError:
        """A mistake in the rows marked, placed at the first of them."""
        marked = rows if isinstance(rows, Marked) else self._marked(rows, None, False)
        assert marked is not None
        more = f" (and {counted(marked.count - 1, 'more row')})" if marked.count > 1 else ""
        return TableError(self._problem(marked, message + more, hint))

    def marked(
        self, key: Hashable, rows: Array | pl.Series, cells: pl.Series | None = None, sort: bool = False
    ) -> Marked | None:
        """These rows and their like in any other batches, if there are any. `sort` counts them by their cells."""
        return self.survey.pool(key, self._marked(rows, cells, sort))

    def _marked(self, rows: Array | pl.Series, cells: pl.Series | None, sort: bool) -> Marked | None:
        if not rows.any():
            return None
        places = np.flatnonzero(is_true(rows).to_numpy() if isinstance(rows, pl.Series) else rows)
        first = int(places[0])
        alike = Counter(cells.gather(places).to_list() if sort and cells is not None else ())
        return Marked(self.start + first, self.line(first), len(places), None if cells is None else cells[first], alike)

    def texts(self, heading: str, blanks: tuple[str, ...] = USUAL_BLANKS) -> pl.Series:
        """A column as text without stray spaces, null where it is missing."""
        texts = self.frame[heading].cast(pl.String).str.strip_chars()
        if self.frame[heading].dtype.is_float():
            texts = texts.str.strip_suffix(".0")
        markers = {*BLANKS, *blanks, *(word.strip().lower() for word in self.reading.missing)}
        short = texts.filter(texts.str.len_bytes() <= max(len(marker.encode()) for marker in markers)).unique()
        found = sorted(word for word in short if word.lower() in markers)
        if words := self.survey.pool(("blanks", heading, blanks), set(found) - {""}):
            self.note(f"Read {', '.join(sorted(words))} as missing.")
        return texts.replace(found, [None] * len(found)) if found else texts
