"""Leads through the three steps, runs the learner between the second and the third, and changes the file at the end."""

from __future__ import annotations

import asyncio
import time
from pathlib import Path
from typing import ClassVar

from textual import on, work
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.widgets import ContentSwitcher, Input, OptionList, Tab, Tabs

from rulewright.api.background import Order, learn_apart
from rulewright.api.tasks import lesson_for
from rulewright.errors import LearnerError, RulewrightError, Source, counted, listing
from rulewright.learners.protocol import Task
from rulewright.tables.reading import Reading
from rulewright.tables.table import Table
from rulewright.tui.chrome import KeyBar, Page, TopBar
from rulewright.tui.dialogs import TABLES, Complaint, Confirm, PickFile
from rulewright.tui.learn.learner_step import LearnerStep
from rulewright.tui.learn.proposals import proposals
from rulewright.tui.learn.result_step import ResultStep
from rulewright.tui.learn.rules_step import RulesStep
from rulewright.tui.learn.survey import remedies, stated
from rulewright.tui.learn.table_step import TableStep
from rulewright.tui.turns import loaded
from rulewright.tui.workspace import Workspace

STEPS = {"table": "1 Table", "learner": "2 Learner", "rules": "3 Rules"}


class LearnScreen(Page[None]):
    HELP = """\
# Learn

Find rules in a table of past decisions, and add those that you agree with to the open file.

1. **Table.** Check each column's type. Put the cursor on the column with the answers, and press Enter to make it the
   target. Leave out any column that is filled in only after the decision. If the table could be read in two ways,
   choose one under *To settle*.
2. **Learner.** The first suits most tables. You can stop it at any time, and try another.
3. **Rules.** *Score against size* lists the result, smaller versions of it, and what other learners gave. A longer bar
   is better. Choose one, accept, edit or reject each rule, and add them to the file.

Further down the list are learners that find groups or laws in a table, and those that learn from structured examples or
an environment, for which *No table* skips the first step. Their results are shown whole: edit them under Author.

A *held-out* score is measured on rows that the learner was not shown, so it tells how the rules will do on new cases.
A score on the table's own rows is usually higher. Once you edit or reject a rule, only that second score is known.

Nothing is written to the disk until you save.
"""
    CSS_PATH = "learn.tcss"
    AUTO_FOCUS = None
    VERTICAL_BREAKPOINTS = [(0, "short"), (36, "tall")]  # noqa: RUF012
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("ctrl+r", "forward", "Next", tooltip="Go on: to the learner, to learning, or into the file"),
        Binding("escape", "back", "Back", tooltip="Stop the learner, or go back a step"),
        Binding("ctrl+t", "open", "Open a table", show=False, tooltip="Open a table of past decisions"),
    ]

    def __init__(self, workspace: Workspace, table: Path | None = None) -> None:
        super().__init__()
        self.workspace, self._opening, self.step = workspace, table, "table"
        self.table, self.learner, self.rules = TableStep(workspace), LearnerStep(), RulesStep()
        self.result = ResultStep()
        self._last: RulesStep | ResultStep = self.rules
        """The third step, which depends on the task of the last learning."""
        self._added: tuple[str, str] | None = None
        """The text that was last learned into, and what this screen made of it."""

    def compose(self) -> ComposeResult:
        yield TopBar()
        tabs = Tabs(*(Tab(label, id=step, disabled=step != "table") for step, label in STEPS.items()))
        tabs.can_focus = False
        yield tabs
        with ContentSwitcher(initial="table-step"):
            yield from (self.table, self.learner, self.rules, self.result)
        yield KeyBar(compact=True, show_command_palette=False)

    def on_mount(self) -> None:
        table = self.workspace.table
        if self._opening:
            self.table.read(self._opening, Reading())
        elif table is not None and Path(table.name).is_file():
            self.table.read(Path(table.name), table.reading)
        self.table.take_focus()

    # ---- Moving between the steps

    def go(self, step: str) -> None:
        self.step, tabs = step, self.query_one(Tabs)
        tabs.enable(step)
        tabs.active = step
        steps: dict[str, TableStep | LearnerStep | RulesStep | ResultStep] = {
            "table": self.table,
            "learner": self.learner,
            "rules": self._last,
        }
        self.query_one(ContentSwitcher).current = steps[step].id
        steps[step].take_focus()

    @on(Tabs.TabActivated)
    def _clicked(self, event: Tabs.TabActivated) -> None:
        if event.tabs.active != self.step:
            self.go(event.tabs.active)

    @on(TableStep.Surveyed)
    def _surveyed(self) -> None:
        self.query_one("#learner", Tab).disabled = self._unready() is not None
        self.go("table")

    def action_open(self) -> None:
        def chosen(path: Path | None) -> None:
            if path:
                self.table.read(path, Reading())

        self.app.push_screen(PickFile("Choose a table", TABLES), chosen)

    def action_no_table(self) -> None:
        self.learner.choose_without_table()
        self.go("learner")

    def action_back(self) -> None:
        if self.learner.has_class("busy"):
            self.workers.cancel_group(self, "learning")
        elif self.step != "table":
            self.go(list(STEPS)[list(STEPS).index(self.step) - 1])

    @on(Input.Submitted)
    @on(OptionList.OptionSelected, "#learners")
    def action_forward(self) -> None:
        if self.step == "rules":
            self._add()
        elif self.step == "learner":
            if not self.learner.has_class("busy"):
                self.learner.add_class("busy")
                self._learn()
        elif self.table.survey is None:
            self.action_open()
        elif complaint := self._unready():
            self._tell(complaint, is_warning=True)
        else:
            self.go("learner")

    def _unready(self) -> str | None:
        survey = self.table.survey
        if survey is None:
            return "This learner needs a table. Ctrl+T opens one."
        if survey.table is None or survey.obstacles(self.table.ignored):
            return "First settle how the table is read, or leave out the columns that are unclear."
        return None

    def _tell(self, words: str, is_warning: bool = False) -> None:
        self.notify(words, severity="warning" if is_warning else "information")

    # ---- Learning

    def _order(self) -> Order:
        workspace, task = self.workspace, self.learner.learner_task
        if workspace.knowledge is None or workspace.problems:
            raise LearnerError("The open file has mistakes. Correct them under Author (F3) first.")
        if any(buffer.is_dirty for buffer in workspace.buffers[1:]):
            raise LearnerError("An included file has unsaved changes. Save them (Ctrl+S) first.")
        options, survey, kind = self.learner.options(), self.table.survey, lesson_for(task)
        source, target = options.pop("source", None), options.pop("target", None)
        if kind.reads_table:
            if complaint := self._unready():
                raise LearnerError(complaint)
            assert survey is not None and survey.table is not None
            source, options["ignore"] = survey.table, sorted(self.table.ignored & set(survey.table.frame.columns))
        elif source is None:
            if survey is None or not kind.has_examples:
                raise LearnerError(f"Source: name {kind.source_help}")
            source, options = str(survey.path), stated(survey.reading) | options
            target = target or self.table.target
            options.setdefault("ignore", sorted(self.table.ignored))
        if task is Task.LABELLED_TABLE:
            target = str(options.pop("formula", self.table.target))
        return Order(
            source, target, self.learner.learner, options, Source(workspace.name, workspace.text), workspace.path
        )

    @work(group="learning")
    async def _learn(self) -> None:
        step, started = self.learner, time.monotonic()
        stage: tuple[int, int | None] = (0, None)

        def show(*now: int) -> None:
            nonlocal stage
            stage = (now[0], now[1]) if now else stage
            step.show_progress(*stage, time.monotonic() - started)

        step.query_one(Complaint).say("")
        clock = self.set_interval(1, show)
        try:
            await loaded(self, self.workspace)
            order = self._order()
            show()
            step.take_focus()
            learned = await learn_apart(order, show)
            if learned.report.task == Task.LABELLED_TABLE:
                self.rules.offer(await asyncio.to_thread(proposals, order, learned))
                self._last = self.rules
            else:
                self.result.offer(order, learned)
                self._last = self.result
            self.go("rules")
        except RulewrightError as error:
            self._refused(error)
        finally:
            clock.stop()
            was_stopping = self.step == "learner" and self.focused is not None and self.focused.id == "stop"
            step.remove_class("busy")
            if was_stopping and step.is_attached:
                step.take_focus()

    def _refused(self, error: RulewrightError) -> None:
        """What a choice about reading would settle is put where that choice is made."""
        if self.table.survey and any(remedies(problem.hint) for problem in error.problems):
            self.table.show_problems(list(error.problems))
            self.go("table")
            self.table.query_one("#settle").focus()
        else:
            self.learner.query_one(Complaint).say(error)

    # ---- Into the file

    @work(exclusive=True, group="adding")
    async def _add(self) -> None:
        await asyncio.gather(*(each.wait() for each in self.workers if each.group == "score"), return_exceptions=True)
        if self._last is self.result and self.result.result:
            order, learned = self.result.result
            broken = learned.report.changes.broken_tests if learned.report.changes else ()
            text, added = learned.text, f"the rules for {learned.report.target}"
        elif outcome := self.rules.outcome:
            order, broken = outcome.proposal.order, outcome.broken_tests
            text, added = outcome.vetted.program.source.text, counted(len(outcome.vetted.rules), "rule")
        else:
            self._tell("These rules cannot be added as they stand.", is_warning=True)
            return
        if broken:
            detail = f"These would fail: {listing(broken, 5)}."
            if not await self.app.push_screen_wait(Confirm("Add rules that break tests?", detail, yes="Add")):
                return
        self._put(order, text, added)

    def _put(self, order: Order, text: str, added: str) -> None:
        workspace = self.workspace
        if workspace.text != order.into.text and self._added != (order.into.text, workspace.text):
            self._tell("The file has changed since these rules were learned. Learn again, to keep your changes.", True)
            return
        self._added = (order.into.text, text)
        if isinstance(order.source, Table):
            workspace.table = order.source
        workspace.edit(text)
        self._tell(f"Added {added}. Ctrl+S saves, F2 consults and F3 shows the file.")
