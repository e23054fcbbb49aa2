"""One signature table: which bits address it, and which of its cells are worth telling apart.

The target has two classes, of which the second is the one agreed with. Lengths are in nats.
"""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from rulewright.learners.auto.target import Target
from rulewright.learners.numeric.descriptors import Bit
from rulewright.learners.numeric.grids import Side, Signature, sides_of
from rulewright.tables.columns import Array

_MOST_CELLS = 135
_LIKE_THE_REST = 0.1
"""A cell whose coefficient is this near that of all the rows is left to the default."""


class Shape(NamedTuple):
    columns: int
    levels: int
    blanks: bool


class Grid(NamedTuple):
    sides: list[Side]
    signatures: list[Signature]

    def cells(self) -> Array:
        """Each row's place among the signatures, or one past the last if it has none of them."""
        places = np.full(len(self.sides[0].axis.codes), len(self.signatures))
        for at, signature in enumerate(self.signatures):
            tests = zip(self.sides, signature, strict=True)
            places[np.all([side.axis.passes(slots) for side, slots in tests if slots], axis=0)] = at
        return places


def coefficients(tallies: Array) -> Array:
    """(A - D) / (A + D), where A is the weight of the rows that agree, and D of those that do not."""
    return np.asarray((tallies[..., 1] - tallies[..., 0]) / np.maximum(tallies.sum(axis=-1), 1e-300))


def cell_price(target: Target) -> float:
    """A few rows prove nothing, and someone who brings so few wants them described."""
    return min(1 + math.log(len(target)) / 3, len(target) / 8)


def tabulate(bits: list[Bit], values: Array, rows: Array, target: Target, shape: Shape) -> Grid | None:
    """`values` has a line for each bit, over the sampled `rows`."""
    chosen = _addressing(bits, values, target, shape)
    sides = sides_of([bits[at] for at in chosen], shape.blanks)
    if not sides:
        return None
    sizes = [len(side.levels) + 1 for side in sides]
    addresses = np.ravel_multi_index([side.places(rows) for side in sides], sizes)
    tallies = target.tally(addresses, math.prod(sizes)).reshape(*sizes, 2)
    usual = coefficients(tallies.reshape(-1, 2).sum(axis=0))
    cells = _divided(sides, tallies, target)[1]
    signatures = [
        signature for signature, tally in cells if abs(coefficients(tally) - usual) > _LIKE_THE_REST * tally.any() > 0
    ]
    used = [at for at in range(len(sides)) if any(signature[at] for signature in signatures)]
    return Grid([sides[at] for at in used], [tuple(each[at] for at in used) for each in signatures]) if used else None


def _addressing(bits: list[Bit], values: Array, target: Target, shape: Shape) -> list[int]:
    """Add the bit that best divides the cells so far, or two at once where neither says anything alone."""
    chosen, cells, price = list[int](), np.zeros(len(target), dtype=np.intp), cell_price(target)
    costs = price * np.array([bit.cost - 0.5 for bit in bits])

    def fits(more: list[int]) -> bool:
        return _fits([bits[at] for at in (*chosen, *more)], shape)

    while bits:
        kinds = np.zeros((len(target), 2 * (int(cells.max()) + 1)), dtype="f4")
        kinds[np.arange(len(target)), 2 * cells + target.answers] = target.weights
        inside, whole = (values @ kinds).reshape(len(bits), -1, 2), kinds.sum(axis=0).reshape(-1, 2)
        gains = np.maximum(_saving(inside, whole, target) - price, 0).sum(axis=1) - costs
        singles = ([at] for at in np.argsort(-gains, kind="stable").tolist() if gains[at] > 0 and fits([at]))
        more = next(singles, [])
        if len(chosen) < shape.columns - 1 and not (chosen and more and gains[more[0]] > 3 * price):
            worst = np.flatnonzero(cells == target.fit(whole).argmin())
            pair = _best_pair(values[:, worst], target.take(worst), price)
            more = pair if pair and fits(pair) else more
        if not (more := [at for at in more if at not in chosen]):
            break
        for at in more:
            chosen.append(at)
            cells = np.unique(2 * cells + (values[at] > 0), return_inverse=True)[1]
    return chosen


def _saving(inside: Array, whole: Array, target: Target) -> Array:
    return np.asarray(target.fit(inside) + target.fit(np.maximum(whole - inside, 0)) - target.fit(whole))


def _best_pair(values: Array, target: Target, price: float) -> list[int]:
    """The better by itself comes first. Empty if no pair does better than the best bit by more than chance would."""
    parts = [
        values[:, own] * np.sqrt(target.weights[own], dtype="f4") for own in (target.answers == 0, target.answers == 1)
    ]
    both = np.stack([part @ part.T for part in parts], axis=-1)
    each, whole = both.diagonal().T, np.bincount(target.answers, target.weights, 2).astype("f4")
    alone = _saving(each, whole, target)
    second = _saving(both, each[:, None], target) + _saving(
        np.maximum(each - both, 0), np.maximum(whole - each, 0)[:, None], target
    )
    pair = np.unravel_index((alone[:, None] + second).argmax(), second.shape)
    if alone[pair[0]] + second[pair] < alone.max() + price + min(math.log(len(values)), 2 * price):
        return []
    return sorted(map(int, pair), key=lambda at: -alone[at])


def _fits(bits: list[Bit], shape: Shape) -> bool:
    sizes = [len(side.levels) for side in sides_of(bits, blanks=False)]
    return len(sizes) <= shape.columns and max(sizes) <= shape.levels and math.prod(sizes) <= _MOST_CELLS


_Division = tuple[float, list[tuple[Signature, Array]]]


def _divided(sides: list[Side], tallies: Array, target: Target) -> _Division:
    """The cells that describe the rows most briefly, and that length. A side may be passed over, or levels joined."""
    whole, price = tallies.reshape(-1, 2).sum(axis=0), cell_price(target)
    undivided: _Division = (price * whole.any() - float(target.fit(whole)), [((None,) * len(sides), whole)])
    if not sides or undivided[0] <= 2 * price:
        return undivided
    side, rest = sides[0], sides[1:]
    parts: list[tuple[frozenset[int], Array, _Division]] = []
    for slots, tally in zip(side.levels, tallies, strict=False):
        parts.append((slots, tally, _divided(rest, tally, target)))
        if len(parts) > 1 and side.can_join(parts[-2][0], slots):
            joined = _divided(rest, both := parts[-2][1] + tally, target)
            if joined[0] < parts[-2][2][0] + parts[-1][2][0]:
                parts[-2:] = [(parts[-2][0] | slots, both, joined)]
    unplaced = -float(target.fit(tallies[-1].reshape(-1, 2).sum(axis=0)))
    split = [((slots, *signature), tally) for slots, _, (_, cells) in parts for signature, tally in cells]
    length, cells = _divided(rest, tallies.sum(axis=0), target)
    passed_over = [((None, *signature), tally) for signature, tally in cells]
    return min((length, passed_over), (unplaced + sum(part[2][0] for part in parts) + 1e-6, split), key=lambda d: d[0])
