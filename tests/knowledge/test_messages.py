"""Each slip gets a located message with its cause and a likely fix."""

import pytest

import rulewright
from rulewright import KnowledgeError, RulewrightError

DECLARED = """input job: {salaried, none}
input rank: {low < high}
input n: integer 0..9
input x: number
input n_x: number
input none: boolean
input born: date
input body: text
goal ok: boolean
goal g: {a, b, x}
goal count: integer
"""


def test_the_whole_message():
    with pytest.raises(KnowledgeError) as raised:
        rulewright.loads(DECLARED + "rule\n  if [job = salaryed] [rank >= low]\n  then ok", "loan.kb")
    assert str(raised.value) == (
        'loan.kb:13:13: job has no value "salaryed"\n'
        "  if [job = salaryed] [rank >= low]\n"
        "            ^^^^^^^^ did you mean salaried?"
    )


@pytest.mark.parametrize(
    ("line", "marked", "words"),
    [
        ("rule if ok thn g = a", "thn", "did you mean then?"),
        ("rul if ok then g = a", "rul", "did you mean rule?"),
        ("if ok then g = a", "if", "write rule if"),
        ("Rules for loans", "Rules", "expected a new statement"),
        ("rule r: if ok then g = a", ":", "no colon"),
        ("rule high risk if ok then g = a", "risk", "one word"),
        ('rule "r" if ok then g = a', '"r"', "one word"),
        ("rule r overide if ok then g = a", "overide", "did you mean override?"),
        ("rule if job is salaried then ok", "is", "name = value"),
        ("rule if job in {salaried} then ok", "in", "[name = a, b]"),
        ("rule if n = 1, 2 then ok", ",", "[name = a, b]"),
        ("rule if n = 1..2 then ok", "..2", "[name = 1..5]"),
        ("rule if [job = salaried or none] then ok", "salaried or none", "put commas"),
        ('rule if body contains "a" then ok', "contains", "has"),
        ("input y: [a, b]", "[", "braces"),
        ('test "t" given none and n = 1 expect ok', "and", "put a comma"),
        ("rule if n == 1 then ok", "=", "compare with ="),
        ("rule if 1 < n < 5 then ok", "<", "cannot be chained"),
        ("rule if not [n = 1] [x = 2] then ok", "not [n = 1] [x = 2]", "needs parentheses"),
        ("rule if n = 1 or 2 then ok", "2", "[name = 1, 2]"),
        ("rule if [x = 20,000] then ok", "20,000", "one number or two"),
        ("rule if max(x, 20,000) > 1 then ok", "20,000", "one number or two"),
        ("rule if x > 2008-4-6 then ok", "2008-4-6", "a date or a calculation"),
        ("rule if born > 6/4/2008 then ok", "6/4/2008", "like 2026-04-06"),
        ("rule if x > 20,000 then ok", ",", "cannot hold a comma"),
        ("rule if x > 20% then ok", "%", "0.25"),
        ("rule if x > .5 then ok", ".5", "put a 0"),
        ("rule if [x > n + 1] then ok", "+", "holds only values"),
        ("rule if [x > n] then ok", "n", "leave out the brackets"),
        ("rule if none [n = 1] then ok", "[", "side by side"),
        ("rule if none then ok else g = a", "else", "no else"),
        ("title “Loans”", "“", "curly quotes"),
        ('title "Loans', '"', "not closed"),
        ('title "C:\\data"', '"C:\\data"', "backslash"),
        ("input my age: number", "age", "one word"),
        ("input size: {2, 5more}", "5more", "needs quotes"),
        ("input y: int", "int", "did you mean integer?"),
        ("input y: number 9..1", "9..1", "empty"),
        ("input y: {a < b, c}", "{a < b, c}", "partly ordered"),
        ("input y: {aa, Aa}", "Aa", "quote both"),
        ("input JOB: number", "JOB", "declared twice"),
        ("goal y: boolean by fist", "fist", "did you mean first?"),
        ("goal y: boolean by sum", "sum", "only numbers"),
        ("goal y: boolean threshold 0.5", "0.5", "no meaning by first"),
        ('goal y: number unit "a" unit "b"', 'unit "b"', "twice"),
        ("rule if jbo = salaried then ok", "jbo", "did you mean job?"),
        ("rule if x > nx then ok", "nx", "did you mean n_x?"),
        ("rule if job = none then ok", "none", "could be the attribute or a value"),
        ("rule if ok then g = x", "x", "could be the attribute or a value"),
        ("rule if n-x > 0 then ok", "n-x", "a name or a subtraction"),
        ("rule if [job > salaried] then ok", "salaried", "no order"),
        ("rule if [rank = high..low] then ok", "high..low", "empty"),
        ("rule if [n = 12] then ok", "12", "nearest valid value is 9"),
        ("rule if [n = 2.5] then ok", "2.5", "whole number"),
        ("rule if job then ok", "job", "not a condition"),
        ("rule if born > 2026-02-30 then ok", "2026-02-30", "no such day"),
        ("rule if born + 18 > born then ok", "born", "years(from, to)"),
        ("rule if born > x then ok", "born > x", "cannot be compared"),
        ('rule if x has ("a") then ok', "x", "not text"),
        ('rule if body has (("a" and "b") adj "c") then ok', '"a" and "b"', "adj joins only"),
        ("rule if sqr(x) > 1 then ok", "sqr", "did you mean sqrt?"),
        ("rule if abs(x, 1) > 1 then ok", "abs(x, 1)", "write abs(x)"),
        ("rule if ok then n = 1", "n", "is an input"),
        ("rule if ok then g", "g", "needs a value"),
        ("rule if ok then count = x / 2", "x / 2", "use round"),
        ("rule if ok then g = a cf 80", "80", "did you mean 0.8?"),
        ("rule if ok then g = a cf -0.5", "-0.5", "only mycin"),
        ("rule if ok then g = a weight 2", "2", "by vote"),
        ("rule if ok then g = a evidence 5/4", "5", "at most 4"),
        ("let p = q + 1 let q = p", "p", "p -> q -> p"),
        ('test "t" given ok = true expect g = a', "ok", "not an input"),
        ('test "t" expect nobody fired', "nobody fired", "no rule"),
    ],
    ids=lambda part: str(part)[:30],
)
def test_a_slip(line, marked, words):
    with pytest.raises(KnowledgeError) as raised:
        rulewright.loads(DECLARED + line)
    (problem,) = raised.value.problems
    place = problem.place
    assert words in f"{problem.message} {problem.hint}"
    assert place.line == 12
    assert place.excerpt[place.column - 1 :][: place.width] == marked


