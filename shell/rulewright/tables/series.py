"""Columns of Python values, or of another library's, as the columns of a table."""

from __future__ import annotations

from typing import Any

import numpy as np
import polars as pl

from rulewright.errors import TableError
from rulewright.knowledge import types as t
from rulewright.knowledge.cases import is_blank, unboxed

_EXACT = 2**53


def as_series(heading: str, cells: Any) -> pl.Series:
    if isinstance(cells, str) or not hasattr(cells, "__len__"):
        raise TableError(f"{heading} must be a column of values, not a single one")
    if isinstance(cells, pl.Series) and not (cells.dtype.is_nested() or cells.dtype == pl.Object):
        series = cells.alias(heading)
    elif isinstance(cells, np.ndarray) and cells.ndim == 1 and cells.dtype.kind in "biuf":
        series = pl.Series(heading, cells)
    else:
        values = cells.to_list() if isinstance(cells, pl.Series) else list(unboxed(cells))
        kinds = set(map(type, values)) - {type(None)}
        if kinds == {int, float} and all(abs(value) < _EXACT for value in values if isinstance(value, int)):
            values, kinds = [None if value is None else float(value) for value in values], {float}
        is_plain = kinds in ({str}, {bool}, {float}) or (
            kinds == {int} and max(map(abs, filter(None, values)), default=0) < 2**63
        )
        series = pl.Series(heading, values if is_plain else list(map(_text, values)), None if is_plain else pl.String)
    if series.dtype in (pl.Binary, pl.Duration):
        series = pl.Series(heading, list(map(_text, series)), pl.String)
    return series.fill_nan(None) if series.dtype.is_float() and series.is_nan().any() else series


def _text(cell: Any) -> str | None:
    cell = unboxed(cell)
    if isinstance(cell, list | tuple | set | frozenset):
        return "; ".join(sorted(map(str, cell))) or "{}"
    return None if is_blank(cell, t.TEXT) else t.spell(cell)


def narrowed(numbers: pl.Series) -> pl.Series:
    """Whole numbers as integers, for formats that have only one kind of number. They are then written as given."""
    is_whole = ((numbers % 1 == 0) & (numbers.abs() < _EXACT)).all()
    return numbers.cast(pl.Int64) if is_whole else numbers
