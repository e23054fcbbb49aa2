"""Michalski's AQ11: for each class, a cover of VL1 complexes."""

from rulewright.learners.aq.learner import AQ

__all__ = ["AQ"]
