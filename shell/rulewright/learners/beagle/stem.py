"""STEM: the signature table, which gives an estimate for each combination of the rules' truths."""

from __future__ import annotations

from itertools import product
from typing import NamedTuple

import numpy as np

from rulewright.knowledge import types as t
from rulewright.language import syntax as s
from rulewright.learners.beagle.target import Target, signature_numbers
from rulewright.learners.writing import Writer, number
from rulewright.tables.columns import Array

SMALL_CELL = 20
"""An estimate from fewer rows than this is flagged."""
_MOST_RULES_IN_FULL = 4

Signature = tuple[int, ...]
"""For each rule 1, -1, or 0 where it is unknown."""


class Cell(NamedTuple):
    estimates: Array
    """The chance of each class, or the mean of the quantity."""
    right: int
    rows: int


def cell(signs: Array, signature: Signature, target: Target) -> Cell:
    """(sum + prior) / (n + 1), over the rows that have the signature. An unknown pools the cells that it could be."""
    known = np.flatnonzero(signature)
    inside = (signs[known] == np.array(signature, dtype=np.int8)[known, None]).all(axis=0)
    outcomes, weights = target.outcomes[inside], target.weights[inside]
    estimates = (weights @ outcomes + target.prior) / (weights.sum() + 1)
    right = outcomes[:, estimates.argmax()]
    if target.is_quantity:
        right = (outcomes[:, 0] >= target.prior[0]) == (estimates[0] >= target.prior[0])
    return Cell(estimates, int(right.sum()), len(outcomes))


def useful(signs: Array, target: Target) -> list[int]:
    """The places of the rules to keep. The least useful goes, for as long as the forecasts are no worse for it."""
    kept = list(range(len(signs)))
    while len(kept) > 1:
        errors = [_left_out_error(signs[[other for other in kept if other != place]], target) for place in kept]
        if min(errors) > _left_out_error(signs[kept], target):
            break
        del kept[errors.index(min(errors))]
    return kept


def _left_out_error(signs: Array, target: Target) -> float:
    """The squared error of forecasting each row from the others in its cell."""
    cells = signature_numbers(signs)
    weights = target.weights
    weighted = target.outcomes * weights[:, None]
    sums = np.column_stack([np.bincount(cells, column) for column in weighted.T])[cells] - weighted
    estimates = (sums + target.prior) / (np.bincount(cells, weights)[cells] - weights + 1)[:, None]
    return float(weights @ ((estimates - target.outcomes) ** 2).sum(axis=1))


def signatures(signs: Array) -> list[Signature]:
    """All in which some rule is known. Among many rules they would run to thousands, so only those that occur."""
    found = list(product((1, -1, 0), repeat=len(signs)))
    if len(signs) > _MOST_RULES_IN_FULL:
        seen = set(map(tuple, np.unique(signs, axis=1).T.tolist()))
        found = [signature for signature in found if signature in seen]
    return sorted(filter(any, found), key=lambda signature: signature.count(0))


def row(signature: Signature, found: Cell, target: Target, writer: Writer) -> s.Row:
    cells = tuple(s.Cell("=", (s.Truth(sign > 0) if sign else s.Unknown(),)) for sign in signature)
    evidence = s.Evidence(number(found.right), number(found.rows))
    flag = "few rows" if found.rows < SMALL_CELL else None
    return s.Row(cells, (s.Outcome(*forecast(found.estimates, target, writer)),), evidence, flag)


def forecast(estimates: Array, target: Target, writer: Writer) -> tuple[s.Literal, s.Number | None]:
    """The likeliest class and its chance, or the mean to as many places as its spread deserves."""
    if target.is_quantity:
        is_whole = isinstance(writer.target.column.type, t.Integer)
        places = 0 if is_whole else 3 - int(np.floor(np.log10(np.ptp(target.outcomes) or 1)))
        return number(round(estimates.item(0), places) + 0.0), None
    best = int(estimates.argmax())
    cf = None if len(estimates) == 1 else number(min(round(estimates.item(best), 4), 0.9999))
    return writer.value(writer.target, target.classes.item(best)), cf
