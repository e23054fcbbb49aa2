"""Learners from examples that have parts. They share one matcher, one set of operators and one writer."""

from rulewright.learners.structured.dendral import Dendral
from rulewright.learners.structured.induce import Induce
from rulewright.learners.structured.vere import Vere
from rulewright.learners.structured.winston import Winston

__all__ = ["Dendral", "Induce", "Vere", "Winston"]
