"""A text as stems, with the boundaries of its sentences and paragraphs."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator
from enum import IntEnum
from functools import cached_property

import sentencex

from rulewright.text.languages import CODES, ENGLISH
from rulewright.text.words import stems

_PARAGRAPH_BREAK = re.compile(r"\n\s*\n")
_UNSPACED_END = re.compile(r"(?<=[\u3002\uff01\uff1f])(?=\w)")
_LONG_LINE = 10_000


class Unit(IntEnum):
    SENTENCE = 0
    PARAGRAPH = 1
    TEXT = 2


def paragraphs(text: str, language: str = ENGLISH) -> Iterator[list[str]]:
    """The sentences of each paragraph, with single spaces between their words."""
    for paragraph in _PARAGRAPH_BREAK.split(text) if "\n" in text else [text]:
        line = paragraph.replace("\n", " ").strip()
        if "  " in line or not line.isprintable():
            line = " ".join(line.encode(errors="replace").decode().split())
        if len(line) > _LONG_LINE and not line.isascii():
            # The time to find sentences grows with the square of a run that has no spaces.
            line = _UNSPACED_END.sub(" ", line)
        if line and (sentences := sentencex.segment(CODES[language], line)):
            yield sentences


class Passage:
    """Words are numbered from 0. A gap follows each sentence, so that no phrase runs across two."""

    def __init__(self, text: str, language: str = ENGLISH) -> None:
        self._text, self.language = text, language

    @cached_property
    def _vocabulary(self) -> frozenset[str]:
        """Enough for single words, and far quicker than finding sentences."""
        return frozenset(stems(self._text, self.language))

    @cached_property
    def _layout(self) -> tuple[dict[str, set[int]], list[int], list[int]]:
        places: defaultdict[str, set[int]] = defaultdict(set)
        sentence_at: list[int] = []
        paragraph_of: list[int] = []
        for number, sentences in enumerate(paragraphs(self._text, self.language)):
            for sentence in sentences:
                words = stems(sentence, self.language)
                for place, word in enumerate(words, len(sentence_at)):
                    places[word].add(place)
                sentence_at += [len(paragraph_of)] * (len(words) + 1)
                paragraph_of.append(number)
        return dict(places), sentence_at, paragraph_of

    def having(self, stem: str) -> set[int]:
        return {0} if stem in self._vocabulary else set()

    def every(self, unit: Unit) -> set[int]:
        return {0} if unit is Unit.TEXT else self.widened(set(range(len(self._layout[2]))), Unit.SENTENCE, unit)

    def widened(self, found: set[int], unit: Unit, wider: Unit) -> set[int]:
        if wider is Unit.TEXT:
            return {0} if found else set()
        return found if wider is unit else {self._layout[2][sentence] for sentence in found}

    def starts(self, words: tuple[str, ...]) -> set[int]:
        if not words or not self._vocabulary.issuperset(words):
            return set()
        places = self._layout[0]
        return set.intersection(*({place - at for place in places.get(word, ())} for at, word in enumerate(words)))

    def followed(self, starts: set[int], length: int, later: set[int]) -> set[int]:
        return {start for start in starts if start + length in later}

    def united(self, starts: list[set[int]]) -> set[int]:
        return set().union(*starts)

    def around(self, starts: set[int], unit: Unit) -> set[int]:
        return self.widened({self._layout[1][start] for start in starts}, Unit.SENTENCE, unit)

    def unit_at(self, place: int, unit: Unit) -> int:
        return min(self.around({place}, unit))

    def ordinal(self, place: int) -> int:
        """How many words come before this place."""
        return place - self._layout[1][place]
