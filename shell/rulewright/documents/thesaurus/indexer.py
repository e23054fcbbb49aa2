"""INDEXER: finds the concepts of a thesaurus in text (Forsyth and Rada, chapter 14).

A dictionary leads from each word to the entries, names or synonyms, that have it. All the entries are tried on all
the texts at once: an entry is a candidate wherever its rarest word occurs, and its other words are sought from there.
"""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from rulewright.documents.index.arrays import Array, spans, starts_of
from rulewright.documents.thesaurus.model import Thesaurus, ThesaurusError
from rulewright.documents.thesaurus.roots import Roots
from rulewright.documents.thesaurus.wording import Scanner, Stream, uninverted
from rulewright.errors import Problem, suggest
from rulewright.text.languages import ENGLISH

MATCHES = ("phrase", "all", "most")
"""An entry's words make a phrase; or all are in one sentence; or over half are, with the keyword."""

_INTRUDERS = 1
"""How many other words a phrase may have in it, as "blood cell transfusion" has for "blood transfusion"."""


class Found(NamedTuple):
    """For each occurrence of a concept: its number, the places of its first and last word, and how many it has."""

    concepts: Array
    firsts: Array
    lasts: Array
    words: Array


class _Trial(NamedTuple):
    """Candidates, with a row for each word of each. `places` is -1 for a word that the sentence does not have."""

    entries: Array
    sizes: Array
    starts: Array
    places: Array
    is_in_turn: Array

    def each(self, reduction: np.ufunc, rows: Array) -> Array:
        reduced: Array = reduction.reduceat(rows, self.starts)
        return reduced

    def rows(self, values: Array) -> Array:
        return np.repeat(values, self.sizes)


class Indexer:
    def __init__(
        self, thesaurus: Thesaurus, match: str = "phrase", roots: Roots | None = None, language: str = ENGLISH
    ) -> None:
        if match not in MATCHES:
            raise ThesaurusError(Problem(f"match cannot be {match}", hint=suggest(match, MATCHES)))
        self.thesaurus, self._match, self.names = thesaurus, match, list(thesaurus.concepts)
        self.scanner = Scanner(language, parts=roots.meaning if roots else None)
        self.settings = (match, language, roots and roots.meanings)
        wordings = [
            (number, wording)
            for number, concept in enumerate(thesaurus.concepts.values())
            for term in (concept.name, *concept.synonyms)
            for wording in dict.fromkeys((uninverted(term), term))
        ]
        terms = self.scanner.scan((wording for _, wording in wordings), are_terms=True)
        # An entry of nothing but stop words would be found everywhere.
        is_kept = np.bincount(terms.texts[~terms.is_stop], minlength=len(wordings)) > 0
        terms = Stream(*(column[is_kept[terms.texts]] for column in terms))
        self._concepts = np.array([number for number, _ in wordings], np.int64)[is_kept]
        self._words, self._sizes = terms.codes, np.bincount(terms.texts, minlength=len(wordings))[is_kept]
        self._starts = starts_of(self._sizes)[:-1]
        self._owners = np.repeat(np.arange(len(self._sizes)), self._sizes)
        self._breaks = terms.groups[self._starts + self._sizes - 1] - terms.groups[self._starts]
        # The keyword ends the first noun group: "transfusion" in "blood transfusion", "quality" in "quality of life".
        self._keywords = np.searchsorted(terms.groups, terms.groups[self._starts], "right") - 1 - self._starts
        different = np.unique(self._owners << 32 | self._words) >> 32
        self._repeats_a_word = np.bincount(different, minlength=len(self._sizes)) < self._sizes
        self._needed = self._sizes // 2 + 1 if match == "most" else self._sizes
        # An entry that may lack k of its words must have one of any k + 1. Those that are rarest in the dictionary are
        # chosen, and not those rarest in the texts, so that what a text gets does not depend on the others.
        rarest = np.lexsort((np.bincount(self._words)[self._words], self._owners))
        self._anchors = rarest[spans(self._starts, self._sizes - self._needed + 1)]

    def concepts(self, text: str) -> list[str]:
        """Those of one text, in the order met."""
        return self._named(self.find(self.scanner.scan([text])).concepts.tolist())

    def find(self, stream: Stream) -> Found:
        trial = self._try(stream)
        if not len(trial.entries):
            return Found(*[trial.entries] * 4)
        has = trial.places >= 0
        found = trial.each(np.add, has.astype(np.int32))
        firsts = trial.each(np.minimum, np.where(has, trial.places, len(stream.codes) - 1))
        lasts = trial.each(np.maximum, trial.places)
        keywords = trial.places[trial.starts + self._keywords[trial.entries]]
        is_verbatim = trial.is_in_turn & (stream.groups[lasts] - stream.groups[firsts] <= self._breaks[trial.entries])
        fits = (found >= self._needed[trial.entries]) & (keywords >= 0) & ~self._repeats_a_word[trial.entries]
        if self._match == "phrase":
            fits &= (lasts - firsts < trial.sizes + _INTRUDERS) & _modify_keyword(trial, keywords, stream)
        fits |= is_verbatim
        fits &= ~_is_inside_longer(trial, found, fits & (found == trial.sizes), len(stream.codes))
        keys, kept = np.unique(firsts[fits] << 32 | self._concepts[trial.entries[fits]], return_index=True)
        return Found(keys & 0xFFFFFFFF, keys >> 32, lasts[fits][kept], found[fits][kept])

    def _try(self, stream: Stream) -> _Trial:
        frequencies = np.bincount(stream.codes, minlength=len(self.scanner.codes))
        order = np.argsort(stream.codes, kind="stable")
        present = np.bincount(self._owners[frequencies[self._words] > 0], minlength=len(self._sizes))
        anchors = self._anchors[(present >= self._needed)[self._owners[self._anchors]]]
        uses = frequencies[self._words[anchors]]
        at = order[spans(starts_of(frequencies)[self._words[anchors]], uses)]
        anchors = np.repeat(anchors, uses)
        entries = self._owners[anchors]
        sizes = self._sizes[entries]
        slots = spans(self._starts[entries], sizes)
        expected = np.repeat(at - anchors, sizes) + slots
        places = _nearest(stream, order, self._words[slots], expected, np.repeat(stream.sentences[at], sizes))
        starts = starts_of(sizes)[:-1]
        is_in_turn = np.logical_and.reduceat((places == expected) & (places >= 0), starts) if len(at) else at > 0
        return _Trial(entries, sizes, starts, places, is_in_turn)

    def code(self, statement: str, whole: bool = False) -> list[str]:
        """The concepts to which every word of a statement points, after Howell and Loy.

        KODIAC breaks the tie by the count of words: the entries with the fewest to spare win. A `whole` one has none.
        """
        own = np.unique(self.scanner.scan([statement], are_terms=True).codes)
        pointers = np.unique((self._owners << 32 | self._words)[np.isin(self._words, own)]) >> 32
        entries = np.flatnonzero(np.bincount(pointers) == len(own))
        fewest = len(own) if whole else self._sizes[entries].min(initial=1 << 30)
        return self._named(self._concepts[entries[self._sizes[entries] == fewest]].tolist())

    def _named(self, numbers: Iterable[int]) -> list[str]:
        return [self.names[number] for number in dict.fromkeys(numbers)]


