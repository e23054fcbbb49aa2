import json
from xml.etree import ElementTree

import pytest

import rulewright
from rulewright.analysis.testing import run_tests
from rulewright.analysis.testing.boundaries import boundary_tests
from rulewright.analysis.testing.coverage import coverage
from rulewright.language.printer import render_file

FEES = """input age: integer 0..120 input mass: number 0.. derived young: boolean goal fee: {free, half, full}
rule child if [age < 16] then young
rule light if young and [mass = 0.5..<2] then fee = free
rule other if young then fee = half cf 0.8
rule old if [age >= 65] then fee = half
"""


def uncovered(kb):
    return coverage(kb.program, run_tests(kb.program, coverage=True)).uncovered


def with_boundaries(kb):
    made = boundary_tests(kb.program, uncovered(kb))
    return kb.text + "\n" + render_file(test for own in made.values() for test in own)


@pytest.mark.parametrize("name", ["loan", "pumps", "support"])
def test_generated_tests_pass_and_cover_every_rule(name):
    kb = rulewright.loads(with_boundaries(rulewright.load(name)))
    assert all(report.passed for report in kb.test()) and not uncovered(kb)


@pytest.mark.parametrize(
    ("old", "new"),
    [("< 16", "<= 16"), ("< 16", "< 15"), ("0.5..", "0.51.."), ("0.5..", "0.49.."), ("..<2", "..2"), (">= 65", "> 65")],
)
def test_generated_tests_notice_a_limit_that_has_moved(old, new):
    tests = with_boundaries(rulewright.loads(FEES)).removeprefix(FEES)
    assert not all(report.passed for report in rulewright.loads(FEES.replace(old, new) + tests).test())


def test_coverage_is_listed_and_can_be_required(cli, here):
    (here / "fees.kb").write_text(FEES + 'test "t" given age = 3, mass = 1 expect fee = free')
    status, output, _ = cli("test", "fees.kb", "--coverage")
    assert status == 0 and "fees.kb:4: no test covers rule other" in output and "2 of 4 rules covered (50%)" in output
    assert [cli("test", "fees.kb", "--min-coverage", least)[0] for least in (50, 51)] == [0, 1]
    with (here / "fees.kb").open("a") as file:
        file.write(cli("test", "fees.kb", "--generate")[1])
    assert cli("test", "fees.kb", "--min-coverage", 100)[0] == 0


def test_a_rule_that_should_have_fired_is_explained():
    (report,) = rulewright.loads(FEES + 'test "t" given age = 64 expect old fired').test()
    assert "age is 64" in str(report.failures[0].explanation)


def test_rows_of_a_table_are_tests(cli, here):
    (here / "fees.kb").write_text(FEES)
    (here / "cases.csv").write_text(
        "test;age;mass;Fee;fee_certainty;young\n"
        "a baby;1;1,5;free;;yes\nno rule;30;1;unknown;;\nwrong;30;1;half;;\n;5;3;half;0,9;\nempty;70;1;;;\n"
    )
    status, output, _ = cli("test", "fees.kb", "--cases", "cases.csv", "--coverage")
    assert status == 1 and "5 tests: 2 passed, 3 failed" in output and "no test covers rule old" in output
    assert "cases.csv:4: expected fee = half, but it is unknown" in output and "age is 30" in output
    assert "expected fee = half cf 0.9, but its certainty is 0.8" in output and "this row expects nothing" in output
    report = json.loads(cli("test", "fees.kb", "--cases", "cases.csv", "--json")[1])
    assert [test["title"] for test in report["tests"] if not test["passed"]] == ["wrong", "cases.csv, row 4", "empty"]


def test_a_row_that_expects_unknown_fails_if_there_is_a_value(cli, here):
    (here / "fees.kb").write_text(FEES)
    (here / "cases.csv").write_text("age,mass,fee\n70,1,unknown\n")
    status, output, _ = cli("test", "fees.kb", "--cases", "cases.csv")
    assert status == 1 and "expected fee = unknown, but it is half" in output


def test_a_table_that_expects_nothing_is_an_error(cli, here):
    (here / "fees.kb").write_text(FEES)
    (here / "cases.csv").write_text("age,mass,fees\n1,1,free\n")
    status, _, messages = cli("test", "fees.kb", "--cases", "cases.csv")
    assert status == 2 and "name one after a goal: fee" in messages


def test_junit_holds_passes_failures_and_files_that_do_not_load(cli, here):
    (here / "fees.kb").write_text(FEES + r'test "<a> & \u0001 \uffff" given age = 70 expect fee = free')
    (here / "bad.kb").write_text("goal")
    assert cli("test", "loan", "fees.kb", "bad.kb", "--junit", "out.xml")[0] == 2
    root = ElementTree.parse(here / "out.xml").getroot()
    assert root.attrib == {"tests": "11", "failures": "1", "errors": "1"}
    (case,) = root.findall("testsuite[@name='fees.kb']/testcase")
    assert case.get("name").startswith("<a> & ") and "young is false" in case.find("failure").text
    assert cli("test", "loan", "--junit", "fees.kb")[0] == 2 and (here / "fees.kb").read_text().startswith("input")
