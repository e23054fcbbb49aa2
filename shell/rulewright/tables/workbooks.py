"""Reads one sheet of an Excel or OpenDocument workbook. A row's line is its number in the sheet."""

from __future__ import annotations

import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from typing import TYPE_CHECKING
from xml.etree.ElementTree import ParseError

import numpy as np
import polars as pl

from rulewright.errors import SlipError, listing
from rulewright.language.spelling import Lexicon
from rulewright.tables.layout import SAMPLE_ROWS, Record, find_header, tidied
from rulewright.tables.reading import Reading
from rulewright.tables.series import narrowed
from rulewright.tables.table import Table, table_error

if TYPE_CHECKING:
    from fastexcel import ExcelReader

SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
LARGEST_UNPACKED = 4 << 30
_HAZARDS = {
    rb'<c [^>]*t="e"': "cells with errors such as #DIV/0!, which are read as missing",
    rb"(</f>|<f [^>]*/>)(<v ?/>|<v></v>)?</c>": "formulas that were never worked out, which are read as missing",
    rb"<mergeCell ": "merged cells, of which only the first holds the value",
    rb'<row [^>]*hidden="(1|true)"': "hidden rows, which are read like any other",
}


def parse_workbook(data: bytes, name: str, reading: Reading) -> Table:
    with opened(data, name) as (book, notes):
        sheet = _sheet(book, name, reading.sheet, notes)
        return _read(book, sheet, f"{name}[{sheet}]" if len(book.sheet_names) > 1 else name, reading, notes)


@contextmanager
def opened(data: bytes, name: str) -> Iterator[tuple[ExcelReader, list[str]]]:
    """The workbook and notes on its hazards. Damage that shows while it is read is reported too."""
    import fastexcel

    try:
        notes = _hazards(data, name)
        yield fastexcel.read_excel(data), notes
    except (fastexcel.FastExcelError, zipfile.BadZipFile, zlib.error, ParseError, NotImplementedError, RuntimeError):
        hint = "if it has a password or is damaged, save a copy as .xlsx or CSV"
        raise table_error(name, 0, "cannot be read as a workbook", hint) from None


def _hazards(data: bytes, name: str) -> list[str]:
    """Notes on what the reading library passes over without a word."""
    if not data.startswith(b"PK"):
        return []
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        if sum(part.file_size for part in archive.infolist()) > LARGEST_UNPACKED:
            raise table_error(name, 0, f"unpacks to more than the limit of {LARGEST_UNPACKED >> 30} GB")
        sheets = (archive.read(part) for part in archive.namelist() if part.startswith("xl/worksheets/"))
        found = [what for sheet in sheets for pattern, what in _HAZARDS.items() if re.search(pattern, sheet)]
    return [f"The workbook has {what}." for what in dict.fromkeys(found)]


def _sheet(book: ExcelReader, name: str, chosen: str | int | None, notes: list[str]) -> str:
    names = book.sheet_names
    if chosen is None:
        sheets = (book.load_sheet(each, header_row=None, dtypes="string") for each in names)
        sizes = [sheet.height * sheet.width * (sheet.visible == "visible") for sheet in sheets]
        # A sheet that is tiny beside another is a cover, or holds notes.
        first = next(each for each, size in zip(names, sizes, strict=True) if 10 * size >= max(sizes))
        if len(names) > 1:
            notes.append(f"Read the sheet {first}, and not {listing(n for n in names if n != first)} (--sheet).")
        return first
    word = str(chosen)
    if word not in names and word.isdecimal() and 1 <= int(word) <= len(names):
        return names[int(word) - 1]
    try:
        return Lexicon((each, each) for each in names).find(word, "there is no sheet")
    except SlipError as slip:
        raise table_error(name, 0, slip.message, slip.hint) from None


def _read(book: ExcelReader, sheet: str, name: str, reading: Reading, notes: list[str]) -> Table:
    grid = book.load_sheet(sheet, header_row=None, skip_rows=0, dtypes="string").to_polars()
    # Empty columns to the side would make every row look as sparse as a title.
    grid = grid.select(column.name for column in grid if column.null_count() < len(column))

    def records() -> Iterator[Record]:
        return ((line, [cell or "" for cell in cells]) for line, cells in enumerate(grid.iter_rows(), 1))

    sample = list(islice((record for record in records() if any(map(str.strip, record[1]))), SAMPLE_ROWS))
    line, headings = find_header(sample, records(), name, reading.header_row, notes)
    end = len(grid)
    if reading.skip_footer:
        filled = grid.select(pl.any_horizontal(pl.all().str.strip_chars() != "")).to_series().arg_true()
        end = max(line, filled[-reading.skip_footer] if reading.skip_footer <= len(filled) else 0)
    table = Table(name, grid[line:end], reading, np.arange(line + 1, end + 1), notes=notes)
    places = dict(zip(grid.columns, headings, strict=True))
    tidied(table, headings, line)
    if len(table) and table.lines is not None:
        # Text has lost digits, and could be taken for another decimal mark, so typed cells are read again as such.
        typed = book.load_sheet(sheet, header_row=None, skip_rows=line, n_rows=end - line, schema_sample_rows=None)
        for at, column in enumerate(typed.to_polars().select(grid.columns)[table.lines - line - 1]):
            heading = " ".join(places[column.name].split()) or f"column {at + 1}"
            if heading in table.frame.columns and column.dtype in (pl.Float64, pl.Datetime):
                # The library would also take None for a blank, and true for 1.
                texts = table.texts(heading)
                if column.null_count() == texts.null_count() and not texts.is_in(["true", "false"]).any():
                    table.frame = table.frame.with_columns(_plainest(column).alias(heading))
    return table


def _plainest(column: pl.Series) -> pl.Series:
    if column.dtype == pl.Float64:
        return narrowed(column)
    return column.dt.date() if (column == column.dt.truncate("1d")).all() else column
