"""The lines of the outline and of each panel."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import islice
from pathlib import Path
from textwrap import wrap
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple

from rich.text import Text
from textual.binding import Binding, BindingType

from rulewright.authoring.services.dependencies import Graph
from rulewright.authoring.services.diagnostics import Diagnostic, TestResult
from rulewright.authoring.services.mentions import Mention
from rulewright.authoring.services.outline import SECTION, Item
from rulewright.display.text import claim, clipped, literal
from rulewright.errors import Place, counted
from rulewright.explain.steps import Step
from rulewright.tui.author.colours import MISTAKE, WARNING
from rulewright.tui.rows import Rows, aligned, column_widths

if TYPE_CHECKING:
    from rulewright.authoring.services.coverage import Coverage

MOST_LINES = 200
_WIDEST_CELL = 24
_KINDS = {"input": "green", "goal": "magenta", "topic": "magenta", "derived": "cyan", "let": "cyan", "test": "yellow"}


class Entry(NamedTuple):
    text: Text
    target: Any = None
    """Where it leads."""


class Listing(Rows):
    """Rows that lead to places in the text."""

    FOCUS_ON_CLICK = False  # A panel grows when it has the focus, and its lines would move from under the pointer.
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "choose", "Go there", show=False, tooltip="Show this line's place in the rules")
    ]

    items: Sequence[Any] = ()

    def offer(self, items: Sequence[Any], entry: Callable[[Any], Entry] = lambda item: item) -> None:
        """The items are entries, unless `entry` makes one of each when it is seen."""
        self.items, self._entry = items, entry
        self.show(len(items), lambda place: entry(items[place]).text, self.cursor or 0)

    @property
    def target(self) -> Any:
        return None if self.cursor is None else self._entry(self.items[self.cursor]).target


def line(*parts: str | tuple[str, str], target: object = None) -> Entry:
    pieces = (literal(part) if isinstance(part, str) else literal(*part) for part in parts)
    return Entry(Text.assemble(*pieces), target)


def remark(words: str, width: int) -> list[Entry]:
    return [line((own, "dim")) for own in wrap(words, width)]


def _where(place: Place | None, main: str) -> str:
    return "" if place is None else str(place.line) if place.file == main else f"{Path(place.file).name}:{place.line}"


def outline_entry(item: Item) -> Entry:
    if item.kind == SECTION:
        return line((item.name, "bold"), target=item)
    return line((f" {item.kind:<8}", _KINDS.get(item.kind, "blue")), " " * (len(item.kind) > 7), item.name, target=item)


def problems(found: Sequence[Diagnostic], main: str, width: int) -> Iterator[Entry]:
    for own in found[:MOST_LINES]:
        place = own.problem.place
        mark, head = ("! ", WARNING) if own.kind else ("✗ ", MISTAKE), f"{_where(place, main):>4}  "
        room, indent = max(20, width - len(head) - 2), " " * (len(head) + 2)
        first, *rest = wrap(clipped(own.problem.message), room)
        yield line(mark, (head, "dim"), first, target=place)
        yield from (line(indent, words, target=place) for words in rest)
        yield from (line(indent, (words, "dim"), target=place) for words in wrap(clipped(own.problem.hint), room))
    if len(found) > MOST_LINES:
        yield line((f"and {len(found) - MOST_LINES:,} more, which rulewright check lists", "dim"))


def tests(results: Sequence[TestResult]) -> Iterator[Entry]:
    """Failures come first, each with why its expectation was not met."""
    for test in sorted(results, key=lambda test: not test.failures):
        mark = ("✗ ", MISTAKE) if test.failures else ("✓ ", "green")
        yield line(mark, (test.title, "bold" * bool(test.failures)), target=test.place)
        for problem, reasons in test.failures:
            yield line("  ", (problem.message, MISTAKE), target=problem.place)
            places = [problem.place]
            for branch, words, note, status, place in reasons:
                # A premise leads to the rule that it is under.
                depth = len(branch) // 3 + 1
                places[depth:] = [place or places[:depth][-1]]
                text = Text.assemble(literal(f"  {branch}", "dim"), claim(Step(words, status=status)))
                yield Entry(text.append_text(literal(f"   {note}", "dim")), places[-1])


def dependencies(graph: Graph, name: str | None) -> Iterator[Entry]:
    """Each line leads to a declaration, by its name."""
    if name is None or name not in graph.kinds:
        yield from islice((own for top in graph.tops for own in _tree(graph, graph.reads, top, "")), MOST_LINES)
        return
    if graph.reads[name]:
        yield from islice(_tree(graph, graph.reads, name, "is worked out from"), MOST_LINES)
    if graph.readers[name] or graph.kinds[name] != "goal":
        words = "is used by" if graph.readers[name] else "is used by no other attribute or relation"
        yield from islice(_tree(graph, graph.readers, name, words), MOST_LINES)


def _tree(graph: Graph, edges: Mapping[str, list[str]], root: str, words: str) -> Iterator[Entry]:
    steps = {root: Step(root, words or graph.kinds[root])}
    for step in (waiting := [steps[root]]):
        for name in edges[step.claim]:
            if name not in steps:
                steps[name] = Step(name, graph.kinds[name])
                waiting.append(steps[name])
            step.children.append(steps[name])
    for step, depth, branch, note in steps[root].lines():
        style = _KINDS.get(graph.kinds[step.claim], "blue") + " bold" * (not depth)
        yield line((branch, "dim"), (step.claim, style), (f"  {note}", "dim"), target=step.claim)


def rows(found: Coverage, width: int) -> Iterator[Entry]:
    verdict = "" if found.wrong is None else f", {found.wrong:,} with a wrong {found.goal}"
    yield line(
        (found.rule, "bold blue"),
        f" covers {found.covered:,} of {counted(found.total, 'row')}, and counts in {found.counted:,}",
        (verdict, MISTAKE if found.wrong else "green"),
    )
    if found.wrong is None:
        yield from remark("No column has the right answers for a goal that rests on it.", width)
    grid = [[literal(words, "bold") for words in ("line", "", *map(_cell, found.headings))]]
    for row in found.rows:
        outcome = "gives way" if not row.counts else "" if found.wrong is None else "✓"
        outcome = f"✗ {row.miss.answered}, not {row.miss.expected}" if row.miss else outcome
        style = MISTAKE if row.miss else "" if row.counts else "dim"
        grid.append([literal(words, style) for words in (row.line, outcome, *map(_cell, row.cells))])
    widths = column_widths(grid)
    yield from (Entry(aligned(cells, widths)) for cells in grid if found.rows)
    if found.covered > len(found.rows):
        yield line((f"and {found.covered - len(found.rows):,} more", "dim"))


def _cell(words: str) -> str:
    return words if len(words) <= _WIDEST_CELL else words[: _WIDEST_CELL - 1] + "…"


def use(mention: Mention, main: str) -> Entry:
    place = mention.document.place(mention.span)
    before, start = place.excerpt[: place.column - 1], place.column - 1
    word, after = place.excerpt[start : start + place.width], place.excerpt[start + place.width :]
    return line((f"{_where(place, main):>4}  ", "dim"), before.lstrip(), (word, "bold underline"), after, target=place)
