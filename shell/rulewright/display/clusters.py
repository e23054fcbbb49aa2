"""A cluster of documents, as a line of its tree."""

from __future__ import annotations

from rich.text import Text

from rulewright.display.text import literal
from rulewright.documents.clusters import Cluster


def cluster_line(own: Cluster) -> Text:
    number = literal(f"{'  ' * own.number.count('.')}{own.number} ", "bold")
    return Text.assemble(literal(f"{len(own.documents):>7,}  ", "dim"), number, literal(own.description))
