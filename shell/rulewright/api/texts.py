"""The documents that a thesaurus is built from or applied to, however they are given."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory

from rulewright.api.documents import Collection, open_collection
from rulewright.documents.index import Index
from rulewright.documents.index.folder import MANIFEST
from rulewright.documents.reading import Document
from rulewright.documents.reading.folders import summarised
from rulewright.errors import RulewrightError
from rulewright.files import StrPath
from rulewright.text.languages import ENGLISH

Documents = Collection | StrPath | Iterable[str | Document]
"""An index, anything that `index_documents` reads, or the texts themselves, which are numbered from 1."""
Progress = Callable[[float], None]


class Texts:
    def __init__(self, documents: Documents) -> None:
        self.notes: list[str] = []
        self.documents: Index | list[Document]
        if isinstance(documents, Collection):
            self.documents = documents.index
        elif isinstance(documents, str | PathLike):
            is_index = (Path(documents) / MANIFEST).exists()
            self.documents = open_collection(documents).index if is_index else self._read(documents)
        else:
            numbered = enumerate(documents, 1)
            self.documents = [own if isinstance(own, Document) else Document(str(n), own) for n, own in numbered]
        self.language = self.documents.language if isinstance(self.documents, Index) else ENGLISH

    def _read(self, path: StrPath) -> list[Document]:
        from rulewright.api.indexing import index_documents

        with TemporaryDirectory(ignore_cleanup_errors=True) as folder:
            try:
                collection = index_documents([path], folder)
            except RulewrightError as error:
                if "--" not in str(error):
                    raise
                advice = f"That is a flag of rulewright index. Index {path} with it, and name the index here."
                raise type(error)(*error.problems, advice) from None
            assert collection.report is not None
            self.notes += [*collection.report.notes, *summarised(collection.report.unread)]
            return list(collection)

    @property
    def ids(self) -> list[str]:
        return self.documents.ids if isinstance(self.documents, Index) else [own.id for own in self.documents]

    def each(self, progress: Progress | None = None, titles: bool = False) -> Iterator[str]:
        for number, document in enumerate(self.documents):
            if progress and not number % 1000:
                progress(number / len(self.documents))
            yield document.title if titles else document.whole
