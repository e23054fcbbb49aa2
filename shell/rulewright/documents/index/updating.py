"""Brings an index up to date with its sources."""

from __future__ import annotations

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from rulewright.documents.errors import DocumentError
from rulewright.documents.index.writing import Writer
from rulewright.documents.reading.document import Document
from rulewright.documents.reading.folders import file_id
from rulewright.documents.reading.sources import Reader
from rulewright.errors import Place, Problem, listing
from rulewright.files import is_device


@dataclass
class Update:
    """Each document is remembered with its source, and goes when that source is read again without it."""

    writer: Writer
    reader: Reader
    replace: bool = False
    """Whether a document may take the place of one with its id from another source."""

    def __post_init__(self) -> None:
        index = self.writer.index
        self._folder = self.reader.left_out = index.folder.resolve()
        self.reader.earlier = lambda id_: index.document(index.numbers[id_]) if id_ in index.numbers else None
        origins = [own for segment in index.segments for own in segment.column(segment.sources)]
        self._before = dict(zip(index.ids, origins, strict=True))
        self._origins = set(origins)
        self._now: dict[str, str] = {}
        self._removed = set(self.writer.changes.removed)

    def run(self, sources: Sequence[Any], only: bool = False) -> None:
        """With `only`, the documents of all other sources go."""
        origins = [self._origin(source) for source in sources]
        may_yield = {"", *origins, *(self._origins if only or self.replace else ())}
        vanished = {own for own in self._origins - may_yield if not (self._folder / own).exists()}
        for at, (source, origin) in enumerate(zip(sources, origins, strict=True)):
            if not origin or origin not in origins[:at]:
                self._read(source, origin, may_yield | vanished)
        for origin in sorted(vanished):
            self._check_moved(origin)
        read = self._origins if only else set(origins) - {""}
        gone = [id_ for id_, origin in self._before.items() if origin in read and id_ not in self._now]
        unread = {id_ for id_, _ in self.reader.unread}
        for id_ in gone:
            # What cannot be read just now has not gone.
            if not unread or unread.isdisjoint([id_, *map(file_id, Path(id_).parents)]):
                self.writer.remove(id_)
        self.writer.manifest.text_names = sorted({*self.writer.manifest.text_names, *self.reader.text_names})

    def _read(self, source: Any, origin: str, may_yield: set[str]) -> None:
        count, name = len(self._now), str(source) if origin else "the documents"
        for document in self.reader.documents(source):
            self._check(document, name, may_yield)
            self._now[document.id] = name
            self.writer.put(document, origin)
        if origin and len(self._now) == count:
            unread = [problem for _, problem in self.reader.unread[:20]]
            raise DocumentError(*unread, Problem("there are no documents here that can be read", Place(name)))

    def _check(self, document: Document, name: str, may_yield: set[str]) -> None:
        if document.id in self._now:
            message = f"{self._now[document.id]} has the id {document.id} too"
            raise DocumentError(Problem(message, Place(name), "index a folder that holds both, or change an id"))
        if document.id in self._removed:
            message = f"{document.id} is to be removed, but is still here"
            raise DocumentError(Problem(message, Place(name), "delete it here, or give --remove without documents"))
        if (origin := self._before.get(document.id, "")) not in may_yield:
            raise self._clash(document.id, origin, name)

    def _check_moved(self, origin: str) -> None:
        """A source that is no longer there has moved if most of what comes again under its ids is the same.

        Otherwise the ids are alike by chance, and the index may hold the only copy of those documents.
        """
        own = {id_ for id_, before in self._before.items() if before == origin}
        taken, changed = own & self._now.keys(), own.intersection(self.writer.changes.changed)
        if 2 * len(changed) > len(taken):
            raise self._clash(min(changed), origin, self._now[min(changed)])
        if taken and (left := sorted(own.difference(taken, self._removed))):
            source = os.path.relpath(self._folder / origin)
            self.reader.notes.append(f"Kept from {source}, which has gone: {listing(left)}. See --remove and --only.")

    def _clash(self, id_: str, origin: str, name: str) -> DocumentError:
        message = f"the index has a document {id_} from {os.path.relpath(self._folder / origin)}"
        return DocumentError(Problem(message, Place(name), "pass --replace to put this one in its place"))

    def _origin(self, source: Any) -> str:
        """A source's path from the index, so that the two can be moved together. A frame or a pipe has none."""
        if not isinstance(source, str | os.PathLike) or source == "-" or is_device(source):
            return ""
        path = Path(source).resolve()
        return file_id(Path(os.path.relpath(path, self._folder)) if path.drive == self._folder.drive else path)
