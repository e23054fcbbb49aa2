"""A list whose lines are made only when they are seen, since it may be replaced at every key and be thousands long."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple

from rich.text import Text
from textual import events
from textual.binding import Binding, BindingType
from textual.geometry import Region, Size
from textual.message import Message
from textual.scroll_view import ScrollView
from textual.strip import Strip


class Entry(NamedTuple):
    text: Text
    target: Any = None
    """Where it leads."""


class Listing(ScrollView, can_focus=True):
    FOCUS_ON_CLICK = False  # A panel grows when it has the focus, and its lines would move from under the pointer.
    COMPONENT_CLASSES: ClassVar[set[str]] = {"listing--cursor"}
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("up", "move(-1)", show=False),
        Binding("down", "move(1)", show=False),
        Binding("pageup", "page(-1)", show=False),
        Binding("pagedown", "page(1)", show=False),
        Binding("home", "page(-1000000)", show=False),
        Binding("end", "page(1000000)", show=False),
        Binding("enter", "choose", "Go there", show=False, tooltip="Show this line's place in the rules"),
    ]

    @dataclass
    class Chosen(Message):
        listing: Listing
        target: Any

    def __init__(self, id: str, classes: str = "") -> None:
        super().__init__(id=id, classes=classes)
        self.items: Sequence[Any] = ()
        self.cursor = 0
        self._entry: Callable[[Any], Entry] = lambda item: item

    def show(self, items: Sequence[Any], entry: Callable[[Any], Entry] | None = None) -> None:
        """The items are entries, unless `entry` makes one of each. Only the former can be scrolled sideways."""
        self.items, self._entry = items, entry or (lambda item: item)
        width = 0 if entry else max((item.text.cell_len for item in items), default=0)
        self.virtual_size = Size(width, len(items))
        self.cursor = max(0, min(self.cursor, len(items) - 1))
        self.refresh()

    @property
    def entries(self) -> list[Entry]:
        return list(map(self._entry, self.items))

    def point_at(self, cursor: int) -> None:
        self.cursor = max(0, min(cursor, len(self.items) - 1))
        self.scroll_to_region(Region(self.scroll_offset.x, self.cursor, 1, 1), animate=False, immediate=True)
        self.refresh()

    def render_line(self, y: int) -> Strip:
        left, top = self.scroll_offset
        width, style = self.scrollable_content_region.width, self.rich_style
        if top + y >= len(self.items):
            return Strip.blank(width, style)
        if top + y == self.cursor:
            style += self.get_component_rich_style("listing--cursor")
        text = Text.assemble(self._entry(self.items[top + y]).text, end="")
        text.plain = text.plain.replace("\n", " ").replace("\t", " ")
        return Strip(text.render(self.app.console)).crop_extend(left, left + width, None).apply_style(style)

    def action_move(self, step: int) -> None:
        self.point_at(self.cursor + step)

    def action_page(self, step: int) -> None:
        self.point_at(self.cursor + step * self.scrollable_content_region.height)

    def action_choose(self) -> None:
        if self.items and (target := self._entry(self.items[self.cursor]).target) is not None:
            self.post_message(self.Chosen(self, target))

    def on_click(self, event: events.Click) -> None:
        offset = event.get_content_offset(self)
        if offset is not None and offset.y + self.scroll_offset.y < len(self.items):
            self.point_at(offset.y + self.scroll_offset.y)
            self.action_choose()

    def on_focus(self) -> None:
        self.refresh()

    def on_blur(self) -> None:
        self.refresh()
