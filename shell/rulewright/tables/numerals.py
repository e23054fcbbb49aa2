"""Numbers as people write them: decimal commas, thousands marks, currency signs."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import polars as pl

from rulewright.errors import listing
from rulewright.tables.columns import Array
from rulewright.tables.series import is_true
from rulewright.tables.survey import Marked, in_order
from rulewright.tables.table import Table

_UNIT = r"[$€£¥₹%]|\b(?:EUR|USD|GBP|CHF)\b"
_PLAIN = r"^[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?$"
_FULL_WIDTH = {chr(ord(mark) + 0xFEE0): mark for mark in "0123456789+-.,"}
_OPENING_ROWS = 2000
"""How far down the other columns are searched for a sign of the decimal mark."""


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

    @cached_property
    def fits(self) -> dict[str, pl.Series]:
        """The cells that can be read with each decimal mark."""
        return {mark: is_true(self.bare.str.contains(pattern)) for mark, pattern in _WITH.items()}

    @property
    def are_numbers(self) -> pl.Series:
        return self.fits["point"] | self.fits["comma"]

    @property
    def _telling(self) -> dict[str, pl.Series]:
        """The cells that can be read with only one of the two decimal marks."""
        point, comma = self.fits.values()
        return {"point": point & ~comma, "comma": comma & ~point}

    @property
    def _need_unit(self) -> pl.Series:
        """Zero is the same in any."""
        return is_true(~self.texts.str.contains(r"^0([.,]0+)?$"))

    @property
    def are_percentages(self) -> pl.Series:
        return is_true(self.texts.str.contains("%", literal=True))

    @property
    def are_all_percentages(self) -> bool:
        return not (self._need_unit & ~self.are_percentages).any()

    def unit(self, table: Table, heading: str) -> tuple[str, Marked] | None:
        """The column's one sign, such as that of a currency, and the cells that have it."""
        is_plain = self.bare is self.texts
        units = self.texts.clear(len(self.texts)) if is_plain else self.texts.str.extract(f"({_UNIT})")
        own: list[str] = units.drop_nulls().unique(maintain_order=True).to_list()
        found = table.survey.pool(("units", heading), own, in_order)
        rows = [table.marked(("unit", heading, unit), units == unit, self.texts) for unit in found]
        bare = table.marked(("no unit", heading), units.is_null() & self._need_unit)
        table.survey.doubt(("percent", heading), "%" in found)
        if len(found) > 1 and rows[1]:
            raise table.error(rows[1], f"column {heading} mixes {listing(found)}", "convert it to one unit")
        if found == ["%"] and bare:
            raise table.error(bare, f"column {heading} has % in some cells but not this one", "write them all alike")
        return (found[0], rows[0]) if found and rows[0] else None

    def canonical(self, table: Table, heading: str) -> pl.Series:
        """Each number with a decimal point and nothing else. Cells that are not numbers are null."""
        marks = {mark for mark in ".," if self.bare.str.contains(mark, literal=True).any()}
        marks = table.survey.pool(("marks", heading), marks)
        stated = "point" if heading in table.percentages else table.reading.decimal
        decimal = stated or self._decimal(table, heading, marks)
        if decimal == "point":
            if "," in marks:
                table.note(f"Read the commas in {heading} as thousands marks.")
            plain = self.bare.str.replace_all(",", "", literal=True)
        else:
            if marks:
                table.note("Read numbers as having a decimal comma.")
            plain = self.bare.str.replace_all(".", "", literal=True).str.replace(",", ".", literal=True)
        return plain.set(~self.fits[decimal], None)

    def _decimal(self, table: Table, heading: str, marks: set[str]) -> str:
        point, comma = (table.marked((mark, heading), cells, self.texts) for mark, cells in self._telling.items())
        has_mark = is_true(self.bare.str.contains("[.,]"))
        doubtful = table.marked(("doubtful", heading), self.are_numbers & has_mark, self.bare)
        table.survey.doubt(("commas", heading), bool(point and comma))

        def decide() -> str:
            if point and comma:
                message = f"column {heading} has both {point.cell} and {comma.cell}"
                raise table.error(
                    comma if comma.count < point.count else point, message, "use one decimal mark throughout"
                )
            if point or comma or not doubtful:
                return "comma" if comma else "point"
            others = _marks_elsewhere(table)
            if len(others) == 1:
                return min(others)
            if not others and table.delimiter != ";" and "," not in marks:
                return "point"
            example = doubtful.cell
            readings = f"{example.replace(',', '').replace('.', '')} or {example.replace(',', '.')}"
            hint = "pass --decimal point or --decimal comma"
            raise table.error(doubtful, f'column {heading}: "{example}" could be {readings}', hint)

        return table.survey.settle(("decimal mark", heading), decide) if point or comma or doubtful else "point"


def opening_rows(table: Table) -> pl.DataFrame:
    """The first rows of the columns of text. A batch must offer its own, in case a later one has need of them."""
    rows = table.frame.head(_OPENING_ROWS)
    texts = [column for column in rows if column.dtype == pl.String and column.name not in table.percentages]
    return table.survey.pool("opening", pl.DataFrame(texts), _opening)


def _opening(first: pl.DataFrame, later: pl.DataFrame) -> pl.DataFrame:
    return first if len(first) >= _OPENING_ROWS else pl.concat([first, later], how="diagonal").head(_OPENING_ROWS)


def _marks_elsewhere(table: Table) -> set[str]:
    """The decimal marks in columns that are mostly numbers. All are searched at once, as there may be thousands."""
    if table.decimal_marks is None:
        opening = opening_rows(table)
        cells = Numerals.of(pl.concat([pl.Series("", [], pl.String), *opening]).str.strip_chars())

        def count(marked: pl.Series) -> Array:
            counts: Array = marked.fill_null(False).to_numpy().reshape(opening.width, opening.height).sum(axis=1)
            return counts

        is_numeric = 2 * count(cells.are_numbers) > count(cells.texts != "")
        table.decimal_marks = {mark for mark, telling in cells._telling.items() if count(telling)[is_numeric].any()}
    return table.decimal_marks


def plain_numbers(table: Table, heading: str, texts: pl.Series, whole: bool) -> pl.Series | None:
    """The texts as numbers, if nothing in them needs interpreting. This is the usual case, and quick."""
    survey = table.survey
    if survey.is_tally or survey.doubt(("percent", heading), False) or survey.doubt(("commas", heading), False):
        return None
    # Most texts that are not plain show it early, and a cast is slow to fail.
    head = texts.head(200)
    if _all_cast(head, pl.Int64) is not None and (numbers := _all_cast(texts, pl.Int64)) is not None:
        return numbers
    if whole or table.reading.decimal == "comma" or _all_cast(head, pl.Float64) is None:
        return None
    fractions = Numerals(head, head)._telling["point"]
    numbers = _all_cast(texts, pl.Float64) if fractions.any() else None
    if numbers is None or not numbers.is_finite().all():
        return None
    table.marked(("point", heading), fractions, head)
    return numbers


def _all_cast(texts: pl.Series, dtype: type[pl.DataType]) -> pl.Series | None:
    numbers = texts.cast(dtype, strict=False)
    return numbers if numbers.null_count() == texts.null_count() else None
