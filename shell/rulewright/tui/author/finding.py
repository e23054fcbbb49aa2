"""The line in which text is sought."""

from __future__ import annotations

import re
from bisect import bisect_left
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal
from textual.widgets import Input, Static

from rulewright.tui.author.editor import RuleEditor


class FindBar(Horizontal):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("down", "step(1)", "Next", tooltip="The next match"),
        Binding("up", "step(-1)", "Previous", tooltip="The match before"),
        Binding("escape", "close", "Close", tooltip="Back to the text, at this match"),
    ]
    _editor: RuleEditor | None = None

    def compose(self) -> ComposeResult:
        yield Static("Find")
        yield Input(placeholder="text in any letter case, or :12 for a line", compact=True)
        yield Static(id="matches")

    def open(self, editor: RuleEditor) -> None:
        self._editor, self.display, line = editor, True, self.query_one(Input)
        if editor.selected_text and "\n" not in editor.selected_text:
            line.value = editor.selected_text
        line.focus().select_all()

    def on_input_changed(self) -> None:
        self.action_step(0)

    def on_input_submitted(self) -> None:
        (self.action_close if self._line_number() else lambda: self.action_step(1))()

    def _line_number(self) -> int:
        found = re.fullmatch(r":([0-9]{1,9})", self.query_one(Input).value)
        return int(found[1]) if found else 0

    def action_step(self, step: int) -> None:
        editor, words = self._editor, self.query_one(Input).value
        if editor is None:
            return
        document, count = editor.scanned, ""
        sought = re.compile(re.escape(words), re.IGNORECASE) if words and not self._line_number() else None
        editor.mark_all(sought)
        if self._line_number():
            editor.reveal((document.offset((self._line_number() - 1, 0)),) * 2)
        elif spans := [found.span() for found in sought.finditer(document.text)] if sought else []:
            start = document.offset(min(editor.selection))
            at = (bisect_left(spans, (start + (step > 0), 0)) - (step < 0)) % len(spans)
            editor.reveal(spans[at], select=True)
            count = f"{at + 1:,} of {len(spans):,}"
        elif words:
            count = "not found"
        self.query_one("#matches", Static).update(count, layout=False)

    def action_close(self) -> None:
        if self._editor:
            self._editor.focus()

    def on_descendant_blur(self) -> None:
        if self.app.app_focus:
            self.display = False
            if self._editor:
                self._editor.mark_all(None)
