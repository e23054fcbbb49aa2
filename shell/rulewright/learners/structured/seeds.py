"""Where a search from specific to general starts: a whole example, or its most telling fragments."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from rulewright.learners.structured.matcher import Matches
from rulewright.learners.structured.operators import described, selectors_on
from rulewright.learners.structured.patterns import WHOLE, Node, Pattern
from rulewright.learners.structured.trial import Listing, Trial


def whole(trial: Trial, case: int, most_parts: int) -> Pattern | None:
    """All that one case has besides what it binds already, unless that is too much to match."""
    graph, cases = trial.graph, trial.cases
    example = int(cases.bound[WHOLE][case])
    names = {(node.kind, int(cases.bound[node.name][case])): node.name for node in cases.nodes}
    first, nodes = Pattern().next_name(cases.nodes), list[Node]()
    for at, kind in enumerate(graph.kinds):
        for item in kind.by_example.of(example):
            ends = tuple(names[own, int(parts[item])] for own, parts in zip(kind.end_kinds, kind.ends, strict=True))
            if (at, item) not in names and not (kind.is_symmetric and ends[0] > ends[1]):
                names[at, item] = first + len(nodes)
                nodes.append(Node(names[at, item], at, ends))
        if sum(not node.ends for node in nodes) > most_parts or len(nodes) > 4 * most_parts:
            return None
    bound = {name: np.array([item]) for (_, item), name in names.items()}
    itself = Matches(np.zeros(1, dtype=np.int64), (*cases.nodes, *nodes), bound)
    return described(graph, Pattern(tuple(nodes)), itself, 0).without()


def telling(trial: Trial, listing: Listing) -> Iterator[int]:
    """The best match in each positive case, by how much its selectors lean to the positives, from the best down."""
    graph, matches = trial.graph, listing.matches
    rows = np.flatnonzero(listing.is_positive)
    promise = np.zeros(len(rows))
    for node in matches.nodes:
        worth = {at: np.zeros(len(graph.descriptors[at].levels) + 2) for at in graph.kinds[node.kind].descriptors}
        for selector in selectors_on(graph, [node]):
            own = worth[selector.descriptor]
            passes = graph.descriptors[selector.descriptor].passes(np.arange(len(own)), *selector[2:])
            np.maximum(own, passes * max(listing.lean(listing.passing(selector)), 0) ** 2, out=own)
        items = matches.bound[node.name][rows]
        for at, own in worth.items():
            promise += own[graph.descriptors[at].codes[items]]
    ranked = rows[np.argsort(-promise, kind="stable")]
    yield from ranked[np.sort(np.unique(matches.cases[ranked], return_index=True)[1])].tolist()
