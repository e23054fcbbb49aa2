"""The open knowledge base, which every screen reads and changes."""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping
from pathlib import Path
from threading import RLock
from typing import TYPE_CHECKING

from rulewright.api.knowledge_base import KnowledgeBase
from rulewright.authoring.editing.placing import require_includes
from rulewright.errors import FileError, KnowledgeError, Place, Problem, Source
from rulewright.files import StrPath
from rulewright.knowledge.loader import load_program, locate
from rulewright.tui.buffers import Buffer
from rulewright.tui.drafts import Draft, Drafts, Unsaved, digest

if TYPE_CHECKING:
    from rulewright.tables.table import Table

_QUICKLY_LOADED = 20_000
"""In characters."""


class Workspace:
    def __init__(self, file: StrPath | None = None, create: bool = False) -> None:
        """Open a file or a bundled knowledge base, or start with an empty one. With `create`, a .kb file may be new."""
        path = None if file is None else locate(file)
        is_new = create and path is not None and path.suffix.lower() == ".kb" and not os.path.lexists(path)
        if is_new and path and not path.parent.is_dir():
            raise FileError(Problem("there is no such folder", Place(str(path.parent))))
        self.main = Buffer(path, is_new)
        self.buffers = [self.main]
        """The open file, and then the ones that it includes."""
        self.problems: tuple[Problem, ...] = ()
        self.table: Table | None = None
        """The examples that are loaded beside it."""
        self.listeners: list[Callable[[], None]] = []
        """Called whenever the text has been checked anew, or has become saved or unsaved."""
        self.draft_failure: FileError | None = None
        """Why unsaved work could not be put by, if it could not."""
        self._knowledge: KnowledgeBase | None = None
        self._drafts, self._drafting = Drafts(path), RLock()
        self._checking = RLock()
        self._offered: set[Path] = set()
        self._is_given_up = False
        self.is_stale = True
        """Whether the text has changed since it was last loaded."""
        self._check()

    @property
    def path(self) -> Path | None:
        return self.main.path

    @property
    def name(self) -> str:
        return self.main.name

    @property
    def text(self) -> str:
        return self.main.text

    @property
    def knowledge(self) -> KnowledgeBase | None:
        """The last text that had no mistakes. What was typed is only loaded when this is asked for."""
        with self._checking:
            if self.is_stale:
                self._check()
            return self._knowledge

    @property
    def is_dirty(self) -> bool:
        return any(buffer.is_dirty for buffer in self.buffers)

    @property
    def needs_name(self) -> bool:
        """Whether it is new or bundled, and so can only be saved under a name that the user gives."""
        return self.main.needs_name

    def buffer(self, path: Path | None) -> Buffer:
        """That of an included file, which is read if need be."""
        found = self.main if path is None else next((own for own in self.buffers if own.is_at(path)), None)
        if found is None:
            self.buffers.append(found := Buffer(path))
        return found

    # ---- Changing

    def edit(self, text: str) -> None:
        """Replace the text, without saving it."""
        self.edit_all({self.main: text})

    def edit_all(self, texts: Mapping[Buffer, str]) -> None:
        """A long text is loaded only when `knowledge` is next asked for, which the caller can do in a thread."""
        for buffer, text in texts.items():
            buffer.text = text
        self.is_stale, self._is_given_up = True, False
        self.keep_draft()
        if sum(len(buffer.text) for buffer in self.buffers) < _QUICKLY_LOADED:
            self._check()
        else:
            self._tell()

    def type(self, buffer: Buffer, text: str) -> None:
        """As `edit`, but quick enough for every key. The caller sees to `keep_draft`, and may `report` a check."""
        was_dirty = self.is_dirty
        if buffer not in self.buffers:
            self.buffers.append(buffer)
        buffer.text, self.is_stale, self._is_given_up = text, True, False
        if self.is_dirty != was_dirty:
            self._tell()

    def report(self, problems: tuple[Problem, ...]) -> None:
        """The mistakes that were found elsewhere in the text as it stands."""
        if problems != self.problems:
            self.problems = problems
            self._tell()

    def _check(self) -> None:
        self.is_stale = False
        try:
            # Only a saved file that stands alone is worth a place in the cache.
            is_plain = not self.is_dirty and "include" not in self.text.lower()
            program = load_program(self.main.source, self.path, read=None if is_plain else self._read)
            self._knowledge, self.problems = KnowledgeBase(program, self.path), ()
        except KnowledgeError as error:
            self.problems = error.problems
        self._tell()

    def _read(self, path: Path) -> Source:
        return self.buffer(path).source

    def _tell(self) -> None:
        for listener in list(self.listeners):
            listener()

    # ---- The disk

    def save(self, path: Path | None = None) -> None:
        """Included files are saved with it. A file that has changed on the disk is not overwritten."""
        known_as = self.name
        if path is not None and self.path is not None and not self.main.is_at(path):
            self._check()
            # A text whose includes are at fault already may still be put by under another name.
            if not self.problems or path.parent.resolve() != self.path.parent.resolve():
                require_includes(self.main.source, [buffer.source for buffer in self.buffers[1:]], path)
        try:
            for buffer in self.buffers[1:]:
                if buffer.is_dirty:
                    buffer.save()
            self.main.save(path)
        finally:
            self.keep_draft()
        if self.name != known_as:
            with self._drafting:
                self._drafts = Drafts(self.path)
            self._check()
        else:
            self._tell()

    def refresh(self) -> list[Buffer]:
        """The buffers whose files other programs have changed. One with unsaved work is left, and gets a `rival`."""
        saved = [buffer for buffer in self.buffers[1:] if not buffer.is_dirty]
        changed = [buffer for buffer in self.buffers if buffer.refresh()]
        # An included file that was deleted, with no work on it here, is not brought back by the next save.
        deleted = [buffer for buffer in saved if buffer.is_dirty]
        self.buffers = [buffer for buffer in self.buffers if buffer not in deleted]
        if changed:
            self.edit_all({})
        return [buffer for buffer in changed if buffer not in deleted]

    def settle(self, buffer: Buffer, keep_mine: bool) -> None:
        """Decide between unsaved work and its rival, which the next save then replaces."""
        if buffer.rival is not None:
            buffer.saved, buffer.rival = buffer.rival, None
            self.edit_all({} if keep_mine else {buffer: buffer.saved.text})

    # ---- Drafts

    def keep_draft(self) -> None:
        """Put unsaved work by, in case of a crash. It may be called in any thread."""
        with self._drafting:
            unsaved = [
                Unsaved(path=None if own is self.main else os.path.realpath(own.path or ""), text=own.text,
                        basis=digest(own.saved.text))
                for own in self.buffers
                if own.is_dirty and not self._is_given_up
            ]  # fmt: skip
            try:
                self._drafts.keep(unsaved)
                self.draft_failure = None
            except FileError as error:
                self.draft_failure = error

    def discard(self) -> None:
        """The user is leaving without saving, so the unsaved work is not to be offered again."""
        self._is_given_up = True
        self.keep_draft()

    def next_draft(self) -> Draft | None:
        """Work that an earlier run left unsaved. Each draft is given once."""
        for draft in self._drafts.abandoned():
            if draft.file not in self._offered:
                self._offered.add(draft.file)
                if any(own.path or own.text != self.main.saved.text for own in draft.files):
                    return draft
                draft.remove()
        return None

    def damaged_drafts(self) -> list[Path]:
        """Each is given once, and is left where a person can look into it."""
        return self._drafts.set_damaged_aside()

    def restore(self, draft: Draft) -> None:
        self.edit_all({self.buffer(Path(own.path) if own.path else None): own.text for own in draft.files})
        if self.draft_failure is None:
            draft.remove()
