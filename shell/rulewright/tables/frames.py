"""Data frames in and out: pandas, polars, Arrow, a dict of columns or a list of rows."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from typing import Any

import narwhals as nw
import numpy as np
import polars as pl

from rulewright.errors import Problem, TableError
from rulewright.tables.columns import Array
from rulewright.tables.formats import read_file
from rulewright.tables.reading import Reading
from rulewright.tables.results import Output, polars_frame
from rulewright.tables.series import as_series
from rulewright.tables.table import Table


def as_table(data: Any, reading: Reading) -> Table:
    """A file in any format that can be read, `-` for standard input, or a frame."""
    if isinstance(data, Table):
        return data
    if isinstance(data, str | os.PathLike):
        return read_file(data, reading)
    columns = [as_series(str(heading), cells) for heading, cells in _columns(data).items()]
    if len({len(column) for column in columns}) > 1:
        raise TableError("the columns of this table have different lengths")
    if len({column.name for column in columns}) < len(columns):
        raise TableError("two columns of this table have the same heading")
    return Table("the table", pl.DataFrame(columns), reading)


def is_dask_frame(data: Any) -> bool:
    return nw.dependencies.is_dask_dataframe(data)


def _columns(data: Any) -> Mapping[Any, Any]:
    if isinstance(data, Mapping):
        return data
    if isinstance(data, Sequence) and all(isinstance(row, Mapping) for row in data):
        return {heading: [row.get(heading) for row in data] for heading in {key: 0 for row in data for key in row}}
    if isinstance(data, pl.DataFrame):
        return data.to_dict()
    if isinstance(data, pl.LazyFrame):
        raise TableError(Problem("a LazyFrame cannot be read as a table", hint="call its collect() first"))
    if is_dask_frame(data):
        raise TableError(Problem("only run_table takes a Dask frame", hint="call its compute() first"))
    try:
        frame = nw.from_native(data, eager_only=True)
    except (TypeError, ValueError) as error:
        raise TableError(f"a {type(data).__name__} cannot be read as a table: {error}") from None
    return {column.name: _cells(column) for column in frame.iter_columns()}


def _cells(column: nw.Series[Any]) -> Any:
    if (column.dtype.is_numeric() or column.dtype == nw.Boolean) and (
        column.dtype.is_float() or not column.null_count()
    ):
        return column.to_numpy()
    return column.to_list()


def with_results(data: Any, table: Table, outputs: list[Output], renamed: dict[str, str]) -> Any:
    """The data and the results together, as the same kind of frame. A file gives a polars frame."""
    if isinstance(data, Mapping):
        given = {renamed.get(heading, heading): cells for heading, cells in data.items()}
        return given | {output.heading: _array(output) for output in outputs}
    if isinstance(data, Sequence) and not isinstance(data, str):
        results = polars_frame(outputs).to_dicts()
        return [{renamed.get(k, k): v for k, v in row.items()} | more for row, more in zip(data, results, strict=True)]
    if nw.dependencies.is_pandas_dataframe(data):
        pandas = nw.dependencies.get_pandas()
        results = pandas.DataFrame({o.heading: _pandas(pandas, o) for o in outputs}, index=data.index, copy=False)
        return pandas.concat([data.rename(columns=renamed), results], axis=1)
    if nw.dependencies.is_pyarrow_table(data):
        joined = data.rename_columns([renamed.get(heading, heading) for heading in data.column_names])
        for column in polars_frame(outputs):
            joined = joined.append_column(column.name, column.to_arrow())
        return joined
    frame = data if isinstance(data, pl.DataFrame) else table.frame
    return frame.rename(renamed).hstack(polars_frame(outputs))


def _array(output: Output) -> Array:
    """Unknown is NaN among numbers, NaT among dates, and None elsewhere."""
    if output.labels is not None:
        labels = np.empty(len(output.labels) + 1, dtype=object)
        for at, label in enumerate(output.labels):
            labels[at] = label
        return labels.take(output.codes)
    if output.known is None:
        return output.cells
    blank: Any = {"f": np.nan, "M": np.datetime64("NaT", "D")}.get(output.cells.dtype.kind)
    return np.where(output.known, output.cells, blank)


def _pandas(pandas: Any, output: Output) -> Any:
    if output.labels is not None and not output.is_many:
        # The last label gives the column its type, even if there are no others.
        return pandas.Series([*output.labels, None, ""]).array.take(output.codes)
    if output.labels is None and output.cells.dtype.kind in "bi":
        masked = pandas.arrays.BooleanArray if output.cells.dtype.kind == "b" else pandas.arrays.IntegerArray
        return masked(output.cells, np.zeros(len(output.cells), bool) if output.known is None else ~output.known)
    return _array(output)
