"""Estimators whose model is a knowledge base: every prediction comes from running its text."""

from __future__ import annotations

import warnings
from collections.abc import Mapping
from typing import Any, Self

import narwhals as nw
import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_array, check_consistent_length, check_is_fitted, column_or_1d, validate_data

from rulewright.api.knowledge_base import KnowledgeBase
from rulewright.api.learning import learn, take_reading
from rulewright.critic.running import run_goal
from rulewright.errors import LearnerError, Problem, TableError, TableWarning
from rulewright.knowledge import types as t
from rulewright.language.spelling import fold
from rulewright.learners.protocol import Task, find_learner
from rulewright.performer.columnar import Verdicts
from rulewright.tables.columns import Array
from rulewright.tables.frames import as_table
from rulewright.tables.inference import infer_type
from rulewright.tables.reading import Reading, several
from rulewright.tables.table import Table


class _RuleEstimator(BaseEstimator):  # type: ignore[misc]
    learner: str
    options: Mapping[str, Any] | None
    random_state: Any
    knowledge_base_: KnowledgeBase

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = True
        return tags

    def _cases(self, data: Any, reset: bool) -> Table:
        """A frame keeps its own types. Anything else is checked as scikit-learn would check it."""
        if not nw.dependencies.is_into_dataframe(data):
            data = check_array(data, dtype=None, ensure_all_finite=False, estimator=self)
        validate_data(self, data, reset=reset, skip_check_array=True)
        headings = getattr(self, "feature_names_in_", [f"x{at}" for at in range(self.n_features_in_)])
        if isinstance(data, np.ndarray):
            return as_table(dict(zip(headings, data.T, strict=True)), Reading())
        table = as_table(data, Reading())
        return Table(table.name, table.frame.rename(dict(zip(table.frame.columns, headings, strict=True))))

    def _targets(self, y: Any, **checks: Any) -> Array:
        if y is None:
            raise ValueError(f"{type(self).__name__} requires y to be passed, but the target y is None")
        targets: Array = column_or_1d(check_array(y, ensure_2d=False, input_name="y", **checks), warn=True)
        return targets

    def _learn(self, cases: Table, name: object, answers: Array, **aim: Any) -> None:
        check_consistent_length(cases.frame, answers)
        if (task := find_learner(self.learner).task) is not Task.LABELLED_TABLE:
            raise LearnerError(f"{self.learner} does not learn from a labelled table; its task is: {task}")
        goal = name if isinstance(name, str) and name.strip() else "target"
        while fold(goal) in map(fold, cases.frame.columns):
            goal += "_goal"
        table = cases.frame.to_dict() | {goal: answers}
        seed = self.random_state
        seed = int(seed.randint(2**31)) if isinstance(seed, np.random.RandomState) else int(seed or 0)
        options = {"folds": 0, "seed": seed, **aim, **(self.options or {})}
        if isinstance(answers[0], str):
            options["text"] = (*several(options.get("text")), goal)
        self.knowledge_base_ = learn(table, goal, self.learner, **options)

    def _verdicts(self, data: Any) -> Verdicts:
        check_is_fitted(self)
        cases = self._cases(data, reset=False)
        cases.reading = take_reading(dict(self.options or {}))
        program, report = self.knowledge_base_.program, self.knowledge_base_.report
        verdicts = run_goal(program, program.attribute(report.target) if report else program.goals[0], cases)
        for note in cases.notes:
            warnings.warn(note, TableWarning, stacklevel=3)
        return verdicts


class RuleClassifier(ClassifierMixin, _RuleEstimator):  # type: ignore[misc]
    """Learns readable rules for classes. After `fit`, they are in `knowledge_base_`.

    `options` are further keywords for `rulewright.learn`. `costs` gives the cost of missing each class.
    """

    def __init__(
        self,
        learner: str = "auto",
        *,
        options: Mapping[str, Any] | None = None,
        costs: Mapping[Any, float] | None = None,
        random_state: Any = 0,
    ) -> None:
        self.learner, self.options, self.costs, self.random_state = learner, options, costs, random_state

    def fit(self, X: Any, y: Any) -> Self:  # noqa: N803
        cases, labels = self._cases(X, reset=True), self._targets(y, dtype=None)
        check_classification_targets(labels)
        self.classes_, codes = np.unique(labels, return_inverse=True)
        self._words = _words(self.classes_.tolist())
        costs = None
        if self.costs:
            words = dict(zip(self.classes_.tolist(), self._words, strict=True))
            costs = {words.get(label, label): cost for label, cost in self.costs.items()}
        answers = np.array(self._words, dtype=object)[codes]
        self._learn(cases, getattr(y, "name", None), answers, costs=costs, quantity=False)
        return self

    def _answers(self, data: Any) -> tuple[Array, Array]:
        """Each row's place in `classes_`, and its certainty."""
        verdicts = self._verdicts(data)
        if not verdicts.values.known.all():
            row = int(verdicts.values.known.argmin()) + 1
            message = f"row {row}: the rules leave {verdicts.goal.name} unknown"
            raise TableError(Problem(message, hint="declare the goal with skip unknown and a default"))
        type_, held = verdicts.goal.type, verdicts.values.held
        codes = np.array([type_.read(word, verdicts.goal.name) for word in self._words])
        order = np.argsort(codes)
        return order[np.searchsorted(codes[order], held)], verdicts.certainty

    def predict(self, X: Any) -> Array:  # noqa: N803
        places = self._answers(X)[0]
        labels: Array = self.classes_[places]
        return labels

    def predict_proba(self, X: Any) -> Array:  # noqa: N803
        """The answer has its certainty, or just enough to stay the likeliest. The other classes share the rest."""
        (places, certainty), count = self._answers(X), len(self.classes_)
        own = np.maximum(certainty, 1 / count + 1e-6) if count > 1 else np.ones(len(places))
        shares: Array = np.repeat(((1 - own) / max(1, count - 1))[:, None], count, axis=1)
        shares[np.arange(len(places)), places] = own
        return shares


def _words(labels: list[Any]) -> list[Any]:
    """The labels as cells. If a table would take one for a blank, or two for the same, they are numbered."""
    if not isinstance(labels[0], str):
        is_exact = all(abs(label) < 2**53 for label in labels if isinstance(label, int))
        return labels if is_exact else [f"class {label}" for label in labels]
    try:
        found = infer_type(as_table({"y": labels}, Reading(text=("y",))), "y")
    except TableError:
        found = None
    if found and isinstance(found.type, t.Choice) and sorted(found.type.values) == sorted(labels):
        return labels
    return [f"class {at} ({label.strip()})" for at, label in enumerate(labels)]


class RuleRegressor(RegressorMixin, _RuleEstimator):  # type: ignore[misc]
    """Learns readable rules for a quantity. After `fit`, they are in `knowledge_base_`.

    `options` are further keywords for `rulewright.learn`.
    """

    def __init__(
        self, learner: str = "auto", *, options: Mapping[str, Any] | None = None, random_state: Any = 0
    ) -> None:
        self.learner, self.options, self.random_state = learner, options, random_state

    def fit(self, X: Any, y: Any) -> Self:  # noqa: N803
        cases = self._cases(X, reset=True)
        self._learn(cases, getattr(y, "name", None), self._targets(y, dtype=np.float64), quantity=True)
        return self

    def predict(self, X: Any) -> Array:  # noqa: N803
        values = self._verdicts(X).values
        return np.where(values.known, values.held.astype(float), np.nan)
