"""The best few of many scores."""

from __future__ import annotations

import numpy as np

from rulewright.documents.index.arrays import Array

_GROUPS = 2048


def best(scores: Array, top: int) -> Array:
    """The places of the highest scores above 0, highest first. Of equals, the earlier comes first."""
    found = _contenders(scores, top) if 0 < top <= _GROUPS // 16 and len(scores) >= 4 * _GROUPS else None
    found = np.flatnonzero(scores > 0) if found is None else found[scores[found] > 0]
    if 0 < 4 * top < len(found):
        found = found[scores[found] >= np.partition(scores[found], -top)[-top]]
    return found[np.argsort(-scores[found], kind="stable")[:top]]


def _contenders(scores: Array, top: int) -> Array:
    """Deals the scores into groups. The best `top` lie in the groups whose own best are highest, or are left over."""
    dealt = len(scores) - len(scores) % _GROUPS
    leaders = scores[:dealt].reshape(-1, _GROUPS).max(axis=0)
    floor = np.partition(leaders, -top)[-top]
    groups = np.flatnonzero(leaders >= floor if floor > 0 else leaders > 0)
    places = np.append(np.arange(0, dealt, _GROUPS)[:, None] + groups, np.arange(dealt, len(scores)))
    return places.compress(scores.take(places) >= floor)
