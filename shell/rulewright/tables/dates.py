"""Dates as people write them."""

from __future__ import annotations

import datetime
import re
from collections.abc import Sequence

import polars as pl

from rulewright.tables.table import Table

_MONTHS = "january february march april may june july august september october november december".split()  # noqa: SIM905
_MONTH_NUMBERS = {name[:size]: at for at, name in enumerate(_MONTHS, 1) for size in (3, 4, 9)}
_TIME = re.compile(r"[T ]\s*\d{1,2}:\d\d(:\d\d(\.\d+)?)?\s*([ap]m)?\s*(Z|UTC|[-+]\d\d:?\d\d)?$", re.IGNORECASE)
_FIELDS = re.compile(
    r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*[.,]? +)?"
    r"(\d{1,4}|[a-z]{3,9})(?:st|nd|rd|th)?[-/., ]+(\d{1,2}|[a-z]{3,9})(?:st|nd|rd|th)?[-/., ]+(\d{1,4})"
)

Fields = tuple[str, str, str]


def _fields(text: str) -> Fields | None:
    found = _FIELDS.fullmatch(_TIME.sub("", text).strip().lower())
    if not found or not all(part.isdigit() or part in _MONTH_NUMBERS for part in found.groups()):
        return None
    # Without a full year, only slashes or a month's name mark a date: 1.2.3 is a version.
    is_dated = 4 in (len(found[1]), len(found[3])) or "/" in text or not (found[1] + found[2]).isdigit()
    return (found[1], found[2], found[3]) if is_dated and len(found[3]) != 3 else None


def looks_like_date(text: str) -> bool:
    return _fields(text) is not None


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


def read_dates(table: Table, heading: str, texts: pl.Series, distinct: Sequence[str]) -> list[int]:
    """The ordinal of each distinct text."""
    fields = [_fields(text) for text in distinct]
    orders = [table.reading.dates] if table.reading.dates else ["dmy", "mdy"]
    readings = {order: [found and _date(found, order) for found in fields] for order in orders}
    order, dates = min(readings.items(), key=lambda reading: reading[1].count(None))
    if None in dates:
        at = dates.index(None)
        found = fields[at]
        short = found is not None and 4 not in (len(found[0]), len(found[2]))
        hint = "write the year in full" if short else "write it like 2026-04-06, or pass --missing with the word"
        raise table.error(texts == distinct[at], f'column {heading}: "{distinct[at]}" is not a date', hint)
    for other in readings.values():
        if other != dates:
            if None not in other:
                at = next(at for at, date in enumerate(dates) if date != other[at])
                message = f'column {heading}: "{distinct[at]}" could be {dates[at]} or {other[at]}'
                raise table.error(texts == distinct[at], message, "pass --dates dmy or --dates mdy")
            table.note(f"Read the dates in {heading} with the {'day' if order == 'dmy' else 'month'} first.")
    if any(re.search("[1-9]", time.group()) for text in distinct if (time := _TIME.search(text))):
        table.note(f"Left out the times of day in {heading}.")
    return [date.toordinal() for date in dates if date]
