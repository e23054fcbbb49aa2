"""The files that an editor has open, and the knowledge bases that they make up."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from rulewright.authoring.services.declarations import Declarations
from rulewright.authoring.services.document import Document
from rulewright.errors import RulewrightError, Source
from rulewright.knowledge.loader import included_path, load_program, read_source
from rulewright.knowledge.program import Program
from rulewright.language import syntax as s

_FOLDERS_ABOVE = 3
_INCLUDE = re.compile(r"\binclude\b", re.IGNORECASE)


def _read(path: Path) -> Source:
    return read_source(path)[0]


@dataclass(frozen=True)
class Snapshot:
    """The texts of a knowledge base as they stand in the editor, saved or not."""

    source: Source
    path: Path | None
    others: tuple[tuple[Path, Source], ...] = ()
    """Each under its resolved path. A file that is not among them is read from the disk."""

    def load(self) -> Program:
        others = dict(self.others)
        return load_program(self.source, self.path, read=lambda path: others.get(path.resolve()) or _read(path))

    def holds(self, name: str) -> bool:
        return name == self.source.name or any(name == own.name for _, own in self.others)

    def with_texts(self, texts: Mapping[str, str]) -> Snapshot:
        def changed(source: Source) -> Source:
            return Source(source.name, texts.get(source.name, source.text))

        return replace(self, source=changed(self.source), others=tuple((at, changed(own)) for at, own in self.others))


class Library:
    """An open file is taken as the editor holds it, and any other as it is on the disk."""

    def __init__(self, read: Callable[[Path], Source] = _read) -> None:
        self._read = read
        self._open: dict[Path | str, Document] = {}
        self._shelved: dict[Path, tuple[object, Document]] = {}
        self._project: Project | None = None

    def hold(self, source: Source, path: Path | None) -> Document:
        """Open a text, or take note of a change to it."""
        key = path.resolve() if path else source.name
        earlier = self._open.get(key)
        if earlier is None or earlier.source != source:
            earlier = self._open[key] = Document(source, path, earlier)
        return earlier

    def release(self, document: Document) -> None:
        self._open.pop(document.path.resolve() if document.path else document.source.name, None)

    def document(self, path: Path) -> Document | None:
        """None if it cannot be read."""
        with suppress(OSError, RuntimeError, RulewrightError):
            key = path.resolve()
            if key in self._open:
                return self._open[key]
            status = key.stat()
            stamp = status.st_mtime_ns, status.st_size, status.st_ino
            if key not in self._shelved or self._shelved[key][0] != stamp:
                self._shelved[key] = stamp, Document(self._read(path), path)
            return self._shelved[key][1]
        return None

    def project(self, root: Document) -> Project:
        """The knowledge base that starts with this document."""
        documents, waiting = {id(root): root}, [root]
        while waiting:
            for _, other in self.included(waiting.pop()):
                if id(other) not in documents:
                    documents[id(other)] = other
                    waiting.append(other)
        last = self._project
        if last is None or last.documents != list(documents.values()):
            last = self._project = Project(self, list(documents.values()))
        return last

    def included(self, document: Document) -> Iterator[tuple[int, Document]]:
        """Each file that it includes directly, after the offset of the statement."""
        for passage in document.passages:
            if passage.keyword == "INCLUDE" and isinstance(statement := document.tree(passage), s.Include):
                with suppress(RulewrightError, OSError, RuntimeError, ValueError):
                    if other := self.document(included_path(document.source, statement, document.path)):
                        yield passage.start, other

    def includers(self, document: Document) -> list[Document]:
        """The outermost files that include it. They can only lie in its folder or above, and nearer ones come first."""
        folders = document.path.resolve().parents[: _FOLDERS_ABOVE + 1] if document.path else ()
        others = [own for folder in folders for own in self._including(folder) if own is not document]
        reach = [(own, self.project(own).documents) for own in others]
        found = [(own, parts) for own, parts in reach if document in parts]
        inner = [part for own, parts in found for part in parts[1:] if own not in self.project(part).documents]
        return [own for own, _ in found if own not in inner]

    def _including(self, folder: Path) -> Iterator[Document]:
        with suppress(OSError):
            for path in sorted(filter(os.path.isfile, folder.glob("*.kb"))):
                with suppress(RulewrightError):
                    held = self._open.get(path.resolve())
                    if _INCLUDE.search((held or self._read(path)).text) and (document := self.document(path)):
                        yield document


class Project:
    """A file and all that it includes."""

    def __init__(self, library: Library, documents: list[Document]) -> None:
        self.library, self.documents, self.root = library, documents, documents[0]

    @cached_property
    def declarations(self) -> Declarations:
        return Declarations(self.documents)

    @cached_property
    def snapshot(self) -> Snapshot:
        others = tuple((own.path.resolve(), own.source) for own in self.documents[1:] if own.path)
        return Snapshot(self.root.source, self.root.path, others)

    def named(self, name: str) -> Document | None:
        """The document that messages call by this name."""
        return next((own for own in self.documents if own.source.name == name), None)
