"""The syntax tree of one statement, which may be unfinished or have mistakes."""

from __future__ import annotations

from contextlib import suppress
from typing import Any

import lark as lark_library

from rulewright.authoring.services.scanning import COMMENT, MORE, STRAY, Token, grammar, scan_line
from rulewright.errors import SlipError
from rulewright.language import syntax as s
from rulewright.language.builder import Builder, Parts
from rulewright.language.parser import lark

_SUPPLIED = {"STRING": '""', "NUMBER": "0", "NAME": "", "LABEL": "", "VARIABLE": "?"}


class _Lenient(Builder):
    def table(self, parts: Parts) -> s.Table:
        """Its rows need not line up yet."""
        _, name, override, headings, subjects, *rows = parts
        return s.Table(name, headings.value, subjects, tuple(rows), bool(override))


def warm_up() -> None:
    """Load now what the first unfinished statement would otherwise wait for."""
    lark(_Lenient)


def read_statement(text: str) -> s.Statement | None:
    """The statement with which the text starts. A name that had to be supplied is empty."""
    with suppress(lark_library.UnexpectedInput, SlipError):
        whole: Any = lark().parse(text, start="start")
        return next(iter(whole), None)
    with suppress(lark_library.UnexpectedInput, SlipError):
        parser: Any = lark(_Lenient).parse_interactive("", start="start")
        for terminal, start, end, _ in _mended(text):
            word = text[start:end] or _SUPPLIED.get(terminal, terminal)
            parser.feed_token(lark_library.Token(terminal, word, start, end_pos=end))
        return next(iter(parser.feed_eof()), None)
    return None


def _mended(text: str) -> list[Token]:
    tokens: list[Token] = []
    stack, offset = grammar().start, 0
    for row in text.split("\n"):
        line = scan_line(stack, row)
        if tokens and line.openings:
            break
        for token in line.tokens:
            if token.terminal == MORE:
                tokens[-1] = tokens[-1]._replace(end=offset + token.end)
            elif token.terminal not in (STRAY, COMMENT):
                tokens.append(token._replace(start=offset + token.start, end=offset + token.end))
        stack, offset = line.after, offset + len(row) + 1
    return tokens + [token for token, _ in grammar().closing(stack, len(text))]
