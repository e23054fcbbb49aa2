"""Soft-link hypertext: links that are found in the text, ranked by spreading activation, and tuned by use."""

from rulewright.documents.links.concepts import Concept, ConceptualIndex
from rulewright.documents.links.memory import LINKS, LongTermMemory
from rulewright.documents.links.network import Network

__all__ = ["LINKS", "Concept", "ConceptualIndex", "LongTermMemory", "Network"]
