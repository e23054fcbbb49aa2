"""Printing a tree and parsing the text gives the same tree."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rulewright.errors import Source
from rulewright.language import syntax as s
from rulewright.language.parser import lark, parse, parse_expression
from rulewright.language.printer import render, render_file
from rulewright.language.spelling import is_bare, is_label
from tests.conftest import ROOT

KEYWORDS = sorted(terminal.name.strip("_").lower() for terminal in lark().terminals)


def several(strategy, fewest=1):
    return st.lists(strategy, min_size=fewest, max_size=3).map(tuple)


def maybe(strategy):
    return st.none() | strategy


def built(cls, *arguments):
    return st.tuples(*arguments).map(lambda values: cls(*values))


words = st.sampled_from([*KEYWORDS, "x", "Größe", "नौकरी", "名前", "a b", "a-b", "5more", "e1", "_", "_x"]) | st.text(
    min_size=1, max_size=4
)
names = words.map(lambda word: s.Name(word, not is_bare(word)))
labels = words.map(lambda word: s.Name(word, not is_label(word)))
prose = st.text(max_size=6)
texts = prose.map(s.Text)
counts = st.integers(0, 99).map(lambda number: s.Number(str(number)))
numbers = st.sampled_from(["0", "-3", "2.50", "1e-15", "-0.4", "1000"]).map(s.Number)
dates = st.dates().map(lambda date: s.Date(date.isoformat()))
constants = st.booleans().map(s.Truth) | st.just(s.Unknown())
values = names | texts | numbers | dates
sets = several(values, 0).map(s.Values)
literals = values | constants | sets
variables = words.filter(is_bare).map(s.Variable)


def ranges(ends):
    return built(s.Range, maybe(ends), ends, st.booleans()) | built(s.Range, ends, st.none())


ends = labels | texts | numbers | dates
operators = st.sampled_from(["=", "<>", "<", "<=", ">", ">="])
selectors = built(s.Selector, labels | variables, operators, several(ends | constants | ranges(ends)))


def logic(inner):
    return several(inner, 2).map(s.And) | several(inner, 2).map(s.Or) | inner.map(s.Not)


searches = st.recursive(
    texts,
    lambda inner: logic(inner) | built(s.Proximity, st.sampled_from(["adj", "with", "same"]), several(inner, 2)),
    max_leaves=5,
)


def calls(inner):
    return built(s.Call, names, several(inner | built(s.Named, names, inner) | built(s.Over, inner, inner)))


def compounds(inner):
    def arithmetic(signs):
        return several(inner, 2).flatmap(
            lambda parts: st.tuples(*[st.sampled_from(signs)] * (len(parts) - 1)).map(
                lambda own: s.Arithmetic(parts, own)
            )
        )

    return st.one_of(
        logic(inner), arithmetic("+-"), arithmetic("*/"), calls(inner),
        built(s.Comparison, inner, operators, inner),
        built(s.Conditional, inner, inner, inner),
        built(s.Handle, variables, calls(inner)),
        inner.filter(lambda node: not isinstance(node, s.Number)).map(s.Negative),
    )  # fmt: skip


atoms = literals | variables | st.just(s.Wildcard()) | selectors | several(selectors, 2).map(s.Complex)
expressions = st.recursive(atoms | built(s.Has, names | variables, searches), compounds, max_leaves=6)
patterns = calls(literals | variables)
named = built(s.Named, names, literals)
leaves = built(s.Choice, values, st.just(()), several(values, 0))
trees = st.recursive(leaves, lambda inner: built(s.Choice, values, several(inner), several(values, 0)), max_leaves=4)
types = st.one_of(
    built(s.PlainType, names.filter(lambda name: name.text.lower() != "many"), maybe(ranges(numbers))),
    built(s.ChoiceType, several(trees), st.just(False), st.booleans()),
    built(s.ChoiceType, several(leaves, 2), st.just(True), st.booleans()),
)
conclusions = built(s.Conclusion, names, maybe(expressions), maybe(numbers), maybe(expressions)) | patterns.map(
    s.Conclusion
)
actions = st.one_of(
    built(s.Action, st.sampled_from(["assert", "retract"]), patterns),
    built(s.Action, st.just("retract"), variables),
    built(s.Action, st.just("modify"), variables, several(named)),
    built(s.Action, st.just("set"), st.none(), st.tuples(built(s.Named, names, expressions))),
    built(s.Action, st.just("say"), expressions),
    st.just(s.Action("halt")),
)
claims = built(s.Claim, names, literals, maybe(numbers))
expectations = (
    claims | patterns | patterns.map(s.Not) | built(s.Needs, names, sets) | built(s.Fired, names, st.booleans())
)
cell_items = (ends | constants | ranges(ends)).filter(lambda item: s.Name("_") not in s.walk(item))
cells = st.just(s.Wildcard()) | built(s.Cell, operators, several(cell_items))
outcomes = built(s.Outcome, expressions.filter(lambda node: node != s.Wildcard()), maybe(numbers), maybe(expressions))


@st.composite
def decision_tables(draw):
    headings, subjects = draw(several(labels)), draw(several(names))
    shape = st.tuples(*[cells] * len(headings)), st.tuples(*[outcomes] * len(subjects))
    rows = several(built(s.Row, *shape, maybe(built(s.Evidence, counts, counts)), maybe(prose)))
    return s.Table(draw(names), headings, subjects, draw(rows), draw(st.booleans()))


statements = st.one_of(
    decision_tables(),
    prose.map(s.Title),
    prose.map(s.Include),
    built(s.Input, names, types, maybe(prose), maybe(expressions), maybe(prose), maybe(prose)),
    built(
        s.Concluded,
        names,
        types,
        st.booleans(),
        maybe(names),
        st.booleans(),
        maybe(numbers),
        maybe(built(s.Default, literals, maybe(numbers))),
        maybe(prose),
        maybe(prose),
    ),
    several(names).map(s.Topic),
    built(s.Let, names, expressions),
    built(s.Phrase, prose, prose),
    built(s.Require, expressions, maybe(prose)),
    built(s.Relation, names, several(built(s.Field, names, types, maybe(prose), maybe(prose))), maybe(prose)),
    patterns.map(s.Fact),
    built(
        s.Rule,
        maybe(names),
        expressions,
        several(conclusions),
        st.booleans(),
        maybe(built(s.Evidence, counts, counts)),
        maybe(prose),
    ),
    built(s.Production, maybe(names), expressions, several(actions), maybe(numbers), maybe(prose)),
    built(s.Test, prose, several(claims | patterns, 0), several(expectations, 0)),
    built(s.Origin, names, names, several(named, 0), prose, several(named, 0), several(st.just("ab12"), 0)),
)


@given(expressions)
def test_expressions(tree):
    assert parse_expression(Source("", render(tree))) == tree


@given(several(statements))
def test_statements(trees):
    assert parse(Source("", render_file(trees))) == trees


@pytest.mark.parametrize(
    "path", sorted([*ROOT.glob("knowledge_bases/*.kb"), *ROOT.glob("tests/conformance/*.kb")]), ids=lambda p: p.name
)
def test_real_files(path):
    trees = parse(Source("", path.read_text(encoding="utf-8")))
    assert parse(Source("", render_file(trees))) == trees


@pytest.mark.parametrize(
    ("written", "grouped"),
    [
        ("a or b and not c", "a or (b and (not c))"),
        ("! a > 1 + 2 * 3 | b & c", "(not (a > (1 + (2 * 3)))) or (b and c)"),
        ("[a = 1] [b = 2] or [c = 3]", "([a = 1] [b = 2]) or [c = 3]"),
        ("not [a = 1] and [b = 2]", "(not [a = 1]) and [b = 2]"),
        ("[a = 1] + [b = 2] >= 2", "([a = 1] + [b = 2]) >= 2"),
        ('t has ("a" or "b" adj "c" with "d" same "e")', 't has ("a" or ((("b" adj "c") with "d") same "e"))'),
        ("[stem\n cankers != x] AND android", "[stem cankers <> x] and android"),
    ],
)
def test_precedence(written, grouped):
    assert parse_expression(Source("", written)) == parse_expression(Source("", grouped))


@pytest.mark.parametrize("text", ["let x = a and (b or (c) # )\n )", "rule if a then b = 2 * (c + 1)", "let x = (a)"])
def test_a_statement_spans_its_closing_parentheses(text):
    assert parse(Source("", text + " # (no)\nlet y = 1"))[0].span == (0, len(text))
