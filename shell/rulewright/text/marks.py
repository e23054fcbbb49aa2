"""Which words of a text made a search hold."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Iterator

from rulewright.errors import Span
from rulewright.language import syntax as s
from rulewright.text.passage import Passage, Unit
from rulewright.text.search import holds, inner_unit, runs
from rulewright.text.words import located_words, stemmed


def marked_searches(text: str, searches: Iterable[s.Node], language: str) -> list[Span]:
    """In order. A word is left out where its part of the search fails, as it is if `with` finds it alone."""
    passage = Passage(text, language)
    found = {run for search in searches for run in _witnesses(passage, search, Unit.TEXT, lambda place: True)}
    words = located_words(text) if found else []
    return _merged((words[passage.ordinal(first)][0], words[passage.ordinal(last)][1]) for first, last in found)


def marked_stems(text: str, stems: Collection[str], language: str) -> list[Span]:
    words = located_words(text)
    distinct = list({word for _, _, word in words})
    wanted = {word for word, stem in zip(distinct, stemmed(distinct, language), strict=True) if stem in stems}
    return _merged((start, end) for start, end, word in words if word in wanted)


def _witnesses(passage: Passage, search: s.Node, unit: Unit, counts: Callable[[int], bool]) -> Iterator[Span]:
    """The first and last place of each match, among the places that count."""
    units = holds(passage, search, unit)
    match search:
        case s.Not():
            pass
        case s.Or(parts) | s.And(parts) | s.Proximity("with" | "same", parts) if units:
            if isinstance(search, s.Proximity):
                unit = inner_unit(search.operator, unit)
                units = holds(passage, search, unit)
            for part in parts:
                yield from _witnesses(passage, part, unit, lambda at: counts(at) and passage.unit_at(at, unit) in units)
        case _ if units:
            for length, starts in runs(passage, search).items():
                yield from ((start, start + length - 1) for start in starts if counts(start))


def _merged(spans: Iterable[Span]) -> list[Span]:
    merged: list[Span] = []
    for start, end in sorted(spans):
        if merged and start <= merged[-1][1]:
            merged[-1] = merged[-1][0], max(end, merged[-1][1])
        else:
            merged.append((start, end))
    return merged
