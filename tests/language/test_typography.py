"""Rules that have been through a word processor, a web page or Notepad."""

import unicodedata

import pytest

import rulewright
from rulewright import KnowledgeError

CLEAN = """\
# “Kept” – as it is…
input job: {self_employed, "café – bar"} ask "Which “job”?"
input âge: number -5..120
goal fee: number
rule if [job = self-employed] and âge >= 18 then fee = âge * 2 - 1 because "it’s # 1"
"""
CASE = {"job": "self employed", "âge": 20}


def refusal(text):
    with pytest.raises(KnowledgeError) as raised:
        rulewright.loads(text)
    problem = raised.value.problems[0]
    return problem.place.line, f"{problem.message}; {problem.hint}"


@pytest.mark.parametrize(
    "data",
    [
        CLEAN.encode("utf-8-sig"),
        CLEAN.replace("\n", "\r\n").encode("utf-16"),
        CLEAN.replace("\n", "\r").encode("cp1252"),
        unicodedata.normalize("NFD", CLEAN).encode(),
        CLEAN.replace(" = ", "\u00a0=\t").replace("rule ", "rule\u202f").encode(),
    ],
    ids=["mark", "notepad", "cp1252", "decomposed", "spaces"],
)
def test_it_is_read_included_and_formatted_as_the_clean_file(cli, here, data):
    (here / "a.kb").write_bytes(data)
    (here / "main.kb").write_text('include "a.kb"')
    assert [rulewright.load(name).run(CASE)["fee"].value for name in ("a.kb", "main.kb")] == [39, 39]
    assert cli("fmt", "a.kb")[0] == 0
    assert rulewright.load("a.kb").text == CLEAN


@pytest.mark.parametrize(
    ("plain", "pasted", "cause"),
    [
        ('"it’s # 1"', "“it’s # 1”", "curly quotes"),
        ('"it’s # 1"', "„it’s # 1“", "curly quotes"),
        ('# 1"', "# 1”", "curly quote"),
        ("2 - 1", "2 – 1", "en dash"),
        ("-5", "−5", "minus sign"),
        ("5..120", "5…120", "ellipsis"),
        (">=", "≥", "greater-than or equal"),
        ("* 2", "× 2", "multiplication sign"),
        ("self-employed", "self\u2011employed", "non-breaking hyphen"),
        ("fee:", "fee：", "fullwidth colon"),
        ("rule if", "rule \u200bif", "invisible zero width space"),
        ("because", "be\u00adcause", "invisible soft hyphen"),
        ("…\ninput", "…\u2028input", "line break stands in this comment"),
        ("…\ninput", "…\x0binput", "line break stands in this comment"),
    ],
)
def test_a_sign_is_named_and_fmt_mends_it(cli, here, plain, pasted, cause):
    text = CLEAN.replace(plain, pasted)
    line, words = refusal(text)
    assert (line, cause in words, "rulewright fmt" in words) == (
        CLEAN[: CLEAN.index(plain)].count("\n") + 1,
        True,
        True,
    )
    (here / "a.kb").write_bytes(text.encode("utf-16"))
    assert cli("fmt", "a.kb")[0] == 0
    assert (here / "a.kb").read_bytes() == CLEAN.encode("utf-16")


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("rule if âge = 18–25 then fee = 1", "a range or a minus sign"),
        ("rule if [âge = 18-25] then fee = 1", "a dash does not make a range"),
        ("rule if [âge = 18...25] then fee = 1", "two dots"),
        ("title “a “b” c”", "curly quotes"),
        ("title ‘a’", "straight double quotes"),
        (r'title "C:\"', "for a backslash"),
        ("rule if âge &gt; 5 then fee = 1", "web page"),
        ("rule if true then fee = 20\u202f000", "cannot hold a space"),
        ("rule if true then fee = €5", "currency"),
        ("rule if true then fee = âge.", "full stop"),
        ("input size: {s, m,}", "last comma"),
        ("• rule if true then fee = 1", "bullet"),
        ("```", "Markdown"),
        ('rule if [job = "self employed\u200b"] then fee = 1', "invisible character, U+200B"),
    ],
)
def test_what_could_be_misread_is_named_and_left_alone(cli, here, line, cause):
    found, words = refusal(f"{CLEAN}{line}\n")
    assert (found, cause in words) == (6, True)
    (here / "a.kb").write_text(f"{CLEAN}{line}\n", encoding="utf-8")
    cli("fmt", "a.kb")
    assert (here / "a.kb").read_text(encoding="utf-8") == f"{CLEAN}{line}\n"


def test_a_comment_never_hides_the_lines_after_it():
    assert "carriage return" in refusal(CLEAN.replace("\n", "\r"))[1]
    assert rulewright.loads(CLEAN.replace("\n", "\r\n")).run(CASE)["fee"].value == 39


def test_rich_text_is_named():
    assert "save it as plain text" in refusal(r"{\rtf1\ansi goal g: boolean}")[1]


@pytest.mark.parametrize("ending", ["\u2028\n", "\r\r\n", "\x0b # and more\n"])
def test_a_line_break_in_a_comment_is_harmless_if_it_hides_nothing(ending):
    assert rulewright.loads(f"goal g: boolean # a note{ending}rule if true then g # the end\r").run({})["g"].value
