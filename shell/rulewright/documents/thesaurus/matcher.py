"""The Matcher: how far a query's concepts are from a document's, in links (Forsyth and Rada, 12.2, 12.6 and 13.2)."""

from __future__ import annotations

from collections.abc import Iterable
from functools import lru_cache, reduce
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import dijkstra

from rulewright.documents.index.arrays import Array
from rulewright.documents.thesaurus.minterms import Minterm
from rulewright.documents.thesaurus.model import Link, Thesaurus, ThesaurusError
from rulewright.documents.thesaurus.queries import ConceptQuery
from rulewright.errors import Problem
from rulewright.language.spelling import fold

ROOT = "(top)"
"""Stands over all the top concepts, so that any two concepts are some distance apart."""
IS_A = "is a"
_TERMS_KEPT = 100


class Closeness(NamedTuple):
    """For each document, by its best minterm. One that has no concepts is infinitely far."""

    distance: Array
    relevance: Array


class Matcher:
    """A link weighs 1 - `slope` up from the query, and 1 + `slope` down. Above 0 favours broad documents."""

    def __init__(self, thesaurus: Thesaurus, slope: float = 0.0) -> None:
        if not -1 < slope < 1:
            raise ThesaurusError(Problem(f"the slope cannot be {slope}", hint="give a number between -1 and 1"))
        self.thesaurus, self._slope, numbers = thesaurus, slope, thesaurus.numbers
        pairs = [(numbers[name], numbers[parent]) for name, c in thesaurus.concepts.items() for parent in c.parents]
        self._is_a = np.array([*pairs, *((numbers[name], len(numbers)) for name in thesaurus.tops)], np.int32)
        self._graphs: dict[frozenset[str], Any] = {}

    def closeness(self, query: ConceptQuery, documents: Any) -> Closeness:
        """`documents` is a sparse matrix with a row for each document, and 1 under each of its concepts."""
        sizes = np.diff(documents.indptr)
        n = np.maximum(sizes, 1)

        @lru_cache(_TERMS_KEPT)
        def totals(name: str) -> Array:
            """Over each document's concepts. They serve every minterm that has the term."""
            d = self.distances(name, query.qualifiers)
            return np.stack([documents @ d, documents @ (1 / (1 + d))])

        distance, relevance = np.full(len(n), np.inf), np.full(len(n), -np.inf)
        for minterm in query.minterms:
            m, fewer = len(minterm), np.minimum(len(minterm), n)
            lengths, nearness = reduce(np.add, (totals(name) * (1 if on else -1) for name, on in sorted(minterm)))
            lengths[self._equals(minterm, documents, sizes)] = 0
            np.minimum(distance, lengths / (m * n), out=distance)
            np.maximum(relevance, nearness / (fewer + (m * n - fewer) / 2), out=relevance)
        distance[sizes == 0], relevance[sizes == 0] = np.inf, -np.inf
        return Closeness(distance, relevance)

    def _equals(self, minterm: Minterm, documents: Any, sizes: Array) -> Array:
        """The documents that have just the minterm's concepts."""
        wanted = [self.thesaurus.numbers[name] for name, is_wanted in minterm if is_wanted]
        rows = np.flatnonzero(sizes == len(minterm))
        own = documents.indices[documents.indptr[rows][:, None] + np.arange(len(minterm))]
        equal: Array = rows[np.isin(own, wanted).all(axis=1)]
        return equal

    def distances(self, name: str, qualifiers: frozenset[str] = frozenset()) -> Array:
        """From one concept to each."""
        found: Array = dijkstra(self._graph(qualifiers), indices=self.thesaurus.numbers[name])[:-1]
        return found

    def path(self, start: str, end: str, qualifiers: frozenset[str] = frozenset()) -> list[tuple[str, Link]]:
        """A shortest way: each concept that is reached, and the link that led to it, which may point backwards."""
        numbers, names = self.thesaurus.numbers, [*self.thesaurus.concepts, ROOT]
        before = dijkstra(self._graph(qualifiers), indices=numbers[start], return_predecessors=True)[1]
        way = [numbers[end]]
        while way[-1] != numbers[start]:
            way.append(before[way[-1]])
        return [(b, self._link(a, b, qualifiers)) for a, b in pairwise(names[at] for at in reversed(way))]

    def _link(self, one: str, other: str, qualifiers: frozenset[str]) -> Link:
        for child, parent in ((one, other), (other, one)):
            if child != ROOT and parent in (ROOT, *self.thesaurus.concepts[child].parents):
                return Link(child, IS_A, parent)
        return next(link for link in self._followed(qualifiers) if {link.source, link.target} == {one, other})

    def _followed(self, qualifiers: frozenset[str]) -> Iterable[Link]:
        return (link for link in self.thesaurus.links if fold(link.label) in qualifiers)

    def _graph(self, qualifiers: frozenset[str]) -> Any:
        if qualifiers not in self._graphs:
            numbers = self.thesaurus.numbers
            across = [(numbers[link.source], numbers[link.target]) for link in self._followed(qualifiers)]
            labelled = np.array(across, np.int32).reshape(-1, 2)
            kinds = (self._is_a, self._is_a[:, ::-1], labelled, labelled[:, ::-1])
            weights = np.repeat([1 - self._slope, 1 + self._slope, 1.0, 1.0], list(map(len, kinds)))
            # A sparse matrix would add up the weights of parallel links, where only the lightest counts.
            order = np.argsort(weights, kind="stable")
            edges, lightest = np.unique(np.concatenate(kinds)[order] @ np.array([1 << 32, 1]), return_index=True)
            ends = (edges >> 32).astype(np.int32), (edges & 0xFFFFFFFF).astype(np.int32)
            self._graphs[qualifiers] = sparse.csr_array((weights[order][lightest], ends), (len(numbers) + 1,) * 2)
        return self._graphs[qualifiers]
