"""What the dialogues share: a screen that changes the open file, a list beside its detail, and an edit's effects."""

from __future__ import annotations

from collections.abc import Sequence
from typing import ClassVar

from rich.text import Text
from textual import events
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Container, VerticalScroll
from textual.widgets import OptionList, Static

from rulewright.api.knowledge_base import KnowledgeBase
from rulewright.authoring.effects import ChangedCase, Effect
from rulewright.display.edits import coloured, other_goals_words, tests_lines
from rulewright.display.text import literal
from rulewright.tui.chrome import KeyBar, Page, TopBar
from rulewright.tui.workspace import Workspace

_MOST_ROWS = 30
_LONGEST_DETAIL = 20_000
"""In characters."""


def sound(workspace: Workspace) -> KnowledgeBase | None:
    """The open knowledge base, unless its text has mistakes. Editing an earlier version would lose work."""
    knowledge = workspace.knowledge
    return knowledge if knowledge is not None and knowledge.text == workspace.text and not workspace.problems else None


class Dialogue(Page[None]):
    CSS_PATH = "correct.tcss"
    HORIZONTAL_BREAKPOINTS = [(0, "narrow"), (120, "wide")]  # noqa: RUF012

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.workspace = workspace

    def tell(self, words: str, is_bad: bool = False) -> None:
        self.notify(words, severity="error" if is_bad else "information")

    def opened(self) -> KnowledgeBase | None:
        """If there is nothing to work on, it says so and leaves."""
        knowledge = sound(self.workspace)
        if knowledge is None:
            self.tell("The file has mistakes. Mend them in Author (F3) first.", is_bad=True)
            self.leave()
        return knowledge

    def leave(self) -> None:
        if self.is_current:
            self.dismiss()

    def write(self, old: str, new: str) -> bool:
        if self.workspace.text != old:
            self.tell("The file has changed meanwhile, so this was not written. Please start again.", is_bad=True)
            self.leave()
            return False
        self.workspace.edit(new)
        return True


class Choices(OptionList):
    """A first click shows what a line means, and a second chooses it."""

    BINDINGS: ClassVar[list[BindingType]] = [Binding("enter", "select", "Choose", tooltip="Take this line")]

    def on_click(self, event: events.Click) -> None:
        clicked = event.style.meta.get("option")
        if clicked is not None and clicked != self.highlighted:
            event.prevent_default()
            self.highlighted = clicked

    def offer(self, question: str, lines: Sequence[Text], place: int = 0) -> None:
        self.border_title = literal(question)
        self.set_options(lines)
        self.highlighted = min(place, len(lines) - 1) if lines else None


class Detail(VerticalScroll):
    def __init__(self) -> None:
        super().__init__(Static(), id="detail", classes="panel")

    def show(self, title: str, *lines: Text) -> None:
        self.border_title = literal(title)
        whole = Text("\n").join(lines)
        self.query_one(Static).update(whole if len(whole) <= _LONGEST_DETAIL else whole[:_LONGEST_DETAIL].append("…"))
        self.scroll_home(animate=False)


class Panes(Dialogue):
    """A heading, a list, and the detail of the line that is highlighted."""

    def compose(self) -> ComposeResult:
        yield TopBar()
        yield Static(id="heading")
        with Container(id="panes"):
            yield Choices(id="choices", classes="panel")
            yield Detail()
        yield KeyBar(compact=True)

    def head(self, *lines: Text) -> None:
        self.query_one("#heading", Static).update(Text("\n").join(lines))


def effects(diff: str, effect: Effect) -> list[Text]:
    """The tests come first, since a small screen shows only the top."""
    others = [literal(f"It also {other_goals_words(effect)}.", "yellow")] * bool(effect.other_goals)
    lines = [*tests_lines(effect), *others, coloured(diff)]
    for title, cases, style in (
        ("breaks", effect.broken, "red"),
        ("fixes", effect.fixed, "green"),
        ("alters", effect.altered, "yellow"),
    ):
        if cases:
            lines += [
                Text(),
                literal(f"Rows that it {title}: {len(cases):,}", f"bold {style}"),
                *map(_row, cases[:_MOST_ROWS]),
            ]
            lines += [literal(f"  and {len(cases) - _MOST_ROWS:,} more", "dim")] * (len(cases) > _MOST_ROWS)
    return lines


def _row(case: ChangedCase) -> Text:
    place = f"row {case.row}" if case.line is None else f"line {case.line}"
    remark = f", and should be {case.expected}" if case.expected not in ("", "unknown", case.after) else ""
    return literal(f"  {place:<12}", "dim").append_text(
        literal(f"{case.before} becomes {case.after}{remark}", "not dim")
    )
