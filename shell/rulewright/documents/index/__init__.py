"""The index: documents and their positional postings, in files that are mapped into memory."""

from rulewright.documents.index.collection import Index, open_index
from rulewright.documents.index.writing import Changes, writing

__all__ = ["Changes", "Index", "open_index", "writing"]
