"""The formats of results. Each batch is encoded by itself, and the pieces are put together in order."""

from __future__ import annotations

import io
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from queue import SimpleQueue
from threading import Semaphore
from typing import BinaryIO

import polars as pl
from polars.io.plugins import register_io_source

from rulewright.tables.csv_text import csv_headings, csv_rows
from rulewright.tables.results import Output, polars_frame

_GROUP_BYTES, _GROUP_ROWS, _SAMPLE_ROWS = 1 << 26, 1 << 17, 1000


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


class Parquet(Format):
    def encode(self, given: pl.DataFrame, outputs: Sequence[Output], is_first: bool) -> bytes:
        return given.hstack(polars_frame(outputs)).write_ipc(None, compression="lz4").getvalue()

    def join(self, pieces: Iterable[bytes], stream: BinaryIO) -> None:
        """Polars cannot add to a file, but it can draw on a source. It does so in a thread, one group at a time."""
        groups = _groups(pl.read_ipc(io.BytesIO(piece)) for piece in pieces)
        first, handed, room = next(groups), SimpleQueue[pl.DataFrame | None](), Semaphore(0)

        def source(*_: object) -> Iterator[pl.DataFrame]:
            while (group := handed.get()) is not None:
                room.release()
                yield group

        rows = register_io_source(source, schema=first.schema)
        with ThreadPoolExecutor(1) as thread:
            try:
                writing = thread.submit(rows.sink_parquet, stream, row_group_size=max(1, len(first)))
                writing.add_done_callback(lambda _: room.release())
                for group in chain([first], groups):
                    handed.put(group)
                    room.acquire()
                    if writing.done():
                        break
            finally:
                handed.put(None)
        try:
            writing.result()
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
    formats = {".tsv": Delimited("\t"), ".parquet": Parquet(), ".jsonl": JsonLines(), ".ndjson": JsonLines()}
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
