"""Turns the parser's failures into messages for authors."""

from __future__ import annotations

import re
import unicodedata

from lark import Lark, Token, UnexpectedInput, UnexpectedToken

from rulewright.errors import SlipError, nearest
from rulewright.language.typography import PLAIN

_FOUND = re.compile(r'"[^"\n]*"|[\w.]*\w|[=<>!&|]+|\S')
_BRACKETED = re.compile(r'\[(?:"[^"\n]*"|`[^`\n]*`|#.*|[^\[\]])*+\]')
_STATEMENTS = "TITLE INCLUDE INPUT DERIVED GOAL TOPIC LET REQUIRE RELATION FACT PHRASE RULE TABLE TEST LEARNED".split()  # noqa: SIM905
_OPERATORS = {
    "PLUS",
    "MINUS",
    "TIMES",
    "DIVIDE",
    "COMPARE",
    "EQUALS",
    "LESS",
    "_AND",
    "_OR",
    "_HAS",
    "LPAR",
    "OPEN_BRACKET",
}
_DESCRIPTIONS = {
    "NAME": "a name",
    "QUOTED_NAME": "a name",
    "LABEL": "a name",
    "STRING": "text in double quotes",
    "NUMBER": "a number",
    "DATE": "a date",
    "VARIABLE": "a ?variable",
    "COMPARE": "a comparison such as = or <",
    "$END": "the end",
}
_NEW_STATEMENT = "a new statement such as input, goal, rule or test"
_VALUE = r'(?:[\w.]+|"[^"\n]*")'
_MEND = ", or run rulewright fmt"
_SELECTOR = ("a list or a range of values needs a selector", "write [name = a, b] or [name = 1..5]")
_DOTS = ("a range has two dots", "write 1..5")
_ENTITY = ("this is how a web page's source spells a sign", "copy the rules as the browser shows them")
_EMPTY_CELL = ("this cell holds no value", "write _ where any value will do")

