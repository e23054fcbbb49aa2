"""The statements of a knowledge base in reading order, each with what its author wrote about it."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import groupby
from pathlib import Path

from rulewright.errors import Source
from rulewright.knowledge.program import Program
from rulewright.language import syntax as s
from rulewright.language.wording import Wording, bare_comment, read_wording


@dataclass
class Entry:
    source: Source
    statement: s.Statement
    text: str
    """As it was written."""
    apart: list[list[str]] = field(default_factory=list)
    """The paragraphs of comment before it that a blank line parts from it, such as the heading of a section."""
    comments: list[str] = field(default_factory=list)
    row_comments: dict[int, list[str]] = field(default_factory=dict)
    """In a decision table, by where each row starts."""
    below: list[str] = field(default_factory=list)
    """The indented comments under a table's last row."""


def read_entries(program: Program) -> tuple[list[Entry], list[str]]:
    """With an included file's statements in the place of its `include`. Also the comments that end a file."""
    waiting, closing = {Path(source.name): source for source in program.included}, list[str]()

    def entries(source: Source) -> Iterator[Entry]:
        wordings, ending = read_wording(source)
        for wording, after in zip(wordings, [*(each.words[0].above for each in wordings[1:]), ending], strict=False):
            entry = _entry(source, wording)
            while isinstance(entry.statement, s.Table) and after and after[0][:1].isspace():
                entry.below += _prose([after.pop(0)])
            yield entry
            if isinstance(node := wording.statement, s.Include) and (
                other := waiting.pop(Path(source.name).parent / node.path, None)
            ):
                yield from entries(other)
        closing.extend(_prose(ending))

    found = list(entries(program.source))
    while waiting:
        found += entries(waiting.pop(next(iter(waiting))))
    return found, closing


def _entry(source: Source, wording: Wording) -> Entry:
    statement, words = wording.statement, wording.words
    paragraphs = [_prose(lines) for is_comment, lines in groupby(words[0].above, bool) if is_comment]
    attached = paragraphs.pop() if any(words[0].above[-1:]) else []
    entry = Entry(source, statement, source.text[words[0].start : words[-1].end], paragraphs, attached)
    rows, comments = {row.span[0] for row in statement.rows} if isinstance(statement, s.Table) else (), attached
    for at, word in enumerate(words):
        if word.start in rows:
            comments = entry.row_comments[word.start] = []
        comments += _prose([*(word.above if at else ()), word.beside])
    return entry


def _prose(lines: Iterable[str]) -> list[str]:
    return [re.sub(r"^#+ ?", "", bare_comment(line)) for line in lines if line]


def as_heading(paragraph: list[str]) -> str | None:
    """A comment like `# ---- Income`, or a line between two rules of dashes, heads a section."""
    lines = [line.strip(" -=*") for line in paragraph]
    words = [line for line in lines if line]
    return words[0] if len(words) == 1 and re.match(r"\s*[-=*]{2}", paragraph[0]) else None
