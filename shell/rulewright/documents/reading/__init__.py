"""Users' files as documents."""

from rulewright.documents.reading.document import Document

__all__ = ["Document"]
