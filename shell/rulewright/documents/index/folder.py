"""The folder that holds an index. Its manifest names the segments, and replacing that file is the only change."""

from __future__ import annotations

import json
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path

from rulewright.documents.errors import DocumentError
from rulewright.errors import Place, Problem, RulewrightError
from rulewright.files import read_bytes, write_atomically
from rulewright.text.languages import CODES

FORMAT = 1
MANIFEST, SEGMENTS, LEARNED, LOCK = "index.json", "segments", "learned", "index.lock"


@dataclass
class Manifest:
    language: str
    segments: dict[str, list[int]] = field(default_factory=dict)
    """Each segment's name, with the places in it of the documents that have since been removed."""
    written: int = 0
    """How many segments there have ever been, so that no name is used twice."""
    text_names: list[str] = field(default_factory=list)
    """What the sources called the text, such as the heading of a table's column."""

    @property
    def is_sound(self) -> bool:
        removed = [place for places in self.segments.values() for place in places]
        return (
            self.language in CODES
            and all(type(number) is int and number >= 0 for number in (self.written, *removed))
            and all(name.isdecimal() and int(name) <= self.written for name in self.segments)
            and all(type(own) is list for own in (self.text_names, *self.segments.values()))
            and all(type(name) is str for name in self.text_names)
        )


def refusal(folder: Path, message: str, hint: str = "") -> DocumentError:
    return DocumentError(Problem(message, Place(str(folder)), hint))


def damaged(folder: Path) -> DocumentError:
    return refusal(folder, "the index is damaged", "index the documents again with --rebuild; what was learned is kept")


def read_manifest(folder: Path) -> Manifest:
    if not (folder / MANIFEST).is_file():
        message = "this is not an index" if folder.exists() else "there is no such index"
        raise refusal(folder, message, "make one with: rulewright index DOCUMENTS -o INDEX")
    try:
        stored = json.loads(read_bytes(folder / MANIFEST))
        if (version := stored.pop("format")) > FORMAT:
            message = f"the index has format {version}, and this Rulewright reads format {FORMAT}"
            raise refusal(folder, message, "upgrade Rulewright, or index the documents again with --rebuild")
        manifest = Manifest(**stored)
        if not manifest.is_sound:
            raise damaged(folder)
    except (ValueError, TypeError, KeyError, AttributeError, RecursionError):
        raise damaged(folder) from None
    return manifest


def commit(folder: Path, manifest: Manifest) -> None:
    write_atomically(folder / MANIFEST, json.dumps({"format": FORMAT, **asdict(manifest)}).encode() + b"\n")


def _sweep(folder: Path) -> None:
    """Clear away drafts, and the segments that the manifest does not name. If it cannot be read, all of them stay."""
    with suppress(RulewrightError):
        named = read_manifest(folder).segments if (folder / MANIFEST).exists() else {}
        unused = [file for file in (folder / SEGMENTS).iterdir() if file.name not in named]
        for file in unused + list(folder.glob(".*.rulewright")):
            with suppress(OSError):  # Windows keeps a file that a reader has open. The next writer removes it.
                file.unlink()


@contextmanager
def sole_writer(folder: Path, waiting: Callable[[], None]) -> Iterator[None]:
    """Wait for any other writer. SQLite's lock works on every system, and ends with the process that holds it."""
    try:
        if _is_another_thing(folder):
            raise refusal(folder, "this exists and is not an index, so it was left alone", "name a new folder")
        folder.mkdir(parents=True, exist_ok=True)
        with closing(sqlite3.connect(folder / LOCK, timeout=0.2, isolation_level=None)) as lock:
            if not _acquired(lock):
                waiting()
                while not _acquired(lock):
                    pass
            (folder / SEGMENTS).mkdir(exist_ok=True)
            _sweep(folder)  # What a killed writer left may be what fills the disk.
            try:
                yield
            finally:
                _sweep(folder)
    except (OSError, sqlite3.Error) as error:
        raise refusal(folder, f"cannot be written: {getattr(error, 'strerror', None) or error}") from None


def _is_another_thing(folder: Path) -> bool:
    """The lock is looked for last, since another writer may be making it just now."""
    is_taken = folder.exists() and (folder.is_file() or any(folder.iterdir()))
    return is_taken and not (
        ((folder / MANIFEST).exists() and (folder / SEGMENTS).is_dir()) or (folder / LOCK).exists()
    )


def _acquired(lock: sqlite3.Connection) -> bool:
    try:
        lock.execute("pragma journal_mode = off")
        lock.execute("begin exclusive")
    except sqlite3.OperationalError as error:
        if error.sqlite_errorcode != sqlite3.SQLITE_BUSY:
            raise
        return False
    return True
