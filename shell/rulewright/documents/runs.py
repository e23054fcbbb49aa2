"""Runs and judgements, in the forms that TREC's tools, BEIR and SMART use."""

from __future__ import annotations

import math
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import TypeVar
from urllib.parse import quote

from rulewright.documents.errors import DocumentError
from rulewright.errors import Place, Problem
from rulewright.files import StrPath, decode, read_bytes, reading, write_atomically

Run = dict[str, dict[str, float]]
"""For each query, the score of each document that was retrieved."""
Judgements = dict[str, dict[str, int]]
"""For each query, the grade of each document that was judged. Above 0 is relevant."""

_Value = TypeVar("_Value")
_SPACE = re.compile(r"\s")
_ROLES = [re.compile(words, re.IGNORECASE) for words in ("query|qid|topic", "doc|corpus", "grade|score|rel|label")]
_RUN_LINE = re.compile(rb"(\S+\s+){5}rulewright\S*\s*|")


def run_text(run: Mapping[str, Mapping[str, float]], tag: str) -> str:
    return "".join(
        f"{escaped(query)} Q0 {escaped(id_)} {rank} {score:.9g} rulewright-{escaped(tag)}\n"
        for query, scores in run.items()
        for rank, (id_, score) in enumerate(scores.items(), 1)
    )


def escaped(id_: str) -> str:
    """Spaces part the columns, so a space in an id is written `%20`. Ids are compared in this form."""
    return _SPACE.sub(lambda found: quote(found.group()), id_)


def with_escaped_ids(table: Mapping[str, Mapping[str, _Value]]) -> dict[str, dict[str, _Value]]:
    """A run or judgements."""
    return {escaped(query): {escaped(id_): value for id_, value in own.items()} for query, own in table.items()}


def check_replaceable(path: StrPath) -> None:
    """A run takes the place only of an earlier one that Rulewright wrote."""
    if Path(path).is_file():
        with reading(path) as stream:
            if not _RUN_LINE.fullmatch(stream.readline(1 << 16)):
                message = "this is not a run that Rulewright wrote, so it was left alone"
                raise DocumentError(Problem(message, Place(str(path)), "name another file, or remove it"))


def write_run(path: StrPath, run: Mapping[str, Mapping[str, float]], tag: str) -> None:
    check_replaceable(path)
    write_atomically(path, run_text(run, tag).encode())


def read_run(path: StrPath) -> Run:
    run: Run = {}
    for place, cells in _rows(path):
        if len(cells) != 6:
            raise _mistake(
                place, f"a line of a run has 6 columns, not {len(cells)}", "QUERY Q0 DOCUMENT RANK SCORE TAG"
            )
        scores, id_ = run.setdefault(cells[0], {}), cells[2]
        if id_ in scores:
            raise _mistake(place, f"query {cells[0]} retrieves {id_} twice")
        scores[id_] = _number(place, cells[4], "score")
    return run


def read_judgements(path: StrPath) -> Judgements:
    """TREC's `query 0 document grade`, `query document grade`, SMART's pairs, or a table with headings."""
    rows = _rows_of_table(path) if _is_table(path) else list(_rows(path))
    if not rows:
        raise _mistake(Place(str(path)), "there are no judgements here")
    width, judgements = len(rows[0][1]), Judgements()
    is_smart = width == 4 and all(
        cells[2] == "0" and re.fullmatch(r"0(\.0+)?", cells[-1]) for _, cells in rows if cells[2:]
    )
    for place, cells in rows:
        if len(cells) != width or not 2 <= width <= 4:
            hint = "write QUERY 0 DOCUMENT GRADE, or QUERY DOCUMENT GRADE, on every line"
            raise _mistake(place, f"this line of judgements has {len(cells)} columns", hint)
        if "" in cells:
            raise _mistake(place, "this line of judgements has a blank cell")
        if is_smart:
            cells = [cell.lstrip("0") or "0" for cell in cells[:2]]
        id_, grade = (cells[1], 1.0) if len(cells) == 2 else (cells[-2], _number(place, cells[-1], "grade"))
        if grade % 1 or abs(grade) > 1000:
            raise _mistake(place, f"the grade {cells[-1]} is not a small whole number")
        if judgements.setdefault(cells[0], {}).setdefault(id_, int(grade)) != grade:
            raise _mistake(place, f"query {cells[0]} has two different grades for {id_}")
    return judgements


def _rows(path: StrPath) -> Iterator[tuple[Place, list[str]]]:
    """Cells are parted by white space, but only by tabs in a `.tsv` file, so that an id there may hold spaces."""
    name = str(path)
    text = decode(read_bytes(path), name)
    mark = {".tsv": "\t", ".csv": ","}.get(Path(name).suffix.lower())
    for at, line in enumerate(map(str.strip, text.split("\n")), 1):
        if line and not line.startswith("#"):
            yield Place(name, at), [own.strip() for own in line.split(mark)] if mark and mark in line else line.split()


def _is_table(path: StrPath) -> bool:
    """Whether it has headings, or is not plain text at all."""
    from rulewright.tables.formats import is_text

    with reading(path) as stream:
        start = stream.read(1024)
    opening = start.decode("ascii", "ignore").replace("\0", "").splitlines()
    wordy = [line for line in opening if not re.search(r"\d", line)]
    has_headings = any(sum(bool(role.search(line)) for role in _ROLES) > 1 for line in wordy)
    return has_headings or not is_text(start) or start.startswith((b"{", b"["))


def _rows_of_table(path: StrPath) -> list[tuple[Place, list[str]]]:
    """The query, the document and any grade, by their headings."""
    from rulewright.tables.formats import read_file
    from rulewright.tables.reading import Reading

    table = read_file(path, Reading())
    found = [next((own for own in table.frame.columns if role.search(own)), None) for role in _ROLES]
    headings = list(filter(None, found))
    if None in found[:2] or (len(headings) == 2 and table.frame.width > 2):
        raise _mistake(Place(table.name), "it is not clear which column is which", "head them query, document, grade")
    columns = [table.texts(heading, ()).fill_null("").to_list() for heading in headings]
    return [(Place(table.name, table.line(at) or 0), list(row)) for at, row in enumerate(zip(*columns, strict=True))]


def _number(place: Place, cell: str, role: str) -> float:
    try:
        if math.isfinite(number := float(cell)):
            return number
    except ValueError:
        pass
    raise _mistake(place, f"the {role} {cell} is not a number")


def _mistake(place: Place, message: str, hint: str = "") -> DocumentError:
    return DocumentError(Problem(message, place, hint))
