"""The third step, for a task whose result stands or falls as a whole: its scores, and what it does to the file."""

from __future__ import annotations

from rich.text import Text
from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical, VerticalScroll
from textual.widgets import Button, Static

from rulewright.api.background import Learned, Order
from rulewright.display.text import literal
from rulewright.errors import counted
from rulewright.tui.learn.rules_step import changes
from rulewright.tui.learn.survey import without_flags


class ResultStep(Vertical):
    def __init__(self) -> None:
        super().__init__(id="result-step")
        self.result: tuple[Order, Learned] | None = None

    def compose(self) -> ComposeResult:
        yield Static(id="verdict")
        with VerticalScroll(id="result", classes="panel") as panel:
            panel.border_title = "What would change in the file"
            yield Static()
        with Horizontal(classes="buttons"):
            yield Button("Add to the file", "primary", action="screen.forward", compact=True)

    def take_focus(self) -> None:
        self.query_one("#result").focus()

    def offer(self, order: Order, learned: Learned) -> None:
        self.result, report = (order, learned), learned.report
        assert report.changes is not None
        size = f"{counted(report.rules, 'rule')}, {counted(report.conditions, 'condition')}"
        head = literal(f"{report.learner} learned {report.target}. {report.size_of} would have {size}.", "bold")
        self.query_one("#verdict", Static).update(Text("\n").join([head, *map(literal, report.summary)]))
        parts = [literal(f'The test "{title}" would fail.', "red") for title in report.changes.broken_tests]
        parts += (literal(without_flags(note), "dim") for note in report.notes)
        parts += [*map(literal, learned.sketch), changes(report.changes.diff)]
        self.query_one("#result Static", Static).update(Text("\n").join(parts))
        self.query_one("#result").scroll_home(animate=False)
