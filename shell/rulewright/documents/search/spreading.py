"""The default model. Activation spreads from the query to documents, to their words, and between like documents.

Links between documents are made for each query, among its best thousand. So there are none to build or to keep up,
and the work does not grow with the square of the collection.
"""

from __future__ import annotations

from typing import Any

import numpy as np

from rulewright.documents.index import Index
from rulewright.documents.index.arrays import Array
from rulewright.documents.search.ordering import best
from rulewright.documents.search.queries import Query, Terms
from rulewright.documents.search.weighting import bm25, bm25_of_pairs, damped, rarity
from rulewright.extras import require

PAIR_WEIGHT = 0.2
"""What two words side by side add, beside 1 for each word."""
SOURCES, SHARPNESS, WORDS, WORD_SHARE = 20, 4, 30, 0.6
"""So many documents, each weighed by this power of its activation, pass this share of it on through so many words."""
POOL, NEIGHBOURS, NEIGHBOUR_SHARE = 1000, 10, 0.5
"""Among so many documents, each takes this share of its activation from so many that are most like it."""
LEADERS = 3
"""So many of BM25's best keep their places, as spreading favours typical documents over a query's one answer."""
JUDGED, LIKENESS_SHARE = 1.3, 0.4
"""A relevant document holds this activation, where the best other has 1. Likeness to such documents has this share."""
_LONGEST_READ = 10_000
"""A long document is likened to others by so many of its opening words."""


def spread(index: Index, query: Query) -> Array:
    plain = bm25(index, query.terms)
    direct = _scaled(plain + PAIR_WEIGHT * bm25_of_pairs(index, query.pairs))
    if not direct.any():
        return direct
    if query.relevant:
        return _from_the_judged(index, direct, query)
    through_words = _scaled(bm25(index, _words_of_the_best(index, direct, query.terms)))
    activation = _shared_with_neighbours(index, (1 - WORD_SHARE) * direct + WORD_SHARE * through_words)
    return _behind_the_leaders(_scaled(activation), _scaled(plain))


def _behind_the_leaders(activation: Array, plain: Array) -> Array:
    least = plain[best(plain, LEADERS)].min(initial=1)
    return np.where(plain >= least, plain, 0.99 * least * activation)


def _from_the_judged(index: Index, direct: Array, query: Query) -> Array:
    """A reader has said which documents are the sources, so there is no need to guess."""

    def held(activation: Array) -> Array:
        activation = activation.copy()
        activation[[*query.relevant, *query.irrelevant]] = 0
        activation = _scaled(activation)
        activation[list(query.relevant)], activation[list(query.irrelevant)] = JUDGED, np.finfo(np.float32).tiny
        return activation

    pool, likeness = best(direct, POOL), np.zeros(len(index))
    likeness[pool] = _vectors(index, pool) @ _vectors(index, np.array(query.relevant)).sum(axis=0)
    activation = held((1 - LIKENESS_SHARE) * held(direct) + LIKENESS_SHARE * held(likeness))
    return _scaled(held(_shared_with_neighbours(index, activation)))


def _scaled(scores: Array) -> Array:
    """From 0 to 1."""
    scaled: Array = np.maximum(scores, 0, dtype=float) / (scores.max(initial=0) or 1)
    return scaled


def _words_of_the_best(index: Index, activation: Array, asked: Terms) -> Terms:
    sources = best(activation, SOURCES)
    weights = _vectors(index, sources).T @ activation[sources] ** SHARPNESS
    found = {index.vocabulary[term]: float(weights[term]) for term in best(weights, WORDS)}
    return {stem: weight for stem, weight in found.items() if asked.get(stem, 0) >= 0}


def _shared_with_neighbours(index: Index, activation: Array) -> Array:
    pool = best(activation, POOL)
    vectors = _vectors(index, pool)
    links = (vectors @ vectors.T).toarray()
    np.fill_diagonal(links, 0)
    if len(pool) > NEIGHBOURS:
        links *= links >= np.partition(links, -NEIGHBOURS, axis=1)[:, -NEIGHBOURS, None]
    own, total = activation[pool], links.sum(axis=1)
    received = np.divide((links * own).sum(axis=1), total, out=own.copy(), where=total > 0)
    shared = activation.copy()
    shared[pool] = (1 - NEIGHBOUR_SHARE) * own + NEIGHBOUR_SHARE * received
    return shared


def _vectors(index: Index, documents: Array) -> Any:
    """A sparse row of length 1 for each document, with its words weighed by count and rarity."""
    require("documents", "the model spread")
    from scipy import sparse

    (terms, starts), width = index.tokens(documents, _LONGEST_READ), len(index.vocabulary)
    rows = np.arange(len(documents)).repeat(np.diff(starts))
    cells, counts = np.unique((rows * width + terms)[(terms >= 0) & ~index.is_stop[terms]], return_counts=True)
    rows, terms = np.divmod(cells, width)
    weights = damped(counts) * rarity(index, index.frequencies[terms])
    weights /= np.sqrt(np.bincount(rows, weights**2))[rows]
    return sparse.csr_array((weights, (rows, terms)), (len(documents), width))
