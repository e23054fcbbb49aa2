"""What can be typed at the cursor. The parser's state gives the keywords, and the statement's tree the names."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from itertools import chain, islice
from typing import NamedTuple

from rulewright.authoring.services.declarations import Declarations, Symbol
from rulewright.authoring.services.document import Document
from rulewright.authoring.services.highlighting import Role
from rulewright.authoring.services.renaming import spelt
from rulewright.authoring.services.scanning import COMMENT, MORE, Stack, grammar, scan_line
from rulewright.authoring.services.slots import Reading, Slot
from rulewright.authoring.services.trees import read_statement
from rulewright.errors import Span
from rulewright.knowledge import types as t
from rulewright.knowledge.conditions import FUNCTIONS
from rulewright.knowledge.patterns import AGGREGATES
from rulewright.knowledge.program import Strategy
from rulewright.language import syntax as s
from rulewright.language.spelling import fold

MOST_OFFERED = 100
_HOLE = "hole"
"""Stands in for the word being typed, so that the statement can be parsed."""
_CONSTANTS = ("true", "false", "unknown")
_BUILTINS = {
    "type": list(t.PLAIN_TYPES),
    "strategy": list(map(str, Strategy)),
    "function": [*FUNCTIONS, *AGGREGATES],
}
_Folded = list[tuple[str, Symbol]]


class Offer(NamedTuple):
    text: str
    """As it must be written here."""
    name: str
    role: Role
    detail: str = ""


class Completions(NamedTuple):
    span: Span
    """What an offer replaces."""
    offers: list[Offer]


def complete(names: Declarations, document: Document, offset: int) -> Completions:
    """The offers that start as the word before the cursor does, and then those that hold it."""
    row, column = document.position(offset)
    line, text = scan_line(document.lines[row].before, document.rows[row][:column]), document.rows[row]
    last = line.tokens[-1] if line.tokens else None
    start, stack = column, line.after
    if last and last.terminal in (COMMENT, MORE):
        return Completions((offset, offset), [])
    if last and last.end == column and (text[last.start] in '"`?_' or text[last.start].isalnum()):
        start, stack = last.start, last.stack
        # What was supplied to make sense of half a word is not in the text.
        for token in reversed(line.tokens[:-1]):
            stack = token.stack if token.start == start else stack
    typed = text[start:column]
    # The closing quote of a word that is being retyped goes with it.
    is_closed = typed[:1] in ('"', "`") and typed.count(typed[0]) == 1 and text[column : column + 1] == typed[0]
    span, wanted = (offset - len(typed), offset + is_closed), fold(typed.strip('"`'))
    named = list(_names(names, document, span, stack, wanted))
    offers = named + ([] if typed[:1] in ('"', "`") else list(_keywords(stack, wanted)))
    offers = sorted(dict.fromkeys(offers), key=lambda offer: not fold(offer.name).startswith(wanted))
    return Completions(span, offers[:MOST_OFFERED])


def _keywords(stack: Stack, wanted: str) -> Iterator[Offer]:
    rules = grammar()
    accepted = sorted(rules.accepts(stack), key=rules.openers.__contains__)
    words = (rules.keywords[terminal] for terminal in accepted if terminal in rules.keywords)
    return (Offer(word, word, Role.KEYWORD) for word in words if word.startswith(wanted))


def _names(names: Declarations, document: Document, span: Span, stack: Stack, wanted: str) -> Iterator[Offer]:
    accepted, passage = grammar().accepts(stack), document.passage_at(span[0] - 1)
    if passage is None or not {"NAME", "LABEL", "VARIABLE"}.intersection(accepted):
        return
    before, after = document.text[passage.start : span[0]], document.text[span[1] : max(passage.end, span[1])]
    if passage.keyword == "TABLE":
        before, after = _without_other_rows(before), after.partition("\n")[0]
    for rest in (after, ""):
        reading = Reading(names, read_statement(f"{before} {_HOLE}{' ' if 'NAME' in accepted else ''}{rest}"))
        if slot := next((own for own in reading.slots if own.word.span[0] == len(before) + 1), None):
            break
    if slot and not slot.is_new and not wanted.startswith("?"):
        yield from _fillers(names, slot, wanted)
    if "VARIABLE" in accepted and passage.keyword != "FACT":
        words = (f"?{own.word.name}" for own in reading.slots if isinstance(own.word, s.Variable) and own.word.name)
        yield from (Offer(word, word, Role.VARIABLE) for word in words if wanted in fold(word))


def _without_other_rows(table: str) -> str:
    """The headings and the last row, since a long table would take too long to parse at every key."""
    lines = table.split("\n")
    rows = [at for at, line in enumerate(lines) if line.lstrip().startswith("[")]
    return "\n".join(lines[: rows[1]] + lines[rows[-1] :]) if len(rows) > 2 else table


def _fillers(names: Declarations, slot: Slot, wanted: str) -> Iterator[Offer]:
    def offers(words: _Folded, ending: str = "", fits: Callable[[Symbol], bool] = bool) -> Iterator[Offer]:
        starting = (own for word, own in words if word.startswith(wanted))
        holding = (own for word, own in words if wanted in word and not word.startswith(wanted))
        for own in islice(filter(fits, chain(starting, holding)), MOST_OFFERED):
            # Outside brackets, a bare word that names an attribute is the attribute.
            is_hidden = own.role is Role.VALUE and bool(slot.attributes) and names.is_attribute(own.name)
            yield Offer(spelt(own.name, own.role, slot.is_label, is_hidden) + ending, own.name, own.role, _detail(own))

    def could_stand(attribute: Symbol) -> bool:
        """Where a declared value is wanted, only another choice could stand for it."""
        is_alike = not is_choice or isinstance(getattr(attribute.node, "type", attribute.node), s.ChoiceType | s.Let)
        return is_alike and attribute.kind in slot.attributes and attribute not in owners

    owners = [owner for owner in slot.values_of if owner.role is not Role.RELATION]
    is_choice = any(owner.members for owner in owners)
    yield from offers([(fold(value.name), value) for owner in owners for value in owner.members])
    if slot.is_label and not slot.attributes:
        constants = _CONSTANTS if any(owner.type == t.BOOLEAN for owner in owners) else _CONSTANTS[2:]
        yield from (Offer(word, word, Role.VALUE) for word in constants if word.startswith(wanted))
    if slot.fields_of:
        yield from offers([(fold(own.name), own) for own in slot.fields_of.members], ": " * bool(slot.values_of))
    if slot.attributes:
        yield from offers(names.attributes.folded, fits=could_stand)
    if slot.relations and not owners:
        yield from offers(names.relations.folded, "(" * bool(slot.attributes))
    if slot.rules:
        yield from offers(names.rules.folded, " fired" * bool(slot.attributes), lambda own: own.kind == "rule")
    for word in () if is_choice and slot.builtin == "function" else _BUILTINS.get(slot.builtin, ()):
        if word.startswith(wanted):
            yield Offer(word, word, Role.RELATION if slot.builtin == "function" else Role.TYPE, slot.builtin)


def _detail(symbol: Symbol) -> str:
    return f"{symbol.kind} of {symbol.owner.name}" if symbol.owner else symbol.kind
