"""The Author screen's commands."""

from __future__ import annotations

import asyncio
from pathlib import Path
from typing import ClassVar

from textual import work
from textual.app import SuspendNotSupported
from textual.binding import Binding, BindingType
from textual.widgets import Static

from rulewright.authoring.services.document import Document
from rulewright.authoring.services.mentions import definition, mention_at, references
from rulewright.authoring.services.outline import Item
from rulewright.authoring.services.renaming import renamable, rename
from rulewright.errors import Place, RulewrightError, Span, counted, harmless
from rulewright.language.formatter import format_source
from rulewright.tui.author.bench import Bench
from rulewright.tui.author.finding import FindBar
from rulewright.tui.author.handoff import editor_command, hand_off
from rulewright.tui.author.listing import Listing
from rulewright.tui.dialogs import TABLES, AskLine, PickFile
from rulewright.tui.safekeeping import watch
from rulewright.tui.workspace import Workspace


def _key(keys: str, action: str, words: str, tooltip: str, show: bool = False) -> Binding:
    shown_as = keys.upper() if keys.startswith("f") else None
    return Binding(keys, action, words, show, shown_as, priority=True, tooltip=tooltip)


class AuthorScreen(Bench):
    CSS_PATH = "author.tcss"
    HELP = """
Write rules here. They are checked, and their tests are run, whenever you pause.

```
input age: integer ask "How old is the applicant?"
input job: {salaried, retired, none}
goal decision: {approve, decline} default decline

rule earner
  if [age >= 18] [job = salaried, retired]
  then decision = approve

test "a minor" given age = 17, job = none expect decision = decline
```

- Suggestions come up as you type. **Tab** takes one.
- A mistake is underlined in red. A gap, a conflict or a failed test is underlined in yellow.
- In the lists below the text, **Enter** or a click goes to the place, and **Escape** goes back to the text.
- **Depends** and **Rows** follow the cursor.
- Work that is not saved is kept, and offered again after a crash.
"""
    BINDINGS: ClassVar[list[BindingType]] = [
        _key("ctrl+f", "find", "Find", "Look for text, or go to a line", show=True),
        _key("ctrl+g,f12", "definition", "Definition", "Go to where the name at the cursor is declared", show=True),
        _key("ctrl+b", "back", "Back", "Return to where the cursor was before it jumped"),
        _key("ctrl+n", "panel('uses')", "Uses", "List where the name at the cursor is used"),
        _key("ctrl+r", "rename", "Rename", "Change the name at the cursor, everywhere", show=True),
        _key("ctrl+l", "format", "Format", "Lay the file out in the standard way", show=True),
        _key("ctrl+t", "table", "Table", "Load a table, to see the rows that each rule covers", show=True),
        _key("ctrl+e", "hand_off", "Own editor", "Edit in the program that EDITOR names"),
        _key("f5", "panel('problems')", "Problems", "Mistakes, gaps and conflicts"),
        _key("f6", "panel('tests')", "Tests", "The results of the file's tests, and why any failed"),
        _key("f7", "panel('depends')", "Depends", "What the name at the cursor rests on, and what rests on it"),
        _key("f8", "panel('rows')", "Rows", "The rows that the rule at the cursor covers and gets wrong"),
        _key("f9", "outline", "Outline", "The statements of the file"),
        Binding("escape", "to_text", show=False),
    ]

    def __init__(self, workspace: Workspace, place: Place | None = None) -> None:
        super().__init__(workspace)
        self._place = place or next((problem.place for problem in workspace.problems), None)
        self._trail: list[Place] = []
        if workspace.table is not None and not workspace.problems:
            self.panels.current = "rows"

    async def on_mount(self) -> None:
        if self._place and (found := self.desk.locate(self._place)):
            await self._jump(*found)

    def _say(self, words: object) -> None:
        is_error = isinstance(words, RulewrightError)
        if isinstance(words, RulewrightError):
            problem = words.problems[0]
            where = f" ({Path(problem.place.file).name}:{problem.place.line})" if problem.place else ""
            words = f"{problem.message}{where.replace(':0)', ')')}\n{problem.hint}".strip()
        self.notify(harmless(str(words)), severity="error" if is_error else "information", markup=False)

    # ---- Moving about

    async def _jump(self, document: Document, span: Span) -> None:
        left = self.editor.scanned.place((self.editor.cursor_offset,) * 2)
        try:
            await self.open(document, span)
            self._trail.append(left)
        except RulewrightError as error:
            self._say(error)

    async def on_listing_chosen(self, event: Listing.Chosen) -> None:
        target = event.target
        if isinstance(target, Item):
            await self._jump(self.editor.scanned, target.name_span)
            self.remove_class("outlined")
        elif isinstance(target, Place):
            if found := self.desk.locate(target):
                await self._jump(*found)
        else:
            names = self.desk.project.declarations
            if symbol := names.attributes.get(target) or names.relations.get(target):
                await self._jump(symbol.document, symbol.span)

    async def action_definition(self) -> None:
        if found := definition(self.desk.project, self.editor.scanned, self.editor.cursor_offset):
            await self._jump(*found)
        else:
            self._say("Put the cursor on a name that is declared, or on an include.")

    async def action_back(self) -> None:
        root = self.desk.project.root
        if found := self.desk.locate(self._trail.pop()) if self._trail else None:
            await self.open(*found)
        elif self.editor.scanned is not root:
            await self.open(root, (0, 0))

    def action_find(self) -> None:
        self.query_one(FindBar).open(self.editor)

    def action_to_text(self) -> None:
        """From the text itself, it leads to the list below."""
        self.remove_class("outlined")
        (self.panels.listing if self.editor.has_focus else self.editor).focus()

    def action_panel(self, name: str) -> None:
        """Depends and Rows follow the cursor, so they take the keyboard only when asked for again."""
        panels, is_again = self.panels, name == self.panels.current
        if name == "uses":
            project = self.desk.project
            mention = mention_at(project, self.editor.scanned, self.editor.cursor_offset)
            panels.uses = references(project, mention.symbols[0]) if mention and mention.symbols else []
        panels.turn_to(name)
        self.catch_up()
        if is_again and panels.listing.has_focus:
            self.editor.focus()
        elif is_again or name not in ("depends", "rows"):
            panels.listing.focus()

    def action_outline(self) -> None:
        if self.outline.has_focus:
            self.action_to_text()
        else:
            self.add_class("outlined")
            self.catch_up()
            self.outline.focus()

    # ---- Changing

    def action_format(self) -> None:
        try:
            text = format_source(self.editor.buffer.source)
        except RulewrightError as error:
            self._say(error)
            return
        self._say(
            "It is in the standard layout already." if text == self.editor.text else "Formatted. Ctrl+Z undoes it."
        )
        self.editor.become(text)

    @work(group="command")
    async def action_rename(self) -> None:
        project, document, offset = self.desk.project, self.editor.scanned, self.editor.cursor_offset
        try:
            symbol = renamable(project, document, offset).symbols[0]
            hint = "It is changed wherever it is used, and put in quotes if it needs them."
            new = await self.app.push_screen_wait(AskLine(f"Rename the {symbol.kind} {symbol.name}", symbol.name, hint))
            if new is None or new == symbol.name:
                return
            self.query_one("#remark", Static).update("Renaming…")
            renaming = await asyncio.to_thread(rename, project, document, offset, new)
            buffers = {
                own: self.workspace.buffer(None if own is project.root else own.path) for own in renaming.changes
            }
        except RulewrightError as error:
            self._say(error)
            return
        finally:
            self.catch_up()
        if project.snapshot != self.desk.project.snapshot or any(buffers[own].text != own.text for own in buffers):
            self._say("A file changed meanwhile, so nothing was renamed.")
            return
        self.workspace.edit_all({buffer: renaming.text(own) for own, buffer in buffers.items()})
        places = counted(sum(map(len, renaming.changes.values())), "place")
        files = f" of {', '.join(Path(own.name).name for own in buffers.values())}" * (len(buffers) > 1)
        self._say(" ".join((f"Renamed in {places}{files}.", *renaming.notes)))

    @work(group="command")
    async def action_table(self) -> None:
        from rulewright.tables.frames import as_table
        from rulewright.tables.reading import Reading

        if path := await self.app.push_screen_wait(PickFile("Choose a table of cases", TABLES)):
            try:
                self.workspace.table = await asyncio.to_thread(as_table, path, Reading())
            except RulewrightError as error:
                self._say(error)
                return
            self.panels.turn_to("rows")
            self.catch_up()

    def action_hand_off(self) -> None:
        editor = self.editor
        self.workspace.keep_draft()
        try:
            command, failure, text = editor_command(), None, None
            with self.app.suspend():
                try:
                    text = hand_off(command, editor.buffer, editor.cursor_location[0] + 1)
                except RulewrightError as error:
                    failure = error  # Textual would not take the terminal back after an exception.
        except SuspendNotSupported:
            self._say("Another editor can only be started from a terminal. Changes that it saves are picked up here.")
            return
        except RulewrightError as error:
            failure, text = error, None
        if failure:
            self._say(failure)
        elif text is not None:
            editor.become(text)
        watch(self.app, self.workspace)
