"""The two dialogs of "that's wrong": the right value of an attribute, and the expert's own wording of a rule."""

from __future__ import annotations

import asyncio
from collections.abc import Callable
from typing import Any, ClassVar

from rich.text import Text
from textual import work
from textual.app import App, ComposeResult
from textual.binding import Binding, BindingType
from textual.widgets import Static, TextArea

from rulewright.api.consultation import Question
from rulewright.api.correcting import Remedy
from rulewright.display.text import literal, mistake_words
from rulewright.errors import RulewrightError, SlipError
from rulewright.knowledge import types as t
from rulewright.knowledge.cases import Graded, read_answer
from rulewright.knowledge.program import Attribute, Kind
from rulewright.tui.dialogs import AskLine, Choose, Dialog, Picker


class _Several(Picker[list[str]]):
    HINT = "Enter ticks a value, and Tab goes on to OK"

    def __init__(self, title: str, values: tuple[str, ...], now: list[str]) -> None:
        super().__init__(title, values, {"ok": "OK"})
        self._values, self._ticked = values, set(now)

    def label(self, place: int) -> Text:
        return literal(f"[{'x' if self._values[place] in self._ticked else ' '}] {self._values[place]}")

    def pick(self, place: int) -> None:
        self._ticked ^= {self._values[place]}
        self.redraw()

    def accept(self, button: str) -> None:
        self.dismiss([value for value in self._values if value in self._ticked])


async def ask_value(app: App[Any], attribute: Attribute, now: Any) -> Graded | None:
    """None if the expert cancels. A value of None is unknown."""
    question, is_input = Question.about(attribute), attribute.kind is Kind.INPUT
    title = question.text if is_input else f"What should {attribute.name} be?"
    if attribute.is_many:
        chosen = await app.push_screen_wait(_Several(title, question.choices, now or []))
        return None if chosen is None else Graded(chosen)
    values: list[Any] = [True, False] if attribute.type == t.BOOLEAN else list(question.choices)
    if values:
        # What it is now goes last, so that the first line is always a correction.
        values = sorted([*values, *[None] * (not is_input)], key=lambda value: value == now)
        lines = [
            literal((question.indent(value) if isinstance(value, str) else "") + t.spell(value)).append(
                "  (as it is now)" * (value == now), "dim"
            )
            for value in values
        ]
        place = await app.push_screen_wait(Choose(title, lines))
        return None if place is None else Graded(values[place])

    def check(line: str) -> str | None:
        try:
            read_answer(attribute, line)
        except SlipError as slip:
            return mistake_words(slip)
        return None if line else "Type a value, or ? for unknown."

    hint = f"It is {t.spell(now)} now. Give {question.expects}" + f", in {attribute.unit}" * bool(attribute.unit) + "."
    line = await app.push_screen_wait(AskLine(title, hint=hint, check=check))
    return None if line is None else Graded(None if line == "?" else line)


class Reword(Dialog[Remedy]):
    """Stays open until the wording has no mistakes."""

    BINDINGS: ClassVar[list[BindingType]] = [Binding("ctrl+t", "try", "Try it", priority=True)]

    def __init__(self, wording: str, trial: Callable[[str], Remedy]) -> None:
        super().__init__("Your own wording", {"try": "Try it"})
        self._wording, self._trial = wording, trial

    def body(self) -> ComposeResult:
        yield Static("Ctrl+T tries it on the case, the tests and the rows.", classes="hint")
        yield TextArea(self._wording, compact=True)

    def accept(self, button: str) -> None:
        self._try()

    def action_try(self) -> None:
        self._try()

    @work(exclusive=True)
    async def _try(self) -> None:
        try:
            remedy = await asyncio.to_thread(self._trial, self.query_one(TextArea).text)
        except RulewrightError as error:
            self.complain(error.problems[0])
        else:
            self.dismiss(remedy)
