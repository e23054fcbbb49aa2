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

    def __post_init__(self) -> None:
        """From Python, a number may stand for an id or a field, and None for what is missing."""
        if not (type(self.id) is type(self.text) is type(self.title) is str):
            for name in ("id", "text", "title"):
                object.__setattr__(self, name, "" if (own := getattr(self, name)) is None else str(own))
        if self.fields and not all(type(value) is str for value in self.fields.values()):
            stated = {name: str(value) for name, value in self.fields.items() if value is not None}
            object.__setattr__(self, "fields", stated)

    @property
    def whole(self) -> str:
        """What a query searches: the title as a paragraph of its own, then the text."""
        return f"{self.title}\n\n{self.text}" if self.title else self.text
