"""The application: it holds the open knowledge base, and moves between the screens that work on it."""

from __future__ import annotations

from asyncio import CancelledError
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar

from textual import work
from textual.app import SystemCommand
from textual.binding import Binding, BindingType
from textual.notifications import SeverityLevel
from textual.screen import ModalScreen, Screen

from rulewright.api.consultation import Consultation
from rulewright.display.text import clipped
from rulewright.errors import RulewrightError, harmless
from rulewright.tui import collector
from rulewright.tui.chrome import TopBar, command
from rulewright.tui.dialogs import Decide, SaveAs
from rulewright.tui.interview import Interview
from rulewright.tui.navigation import GoAuthor, GoCorrect, GoLearn, OpenFile
from rulewright.tui.preferences import Preferences, remember_file, remember_look
from rulewright.tui.safekeeping import WATCH_EVERY, offer_drafts, watch
from rulewright.tui.themes import DARK, LIGHT, named_colours
from rulewright.tui.turns import TakingTurns, loaded, patiently
from rulewright.tui.workspace import Workspace

if TYPE_CHECKING:
    from rulewright.api.browsing import Browser
    from rulewright.tui.author.desk import Desk

_BEHIND_A_DIALOG = {"help", "go", "browse", "start", "save", "save_as", "command_palette"}
_DIALOGUES = (
    ("Teach", "Say a rule in your own words", "TeachScreen"),
    ("Refine", "Find small edits that make the rules fit a table of cases", "RefineScreen"),
    ("Find a rule", "Answer yes or no about cases, until the rule for a concept is found", "EnquiryScreen"),
)


