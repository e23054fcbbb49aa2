"""A query, in the forms that the ranking models need."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from difflib import get_close_matches
from itertools import chain, filterfalse, pairwise
from typing import Literal

from rulewright.documents.errors import DocumentError
from rulewright.documents.index import Index
from rulewright.documents.search.stairs import insists_on_stairs, parse_stairs, sought, uses_stairs
from rulewright.errors import listing, nearest
from rulewright.language import syntax as s
from rulewright.text.words import stemmed, words

Terms = Mapping[str, float]
"""Stems with weights. A negative weight counts against a document."""
Syntax = Literal["auto", "words", "stairs"]

LONGEST_QUERY = 100_000
_MOST_HINTS = 3
_FOREIGN = re.compile(r"(?<![^\s(])(?:[-+*][^\W\d]\w+|\w+[*$~])(?![^\s)])")
"""The wildcards and signs of other search engines."""


@dataclass(frozen=True)
class Query:
    terms: Terms
    pairs: tuple[tuple[str, str], ...] = ()
    """The stems that follow one another, stop words aside."""
    search: s.Node | None = None
    """For a STAIRS query, what must hold."""
    text: str = ""
    relevant: tuple[int, ...] = ()
    irrelevant: tuple[int, ...] = ()
    """The documents that a reader has judged, by their numbers."""


def read_query(index: Index, text: str, syntax: Syntax = "auto", name: str = "query") -> Query:
    """Under `auto`, a query is STAIRS if operators join all its words and phrases, and otherwise plain words."""
    if len(text) > LONGEST_QUERY:
        raise DocumentError(f"the {name} is longer than the limit of {LONGEST_QUERY:,} characters")
    search = None
    if syntax == "stairs" or (syntax == "auto" and uses_stairs(text)):
        try:
            search = parse_stairs(text, name)
        except DocumentError:
            if syntax == "stairs" or insists_on_stairs(text):
                raise
    phrases = [index.stems(text)] if search is None else [index.stems(phrase) for phrase in sought(search)]
    content = [_content(index, stems) for stems in phrases]
    pairs = tuple(dict.fromkeys(chain.from_iterable(map(pairwise, content))))
    return Query(_counted(chain.from_iterable(content if any(content) else phrases)), pairs, search, text)


def terms_of(index: Index, text: str) -> dict[str, float]:
    """Each stem of a text, as often as it occurs. Stop words count only if there is nothing else."""
    stems = index.stems(text)
    return _counted(_content(index, stems) or stems)


def _content(index: Index, stems: list[str]) -> list[str]:
    return list(filterfalse(index.stop_stems.__contains__, stems))


def _counted(stems: Iterable[str]) -> dict[str, float]:
    terms: dict[str, float] = {}
    for stem in stems:
        terms[stem] = terms.get(stem, 0.0) + 1
    return terms


def query_notes(index: Index, query: Query) -> list[str]:
    """How the query was read, where that is open to doubt, and its words that no document has."""
    notes = []
    if query.search is not None and not insists_on_stairs(query.text):
        notes.append("Read as a STAIRS query; --syntax words reads it as plain words.")
    elif query.search is None and uses_stairs(query.text):
        notes.append("Read as plain words. In a STAIRS query, operators join all the words and quoted phrases.")
    if foreign := _FOREIGN.search(query.text):
        notes.append(f"The sign in {foreign[0]} was passed over. There are no wildcards; to exclude, write NOT.")
    found = list(dict.fromkeys(words(query.text)))
    pairs = zip(found, stemmed(found, index.language), strict=True)
    absent = [(word, stem) for word, stem in pairs if stem in query.terms and not len(index.postings(stem)[0])]
    for word, stem in absent[:_MOST_HINTS]:
        close = _respelt(index, word, stem)
        notes.append(f"No document has {word}" + (f"; did you mean {close}?" if close else "."))
    if others := [word for word, _ in absent[_MOST_HINTS:]]:
        notes.append(f"Nor has any {listing(others)}.")
    return notes


def _respelt(index: Index, word: str, stem: str) -> str | None:
    """A misspelt word is often stemmed amiss, so stems only make a short list, and whole words decide."""
    start, end = (bisect_left(index.vocabulary, stem[0] + rest) for rest in ("", "\uffff"))
    alike = get_close_matches(stem[:100], index.vocabulary[start:end], n=20)
    return nearest(word, map(index.form, alike), 0.8)
