"""Picks the reader for whatever is to be indexed."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from rulewright.documents.errors import DocumentError
from rulewright.documents.reading.document import Document
from rulewright.documents.reading.folders import Earlier, file_id, files_under, kind_of, read_document
from rulewright.documents.reading.rows import Roles, read_rows, text_heading
from rulewright.documents.reading.smart import is_smart, read_smart
from rulewright.errors import FileError, Place, Problem, Source
from rulewright.files import decode, is_device, read_bytes, reading
from rulewright.tables.frames import as_table
from rulewright.tables.reading import Reading

_OTHER_DOCUMENTS = (".doc", ".docx", ".epub", ".odt", ".ppt", ".pptx", ".rtf", ".xml", ".zip")
"""These would otherwise be taken for tables."""


@dataclass
class Reader:
    """Reads sources one after another, and keeps what there is to say about them."""

    reading: Reading = field(default_factory=Reading)
    roles: Roles = field(default_factory=Roles)
    progress: Callable[[float], None] = lambda share: None
    earlier: Earlier = lambda id_: None
    left_out: Path | None = None
    """A folder that holds no documents: the index itself."""
    unread: list[tuple[str, Problem]] = field(default_factory=list)
    """The files and folders that could not be read, each with the id that it would have had."""
    notes: list[str] = field(default_factory=list)
    text_names: list[str] = field(default_factory=list)

    def documents(self, source: Any) -> Iterator[Document]:
        """From a folder, a file, a frame, or a list of documents or of rows."""
        if isinstance(source, list | tuple) and all(isinstance(own, Document) for own in source):
            return iter(source)
        if isinstance(source, str | os.PathLike) and source != "-" and not is_device(source):
            path = Path(source)
            if path.is_dir():
                return self._folder(path)
            if starts_as_smart(path):
                text = decode(read_bytes(path), str(path), self.reading.encoding)
                return distinct(read_smart(Source(str(path), text)), str(path))
            if path.suffix.lower() in _OTHER_DOCUMENTS:
                hint = "save it as text, HTML or PDF"
                raise DocumentError(Problem("is not a kind of file that can be indexed", Place(str(path)), hint))
            if kind_of(path) and self.roles == Roles():
                return iter([read_document(file_id(Path(path.name)), path, self.reading.encoding, self.earlier)])
        table = as_table(source, self.reading)
        documents = list(distinct(read_rows(table, self.roles), table.name))
        self.text_names.append(text_heading(table, self.roles))
        self.notes += table.notes
        return iter(documents)

    def _folder(self, folder: Path) -> Iterator[Document]:
        files = list(files_under(folder, self.left_out, lambda *found: self.unread.append(found)))
        for done, (id_, path) in enumerate(files):
            self.progress(done / len(files))
            try:
                yield read_document(id_, path, self.reading.encoding, self.earlier)
            except FileError as error:
                self.unread.append((id_, error.problems[0]))


def starts_as_smart(path: Path) -> bool:
    with reading(path) as stream:
        # Whatever the encoding, what tells is in ASCII.
        return is_smart(stream.read(512).decode("ascii", "ignore").replace("\0", "").replace("\r", "\n"))


def distinct(records: Iterable[tuple[int, Document]], name: str) -> Iterator[Document]:
    lines: dict[str, int] = {}
    for line, document in records:
        if document.id in lines:
            hint = f"the first is on line {lines[document.id]}" if line else ""
            raise DocumentError(Problem(f"the id {document.id} is used twice", Place(name, line), hint))
        lines[document.id] = line
        yield document
