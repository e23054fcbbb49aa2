"""Reads a table's cells as a given type."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
import polars as pl

from rulewright.errors import SlipError, counted, listing
from rulewright.knowledge import types as t
from rulewright.knowledge.cases import is_blank
from rulewright.tables.columns import EPOCH, Array, Column
from rulewright.tables.dates import read_dates
from rulewright.tables.numerals import Numerals, plain_numbers
from rulewright.tables.table import BLANKS, USUAL_BLANKS, Table


def read_column(table: Table, heading: str, type_: t.Type, unit: str | None = None, lenient: bool = False) -> Column:
    """If `lenient`, a value that the type does not declare is unknown, and noted."""
    series = table.frame[heading]
    if isinstance(type_, t.Numeric):
        return _numbers(table, heading, type_, unit)
    if isinstance(type_, t.Boolean) and series.dtype == pl.Boolean:
        return Column(type_, series.fill_null(False).to_numpy(), _known(series))
    if isinstance(type_, t.Date) and series.dtype in (pl.Date, pl.Datetime):
        if series.dtype == pl.Datetime and (series != series.dt.truncate("1d")).any():
            table.note(f"Left out the times of day in {heading}.")
        days = series.dt.date().to_physical().cast(pl.Int64) + EPOCH
        return Column(type_, days.fill_null(1).to_numpy(), _known(series))
    if isinstance(type_, t.Text):
        texts = table.texts(heading, ())
        return Column(type_, texts.fill_null("").to_numpy(), _known(texts))
    if isinstance(type_, t.Date):
        texts = table.texts(heading)
        distinct, places = encode(texts)
        return Column(type_, np.array([*read_dates(table, heading, texts, distinct), 1]).take(places), _known(texts))
    return _words(table, heading, type_, lenient)


def encode(texts: pl.Series) -> tuple[list[str], Array]:
    """The distinct texts, and each row's place among them. A missing cell's place is after the last."""
    distinct = texts.drop_nulls().unique(maintain_order=True)
    places = texts.cast(pl.Enum(distinct)).to_physical().cast(pl.Int32).fill_null(len(distinct))
    return distinct.to_list(), places.to_numpy()


def _known(series: pl.Series) -> Array:
    return series.is_not_null().to_numpy() if series.has_nulls() else np.ones(len(series), dtype=bool)


def _words(table: Table, heading: str, type_: t.Type, lenient: bool) -> Column:
    distinct, places = encode(table.frame[heading].cast(pl.String))
    choice = t.choice_of(type_)
    markers = {word.strip().lower() for word in table.reading.missing}
    held: list[Any] = []
    unseen = []
    for at, cell in enumerate(distinct):
        word = cell.strip()
        try:
            is_marker = word.lower() in (*BLANKS, *USUAL_BLANKS) and not (choice and choice.find(word) is not None)
            if is_marker or word.lower() in markers or is_blank(word, type_):
                held.append(None)
                if word:
                    table.note(f"Read {word} as missing.")
            else:
                held.append(type_.read(_as_declared(word, choice), heading))
        except SlipError as slip:
            if not lenient:
                hint = f"{slip.hint} (--unseen unknown reads such cells as missing)" if choice else slip.hint
                raise table.error(places == at, slip.message, hint.strip()) from None
            held.append(None)
            unseen.append(at)
    if unseen:
        rows, words = int(np.isin(places, unseen).sum()), listing((distinct[at] for at in unseen), 5)
        table.note(f"Read {heading} as unknown in {counted(rows, 'row')}, for values that the rules lack: {words}.")
    return Column(
        type_, _held_array([*held, None], type_)[places], np.array([*(v is not None for v in held), False])[places]
    )


def _as_declared(word: str, choice: t.Choice | None) -> str:
    """The word as a spreadsheet found it, before it wrote 1.0 for 1 or was told to keep `-x` as text."""
    if choice is None:
        return word.removesuffix(".0")
    return word[1:] if word.startswith("'") and choice.find(word) is None else word


def _held_array(held: Sequence[Any], type_: t.Type) -> Array:
    if not isinstance(type_, t.Many):
        dtype = bool if isinstance(type_, t.Boolean) else np.int32
        return np.array([value or 0 for value in held], dtype=dtype)
    members = np.zeros((len(held), len(type_.choice.values)), dtype=bool)
    for row, codes in enumerate(held):
        members[row, list(codes or ())] = True
    return members


def _numbers(table: Table, heading: str, type_: t.Numeric, unit: str | None) -> Column:
    whole = isinstance(type_, t.Integer)
    numbers = plain_numbers(table, heading, whole)
    if numbers is None:
        numbers = _interpreted(table, heading, type_, unit)
    if numbers.dtype == pl.Float32:
        # By way of its digits, or a 32-bit 0.1 would lie just above 0.1.
        numbers = numbers.cast(pl.String).cast(pl.Float64)
    if numbers.dtype.is_float():
        numbers = numbers.fill_nan(None)
    held = numbers.cast(pl.Int64 if whole else pl.Float64, strict=False)
    if whole and numbers.dtype != pl.Int64:
        _refuse(table, heading, type_, numbers, numbers.is_not_null() & (held != numbers).fill_null(True))
    array, known = held.fill_null(0).to_numpy(), _known(held)
    if not whole or type_ != t.INTEGER:
        low, high = (
            (-t.LARGEST_NUMBER if type_.low is None else type_.low),
            (t.LARGEST_NUMBER if type_.high is None else type_.high),
        )
        _refuse(
            table, heading, type_, held, known & ((array < low) | (array >= high if type_.open_top else array > high))
        )
    return Column(type_, array, known)


def _refuse(
    table: Table, heading: str, type_: t.Type, cells: pl.Series, wrong: Array | pl.Series, hint: str = ""
) -> None:
    if wrong.any():
        cell = cells.filter(wrong)[0]
        try:
            type_.read(cell, heading)
            slip = type_.mismatch(cell, heading)
        except SlipError as found:
            slip = found
        raise table.error(wrong, slip.message, hint or slip.hint)


def _interpreted(table: Table, heading: str, type_: t.Numeric, unit: str | None) -> pl.Series:
    texts = table.texts(heading, (*USUAL_BLANKS, "unknown"))
    numerals = Numerals.of(texts)
    canonical = numerals.canonical(table, heading)
    hint = "correct it, or pass --missing with the word if it means that nothing is known"
    _refuse(table, heading, type_, texts, canonical.is_null() & texts.is_not_null(), hint)
    if found := numerals.unit(table, heading):
        _check_unit(table, heading, texts, found, unit)
    if isinstance(type_, t.Integer):
        exact = canonical.str.replace(r"\.0*$", "").cast(pl.Int64, strict=False)
        if exact.null_count() == canonical.null_count():
            return exact
    return canonical.cast(pl.Float64)


_SIGNS = {"€": "EUR", "$": "USD", "£": "GBP", "¥": "JPY", "₹": "INR"}


def _check_unit(table: Table, heading: str, texts: pl.Series, found: str, declared: str | None) -> None:
    marked = texts.str.contains(found, literal=True)
    example = texts.filter(marked)[0]
    if found == "%" and declared not in ("%", "percent"):
        hint = f'declare {heading} with unit "%" to read it as it stands, or write it without the sign'
        raise table.error(marked, f'column {heading}: "{example}" could be a percentage or a fraction', hint)
    expected = _SIGNS.get(declared or "", declared)
    if expected in _SIGNS.values() and _SIGNS.get(found, found) != expected:
        raise table.error(marked, f'column {heading}: "{example}" is not in {declared}', "convert the column")
    table.note(f"Read {heading} as a number of {found}.")
