"""Columns of Python values, or of another library's, as the columns of a table."""

from __future__ import annotations

from typing import Any

import numpy as np
import polars as pl

from rulewright.errors import TableError
from rulewright.knowledge import types as t
from rulewright.knowledge.cases import is_blank, unboxed
from rulewright.tables.columns import Array

Kinds = frozenset[type | int]
"""The types of some values, and the limits of size that whole numbers among them reach."""

_EXACT, _WIDEST = 2**53, 2**63
_DTYPES: dict[Kinds, type[pl.DataType]] = {
    frozenset({str}): pl.String,
    frozenset({bool}): pl.Boolean,
    frozenset({float}): pl.Float64,
    frozenset({int, float}): pl.Float64,
    frozenset({int}): pl.Int64,
    frozenset({int, _EXACT}): pl.Int64,
}


def as_series(heading: str, cells: Any) -> pl.Series:
    if isinstance(cells, str) or not hasattr(cells, "__len__"):
        raise TableError(f"{heading} must be a column of values, not a single one")
    if isinstance(cells, pl.Series) and not (cells.dtype.is_nested() or cells.dtype == pl.Object):
        series = cells.alias(heading)
    elif isinstance(cells, np.ndarray) and cells.ndim == 1 and cells.dtype.kind in "biuf":
        series = pl.Series(heading, cells)
    else:
        values = cells.to_list() if isinstance(cells, pl.Series) else list(unboxed(cells))
        series = of_kinds(heading, values, kinds_of(values))
    if series.dtype in (pl.Binary, pl.Duration):
        series = pl.Series(heading, list(map(_text, series)), pl.String)
    return series.fill_nan(None) if series.dtype.is_float() and series.is_nan().any() else series


def kinds_of(values: list[Any]) -> Kinds:
    kinds = set(map(type, values)) - {type(None)}
    largest = max(abs(value) for value in values if type(value) is int) if int in kinds else 0
    return frozenset(kinds | {limit for limit in (_EXACT, _WIDEST) if largest >= limit})


def of_kinds(heading: str, values: list[Any], kinds: Kinds) -> pl.Series:
    """The values as one type that holds all those kinds exactly, or else as text."""
    dtype = _DTYPES.get(kinds)
    if kinds == {int, float}:
        values = [None if value is None else float(value) for value in values]
    series = pl.Series(heading, values if dtype else list(map(_text, values)), dtype or pl.String)
    return series.fill_nan(None) if dtype == pl.Float64 else series


def _text(cell: Any) -> str | None:
    cell = unboxed(cell)
    if isinstance(cell, list | tuple | set | frozenset):
        return "; ".join(sorted(map(str, cell))) or "{}"
    return None if is_blank(cell, t.TEXT) else t.spell(cell)


def is_true(truths: pl.Series) -> pl.Series:
    """With false for null. Filling has a fixed cost, which tells over thousands of columns."""
    return truths.fill_null(False) if truths.has_nulls() else truths


def narrowed(numbers: pl.Series) -> pl.Series:
    """Whole numbers as integers, for formats that have only one kind of number. They are then written as given."""
    is_whole = ((numbers % 1 == 0) & (numbers.abs() < _EXACT)).all()
    return numbers.cast(pl.Int64) if is_whole else numbers


def encode(texts: pl.Series) -> tuple[list[str], Array]:
    """The distinct texts, and each row's place among them. A missing cell's place is after the last."""
    distinct = texts.drop_nulls().unique(maintain_order=True)
    places = texts.cast(pl.Enum(distinct)).to_physical().cast(pl.Int32).fill_null(len(distinct))
    return distinct.to_list(), places.to_numpy()
