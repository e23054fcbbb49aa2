"""Reads a table's cells as a given type."""

from __future__ import annotations

import re
from collections.abc import Sequence
from decimal import Decimal
from typing import Any

import numpy as np
import polars as pl

from rulewright.errors import SlipError, counted, listing
from rulewright.knowledge import types as t
from rulewright.knowledge.cases import is_blank
from rulewright.tables.columns import Array, Column
from rulewright.tables.dates import ordinals, read_dates
from rulewright.tables.numerals import Numerals, plain_numbers
from rulewright.tables.series import encode
from rulewright.tables.survey import Marked, in_order
from rulewright.tables.table import BLANKS, USUAL_BLANKS, Table

_MOST_UNSEEN = 1000
"""How many different undeclared values are counted."""
_PERCENT = ("%", "percent")
_SHOWN = re.compile(r"-?[0-9]+(\.[0-9]+)?%")
_SIGNS = {"€": "EUR", "$": "USD", "£": "GBP", "¥": "JPY", "₹": "INR"}


def read_column(table: Table, heading: str, type_: t.Type, unit: str | None = None, lenient: bool = False) -> Column:
    """If `lenient`, a value that the type does not declare is unknown, and noted."""
    series = table.frame[heading]
    if isinstance(type_, t.Numeric):
        return _numbers(table, heading, type_, unit)
    if isinstance(type_, t.Boolean) and series.dtype == pl.Boolean:
        return Column(type_, series.fill_null(False).to_numpy(), _known(series))
    if isinstance(type_, t.Date) and series.dtype in (pl.Date, pl.Datetime):
        has_times = series.dtype == pl.Datetime and (series != series.dt.truncate("1d")).any()
        if table.survey.pool(("times", heading), has_times):
            table.note(f"Left out the times of day in {heading}.")
        return Column(type_, ordinals(series.dt.date()), _known(series))
    if isinstance(type_, t.Text):
        texts = table.texts(heading, ())
        return Column(type_, texts.fill_null("").to_numpy(), _known(texts))
    if isinstance(type_, t.Date):
        texts = table.texts(heading)
        return Column(type_, read_dates(table, heading, texts), _known(texts))
    return _words(table, heading, type_, lenient)


def _known(series: pl.Series) -> Array:
    return series.is_not_null().to_numpy() if series.has_nulls() else np.ones(len(series), dtype=bool)


def _words(table: Table, heading: str, type_: t.Type, lenient: bool) -> Column:
    cells = table.frame[heading].cast(pl.String)
    distinct, places = encode(cells)
    choice = t.choice_of(type_)
    markers = {word.strip().lower() for word in table.reading.missing}

    def read(word: str) -> Any:
        is_marker = word.lower() in (*BLANKS, *USUAL_BLANKS) and not (choice and choice.find(word) is not None)
        if is_marker or word.lower() in markers or is_blank(word, type_):
            return None
        return type_.read(as_declared(table, heading, word, choice), heading)

    held: list[Any] = [None] * (len(distinct) + 1)
    is_unseen = np.zeros(len(held), dtype=bool)
    blanks = []
    for at, word in enumerate(map(str.strip, distinct)):
        try:
            held[at] = read(word)
            blanks += [word] if word and held[at] is None else []
        except SlipError:
            is_unseen[at] = True
            if not lenient:
                break
    for word in table.survey.pool(("blank words", heading), blanks, in_order):
        table.note(f"Read {word} as missing.")
    if lenient:
        _note_unseen(table, heading, is_unseen[places], [distinct[at] for at in np.flatnonzero(is_unseen)])
    else:
        # A batch counts all that it has not read, since an earlier batch may hold another stray.
        is_unseen[:-1] = np.logical_or.accumulate(is_unseen[:-1])
        if stray := table.marked(("stray", heading), is_unseen[places], cells, sort=True):
            try:
                read(stray.cell.strip())
            except SlipError as slip:
                hint = f"{slip.hint} (--unseen unknown reads such cells as missing)" if choice else slip.hint
                raise table.error(stray.like_first, slip.message, hint.strip()) from None
    return Column(type_, _held_array(held, type_)[places], np.array([value is not None for value in held])[places])


def _note_unseen(table: Table, heading: str, rows: Array, own: list[str]) -> None:
    words = table.survey.pool(("unseen words", heading), own[:_MOST_UNSEEN], _first_unseen)
    if unseen := table.marked(("unseen", heading), rows):
        shown = listing(words, 5) if len(words) < _MOST_UNSEEN else f"{listing(words[:5])} and many more"
        table.note(
            f"Read {heading} as unknown in {counted(unseen.count, 'row')}, for values that the rules lack: {shown}."
        )


def _first_unseen(first: list[str], later: list[str]) -> list[str]:
    return in_order(first, later)[:_MOST_UNSEEN]


