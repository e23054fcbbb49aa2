"""A decision table with its comments: found in a file, and written back into it."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise, takewhile

from rulewright.authoring.editing.patches import REST_OF_LINE, Patch, at_end, patched
from rulewright.errors import Source, Span
from rulewright.language import syntax as s
from rulewright.language.formatter import format_source
from rulewright.language.printer import render_statement
from rulewright.language.wording import Word, bare_comment, read_wording


@dataclass(frozen=True)
class Remarks:
    """The comments about one row, or about the head of a table. Each starts with #."""

    above: tuple[str, ...] = ()
    within: tuple[str, ...] = ()
    text: str = ""
    """The row as it stands in the file, with the comments within and beside it. Empty for a new one."""
    is_apart: bool = False
    """Whether a blank line comes before it."""


@dataclass(frozen=True)
class Annotated:
    table: s.Table
    head: Remarks
    rows: tuple[Remarks, ...]
    below: tuple[str, ...] = ()
    span: Span = (0, 0)
    """Where it stands in its file, with all these comments."""
    source: Source | None = field(default=None, compare=False, repr=False)
    """That file, unless it comes from a sheet."""

    @property
    def text(self) -> str:
        return self.source.text[slice(*self.span)] if self.source else ""


def find_tables(source: Source) -> list[Annotated]:
    wordings, ending = read_wording(source)
    after = [*(wording.words[0].above for wording in wordings[1:]), ending]
    found, taken = [], 0
    for wording, following in zip(wordings, after, strict=False):
        table, below = wording.statement, []
        if isinstance(table, s.Table):
            below = list(takewhile(lambda line: line[:1].isspace(), following))
            found.append(replace(_annotated(table, wording.words, source.text, taken, below), source=source))
        taken = len(below)
    return found


def _annotated(table: s.Table, words: list[Word], text: str, taken: int, below: list[str]) -> Annotated:
    """`taken` is how many of the lines above it belong to the table before."""
    starts = {row.span[0] for row in table.rows}
    edges = [0, *(at for at, word in enumerate(words) if word.start in starts), len(words)]
    head, *rows = (_remarks(words[first:beyond], text) for first, beyond in pairwise(edges))
    above = _comments(reversed(list(takewhile(bool, reversed(words[0].above[taken:])))))
    start, end = words[0].start, words[-1].end
    for _ in range(len(above) + bool(above)):
        start = text.rfind("\n", 0, start)
    if words[-1].beside or below:
        for _ in range(len(below) + 1):
            end = (text + "\n").index("\n", end) + 1
        end -= 1
    span = start + bool(above), end
    return Annotated(table, replace(head, above=above), tuple(rows), _comments(below), span)


def _remarks(words: Sequence[Word], text: str) -> Remarks:
    first, last = words[0], words[-1]
    within = _comments([first.beside, *(line for word in words[1:] for line in (*word.above, word.beside))])
    return Remarks(_comments(first.above), within, f"{text[first.start : last.end]} {last.beside}", "" in first.above)


def _comments(lines: Iterable[str]) -> tuple[str, ...]:
    return tuple(bare_comment(line) for line in lines if line)


def written(annotated: Annotated) -> str:
    """In the standard layout. What has a `text` keeps the author's spelling."""
    title, headings, *rows = render_statement(annotated.table).split("\n")
    head = annotated.head

    def lines() -> Iterator[str]:
        yield from head.above
        yield from [head.text] if head.text else [title, *head.within, headings]
        for row, remarks in zip(rows, annotated.rows, strict=True):
            yield from [""] * remarks.is_apart + list(remarks.above)
            yield from [remarks.text] if remarks.text else [*remarks.within[:-1], " ".join([row, *remarks.within[-1:]])]
        yield from (f"  {comment}" for comment in annotated.below)

    return format_source(Source("", "\n".join(lines()))).removesuffix("\n")


def spliced(text: str, replacements: Iterable[tuple[Annotated | None, str]]) -> str:
    """The text with each old table replaced. One that replaces none goes at the end."""
    patches, added = [], []
    for old, new in replacements:
        if old is None:
            added.append(new)
            continue
        start, end = old.span
        # A comment must not swallow a statement that shared a line with the table.
        opening = "\n" * bool(text[text.rfind("\n", 0, start) + 1 : start].strip())
        closing = "\n" * (REST_OF_LINE.match(text, end) is None)
        patches.append(Patch(start, end, opening + new + closing))
    text = patched(text, patches)
    return patched(text, [at_end(text, "\n\n".join(added) + "\n")]) if added else text
