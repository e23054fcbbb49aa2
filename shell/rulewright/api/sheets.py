"""Decision tables to and from Excel and CSV."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from rulewright.api.knowledge_base import KnowledgeBase
from rulewright.api.revised import Revised
from rulewright.authoring.editing import difference
from rulewright.authoring.effects import broken_tests
from rulewright.authoring.sheets.annotated import Annotated, find_tables
from rulewright.authoring.sheets.merging import merge
from rulewright.authoring.sheets.reading import SheetTable, find_blocks, name_of, notation_of
from rulewright.authoring.sheets.writing import csv_bytes, workbook_bytes
from rulewright.errors import KnowledgeError, Place, Problem, SlipError, TableError, suggest
from rulewright.files import StrPath
from rulewright.language.spelling import Lexicon, fold
from rulewright.tables.grids import read_grids
from rulewright.tables.reading import Reading, several

FORMATS = {"xlsx": workbook_bytes, "csv": csv_bytes}


@dataclass(frozen=True)
class SheetChanges:
    knowledge: KnowledgeBase
    """With the sheet's tables. Nothing is written until it is saved."""
    diff: str
    changed: tuple[str, ...]
    added: tuple[str, ...]
    unchanged: tuple[str, ...]
    broken_tests: tuple[str, ...]
    """The titles of the tests that passed before, and now fail."""
    notes: tuple[str, ...]
    files: tuple[str, ...]
    """Those that change: the knowledge base's own, or ones that it includes."""


def to_sheet(knowledge: KnowledgeBase, format: str = "xlsx", tables: str | Sequence[str] = ()) -> bytes:
    """The decision tables, included ones too, or those named, as the bytes of an `xlsx` or a `csv` file."""
    if format not in FORMATS:
        raise TableError(Problem(f"a sheet cannot be written as {format}", hint="choose xlsx or csv"))
    own, place = _tables(knowledge), Place(knowledge.program.source.name)
    if not own.exact:
        raise KnowledgeError(Problem("has no decision tables", place))
    try:
        chosen = {each.table.name.text: each for each in (own.find(n, "there is no table") for n in several(tables))}
    except SlipError as slip:
        raise KnowledgeError(slip.at(place)) from None
    return FORMATS[format](knowledge.program, list((chosen or own.exact).values()))


def from_sheet(
    knowledge: KnowledgeBase, path: StrPath, tables: str | Sequence[str] = (), **reading: Any
) -> SheetChanges:
    """Take the tables of a sheet, or those named, in place of those of the same names. Others are added at the end.

    Further keywords are choices about reading it: `encoding`, `delimiter`, `decimal` and `dates`.
    """
    notes: list[str] = []
    found = list(_read(knowledge, path, several(tables), Reading.of(reading, "tables"), notes))
    before = knowledge.program
    after, changed = merge(knowledge.program, found, knowledge._functions)
    pairs = [(old, new) for old, new in zip(before.sources, after.sources, strict=True) if old.text != new.text]
    olds = {each.annotated.table.name.text: each.old for each in found}
    added = tuple(name for name, was in olds.items() if was is None)
    unchanged = tuple(name for name in olds if name not in (*changed, *added))
    diff = "\n".join(difference(old.text, new.text, old.name, str(path)) for old, new in pairs)
    broken = broken_tests(before, after) if diff else ()
    revised = Revised(after, knowledge, [pair for pair in pairs if pair[0] is not before.source])
    files = tuple(old.name for old, _ in pairs)
    return SheetChanges(revised, diff, tuple(changed), added, unchanged, broken, tuple(notes), files)


def _tables(knowledge: KnowledgeBase) -> Lexicon[Annotated]:
    return Lexicon((each.table.name.text, each) for source in knowledge.program.sources for each in find_tables(source))


def _read(
    knowledge: KnowledgeBase, path: StrPath, wanted: tuple[str, ...], reading: Reading, notes: list[str]
) -> Iterator[SheetTable]:
    own, seen, problems = _tables(knowledge), list[str](), list[Problem]()
    grids = read_grids(path, reading)
    blocks = [block for grid in grids for block in find_blocks(grid)]
    if not blocks:
        hint = 'a table has a row like "table fees", and under it headings like "if zone" and "then fee"'
        raise TableError(Problem("holds no decision table", Place(str(path)), hint))
    unused = (grid for grid in grids if grid.rows and all(block.grid is not grid for block in blocks))
    notes += (f"Passed over the worksheet {grid.title}, which holds no decision table." for grid in unused)
    notations = {id(grid): notation_of(grid, reading) for grid in grids}
    for block in blocks:
        if titled := block.named():
            name = titled[0]
        else:
            name = name_of(wanted[0] if len(wanted) == len(blocks) == 1 else block.grid.title or Path(path).stem)
            if own.exact and own.get(name.text) is None and not wanted:
                hint = f'put "table NAME" in a row above the headings, or pass --table; {suggest(name.text, own.exact)}'
                problems.append(block.grid.problem(block.header or 0, None, "this table has no name", hint))
                continue
        old = own.get(name.text)
        name = old.table.name if old else name
        if name.text in seen:
            problems.append(
                block.grid.problem(block.title or 0, None, f"the table {name.text} is there twice", "remove one")
            )
        elif not wanted or fold(name.text) in map(fold, wanted):
            try:
                yield SheetTable(knowledge.program, block, name, old, notations[id(block.grid)])
            except TableError as error:
                problems += error.problems
        seen.append(name.text)
    absent = (name for name in wanted if fold(name) not in map(fold, seen))
    problems += (Problem(f"there is no table {name}", Place(str(path)), suggest(name, seen)) for name in absent)
    if problems:
        raise TableError(*problems)
