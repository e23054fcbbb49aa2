"""What a file records stays true when proposed rules are left out, rejected or edited."""

import numpy as np
import polars as pl
import pytest

import rulewright
from rulewright.authoring.learning.ownership import Ownership
from rulewright.authoring.learning.vetting import Vetting
from rulewright.critic.evaluation import evaluate
from rulewright.critic.validation import stratified_folds
from rulewright.errors import KnowledgeError
from rulewright.knowledge.loader import load_program
from rulewright.language.formatter import format_source
from rulewright.language.printer import render
from rulewright.tables.frames import as_table
from rulewright.tables.reading import Reading
from tests.conftest import ROOT

PUMPS = pl.read_csv(ROOT / "examples/pumps.csv").head(400)


def vetting_of(text, goal="action", frame=PUMPS):
    table = as_table(frame, Reading())
    return Vetting(rulewright.loads(text).program, goal, load_program, lambda program: evaluate(program, table, goal))


def recorded(kb):
    (origin,) = kb.program.origins.values()
    return {each.name.text: float(render(each.value)) for each in origin.scores}


def assert_true_of_itself(vetted):
    kb = rulewright.loads(vetted.program.source.text)
    counts = {each.name: (str(each.right), str(each.rows)) for each in kb.evaluate(PUMPS).by_rule}
    stated = {r.name: (e.right.text, e.covered.text) for r in kb.program.rules if (e := r.syntax.evidence)}
    assert stated and stated.items() <= counts.items()
    assert not kb.is_stale and format_source(kb.program.source) == kb.text
    return kb


@pytest.fixture(scope="module")
def learned():
    smaller = []
    return rulewright.learn(PUMPS, "action", "id3", folds=2, offer=smaller.append), smaller


def test_accepting_everything_changes_nothing(learned):
    assert vetting_of(learned[0].text).vetted({}).program.source.text == learned[0].text


def test_a_smaller_result_is_scored_on_held_out_rows_by_cutting_each_fold(learned):
    whole, smaller = learned
    sizes = [len(rulewright.loads(each.text).program.rules) for each in smaller]
    assert sizes == sorted(set(sizes)) and sizes[0] == 1 and sizes[-1] < whole.report.rules
    answers = whole.program.attribute("action").type
    dealt = stratified_folds(np.array([answers.find(each) for each in PUMPS["action"]]), 2, 0)
    right = 0
    for fold in (0, 1):
        own = []
        rulewright.learn(PUMPS.filter(dealt != fold), "action", "id3", folds=0, offer=own.append)
        right += rulewright.loads(own[0].text).evaluate(PUMPS.filter(dealt == fold)).right
    assert smaller[0].scores["accuracy"] == pytest.approx(right / len(PUMPS))
    kb = assert_true_of_itself(vetting_of(smaller[1].text).vetted({}, is_abridged=True))
    assert recorded(kb)["accuracy"] == pytest.approx(smaller[1].scores["accuracy"], abs=1e-4)


def test_rejecting_and_editing_replace_the_held_out_scores_and_last(learned):
    vetting = vetting_of(learned[0].text)
    rejected, edited = (rule.name.text for rule in vetting.rules[:2])
    mine = f'rule {edited} if [vibration > 6] # mine\n then action = "replace bearing" cf 0.4321 evidence 1/1'
    vetted = vetting.vetted({0: None, 1: mine})
    kb = assert_true_of_itself(vetted)
    assert recorded(kb) == {"rows": 400, "training_accuracy": pytest.approx(kb.evaluate(PUMPS).accuracy, abs=1e-4)}
    assert "# mine" in kb.text and "cf 0.4321" in kb.text and 0 not in vetted.rules
    assert vetted.counts[1][1] == (PUMPS["vibration"] > 6).sum()
    still_learned = {node.name.text for node in Ownership(kb.program, "action").own}
    assert {rule.name.text for rule in vetting.rules} - still_learned == {rejected, edited}
    again = rulewright.learn(PUMPS, "action", "id3", into=kb, folds=0)
    assert vetting.rules[0].condition not in [rule.syntax.condition for rule in again.program.rules]
    assert "[vibration > 6]" in again.text


@pytest.mark.parametrize("text", ["", "input x: boolean", "rule if [nothing = 1] then action = lubricate", "rule if"])
def test_an_edit_must_be_one_rule_that_fits(learned, text):
    with pytest.raises(KnowledgeError):
        vetting_of(learned[0].text).vetted({0: text or " "})


@pytest.mark.parametrize(
    ("target", "learner", "options"),
    [
        ("action", "aq", {}),
        ("action", "auto", {"form": "scorecard", "effort": 0.1}),
        ("flow", "auto", {"effort": 0.1}),
        ("vibration > 6", "beagle", {"generations": 1, "offspring": 50}),
    ],
)
def test_any_form_of_rules_can_be_rejected_whole(target, learner, options):
    kb = rulewright.learn(PUMPS.head(150), target, learner, folds=0, **options)
    vetting = vetting_of(kb.text, kb.report.target, PUMPS.head(150))
    for decisions in ({0: None}, dict.fromkeys(range(len(vetting.rules)))):
        vetted = vetting.vetted(decisions)
        assert len(vetted.rules) == len(vetting.rules) - len(decisions)
        assert not rulewright.loads(vetted.program.source.text).is_stale
    assert "\nlet " not in vetted.program.source.text and not vetted.program.rules
