"""Forsyth's BEAGLE: rules bred by selection, and a signature table over the winners."""

from rulewright.learners.beagle.learner import Beagle

__all__ = ["Beagle"]
