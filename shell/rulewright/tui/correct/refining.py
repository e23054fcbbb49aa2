"""`refine` in the workbench: each proposed edit is accepted or rejected, with the rows that it fixes and breaks."""

from __future__ import annotations

import asyncio
from contextlib import suppress
from pathlib import Path
from typing import ClassVar

from rich.text import Text
from textual import work
from textual.binding import Binding, BindingType
from textual.worker import get_current_worker

from rulewright.api.knowledge_base import KnowledgeBase
from rulewright.api.refining import Refinement, refine
from rulewright.display.edits import effect_words
from rulewright.display.text import literal, mistake_words
from rulewright.errors import RulewrightError, counted, listing
from rulewright.tables.frames import as_table
from rulewright.tables.reading import Reading
from rulewright.tables.table import Table
from rulewright.tui.correct.parts import Choices, Detail, Panes, effects
from rulewright.tui.dialogs import TABLES, Choose, Confirm, PickFile
from rulewright.tui.workspace import Workspace


class _CancelledError(Exception):
    """Ends a search that nobody is waiting for."""


class RefineScreen(Panes):
    HELP = """\
## Refine

Give a table of cases with a column of right answers. The workbench looks for the smallest edits to your rules that fix
the most rows, and passes over errors that look like noise.

Each edit shows its change to the text, the rows that it fixes and breaks, and any test that it would break. Reject
those that you disagree with, and apply the rest. Nothing is saved until you press Ctrl+S.
"""
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("space", "toggle_edit", "Accept or reject", tooltip="Take this edit, or leave it out"),
        Binding("a", "apply", "Apply", tooltip="Make the accepted edits in the open file"),
        Binding("t", "table", "Other table", tooltip="Refine on another table"),
        Binding("escape", "dismiss", "Back", tooltip="Leave the rules as they are"),
    ]

    def __init__(self, workspace: Workspace, table: Path | None = None) -> None:
        super().__init__(workspace)
        self._path, self._text = table, workspace.text
        self.found: Refinement | None = None
        self.chosen: Refinement | None = None
        """The same with only the accepted edits. None while that is being counted, or if they cannot stand alone."""
        self.rejected: set[int] = set()

    def on_mount(self) -> None:
        self._search(self._path or self.workspace.table)

    def action_table(self) -> None:
        self._search(None)

    @work(exclusive=True)
    async def _search(self, source: Path | Table | None) -> None:
        if (knowledge := self.opened()) is None:
            return
        if (
            source is None
            and (source := await self.app.push_screen_wait(PickFile("A table of right answers", TABLES))) is None
        ):
            if self.found is None:
                self.leave()
            return
        worker, self._text = get_current_worker(), knowledge.text
        self.found, self.chosen, self.rejected = None, None, set()
        self.query_one(Choices).offer("Edits", [])
        self.query_one(Detail).show("")
        self.head(literal("Reading the table…", "dim"))

        def progress(steps: int) -> None:
            if worker.is_cancelled:
                raise _CancelledError

        def search(table: Table, target: str | None) -> Refinement | None:
            with suppress(_CancelledError):
                return refine(knowledge, table, target, progress=progress)
            return None

        try:
            table = await asyncio.to_thread(as_table, source, Reading())
            target = await self._target(knowledge, table)
            if target == "":
                self.leave()
                return
            self.head(literal(f"Looking for edits, on {counted(len(table), 'row')}… Escape gives up.", "dim"))
            self.query_one(Choices).loading = True
            self.found = self.chosen = await asyncio.to_thread(search, table, target)
        except RulewrightError as error:
            self.head(literal("This table cannot be used. Press T for another.", "bold"))
            self.query_one(Detail).show("What is wrong", literal(error, "red"))
        else:
            self.workspace.table = table
            self._show()
        for choices in self.query(Choices):
            choices.loading = False
            choices.focus()

    async def _target(self, knowledge: KnowledgeBase, table: Table) -> str | None:
        """Asks only if it is not plain which goal the table has answers for. Empty if the user gives up."""
        program = knowledge.program
        options = [goal.name for goal in program.goals if table.headings.get(goal.name)]
        question = "Which goal should be refined?"
        if not options and len(program.goals) == 1 and not program.origins:
            options = [heading for heading in table.frame.columns if program.names.get(heading) is None]
            question = f"Which column has the right {program.goals[0].name}?"
        elif len(options) == 1:
            return None
        if not options:
            return None
        place = await self.app.push_screen_wait(Choose(question, options))
        return "" if place is None else options[place]

    def _show(self, trouble: str = "") -> None:
        found, chosen, choices = self.found, self.chosen, self.query_one(Choices)
        if found is None:
            return
        now = literal(f"{found.goal}: {found.wrong_before:,} of {counted(found.rows, 'row')} wrong. ", "bold")
        if chosen is not None and found.edits:
            now.append(f"With {counted(len(chosen.edits), 'edit')}: {chosen.wrong_after:,}.", "green")
        self.head(now.append_text(literal(trouble, "not bold red")))
        lines = [
            Text.assemble(
                ("✗ rejected  ", "red") if at in self.rejected else ("✓ accepted  ", "green"),
                literal(edit.summary, "dim" if at in self.rejected else ""),
                literal(f"\n  It {effect_words(edit.effect)}.", "red" if edit.effect.broken_tests else "dim"),
            )
            for at, edit in enumerate(found.edits)
        ]
        choices.offer("Edits", lines, choices.highlighted or 0)
        if not found.edits:
            words = "No small edit fixes more rows than chance would." if found.wrong_before else "Every row is right."
            self.query_one(Detail).show(
                "Nothing to propose", literal(words), *(literal(note, "dim") for note in found.notes)
            )
        self.refresh_bindings()

    def on_option_list_option_highlighted(self) -> None:
        if self.found is not None and (at := self.query_one(Choices).highlighted) is not None:
            edit, notes = self.found.edits[at], [literal(note, "dim") for note in self.found.notes]
            self.query_one(Detail).show(f"Line {edit.line}", *effects(edit.diff, edit.effect), Text(), *notes)

    def on_option_list_option_selected(self) -> None:
        self.action_toggle_edit()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action not in ("toggle_edit", "apply") or bool(self.found and self.found.edits)

    def action_toggle_edit(self) -> None:
        if (at := self.query_one(Choices).highlighted) is not None:
            self.rejected ^= {at}
            self._count(is_applied=False)

    def action_apply(self) -> None:
        self._count(is_applied=True)

    @work(exclusive=True)
    async def _count(self, is_applied: bool) -> None:
        assert self.found is not None
        self.chosen = None
        self._show()
        edits = [edit for at, edit in enumerate(self.found.edits) if at not in self.rejected]
        try:
            self.chosen = chosen = await asyncio.to_thread(self.found.only, edits)
        except RulewrightError as error:
            self._show(mistake_words(error))
            return
        self._show()
        if not is_applied:
            return
        if broken := chosen.effect.broken_tests:
            titles = listing((f'"{title}"' for title in broken), 4)
            if not await self.app.push_screen_wait(
                Confirm(f"This breaks {counted(len(broken), 'test')}", titles, yes="Apply anyway")
            ):
                return
        if not edits or self.write(self._text, chosen.knowledge.text):
            self.tell(
                f"Made {counted(len(edits), 'edit')}. Ctrl+S saves the file." if edits else "Nothing was changed."
            )
            self.leave()
