"""Writes decision tables as an Excel workbook, a worksheet each, or as one CSV file."""

from __future__ import annotations

import csv
import datetime
import io
import re
from collections.abc import Sequence
from itertools import count
from typing import Any

from rulewright.authoring.sheets.annotated import Annotated
from rulewright.authoring.sheets.layout import Column, Line, Role, columns_of, guarded, lines_of
from rulewright.errors import TableError
from rulewright.knowledge.program import Program
from rulewright.language.printer import screen_width

_LISTS = "declared values"
_SPARE_ROWS = 500
_LONGEST_TITLE = 31
_SHADES = {Role.IF: "#DDEBF7", Role.THEN: "#E2EFDA", Role.CF: "#E2EFDA", Role.WEIGHT: "#E2EFDA"}
_STYLES: dict[str, dict[str, object]] = {
    "title": {"bold": True, "font_size": 13},
    "comment": {"italic": True, "font_color": "#595959"},
    "rule": {"valign": "top", "text_wrap": True},
}


def csv_bytes(program: Program, tables: Sequence[Annotated]) -> bytes:
    """With a byte-order mark, without which Excel does not take it for UTF-8."""
    rows: list[list[str]] = []
    for annotated in tables:
        columns = columns_of(program, annotated.table)
        rows += [[]] * bool(rows)
        for kind, cells in lines_of(annotated, columns):
            pairs = zip(columns, cells, strict=False)
            rows.append([text if kind == "rule" and column.is_safe(text) else guarded(text) for column, text in pairs])
    width, stream = max(map(len, rows)), io.StringIO()
    csv.writer(stream).writerows(cells + [""] * (width - len(cells)) for cells in rows)
    return stream.getvalue().encode("utf-8-sig")


def workbook_bytes(program: Program, tables: Sequence[Annotated]) -> bytes:
    """Every cell is text, empty ones too, so that Excel neither runs nor retypes what is there or is typed."""
    from xlsxwriter import Workbook

    stream = io.BytesIO()
    with Workbook(stream, {"in_memory": True}) as book:
        book.set_properties({"created": datetime.datetime(2000, 1, 1)})  # The same tables give the same bytes.
        sheets = [book.add_worksheet(title) for title in _titles(tables)]
        lists, places = book.add_worksheet(_LISTS), count()
        lists.hide()
        for sheet, annotated in zip(sheets, tables, strict=True):
            columns = columns_of(program, annotated.table)
            lines = list(lines_of(annotated, columns))
            first = _fill(book, sheet, columns, lines)
            for at, column in enumerate(columns):
                if column.cells and (choices := column.cells.choices()):
                    validation = _drop_down(lists, next(places), choices)
                    sheet.data_validation(first, at, len(lines) + _SPARE_ROWS, at, validation)
    return stream.getvalue()


def _titles(tables: Sequence[Annotated]) -> list[str]:
    """Excel is strict about the names of worksheets, so a table's true name is in its first cell."""
    titles, taken = [], {_LISTS, "history"}
    for at, annotated in enumerate(tables, 1):
        title = re.sub(r"[^\w -]", "_", annotated.table.name.text)[:_LONGEST_TITLE]
        titles.append(f"{title[:24]} ({at})" if title.lower() in taken else title)
        taken.add(title.lower())
    return titles


def _as_text(text: str) -> str:
    return guarded(text) if text.startswith("'") else text


def _fill(book: Any, sheet: Any, columns: list[Column], lines: list[Line]) -> int:
    """Gives the first row under the headings."""
    styles = {kind: book.add_format({"num_format": "@", **style}) for kind, style in _STYLES.items()}
    for at in range(len(columns)):
        widest = max(screen_width(cells[at]) for kind, cells in lines if kind in ("headings", "rule"))
        least = screen_width(lines[0].cells[0]) * 1.25 if at == 0 else 10 if columns[at].name else 24
        sheet.set_column(at, at, min(max(widest + 3, least), 50), styles["rule"])
    for row, (kind, cells) in enumerate(lines):
        for at, text in enumerate(cells):
            style = styles.get("comment" if kind == "title" and at else kind)
            shade = {"num_format": "@", "bold": True, "bottom": 1, "bg_color": _SHADES.get(columns[at].role, "#EDEDED")}
            if text and sheet.write_string(row, at, _as_text(text), style or book.add_format(shade)):
                raise TableError(f"row {row + 1} of {lines[0].cells[0]} is more than Excel can hold; write CSV")
    first = 1 + next(row for row, line in enumerate(lines) if line.kind == "headings")
    sheet.freeze_panes(first, 0)
    sheet.ignore_errors({"number_stored_as_text": "A1:XFD1048576"})
    return first


def _drop_down(lists: Any, place: int, choices: list[str]) -> dict[str, object]:
    """It only offers values, since a cell may also hold several, or a comparison."""
    from xlsxwriter.utility import xl_range_abs

    for row, text in enumerate(choices):
        lists.write_string(row, place, _as_text(text))
    source = f"='{_LISTS}'!{xl_range_abs(0, place, len(choices) - 1, place)}"
    return {"validate": "list", "source": source, "show_error": False}
