"""An explanation as a tree that can be opened and closed, and that leads to the rules."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from textwrap import wrap
from typing import ClassVar

from rich.text import Text
from textual.binding import Binding, BindingType

from rulewright.display.text import STATUS_STYLES, clipped, literal
from rulewright.errors import Place
from rulewright.explain.steps import Status, Step
from rulewright.tui.navigation import GoAuthor
from rulewright.tui.rows import Rows

_OPEN_AT_FIRST, _SIBLINGS_AT_ONCE = 40, 100
_NARROWEST = 24
_SIGNS = {Status.HOLDS: "✓ ", Status.FAILS: "✗ ", Status.UNKNOWN: "? ", Status.REMARK: ""}


@dataclass(eq=False)
class Node:
    step: Step
    parent: Node | None = None
    branch: str = ""
    trunk: str = ""
    """The guides that go down beside it."""
    children: list[Node] | None = None
    """None while it is closed."""
    withheld: list[Step] = field(default_factory=list)
    """For the line that stands in for the rest of a long list."""
    lines: list[Text] = field(default_factory=list)
    drawn_for: tuple[int, bool] | None = None
    """The width for which it has those lines, and whether it was open."""


class ExplanationTree(Rows):
    """Only what is open is worked out, since a proof may be very large. Long lines wrap, as Textual's tree's do not."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "choose", "Open the rule", show=False, tooltip="Edit the rule behind this step"),
        Binding("right", "fold(False)", show=False),
        Binding("left", "fold(True)", show=False),
        Binding("space", "fold(None)", show=False),
    ]

    def __init__(self) -> None:
        super().__init__("explanation", "How")
        self.root, self.heading = Node(Step("")), ""
        self._below: Callable[[Step], list[Step]] = _children
        self._lines: list[tuple[Node, Text]] = []

    def explain(self, heading: str, step: Step, below: Callable[[Step], list[Step]] | None = None) -> None:
        """`below` gives a step's children, where they are worked out only when they are wanted."""
        self.root, self._below = Node(step), below or _children
        if heading != self.heading:
            self.heading, self.border_title = heading, literal(heading)
        waiting, shown = [self.root], 0
        while waiting and shown < _OPEN_AT_FIRST:
            children = self._open(waiting.pop())
            waiting += reversed(children)
            shown += len(children)
        self._lay_out(self.root)

    def _open(self, node: Node) -> list[Node]:
        node.children = [] if node.withheld else self._offspring(node, self._below(node.step))
        return node.children

    def _offspring(self, parent: Node, steps: list[Step]) -> list[Node]:
        trunk = parent.trunk if len(parent.trunk) <= self._width - _NARROWEST else "… "
        nodes = [Node(step, parent) for step in steps[:_SIBLINGS_AT_ONCE]]
        if withheld := steps[_SIBLINGS_AT_ONCE:]:
            nodes.append(Node(Step(f"and {len(withheld):,} more", status=Status.REMARK), parent, withheld=withheld))
        for node in nodes:
            node.branch, node.trunk = (
                (trunk + "└─", trunk + "  ") if node is nodes[-1] else (trunk + "├─", trunk + "│ ")
            )
        return nodes

    @property
    def _width(self) -> int:
        return (self.size.width or self.app.size.width - 4) - 1

    def _lay_out(self, current: Node) -> None:
        lines: list[tuple[Node, Text]] = []
        waiting, width, cursor = [self.root], self._width, 0
        while waiting:
            node = waiting.pop()
            cursor = len(lines) if node is current else cursor
            if node.drawn_for != (look := (width, bool(node.children))):
                node.lines, node.drawn_for = self._wrapped(node, width), look
            lines += ((node, line) for line in node.lines)
            waiting += reversed(node.children or ())
        self._lines = lines
        self.show(len(lines), lambda place: lines[place][1], cursor)

    def _wrapped(self, node: Node, width: int) -> list[Text]:
        step, room = node.step, max(_NARROWEST, width - len(node.branch) - 2)
        mark = "▾ " if node.children else "▸ " if node.withheld or self._below(step) else "─ " if node.parent else "  "
        claim, style = _SIGNS[step.status] * self.app.no_color + step.claim, STATUS_STYLES[step.status]
        if len(claim) + len(step.note) + 3 <= room:
            parts = [Text.assemble(literal(claim, style), literal(f"   {step.note}", "dim"))]
        else:
            parts = [literal(line, style) for line in wrap(clipped(claim), room)]
            parts += (literal(line, "dim") for line in wrap(clipped(step.note), room))
        further = node.trunk + ("│ " if node.children else "  ")
        return [Text.assemble((further if at else node.branch + mark, "dim"), part) for at, part in enumerate(parts)]

    def on_resize(self) -> None:
        self._lay_out(self._node)

    # ---- Walking

    @property
    def _node(self) -> Node:
        return self._lines[self.cursor][0] if self.cursor is not None else self.root

    def _place(self) -> Place | None:
        """That of the rule under the cursor, or of the one whose premise is."""
        node = self._node
        while node.parent and not node.step.rule:
            node = node.parent
        return node.step.rule.place if node.step.rule else None

    def put_cursor(self, place: int | None, following: int = 0) -> None:
        super().put_cursor(place, following)
        self._cite()

    def on_focus(self) -> None:
        self.call_later(self._cite)

    def _cite(self) -> None:
        place = self._place() if self.has_focus else None
        if place or self.border_subtitle:
            self.border_subtitle = literal(f"Enter opens {Path(place.file).name}, line {place.line}" if place else "")

    def action_choose(self) -> None:
        if not self._node.withheld and (place := self._place()):
            self.post_message(GoAuthor(place))
        else:
            self.action_fold(None)

    def action_fold(self, closing: bool | None) -> None:
        node = self._node
        if node.children and closing is not False:
            node.children = None
        elif closing:
            node = node.parent or node
        elif node.children:
            node = node.children[0]
        elif node.withheld and node.parent and node.parent.children:
            more = self._offspring(node.parent, node.withheld)
            node.parent.children[-1:], node = more, more[0]
        else:
            self._open(node)
        self._lay_out(node)

    def clicked(self, column: int, times: int) -> None:
        if column <= len(self._node.branch) + 1:
            self.action_fold(None)
        elif times == 2:
            self.action_choose()


def _children(step: Step) -> list[Step]:
    return step.children
