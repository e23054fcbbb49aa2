"""Grows a decision tree by Hunt's method, and prunes it by Quinlan's pessimistic estimate."""

from __future__ import annotations

import math
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from rulewright.learners.coding import Coded, Premise
from rulewright.learners.id3.splits import Criterion, best_split
from rulewright.tables.columns import Array

_CONFIDENCE = 0.25
_Z = 0.6745
"""The normal deviate that leaves `_CONFIDENCE` above it."""


class Growth(NamedTuple):
    criterion: Criterion
    min_leaf: float
    prune: bool
    blanks: bool


@dataclass(eq=False)
class Node:
    answer: int
    right: float
    size: float
    branches: list[tuple[Premise, Node]] = field(default_factory=list)


def expected_errors(size: float, errors: float) -> float:
    """The errors to fear among `size` new rows: the top of a confidence interval for the rate seen."""
    if errors == 0:
        return size * (1 - math.pow(_CONFIDENCE, 1 / size)) if size else 0.0
    rate = min(1.0, (errors + 0.5) / size)
    margin = _Z * math.sqrt(rate * (1 - rate) / size + _Z**2 / (4 * size**2))
    return size * (rate + _Z**2 / (2 * size) + margin) / (1 + _Z**2 / size)


def grow(coded: Coded, rows: Array, growth: Growth) -> Node:
    """Split on the most discriminating test until each part is of one class, or too small to split."""
    root = _leaf(coded, rows)
    grown = [(root, rows)]
    for node, own in grown:
        if node.right < node.size and node.size >= 2 * growth.min_leaf and coded.features:
            for premise in best_split(coded, own, *growth):
                part = own[premise.holds(coded, own)]
                node.branches.append((premise, _leaf(coded, part)))
                grown.append((node.branches[-1][1], part))
    if growth.prune:
        _prune([node for node, _ in grown])
    return root


def _leaf(coded: Coded, rows: Array) -> Node:
    counts = coded.class_weights(rows)
    return Node(int(counts.argmax()), counts.max().item(), counts.sum().item())


def _prune(parents_first: list[Node]) -> None:
    feared: dict[Node, float] = {}
    for node in reversed(parents_first):
        feared[node] = expected_errors(node.size, node.size - node.right)
        if node.branches:
            placed = sum(child.size for _, child in node.branches)
            split = sum(feared[child] for _, child in node.branches) * node.size / placed
            if split < feared[node]:
                feared[node] = split
            else:
                node.branches = []


def exceptions(coded: Coded, tree: Node) -> Array:
    """The rows that the tree gets wrong, or has no branch for."""
    wrong = np.ones(len(coded.answers), dtype=bool)
    waiting = [(tree, np.arange(len(wrong)))]
    for node, rows in waiting:
        waiting += ((child, rows[premise.holds(coded, rows)]) for premise, child in node.branches)
        if not node.branches:
            wrong[rows] = coded.answers[rows] != node.answer
    return np.flatnonzero(wrong)
