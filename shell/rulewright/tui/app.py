"""The application: a start screen, or straight into a consultation."""

from __future__ import annotations

from textual.app import App

from rulewright.api.consultation import Consultation
from rulewright.tui.consult import ConsultScreen
from rulewright.tui.start import StartScreen


class Workbench(App[None]):
    TITLE = "Rulewright"
    CSS_PATH = "workbench.tcss"

    def __init__(self, title: str = "", consultation: Consultation | None = None) -> None:
        super().__init__()
        self._opening = consultation and (title, consultation)

    def on_mount(self) -> None:
        self.push_screen(ConsultScreen(*self._opening) if self._opening else StartScreen())
