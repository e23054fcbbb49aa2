"""Writes CSV that is safe to open in a spreadsheet."""

from __future__ import annotations

import io
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import polars as pl

from rulewright.tables.columns import Array

if TYPE_CHECKING:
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
    needs_care = given.select(pl.all().str.contains(f"{_FORMULA}|{_quotable(delimiter)}").any())
    columns = [_safe(own, delimiter) if care[0] else own for own, care in zip(given, needs_care, strict=True)]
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
    elif cells.dtype.kind == "f" and (cells == 1).all():
        texts, codes = ("1", ""), np.zeros(len(cells), np.uint8)
    else:
        return None
    unknown = np.int32(len(texts) - 1)
    return _Coded(np.array(texts, object), codes if output.known is None else np.where(output.known, codes, unknown))


def _label_texts(labels: Sequence[str | list[str]]) -> list[str]:
    return [("; ".join(label) or "{}") if isinstance(label, list) else label for label in labels]


@lru_cache(4096)
def _few_spelled(labels: tuple[str, ...], delimiter: str) -> tuple[str, ...]:
    return tuple(_safe(pl.Series([*labels, ""]), delimiter))


def _spelled(output: Output, delimiter: str) -> pl.Series:
    if output.labels is not None:
        return _safe(pl.Series([*_label_texts(output.labels), ""]), delimiter).gather(output.codes.astype(np.uint32))
    series = output.series()
    return series.cast(pl.String).str.strip_suffix(".0") if series.dtype.is_float() else series
