"""A tree of document clusters, each described by the words that set it apart from its siblings.

Comparing every pair of documents would be quadratic. So documents are gathered round centres, and only the centres
are compared in pairs and joined into a tree.
"""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from rulewright.documents.index import Index
from rulewright.documents.index.arrays import Array
from rulewright.documents.search import best
from rulewright.documents.search.weighting import damped, rarity
from rulewright.documents.significance import significant, spelling

MOST_LEAVES = 500
_USUAL_MOST, _SAMPLE, _WORDS = 64, 20_000, 30_000
_MOST_BRANCHES, _KEYWORDS = 16, 6
_NOTABLE_STEP = 0.02
_TRIES, _PASSES = 3, 15

Vectors = Any
"""A sparse array with a row of length 1 for each document."""


class Keyword(NamedTuple):
    word: str
    members: int
    """How many of the cluster's documents have it."""
    documents: int
    """How many in the whole collection do."""


@dataclass
class Cluster:
    documents: Array
    """The most typical first."""
    number: str = ""
    """Such as 2.1. The root has none."""
    keywords: list[Keyword] = field(default_factory=list)
    children: list[Cluster] = field(default_factory=list)

    @property
    def description(self) -> str:
        return ", ".join(keyword.word for keyword in self.keywords) or "no words of its own"

    def below(self) -> Iterator[Cluster]:
        for child in self.children:
            yield child
            yield from child.below()


def cluster(index: Index, leaves: int | None = None, seed: int = 0) -> Cluster:
    """The root holds every document that shares a significant word with another."""
    terms = best(index.frequencies * (significant(index) & (index.frequencies > 1)), _WORDS)
    vectors, random = _vectors(index, terms), np.random.default_rng(seed)
    documents = np.flatnonzero(np.diff(vectors.indptr))
    if not len(documents):
        return Cluster(documents)
    leaves = leaves or min(_USUAL_MOST, math.ceil(math.sqrt(len(documents) / 2)) + 1)
    sample = vectors[np.sort(random.permutation(documents)[:_SAMPLE])]
    centres = _centres(sample, _settled(sample, _bisected(sample, leaves, random)))
    nearest, labels = np.unique((vectors[documents] @ centres.T).argmax(1), return_inverse=True)
    root = _branched(centres[nearest], [documents[labels == leaf] for leaf in range(len(nearest))])
    if not root.children:
        root = Cluster(root.documents, children=[root])
    _describe(root, index, terms, vectors)
    return root


def _vectors(index: Index, terms: Array) -> Vectors:
    vectors = index.counts[:, terms].astype(np.float32)
    vectors.data = (damped(vectors.data) * rarity(index, index.frequencies[terms])[vectors.indices]).astype(np.float32)
    vectors.data /= np.sqrt(vectors.power(2).sum(1)).repeat(np.diff(vectors.indptr))
    return vectors


# ---- Gathering documents round centres


def _bisected(vectors: Vectors, leaves: int, random: np.random.Generator) -> Array:
    """Each document's group, after halving again and again the group that gains most by it."""

    def halves(rows: Array) -> tuple[float, Array]:
        own = vectors[rows]
        tries = [_settled(own, _seeded(own, random)) for _ in range(_TRIES)]
        side = max(tries, key=lambda labels: _cohesion(own, labels))
        return _cohesion(own, side) - _cohesion(own, side * 0), rows[side == 1]

    labels = np.zeros(vectors.shape[0], np.int64)
    offers = {0: halves(np.arange(len(labels)))}
    for new in range(1, leaves):
        old = max(offers, key=lambda group: offers[group][0])
        if offers[old][0] < 1e-3:
            break
        labels[offers[old][1]] = new
        offers |= {group: halves(np.flatnonzero(labels == group)) for group in (old, new)}
    return labels


def _seeded(vectors: Vectors, random: np.random.Generator) -> Array:
    """Two sides: like a document drawn at random, or like one of those least like it."""
    likeness = vectors @ vectors[[random.integers(vectors.shape[0])]].toarray()[0]
    other = random.choice(np.flatnonzero(likeness <= np.median(likeness)))
    sides: Array = (vectors @ vectors[[other]].toarray()[0] > likeness).astype(np.int64)
    return sides


def _settled(vectors: Vectors, labels: Array) -> Array:
    """Spherical k-means. A document is left out of its own centre, or in a small group it would never move."""
    rows = np.arange(len(labels))
    for _ in range(_PASSES):
        sums = _sums(vectors, labels)
        products, squares = vectors @ sums.T, np.square(sums).sum(1)
        own = products[rows, labels]
        # What the length of each group's sum gains by having the document.
        gains = np.sqrt(squares + 2 * products + 1) - np.sqrt(squares)
        gains[rows, labels] = np.sqrt(squares[labels]) - np.sqrt(np.maximum(squares[labels] - 2 * own + 1, 0))
        labels, before = gains.argmax(1), labels
        if np.count_nonzero(labels != before) <= len(labels) // 200:
            break
    return labels


def _sums(vectors: Vectors, labels: Array) -> Array:
    height, width = int(labels.max()) + 1, vectors.shape[1]
    cells = labels.repeat(np.diff(vectors.indptr)) * width + vectors.indices
    return np.bincount(cells, vectors.data, height * width).astype(np.float32).reshape(height, width)


def _centres(vectors: Vectors, labels: Array) -> Array:
    sums = _sums(vectors, labels)[np.unique(labels)]
    centres: Array = sums / np.linalg.norm(sums, axis=1, keepdims=True)
    return centres


def _cohesion(vectors: Vectors, labels: Array) -> float:
    """The sum of each document's cosine with its group's centre."""
    return float(np.linalg.norm(_sums(vectors, labels), axis=1).sum())


# ---- Joining the centres into a tree


def _branched(centres: Array, groups: list[Array]) -> Cluster:
    """Joined by average link, and cut where the next join would reach much further than the last."""
    from scipy.cluster.hierarchy import cut_tree, linkage

    if len(groups) == 1:
        return Cluster(groups[0])
    joins = linkage(centres, "average", "cosine")
    reaches = joins[::-1, 2][:_MOST_BRANCHES]
    steps = reaches[:-1] - reaches[1:]
    is_even = len(groups) <= _MOST_BRANCHES and steps.max(initial=0) < _NOTABLE_STEP
    branches = len(groups) if is_even else int(steps.argmax()) + 2
    sides = np.arange(branches) if is_even else cut_tree(joins, branches).ravel()
    parts = (np.flatnonzero(sides == side) for side in range(branches))
    children = [_branched(centres[part], [groups[at] for at in part]) for part in parts]
    return Cluster(np.concatenate(groups), children=sorted(children, key=lambda child: -len(child.documents)))


def _describe(parent: Cluster, index: Index, terms: Array, vectors: Vectors) -> None:
    """A keyword weighs much in a cluster, and little among its siblings."""
    whole = vectors[parent.documents].sum(0)
    for place, child in enumerate(parent.children, 1):
        own = vectors[child.documents]
        inside, others = own.sum(0), len(parent.documents) - len(child.documents)
        contrast = inside / len(child.documents) - (whole - inside) / max(1, others)
        members = np.bincount(own.indices, minlength=len(terms))
        child.number = f"{parent.number}.{place}".lstrip(".")
        child.keywords = [
            Keyword(spelling(index, index.vocabulary[terms[at]]), int(members[at]), int(index.frequencies[terms[at]]))
            for at in best(contrast, _KEYWORDS)
        ]
        child.documents = child.documents[np.argsort(-(own @ inside), kind="stable")]
        _describe(child, index, terms, vectors)
