"""Finds and ranks documents: by weighted terms, by the queries of STAIRS, and by the topics of RUBRIC."""

from rulewright.documents.search.models import DEFAULT_MODEL, MODELS, Ranking, score
from rulewright.documents.search.ordering import best
from rulewright.documents.search.queries import Query, Terms, read_query, terms_of

__all__ = ["DEFAULT_MODEL", "MODELS", "Query", "Ranking", "Terms", "best", "read_query", "score", "terms_of"]