def as_declared(table: Table, heading: str, word: str, choice: t.Choice | None) -> str:
    """The word as a spreadsheet found it, before it wrote 1.0 for 1, showed 0.2 as 20%, or kept `-x` as text."""
    if choice is None:
        return word.removesuffix(".0")
    if heading in table.percentages and _SHOWN.fullmatch(word) and choice.find(word) is None:
        fraction = f"{Decimal(word[:-1]).scaleb(-2).normalize():f}"
        return word if choice.find(fraction) is None else fraction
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
    whole, numbers = isinstance(type_, t.Integer), table.frame[heading]
    if table.may_hide_percentages and unit in _PERCENT:
        _refuse_hidden_percentages(table, heading, numbers.cast(pl.Float64, strict=False))
    if not numbers.dtype.is_numeric():
        numbers = _from_text(table, heading, type_, unit)
    elif table.reading.missing:
        numbers = numbers.set(table.texts(heading).is_null(), None)
    if numbers.dtype.is_decimal():
        numbers = numbers.cast(pl.Float64)
    if numbers.dtype == pl.Float32:
        # By way of its digits, or a 32-bit 0.1 would lie just above 0.1.
        numbers = numbers.cast(pl.String).cast(pl.Float64)
    if numbers.dtype.is_float():
        numbers = numbers.fill_nan(None)
    held = _whole(table, heading, type_, numbers) if whole else numbers.cast(pl.Float64, strict=False)
    array, known = (held.fill_null(0) if held.has_nulls() else held).to_numpy(), _known(held)
    if not whole or type_ != t.INTEGER:
        low, high = (
            (-t.LARGEST_NUMBER if type_.low is None else type_.low),
            (t.LARGEST_NUMBER if type_.high is None else type_.high),
        )
        outside = known & ((array < low) | (array >= high if type_.open_top else array > high))
        _refuse(table, heading, type_, table.marked(("outside", heading), outside, held))
    if unit in _PERCENT:
        _note_fractions(table, heading, held)
    return Column(type_, array, known)


def _note_fractions(table: Table, heading: str, numbers: pl.Series) -> None:
    """A column of percentages that has lost its format, as by pasting values or in a data frame, holds 0.12 for 12%."""
    cells, sizes = table.frame[heading], numbers.abs()
    has_sign = cells.dtype == pl.String and cells.str.contains("%", literal=True).any()
    is_settled = table.survey.pool(("surely percent", heading), bool(has_sign or (sizes > 1).any()))
    small = table.marked(("below 1%", heading), (sizes > 0) & (sizes < 1), numbers)
    if small and not is_settled:
        shown = t.spell(small.cell)
        advice = "If they are fractions, multiply them by 100."
        table.note(f"Read {shown} in {heading} as {shown}%, though no cell is above 1. {advice}")


def _whole(table: Table, heading: str, type_: t.Type, numbers: pl.Series) -> pl.Series:
    if numbers.dtype == pl.Int64:
        return numbers
    held = numbers.cast(pl.Int64, strict=False)
    broken = numbers.is_not_null() & (held != numbers).fill_null(True)
    _refuse(table, heading, type_, table.marked(("fraction", heading), broken, numbers))
    return held


def _refuse(table: Table, heading: str, type_: t.Type, wrong: Marked | None, hint: str = "") -> None:
    if wrong:
        try:
            type_.read(wrong.cell, heading)
            slip = type_.mismatch(wrong.cell, heading)
        except SlipError as found:
            slip = found
        raise table.error(wrong, slip.message, hint or slip.hint)


def _from_text(table: Table, heading: str, type_: t.Numeric, unit: str | None) -> pl.Series:
    whole, cells = isinstance(type_, t.Integer), table.frame[heading]
    is_bare = cells.dtype == pl.String and not table.reading.missing
    if is_bare and (numbers := plain_numbers(table, heading, cells, whole)) is not None:
        return numbers
    texts = table.texts(heading, (*USUAL_BLANKS, "unknown"))
    if (numbers := plain_numbers(table, heading, texts, whole)) is not None:
        return numbers
    numerals = Numerals.of(texts)
    canonical = numerals.canonical(table, heading)
    hint = "correct it, or pass --missing with the word if it means that nothing is known"
    words = table.marked(("words", heading), canonical.is_null() & texts.is_not_null(), texts)
    _refuse(table, heading, type_, words, hint)
    if heading in table.percentages and unit not in _PERCENT:
        reason = 'it has no unit "%"' if numerals.are_all_percentages else "it has plain numbers too"
        table.note(f"Read the percentages in {heading} as fractions, since {reason}.")
        canonical = (canonical + "e-2").zip_with(numerals.are_percentages, canonical)
    elif found := numerals.unit(table, heading):
        _check_unit(table, heading, *found, unit)
    if not whole:
        return canonical.cast(pl.Float64)
    # Digits are read exactly, even beside a cell such as 1e3.
    exact = canonical.str.replace(r"\.0*$", "").cast(pl.Int64, strict=False)
    return exact.fill_null(_whole(table, heading, type_, canonical.set(exact.is_not_null(), None).cast(pl.Float64)))


def _refuse_hidden_percentages(table: Table, heading: str, numbers: pl.Series) -> None:
    if small := table.marked(("fractions", heading), (numbers != 0) & (numbers.abs() <= 1), numbers):
        message = f"column {heading}: {t.spell(small.cell)} could be a percentage or a fraction"
        raise table.error(small, message, "save the workbook as .xlsx or CSV, which show the difference")


def _check_unit(table: Table, heading: str, found: str, marked: Marked, declared: str | None) -> None:
    example = marked.cell
    if found == "%" and declared not in _PERCENT:
        hint = f'declare {heading} with unit "%" to read it as it stands, or write it without the sign'
        raise table.error(marked, f'column {heading}: "{example}" could be a percentage or a fraction', hint)
    expected = _SIGNS.get(declared or "", declared)
    if expected in _SIGNS.values() and _SIGNS.get(found, found) != expected:
        raise table.error(marked, f'column {heading}: "{example}" is not in {declared}', "convert the column")
    table.note(f"Read {heading} as a number of {found}.")
