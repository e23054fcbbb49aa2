"""The formats of results. Each batch is encoded by itself, and the pieces are put together in order."""

from __future__ import annotations

import io
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import BinaryIO

import polars as pl

from rulewright.tables.csv_text import csv_headings, csv_rows
from rulewright.tables.results import Output, polars_frame

_GROUP_BYTES, _GROUP_ROWS, _SAMPLE_ROWS = 1 << 24, 1 << 17, 1000


class Format:
    def given(self, frame: pl.DataFrame) -> pl.DataFrame:
        """The table's own columns, with the types that they are written in."""
        return frame

    def encode(self, given: pl.DataFrame, outputs: Sequence[Output], is_first: bool) -> bytes:
        raise NotImplementedError

    def join(self, pieces: Iterable[bytes], stream: BinaryIO) -> None:
        stream.writelines(pieces)


@dataclass(frozen=True)
class Delimited(Format):
    delimiter: str = ","

    def given(self, frame: pl.DataFrame) -> pl.DataFrame:
        return frame.cast(pl.String)

    def encode(self, given: pl.DataFrame, outputs: Sequence[Output], is_first: bool) -> bytes:
        rows = csv_rows(given, outputs, self.delimiter)
        return csv_headings(given, outputs, self.delimiter) + rows if is_first else rows


class JsonLines(Format):
    def encode(self, given: pl.DataFrame, outputs: Sequence[Output], is_first: bool) -> bytes:
        return given.hstack(polars_frame(outputs)).write_ndjson().encode()


class JsonList(Format):
    def encode(self, given: pl.DataFrame, outputs: Sequence[Output], is_first: bool) -> bytes:
        return given.hstack(polars_frame(outputs)).write_json().encode()[1:-1]

    def join(self, pieces: Iterable[bytes], stream: BinaryIO) -> None:
        stream.write(b"[")
        for at, piece in enumerate(filter(None, pieces)):
            stream.writelines((b"," * (at > 0), piece))
        stream.write(b"]\n")


@dataclass(frozen=True)
class Parquet(Format):
    scratch: Path | None = None
    """Where the rows wait until all are decided. Polars cannot add to a Parquet file."""

    def encode(self, given: pl.DataFrame, outputs: Sequence[Output], is_first: bool) -> bytes:
        return given.hstack(polars_frame(outputs)).write_ipc(None, compression="lz4").getvalue()

    def join(self, pieces: Iterable[bytes], stream: BinaryIO) -> None:
        with TemporaryDirectory(".rulewright", ".", self.scratch) as folder:
            files, rows = list[Path](), 1
            for group in _groups(pl.read_ipc(io.BytesIO(piece)) for piece in pieces):
                files.append(Path(folder, str(len(files))))
                files[-1].write_bytes(group.write_ipc(None, compression="lz4").getvalue())
                rows = max(rows, len(group))
            try:
                pl.scan_ipc(files, glob=False, hive_partitioning=False).sink_parquet(stream, row_group_size=rows)
            except pl.exceptions.PolarsError as error:
                # This is how it tells of a full disk.
                raise OSError(str(error).partition("\n")[0]) from None


def _groups(frames: Iterable[pl.DataFrame]) -> Iterator[pl.DataFrame]:
    """Groups of rows whose size owes nothing to that of the batches, so that the file's bytes do not either."""
    held, rows = None, 0
    for frame in frames:
        held = frame if held is None else pl.concat([held, frame])
        if not rows and len(held) >= _SAMPLE_ROWS:
            texts = held.head(_SAMPLE_ROWS).select(pl.selectors.string().str.len_bytes().sum())
            weight = 16 * held.width + sum(column[0] for column in texts) // _SAMPLE_ROWS
            rows = max(_SAMPLE_ROWS, min(_GROUP_ROWS, _GROUP_BYTES // weight))
        while rows and len(held) > rows:
            yield held.head(rows).rechunk()
            held = held.slice(rows)
    assert held is not None
    yield held.rechunk()


def format_for(path: Path) -> Format:
    """By the end of the name. Anything else is CSV."""
    scratch = path.resolve().parent if path.is_file() or not path.exists() else None
    formats = {".tsv": Delimited("\t"), ".parquet": Parquet(scratch), ".jsonl": JsonLines(), ".ndjson": JsonLines()}
    return formats.get(path.suffix.lower(), Delimited())


def common_columns(schemas: Sequence[pl.Schema]) -> pl.Schema:
    """Every column of several tables, each with a type that holds all of its cells."""
    found: dict[str, list[pl.DataType]] = {}
    for schema in schemas:
        for heading, dtype in schema.items():
            own = found.setdefault(heading, [])
            own += [dtype] * (dtype not in (*own, pl.Null))
    return pl.Schema({heading: _common_type(dtypes) for heading, dtypes in found.items()})


def _common_type(dtypes: list[pl.DataType]) -> pl.DataType:
    if len(dtypes) > 1 and all(dtype.is_numeric() for dtype in dtypes):
        return pl.concat([pl.DataFrame(schema={"": dtype}) for dtype in dtypes], how="vertical_relaxed").dtypes[0]
    return pl.String() if len(dtypes) > 1 else (*dtypes, pl.Null())[0]


def with_columns(frame: pl.DataFrame, schema: pl.Schema) -> pl.DataFrame:
    blank = pl.repeat(None, len(frame), eager=True)
    return pl.DataFrame([frame.get_column(name, default=blank).cast(own).alias(name) for name, own in schema.items()])
