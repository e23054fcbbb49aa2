"""A text area that stays quick on a long file, and whose lines end only where the language's do."""

from __future__ import annotations

import re
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass
from itertools import islice

from rich.cells import cell_len
from textual.cache import LRUCache
from textual.document._document import Document, EditResult, Location
from textual.document._document_navigator import DocumentNavigator
from textual.document._wrapped_document import WrappedDocument
from textual.expand_tabs import get_tab_widths
from textual.geometry import Offset, Size
from textual.strip import Strip
from textual.widgets import TextArea

from rulewright.tui.rows import Viewport

_INDENT = 2
_BRACKET_REACH = 3000
_LINE_END = re.compile("\r\n|\r|\n")


def _width(line: str) -> int:
    return len(line) if line.isascii() and line.isprintable() else cell_len(line.expandtabs(_INDENT))


class _Lines(Document):
    """Textual's own would break a quoted text at a form feed, and measure every line after every key."""

    def __init__(self, text: str) -> None:
        super().__init__("")
        self._widths, self._text = [0], ""
        self.replace_range((0, 0), (0, 0), text)

    @property
    def text(self) -> str:
        return self._text

    def get_size(self, tab_width: int) -> Size:
        return Size(max(self._widths), len(self._widths))

    def replace_range(self, start: Location, end: Location, text: str) -> EditResult:
        (top, left), (bottom, right) = sorted((start, end))
        replaced, lines = self.get_text_range(start, end), self.lines
        new = _LINE_END.split(text.replace("\0", ""))
        new[0] = "".join(lines[top : top + 1])[:left] + new[0]
        finish = top + len(new) - 1, len(new[-1])
        new[-1] += "".join(lines[bottom : bottom + 1])[right:]
        lines[top : bottom + 1] = new
        self._widths[top : bottom + 1] = map(_width, new)
        self._text = "\n".join(lines)
        return EditResult(finish, replaced)


@dataclass
class _EachLine:
    """Stands in for a list with an item for each line."""

    wrapped: WrappedDocument
    item: Callable[[int], object]

    def __len__(self) -> int:
        return self.wrapped.height

    def __getitem__(self, row: int) -> object:
        return self.item(range(len(self))[row])


class _Unwrapped(WrappedDocument):
    """Lines are never wrapped, so no table of where they are shown need be kept up."""

    def wrap(self, width: int, tab_width: int | None = None) -> None:
        self.wrap_range((0, 0), (0, 0), (0, 0))

    def wrap_range(self, start: Location, old_end: Location, new_end: Location) -> None:
        """The tables that Textual looks into are the same for any text with so many lines."""
        self._wrap_offsets = _EachLine(self, lambda row: [])  # type: ignore[assignment]
        self._offset_to_line_info = _EachLine(self, lambda row: (row, 0))  # type: ignore[assignment]
        self._line_index_to_offsets = _EachLine(self, lambda row: [row])  # type: ignore[assignment]

    @property
    def height(self) -> int:
        return self.document.line_count

    def get_tab_widths(self, line_index: int) -> list[int]:
        return [width for _, width in get_tab_widths(self.document[line_index], _INDENT)]

    def location_to_offset(self, location: Location) -> Offset:
        row = min(location[0], self.height - 1)  # While an undo is half done, the cursor may be past the end.
        return Offset(_width(self.document[row][: location[1]]), row)


class PlainTextArea(TextArea, Viewport):
    def __init__(self, text: str) -> None:
        self._drawn: LRUCache[Hashable, Strip] = LRUCache(512)
        super().__init__(text, soft_wrap=False, tab_behavior="indent", show_line_numbers=True, max_checkpoints=1000)
        self.set_reactive(TextArea.indent_width, _INDENT)

    def _set_document(self, text: str, language: str | None) -> None:
        self.document = _Lines(text)
        self.wrapped_document = _Unwrapped(self.document, tab_width=_INDENT)
        self.navigator = DocumentNavigator(self.wrapped_document)
        self._rewrap_and_refresh_virtual_size()

    def _refresh_size(self) -> None:
        """Textual follows the cursor before the text has grown, and not at all when the room shrinks."""
        super()._refresh_size()
        if self.is_mounted and self.size:
            self.scroll_cursor_visible()

    def _watch_language(self, language: str | None) -> None:
        """It has none of Textual's languages."""

    def _yield_character_locations(self, start: Location) -> Iterable[tuple[str, Location]]:
        return islice(super()._yield_character_locations(start), _BRACKET_REACH)

    def _yield_character_locations_reverse(self, start: Location) -> Iterable[tuple[str, Location]]:
        return islice(super()._yield_character_locations_reverse(start), _BRACKET_REACH)

    def look_of(self, row: int) -> Hashable:
        """Whatever decides how a line is shown, beside its text."""
        return None

    def _render_line(self, y: int) -> Strip:
        """Textual forgets every line at each key. Those away from the cursor are remembered here."""
        if style := self._theme.cursor_line_style:
            self._theme.cursor_line_style = style.background_style  # Its colour would cover the highlighting.
        (left, top), bracket = self.scroll_offset, self.matching_bracket_location
        row = top + y
        if row >= self.document.line_count or self.selection.contains_line(row) or (bracket and bracket[0] == row):
            return super()._render_line(y)
        key = row, self.document[row], self.look_of(row), left, self.size.width, self.gutter_width
        if (line := self._drawn.get(key)) is None:
            line = self._drawn[key] = super()._render_line(y)
        return line

    def notify_style_update(self) -> None:
        self._drawn.clear()
        super().notify_style_update()

    def _app_theme_changed(self) -> None:
        super()._app_theme_changed()
        self._drawn.clear()
        self.repaint()

    def repaint(self) -> None:
        """For when `look_of` may have changed."""
        self._line_cache.clear()
        self.refresh()
