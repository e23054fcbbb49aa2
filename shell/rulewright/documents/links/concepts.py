"""The conceptual index: each occurrence of a word forms a composite concept with its nearest meaningful neighbour."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass
from functools import lru_cache, partial, reduce
from typing import NamedTuple

import numpy as np

from rulewright.documents.index import Index
from rulewright.documents.index.arrays import Array
from rulewright.documents.links.clauses import PAUSE, Clauses, Stream
from rulewright.documents.significance import significant, spelling
from rulewright.text.words import words

Concept = tuple[str, ...]
"""One stem, or the two of a composite concept in the order of the text."""


def concept_in(index: Index, phrase: str) -> Concept:
    """Whatever stands between a phrase's first and last words is passed over, as `of` is in `angle of attack`."""
    stems = index.stems(phrase)
    return tuple(stems[:1] + stems[1:][-1:])


class Composite(NamedTuple):
    documents: int
    """How many have it."""
    document: int
    """One in which its two words stand closest. The phrase is `size` words, after the first `start`."""
    start: int
    size: int


@dataclass(frozen=True)
class Pairs:
    """Meaningful words that follow one another with only stop words between, by their places in a stream."""

    stream: Stream
    firsts: Array
    lasts: Array
    is_nearest: Array
    """Whether the other word is the nearest neighbour of that occurrence of the word that was asked about."""


class ConceptualIndex:
    def __init__(self, index: Index, stopped: Collection[str] = (), admitted: Collection[str] = ()) -> None:
        """`stopped` and `admitted` are stems that a person has taken from the concepts, or added to them."""
        self.index, self._clauses = index, Clauses(index)
        self._halts = np.append(significant(index), True)
        """What ends the search for a neighbour: a meaningful word or, in the last place, a pause."""
        for stems, truth in ((admitted, True), (stopped, False)):
            self._halts[[index.terms[stem] for stem in stems if stem in index.terms]] = truth
        self._composites: dict[str, dict[Concept, Composite]] = {}
        self._words = lru_cache(256)(lambda number: words(index.document(number).whole))

    def is_meaningful(self, stem: str) -> bool:
        return stem in self.index.terms and bool(self._halts[self.index.terms[stem]])

    def composites(self, stem: str) -> dict[Concept, Composite]:
        """Those that this word's occurrences form."""
        if stem not in self._composites:
            self._composites[stem] = self._formed(self._pairs(stem)) if self.is_meaningful(stem) else {}
        return self._composites[stem]

    def _pairs(self, stem: str) -> Pairs:
        stream = self._clauses.stream(self.index.postings(stem)[0])
        term, halts = self.index.terms[stem], np.flatnonzero(self._halts[stream.tokens])
        at = np.flatnonzero(stream.tokens[halts] == term)
        left, here, right = halts[at - 1], halts[at], halts[at + 1]
        has_left, has_right = (~np.isin(stream.tokens[side], (PAUSE, term)) for side in (left, right))
        takes_left = has_left & (~has_right | (here - left <= right - here))
        return Pairs(
            stream,
            np.concatenate([left[has_left], here[has_right]]),
            np.concatenate([here[has_left], right[has_right]]),
            np.concatenate([takes_left[has_left], ~takes_left[has_right]]),
        )

    def _formed(self, pairs: Pairs) -> dict[Concept, Composite]:
        stems, stream, sizes = self.index.vocabulary, pairs.stream, pairs.lasts - pairs.firsts + 1
        keys = stream.tokens[pairs.firsts] * np.int64(len(stems)) + stream.tokens[pairs.lasts]
        order = np.lexsort((pairs.firsts, sizes))
        keys, closest, kinds = np.unique(keys[order], return_index=True, return_inverse=True)
        documents = stream.documents_at(pairs.firsts[order])
        formed = np.flatnonzero(np.bincount(kinds[pairs.is_nearest[order]]))
        meetings = np.sort(kinds * len(self.index) + documents)
        counts = np.bincount(meetings[np.diff(meetings, prepend=-1) > 0] // len(self.index))[formed]
        shown = order[closest[formed]]
        columns = counts, documents[closest[formed]], stream.words_before(pairs.firsts[shown]), sizes[shown]
        rows = np.column_stack([*np.divmod(keys[formed], len(stems)), *columns]).tolist()
        return {(stems[first], stems[last]): Composite(*rest) for first, last, *rest in rows}

    def documents(self, concept: Concept) -> tuple[Array, Array]:
        """The documents that have a concept, and how often each has it."""
        candidates = reduce(
            partial(np.intersect1d, assume_unique=True), (self.index.postings(stem)[0] for stem in concept)
        )
        stream = self._clauses.stream(candidates)
        documents, counts = np.unique(stream.documents_at(self._occurrences(concept, stream)[0]), return_counts=True)
        return documents, counts

    def places(self, concept: Concept, document: int) -> list[tuple[int, int]]:
        """The first and last word of each occurrence in a document, counted from 0."""
        stream = self._clauses.stream(np.array([document]))
        firsts, lasts = (stream.words_before(own).tolist() for own in self._occurrences(concept, stream))
        return list(zip(firsts, lasts, strict=True))

    def _occurrences(self, concept: Concept, stream: Stream) -> tuple[Array, Array]:
        halts = np.flatnonzero(self._halts[stream.tokens])
        firsts, lasts = halts[: len(halts) - len(concept) + 1], halts[len(concept) - 1 :]
        first, last = (self.index.terms.get(stem, PAUSE - 1) for stem in (concept[0], concept[-1]))
        is_it = (stream.tokens[firsts] == first) & (stream.tokens[lasts] == last)
        return firsts[is_it], lasts[is_it]

    def count(self, concept: Concept) -> int:
        """How many documents have it."""
        return found.documents if (found := self._known(concept)) else len(self.documents(concept)[0])

    def _known(self, concept: Concept) -> Composite | None:
        """A composite concept of any word that has been looked at so far."""
        return self._composites.get(concept[0], {}).get(concept) or self._composites.get(concept[-1], {}).get(concept)

    def phrase(self, concept: Concept) -> str:
        """A concept in words, which are read back as that concept."""
        if found := self._known(concept):
            phrase = " ".join(self._words(found.document)[found.start : found.start + found.size])
            if concept_in(self.index, phrase) == concept:
                return phrase
        return " ".join(spelling(self.index, stem) for stem in concept)