def test_a_cycle_through_rules_is_shown():
    with pytest.raises(KnowledgeError, match="ok -> g -> ok"):
        rulewright.loads(DECLARED + "rule if [g = a] then ok rule if ok then g = a")


@pytest.mark.parametrize(
    "lines",
    [
        ["rule if then ok", "rule if ok g = a", "input :"],
        ["input y: numbr", "rule if y then g = c", "rule if z then ok"],
    ],
)
def test_mistakes_are_reported_together_and_none_twice(lines):
    with pytest.raises(KnowledgeError) as raised:
        rulewright.loads(DECLARED + "\n".join(lines))
    assert [problem.place.line for problem in raised.value.problems] == [12, 13, 14]


def test_keywords_and_any_script_serve_as_names():
    kb = rulewright.loads("""
        input weight: number  input title: text  input date: {default, rule}  input नौकरी: {हाँ, नहीं}
        input `if`: {"unknown", ">50K", "AA", "Aa"}
        goal `priority`: boolean
        RULE IF Weight > 1 AND title HAS "x" and [DATE = Default] [नौकरी = हाँ] [if = "unknown", "Aa"] THEN priority
    """)
    case = {"weight": 2, "title": "x", "date": "default", "नौकरी": "हाँ"}
    assert [kb.run(case | {"if": v})["priority"].value for v in ("unknown", "Aa", "AA", ">50k", None)] == [
        True,
        True,
        False,
        False,
        None,
    ]


def test_includes_are_read_once_and_only_from_the_same_folder(here):
    (here / "kb").mkdir()
    (here / "secret.kb").write_text("password")
    (here / "kb" / "a.kb").write_text('include "b.kb" include "b.kb" goal g: boolean rule if x then g')
    (here / "kb" / "b.kb").write_text('include "a.kb" input x: boolean')
    assert rulewright.load("kb/a.kb").run({"x": True})["g"].value is True
    (here / "kb" / "b.kb").write_text('include "../secret.kb"')
    with pytest.raises(KnowledgeError, match=r"b\.kb:1:1: only a \.kb file in this folder"):
        rulewright.load("kb/a.kb")
    with pytest.raises(KnowledgeError, match="not in a file"):
        rulewright.loads('include "secret.kb"')


@pytest.mark.parametrize("name", ["loop.kb", "x" * 5000, "x" * 5000 + ".kb", "main.kb"], ids=len)
def test_a_name_that_cannot_be_opened(here, name):
    (here / "loop.kb").symlink_to("loop.kb")
    (here / "main.kb").write_text('include "loop.kb"')
    with pytest.raises(RulewrightError, match=r"cannot be read|no such file"):
        rulewright.load(name)


def test_includes_are_nested_only_so_deep(here):
    for at in range(51):
        (here / f"{at}.kb").write_text(f'include "{at + 1}.kb"')
    (here / "51.kb").write_text("goal g: boolean")
    assert rulewright.load("1.kb").goals == ["g"]
    with pytest.raises(KnowledgeError, match=r"50\.kb:1:1: includes are nested more than 50 deep"):
        rulewright.load("0.kb")


@pytest.mark.parametrize(
    ("line", "most"), [("rule if then", 20), ("rule if z then ok", 50), ("topic a# rule if a# then a#", 50)]
)
def test_only_so_many_mistakes_are_reported(line, most):
    with pytest.raises(KnowledgeError) as raised:
        rulewright.loads(DECLARED + "\n".join(line.replace("#", str(at)) for at in range(60)))
    assert len(raised.value.problems) == most


def test_the_values_that_selectors_cover_have_a_limit(monkeypatch):
    monkeypatch.setattr("rulewright.knowledge.types.MOST_COVERED", 4)
    declared = "input size: {a < b < c < d} goal ok: boolean "
    assert rulewright.loads(declared + "rule if [size > a] then ok " * 9).run({"size": "b"})["ok"].value
    with pytest.raises(KnowledgeError, match="cover more than 4 values"):
        rulewright.loads(declared + " ".join(f"rule if [size > {value}] then ok" for value in "abc"))
