"""The questions that keep work from being lost: after a crash, and when another program changes an open file."""

from __future__ import annotations

from difflib import unified_diff
from pathlib import Path
from typing import Any

from rich.text import Text
from textual.app import App
from textual.screen import ModalScreen

from rulewright.display.text import literal
from rulewright.errors import FileError, counted
from rulewright.tui.buffers import Buffer
from rulewright.tui.dialogs import Decide
from rulewright.tui.drafts import digest
from rulewright.tui.turns import is_busy
from rulewright.tui.workspace import Workspace

WATCH_EVERY = 0.5
"""In seconds. Asking for the status of a few files costs nothing, and works on every file system."""
_MOST_LINES = 7


async def offer_drafts(app: App[Any], workspace: Workspace) -> None:
    """In a worker. A draft that is neither restored nor discarded is offered again on the next run."""
    for file in workspace.damaged_drafts():
        app.notify(f"Some unsaved work cannot be read. What is left of it is in {file}", severity="warning", timeout=20)
    while not workspace.is_dirty and (draft := workspace.next_draft()):
        try:
            pairs = [(workspace.buffer(Path(own.path) if own.path else None), own) for own in draft.files]
        except FileError as error:
            app.notify(f"{error}\nUnsaved work on it is in {draft.file}", severity="error")
            continue
        words = literal(f"Changes to {Path(workspace.name).name} were not saved, on {draft.written:%d %B at %H:%M}.")
        if any(own.basis != digest(buffer.saved.text) for buffer, own in pairs):
            words.append(" The file has changed since, and restoring them undoes that.", "yellow")
        words.append_text(_difference(*((buffer.text, own.text) for buffer, own in pairs)))
        buttons = {"restore": "Restore", "discard": "Discard", "cancel": "Not now"}
        choice = await app.push_screen_wait(Decide("Restore unsaved work?", words, buttons))
        if choice == "restore":
            workspace.restore(draft)
        elif choice == "discard":
            draft.remove()


def watch(app: App[Any], workspace: Workspace) -> None:
    """Take up what other programs have written. It waits while a dialog is open, since that may hold a proposal."""
    if not (isinstance(app.screen, ModalScreen) or is_busy(app)):
        for buffer in workspace.refresh():
            if buffer.rival:
                _ask_about_rival(app, workspace, buffer)
            else:
                words = "is no longer on the disk. Save to write it again." if buffer.is_dirty else "was reloaded."
                app.notify(f"{Path(buffer.name).name} {words}", timeout=3)


def _ask_about_rival(app: App[Any], workspace: Workspace, buffer: Buffer) -> None:
    def settle(choice: str | None) -> None:
        if choice in ("mine", "theirs"):
            workspace.settle(buffer, keep_mine=choice == "mine")

    assert buffer.rival is not None
    words = literal(f"Another program changed {Path(buffer.name).name} while you had unsaved changes. It did this:")
    words.append_text(_difference((buffer.saved.text, buffer.rival.text)))
    # It opens by itself, perhaps under the user's fingers, so the first button is the one that decides nothing.
    buttons = {"cancel": "Not now", "mine": "Keep mine", "theirs": "Take theirs"}
    app.push_screen(Decide("The file has changed", words, buttons), settle)


def _difference(*pairs: tuple[str, str]) -> Text:
    diffs = (list(unified_diff(old.split("\n"), new.split("\n"), n=0, lineterm=""))[2:] for old, new in pairs)
    lines = [line for diff in diffs for line in diff if not line.startswith("@@")]
    shown = [literal(f"{line[0]} {line[1:]}", "green" if line[0] == "+" else "red") for line in lines[:_MOST_LINES]]
    for line in shown:
        line.truncate(58, overflow="ellipsis")
    more = [literal(f"and {counted(len(lines) - _MOST_LINES, 'more line')}", "dim")] * (len(lines) > _MOST_LINES)
    return Text("\n").join([Text("\n"), *shown, *more])
