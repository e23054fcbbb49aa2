"""The best few of many scores."""

from __future__ import annotations

import numpy as np

from rulewright.documents.index.arrays import Array

_GROUPS_FOR_EACH_WANTED = 32


def best(scores: Array, top: int) -> Array:
    """The places of the highest scores above 0, highest first. Of equals, the earlier comes first."""
    floor, groups = 0, _GROUPS_FOR_EACH_WANTED * top
    if 0 < groups <= len(scores):
        # The best of `top` different groups are `top` scores, so nothing below the least of them can be wanted.
        leaders = scores[: len(scores) - len(scores) % groups].reshape(-1, groups).max(axis=0)
        floor = np.partition(leaders, -top)[-top]
    found = np.flatnonzero(scores >= floor if floor > 0 else scores > 0)
    return found[np.argsort(-scores[found], kind="stable")[:top]]
