"""Splits text into tokens a line at a time, with the parser's own lexer and tables, whatever mistakes it has.

The lexer is contextual, so all that a line needs of those above it is the parser's stack. Where the text breaks off,
what it lacks is supplied as tokens of no width. So the tokens, less the stray ones, always make whole statements.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cache, lru_cache
from typing import Any, NamedTuple

from lark import TextSlice
from lark.parsers.lalr_analysis import Shift

from rulewright.language.parser import lark

Stack = tuple[int, ...]

STRAY, COMMENT, MORE = "stray", "comment", "more"
"""Beside the grammar's terminals: what fits nowhere, a comment, and the rest of a label from the line above."""

_DEEPEST = 1000
# What to supply first. Each leads towards the end of the statement.
_CLOSERS = (
    "CLOSE_BRACKET", "CLOSE", "CLOSE_BRACE", "_THEN", "_ELSE", "_DO", "COLON", "REFUSED", "HALT", "_FROM", "NAME",
    "LABEL", "STRING", "NUMBER", "IF", "EQUALS", "OPEN_BRACKET",
)  # fmt: skip
_STRAY = re.compile(r'"(?:[^"\\]|\\.)*"?|`[^`]*`?|\w+|.', re.DOTALL)


class Token(NamedTuple):
    terminal: str
    start: int
    end: int
    stack: Stack
    """The parser's state just before it."""


class Line(NamedTuple):
    before: Stack
    tokens: tuple[Token, ...]
    after: Stack
    openings: tuple[Token, ...]
    """The keywords that start statements."""


class Grammar:
    """The parser's tables, without the building of a tree."""

    def __init__(self) -> None:
        frontend: Any = lark().parser
        table = frontend.parser._parse_table
        self._lexers, self._actions = frontend.lexer.lexers, table.states
        self._end = table.end_states["start"]
        self.start: Stack = (table.start_states["start"],)
        self.symbols: dict[int, str] = {
            state: symbol for row in table.states.values() for symbol, (act, state) in row.items() if act is Shift
        }
        """What leads to each state."""
        self.keywords = {
            own.name: word
            for own in lark().terminals
            if own.pattern.value.startswith((word := own.name.strip("_").lower()) + r"\b")
        }
        self.openers = frozenset(self.keywords.keys() & self._actions[self.start[0]].keys())
        self.step = lru_cache(1 << 14)(self._step)
        self.accepts = lru_cache(1 << 10)(self._accepts)

    def _step(self, before: Stack, terminal: str) -> Stack | None:
        """The stack after this terminal, or None if it cannot come here."""
        stack = list(before)
        while len(stack) < _DEEPEST and (entry := self._actions[stack[-1]].get(terminal)):
            action, target = entry
            if action is Shift:
                # A statement's state must not depend on whether it is the first.
                is_opening = terminal in self.openers and len(stack) > 1
                return self.step(self.start, terminal) if is_opening else (*stack, target)
            del stack[len(stack) - len(target.expansion) :]
            stack.append(self._actions[stack[-1]][target.origin.name][1])
            if stack[-1] == self._end:
                return self.start
        return None

    def _accepts(self, stack: Stack) -> tuple[str, ...]:
        return tuple(sorted(name for name in self._actions[stack[-1]] if name.isupper() and self.step(stack, name)))

    def match(self, stack: Stack, text: TextSlice[str], at: int) -> tuple[str, str] | None:
        found: tuple[str, str] | None = self._lexers[stack[-1]].match(text, at)
        return found

    def closing(self, stack: Stack, at: int) -> Iterator[tuple[Token, Stack]]:
        """Tokens of no width that end the statement, each with the stack after it."""
        for _ in range(4 * len(stack) + 20):
            accepted = self.accepts(stack)
            if "$END" in accepted or not accepted:
                return
            terminal = next((own for own in _CLOSERS if own in accepted), accepted[0])
            token, stack = Token(terminal, at, at, stack), self.step(stack, terminal) or stack
            yield token, stack


@cache
def grammar() -> Grammar:
    return Grammar()


def scan_line(before: Stack, text: str) -> Line:
    """A line that starts like a statement, or a row, is taken as one, unless it does better as the rest of the last."""
    rules = grammar()
    tokens, after = _scan(before, text, rules.symbols.get(before[-1]) == "LABEL")
    if not rules.step(before, "$END"):
        indent = len(text) - len(text.lstrip())
        first = rules.match(rules.start, TextSlice(text, 0, len(text)), indent)
        if first and first[1] in rules.openers and (_reach(tokens) < len(text) or tokens[0].terminal == MORE):
            afresh, ending = _scan(rules.start, text, False)
            if _reach(afresh) > _reach(tokens) or (not indent and _reach(afresh) == _reach(tokens)):
                tokens, after = afresh, ending
        elif text[indent : indent + 1] == "[" and rules.symbols[before[1]] == "TABLE" and _reach(tokens) < len(text):
            supplied = list(rules.closing(before, indent))
            afresh, ending = _scan(supplied[-1][1], text, False)
            if _reach(afresh) > _reach(tokens):
                tokens, after = [*(token for token, _ in supplied), *afresh], ending
    return Line(before, tuple(tokens), after, tuple(own for own in tokens if own.terminal in rules.openers))


def _reach(tokens: list[Token]) -> float:
    """How far a line goes without a mistake."""
    return next((own.start for own in tokens if own.terminal == STRAY or own.start == own.end), float("inf"))


def _scan(stack: Stack, text: str, in_label: bool) -> tuple[list[Token], Stack]:
    rules, tokens, at = grammar(), [], 0
    whole = TextSlice(text, 0, len(text))
    if in_label and (at := _label().match(f"x {text}").end() - 2) > 0:  # type: ignore[union-attr]
        tokens.append(Token(MORE, len(text) - len(text.lstrip()), at, stack))
    at = max(at, 0)
    while at < len(text):
        found = rules.match(stack, whole, at)
        if found and found[1] == "BLANK":
            if "#" in found[0]:
                tokens.append(Token(COMMENT, at + found[0].index("#"), len(text), stack))
            at += len(found[0])
            continue
        if found and (after := rules.step(stack, found[1])):
            tokens.append(Token(found[1], at, at + len(found[0]), stack))
            stack = after
        else:
            stack = _recover(stack, whole, at, tokens)
        at = tokens[-1].end
    return tokens, stack


def _recover(stack: Stack, text: TextSlice[str], at: int, tokens: list[Token]) -> Stack:
    """Supply what would let the next word stand, or else pass over it."""
    rules, supplied = grammar(), []
    for token, closed in rules.closing(stack, at) if len(stack) < _DEEPEST // 10 else ():
        supplied.append(token)
        if (found := rules.match(closed, text, at)) and (after := rules.step(closed, found[1])):
            tokens += (*supplied, Token(found[1], at, at + len(found[0]), closed))
            return after
    stray = _STRAY.match(text.text, at)
    tokens.append(Token(STRAY, at, stray.end() if stray else at + 1, stack))
    return stack


@cache
def _label() -> re.Pattern[str]:
    return re.compile(lark().get_terminal("LABEL").pattern.to_regexp())
