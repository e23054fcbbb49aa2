"""Rocchio's rule: move a query's weights towards the documents judged relevant, and away from the others."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from rulewright.documents.index import Index
from rulewright.documents.index.arrays import Array
from rulewright.documents.search import Terms, best
from rulewright.documents.search.weighting import rarity
from rulewright.documents.significance import significant

TOWARDS, AWAY = 2.0, 0.25
"""How far the query moves, where the query itself has length 1."""
NEW_WORDS = 40


def moved(index: Index, terms: Terms, relevant: Sequence[int], irrelevant: Sequence[int]) -> dict[str, float]:
    """The query's own words and the best new ones, the heaviest first. No weight falls below 0."""
    asked = np.zeros(len(index.vocabulary))
    for stem in terms.keys() & index.terms.keys():
        asked[index.terms[stem]] = terms[stem]
    weights = _unit(asked) + TOWARDS * centroid(index, relevant) - AWAY * centroid(index, irrelevant)
    # A word that only one document has can find no other.
    new = best(np.where((asked == 0) & (index.frequencies > 1), weights, 0), NEW_WORDS)
    kept = sorted([*np.flatnonzero(asked).tolist(), *new.tolist()], key=lambda term: -weights[term])
    return {index.vocabulary[term]: max(0.0, float(weights[term])) for term in kept}


def centroid(index: Index, documents: Sequence[int]) -> Array:
    """The mean of these documents' tf-idf vectors, each of length 1, over the significant words."""
    total = np.zeros(len(index.vocabulary))
    for document in documents:
        terms, weights = profile(index, document)
        total[terms] += weights / len(documents)
    return total


def profile(index: Index, document: int) -> tuple[Array, Array]:
    """A document's significant words, as places in the vocabulary, and their weights."""
    tokens, _ = index.tokens(np.array([document]))
    terms, counts = np.unique(tokens[tokens >= 0], return_counts=True)
    kept = significant(index)[terms]
    return terms[kept], _unit((1 + np.log(counts[kept])) * rarity(index, index.frequencies[terms[kept]]))


def _unit(vector: Array) -> Array:
    return vector / (np.linalg.norm(vector) or 1.0)
