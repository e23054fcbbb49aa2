"""The parts of the Author screen, and how they are kept up with the text."""

from __future__ import annotations

import asyncio
import threading
from bisect import bisect_right
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from rich.text import Text
from textual import events, work
from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical
from textual.message import Message
from textual.timer import Timer
from textual.widgets import Static

from rulewright.authoring.services.background import Background, Crash
from rulewright.authoring.services.diagnostics import examine
from rulewright.authoring.services.document import Document
from rulewright.authoring.services.hover import hover
from rulewright.authoring.services.mentions import subject_at
from rulewright.authoring.services.outline import Item, outline
from rulewright.authoring.services.project import Snapshot
from rulewright.display.text import clipped, literal, mistake_words
from rulewright.errors import Problem, RulewrightError, Span
from rulewright.tui import collector
from rulewright.tui.author.colours import MISTAKE, WARNING
from rulewright.tui.author.desk import Desk
from rulewright.tui.author.editor import RuleEditor
from rulewright.tui.author.entries import Listing, outline_entry
from rulewright.tui.author.finding import FindBar
from rulewright.tui.author.panels import Panels
from rulewright.tui.chrome import KeyBar, Page, TopBar
from rulewright.tui.safekeeping import WATCH_EVERY, watch

PAUSE = 0.25
"""Seconds without a key before anything slow is done."""
_DRAFT_DELAY = 0.5
_OUTLINED_AT_ONCE, _BREATH = 100, 0.005


@dataclass
class Answered(Message):
    """From the background, about the question that was put."""

    question: object
    answer: Any


