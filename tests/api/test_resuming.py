import datetime
import json

import pytest

import rulewright
from rulewright import CaseError, FileError
from rulewright.api.resuming import resume
from rulewright.display.report import as_html, as_markdown
from tests.conftest import ROOT

SAVED = ROOT / "tests" / "api" / "saved"
RULES = """
input day: date input tags: many {a, b} input size: number input note: text input sure: boolean
goal g: {x, y} default y
rule if [day > 2026-01-01] [tags = a] [size > 1] and note has ("late") and sure then g = x
"""
ANSWERS = {"day": datetime.date(2026, 2, 1), "tags": ["a"], "size": (2.5, 0.5), "note": "late | <b>", "sure": True}


def test_a_file_of_the_first_version_still_resumes():
    consultation = resume(SAVED / "consultation-version-1.json")
    assert consultation.answers == {"wilting": (True, 0.8), "soil": ("soggy", 1), "bought": (None, 1)}
    assert (consultation.next_question().name, consultation.order, consultation.notes) == ("smell", "quickest", [])


def test_every_kind_of_answer_comes_back_wherever_the_files_are_moved(here):
    (here / "old").mkdir()
    (here / "old" / "r.kb").write_text(RULES)
    consultation = rulewright.load("old/r.kb").consult(ANSWERS)
    consultation.save("old/c.json")
    (here / "old").rename("new")
    again = resume("new/c.json")
    assert (again.answers, again.result["g"].value, again.notes) == (consultation.answers, "x", [])


def test_changed_rules_are_told_of_and_no_answer_is_lost(here):
    rulewright.loads(RULES).consult(ANSWERS).save("c.json")
    again = resume("c.json", rulewright.loads(RULES.replace("size: number", "size: number 0..2")))
    assert ["have changed" in again.notes[0], *again.notes[1:]] == [
        True,
        "The answer size = 2.5 was set aside: size must be a number, at least 0 and at most 2, not 2.5.",
        "g was x, and is now open.",
    ]
    again.save("c.json")
    assert resume("c.json", rulewright.loads(RULES)).result["g"].value == "x"
    with pytest.raises(FileError, match="knowledge base cannot be found"):
        resume("c.json")


def test_parts_and_given_facts_come_back(here):
    kb = rulewright.loads("""
        relation part(n: integer) relation rate(on: date) goal g: boolean fact rate(2020-01-01)
        rule if part(?n) and ?n > 1 and rate(2026-01-01) then g
    """)
    consultation = kb.consult({"rate": [["2026-01-01"]], "part": [[1], [2]]})
    consultation.save("c.json")
    assert resume("c.json", kb).case == consultation.case
    assert rulewright.loads(kb.text + consultation.as_test("t")).test()[0].passed


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"version": 2, "more": 1}, "later version"),
        ({"format": "rulewright memory"}, "not a saved consultation"),
        ({"answers": {}}, "not a saved consultation"),
        ({"knowledge_base": {"file": "c.json", "version": ""}}, "cannot be found"),
    ],
)
def test_a_bad_file_is_explained(here, change, message):
    (here / "c.json").write_text(json.dumps(json.loads((SAVED / "consultation-version-1.json").read_text()) | change))
    with pytest.raises(FileError, match=message):
        resume("c.json")


def test_a_finished_consultation_becomes_a_test_that_can_fail():
    test = rulewright.loads(RULES).consult(ANSWERS).as_test('a "title"')
    outcomes = [rulewright.loads(rules + test).test()[0].passed for rules in (RULES, RULES.replace("> 1", "> 3"))]
    assert outcomes == [True, False]
    with pytest.raises(CaseError, match="finished"):
        rulewright.loads(RULES).consult().as_test("t")


def test_reports_name_the_version_and_keep_text_as_text():
    from markdown_it import MarkdownIt

    consultation = rulewright.loads('title "*[a](b)* <i>"' + RULES).consult(ANSWERS)
    for html in (as_html(consultation), MarkdownIt().enable("table").render(as_markdown(consultation))):
        for words in (
            consultation.program.version,
            "<h1>*[a](b)* &lt;i&gt;</h1>",
            "<td>late | &lt;b&gt;</td>",
            "g = x",
        ):
            assert words in html


def test_the_command_line_saves_resumes_and_reports(cli, here):
    assert cli("consult", "loan", "--save", "c.json", typed="no\n30\n")[0] == 0
    status, _, message = cli("consult", "loan", "--save", "c.json")
    assert (status, "already exists" in message) == (2, True)
    typed = "change fraud_alert\nyes\nsave c.json\nreport c.json\ntest refused\n"
    status, output, message = cli("consult", "--resume", "c.json", "--report", "r.md", typed=typed)
    assert (status, "c.json: already exists" in message) == (0, True)
    assert "What kind of work?" in output and "expect decision = decline" in output
    assert resume("c.json").result["decision"].value == "decline"
    assert "| decision | decline | 1.00 | by fraud" in (here / "r.md").read_text()
