"""Works out the type of a column that nobody has declared."""

from __future__ import annotations

import re
from collections import defaultdict
from typing import NamedTuple

import polars as pl

from rulewright.errors import listing
from rulewright.knowledge import types as t
from rulewright.language.spelling import fold
from rulewright.tables.dates import from_serial, looks_like_date
from rulewright.tables.numerals import Numerals
from rulewright.tables.table import USUAL_BLANKS, Table

_OF_DATES = re.compile(
    r"(?:^|[\W_\d])(?:dob|born|day|due|since|start|end|on|at|joined|hired|opened|closed|created|submitted)(?:$|[\W_\d])"
    r"|date|datum|fecha|birth|deadline|expir"
)
_SIMPLE_NUMBER = r"^-?(0|[1-9][0-9]{0,15})(\.[0-9]+)?$"
_SERIALS = r"^[1-6][0-9]{4}([.,][0-9]+)?$"
"""From 1927 to 2091."""


class Inferred(NamedTuple):
    type: t.Type
    unit: str | None = None


def infer_type(table: Table, heading: str) -> Inferred | None:
    """None for a column with nothing in it."""
    series = table.frame[heading]
    if series.null_count() == len(series):
        return None
    if heading in table.text_headings:
        return _category(table, heading)
    if _are_serial_dates(table, heading):
        return Inferred(t.DATE)
    if series.dtype.is_numeric():
        return Inferred(t.NUMBER)
    if series.dtype in (pl.Date, pl.Datetime):
        return Inferred(t.DATE)
    texts = _quietly(table, heading)
    if texts.null_count() == len(texts):
        return _category(table, heading)
    if texts.str.contains(_SIMPLE_NUMBER).all():
        return Inferred(t.NUMBER)
    distinct = texts.drop_nulls().unique(maintain_order=True)
    if distinct.str.to_lowercase().is_in(["true", "false"]).all():
        return Inferred(t.BOOLEAN)
    if not distinct.str.contains(r"\d").any():
        return _category(table, heading)
    numerals = Numerals.of(texts)
    numeric = numerals.are_numbers
    if numerals.bare.filter(numeric).str.contains(r"^0[0-9]+$|^[0-9]{17,}$").any():
        table.note(f"Read {heading} as codes, since a number would lose some of their digits.")
    elif _mostly(table, heading, texts, numeric, "numbers"):
        is_partly_formatted = heading in table.percentages and not numerals.are_all_percentages
        unit = None if is_partly_formatted else numerals.unit(table, heading)
        return Inferred(t.NUMBER, unit[0] if unit else None)
    elif any(map(looks_like_date, distinct.head(50))):
        dates = [text for text in distinct if looks_like_date(text)]
        if _mostly(table, heading, texts, texts.is_in(dates).fill_null(False), "dates"):
            return Inferred(t.DATE)
    return _category(table, heading)


def _quietly(table: Table, heading: str) -> pl.Series:
    """Whether NA and - are blanks is not known until the type is, so what is said of them here is dropped."""
    count = len(table.notes)
    texts = table.texts(heading)
    del table.notes[count:]
    return texts


def _are_serial_dates(table: Table, heading: str) -> bool:
    """A salary looks just like a spreadsheet's count of days, so the heading must suggest a date too."""
    if not _OF_DATES.search(heading.lower()):
        return False
    texts = _quietly(table, heading).drop_nulls()
    if texts.is_empty() or not texts.str.contains(_SERIALS).all():
        return False
    if table.reading.dates != "serial":
        example = f"{texts[0]} may be a spreadsheet's number for {from_serial(texts[0])[:10]}"
        table.note(f"Read {heading} as numbers, though {example} (--dates serial).")
    return table.reading.dates == "serial"


def _mostly(table: Table, heading: str, texts: pl.Series, fits: pl.Series, kind: str) -> bool:
    """Whether every cell fits. A few strays are refused, since they could be slips or a sign of categories."""
    strays = texts.is_not_null() & ~fits
    count, others = int(fits.sum()), int(strays.sum())
    if not others:
        return True
    if count > others and (others <= max(1, count // 10) or texts.filter(fits).n_unique() > 12):
        word = texts.filter(strays)[0]
        hint = f'correct it, or pass --missing "{word}", or --text "{heading}" to read the column as categories'
        raise table.error(strays, f'column {heading} holds {kind}, but this cell is "{word}"', hint)
    if count:
        table.note(f"Read {heading} as categories, since it mixes {kind} and words.")
    return False


def _category(table: Table, heading: str) -> Inferred | None:
    present = table.frame[heading].cast(pl.String).str.strip_chars().drop_nulls().unique().to_list()
    words = [word for word in present if word and word.lower() not in USUAL_BLANKS]
    # NA may be a region among EU and US, and - a result beside +.
    kept = {"na"} if sum(bool(re.fullmatch("[A-Z]{2,5}", word)) for word in words) * 2 > len(words) else set()
    kept |= {"-", "--"} if any(word.strip("+") == "" for word in words) else set()
    texts = table.texts(heading, tuple(blank for blank in USUAL_BLANKS if blank not in kept))
    counts = texts.drop_nulls().rename("text").value_counts().sort(["count", "text"], descending=[True, False])
    spellings: defaultdict[str, list[str]] = defaultdict(list)
    for word in counts["text"]:
        spellings[fold(word)].append(word)
    for key in [key for key in spellings if key.endswith(".") and key[:-1] in spellings]:
        spellings[key[:-1]] += spellings.pop(key)
    values = []
    for alike in spellings.values():
        if len(alike) > 1 and table.reading.letter_case is None and _may_be_codes(alike):
            hint = "pass --letter-case merge if they are the same, or --letter-case keep if they differ"
            raise table.error(texts == alike[1], f"column {heading} has both {' and '.join(alike[:2])}", hint)
        if table.reading.letter_case == "keep":
            values += alike
            continue
        values.append(alike[0])
        if len(alike) > 1:
            table.note(f"Read {listing(alike[1:], 4)} in {heading} as {alike[0]} (--letter-case keep).")
    return Inferred(t.Choice(tuple(sorted(values, key=_natural)))) if values else None


def _may_be_codes(alike: list[str]) -> bool:
    return len(alike[0]) <= 2 and fold(alike[0]) not in (*t.TRUTHS, "ok")


def _natural(word: str) -> tuple[list[tuple[int, str]], str]:
    """Orders 2 before 10."""
    return [(len(part) * part.isdigit(), part) for part in re.split(r"(\d+)", fold(word))], word
