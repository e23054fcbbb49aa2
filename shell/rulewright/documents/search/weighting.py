"""How much a term says about a document: BM25, and the cosine of tf-idf vectors."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping

import numpy as np

from rulewright.documents.index import Index
from rulewright.documents.index.arrays import Array

Terms = Mapping[str, float]
"""A query as stems with weights. A negative weight counts against a document."""

K1, B = 1.5, 0.75
"""BM25's usual constants: how soon repeats of a word stop counting, and how far length is allowed for."""


def terms_of(index: Index, text: str) -> dict[str, float]:
    """Each stem of a text, as often as it occurs. Stop words count only if there is nothing else."""
    stems = index.stems(text)
    return {stem: float(n) for stem, n in Counter([s for s in stems if s not in index.stop_stems] or stems).items()}


def rarity(index: Index, frequency: Array | int) -> Array:
    """The inverse document frequency, in the form that is never negative."""
    weight: Array = np.log1p((len(index) - frequency + 0.5) / (frequency + 0.5))
    return weight


def saturated(index: Index, documents: Array, counts: Array) -> Array:
    """Counts of a term, brought between 0 and 1 with the length of each document allowed for."""
    if "half counts" not in index.memo:
        relative = index.lengths / max(1.0, index.lengths.sum() / max(1, len(index)))
        index.memo["half counts"] = (K1 * (1 - B + B * relative)).astype(np.float32)
    shares: Array = counts / (counts + index.memo["half counts"].take(documents))
    return shares


def bm25(index: Index, terms: Terms) -> Array:
    """A score for every document."""
    scores = np.zeros(len(index), np.float32)
    for stem, weight in terms.items():
        documents, counts = index.postings(stem)
        np.add.at(
            scores, documents, saturated(index, documents, counts) * np.float32(weight * rarity(index, len(documents)))
        )
    return scores
