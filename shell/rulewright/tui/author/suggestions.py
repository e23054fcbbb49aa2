"""The completions, in a box beside the cursor. The editor keeps the keyboard, and passes some keys on."""

from __future__ import annotations

from rich.cells import cell_len
from textual.geometry import Offset

from rulewright.authoring.services.completion import Offer
from rulewright.display.text import literal
from rulewright.tui.author.colours import STYLES
from rulewright.tui.author.listing import Entry, Listing

_HEIGHT, _WIDTH = 6, 44


class Suggestions(Listing, can_focus=False):
    def __init__(self) -> None:
        super().__init__("suggestions")
        self.border_subtitle = "Tab"
        self.is_wanted = False
        """Whether the user has asked for it or moved in it. Until then, Enter ends the line as it always does."""

    @property
    def is_open(self) -> bool:
        return bool(self.items)

    def open(self, offers: list[Offer], word_start: Offset) -> None:
        """Under the word, or above it where there is no room."""
        self.cursor = 0
        self.show(offers, _entry)
        self.scroll_home(animate=False, immediate=True)
        width, height = self.screen.size
        tall = min(len(offers), _HEIGHT) + 2
        top = word_start.y + 1 if word_start.y + tall < height - 1 else word_start.y - tall
        self.styles.width, self.styles.height = _WIDTH, tall
        self.styles.offset = (max(0, min(word_start.x - 1, width - _WIDTH)), max(0, top))
        self.display = True

    def close(self) -> None:
        if self.is_open:
            self.display = self.is_wanted = False
            self.show((), _entry)


def _entry(offer: Offer) -> Entry:
    gap = " " * max(2, _WIDTH - 3 - cell_len(offer.text + offer.detail))
    text = literal("").append_text(literal(offer.text, STYLES.get(offer.role, "")))
    return Entry(text.append_text(literal(gap + offer.detail, "dim")), offer)
