import csv
import json
import os
import subprocess
import sys

import pytest

from rulewright.cli.main import COMMANDS
from tests.conftest import ROOT

LOAN = ROOT / "tests" / "conformance" / "loan.kb"
PUMPS = ROOT / "examples" / "pumps.csv"
STEADY = ["--set=income=50000", "--set=debt=5000", "--set=job=salaried", "--set=history=good"]
ECHO = "input x: symbol goal g: symbol rule copy if true then g = x"


@pytest.mark.parametrize("command", COMMANDS)
def test_help_has_an_example(cli, command):
    status, output, _ = cli(command, "--help")
    assert status == 0
    assert f"rulewright {command}" in output.partition("Example")[2]


def test_run_prints_json(cli):
    _, output, _ = cli("run", LOAN, *STEADY, "--set", "fraud alert=no", "--json")
    assert json.loads(output) == {
        "goals": {"decision": {"value": "approve", "certainty": 0.9, "rules": ["safe"], "needs": []}}
    }
    assert json.loads(cli("run", LOAN, *STEADY, "--json")[1])["goals"]["decision"]["needs"] == ["fraud_alert"]


def test_a_case_from_json_with_a_graded_setting_over_it(cli):
    _, output, _ = cli("run", LOAN, "--case", "-", "--set", "fraud_alert=yes cf 0.6", typed='{"Fraud_Alert": false}')
    assert output.startswith("decision = decline (0.60)")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["run", "laon"], "did you mean loan?"),
        (["run", "absent.kb"], "no such file"),
        (["rnu"], "did you mean run?"),
        (["run", LOAN, "--set", "incom=1"], "did you mean income?"),
        (["run", LOAN, "--set", "income"], "name=value"),
        (["run", LOAN, "--case", "-"], "not JSON"),
        (["run", LOAN, "--cases", PUMPS], "no column for the input income"),
        (["explain", LOAN, "--why-not", "decision = aprove"], "did you mean approve?"),
        (["learn", PUMPS, "--target", "acton"], "did you mean action?"),
        (["learn", PUMPS, "--target", "action", "--with", "id4"], "did you mean id3?"),
        (["learn", PUMPS, "--target", "action", "--with", "id3", "--window", "0"], "window cannot be 0"),
        (["learn", PUMPS, "--target", "action", "-o", "absent/x.kb"], "no folder"),
        (["evaluate", LOAN, PUMPS], "no column holds the right answers"),
    ],
)
def test_bad_input_exits_with_2_and_a_message(cli, arguments, message):
    status, output, errors = cli(*arguments)
    assert (status, output) == (2, "")
    assert message in errors


def test_cases_keep_their_columns_and_cannot_run_as_formulas(cli, here):
    (here / "k.kb").write_text(ECHO)
    (here / "in.csv").write_text("x,g,=sum\n007,old,-5\n=cmd(),,@a\n,z,-2+3\n")
    assert cli("run", "k.kb", "--cases", "in.csv", "-o", "out.csv")[0] == 0
    assert list(csv.reader((here / "out.csv").read_text().splitlines())) == [
        ["x", "g_given", "'=sum", "g", "g_certainty", "g_rules"],
        ["007", "old", "-5", "007", "1", "copy"],
        ["'=cmd()", "", "'@a", "'=cmd()", "1", "copy"],
        ["", "z", "'-2+3", "", "", ""],
    ]


def test_results_replace_only_earlier_results(cli, here):
    (here / "k.kb").write_text(ECHO)
    (here / "in.csv").write_text("x\na\n")
    assert [cli("run", "k.kb", "--cases", "in.csv", "-o", name)[0] for name in ("out.csv", "out.csv", "in.csv")] == [
        0,
        0,
        2,
    ]
    assert (here / "in.csv").read_text() == "x\na\n"


def test_a_row_that_breaks_a_requirement_is_placed(cli, here):
    (here / "k.kb").write_text(ECHO + ' require x <> bad because "No."')
    status, _, errors = cli("run", "k.kb", "--cases", "-", "-o", "out.csv", typed="x\ngood\n\nbad\n")
    assert (status, errors.splitlines()[0], (here / "out.csv").exists()) == (2, "standard input:4: No.", False)


