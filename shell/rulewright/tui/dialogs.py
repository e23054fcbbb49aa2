"""Small questions that any screen can put. Each dismisses itself with the answer, or with None on Escape.

app.push_screen(Confirm("Drop this rule?", yes="Drop"), callback)
path = await app.push_screen_wait(PickFile("Choose a table", TABLES))    # in a worker
"""

# os.path answers "no" where pathlib would raise, as for a name that is too long.
# ruff: noqa: PTH110, PTH111, PTH112

from __future__ import annotations

import os
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from pathlib import Path
from typing import ClassVar, TypeVar

from rich.text import Text
from textual import on
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, Vertical
from textual.content import Content
from textual.message import Message
from textual.screen import ModalScreen
from textual.widgets import Button, Input, OptionList, Static

from rulewright.display.text import clipped, literal
from rulewright.errors import RulewrightError, harmless
from rulewright.language.spelling import fold
from rulewright.tui.chrome import Page
from rulewright.tui.rows import Rows

_T = TypeVar("_T")

KNOWLEDGE_BASES = (".kb",)
TABLES = (".csv", ".tsv", ".txt", ".xlsx", ".xls", ".ods", ".parquet", ".json", ".jsonl", ".ndjson", ".arff", ".data")
_MOST_LISTED, _TALLEST_LIST = 500, 12


class Complaint(Static):
    """Takes up no room until there is something to say."""

    def say(self, message: object) -> None:
        if message or self.display:
            self.update(literal(clipped(str(message))))
            self.display = bool(message)


class Dialog(ModalScreen[_T | None], Page[_T | None]):
    """A titled box in the middle of the screen. A subclass gives its `body`, and names its buttons."""

    BINDINGS: ClassVar[list[BindingType]] = [Binding("escape", "cancel", "Cancel")]

    def __init__(self, title: str, buttons: Mapping[str, str] | None = None) -> None:
        """`buttons` gives each one's label by its id. The first is the usual choice."""
        super().__init__()
        self._heading, self._buttons = title, {**(buttons or {})}
        self._buttons.setdefault("cancel", "Cancel")

    def body(self) -> ComposeResult:
        yield from ()

    def compose(self) -> ComposeResult:
        with Vertical(classes="dialog") as box:
            box.border_title = literal(clipped(self._heading))
            yield from self.body()
            yield Complaint()
            with Horizontal(classes="buttons"):
                for place, (name, label) in enumerate(self._buttons.items()):
                    yield Button(Content(harmless(label)), "default" if place else "primary", id=name, compact=True)

    def complain(self, message: object) -> None:
        self.query_one(Complaint).say(message)

    def accept(self, button: str) -> None:
        """A button other than Cancel has been pressed."""

    def on_button_pressed(self, event: Button.Pressed) -> None:
        event.stop()
        if event.button.id == "cancel":
            self.action_cancel()
        else:
            self.accept(event.button.id or "")

    def action_cancel(self) -> None:
        self.dismiss(None)


class _Buttons(Dialog[_T]):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("left,up", "app.focus_previous", show=False),
        Binding("right,down", "app.focus_next", show=False),
    ]

    def __init__(self, title: str, detail: str | Text, buttons: Mapping[str, str]) -> None:
        super().__init__(title, buttons)
        self._detail = detail

    def body(self) -> ComposeResult:
        yield Static(self._detail if isinstance(self._detail, Text) else literal(self._detail))


class Decide(_Buttons[str]):
    """A row of buttons. The answer is the id of the one that is pressed."""

    def accept(self, button: str) -> None:
        self.dismiss(button)


class Confirm(_Buttons[bool]):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("y", "dismiss(True)", show=False),
        Binding("n", "cancel", show=False),
    ]

    def __init__(self, question: str, detail: str | Text = "", yes: str = "Yes", no: str = "Cancel") -> None:
        super().__init__(question if detail else "Are you sure?", detail or question, {"yes": yes, "cancel": no})

    def accept(self, button: str) -> None:
        self.dismiss(True)


