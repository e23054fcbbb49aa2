"""Adds, changes and removes documents. Only what is new is analysed, and all of it takes effect at one moment."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from copy import deepcopy
from dataclasses import dataclass, field
from pathlib import Path

from rulewright.documents.errors import DocumentError
from rulewright.documents.index.collection import Index, open_index
from rulewright.documents.index.folder import MANIFEST, SEGMENTS, Manifest, commit, read_manifest, refusal, sole_writer
from rulewright.documents.index.segments import Segment, write_segment
from rulewright.documents.reading.document import Document
from rulewright.files import StrPath
from rulewright.text.languages import ENGLISH, language_called

SEGMENT_SIZE = 1 << 27
"""The characters that are analysed together, which bounds the memory that indexing takes."""


@dataclass
class Changes:
    """The ids of the documents, by what became of them."""

    added: list[str] = field(default_factory=list)
    changed: list[str] = field(default_factory=list)
    removed: list[str] = field(default_factory=list)
    unchanged: list[str] = field(default_factory=list)


class Writer:
    def __init__(self, index: Index) -> None:
        self.index, self.manifest, self.changes = index, deepcopy(index.manifest), Changes()
        """`index` is the collection as it was before."""
        self._seen: set[str] = set()
        self._batch: list[tuple[Document, str]] = []
        self._size = 0

    def put(self, document: Document, source: str = "") -> None:
        """Add a document, or replace the one with its id. `source` records where it came from."""
        if document.id in self._seen:
            raise DocumentError(f"two documents have the id {document.id}")
        self._seen.add(document.id)
        if document.id in self.index.numbers:
            segment, at = self.index.locate(self.index.numbers[document.id])
            is_same = segment.document(at) == document
            (self.changes.unchanged if is_same else self.changes.changed).append(document.id)
            if is_same and (segment.sources[at], segment.stamps[at]) == (source, document.stamp):
                return
            self.manifest.segments[segment.name].append(at)
        else:
            self.changes.added.append(document.id)
        self._queue(document, source)

    def remove(self, id_: str) -> None:
        """Remove a document that was there before, unless it has been put again."""
        segment, at = self.index.locate(self.index.number(id_))
        if id_ not in self._seen:
            self._seen.add(id_)
            self.manifest.segments[segment.name].append(at)
            self.changes.removed.append(id_)

    def _queue(self, document: Document, source: str) -> None:
        self._batch.append((document, source))
        self._size += len(document.text) + len(document.title) + 1
        if self._size >= SEGMENT_SIZE:
            self._flush()

    def _flush(self) -> None:
        if self._batch:
            self.manifest.written += 1
            name = f"{self.manifest.written:06}"
            documents, sources = zip(*self._batch, strict=True)
            write_segment(self.index.folder / SEGMENTS / name, documents, sources, self.manifest.language)
            self.manifest.segments[name] = []
            self._batch, self._size = [], 0

    def finish(self) -> None:
        """The new segment takes in those that are half empty or not much larger, so that there are never many."""
        for segment in sorted(self.index.segments, key=_size):
            is_hollow = 2 * len(self.manifest.segments[segment.name]) >= len(segment.ids)
            if is_hollow or _size(segment) < min(2 * self._size, SEGMENT_SIZE // 2):
                for at in sorted(set(range(len(segment.ids))).difference(self.manifest.segments.pop(segment.name))):
                    self._queue(segment.document(at), segment.sources[at])
        self._flush()
        commit(self.index.folder, self.manifest)


def _size(segment: Segment) -> int:
    return int(segment.texts.starts[-1] + segment.titles.starts[-1]) + len(segment.ids)


@contextmanager
def writing(
    path: StrPath, language: str | None = None, rebuild: bool = False, waiting: Callable[[], None] = lambda: None
) -> Iterator[Writer]:
    """Change an index, or make one. Nothing changes unless the block ends well. To `rebuild` is to start empty."""
    folder, language = Path(path), language and language_called(language)
    with sole_writer(folder, waiting):
        index = _blank(folder, language) if rebuild or not (folder / MANIFEST).exists() else open_index(folder)
        if language and language != index.language:
            message = f"the index has the stems of {index.language}, not {language}"
            raise refusal(folder, message, "pass --rebuild, with all the documents")
        writer = Writer(index)
        yield writer
        writer.finish()


def _blank(folder: Path, language: str | None) -> Index:
    try:
        language = language or read_manifest(folder).language
    except DocumentError:
        language = ENGLISH
    written = max((int(file.name) for file in (folder / SEGMENTS).iterdir() if file.name.isdecimal()), default=0)
    return Index(folder, Manifest(language, written=written))
