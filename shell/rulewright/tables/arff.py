"""Reads Weka's ARFF files, dense and sparse."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace

from rulewright.errors import SlipError
from rulewright.tables.declared import Declared, Row, declared_table
from rulewright.tables.reading import Reading
from rulewright.tables.table import Table, refuse_sparse, table_error

WEIGHT = "instance_weight"
_QUOTED = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\""""
_BEFORE_COMMENT = re.compile(rf"""(?:(?<![^\s,{{])(?:{_QUOTED})|[^%])*+""")
_ATTRIBUTE = re.compile(rf"@attribute\s+({_QUOTED}|[^\s{{]+)\s*(.*)", re.IGNORECASE)
_CELL = re.compile(rf"""\s*+({_QUOTED}|(?!['"])[^,\t]*+) *+(?:\s*+,|\t|(\Z))""")
_ENTRY = re.compile(rf"""\s*+(\d{{1,9}})\s++({_QUOTED}|[^,]*+)\s*+(?:,|\Z)""")
_WEIGHTED = re.compile(r"(.+)[\s,]\{\s*+([\d.eE+-]++)\s*+\}")
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r"}


def parse_arff(text: str, name: str, reading: Reading) -> Table:
    columns: list[Declared] = []
    rows: list[Row] = []
    weights: dict[int, str] = {}
    in_data = False
    lines = text.split("\n")
    for line, content in enumerate(lines, 1):
        if "%" in content and (code := _BEFORE_COMMENT.match(content)):
            content = code[0]
        content = content.strip()
        try:
            if in_data and content:
                if content.endswith("}") and (weighted := _WEIGHTED.fullmatch(content)):
                    content, weights[line] = weighted[1].rstrip(", \t"), weighted[2]
                rows.append((line, _sparse(content, columns) if content[0] == "{" else _cells(content)))
            elif found := _ATTRIBUTE.fullmatch(content):
                columns.append(_declared(_unquoted(found[1]), found[2], line))
                if order := re.match(r"""date\s+['"]?(d|M)""", found[2]):
                    reading = replace(reading, dates=reading.dates or ("dmy" if order[1] == "d" else "mdy"))
            elif content.lower() == "@data" and columns:
                in_data = True
                sparse = [row for row in lines[line:] if row.lstrip().startswith("{")]
                refuse_sparse(
                    name, len(sparse), len(columns), sum(row.count(",") for row in sparse), "use fewer columns"
                )
            elif content and not content.lower().startswith("@relation"):
                raise SlipError("this is not an ARFF declaration", "@attribute lines come first, and then @data")
        except SlipError as slip:
            raise table_error(name, line, slip.message, slip.hint) from None
    if not in_data:
        raise table_error(name, 0, "has no @data line", "an ARFF file declares its columns, and then gives @data")
    if weights:
        columns.append(Declared(WEIGHT, 0, "number"))
        rows = [(line, [*cells, weights.get(line, "1")]) for line, cells in rows]
    table = declared_table(name, columns, rows, reading, name)
    if weights:
        table.note(f"The rows have weights, which were read as a column. To use them, pass --weight {WEIGHT}.")
    return table


def _declared(name: str, type_: str, line: int) -> Declared:
    if type_.startswith("{") and type_.endswith("}"):
        return Declared(name, line, "choice", tuple(word for word in _cells(type_[1:-1].strip()) if word))
    kind = re.split(r"[\s\[(]", type_.lower())[0]
    if kind not in ("numeric", "real", "integer", "string", "date"):
        raise SlipError(f"{name} has a type that cannot be read", "use numeric, string, date or a list like {a, b}")
    return Declared(name, line, "other" if kind in ("string", "date") else "number")


def _unquoted(word: str) -> str:
    if not word.startswith(("'", '"')):
        return word
    return re.sub(r"\\(.)", lambda escape: _ESCAPES.get(escape[1], escape[1]), word[1:-1])


def _value(word: str) -> str | None:
    return None if word == "?" else _unquoted(word)


def _cells(content: str) -> list[str | None]:
    if not re.search("['\"\t]", content):
        return [None if cell == "?" else cell for cell in map(str.strip, content.split(","))]
    cells, at = [], 0
    while found := _CELL.match(content, at):
        cells.append(_value(found[1].strip()))
        if found[2] is not None:
            return cells
        at = found.end()
    raise SlipError("a quoted value on this line does not end properly", "close the quotes, and write \\' inside them")


def _sparse(content: str, columns: Sequence[Declared]) -> list[str | None]:
    """What is left out is not missing: it is 0, or the first value declared."""
    cells: list[str | None] = ["0" if c.kind == "number" else next(iter(c.values), None) for c in columns]
    body, at = content[1:-1].strip(), 0
    given: set[int] = set()
    while at < len(body) or not content.endswith("}"):
        found = _ENTRY.match(body, at)
        if found is None:
            raise SlipError("this sparse row cannot be read", "write it like {0 1.5, 3 yes}")
        index, at = int(found[1]), found.end()
        if index >= len(columns) or index in given:
            raise SlipError(f"column {index} is {'given twice' if index in given else 'not declared'}", "count from 0")
        given.add(index)
        cells[index] = _value(found[2].strip())
    return cells
