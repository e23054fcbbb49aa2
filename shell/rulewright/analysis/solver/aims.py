"""Samples for what chance seldom meets: the inputs that a rule tests are drawn from the values that pass."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from rulewright.analysis.solver.domains import Space
from rulewright.analysis.solver.samples import Batch, column_worlds, every_landmark
from rulewright.knowledge import expressions as e
from rulewright.knowledge import types as t

ROWS_EACH = 4


class Aim(NamedTuple):
    """Where a case is likely to be found. It only guides the search, and proves nothing."""

    conditions: Sequence[e.Expression]
    pins: Sequence[tuple[e.Expression, Any]] = ()
    """Ordered inputs, each with the very value that it is to have."""
    version: int = 0


def seldom_met(batch: Batch) -> list[Aim]:
    return [
        Aim([firing.clause.rule.condition], version=version)
        for version, world in enumerate(batch.worlds)
        for outcome in world.outcomes.values()
        for firing in outcome.ranked + outcome.pooled
        if np.count_nonzero(firing.true) < ROWS_EACH
    ]


class Aimer:
    def __init__(self, space: Space, random: np.random.Generator) -> None:
        self._space, self._random = space, random
        self._landmarks = [every_landmark(domain, random) for domain in space.domains]
        self._worlds = list(column_worlds(space, self._landmarks))
        """They are never run, and serve to put a test of one input to all its landmarks."""

    def batch(self, aims: Sequence[Aim], each: int) -> Batch:
        """With so many rows for each aim, in order."""
        space, shape = self._space, (len(aims), each)
        picks = [self._random.integers(len(column.held), size=shape, dtype=np.int32) for column in self._landmarks]
        for number, aim in enumerate(aims):
            for at, tests in self._tests(aim).items():
                if len(passing := np.flatnonzero(self._worlds[aim.version].holds(*tests))):
                    picks[at][number] = passing[self._random.integers(len(passing), size=each)]
        columns = [column.take(own.ravel()) for column, own in zip(self._landmarks, picks, strict=True)]
        for number, aim in enumerate(aims):
            for operand, held in aim.pins:
                if (place := self._place(operand, aim)) is None:
                    continue
                if isinstance(operand.type, t.Choice) or space.domains[place].admits(held):
                    columns[place].held[number * each : (number + 1) * each] = held
        return Batch(space, columns, len(aims) * each)

    def _tests(self, aim: Aim) -> dict[int, list[e.Expression]]:
        tests: dict[int, list[e.Expression]] = {}
        for part in (part for condition in aim.conditions for part in e.conjuncts(condition)):
            if (at := self._place(part.operand if isinstance(part, e.Test | e.Negation) else part, aim)) is not None:
                tests.setdefault(at, []).append(part)
        return tests

    def _place(self, node: e.Expression, aim: Aim) -> int | None:
        """Among the domains, if it is an input."""
        return self._space.places[aim.version].get(node.attribute) if type(node) is e.Reference else None
