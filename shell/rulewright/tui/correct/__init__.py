"""The correcting dialogues: a wrong conclusion, a taught sentence, an answer that is not understood, and refine."""

from __future__ import annotations

from pathlib import Path
from typing import Any, ClassVar

from textual.app import App, ComposeResult
from textual.binding import Binding, BindingType
from textual.screen import Screen
from textual.widgets import Footer

from rulewright.api.consultation import Consultation
from rulewright.knowledge.program import Attribute
from rulewright.tui.workspace import Workspace


class _Dialogue(Screen[None]):
    HELP = ""
    BINDINGS: ClassVar[list[BindingType]] = [Binding("escape", "dismiss", "Back")]

    def compose(self) -> ComposeResult:
        yield Footer()


class CorrectScreen(_Dialogue):
    def __init__(self, workspace: Workspace, consultation: Consultation, goal: str) -> None:
        super().__init__()


class TeachScreen(_Dialogue):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()


class RefineScreen(_Dialogue):
    def __init__(self, workspace: Workspace, table: Path | None = None) -> None:
        super().__init__()


async def clarify(app: App[Any], workspace: Workspace, attribute: Attribute | str, words: str) -> str | None:
    """The declared value that the words were meant as, or None. Call it from a worker.

    It may remember the words as a synonym, through `workspace.edit`.
    """
    return None
