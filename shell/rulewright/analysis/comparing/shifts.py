"""The rows of a table that two versions of a knowledge base decide differently."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from rulewright.analysis.comparing.differences import CERTAINTY_TOLERANCE, SharedGoal
from rulewright.analysis.solver.domains import code_of
from rulewright.critic.scores import agreement
from rulewright.errors import Place, Problem
from rulewright.knowledge import types as t
from rulewright.performer.columnar import Verdicts
from rulewright.tables.columns import Column


@dataclass(frozen=True)
class Shift:
    """The rows on which a goal goes from one value to another, or keeps its value with another certainty."""

    goal: str | None
    """None where only one version refuses the rows. Its `old` or `new` then says why, for the first of them."""
    old: Any
    new: Any
    rows: tuple[int, ...]
    """Counted from 1, without the headings."""


def refusal_shifts(old: Mapping[int, Problem], new: Mapping[int, Problem]) -> Iterator[Shift]:
    """The rows that only one version refuses, grouped by the statement that does so."""
    for own, other in ((new, old), (old, new)):
        groups: dict[Place | None, list[int]] = {}
        for row in sorted(own.keys() - other.keys()):
            groups.setdefault(own[row].place, []).append(row)
        for rows in groups.values():
            causes = [each[rows[0]].message if each is own else None for each in (old, new)]
            yield Shift(None, causes[0], causes[1], tuple(row + 1 for row in rows))


def shifts(
    goals: Iterable[SharedGoal], before: Sequence[Verdicts], after: Sequence[Verdicts], refused: Sequence[int] = ()
) -> Iterator[Shift]:
    """Each goal's commonest first, among the rows that are not `refused`."""
    olds, news = ({each.goal.name: each for each in verdicts} for verdicts in (before, after))
    for goal in goals:
        was, now = olds[goal.old.name], news[goal.new.name]
        same = ~was.values.known & ~now.values.known
        if goal.type is not None:
            is_as_sure = np.abs(was.certainty - now.certainty) <= CERTAINTY_TOLERANCE
            same |= agreement(*(_widened(own.values, goal.type) for own in (was, now))) & now.values.known & is_as_sure
        same[list(refused)] = True
        groups: dict[tuple[Any, Any], list[int]] = {}
        for row in np.flatnonzero(~same).tolist():
            groups.setdefault((was.values.cell(row)[0], now.values.cell(row)[0]), []).append(row + 1)
        for pair, rows in sorted(groups.items(), key=lambda group: -len(group[1])):
            shown = (None if held is None else own.type.show(held) for own, held in zip(goal[:2], pair, strict=True))
            yield Shift(goal.new.name, next(shown), next(shown), tuple(rows))


def _widened(column: Column, shared: t.Type) -> Column:
    choice, wider = t.choice_of(column.type), t.choice_of(shared)
    held = column.held
    if choice and wider:
        codes = np.array([code_of(wider, word) for word in choice.values])
        held = codes[held] if held.ndim == 1 else held @ (codes[:, None] == np.arange(len(wider.values)))
    return Column(shared, held, column.known)
