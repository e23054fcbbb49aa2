"""Between the protocol's view of a text and ours. It has other line ends, and counts columns in code units."""

from __future__ import annotations

from bisect import bisect_left
from io import BytesIO
from pathlib import Path

from lsprotocol import types
from pygls.workspace import PositionCodec

from rulewright.authoring.services.document import Document
from rulewright.errors import Source, Span
from rulewright.files import encoding_of
from rulewright.knowledge.loader import read_source


def with_line_feeds(text: str) -> str:
    """Every line and column stays where it was."""
    return text.replace("\r\n", "\n").replace("\r", "\n")


def read_as_editors_do(path: Path) -> Source:
    """Without composing accents, as loading does: that would move the columns at which the editor makes our edits."""
    _, data = read_source(path)
    return Source(str(path), with_line_feeds(data.decode(encoding_of(BytesIO(data))).removeprefix("\ufeff")))


class Positions:
    def __init__(self, codec: PositionCodec) -> None:
        self._codec = codec

    def units(self, text: str) -> int:
        count: int = len(text) if text.isascii() else self._codec.client_num_units(text)  # type: ignore[no-untyped-call,unused-ignore]
        return count

    def offset(self, document: Document, position: types.Position) -> int:
        row = document.rows[position.line] if position.line < len(document.rows) else ""
        column = bisect_left(range(len(row)), position.character, key=lambda at: self.units(row[:at]))
        return document.offset((position.line, column))

    def range(self, document: Document, span: Span) -> types.Range:
        ends = map(document.position, span)
        return types.Range(*(types.Position(row, self.units(document.rows[row][:column])) for row, column in ends))
