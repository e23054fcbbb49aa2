"""Words shown in their context: excerpts, key word in context, and the rotations of PRECIS."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from rulewright.errors import Span

EXCERPT_WIDTH, CONTEXT_WIDTH = 200, 36


class Piece(NamedTuple):
    text: str
    marked: bool


def excerpt(text: str, marks: Sequence[Span], width: int = EXCERPT_WIDTH) -> list[Piece]:
    """The stretch of the text that has the most different marked words, on one line."""
    ends, words = [end for _, end in marks], [text[start:end].casefold() for start, end in marks]
    lead = width // 5

    def in_reach(at: int) -> slice:
        """The marks that fit on a line that begins with this one."""
        return slice(at, max(at + 1, bisect_right(ends, marks[at][0] + width - lead)))

    shown = max(map(in_reach, range(len(marks))), key=lambda run: len(set(words[run])), default=None)
    first, last = (marks[shown.start][0], ends[shown.stop - 1]) if shown else (0, 0)
    start = max(0, min(first - lead, len(text) - width))
    end = min(len(text), max(last, start + width))
    # Cut between words, where there are any.
    start = (text.find(" ", start, first) + 1 or start) if start else 0
    end = max(last, cut) if end < len(text) and (cut := text.rfind(" ", start, end + 1)) > start else end
    pieces, done = [Piece("… " * (start > 0), False)], start
    for low, high in ((max(low, start), min(high, end)) for low, high in marks if low < end and high > start):
        pieces += [Piece(text[done:low], False), Piece(text[low:high], True)]
        done = high
    pieces.append(Piece(text[done:end] + " …" * (end < len(text)), False))
    return [Piece(_one_line(own), marked) for own, marked in pieces if own]


def _one_line(text: str) -> str:
    return re.sub(r"\s+", " ", text)


class Context(NamedTuple):
    before: str
    words: str
    after: str


def in_context(text: str, marks: Sequence[Span], width: int = CONTEXT_WIDTH) -> Iterator[Context]:
    """Each marked word or phrase, with up to `width` characters on either side."""
    for start, end in marks:
        before, after = _one_line(text[max(0, start - 4 * width) : start]), _one_line(text[end : end + 4 * width])
        yield Context(before[-width:], _one_line(text[start:end]), after[:width])


class Entry(NamedTuple):
    """One term of a subject in the lead. The subject is the qualifier backwards, the lead, and then the display."""

    lead: str
    qualifier: tuple[str, ...]
    """The wider context, nearest first."""
    display: tuple[str, ...]
    """The narrower terms."""


def rotations(subject: str) -> list[Entry]:
    """An entry for each term of a subject written from the widest context down, as `France > railways > fares`."""
    terms = [
        term for part in re.split(r"[>;]" if re.search("[>;]", subject) else ",", subject) if (term := part.strip())
    ]
    return [Entry(term, tuple(reversed(terms[:at])), tuple(terms[at + 1 :])) for at, term in enumerate(terms)]
