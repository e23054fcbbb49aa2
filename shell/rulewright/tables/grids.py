"""A spreadsheet cell by cell, for sheets that are not one table of cases."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple
from xml.etree.ElementTree import Element, ParseError, fromstring

from xlsxwriter.utility import xl_cell_to_rowcol, xl_col_to_name

from rulewright.errors import Place, Problem
from rulewright.files import StrPath, decode, read_bytes
from rulewright.tables.delimited import parse_cells
from rulewright.tables.reading import Reading
from rulewright.tables.workbooks import SIGNATURES, opened

if TYPE_CHECKING:
    from fastexcel import ExcelSheet

LARGEST_FILE = 32 << 20

_MOMENT = re.compile(r"\d{4}-\d\d-\d\d \d\d:\d\d:\d\d.*")


class Spot(NamedTuple):
    """One cell."""

    text: str = ""
    is_number: bool = False
    """Whether the workbook holds it as a number, so that its point is a decimal point."""
    fault: str = ""


@dataclass
class Grid:
    file: str
    title: str | None
    """The name of the worksheet, if there is one."""
    rows: dict[int, dict[int, Spot]]
    """The cells that hold something, by row and column. Both count from 0."""
    delimiter: str = ","
    widths: dict[int, int] = field(default_factory=dict)
    """In a delimited file, how many cells each row has."""
    merged: list[tuple[range, range]] = field(default_factory=list)

    def problem(self, row: int, column: int | None, message: str, hint: str = "") -> Problem:
        where = f"row {row + 1}" + ("" if column is None else f", column {xl_col_to_name(column)}")
        return Problem(f"{where}: {message}", Place(f"{self.file}[{self.title}]" if self.title else self.file), hint)


def read_grids(path: StrPath, reading: Reading) -> list[Grid]:
    """Each visible worksheet of a workbook, or the one grid of a delimited file."""
    name, data = str(path), read_bytes(path, LARGEST_FILE)
    if not data.startswith(SIGNATURES):
        records, delimiter = parse_cells(decode(data, name, reading.encoding), name, reading)
        widths = dict(enumerate(map(len, records)))
        return [Grid(name, None, _filled([dict(enumerate(cells)) for cells in records]), delimiter, widths)]
    grids = []
    with opened(data, name) as book:
        for title in book.reader.sheet_names:
            if (texts := book.sheet(title).texts).visible == "visible":
                grids.append(Grid(name, title, _texts(texts)))
                if worksheet := book.package.worksheet(title):
                    _refine(grids[-1], fromstring(worksheet), book.package.percent_styles)
    return grids


def _filled(rows: list[dict[int, str]]) -> dict[int, dict[int, Spot]]:
    spots = ({at: Spot(text.strip()) for at, text in cells.items() if text and text.strip()} for cells in rows)
    return {at: cells for at, cells in enumerate(spots) if cells}


def _texts(sheet: ExcelSheet) -> dict[int, dict[int, Spot]]:
    places = [column.absolute_index for column in sheet.selected_columns]
    return _filled([dict(zip(places, cells, strict=True)) for cells in sheet.to_polars().iter_rows()])


def _place(reference: str) -> tuple[int, int]:
    if not re.fullmatch(r"[A-Z]{1,3}[1-9][0-9]{0,6}", reference):
        raise ParseError(reference)
    row, column = xl_cell_to_rowcol(reference)
    return row, column


def _refine(grid: Grid, worksheet: Element, percent_styles: set[str]) -> None:
    """Adds what the reading library leaves out: every digit of a number, errors, and merged cells."""
    for cell in worksheet.iterfind("{*}sheetData/*/{*}c[@r]"):
        row, column = _place(cell.attrib["r"])
        value, kind = cell.findtext("{*}v"), cell.get("t", "n")
        shown = grid.rows.get(row, {}).get(column, Spot()).text
        if kind == "e":
            spot = Spot("?", fault=f"this cell holds the error {value}")
        elif not value and kind != "str" and cell.find("{*}f") is not None:
            spot = Spot("?", fault="this cell holds a formula that was never worked out")
        elif kind == "n" and value and re.fullmatch(r"-?[\d.]+([eE][-+]?\d+)?", value) and not _MOMENT.match(shown):
            is_percent = cell.get("s") in percent_styles
            spot = Spot(f"{float(value) * 100:.15g}%" if is_percent else f"{float(value):.15g}", True)
        else:
            continue
        grid.rows.setdefault(row, {})[column] = spot
    for area in worksheet.iterfind("{*}mergeCells/*"):
        first, _, last = area.get("ref", "").partition(":")
        (top, left), (bottom, right) = _place(first), _place(last or first)
        grid.merged.append((range(top, bottom + 1), range(left, right + 1)))
