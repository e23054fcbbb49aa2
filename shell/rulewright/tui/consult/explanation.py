"""An explanation as a tree that can be opened and closed."""

from __future__ import annotations

from rich.text import Text
from textual.widgets import Tree
from textual.widgets.tree import TreeNode

from rulewright.display.text import claim, literal
from rulewright.explain.steps import Step

_OPEN_AT_FIRST = 60


class ExplanationTree(Tree[Step]):
    """Only the first nodes are built at once, since a proof may be very large."""

    def __init__(self) -> None:
        super().__init__(Text(), id="explanation", classes="panel")
        self.guide_depth = 3

    def show(self, title: str, step: Step) -> None:
        self.border_title = title
        self.reset(_label(step), step)
        self.root.allow_expand = bool(step.children)
        waiting = [self.root]
        for _ in range(_OPEN_AT_FIRST):
            if waiting:
                node = waiting.pop()
                waiting += reversed(_fill(node))
                node.expand()
        self.scroll_home(animate=False)

    def on_tree_node_expanded(self, event: Tree.NodeExpanded[Step]) -> None:
        _fill(event.node)

    def on_tree_node_highlighted(self, event: Tree.NodeHighlighted[Step]) -> None:
        rule = event.node.data and event.node.data.rule
        self.border_subtitle = literal(f"{rule.place.file}, line {rule.place.line}" if rule else "")


def _label(step: Step) -> Text:
    return claim(step).append_text(literal(f"   {step.note}" * bool(step.note), "dim"))


def _fill(node: TreeNode[Step]) -> list[TreeNode[Step]]:
    steps = node.data.children if node.data and not node.children else []
    return [node.add(_label(step), step, allow_expand=bool(step.children)) for step in steps]
