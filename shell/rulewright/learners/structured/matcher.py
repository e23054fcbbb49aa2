"""Matches a pattern in all the examples at once, by joins on arrays."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from rulewright.learners.structured.graph import Graph, Index
from rulewright.learners.structured.patterns import WHOLE, Node, Pattern, Selector
from rulewright.tables.columns import Array

_BATCH = 100_000
"""The most partial matches that are extended at a time."""
MOST_TRIED = 30_000_000
"""The most partial matches that are tried for one pattern."""
_SMALL_GRAPH = 10_000
"""Fewer nodes are allowed as much effort as this many."""


class ExplosionError(Exception):
    """A pattern has too many partial matches."""


@dataclass(frozen=True)
class Matches:
    """A row for each way to bind some nodes. To an exception, the matches of its pattern are the cases."""

    cases: Array
    """The case that each extends, in order."""
    nodes: tuple[Node, ...]
    bound: dict[int, Array]

    def __len__(self) -> int:
        return len(self.cases)

    def take(self, rows: Array | slice) -> Matches:
        return Matches(self.cases[rows], self.nodes, {name: own[rows] for name, own in self.bound.items()})

    def as_cases(self) -> Matches:
        return Matches(np.arange(len(self)), self.nodes, self.bound)


class Matcher:
    def __init__(self, graph: Graph) -> None:
        self.graph = graph
        every = np.arange(len(graph.examples))
        self.examples = Matches(every, (Node(WHOLE, WHOLE),), {WHOLE: every})
        self._passing = lru_cache(512)(self._pass)
        self._tried = self._tried_before = 0
        self._size = max(sum(len(kind.owners) for kind in graph.kinds), _SMALL_GRAPH)

    @property
    def effort(self) -> float:
        """The partial matches tried so far, for each node. Unlike time, it is the same on every machine."""
        return self._tried / self._size

    def cover(self, pattern: Pattern, cases: Matches) -> Array:
        """Whether the pattern holds in each case, for certain, as the performer would have it."""
        self._tried_before = self._tried
        return self._cover(pattern, cases, vaguely=False)

    def matches(self, pattern: Pattern, cases: Matches, most: int) -> Matches | None:
        """Every match, or None if that would take more than `most` rows."""
        self._tried_before = self._tried
        found = self._selected(pattern, cases, cases.nodes, False)
        for node in self._order(pattern, cases):
            index, keys = self._way(found, node)
            if index.sizes[keys].sum() > most:
                return None
            found = self._joined(pattern, found, node, False)
        return self._unexcepted(pattern, found, False)

    def _cover(self, pattern: Pattern, cases: Matches, vaguely: bool) -> Array:
        """Depth first, a batch at a time, so that a case is left alone once it has a match."""
        holds = np.zeros(len(cases), dtype=bool)

        def search(found: Matches, waiting: Sequence[Node]) -> None:
            if not waiting or not len(found):
                holds[self._unexcepted(pattern, found, vaguely).cases] = True
                return
            index, keys = self._way(found, waiting[0])
            batches = min(len(found), int(index.sizes[keys].sum()) // _BATCH + 1)
            for start in range(batches):
                batch = found.take(slice(start, None, batches))
                batch = batch.take(~holds[batch.cases]) if start else batch
                search(self._joined(pattern, batch, waiting[0], vaguely), waiting[1:])

        search(self._selected(pattern, cases.as_cases(), cases.nodes, vaguely), list(self._order(pattern, cases)))
        return holds

    def _unexcepted(self, pattern: Pattern, found: Matches, vaguely: bool) -> Matches:
        # A pattern is certain only where its exceptions are not even possible.
        for exception in pattern.exceptions if len(found) else ():
            found = found.take(~self._cover(exception, found, not vaguely))
        return found

    def _order(self, pattern: Pattern, cases: Matches) -> Iterator[Node]:
        """Links that are tied to what is bound come first, and then whatever has most selectors."""
        bound, waiting = set(cases.bound), list(pattern.nodes)
        tested = [selector.node for selector in pattern.selectors]

        def urgency(node: Node) -> tuple[bool, bool, int]:
            loose = [end for end in node.ends if end not in bound]
            is_tied = len(loose) < len(node.ends)
            return is_tied and not loose, is_tied, sum(map(tested.count, (node.name, *loose)))

        while waiting:
            yield (best := max(waiting, key=urgency))
            bound.update((best.name, *best.ends))
            waiting = [node for node in waiting if node.name not in bound]

    def _way(self, found: Matches, node: Node) -> tuple[Index, Array]:
        kind = self.graph.kinds[node.kind]
        for index, end in zip(kind.by_end, node.ends, strict=True):
            if end in found.bound:
                return index, found.bound[end]
        return kind.by_example, found.bound[WHOLE]

    def _joined(self, pattern: Pattern, found: Matches, node: Node, vaguely: bool) -> Matches:
        index, keys = self._way(found, node)
        rows, items = index.join(keys)
        self._tried += len(rows) * (1 + len(found.nodes) // 4)
        if self._tried - self._tried_before > MOST_TRIED:
            raise ExplosionError
        kind = self.graph.kinds[node.kind]
        fresh, bound, keep = [node], {node.name: items}, np.ones(len(rows), dtype=bool)
        for end, end_kind, parts in zip(node.ends, kind.end_kinds, kind.ends, strict=True):
            if end in found.bound:
                keep &= parts[items] == found.bound[end][rows]
            elif end in bound:
                keep &= parts[items] == bound[end]
            else:
                fresh.append(Node(end, end_kind))
                bound[end] = parts[items]
        for at, own in enumerate(fresh):
            if self.graph.kinds[own.kind].is_part:
                for other in (each.name for each in (*found.nodes, *fresh[:at]) if each.kind == own.kind):
                    keep &= bound[own.name] != (bound[other] if other in bound else found.bound[other][rows])
        new = self._selected(pattern, Matches(rows, (), bound), fresh, vaguely, keep)
        old = found.take(new.cases)
        return Matches(old.cases, (*found.nodes, *fresh), old.bound | new.bound)

    def _selected(
        self, pattern: Pattern, found: Matches, nodes: Sequence[Node], vaguely: bool, keep: Array | None = None
    ) -> Matches:
        for node in nodes:
            if own := tuple(each._replace(node=0) for each in pattern.selectors if each.node == node.name):
                passes = self._passing(own, vaguely)[found.bound[node.name]]
                keep = passes if keep is None else keep & passes
        return found if keep is None else found.take(np.flatnonzero(keep))

    def _pass(self, selectors: tuple[Selector, ...], vaguely: bool) -> Array:
        """Which nodes of a kind pass all these selectors."""
        last = selectors[-1]
        descriptor = self.graph.descriptors[last.descriptor]
        passes = descriptor.passes(descriptor.codes, last.sign, last.codes, vaguely)
        return passes & self._passing(selectors[:-1], vaguely) if selectors[1:] else passes
