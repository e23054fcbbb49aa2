"""Reads Parquet, whole or some rows at a time."""

from __future__ import annotations

import io
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from threading import Lock

import polars as pl

from rulewright.tables.reading import Reading
from rulewright.tables.series import as_series
from rulewright.tables.survey import Survey
from rulewright.tables.table import Table, table_error

_READING = Lock()
"""Polars loads a whole row group, as stored, to read any of it. One at a time is enough."""


@contextmanager
def _explained(name: str) -> Iterator[None]:
    try:
        yield
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError) as error:
        raise table_error(name, 0, "cannot be read as Parquet", str(error).partition("\n")[0]) from None


def parse_parquet(data: bytes, name: str, reading: Reading) -> Table:
    with _explained(name):
        frame = pl.read_parquet(io.BytesIO(data))
    return Table(name, _flat(frame), reading)


def _flat(frame: pl.DataFrame) -> pl.DataFrame:
    while nested := [heading for heading, dtype in frame.schema.items() if dtype == pl.Struct]:
        frame = frame.unnest(nested, separator=".")
    # pandas saves its index as a column, which its own users never see.
    frame = frame.drop(pl.selectors.matches(r"^__index_level_\d+__$"))
    return pl.DataFrame([as_series(column.name, column) for column in frame])


@dataclass(frozen=True)
class Stretch:
    """Some rows of a file, to be read by whichever machine decides them."""

    path: Path
    name: str
    reading: Reading
    file_size: int
    start: int
    rows: int

    @classmethod
    def whole(cls, path: Path, name: str, reading: Reading) -> Stretch:
        with _explained(name):
            rows = _scan(path).select(pl.len()).collect().item()
        return cls(path.absolute(), name, reading, path.stat().st_size, 0, max(0, rows - (reading.skip_footer or 0)))

    def read(self, survey: Survey) -> Table:
        if not self.path.is_file() or self.path.stat().st_size != self.file_size:
            hint = f"it must stay as it is during the run, and every worker must find it at {self.path}"
            raise table_error(self.name, 0, "has changed, or is not within a worker's reach", hint)
        with _READING, _explained(self.name):
            frame = _scan(self.path).slice(self.start, self.rows).collect()
        return Table(self.name, _flat(frame.rechunk()), self.reading, survey=survey, start=self.start)


def _scan(path: Path) -> pl.LazyFrame:
    return pl.scan_parquet(path.absolute(), glob=False, hive_partitioning=False)
