"""Checks what follows `has`."""

from __future__ import annotations

from rulewright.errors import SlipError
from rulewright.language import syntax as s


def check_search(node: s.Node, adjacent: bool = False) -> None:
    match node:
        case s.Text(text):
            if not any(letter.isalnum() for letter in text):
                raise SlipError("there is no word here to search for", "", node.span)
        case s.Proximity("adj", parts) | s.Or(parts):
            for part in parts:
                check_search(part, adjacent or isinstance(node, s.Proximity))
        case _ if adjacent:
            raise SlipError("adj joins only words, phrases and choices of them", "use with", node.span)
        case s.And(parts) | s.Proximity(_, parts):
            for part in parts:
                check_search(part)
        case s.Not(operand):
            check_search(operand)
