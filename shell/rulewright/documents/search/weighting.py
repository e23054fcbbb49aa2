"""How much a term says about a document: BM25, the cosine of weighted vectors, and discrimination values."""

from __future__ import annotations

from collections.abc import Iterable
from functools import lru_cache, partial
from weakref import proxy

import numpy as np

from rulewright.documents.index import Index
from rulewright.documents.index.arrays import Array
from rulewright.documents.index.postings import Postings
from rulewright.documents.search.ordering import best
from rulewright.documents.search.queries import Terms

K1, B = 1.5, 0.75
"""BM25's usual constants: how soon repeats of a word stop counting, and how far length is allowed for."""
_MOST_WORDS_BETWEEN = 2
_STEMS_KEPT = 1 << 12
_SAMPLE = 4

Gains = tuple[Array, Array]
"""The documents that have a term, and what it adds to each."""


def rarity(index: Index, frequency: Array | int) -> Array:
    """The inverse document frequency, in the form that is never negative."""
    weight: Array = np.log1p((len(index) - frequency + 0.5) / (frequency + 0.5))
    return weight


def saturated(index: Index, documents: Array, counts: Array) -> Array:
    """Counts of a term, brought between 0 and 1 with the length of each document allowed for."""
    if "half counts" not in index.memo:
        relative = index.lengths / max(1.0, index.lengths.sum() / max(1, len(index)))
        index.memo["half counts"] = (K1 * (1 - B + B * relative)).astype(np.float32)
    shares: Array = counts.astype(np.float32)
    shares /= shares + index.memo["half counts"].take(documents)
    return shares


def bm25(index: Index, terms: Terms) -> Array:
    """A score for every document."""
    return _summed(index, _gains_of_terms(index, terms))


def best_by_bm25(index: Index, terms: Terms, top: int) -> tuple[Array, Array]:
    """The best documents in order, and their scores.

    Those with a rare word tend to score well. So the best of them set a floor, which leaves very few to be sorted.
    """
    gains = _gains_of_terms(index, terms)
    scores, floor = _summed(index, gains), 0.0
    if top > 0 and (samples := [documents for documents, _ in gains if len(documents) >= _SAMPLE * top]):
        sample = scores.take(min(samples, key=len))
        sample.partition(-top)
        floor = sample.item(-top)
    found = best(scores, top, floor)
    return found, scores.take(found)


def bm25_of_pairs(index: Index, pairs: Iterable[tuple[str, str]]) -> Array:
    """As `bm25`, where a term is one stem followed by another, with at most two stop words between."""
    found = (index.renumbered([_pair(own.postings, *pair) for own in index.segments]) for pair in pairs)
    return _summed(index, (_gains(index, *postings) for postings in found))


def _gains_of_terms(index: Index, terms: Terms) -> list[Gains]:
    if "gains" not in index.memo:
        index.memo["gains"] = lru_cache(_STEMS_KEPT)(partial(_gains_of_stem, proxy(index)))
    found = zip(map(index.memo["gains"], terms), terms.values(), strict=True)
    return [own if weight == 1 else (own[0], own[1] * np.float32(weight)) for own, weight in found]


def _gains_of_stem(index: Index, stem: str) -> Gains:
    return _gains(index, *index.postings(stem))


def _gains(index: Index, documents: Array, counts: Array) -> Gains:
    documents = documents.astype(np.intp)  # Or numpy would convert them at every use.
    gains = saturated(index, documents, counts)
    gains *= float(rarity(index, len(documents)))
    return documents, gains


def _summed(index: Index, terms: Iterable[Gains]) -> Array:
    scores = np.zeros(len(index), np.float32)
    for documents, gains in terms:
        np.add.at(scores, documents, gains)
    return scores


def _pair(own: Postings, first: str, second: str) -> tuple[Array, Array]:
    step = 1 if len(own.places(first)) <= len(own.places(second)) else -1
    places, other = (own.places(first), own.term(second)) if step == 1 else (own.places(second), own.term(first))
    met = []
    for _ in range(_MOST_WORDS_BETWEEN + 1):
        places = places + step
        tokens = own.tokens[places]  # Before the first token comes the last, which is a gap.
        met.append(places[tokens == other])
        places = places[own.is_stop[tokens]]
    return np.unique(own.documents_at(np.concatenate(met)), return_counts=True)


def cosine(index: Index, terms: Terms) -> Array:
    """SMART's lnc.ltc: both sides weigh a term by 1 + log of its count, and the query also by its rarity."""
    scores, length = np.zeros(len(index)), 0.0
    for stem, weight in terms.items():
        documents, counts = index.postings(stem)
        if len(documents):
            own = (weight if abs(weight) < 1 else np.sign(weight) * damped(abs(weight))) * rarity(index, len(documents))
            scores[documents] += own * damped(counts)
            length += float(own) ** 2
    if "norms" not in index.memo:
        index.memo["norms"] = index.joined([_norms(own.postings) for own in index.segments], float)
    cosines: Array = scores / (np.maximum(index.memo["norms"], 1) * (length**0.5 or 1))
    return cosines


def damped(counts: Array | float) -> Array:
    weights: Array = 1 + np.log(counts, dtype=float)
    return weights


def _norms(own: Postings) -> Array:
    squares = damped(own.counts) ** 2 * ~own.is_stop[:-1].repeat(np.diff(own.posting_starts))
    norms: Array = np.sqrt(np.bincount(own.documents, squares, len(own)))
    return norms


def discrimination_values(index: Index) -> Array:
    """For each stem, how much denser the collection would be without it (Salton). Stop words have 0.

    Density is the mean cosine between a document's counts and their centroid. A good discriminator holds documents
    apart, so its value is above 0. Rare words come near 0, and words that are everywhere fall below it.
    """
    counts = index.counts.tocoo()
    rows, terms, own = counts.row, counts.col, counts.data * ~index.is_stop[counts.col] * 1.0
    height, width = counts.shape
    centroid = np.bincount(terms, own, width)
    products, squares = np.bincount(rows, own * centroid[terms], height), np.bincount(rows, own**2, height)
    before = _over_root(products, squares)
    after = _over_root(products[rows] - own * centroid[terms], squares[rows] - own**2)
    without = before.sum() + np.bincount(terms, after - before[rows], width)
    whole = np.square(centroid).sum(keepdims=True)
    values: Array = _over_root(without, whole - centroid**2) - _over_root(before.sum(keepdims=True), whole)
    return values / max(1, height)


def _over_root(numbers: Array, squares: Array) -> Array:
    quotients: Array = np.divide(numbers, np.sqrt(squares), out=np.zeros(len(numbers)), where=squares > 0)
    return quotients
