"""A document to read, with a cursor that moves from word to word."""

from __future__ import annotations

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import ClassVar

from rich.cells import cell_len, chop_cells
from rich.text import Text
from textual import events
from textual.binding import Binding, BindingType
from textual.geometry import Size
from textual.message import Message
from textual.scroll_view import ScrollView
from textual.strip import Strip

from rulewright.display.text import literal
from rulewright.errors import Span, harmless
from rulewright.text.words import located_words

# A line break inside a paragraph was put there for another width, unless a list, a table or the like follows.
_SOFT_BREAK = re.compile(r"(?<=\S)\n(?=[^\s\-*+#>|•])(?!\d+[.)] )|[^\S\n]")
_CHUNK = re.compile(r"[^ \n]+ *| +|\n")


def _shown(text: str) -> str:
    """Of the same length, so that places in it are places in the document."""
    text = _SOFT_BREAK.sub(" ", text)
    return text if harmless(text) == text else "".join(own if harmless(own) == own else "\ufffd" for own in text)


def _line_starts(text: str, width: int) -> Iterator[int]:
    used = 0
    yield 0
    for chunk in _CHUNK.finditer(text):
        word = chunk.group().rstrip(" ")
        if word == "\n":
            used = 0
            yield chunk.end()
            continue
        size, start = cell_len(word), chunk.start()
        if used and word and used + size > width:
            used = 0
            yield start
        if size > width:
            *whole, last = chop_cells(word, width)
            for piece in whole:
                yield (start := start + len(piece))
            size = cell_len(last)
        used += size + len(chunk.group()) - len(word)


class Reader(ScrollView, can_focus=True):
    """Only the lines in view are taken apart into words, so a book costs little more than a page."""

    COMPONENT_CLASSES: ClassVar[set[str]] = {"reader--cursor"}
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("left", "step(-1)", show=False),
        Binding("right", "step(1)", show=False),
        Binding("up", "climb(-1)", show=False),
        Binding("down", "climb(1)", show=False),
        Binding("pageup", "page(-1)", show=False),
        Binding("pagedown", "page(1)", show=False),
        Binding("home", "end(False)", show=False),
        Binding("end", "end(True)", show=False),
        Binding("enter", "pick", "Pick", tooltip="See where the word under the cursor leads"),
        Binding("space", "next_mark", "Next match", show=False, tooltip="Go to the next marked word"),
    ]

    @dataclass
    class Picked(Message):
        word: str

    def __init__(self) -> None:
        super().__init__(id="reader", classes="panel")
        self.cursor: Span | None = None
        self.text, self._title_length, self._starts = "", 0, [0]
        self._marks: Sequence[Span] = ()
        self._is_concept: Callable[[str], bool] = bool

    def show(
        self, text: str, title_length: int, marks: Sequence[Span], is_concept: Callable[[str], bool], at: int | None
    ) -> None:
        """The cursor goes to the first concept from `at`, or else from the first mark."""
        self.text, self._title_length, self._marks, self._is_concept = _shown(text), title_length, marks, is_concept
        self.cursor = None
        self.scroll_to(y=0, animate=False, immediate=True, force=True)
        self.on_resize()
        start = at if at is not None else marks[0][0] if marks else 0
        self._put(next(self._concepts(start, 1), None) or next(self._concepts(start, -1), None))

    def on_resize(self) -> None:
        # Room is always left for the scroll bar, so that its coming and going does not move the words.
        self._starts = list(_line_starts(self.text, max(10, (self.size.width or self.app.size.width // 2) - 1)))
        self.virtual_size = Size(0, len(self._starts))
        self._put(self.cursor)

    @property
    def word(self) -> str:
        return self.text[slice(*self.cursor)] if self.cursor else ""

    # ---- Lines and words

    def _row(self, offset: int) -> int:
        return bisect_right(self._starts, offset) - 1

    def _span(self, row: int) -> Span:
        return self._starts[row], self._starts[row + 1] if row + 1 < len(self._starts) else len(self.text)

    def _words(self, row: int) -> list[Span]:
        start, end = self._span(row)
        found = located_words(self.text[start:end])
        return [(start + first, start + last) for first, last, word in found if self._is_concept(word)]

    def _concepts(self, offset: int, step: int) -> Iterator[Span]:
        """Those that start at or after a place, or before it and backwards."""
        for row in range(self._row(offset), len(self._starts) if step > 0 else -1, step):
            yield from (word for word in self._words(row)[::step] if (word[0] >= offset) == (step > 0))

    def _column(self, offset: int) -> int:
        return cell_len(self.text[self._starts[self._row(offset)] : offset])

    def render_line(self, y: int) -> Strip:
        row, width = y + self.scroll_offset.y, self.scrollable_content_region.width
        if row >= len(self._starts):
            return Strip.blank(width, self.rich_style)
        start, end = self._span(row)
        line = Text(self.text[start:end].rstrip())
        line.stylize("bold", 0, max(0, self._title_length - start))
        near = slice(bisect_right(self._marks, start, key=lambda mark: mark[1]), bisect_left(self._marks, (end, 0)))
        for first, last in self._marks[near]:
            style = literal("", "bold underline" if self.app.no_color else "bold yellow").style
            line.stylize(style, max(0, first - start), last - start)
        if self.cursor and start <= self.cursor[0] < end:
            line.stylize(self.get_component_rich_style("reader--cursor"), *(own - start for own in self.cursor))
        line.truncate(width, pad=True)
        return Strip(line.render(self.app.console), width).apply_style(self.rich_style)

    # ---- Moving

    def _put(self, word: Span | None) -> None:
        self.cursor = word or self.cursor
        if self.cursor and self.size.height:
            row = self._row(self.cursor[0])
            top = max(min(self.scroll_offset.y, row - 1), row + 2 - self.size.height, 0)
            self.scroll_to(y=top, animate=False, immediate=True, force=True)
        self.refresh()

    def action_step(self, step: int) -> None:
        if self.cursor:
            self._put(next(self._concepts(self.cursor[step > 0], step), None))

    def action_climb(self, rows: int) -> None:
        if self.cursor:
            here, column = self._row(self.cursor[0]), self._column(self.cursor[0])
            row, step = max(0, min(here + rows, len(self._starts) - 1)), 1 if rows > 0 else -1
            edge = self._span(row)[step < 0]
            found = next(self._concepts(edge, step), None) or next(self._concepts(edge, -step), self.cursor)
            self._put(min(self._words(self._row(found[0])), key=lambda word: abs(self._column(word[0]) - column)))

    def action_end(self, is_last: bool) -> None:
        self._put(next(self._concepts(len(self.text), -1) if is_last else self._concepts(0, 1), None))

    def action_page(self, step: int) -> None:
        self.action_climb(step * max(1, self.size.height - 1))

    def action_next_mark(self) -> None:
        if self.cursor and self._marks:
            start = self._marks[bisect_left(self._marks, (self.cursor[1], 0)) % len(self._marks)][0]
            self._put(next(self._concepts(start, 1), None))

    def action_pick(self) -> None:
        if self.cursor:
            self.post_message(self.Picked(self.word))

    def on_click(self, event: events.Click) -> None:
        offset = event.get_content_offset(self)
        if offset is not None and (row := offset.y + self.scroll_offset.y) < len(self._starts):
            for first, last in self._words(row):
                if 0 <= offset.x - self._column(first) < cell_len(self.text[first:last]):
                    self._put((first, last))
                    self.action_pick()

    def on_focus(self) -> None:
        self.refresh()

    def on_blur(self) -> None:
        self.refresh()
