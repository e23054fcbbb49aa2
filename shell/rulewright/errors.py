"""Located messages, and the exceptions that carry them."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache

Span = tuple[int, int]
"""Where something starts and ends in a text, as offsets."""

_EXCERPT_WIDTH = 110
# Terminal controls, and the marks that reorder text on screen.
_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


@dataclass(frozen=True, slots=True)
class Source:
    """A text, and the name that messages give it."""

    name: str
    text: str

    def place(self, span: Span) -> Place:
        start, end = span
        starts = _line_starts(self.text)
        line = bisect_right(starts, start)
        line_start = starts[line - 1]
        line_end = self.text.find("\n", start)
        excerpt = self.text[line_start : line_end if line_end >= 0 else None].rstrip()
        column = start - line_start
        width = max(1, min(end - start, len(excerpt) - column))
        return Place(self.name, line, column + 1, width, excerpt)


@lru_cache(maxsize=8)
def _line_starts(text: str) -> list[int]:
    """An explanation or a report may ask for the places of thousands of rules."""
    return [0, *(found.end() for found in re.finditer("\n", text))]


@dataclass(frozen=True, slots=True, order=True)
class Place:
    """A line and column, both counted from 1. Zero means the whole file, or the whole line."""

    file: str
    line: int = 0
    column: int = 0
    width: int = 0
    excerpt: str = ""

    def __str__(self) -> str:
        return ":".join(str(part) for part in (self.file, self.line, self.column) if part)


@dataclass(frozen=True, slots=True)
class Problem:
    """One mistake: its cause, where it is, and a likely fix."""

    message: str
    place: Place | None = None
    hint: str = ""

    def __str__(self) -> str:
        place = self.place
        head = f"{place}: {self.message}" if place else self.message
        if place is None or not place.excerpt:
            return harmless(f"{head}\n  {self.hint}" if self.hint else head)
        skipped = max(0, place.column - _EXCERPT_WIDTH // 2) if len(place.excerpt) > _EXCERPT_WIDTH else 0
        excerpt = place.excerpt[skipped : skipped + _EXCERPT_WIDTH].replace("\t", " ")
        indent = len(harmless(excerpt[: place.column - 1 - skipped]))
        marks = "^" * min(place.width, max(1, _EXCERPT_WIDTH - indent))
        return harmless(f"{head}\n{excerpt}\n{' ' * indent}{marks} {self.hint}".rstrip())


class RulewrightError(Exception):
    """The root of every error that bad input can cause."""

    def __init__(self, *problems: Problem | str) -> None:
        super().__init__(*problems)
        self.problems = tuple(Problem(p) if isinstance(p, str) else p for p in problems)

    def __str__(self) -> str:
        return "\n".join(map(str, self.problems))


class FileError(RulewrightError):
    """A file cannot be read or written."""


class KnowledgeError(RulewrightError):
    """A knowledge base has mistakes."""


class CaseError(RulewrightError):
    """The facts of a case are not acceptable, or a question about it makes no sense."""


class TableError(RulewrightError):
    """A table cannot be read, or could be read in two ways."""


class ExportError(RulewrightError):
    """A knowledge base cannot be written in another language."""


class LearnerError(RulewrightError):
    """A learner cannot work with these examples or options."""


class TableWarning(UserWarning):
    """Something was assumed in reading a table."""


class SlipError(Exception):
    """A mistake whose file is not yet known. Whoever knows the file turns it into a Problem."""

    def __init__(self, message: str, hint: str = "", span: Span | None = None) -> None:
        super().__init__(message)
        self.message, self.hint, self.span = message, hint, span

    def within(self, source: Source, span: Span = (0, 0)) -> Problem:
        return Problem(self.message, source.place(self.span or span), self.hint)

    def at(self, place: Place | None = None) -> Problem:
        return Problem(self.message, place, self.hint)


def citing(hint: str, place: Place | None) -> str:
    """A hint that also points to the rule or declaration behind a mistake in a table."""
    return "; ".join(part for part in (hint, place and f"see {place}") if part)


def harmless(text: str) -> str:
    """Spell out control characters, so that users' text cannot drive a terminal."""
    return _CONTROLS.sub(lambda found: ascii(found.group())[1:-1], text)


def nearest(word: str, known: Iterable[str], cutoff: float = 0.6) -> str | None:
    """As `difflib.get_close_matches`, but each match raises the bar, so that few of many like names are aligned."""
    from difflib import SequenceMatcher

    spellings = {name.casefold(): name for name in known}
    matcher, best = SequenceMatcher(b=word.casefold()[:100]), (cutoff, "")
    for name in spellings:
        matcher.set_seq1(name)
        if matcher.real_quick_ratio() >= best[0] and matcher.quick_ratio() >= best[0]:
            best = max(best, (matcher.ratio(), name))
    return spellings[best[1]] if best[1] else None


def suggest(word: str, known: Iterable[str]) -> str:
    """A hint for a word that is not among those known."""
    names = list(known)
    if close := nearest(word, names):
        return f"did you mean {close}?"
    return f"choose from {listing(names)}" if names else ""


def listing(words: Iterable[str], most: int = 12, separator: str = ", ") -> str:
    every = list(words)
    shown = separator.join(every[:most])
    return shown if len(every) <= most else f"{shown} and {len(every) - most} more"


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
