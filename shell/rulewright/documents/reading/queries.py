"""A file of queries: a table or JSON Lines, SMART's two kinds, or one query to a line."""

from __future__ import annotations

from pathlib import Path

from rulewright.documents.errors import DocumentError
from rulewright.documents.reading.document import Document
from rulewright.documents.reading.rows import Roles, read_rows
from rulewright.documents.reading.smart import is_boolean, is_smart, read_boolean, read_smart
from rulewright.documents.reading.sources import distinct
from rulewright.errors import Place, Problem, Source
from rulewright.files import StrPath, decode, read_bytes
from rulewright.tables.formats import is_parquet, is_text, read_file
from rulewright.tables.reading import Reading

_TABLES = (".csv", ".json", ".jsonl", ".ndjson")
_HEADINGS = {"text", "query"}


def read_queries(path: StrPath) -> dict[str, str]:
    """Each query's text, by its id. Queries that have no ids are numbered from 1."""
    name = str(path)
    records = _records(name)
    if not records:
        raise DocumentError(Problem("there are no queries here", Place(name)))
    unnamed = f"{Path(name).name}:"
    return {query.id.removeprefix(unnamed): query.whole for query in distinct(records, name)}


def _records(name: str) -> list[tuple[int, Document]]:
    data = read_bytes(name)
    if is_text(data) and not is_parquet(data, name) and Path(name).suffix.lower() not in _TABLES:
        source = Source(name, decode(data, name))
        if is_smart(source.text):
            return list(read_smart(source))
        if is_boolean(source.text):
            return [(line, Document(id_, text)) for line, id_, text in read_boolean(source)]
        lines = [(at, line.strip()) for at, line in enumerate(source.text.split("\n"), 1)]
        lines = [(at, line) for at, line in lines if line and not line.startswith("# ")]
        cells = {cell.strip('" ').lower() for _, line in lines[:1] for cell in line.split("\t")}
        if _HEADINGS.isdisjoint(cells) and not source.text.lstrip().startswith("{"):
            if Path(name).suffix.lower() == ".tsv" or any("\t" in line for _, line in lines):
                return [(at, _pair(line, Place(name, at))) for at, line in lines]
            return [(at, Document(str(number), line)) for number, (at, line) in enumerate(lines, 1)]
    return list(read_rows(read_file(name, Reading()), Roles()))


def _pair(line: str, place: Place) -> Document:
    cells = [cell.strip() for cell in line.split("\t")]
    if len(cells) != 2 or " " in cells[0]:
        hint = "write every line so, or give the file the headings id and query"
        raise DocumentError(Problem("this line is not an id, a tab and a query", place, hint))
    # Quotes mark a phrase, unless a spreadsheet has put them round the id too.
    name, words = (cell[1:-1].replace('""', '"') if line.startswith('"') else cell for cell in cells)
    return Document(name, words)
