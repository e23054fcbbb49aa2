"""Rulewright's learners as scikit-learn estimators."""

from importlib.util import find_spec

if find_spec("sklearn") is None:
    raise ImportError('rulewright.sklearn needs scikit-learn. Install it with: pip install "rulewright[sklearn]"')

from rulewright.sklearn.estimators import RuleClassifier, RuleRegressor

__all__ = ["RuleClassifier", "RuleRegressor"]
