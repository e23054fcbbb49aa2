"""Where a search from specific to general starts: a whole example, or its most telling fragments."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from heapq import nlargest

import numpy as np

from rulewright.learners.structured.finishing import climbed
from rulewright.learners.structured.matcher import Matches
from rulewright.learners.structured.operators import described, extensions, reductions, selectors_on
from rulewright.learners.structured.patterns import WHOLE, Node, Pattern, Selector
from rulewright.learners.structured.trial import Listing, Trial

_MOST_SELECTORS = 8
_CORES, _TRIES = 3, 4
_MOST_SURVEYED = 1000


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
        # A blank has a negative code, and so finds one of the zeros at the end.
        worth = {at: np.zeros(len(graph.descriptors[at].levels) + 2) for at in graph.kinds[node.kind].descriptors}
        for selector in selectors_on(graph, [node]):
            if (lean := listing.lean(listing.passing(selector)) * listing.independence[node.name]) > 0:
                descriptor, own = graph.descriptors[selector.descriptor], worth[selector.descriptor][:-2]
                np.maximum(own, descriptor.passes(descriptor.every_code, *selector[2:]) * lean**2, out=own)
        items = matches.bound[node.name][rows]
        for at, own in worth.items():
            promise += own[graph.descriptors[at].codes[items]]
    while promise[best := int(promise.argmax())] >= 0:
        yield int(rows[best])
        promise[matches.cases[rows] == matches.cases[rows[best]]] = -1


def distinctive(trial: Trial, listing: Listing, pattern: Pattern, seed: tuple[Selector, ...]) -> list[Pattern]:
    """As much of a seed's description as sets it apart, since the whole would cover nothing but the seed."""
    found, steps = listing.every, list[tuple[float, Pattern]]()
    while seed and len(steps) < _MOST_SELECTORS and listing.tally(found).negatives:
        narrower = [(own, selector) for selector in seed if (own := found & listing.passing(selector)) != found]
        if not narrower:
            break
        seed = tuple(selector for _, selector in narrower)
        last, closing = max(narrower, key=lambda each: trial.gain(listing.tally(each[0])))
        steps.append((trial.gain(listing.tally(last)), pattern.adding(closing)))
        # Large examples have more of everything, so a count may end a description but never leads the way.
        narrower = [each for each in narrower if not trial.graph.descriptors[each[1].descriptor].is_count] or narrower
        found, selector = max(
            narrower, key=lambda each: listing.lean(each[0], found) * listing.independence[each[1].node]
        )
        pattern = pattern.adding(selector)
    return [max(steps, key=lambda step: step[0] - trial.cost(step[1]))[1].without()] if steps else []


def grown(
    trial: Trial,
    describe: Callable[[Listing, Pattern], Iterable[Pattern]],
    improve: Callable[[list[Pattern]], list[Pattern]],
    width: int,
    most_parts: int,
) -> list[Pattern]:
    """Structure first, then attributes: the best descriptions gain a link at a time, while that pays. Best first."""

    def descriptions(structure: Pattern) -> Iterator[Pattern]:
        if (listing := trial.listing(structure)) and listing.is_positive.any():
            yield from describe(listing, structure)

    found: list[Pattern] = []
    frontier, tried = [Pattern()], set[Pattern]()
    for depth in range(2 * most_parts):
        structures = [
            each for own in frontier for each in (own, *extensions(trial.graph, own, trial.cases.nodes, most_parts))
        ]
        firsts = {each: next(descriptions(each), each) for each in dict.fromkeys(structures) if each not in tried}
        tried.update(firsts)
        # Only the structures whose first description does well are described in further ways.
        chosen = nlargest(width, firsts, key=lambda each: trial.merit(firsts[each]))
        fresh = [*firsts.values(), *chosen, *(each for structure in chosen for each in descriptions(structure))]
        best = improve(nlargest(width, dict.fromkeys(fresh), key=trial.merit))
        is_better = not found or any(trial.merit(each) > trial.merit(found[0]) for each in best)
        found = sorted(dict.fromkeys((*found, *best)), key=trial.merit, reverse=True)
        if not is_better or not found or trial.tally(found[0]) == (trial.total.positives, 0):
            break
        # A link may matter only together with the next, so the first links are followed whatever they score.
        links = [each for each in fresh if not depth and any(node.ends for node in each.nodes)]
        described_links = nlargest(
            width, {each.structure: each for each in sorted(links, key=trial.merit)}.values(), key=trial.merit
        )
        frontier = [*best, *described_links, *(each.structure for each in described_links)]
    return found or [Pattern()]


def cores(trial: Trial, most_parts: int) -> list[Pattern]:
    """The structures, each with a few selectors, that best tell the positive cases from the rest."""
    trial = trial.sample(_MOST_SURVEYED, np.random.default_rng(0))

    def describe(listing: Listing, structure: Pattern) -> Iterator[Pattern]:
        every = tuple(selectors_on(trial.graph, listing.matches.nodes))
        for _ in range(_TRIES):
            for core in distinctive(trial, listing, structure, every):
                yield climbed(core, lambda own: list(reductions(own)), trial.merit)
                # A selector that leans to the positives by chance may have led the way, so the next try does without.
                bounds = {each[:3] for each in core.selectors if each.sign != "="}
                every = tuple(each for each in every if each not in core.selectors and each[:3] not in bounds)

    found = grown(trial, describe, lambda each: each, _CORES, most_parts)
    return nlargest(_CORES, {core.structure: core for core in reversed(found)}.values(), key=trial.merit)
