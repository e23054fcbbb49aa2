"""Dates as people write them."""

from __future__ import annotations

import datetime
import re

import numpy as np
import polars as pl

from rulewright.tables.columns import EPOCH, Array
from rulewright.tables.series import encode
from rulewright.tables.table import Table

_MONTHS = "january february march april may june july august september october november december".split()  # noqa: SIM905
_MONTH_NUMBERS = {name[:size]: at for at, name in enumerate(_MONTHS, 1) for size in (3, 4, 9)}
_TIME = re.compile(r"[T ]\s*\d{1,2}:\d\d(:\d\d(\.\d+)?)?\s*([ap]m)?\s*(Z|UTC|[-+]\d\d:?\d\d)?$", re.IGNORECASE)
_FIELDS = re.compile(
    r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*[.,]? +)?"
    r"(\d{1,4}|[a-z]{3,9})(?:st|nd|rd|th)?[-/., ]+(\d{1,2}|[a-z]{3,9})(?:st|nd|rd|th)?[-/., ]+(\d{1,4})"
)
_LONGEST = 100
_ISO = r"^[1-9][0-9]{3}-[0-9]{2}-[0-9]{2}$"
_SERIAL = re.compile(r"[0-9]{3,5}([.,][0-9]+)?")
_SERIAL_0 = datetime.datetime(1899, 12, 30)
_ORDERS = ("dmy", "mdy")

Fields = tuple[str, str, str]


def _fields(text: str) -> Fields | None:
    found = len(text) <= _LONGEST and _FIELDS.fullmatch(_TIME.sub("", text).strip().lower())
    if not found or not all(part.isdigit() or part in _MONTH_NUMBERS for part in found.groups()):
        return None
    # Without a full year, only slashes or a month's name mark a date: 1.2.3 is a version.
    is_dated = 4 in (len(found[1]), len(found[3])) or "/" in text or not (found[1] + found[2]).isdigit()
    return (found[1], found[2], found[3]) if is_dated and len(found[3]) != 3 else None


def looks_like_date(text: str) -> bool:
    return _fields(text) is not None


def from_serial(text: str) -> str:
    """A spreadsheet's count of days as a date, with a time if it has a fraction. Any other text is left as it is."""
    if not _SERIAL.fullmatch(text):
        return text
    return str(_SERIAL_0 + datetime.timedelta(float(text.replace(",", "."))))


def _date(fields: Fields, order: str) -> datetime.date | None:
    first, second, third = fields
    if first.isdigit() and len(first) == 4:
        year, month, day = fields
    elif second.isalpha() or (order == "dmy" and first.isdigit()):
        year, month, day = third, second, first
    else:
        year, month, day = third, first, second
    try:
        return datetime.date(int(year), _MONTH_NUMBERS.get(month) or int(month), int(day)) if len(year) == 4 else None
    except ValueError:
        return None


def read_dates(table: Table, heading: str, texts: pl.Series) -> Array:
    """The ordinal of each text, and 1 where there is none."""
    if not table.survey.is_tally and texts.str.contains(_ISO).all():
        days = texts.str.to_date("%Y-%m-%d", strict=False)
        if days.null_count() == texts.null_count():
            return ordinals(days)
    distinct, places = encode(texts)
    if table.reading.dates == "serial":
        distinct = list(map(from_serial, distinct))
    fields = [_fields(text) for text in distinct]
    orders: list[str] = [table.reading.dates] if table.reading.dates in _ORDERS else list(_ORDERS)
    readings = {order: np.array([*(_ordinal(found, order) for found in fields), 1]).take(places) for order in orders}
    order = _order(table, heading, texts, readings)
    has_times = any(re.search("[1-9]", time.group()) for text in distinct if (time := _TIME.search(text)))
    if table.survey.pool(("times", heading), has_times):
        table.note(f"Left out the times of day in {heading}.")
    return readings[order]


def ordinals(dates: pl.Series) -> Array:
    return (dates.to_physical().cast(pl.Int64) + EPOCH).fill_null(1).to_numpy()


def _ordinal(fields: Fields | None, order: str) -> int:
    """0 for what is not a date."""
    date = fields and _date(fields, order)
    return date.toordinal() if date else 0


def _advice(text: str) -> str:
    if _SERIAL.fullmatch(text):
        return f"if it is a spreadsheet's number for {from_serial(text)[:10]}, pass --dates serial"
    found = _fields(text)
    if found and 4 not in (len(found[0]), len(found[2])):
        return "write the year in full"
    return "write it like 2026-04-06, or pass --missing with the word"


def _order(table: Table, heading: str, texts: pl.Series, readings: dict[str, Array]) -> str:
    """Which reading is right. Where they all agree, any."""
    failures = {o: table.marked(("undated", heading, o), days == 0, texts, sort=True) for o, days in readings.items()}
    first, *others = readings.values()
    differing = table.marked(("dates differ", heading), first != (others or [first])[0], texts, sort=True)
    if all(failures.values()):
        fewest = min(filter(None, failures.values()), key=lambda rows: rows.count)
        raise table.error(fewest.like_first, f'column {heading}: "{fewest.cell}" is not a date', _advice(fewest.cell))
    possible = [order for order, failed in failures.items() if not failed]
    if not differing:
        return possible[0]

    def decide() -> str:
        if len(possible) == 1:
            return possible[0]
        found = _fields(differing.cell)
        dates = " or ".join(str(found and _date(found, order)) for order in possible)
        message = f'column {heading}: "{differing.cell}" could be {dates}'
        raise table.error(differing.like_first, message, "pass --dates dmy or --dates mdy")

    order = table.survey.settle(("order of dates", heading), decide)
    if failed := failures[order]:
        raise table.error(failed, f'column {heading}: "{failed.cell}" is not a date like those above it')
    table.note(f"Read the dates in {heading} with the {'day' if order == 'dmy' else 'month'} first.")
    return order
