"""Damaged files get located messages, and whatever still loads can be formatted, reviewed, run and explained."""

import random
from contextlib import suppress

import pytest

import rulewright
from rulewright import CaseError, KnowledgeError
from rulewright.errors import Source
from rulewright.language.formatter import format_source
from rulewright.language.nesting import DEEPEST_NESTING
from rulewright.language.parser import lark, parse
from tests.conftest import ROOT

ODD = ["", "unknown", "{a}", "?z", "_", "1e999", "9" * 30, '""', "not", "(", "\0", "\u200b", "`a b`", "0001-01-01"]
DECLARED = "input x: number input b: boolean input t: text relation p(a: integer) fact p(1) goal g: number\n"


def damaged(text, chance, count):
    """With one token replaced: by another of its kind, by any other, or by something odd."""
    tokens = list(lark().parse_interactive(text, start="start").iter_parse())
    for token in chance.sample(tokens, count):
        word = chance.choice(chance.choice([[own for own in tokens if own.type == token.type], tokens, ODD]))
        yield text[: token.start_pos] + word + text[token.end_pos :]


def use(text, case):
    kb = rulewright.loads(text)
    assert parse(Source("", format_source(Source("", text)))) == parse(Source("", text))
    if kb.program.productions:
        assert kb._repr_html_()  # Damaged productions may loop, and it takes seconds to reach the limit on firings.
        return
    assert rulewright.document(kb, check=False)
    with suppress(CaseError):
        result = kb.run(case)
        assert all(str(result.how(goal)) for goal in kb.goals)


@pytest.mark.parametrize("path", sorted(ROOT.glob("tests/conformance/*.kb")), ids=lambda path: path.name)
def test_a_damaged_file_works_or_gets_located_messages(path):
    refused = []
    for text in damaged(path.read_text(encoding="utf-8"), random.Random(0), 40):
        try:
            use(text, {})
        except KnowledgeError as error:
            refused += error.problems
    assert refused
    assert all(problem.place.line for problem in refused)


@pytest.mark.parametrize(
    "nested",
    [
        lambda n: "rule if " + "not " * n + "b then g = 1",
        lambda n: "rule if " + "b and (" * n + "b" + ")" * n + " then g = 1",
        lambda n: "rule if b then g = " + "(" * n + "x" + " + 1)" * n,
        lambda n: "rule if b then g = " + "if [x > 1] then 1 else " * n + "x",
        lambda n: "rule if b then g = " + "-" * n + "x",
        lambda n: "rule if t has " + '("a" with ' * n + '"b"' + ")" * n + " then g = 1",
        lambda n: "input v: {" + "".join(f"v{at} {{" for at in range(n)) + "leaf" + "}" * (n + 1),
        lambda n: "learned g by a (k: " + "f(" * n + "1" + ")" * n + ') from "x"',
    ],
)
def test_nesting_works_up_to_the_limit_and_is_refused_beyond(nested):
    use(DECLARED + nested(DEEPEST_NESTING), {"x": 1, "b": True, "t": "a b"})
    for depth in (DEEPEST_NESTING + 1, 2000):
        with pytest.raises(KnowledgeError, match=r"<text>:2:\d+: this is nested more than 100 deep"):
            rulewright.loads(DECLARED + nested(depth))
