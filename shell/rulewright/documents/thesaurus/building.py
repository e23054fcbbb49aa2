"""Builds a thesaurus from how often words occur, alone and together (Forsyth and Rada, 9.2.2 and 13.1)."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
from scipy.special import xlogy

from rulewright.documents.index.arrays import Array
from rulewright.documents.thesaurus.drafts import Draft
from rulewright.documents.thesaurus.model import RELATED, Link, Thesaurus, ThesaurusError
from rulewright.documents.thesaurus.usage import Usage, cohesion, count_usage
from rulewright.errors import Problem
from rulewright.text.languages import ENGLISH

MOST_TERMS = 20_000
_LEVEL = 1.25
"""A parent is on a higher level: it is in this many times as many documents as its child, or more."""
_CHANCE = 0.01
"""How likely it may be that chance alone would bring a term so close to any other."""
_DOUBT = 10
"""A term in this many documents gets half the credit for its repeats."""
_RELATED = 0.5
"""The cohesion at which two terms of one level are related."""


@dataclass(frozen=True)
class Building:
    terms: int = 500
    min_documents: int = 3
    cohesion: float = 0.2
    """What makes a phrase of two words that stand side by side."""
    coverage: float = 0.4
    """The share of a term's documents that its parent must be in."""

    def __post_init__(self) -> None:
        bounds = {"terms": (1, MOST_TERMS), "min_documents": (1, 10**9), "cohesion": (0, 1), "coverage": (0, 1)}
        for name, (low, high) in bounds.items():
            if not low <= (given := getattr(self, name)) <= high:
                raise ThesaurusError(Problem(f"{name} cannot be {given}", hint=f"give a number from {low} to {high:,}"))


def build(texts: Iterable[str], settings: Building, language: str = ENGLISH) -> Thesaurus:
    usage = count_usage(texts, language, settings.cohesion, settings.min_documents)
    terms = _index_terms(usage, settings)
    if not len(terms):
        hint = "give more documents, or lower --min-documents"
        raise ThesaurusError(Problem(f"no word is in {settings.min_documents} documents but not in all", hint=hint))
    draft, names = Draft("the collection"), [usage.names[term] for term in terms]
    for term, name in zip(terms, names, strict=True):
        draft.add(name, name, usage.synonyms[term])
    rank = {term: at for at, term in enumerate(terms.tolist())}
    frequencies = usage.frequencies[terms]
    for child, others, joint in _companions(usage.occurs[:, terms]):
        closeness = cohesion(joint, frequencies[child], frequencies[others])
        is_higher = frequencies[others] >= _LEVEL * frequencies[child]
        is_broader = is_higher & (joint >= settings.coverage * frequencies[child])
        # A phrase is a kind of its keyword, if that is a term: a boundary layer is a layer.
        if (keyword := rank.get(usage.keywords[terms[child]])) is not None:
            draft.place(names[child], names[keyword])
        else:
            for parent in others[is_broader & (closeness == closeness[is_broader].max(initial=0))]:
                draft.place(names[child], names[parent])
        for other in others[~is_higher & (others < child) & (closeness >= _RELATED)]:
            if set(names[other].split()).isdisjoint(names[child].split()):
                draft.links.append(Link(names[other], RELATED, names[child]))
    return draft.finish()


def _index_terms(usage: Usage, settings: Building) -> Array:
    """The terms that say most about their documents, most frequent first.

    Those are the ones that a document tends to repeat, which the words of any prose do not. Among titles, where
    nothing is repeated, they are the most frequent.
    """
    documents, frequencies = usage.occurs.shape[0], usage.frequencies
    terms = np.flatnonzero((frequencies >= settings.min_documents) & (frequencies < documents) & usage.is_term)
    by_chance = documents * -np.expm1(-usage.totals[terms] / documents)
    merit = np.log(by_chance / frequencies[terms]).clip(0) * frequencies[terms] / (frequencies[terms] + _DOUBT)
    kept = terms[np.lexsort((-frequencies[terms], -merit))[: settings.terms]]
    return np.array(sorted(kept, key=lambda term: (-frequencies[term], usage.names[term])), np.int64)


def _companions(occurs: Any) -> Iterator[tuple[int, Array, Array]]:
    """Each term, the terms that are with it more often than chance would have it, and in how many documents."""
    documents, terms = occurs.shape
    frequencies, by_term = occurs.sum(axis=0), occurs.T.tocsr()
    for start in range(0, terms, 1000):
        block = (by_term[start : start + 1000] @ occurs).tocoo()
        own, others, joint = block.row + start, block.col, block.data
        is_sure = (own != others) & (
            _surprise(joint, frequencies[own], frequencies[others], documents) > np.log(terms / _CHANCE)
        )
        order = np.flatnonzero(is_sure)[np.lexsort((others[is_sure], own[is_sure]))]
        bounds = np.searchsorted(own[order], np.arange(start, min(terms, start + 1000) + 1))
        for term, (first, last) in enumerate(pairwise(bounds), start):
            yield term, others[order[first:last]], joint[order[first:last]]


def _surprise(joint: Array, one: Array, other: Array, documents: int) -> Array:
    """The log likelihood ratio against two terms being independent, or 0 if they avoid each other."""
    cells = (joint, one - joint, other - joint, documents - one - other + joint)
    margins = (one, documents - one, other, documents - other)
    ratio = sum(xlogy(n, n) for n in (*cells, documents)) - sum(xlogy(n, n) for n in margins)
    return np.where(joint / documents > (one / documents) * (other / documents), ratio, 0)
