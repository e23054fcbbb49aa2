"""Brings what has been learned to a search."""

from __future__ import annotations

from dataclasses import replace
from typing import NamedTuple

from rulewright.documents.feedback.descriptions import Descriptions
from rulewright.documents.feedback.queries import LearnedQuery
from rulewright.documents.index import Index
from rulewright.documents.index.arrays import Array
from rulewright.documents.search import Query, Ranking
from rulewright.errors import counted
from rulewright.text.words import words


class Informed(NamedTuple):
    query: Query
    """With the learned weights as its terms."""
    scores: Array
    notes: list[str]
    """Which files had a say."""


def informed(index: Index, query: Query, ranking: Ranking, learned: LearnedQuery | None = None) -> Informed:
    """A STAIRS query still chooses the documents. What was learned only puts them in order."""
    notes, asked = [], query.terms
    learned = learned or (LearnedQuery.asked(index, query.text) if words(query.text) else None)
    if learned and learned.is_learned:
        _, relevant, irrelevant = learned.judged
        query = replace(
            query, terms=learned.weighted(asked), pairs=(), relevant=(*relevant,), irrelevant=(*irrelevant,)
        )
        notes.append(f"Used the weights in {learned.path}.")
    descriptions, plain = Descriptions.of(index), ranking.scores(index, query)
    scores = descriptions.raised(plain, asked)
    if query.search is not None:
        scores = scores * (plain > 0)
    if lifted := int((scores > plain).sum()):
        notes.append(f"{descriptions.path} lifted {counted(lifted, 'document')}.")
    return Informed(query, scores, notes)
