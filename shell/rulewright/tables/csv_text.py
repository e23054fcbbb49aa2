"""Writes CSV that is safe to open in a spreadsheet."""

from __future__ import annotations

import io
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from rulewright.tables.columns import Array

if TYPE_CHECKING:
    from rulewright.tables.results import Output

_FORMULA = r"^[\s\x00-\x1f]*(=|[-+@].)|^[\t\r]"
_SIGNED_NUMBER = r"^\s*[-+][$€£¥₹]?[0-9.,' ]+([eE][-+]?[0-9]+)?\s*[%€]?\s*$"
_FEW = 256
"""Results with no more values than this are spelled once for each value, and not once for each row."""
_COMBINATIONS = 1024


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
    texts: list[str] = []
    codes = np.zeros(0, np.intp)
    for output in outputs:
        coded = _coded(output, delimiter)
        if texts and (coded is None or len(texts) > _COMBINATIONS):
            yield pl.Series(texts).gather(codes)
            texts = []
        if coded is None:
            yield _spelled(output, delimiter)
        else:
            texts, codes = _paired(texts, codes, *coded, delimiter) if texts else (list(coded[0]), coded[1])
    if texts:
        yield pl.Series(texts).gather(codes)


def _paired(
    texts: list[str], codes: Array, others: Sequence[str], theirs: Array, delimiter: str
) -> tuple[list[str], Array]:
    """The pairs that occur, and each row's place among them."""
    pairs = codes * len(others) + theirs
    occurs = np.zeros(len(texts) * len(others), dtype=bool)
    occurs[pairs] = True
    found = (divmod(pair, len(others)) for pair in np.flatnonzero(occurs).tolist())
    return [f"{texts[own]}{delimiter}{others[other]}" for own, other in found], (np.cumsum(occurs) - 1).take(pairs)


def _coded(output: Output, delimiter: str) -> tuple[Sequence[str], Array] | None:
    """Its few spellings, of which the last is that of unknown, and each row's place among them."""
    cells = output.cells
    if output.labels is not None:
        if len(output.labels) > _FEW:
            return None
        return _few_spelled(tuple(_label_texts(output.labels)), delimiter), output.codes.astype(np.intp)
    if cells.dtype == bool:
        texts, codes = ("false", "true", ""), cells.astype(np.intp)
    elif cells.dtype.kind == "f" and len(cells) and cells[0] == 1 and (cells == 1).all():
        texts, codes = ("1", "1", ""), np.zeros(len(cells), np.intp)
    else:
        return None
    return texts, codes if output.known is None else np.where(output.known, codes, len(texts) - 1)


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
