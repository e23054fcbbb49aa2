"""The statements of a file, in order, under the headings that its comments give."""

from __future__ import annotations

import re
from collections.abc import Iterator
from heapq import merge
from itertools import groupby
from operator import attrgetter, itemgetter
from typing import NamedTuple

from rulewright.authoring.services.declarations import name_after_keyword
from rulewright.authoring.services.document import Document, Passage
from rulewright.authoring.services.scanning import COMMENT
from rulewright.errors import Span
from rulewright.language import syntax as s

SECTION = "section"
_HEADING = re.compile(r"^#+[ \t]*[-=#]{3,}[ \t]*(\w.*)", re.MULTILINE)
_CONCLUSION = re.compile(r"\b(?:then|do)\s+([^\n#]+)", re.IGNORECASE)
_LONGEST = 80


class Item(NamedTuple):
    kind: str
    """The statement's keyword, or SECTION for a comment such as `# ---- Income`."""
    name: str
    span: Span
    name_span: Span


def outline(document: Document) -> Iterator[Item]:
    """Rules are not parsed, so that it is quick."""
    headings = _HEADING.finditer(document.text)
    sections = (Item(SECTION, own[1].partition(". ")[0].rstrip(" \t-=#."), own.span(), own.span()) for own in headings)
    statements = (item for passage in document.passages for item in _items(document, passage))
    for (kind, _), run in groupby(merge(sections, statements, key=attrgetter("span")), key=itemgetter(0, 1)):
        alike = list(run)
        # A run of facts about one relation is one item.
        yield from [alike[0]._replace(span=(alike[0].span[0], alike[-1].span[1]))] if kind == "fact" else alike


def _items(document: Document, passage: Passage) -> list[Item]:
    kind, start = passage.keyword.lower(), passage.start
    span = start, _end(document, passage)
    topic = document.tree(passage) if kind == "topic" else None
    names = topic.names if isinstance(topic, s.Topic) else [name_after_keyword(document, passage)]
    if kind != "require" and (named := [name for name in names if name and name.text.strip()]):
        return [Item(kind, name.text, span, (start + name.span[0], start + name.span[1])) for name in named]
    conclusion = _CONCLUSION.search(document.text, *span) if kind == "rule" else None
    words = conclusion[1] if conclusion else document.text[start + len(kind) : span[1]]
    return [Item(kind, " ".join(words[:_LONGEST].split()) or kind, span, (start, start + len(kind)))]


def _end(document: Document, passage: Passage) -> int:
    """Of its last word."""
    for row in range(document.position(passage.end)[0], passage.row - 1, -1):
        shift = document.offset((row, 0))
        for token in reversed(document.lines[row].tokens):
            if token.terminal != COMMENT and shift + token.start < passage.end:
                return shift + token.end
    return passage.end
