import random

import pytest
from pygments import token

from rulewright.authoring.services.document import Document
from rulewright.authoring.services.highlighting import highlight
from rulewright.authoring.services.outline import outline
from rulewright.authoring.services.scanning import COMMENT, STRAY, grammar
from rulewright.display.lexer import RulewrightLexer
from rulewright.errors import Source
from rulewright.language.parser import lark, parse
from tests.support.editing import SAMPLES, at_cursor


def roles(text):
    project, document, _ = at_cursor(text)
    return {
        row[start:end]: role.value
        for line, row in zip(document.lines, document.rows, strict=True)
        for start, end, role in highlight(line, row, project.declarations.is_attribute)
    }


@pytest.mark.parametrize("path", SAMPLES, ids=lambda path: path.stem)
def test_tokens_and_statements_are_those_of_the_parser(path):
    document = Document(Source("", path.read_text(encoding="utf-8")))
    ours = [
        (own.terminal, document.offset((row, own.start)), document.offset((row, own.end)))
        for row, line in enumerate(document.lines)
        for own in line.tokens
        if own.terminal != COMMENT
    ]
    theirs = lark().parse_interactive(document.text, start="start").iter_parse()
    assert ours == [(own.type, own.start_pos, own.end_pos) for own in theirs]
    assert tuple(map(document.tree, document.passages)) == parse(document.source)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("input weight: number", {"input": "keyword", "weight": "declaration", "number": "type"}),
        ("relation book(id: symbol,\n  title: text)", {"book": "relation", "title": "field", "text": "type"}),
        ("rule r if a and\ntitle has \"x\" then b", {"r": "rule", "title": "attribute", "has": "keyword"}),
        ("rule if [credit history = very good] then b", {"credit history": "attribute", "very good": "value"}),
        ("rule if [credit\n  history = good] then b", {"credit": "attribute", "history": "attribute", "good": "value"}),
        ("input y: date\nrule if x = y then z = low", {"y": "attribute", "low": "value", "z": "attribute"}),
        ("table t [a | b] then c\n[x | _] then y", {"b": "attribute", "c": "attribute", "x": "value", "y": "value"}),
        ('test "a # b" expect r fired # c', {'"a # b"': "text", "r": "rule", "# c": "comment"}),
        ('test "t" expect g needs {n}', {"n": "attribute"}),
        ("goal g: {a also b} by vote default c", {"a": "value", "b": "value", "vote": "type", "c": "value"}),
        # Text that does not parse.
        ("rule if [job = ] and x then y cf 1", {"and": "keyword", "then": "keyword", "cf": "keyword"}),
        ("rule if [job = sal\ninput age: integer", {"sal": "value", "input": "keyword", "age": "declaration"}),
        ("table t [a | b] then c\n[1 | \n[x | y] then z", {"x": "value", "y": "value", "then": "keyword"}),
        ("rule if a and\nrule second if b then c", {"second": "rule", "then": "keyword"}),
        ('input a: boolean ask "Is it\ngoal b: number ;', {'"Is it': "text", "goal": "keyword", ";": "stray"}),
    ],
)  # fmt: skip
def test_a_word_is_told_by_its_place(text, expected):
    assert {word: roles(text).get(word) for word in expected} == expected


def test_any_damage_leaves_whole_statements_and_the_same_lines_as_a_fresh_start():
    chance, rules = random.Random(1), grammar()
    for path in SAMPLES:
        document = Document(Source("", path.read_text(encoding="utf-8")[:2500]))
        for _ in range(8):
            start = chance.randrange(len(document.text))
            put = chance.choice(["", "[", "(", '"', "\n", " rule ", "{", "é😀", "`", " if ", "\ntest "])
            text = document.text[:start] + put + document.text[start + chance.choice([0, 1, 9, 60]) :]
            document = Document(Source("", text), None, document)
        assert document.lines == Document(document.source).lines
        for line in document.lines:
            assert all(rules.step(own.stack, own.terminal) for own in line.tokens if own.terminal.isupper())
        for stack in {own.stack for line in document.lines for own in line.tokens}:
            assert "$END" in rules.accepts([stack, *(after for _, after in rules.closing(stack, 0))][-1])


def test_an_edit_scans_only_what_it_changes():
    rows = [f"rule r{at} if [x > {at}]\n  then y" for at in range(200)]
    old = Document(Source("", "\n".join(rows)))
    new = Document(Source("", old.text.replace("[x > 100]", "[x > ")), None, old)
    assert 1 <= len(set(map(id, new.lines)) - set(map(id, old.lines))) <= 3


def test_nesting_beyond_all_use_is_passed_over():
    document = Document(Source("", "let x = " + "(" * 3000 + "\ninput y: date"))
    assert document.lines[0].tokens[-1].terminal == STRAY
    assert [item.name for item in outline(document)] == ["x", "y"]


def test_the_outline_lists_statements_under_their_headings():
    text = (
        '# ---- Parts\ntopic a, `b c`\nfact p(1)\nfact p(2) # two\nrule if a then g = 1\nrule r if [\ntest "t" refused'
    )
    items = list(outline(Document(Source("", text))))
    assert [f"{item.kind} {item.name}" for item in items] == [
        "section Parts", "topic a", "topic b c", "fact p", "rule g = 1", "rule r", "test t",
    ]  # fmt: skip
    assert text[slice(*items[3].span)] == "fact p(1)\nfact p(2)"


def test_pygments_gets_every_character_once():
    text = SAMPLES[0].read_text(encoding="utf-8") + "\nrule broken if [colour = red ; \n"
    tokens = list(RulewrightLexer().get_tokens(text))
    assert "".join(piece for _, piece in tokens) == text
    assert {(token.Keyword, "rule"), (token.Name.Constant, "red"), (token.Error, ";")} <= set(tokens)
