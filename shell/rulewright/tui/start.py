"""The start screen: knowledge bases in this folder, and the bundled ones."""

from __future__ import annotations

from pathlib import Path
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.screen import Screen
from textual.widgets import Footer, OptionList, Static

from rulewright.api.knowledge_base import load
from rulewright.display.text import literal
from rulewright.errors import RulewrightError
from rulewright.knowledge.loader import bundled_names
from rulewright.tui.consult import ConsultScreen


class StartScreen(Screen[None]):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("ctrl+q", "app.quit", "Quit", priority=True)]

    def compose(self) -> ComposeResult:
        local = sorted(path.name for path in Path().glob("*.kb"))
        # One without a goal has no question to ask. It is for `rulewright query`.
        bundled = {name: own.title for name in bundled_names() if (own := load(name)).goals}
        self._names = [*local, *bundled]
        labels = [literal(name) for name in local]
        labels += (literal(f"{name:<14}").append_text(literal(title, "dim")) for name, title in bundled.items())
        yield Static("Rulewright", classes="title")
        choices = OptionList(*labels, classes="panel")
        choices.border_title = "Choose a knowledge base to consult"
        yield choices
        yield Static(id="error")
        yield Footer()

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        error = self.query_one("#error", Static)
        try:
            knowledge = load(self._names[event.option_index])
            consultation = knowledge.consult() if knowledge.goals else None
        except RulewrightError as failure:
            error.update(literal(failure))
        else:
            advice = " Ask about its relations with rulewright query." * bool(knowledge.program.relations)
            error.update("" if consultation else f"That knowledge base has no goal to consult about.{advice}")
            if consultation:
                self.app.push_screen(ConsultScreen(knowledge.title, consultation, closable=True))
