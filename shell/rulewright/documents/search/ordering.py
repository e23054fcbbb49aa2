"""The best few of many scores."""

from __future__ import annotations

import numpy as np

from rulewright.documents.index.arrays import Array


def best(scores: Array, top: int, floor: float = 0) -> Array:
    """The places of the highest scores above 0, highest first. Of equals, the earlier comes first.

    It is quicker with a `floor` that all of them are known to reach.
    """
    found: Array = (scores >= floor if floor > 0 else scores > 0).nonzero()[0]
    negated = -scores.take(found)
    if 0 < 16 * top < len(found):
        kept = negated <= np.partition(negated, top - 1)[top - 1]
        found, negated = found.compress(kept), negated.compress(kept)
    return found.take(negated.argsort(kind="stable")[:top])
