"""The completions, in a box beside the cursor.

The editor draws it over its own lines. A widget would have the whole screen laid out again at every key.
"""

from __future__ import annotations

from rich.console import Console
from rich.style import Style
from rich.text import Text
from textual.geometry import Offset, Region, Size
from textual.strip import Strip

from rulewright.authoring.services.completion import Offer
from rulewright.display.text import literal
from rulewright.tui.author.colours import STYLES

_MOST_SHOWN, _WIDTH = 6, 44


class Suggestions:
    def __init__(self) -> None:
        self.offers: list[Offer] = []
        self.cursor = 0
        self.is_wanted = False
        """Whether the user has asked for it or moved in it. Until then, Enter ends the line as it always does."""
        self.region = Region()

    def open(self, offers: list[Offer], word: Offset, room: Size) -> None:
        """Under the word, or above it where there is more room."""
        wanted, below = min(len(offers), _MOST_SHOWN) + 2, room.height - word.y - 1
        is_below = below >= min(wanted, word.y)
        height, width = min(wanted, below if is_below else word.y), min(_WIDTH, room.width)
        left = max(0, min(word.x - 1, room.width - width))
        self.offers, self.cursor = offers, 0
        self.region = Region(left, word.y + 1 if is_below else word.y - height, width, height)

    def close(self) -> None:
        self.offers, self.is_wanted, self.region = [], False, Region()

    def move(self, step: int) -> None:
        self.cursor, self.is_wanted = (self.cursor + step) % len(self.offers), True

    def offer_at(self, y: int) -> Offer | None:
        """None on the border."""
        first = max(0, self.cursor - (self.region.height - 3))
        return self.offers[first + y - self.region.y - 1] if self.region.y < y < self.region.bottom - 1 else None

    def drawn_over(self, line: Strip, y: int, console: Console, box: Style, chosen: Style) -> Strip:
        left, inner = self.region.x, self.region.width - 2
        if not self.region.y <= y < self.region.bottom:
            return line
        if offer := self.offer_at(y):
            name, detail = (literal(" ".join(own.split())) for own in (offer.text, offer.detail))
            name.truncate(inner, overflow="ellipsis")
            detail.truncate(max(0, inner - name.cell_len - 2))
            gap = " " * (inner - name.cell_len - detail.cell_len)
            text = Text.assemble((name.plain, STYLES.get(offer.role, "")), gap, (detail.plain, "dim"))
            text.stylize_before(chosen if offer is self.offers[self.cursor] else box)
            text = Text.assemble(("│", "blue"), text, ("│", "blue"))
        elif y == self.region.y:
            text = Text.assemble((f"╭{'─' * inner}╮", "blue"))
        else:
            count = f" {self.cursor + 1}/{len(self.offers)} ─" * (len(self.offers) > self.region.height - 2)
            text = Text.assemble((f"╰{f'{count} Tab ─':─>{inner}}╯", "blue"))
        drawn = Strip(text.render(console)).apply_style(box)
        return Strip.join([line.crop(0, left), drawn, line.crop(self.region.right)])
