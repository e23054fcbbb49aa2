import subprocess
import sys

import pytest

import rulewright
from rulewright.knowledge.loader import bundled_names
from tests.conftest import ROOT

CONFORMANCE = [
    ROOT / "tests" / "conformance" / f"{name}.kb"
    for name in ("loan", "policy", "vl1", "beagle", "rubric", "evidence", "family", "stock")
]


@pytest.mark.parametrize("name", [*bundled_names(), *CONFORMANCE], ids=lambda name: getattr(name, "name", name))
def test_passes_its_own_tests(name):
    reports = rulewright.load(name).test()
    assert reports
    assert [str(failure.problem) for report in reports for failure in report.failures] == []


def test_the_diagnosis_has_forty_rules_and_asks_about_one_trouble_only():
    kb = rulewright.load("car")
    assert len(kb.program.rules) >= 40
    consultation = kb.consult({"trouble": "overheats"})
    while question := consultation.next_question():
        consultation.answer(question.name, None)
    assert set(consultation.answers) == {
        "trouble", "smoke", "coolant_low", "puddle", "hot_when", "fan_runs", "top_hose_cold", "milky_oil",
    }  # fmt: skip


def test_the_learned_example_is_what_its_script_and_the_learner_give():
    table = ROOT / "examples" / "pumps.csv"
    generated = subprocess.run(
        [sys.executable, table.with_name("generate_pumps.py")], capture_output=True, text=True, check=True
    )
    assert generated.stdout == table.read_text()
    learned, bundled = rulewright.learn(table, "action", "id3"), rulewright.load("pumps")
    assert [rule.syntax for rule in learned.program.rules] == [rule.syntax for rule in bundled.program.rules]
    assert not bundled.is_stale
