"""The choices that settle how a table is read, where it could be read in two ways."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, fields
from numbers import Integral
from typing import Any, Literal

from rulewright.errors import Problem, TableError, suggest

_CHOICES = {
    "decimal": ("point", "comma"),
    "dates": ("dmy", "mdy", "serial"),
    "letter_case": ("merge", "keep"),
    "unseen": ("error", "unknown"),
}


class KeywordError(TableError, TypeError):
    """A keyword argument is not one of the choices."""


@dataclass(frozen=True)
class Reading:
    """Each field has a command-line flag of the same name. What is left as None is worked out."""

    encoding: str | None = None
    delimiter: str | None = None
    sheet: str | int | None = None
    """A workbook's sheet, by name or by number from 1. By default the first of any size."""
    header_row: int | None = None
    """The line that holds the headings, counted from 1. With 0, there are none."""
    skip_footer: int | None = None
    """How many rows at the end are not cases. With 0, a row that looks like totals is kept."""
    decimal: Literal["point", "comma"] | None = None
    dates: Literal["dmy", "mdy", "serial"] | None = None
    """Whether the day or the month comes first, or that dates are a spreadsheet's counts of days."""
    letter_case: Literal["merge", "keep"] | None = None
    """Whether values that differ only in letter case are the same value."""
    missing: tuple[str, ...] = ()
    """Further words that mean a missing value."""
    text: tuple[str, ...] = ()
    """Columns to read as categories, whatever they look like."""
    unknown: tuple[str, ...] = ()
    """Inputs that the table is known not to have."""
    unseen: Literal["error", "unknown"] | None = None
    """What a value that the knowledge base does not declare is. By default unknown only for learned rules."""

    @classmethod
    def of(cls, keywords: Mapping[str, Any], *others: str) -> Reading:
        """From a function's spare keywords. `others` are its own, which a slip may have been meant for."""
        known = [own.name for own in fields(cls)]
        for keyword in keywords:
            if keyword not in known:
                raise KeywordError(Problem(f"there is no option {keyword}", hint=suggest(keyword, [*known, *others])))
        return cls(**keywords)

    def __post_init__(self) -> None:
        """From Python, a wrong choice must not pass for the other one, nor a word for its letters."""
        for name, choices in _CHOICES.items():
            if (given := getattr(self, name)) not in (None, *choices):
                raise TableError(Problem(f"{name} cannot be {given!r}", hint=f"choose {' or '.join(choices)}"))
        for name in ("header_row", "skip_footer"):
            if (given := getattr(self, name)) is not None and not is_count(given):
                raise TableError(Problem(f"{name} cannot be {given!r}", hint="give a whole number from 0 up"))
        for name in ("missing", "text", "unknown"):
            object.__setattr__(self, name, several(getattr(self, name)))


def is_count(given: object) -> bool:
    return isinstance(given, Integral) and int(given) >= 0


def several(given: object) -> tuple[str, ...]:
    """One word, any number of them, or None for none."""
    if isinstance(given, Iterable) and not isinstance(given, str):
        return tuple(map(str, given))
    return () if given is None else (str(given),)
