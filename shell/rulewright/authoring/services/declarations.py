"""What a knowledge base declares, as far as can be told from a text that may have mistakes."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property

from rulewright.authoring.services.document import Document, Passage
from rulewright.authoring.services.highlighting import Role, word_of
from rulewright.errors import SlipError, Span
from rulewright.knowledge import types as t
from rulewright.knowledge.literals import check_type
from rulewright.language import syntax as s
from rulewright.language.spelling import Lexicon, fold

_DECLARING = frozenset(("INPUT", "GOAL", "DERIVED", "LET", "TOPIC", "RELATION"))


@dataclass(eq=False)
class Symbol:
    """Something that has a name. `node` declares it, and its spans are counted from the start of the passage."""

    role: Role
    word: s.Word
    node: s.Node
    document: Document = field(repr=False)
    passage: Passage
    owner: Symbol | None = None
    """The relation of a field, or the attribute or field of a value."""

    @property
    def name(self) -> str:
        return self.word.text

    @property
    def span(self) -> Span:
        return self.passage.start + self.word.span[0], self.passage.start + self.word.span[1]

    @property
    def kind(self) -> str:
        """What the author would call it."""
        if self.role in (Role.ATTRIBUTE, Role.RULE):
            return self.passage.keyword.lower()
        return self.role.value

    @cached_property
    def members(self) -> list[Symbol]:
        """A relation's fields, or the declared values of an attribute or a field."""
        node, where = self.node, (self.document, self.passage, self)
        if isinstance(node, s.Relation):
            return [Symbol(Role.FIELD, own.name, own, *where) for own in node.fields]
        choices = s.walk(node.type) if isinstance(node, s.Input | s.Concluded | s.Field) else ()
        return [Symbol(Role.VALUE, own.value, own, *where) for own in choices if isinstance(own, s.Choice)]

    @cached_property
    def type(self) -> t.Type | None:
        with suppress(SlipError):
            if isinstance(self.node, s.Input | s.Concluded | s.Field):
                return check_type(self.node.type)
        return t.BOOLEAN if isinstance(self.node, s.Topic) else None

    def member(self, word: str) -> Symbol | None:
        with suppress(SlipError):
            if self.type and (choice := t.choice_of(self.type)):
                code = choice.find(word)
                return None if code is None else self.members[code]
        alike = [own for own in self.members if fold(own.name) == fold(word)]
        return next((own for own in alike if own.name == word), alike[0] if alike else None)


class Names:
    """Where a name is declared twice, the first declaration counts."""

    def __init__(self) -> None:
        self._lexicon: Lexicon[Symbol] = Lexicon()
        self.folded: list[tuple[str, Symbol]] = []

    def __iter__(self) -> Iterator[Symbol]:
        return iter(self._lexicon.exact.values())

    def add(self, symbol: Symbol) -> None:
        if symbol.name and symbol.name not in self._lexicon.exact:
            self._lexicon.add(symbol.name, symbol)
            self.folded.append((fold(symbol.name), symbol))

    def get(self, word: str) -> Symbol | None:
        try:
            return self._lexicon.get(word)
        except SlipError:
            return None


class Declarations:
    def __init__(self, documents: Sequence[Document]) -> None:
        self._documents = documents
        self.attributes, self.relations = Names(), Names()
        for document in documents:
            for passage in document.passages:
                node = document.tree(passage) if passage.keyword in _DECLARING else None
                if isinstance(node, s.Input | s.Concluded | s.Let | s.Topic):
                    for name in node.names if isinstance(node, s.Topic) else (node.name,):
                        self.attributes.add(Symbol(Role.ATTRIBUTE, name, node, document, passage))
                elif isinstance(node, s.Relation):
                    self.relations.add(Symbol(Role.RELATION, node.name, node, document, passage))

    @cached_property
    def rules(self) -> Names:
        """Rules and tables. Their names are taken from the tokens, since parsing them all would take too long."""
        names = Names()
        for document in self._documents:
            for passage in document.passages:
                if passage.keyword in ("RULE", "TABLE") and (name := name_after_keyword(document, passage)):
                    names.add(Symbol(Role.RULE, name, name, document, passage))
        return names

    def is_attribute(self, word: str) -> bool:
        return self.attributes.get(word) is not None


def name_after_keyword(document: Document, passage: Passage) -> s.Name | None:
    """The name or the title that follows the statement's keyword."""
    for row in range(passage.row, len(document.rows)):
        shift = document.offset((row, 0)) - passage.start
        for token in document.lines[row].tokens:
            if shift + token.start > 0 and token.terminal.isupper():
                if token.terminal not in ("NAME", "QUOTED_NAME", "STRING") or token.start == token.end:
                    return None
                span = (shift + token.start, shift + token.end)
                return s.Name(word_of(token, document.rows[row]), token.terminal != "NAME", span=span)
    return None
