"""Formatting changes neither the tree nor the comments, and a second time it changes nothing."""

import random
import re
from textwrap import dedent

import pytest
from hypothesis import given, settings

import rulewright
from rulewright.errors import KnowledgeError, Source
from rulewright.language.formatter import LONGEST_LINE, format_source
from rulewright.language.parser import lark, parse
from rulewright.language.printer import render_file
from tests.conftest import ROOT
from tests.language.test_printer import several, statements
from tests.support import programs, relational_programs

SHIPPED = sorted([*ROOT.glob("knowledge_bases/*.kb"), *ROOT.glob("examples/**/*.kb")])
TABLE = re.search(r"```kb\n(.*?)```", (ROOT / "docs/decision-tables.md").read_text(encoding="utf-8"), re.DOTALL)[1]


def formatted(text):
    return format_source(Source("x.kb", text))


def tokens(text):
    return list(lark().parse_interactive(text, start="start").iter_parse())


def scrambled(text, seed):
    """The same tokens, with numbered comments, blank lines and line breaks between some."""
    rng = random.Random(seed)
    share, pieces = rng.choice([0, 0.02, 0.1, 0.6]), []
    for at, token in enumerate(tokens(text)):
        noise = ["\n", "\n\n\n", " \t ", f" # c{at}a\n", f'\n # c{at}a "x\n', f" #c{at}a \n\n#c{at}b # [\n\n"]
        pieces += [rng.choice(noise) if rng.random() < share else " ", token]
    return "".join(pieces) + rng.choice(["", " # c99999a", "\n\n  # c99999a\n\n"])


def comment_places(text):
    """Each comment, and the number of tokens before it. A comma or a < may go back past a comment."""
    starts = [token.start_pos for token in tokens(text) if token not in (",", "<")]
    return [(m[0].strip(), sum(at < m.start() for at in starts)) for m in re.finditer(r"# ?c\d+[ab].*", text)]


def assert_faithful(text):
    once = formatted(text)
    assert parse(Source("", once)) == parse(Source("", text))
    assert comment_places(once) == comment_places(text)
    assert formatted(once) == once
    assert not re.search(r"[ \t]\n|\n\n\n|\A\n", re.sub(r'"(?:[^"\\\n]|\\.)*"', '""', once))


@pytest.mark.parametrize(
    "make",
    [
        lambda seed: programs.Generated(seed).text,
        lambda seed: relational_programs.Generated(seed, productions=bool(seed % 2)).text,
        lambda seed: TABLE,
    ],
    ids=["attributes", "relations", "table"],
)
def test_random_programs_with_comments_anywhere(make):
    for seed in range(15):
        assert_faithful(scrambled(make(seed), seed))


@settings(max_examples=20)
@given(several(statements))
def test_every_kind_of_statement(trees):
    text = render_file(trees)
    assert_faithful(scrambled(text, len(text)))


@pytest.mark.parametrize("path", SHIPPED, ids=lambda path: path.name)
def test_shipped_files_are_formatted_and_can_be_restored_from_one_line(path):
    text = path.read_text(encoding="utf-8")
    assert formatted(text) == text
    flat = " ".join(tokens(text))
    assert_faithful(flat)
    assert max(map(len, formatted(flat).split("\n"))) <= LONGEST_LINE


def test_learned_marks_stay_valid():
    text = formatted(scrambled(rulewright.load("pumps").text, 5))
    assert "# c" in text
    assert not rulewright.loads(text).is_stale


LAYOUTS = {
    "spaces and keywords": (
        "INPUT  x:number -5 .. 5.0   RULE r IF[x>=- 1.50][ y=a  b ,1 ..< 2] AND ! z "
        "THEN w=-x*( 007+1e3 ) evidence 3 / 4",
        """
        input x: number -5..5.0
        rule r if [x >= -1.50] [y = a b, 1..<2] and !z then w = -x * (007 + 1e3) evidence 3/4
        """,
    ),
    "paragraphs": ("\n\n # a\nlet a = 1\n\n\n\nlet b = 2\nlet c = 3", "# a\nlet a = 1\n\nlet b = 2\nlet c = 3\n"),
    "a broken rule": (
        'rule r if a\nand b then\nc because "d"',
        """
        rule r
          if a
             and b
          then c
          because "d"
        """,
    ),
    "a conditional is no clause": (
        "rule\nif if a then b else c then d = if e then 1\nelse 2",
        """
        rule
          if if a then b else c
          then d = if e then 1
               else 2
        """,
    ),
    "comments on values": (
        "input x: {\nlow # little\n, high, # much\n\n# rare\nextreme}",
        """
        input x: {
            low,   # little
            high,  # much

            # rare
            extreme
          }
        """,
    ),
    "a tree": (
        "input x: {home {house, flat},\nboat, car, land {field, wood {oak,\nash {tall}}}}",
        """
        input x: {
            home {house, flat},
            boat, car,
            land {
              field,
              wood {
                oak,
                ash {tall}
              }
            }
          }
        """,
    ),
    "a table": (
        "table t [a|名前] then x,y [1..5|_] then min(1,2),3 # one\n\n"
        '# two\n[_|>=2] then 1 cf 0.5,_ because "b"\n #[_|_]',
        """
        table t
          [a    | 名前] then x,         y
          [1..5 | _   ] then min(1, 2), 3  # one

          # two
          [_    | >= 2] then 1 cf 0.5,  _ because "b"
          #[_|_]
        """,
    ),
    "synonyms": (
        'input x: {a ALSO "b"|c,\nd, e, f also g {h}} phrase "?x" MEANS "?x"',
        """
        input x: {
            a also "b" | c,
            d, e,
            f also g {h}
          }
        phrase "?x" means "?x"
        """,
    ),
    "nothing": (" \n\n", ""),
}


@pytest.mark.parametrize(("written", "wanted"), LAYOUTS.values(), ids=LAYOUTS)
def test_layout(written, wanted):
    assert formatted(written) == dedent(wanted).lstrip("\n")


def test_a_long_rule_breaks_at_its_loosest_joints():
    both = "[the first attribute = one] and [the second attribute = two]"
    assert formatted(f"rule r if {both} or {both} then x") == f"rule r\n  if {both}\n     or {both}\n  then x\n"


def test_a_doubtful_hyphen_is_not_settled():
    text = "input a: number input b: number input a_b: number let c = a-b"
    with pytest.raises(KnowledgeError, match="could be a name or a subtraction"):
        rulewright.loads(formatted(text))


def test_syntax_errors_are_reported_together():
    with pytest.raises(KnowledgeError) as raised:
        formatted("input a boolean\nrule if [a = 1,000] then b\n")
    assert [problem.place.line for problem in raised.value.problems] == [1, 2]
