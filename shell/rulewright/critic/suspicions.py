"""What in a table could make a good score misleading."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from rulewright.critic.examples import Examples
from rulewright.critic.scores import classes_of, shown
from rulewright.errors import counted, listing
from rulewright.knowledge import types as t
from rulewright.tables.columns import Array, Column

_SAMPLE = 2000
_FEWEST_ROWS = 20
_RARE = 5
_LEAK = 0.02
"""A column leaks if it leaves no more than this share of the doubt about the target."""


def suspicions(examples: Examples) -> Iterator[str]:
    if len(examples) < _FEWEST_ROWS:
        return
    target = examples.target
    sample = np.random.default_rng(0).permutation(len(examples))[:_SAMPLE]
    for feature in examples.features:
        column, advice = feature.column, f'pass --ignore "{feature.name}".'
        if _gives_away(column.take(sample), target.column.held[sample], examples.is_quantity):
            yield f"{feature.name} alone gives away {target.name}. If it is known only afterwards, {advice}"
        elif isinstance(column.type, t.Numeric) and (np.diff(column.held) == 1).all():
            yield f"{feature.name} counts up by one in each row. If it only numbers the rows, {advice}"
    if not examples.is_quantity:
        firsts, places = classes_of(target.column)
        counts = np.bincount(places)
        rare = [
            f"{shown(target.column, firsts[at])} ({counted(counts[at], 'row')})"
            for at in np.flatnonzero(counts < _RARE)
        ]
        if rare:
            yield f"There are too few rows to learn or to score these answers well: {listing(rare, 6)}."


def _gives_away(column: Column, answers: Array, is_quantity: bool) -> bool:
    """Whether rows that are neighbours in this column nearly always have the same answer."""
    order = np.lexsort((column.held, column.known))
    held, known, ordered = column.held[order], column.known[order], answers[order]
    if is_quantity:
        ordered = np.searchsorted(np.sort(answers), ordered).astype(float)
        gaps, chance = np.diff(ordered) ** 2, 2 * ordered.var()
    else:
        shares = np.unique(answers, return_counts=True)[1] / len(answers)
        gaps, chance = (ordered[1:] != ordered[:-1]).astype(float), 1 - (shares**2).sum()
    pairs = known[1:] == known[:-1]
    allowance = 0
    if not isinstance(column.type, t.Numeric | t.Date):
        pairs &= held[1:] == held[:-1]
    elif not is_quantity:
        allowance = len(shares) - 1  # The answer must change where one class ends and the next begins.
    expected = chance * pairs.sum()
    return bool(expected >= 8 + 4 * allowance and gaps[pairs].sum() - allowance <= _LEAK * expected)
