"""BACON: the discovery of numeric laws (Langley)."""

from rulewright.learners.bacon.learner import Bacon

__all__ = ["Bacon"]
