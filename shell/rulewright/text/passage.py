"""A text as stems, with the boundaries of its sentences and paragraphs."""

from __future__ import annotations

import re
import threading
import unicodedata
from collections import defaultdict
from functools import cached_property, lru_cache

import sentencex
import Stemmer

LANGUAGE = "en"

_IDEOGRAPH = r"\u3040-\u30ff\u3400-\u9fff"
# Scripts without spaces count each character as a word, so that a phrase finds any run of them.
_WORD = re.compile(rf"[{_IDEOGRAPH}]|(?:[^\W_{_IDEOGRAPH}]|[\u0300-\u0963\u0966-\u0e7f]|(?<=\w)'(?=\w))+")
_PARAGRAPH_BREAK = re.compile(r"\n\s*\n")
_local = threading.local()


def stems(text: str) -> list[str]:
    if not hasattr(_local, "stemmer"):
        _local.stemmer = Stemmer.Stemmer(LANGUAGE)  # A stemmer may not be shared between threads.
    words = _WORD.findall(unicodedata.normalize("NFKC", text).casefold().replace("\u2019", "'"))
    found: list[str] = _local.stemmer.stemWords(words)
    return found


@lru_cache(maxsize=1 << 14)
def phrase(text: str) -> tuple[str, ...]:
    return tuple(stems(text))


class Passage:
    """Words are numbered from 0. A gap follows each sentence, so that no phrase runs across two."""

    def __init__(self, text: str) -> None:
        self._text = text

    @cached_property
    def vocabulary(self) -> frozenset[str]:
        """Enough for single words, and far quicker than finding sentences."""
        return frozenset(stems(self._text))

    @cached_property
    def _layout(self) -> tuple[dict[str, set[int]], list[int], list[int]]:
        places: defaultdict[str, set[int]] = defaultdict(set)
        sentence_at: list[int] = []
        paragraph_of: list[int] = []
        for number, paragraph in enumerate(_PARAGRAPH_BREAK.split(self._text)):
            for sentence in sentencex.segment(LANGUAGE, " ".join(paragraph.encode(errors="replace").decode().split())):
                words = stems(sentence)
                for place, word in enumerate(words, len(sentence_at)):
                    places[word].add(place)
                sentence_at += [len(paragraph_of)] * (len(words) + 1)
                paragraph_of.append(number)
        return dict(places), sentence_at, paragraph_of

    def places(self, stem: str) -> set[int]:
        return self._layout[0].get(stem, set())

    def sentence_at(self, place: int) -> int:
        return self._layout[1][place]

    @property
    def paragraph_of(self) -> list[int]:
        """The paragraph of each sentence."""
        return self._layout[2]
