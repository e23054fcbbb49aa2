"""The text of one file, coloured by the parser's own lexer, with its problems underlined."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import ClassVar
from weakref import WeakValueDictionary

from rich.cells import cell_len
from rich.text import Text
from textual import events
from textual.binding import Binding, BindingType
from textual.document._document import Selection
from textual.geometry import Offset
from textual.strip import Strip

from rulewright.authoring.services.completion import Offer, complete
from rulewright.authoring.services.diagnostics import Diagnostic
from rulewright.authoring.services.document import Document, common_ends
from rulewright.authoring.services.highlighting import highlight
from rulewright.errors import Span, harmless
from rulewright.tui.author.colours import MISTAKE, STYLES, WARNING
from rulewright.tui.author.desk import Desk
from rulewright.tui.author.plain_text import PlainTextArea
from rulewright.tui.author.suggestions import Suggestions
from rulewright.tui.buffers import Buffer

_PROMPTING = re.compile(r'(?:[\w?\[`"]|[=<>,:|] )\Z')
"""What, before the cursor, brings up the suggestions."""
_COMMENT_MARK = re.compile(r"^(\s*)# ?")
_LONGEST_READ = 4000
"""In characters. Parsing a longer statement unasked would hold up the next key."""
_editors: WeakValueDictionary[Buffer, RuleEditor] = WeakValueDictionary()


class RuleEditor(PlainTextArea):
    COMPONENT_CLASSES: ClassVar[set[str]] = {"rule-editor--suggestions", "rule-editor--chosen"}
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("ctrl+@,ctrl+space", "complete", "Complete", show=False, key_display="^space",
                tooltip="List what can be typed here"),
        Binding("ctrl+underscore,ctrl+slash", "comment", "Comment", show=False, key_display="^/",
                tooltip="Switch the selected lines off or on"),
        Binding("ctrl+a", "select_all", show=False),
        Binding("ctrl+home", "go_to_end(False)", show=False),
        Binding("ctrl+end", "go_to_end(True)", show=False),
        Binding("ctrl+z", "undo", "Undo", show=False, tooltip="Take back the last change"),
        Binding("ctrl+y", "redo", "Redo", show=False, tooltip="Make the change again"),
    ]  # fmt: skip

    def __init__(self, desk: Desk, buffer: Buffer) -> None:
        self._desk, self.buffer, self.suggestions = desk, buffer, Suggestions()
        self._sought: re.Pattern[str] | None = None
        super().__init__(buffer.text)
        # A jump from another screen makes this one anew, and must not end what can be undone.
        if (earlier := _editors.get(buffer)) is not None and earlier.text == self.text:
            self.history, earlier.history = earlier.history, self.history
        _editors[buffer] = self

    @property
    def scanned(self) -> Document:
        return self._desk.document(self.buffer)

    @property
    def cursor_offset(self) -> int:
        return self.scanned.offset(self.cursor_location)

    @property
    def is_in_short_statement(self) -> bool:
        passage = self.scanned.passage_at(self.cursor_offset)
        return passage is None or passage.end - passage.start < _LONGEST_READ

    # ---- Showing

    def get_line(self, line_index: int) -> Text:
        row = self.document[line_index]
        # Each control character is shown as one other, so that the columns stay true.
        shown = row if row.isprintable() else "".join(own if harmless(own) == own else "\ufffd" for own in row)
        text = Text(shown.replace("\u2028", "\ufffd").replace("\u2029", "\ufffd"), end="", no_wrap=True)
        for start, end, style in self.look_of(line_index):
            text.stylize(style, start, end)
        return text

    def look_of(self, row: int) -> tuple[tuple[int, int, str], ...]:
        text, document = self.document[row], self.scanned
        is_scanned = document.rows[row : row + 1] == [text]
        marks = highlight(document.lines[row], text, self._desk.declarations.is_attribute) if is_scanned else ()
        return (
            *((start, end, STYLES[role]) for start, end, role in marks if role in STYLES),
            *_underlines(self._desk.on_line(self.buffer, row), len(text)),
            *((*found.span(), "bold underline") for found in (self._sought.finditer(text) if self._sought else ())),
        )

    def render_line(self, y: int) -> Strip:
        line = super().render_line(y)
        if not self.suggestions.offers:
            return line
        styles = (self.get_component_rich_style(f"rule-editor--{part}") for part in ("suggestions", "chosen"))
        return self.suggestions.drawn_over(line, y, self.app.console, *styles)

    def mark_all(self, sought: re.Pattern[str] | None) -> None:
        self._sought = sought
        self.repaint()

    def reveal(self, span: Span, select: bool = False) -> None:
        start, end = map(self.scanned.position, span)
        is_seen = self.scroll_offset.y <= start[0] < self.scroll_offset.y + self.scrollable_content_region.height
        self.selection = Selection(start, end if select else start)
        self.record_cursor_width()
        self.history.checkpoint()
        if not is_seen:
            self.call_after_refresh(self.scroll_cursor_visible, center=True)

    # ---- Changing

    def update_suggestion(self) -> None:
        """Textual calls this at once after any change, whereas its message would come when the text may be stale."""
        self._desk.type(self.buffer, self.text)

    def become(self, text: str) -> None:
        """As one step that can be undone. The cursor stays on its line."""
        if text != self.text:
            self.suggestions.close()
            old, new, (row, column) = self.document.lines, text.split("\n"), self.cursor_location
            head, tail = common_ends(old, new)
            row += len(new) - len(old) if row >= len(old) - tail else 0
            # One line that is the same is taken in at each end, so that there is always a line to start and end on.
            first, tail = max(head - 1, 0), max(tail - 1, 0)
            last = len(old) - tail - 1
            self.history.checkpoint()
            self.replace("\n".join(new[first : len(new) - tail]), (first, 0), (last, len(old[last])))
            self.move_cursor((row, column))

    def action_comment(self) -> None:
        (top, _), (bottom, column) = sorted(self.selection)
        bottom -= bottom > top and not column
        rows = self.document.lines[top : bottom + 1]
        is_off = all(_COMMENT_MARK.match(row) for row in rows if row.strip())
        new = [_COMMENT_MARK.sub(r"\1", row) if is_off else f"# {row}" if row.strip() else row for row in rows]
        self.history.checkpoint()
        self.replace("\n".join(new), (top, 0), (bottom, len(rows[-1])))

    def action_go_to_end(self, is_bottom: bool) -> None:
        self.move_cursor(self.document.end if is_bottom else (0, 0))

    def _new_line(self) -> None:
        """It keeps the indentation, until a blank line ends the statement."""
        self.suggestions.close()
        (row, column), end = sorted(self.selection)
        before = self.document[row][:column]
        indent = before[: len(before) - len(before.lstrip())]
        start = (row, column if before.strip() else 0)
        self.replace("\n" + indent * bool(self.document[row].strip()), start, end, maintain_selection_offset=False)

    # ---- Suggestions

    async def _on_key(self, event: events.Key) -> None:
        box, key, (row, column) = self.suggestions, event.key, self.cursor_location
        event.prevent_default()
        if box.offers and key in ("up", "down"):
            box.move(1 if key == "down" else -1)
        elif box.offers and (key == "tab" or (key == "enter" and box.is_wanted)):
            self._take(box.offers[box.cursor])
        elif box.offers and key == "escape":
            box.close()
        elif box.offers and key == "backspace":
            self.action_delete_left()
            self._suggest()
        elif key == "tab" and self.selection.is_empty and self.document[row][:column].strip():
            self.action_complete()
        elif key == "tab":
            self.insert(" " * self.indent_width, (row, 0))
        elif key == "enter":
            self._new_line()
        elif event.is_printable:
            await super()._on_key(event)
            self._suggest()
        else:
            self._close_suggestions()
            event.prevent_default(False)
            return
        self._restart_blink()
        self.refresh()
        event.stop()

    def action_complete(self) -> None:
        self._desk.reread()
        self.suggestions.is_wanted = True
        self._suggest()
        self.refresh()

    def _suggest(self) -> None:
        box, document, (row, column) = self.suggestions, self.scanned, self.cursor_location
        if box.is_wanted or (_PROMPTING.search(document.rows[row], max(column - 2, 0), column) and self._is_quick):
            (start, _), offers = complete(self._desk.declarations, document, self.cursor_offset)
            typed = document.text[start : self.cursor_offset]
            if offers and [offer.text for offer in offers] != [typed]:
                word = self.cursor_screen_offset - self.content_region.offset - Offset(cell_len(typed), 0)
                box.open(offers, word, self.scrollable_content_region.size)
                return
        box.close()

    @property
    def _is_quick(self) -> bool:
        """To complete in. Of a table, only one row is parsed."""
        passage = self.scanned.passage_at(self.cursor_offset)
        return self.is_in_short_statement or (passage is not None and passage.keyword == "TABLE")

    def _take(self, offer: Offer) -> None:
        span = complete(self._desk.declarations, self.scanned, self.cursor_offset).span
        self.suggestions.close()
        self.replace(offer.text, *map(self.scanned.position, span), maintain_selection_offset=False)

    def _close_suggestions(self) -> None:
        if self.suggestions.offers:
            self.suggestions.close()
            self.refresh()

    def on_mouse_down(self, event: events.MouseDown) -> None:
        at, box = event.get_content_offset(self), self.suggestions
        if at is not None and box.region.contains_point(at) and (offer := box.offer_at(at.y)):
            event.prevent_default()
            self._take(offer)
        self._close_suggestions()

    on_blur = on_resize = on_paste = on_mouse_scroll_up = on_mouse_scroll_down = _close_suggestions


def _underlines(diagnostics: Iterable[Diagnostic], length: int) -> Iterable[tuple[int, int, str]]:
    for own in diagnostics:
        if place := own.problem.place:
            start = max(0, min(place.column, length) - 1)
            yield start, start + place.width, f"underline {WARNING if own.kind else MISTAKE}"
