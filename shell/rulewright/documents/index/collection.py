"""An index, open for reading."""

from __future__ import annotations

import os
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import accumulate, chain
from pathlib import Path
from typing import Any

import numpy as np

from rulewright.documents.index.arrays import Array, spans, starts_of
from rulewright.documents.index.folder import LEARNED, SEGMENTS, Manifest, damaged, read_manifest, refusal
from rulewright.documents.index.segments import Segment, read_segment
from rulewright.documents.reading.document import Document
from rulewright.errors import nearest
from rulewright.extras import require
from rulewright.files import StrPath
from rulewright.text.words import stems, stop_stems


class Index:
    """The collection as it was when opened, whatever is written later.

    Documents are numbered from 0 without holes, and so are the stems of `vocabulary`. Those numbers change when the
    index does: whatever is kept must name a document by its id and a term by its stem.
    """

    def __init__(self, folder: Path, manifest: Manifest) -> None:
        self.folder, self.manifest, self.language = folder, manifest, manifest.language
        self.segments = [
            read_segment(folder / SEGMENTS / name, self.language, removed)
            for name, removed in manifest.segments.items()
        ]
        self._firsts = list(accumulate((len(segment.live) for segment in self.segments), initial=0))
        self._learned = folder / LEARNED
        self.stop_stems = stop_stems(self.language)
        self.memo: dict[Any, Any] = {}
        """For whatever a model works out once for the whole collection."""

    def __len__(self) -> int:
        return self._firsts[-1]

    def __iter__(self) -> Iterator[Document]:
        return (segment.document(at) for segment in self.segments for at in segment.live.tolist())

    def learned(self, name: str) -> Path:
        """The place for a file that must outlive indexing, which never touches it. Its folder may not exist yet."""
        return self._learned / name

    @property
    def has_learned(self) -> bool:
        return os.access(self._learned, os.F_OK)  # Asked for every query, and quicker than a failing stat.

    # ---- Documents

    @cached_property
    def ids(self) -> list[str]:
        return [id_ for segment in self.segments for id_ in segment.column(segment.ids)]

    @cached_property
    def numbers(self) -> dict[str, int]:
        return dict(zip(self.ids, range(len(self)), strict=True))

    def number(self, id_: str) -> int:
        if id_ not in self.numbers:
            close = nearest(id_, self.ids[:20_000])
            raise refusal(self.folder, f"there is no document {id_}", f"did you mean {close}?" if close else "")
        return self.numbers[id_]

    def locate(self, number: int) -> tuple[Segment, int]:
        """A document's segment, and its place there."""
        at = bisect_right(self._firsts, number) - 1
        return self.segments[at], int(self.segments[at].live[number - self._firsts[at]])

    def document(self, number: int) -> Document:
        segment, at = self.locate(number)
        return segment.document(at)

    def joined(self, parts: Sequence[Array], kind: type) -> Array:
        """A value for each document, from an array for each segment."""
        kept = (part[own.live] if own.removed else part for own, part in zip(self.segments, parts, strict=True))
        return np.concatenate([np.zeros(0, kind), *kept], dtype=kind)

    @cached_property
    def lengths(self) -> Array:
        """How many words each document has, stop words aside."""
        return self.joined([segment.postings.lengths for segment in self.segments], np.int32)

    # ---- One stem

    def stems(self, text: str) -> list[str]:
        return stems(text, self.language)

    def postings(self, stem: str) -> tuple[Array, Array]:
        """The documents that have a stem, in order, and how often each has it."""
        return self.renumbered([segment.postings.of(stem) for segment in self.segments])

    def renumbered(self, parts: Sequence[tuple[Array, Array]]) -> tuple[Array, Array]:
        """Documents with a value for each, from such a pair for each segment."""
        if len(parts) == 1 and not self.segments[0].removed:
            return parts[0]
        numbers, values = [], []
        for segment, first, (documents, own) in zip(self.segments, self._firsts, parts, strict=False):
            if segment.removed:
                kept = segment.is_live[documents]
                documents, own = segment.ranks[documents[kept]], own[kept]
            numbers.append(documents + first if first else documents)
            values.append(own)
        return np.concatenate([np.zeros(0, np.int32), *numbers]), np.concatenate([np.zeros(0, np.uint8), *values])

    def form(self, stem: str) -> str:
        """A word that people can read in the stem's place: its commonest form."""
        uses: Counter[str] = Counter()
        for postings in (segment.postings for segment in self.segments):
            if (term := postings.term(stem)) is not None:
                uses[postings.forms[term]] += len(postings.places(stem))
        return max(uses, key=uses.__getitem__, default=stem)

    # ---- All the stems

    @cached_property
    def _lexicon(self) -> tuple[list[str], Array, list[Array]]:
        """The vocabulary, its document frequencies, and the number in it of each segment's every stem, or -1."""
        owns = [segment.postings.stems.all() for segment in self.segments]
        if len(owns) == 1:
            every, numbers = owns[0], [np.arange(len(owns[0]))]
        else:
            every = list(dict.fromkeys(sorted(chain.from_iterable(owns))))
            places = dict(zip(every, range(len(every)), strict=True))
            numbers = [np.fromiter(map(places.__getitem__, own), np.int64, len(own)) for own in owns]
        frequencies = np.zeros(len(every), np.int64)
        for segment, own in zip(self.segments, numbers, strict=True):
            starts = segment.postings.posting_starts
            gone = np.flatnonzero(~segment.is_live[segment.postings.documents]) if segment.removed else starts[:0]
            frequencies[own] += np.diff(starts - np.searchsorted(gone, starts))
        kept = frequencies > 0
        ranks = np.where(kept, np.cumsum(kept) - 1, -1)
        return [every[at] for at in np.flatnonzero(kept).tolist()], frequencies[kept], [ranks[own] for own in numbers]

    @property
    def vocabulary(self) -> list[str]:
        """Every stem, in order, those of stop words too."""
        return self._lexicon[0]

    @property
    def frequencies(self) -> Array:
        """How many documents have each stem."""
        return self._lexicon[1]

    @cached_property
    def terms(self) -> dict[str, int]:
        """Each stem's place in the vocabulary."""
        return dict(zip(self.vocabulary, range(len(self.vocabulary)), strict=True))

    @cached_property
    def is_stop(self) -> Array:
        return np.fromiter(map(self.stop_stems.__contains__, self.vocabulary), bool, len(self.vocabulary))

    @cached_property
    def _term_numbers(self) -> dict[str, Array]:
        return {own.name: np.append(numbers, -1) for own, numbers in zip(self.segments, self._lexicon[2], strict=True)}

    def tokens(self, numbers: Array, most: int | None = None) -> tuple[Array, Array]:
        """The stems of some documents end to end, as places in the vocabulary, and where each document starts.

        A title comes before its text, and each sentence ends with -1. A document may be cut to the `most` tokens.
        """
        owners = np.searchsorted(self._firsts, numbers, "right") - 1
        firsts, sizes = np.zeros((2, len(numbers)), np.int64)
        parts = [(self.segments[owner], owners == owner, self._firsts[owner]) for owner in np.unique(owners).tolist()]
        for segment, is_own, first in parts:
            at, places = segment.live[numbers[is_own] - first], segment.postings.document_places
            firsts[is_own], sizes[is_own] = places[at], (places[at + 1] - places[at]).clip(0, most)
        tokens = np.empty(sizes.sum(), np.int32)
        for segment, is_own, _ in parts:
            own = segment.postings.tokens.take(spans(firsts[is_own], sizes[is_own]))
            tokens[is_own.repeat(sizes)] = self._term_numbers[segment.name].take(own)
        return tokens, starts_of(sizes)

    @cached_property
    def counts(self) -> Any:
        """How often each document (a row) has each stem (a column), as a `scipy.sparse.csr_array`."""
        require("documents", "a matrix of documents and terms")
        from scipy import sparse

        width = len(self.vocabulary)
        blocks = [sparse.csr_array((0, width), dtype=np.int32)]
        for segment, numbers in zip(self.segments, self._lexicon[2], strict=True):
            own = segment.postings
            parts = own.counts.astype(np.int32), own.documents, own.posting_starts
            rows = sparse.csc_array(parts, (len(own), len(numbers))).tocsr()[segment.live]
            blocks.append(sparse.csr_array((rows.data, numbers[rows.indices], rows.indptr), (rows.shape[0], width)))
        return sparse.vstack(blocks, "csr")


def open_index(path: StrPath) -> Index:
    folder, tried = Path(path), None
    # A writer may clear a segment away just after its name was read. Then there is a newer manifest.
    while (manifest := read_manifest(folder)) != tried:
        try:
            return Index(folder, manifest)
        except PermissionError as error:
            raise refusal(folder, f"cannot be read: {error.strerror}") from None
        except (OSError, ValueError, TypeError, LookupError, OverflowError, SyntaxError):
            tried = manifest
    raise damaged(folder)
