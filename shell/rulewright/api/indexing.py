"""Makes an index, or brings one up to date."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from rulewright.api.documents import Collection
from rulewright.documents.errors import DocumentError
from rulewright.documents.index import Changes, open_index, writing
from rulewright.documents.index.updating import Update
from rulewright.documents.reading.rows import Roles
from rulewright.documents.reading.sources import Reader
from rulewright.errors import Problem
from rulewright.files import StrPath, read_bytes
from rulewright.tables.reading import Reading, several


@dataclass
class IndexingReport(Changes):
    unread: tuple[Problem, ...] = ()
    """The files that could not be read, and why."""
    notes: tuple[str, ...] = ()
    """What was assumed."""


def index_documents(
    sources: Any,
    path: StrPath,
    *,
    language: str | None = None,
    remove: Iterable[str] = (),
    only: bool = False,
    replace: bool = False,
    rebuild: bool = False,
    text_column: str | None = None,
    id_column: str | None = None,
    title_column: str | None = None,
    progress: Callable[[float], None] = lambda share: None,
    waiting: Callable[[], None] = lambda: None,
    **reading: Any,
) -> Collection:
    """Index a folder, a file, a frame, a list of `Document`s or rows, or a list of paths. Keywords are as the flags.

    `progress` hears what share of a folder has been read, and `waiting` that another writer has the index.
    """
    are_paths = isinstance(sources, list | tuple) and all(isinstance(own, str | Path) for own in sources)
    sources, remove = list(sources) if are_paths else [sources], several(remove)
    if not sources and (only or rebuild):
        raise DocumentError("name the documents that the index should hold")
    if not sources:
        open_index(path)
    for source in sources:
        if isinstance(source, str | Path) and source != "-" and not Path(source).exists():
            read_bytes(source)  # Says what is wrong, before a folder is made for nothing.
    how = Reading.of(reading, "language", "remove", "only", "replace", "rebuild", "text_column", "id_column")
    reader = Reader(how, Roles(text_column, id_column, title_column), progress)
    with writing(path, language, rebuild, waiting) as writer:
        for id_ in remove:
            writer.remove(id_)
        Update(writer, reader, replace).run(sources, only)
    unread = tuple(problem for _, problem in reader.unread)
    report = IndexingReport(**vars(writer.changes), unread=unread, notes=tuple(dict.fromkeys(reader.notes)))
    return Collection(open_index(path), report)
