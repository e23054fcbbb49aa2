"""The files of the SMART system: records that start with `.I`, and Boolean queries written with `#and`."""

from __future__ import annotations

import re
from collections.abc import Iterator

from rulewright.documents.errors import DocumentError
from rulewright.documents.reading.document import Document
from rulewright.errors import SlipError, Source
from rulewright.language.spelling import quote

_RECORD = re.compile(r"^\.I[ \t]+(\S+)[ \t]*$", re.MULTILINE)
_FIELD = re.compile(r"^\.([A-Z])[ \t]*$", re.MULTILINE)
_FIELD_NAMES = {"A": "author", "B": "source", "C": "categories", "K": "keywords", "N": "entered"}
_BOOLEAN = re.compile(r"^[ \t]*#q(\w+)\s*=([^;]*)", re.MULTILINE)
_BOOLEAN_TOKEN = re.compile(r"#(and|or|not)\s*\(|'([^']*)'|(\S)")


def is_smart(start: str) -> bool:
    return bool(_RECORD.match(start.lstrip()))


def read_smart(source: Source) -> Iterator[tuple[int, Document]]:
    """Each record, with its line. Cross-references are left out, and so are the zeros that pad a number."""
    before, *parts = _RECORD.split(source.text)
    line = before.count("\n") + 1
    for id_, record in zip(parts[::2], parts[1::2], strict=True):
        unmarked, *marked = _FIELD.split(record)
        found: dict[str, list[str]] = {"W": [unmarked]}
        for letter, text in zip(marked[::2], marked[1::2], strict=True):
            found.setdefault(letter, []).append(text)
        # An indented line starts a paragraph.
        text = re.sub(r"(?<=[.?!])[ \t]*\n[ \t]{2,}", "\n\n", "\n".join(found["W"])).strip()
        fields = {name: _one_line(found[letter], "; ") for letter, name in _FIELD_NAMES.items() if letter in found}
        unpadded = (id_.lstrip("0") or "0") if id_.isdecimal() else id_
        yield line, Document(unpadded, text, _one_line(found.get("T", []), " "), fields)
        line += record.count("\n")


def _one_line(texts: list[str], joint: str) -> str:
    return joint.join(" ".join(text.split()) for text in texts)


def is_boolean(text: str) -> bool:
    return bool(_BOOLEAN.search(text))


def read_boolean(source: Source) -> Iterator[tuple[int, str, str]]:
    """The line and id of each query, and the query as STAIRS writes it."""
    line, counted_to = 1, 0
    for query in _BOOLEAN.finditer(source.text):
        line, counted_to = line + source.text.count("\n", counted_to, query.start()), query.start()
        operators, words = list[str](), list[str]()
        for token in _BOOLEAN_TOKEN.finditer(source.text, *query.span(2)):
            operator, word, mark = token.groups()
            if operator:
                operators.append(operator)
                words.append("(not" if operator == "not" else "(")
            elif word is not None:
                words.append(quote(word))
            elif mark == "," and operators:
                words.append(operators[-1])
            elif mark == ")" and operators:
                operators.pop()
                words.append(")")
            else:
                slip = SlipError(f"{mark} is out of place", "write #and('a', #or('b', 'c'))", token.span())
                raise DocumentError(slip.within(source))
        yield line, query[1], " ".join(words)
