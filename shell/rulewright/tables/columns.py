"""A column of one type, in the form that the performer and the learners work with."""

from __future__ import annotations

import datetime
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rulewright.knowledge import types as t

Array = NDArray[Any]

EPOCH = datetime.date(1970, 1, 1).toordinal()
"""The ordinal of the day from which numpy and polars count."""


@dataclass(frozen=True)
class Column:
    """Where a cell is not known, `held` has a placeholder. For `many` it has a truth for each value."""

    type: t.Type
    held: Array
    known: Array
    certainty: Array | None = None

    def __len__(self) -> int:
        return len(self.known)

    def take(self, rows: Array | slice) -> Column:
        certainty = None if self.certainty is None else self.certainty[rows]
        return Column(self.type, self.held[rows], self.known[rows], certainty)

    def cell(self, row: int) -> tuple[Any, float]:
        """One row's held value, or None, and its certainty."""
        if not self.known[row]:
            return None, 1.0
        held = frozenset(np.flatnonzero(self.held[row]).tolist()) if self.held.ndim > 1 else self.held.item(row)
        return held, 1.0 if self.certainty is None else float(self.certainty[row])
