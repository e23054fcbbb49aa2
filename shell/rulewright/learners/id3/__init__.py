"""Quinlan's ID3: a decision tree, written out as simplified rules."""

from rulewright.learners.id3.learner import ID3

__all__ = ["ID3"]
