"""The choices that settle how a table is read, where it could be read in two ways."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal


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
    dates: Literal["dmy", "mdy"] | None = None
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
