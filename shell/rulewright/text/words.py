"""Words and their stems."""

from __future__ import annotations

import re
import threading
import unicodedata
from collections.abc import Sequence
from functools import cache, lru_cache

import Stemmer

from rulewright.text.languages import ENGLISH, STOP_WORDS

_IDEOGRAPH = r"\u3040-\u30ff\u3400-\u9fff"
# Accents and vowel signs belong to their word, though `\w` leaves them out.
_MARK = "".join(mark for mark in map(chr, range(0x300, 0xE80)) if unicodedata.category(mark)[0] == "M")
# Scripts without spaces count each character as a word, so that a phrase finds any run of them.
_WORD = re.compile(rf"[{_IDEOGRAPH}]|(?:[^\W_{_IDEOGRAPH}]+|[{_MARK}]|(?<=\w)['\u2019](?=\w))+")
_SHARED_STEMS = {"sever", "except", "mine", "own", "even"}
_stemmers = threading.local()  # A stemmer may not be shared between threads.


def _folded(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold().replace("\u2019", "'")


def words(text: str) -> list[str]:
    """In lower case, without the punctuation."""
    return _WORD.findall(_folded(text))


def words_of_each(lines: Sequence[str]) -> list[list[str]]:
    """What `words` gives for each of many short texts, none of which has a line break."""
    folded = _folded("\n".join(lines)).split("\n") if lines else []
    return [[line] if line.isascii() and line.isalnum() else _WORD.findall(line) for line in folded]


def located_words(text: str) -> list[tuple[int, int, str]]:
    """What `words` gives, each with where it starts and ends in the text as written."""
    folded = _folded(text)
    if len(folded) == len(text) and unicodedata.is_normalized("NFKC", text):  # Every character has kept its place.
        return [(*place.span(), place.group()) for place in _WORD.finditer(folded)]
    found = []
    for chunk in re.finditer(r"\S+", text):
        own, written = words(chunk.group()), list(_WORD.finditer(text, *chunk.span()))
        # A sign such as ½ or ™ spells out as more words than it shows.
        places = written if len(written) == len(own) else [chunk] * len(own)
        found += [(*place.span(), word) for place, word in zip(places, own, strict=True)]
    return found


def stemmed(found: Sequence[str], language: str = ENGLISH) -> list[str]:
    if language == "none":
        return list(found)
    if not hasattr(_stemmers, language):
        setattr(_stemmers, language, Stemmer.Stemmer(language, 0))
    result: list[str] = getattr(_stemmers, language).stemWords(found)
    return result


def stems(text: str, language: str = ENGLISH) -> list[str]:
    return stemmed(words(text), language)


@lru_cache(maxsize=1 << 14)
def phrase(text: str, language: str = ENGLISH) -> tuple[str, ...]:
    return tuple(stems(text, language))


@cache
def stop_stems(language: str = ENGLISH) -> frozenset[str]:
    """The stems of the stop words, but for those that a word of substance shares, as `severe` does with `several`."""
    return frozenset(stemmed(list(STOP_WORDS.get(language, ())), language)) - _SHARED_STEMS
