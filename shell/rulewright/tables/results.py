"""Columns of results."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from rulewright.knowledge import types as t
from rulewright.tables.columns import EPOCH, Array, Column
from rulewright.tables.table import Table


@dataclass(frozen=True)
class Output:
    """With `labels`, the cells are places among them. With no `known`, every cell is known."""

    heading: str
    cells: Array
    known: Array | None = None
    labels: Sequence[Any] | None = None
    is_many: bool = False

    @classmethod
    def of(cls, heading: str, column: Column) -> Output:
        type_, known = column.type, None if column.known.all() else column.known
        if isinstance(type_, t.Choice):
            return cls(heading, column.held, known, type_.values)
        if isinstance(type_, t.Many):
            sets, places = np.unique(column.held, axis=0, return_inverse=True)
            shown = [type_.show(frozenset(np.flatnonzero(row).tolist())) for row in sets]
            return cls(heading, places, known, shown, is_many=True)
        if isinstance(type_, t.Text):
            labels: dict[str, int] = {}
            places = np.array([labels.setdefault(text, len(labels)) for text in column.held], dtype=np.int64)
            return cls(heading, places, known, list(labels))
        if isinstance(type_, t.Date):
            return cls(heading, (column.held - EPOCH).astype("datetime64[D]"), known)
        # Rules that give only whole numbers in one batch may not in the next.
        return cls(heading, column.held.astype(type(type_.placeholder), copy=False), known)

    @property
    def codes(self) -> Array:
        """Places among the labels, with the place after the last for unknown."""
        assert self.labels is not None
        return self.cells if self.known is None else np.where(self.known, self.cells, np.int32(len(self.labels)))

    def series(self) -> pl.Series:
        if self.labels is not None:
            dtype = pl.List(pl.String) if self.is_many else pl.String
            return pl.Series(self.heading, [*self.labels, None], dtype).gather(self.codes.astype(np.uint32))
        series = pl.Series(self.heading, self.cells)
        return series if self.known is None else series.set(pl.Series(~self.known), None)


def polars_frame(outputs: Sequence[Output]) -> pl.DataFrame:
    return pl.DataFrame([output.series() for output in outputs])


def make_room(table: Table, headings: Sequence[str]) -> dict[str, str]:
    """New names for the table's columns that the results would otherwise overwrite."""
    renamed: dict[str, str] = {}
    for heading in headings:
        if clash := table.headings.get(heading):
            name = f"{clash}_given"
            while name in table.headings.exact or name in headings or name in renamed.values():
                name += "_given"
            renamed[clash] = name
    return renamed
