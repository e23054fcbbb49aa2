"""Smith's LS-1, which breeds whole sets of productions, and Holland's bucket brigade, in which single ones compete."""

from rulewright.learners.ls1.learner import LS1

__all__ = ["LS1"]
