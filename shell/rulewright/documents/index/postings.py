"""Where each stem occurs in some documents."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Mapping, Sequence
from functools import cached_property

import numpy as np

from rulewright.documents.index.arrays import Array, Strings
from rulewright.text.words import stop_stems

_KEY_SIZE = 8


def sort_keys(stems: Sequence[str]) -> Array:
    """The first bytes of each stem as a number. These are in the order of the stems, and far quicker to search."""
    return np.array([stem.encode() for stem in stems], f"S{_KEY_SIZE}").view(">u8").astype(np.uint64)


class Postings:
    """Words have places, counted through all the documents, with a gap after each sentence.

    A document has two zones, its title and its text. A zone starts at a paragraph, a paragraph at a sentence, and a
    sentence at a place.
    """

    def __init__(self, arrays: Mapping[str, Array], language: str) -> None:
        self.language = language
        self.stems, self.forms = Strings(arrays, "stems"), Strings(arrays, "forms")
        self.tokens = arrays["tokens"]
        """The number of the stem at each place. A gap has the number after the last."""
        self.sentence_starts, self.paragraph_starts = arrays["sentence_starts"], arrays["paragraph_starts"]
        self._gaps, self._gaps_before = arrays["gaps"], arrays["gaps_before"]
        """A bit for each place, set at a gap, and a running count of them."""
        self.zone_starts = arrays["zone_starts"]
        self.lengths = arrays["lengths"]
        """How many words each document has, stop words aside."""
        self._place_starts, self._places = arrays["place_starts"], arrays["places"]
        self.posting_starts, self.documents = arrays["posting_starts"], arrays["documents"]
        self.counts, self.in_title, self.in_text = arrays["counts"], arrays["in_title"], arrays["in_text"]
        self._keys = arrays["stem_keys"].data

    def __len__(self) -> int:
        return len(self.lengths)

    def term(self, stem: str) -> int | None:
        """A stem's number."""
        spelt = stem.encode(errors="replace")
        key = int.from_bytes(spelt[:_KEY_SIZE].ljust(_KEY_SIZE, b"\0"))
        at = bisect_left(self._keys, key)
        if len(spelt) < _KEY_SIZE:
            return at if at < len(self._keys) and self._keys[at] == key else None
        end = bisect_right(self._keys, key, at)
        at = bisect_left(self.stems, stem, at, end)
        return at if at < end and self.stems[at] == stem else None

    def entries(self, stem: str) -> slice:
        """A stem's part of `documents`, `counts`, `in_title` and `in_text`."""
        return self._part(self.posting_starts, stem)

    def of(self, stem: str) -> tuple[Array, Array]:
        """The documents that have a stem, and how often."""
        entries = self._part(self.posting_starts, stem)
        return self.documents[entries], self.counts[entries]

    def places(self, stem: str) -> Array:
        return self._places[self._part(self._place_starts, stem)]

    def _part(self, starts: Array, stem: str) -> slice:
        term = self.term(stem)
        return slice(0) if term is None else slice(starts.item(term), starts.item(term + 1))

    @cached_property
    def is_stop(self) -> Array:
        """For each number in `tokens`."""
        found = np.zeros(len(self.stems) + 1, bool)
        found[[term for term in map(self.term, stop_stems(self.language)) if term is not None]] = True
        return found

    def sentences_at(self, places: Array) -> Array:
        """The number of gaps before each place: those before its block of 64, and those within it."""
        blocks = places >> 6
        earlier = self._gaps.take(blocks) << (~places & 63).astype(np.uint64)
        sentences: Array = self._gaps_before.take(blocks) + np.bitwise_count(earlier)
        return sentences

    def documents_at(self, places: Array) -> Array:
        documents: Array = self.zone_of.take(self.paragraph_of.take(self.sentences_at(places))) >> 1
        return documents

    @cached_property
    def document_places(self) -> Array:
        """Where each document starts, and then where the last one ends."""
        places: Array = self.sentence_starts[self.paragraph_starts[self.zone_starts[::2]]]
        return places

    @cached_property
    def paragraph_of(self) -> Array:
        """For each sentence."""
        return _owners(self.paragraph_starts)

    @cached_property
    def zone_of(self) -> Array:
        """For each paragraph."""
        return _owners(self.zone_starts)


def _owners(starts: Array) -> Array:
    return np.arange(len(starts) - 1, dtype=np.int32).repeat(np.diff(starts))
