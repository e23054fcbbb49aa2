"""Keeps unsaved work in the user's state folder, so that it outlives a crash."""

from __future__ import annotations

import json
import os
import sys
from contextlib import suppress
from datetime import datetime
from hashlib import sha256
from pathlib import Path
from secrets import token_hex
from typing import NamedTuple
from weakref import finalize

from platformdirs import user_state_path
from pydantic import BaseModel, field_validator

from rulewright.errors import FileError, Place, Problem
from rulewright.files import read_bytes, write_atomically

_LARGEST = 256 << 20


class Unsaved(BaseModel):
    path: str | None
    """That of an included file, or None for the open one."""
    text: str
    basis: str
    """The digest of the saved text from which it was made."""

    @field_validator("path", "text")
    @classmethod
    def _has_no_null(cls, words: str | None) -> str | None:
        if words and "\0" in words:
            raise ValueError("neither a path nor a knowledge base can hold a null")
        return words


class _Contents(BaseModel):
    files: list[Unsaved]


class Draft(NamedTuple):
    file: Path
    written: datetime
    files: list[Unsaved]

    def remove(self) -> None:
        _remove(self.file)


def digest(text: str) -> str:
    return sha256(text.encode(errors="surrogatepass")).hexdigest()[:24]


class Drafts:
    """Each workbench has a draft of its own, and holds a lock beside it, which a crash lets go of."""

    def __init__(self, path: Path | None) -> None:
        self._folder = user_state_path("rulewright") / "drafts"
        self._key = digest(os.path.realpath(path) if path else "")
        self._file = self._folder / f"{self._key}-{token_hex(6)}.json"
        self._lock: finalize[..., Drafts] | None = None

    def keep(self, files: list[Unsaved]) -> None:
        """With nothing unsaved, there is no draft."""
        if not files:
            if self._lock:
                self._lock()
                self._lock = None
                _remove(self._file)
            return
        try:
            self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            self._lock = self._lock or finalize(self, os.close, _locked(self._file))
        except OSError as error:
            raise FileError(Problem(f"cannot be written: {error.strerror}", Place(str(self._folder)))) from None
        write_atomically(self._file, json.dumps(_Contents(files=files).model_dump()).encode())

    def abandoned(self) -> list[Draft]:
        """Those of this knowledge base whose workbench is no longer running, the latest first."""
        return sorted(filter(None, map(_read, self._unlocked())), key=lambda draft: draft.written, reverse=True)

    def set_damaged_aside(self) -> list[Path]:
        """Gives their new names."""
        moved = []
        for file in self._unlocked():
            with suppress(OSError):
                if _read(file) is None:
                    moved.append(file.rename(file.with_suffix(".damaged")))
                    _remove(file)
        return moved

    def _unlocked(self) -> list[Path]:
        found = []
        with suppress(OSError):
            for file in sorted(self._folder.glob(f"{self._key}-*.json")):
                with suppress(OSError):
                    os.close(_locked(file))
                    found.append(file)
        return found


def _read(file: Path) -> Draft | None:
    """Pydantic's own JSON would refuse the name of a file that is not in UTF-8."""
    try:
        contents = _Contents.model_validate(json.loads(read_bytes(file, _LARGEST)))
        return Draft(file, datetime.fromtimestamp(file.stat().st_mtime), contents.files)
    except (FileError, OSError, ValueError, RecursionError):
        return None


def _locked(draft: Path) -> int:
    """Raises OSError if another holds the lock."""
    handle = os.open(draft.with_suffix(".lock"), os.O_RDWR | os.O_CREAT, 0o600)
    try:
        if sys.platform == "win32":
            import msvcrt

            msvcrt.locking(handle, msvcrt.LK_NBLCK, 1)
        else:
            import fcntl

            fcntl.flock(handle, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except (BlockingIOError, PermissionError):
        os.close(handle)
        raise
    except OSError:
        pass  # The file system has no locks. A draft that is offered too soon is better than none.
    return handle


def _remove(draft: Path) -> None:
    for file in (draft, draft.with_suffix(".lock")):
        with suppress(OSError):
            file.unlink()
