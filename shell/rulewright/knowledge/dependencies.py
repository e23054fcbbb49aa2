"""Orders things after what they depend on. Nothing here recurses, since chains may be thousands deep."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterable, Iterator, Mapping, Sequence

from rulewright.errors import listing


def components(reads: Mapping[int, Sequence[int]]) -> Iterator[list[int]]:
    """Groups that depend on each other, each after the groups that it reads (Tarjan)."""
    reached: dict[int, int] = {}
    lowest: dict[int, int] = {}  # Holds only the nodes whose group is still open.
    stack: list[int] = []
    for root in reads:
        path = [] if root in reached else [(root, iter(reads[root]))]
        while path:
            node, onward = path[-1]
            if node not in reached:
                reached[node] = lowest[node] = len(reached)
                stack.append(node)
            for other in onward:
                if other not in reached and other in reads:
                    path.append((other, iter(reads[other])))
                    break
                if other in lowest:
                    lowest[node] = min(lowest[node], reached[other])
            else:
                path.pop()
                if path:
                    lowest[path[-1][0]] = min(lowest[path[-1][0]], lowest[node])
                if lowest[node] == reached[node]:
                    group = [stack.pop()]
                    while group[-1] != node:
                        group.append(stack.pop())
                    for member in group:
                        del lowest[member]
                    yield group[::-1]


def cycle(reads: Mapping[int, Sequence[int]], group: Sequence[int], start: int | None = None) -> list[int]:
    """The shortest way from the group's first member back to itself, or nothing if there is none.

    With `start`, the way leads through that member first.
    """
    members, goal = set(group), group[0]
    came_from = {} if start is None else {start: goal}
    waiting = deque([goal if start is None else start])
    while waiting and goal not in came_from:
        node = waiting.popleft()
        for other in reads[node]:
            if other in members and other not in came_from:
                came_from[other] = node
                waiting.append(other)
    if goal not in came_from:
        return []
    way = [goal, came_from[goal]]
    while way[-1] != goal:
        way.append(came_from[way[-1]])
    return way[::-1]


def trail(names: Iterable[str]) -> str:
    """A cycle, for a message."""
    return listing(names, 30, " -> ")
