"""The clusters of a collection, and a knowledge base that has a topic for each."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import numpy as np

from rulewright.api.documents import Collection
from rulewright.api.hits import Hit, Hits, QueryReasons
from rulewright.api.knowledge_base import KnowledgeBase, loads
from rulewright.documents.clusters import MOST_LEAVES, Cluster, cluster
from rulewright.documents.errors import DocumentError
from rulewright.documents.index import Index
from rulewright.documents.search import Query, terms_of
from rulewright.errors import Problem, suggest
from rulewright.explain.steps import Step


class _Membership(QueryReasons):
    def __init__(self, index: Index, own: Cluster) -> None:
        super().__init__(index, Query(terms_of(index, " ".join(keyword.word for keyword in own.keywords))))
        self._number = own.number

    def how(self, hit: Hit) -> Step:
        step = super().how(hit)
        step.claim = f"is {'in' if hit.score else 'not in'} cluster {self._number}"
        return step


class Clusters:
    """Iterating gives every cluster, each before those under it. `leaves` bounds the number at the bottom."""

    def __init__(self, collection: Collection, leaves: int | None = None, seed: int = 0) -> None:
        if leaves is not None and not 1 <= leaves <= MOST_LEAVES:
            raise DocumentError(f"the number of leaves must be from 1 to {MOST_LEAVES}")
        self._index = collection.index
        self.root = cluster(self._index, leaves, seed)
        if not self.root.children:
            raise DocumentError("no two documents share a significant word, so there is nothing to cluster")
        self.left_out = len(collection) - len(self.root.documents)
        """How many documents share no significant word with another."""

    def __iter__(self) -> Iterator[Cluster]:
        return self.root.below()

    def __getitem__(self, number: str) -> Cluster:
        by_number = {own.number: own for own in self}
        if number not in by_number:
            raise DocumentError(Problem(f"there is no cluster {number}", hint=suggest("", by_number)))
        return by_number[number]

    def members(self, own: Cluster, top: int = 10) -> Hits:
        """The most typical first. A score is the share of the cluster that is no more typical."""
        scores = np.zeros(len(self._index))
        scores[own.documents] = np.linspace(1, 0, len(own.documents), endpoint=False)
        return Hits(self._index, scores, top, _Membership(self._index, own))

    def topics(self) -> KnowledgeBase:
        """Rules that a person can edit, and that sort new documents too."""
        from rulewright.authoring.topics import cluster_topics

        return loads(cluster_topics(self.root, f"The clusters of {self._index.folder.resolve().name}"), "clusters")

    def to_dict(self, own: Cluster) -> dict[str, Any]:
        """Only a cluster at the bottom lists its documents."""
        below = {"clusters": list(map(self.to_dict, own.children))}
        ids = {"documents": [self._index.ids[number] for number in own.documents.tolist()]}
        words = [keyword.word for keyword in own.keywords]
        return {"number": own.number, "size": len(own.documents), "words": words} | (below if own.children else ids)
