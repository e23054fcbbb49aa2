"""Generalisation-based memory (Lebowitz)."""

from rulewright.learners.memory.learner import Memory

__all__ = ["Memory"]
