"""The ranking models, by name."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from rulewright.documents.errors import DocumentError
from rulewright.documents.index import Index
from rulewright.documents.index.arrays import Array
from rulewright.documents.search.matching import matches
from rulewright.documents.search.pnorm import DEFAULT_P, pnorm
from rulewright.documents.search.queries import Query, Terms
from rulewright.documents.search.spreading import spread
from rulewright.documents.search.weighting import best_by_bm25, bm25, cosine
from rulewright.errors import Problem, suggest

DEFAULT_MODEL = "spread"
_LEAST_SCORE = 1e-6


@dataclass(frozen=True)
class Ranking:
    """A model's name, and its settings."""

    model: str = DEFAULT_MODEL
    p: float = DEFAULT_P

    def __post_init__(self) -> None:
        if self.model not in MODELS:
            raise DocumentError(Problem(f"there is no model {self.model}", hint=suggest(self.model, MODELS)))
        if not self.p >= 1:
            raise DocumentError(Problem(f"p cannot be {self.p}", hint="give a number from 1 up, or inf"))

    def scores(self, index: Index, query: Query) -> Array:
        """A score for every document. Higher is better, and 0 or less is no match."""
        model = MODELS[self.model]
        scores = model.scores(index, query, self)
        if query.search is None or model.grades_operators:
            return scores
        return np.where(matches(index, query.search), np.maximum(scores, _LEAST_SCORE), 0)

    def best(self, index: Index, query: Query, top: int) -> tuple[Array, Array] | None:
        """The best documents and their scores, if the model has a short cut to them."""
        return best_by_bm25(index, query.terms, top) if self.model == "bm25" and query.search is None else None


@dataclass(frozen=True)
class Model:
    scores: Callable[[Index, Query, Ranking], Array]
    grades_operators: bool = False
    """If not, a STAIRS query chooses the documents, and the model only puts them in order."""


MODELS = {
    "spread": Model(lambda index, query, _: spread(index, query)),
    "bm25": Model(lambda index, query, _: bm25(index, query.terms)),
    "cosine": Model(lambda index, query, _: cosine(index, query.terms)),
    "pnorm": Model(lambda index, query, ranking: pnorm(index, query, ranking.p), grades_operators=True),
}


def score(index: Index, terms: Terms, model: str = DEFAULT_MODEL) -> Array:
    """A score for every document, from weighted stems."""
    return Ranking(model).scores(index, Query(terms))
