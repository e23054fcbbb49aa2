"""Documents as runs of stems with their punctuation, which the index does not keep."""

from __future__ import annotations

import re
from dataclasses import dataclass
from functools import cache
from itertools import pairwise

import numpy as np

from rulewright.documents.index import Index
from rulewright.documents.index.arrays import Array, starts_of
from rulewright.text.words import words

PAUSE = -1
"""Stands for punctuation, and for the end of a sentence."""

_PUNCTUATION = re.compile(r"--| - |[,.:;!?()\[\]{}|\u2013\u2014\u2026\u3001\u3002\uff0c\uff1a\uff1b\u060c]")
_LETTER, _MARK = 1, 2
_AT_ONCE = 200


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
        tokens, starts = self._index.tokens(np.array(numbers))
        word_places = np.flatnonzero(tokens != PAUSE)
        texts = [self._index.document(number).whole for number in numbers]
        pauses = word_places[_words_before_marks(texts, np.searchsorted(word_places, starts))] + 1
        pauses = pauses[tokens[pauses] != PAUSE]
        bounds = (starts + np.searchsorted(pauses, starts)).tolist()
        tokens = np.insert(tokens, pauses, PAUSE)
        self._read.update(zip(numbers, (tokens[start:end] for start, end in pairwise(bounds)), strict=True))


def _words_before_marks(texts: list[str], firsts: Array) -> Array:
    """A truth for each word of some texts: whether punctuation follows it. `firsts` has where each text's words start.

    Runs of letters are taken for words. Only where that gives the wrong count is a text read the slow way.
    """
    plain = [text.replace("'", "").replace("\u2019", "").replace("--", ",").replace(" - ", ",") for text in texts]
    codes = np.frombuffer(" ".join(["", *plain]).encode("utf-32-le", "replace"), "<u4")
    kinds = _kinds().take(codes, mode="clip")
    runs = np.flatnonzero((kinds[1:] == _LETTER) & (kinds[:-1] != _LETTER))
    is_marked = np.zeros(len(runs) + 1, bool)
    is_marked[np.searchsorted(runs, np.flatnonzero(kinds == _MARK)) - 1] = True
    bounds = np.searchsorted(runs, starts_of([len(text) + 1 for text in plain])).tolist()
    return np.concatenate(
        [
            is_marked[start:end] if end - start == count else _read_slowly(text, count)
            for text, (start, end), count in zip(texts, pairwise(bounds), np.diff(firsts).tolist(), strict=True)
        ]
    )


@cache
def _kinds() -> Array:
    """For each character of Unicode's basic plane."""
    characters = "".join(map(chr, range(1 << 16)))
    kinds = np.fromiter(map(str.isalnum, characters), np.uint8)
    kinds[[mark.start() for mark in _PUNCTUATION.finditer(characters)]] = _MARK
    return kinds


def _read_slowly(text: str, count: int) -> Array:
    ends = starts_of([len(words(clause)) for clause in _PUNCTUATION.split(text)])
    is_marked = np.zeros(count, bool)
    if ends[-1] == count:  # Otherwise a sentence was ended inside a word, and the ends of sentences must do.
        is_marked[ends[ends > 0] - 1] = True
    return is_marked
