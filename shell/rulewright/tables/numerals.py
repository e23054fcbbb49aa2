"""Numbers as people write them: decimal commas, thousands marks, currency signs."""

from __future__ import annotations

from dataclasses import dataclass

import polars as pl

from rulewright.errors import listing
from rulewright.tables.table import Table

_UNIT = r"[$€£¥₹%]|\b(?:EUR|USD|GBP|CHF)\b"
_PLAIN = r"^[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?$"
_FULL_WIDTH = {chr(ord(mark) + 0xFEE0): mark for mark in "0123456789+-.,"}
_GROUPED_OR_NOT = r"^[-+]?[1-9][0-9]{0,2}\.[0-9]{3}$"


def _pattern(decimal: str, group: str) -> str:
    whole = rf"[0-9]+|[1-9][0-9]{{0,2}}([{group}][0-9]{{3}})+|[1-9][0-9]?([{group}][0-9]{{2}})+[{group}][0-9]{{3}}"
    return rf"^[-+]?(({whole})([{decimal}][0-9]*)?|[{decimal}][0-9]+)([eE][-+]?[0-9]+)?$"


_WITH = {"point": _pattern(".", ","), "comma": _pattern(",", ".")}


@dataclass(frozen=True)
class Numerals:
    """A column's cells with signs, units and spaces made regular, but not yet their decimal mark."""

    texts: pl.Series
    bare: pl.Series

    @classmethod
    def of(cls, texts: pl.Series) -> Numerals:
        if texts.str.contains(_PLAIN).all():
            return cls(texts, texts)
        bare = (
            texts.str.replace_many(_FULL_WIDTH)
            .str.replace_all(rf"\s*({_UNIT})\s*", "")
            .str.replace_all("[\u2212\u2013]", "-")
        )
        bare = bare.str.replace(r"^\((.*)\)$|^([^-]+)-$", "-${1}${2}").str.strip_prefix("'")
        spaced = bare.str.contains(r"^[-+]?[0-9]{1,3}([\s'\u2019][0-9]{3})+([.,][0-9]+)?$")
        return cls(texts, bare.str.replace_all(r"[\s'\u2019]", "").zip_with(spaced.fill_null(False), bare))

    def fit(self, decimal: str) -> pl.Series:
        return self.bare.str.contains(_WITH[decimal]).fill_null(False)

    @property
    def are_numbers(self) -> pl.Series:
        return self.fit("point") | self.fit("comma")

    def unit(self, table: Table, heading: str) -> str | None:
        if self.bare is self.texts:
            return None
        units = self.texts.str.extract(f"({_UNIT})")
        found: list[str] = units.drop_nulls().unique(maintain_order=True).to_list()
        if len(found) > 1:
            raise table.error(units == found[1], f"column {heading} mixes {listing(found)}", "convert it to one unit")
        if found == ["%"] and (bare := units.is_null() & self.texts.is_not_null()).any():
            raise table.error(bare, f"column {heading} has % in some cells but not this one", "write them all alike")
        return found[0] if found else None

    def canonical(self, table: Table, heading: str) -> pl.Series:
        """Each number with a decimal point and nothing else. Cells that are not numbers are null."""
        decimal = table.reading.decimal or self._decimal(table, heading)
        if decimal == "point":
            if self.bare.str.contains(",", literal=True).any():
                table.note(f"Read the commas in {heading} as thousands marks.")
            plain = self.bare.str.replace_all(",", "", literal=True)
        else:
            if self.bare.str.contains("[.,]").any():
                table.note("Read numbers as having a decimal comma.")
            plain = self.bare.str.replace_all(".", "", literal=True).str.replace(",", ".", literal=True)
        return plain.set(~self.fit(decimal), None)

    def _evidence(self) -> dict[str, pl.Series]:
        """The cells that can be read with only one of the two decimal marks."""
        point, comma = self.fit("point"), self.fit("comma")
        return {mark: cells for mark, cells in (("point", point & ~comma), ("comma", comma & ~point)) if cells.any()}

    def _decimal(self, table: Table, heading: str) -> str:
        evidence = self._evidence()
        if len(evidence) == 2:
            point, comma = (self.texts.filter(cells)[0] for cells in evidence.values())
            rarer = min(evidence.values(), key=lambda cells: cells.sum())
            raise table.error(
                rarer, f"column {heading} has both {point} and {comma}", "use one decimal mark throughout"
            )
        if evidence:
            return next(iter(evidence))
        doubtful = self.are_numbers & self.bare.str.contains("[.,]").fill_null(False)
        if not doubtful.any():
            return "point"
        marks: set[str] = set()
        for column in table.frame.head(2000).select(pl.selectors.string()):
            other = Numerals.of(column.str.strip_chars())
            if 2 * other.are_numbers.sum() > (other.texts != "").sum():
                marks.update(other._evidence())
        if len(marks) == 1:
            return marks.pop()
        if not marks and table.delimiter != ";" and not self.bare.str.contains(",", literal=True).any():
            return "point"
        example = self.bare.filter(doubtful)[0]
        readings = f"{example.replace(',', '').replace('.', '')} or {example.replace(',', '.')}"
        hint = "pass --decimal point or --decimal comma"
        raise table.error(doubtful, f'column {heading}: "{example}" could be {readings}', hint)


def plain_numbers(table: Table, heading: str, whole: bool) -> pl.Series | None:
    """The column as numbers, if nothing in it needs interpreting. This is the usual case, and quick."""
    column = table.frame[heading]
    if column.dtype.is_numeric():
        column = column.cast(pl.Float64) if column.dtype.is_decimal() else column
        return column.set(table.texts(heading).is_null(), None) if table.reading.missing else column
    if table.reading.missing or column.dtype != pl.String:
        return None
    numbers = column.cast(pl.Int64, strict=False)
    if numbers.null_count() == column.null_count():
        return numbers
    head = column.head(200)
    has_fraction = (head.str.contains(".", literal=True) & ~head.str.contains(_GROUPED_OR_NOT)).any()
    if whole or table.reading.decimal == "comma" or not has_fraction:
        return None
    numbers = column.cast(pl.Float64, strict=False)
    return numbers if numbers.null_count() == column.null_count() and numbers.is_finite().all() else None
