"""One file as it is being edited, and as it was on the disk when it was last read or written."""

from __future__ import annotations

import os
from pathlib import Path
from typing import NamedTuple

from rulewright.authoring.editing import encoded_like
from rulewright.errors import FileError, Source
from rulewright.files import bundled, write_atomically
from rulewright.knowledge.loader import read_source


class Version(NamedTuple):
    text: str = ""
    data: bytes = b""


class Buffer:
    def __init__(self, path: Path | None, is_new: bool = False) -> None:
        self.path, self.name, self.saved = path, str(path or "untitled.kb"), Version()
        self._stamp = self._stamped()
        if path is not None and not is_new:
            source, data = read_source(path)
            self.name, self.saved = source.name, Version(source.text, data)
        self.text = self.saved.text
        self.rival: Version | None = None
        """What another program has written to the file, while there were unsaved changes here."""

    @property
    def source(self) -> Source:
        return Source(self.name, self.text)

    @property
    def is_dirty(self) -> bool:
        return self.text != self.saved.text

    @property
    def needs_name(self) -> bool:
        return self.path is None or self.path.parent == bundled("knowledge_bases")

    def is_at(self, path: Path) -> bool:
        return self.path is not None and os.path.realpath(self.path) == os.path.realpath(path)

    def save(self, path: Path | None = None) -> None:
        """The encoding and the line ends are kept. Only a `path` that the user has chosen is overwritten unseen."""
        target, (old, data), text = path or self.path, self.saved, self.text
        assert target is not None
        new = text.encode() if data == old.encode() else encoded_like(data, text)
        write_atomically(target, new, None if path else data)
        self.path, self.name, self.saved, self.rival = target, str(target), Version(text, new), None

    def refresh(self) -> bool:
        """Take up a change on the disk, or else note it as a rival. Says whether there was one."""
        stamp = self._stamped()
        if self.path is None or stamp == self._stamp:
            return False
        try:
            source, data = read_source(self.path)
        except FileError:
            if stamp is None and self.saved.data:
                # It is gone, so this is the only copy, and counts as unsaved.
                self._stamp, self.saved, self.rival = None, Version(), None
                return True
            return False
        self._stamp, found = stamp, Version(source.text, data)
        if found.text == self.saved.text:
            self.saved, self.rival = found, None
            return False
        if self.is_dirty and found.text != self.text:
            self.rival = found
        else:
            self.text, self.saved, self.rival = found.text, found, None
        return True

    def _stamped(self) -> tuple[int, ...] | None:
        try:
            status = self.path.stat() if self.path else None
        except (OSError, ValueError):
            return None
        return (status.st_mtime_ns, status.st_ctime_ns, status.st_size, status.st_ino) if status else None
