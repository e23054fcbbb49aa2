"""A table as documents, one to a row. JSON Lines is read as a table too."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import polars as pl

from rulewright.documents.reading.document import Document
from rulewright.errors import listing
from rulewright.tables.table import Table, table_error

_TEXTS = ("text", "body", "content", "contents", "abstract", "query")
_IDS = ("id", "_id", "docno", "docid", "doc_id", "document_id", "qid", "query_id")
_TITLES = ("title", "headline")
_CLEARLY_LONGER = 2


@dataclass(frozen=True)
class Roles:
    """The columns that hold each document's text, id and title. What is left as None is worked out."""

    text_column: str | None = None
    id_column: str | None = None
    title_column: str | None = None


def text_heading(table: Table, roles: Roles) -> str:
    """The column named, or one with a usual name, or else the one whose cells are by far the longest."""
    if heading := _heading(table, roles.text_column, _TEXTS):
        return heading
    lengths = {own.name: own.str.len_chars().sum() for own in table.frame if own.dtype == pl.String}
    ranked = sorted(lengths, key=lengths.__getitem__, reverse=True)
    if not ranked or (len(ranked) > 1 and lengths[ranked[0]] <= _CLEARLY_LONGER * lengths[ranked[1]]):
        hint = f"name it with --text-column; the columns are {listing(table.frame.columns)}"
        raise table_error(table.name, 0, "it is not clear which column holds the text", hint)
    table.note(f"Took {ranked[0]} to be the text; --text-column names another.")
    return ranked[0]


def _heading(table: Table, named: str | None, usual: Sequence[str]) -> str | None:
    return table.heading(named) if named else next(filter(None, map(table.headings.get, usual)), None)


def read_rows(table: Table, roles: Roles) -> Iterator[tuple[int, Document]]:
    """Each row's line, and its document. The columns that have no other role are its fields."""
    text = text_heading(table, roles)
    id_, title = _heading(table, roles.id_column, _IDS), _heading(table, roles.title_column, _TITLES)
    if id_ is None:
        table.note("There is no id column, so documents go by their row; --id-column names one.")
        ids = [f"{Path(table.name).name}:{row + 1}" for row in range(len(table))]
    else:
        ids = _cells(table, id_)
        if "" in ids:
            raise table.error(pl.Series(ids) == "", f"{id_} is blank", "give every row an id")
    others = [heading for heading in table.frame.columns if heading not in (text, id_, title)]
    names = [short if (short := own.removeprefix("metadata.")) not in table.frame.columns else own for own in others]
    titles = _cells(table, title) if title and title != text else [""] * len(table)
    lines = [0] * len(table) if table.lines is None else table.lines.tolist()
    columns = (lines, ids, _cells(table, text), titles, *(_cells(table, heading) for heading in others))
    for line, own_id, own_text, own_title, *cells in zip(*columns, strict=True):
        fields = {name: cell for name, cell in zip(names, cells, strict=True) if cell}
        yield line, Document(own_id, own_text, own_title, fields)


def _cells(table: Table, heading: str) -> list[str]:
    return table.texts(heading, ()).fill_null("").to_list()
