"""Reads a STAIRS query. It is what follows `has` in a rule, but words need no quotes and `not` may stand alone."""

from __future__ import annotations

import re
from collections.abc import Iterator

from rulewright.documents.errors import DocumentError
from rulewright.errors import KnowledgeError, SlipError, Source, Span
from rulewright.knowledge.searches import check_search
from rulewright.language import syntax as s
from rulewright.language.parser import parse_expression
from rulewright.language.spelling import quote

OPERATORS = ("and", "or", "not", "adj", "with", "same")

_TOKEN = re.compile(r'["\u201c][^"\u201c\u201d]*["\u201d]|[()"\u201c\u201d]|[^\s()"\u201c\u201d]+')
_QUOTES = '"\u201c\u201d'
_SIGN = re.compile(rf"[{_QUOTES}]|(?<![^\s()])(?:{'|'.join(OPERATORS)})(?![^\s()])")


def uses_stairs(text: str) -> bool:
    """Whether it has an operator or a quotation, which plain words may have too."""
    return bool(_SIGN.search(text.lower()))


def insists_on_stairs(text: str) -> bool:
    """Whether it cannot have been meant as plain words: it has `adj`, an operator in capitals, or no bare word."""
    bare = [token for token in _TOKEN.findall(text) if token[0] not in _QUOTES + "()"]
    is_shouted = any(token.isupper() and token.lower() in OPERATORS for token in bare) and not text.isupper()
    return is_shouted or "adj" in bare or (text.count('"') > 1 and all(token.lower() in OPERATORS for token in bare))


def parse_stairs(text: str, name: str = "query") -> s.Node:
    source = Source(name, text)
    try:
        condition = parse_expression(Source(name, f"text has ({' '.join(_as_in_a_rule(text))})"))
        assert isinstance(condition, s.Has)
    except SlipError as slip:
        raise DocumentError(slip.within(source)) from None
    except KnowledgeError as error:
        raise DocumentError(SlipError(error.problems[0].message).within(source, (0, len(text)))) from None
    try:
        check_search(condition.search)
    except SlipError as slip:
        raise DocumentError(SlipError(slip.message, slip.hint).within(source, (0, len(text)))) from None
    return condition.search


def _as_in_a_rule(text: str) -> Iterator[str]:
    """Operands and operators must take turns, and checking that here places a mistake in what was typed."""
    opened, last, wants_operand = list[Span](), "", True
    for found in _TOKEN.finditer(text):
        token, span = found.group().lower(), found.span()
        if token in _QUOTES:
            raise SlipError("this quotation is not closed", "", span)
        if token == "not":
            if last in ("adj", "with", "same"):
                raise SlipError(f"not needs parentheses after {last}", f"write {last} (not ...)", span)
            yield "not" if wants_operand else "and not"
        elif wants_operand == (token in (*OPERATORS, ")")):
            if wants_operand:
                raise SlipError(f"a word should come before {token}", "quote it, if it is the word to find", span)
            raise SlipError("an operator should come before this", "or put a phrase in double quotes", span)
        elif token == ")" and not opened:
            raise SlipError("this parenthesis closes nothing", "", span)
        else:
            if token == "(":
                opened.append(span)
            elif token == ")":
                opened.pop()
            yield token if token in (*OPERATORS, "(", ")") else quote(" ".join(found.group().strip(_QUOTES).split()))
        last, wants_operand = token, token in (*OPERATORS, "(")
    if wants_operand:
        raise SlipError("the query ends too soon", "add a word", (len(text.rstrip()), len(text) + 1))
    if opened:
        raise SlipError("this parenthesis is not closed", "", opened[-1])


def sought(search: s.Node) -> Iterator[str]:
    """The words and phrases that count for a document, and not against it."""
    if isinstance(search, s.Text):
        yield search.text
    elif isinstance(search, s.And | s.Or | s.Proximity):
        for part in search.parts:
            yield from sought(part)
