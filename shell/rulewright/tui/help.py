"""The help for a screen: what it says of itself, and its keys."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, ClassVar

from rich.table import Table
from textual.app import ComposeResult
from textual.binding import ActiveBinding, Binding, BindingType
from textual.containers import VerticalScroll
from textual.screen import Screen
from textual.widgets import Markdown, Static

from rulewright.display.text import literal
from rulewright.tui.dialogs import Dialog


def commands(screen: Screen[Any]) -> Iterator[ActiveBinding]:
    """What can be done on a screen, once each. Moving a cursor, and the like, is left out."""
    focused = [own for own in screen.active_bindings.values() if own.node not in (screen, screen.app) and own.tooltip]
    general = [
        ActiveBinding(node, binding, True, binding.tooltip)
        for node in (screen, screen.app)
        for binding in Binding.make_bindings(
            own for kind in type(node).__mro__ for own in vars(kind).get("BINDINGS", ())
        )
        if binding.tooltip or (binding.show and binding.description)
        if node is screen.app or node.check_action(binding.action.partition("(")[0], ())
    ]
    seen = set()
    for command in (*focused, *general):
        if command.binding.action not in seen:
            seen.add(command.binding.action)
            yield command


class HelpDialog(Dialog[None]):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("f1,question_mark,q", "cancel", "Close")]

    def __init__(self, screen: Screen[Any]) -> None:
        super().__init__("Help", {"cancel": "Close"})
        self._words: str = getattr(screen, "HELP", None) or ""
        self._commands = list(commands(screen))

    def body(self) -> ComposeResult:
        keys = Table.grid(padding=(0, 2))
        for command in self._commands:
            key = self.app.get_key_display(command.binding)
            keys.add_row(
                literal(key, "bold yellow"), literal(command.binding.description), literal(command.tooltip, "dim")
            )
        with VerticalScroll():
            yield Markdown(self._words, open_links=False)
            yield Static(keys)
