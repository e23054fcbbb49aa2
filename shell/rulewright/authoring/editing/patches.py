"""A change as a span and its new text, and where such changes go so that comments and blank lines stay in place."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import NamedTuple

from rulewright.errors import Span

_QUOTED_OR_COMMENT = re.compile(r'"(?:[^"\\\n]|\\.)*"|`(?:[^`\\\n]|\\.)+`|(#.*)')
REST_OF_LINE = re.compile(r"[ \t]*(#.*)?$", re.MULTILINE)


class Patch(NamedTuple):
    start: int
    end: int
    new: str


def patched(text: str, patches: Iterable[Patch]) -> str:
    """The patches must not overlap. Those that insert at one place keep their order."""
    pieces, at = [], 0
    for start, end, new in sorted(patches, key=lambda patch: patch[:2]):
        pieces += [text[at:start], new]
        at = end
    return "".join(pieces) + text[at:]


def comments_in(text: str, span: Span) -> list[str]:
    return [comment for comment in _QUOTED_OR_COMMENT.findall(text, *span) if comment]


def has_comment_beside(text: str, span: Span) -> bool:
    rest = REST_OF_LINE.match(text, span[1])
    return bool(rest and rest[1])


def at_end(text: str, lines: str) -> Patch:
    """After a blank line."""
    return Patch(len(text), len(text), "\n" * (bool(text) + (text[-1:] not in ("", "\n"))) + lines)


def replaced(text: str, span: Span, new: str) -> Patch:
    """The new text may end in a comment, which must not swallow what shares its line."""
    start, end = span
    return Patch(start, end, new + "\n" * (text[end : end + 1] not in ("", "\n")))


def inserted(text: str, span: Span, new: str, is_after: bool) -> Patch:
    """New lines beside a statement or a row, set apart by a blank line if that one is."""
    start, end = block(text, span)
    indent = re.match(r"[ \t]*", text[start:end])
    gap = (
        "\n\n"
        if "\n" in text[span[0] : span[1]] and (text.endswith("\n\n", 0, start) or text.startswith("\n\n", end))
        else "\n"
    )
    if not new[:1].isspace() and indent:
        new = indent[0] + new
    if is_after:
        return Patch(end, end, gap + new + "\n" * (text[end : end + 1] not in ("", "\n")))
    return Patch(start, start, "\n" * (text[start - 1 : start] not in ("", "\n")) + new + gap)


def block(text: str, span: Span) -> Span:
    """A statement's lines, with the comment beside it and those that stand right above it."""
    start, end = span
    line = text.rfind("\n", 0, start) + 1
    if not text[line:start].strip():
        start = line
        while start and text[(line := text.rfind("\n", 0, start - 1) + 1) : start].lstrip().startswith("#"):
            start = line
    rest = REST_OF_LINE.match(text, end)
    return start, rest.end() if rest else end


def deleted(text: str, span: Span, keeps_comments: bool = True) -> Patch:
    """Lines that are left empty go too, and with them one of the blank lines around."""
    start, end = span
    comments = comments_in(text, span) * keeps_comments
    line = text.rfind("\n", 0, start) + 1
    rest = re.compile(r"[ \t]*(\n|\Z)").match(text, end)
    if comments or text[line:start].strip() or rest is None:
        return Patch(start, end, "".join(f"{comment}\n" for comment in comments))
    follows_blank = text.endswith("\n\n", 0, line)
    if follows_blank and rest.end() == len(text):
        return Patch(line - 1, len(text), "")
    return Patch(line, rest.end() + ((follows_blank or not line) and text.startswith("\n", rest.end())), "")
