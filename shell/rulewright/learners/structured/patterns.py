"""A description of a structure, as in VL2: some nodes, selectors on them, and exceptions."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple

WHOLE = 0
"""The name, and the kind, of the node that stands for the example itself."""


class Node(NamedTuple):
    """A variable for a part, or for a link between the parts that `ends` names. Two parts are never the same."""

    name: int
    kind: int
    ends: tuple[int, ...] = ()


class Selector(NamedTuple):
    """A test of one descriptor of a node. With `=` it lists codes, and with `>=` or `<=` it has one."""

    node: int
    descriptor: int
    sign: str
    codes: tuple[int, ...]


class Pattern(NamedTuple):
    """It holds where some match of its nodes passes the selectors, and no exception holds of that match."""

    nodes: tuple[Node, ...] = ()
    selectors: tuple[Selector, ...] = ()
    exceptions: tuple[Pattern, ...] = ()

    @property
    def structure(self) -> Pattern:
        return Pattern(self.nodes)

    @property
    def size(self) -> int:
        links = sum(bool(node.ends) for node in self.nodes)
        return links + len(self.selectors) + sum(exception.size for exception in self.exceptions)

    def adding(self, *selectors: Selector) -> Pattern:
        """A selector takes the place of any with the same subject and sign."""
        kept = {selector[:3]: selector for selector in (*self.selectors, *selectors)}
        return Pattern(self.nodes, tuple(sorted(kept.values())), self.exceptions)

    def excepting(self, *exceptions: Pattern) -> Pattern:
        return Pattern(self.nodes, self.selectors, self.exceptions + exceptions)

    def without(self, selectors: Collection[Selector] = (), nodes: Collection[int] = ()) -> Pattern:
        """What names a dropped node goes with it, and so does a part of which nothing is said any more."""
        gone = {*nodes, *(node.name for node in self.nodes if any(end in nodes for end in node.ends))}
        left = Pattern(
            tuple(node for node in self.nodes if node.name not in gone),
            tuple(each for each in self.selectors if each not in selectors and each.node not in gone),
            tuple(each for each in self.exceptions if gone.isdisjoint(each.mentioned())),
        )
        mentioned = set(left.mentioned())
        return left._replace(nodes=tuple(node for node in left.nodes if node.ends or node.name in mentioned))

    def mentioned(self) -> Iterator[int]:
        yield from (end for node in self.nodes for end in node.ends)
        yield from (selector.node for selector in self.selectors)
        for exception in self.exceptions:
            yield from exception.mentioned()

    def next_name(self, outer: Iterable[Node]) -> int:
        inner = (exception.next_name(()) - 1 for exception in self.exceptions)
        return max((WHOLE, *(node.name for node in (*outer, *self.nodes)), *inner)) + 1