# Slips that people make. Each is a pattern for the text before the failure, one for the text from there
# on, the cause, and the fix.
_SLIPS = [
    (r"", r"[\u201c\u201d\u201e]", "these are a word processor's curly quotes", f'use straight ones: "{_MEND}'),
    (r"", r'"[^"\n]*[\u201c\u201d][^"\n]*(\n|$)', "this text ends with a word processor's curly quote",
     f'use a straight one: "{_MEND}'),
    (r"", r"['\u2018\u2019\u00ab\u00bb]", "these quotes do not quote anything", 'use straight double quotes: "text"'),
    (r"\d", r"\u2013\d", "this dash could be a range or a minus sign", "write 1..5 for a range, or use -"),
    (r"", r"\u2014", "this dash is not a minus sign", "use -"),
    (r"", r"#[^\n]*[\x0b\u2028\u2029]", "a word processor's line break stands in this comment",
     f"end the line with Enter{_MEND}"),
    (r"", r"#[^\n]*\r", "this comment ends with a carriage return alone", "end each line with a line feed"),
    (r"\A\u00ef", r"\u00bb\u00bf", "this file mixes UTF-8 with another encoding", "save all of it as UTF-8"),
    (r"\A", r"\{\\rtf", "this is a word processor's rich text", "save it as plain text"),
    (r"\A\s*", r"(?i:<!doctype|<html|<pre)", "this is a web page", "save only the text of the rules"),
    (r"", r"```", "this fence is Markdown, and no part of the rules", "remove the line"),
    (r"", r"&(lt|gt|amp|quot|nbsp|#\d+);", *_ENTITY),
    (r"&(lt|gt|amp|quot|nbsp)", r";", *_ENTITY),
    (r"\d[^\S\n]", r"\d{3}\b", "a number cannot hold a space", "write 1234.5, with no thousands marks"),
    (r"", r'"(?=.*\\")(?:[^"\\\n]|\\.)*+(\n|$)',
     'these quotes are not closed, since \\" stands for a quote inside them', "write \\\\ for a backslash"),
    (r"", r'"[^"\n]*(\n|$)', "these quotes are not closed", 'end the text with " on the same line'),
    (r"", r"`[^`\n]*(\n|$)", "this backtick is not closed", "end the name with ` on the same line"),
    (r"", r"\.\.\.", *_DOTS),
    (r"\.\.", r"\.", *_DOTS),
    (r"\[[^\]\n]*\d\s*", r"-\s*\d+\s*[\],|]", "a dash does not make a range", "write 1..5, or quote a value"),
    (r"[\w\]\")]", r"\.[^\S\n]*(\n|#|$)", "a statement does not end with a full stop", "remove it"),
    (r",\s*", r"[)}\]]", "nothing follows this list's last comma", "remove the comma"),
    (r"", r"[$\u00a3\u20ac]", "a number has no currency sign", 'leave it out, and declare a unit "..."'),
    (r"=", r"=", "== is not an operator", "compare with ="),
    (r"=", r"[<>]", "=< and => are not operators", "write <= or >="),
    (r"[&|]", r"[&|]", "&& and || are not operators", "write and, or"),
    (r"/", r"[/*]", "this is not how a comment starts", "start a comment with #"),
    (r"", r"//|/\*", "this is not how a comment starts", "start a comment with #"),
    (r"", r";", "a semicolon has no meaning here", "remove it"),
    (r"\d\s*", r"%", "% has no meaning here", 'for 25% write 0.25, or 25 if the unit is "%"'),
    (r"\d", r",\d", "a number cannot hold a comma", "write 1234.5, with no thousands marks"),
    (r"[^\w.]", r"\.\d", "a number cannot start with a point", "put a 0 before it"),
    (r"", r"\d+(?![eE][-+]?\d)[^\W\d]", "a value that starts with a digit needs quotes", 'write "5more"'),
    (r"(\[|\[[^\]\n]*\|)\s*", r"\||\*\s*[|\]]", *_EMPTY_CELL),
    (r"\[[^\]\n]*\|\s*", r"\]", *_EMPTY_CELL),
    (r"[\[|]\s*-\s*", r"[|\]]", *_EMPTY_CELL),
    (r"(?i:\bthen)[^\n]*\n\s*\[[^\]\n=<>]*", r"\|", "the row above this one lacks an outcome",
     "write a value after then, and after each comma"),
    (r"\[[^\]\n]*[=<>][^\]\n]*", r"[-+*/(]", "the right side of a selector holds only values",
     "quote the value, or leave out the brackets to calculate: a > b + 1"),
    (r"\[[^\]\n=<>]*", r"[+*/(]", "the left side of a selector holds only a name",
     "leave out the brackets to calculate: a + b > 1"),
    (rf"[<>=]\s*-?{_VALUE}\s*", r"[<>]", "comparisons cannot be chained", "write a < b and b < c, or [b = 1..5]"),
    (r"(?is:\bif\b(?:(?!\b(then|when|rule)\b).)*)", r"(?i:do)\b", "an if rule has conclusions, not actions",
     "write if ... then, or when ... do"),
    (r"(?is:\bwhen\b(?:(?!\b(if|do|rule)\b).)*)", r"(?i:then)\b", "a when rule has actions, not conclusions",
     "write when ... do, or if ... then"),
    (r"(?i:\bthen\s+(assert|retract|modify|say|set))\s+", r"[\w?\"]", "an if rule has conclusions, not actions",
     "write the fact alone after then, or make this a when ... do rule"),
    (r"(?i:\bthen\s+not)\s+\w+", r"\(", "a rule cannot conclude that a fact is absent",
     "a fact that no rule concludes is absent already"),
    (r"(?is:\b(if|when)\b(?:(?!\b(then|do)\b).)*)\)\s*", r",|\w+\(", "nothing joins these conditions",
     "put and between them"),
    (r"(?i:\bpriority)\s+-?\d+\s+", r"(?i:if)\b", "only a when rule has a priority",
     "the order of if rules in the file is their priority"),
    (r"(?i:\bmodify)\s+", r"\w+\(", "modify takes a named fact",
     "match it with ?fact is pattern(...), then modify ?fact(field: value)"),
    (r"(?i:\bsay)\s+\"[^\"\n]*\"\s*,?\s*", r"[?\"]", "nothing joins the pieces of this message", "put + between them"),
    (r"\{[^}]*(?i:\balso)\s+" + _VALUE + r"\s*", r"(?i:also|and)\b|\"", "nothing joins these synonyms",
     'write salaried also "employed" or "on the payroll"'),
    (r"\bthen\b[^\n]*", r"(?i:else)\b", "a rule has no else", "write a second rule, or give the goal a default"),
    (r"(?i:\brule)\s+\w+", r":", "no colon follows the name of a rule", "remove it"),
    (r"(?i:\brule)\s+(\w+\s*)?", r'(?i)["\d]|-\w|(?!over|prio)\w+[^\S\n]+(if|when)\b',
     "the name of a rule is one word", "join the words with _, or put the name in backticks"),
    (r"[\w`]\s+", r"(?i:(is\s+)?(not\s+)?(in|between))\b", *_SELECTOR),
    (rf"(?is:\b(if|when)\b(?:(?!\b(then|do)\b)[^(\[])*)=\s*{_VALUE}", r",|\.\.", *_SELECTOR),
    (r"(?i:\b(if|and|or|then))\s+\w+\s+", r"(?i:is|equals)\b", "a value follows = here", "write name = value"),
    (r"\w\s+", r"(?i:contains)\b", "text is searched with has", 'write name has ("word")'),
    (r"(?i:\b(input|goal|derived))\s+\w+\s*:\s*", r"[\[(]", "the values of a type stand in braces", "write {a, b}"),
    (r"(?is:\b(given|expect)\b(?:(?!\brule\b).)*)", r"(?i:and)\b", "and does not join the parts of a test",
     "put a comma between them"),
    (r"(?i:\b(input|goal|derived|let))\s+\w+", r"(-|\s+)\w+\s*[:=-]", "a name is one word",
     "join the words with _, or put the name in backticks"),
]  # fmt: skip