class Bench(Page[None]):
    def __init__(self, desk: Desk) -> None:
        super().__init__()
        self.workspace, self.desk, desk.on_change = desk.workspace, desk, self._on_typed
        self.panels, self.outline = Panels(self.desk), Listing("outline")
        self.editor = RuleEditor(desk, self.workspace.main)
        """That of the file which is showing."""
        self._editors = {self.workspace.main: self.editor}
        self._checker = Background()
        self._checked: Snapshot | None = None
        self._coverer: Background | None = None
        self._covered: tuple[Snapshot, str, int] | None = None
        self._table: object = None
        self._outlined: Document | None = None
        self._ui_thread = threading.get_ident()
        self._pause: Timer | None = None
        self._is_draft_due = self._has_draft_failed = False

    def compose(self) -> ComposeResult:
        yield TopBar()
        with Horizontal(id="work"):
            yield self.outline
            with Vertical(id="texts"):
                yield Static(id="included")
                yield self.editor
        yield FindBar()
        with Horizontal(id="status"):
            yield Static(id="remark")
            yield Static("1:1", id="position")
        yield self.panels
        yield KeyBar()

    async def on_mount(self) -> None:
        self.workspace.listeners.append(self._on_told)
        self.set_interval(WATCH_EVERY, lambda: watch(self.app, self.workspace) if self.is_active else None)
        self.editor.focus()

    def on_unmount(self) -> None:
        self.workspace.listeners.remove(self._on_told)
        if not any(isinstance(screen, Bench) and screen is not self for screen in self.app.screen_stack):
            collector.release()
        for background in filter(None, (self._checker, self._coverer)):
            background.close()
        if self._is_draft_due:
            self.workspace.keep_draft()

    def on_screen_resume(self) -> None:
        self.follow()
        self.catch_up()
        collector.ease()

    def on_screen_suspend(self) -> None:
        collector.release()

    def on_resize(self, event: events.Resize) -> None:
        self.set_class(event.size.width >= 130, "wide")
        self._catch_up_soon()

    async def open(self, document: Document, span: Span) -> None:
        """Show a place, in whichever file it is."""
        buffer = self.workspace.main if document is self.desk.project.root else self.workspace.buffer(document.path)
        if buffer not in self._editors:
            self._editors[buffer] = RuleEditor(self.desk, buffer)
            await self.query_one("#texts").mount(self._editors[buffer])
        self.editor = self._editors[buffer]
        for editor in self._editors.values():
            editor.display = editor is self.editor
        label = self.query_one("#included", Static)
        label.update(literal(f"{Path(buffer.name).name}, in {Path(self.workspace.name).name}. Ctrl+B goes back."))
        label.display = buffer is not self.workspace.main
        self.editor.focus().reveal(span)
        self._catch_up_soon()

    # ---- Changes

    def _on_told(self) -> None:
        if threading.get_ident() == self._ui_thread and self.is_active:
            self.follow()  # At once, or a key that came first would write the old text back.
        else:
            self.call_later(self.follow)

    def follow(self) -> None:
        """Show what other screens and programs have made of the texts."""
        for buffer, editor in self._editors.items():
            editor.become(buffer.text)
        self._catch_up_soon()

    def _on_typed(self) -> None:
        if not self._is_draft_due:
            self._is_draft_due = True
            self.set_timer(_DRAFT_DELAY, self._keep_draft)
        self._checked = None  # Even if an undo brings the same text back, the marks on the changed lines are gone.
        self.workers.cancel_group(self, "slow")
        self.workers.cancel_group(self, "outline")
        self._catch_up_soon()

    def _keep_draft(self) -> None:
        self._is_draft_due = False
        self.run_worker(self._write_draft(), group="draft")

    async def _write_draft(self) -> None:
        await asyncio.to_thread(self.workspace.keep_draft)
        if (failure := self.workspace.draft_failure) and not self._has_draft_failed:
            self._has_draft_failed = True
            self.notify(f"Unsaved work would not survive a crash. {failure}", severity="warning")

    def on_text_area_selection_changed(self) -> None:
        row, column = self.editor.cursor_location
        self.query_one("#position", Static).update(f"{row + 1}:{column + 1}", layout=False)
        self._catch_up_soon()

    def _catch_up_soon(self) -> None:
        if self._pause is not None:
            self._pause.stop()
        self._pause = self.set_timer(PAUSE, self._catch_up_in_steps)

    @work(group="slow", exclusive=True)
    async def _catch_up_in_steps(self) -> None:
        """What depends on the whole text is worked out in a thread, and remembered, so that keys can come meanwhile."""
        document = self.editor.scanned
        await asyncio.to_thread(lambda: document.passages)
        project = self.desk.project
        await asyncio.to_thread(lambda: project.declarations)
        self.catch_up()

    def catch_up(self) -> None:
        """All that is too slow for every key."""
        project, document, offset = self.desk.project, self.editor.scanned, self.editor.cursor_offset
        if project.snapshot != self._checked:
            self._checked, self.desk.unanalysed, self.panels.failure = project.snapshot, None, ""
            self._checker.submit(examine, project.snapshot, deliver=partial(self._deliver, project.snapshot))
            self.desk.reread()
            with suppress(RulewrightError):
                for included in project.documents[1:]:
                    self.workspace.buffer(included.path)  # So that it is watched.
        if self.outline.display and document is not self._outlined:
            self._make_outline(document)
        elif not self.outline.has_focus:
            self._point_outline()
        if self.panels.current == "depends" and self.editor.is_in_short_statement:
            subject = subject_at(project, document, offset)
            if (name := subject.name if subject else None) != self.panels.subject:
                self.panels.subject = name
                self.panels.turn_to("depends")
        if self.panels.current == "rows":
            self._ask_for_rows(project.snapshot, document.source.name, offset)
        self._show_remark()

    @work(group="outline", exclusive=True)
    async def _make_outline(self, document: Document) -> None:
        items: list[Item] = []
        for item in outline(document):
            items.append(item)
            if len(items) % _OUTLINED_AT_ONCE == 0:
                await asyncio.sleep(_BREATH)
        self._outlined = document
        self.outline.offer(items, outline_entry)
        self.call_after_refresh(self._point_outline)

    def _point_outline(self) -> None:
        items, offset = self.outline.items, self.editor.cursor_offset
        self.outline.put_cursor(bisect_right(items, offset, key=lambda item: item.span[0]) - 1)

    def _ask_for_rows(self, snapshot: Snapshot, file: str, offset: int) -> None:
        table = self.workspace.table
        if table is None or (table is self._table and self._covered == (snapshot, file, offset)):
            return
        from rulewright.authoring.services.coverage import cover

        if table is not self._table or self._coverer is None:
            if self._coverer is not None:
                self._coverer.close()
            self._table, self._coverer, self.panels.coverage = table, Background(table), None
        self._covered = snapshot, file, offset
        self._coverer.submit(cover, *self._covered, deliver=partial(self._deliver, self._covered))

    def _show_remark(self) -> None:
        """The problem on the cursor's line, or else the declaration of the name at the cursor."""
        editor, remark = self.editor, Text()
        if found := self.desk.on_line(editor.buffer, editor.cursor_location[0]):
            problem, kind = found[0]
            remark = literal(clipped(mistake_words(problem)), WARNING if kind else MISTAKE)
        elif editor.is_in_short_statement and (told := hover(self.desk.project, editor.scanned, editor.cursor_offset)):
            remark = literal(" ".join(clipped(f"{told.code}  {'# ' * bool(told.words)}{told.words}").split()), "dim")
        self.query_one("#remark", Static).update(remark, layout=False)

    # ---- Results

    def _deliver(self, question: object, answer: object) -> None:
        self.post_message(Answered(question, answer))

    def on_answered(self, result: Answered) -> None:
        answer = result.answer
        if result.question is self._covered:
            self.panels.coverage = (
                Problem(f"The table could not be run: {answer.reason}") if isinstance(answer, Crash) else answer
            )
        elif result.question is not self._checked or self._checked != self.desk.project.snapshot:
            return
        elif isinstance(answer, Crash):
            self.panels.failure = f"The checking could not be finished: {answer.reason}"
        else:
            self.desk.take(answer)
            self.editor.repaint()
            self._show_remark()
        self.panels.show()
