"""Documents as runs of stems with their punctuation, which the index does not keep."""

from __future__ import annotations

import re
from dataclasses import dataclass

import numpy as np

from rulewright.documents.index import Index
from rulewright.documents.index.arrays import Array, starts_of
from rulewright.text.words import words

PAUSE = -1
"""Stands for punctuation, and for the end of a sentence."""

_PUNCTUATION = re.compile(r"--|^-$|[,.:;!?()\[\]{}|\u2013\u2014\u2026\u3001\u3002\uff0c\uff1a\uff1b\u060c]")
_AT_ONCE = 2000


class _Shapes(dict[str, bytes]):
    """What stands between two spaces, as a w for each word and a comma for each mark. Most of them recur."""

    def __missing__(self, chunk: str) -> bytes:
        self[chunk] = b",".join(b"w" * len(words(part)) for part in _PUNCTUATION.split(chunk))
        return self[chunk]


@dataclass(frozen=True)
class Stream:
    """Some documents end to end, with a pause before the first and after each."""

    tokens: Array
    documents: Array
    starts: Array

    def documents_at(self, places: Array) -> Array:
        found: Array = self.documents[np.searchsorted(self.starts, places, "right") - 1]
        return found

    def words_before(self, places: Array) -> Array:
        """How many words of its own document come before each place."""
        starts = self.starts[np.searchsorted(self.starts, places, "right") - 1]
        pauses = np.flatnonzero(self.tokens == PAUSE)
        counts: Array = places - starts - (np.searchsorted(pauses, places) - np.searchsorted(pauses, starts))
        return counts


class Clauses:
    """A document is read when it is first needed, so nothing has to be built, or kept in step with the index."""

    def __init__(self, index: Index) -> None:
        self._index, self._shapes = index, _Shapes()
        self._read: dict[int, Array] = {}

    def stream(self, documents: Array) -> Stream:
        numbers = documents.tolist()
        unread = [number for number in numbers if number not in self._read]
        for start in range(0, len(unread), _AT_ONCE):
            self._punctuate(unread[start : start + _AT_ONCE])
        parts = [self._read[number] for number in numbers]
        tokens = np.concatenate([np.array([PAUSE], np.int32), *parts])
        return Stream(tokens, documents, starts_of(list(map(len, parts)))[:-1] + 1)

    def _punctuate(self, numbers: list[int]) -> None:
        indexed = [self._index.tokens(number) for number in numbers]
        shapes = [self._shape(number, own) for number, own in zip(numbers, indexed, strict=True)]
        tokens = np.concatenate(indexed, dtype=np.int32)
        is_word = np.frombuffer(b"".join(shapes) + b",", np.uint8) == ord("w")
        before_marks = np.flatnonzero(tokens != PAUSE)[~is_word[1:][is_word[:-1]]] + 1
        before_marks = before_marks[tokens[before_marks] != PAUSE]
        ends = starts_of(list(map(len, indexed)))[1:-1]
        parts = np.split(np.insert(tokens, before_marks, PAUSE), ends + np.searchsorted(before_marks, ends))
        self._read.update(zip(numbers, parts, strict=True))

    def _shape(self, number: int, tokens: Array) -> bytes:
        shape = b"".join(map(self._shapes.__getitem__, self._index.document(number).whole.split()))
        count = int(np.count_nonzero(tokens != PAUSE))
        # Should a sentence have been ended inside a word, the ends of sentences are the only pauses.
        return shape if shape.count(b"w") == count else b"w" * count
