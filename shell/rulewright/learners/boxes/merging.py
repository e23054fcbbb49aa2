"""Merges boxes that take the same action into blocks. A box that was never entered may go either way."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from rulewright.tables.columns import Array


class Block(NamedTuple):
    allowed: list[list[int]]
    """The levels of each sensor."""
    action: int


def merged(boxes: Array, actions: Array, sizes: Sequence[int], is_ordered: Sequence[bool]) -> tuple[list[Block], int]:
    """A list in which the first block that holds decides, and the action for the rest. A box is a row of levels."""
    blocks: list[Block] = []
    usual = int(np.bincount(actions).argmax())
    while (actions != usual).any():
        grown = (_grown(seed, boxes, actions, sizes, is_ordered) for seed in _seeds(actions, usual))
        block, inside = max(grown, key=lambda pair: pair[1].sum())
        blocks.append(block)
        boxes, actions = boxes[~inside], actions[~inside]
    return blocks, usual


def _seeds(actions: Array, usual: int) -> Iterator[int]:
    waiting = np.flatnonzero(actions != usual)
    yield from waiting[:: len(waiting) // 6 + 1].tolist()


def _grown(
    seed: int, boxes: Array, actions: Array, sizes: Sequence[int], is_ordered: Sequence[bool]
) -> tuple[Block, Array]:
    """From one box, a sensor at a time is widened as far as it can be, whichever takes in the most boxes."""
    allowed = [np.arange(size) == level for size, level in zip(sizes, boxes[seed], strict=True)]
    outside, agrees = boxes != boxes[seed], actions == actions[seed]

    def widest(sensor: int) -> tuple[int, bool, Array]:
        beside = outside.sum(axis=1) == outside[:, sensor]
        friends, foes = (np.bincount(boxes[beside & side, sensor], None, sizes[sensor]) for side in (agrees, ~agrees))
        levels = foes == 0
        stretch = np.cumsum(~levels)
        if is_ordered[sensor]:
            levels &= stretch == stretch[boxes[seed, sensor]]
        else:
            levels &= np.isin(stretch, stretch[levels & (friends > 0)])
        return int(friends[levels].sum()), bool(levels.all()), levels

    waiting = list(range(len(sizes)))
    while waiting:
        options = {sensor: widest(sensor) for sensor in waiting}
        sensor = max(waiting, key=lambda each: options[each][:2])
        allowed[sensor] = options[sensor][2]
        outside[:, sensor] = ~allowed[sensor][boxes[:, sensor]]
        waiting.remove(sensor)
    return Block([np.flatnonzero(own).tolist() for own in allowed], int(actions[seed])), ~outside.any(axis=1)
