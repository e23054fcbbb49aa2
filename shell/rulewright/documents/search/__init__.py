"""Finds and ranks documents: by weighted terms, by the queries of STAIRS, and by the topics of RUBRIC."""

from rulewright.documents.search.models import DEFAULT_MODEL, MODELS, best, score
from rulewright.documents.search.weighting import Terms, terms_of

__all__ = ["DEFAULT_MODEL", "MODELS", "Terms", "best", "score", "terms_of"]
