"""Text to syntax tree."""

from __future__ import annotations

import re
from dataclasses import replace
from functools import cache
from typing import Any

from lark import Lark, TextSlice, UnexpectedInput

from rulewright.errors import KnowledgeError, Problem, SlipError, Source
from rulewright.files import bundled, cache_file
from rulewright.language import syntax as s
from rulewright.language.builder import Builder
from rulewright.language.nesting import refuse_deep

MOST_SYNTAX_ERRORS = 20

_NEXT_STATEMENT = re.compile(
    r"^[ \t]*(title|include|input|derived|goal|topic|let|require|relation|fact|phrase|rule|table|test|learned)\b"
    r"(?!\s*[=<>])",
    re.IGNORECASE | re.MULTILINE,
)
CLOSING = re.compile(r"(?:(?:[\s\ufeff]|#[^\n]*\n)*+\))+")


@cache
def lark(building: type[Builder] = Builder) -> Lark:
    grammar = (bundled("grammars") / "rules.lark").read_text(encoding="utf-8")
    builder: Any = building()
    tables = cache_file("parser", grammar)
    return Lark(
        grammar,
        parser="lalr",
        start=["start", "expression"],
        transformer=builder,
        cache=str(tables) if tables else False,
    )


def parse(source: Source) -> tuple[s.Statement, ...]:
    """The statements of a file. After a mistake parsing resumes at the next one, to report them together."""
    problems: list[Problem] = []
    start = 0
    while len(problems) < MOST_SYNTAX_ERRORS:
        try:
            statements: tuple[s.Statement, ...] = _parse(source.text, start, "start")
        except SlipError as slip:
            problems.append(slip.within(source))
            resume = _NEXT_STATEMENT.search(source.text, max(start + 1, slip.span[1] if slip.span else 0))
            if resume is None:
                break
            start = resume.start()
        else:
            if not problems:
                return tuple(_closed(statement, source.text) for statement in statements)
            break
    raise KnowledgeError(*problems)


def _closed(statement: s.Statement, text: str) -> s.Statement:
    """Parentheses leave no node, so a statement that ends in one has its span stretched over it here."""
    start, end = statement.span
    closing = CLOSING.match(text, end)
    return replace(statement, span=(start, closing.end())) if closing else statement


def parse_expression(source: Source) -> s.Node:
    try:
        expression: s.Node = _parse(source.text, 0, "expression")
    except SlipError as slip:
        raise KnowledgeError(slip.within(source)) from None
    return expression


def _parse(text: str, start: int, rule: str) -> Any:
    try:
        parsed: Any = lark().parse(TextSlice(text, start, len(text)), start=rule)
    except UnexpectedInput as error:
        from rulewright.language.diagnosis import diagnose

        raise diagnose(error, text, lark()) from None
    refuse_deep(parsed if rule == "start" else [parsed])
    return parsed
