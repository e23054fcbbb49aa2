"""One version of a text that is being edited. It takes over whatever an edit left alone in the version before."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Sequence
from functools import cached_property
from itertools import accumulate, count
from operator import add, itemgetter
from pathlib import Path
from typing import NamedTuple

from rulewright.authoring.services.scanning import Line, grammar, scan_line
from rulewright.authoring.services.trees import read_statement
from rulewright.errors import Place, Source, Span
from rulewright.language import syntax as s

Position = tuple[int, int]
"""A line and a column, both counted from 0."""


class Passage(NamedTuple):
    """A statement, and the comments and blank lines up to the next."""

    start: int
    end: int
    keyword: str
    row: int


class Document:
    def __init__(self, source: Source, path: Path | None = None, earlier: Document | None = None) -> None:
        """Lines end in a line feed."""
        self.source, self.path, self.text = source, path, source.text
        self.rows = self.text.split("\n")
        self.lines = _scanned(self.rows, earlier)
        self._trees: dict[str, s.Statement | None] = earlier._trees if earlier else {}
        if len(self._trees) > 2 * len(self.rows) + 100:
            self._trees = {}

    @cached_property
    def _starts(self) -> list[int]:
        return list(map(add, accumulate(map(len, self.rows), initial=0), count()))

    def offset(self, position: Position) -> int:
        row, column = position
        return len(self.text) if row >= len(self.rows) else self._starts[row] + min(column, len(self.rows[row]))

    def position(self, offset: int) -> Position:
        row = min(bisect_right(self._starts, offset), len(self.rows)) - 1
        return row, offset - self._starts[row]

    def span(self, place: Place) -> Span:
        start = self.offset((max(place.line - 1, 0), max(place.column - 1, 0)))
        return start, min(start + place.width, len(self.text))

    def place(self, span: Span) -> Place:
        """As `Source.place`, without counting the lines again."""
        row, column = self.position(span[0])
        width = min(span[1] - span[0], len(self.rows[row]) - column)
        return Place(self.source.name, row + 1, column + 1, width, self.rows[row])

    @cached_property
    def passages(self) -> list[Passage]:
        found = [own for row, line in enumerate(self.lines) if line.openings for own in self._openings(row)]
        ends = [*map(itemgetter(0), found[1:]), len(self.text)]
        return [Passage(start, end, keyword, row) for (start, keyword, row), end in zip(found, ends, strict=False)]

    def passage_at(self, offset: int) -> Passage | None:
        """It looks only at the lines around, since it is asked at every key."""
        here = self.position(max(offset, 0))[0]
        above = (own for row in range(here, -1, -1) for own in reversed(self._openings(row)) if own[0] <= offset)
        below = (own[0] for row in range(here, len(self.rows)) for own in self._openings(row) if own[0] > offset)
        first = next(above, None)
        return first and Passage(first[0], next(below, len(self.text)), *first[1:])

    def _openings(self, row: int) -> list[tuple[int, str, int]]:
        return [(self._starts[row] + token.start, token.terminal, row) for token in self.lines[row].openings]

    def tree(self, passage: Passage) -> s.Statement | None:
        """Its spans are counted from the start of the passage."""
        text = self.text[passage.start : passage.end]
        if text not in self._trees:
            self._trees[text] = read_statement(text)
        return self._trees[text]


def common_ends(old: Sequence[str], new: Sequence[str]) -> tuple[int, int]:
    """How many items are the same at the start, and then how many at the end."""
    most = min(len(old), len(new))
    head = next((at for at, (a, b) in enumerate(zip(old, new, strict=False)) if a != b), most)
    pairs = zip(range(most - head), reversed(old), reversed(new), strict=False)
    return head, next((at for at, a, b in pairs if a != b), most - head)


def _scanned(rows: list[str], earlier: Document | None) -> list[Line]:
    known = earlier.lines if earlier else []
    head, tail = common_ends(earlier.rows if earlier else [], rows)
    lines = known[:head]
    stack = lines[-1].after if lines else grammar().start
    for at in range(head, len(rows)):
        left = len(rows) - at
        if left <= tail and known[-left].before == stack:
            return lines + known[-left:]
        lines.append(scan_line(stack, rows[at]))
        stack = lines[-1].after
    return lines
