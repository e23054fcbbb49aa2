"""Looks inside a zipped workbook for what the reading library passes over, and for what it could not survive."""

from __future__ import annotations

import io
import re
import zipfile
from functools import cached_property
from xml.etree.ElementTree import Element, fromstring

import polars as pl

from rulewright.tables.table import refuse_sparse, table_error

LARGEST_UNPACKED = 4 << 30
MOST_SWELLING = 200
"""Real workbooks unpack to between 5 and 50 times their size."""
_ALWAYS_UNPACKED = 64 << 20

_PERCENT_FORMATS = {"9": "0%", "10": "0.00%"}
_LITERALS = re.compile(r'"[^"]*"|[\\_*].')
"""What a number format only shows, or leaves room for."""
_TAG = r"<(?:\w+:)?(?:row|c)\b[^>]*>(?:\s*<(?:\w+:)?v>[0-9]+)?"


class Package:
    """The parts of a workbook. One in Excel's old format has none, and only an .xlsx file has worksheets."""

    def __init__(self, data: bytes, name: str) -> None:
        self._name, self._most = name, min(LARGEST_UNPACKED, max(_ALWAYS_UNPACKED, MOST_SWELLING * len(data)))
        self._archive = zipfile.ZipFile(io.BytesIO(data)) if data.startswith(b"PK") else None
        if self._archive:
            self._refuse_bomb(self._archive)

    def _refuse_bomb(self, archive: zipfile.ZipFile) -> None:
        """The library makes room for whatever a workbook claims to hold, and ends the process if there is none."""
        self._refuse_above_limit(sum(part.file_size for part in archive.infolist()))
        self._refuse_above_limit(_with_repeats(self._part("/content.xml")))
        for count in re.findall(rb"""uniqueCount\s*=\s*["']\+?([0-9]+)""", self._part("sharedStrings.xml")):
            self._refuse_above_limit(int(count))

    def _refuse_above_limit(self, size: int) -> None:
        if size > self._most:
            message = f"unpacks to more than the limit of {self._most >> 20:,} MB for a workbook of its size"
            raise table_error(self._name, 0, message, "save the sheet as CSV")

    def _part(self, path: str) -> bytes:
        path = path[1:] if path.startswith("/") else f"xl/{path}"
        if not (self._archive and path in self._archive.NameToInfo):
            return b""
        with self._archive.open(path) as stream:
            # Asked for all of it, zipfile would unpack a part that understates its size before it noticed.
            return stream.read(self._archive.getinfo(path).file_size)

    def _tree(self, path: str) -> Element:
        return fromstring(self._part(path) or "<absent/>")

    @cached_property
    def _paths(self) -> dict[str, str]:
        targets = {link.get("Id"): link.get("Target", "") for link in self._tree("_rels/workbook.xml.rels")}
        sheets = self._tree("workbook.xml").iterfind("{*}sheets/*")
        return {
            sheet.get("name", ""): targets.get(link, "")
            for sheet in sheets
            for key, link in sheet.items()
            if key.endswith("}id")
        }

    @cached_property
    def hidden(self) -> set[str]:
        """The titles of the sheets that are."""
        sheets = self._tree("workbook.xml").iterfind("{*}sheets/*")
        return {sheet.get("name", "") for sheet in sheets if sheet.get("state", "visible") != "visible"}

    def worksheet(self, title: str) -> bytes:
        """Its XML, or nothing."""
        return self._part(self._paths.get(title, ""))

    @cached_property
    def percent_styles(self) -> set[str]:
        """The styles that show 0.12 as 12%."""
        styles = self._tree("styles.xml")
        own = {each.get("numFmtId", ""): each.get("formatCode", "") for each in styles.iterfind("{*}numFmts/*")}
        codes = _PERCENT_FORMATS | own
        formats = (codes.get(style.get("numFmtId", ""), "") for style in styles.iterfind("{*}cellXfs/*"))
        return {str(at) for at, code in enumerate(formats) if "%" in _LITERALS.sub("", code)}

    @property
    def may_hide_percentages(self) -> bool:
        """Styles are read only from .xlsx files. An OpenDocument file at least tells whether it has any such cell."""
        if content := self._part("/content.xml"):
            return b'value-type="percentage"' in content
        return not self._paths

    def cells(self, title: str, name: str) -> pl.DataFrame:
        """The `row`, `column` and opening `tag` of each cell that holds something. Both count from 0.

        The library lays out the whole rectangle that holds them, with a copy of its text in each. So a sheet for
        which that is too large is refused here.
        """
        tags = pl.Series("tag", [self.worksheet(title).decode(errors="replace")]).str.extract_all(_TAG)[0]
        cells = _placed(tags.alias("tag"))
        if len(cells):
            rows, columns = cells.select(pl.col("row", "column").max() + 1).row(0)
            other = ", or name another sheet with --sheet" * (len(self._paths) > 1)
            refuse_sparse(name, rows, columns, len(cells), f"clear whatever lies far from the table{other}")
            if len(cells) * max(self._text_lengths, default=0) > self._most:
                places = cells["tag"].str.extract(r"""\st=["']s["'].*v>([0-9]{1,9})$""").drop_nulls().cast(pl.Int64)
                self._refuse_above_limit(int(pl.Series(self._text_lengths).gather(places, null_on_oob=True).sum()))
        return cells

    @cached_property
    def _text_lengths(self) -> list[int]:
        """Cells refer to their texts by number, so one long text may stand in any number of them."""
        return list(map(len, re.split(rb"<(?:\w+:)?si\b", self._part("sharedStrings.xml"))[1:]))


def _with_repeats(content: bytes) -> int:
    """The size of an OpenDocument file's filled cells, if those that are said to repeat were written out."""

    def times(xml: bytes) -> int:
        found = re.match(rb'[^>]*-repeated="([0-9]{1,18})"', xml)
        return int(found[1]) if found else 1

    return sum(
        times(row) * sum(times(cell) * len(cell) for cell in row.split(b"<table:table-cell") if b"value-type" in cell)
        for row in content.split(b"<table:table-row")
    )


def _placed(tags: pl.Series) -> pl.DataFrame:
    """A row or a cell that does not state its place follows the one before."""
    tag, letters = pl.col("tag"), pl.col("letters")
    places = tag.str.extract_groups(r"""\sr\s*=\s*["'](?<letters>[A-Za-z]*)(?<digits>[0-9]{1,12})""")
    frame = tags.to_frame().with_columns(places.struct.unnest(), is_row=tag.str.contains(r"^<(\w+:)?row"))
    columns = {own: _column_number(own[:8]) for own in frame["letters"].drop_nulls().unique()}
    is_row, position = pl.col("is_row").cast(pl.Int64), pl.int_range(pl.len())

    def counted_on(stated: pl.Expr, count: pl.Expr) -> pl.Expr:
        return count + (stated - count).forward_fill().fill_null(0) - 1

    stated_column = letters.replace_strict(columns, default=None, return_dtype=pl.Int64)
    return frame.with_columns(
        row=counted_on(pl.col("digits").cast(pl.Int64), is_row.cum_sum()),
        column=counted_on(pl.when("is_row").then(0).otherwise(stated_column), position),
    ).filter(~pl.col("is_row"), ~tag.str.ends_with("/>"))["row", "column", "tag"]


def _column_number(letters: str) -> int:
    return sum((ord(letter) - ord("A") + 1) * 26**place for place, letter in enumerate(reversed(letters.upper())))
