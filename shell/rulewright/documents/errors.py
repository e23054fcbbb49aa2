"""What bad documents, indexes and queries raise."""

from __future__ import annotations

from rulewright.errors import RulewrightError


class DocumentError(RulewrightError):
    """Documents, an index or a query cannot be used."""
