"""`rulewright export`, and what it does with whole knowledge bases."""

import os
import shutil
import subprocess
import sys

import pytest

import rulewright
from rulewright.errors import ExportError
from rulewright.export.targets import COMMENT_MARKS, export
from rulewright.files import bundled
from tests.conftest import ROOT
from tests.learners.test_rule_learners import planted
from tests.support.exports import trial
from tests.test_docs import blocks

BUNDLED = sorted(path.stem for path in bundled("knowledge_bases").glob("*.kb"))


def is_beyond_export(kb):
    return kb.program.has_memory or kb.program.searches


def test_bundled_knowledge_bases_agree_on_the_cases_of_their_own_tests(check):
    def case(program, example):
        return {program.attributes[claim.attribute].name: claim.value for claim in example.givens}

    kbs = [kb for kb in map(rulewright.load, BUNDLED) if not is_beyond_export(kb)]
    assert len(kbs) >= 3
    check(*((kb, [case(kb.program, example) for example in kb.program.tests]) for kb in kbs))


def test_the_others_are_refused_by_the_names_of_their_rules():
    for kb in filter(is_beyond_export, map(rulewright.load, BUNDLED)):
        with pytest.raises(ExportError, match=r"\.kb:\d+:\d+: rule \S+ cannot be exported to Fortran: it "):
            export(kb.program, "fortran")


@pytest.fixture(scope="module")
def learned():
    names = ["aq", "auto", "beagle", "id3"]
    return [rulewright.learn(planted(0, 80), "label", name, folds=0) for name in names]


def test_what_each_learner_writes(check, learned):
    check(*((kb, [{name: row[name] for name in kb.inputs} for row in planted(1, 20)]) for kb in learned))


@pytest.mark.parametrize("to", COMMENT_MARKS)
def test_every_rule_in_the_way_is_named_and_no_other(to):
    def double(number: float) -> float:
        return number * 2

    text = """input body: text  input n: number  goal a: boolean
        relation r(x: symbol)  relation q(x: symbol)
        rule plain if n > 1 then a
        rule words if body has "refund" then a
        rule facts if r(_) then a
        rule hosted if double(n) > 1 then a
        rule derives if r(?x) then q(?x)
        rule acts when r(?x) do say "seen"
        let total = count(r(_))
    """
    with pytest.raises(ExportError) as refused:
        export(rulewright.loads(text, functions={"double": double}).program, to)
    named = [problem.message.partition(" cannot")[0] for problem in refused.value.problems[:-1]]
    assert named == ["rule words", "rule facts", "rule hosted", "rule derives", "rule acts", "let total"]


def test_only_an_untouched_export_is_replaced_unasked(cli, here):
    file = here / "loan.py"
    assert cli("export", "pumps", "--to", "python", "-o", file)[0] == 0
    assert cli("export", "loan", "--to", "python", "-o", file)[0] == 0
    assert file.read_text(encoding="utf-8") == cli("export", "loan", "--to", "python")[1]
    edited = file.read_text(encoding="utf-8") + "# mine\n"
    file.write_text(edited, encoding="utf-8")
    status, _, said = cli("export", "loan", "--to", "python", "-o", file)
    assert (status, file.read_text(encoding="utf-8")) == (2, edited)
    assert "--yes" in said
    assert cli("export", "loan", "--to", "python", "-o", file, "--yes")[0] == 0
    assert "# mine" not in file.read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["support", "--to", "sql"], "it searches text with has"),
        (["loan", "--to", "python", "--dialect", "sqlite"], "dialect goes only with sql"),
        (["loan", "--to", "pascal"], "a Pascal unit cannot be called end"),
        (["loan", "--to", "sql", "--columns", "age, age"], "listed twice"),
        (["loan", "--to", "sql", "--columns", "fraud alrt"], 'is it "fraud alrt"?'),
    ],
)
def test_a_refusal_writes_nothing(cli, here, arguments, message):
    status, printed, said = cli("export", *arguments, "-o", "end")
    assert (status, printed, (here / "end").exists()) == (2, "", False)
    assert message in said


def test_the_same_rules_give_the_same_bytes():
    script = (
        "from tests.support.exports import export, trial\n"
        "for to in 'python', 'sql', 'fortran', 'pascal': print(export(trial(7)[0].program, to).partition('\\n')[0])"
    )
    environment = os.environ | {"PYTHONHASHSEED": "1", "PYTHONPATH": os.pathsep.join(sys.path)}
    ran = subprocess.run([sys.executable, "-c", script], env=environment, capture_output=True, text=True, check=True)
    assert ran.stdout.splitlines() == [export(trial(7)[0].program, to).partition("\n")[0] for to in COMMENT_MARKS]


@pytest.mark.outside
@pytest.mark.parametrize(
    ("to", "ending", "compiler"),
    [("fortran", "f90", ["gfortran", "loan.f90", "main.f90", "-o", "main"]), ("pascal", "pas", ["fpc", "main.pas"])],
)
def test_the_programs_in_the_manual(cli, here, to, ending, compiler):
    if shutil.which(compiler[0]) is None:
        pytest.skip(f"{compiler[0]} is not installed")
    assert cli("export", "loan", "--to", to, "-o", f"loan.{ending}")[0] == 0
    (here / f"main.{ending}").write_text(*blocks(ROOT / "docs" / "exporting.md", to))
    subprocess.run(compiler, check=True, capture_output=True)
    assert subprocess.run([here / "main"], capture_output=True, text=True).stdout == "decline by minor\n"
