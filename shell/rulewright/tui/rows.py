"""Lists and tables that draw only the lines in view, so that a million cost no more than ten."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import ClassVar

from rich.text import Text
from textual import events
from textual.binding import Binding, BindingType
from textual.geometry import Region, Size
from textual.message import Message
from textual.reactive import Reactive
from textual.scroll_view import ScrollView
from textual.strip import Strip

_MEASURED = 200
"""How many rows, at each end of a table, decide the widths of its columns."""


class Viewport(ScrollView):
    """Its size does not depend on what it holds, so a change to that need not lay out the whole screen again."""

    virtual_size = Reactive(Size(0, 0))

    def watch_virtual_size(self, size: Size) -> None:
        if self.is_mounted and self.container_size:
            self._scroll_update(size)


class Rows(Viewport, can_focus=True):
    COMPONENT_CLASSES: ClassVar[set[str]] = {"rows--cursor"}
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("up", "move(-1)", show=False),
        Binding("down", "move(1)", show=False),
        Binding("pageup", "page(-1)", show=False),
        Binding("pagedown", "page(1)", show=False),
        Binding("home", "move(-1_000_000_000)", show=False),
        Binding("end", "move(1_000_000_000)", show=False),
        Binding("left", "pan(-1)", show=False),
        Binding("right", "pan(1)", show=False),
        Binding("enter", "choose", show=False),
    ]

    @dataclass
    class _AtLine(Message):
        rows: Rows
        place: int

        @property
        def control(self) -> Rows:
            return self.rows

    class Moved(_AtLine):
        """The user has put the cursor on a line."""

    class Chosen(_AtLine):
        pass

    def __init__(self, id: str, title: str = "", empty: str = "", can_focus: bool = True) -> None:
        """With a title it is a panel. `empty` is shown while it has no lines."""
        super().__init__(id=id, classes="panel" if title else None)
        self.can_focus, self.border_title, self.empty = can_focus, title or None, empty
        self.count = 0
        self.cursor: int | None = None
        self.header: list[Text] = []
        """Lines that stay at the top."""
        self._label: Callable[[int], Text] = lambda place: Text()
        self._drawn: dict[int, object] = {}
        self._left = 0

    def show(self, count: int, label: Callable[[int], Text], cursor: int | None = 0, following: int = 0) -> None:
        self.count, self._label = count, label
        self.virtual_size = Size(0, max(count + len(self.header), self.size.height))
        self.put_cursor(cursor, following)
        if self._left:
            self.action_pan(0)

    def put_cursor(self, place: int | None, following: int = 0) -> None:
        """Scroll to it, and to so many of the lines after it as there is room for."""
        self.cursor = None if place is None or not self.count else max(0, min(place, self.count - 1))
        first, height = self.cursor or 0, self.size.height - len(self.header)
        top = min(max(self.scroll_offset.y, first + following - height + 1), first, max(0, self.count - height))
        if height > 0 and top != self.scroll_offset.y:
            self.scroll_to(y=top, animate=False, immediate=True, force=True)
        self._redraw()

    def on_resize(self) -> None:
        self._drawn.clear()
        self.show(self.count, self._label, self.cursor)
        self.refresh()

    # ---- Drawing

    def _place_at(self, y: int) -> int:
        return y + self.scroll_offset.y - len(self.header)

    def _line(self, y: int) -> tuple[Text, bool]:
        """And whether it has the cursor."""
        if y < len(self.header):
            return self.header[y], False
        if (place := self._place_at(y)) >= self.count:
            return Text(self.empty * (place == 0), "dim"), False
        return self._label(place), place == self.cursor

    def _redraw(self) -> None:
        """Only the lines that differ, since drawing costs more than anything else that an answer sets off."""
        width = self.size.width
        if changed := [y for y, drawn in self._drawn.items() if _look(*self._line(y)) != drawn]:
            self.refresh(*(Region(0, y, width, 1) for y in changed))

    def render_lines(self, crop: Region) -> list[Strip]:
        self._inks = self.rich_style, self.get_component_rich_style("rows--cursor")
        self._room = self.scrollable_content_region.width
        return super().render_lines(crop)

    def render_line(self, y: int) -> Strip:
        (line, is_cursor), (plain, marked) = self._line(y), self._inks
        self._drawn[y] = _look(line, is_cursor)
        if not line:
            return Strip.blank(self._room, plain)
        line = Text(line.plain) if is_cursor and marked.color != plain.color else Text.assemble(line)
        line.plain = line.plain.replace("\n", " ").replace("\t", " ")
        right = self._left + self._room
        line.truncate(right, overflow="ellipsis", pad=True)
        strip = Strip(line.render(self.app.console), right).crop(self._left)
        return strip.apply_style(marked if is_cursor else plain)

    # ---- Keys and clicks

    def action_move(self, step: int) -> None:
        self.put_cursor((-1 if step > 0 else self.count) + step if self.cursor is None else self.cursor + step)
        if self.cursor is not None:
            self.post_message(self.Moved(self, self.cursor))

    def action_page(self, step: int) -> None:
        self.action_move(step * max(1, self.size.height - len(self.header) - 1))

    def action_pan(self, step: int) -> None:
        """Sideways, as far as the end of the longest line in view."""
        room = self.scrollable_content_region.width
        widest = max((self._line(y)[0].cell_len for y in range(self.size.height)), default=0)
        self._left = max(0, min(self._left + step * (room // 3), widest - room))
        self.refresh()

    def action_choose(self) -> None:
        if self.cursor is not None:
            self.post_message(self.Chosen(self, self.cursor))

    def on_click(self, event: events.Click) -> None:
        offset = event.get_content_offset(self)
        if offset is not None and offset.y >= len(self.header) and self._place_at(offset.y) < self.count:
            self.put_cursor(self._place_at(offset.y))
            self.action_move(0)
            self.clicked(offset.x, event.chain)

    def clicked(self, column: int, times: int) -> None:
        """The second click of a double one would choose again, from a list that the first may have changed."""
        if times == 1:
            self.action_choose()


class Grid(Rows):
    """Cells in columns, under headings. A click moves the cursor, and a double click chooses."""

    def fill(
        self, headings: Sequence[Text], count: int, cells: Callable[[int], Sequence[Text]], cursor: int = 0
    ) -> None:
        cells = cache(cells)
        measured = {*range(count)[:_MEASURED], *range(count)[-_MEASURED:]}
        widths = column_widths([headings, *map(cells, measured)])
        self.header = [aligned(headings, widths)] * bool(headings)
        for line in self.header:
            line.stylize("bold dim")
        self.show(count, cache(lambda place: aligned(cells(place), widths)), cursor)

    def clicked(self, column: int, times: int) -> None:
        if times == 2:
            self.action_choose()


def column_widths(rows: Sequence[Sequence[Text]]) -> list[int]:
    return [max(cell.cell_len for cell in column) for column in zip(*rows, strict=True)]


def aligned(cells: Sequence[Text], widths: Sequence[int]) -> Text:
    gaps = [" " * (2 + max(0, width - cell.cell_len)) for cell, width in zip(cells, widths, strict=True)]
    return Text.assemble(*[part for pair in zip(cells, gaps, strict=True) for part in pair][:-1])


def _look(line: Text, is_cursor: bool) -> object:
    return line.plain, line.style, tuple(line.spans), is_cursor
