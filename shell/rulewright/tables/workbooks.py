"""Reads one sheet of an Excel or OpenDocument workbook. A row's line is its number in the sheet."""

from __future__ import annotations

import logging
import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from decimal import Decimal
from itertools import islice
from lzma import LZMAError
from typing import TYPE_CHECKING, NamedTuple
from xml.etree.ElementTree import ParseError

import numpy as np
import polars as pl

from rulewright.errors import SlipError, listing
from rulewright.language.spelling import Lexicon
from rulewright.tables.layout import SAMPLE_ROWS, Record, column_name, find_header, tidied
from rulewright.tables.packages import Package
from rulewright.tables.reading import Reading
from rulewright.tables.series import narrowed
from rulewright.tables.table import Table, table_error

if TYPE_CHECKING:
    from fastexcel import ExcelReader, ExcelSheet

SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_HAZARDS = {
    rb't="e"': "cells with errors such as #DIV/0!, which are read as missing",
    rb"(?:</f>|<f [^>]*/>)(?:<v ?/>|<v></v>)?</c>": "formulas that were never worked out, which are read as missing",
    rb'<row [^>]*hidden="(?:1|true)"': "hidden rows, which are read like any other",
}
_MERGED_TO_ROW = re.compile(rb'<mergeCell ref="\w+:[A-Z]+(\d{1,9})"')
_DAMAGE = (
    zipfile.BadZipFile,
    zlib.error,
    LZMAError,
    ParseError,
    EOFError,
    OSError,
    LookupError,
    RuntimeError,
    ValueError,
)
"""What zipfile and ElementTree raise for it."""

# With no handler, Python would print their remarks, such as that an empty column has no type.
for _library in ("fastexcel", "calamine"):
    logging.getLogger(_library).addHandler(logging.NullHandler())


class Sheet(NamedTuple):
    name: str
    """What messages call it."""
    texts: ExcelSheet
    cells: pl.DataFrame
    """As `Package.cells`."""


class Workbook(NamedTuple):
    name: str
    reader: ExcelReader
    package: Package

    def sheet(self, title: str) -> Sheet:
        name = f"{self.name}[{title}]" if len(self.reader.sheet_names) > 1 else self.name
        cells = self.package.cells(title, name)
        return Sheet(name, self.reader.load_sheet(title, header_row=None, skip_rows=0, dtypes="string"), cells)


@contextmanager
def opened(data: bytes, name: str) -> Iterator[Workbook]:
    """Damage that shows only while it is read is reported too."""
    import fastexcel

    try:
        package = Package(data, name)
        yield Workbook(name, fastexcel.read_excel(data), package)
    except (fastexcel.FastExcelError, *_DAMAGE):
        hint = "if it has a password or is damaged, save a copy as .xlsx or CSV"
        raise table_error(name, 0, "cannot be read as a workbook", hint) from None


def parse_workbook(data: bytes, name: str, reading: Reading) -> Table:
    with opened(data, name) as book:
        if reading.sheet is not None:
            return _read(book, _chosen(book, str(reading.sheet)), reading, [])
        sheet = _first_of_size(book)
        others = [title for title in book.reader.sheet_names if title != sheet.texts.name]
        notes = [f"Read the sheet {sheet.texts.name}, and not {listing(others)} (--sheet)."] if others else []
        return _read(book, sheet, reading, notes)


def _first_of_size(book: Workbook) -> Sheet:
    """A sheet that is tiny beside another is a cover, or holds notes."""
    titles = book.reader.sheet_names
    sheets = list(map(book.sheet, [title for title in titles if title not in book.package.hidden] or titles))
    sizes = [sheet.texts.height * sheet.texts.width * (sheet.texts.visible == "visible") for sheet in sheets]
    if not sheets:
        raise table_error(book.name, 0, "has no sheets")
    return next(sheet for sheet, size in zip(sheets, sizes, strict=True) if 10 * size >= max(sizes))


def _chosen(book: Workbook, word: str) -> Sheet:
    titles = book.reader.sheet_names
    numbered = {str(number): title for number, title in enumerate(titles, 1)}
    if word not in titles and word in numbered:
        return book.sheet(numbered[word])
    try:
        return book.sheet(Lexicon((title, title) for title in titles).find(word, "there is no sheet"))
    except SlipError as slip:
        raise table_error(book.name, 0, slip.message, slip.hint) from None


