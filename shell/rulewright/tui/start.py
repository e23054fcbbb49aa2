"""The start screen: something to open, or a way to begin."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import ClassVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Vertical
from textual.screen import Screen
from textual.widgets import OptionList, Static
from textual.widgets.option_list import Option

from rulewright.display.text import literal
from rulewright.files import bundled
from rulewright.knowledge.loader import bundled_names
from rulewright.tui.chrome import KeyBar, TopBar
from rulewright.tui.dialogs import KNOWLEDGE_BASES, TABLES, PickFile, shortened
from rulewright.tui.drafts import Drafts
from rulewright.tui.navigation import OpenFile
from rulewright.tui.preferences import Preferences

_NAME_WIDTH = 22

Entry = tuple[str, str, Callable[[], object]]
"""A name, a few words about it, and what choosing it does."""


class StartScreen(Screen[None]):
    HELP = """\
A **knowledge base** is a text file of rules. Open one to **consult** it: it asks what it needs to know, and explains
what it concludes. To see how that goes, choose an example such as `loan` or `car`.

To make your own, write the rules (**New knowledge base**), or have them learned from a spreadsheet of past
decisions (**Learn from a table**). Saving an example saves a copy, under a name that you give.
"""
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("o", "pick", "Open a file", tooltip="Look for a .kb file in any folder"),
        Binding("n", "new", "New", tooltip="Begin an empty knowledge base"),
        Binding("l", "learn", "Learn from a table", tooltip="Begin a knowledge base from past decisions"),
        Binding("q", "app.quit", "Quit"),
    ]

    def compose(self) -> ComposeResult:
        self._actions: list[Callable[[], object] | None] = []
        options: list[Option] = []
        for heading, entries in self._groups():
            if entries:
                options.append(Option(literal("\n" * bool(options) + heading, "bold"), disabled=True))
                options += (Option(_line(name, words)) for name, words, _ in entries)
                self._actions += [None, *(action for _, _, action in entries)]
        yield TopBar()
        with Vertical(id="welcome"):
            yield Static("Rules that you can read, question and correct.", id="motto")
            yield OptionList(*options, classes="panel")
        yield KeyBar(compact=True)

    def on_mount(self) -> None:
        self.query_one(OptionList).action_first()

    def _groups(self) -> Iterator[tuple[str, list[Entry]]]:
        def opening(file: Path | str) -> Callable[[], object]:
            return lambda: self.post_message(OpenFile(file))

        here = Path.cwd()
        recent = [path for path in Preferences.load().recent if os.path.isfile(path)]  # noqa: PTH113
        local = [path for path in sorted(Path().glob("*.kb")) if path.resolve() not in recent]
        nearby = [path.relative_to(here) if path.is_relative_to(here) else path for path in recent]
        if Drafts(None).abandoned():
            yield "Not saved", [("untitled.kb", "Work from a run that was cut short", self.action_new)]
        yield "Recent", [(path.name, shortened(path.absolute().parent), opening(path)) for path in nearby]
        yield "In this folder", [(path.name, "", opening(path)) for path in local]
        yield "Examples", [(name, _title(name), opening(name)) for name in bundled_names()]
        yield (
            "Your own",
            [
                ("Open a file…", "A .kb file in any folder", self.action_pick),
                ("New knowledge base", "Write the rules yourself", self.action_new),
                ("Learn from a table…", "Find the rules in past decisions", self.action_learn),
                (
                    "Browse documents…",
                    "Search and read an index",
                    partial(self.app.call_later, self.app.run_action, "browse(True)"),
                ),
            ],
        )

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        if action := self._actions[event.option_index]:
            action()

    def action_pick(self) -> None:
        def chosen(path: Path | None) -> None:
            if path:
                self.post_message(OpenFile(path))

        self.app.push_screen(PickFile("Open a knowledge base", KNOWLEDGE_BASES), chosen)

    def action_new(self) -> None:
        self.post_message(OpenFile(None, "author"))

    def action_learn(self) -> None:
        def chosen(path: Path | None) -> None:
            if path:
                self.post_message(OpenFile(None, "learn", path))

        self.app.push_screen(PickFile("Choose a table of past decisions", TABLES), chosen)


def _title(name: str) -> str:
    """Loading every example only for its title would double the time to start."""
    found = re.search(r'^title "(.*)"$', (bundled("knowledge_bases") / f"{name}.kb").read_text("utf-8"), re.MULTILINE)
    return found[1] if found else ""


def _line(name: str, words: str) -> Text:
    return literal(f"  {name:<{_NAME_WIDTH}} ").append_text(literal(words, "dim"))
