"""Matches what follows `has` against a text, with the operators of STAIRS."""

from __future__ import annotations

from enum import IntEnum
from functools import lru_cache

from rulewright.language import syntax as s
from rulewright.text.passage import Passage, phrase


class _Unit(IntEnum):
    SENTENCE = 0
    PARAGRAPH = 1
    TEXT = 2


# Every rule that searches one text shares its analysis.
_passage = lru_cache(maxsize=8)(Passage)


def has(text: str, search: s.Node) -> bool:
    return bool(_holds(_passage(text), search, _Unit.TEXT))


def found_phrases(text: str, search: s.Node) -> list[str]:
    """The search's words and phrases that the text holds."""
    return list(dict.fromkeys(part.text for part in s.walk(search) if isinstance(part, s.Text) and has(text, part)))


def _holds(passage: Passage, search: s.Node, unit: _Unit) -> set[int]:
    """The sentences or paragraphs, or the one whole text, in which the search holds."""
    match search:
        case s.Text(text) if unit is _Unit.TEXT and len(phrase(text)) == 1:
            return {0} if phrase(text)[0] in passage.vocabulary else set()
        case s.Or(parts):
            return set().union(*(_holds(passage, part, unit) for part in parts))
        case s.And(parts):
            return set.intersection(*(_holds(passage, part, unit) for part in parts))
        case s.Not(operand):
            every = {0} if unit is _Unit.TEXT else _widen(passage, set(range(len(passage.paragraph_of))), unit)
            return every - _holds(passage, operand, unit)
        case s.Proximity("with" | "same" as operator, parts):
            inner = min(unit, _Unit.SENTENCE if operator == "with" else _Unit.PARAGRAPH)
            found = set.intersection(*(_holds(passage, part, inner) for part in parts))
            return found if inner is unit else _widen(passage, found, unit)
    return _widen(passage, {passage.sentence_at(start) for start, _ in _runs(passage, search)}, unit)


def _widen(passage: Passage, sentences: set[int], unit: _Unit) -> set[int]:
    if unit is _Unit.TEXT:
        return {0} if sentences else set()
    return {passage.paragraph_of[sentence] for sentence in sentences} if unit is _Unit.PARAGRAPH else sentences


def _runs(passage: Passage, search: s.Node) -> set[tuple[int, int]]:
    """Where each match of a phrase, or of words joined by `adj`, starts and ends."""
    if isinstance(search, s.Or):
        return set().union(*(_runs(passage, part) for part in search.parts))
    if isinstance(search, s.Text):
        words = phrase(search.text)
        if not words or not passage.vocabulary.issuperset(words):
            return set()
        pieces = [{(place, place + 1) for place in passage.places(word)} for word in words]
    else:
        assert isinstance(search, s.Proximity)
        pieces = [_runs(passage, part) for part in search.parts]
    runs = pieces[0]
    for piece in pieces[1:]:
        lengths = {end - start for start, end in piece}
        runs = {(start, end + length) for start, end in runs for length in lengths if (end, end + length) in piece}
    return runs
