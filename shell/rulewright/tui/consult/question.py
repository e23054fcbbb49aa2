"""The question being asked, with the right widget for its type."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical
from textual.message import Message
from textual.widgets import Button, Input, Label, OptionList, SelectionList, Static

from rulewright.api.consultation import Question
from rulewright.display.text import literal
from rulewright.knowledge.cases import Graded


class QuestionPanel(Vertical):
    BORDER_TITLE = "Question"

    @dataclass
    class Answered(Message):
        question: Question
        value: Any
        certainty: Any

    def __init__(self, graded: bool) -> None:
        super().__init__(id="question", classes="panel")
        self.question: Question | None = None
        self._graded = graded
        self._values: list[Any] = []

    def compose(self) -> ComposeResult:
        yield Static(id="prompt")
        yield Static(id="help")
        yield OptionList(id="one", compact=True)
        yield SelectionList[str](id="several", compact=True)
        yield Button("Done", id="done", compact=True)
        yield Input(id="typed", compact=True)
        yield Static(id="error")
        with Horizontal(id="doubt"):
            yield Label("Certainty, 0 to 1 (Tab): ")
            yield Input(placeholder="1", id="certainty", compact=True)

    def ask(self, question: Question | None, earlier: Graded | None = None) -> None:
        """With no question, say that the consultation is over. An earlier answer is offered again."""
        self.question = question
        kind = question.kind if question else None
        shown = {"boolean": "one", "choice": "one", "many": "several", None: None}.get(kind, "typed")
        for name in ("one", "several", "typed"):
            self.query_one(f"#{name}").display = name == shown
        self.query_one("#done").display = kind == "many"
        self.query_one("#doubt").display = self._graded and question is not None
        self.query_one("#certainty", Input).value = str(earlier.certainty) if earlier and earlier.certainty < 1 else ""
        self.complain("")
        if question is None:
            self._say("No more questions.", "Pick an answer to change it, or press F4 to ask why not.")
            return
        self._say(question.text + f" ({question.unit})" * bool(question.unit), question.help or "")
        self._offer(question, earlier.value if earlier else None)
        self.query_one(f"#{shown}").focus()

    def _say(self, prompt: str, help_: str) -> None:
        self.query_one("#prompt", Static).update(literal(prompt))
        self.query_one("#help", Static).update(literal(help_))
        self.query_one("#help").display = bool(help_)

    def _offer(self, question: Question, earlier: Any) -> None:
        labels = [literal(question.indent(choice) + choice) for choice in question.choices]
        if question.kind == "many":
            several = self.query_one("#several", SelectionList)
            ticks = [choice in (earlier or ()) for choice in question.choices]
            several.clear_options().add_options(list(zip(labels, question.choices, ticks, strict=True)))
            several.highlighted = 0
        elif question.kind in ("boolean", "choice"):
            self._values = [*(question.choices or (True, False)), None]
            one = self.query_one("#one", OptionList)
            one.set_options([*(labels or (literal("yes"), literal("no"))), literal("don't know", "italic")])
            one.highlighted = 0 if earlier is None else self._values.index(earlier)
        else:
            typed = self.query_one("#typed", Input)
            typed.placeholder = "a date, like 2026-04-06" if question.kind == "date" else question.expects
            typed.value = "" if earlier is None else str(earlier).removesuffix(".0" * (question.kind == "number"))

    def complain(self, message: str) -> None:
        error = self.query_one("#error", Static)
        error.update(literal(message))
        error.display = bool(message)

    def answer(self, value: Any, certainty: Any = 1.0) -> None:
        if self.question is not None:
            stated = self.query_one("#certainty", Input).value.strip()
            self.post_message(self.Answered(self.question, value, stated or certainty))

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        event.stop()
        self.answer(self._values[event.option_index])

    def on_button_pressed(self) -> None:
        self.answer(self.query_one("#several", SelectionList).selected)

    def on_input_submitted(self, event: Input.Submitted) -> None:
        if event.input.id == "certainty":
            self.screen.focus_previous()
        elif not event.value.strip():
            self.complain("Type an answer, or press F5 if you don't know.")
        elif self.question is not None:
            self.answer(*self.question.read(event.value))
