"""Rulewright's learners as scikit-learn estimators."""

from rulewright.extras import require

require("sklearn", "rulewright.sklearn")

from rulewright.sklearn.estimators import RuleClassifier, RuleRegressor  # noqa: E402

__all__ = ["RuleClassifier", "RuleRegressor"]
