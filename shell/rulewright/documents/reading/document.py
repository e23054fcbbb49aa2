"""One document, whatever kind of file it came from."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True, slots=True)
class Document:
    id: str
    """What it is known by, however often it is indexed again."""
    text: str
    """Paragraphs are parted by blank lines."""
    title: str = ""
    fields: Mapping[str, str] = field(default_factory=dict)
    """Whatever else is known of it, as written. Rules give the fields their types."""
    stamp: str = field(default="", compare=False, repr=False)
    """A digest of its own file, if it has one, so that an unchanged file need not be parsed again."""

    @property
    def whole(self) -> str:
        """What a query searches: the title as a paragraph of its own, then the text."""
        return f"{self.title}\n\n{self.text}" if self.title else self.text
