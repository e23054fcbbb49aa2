"""Puts attributes and relations in an order in which each can be worked out from those before it.

In the graph of dependencies an attribute is its index, and a relation is the complement of its index.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from rulewright.errors import Problem
from rulewright.knowledge import expressions as e
from rulewright.knowledge.dependencies import components, cycle, trail
from rulewright.knowledge.program import Attribute
from rulewright.knowledge.relations import Derivation, Relation, Stratum


def dependencies(
    attributes: Mapping[int, Attribute], relations: Sequence[Relation], derivations: Sequence[Derivation]
) -> dict[int, list[int]]:
    reads = {index: e.dependencies(*attribute.expressions) for index, attribute in attributes.items()}
    reads |= {~relation.index: [] for relation in relations}
    for derivation in derivations:
        reads[~derivation.relation] += [~atom.relation for atom in derivation.body.atoms]
        reads[~derivation.relation] += e.dependencies(*derivation.expressions)
    return reads


def circular(reads: dict[int, list[int]], domains: set[int]) -> frozenset[int]:
    """The domains of nested conditions that depend on those conditions, and so cannot be worked out first."""
    groups = components(reads) if domains else ()
    return frozenset(~node for group in groups if len(group) > 1 for node in group if ~node in domains)


def schedule(
    reads: dict[int, list[int]],
    attributes: Mapping[int, Attribute],
    relations: Sequence[Relation],
    derivations: Sequence[Derivation],
    asked: frozenset[int],
) -> Iterator[Attribute | Stratum | Problem]:
    """Each attribute and each stratum in turn, or a problem where there is a cycle that is not plain recursion."""
    concluding: defaultdict[int, list[Derivation]] = defaultdict(list)
    for derivation in derivations:
        concluding[~derivation.relation].append(derivation)

    def shown(way: list[int]) -> str:
        named = (attributes[node] if node >= 0 else relations[~node] for node in way)
        return trail(each.name for each in named if isinstance(each, Attribute) or not each.hidden)

    for group in components(reads):
        if (first := max(group)) >= 0:
            first = min(node for node in group if node >= 0)
            attribute, way = attributes[first], cycle(reads, [first, *group]) if reads[first] else []
            place = attribute.source.place(attribute.name_span) if way else None
            yield Problem(f"{attribute.name} depends on itself", place, shown(way)) if way else attribute
            continue
        own = [derivation for node in sorted(group, reverse=True) for derivation in concluding[node]]
        looped = [(d, lookup) for d in own for lookup in e.lookups(*d.expressions) if ~lookup.relation in group]
        if looped:
            derivation, lookup = min(looped, key=lambda pair: relations[pair[0].relation].hidden)
            through = "a negation or a nested pattern" if lookup.kind == "exists" else lookup.kind
            way = cycle(reads, [~derivation.relation, *group], ~lookup.relation)
            message = f"{relations[derivation.relation].name} depends on itself through {through}"
            yield Problem(message, derivation.source.place(lookup.syntax.span), shown(way))
        elif own:
            yield Stratum(
                tuple(sorted(~node for node in group)), tuple(own), asked & {~node for node in reads[group[0]]}
            )
