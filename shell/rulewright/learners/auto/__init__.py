"""Rulewright's own learner: a short decision list, or a scorecard where that does better."""

from rulewright.learners.auto.learner import Auto

__all__ = ["Auto"]
