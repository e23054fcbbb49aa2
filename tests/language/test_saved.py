"""Files that were written for an earlier version of the language. They are never edited."""

import pytest

import rulewright
from rulewright.errors import Source
from rulewright.language.parser import lark, parse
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
        parse(Source(path.name, path.read_text(encoding="utf-8")), tokens)
    assert {terminal.name for terminal in lark().terminals} - {token.type for token in tokens} == {"BLANK"}
