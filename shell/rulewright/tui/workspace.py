"""The open knowledge base, which every screen reads and changes."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path

from rulewright.api.knowledge_base import KnowledgeBase
from rulewright.errors import KnowledgeError, Problem, Source
from rulewright.files import StrPath, bundled, write_atomically
from rulewright.knowledge.loader import load_program, locate, read_source
from rulewright.tables.table import Table


class Workspace:
    def __init__(self, file: StrPath | None = None) -> None:
        """Open a file or a bundled knowledge base, or start with an empty one."""
        self.path: Path | None = None
        self.name, self.text = "untitled.kb", ""
        self._saved: bytes | None = None
        if file is not None:
            self.path = locate(file)
            source, self._saved = read_source(self.path)
            self.name, self.text = source.name, source.text
        self._saved_text = self.text
        self.knowledge: KnowledgeBase | None = None
        """The last text that had no mistakes."""
        self.problems: tuple[Problem, ...] = ()
        self.table: Table | None = None
        """The examples that are loaded beside it."""
        self.listeners: list[Callable[[], None]] = []
        """Called whenever the text has been checked anew."""
        self.edit(self.text)

    @property
    def is_dirty(self) -> bool:
        return self.text != self._saved_text

    @property
    def needs_name(self) -> bool:
        """Whether it is new or bundled, and so can only be saved under a name that the user gives."""
        return self.path is None or self.path.parent == bundled("knowledge_bases")

    def edit(self, text: str) -> None:
        """Replace the text, without saving it."""
        self.text = text
        try:
            self.knowledge = KnowledgeBase(load_program(Source(self.name, text), self.path), self.path)
            self.problems = ()
        except KnowledgeError as error:
            self.problems = error.problems
        for listener in self.listeners:
            listener()

    def save(self, path: Path | None = None) -> None:
        target = path or self.path
        assert target is not None
        data = self.text.encode()
        write_atomically(target, data, None if path else self._saved)
        self.path, self.name, self._saved, self._saved_text = target, str(target), data, self.text
