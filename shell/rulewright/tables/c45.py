"""Reads the files of C4.5 and C5.0: declarations in NAME.names, and rows in NAME.data or NAME.test."""

from __future__ import annotations

import re
from bisect import bisect
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from rulewright.files import StrPath, decode, read_bytes
from rulewright.tables.declared import Declared, Row, declared_table
from rulewright.tables.reading import Reading
from rulewright.tables.table import Table, table_error

CLASS = "class"
_COMMENT = re.compile(r"(?<!\\)\|.*")
# An entry ends at a full stop before a space, or at a line end that does not follow a comma or a colon.
_ENTRY = re.compile(r"\s*+((?:\\.|[,:]\s*+|\n(?=\s*+,)|\.(?=\S)|[^.\n])*+)\.?")


def data_file(path: StrPath) -> StrPath:
    """A names file stands for the data beside it."""
    is_names = Path(path).suffix.lower() == ".names"
    return _beside(path, ".data") or Path(path).with_suffix(".data") if is_names else path


def names_file(path: StrPath) -> Path | None:
    return _beside(path, ".names") if Path(path).suffix.lower() in (".names", ".data", ".test", ".cases") else None


def _beside(path: StrPath, suffix: str) -> Path | None:
    return next(filter(Path.is_file, map(Path(path).with_suffix, (suffix, suffix.upper()))), None)


def parse_c45(names: Path, text: str, name: str, reading: Reading) -> Table:
    notes = [f"Took the columns from {names}."]
    columns = _columns(decode(read_bytes(names), str(names), reading.encoding), str(names), notes)
    table = declared_table(name, columns, list(_rows(text)), reading, str(names))
    table.notes[:0] = notes
    return table


def _words(text: str) -> list[str]:
    if "\\" not in text:
        return [" ".join(word.split()) for word in text.split(",")]
    return [re.sub(r"\\(.)", r"\1", " ".join(word.split())) for word in re.split(r"(?<!\\),", text)]


def _rows(text: str) -> Iterator[Row]:
    for line, content in enumerate(_COMMENT.sub("", text).split("\n"), 1):
        if content := content.strip():
            cells = _words(content if content.endswith("\\.") else content.removesuffix("."))
            yield line, [None if cell == "?" else cell for cell in cells]


def _columns(text: str, name: str, notes: list[str]) -> list[Declared]:
    text = _COMMENT.sub("", text).rstrip()
    ends = [found.start() for found in re.finditer("\n", text)]
    entries = [(bisect(ends, found.start(1)) + 1, found[1].strip()) for found in _ENTRY.finditer(text) if found[1]]
    hint = "after the classes, declare each column like age: continuous. To do without this file, pass --header-row 0"
    if len(entries) < 2:
        raise table_error(name, 0, "declares no columns", hint)
    columns = []
    for line, entry in entries[1:]:
        parts = re.split(r"(?<!\\):", entry, maxsplit=1)
        if len(parts) < 2:
            raise table_error(name, line, "this is not a declaration of a column", hint)
        heading, type_ = ", ".join(_words(parts[0])), parts[1].strip().removeprefix("[ordered]").strip()
        if type_.startswith("="):
            notes.append(f"Left out {heading}, which is defined by a formula.")
        elif heading.lower() in ("attributes included", "attributes excluded"):
            notes.append(f"Passed over the list of {heading.lower()}; --ignore leaves a column out.")
        else:
            columns.append(_declared(heading, type_, line))
    if ignored := [column.name for column in columns if column.kind == "ignored"]:
        notes.append(f"Left out what is declared as ignored: {', '.join(ignored)}.")
    line, classes = entries[0]
    taken = {column.name for column in columns}
    # C5.0 may name one of the columns here. Otherwise these are the classes, and they come last in each row.
    if classes.partition(":")[0].strip() in taken:
        return columns
    heading = "the class" if CLASS in taken else CLASS
    notes.append(f'The classes go by "{heading}".')
    return [*columns, _declared(heading, classes, line)]


def _declared(heading: str, type_: str, line: int) -> Declared:
    column = Declared(heading, line)
    match type_.lower().split():
        case ["continuous"]:
            return replace(column, kind="number")
        case ["ignore"]:
            return replace(column, kind="ignored")
        case ["label" | "date" | "time" | "timestamp"]:
            return column
        case ["discrete", _]:
            return replace(column, kind="choice")
    return replace(column, kind="choice", values=tuple(_words(type_)))
