import subprocess
import sys

import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.model_selection import GridSearchCV
from sklearn.utils.estimator_checks import check_estimator

import rulewright
from rulewright.sklearn import RuleClassifier, RuleRegressor
from tests.conftest import ROOT

PUMPS = pd.read_csv(ROOT / "examples" / "pumps.csv", nrows=400).drop(columns="pump_id")


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("estimator", [RuleClassifier(), RuleRegressor()], ids=repr)
def test_scikit_learns_own_checks_pass(estimator):
    results = check_estimator(estimator, on_fail=None)
    assert len(results) > 40
    assert [(each["check_name"], each["exception"]) for each in results if each["status"] == "failed"] == []


@pytest.mark.parametrize(("estimator", "target"), [(RuleClassifier(), "action"), (RuleRegressor(), "temperature")])
def test_predictions_from_frames_with_text_are_what_the_printed_rules_say(estimator, target):
    known = PUMPS.dropna(subset=target)
    cases = known.drop(columns=target)
    predicted = estimator.fit(cases, known[target]).predict(cases).tolist()
    printed = rulewright.loads(estimator.knowledge_base_.text)
    assert predicted == [printed.run(case)[target].value for case in cases.to_dict("records")]
    assert predicted == estimator.predict(pl.from_pandas(cases)).tolist()
    assert estimator.score(cases, known[target]) > 0.1


@pytest.mark.parametrize("labels", [("1", "2"), ("AA", "Aa"), ("", "n/a"), ("true", "false"), (True, False), (-1, 7)])
def test_labels_come_back_as_they_were_given(labels):
    cases, answers = np.arange(40.0).reshape(-1, 1), np.repeat(labels, 20)
    assert RuleClassifier().fit(cases, answers).predict(cases).tolist() == answers.tolist()


def test_a_value_first_seen_in_predicting_is_warned_of():
    cases = pd.DataFrame({"colour": ["red", "blue"] * 20})
    model = RuleClassifier().fit(cases, [0, 1] * 20)
    with pytest.warns(rulewright.TableWarning, match="green"):
        assert model.predict(pd.DataFrame({"colour": ["blue", "green"]}))[0] == 1


def test_a_search_can_choose_among_options():
    search = GridSearchCV(RuleClassifier("id3"), {"options": [{"min_leaf": 150}, {"min_leaf": 2}]}, cv=2)
    assert search.fit(PUMPS.drop(columns="action"), PUMPS["action"]).best_params_ == {"options": {"min_leaf": 2}}


def test_without_the_extra_the_message_says_how_to_install_it():
    code = "import sys; sys.modules['sklearn'] = None; import rulewright.sklearn"
    ran = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert 'pip install ".[sklearn]"' in ran.stderr


def test_predictions_are_of_the_learned_goal_in_a_file_with_others():
    options = {"into": rulewright.loads("goal other: boolean"), "seed": 3}
    cases, labels = [[at] for at in range(20)], ["low"] * 10 + ["high"] * 10
    assert RuleClassifier(options=options).fit(cases, labels).predict(cases).tolist() == labels


def test_labels_too_large_for_a_float_stay_apart():
    inputs = np.arange(40).reshape(-1, 1)
    labels = (inputs[:, 0] >= 20) + 2**60
    assert RuleClassifier().fit(inputs, labels).predict(inputs).tolist() == labels.tolist()


def test_a_learner_of_another_task_is_refused():
    with pytest.raises(rulewright.LearnerError, match="unlabelled table"):
        RuleClassifier("cluster").fit([[1], [2]], ["a", "b"])