class Picker(Dialog[_T]):
    """A list of any length, which typing narrows. A subclass says what picking a line does."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("up", "move(-1)", show=False),
        Binding("down", "move(1)", show=False),
        Binding("pageup", "move(-10)", show=False),
        Binding("pagedown", "move(10)", show=False),
    ]
    HINT = "Pick one, or type to search"

    def __init__(self, title: str, options: Iterable[str | Text], buttons: Mapping[str, str] | None = None) -> None:
        super().__init__(title, buttons)
        self._options, self._rows = list(options), Rows("picked-from", empty="Nothing matches.", can_focus=False)
        self._shown: Sequence[int] = range(len(self._options))

    def body(self) -> ComposeResult:
        self._rows.styles.height = max(1, min(len(self._options), _TALLEST_LIST))
        self.redraw()
        yield Input(placeholder=self.HINT, compact=True)
        yield self._rows

    @property
    def current(self) -> int | None:
        """The place, among all the options, of the one under the cursor."""
        return None if self._rows.cursor is None else self._shown[self._rows.cursor]

    def label(self, place: int) -> Text:
        option = self._options[place]
        return option if isinstance(option, Text) else literal(option)

    def pick(self, place: int) -> None:
        raise NotImplementedError

    def redraw(self) -> None:
        shown = self._shown
        self._rows.show(len(shown), lambda at: self.label(shown[at]), self._rows.cursor or 0)

    def action_move(self, step: int) -> None:
        self._rows.action_move(step)

    def on_input_changed(self, event: Input.Changed) -> None:
        event.stop()
        self._shown, self._rows.cursor = narrowed(map(str, self._options), event.value), 0
        self.redraw()

    @on(Input.Submitted)
    @on(Rows.Chosen)
    def _pick_current(self, event: Message) -> None:
        event.stop()
        if self.current is not None:
            self.pick(self.current)


def narrowed(options: Iterable[str], typed: str) -> list[int]:
    """The places of those that hold what was typed. An exact match is first, and then those that start with it."""
    if not (sought := fold(typed.strip())):
        return [place for place, _ in enumerate(options)]
    folded = enumerate(fold(words.strip()) for words in options)
    found = ((words != sought, not words.startswith(sought), place) for place, words in folded if sought in words)
    return [place for *_, place in sorted(found)]


class Choose(Picker[int]):
    """The answer is the place of the line that is chosen."""

    def pick(self, place: int) -> None:
        self.dismiss(place)


class AskLine(Dialog[str]):
    """One line of text. `check` refuses it by returning a complaint, or by raising a RulewrightError."""

    def __init__(
        self, title: str, value: str = "", hint: str = "", check: Callable[[str], str | None] | None = None
    ) -> None:
        super().__init__(title, {"ok": "OK"})
        self._value, self._hint, self._check = value, hint, check

    def body(self) -> ComposeResult:
        if self._hint:
            yield Static(literal(clipped(self._hint)), classes="hint")
        yield Input(self._value, compact=True, select_on_focus=not self._value.endswith("("))

    def on_input_submitted(self, event: Input.Submitted) -> None:
        event.stop()
        self.accept("ok")

    def accept(self, button: str) -> None:
        line = self.query_one(Input).value.strip()
        try:
            complaint = self._check(line) if self._check else None
        except RulewrightError as error:
            complaint = str(error)
        if complaint:
            self.complain(complaint)
        else:
            self.dismiss(line)


class PickFile(Dialog[Path]):
    """A file that exists. Typing narrows the list, and any path may be typed in full."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("down", "move(1)", show=False),
        Binding("up", "move(-1)", show=False),
    ]
    VERB = "Open"

    def __init__(self, title: str, suffixes: Collection[str] = (), folder: Path | None = None, name: str = "") -> None:
        super().__init__(title, {"ok": self.VERB})
        self._suffixes, self._folder, self._offered = suffixes, (folder or Path()).absolute(), name
        self._listed: list[Path] = []

    def body(self) -> ComposeResult:
        yield Static(classes="hint folder")
        yield Input(self._offered, placeholder="a name, or a path", compact=True)
        files = OptionList(compact=True, classes="files")
        files.can_focus = False
        yield files

    def on_mount(self) -> None:
        self._list()

    def _typed(self) -> tuple[Path, str]:
        """The folder that is meant, and the name in it."""
        folder, name = os.path.split(os.path.expanduser(self.query_one(Input).value.strip()))
        return Path(os.path.normpath(self._folder / folder)), name

    def _narrowing(self, name: str) -> str:
        return name.casefold()

    def _list(self) -> None:
        folder, name = self._typed()
        part = self._narrowing(name)
        try:
            found = [
                (not entry.is_dir(), entry.name.casefold(), entry)
                for entry in folder.iterdir()
                if part in entry.name.casefold() and (part.startswith(".") or not entry.name.startswith("."))
                if os.path.isdir(entry) or not self._suffixes or entry.suffix.lower() in self._suffixes
            ]
            self.complain("")
        except (OSError, ValueError) as error:
            found = []
            self.complain(f"{folder} cannot be read: {getattr(error, 'strerror', error)}")
        rows = [(folder.parent, literal("../", "blue"))] * (not part and folder != folder.parent)
        for is_file, _, entry in sorted(found)[:_MOST_LISTED]:
            rows.append((entry, literal(entry.name) if is_file else literal(f"{entry.name}/", "blue")))
        self._listed = [path for path, _ in rows]
        files = self.query_one(OptionList).set_options(label for _, label in rows)
        files.highlighted = self._first_choice()
        self.query_one(".folder", Static).update(literal(shortened(folder)))

    def _first_choice(self) -> int | None:
        files = (place for place, path in enumerate(self._listed) if not path.is_dir())
        return next(files, 0 if self._listed else None)

    def action_move(self, step: int) -> None:
        files = self.query_one(OptionList)
        (files.action_cursor_down if step > 0 else files.action_cursor_up)()

    def on_input_changed(self, event: Input.Changed) -> None:
        event.stop()
        self._list()

    def on_input_submitted(self, event: Input.Submitted) -> None:
        event.stop()
        self.accept("ok")

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        event.stop()
        self._take(self._listed[event.option_index])

    def accept(self, button: str) -> None:
        (folder, name), place = self._typed(), self.query_one(OptionList).highlighted
        is_named = bool(name) and os.path.exists(folder / name) and place == self._first_choice()
        self._take(folder / name if is_named or place is None else self._listed[place])

    def _take(self, path: Path) -> None:
        if os.path.isdir(path):
            self._folder = Path(os.path.normpath(path))
            self.query_one(Input).value = self._offered
            self._list()
        else:
            self._finish(path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path)

    def _finish(self, path: Path) -> None:
        if os.path.exists(path):
            self.dismiss(path)
        else:
            self.complain(f"There is no file called {path.name} here.")


class SaveAs(PickFile):
    """A path to write to. A file that exists is given only after the user has agreed to replace it."""

    VERB = "Save"

    def __init__(self, title: str, suggested: Path, suffixes: Collection[str] = ()) -> None:
        """A name that is typed without a suffix gets that of the suggestion."""
        super().__init__(title, suffixes or (suggested.suffix,), suggested.parent, suggested.name)
        self._suffix = suggested.suffix

    def _narrowing(self, name: str) -> str:
        return ""

    def _first_choice(self) -> int | None:
        return None

    def _finish(self, path: Path) -> None:
        target = path if path.suffix else path.with_name(path.name + self._suffix)
        if not os.path.isdir(target.parent):
            self.complain(f"There is no folder called {target.parent}.")
        elif os.path.exists(target):
            asking = Confirm("Replace the file?", f"{target} exists already.", yes="Replace")
            self.app.push_screen(asking, lambda agreed: self._replace(target, agreed))
        else:
            self.dismiss(target)

    def _replace(self, target: Path, agreed: bool | None) -> None:
        if agreed:
            self.dismiss(target)


def shortened(path: Path) -> str:
    return str("~" / path.relative_to(Path.home()) if path.is_relative_to(Path.home()) else path)
