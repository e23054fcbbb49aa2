"""The exported module stands alone, reads like the rules, and takes a case as the performer does."""

import datetime
import subprocess
import sys
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pytest

import rulewright
from rulewright.export.targets import export
from tests.export.test_cells import SPELLINGS, echo
from tests.support.exports import assert_same, in_python, performed

ODD = [
    *(True, 0, 1, 7.0, 100.5, -0.0, 2**63, 10**400, float("nan"), float("inf"), Decimal("7"), Decimal("NaN")),
    *(Fraction(1, 2), np.float32(0.1), np.int64(1), np.datetime64("2026-04-06"), "1,5", "١", "2026-02-30", "ｙｅｓ"),
    *(datetime.datetime(2026, 4, 6, 12), [], ["p"], ("p", "-x"), {"p"}, b"1", {}, {"value": "1", "certainty": "0.5"}),
    *(("1", 0.5), ("1", 0), ("1", 2), ("1", True), (None, 0.5), rulewright.Graded(["p"], 0.3), {"value": 1, "cf": 1}),
]


@pytest.mark.parametrize("type_", SPELLINGS, ids=lambda type_: type_[:7])
def test_values_are_read_and_refused_as_the_performer_does(type_):
    kb = echo(type_)
    cases = [{"x": value} for value in ODD + [cell for pair in SPELLINGS.values() for cells in pair for cell in cells]]
    assert_same(in_python(kb, cases), performed(kb, cases), cases, kb)


def test_so_are_names():
    kb = rulewright.loads("input net_pay: number input `AA`: number goal `Aa`: number rule if true then `Aa` = net_pay")
    cases = [{"Net Pay": 1}, {"net_pay": 1, "NET-PAY": 2}, {"pay": 1}, {"aa": 1}, {"Aa": 1}, {"AA": 1}, [1]]
    assert_same(in_python(kb, cases), performed(kb, cases), cases, kb)


def test_it_needs_only_the_standard_library(here):
    (here / "loan.py").write_text(export(rulewright.load("loan").program, "python"), encoding="utf-8")
    script = (
        "import sys; sys.path.insert(0, '.'); import loan; print(*loan.run({'age': 17, 'fraud_alert': 0})['decision'])"
    )
    ran = subprocess.run([sys.executable, "-ISB", "-c", script], capture_output=True, text=True, check=True)
    assert ran.stdout == "decline 1.0 ['minor']\n"


def test_rules_and_values_go_by_their_own_names():
    source = export(rulewright.load("loan").program, "python")
    assert (
        "    # rule regular_pay\n    #   if [job = salaried, retired]\n    #   then stable_income\n"
        "    regular_pay = job_known and job in {Job.salaried, Job.retired}\n"
    ) in source
    assert "    if fraud_possible:\n        decision = Decision.decline\n" in source


def test_what_no_goal_needs_is_left_out_unless_it_can_refuse_a_case():
    text = "input n: integer 0..9 let idle = n + 1 derived m: integer 0..5 goal g: boolean rule if true then m = n"
    kb, cases = rulewright.loads(text), [{"n": 5}, {"n": 6}]
    assert "\n    idle =" not in export(kb.program, "python")
    assert in_python(kb, cases) == performed(kb, cases) == [{"g": (False, 1.0, "")}, "refused"]
