"""Columns of results, and writing them as CSV that is safe to open in a spreadsheet."""

from __future__ import annotations

import io
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from rulewright.knowledge import types as t
from rulewright.tables.columns import EPOCH, Array, Column
from rulewright.tables.table import Table

_FORMULA = r"^[\s\x00-\x1f]*(=|[-+@].)|^[\t\r]"
_SIGNED_NUMBER = r"^\s*[-+][$€£¥₹]?[0-9.,' ]+([eE][-+]?[0-9]+)?\s*[%€]?\s*$"


@dataclass(frozen=True)
class Output:
    """With `labels`, the cells are places among them. With no `known`, every cell is known."""

    heading: str
    cells: Array
    known: Array | None = None
    labels: Sequence[Any] | None = None

    @classmethod
    def of(cls, heading: str, column: Column) -> Output:
        type_, known = column.type, None if column.known.all() else column.known
        if isinstance(type_, t.Choice):
            return cls(heading, column.held, known, type_.values)
        if isinstance(type_, t.Many):
            sets, places = np.unique(column.held, axis=0, return_inverse=True)
            return cls(heading, places, known, [type_.show(frozenset(np.flatnonzero(row).tolist())) for row in sets])
        if isinstance(type_, t.Text):
            labels: dict[str, int] = {}
            places = np.array([labels.setdefault(text, len(labels)) for text in column.held], dtype=np.int64)
            return cls(heading, places, known, list(labels))
        is_date = isinstance(type_, t.Date)
        return cls(heading, (column.held - EPOCH).astype("datetime64[D]") if is_date else column.held, known)

    @property
    def codes(self) -> Array:
        """Places among the labels, with the place after the last for unknown."""
        assert self.labels is not None
        return self.cells if self.known is None else np.where(self.known, self.cells, np.int32(len(self.labels)))

    def series(self) -> pl.Series:
        if self.labels is not None:
            dtype = pl.List(pl.String) if self.labels and isinstance(self.labels[0], list) else pl.String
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


def _defused(texts: pl.Series) -> pl.Series:
    """An apostrophe before whatever a spreadsheet would run as a formula."""
    risky = texts.str.contains(_FORMULA)
    if not risky.any():
        return texts
    risky = (risky & ~texts.str.contains(_SIGNED_NUMBER)).fill_null(False)
    return ("'" + texts).zip_with(risky, texts).alias(texts.name)


def _written(output: Output) -> pl.Series:
    if output.labels is None:
        series = output.series()
        return series.cast(pl.String).str.strip_suffix(".0") if series.dtype.is_float() else series
    labels = [("; ".join(label) or "{}") if isinstance(label, list) else label or None for label in output.labels]
    return _defused(pl.Series(output.heading, [*labels, None], pl.String)).gather(output.codes.astype(np.uint32))


def csv_bytes(table: Table, outputs: Sequence[Output], renamed: dict[str, str], delimiter: str = ",") -> bytes:
    given = [_defused(column.replace("", None)) for column in table.frame.rename(renamed).cast(pl.String)]
    frame = pl.DataFrame([*given, *map(_written, outputs)])
    stream = io.BytesIO()
    headings = pl.DataFrame([_defused(pl.Series(frame.columns)).to_list()], orient="row")
    for part in (headings, frame):
        part.write_csv(stream, include_header=False, separator=delimiter)
    return stream.getvalue()
