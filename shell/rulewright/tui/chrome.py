"""What frames every screen: the line at the top, and the keys that are listed at the foot."""

from __future__ import annotations

from pathlib import Path
from typing import Any, TypeVar

from textual.app import App, ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal
from textual.content import Content
from textual.messages import Prune
from textual.screen import Screen
from textual.widgets import Footer, Static

from rulewright.display.text import literal
from rulewright.errors import counted
from rulewright.tui.workspace import Workspace

_T = TypeVar("_T")

SECTIONS = {"consult": "F2", "author": "F3", "learn": "F4", "browse": "F10"}
_ROOMY = 100


def command(keys: str, action: str, words: str, tooltip: str, show: bool = False) -> Binding:
    """A key that works wherever the focus is. With `show`, the footer lists it."""
    return Binding(keys, action, words, show, keys.upper() if keys[0] == "f" else None, priority=True, tooltip=tooltip)


class Page(Screen[_T]):
    async def on_prune(self, event: Prune) -> None:
        """Textual would end the workers only after removing the widgets, which they might look for meanwhile."""
        for worker in self.workers:
            if self in worker.node.ancestors_with_self:
                worker.cancel()


class KeyBar(Footer):
    """Textual's footer is built anew at every change of focus. This one only when its keys have changed."""

    _listed: object = None

    def bindings_changed(self, screen: Screen[Any]) -> None:
        listed = [(own.binding, own.enabled) for own in screen.active_bindings.values() if own.binding.show]
        if screen.is_active and screen.app.app_focus and listed != self._listed:
            self._listed = listed
            super().bindings_changed(screen)


class Shortcut(Static):
    """Words that run one of the application's actions when they are clicked."""

    def __init__(self, key: str, words: str, action: str, id: str) -> None:
        super().__init__(Content.assemble((f"{key} " * bool(key), "not bold dim"), words), id=id)
        self._action = action

    async def on_click(self) -> None:
        await self.app.run_action(self._action)


class TopBar(Horizontal):
    def compose(self) -> ComposeResult:
        yield Shortcut("", "Rulewright", "start", "to-start").with_tooltip("Open another knowledge base (Ctrl+O)")
        yield Static(id="open-file")
        for section, key in SECTIONS.items():
            yield Shortcut(key, section.title(), f"go('{section}')", f"to-{section}")
        yield Shortcut("F1", "Help", "help", "to-help")

    def on_mount(self) -> None:
        self.show()

    @classmethod
    def show_all(cls, app: App[Any]) -> None:
        """For whenever the file, the screen or the work in hand changes."""
        for screen in app.screen_stack:
            for bar in screen.query_children(cls):
                bar.show()

    def show(self) -> None:
        workspace: Workspace | None = getattr(self.app, "workspace", None)
        line = literal(Path(workspace.name).name if workspace else "")
        is_roomy = self.app.size.width >= _ROOMY
        can_browse = getattr(self.app, "browser", None) is not None
        room = self.app.size.width - (80 if is_roomy else 62) - 12 * can_browse
        is_tight = can_browse and not is_roomy and workspace and (workspace.is_dirty or workspace.problems)
        line.truncate(max(7 if is_tight else 12, room), overflow="ellipsis")
        if workspace and workspace.is_dirty:
            line.append(
                " ● unsaved" if is_roomy or (len(line) < 15 and not can_browse and not workspace.problems) else " ●",
                "yellow",
            )
        if workspace and workspace.problems:
            line.append(f" ✗ {counted(len(workspace.problems), 'mistake')}" if is_roomy else " ✗", "red")
        if busy_with := getattr(self.app, "busy_with", ""):
            is_quitting = getattr(self.app, "waiting_quit", None) is not None
            line = literal("Ctrl+Q again quits now" if is_quitting else f"{busy_with}…", "yellow")
        for label in self.query("#open-file").results(Static):
            label.update(line, layout=False)
        current = getattr(self.app, "section", "").replace("facts", "consult")
        for section in SECTIONS:
            self.query(f"#to-{section}").set_class(section == current, "current")
        self.query("#to-browse").set(display=can_browse)

    def on_resize(self) -> None:
        self.show()
