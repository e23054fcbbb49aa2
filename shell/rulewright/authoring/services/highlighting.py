"""What each token of a line is, for colouring. A word is told by the parser's state where it stands."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from enum import StrEnum
from functools import lru_cache
from typing import NamedTuple

from rulewright.authoring.services.scanning import COMMENT, MORE, STRAY, Line, Stack, Token, grammar
from rulewright.errors import SlipError
from rulewright.language.spelling import unquote

WORDS = ("NAME", "QUOTED_NAME", "LABEL", MORE)


class Role(StrEnum):
    KEYWORD = "keyword"
    ATTRIBUTE = "attribute"
    DECLARATION = "declaration"
    VALUE = "value"
    RULE = "rule"
    RELATION = "relation"
    FIELD = "field"
    TYPE = "type"
    VARIABLE = "variable"
    NUMBER = "number"
    TEXT = "text"
    OPERATOR = "operator"
    PUNCTUATION = "punctuation"
    COMMENT = "comment"
    STRAY = "stray"


class Mark(NamedTuple):
    start: int
    end: int
    role: Role


_ROLES = {
    COMMENT: Role.COMMENT,
    STRAY: Role.STRAY,
    "STRING": Role.TEXT,
    **dict.fromkeys(("NUMBER", "DATE"), Role.NUMBER),
    **dict.fromkeys(("VARIABLE", "WILDCARD"), Role.VARIABLE),
    **dict.fromkeys(("TRUE", "FALSE", "UNKNOWN"), Role.VALUE),
    **dict.fromkeys(("COMPARE", "EQUALS", "LESS", "PLUS", "MINUS", "TIMES", "DIVIDE", "TO", "UP_TO"), Role.OPERATOR),
}
_BEFORE = {"LPAR": Role.RELATION, "COLON": Role.FIELD, "FIRED": Role.RULE}
_DECLARING = ("INPUT", "GOAL", "DERIVED", "LET", "TOPIC")


def highlight(line: Line, text: str, is_attribute: Callable[[str], bool]) -> Iterator[Mark]:
    """Outside a selector, only the declarations can tell an attribute from a value."""
    tokens = [token for token in line.tokens if token.end > token.start]
    for token, following in zip(tokens, [*(token.terminal for token in tokens[1:]), ""], strict=False):
        terminal, start, end, _ = token
        role: Role | None
        if terminal in WORDS:
            role = word_role(token, following)
            if role is None:
                role = Role.ATTRIBUTE if terminal != "NAME" or is_attribute(text[start:end]) else Role.VALUE
            elif text[start:end] == "_":
                role = Role.VARIABLE
        elif terminal == STRAY and text[start] == '"':
            role = Role.TEXT
        else:
            role = _ROLES.get(terminal, Role.KEYWORD if text[start].isalpha() else Role.PUNCTUATION)
        yield Mark(start, end, role)


def word_role(token: Token, following: str = "") -> Role | None:
    """None where it could be an attribute or a value."""
    if token.terminal == MORE:
        return _role(token.stack[:-1], "LABEL", "")
    return _role(token.stack, token.terminal, following)


@lru_cache(1 << 12)
def _role(stack: Stack, terminal: str, following: str) -> Role | None:
    rules = grammar()
    symbols = [rules.symbols[state] for state in (rules.step(stack, terminal) or stack)[1:-1]]
    statement, before = symbols[0], symbols[-1]
    if "OPEN_BRACKET" in symbols:
        is_heading = statement == "TABLE" and "subjects" not in symbols
        is_subject = before == "OPEN_BRACKET" and not rules.step(stack, "EQUALS")
        return Role.ATTRIBUTE if is_heading or is_subject else Role.VALUE
    if before in ("RULE", "TABLE"):
        return Role.RULE
    if before in _DECLARING or statement == "TOPIC":
        return Role.DECLARATION
    if before == "BY" or (before == "COLON" and (statement == "RELATION" or len(symbols) == 3)):
        return Role.TYPE
    if following in _BEFORE:
        return _BEFORE[following]
    if "_NEEDS" in symbols:
        return Role.ATTRIBUTE
    if "OPEN_BRACE" in symbols or before == "DEFAULT":
        return Role.VALUE
    is_open = before in ("EQUALS", "LESS", "COMPARE", "_ELSE") or "LPAR" in symbols or "cells" in symbols
    return None if is_open or (before == "_THEN" and len(symbols) > 5) else Role.ATTRIBUTE


def word_of(token: Token, text: str) -> str:
    """A token's text without any quotes."""
    written = text[token.start : token.end]
    try:
        return unquote(written) if token.terminal in ("QUOTED_NAME", "STRING") else written
    except SlipError:
        return written
