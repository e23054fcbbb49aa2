"""Asks which value the user expected."""

from __future__ import annotations

from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.screen import ModalScreen
from textual.widgets import Input, OptionList

from rulewright.display.text import literal
from rulewright.knowledge.program import Attribute
from rulewright.knowledge.types import Boolean, choice_of


class WhyNotDialog(ModalScreen[str]):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("escape", "dismiss", "Cancel")]

    def __init__(self, goal: Attribute) -> None:
        super().__init__()
        choice = choice_of(goal.type)
        self._goal = goal
        self._values = choice.values if choice else ("true", "false") if isinstance(goal.type, Boolean) else ()

    def compose(self) -> ComposeResult:
        chooser = (
            OptionList(*map(literal, self._values)) if self._values else Input(placeholder=self._goal.type.describe())
        )
        chooser.border_title = literal(f"Which {self._goal.name} did you expect?")
        chooser.add_class("panel", "dialog")
        yield chooser

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        self.dismiss(self._values[event.option_index])

    def on_input_submitted(self, event: Input.Submitted) -> None:
        self.dismiss(event.value)
