"""Searches an index with a thesaurus."""

from __future__ import annotations

from functools import cached_property
from typing import Any

import numpy as np

from rulewright.documents.index import Index
from rulewright.documents.index.arrays import Array
from rulewright.documents.search.queries import Query
from rulewright.documents.thesaurus import queries
from rulewright.documents.thesaurus.assigning import GivenTerms, field_terms, indexed_concepts, marks
from rulewright.documents.thesaurus.indexer import Indexer
from rulewright.documents.thesaurus.matcher import Closeness, Matcher
from rulewright.documents.thesaurus.model import Thesaurus
from rulewright.documents.thesaurus.queries import ConceptQuery, concept_query
from rulewright.documents.thesaurus.roots import Roots


class Catalogue:
    """An index with the concepts of each document: those in a `field`, or else those that INDEXER finds in its text.

    Make one and keep it for all the queries.
    """

    def __init__(
        self,
        index: Index,
        thesaurus: Thesaurus,
        field: str | None = None,
        slope: float = 0.0,
        roots: Roots | None = None,
    ) -> None:
        self.index, self._field = index, field
        self.matcher, self.indexer = Matcher(thesaurus, slope), Indexer(thesaurus, "phrase", roots, index.language)

    @cached_property
    def _given(self) -> GivenTerms | None:
        return GivenTerms.of(field_terms(self.index, self._field), self.indexer.thesaurus) if self._field else None

    @cached_property
    def documents(self) -> Any:
        if self._given:
            return marks(self._given.counts(self.indexer.thesaurus))
        return marks(indexed_concepts(self.index, self.indexer))

    def concepts(self, document: int) -> list[str]:
        start, end = self.documents.indptr[document : document + 2]
        return [self.indexer.names[number] for number in self.documents.indices[start:end]]

    def read(self, query: str) -> ConceptQuery:
        return concept_query(query, self.indexer)

    def closeness(self, query: str) -> Closeness:
        """DISTANCE and RELEVANCE of every document."""
        return self.matcher.closeness(self.read(query), self.documents)

    def scores(self, query: str, by_relevance: bool = False) -> Array:
        """Higher is better, and 0 is no match: 1 / (1 + DISTANCE), or RELEVANCE."""
        distance, relevance = self.closeness(query)
        # Negated terms can take DISTANCE below 0.
        scores: Array = relevance.clip(0) if by_relevance else 1 / (1 + distance.clip(0)) - distance.clip(max=0)
        return np.round(scores, 12)

    def notes(self, query: str) -> list[str]:
        """How the query was read, and what in the documents could not be."""
        read = self.read(query)
        reading = f"Read as {str(read)[:500]}." if read.minterms else "The query has no concept of the thesaurus."
        return [reading, *(self._given.notes if self._given else ())]

    def explode(self, query: Query, levels: int | None = None) -> Query:
        """For any other model: the query with all that lies under its concepts. One level is broadening."""
        return queries.explode(self.index, query, self.indexer, levels)
