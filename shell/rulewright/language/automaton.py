"""Runs Lark's LALR(1) tables over a text, three times as fast as Lark's own loop.

The tables, the terminals that each state can read and the callbacks are all Lark's. What is left out is the counting of
lines, a token for every blank, and a call for every rule that only hands its one child up.
"""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import cache
from typing import Any

from lark import Lark, Token
from lark.parsers.lalr_analysis import Shift

END = "$END"

Reduction = tuple[int, str, Callable[[list[Any]], Any] | None]
"""How many symbols a rule takes, the symbol that it gives, and what builds its value."""


class StuckError(Exception):
    """Nothing in the grammar fits at this offset."""

    def __init__(self, at: int, accepted: set[str], parts: list[Any]) -> None:
        self.at, self.accepted, self.parts = at, accepted, parts


class Automaton:
    def __init__(self, lark: Lark) -> None:
        frontend: Any = lark.parser
        self._lark, self._lexers = lark, frontend.lexer.lexers
        self._tables: Any = lark.parse_interactive("", start="start").parser_state.parse_conf
        # Both are made on first use, since a small file visits few states.
        self._scanner, self._actions = cache(self._make_scanner), cache(self._make_actions)

    def _make_scanner(self, state: int) -> Callable[[str, int], Any]:
        """Matches any blanks, and then a token that can stand in this state, or else nothing."""
        patterns = {own.name: own.pattern.to_regexp() for own in self._lexers[state].terminals}
        blank = patterns.pop("BLANK")
        tokens = "".join(f"(?P<{name}>{pattern})|" for name, pattern in patterns.items())
        return re.compile(f"(?:{blank})?(?:{tokens})").match

    def _make_actions(self, state: int) -> dict[str, Any]:
        """For each symbol, the state to shift to or the reduction to make."""
        row = self._tables.states[state].items()
        return {str(symbol): to if action is Shift else self._reduction(to) for symbol, (action, to) in row}

    def _reduction(self, rule: Any) -> Reduction:
        symbols = rule.expansion
        only_hands_up = rule.options.expand1 and not rule.alias and len(symbols) == 1 and symbols[0].name[0] != "_"
        return len(symbols), str(rule.origin.name), None if only_hands_up else self._tables.callbacks[rule]

    def parse(self, text: str, at: int, rule: str, tokens: list[Token] | None = None) -> Any:
        """What the rule builds of the text from this offset on. Each token is added to `tokens`, if they are wanted."""
        scanner, actions, table = self._scanner, self._actions, self._tables.parse_table
        states, parts, last = [table.start_states[rule]], list[Any](), table.end_states[rule]
        while True:
            found = scanner(states[-1])(text, at)
            at = found.end()
            terminal = found.lastgroup or (END if at == len(text) else "")
            action = actions(states[-1]).get(terminal)
            while type(action) is tuple:
                size, symbol, build = action
                if build:
                    below = len(parts) - size
                    parts[below:] = (build(parts[below:]),)
                    del states[below + 1 :]
                    states.append(actions(states[-1])[symbol])
                else:
                    states[-1] = actions(states[-2])[symbol]
                if states[-1] == last and terminal == END:
                    return parts[0]
                action = actions(states[-1]).get(terminal)
            if action is None:
                raise StuckError(found.start(terminal) if found.lastgroup else at, self._accepted(states, rule), parts)
            word = found[terminal]
            token = str.__new__(Token, word)  # Its constructor would take as long as all the rest.
            token.type, token.value, token.start_pos, token.end_pos = terminal, word, at - len(word), at
            states.append(action)
            parts.append(token)
            if tokens is not None:
                tokens.append(token)

    def _accepted(self, states: list[int], rule: str) -> set[str]:
        parser: Any = self._lark.parse_interactive("", start=rule)
        parser.parser_state.state_stack = states
        return set(parser.accepts())