def _nearest(stream: Stream, order: Array, words: Array, expected: Array, sentences: Array) -> Array:
    """Where each word occurs in its sentence, nearest to where it is expected, or -1."""
    keys = stream.codes[order].astype(np.int64) << 32 | order
    bounds = starts_of(np.bincount(stream.sentences))
    sought = words.astype(np.int64) << 32 | np.clip(expected, bounds[sentences], bounds[sentences + 1] - 1)
    after = np.searchsorted(keys, sought)
    best = np.full(len(words), -1)
    for side in (after - 1, after):
        places = order.take(side, mode="clip")
        is_there = (stream.codes[places] == words) & (stream.sentences[places] == sentences)
        best = np.where(is_there & ((best < 0) | (abs(places - expected) < abs(best - expected))), places, best)
    return best


def _modify_keyword(trial: _Trial, keywords: Array, stream: Stream) -> Array:
    """Whether each word comes before the keyword in its noun group, or after it and a preposition."""
    places, keyword = trial.places, trial.rows(keywords)
    is_same_group = stream.groups[places] == stream.groups[keyword]
    is_attached = (stream.clauses[places] == stream.clauses[keyword]) & (is_same_group == (places <= keyword))
    return trial.each(np.logical_and, is_attached)


def _is_inside_longer(trial: _Trial, found: Array, is_exact: Array, length: int) -> Array:
    """Whether exact matches that are longer take every word of a match. A partial one yields to its equal too."""
    longest = np.zeros(length + 1, np.int64)
    rows = trial.rows(is_exact)
    np.maximum.at(longest, trial.places[rows], trial.rows(trial.sizes)[rows])
    longest[-1] = np.iinfo(np.int64).max  # For the words that were not found.
    is_inside: Array = trial.each(np.minimum, longest[trial.places]) >= found + is_exact
    return is_inside
