"""Texts as INDEXER reads them: words without their plurals, in noun groups, clauses and sentences."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from rulewright.documents.index.arrays import Array, spans, starts_of
from rulewright.text.languages import ENGLISH, STOP_WORDS
from rulewright.text.passage import paragraphs
from rulewright.text.words import stemmed, words

# What stands between words, weakest first: it ends a noun group, a clause too, a sentence too, or the whole text.
_GROUP, _CLAUSE, _SENTENCE, _TEXT = -1, -2, -3, -4
# Other stop words part noun groups too, but are kept, or "Down Syndrome" would be any syndrome.
_JUNK = {
    **dict.fromkeys(("the", "an", "of", "in", "for", "to", "with", "on", "at", "by", "from"), _GROUP),
    **dict.fromkeys(("and", "or", "as"), _CLAUSE),
}
_LETTERS = ("a", "i")
"""Words after another word, as in "vitamin A" and "type I". Junk anywhere else."""
_PUNCTUATION = re.compile(r"([,;:!?()\[\]{}\"\u2014\u201c\u201d]+|--+|\.+$)")
_INVERSION = re.compile(r",\s+")
_UNSPECIFIED = re.compile(r",?\s+\(?NOS\)?$")
_NEEDLESS_E = re.compile(r"(?<=..[sxza])e$|(?<=[cs]h)e$")
_IRREGULAR = {"children": "child", "feet": "foot", "men": "man", "mice": "mouse", "teeth": "tooth", "women": "woman"}
_ACRONYM = 5


def singular(word: str) -> str:
    """A form that a noun shares with its plural, Latin ones too. It need not be a word."""
    word = _IRREGULAR.get(word) or word.removesuffix("'s")
    if len(word) > 4 and word.endswith("ies"):
        return word[:-3] + "y"
    if len(word) > 3 and word.endswith("s") and not word.endswith(("ss", "us", "is")):
        word = word[:-1]
    if word.endswith("e"):
        word = _NEEDLESS_E.sub("", word)
    if len(word) > 6 and word.endswith("sis"):
        return word[:-2]
    return word[:-2] + "i" if len(word) > 4 and word.endswith("us") and not word.endswith("ous") else word


def uninverted(term: str) -> str:
    """ "Leukemia, Myeloid, Acute" as it is spoken. SNOMED's "not otherwise specified" is dropped."""
    term = _UNSPECIFIED.sub("", term) if "NOS" in term else term
    return " ".join(reversed(_INVERSION.split(term))) if "," in term else term


class Stream(NamedTuple):
    """For each word of some texts: its code, its spelling, and the number of each unit that it is in."""

    codes: Array
    forms: Array
    groups: Array
    clauses: Array
    sentences: Array
    texts: Array
    is_stop: Array


class Scanner:
    """Words that count as the same get one code. `parts` can replace a word by several, as STAR does."""

    def __init__(
        self, language: str = ENGLISH, by_stem: bool = False, parts: Callable[[str], Sequence[str]] | None = None
    ) -> None:
        self.language, self._by_stem, self._parts = language, by_stem or language != ENGLISH, parts
        self._stop_words = STOP_WORDS.get(language, frozenset())
        self._junk = _JUNK if language == ENGLISH else {}
        self.codes: dict[str, int] = {}
        self.forms: list[str] = []
        self._numbers: dict[tuple[str, bool], int] = {}
        self._traits: list[tuple[int, bool, bool]] = []
        """For each form: its code, whether it is a stop word, and whether it is one of the letters."""
        self._chunks: dict[str, tuple[int, ...]] = {"\n": (_SENTENCE,), "\f": (_TEXT,), ".": (_SENTENCE,)}

    def scan(self, texts: Iterable[str], are_terms: bool = False) -> Stream:
        """A term is one sentence, whatever stops it has."""
        chunks: list[str] = []
        for text in texts:
            for sentence in [text] if are_terms else chain.from_iterable(paragraphs(text, self.language)):
                own = sentence.split()
                chunks += sentence.lower().split() if len(own) > 1 and sentence.isupper() else own
                chunks.append("\n")
            chunks.append("\f")
        different = {chunk: number for number, chunk in enumerate(dict.fromkeys(chunks))}
        analyses = [self._chunks.get(chunk) or self._analysed(chunk) for chunk in different]
        starts, items = starts_of(list(map(len, analyses))), np.fromiter(chain.from_iterable(analyses), np.int32)
        numbers = np.fromiter(map(different.__getitem__, chunks), np.int32, len(chunks))
        return self._stream(items[spans(starts[numbers], np.diff(starts)[numbers])])

    def _analysed(self, chunk: str) -> tuple[int, ...]:
        """What stands between two spaces, as forms and the marks between them."""
        items: list[int] = []
        for at, piece in enumerate([chunk] if chunk.isalnum() else _PUNCTUATION.split(chunk)):
            if at % 2:
                items.append(_CLAUSE)
                continue
            for word in [piece.lower()] if piece.isascii() and piece.isalnum() else words(piece):
                is_acronym = 1 < len(word) <= _ACRONYM and word.upper() in piece
                if word in self._junk and not is_acronym:
                    items.append(self._junk[word])
                else:
                    parts = self._parts(word) if self._parts and not is_acronym else [word]
                    items += [self._form(part, is_acronym) for part in parts]
        self._chunks[chunk] = tuple(items) or (_CLAUSE,) * (chunk != "&") + (_GROUP,)
        return self._chunks[chunk]

    def _form(self, word: str, is_acronym: bool) -> int:
        """An acronym keeps its s, and is no stop word: AIDS are not aids, nor is ALL all."""
        if (word, is_acronym) not in self._numbers:
            is_stop = word in self._stop_words
            if is_stop or (is_acronym and not self._by_stem):
                key = word.upper() if is_stop and is_acronym else word
            else:
                key = stemmed([word], self.language)[0] if self._by_stem else singular(word)
            self._numbers[word, is_acronym] = len(self.forms)
            self.forms.append(word.upper() if is_acronym else word)
            code = self.codes.setdefault(key, len(self.codes))
            self._traits.append((code, is_stop and not is_acronym, is_stop and word in _LETTERS))
        return self._numbers[word, is_acronym]

    def _stream(self, items: Array) -> Stream:
        # The marks are negative, so they fall on the rows added at the end.
        traits = np.array([*self._traits, *[(0, False, False)] * -_TEXT], np.int32)
        is_letter = traits[items, 2] > 0
        items = np.where(is_letter & (np.roll(items, 1) < 0), _GROUP, items)
        places = np.flatnonzero(items >= 0)
        forms = items[places]
        is_stop = traits[forms, 1] > 0
        parts = is_stop & (traits[forms, 2] == 0)

        def units(mark: int, also: Array | bool) -> Array:
            passed = np.cumsum(items <= mark, dtype=np.int32)[places]
            return np.cumsum((np.diff(passed, prepend=0) > 0) | also, dtype=np.int32)

        around = parts | np.roll(parts, 1)
        texts = np.cumsum(items == _TEXT, dtype=np.int32)[places]
        return Stream(
            traits[forms, 0],
            forms,
            units(_GROUP, around),
            units(_CLAUSE, around),
            units(_SENTENCE, False),
            texts,
            is_stop,
        )
