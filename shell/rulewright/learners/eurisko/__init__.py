"""After Lenat's Eurisko: heuristics that have a worth, which follows their success, and that are themselves varied."""

from rulewright.learners.eurisko.learner import Eurisko

__all__ = ["Eurisko"]
