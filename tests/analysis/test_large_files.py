"""The work on a large file is counted here, not timed."""

import random

import pytest

import rulewright
from benchmarks import mistakes
from benchmarks.checking import overlapping
from rulewright.analysis.solver import prover, samples, search
from rulewright.analysis.testing.boundaries import boundary_tests
from rulewright.language.printer import render_file
from rulewright.learners.refine import sites

TABLE = "input a: integer 0..299 input b: {v0, v1, v2, v3, v4} goal g: {k0, k1, k2} table t [a | b] then g\n" + "".join(
    f"[{at // 5 * 10}..{at // 5 * 10 + 9} | v{at % 5}] then k{at % 3}\n" for at in range(150)
)


@pytest.fixture
def proofs(monkeypatch):
    """Collects what is put to z3. There are as few random samples for each rule as in a file of 10,000."""
    asked, check = [], prover._Session.check
    monkeypatch.setattr(samples, "_CELLS", 0)
    monkeypatch.setattr(prover._Session, "check", lambda self, names: asked.extend(names) or check(self, names))
    return asked


def test_a_sound_table_takes_a_few_proofs_and_not_one_for_each_row(proofs):
    report = rulewright.loads(TABLE).check()
    assert (report.findings, report.unanalysed) == ((), ()) and len(proofs) < 10


def test_generated_tests_need_a_proof_only_where_there_is_no_case(proofs, monkeypatch):
    monkeypatch.setattr(search, "_WORTH_A_BATCH", 1)
    program = rulewright.loads(TABLE).program
    tests = [test for own in boundary_tests(program, program.named_rules).values() for test in own]
    assert len(tests) == 150 + 145 and len(proofs) <= 150 + 5
    assert all(report.passed for report in rulewright.loads(TABLE + render_file(tests[::15])).test())


def test_what_the_effort_does_not_reach_is_listed_and_never_a_finding(monkeypatch):
    kb = rulewright.loads(overlapping(random.Random(0), 80, inputs=4))
    whole = kb.check()
    for name in ("SHARED_EFFORT", "EFFORT_EACH", "EFFORT"):
        monkeypatch.setattr(prover, name, 0)
    cut = kb.check()
    found, doubted = ({each.name for each in own} for own in (cut.findings, cut.unanalysed))
    assert not whole.unanalysed and doubted - found
    assert found < {each.name for each in whole.findings} <= found | doubted


def test_refine_finds_the_row_at_fault_when_it_can_look_at_only_a_few(monkeypatch):
    monkeypatch.setattr(sites, "_CELLS_STAKED", 0)
    rows = mistakes.cases(rulewright.loads(TABLE), "g", 1500, 0)
    faulty = rulewright.loads(TABLE.replace("[200..209 | v3]", "[200..201 | v3]"))
    found = rulewright.refine(faulty, rows, most=1)
    assert found.wrong_before > 3 and (len(found.edits), found.wrong_after) == (1, 0)
