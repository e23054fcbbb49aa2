"""The least generalisations of a pattern that cover one more case: one for each way to pair their nodes."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import cache
from heapq import nlargest
from typing import NamedTuple

from rulewright.learners.structured.graph import Graph
from rulewright.learners.structured.operators import admitting
from rulewright.learners.structured.patterns import WHOLE, Node, Pattern, Selector
from rulewright.learners.structured.trial import Trial

_PAIRINGS_KEPT = 24
_CORE_WORTH = 10

Worth = Callable[[Selector | Node], float]


class Pairing(NamedTuple):
    worth: float
    items: dict[int, int]
    """For each node that is paired, its counterpart in the case."""
    selectors: tuple[Selector, ...]


def worth_in(trial: Trial, start: Pattern, core: Pattern) -> Worth:
    """A link or a selector is worth a little for itself, more if it leans to the positives, and most in the core."""
    listing, favoured = trial.listing(start.structure), {each[:3]: each for each in core.selectors}

    @cache
    def worth(selector: Selector | Node) -> float:
        if isinstance(selector, Node):
            return bool(selector.ends) * (1 + 2 * _CORE_WORTH * (selector in core.nodes))
        descriptor = trial.graph.descriptors[selector.descriptor]
        lean = max(listing.lean(listing.passing(selector)), 0) if listing else 0
        narrowness = 1 / len(descriptor.choice.under(selector.codes)) if selector.sign == "=" else 0
        own = (1 + narrowness if descriptor.is_property or selector.sign == "=" else 0.3) / 2 + lean**2 / 4
        if (wanted := favoured.get(selector[:3])) and admitting(descriptor, wanted, selector.codes[0]) == wanted:
            return own + _CORE_WORTH
        return own

    return worth


def merges(trial: Trial, pattern: Pattern, case: int, worth: Worth) -> Iterator[Pattern]:
    """Those that keep most come first. Exceptions are kept as they are."""
    graph, cases = trial.graph, trial.cases
    kinds = {node.name: node.kind for node in (*cases.nodes, *pattern.nodes)}
    example = int(cases.bound[WHOLE][case])

    @cache
    def common(name: int, item: int) -> tuple[float, tuple[Selector, ...]]:
        own = ((graph.descriptors[each.descriptor], each) for each in pattern.selectors if each.node == name)
        kept = tuple(filter(None, (admitting(it, each, int(it.codes[item])) for it, each in own)))
        return sum(map(worth, kept)), kept

    def paired(pairing: Pairing, new: dict[int, int], own: float = 0) -> Pairing:
        shares = [common(name, item) for name, item in new.items()]
        kept = tuple(selector for _, selectors in shares for selector in selectors)
        return Pairing(pairing.worth + own + sum(w for w, _ in shares), pairing.items | new, pairing.selectors + kept)

    def ways(pairing: Pairing, node: Node) -> Iterator[Pairing]:
        kind, items = graph.kinds[node.kind], pairing.items
        taken = {(kinds[name], item) for name, item in items.items()}
        tied = (index.of(items[end]) for index, end in zip(kind.by_end, node.ends, strict=True) if end in items)
        for item in () if node.name in items else next(tied, kind.by_example.of(example)):
            ends = {(end, int(parts[item])) for end, parts in zip(node.ends, kind.ends, strict=True)}
            new = {node.name: item} | {end: part for end, part in sorted(ends) if end not in items}
            fresh = {(kinds[name], own) for name, own in new.items()}
            if len(fresh) == len(new) and taken.isdisjoint(fresh) and ends <= (items | new).items():
                yield paired(pairing, new, worth(node))
        yield pairing

    pairings = [paired(Pairing(0, {}, ()), {name: int(own[case]) for name, own in cases.bound.items()})]
    for node in sorted(pattern.nodes, key=lambda node: not node.ends):
        every = (way for pairing in pairings for way in ways(pairing, node))
        pairings = nlargest(_PAIRINGS_KEPT, every, key=lambda pairing: pairing.worth)
    kept: list[Pattern] = []
    for pairing in pairings:
        merged = pattern._replace(selectors=tuple(sorted(pairing.selectors)))
        merged = merged.without(nodes=kinds.keys() - pairing.items.keys())
        if not any(_implies(graph, earlier, merged) for earlier in kept):
            kept.append(merged)
            yield merged


def _implies(graph: Graph, narrow: Pattern, wide: Pattern) -> bool:
    own = {selector[:3]: selector.codes[0] for selector in narrow.selectors}
    return set(wide.nodes) <= set(narrow.nodes) and all(
        each[:3] in own and admitting(graph.descriptors[each.descriptor], each, own[each[:3]]) == each
        for each in wide.selectors
    )
