"""Learning into, and scoring, files that use more of the language than a learner writes."""

import pytest

import rulewright
from rulewright import CaseError, TableError
from rulewright.api.forecasting import forecast
from tests.authoring.learning.test_writing_back import LEARNERS, learn, loans

GOAL = "goal decision: {approve, refer, decline} skip unknown\n"
BARRED = f"""relation barred(job: symbol)
relation banned(job: symbol) ask "Which?"
fact banned(none)
input job: symbol
{GOAL}rule ban if banned(?job) then barred(?job)
rule mine if barred(job) then decision = decline
"""
ELSEWHERE = "relation part(x: symbol) input spare: boolean goal other: boolean rule if part(_) and spare then other\n"


@pytest.mark.parametrize("learner", LEARNERS)
@pytest.mark.parametrize(
    "text",
    [BARRED, ELSEWHERE + GOAL, "input history: many {poor, fair, good, fine}\n", "input decline: boolean\n" + GOAL],
    ids=["relations", "another goal", "many", "a value that is a name"],
)
def test_what_is_learned_is_what_is_scored(text, learner):
    kb = learn(text, loans(rows=90), learner)
    assert kb.evaluate(loans(rows=90)).accuracy == kb.report.training_accuracy > 0.8
    assert len(forecast(kb, loans(rows=9), "decision")) == 9


@pytest.mark.parametrize(
    ("old", "new", "is_stale"),
    [
        ("banned(none)", "banned(casual)", True),
        ("if banned(?job)", "if banned(?job) and ?job <> none", True),
        ("Which?", "Which jobs?", False),
        ("rule ban ", "relation other(x: symbol) fact other(a) rule bar ", False),
    ],
)
def test_the_seal_covers_the_relations_behind_the_goal(old, new, is_stale):
    assert rulewright.loads(learn(BARRED).text.replace(old, new)).is_stale is is_stale


def test_a_relation_without_facts_is_not_taken_for_an_empty_one():
    with pytest.raises(CaseError, match="decision depends on banned"):
        learn(BARRED.replace("fact banned(none)", ""))


def test_the_functions_of_the_host_stay_at_hand():
    def stretched(debt: float, income: float) -> bool:
        return debt / income > 0.7

    text = "input debt: number input income: number let risky = stretched(debt, income)"
    kb = rulewright.learn(loans(), "decision", "id3", into=rulewright.loads(text, functions={"stretched": stretched}))
    assert kb.report.accuracy == 1


def test_rules_that_cannot_be_reached_are_pointed_out():
    kb = learn(GOAL + "input debt: number table mine [debt] then decision [> 80] then refer [_] then approve")
    assert any("never reached" in note for note in kb.report.notes)


def test_evaluate_follows_the_target_and_not_a_column_with_the_goals_name():
    kb = rulewright.learn(loans(), "debt > 30", "id3", goal="debt", folds=0)
    assert kb.evaluate(loans()).accuracy == kb.report.training_accuracy
    with pytest.raises(TableError, match="already a column job"):
        learn(goal="JOB")


def test_the_answers_of_an_earlier_run_are_not_taken_for_right_ones_in_silence():
    kb = learn()
    assert any("earlier run" in note for note in kb.evaluate(kb.run_table(loans())).notes)


def test_evaluate_takes_weights_and_costs():
    kb = rulewright.loads("goal y: {a, b} default a")
    scored = kb.evaluate({"y": ["a", "b"], "n": [3, 1]}, weight="n", costs={"b": 8})
    assert (scored.accuracy, scored.cost) == (0.75, 2)


@pytest.mark.parametrize("declared", ["{salaried, casual, none}", "{working {salaried, casual}, none}"])
def test_nothing_is_learned_from_an_answer_that_is_set_aside(declared):
    table = [{"asked": False, "job": job, "decision": job == "none"} for job in ("none", "casual", "salaried") * 20]
    text = f'input asked: boolean input job: {declared} ask "Job?" when asked\n'
    assert "[job" not in learn(text, table).text
    assert learn(text, [row | {"asked": True} for row in table]).report.training_accuracy == 1


@pytest.mark.parametrize("folds", [0, 2])
def test_a_learned_sum_that_leaves_its_range_beside_rules_by_hand_gets_a_message(folds):
    table = [{"x": x, "z": z, "y": max(0, x + z - 9)} for x in range(9) for z in range(9)]
    mine = "input x: number goal y: number 0.. by sum rule mine if [x > 7] then y = 1"
    with pytest.raises(TableError, match=r"(?s)row \d+: the rules make y .*declare it without one"):
        rulewright.learn(table, "y", folds=folds, into=rulewright.loads(mine))