def test_a_failing_test_exits_with_1_and_is_explained(cli, here):
    (here / "k.kb").write_text(LOAN.read_text().replace("<= 0.35", "<= 0.05"))
    status, output, _ = cli("test", "k.kb")
    assert status == 1
    assert "debt_ratio is 0.1, above 0.05" in output
    assert json.loads(cli("test", LOAN, "--json")[1])["passed"] == 7


def test_markup_and_control_characters_stay_text(cli, here):
    (here / "k.kb").write_text(
        'input colour: {red} let r = [colour = red] goal g: symbol rule if r then g = "[bold]\\u001b[2J:smile:"'
    )
    _, output, _ = cli("explain", "k.kb", "--set", "colour=red")
    assert "[colour = red]" in output
    assert "[bold]\\x1b[2J:smile:" in output


def test_learn_then_edit_and_the_edit_is_never_lost(cli, here):
    learn, rules = ["learn", PUMPS, "--target", "action", "--with", "id3", "-o", "p.kb"], here / "p.kb"
    assert "Held-out accuracy" in cli(*learn)[1]
    first = rules.read_text()
    assert cli(*learn)[0] == 0
    status, _, errors = cli(*learn, "--ignore", "noise")
    assert (status, rules.read_text()) == (2, first)
    assert "-input noise" in errors
    assert cli(*learn, "--ignore", "noise", "--yes")[0] == 0

    edit = first.replace('then action = "replace seal"', "then action = lubricate") + "# mine\n"
    rules.write_text(edit)
    assert "stale" in cli("evaluate", "p.kb", PUMPS)[2]
    assert (cli(*learn, "--yes")[0], rules.read_text().endswith("# mine\n")) == (0, True)
    assert cli("run", "p.kb", "--set", "leak=steady")[1].startswith("action = lubricate")


def test_a_value_that_learned_rules_never_saw_is_unknown_and_noted(cli):
    table = PUMPS.read_text().replace("whine", "howl")
    status, _, errors = cli("evaluate", "pumps", "-", typed=table)
    assert status == 0
    assert "howl" in errors
    assert cli("evaluate", "pumps", "-", "--unseen", "error", typed=table)[0] == 2


def test_a_plain_consultation(cli):
    typed = "no\nwhy\nsalaryed\n1\nback\nnone\n?\nchange fraud_alert\nyes\nwhy not decision = refer\n"
    status, output, errors = cli("consult", LOAN, "--plain", typed=typed)
    assert status == 0
    assert "did you mean salaried?" in errors
    for expected in ("so job is asked", "Withdrew job = salaried", "by rule fraud", "refer is the default"):
        assert expected in output


def python(code, **environment):
    return subprocess.run(
        [sys.executable, "-c", code], capture_output=True, check=True, env=os.environ | environment
    ).stdout


def test_running_one_case_imports_nothing_heavy():
    modules = python(
        "import atexit, sys; atexit.register(lambda: print(*sys.modules))\n"
        "from rulewright.cli.main import main; main(['run', 'loan', '--set', 'age=30'])"
    )
    assert b"rulewright.performer.compiled" in modules
    assert not set(modules.decode().split()) & {"numpy", "pydantic", "polars", "textual", "rulewright.learners"}


@pytest.mark.slow
def test_learning_gives_the_same_bytes_whatever_the_hash_seed_locale_or_cores():
    code = f"from rulewright.cli.main import main; main(['learn', {str(PUMPS)!r}, '--target', 'action'])"
    assert python(code, PYTHONHASHSEED="1", LC_ALL="C", POLARS_MAX_THREADS="1") == python(code, PYTHONHASHSEED="2")


def test_a_scripted_consultation_ends_though_answers_are_left_over(cli):
    status, output, errors = cli("consult", LOAN, "--plain", typed="yes\n" * 50)
    assert (status, errors, output.count("> yes")) == (0, "", 2)
