"""Writes CSV that is safe to open in a spreadsheet."""

from __future__ import annotations

import io
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import polars as pl

from rulewright.tables.columns import Array
from rulewright.tables.results import Output

_FORMULA = r"^[\s\x00-\x1f]*(=|[-+@].)|^[\t\r]"
_SIGNED_NUMBER = r"^\s*[-+][$€£¥₹]?[0-9.,' ]+([eE][-+]?[0-9]+)?\s*[%€]?\s*$"
_FEW = 256
"""Results with no more values than this are spelled once for each value, and not once for each row."""
_COMBINATIONS = 512


def csv_headings(given: pl.DataFrame, outputs: Sequence[Output], delimiter: str) -> bytes:
    headings = pl.Series([*given.columns, *(output.heading for output in outputs)], dtype=pl.String)
    return (delimiter.join(_safe(headings, delimiter).replace("", '""')) + "\n").encode()


def csv_rows(given: pl.DataFrame, outputs: Sequence[Output], delimiter: str) -> bytes:
    """`given` holds the table's own columns, as text."""
    # One search over all the cells, since a table may have thousands of columns.
    cells = pl.concat([pl.Series("", [], pl.String), *given])
    is_odd = cells.str.contains(f"{_FORMULA}|{_quotable(delimiter)}").fill_null(False).to_numpy()
    rows = is_odd.reshape(given.width, given.height)
    columns = [_safe(own, delimiter) if odd.any() else own for own, odd in zip(given, rows, strict=True)]
    stream = io.BytesIO()
    frame = pl.DataFrame({str(at): column for at, column in enumerate([*columns, *_results(outputs, delimiter)])})
    frame.write_csv(stream, include_header=False, separator=delimiter, quote_style="never")
    return stream.getvalue()


def _quotable(delimiter: str) -> str:
    return rf'["\n\r\x{ord(delimiter):02x}]'


def _safe(texts: pl.Series, delimiter: str) -> pl.Series:
    """An apostrophe before whatever a spreadsheet would run as a formula, and quotes where they are needed."""
    if (risky := texts.str.contains(_FORMULA)).any():
        risky = (risky & ~texts.str.contains(_SIGNED_NUMBER)).fill_null(False)
        texts = ("'" + texts).zip_with(risky, texts) if risky.any() else texts
    if (quoted := texts.str.contains(_quotable(delimiter)).fill_null(False)).any():
        texts = ('"' + texts.str.replace_all('"', '""', literal=True) + '"').zip_with(quoted, texts)
    return texts


def _results(outputs: Sequence[Output], delimiter: str) -> Iterator[pl.Series]:
    """Neighbouring results take few values together, so they are written as one cell that holds the delimiters."""
    run: _Coded | None = None
    for output in outputs:
        coded = _coded(output, delimiter)
        if run and (coded is None or len(run.texts) > _COMBINATIONS):
            yield run.series()
            run = None
        if coded is None:
            yield _spelled(output, delimiter)
        else:
            run = run.beside(coded, delimiter) if run else coded
    if run:
        yield run.series()


class _Coded(NamedTuple):
    """A column as its few texts, and each row's place among them."""

    texts: Array
    codes: Array

    def beside(self, other: _Coded, delimiter: str) -> _Coded:
        pairs = np.multiply(self.codes, len(other.texts), dtype=np.int32)
        pairs += other.codes
        occurs = np.zeros(len(self.texts) * len(other.texts), dtype=bool)
        occurs[pairs] = True
        own, theirs = np.divmod(np.flatnonzero(occurs), len(other.texts))
        places = np.cumsum(occurs, dtype=np.int32) - 1
        return _Coded(self.texts[own] + (delimiter + other.texts)[theirs], places.take(pairs))

    def series(self) -> pl.Series:
        return pl.Series(self.texts.tolist(), dtype=pl.String).gather(self.codes.astype(np.uint32))


def _coded(output: Output, delimiter: str) -> _Coded | None:
    """None if it may have many values. The last text is that of unknown."""
    cells = output.cells
    if output.labels is not None and len(output.labels) <= _FEW:
        texts, codes = _few_spelled(tuple(_label_texts(output.labels)), delimiter), cells
    elif cells.dtype == bool:
        texts, codes = ("false", "true", ""), cells.view(np.uint8)
    elif output.labels is None and cells.itemsize == 8 and (few := _few_numbers(cells.view(np.int64))):
        texts, codes = _numbers_spelled(few[0].tobytes(), cells.dtype.str), few[1]
    else:
        return None
    unknown = np.int32(len(texts) - 1)
    return _Coded(np.array(texts, object), codes if output.known is None else np.where(output.known, codes, unknown))


def _few_numbers(bits: Array) -> tuple[Array, Array] | None:
    """The distinct ones and each row's place among them, if there are only as many as certainties tend to be."""
    distinct = np.unique(bits[:_FEW])
    if not 0 < len(distinct) <= _FEW // 8:
        return None
    if len(distinct) == 1 and (bits == distinct[0]).all():
        return distinct, np.zeros(len(bits), np.uint8)
    places = np.searchsorted(distinct, bits)
    if (missed := distinct.take(places, mode="clip") != bits).any():
        distinct = np.union1d(distinct, bits[missed])
        places = np.searchsorted(distinct, bits)
    return (distinct, places) if len(distinct) <= _FEW else None


@lru_cache(4096)
def _numbers_spelled(data: bytes, dtype: str) -> tuple[str, ...]:
    return (*_number_texts(pl.Series(np.frombuffer(data, dtype))).cast(pl.String), "")


def _number_texts(series: pl.Series) -> pl.Series:
    return series.cast(pl.String).str.strip_suffix(".0") if series.dtype.is_float() else series


def _label_texts(labels: Sequence[str | list[str]]) -> list[str]:
    return [("; ".join(label) or "{}") if isinstance(label, list) else label for label in labels]


@lru_cache(4096)
def _few_spelled(labels: tuple[str, ...], delimiter: str) -> tuple[str, ...]:
    return tuple(_safe(pl.Series([*labels, ""]), delimiter))


def _spelled(output: Output, delimiter: str) -> pl.Series:
    if output.labels is not None:
        return _safe(pl.Series([*_label_texts(output.labels), ""]), delimiter).gather(output.codes.astype(np.uint32))
    return _number_texts(output.series())