def _read(book: Workbook, sheet: Sheet, reading: Reading, notes: list[str]) -> Table:
    # Empty columns to the side would make every row look as sparse as a title.
    grid = pl.DataFrame([column for column in sheet.texts.to_polars() if column.null_count() < len(column)])

    def records() -> Iterator[Record]:
        return ((line, [cell or "" for cell in cells]) for line, cells in enumerate(grid.iter_rows(), 1))

    sample = list(islice((record for record in records() if any(map(str.strip, record[1]))), SAMPLE_ROWS))
    line, headings = find_header(sample, records(), sheet.name, reading.header_row, notes)
    end = len(grid)
    if reading.skip_footer:
        filled = grid.select(pl.any_horizontal(pl.all().str.strip_chars() != "")).to_series().arg_true()
        end = max(line, filled[-reading.skip_footer] if reading.skip_footer <= len(filled) else 0)
    notes += (f"The sheet has {what}." for what in _hazards(book.package.worksheet(sheet.texts.name), line))
    table = tidied(
        Table(sheet.name, grid[line:end], reading, np.arange(line + 1, end + 1), notes=notes), headings, line
    )
    if len(table):
        _restore_types(table, book, sheet, {key: column_name(headings, at) for at, key in enumerate(grid.columns)})
    return table


def _hazards(worksheet: bytes, header_line: int) -> Iterator[str]:
    """What the library passes over without a word."""
    yield from (what for pattern, what in _HAZARDS.items() if re.search(pattern, worksheet))
    if any(int(row) >= header_line for row in _MERGED_TO_ROW.findall(worksheet)):
        yield "merged cells, of which only the first holds the value"


def _restore_types(table: Table, book: Workbook, sheet: Sheet, headings: dict[str, str]) -> None:
    """Text has lost digits, and could be taken for another decimal mark, so typed cells are read again as such.

    `headings` has the table's name for each of the library's.
    """
    assert table.lines is not None
    rows, columns = table.lines - 1, table.frame.to_dict()
    first, count = int(rows[0]), int(rows[-1] - rows[0]) + 1
    title = sheet.texts.name
    typed = book.reader.load_sheet(title, header_row=None, skip_rows=first, n_rows=count, schema_sample_rows=None)
    percent_rows = _percent_rows(sheet.cells, book.package.percent_styles)
    for about, cells in zip(typed.selected_columns, typed.to_polars()[rows - first], strict=True):
        if (heading := headings.get(about.name, "")) not in columns:
            continue
        if _is_faithful(table, heading, cells):
            columns[heading] = _plainest(cells)
        if (is_percent := np.isin(rows, percent_rows.get(about.absolute_index, []))).any():
            columns[heading] = _with_percentages(columns[heading], is_percent, table.reading.missing)
            table.percentages.add(heading)
    table.frame, table.may_hide_percentages = pl.DataFrame(columns), book.package.may_hide_percentages


def _is_faithful(table: Table, heading: str, typed: pl.Series) -> bool:
    """The library would also take None for a blank, and true for 1."""
    if typed.dtype not in (pl.Float64, pl.Datetime):
        return False
    texts = table.texts(heading)
    return typed.null_count() == texts.null_count() and not texts.is_in(["true", "false"]).any()


def _plainest(column: pl.Series) -> pl.Series:
    if column.dtype == pl.Float64:
        return narrowed(column)
    return column.dt.date() if (column == column.dt.truncate("1d")).all() else column


def _percent_rows(cells: pl.DataFrame, styles: set[str]) -> dict[int, list[int]]:
    """For each column, the rows whose numbers are shown as percentages."""
    if not styles:
        return {}
    tag = pl.col("tag")
    is_shown = tag.str.extract(r"""\ss=["'](\d+)""").is_in(styles) & ~tag.str.contains(r"""\st=["'][^n]""")
    return dict(cells.filter(is_shown).group_by("column").agg("row").iter_rows())


def _with_percentages(cells: pl.Series, is_percent: np.ndarray, missing: tuple[str, ...]) -> pl.Series:
    """As the sheet shows them, and as they are saved in CSV, but with every digit that Excel keeps.

    A number that stands for a missing value is left as it is, to be recognised.
    """
    numbers = cells.cast(pl.Float64, strict=False).set(pl.Series(~is_percent), None)
    shown = {number: f"{Decimal(f'{number:.15g}').scaleb(2):f}%" for number in numbers.drop_nulls().unique()}
    shown |= {number: held for number in shown if (held := f"{number:.15g}") in map(str.strip, missing)}
    return numbers.replace_strict(shown, default=None, return_dtype=pl.String).fill_null(cells.cast(pl.String))
