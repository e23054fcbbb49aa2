"""The operators that generalise and specialise a pattern. Each makes one change."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import product

from rulewright.learners.operators import climbs, common_kind
from rulewright.learners.structured.graph import Descriptor, Graph
from rulewright.learners.structured.matcher import Matches
from rulewright.learners.structured.patterns import Node, Pattern, Selector

_BOUNDS = (">=", "<=")


# ---- Generalising


def generalisations(graph: Graph, pattern: Pattern) -> Iterator[Pattern]:
    yield from reductions(pattern)
    for selector in pattern.selectors:
        for codes in _wider(graph.descriptors[selector.descriptor], selector):
            yield pattern.adding(selector._replace(codes=codes))


def simplifications(graph: Graph, pattern: Pattern) -> list[Pattern]:
    """The generalisations, and the pattern with less said in one of its exceptions."""
    inner = (
        pattern._replace(exceptions=tuple(shorter if each == exception else each for each in pattern.exceptions))
        for exception in pattern.exceptions
        for shorter in reductions(exception)
    )
    return [*generalisations(graph, pattern), *inner]


def reductions(pattern: Pattern) -> Iterator[Pattern]:
    """Drop an exception, a part, a link or a selector."""
    for exception in pattern.exceptions:
        yield pattern._replace(exceptions=tuple(each for each in pattern.exceptions if each != exception)).without()
    yield from (pattern.without(nodes=[node.name]) for node in reversed(pattern.nodes))
    yield from (pattern.without([selector]) for selector in pattern.selectors)


def _wider(descriptor: Descriptor, selector: Selector) -> Iterator[tuple[int, ...]]:
    """Widen an interval, climb a value tree, or add a value."""
    codes = selector.codes
    if selector.sign != "=":
        cuts = [each.codes for each in _tests(descriptor, 0, 0) if each.sign == selector.sign]
        yield from (cut for cut in cuts if (cut < codes if selector.sign == ">=" else cut > codes))
        return
    for code in codes:
        yield from (tuple(sorted({*codes} - under | {above})) for above, under in climbs(descriptor.choice, code))
    covered = descriptor.choice.under(codes)
    yield from (tuple(sorted((*codes, code))) for code in descriptor.commonest if code not in covered)


def admitting(descriptor: Descriptor, selector: Selector, code: int) -> Selector | None:
    """The least change after which a value passes: widen, or climb. None is to drop the selector."""
    if code < 0:
        return None
    if selector.sign == "=":
        above = common_kind(descriptor.choice, (*selector.codes, code))
        return None if above is None else selector._replace(codes=(above,))
    bound = (min if selector.sign == ">=" else max)(*selector.codes, code)
    return selector._replace(codes=(bound,)) if _excludes_some(descriptor, selector.sign, bound) else None


# ---- Specialising


def extensions(graph: Graph, pattern: Pattern, outer: Sequence[Node], most_parts: int) -> Iterator[Pattern]:
    """Add a part, or a link among old and new parts. `outer` are the nodes that the cases bind."""
    known = (*outer, *pattern.nodes)
    parts, first = [node for node in known if graph.kinds[node.kind].is_part], pattern.next_name(outer)
    room = most_parts - sum(not node.ends for node in pattern.nodes)
    for at, kind in enumerate(graph.kinds):
        if at and not kind.end_kinds and kind.descriptors and room > 0:
            yield pattern._replace(nodes=(*pattern.nodes, Node(first, at)))
    for at, link in graph.links():
        options = ([*(part.name for part in parts if part.kind == kind), None] for kind in link.end_kinds)
        for choice in product(*options) if link.end_kinds else ():
            ends = tuple(first + place if end is None else end for place, end in enumerate(choice))
            new = [Node(end, kind) for end, kind in zip(ends, link.end_kinds, strict=True) if end >= first]
            is_mirrored = link.is_symmetric and ends[0] > ends[1]
            is_repeated = any((node.kind, node.ends) == (at, ends) for node in known) and len(ends) > 1
            if len(new) <= room and not is_mirrored and not is_repeated:
                yield pattern._replace(nodes=(*pattern.nodes, *new, Node(first + len(ends), at, ends)))


def selectors_on(graph: Graph, nodes: Sequence[Node]) -> Iterator[Selector]:
    """Those that a search may add."""
    for node in nodes:
        for at in graph.kinds[node.kind].descriptors:
            yield from _tests(graph.descriptors[at], node.name, at)


def _tests(descriptor: Descriptor, node: int, at: int) -> Iterator[Selector]:
    if descriptor.is_ordered:
        yield from (Selector(node, at, sign, (cut - (sign == "<="),)) for cut in descriptor.cuts for sign in _BOUNDS)
    else:
        values = descriptor.commonest
        nodes = {above for code in values for above in descriptor.choice.ancestors(code)}
        yield from (Selector(node, at, "=", (code,)) for code in sorted({*values, *nodes}))


def _excludes_some(descriptor: Descriptor, sign: str, code: int) -> bool:
    return code > 0 if sign == ">=" else code < len(descriptor.levels) - 1


# ---- An example as its own most specific description


def described(graph: Graph, pattern: Pattern, matches: Matches, row: int) -> Pattern:
    """The pattern, with all that is true of the nodes of one match."""
    found: list[Selector] = []
    for node in matches.nodes:
        for at in graph.kinds[node.kind].descriptors:
            descriptor = graph.descriptors[at]
            if (code := int(descriptor.codes[matches.bound[node.name][row]])) < 0:
                continue
            signs = [">="] if descriptor.is_property else _BOUNDS if descriptor.is_ordered else ["="]
            signs = [sign for sign in signs if sign == "=" or _excludes_some(descriptor, sign, code)]
            found += (Selector(node.name, at, sign, (code,)) for sign in signs)
    return pattern.adding(*found)
