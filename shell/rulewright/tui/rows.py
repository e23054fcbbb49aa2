"""A list that draws only the lines in view, so that a million cost no more than ten."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import ClassVar

from rich.text import Text
from textual import events
from textual.binding import Binding, BindingType
from textual.geometry import Size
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

    def show(self, count: int, label: Callable[[int], Text], cursor: int | None = 0) -> None:
        self.count, self._label = count, label
        self.virtual_size = Size(0, count)
        self.put_cursor(cursor)

    def put_cursor(self, place: int | None) -> None:
        self.cursor = None if place is None or not self.count else max(0, min(place, self.count - 1))
        self.reveal(self.cursor or 0)

    def reveal(self, place: int) -> None:
        """Scroll down to this line, as far as the cursor stays in view."""
        height = self.size.height
        top = min(max(self.scroll_offset.y, place - height + 1), self.cursor or 0, max(0, self.count - height))
        if height and top != self.scroll_offset.y:
            self.scroll_to(y=top, animate=False, immediate=True, force=True)
        self.refresh()

    def on_resize(self) -> None:
        self.put_cursor(self.cursor)

    def render_line(self, y: int) -> Strip:
        place, width, style = y + self.scroll_offset.y, self.scrollable_content_region.width, self.rich_style
        if place >= self.count:
            line = Text(self.empty * (y == 0), "dim")
        elif place == self.cursor:
            line, style = self._label(place), self.get_component_rich_style("rows--cursor")
            if style.color != self.rich_style.color:
                line = Text(line.plain)
        else:
            line = self._label(place)
        if "\n" in line.plain or "\t" in line.plain:
            line.plain = line.plain.replace("\n", " ").replace("\t", " ")
        line.truncate(width, overflow="ellipsis", pad=True)
        return Strip(Text.assemble(line).render(self.app.console), width).apply_style(style)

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
            self.action_choose()
