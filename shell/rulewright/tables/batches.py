"""Cuts a file into batches of rows, each small enough for memory, and each readable without the others."""

from __future__ import annotations

import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple, Protocol

import numpy as np
import polars as pl

from rulewright.errors import TableError
from rulewright.files import read_text, reading
from rulewright.tables import formats
from rulewright.tables.delimited import OPENING, Block, Layout
from rulewright.tables.json_rows import JsonBlock, parse_json, whole_objects
from rulewright.tables.parquet import Stretch
from rulewright.tables.reading import Reading
from rulewright.tables.splitting import LONGEST_ROW, filled_records, whole_rows
from rulewright.tables.survey import Survey
from rulewright.tables.table import Table, table_error

_SAMPLE_ROWS = 256


class Batch(Protocol):
    def read(self, survey: Survey) -> Table: ...


class Size(NamedTuple):
    """A batch holds about this many cells or bytes of text, whichever comes first."""

    cells: int
    text: int
    added: int = 0
    """How many cells the results add to each row."""
    most_rows: int = sys.maxsize

    def rows(self, width: int) -> int:
        return max(1, min(self.most_rows, self.cells // max(1, width + self.added)))


class Source(NamedTuple):
    """A file that has been opened."""

    none: Batch
    """Its columns, with no rows."""
    batches: Callable[[], Iterator[tuple[Batch, float]]]
    """At least one, each with the share of the file that it ends at."""


def open_source(path: Path, name: str, how: Reading, size: Size | None) -> Source:
    """A format that cannot be cut as it is read is held in memory. With no size, there is one batch."""
    if size and how.sheet is None and path.suffix.lower() != ".names":
        with reading(path) as stream:
            start = stream.read(OPENING)
        if formats.is_parquet(start, path):
            return _parquet(Stretch.whole(path, name, how), size)
        if formats.is_text(start) and (source := _text(path, name, how, size)):
            return source
    table = formats.read_file(path, how, name)
    rows = size.rows(table.frame.width) if size else sys.maxsize
    return _counted(partial(_Held.of, table), len(table), rows)


def _counted(cut: Callable[[int, int], Batch], total: int, rows: int) -> Source:
    def batches() -> Iterator[tuple[Batch, float]]:
        for start in range(0, total or 1, rows):
            yield cut(start, min(rows, total - start)), min(1, (start + rows) / (total or 1))

    return Source(cut(0, 0), batches)


@dataclass(frozen=True)
class _Held:
    table: Table

    @classmethod
    def of(cls, table: Table, start: int, rows: int) -> _Held:
        lines = None if table.lines is None else table.lines[start : start + rows]
        return cls(replace(table, frame=table.frame.slice(start, rows), lines=lines, start=start))

    def read(self, survey: Survey) -> Table:
        return replace(self.table, notes=list(self.table.notes), survey=survey)


def _parquet(whole: Stretch, size: Size) -> Source:
    def cut(start: int, rows: int) -> Stretch:
        return replace(whole, start=start, rows=rows)

    columns = cut(0, 0).read(Survey()).frame
    rows, weights = size.rows(columns.width), [whole.file_size / (whole.rows or 1)]
    if pl.String in columns.dtypes and whole.rows > _SAMPLE_ROWS:
        # Texts that compress well are far larger in memory than in the file.
        starts = (0, (whole.rows - _SAMPLE_ROWS) // 2, whole.rows - _SAMPLE_ROWS)
        weights += (cut(start, _SAMPLE_ROWS).read(Survey()).frame.estimated_size() / _SAMPLE_ROWS for start in starts)
    # Typed cells need no second copy to be read, so they may take more room than text.
    return _counted(cut, whole.rows, max(1, min(rows, int(2 * size.text / max(weights)))))


def _text(path: Path, name: str, how: Reading, size: Size) -> Source | None:
    def opened() -> tuple[str, Iterator[str]]:
        pieces = read_text(path, name, how.encoding, max(1, size.text // 4))
        return _opening(pieces, how.header_row or 0), pieces

    def delimited() -> Iterator[tuple[Batch, float]]:
        opening, rest = opened()
        cutter = _Cutter(
            name, partial(whole_rows, delimiter=layout.delimiter), size.text, size.rows(len(layout.headings))
        )
        parts, done = cutter.parts(chain([layout.body(opening)], rest), layout.first_line), 0
        for block in _with_footer((Block(layout, *part) for part in parts), layout):
            done += len(block.data)
            yield block, min(1, done / length)

    def json_lines() -> Iterator[tuple[Batch, float]]:
        opening, rest = opened()
        # As Python objects, its rows take many times the room of their text.
        cutter, done = _Cutter(name, whole_objects, max(1, size.text // 4), size.rows(0)), 0
        for data, line in cutter.parts(chain([opening], rest), 1):
            done += len(data)
            yield JsonBlock(name, how, data.decode(), line), min(1, done / length)

    (opening, rest), length = opened(), path.stat().st_size or 1
    if parse := formats.text_parser(opening, path, how):
        is_lines = parse is parse_json and opening.lstrip().startswith("{") and not how.skip_footer
        is_lines = is_lines and whole_objects(opening.encode()) > 0
        return Source(JsonBlock(name, how, ""), json_lines) if is_lines else None
    try:
        layout = Layout.of(opening, name, how)
    except TableError:
        deque(rest, 0)  # If the file is not text at all, that is the cause to give.
        raise
    return Source(Block(layout, b"", layout.first_line), delimited)


def _opening(pieces: Iterator[str], header_row: int) -> str:
    """Enough to find the headings in, wherever they are said to be."""
    taken, lines, beyond = [], 0, 0
    for piece in pieces:
        taken.append(piece)
        beyond += len(piece) * (lines >= header_row)
        lines += piece.count("\n")
        if beyond > OPENING:
            break
    return "".join(taken)


class _Cutter(NamedTuple):
    """Each part has at most `length` bytes and `lines` lines, unless one row is longer."""

    name: str
    whole: Callable[[bytes], int]
    length: int
    lines: int

    def parts(self, pieces: Iterable[str], first_line: int) -> Iterator[tuple[bytes, int]]:
        """Whole rows, and the line on which they start."""
        line, held, reach = first_line, bytearray(), 0
        for piece in chain(pieces, [None]):
            held += (piece or "").encode()
            while len(held) > (reach or self.length) or (
                piece is None and not reach and held.count(b"\n") > self.lines
            ):
                ahead = bytes(held[: reach or self.length])
                ends = np.flatnonzero(np.frombuffer(ahead, np.uint8) == ord("\n"))
                if len(ends) > self.lines and not reach:
                    ahead = ahead[: ends[self.lines - 1] + 1]
                if stop := self.whole(ahead):
                    yield ahead[:stop], line
                    line, reach = line + int(np.searchsorted(ends, stop)), 0
                    del held[:stop]
                elif reach >= LONGEST_ROW:
                    message = f"this row runs on for more than the limit of {LONGEST_ROW >> 20} MB"
                    raise table_error(
                        self.name, line, message, "close any quote that it opens, and end it with a line break"
                    )
                else:
                    reach = min(2 * len(ahead), LONGEST_ROW)
        if held or line == first_line:
            yield bytes(held), line


def _with_footer(blocks: Iterator[Block], layout: Layout) -> Iterator[Block]:
    """The last blocks are joined, so that one of them holds all the rows to be left out."""
    footer = layout.reading.skip_footer
    if not footer:
        yield from blocks
        return
    held: deque[tuple[Block, int]] = deque()
    for block in blocks:
        filled = filled_records(block.data.decode(), layout.name, layout.delimiter)
        held.append((block, sum(1 for _ in islice(filled, footer))))
        while sum(rows for _, rows in held) - held[0][1] >= footer:
            yield held.popleft()[0]
    yield Block(layout, b"".join(block.data for block, _ in held), held[0][0].first_line, footer)
