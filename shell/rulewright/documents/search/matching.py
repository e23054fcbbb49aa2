"""Matches a STAIRS search against every document at once. `text.search` says what the operators mean."""

from __future__ import annotations

from enum import Enum
from functools import reduce

import numpy as np

from rulewright.documents.index import Index
from rulewright.documents.index.arrays import Array
from rulewright.documents.index.postings import Postings
from rulewright.language import syntax as s
from rulewright.text.passage import Unit
from rulewright.text.search import holds


class Zone(Enum):
    TITLE = 0
    TEXT = 1
    WHOLE = None


def matches(index: Index, search: s.Node, zone: Zone = Zone.WHOLE) -> Array:
    """Whether the search holds in each document.

    A query searches the whole, in the index's language. A rule searches one zone, in English, as `has` does anywhere.
    """
    postings = (own.postings if zone is Zone.WHOLE else own.english for own in index.segments)
    return index.joined([holds(PostingsScope(own, zone), search) for own in postings], bool)


class PostingsScope:
    """Units are found as a truth for each, and starts are places in order."""

    def __init__(self, postings: Postings, zone: Zone) -> None:
        self._postings, self._zone, self.language = postings, zone, postings.language
        self._sizes = len(postings.sentence_starts) - 1, len(postings.paragraph_starts) - 1, len(postings)

    def _truths(self, numbers: Array, unit: Unit) -> Array:
        found = np.zeros(self._sizes[unit], bool)
        found[numbers] = True
        return found

    def having(self, stem: str) -> Array:
        own, entries = self._postings, self._postings.entries(stem)
        documents = own.documents[entries]
        if self._zone is not Zone.WHOLE:
            documents = documents.compress((own.in_title if self._zone is Zone.TITLE else own.in_text)[entries])
        return self._truths(documents, Unit.TEXT)

    def every(self, unit: Unit) -> Array:
        return np.ones(self._sizes[unit], bool)

    def widened(self, found: Array, unit: Unit, wider: Unit) -> Array:
        return found if unit is wider else self._containing(np.flatnonzero(found), unit, wider)

    def _containing(self, numbers: Array, unit: Unit, wider: Unit) -> Array:
        if unit is Unit.SENTENCE and wider is not unit:
            numbers = self._postings.paragraph_of.take(numbers)
        if wider is Unit.TEXT:
            zones = self._postings.zone_of.take(numbers)
            numbers = (zones if self._zone is Zone.WHOLE else zones.compress(zones & 1 == self._zone.value)) >> 1
        return self._truths(numbers, wider)

    def starts(self, words: tuple[str, ...]) -> Array:
        """Begins with the rarest word, and looks at what stands beside it."""
        own = self._postings
        places = [own.places(word) for word in words]
        if not words or not all(map(len, places)):
            return np.zeros(0, np.int32)
        rarest, *others = sorted(range(len(words)), key=lambda at: len(places[at]))
        found: Array = places[rarest][np.searchsorted(places[rarest], np.int32(rarest)) :] - rarest
        for at in others:
            # The last token is a gap, so a place beyond it matches nothing.
            found = found.compress(own.tokens[at:].take(found, mode="clip") == own.term(words[at]))
        return found

    def followed(self, starts: Array, length: int, later: Array) -> Array:
        if not len(later):
            return later
        return starts.compress(later.take(np.searchsorted(later, starts + length), mode="clip") == starts + length)

    def united(self, starts: list[Array]) -> Array:
        return reduce(np.union1d, starts)

    def around(self, starts: Array, unit: Unit) -> Array:
        return self._containing(self._postings.sentences_at(starts), Unit.SENTENCE, unit)
