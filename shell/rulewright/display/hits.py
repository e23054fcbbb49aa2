"""Documents that a search found, with the words that count marked."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence

from rich.padding import Padding
from rich.text import Text

from rulewright.api.hits import Hit
from rulewright.display.text import literal
from rulewright.documents.search.contexts import CONTEXT_WIDTH, Piece

INDENT = 8


def highlighted(pieces: Iterable[Piece], is_plain: bool = False) -> Text:
    """Where there are no styles, a marked word stands between asterisks."""
    mark = "*" * is_plain
    return Text.assemble(*(literal(mark + text + mark, "bold yellow") if on else literal(text) for text, on in pieces))


def hit_lines(hit: Hit, is_plain: bool) -> Iterator[Text]:
    head = Text.assemble(literal(f"{hit.score:6.3f}  ", "green"), literal(hit.id, "bold"))
    yield Text.assemble(head, "  ", highlighted(hit.heading, is_plain)) if hit.document.title else head
    if excerpt := hit.excerpt:
        yield Text.assemble(" " * INDENT, highlighted(excerpt, is_plain))


def wrapped(excerpt: Text) -> Padding:
    """An excerpt's line, to be broken between words with its indent kept."""
    return Padding(excerpt[INDENT:], (0, 0, 0, INDENT), expand=False)


def context_lines(hits: Sequence[Hit], is_plain: bool) -> Iterator[Text]:
    """The key words stand one under another."""
    width = max((literal(hit.id).cell_len for hit in hits), default=0)
    for hit in hits:
        for before, words, after in hit.contexts:
            name, left = literal(hit.id, "dim"), literal(before)
            padding = " " * max(1, width + 2 + CONTEXT_WIDTH - name.cell_len - left.cell_len)
            yield Text.assemble(
                name, padding, left, highlighted([Piece(words, True)], is_plain), literal(after.rstrip())
            )
