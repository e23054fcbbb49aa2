"""A few words on whatever is under the cursor."""

from __future__ import annotations

from typing import NamedTuple

from rulewright.authoring.services.declarations import Symbol
from rulewright.authoring.services.document import Document
from rulewright.authoring.services.highlighting import Role
from rulewright.authoring.services.mentions import mention_at
from rulewright.authoring.services.project import Project
from rulewright.errors import Span, counted, listing
from rulewright.knowledge.conditions import FUNCTIONS
from rulewright.knowledge.patterns import AGGREGATES
from rulewright.language import syntax as s
from rulewright.language.printer import render_statement
from rulewright.language.spelling import fold

_MOST_LINES = 12
_STRATEGIES = {
    "first": "The first true rule gives the value.",
    "sum": "The numbers of the true rules are added up.",
    "product": "The numbers of the true rules are multiplied.",
    "max": "The value whose strongest rule is the most certain wins.",
    "noisy_or": "Each rule for a value takes away some of the doubt that is left, and the best supported value wins.",
    "mycin": "Evidence for and against each value is weighed, and the best supported value wins.",
    "vote": "The value with the highest total of weights wins.",
}


class Hover(NamedTuple):
    span: Span
    code: str
    """In the rule language."""
    words: str


def hover(project: Project, document: Document, offset: int) -> Hover | None:
    mention = mention_at(project, document, offset)
    if mention is None:
        return None
    if mention.symbols:
        return Hover(mention.span, _declaration(mention.symbols[0]), _remark(mention.symbols[0]))
    word = fold(document.text[slice(*mention.span)])
    if mention.slot.builtin == "strategy" and word in _STRATEGIES:
        return Hover(mention.span, f"by {word}", _STRATEGIES[word])
    if mention.slot.builtin == "function" and not mention.slot.attributes:
        usages = [FUNCTIONS[word][2]] if word in FUNCTIONS else []
        usages += ["count(pattern)" if word == "count" else f"{word}(?x for pattern)"] * (word in AGGREGATES)
        return Hover(mention.span, "\n".join(usages), "") if usages else None
    return None


def _declaration(symbol: Symbol) -> str:
    declared = symbol.owner if symbol.role is Role.VARIABLE else symbol
    statement = declared.document.tree(declared.passage) if declared else None
    if declared is None or statement is None:
        return ""
    try:
        lines = render_statement(statement).split("\n")
    except (RecursionError, ValueError):  # Too deep, or a table whose rows do not line up.
        lines = declared.document.text[declared.passage.start : declared.passage.end].rstrip().split("\n")
    if len(lines) > _MOST_LINES:
        lines[_MOST_LINES:] = [f"  # and {counted(len(lines) - _MOST_LINES, 'more line')}"]
    return "\n".join(lines)


def _remark(symbol: Symbol) -> str:
    owner = symbol.owner
    if owner is None:
        return _comment_above(symbol) if symbol.role is not Role.VARIABLE else ""
    if symbol.role is Role.VARIABLE:
        where = f"the field {owner.name} of {owner.owner.name}" if owner.owner else owner.name
        return (
            f"?{symbol.name} names a fact of {where}." if owner.role is Role.RELATION else f"?{symbol.name} is {where}."
        )
    under = [part.value.text for part in s.walk(symbol.node) if isinstance(part, s.Choice)][1:]
    covers = f" It covers {listing(under)}." if under and symbol.role is Role.VALUE else ""
    return f"{symbol.name} is a {symbol.kind} of {owner.name}.{covers}"


def _comment_above(symbol: Symbol) -> str:
    rows, first = symbol.document.rows, symbol.passage.row
    while first and rows[first - 1].lstrip().startswith("#"):
        first -= 1
    return " ".join(row.strip().lstrip("#").strip() for row in rows[first : symbol.passage.row])