class Workbench(TakingTurns):
    TITLE = "Rulewright"
    CSS_PATH = "workbench.tcss"
    BINDINGS: ClassVar[list[BindingType]] = [
        command("f1", "help", "Help", "What this screen is for, and its keys"),
        Binding("question_mark", "help", show=False),
        command("f2", "go('consult')", "Consult", "Answer questions, and see the conclusions"),
        command("f3", "go('author')", "Author", "Read and edit the rules"),
        command("f4", "go('learn')", "Learn", "Learn rules from a table"),
        command("f10", "browse(False)", "Browse", "Search and read an index of documents"),
        command("ctrl+o", "start", "Open", "Open another knowledge base, or begin a new one"),
        command("ctrl+s", "save", "Save", "Save the knowledge base"),
        command("ctrl+p", "command_palette", "Commands", "Search everything that can be done here"),
        command("ctrl+q", "quit", "Quit", "Leave the workbench"),
    ]

    def __init__(
        self,
        workspace: Workspace | None = None,
        start: str = "consult",
        consultation: Consultation | None = None,
        table: Path | None = None,
        browser: Browser | None = None,
    ) -> None:
        """`start` is "consult", "author" or "learn". Without a workspace, "consult" is the start screen."""
        super().__init__()
        self.workspace: Workspace | None = None
        self.section = "start"
        """Which of the main screens is showing, or lies under what is showing."""
        self.browser = browser
        self._opening = workspace, "browse" if browser else start, consultation, table
        self._interview: Interview | None = None
        self._sections: dict[str, Screen[Any]] = {}
        self._is_asking_to_leave = False
        for theme in (DARK, LIGHT):
            self.register_theme(theme)
        self.ansi_theme_dark, self.ansi_theme_light = named_colours(DARK), named_colours(LIGHT)
        self.theme = (DARK if Preferences.load().dark else LIGHT).name

    async def on_mount(self) -> None:
        workspace, start, consultation, table = self._opening
        if workspace is not None:
            self._adopt(workspace)
        with suppress(CancelledError):  # The user has quit meanwhile.
            if workspace is not None and consultation:
                self._interview = await patiently(self, "Loading", partial(Interview, workspace, consultation))
            await self._show("start" if workspace is None and start == "consult" else start, table)
            self._offer_drafts()
            self.set_interval(WATCH_EVERY, self._watch)

    @property
    def consultation(self) -> Consultation | None:
        return self._interview.consultation if self._interview else None

    def _interviewing(self) -> Interview:
        assert self.workspace is not None
        self._interview = self._interview or Interview(self.workspace, None)
        self._interview.follow_edits()
        return self._interview

    # ---- Screens

    async def _make(self, section: str, *arguments: Any, name: str = "") -> Screen[Any]:
        """A screen is imported when it is first needed, since Learn alone would double the time to start."""
        module = await patiently(self, "Starting", partial(import_module, f"rulewright.tui.{section}"))
        made: Screen[Any] = getattr(module, name or f"{section.title()}Screen")(*arguments)
        return made

    async def _arguments(self, section: str, argument: Any) -> tuple[Any, ...]:
        if section == "start":
            return ()
        if section in ("consult", "facts"):
            return (self._interview,)
        if section == "author":
            return await patiently(self, "Reading", self._desk), argument
        return self.workspace, self.browser if section == "browse" else argument

    def _desk(self) -> Desk:
        from rulewright.tui.author.desk import Desk

        assert self.workspace is not None
        desk = Desk(self.workspace)
        collector.ease()
        return desk

    async def _show(self, section: str, argument: Any = None) -> None:
        """A main screen is kept, as it was left, for as long as its knowledge base is open."""
        if section != "start" and self.workspace is None:
            self._adopt(Workspace())
        if section in ("consult", "facts"):
            consultation = (await patiently(self, "Loading", self._interviewing)).consultation
            section = "facts" if consultation.program.has_memory and not consultation.goals else section
        elif self.workspace and section in ("learn", "browse"):
            await loaded(self, self.workspace)
        while len(self.screen_stack) > 2:
            await self.pop_screen()
        stale = self._sections.pop(section, None) if argument is not None or section == "start" else None
        if section not in self._sections:
            screen = self._sections[section] = await self._make(section, *await self._arguments(section, argument))
            self.install_screen(screen, f"{section}-{id(screen)}")
        self.section, screen = section, self._sections[section]
        await (self.switch_screen(screen) if len(self.screen_stack) > 1 else self.push_screen(screen))
        await self._discard(stale)
        TopBar.show_all(self)

    async def _discard(self, screen: Screen[Any] | None) -> None:
        if screen is not None:
            self.uninstall_screen(screen)
            await screen.remove()

    async def action_go(self, section: str) -> None:
        await self._show(section)

    async def action_start(self) -> None:
        await self._show("start")

    @work(group="file")
    async def action_browse(self, another: bool) -> None:
        """An index is asked for if none is open, or if its screen is showing already."""
        from rulewright.tui.browse.parts import open_index

        if self.browser and not another and self.section != "browse":
            await self._show("browse")
        elif browser := await open_index(self):
            self.browser = browser
            await self._show("browse", browser)

    async def on_go_author(self, message: GoAuthor) -> None:
        kept: Any = self._sections.get("author")
        await self._show("author", None if kept else message.place)
        if kept and (place := message.place):
            kept.call_after_refresh(lambda: (found := kept.desk.locate(place)) and kept.open(*found))

    async def on_go_learn(self, message: GoLearn) -> None:
        await self._show("learn", message.table)

    async def on_go_correct(self, message: GoCorrect) -> None:
        self.push_screen(await self._make("correct", self.workspace, message.consultation, message.goal))

    async def action_correct(self, dialogue: str) -> None:
        if self.workspace is None or self.section == "start":
            await self._show("author")
        assert self.workspace is not None
        await loaded(self, self.workspace)
        await self.push_screen(await self._make("correct", self.workspace, name=dialogue))

    # ---- The open file

    def _adopt(self, workspace: Workspace) -> None:
        self.workspace, self._interview = workspace, None
        workspace.listeners.append(self._on_checked)
        if workspace.path and not workspace.needs_name:
            remember_file(workspace.path)

    def _offer_drafts(self) -> None:
        if self.workspace is not None:
            self.run_worker(offer_drafts(self, self.workspace), group="file")

    def _watch(self) -> None:
        """The Author screen watches for itself, and a correcting dialogue must not have the text change under it."""
        if self.workspace is not None and self.section == "consult" and len(self.screen_stack) == 2:
            watch(self, self.workspace)

    def _on_checked(self) -> None:
        self.call_later(TopBar.show_all, self)  # The text may have been checked in another thread.

    @work(group="file")
    async def on_open_file(self, message: OpenFile) -> None:
        try:
            workspace = await patiently(self, "Loading", partial(Workspace, message.file))
        except RulewrightError as error:
            self.report(error)
            return
        if await self._may_leave():
            closed, self._sections = self._sections, {}
            self._adopt(workspace)
            await self._show("author" if workspace.problems else message.section, message.table)
            for screen in closed.values():
                await self._discard(screen)
            self._offer_drafts()

    async def _save(self, renaming: bool = False) -> bool:
        workspace, path = self.workspace, None
        if workspace is None:
            return False
        if renaming or workspace.needs_name:
            suggested = Path(Path(workspace.name).name if workspace.needs_name else workspace.name)
            if (path := await self.push_screen_wait(SaveAs("Save the knowledge base as", suggested))) is None:
                return False
        try:
            await patiently(self, "Saving", partial(workspace.save, path))
        except RulewrightError as error:
            self.report(error)
            return not renaming and await self._save(renaming=True)
        remember_file(workspace.path or Path(workspace.name))
        self.notify(f"Saved {workspace.name}", timeout=2)
        TopBar.show_all(self)
        return True

    async def _may_leave(self) -> bool:
        """Whether the open knowledge base may be closed. Unsaved work is saved or given up first."""
        if self.workspace is None or not self.workspace.is_dirty:
            return True
        if self._is_asking_to_leave:
            return False
        self._is_asking_to_leave = True
        try:
            words = f"{Path(self.workspace.name).name} has changes that are not saved."
            choice = await self.push_screen_wait(Decide("Save first?", words, {"save": "Save", "discard": "Discard"}))
            if choice == "discard":
                self.workspace.discard()
            return choice == "discard" or (choice == "save" and await self._save())
        finally:
            self._is_asking_to_leave = False

    def action_save(self) -> None:
        self.run_worker(self._save(), group="file")

    def action_save_as(self) -> None:
        self.run_worker(self._save(renaming=True), group="file")

    async def action_quit(self) -> None:
        self._quit()

    @work(group="file")
    async def _quit(self) -> None:
        if await self._may_leave():
            self.exit()

    def quit_at_once(self) -> None:
        if self.workspace is not None:
            self.workspace.keep_draft()
        super().quit_at_once()

    def report(self, error: RulewrightError) -> None:
        self.notify(str(error), severity="error", timeout=10)

    def notify(
        self, message: str, *, title: str = "", severity: SeverityLevel = "information", timeout: float | None = None,
        markup: bool = False,
    ) -> None:  # fmt: skip
        """Nearly every message quotes the user's words, so none is read as markup."""
        super().notify(harmless(clipped(message)), title=title, severity=severity, timeout=timeout, markup=False)

    # ---- Help, the palette and the look

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return not (action in _BEHIND_A_DIALOG and isinstance(self.screen, ModalScreen))

    def action_help(self) -> None:
        from rulewright.tui.help import HelpDialog

        self.push_screen(HelpDialog(self.screen))

    def action_toggle_dark(self) -> None:
        dark = not self.current_theme.dark
        self.theme = (DARK if dark else LIGHT).name
        remember_look(dark)

    def get_system_commands(self, screen: Screen[Any]) -> Iterator[SystemCommand]:
        from rulewright.tui.help import commands

        for node, binding, _, tooltip in commands(screen):
            if binding.action != "command_palette":
                words = f"{tooltip} ({self.get_key_display(binding)})".strip()
                yield SystemCommand(binding.description, words, partial(self.run_action, binding.action, node))
        yield from getattr(screen, "commands", list)()
        if self.workspace is not None:
            yield SystemCommand("Save as", "Save the knowledge base under another name", self.action_save_as)
        if screen in self._sections.values():
            for title, words, dialogue in _DIALOGUES:
                yield SystemCommand(title, words, partial(self.action_correct, dialogue))
        yield SystemCommand("Light or dark", "Switch the colours, and remember the choice", self.action_toggle_dark)
