"""The trail, and the dialogs of the Browse screen."""

from __future__ import annotations

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from rich.cells import cell_len
from rich.text import Text
from textual import events
from textual.app import App, ComposeResult
from textual.message import Message
from textual.widget import Widget
from textual.widgets import Static

from rulewright.api.browsing import Browser
from rulewright.api.document_clusters import Clusters
from rulewright.api.documents import open_collection
from rulewright.display.clusters import cluster_line
from rulewright.display.text import literal
from rulewright.documents.index.folder import MANIFEST
from rulewright.documents.reading import Document
from rulewright.errors import RulewrightError
from rulewright.tui.dialogs import Dialog, PickFile
from rulewright.tui.rows import Rows

_LEAD, _JOINT, _GAP = "Trail: ", " \u203a ", "…"
_TYPICAL = 3


def headline(document: Document) -> str:
    return " ".join((document.title or document.text[:300]).split()) or document.id


class Trail(Widget):
    """The concepts visited. If they do not fit, the earliest are left out."""

    @dataclass
    class Chosen(Message):
        length: int
        """How many concepts the trail had there."""

    def __init__(self) -> None:
        super().__init__(id="trail")
        self.phrases: Sequence[str] = ()
        self._ends: list[tuple[int, int]] = []

    def show(self, phrases: Sequence[str]) -> None:
        self.phrases = phrases
        self.refresh()

    def render(self) -> Text:
        line, self._ends, first = literal(_LEAD, "dim"), [], 0
        if not self.phrases:
            return line.append("pick a word in the document, with Enter or a click, to begin one")
        while first < len(self.phrases) - 1 and (
            cell_len(_JOINT.join([_LEAD + _GAP, *self.phrases[first:]])) > self.size.width
        ):
            first += 1
        line = Text.assemble(line, ((_GAP + _JOINT) * bool(first), "dim"))
        for length, phrase in enumerate(self.phrases[first:], first + 1):
            is_last = length == len(self.phrases)
            line.append_text(literal(phrase, "bold" * is_last)).append(_JOINT * (not is_last), "dim")
            self._ends.append((line.cell_len, length))
        return line

    def on_click(self, event: events.Click) -> None:
        offset = event.get_content_offset(self)
        if offset and (length := next((length for end, length in self._ends if offset.x < end), None)):
            self.post_message(self.Chosen(length))


class PickCluster(Dialog[int]):
    """The answer is a cluster's place in the tree, from the top down."""

    def __init__(self, clusters: Clusters, place: int) -> None:
        super().__init__("Clusters", {"cancel": "Close"})
        self._clusters, self._listed, self._place = clusters, list(clusters), place
        self._rows, self._typical = Rows("clusters"), Static(id="typical", classes="hint")

    def body(self) -> ComposeResult:
        yield self._rows
        yield self._typical

    def on_mount(self) -> None:
        self._rows.show(len(self._listed), lambda place: cluster_line(self._listed[place]), self._place)
        self._preview(self._place)

    def _preview(self, place: int) -> None:
        members = self._clusters.members(self._listed[place], _TYPICAL)
        self._typical.update(literal("\n".join(f"· {headline(hit.document)}" for hit in members)))

    def on_rows_moved(self, event: Rows.Moved) -> None:
        self._preview(event.place)

    def on_rows_chosen(self, event: Rows.Chosen) -> None:
        self.dismiss(event.place)


class _PickIndex(PickFile):
    """An index is a folder, so only folders are listed, and choosing an index does not go into it."""

    def __init__(self) -> None:
        super().__init__("Choose an index, as made by rulewright index", ("/",))

    def _first_choice(self) -> int | None:
        indexes = (place for place, path in enumerate(self._listed) if _is_index(path))
        return next(indexes, 0 if self._listed else None)

    def _take(self, path: Path) -> None:
        if _is_index(path):
            self.dismiss(path)
        else:
            super()._take(path)


async def open_index(app: App[None]) -> Browser | None:
    """Asks for one. To be called in a worker."""
    path = await app.push_screen_wait(_PickIndex())
    try:
        return Browser(open_collection(path)) if path else None
    except RulewrightError as error:
        app.notify(str(error), severity="error", markup=False, timeout=10)
        return None


def _is_index(path: Path) -> bool:
    return os.path.isfile(path / MANIFEST)  # noqa: PTH113  # pathlib raises for a folder that may not be read.
