"""Where things are named: what lies under the cursor, where it is declared, and where else it is used."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from rulewright.authoring.services.declarations import Symbol
from rulewright.authoring.services.document import Document, Passage
from rulewright.authoring.services.highlighting import Role
from rulewright.authoring.services.project import Project
from rulewright.authoring.services.slots import CONCLUDED, Reading, Slot
from rulewright.errors import Span
from rulewright.language import syntax as s
from rulewright.language.spelling import fold


class Mention(NamedTuple):
    document: Document
    span: Span
    slot: Slot
    symbols: list[Symbol]
    """What it stands for. Only a value can stand for several things, and a word that is not declared for none."""


def mention_at(project: Project, document: Document, offset: int) -> Mention | None:
    """The word that the cursor is in, or just after."""
    passage = document.passage_at(offset)
    mentions = _mentions(document, passage, _reading(project, document, passage)) if passage else []
    touched = [own for own in mentions if own.span[0] <= offset <= own.span[1]]
    return max(touched, key=lambda own: own.span[0], default=None)


def subject_at(project: Project, document: Document, offset: int) -> Symbol | None:
    """The attribute or relation at the cursor, or else the one that its statement declares or concludes."""
    passage = document.passage_at(offset)
    mentions = _mentions(document, passage, _reading(project, document, passage)) if passage else []
    named = [own for own in mentions if own.symbols and own.symbols[0].role in (Role.ATTRIBUTE, Role.RELATION)]
    touched = [own for own in named if own.span[0] <= offset <= own.span[1]]
    concluded = [own for own in named if own.slot.is_new or own.slot.attributes == CONCLUDED]
    return next((own.symbols[0] for own in touched + concluded + named[-1:]), None)


def definition(project: Project, document: Document, offset: int) -> tuple[Document, Span] | None:
    """Where the word is declared. An `include` leads to its file."""
    if (mention := mention_at(project, document, offset)) and mention.symbols:
        return mention.symbols[0].document, mention.symbols[0].span
    passage = document.passage_at(offset)
    files = (other for start, other in project.library.included(document) if passage and start == passage.start)
    return next(((other, (0, 0)) for other in files), None)


def references(project: Project, symbol: Symbol) -> list[Mention]:
    """Every mention, the declaration included. A value goes with its namesakes in what it is compared with."""
    if symbol.role is Role.VARIABLE:
        own = _mentions(symbol.document, symbol.passage, _reading(project, symbol.document, symbol.passage))
        return [each for each in own if each.symbols and _is_namesake(each.symbols[0], symbol)]
    mentions, links = [], []
    for document, passage in _passages(project, "" if symbol.role is Role.VALUE else fold(symbol.name)):
        reading = _reading(project, document, passage)
        mentions += _mentions(document, passage, reading)
        links += reading.links
    meant = {symbol}
    if symbol.role is Role.VALUE and symbol.owner:
        owners, size = {symbol.owner}, 0
        while len(owners) > size:
            size = len(owners)
            for link in links:
                owners.update(() if owners.isdisjoint(link) else link)
        meant = {value for owner in owners if (value := owner.member(symbol.name)) and _is_namesake(value, symbol)}
    return [each for each in mentions if not meant.isdisjoint(each.symbols)]


def _is_namesake(first: Symbol, second: Symbol) -> bool:
    return first.role is second.role and fold(first.name) == fold(second.name)


def _passages(project: Project, word: str) -> Iterator[tuple[Document, Passage]]:
    """Those that may hold the word. The others need not be parsed."""
    for document in project.documents:
        for passage in document.passages:
            text = document.text[passage.start : passage.end]
            if "\\" in text or word in fold.__wrapped__(text):
                yield document, passage


def _reading(project: Project, document: Document, passage: Passage) -> Reading:
    return Reading(project.declarations, document.tree(passage))


def _mentions(document: Document, passage: Passage, reading: Reading) -> list[Mention]:
    """A variable counts as declared where its statement first has it."""
    variables: dict[str, Symbol] = {}
    mentions = []
    for slot in sorted(reading.slots, key=lambda slot: slot.word.span):
        word, (start, end) = slot.word, slot.word.span
        symbols = reading.meanings(slot)
        if isinstance(word, s.Variable):
            first = Symbol(Role.VARIABLE, s.Name(word.name, span=word.span), word, document, passage)
            first.owner = next(iter(reading.owners(word)), None)
            symbols = [variables.setdefault(fold(word.name), first)]
        if end > start:
            mentions.append(Mention(document, (passage.start + start, passage.start + end), slot, symbols))
    return mentions
