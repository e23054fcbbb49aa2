"""Which documents have which concepts: as INDEXER finds them, or as somebody gave them."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from hashlib import sha256
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from rulewright.documents.index import Index
from rulewright.documents.index.arrays import Array, map_arrays, spans, starts_of, write_arrays
from rulewright.documents.index.folder import SEGMENTS
from rulewright.documents.reading import Document
from rulewright.documents.thesaurus.formats.cache import code_stamp
from rulewright.documents.thesaurus.indexer import Indexer
from rulewright.documents.thesaurus.model import Thesaurus, ThesaurusError
from rulewright.documents.thesaurus.queries import split_qualifiers
from rulewright.errors import FileError, Problem, suggest
from rulewright.files import cache_file
from rulewright.language.spelling import fold

_BATCH = 1 << 20
"""Characters, which bounds the memory that the candidates take."""
_SEPARATOR = re.compile(r"[;|\n]")


def batches(texts: Iterable[str]) -> Iterator[list[str]]:
    batch, size = list[str](), 0
    for text in texts:
        batch.append(text)
        size += len(text)
        if size >= _BATCH:
            yield batch
            batch, size = [], 0
    yield batch


def count_concepts(indexer: Indexer, texts: Iterable[str]) -> Any:
    """How often each text (a row) has each concept (a column), as a sparse matrix."""
    blocks = []
    for batch in batches(texts):
        stream = indexer.scanner.scan(batch)
        found = indexer.find(stream)
        blocks.append(matrix(stream.texts[found.firsts], found.concepts, len(batch), len(indexer.names)))
    return sparse.vstack(blocks, "csr")


def matrix(rows: Array | Sequence[int], columns: Array | Sequence[int], height: int, width: int) -> Any:
    """How often each pair occurs."""
    places = np.asarray(rows, np.int32), np.asarray(columns, np.int32)
    return sparse.csr_array((np.ones(len(rows), np.int32), places), (height, width))


def indexed_concepts(index: Index, indexer: Indexer) -> Any:
    """`count_concepts` for an index. The last result for each index is kept in the user's cache."""
    file, stamp = cache_file("concepts", str(index.folder.resolve())), _stamp(index, indexer)
    with suppress(OSError, ValueError, LookupError, TypeError):
        if file and bytes((kept := map_arrays(file))["stamp"]) == stamp:
            parts = tuple(kept[name].copy() for name in ("data", "indices", "indptr"))
            return sparse.csr_array(parts, (len(index), len(indexer.names)))
    counts = count_concepts(indexer, (document.whole for document in index))
    with suppress(FileError):
        if file:
            arrays = {name: getattr(counts, name) for name in ("data", "indices", "indptr")}
            write_arrays(file, {"stamp": np.frombuffer(stamp, np.uint8), **arrays})
    return counts


def _stamp(index: Index, indexer: Indexer) -> bytes:
    """An index that is deleted and made again reuses the names of its segments, so their sizes and times count too."""
    terms = [(concept.name, concept.synonyms) for concept in indexer.thesaurus.concepts.values()]
    digest = sha256(repr((code_stamp(), indexer.settings, terms, index.manifest)).encode())
    for segment in index.segments:
        with suppress(OSError):
            status = (index.folder / SEGMENTS / segment.name).stat()
            digest.update(repr((status.st_size, status.st_mtime_ns)).encode())
    return digest.digest()


def weightiest(counts: Any, top: int | None) -> Any:
    """Each document's concepts, weightiest first, cut to the `top`. Weight is count times rarity."""
    sizes = np.diff(counts.indptr)
    rows = np.repeat(np.arange(len(sizes)), sizes)
    rarity = np.log1p(len(sizes) / np.bincount(counts.indices, minlength=1).clip(1))
    order = np.lexsort((counts.indices, -counts.data * rarity[counts.indices], rows))
    kept_sizes = sizes.clip(max=top) if top else sizes
    kept = order[spans(counts.indptr[:-1], kept_sizes)]
    return sparse.csr_array((counts.data[kept], counts.indices[kept], starts_of(kept_sizes)), counts.shape)


def marks(counts: Any) -> Any:
    """1 in place of each count."""
    return sparse.csr_array((np.ones(len(counts.data)), counts.indices.copy(), counts.indptr), counts.shape)


class Heading(NamedTuple):
    document: int
    concept: str
    qualifiers: tuple[str, ...]


@dataclass
class GivenTerms:
    """The terms that somebody gave to some documents."""

    documents: int
    headings: list[Heading] = field(default_factory=list)
    unmatched: dict[str, list[int]] = field(default_factory=dict)
    """The terms that are not in the thesaurus, each with its documents."""

    @classmethod
    def of(cls, terms: Sequence[Iterable[str]], thesaurus: Thesaurus) -> GivenTerms:
        given = cls(len(terms))
        for document, own in enumerate(terms):
            for term, qualifiers in (split_qualifiers(written, thesaurus) for written in own):
                if len(names := thesaurus.meanings(term)) == 1:
                    given.headings.append(Heading(document, names[0], tuple(map(str.lower, qualifiers))))
                elif term:
                    given.unmatched.setdefault(term, []).append(document)
        return given

    def counts(self, thesaurus: Thesaurus) -> Any:
        columns = [thesaurus.numbers[heading.concept] for heading in self.headings]
        return matrix([heading.document for heading in self.headings], columns, self.documents, len(thesaurus.concepts))


def field_terms(documents: Iterable[Document], name: str) -> list[list[str]]:
    """The terms in one field of each document: a JSON list, or parted by semicolons, bars or line breaks."""
    fields = [document.fields for document in documents]
    known = list(dict.fromkeys(key for own in fields for key in own))
    if not (keys := [key for key in known if fold(key) == fold(name)]):
        raise ThesaurusError(Problem(f"no document has the field {name}", hint=suggest(name, known)))
    return [[term for key in keys for term in _terms(own.get(key, ""))] for own in fields]


def _terms(cell: str) -> list[str]:
    with suppress(ValueError, RecursionError):
        if cell.startswith("["):
            return list(map(str, json.loads(cell)))
    return [term for term in map(str.strip, _SEPARATOR.split(cell)) if term]


class Agreement(NamedTuple):
    """Over the documents that were given any terms."""

    documents: int
    assigned: int
    given: int
    hits: int

    @property
    def hit_rate(self) -> float:
        """The share of the assigned terms that were given too."""
        return self.hits / max(1, self.assigned)

    @property
    def recall(self) -> float:
        return self.hits / max(1, self.given)


def agreement(assigned: Any, given: Any, unmatched: Iterable[Sequence[int]] = ()) -> Agreement:
    """A given term that the thesaurus lacks counts as missed."""
    lacking = [document for documents in unmatched for document in set(documents)]
    sizes = np.diff(given.indptr) + np.bincount(np.array(lacking, np.int64), minlength=given.shape[0])
    judged = sizes > 0
    hits = marks(assigned).multiply(marks(given)).sum()
    return Agreement(int(judged.sum()), int(np.diff(assigned.indptr)[judged].sum()), int(sizes.sum()), int(hits))
