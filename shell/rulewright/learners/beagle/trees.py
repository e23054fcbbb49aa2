"""Expression trees. Each keeps its value on every row, so a new tree costs one array operation.

A truth is 1, -1 or 0 for unknown, which makes Kleene's and, or and not into min, max and negation.
A number is NaN where it is unknown.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from rulewright.language import syntax as s
from rulewright.learners.coding import Premise
from rulewright.tables.columns import Array

Leaf = s.Node | Premise | float


def _at_least(left: Array, right: Array) -> Array:
    return np.asarray((left >= right).view(np.int8) - (left < right).view(np.int8))


def _equal(left: Array, right: Array) -> Array:
    return np.asarray(np.minimum(_at_least(left, right), _at_least(right, left)))


OPERATIONS: dict[str, Callable[..., Array]] = {
    "and": np.minimum,
    "or": np.maximum,
    "not": np.negative,
    "agrees": np.multiply,
    ">=": _at_least,
    "=": _equal,
    "+": np.add,
    "-": np.subtract,
    "*": np.multiply,
}


class Tree(NamedTuple):
    values: Array
    size: int
    """The operators and operands that a person will have to read."""
    columns: frozenset[str]
    operator: str = ""
    parts: tuple[Tree, ...] = ()
    leaf: Leaf | None = None

    @property
    def is_truth(self) -> bool:
        return self.values.itemsize == 1

    def subtrees(self) -> Iterator[Tree]:
        yield self
        for part in self.parts:
            yield from part.subtrees()


def constant(value: float) -> Tree:
    return Tree(np.array(value), 1, frozenset(), leaf=float(value))


def operator_size(operator: str) -> int:
    """An equality of two truths is harder to read than its one sign suggests."""
    return 3 if operator == "agrees" else 1


def join(operator: str, left: Tree, right: Tree) -> Tree:
    values = OPERATIONS[operator](left.values, right.values)
    return Tree(
        values, left.size + right.size + operator_size(operator), left.columns | right.columns, operator, (left, right)
    )


def negated(tree: Tree) -> Tree:
    """No larger, since tidying moves `not` into the comparisons."""
    return tree.parts[0] if tree.operator == "not" else Tree(-tree.values, tree.size, tree.columns, "not", (tree,))


def signed(truths: Array) -> Array:
    """From 1, 0 and NaN to the form that trees use."""
    return _at_least(truths, np.array(0.5))
