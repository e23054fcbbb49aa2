import json
from pathlib import Path

import pytest
from click.testing import CliRunner

import rulewright
from benchmarks import mistakes as m
from rulewright import LearnerError
from rulewright.api.refining import refine
from rulewright.api.tasks.practice import NOVICE, _narrowed
from rulewright.cli.refine import command
from rulewright.critic.examples import read_examples
from rulewright.tables.frames import as_table
from rulewright.tables.reading import Reading

PUMPS = Path(__file__).parents[2] / "examples" / "pumps.csv"
SOUND = """\
input colour: {red, green}
input size: integer 0..99
goal sale: {yes, no} default no
rule wanted if [colour = red] [size > 50] then sale = yes
"""
BY_HAND = """\
input operator: {move_threshold, drop}
goal worth: integer default 10
rule if [operator = move_threshold] then worth = 900
"""


@pytest.mark.slow
def test_after_practice_unseen_problems_take_fewer_steps():
    scores = rulewright.learn(PUMPS, "action", "eurisko", problems=10, trials=3, variations=30).report.scores
    assert scores["steps"] < scores["baseline_steps"]
    assert scores["mended"] >= 2


def test_the_performer_runs_a_persons_heuristics_to_choose_the_operator(tmp_path):
    m.cases(rulewright.loads(SOUND), "sale", 300, 0).write_csv(tmp_path / "rows.csv")
    (tmp_path / "rules.kb").write_text(SOUND.replace("50", "30"))

    def steps(heuristics):
        (tmp_path / "own.kb").write_text(heuristics)
        files = [str(tmp_path / name) for name in ("rules.kb", "rows.csv", "own.kb")]
        found = json.loads(CliRunner().invoke(command, [*files[:2], "--heuristics", files[2], "--json"]).stdout)
        assert found["text"] == SOUND
        return found["steps"]

    assert steps(BY_HAND) == 1 < steps(BY_HAND.replace("900", "0"))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (SOUND, "a goal called worth"),
        (f"{NOVICE} input blaim: number", "did you mean blame"),
        (BY_HAND.replace("drop", "dorp"), "among refine's operators"),
        (f"{NOVICE} input rank: text", "must be a number"),
    ],
)
def test_what_is_not_heuristics_is_refused(text, message):
    with pytest.raises(LearnerError, match=message):
        refine(
            rulewright.loads(SOUND), {"colour": ["red"], "size": [1], "sale": ["no"]}, heuristics=rulewright.loads(text)
        )


def test_practice_on_ones_own_rules_and_on_too_little(tmp_path):
    (tmp_path / "own.kb").write_text(SOUND)
    rows = m.cases(rulewright.loads(SOUND), "sale", 100, 0)
    kb = rulewright.learn(rows, learner="eurisko", rules=tmp_path / "own.kb", problems=2, trials=1, variations=5)
    assert kb.goals == ["worth"] and 'rules: "own.kb"' in kb.text
    assert "integer 0..1000 by first" in kb.text
    (tmp_path / "long.kb").write_text(SOUND + "rule if [size = 1] then sale = no\n" * 300)
    with pytest.raises(LearnerError, match="up to 300 rules, and this has 301"):
        rulewright.learn(rows, learner="eurisko", rules=tmp_path / "long.kb")
    with pytest.raises(LearnerError, match="a few dozen rows"):
        rulewright.learn(rows[:4], "sale", "eurisko")


def test_practice_keeps_to_a_few_columns_and_classes():
    table = {f"x{at}": [row * at % 7 for row in range(1, 241)] for at in range(1, 61)}
    table |= {"make": [f"m{row % 60}" for row in range(240)], "y": [f"k{row % 12}" for row in range(240)]}
    examples = _narrowed(read_examples(as_table(table, Reading()), "y"))
    assert len(examples.features) <= 24 and len(examples) == 8 * 20
    assert "make" not in [feature.name for feature in examples.features]