def diagnose(error: UnexpectedInput, text: str, parser: Lark) -> SlipError:
    at_end = isinstance(error, UnexpectedToken) and error.token.type == "$END"
    start = len(text.rstrip()) if at_end else error.pos_in_stream or 0
    found = _FOUND.match(text, start)
    span = (start, found.end() if found else start + 1)
    if (bracket := _left_open(error, text, start)) is not None:
        return SlipError("this [ is not closed", "end it with ], as in [name = value]", (bracket, bracket + 1))
    before = text[max(0, start - 200) : start]
    for behind, ahead, cause, fix in _SLIPS:
        trimmed = before.rstrip(" ") if ahead.startswith("(-|") else before
        if re.compile(ahead).match(text, start - len(before) + len(trimmed)) and re.search(behind + r"\Z", trimmed):
            return SlipError(cause, fix, span)
    for at in span:  # One inside a word makes the parser fail at the word's first half.
        if stray := _stray_character(text[at : at + 1]):
            return SlipError(*stray, (at, at + 1))

    accepted = error.interactive_parser.accepts()  # type: ignore[no-untyped-call]
    keywords = [name.strip("_").lower() for name in sorted(accepted) if _is_keyword(name, parser)]
    # A word in the first column is rarely meant to go on with the statement above.
    is_opening = "RULE" in accepted and found is not None and before[-1:] in ("", "\n")
    expected = _NEW_STATEMENT if is_opening else _alternatives(_expectations(accepted, parser))
    if found is None:
        return SlipError(f"the text ends where {expected} should follow", "", span)
    word = found.group()
    if "RULE" in accepted and word.lower() in ("if", "when"):
        hint = f"write rule {word.lower()} ..."
    elif close := nearest(word, keywords, cutoff=0.7):
        hint = f"did you mean {close}?"
    elif "NAME" in accepted and word.isalpha():
        hint = f'{word} is a keyword; write `{word}` for a name, or "{word}" for a value'
    elif accepted == {"_THEN"} and before.rstrip().endswith("]"):
        hint = "each line of a table reads [a | b] then c"
    elif word == "[" or (before.rstrip().endswith("]") and "_AND" in accepted and word.upper() not in _STATEMENTS):
        hint = "only selectors can stand side by side; put and between other conditions"
    elif word[0].isalpha() and "CLOSE_BRACE" in accepted:
        hint = "put a comma between values, and double quotes around a value of several words"
    else:
        hint = ""
    return SlipError(f"expected {expected}, but found {word[:40]}", hint, span)


def _stray_character(sign: str) -> tuple[str, str] | None:
    """It is named, since it may look just like the right one, or like nothing at all."""
    if sign.isalnum() or sign.isspace() or (sign.isascii() and sign.isprintable()):
        return None
    name = f"{unicodedata.name(sign, 'character').lower()} (U+{ord(sign):04X})"
    if not sign.isprintable():
        return f"an invisible {name} stands here", "delete it" + _MEND * (sign in PLAIN)
    hint = f"use {PLAIN[sign]}{_MEND}" if sign in PLAIN else "remove it, or put it inside quotes"
    return f"this {name} is not part of the language", hint


def _left_open(error: UnexpectedInput, text: str, failure: int) -> int | None:
    """Words run on between brackets, so the parser may not fail until lines after one that was left open."""
    parts = error.interactive_parser.parser_state.value_stack
    starts = [part.start_pos or 0 for part in parts if isinstance(part, Token) and part.type == "OPEN_BRACKET"]
    is_open = starts and "\n" in text[starts[-1] : failure] and not _BRACKETED.match(text, starts[-1])
    return starts[-1] if is_open else None


def _is_keyword(terminal: str, parser: Lark) -> bool:
    word = terminal.strip("_").lower()
    return terminal != "$END" and parser.get_terminal(terminal).pattern.value.startswith(word + r"\b")


def _expectations(accepted: set[str], parser: Lark) -> list[str]:
    if {"NAME", "NUMBER", "OPEN_BRACKET"} <= accepted:
        return ["a condition or a value"]
    if {"STRING", "NUMBER"} <= accepted:
        return ["a value"]
    if "COMPARE" in accepted:
        accepted = accepted - {"EQUALS", "LESS"}
    # Whatever could continue an expression is seldom what is missing.
    missing = accepted - _OPERATORS if {"PLUS", "TIMES"} <= accepted else accepted
    is_cell = {"_OR", "CLOSE_BRACKET"} <= missing
    words = {
        _DESCRIPTIONS.get(name) or (name.strip("_").lower() if _is_keyword(name, parser) else _mark(name, parser))
        for name in missing - {*_STATEMENTS, "$END", "_ALSO"}
    }
    if is_cell:
        words = words - {"or"} | {'"|"'}
    if "RULE" in accepted:
        return [*sorted(words), _NEW_STATEMENT]
    return sorted(words) or ["the end"]


def _mark(terminal: str, parser: Lark) -> str:
    return f'"{parser.get_terminal(terminal).pattern.value}"'


def _alternatives(words: list[str]) -> str:
    return words[0] if len(words) == 1 else f"{', '.join(words[:-1])} or {words[-1]}"
