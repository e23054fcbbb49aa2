"""A list that draws only the lines in view, so that a million cost no more than ten."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import ClassVar

from rich.text import Text
from textual import events
from textual.binding import Binding, BindingType
from textual.geometry import Region, Size
from textual.message import Message
from textual.scroll_view import ScrollView
from textual.strip import Strip


class Rows(ScrollView, can_focus=True):
    COMPONENT_CLASSES: ClassVar[set[str]] = {"rows--cursor"}
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("up", "move(-1)", show=False),
        Binding("down", "move(1)", show=False),
        Binding("pageup", "page(-1)", show=False),
        Binding("pagedown", "page(1)", show=False),
        Binding("home", "move(-1_000_000_000)", show=False),
        Binding("end", "move(1_000_000_000)", show=False),
        Binding("enter", "choose", show=False),
    ]

    @dataclass
    class Moved(Message):
        """The user has put the cursor on a line."""

        rows: Rows
        place: int

        @property
        def control(self) -> Rows:
            return self.rows

    @dataclass
    class Chosen(Message):
        rows: Rows
        place: int

        @property
        def control(self) -> Rows:
            return self.rows

    def __init__(self, id: str, title: str = "", empty: str = "", can_focus: bool = True) -> None:
        """With a title it is a panel. `empty` is shown while it has no lines."""
        super().__init__(id=id, classes="panel" if title else None)
        self.can_focus, self.border_title, self.empty = can_focus, title or None, empty
        self.count = 0
        self.cursor: int | None = None
        self._label: Callable[[int], Text] = lambda place: Text()
        self._drawn: dict[int, object] = {}

    def show(self, count: int, label: Callable[[int], Text], cursor: int | None = 0, following: int = 0) -> None:
        self.count, self._label = count, label
        self.virtual_size = Size(0, max(count, self.size.height))
        self.put_cursor(cursor, following)

    def put_cursor(self, place: int | None, following: int = 0) -> None:
        """Scroll to it, and to so many of the lines after it as there is room for."""
        self.cursor = None if place is None or not self.count else max(0, min(place, self.count - 1))
        first, height = self.cursor or 0, self.size.height
        top = min(max(self.scroll_offset.y, first + following - height + 1), first, max(0, self.count - height))
        if height and top != self.scroll_offset.y:
            self.scroll_to(y=top, animate=False, immediate=True, force=True)
        self._redraw()

    def on_resize(self) -> None:
        self._drawn.clear()
        self.show(self.count, self._label, self.cursor)
        self.refresh()

    def _line(self, y: int, top: int) -> tuple[Text, bool]:
        place = y + top
        if place >= self.count:
            return Text(self.empty * (y == 0), "dim"), False
        return self._label(place), place == self.cursor

    def _redraw(self) -> None:
        """Only the lines that differ, since drawing costs more than anything else that an answer sets off."""
        width, top = self.size.width, self.scroll_offset.y
        if changed := [y for y, drawn in self._drawn.items() if _look(*self._line(y, top)) != drawn]:
            self.refresh(*(Region(0, y, width, 1) for y in changed))

    def render_lines(self, crop: Region) -> list[Strip]:
        self._inks = self.rich_style, self.get_component_rich_style("rows--cursor")
        self._room = self.scrollable_content_region.width
        return super().render_lines(crop)

    def render_line(self, y: int) -> Strip:
        (line, is_cursor), (plain, marked) = self._line(y, self.scroll_offset.y), self._inks
        self._drawn[y] = _look(line, is_cursor)
        if not line:
            return Strip.blank(self._room, plain)
        line = Text(line.plain) if is_cursor and marked.color != plain.color else Text.assemble(line)
        line.plain = line.plain.replace("\n", " ").replace("\t", " ")
        line.truncate(self._room, overflow="ellipsis", pad=True)
        return Strip(line.render(self.app.console), self._room).apply_style(marked if is_cursor else plain)

    def action_move(self, step: int) -> None:
        self.put_cursor((-1 if step > 0 else self.count) + step if self.cursor is None else self.cursor + step)
        if self.cursor is not None:
            self.post_message(self.Moved(self, self.cursor))

    def action_page(self, step: int) -> None:
        self.action_move(step * max(1, self.size.height - 1))

    def action_choose(self) -> None:
        if self.cursor is not None:
            self.post_message(self.Chosen(self, self.cursor))

    def on_click(self, event: events.Click) -> None:
        offset = event.get_content_offset(self)
        if offset is not None and offset.y + self.scroll_offset.y < self.count:
            self.put_cursor(offset.y + self.scroll_offset.y)
            self.action_move(0)
            self.clicked(offset.x, event.chain)

    def clicked(self, column: int, times: int) -> None:
        """The second click of a double one would choose again, from a list that the first may have changed."""
        if times == 1:
            self.action_choose()


def _look(line: Text, is_cursor: bool) -> object:
    return line.plain, line.style, tuple(line.spans), is_cursor
