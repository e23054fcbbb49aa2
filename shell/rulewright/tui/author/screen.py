"""The Author screen's commands."""

from __future__ import annotations

from functools import partial
from pathlib import Path
from typing import ClassVar

from textual import work
from textual.app import SuspendNotSupported
from textual.binding import Binding, BindingType

from rulewright.authoring.services.document import Document
from rulewright.authoring.services.mentions import Mention, definition, mention_at, references
from rulewright.authoring.services.outline import Item
from rulewright.authoring.services.project import Project
from rulewright.authoring.services.renaming import Renaming, renamable, rename
from rulewright.errors import Place, RulewrightError, Span, counted
from rulewright.language.formatter import format_source
from rulewright.tui.author.bench import Bench
from rulewright.tui.author.desk import Desk
from rulewright.tui.author.entries import Listing
from rulewright.tui.author.finding import FindBar
from rulewright.tui.author.handoff import editor_command, hand_off
from rulewright.tui.chrome import command
from rulewright.tui.dialogs import TABLES, AskLine, PickFile
from rulewright.tui.rows import Rows
from rulewright.tui.safekeeping import watch
from rulewright.tui.turns import patiently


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
        command("ctrl+f", "find", "Find", "Look for text, or go to a line", show=True),
        command("ctrl+g,f12", "definition", "Definition", "Go to where the name at the cursor is declared", show=True),
        command("ctrl+b", "back", "Back", "Return to where the cursor was before it jumped"),
        command("ctrl+n", "panel('uses')", "Uses", "List where the name at the cursor is used"),
        command("ctrl+r", "rename", "Rename", "Change the name at the cursor, everywhere", show=True),
        command("ctrl+l", "format", "Format", "Lay the file out in the standard way", show=True),
        command("ctrl+t", "table", "Table", "Load a table, to see the rows that each rule covers", show=True),
        command("ctrl+e", "hand_off", "Own editor", "Edit in the program that EDITOR names"),
        command("f5", "panel('problems')", "Problems", "Mistakes, gaps and conflicts"),
        command("f6", "panel('tests')", "Tests", "The results of the file's tests, and why any failed"),
        command("f7", "panel('depends')", "Depends", "What the name at the cursor rests on, and what rests on it"),
        command("f8", "panel('rows')", "Rows", "The rows that the rule at the cursor covers and gets wrong"),
        command("f9", "outline", "Outline", "The statements of the file"),
        Binding("escape", "to_text", show=False),
    ]

    def __init__(self, desk: Desk, place: Place | None = None) -> None:
        super().__init__(desk)
        workspace = desk.workspace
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
        self.notify(str(words), severity="error" if is_error else "information")

    # ---- Moving about

    async def _jump(self, document: Document, span: Span) -> None:
        left = self.editor.scanned.place((self.editor.cursor_offset,) * 2)
        try:
            await self.open(document, span)
            self._trail.append(left)
        except RulewrightError as error:
            self._say(error)

    async def on_rows_chosen(self, event: Rows.Chosen) -> None:
        assert isinstance(event.rows, Listing)
        target = event.rows.target
        if isinstance(target, Item):
            await self._jump(self.editor.scanned, target.name_span)
            self.remove_class("outlined")
        elif isinstance(target, Place):
            if found := self.desk.locate(target):
                await self._jump(*found)
        elif target is not None:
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

    async def action_panel(self, name: str) -> None:
        """Depends and Rows follow the cursor, so they take the keyboard only when asked for again."""
        panels, is_again = self.panels, name == self.panels.current
        if name == "uses":
            looking = partial(_uses, self.desk.project, self.editor.scanned, self.editor.cursor_offset)
            panels.uses = await patiently(self, "Looking", looking)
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

    async def action_format(self) -> None:
        editor, source = self.editor, self.editor.buffer.source

        def formatted() -> str:
            self.desk.scan_ahead(editor.buffer, text := format_source(source))
            return text

        try:
            text = await patiently(self, "Formatting", formatted)
        except RulewrightError as error:
            self._say(error)
            return
        if editor.text != source.text:
            self._say("The file changed meanwhile, so it was not formatted.")
        elif text == source.text:
            self._say("It is in the standard layout already.")
        else:
            self._say("Formatted. Ctrl+Z undoes it.")
            editor.become(text)

    def _renaming(self, project: Project, document: Document, offset: int, new: str) -> Renaming:
        renaming = rename(project, document, offset, new)
        self.desk.scan_ahead(self.workspace.main, renaming.text(project.root))
        return renaming

    @work(group="command")
    async def action_rename(self) -> None:
        project, document, offset = self.desk.project, self.editor.scanned, self.editor.cursor_offset
        try:
            symbol = renamable(project, document, offset).symbols[0]
            hint = "It is changed wherever it is used, and put in quotes if it needs them."
            new = await self.app.push_screen_wait(AskLine(f"Rename the {symbol.kind} {symbol.name}", symbol.name, hint))
            if new is None or new == symbol.name:
                return
            renaming = await patiently(self, "Renaming", partial(self._renaming, project, document, offset, new))
            buffers = {
                own: self.workspace.buffer(None if own is project.root else own.path) for own in renaming.changes
            }
        except RulewrightError as error:
            self._say(error)
            return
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
                self.workspace.table = await patiently(self, "Reading", partial(as_table, path, Reading()))
            except RulewrightError as error:
                self._say(error)
                return
            self.panels.turn_to("rows")
            self.catch_up()

    def action_hand_off(self) -> None:
        editor = self.editor
        self.workspace.keep_draft()
        try:
            program, failure, text = editor_command(), None, None
            with self.app.suspend():
                try:
                    text = hand_off(program, editor.buffer, editor.cursor_location[0] + 1)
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


def _uses(project: Project, document: Document, offset: int) -> list[Mention]:
    mention = mention_at(project, document, offset)
    return references(project, mention.symbols[0]) if mention and mention.symbols else []
