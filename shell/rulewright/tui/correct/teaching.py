"""A conversation in which plain sentences add to value trees and relations."""

from __future__ import annotations

from functools import partial
from typing import ClassVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import VerticalScroll
from textual.widgets import Input, OptionList, Static

from rulewright.api.teaching import Lesson
from rulewright.display.edits import coloured, tests_lines
from rulewright.display.text import literal, mistake_words
from rulewright.errors import RulewrightError
from rulewright.tui.chrome import KeyBar, TopBar
from rulewright.tui.correct.parts import Dialogue
from rulewright.tui.turns import loaded, patiently
from rulewright.tui.workspace import Workspace

_OPENING = """\
Tell me something new, in one sentence. For example:
  a studio is a flat           adds a kind of a known value
  employed means salaried      adds a synonym
  a wheel is part of a car     adds a fact, and its inverse"""


class TeachScreen(Dialogue):
    HELP = """\
## Teach

Type one plain sentence at a time.

- **a studio is a flat** puts a new value under a known one, or among the values of an attribute.
- **employed means salaried** gives a value another name.
- **a wheel is part of a car** states a fact. A new relation is declared, with its inverse.

The workbench asks what it still needs to know. If it does not understand, it offers the nearest thing that it does, and
remembers your way of saying it. Nothing is saved until you press Ctrl+S.
"""
    AUTO_FOCUS = "Input"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("ctrl+z", "undo", "Undo", priority=True, tooltip="Take back the last sentence"),
        Binding("escape", "back", "Back", tooltip="Drop this sentence, or leave"),
    ]

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.lesson: Lesson | None = None
        """The one that is waiting for an answer."""
        self._before, self._is_busy = "", False
        self._history: list[tuple[str, str]] = []

    def compose(self) -> ComposeResult:
        yield TopBar()
        with VerticalScroll(id="talk", classes="panel") as talk:
            talk.border_title = "Teach"
            yield Static(literal(_OPENING, "dim"))
        yield OptionList(id="options", classes="panel")
        yield Input(id="line", classes="panel", max_length=300)
        yield KeyBar()

    def on_mount(self) -> None:
        self.query_one("#talk").anchor()
        self._prompt()
        self.call_after_refresh(self.opened)

    def _say(self, *lines: Text, classes: str = "") -> None:
        self.query_one("#talk").mount(Static(Text("\n").join(lines), classes=classes))

    def _prompt(self) -> None:
        question = self.lesson.question if self.lesson else None
        options, line = self.query_one(OptionList), self.query_one(Input)
        options.display = bool(question and question.options)
        line.display = not options.display
        options.set_options(map(literal, question.options if question else ()))
        options.highlighted = 0 if options.display else None
        options.border_title = line.border_title = "Your answer" if question else "Your sentence"
        line.value = question.default if question else ""
        (options if options.display else line).focus()

    def on_input_submitted(self, event: Input.Submitted) -> None:
        self._hear(event.value.strip())

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        if self.lesson and self.lesson.question:
            self._hear(self.lesson.question.options[event.option_index])

    def _hear(self, words: str) -> None:
        if words and not self._is_busy:
            self._is_busy = True
            self._say(literal(f"> {words}", "bold"), classes="" if self.lesson else "opening")
            self.query_one("#talk").anchor()
            self.run_worker(self._take(words))

    async def _take(self, words: str) -> None:
        await loaded(self, self.workspace)
        try:
            if self.lesson is not None:
                await patiently(self, "Thinking", partial(self.lesson.answer, words))
            elif (knowledge := self.opened()) is not None:
                self._before = knowledge.text
                self.lesson = await patiently(self, "Thinking", partial(Lesson, knowledge, words))
            if self.lesson is not None and self.lesson.question is None:
                await self._conclude(self.lesson)
        except RulewrightError as error:
            self._say(literal(mistake_words(error), "red"))
        if self.lesson is not None and self.lesson.question is not None:
            self._say(literal(self.lesson.question.text, "yellow"))
        else:
            self.lesson = None
        self._is_busy = False
        self._prompt()

    async def _conclude(self, lesson: Lesson) -> None:
        text, effect = lesson.knowledge.text, await patiently(self, "Testing", lambda: lesson.effect)
        if text != self._before and self.write(self._before, text):
            self._history.append((self._before, text))
            changed = (line for line in lesson.diff.split("\n") if line[:1] in "+-" and line[1:].strip())
            self._say(coloured("\n".join(changed), "  "))
        self._say(*map(literal, lesson.told or ["Nothing was changed."]), *tests_lines(effect))

    def action_undo(self) -> None:
        if self._history and not (self._is_busy or self.lesson):
            old, new = self._history.pop()
            if self.write(new, old):
                self._say(literal("That is taken back.", "dim"))

    def action_back(self) -> None:
        if self.lesson is None or self._is_busy:
            self.leave()
        else:
            self.lesson = None
            self._say(literal("That sentence is dropped.", "dim"))
            self._prompt()
