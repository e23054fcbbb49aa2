"""The limit on nesting. The parser does not recurse, but nearly all that reads its trees does."""

from __future__ import annotations

from collections.abc import Iterable

from rulewright.errors import SlipError
from rulewright.language import syntax as s

DEEPEST_NESTING = 100

_NESTING = {s.And, s.Or, s.Not, s.Comparison, s.Arithmetic, s.Negative, s.Conditional, s.Call, s.Proximity}
_FLAT = {s.Name, s.Number, s.Text, s.Selector, s.Complex, s.Cell, s.Values}


def refuse_deep(roots: Iterable[s.Node]) -> None:
    # Each level takes a character at least, so most statements are too short to need looking at.
    waiting: list[tuple[object, int]] = [(root, 0) for root in roots if root.span[1] - root.span[0] > DEEPEST_NESTING]
    waiting.reverse()
    while waiting:
        item, depth = waiting.pop()
        if isinstance(item, tuple):
            waiting += [(part, depth) for part in reversed(item)]
        elif isinstance(item, s.Node) and type(item) not in _FLAT:
            depth += bool(item.children) if type(item) is s.Choice else type(item) in _NESTING
            if depth > DEEPEST_NESTING:
                hint = "name some of its parts with let" * (type(item) is not s.Choice)
                raise SlipError(f"this is nested more than {DEEPEST_NESTING} deep", hint, item.span)
            waiting.append((item.content(), depth))
