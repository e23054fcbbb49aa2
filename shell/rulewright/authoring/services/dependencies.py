"""What depends on what, among the attributes and relations that an author has named."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from rulewright.knowledge.expressions import dependencies
from rulewright.knowledge.program import Program


class Graph(NamedTuple):
    kinds: dict[str, str]
    reads: dict[str, list[str]]
    """What each is worked out from, directly."""
    readers: dict[str, list[str]]

    @property
    def tops(self) -> list[str]:
        """The goals, or else all that nothing reads."""
        goals = [name for name, kind in self.kinds.items() if kind == "goal"]
        return goals or [name for name, readers in self.readers.items() if set(readers) <= {name}]


def graph_of(program: Program) -> Graph:
    """What a production changes depends on all that it reads."""
    names = {own.index: own.name for own in program.attributes}
    names |= {~own.index: own.name for own in program.relations if not own.hidden}
    kinds = dict.fromkeys(names.values(), "relation") | {own.name: own.kind.value for own in program.attributes}
    reads = {node: list(own) for node, own in program.reads.items()}
    for production in program.productions:
        read = [*(~atom.relation for atom in production.body.atoms), *dependencies(*production.expressions)]
        for action in production.actions:
            if action.verb not in ("say", "halt"):
                target = action.target if action.verb == "set" else ~action.target
                reads[target] += (node for node in read if node != target)

    def named(nodes: Iterable[int], seen: set[int]) -> Iterator[str]:
        for node in nodes:
            if node not in seen:
                seen.add(node)
                yield from [names[node]] if node in names else named(reads.get(node, ()), seen)

    graph = Graph(kinds, {name: list(named(reads[node], set())) for node, name in names.items()}, {})
    graph.readers.update((name, []) for name in graph.reads)
    for name, own in graph.reads.items():
        for other in own:
            graph.readers[other].append(name)
    return graph
