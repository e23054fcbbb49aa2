"""Changes whole statements in a text, and leaves every other character as it was."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Any, TypeVar

from rulewright.authoring.editing.patches import REST_OF_LINE, Patch, at_end, comments_in, deleted, patched, replaced
from rulewright.errors import Span
from rulewright.language import syntax as s
from rulewright.language.printer import render_file, render_statement

_N = TypeVar("_N", bound=s.Node)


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


class Edits:
    def __init__(self, text: str, statements: Sequence[s.Statement]) -> None:
        self._text, self._statements = text, statements
        self._instead: dict[int, list[s.Statement]] = {}
        self._typed: dict[int, str] = {}
        self._after: defaultdict[int, list[s.Statement]] = defaultdict(list)

    def replace(self, old: s.Statement, *new: s.Statement) -> None:
        """With nothing new, remove it. A statement that says the same keeps its layout."""
        if [render_statement(old)] != list(map(render_statement, new)):
            self._instead[id(old)] = list(new)

    def retype(self, old: s.Statement, text: str) -> None:
        """Replace it with a person's own words."""
        self._typed[id(old)] = text

    def add(self, after: s.Statement | None, *new: s.Statement) -> None:
        """After no statement means at the end of the text."""
        self._after[id(after)] += new

    def applied(self) -> str:
        text = patched(self._text, self._patches())
        last = self._after.get(id(None))
        return patched(text, [at_end(text, render_file(last))]) if last else text

    def _patches(self) -> Iterator[Patch]:
        text = self._text
        gone: list[Span] = []
        for old in self._statements:
            (start, end), instead, more = old.span, self._instead.get(id(old)), self._after.get(id(old), [])
            if id(old) in self._typed:
                yield replaced(text, old.span, self._typed[id(old)])
            elif instead is None and more:
                rest = REST_OF_LINE.match(text, end)
                new = render_file([old, *more]).removeprefix(render_statement(old))
                yield Patch(rest.end(), rest.end(), new.removesuffix("\n")) if rest else Patch(end, end, new)
            elif instead is not None:
                kept = "".join(f"{comment}\n" for comment in comments_in(text, old.span))
                if new := kept + render_file(instead + more).removesuffix("\n"):
                    yield Patch(start, end, new)
                elif gone and not text[gone[-1][1] : start].strip():
                    gone[-1] = gone[-1][0], end  # Neighbours go as one, so that one blank line is left.
                else:
                    gone.append(old.span)
        yield from (deleted(text, span) for span in gone)
