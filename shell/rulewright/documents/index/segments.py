"""A batch of documents with its postings: one file, which is written once and never changed."""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from zlib import crc32

import numpy as np

from rulewright.documents.index.arrays import Array, Strings, map_arrays, pack_strings, write_arrays
from rulewright.documents.index.postings import Postings
from rulewright.documents.reading.document import Document
from rulewright.files import cache_file
from rulewright.text.languages import ENGLISH

_ALWAYS_VERIFIED = 16 << 20


class Segment:
    def __init__(self, name: str, arrays: Mapping[str, Array], language: str, removed: Sequence[int]) -> None:
        self.name, self.postings = name, Postings(arrays, language)
        self.ids, self.titles, self.texts, self.fields, self.stamps, self.sources = (
            Strings(arrays, column) for column in ("ids", "titles", "texts", "fields", "stamps", "sources")
        )
        self.removed = list(removed)
        self.is_live = np.ones(len(self.ids), bool)
        self.is_live[self.removed] = False
        self.live = np.flatnonzero(self.is_live)

    @cached_property
    def ranks(self) -> Array:
        """Each document's number among those that have not been removed."""
        return np.cumsum(self.is_live, dtype=np.int32) - 1

    @cached_property
    def english(self) -> Postings:
        """The postings with English stems and sentences. For another language they are made when first wanted."""
        if self.postings.language == ENGLISH:
            return self.postings
        return Postings(_inverted(self.titles.all(), self.texts.all(), ENGLISH), ENGLISH)

    def document(self, at: int) -> Document:
        fields = json.loads(stored) if (stored := self.fields[at]) else {}
        return Document(self.ids[at], self.texts[at], self.titles[at], fields, self.stamps[at])

    def column(self, strings: Strings) -> list[str]:
        """One of its lists of strings, without the documents that have been removed."""
        every = strings.all()
        return [every[at] for at in self.live.tolist()] if self.removed else every


def write_segment(path: Path, documents: Sequence[Document], sources: Sequence[str], language: str) -> None:
    columns = {
        "ids": [document.id for document in documents],
        "titles": [document.title for document in documents],
        "texts": [document.text for document in documents],
        "fields": [json.dumps(dict(document.fields)) if document.fields else "" for document in documents],
        "stamps": [document.stamp for document in documents],
        "sources": list(sources),
    }
    arrays = _inverted(columns["titles"], columns["texts"], language)
    for name, strings in columns.items():
        arrays |= pack_strings(name, strings)
    write_arrays(path, arrays | {"checksum": np.array([_checksum(arrays)], "<u4")})


def read_segment(path: Path, language: str, removed: Sequence[int]) -> Segment:
    """Raises ValueError if it is damaged. A segment need not have a checksum."""
    arrays = map_arrays(path)
    if "checksum" in arrays:
        _verify(path, arrays.pop("checksum").item(), arrays)
    return Segment(path.name, arrays, language, removed)


def _verify(path: Path, expected: int, arrays: Mapping[str, Array]) -> None:
    """A search reads little of a large segment, so the user's cache remembers that one was sound, until it changes."""
    status = path.stat()
    stamp = repr((expected, status.st_size, status.st_mtime_ns, status.st_ctime_ns)).encode()
    receipt = cache_file("segment", str(path.resolve())) if status.st_size > _ALWAYS_VERIFIED else None
    with suppress(OSError):
        if receipt and receipt.read_bytes() == stamp:
            return
    if _checksum(arrays) != expected:
        raise ValueError(f"{path} does not fit its checksum")
    with suppress(OSError):
        if receipt:
            receipt.write_bytes(stamp)


def _checksum(arrays: Mapping[str, Array]) -> int:
    checksum = 0
    for name, array in arrays.items():
        checksum = crc32(np.ascontiguousarray(array).data, crc32(f"{name}{array.dtype.str}".encode(), checksum))
    return checksum


def _inverted(titles: Sequence[str], texts: Sequence[str], language: str) -> dict[str, Array]:
    from rulewright.collector import uncollected
    from rulewright.documents.index.inversion import invert

    with uncollected():
        return invert(titles, texts, language)
