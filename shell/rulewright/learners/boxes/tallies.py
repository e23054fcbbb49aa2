"""What each box has learned of its actions: two ways to estimate how much is still to come after taking one."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator
from typing import NamedTuple, Protocol

import numpy as np

from rulewright.tables.columns import Array


class Run(NamedTuple):
    """One episode. Boxes are numbered in the order in which they were first entered."""

    boxes: list[int]
    """It ends with the box that the last action led to."""
    actions: list[int]
    rewards: list[float]
    has_ended: bool
    """False if it was only cut short."""


class Tallies(Protocol):
    def record(self, run: Run, boxes: int) -> None: ...

    def hopes(self) -> Array:
        """A worth for each box and action, to practise by. It favours what has seldom been tried."""
        ...

    def estimates(self) -> Iterator[Array]:
        """Sober worths, to play by. What has never been tried is worth least."""
        ...


def _grown(table: Array, boxes: int) -> Array:
    return table if len(table) == boxes else np.pad(table, ((0, boxes - len(table)), (0, 0)))


class RunLengths:
    """Michie and Chambers: an action's life is the mean of what runs went on to earn after it. Old runs fade."""

    _DECAY, _HOPE = 0.98, 3.0

    def __init__(self, actions: int) -> None:
        self._life, self._usage = np.zeros((0, actions)), np.zeros((0, actions))
        self._target = -np.inf

    def record(self, run: Run, boxes: int) -> None:
        self._life, self._usage = (_grown(table, boxes) for table in (self._life, self._usage))
        to_come = np.cumsum(run.rewards[::-1])[::-1]
        entered = np.unique(run.boxes[:-1])
        self._life[entered] *= self._DECAY
        self._usage[entered] *= self._DECAY
        np.add.at(self._life, (run.boxes[:-1], run.actions), to_come)
        np.add.at(self._usage, (run.boxes[:-1], run.actions), 1)
        best = float(to_come.max())
        self._target = best if self._target == -np.inf else self._target + (1 - self._DECAY) * (best - self._target)

    def hopes(self) -> Array:
        return (self._life + self._HOPE * self._target) / (self._usage + self._HOPE)

    def estimates(self) -> Iterator[Array]:
        yield np.divide(self._life, self._usage, np.full_like(self._life, -np.inf), where=self._usage > 0)


class Chains:
    """The rest of a run is judged by the box that it has reached, so what one run finds benefits all."""

    _DISCOUNT, _SWEEPS = 0.99, 30

    def __init__(self, actions: int) -> None:
        self._earned, self._usage = np.zeros((0, actions)), np.zeros((0, actions))
        self._moves: Counter[tuple[int, int, int]] = Counter()
        self._values = np.zeros(0)
        self._best_reward = -np.inf

    def record(self, run: Run, boxes: int) -> None:
        self._earned, self._usage = (_grown(table, boxes) for table in (self._earned, self._usage))
        np.add.at(self._earned, (run.boxes[:-1], run.actions), run.rewards)
        np.add.at(self._usage, (run.boxes[:-1], run.actions), 1)
        self._moves.update(zip(run.boxes, run.actions, run.boxes[1 : -1 if run.has_ended else None], strict=False))
        self._best_reward = max(self._best_reward, *run.rewards)

    def hopes(self) -> Array:
        dream, doubt = max(self._best_reward, 0.0) / (1 - self._DISCOUNT) + 1e-3, 1 / (self._usage**2 + 1)
        ahead = self._looking_ahead(self._DISCOUNT)
        self._values = np.pad(self._values, (0, len(doubt) - len(self._values)), constant_values=dream)
        for _ in range(self._SWEEPS):
            worths = ahead(self._values) * (1 - doubt) + dream * doubt
            self._values = worths.max(axis=1)
        return np.asarray(worths)

    def estimates(self) -> Iterator[Array]:
        """A short view is better where an action has no bearing on what comes next."""
        is_tried = self._usage > 0
        for discount, sweeps in ((self._DISCOUNT, 10 * self._SWEEPS), (0.0, 1)):
            ahead, values = self._looking_ahead(discount), np.zeros(len(is_tried))
            for _ in range(sweeps):
                worths = np.where(is_tried, ahead(values), -np.inf)
                values = np.where(is_tried.any(axis=1), worths.max(axis=1), values.min())
            yield worths

    def _looking_ahead(self, discount: float) -> Callable[[Array], Array]:
        """From the value of each box, to the worth of each action in each box."""
        box, action, after = np.array(list(self._moves), int).reshape(-1, 3).T
        usage = np.maximum(self._usage, 1)
        slots, reward = box * usage.shape[1] + action, self._earned / usage
        shares = discount * np.fromiter(self._moves.values(), float) / usage.ravel()[slots]
        return lambda values: reward + np.bincount(slots, shares * values[after], usage.size).reshape(usage.shape)
