"""The controls in which an answer is typed, and its certainty set."""

from __future__ import annotations

from collections.abc import Callable
from typing import ClassVar

from rich.text import Text
from textual import events
from textual.binding import Binding, BindingType
from textual.reactive import reactive
from textual.widget import Widget
from textual.widgets import Input, TextArea

from rulewright.display.text import bar
from rulewright.explain.phrases import certainty_words
from rulewright.tui.rows import Viewport

Keys = Callable[[str], bool]
"""Is offered each key first, and says whether it took it. A message would let keys that are typed ahead overtake it."""

_LABEL = "How sure? "
_STEPS = 10


def _offer(keys: Keys, event: events.Key) -> None:
    if keys(event.key):
        event.stop()
        event.prevent_default()


class Line(Input, Viewport):
    # The screen has these keys, and the footer would list them first if they were the line's too.
    BINDINGS: ClassVar[list[BindingType]] = [Binding("ctrl+e,ctrl+f", "nothing", show=False)]

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action != "nothing"

    def __init__(self, keys: Keys) -> None:
        super().__init__(id="line", compact=True, select_on_focus=False)
        self._keys, self.cursor_blink = keys, False

    def on_key(self, event: events.Key) -> None:
        _offer(self._keys, event)


class Passage(TextArea):
    """For free text, which may be pasted with its paragraphs."""

    def __init__(self, keys: Keys) -> None:
        super().__init__(id="passage", compact=True, highlight_cursor_line=False)
        self._keys, self.placeholder = keys, "Type or paste. Ctrl+J begins a new line."

    def on_key(self, event: events.Key) -> None:
        if event.key == "ctrl+j":
            self.insert("\n")
        elif event.key == "enter":
            _offer(self._keys, event)


class Certainty(Widget, can_focus=True):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("left", "step(-1)", show=False),
        Binding("right", "step(1)", show=False),
    ]

    value = reactive(1.0)

    def __init__(self, keys: Keys) -> None:
        super().__init__(id="certainty")
        self._keys = keys

    def render(self) -> Text:
        hint = " ←→" if self.has_focus else " (Tab)"
        return Text.assemble(_LABEL, bar(self.value, _STEPS), f" {certainty_words(self.value)}", (hint, "dim"))

    def _set(self, steps: int) -> None:
        self.value = max(1, min(_STEPS, steps)) / _STEPS

    def action_step(self, step: int) -> None:
        self._set(round(self.value * _STEPS) + step)

    def on_click(self, event: events.Click) -> None:
        if 0 <= event.x - len(_LABEL) <= _STEPS:
            self._set(event.x - len(_LABEL) + 1)

    def on_key(self, event: events.Key) -> None:
        _offer(self._keys, event)
