"""The ranking models, by name."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from rulewright.documents.index import Index
from rulewright.documents.index.arrays import Array
from rulewright.documents.search.weighting import Terms, bm25

DEFAULT_MODEL = "bm25"


@dataclass(frozen=True)
class Query:
    terms: Terms


MODELS: dict[str, Callable[[Index, Query], Array]] = {
    "bm25": lambda index, query: bm25(index, query.terms),
}
"""Each gives every document a score. Higher is better, and 0 or less is no match."""


def score(index: Index, terms: Terms, model: str = DEFAULT_MODEL) -> Array:
    return MODELS[model](index, Query(terms))


def best(scores: Array, top: int) -> Array:
    """The numbers of the documents that match best, best first. Of equals, the earlier comes first."""
    found = np.flatnonzero(scores > 0)
    return found[np.argsort(-scores[found], kind="stable")[:top]]
