"""The p-norm model of Salton, Fox and Wu: `and` and `or` by degrees.

With p = 1 both are the mean of their parts. As p grows they tend to the least and the greatest.
"""

from __future__ import annotations

from collections.abc import Iterable
from functools import reduce

import numpy as np

from rulewright.documents.index import Index
from rulewright.documents.index.arrays import Array
from rulewright.documents.search.matching import matches
from rulewright.documents.search.queries import Query, terms_of
from rulewright.documents.search.stairs import sought
from rulewright.documents.search.weighting import rarity, saturated
from rulewright.language import syntax as s

DEFAULT_P = 2.0


def any_of(parts: Iterable[Array], p: float) -> Array:
    """How far from having none of them. They are taken one at a time, since each is as long as the collection."""
    greatest, powers, count = np.zeros(1), np.zeros(1), 0
    for part in parts:
        # The powers are of shares of the greatest so far, which keeps a high power from vanishing.
        before, greatest = greatest, np.maximum(greatest, part)
        unit = np.where(greatest > 0, greatest, 1)
        powers, count = powers * (before / unit) ** p + (part / unit) ** p, count + 1
    distance: Array = greatest * (powers / count) ** (1 / p)
    return distance


def all_of(parts: Iterable[Array], p: float) -> Array:
    """How near to having all of them."""
    return 1 - any_of((1 - part for part in parts), p)


def pnorm(index: Index, query: Query, p: float = DEFAULT_P) -> Array:
    """Plain words are taken as joined by `or`."""
    if query.search is not None:
        return _degree(index, query.search, p)
    stems = [stem for stem, weight in query.terms.items() if weight > 0]
    return any_of((_weights(index, stem) for stem in stems), p) if stems else np.zeros(len(index))


def _degree(index: Index, search: s.Node, p: float) -> Array:
    match search:
        case s.Or(parts):
            return any_of((_degree(index, part, p) for part in parts), p)
        case s.And(parts):
            return all_of((_degree(index, part, p) for part in parts), p)
        case s.Not(operand):
            return 1 - _degree(index, operand, p)
    # A phrase or a nearness holds or does not. Where it does, it weighs as much as the weightiest of its words.
    stems = terms_of(index, " ".join(sought(search)))
    weight = reduce(np.maximum, (_weights(index, stem) for stem in stems)) if stems else 1.0
    degree: Array = matches(index, search) * weight
    return degree


def _weights(index: Index, stem: str) -> Array:
    """From 0 to 1 for each document: more for repeats, and for a rare word."""
    weights, (documents, counts) = np.zeros(len(index)), index.postings(stem)
    weights[documents] = saturated(index, documents, counts) * rarity(index, len(documents)) / rarity(index, 0)
    return weights
