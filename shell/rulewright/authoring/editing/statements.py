"""Changes whole statements in a text, and leaves every other character as it was."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from difflib import SequenceMatcher, unified_diff
from typing import Any, TypeVar

from rulewright.language import syntax as s
from rulewright.language.printer import render_file, render_statement

_N = TypeVar("_N", bound=s.Node)

_QUOTED_OR_COMMENT = re.compile(r'"(?:[^"\\\n]|\\.)*"|`(?:[^`\\\n]|\\.)+`|(#.*)')
_REST_OF_LINE = re.compile(r"[ \t]*(#.*)?$", re.MULTILINE)


def rewritten(root: _N, change: Callable[[s.Node], s.Node]) -> _N:
    """The tree with `change` applied to every node, children first."""

    def visit(item: Any) -> Any:
        if isinstance(item, tuple):
            return tuple(map(visit, item))
        if not isinstance(item, s.Node):
            return item
        names: tuple[str, ...] = item.__match_args__
        return change(replace(item, **{name: visit(getattr(item, name)) for name in names}))

    changed: _N = visit(root)
    return changed


def comments_in(text: str, node: s.Node) -> list[str]:
    return [comment for comment in _QUOTED_OR_COMMENT.findall(text, *node.span) if comment]


def has_comment_beside(text: str, node: s.Node) -> bool:
    rest = _REST_OF_LINE.match(text, node.span[1])
    return bool(rest and rest[1])


class Edits:
    def __init__(self, text: str, statements: Sequence[s.Statement]) -> None:
        self._text, self._statements = text, statements
        self._instead: dict[int, list[s.Statement]] = {}
        self._after: defaultdict[int, list[s.Statement]] = defaultdict(list)

    def replace(self, old: s.Statement, *new: s.Statement) -> None:
        """With nothing new, remove it. A statement that says the same keeps its layout."""
        if [render_statement(old)] != list(map(render_statement, new)):
            self._instead[id(old)] = list(new)

    def add(self, after: s.Statement | None, *new: s.Statement) -> None:
        """After no statement means at the end of the text."""
        self._after[id(after)] += new

    def applied(self) -> str:
        text = self._text
        if last := self._after[id(None)]:
            text += "\n" * (bool(text) + (bool(text) and not text.endswith("\n"))) + render_file(last)
        for old in reversed(self._statements):
            (start, end), more = old.span, self._after[id(old)]
            if id(old) in self._instead:
                new = render_file(self._instead[id(old)] + more).removesuffix("\n")
                kept = "".join(f"{comment}\n" for comment in comments_in(self._text, old))
                text = text[:start] + kept + new + text[end:] if kept or new else without(text, start, end)
            elif more:
                rest = _REST_OF_LINE.match(text, end)
                new = render_file([old, *more]).removeprefix(render_statement(old)).removesuffix("\n")
                end = rest.end() if rest else end
                text = text[:end] + new + "\n" * (rest is None) + text[end:]
        return text


def without(text: str, start: int, end: int) -> str:
    """A statement alone on its lines takes them with it, and one of the blank lines around it."""
    before, after = text[:start].rstrip(" \t"), text[end:].lstrip(" \t")
    if before[-1:] not in ("", "\n") or after[:1] not in ("", "\n"):
        return text[:start] + text[end:]
    after = after[1:]
    return before[:-1] + after if before.endswith("\n\n") and after[:1] in ("", "\n") else before + after


def difference(old: str, new: str, old_name: str, new_name: str, context: int = 1) -> str:
    """A unified diff, which is empty if the texts are the same."""

    def lines(text: str) -> list[str]:
        *whole, last = text.split("\n")
        return whole + [f"{last}\n\\ No newline at end of file"] * bool(last)

    return "\n".join(unified_diff(lines(old), lines(new), old_name, new_name, lineterm="", n=context))


def encoded_like(data: bytes, old: str, new: str) -> bytes:
    """The new text in the encoding of `data`, whose text is `old`. Lines that are unchanged keep their bytes."""
    for encoding in {b"\xff\xfe": ["utf-16-le"], b"\xfe\xff": ["utf-16-be"]}.get(data[:2], ["utf-8", "cp1252"]):
        try:
            raw = data.decode(encoding)
            break
        except UnicodeDecodeError:
            raw = old
    mark = "\ufeff" * raw.startswith("\ufeff")
    parts = re.split("(\r\n|\r|\n)", raw.removeprefix(mark))
    usual = next((end for end, _ in Counter(parts[1::2]).most_common()), "\n")
    saved = list(zip(parts[::2], [*parts[1::2], usual], strict=True))
    lines = [(line, usual) for line in new.split("\n")]
    if saved != [(line, usual) for line in old.split("\n")]:  # Matching is slow, and most files have no need of it.
        matcher = SequenceMatcher(None, old.split("\n"), new.split("\n"), autojunk=False)
        for at, to, size in matcher.get_matching_blocks():
            lines[to : to + size] = saved[at : at + size]
    text = mark + "".join(line + end for line, end in lines).removesuffix(lines[-1][1])
    try:
        return text.encode(encoding)
    except UnicodeEncodeError:
        return text.encode()
