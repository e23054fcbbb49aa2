"""The p-norm model of Salton, Fox and Wu: `and` and `or` by degrees.

With p = 1 both are the mean of their parts. As p grows they tend to the least and the greatest.
"""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from rulewright.documents.index import Index
from rulewright.documents.index.arrays import Array
from rulewright.documents.search.matching import matches
from rulewright.documents.search.queries import Query, terms_of
from rulewright.documents.search.stairs import sought
from rulewright.documents.search.weighting import rarity, saturated
from rulewright.language import syntax as s

DEFAULT_P = 2.0


def any_of(parts: Sequence[Array], p: float) -> Array:
    """How far from having none of them."""
    greatest: Array = np.max(parts, axis=0)
    # Dividing by the greatest first keeps a high power from vanishing.
    unit = np.where(greatest > 0, greatest, 1)
    distance: Array = greatest * (sum((part / unit) ** p for part in parts) / len(parts)) ** (1 / p)
    return distance


def all_of(parts: Sequence[Array], p: float) -> Array:
    """How near to having all of them."""
    return 1 - any_of([1 - part for part in parts], p)


def pnorm(index: Index, query: Query, p: float = DEFAULT_P) -> Array:
    """Plain words are taken as joined by `or`."""
    if query.search is not None:
        return _degree(index, query.search, p)
    words = [_weights(index, stem) for stem, weight in query.terms.items() if weight > 0]
    return any_of(words, p) if words else np.zeros(len(index))


def _degree(index: Index, search: s.Node, p: float) -> Array:
    match search:
        case s.Or(parts):
            return any_of([_degree(index, part, p) for part in parts], p)
        case s.And(parts):
            return all_of([_degree(index, part, p) for part in parts], p)
        case s.Not(operand):
            return 1 - _degree(index, operand, p)
    # A phrase or a nearness holds or does not. Where it does, it weighs as much as the weightiest of its words.
    words = [_weights(index, stem) for stem in terms_of(index, " ".join(sought(search)))]
    degree: Array = matches(index, search) * (np.max(words, axis=0) if words else 1.0)
    return degree


def _weights(index: Index, stem: str) -> Array:
    """From 0 to 1 for each document: more for repeats, and for a rare word."""
    weights, (documents, counts) = np.zeros(len(index)), index.postings(stem)
    weights[documents] = saturated(index, documents, counts) * rarity(index, len(documents)) / rarity(index, 0)
    return weights
