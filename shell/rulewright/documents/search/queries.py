"""A query, in the forms that the ranking models need."""

from __future__ import annotations

from bisect import bisect_left
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal

from rulewright.documents.errors import DocumentError
from rulewright.documents.index import Index
from rulewright.documents.search.stairs import insists_on_stairs, parse_stairs, sought, uses_stairs
from rulewright.errors import nearest
from rulewright.language import syntax as s
from rulewright.text.words import stemmed, words

Terms = Mapping[str, float]
"""Stems with weights. A negative weight counts against a document."""
Syntax = Literal["auto", "words", "stairs"]

LONGEST_QUERY = 100_000
_MOST_HINTS = 3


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
    phrases = [text] if search is None else list(sought(search))
    content = [[stem for stem in index.stems(phrase) if stem not in index.stop_stems] for phrase in phrases]
    pairs = tuple(dict.fromkeys(pair for stems in content for pair in pairwise(stems)))
    return Query(terms_of(index, " ".join(phrases)), pairs, search, text)


def terms_of(index: Index, text: str) -> dict[str, float]:
    """Each stem of a text, as often as it occurs. Stop words count only if there is nothing else."""
    stems = index.stems(text)
    return {stem: float(n) for stem, n in Counter([s for s in stems if s not in index.stop_stems] or stems).items()}


def query_notes(index: Index, query: Query) -> list[str]:
    """How the query was read, where that is open to doubt, and its words that no document has."""
    notes = []
    if query.search is not None and not insists_on_stairs(query.text):
        notes.append("Read as a STAIRS query; --syntax words reads it as plain words.")
    elif query.search is None and uses_stairs(query.text):
        notes.append("Read as plain words. In a STAIRS query, operators join all the words and quoted phrases.")
    found = list(dict.fromkeys(words(query.text)))
    for word, stem in zip(found, stemmed(found, index.language), strict=True):
        if stem in query.terms and not len(index.postings(stem)[0]):
            alike = index.vocabulary[
                bisect_left(index.vocabulary, stem[0]) : bisect_left(index.vocabulary, stem[0] + "\uffff")
            ]
            close = nearest(stem, alike, 0.8) if len(notes) < _MOST_HINTS else None
            notes.append(f"No document has {word}" + (f"; did you mean {index.form(close)}?" if close else "."))
    return notes
