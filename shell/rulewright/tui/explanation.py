"""An explanation as a tree that can be opened and closed, and that leads to the rules."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from textwrap import wrap
from typing import ClassVar

from rich.text import Text
from textual import events
from textual.binding import Binding, BindingType
from textual.widgets import Tree
from textual.widgets.tree import TreeNode

from rulewright.display.text import claim, literal
from rulewright.errors import Place
from rulewright.explain.steps import Status, Step
from rulewright.tui.navigation import GoAuthor

_OPEN_AT_FIRST = 40
_MARGINS = 7
_SIGNS = {Status.HOLDS: "✓ ", Status.FAILS: "✗ ", Status.UNKNOWN: "? ", Status.REMARK: ""}


class ExplanationTree(Tree[Step]):
    """Only the first nodes are built at once, since a proof may be very large."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "open_rule", "Open the rule", show=False, tooltip="Edit the rule behind this step"),
        Binding("right", "unfold", show=False),
        Binding("left", "fold", show=False),
    ]

    def __init__(self) -> None:
        super().__init__(Text(), id="explanation", classes="panel")
        self.guide_depth, self.auto_expand = 3, False
        self._title, self._width = "", 80
        self._below: Callable[[Step], list[Step]] = _children

    def show(self, title: str, step: Step, below: Callable[[Step], list[Step]] | None = None) -> None:
        """`below` gives a step's children, where they are worked out only when they are wanted."""
        self._below, self._title = below or _children, title
        self.border_title, self.border_subtitle = literal(title), ""
        # Each of these messages would climb to the application, which costs more than building the tree.
        with self.prevent(Tree.NodeExpanded, Tree.NodeHighlighted):
            self.reset(self._label(step, 0), step)
            self.root.allow_expand = bool(self._below(step) or self._overflow(step, 0))
            waiting, shown = [self.root], 0
            while waiting and shown < _OPEN_AT_FIRST:
                node = waiting.pop()
                children = self._fill(node)
                waiting += (child for child in reversed(children) if child.allow_expand)
                shown += len(children)
                node.expand()
            self.cursor_line = 0
        if self.scroll_offset:
            self.scroll_home(animate=False)
        self._cite()

    def on_resize(self) -> None:
        if self.root.data and self._width != self.outer_size.width:
            self._width = self.outer_size.width
            self.show(self._title, self.root.data, self._below)

    def _overflow(self, step: Step, depth: int) -> list[Step]:
        """A note that does not fit beside its claim goes under it, in lines."""
        room = self._width - _MARGINS - self.guide_depth * depth
        if not step.note or len(step.claim) + len(step.note) + 3 <= room:
            return []
        return [Step(line, status=Status.REMARK) for line in wrap(step.note, max(30, room - self.guide_depth))]

    def _label(self, step: Step, depth: int) -> Text:
        note = literal(f"   {step.note}" if step.note and not self._overflow(step, depth) else "", "dim")
        label = Text.assemble(_SIGNS[step.status] * self.app.no_color, claim(step), note)
        label.plain = label.plain.replace("\n", " ")
        return label

    def _fill(self, node: TreeNode[Step]) -> list[TreeNode[Step]]:
        if node.data is None or node.children:
            return []
        depth, above = 1, node
        while above.parent:
            depth, above = depth + 1, above.parent
        return [
            node.add(
                self._label(step, depth), step, allow_expand=bool(self._below(step) or self._overflow(step, depth))
            )
            for step in (*self._overflow(node.data, depth - 1), *self._below(node.data))
        ]

    def on_tree_node_expanded(self, event: Tree.NodeExpanded[Step]) -> None:
        self._fill(event.node)

    def on_tree_node_highlighted(self) -> None:
        self._cite()

    def _place(self) -> Place | None:
        """That of the rule under the cursor, or of the one whose premise is."""
        node = self.cursor_node or self.root
        while node.parent and node.data and not node.data.rule:
            node = node.parent
        return node.data.rule.place if node.data and node.data.rule else None

    def _cite(self) -> None:
        place = self._place()
        self.border_subtitle = literal(f"Enter opens {Path(place.file).name}, line {place.line}" if place else "")

    def action_open_rule(self) -> None:
        if place := self._place():
            self.post_message(GoAuthor(place))
        else:
            self.action_toggle_node()

    def on_click(self, event: events.Click) -> None:
        if event.chain == 2 and "line" in event.style.meta and not event.style.meta.get("toggle"):
            self.action_open_rule()

    def action_unfold(self) -> None:
        node = self.cursor_node
        if node and node.allow_expand and node.is_collapsed:
            node.expand()
        else:
            self.scroll_relative(x=8, animate=False)

    def action_fold(self) -> None:
        node = self.cursor_node
        if self.scroll_offset.x:
            self.scroll_relative(x=-8, animate=False)
        elif node and node.children and node.is_expanded:
            node.collapse()
        else:
            self.action_cursor_parent()


def _children(step: Step) -> list[Step]:
    return step.children
