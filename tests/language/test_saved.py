"""Files that were written for an earlier version of the language. They are never edited."""

import pytest

import rulewright
from rulewright.language.parser import lark
from tests.conftest import ROOT

SAVED = ROOT / "tests" / "language" / "saved"


@pytest.mark.parametrize(("name", "tests"), [("version-1.kb", 5)])
def test_it_opens_and_gives_its_answers(name, tests):
    kb = rulewright.load(SAVED / name)
    assert [[str(failure.problem) for failure in report.failures] for report in kb.test()] == [[]] * tests
    assert not kb.is_stale


def test_together_they_use_every_word_and_sign_of_the_grammar():
    tokens = []
    for path in SAVED.glob("*.kb"):
        tokens += lark().parse_interactive(path.read_text(encoding="utf-8"), start="start").iter_parse()
    assert {terminal.name for terminal in lark().terminals} - {token.type for token in tokens} == {"BLANK"}
