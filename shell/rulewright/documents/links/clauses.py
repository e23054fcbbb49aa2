"""Documents as runs of stems with their punctuation, which the index does not keep."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from rulewright.documents.index import Index
from rulewright.documents.index.arrays import Array, starts_of
from rulewright.text.words import words

PAUSE = -1
"""Stands for punctuation, and for the end of a sentence."""

_PUNCTUATION = re.compile(r"--| - |[,.:;!?()\[\]{}|\u2013\u2014\u2026\u3001\u3002\uff0c\uff1a\uff1b\u060c]")
_ASCII = bytes(ord("w" if c.isalnum() else "," if _PUNCTUATION.match(c) else " ") for c in map(chr, range(256)))
_AT_ONCE = 2000


def _shapes(text: str) -> Iterator[bytes]:
    """The text with a run of w for each word and a comma for each mark: first the quick way, if there is one."""
    if text.isascii():
        yield b" " + text.replace("'", "").replace("--", ",").replace(" - ", ",").encode().translate(_ASCII)
    yield b",".join(b" w" * len(words(clause)) for clause in _PUNCTUATION.split(text))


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
        self._index = index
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
        letters = np.frombuffer(b"".join([b" ", *shapes, b","]), np.uint8)
        signs = letters[1:][(letters[1:] != letters[:-1]) & (letters[1:] != ord(" "))]
        is_word = signs == ord("w")
        before_marks = np.flatnonzero(tokens != PAUSE)[~is_word[1:][is_word[:-1]]] + 1
        before_marks = before_marks[tokens[before_marks] != PAUSE]
        ends = starts_of(list(map(len, indexed)))[1:-1]
        parts = np.split(np.insert(tokens, before_marks, PAUSE), ends + np.searchsorted(before_marks, ends))
        self._read.update(zip(numbers, parts, strict=True))

    def _shape(self, number: int, tokens: Array) -> bytes:
        count = int(np.count_nonzero(tokens != PAUSE))
        shapes = _shapes(self._index.document(number).whole)
        # Should a sentence have been ended inside a word, the ends of sentences are the only pauses.
        return next((own for own in shapes if own.count(b" w") + own.count(b",w") == count), b" w" * count)
