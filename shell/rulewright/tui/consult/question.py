"""The question being asked: a list to pick from, boxes to tick, or room to type, as its type calls for."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from rich.text import Text
from textual.app import ComposeResult
from textual.containers import Vertical, VerticalScroll
from textual.widgets import Input, Static

from rulewright.api.consultation import Question
from rulewright.display.text import clipped, literal
from rulewright.errors import SlipError
from rulewright.knowledge.cases import Graded, read_answer
from rulewright.knowledge.types import Numeric, spell
from rulewright.tui.consult.entry import Certainty, Line, Passage
from rulewright.tui.dialogs import Complaint, narrowed
from rulewright.tui.rows import Rows

_MOVES = {"up": -1, "down": 1, "pageup": -8, "pagedown": 8}
_HINTS = {
    "boolean": "Pick one, or type y or n",
    "choice": "Pick one, or type to search",
    "many": "Space ticks, Enter answers",
    "date": "A date, like 2026-04-06",
}
_TICKED = object()
"""Stands for whichever values have been ticked."""


class Option(NamedTuple):
    words: str
    value: Any
    indent: str = ""


def _expected(question: Question) -> str:
    """Short enough for half of 80 columns."""
    type_ = question.attribute.type
    if isinstance(type_, Numeric) and type_.low is not None and type_.high is not None:
        return f"{spell(type_.low)} to {'under ' * type_.open_top}{spell(type_.high)}"
    return question.expects[0].upper() + question.expects[1:]


class QuestionPanel(Vertical):
    """The cursor stays in one line for every kind of question but free text, so the keys never change meaning."""

    def __init__(self, take: Callable[[Question, Graded], object], act: Callable[[str], object]) -> None:
        """`take` is given each answer, and `act` the action that is picked when there is no question."""
        super().__init__(id="question", classes="panel")
        self.question: Question | None = None
        self._take, self._act = take, act
        self._options: Sequence[Option] = []
        self._shown: Sequence[Option] = []
        self._ticked: set[str] = set()
        self._narrowed_by = ""
        self._has_moved = False
        self._prompt, self._complaint = Static(id="prompt"), Complaint()
        self._line, self._passage, self._certainty = Line(self._press), Passage(self._press), Certainty(self._press)
        self._rows = Rows("choices", can_focus=False)

    def compose(self) -> ComposeResult:
        yield VerticalScroll(self._prompt, id="words", can_focus=False)
        yield from (self._line, self._passage, self._complaint, self._rows, self._certainty)

    # ---- Showing

    def ask(self, title: str, question: Question, is_graded: bool, earlier: Graded | None = None) -> None:
        """An earlier answer is offered again."""
        kind, (value, certainty) = question.kind, earlier or Graded(None)
        options = [Option(choice, choice, question.indent(choice)) for choice in question.choices]
        options += [Option("yes", True), Option("no", False)] * (kind == "boolean")
        options += [Option("", _TICKED)] * (kind == "many") + [Option("don't know", None)]
        self._ticked = set(value or ()) if kind == "many" else set()
        self._certainty.value = certainty
        self._begin(title, question.text + f" ({question.unit})" * bool(question.unit), question.help, question)
        self._line.placeholder = _HINTS.get(kind, _expected(question))
        self._certainty.display = is_graded or certainty < 1
        typed = "" if value is None or kind in ("boolean", "choice", "many") else spell(value)
        self._offer(options, typed)
        if earlier and kind in ("boolean", "choice"):
            self._rows.put_cursor([option.value for option in options].index(value))

    def rest(self, title: str, words: str, detail: str, actions: Sequence[Option]) -> None:
        """There is nothing to ask, so offer what else can be done."""
        self._begin(title, words, detail, None)
        self._line.placeholder, self._certainty.display = "What next?", False
        self._offer(actions, "")

    def _begin(self, title: str, words: str, detail: str | None, question: Question | None) -> None:
        self.question = question
        if self.border_title != title:
            self.border_title = title
        under = f"\n{clipped(detail)}" if detail else ""
        prompt, room = Text.assemble(literal(clipped(words), "bold"), literal(under, "dim")), self._prompt.size
        # Laying the screen out again is the dearest part of an answer.
        is_same_size = len(lines := prompt.split()) == room.height and all(own.cell_len < room.width for own in lines)
        self._prompt.update(prompt, layout=not is_same_size)
        self._passage.display = self._is("text")
        self._line.display = not self._is("text")
        self.complain("")

    def _offer(self, options: Sequence[Option], typed: str) -> None:
        self._options = options
        if self._is("text"):
            self._passage.load_text(typed)
        with self.prevent(Input.Changed):
            self._line.value = typed * (not self._is("text"))
            self._line.cursor_position = len(typed)
        self._narrow()
        self.resume()

    def resume(self) -> None:
        self.screen.set_focus(self._passage if self._is("text") else self._line, scroll_visible=False)

    def complain(self, message: str) -> None:
        self._complaint.say(message)

    def refuse(self, message: str) -> None:
        """What was typed is left selected, so that typing again replaces it."""
        self.complain(message)
        self._line.select_all()

    def type(self, words: str) -> None:
        self.resume()
        if self._is("text"):
            self._passage.insert(words)
        else:
            self._line.replace(words, *self._line.selection)

    def _is(self, *kinds: str) -> bool:
        return self.question is not None and self.question.kind in kinds

    def _narrow(self) -> None:
        self._narrowed_by, self._has_moved = self._line.value, False
        named = [option for option in self._options if option.value not in (None, _TICKED)]
        found = [named[place] for place in narrowed((option.words for option in named), self._line.value)]
        self._shown = [*found, *self._options[len(named) :]]
        self._rows.show(len(self._shown), self._label, 0 if found else None)

    def _label(self, place: int) -> Text:
        words, value, indent = self._shown[place]
        if value is _TICKED:
            return literal(f"→ these {len(self._ticked)}" if self._ticked else "→ none of these", "italic")
        if value is None:
            return literal(f"? {words}", "italic")
        if self._is("many"):
            return literal(f"{indent}[{'x' if value in self._ticked else ' '}] {words}")
        return literal(f"{indent}{'○' if self.question else '›'} {words}")  # noqa: RUF001

    # ---- Answering

    def on_input_changed(self, event: Input.Changed) -> None:
        event.stop()
        self._catch_up()

    def _catch_up(self) -> None:
        if self._line.value != self._narrowed_by:
            self._narrow()

    def _press(self, key: str) -> bool:
        self._catch_up()
        cursor = self._rows.cursor
        if key in _MOVES:
            self._rows.action_move(_MOVES[key])
            self._has_moved = True
        elif key == "space" and self._is("many") and not self._line.value:
            self._tick(self._shown[cursor or 0])
        elif key == "enter":
            self._enter(None if cursor is None else self._shown[cursor])
        else:
            return False
        return True

    def _enter(self, option: Option | None) -> None:
        question, typed = self.question, (self._passage.text if self._is("text") else self._line.value).strip()
        if question is None:
            if option:
                self._pick(option)
        elif option is None and not typed:
            self.complain("Type an answer, or press F5 if you don't know.")
        elif option is None or (typed and not self._has_moved and not self._ticked and _is_valid(question, typed)):
            value, certainty = question.read(typed)
            self._take(question, Graded(value, self._certainty.value if certainty == 1 else certainty))
        elif not self._is("many") or option.value in (None, _TICKED):
            self._pick(option)
        elif typed:
            self._tick(option)
        else:
            self.answer(sorted(self._ticked) or [option.value])

    def _tick(self, option: Option) -> None:
        if option.value not in (None, _TICKED):
            self._ticked ^= {option.value}
            self._offer(self._options, "")
            self._rows.put_cursor(self._shown.index(option))

    def _pick(self, option: Option) -> None:
        if self.question is None:
            self._act(option.value)
        else:
            self.answer(sorted(self._ticked) if option.value is _TICKED else option.value)

    def answer(self, value: Any) -> None:
        if self.question is not None:
            self._take(self.question, Graded(value, 1.0 if value is None else self._certainty.value))

    def on_rows_chosen(self, event: Rows.Chosen) -> None:
        event.stop()
        option = self._shown[min(event.place, len(self._shown) - 1)]
        (self._tick if self._is("many") and option.value not in (None, _TICKED) else self._pick)(option)


def _is_valid(question: Question, typed: str) -> bool:
    with suppress(SlipError):
        read_answer(question.attribute, question.read(typed))
        return True
    return False
