"""The meaning of what follows `has`: the operators of STAIRS, over one text or over a whole index."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache, reduce
from operator import and_, or_
from typing import Any, Protocol

from rulewright.language import syntax as s
from rulewright.text.passage import Passage, Unit
from rulewright.text.words import phrase

Found = Any
"""Some sentences, paragraphs or texts, in any form that has `&`, `|` and `^`."""
Starts = Any
"""The places of some words."""


class Scope(Protocol):
    """What is searched."""

    @property
    def language(self) -> str: ...

    def having(self, stem: str) -> Found:
        """The texts with this stem."""

    def every(self, unit: Unit) -> Found: ...

    def widened(self, found: Found, unit: Unit, wider: Unit) -> Found:
        """The units of the same or a wider kind in which these lie."""

    def starts(self, words: tuple[str, ...]) -> Starts:
        """Where this run of stems begins."""

    def followed(self, starts: Starts, length: int, later: Starts) -> Starts:
        """The starts that have one of the later ones `length` words on."""

    def united(self, starts: list[Starts]) -> Starts: ...

    def around(self, starts: Starts, unit: Unit) -> Found:
        """The units in which these words lie."""


# Every rule that searches one text shares its analysis.
_passage = lru_cache(maxsize=8)(Passage)


def has(text: str, search: s.Node) -> bool:
    return bool(holds(_passage(text), search))


def found_phrases(text: str, search: s.Node) -> list[str]:
    """The search's words and phrases that the text holds."""
    return list(dict.fromkeys(part.text for part in s.walk(search) if isinstance(part, s.Text) and has(text, part)))


def holds(scope: Scope, search: s.Node, unit: Unit = Unit.TEXT) -> Found:
    """The sentences, paragraphs or texts in which the search holds."""
    match search:
        case s.Text(text) if unit is Unit.TEXT and len(words := phrase(text, scope.language)) == 1:
            return scope.having(words[0])
        case s.Or(parts):
            return reduce(or_, (holds(scope, part, unit) for part in parts))
        case s.And(parts):
            return reduce(and_, (holds(scope, part, unit) for part in parts))
        case s.Not(operand):
            return scope.every(unit) ^ holds(scope, operand, unit)
        case s.Proximity("with" | "same" as operator, parts):
            inner = inner_unit(operator, unit)
            return scope.widened(reduce(and_, (holds(scope, part, inner) for part in parts)), inner, unit)
    return scope.around(scope.united(list(runs(scope, search).values())), unit)


def inner_unit(operator: str, outer: Unit) -> Unit:
    """Where the parts of `with` or `same` must meet."""
    return min(outer, Unit.SENTENCE if operator == "with" else Unit.PARAGRAPH)


def runs(scope: Scope, search: s.Node) -> dict[int, Starts]:
    """Where the matches of a phrase, or of words joined by `adj`, start, for each length of match."""
    if isinstance(search, s.Text):
        words = phrase(search.text, scope.language)
        return {len(words): scope.starts(words)}
    assert isinstance(search, s.Or | s.Proximity)
    pieces = [runs(scope, part) for part in search.parts]
    if isinstance(search, s.Or):
        return _by_length(scope, (run for piece in pieces for run in piece.items()))
    found = pieces[0]
    for piece in pieces[1:]:
        pairs = [(length, starts, *later) for length, starts in found.items() for later in piece.items()]
        found = _by_length(scope, ((n + more, scope.followed(starts, n, later)) for n, starts, more, later in pairs))
    return found


def _by_length(scope: Scope, found: Iterable[tuple[int, Starts]]) -> dict[int, Starts]:
    groups = defaultdict(list)
    for length, starts in found:
        groups[length].append(starts)
    return {length: scope.united(group) for length, group in groups.items()}
