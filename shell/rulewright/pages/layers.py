"""Lays a directed graph out from left to right, after Sugiyama: layers, lanes for long edges, then fewer crossings."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from statistics import fmean

from rulewright.knowledge.dependencies import components

BOX_HEIGHT, GAP = 26, 64
_ROOM = {True: 36, False: 12}
"""The height taken by a box, and by a lane."""
_SWEEPS = 4

Slot = tuple[int, int]
"""A node and a layer. In its own layer it is a box, and in later ones a lane that all its long edges share."""


@dataclass(frozen=True)
class Box:
    x: float
    y: float
    """Of its middle."""
    width: float


@dataclass(frozen=True)
class Drawing:
    width: float
    height: float
    boxes: dict[int, Box]
    routes: dict[tuple[int, int], list[Box]]
    """For each edge, the box at its left end, the lanes that it passes, and the box at its right end."""


def layer_numbers(reads: Mapping[int, Sequence[int]]) -> dict[int, int]:
    """Each node as far to the right as it can stand. An edge that closes a cycle points left."""
    order = {node: at for at, node in enumerate(node for group in components(reads) for node in reversed(group))}
    later = defaultdict(list)
    for node, sources in reads.items():
        for source in sources:
            if source != node:
                first, second = sorted((source, node), key=order.__getitem__)
                later[first].append(second)
    steps: dict[int, int] = {}
    for node in reversed(order):
        steps[node] = max((steps[other] + 1 for other in later[node]), default=0)
    deepest = max(steps.values(), default=0)
    return {node: deepest - steps[node] for node in reads}


def lay_out(reads: Mapping[int, Sequence[int]], widths: Mapping[int, float]) -> Drawing:
    layer_of = layer_numbers(reads)
    paths: dict[tuple[int, int], list[Slot]] = {}
    for node, sources in reads.items():
        for source in (source for source in sources if source != node):
            left, right = sorted((source, node), key=layer_of.__getitem__)
            paths[source, node] = [(left, at) for at in range(layer_of[left], layer_of[right])] + [
                (right, layer_of[right])
            ]
    layers: list[list[Slot]] = [[] for _ in range(max(layer_of.values()) + 1)]
    for slot in dict.fromkeys([*layer_of.items(), *(slot for path in paths.values() for slot in path)]):
        layers[slot[1]].append(slot)
    heights = _heights(layers, {pair for path in paths.values() for pair in pairwise(path)}, layer_of)
    top, x, boxes = min(heights.values()) - BOX_HEIGHT / 2 - 2, 2.0, dict[Slot, Box]()
    for layer in layers:
        width = max(widths[node] for node, at in layer if layer_of[node] == at)
        boxes |= {slot: Box(x, heights[slot] - top, width) for slot in layer}
        x += width + GAP
    return Drawing(
        x - GAP + 2,
        max(heights.values()) - top + BOX_HEIGHT / 2 + 2,
        {node: boxes[node, at] for node, at in layer_of.items()},
        {edge: [boxes[slot] for slot in path] for edge, path in paths.items()},
    )


def _heights(layers: list[list[Slot]], links: set[tuple[Slot, Slot]], layer_of: Mapping[int, int]) -> dict[Slot, float]:
    """Sweeps to and fro, and puts each slot as near the mean height of its neighbours as there is room."""
    before, after = defaultdict(list), defaultdict(list)
    for left, right in sorted(links):
        before[right].append(left)
        after[left].append(right)
    heights: dict[Slot, float] = {}

    def settle(layer: list[Slot], neighbours: Mapping[Slot, list[Slot]]) -> None:
        wanted = {
            slot: fmean([heights[other] for other in neighbours.get(slot, ())] or [heights.get(slot, 0)])
            for slot in layer
        }
        layer.sort(key=wanted.__getitem__)
        rooms = [_ROOM[layer_of[node] == at] for node, at in layer]
        heights.update(zip(layer, _spread([wanted[slot] for slot in layer], rooms), strict=True))

    for layer in layers:
        settle(layer, {})
    for _ in range(_SWEEPS):
        for layer in layers[1:]:
            settle(layer, before)
        for layer in reversed(layers[:-1]):
            settle(layer, after)
    return heights


def _spread(wanted: list[float], rooms: list[int]) -> list[float]:
    """The heights nearest those wanted that leave each its room, by pooling adjacent violators."""
    offsets = [0.0]
    for above, below in pairwise(rooms):
        offsets.append(offsets[-1] + (above + below) / 2)
    pools: list[list[float]] = []
    for height, offset in zip(wanted, offsets, strict=True):
        pools.append([height - offset])
        while len(pools) > 1 and fmean(pools[-2]) > fmean(pools[-1]):
            pools[-2:] = [pools[-2] + pools[-1]]
    bases = (base for pool in pools for base in [fmean(pool)] * len(pool))
    return [base + offset for base, offset in zip(bases, offsets, strict=True)]
