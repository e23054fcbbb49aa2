"""Puts a sheet's tables into a file. A table or a row that says what it said before keeps its text."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from dataclasses import replace
from decimal import Decimal
from functools import cache

from rulewright.analysis.comparing.alignment import Alignment
from rulewright.authoring.editing import rewritten
from rulewright.authoring.sheets.annotated import Annotated, Remarks, spliced, written
from rulewright.authoring.sheets.cells import PLAIN_NUMBER
from rulewright.authoring.sheets.layout import Role, columns_of
from rulewright.authoring.sheets.reading import SheetTable
from rulewright.errors import KnowledgeError, Problem, Source
from rulewright.knowledge import types as t
from rulewright.knowledge.hosts import Functions
from rulewright.knowledge.loader import inclusions, reload_program
from rulewright.knowledge.program import Program
from rulewright.language import syntax as s
from rulewright.language.parser import parse


def merge(program: Program, tables: Sequence[SheetTable], functions: Functions | None) -> tuple[Program, list[str]]:
    """The program with these tables, each in the file that held it, and the names of the old ones that change.

    A mistake inside one is placed in the sheet.
    """
    texts = ((each.old, written(new)) for each in tables if (new := _keeping(program, each.old, each.annotated)))
    changed = [(old, new) for old, new in texts if old is None or new != old.text]
    if not changed:
        return program, []

    def revised(source: Source) -> Source:
        own = ((old, new) for old, new in changed if (old.source if old else program.source) == source)
        return replace(source, text=spliced(source.text, own))

    main, included = revised(program.source), tuple(each and revised(each) for each in inclusions(program))
    try:
        return reload_program(main, included, functions), [old.table.name.text for old, _ in changed if old]
    except KnowledgeError as error:
        sources = {each.name: each for each in (main, *included) if each}
        tables_in = cache(lambda source: {node.name.text: node for node in parse(source) if isinstance(node, s.Table)})

        def placed(problem: Problem) -> Problem:
            source = sources.get(problem.place.file) if problem.place else None
            return _in_sheet(problem, source, tables_in(source), tables) if source else problem

        raise KnowledgeError(*map(placed, error.problems)) from None


def _keeping(program: Program, old: Annotated | None, new: Annotated) -> Annotated | None:
    """The new table with the old one's text wherever that fits, or None if nothing has changed."""
    if old is None:
        return new
    was, now = _gists(program, old), _gists(program, new)
    is_alike = (old.table.headings, old.table.subjects) == (new.table.headings, new.table.subjects)
    texts = dict(zip(was, (remarks.text for remarks in old.rows), strict=True)) if is_alike else {}
    rows = [replace(remarks, text=texts.get(gist, "")) for gist, remarks in zip(now, new.rows, strict=True)]
    for verb, first, beyond, start, end in Alignment(was, now).get_opcodes():
        for remarks, at in zip(old.rows[first:beyond], range(start, end), strict=False):
            text = remarks.text if verb == "equal" and is_alike else rows[at].text
            rows[at] = replace(rows[at], text=text, is_apart=remarks.is_apart)
    is_headed_alike = is_alike and (old.table.override, old.head.within) == (new.table.override, new.head.within)
    head = Remarks(new.head.above, new.head.within, old.head.text if is_headed_alike else "")
    if is_headed_alike and (head.above, tuple(rows), new.below) == (old.head.above, old.rows, old.below):
        return None
    return replace(new, head=head, rows=tuple(rows))


def _gists(program: Program, annotated: Annotated) -> list[Hashable]:
    """What each row shows in a sheet, but for how its numbers are spelt: a spreadsheet makes 2.5 of 2.50."""
    columns = columns_of(program, annotated.table, every=True)
    are_numeric = [not column.cells or isinstance(column.cells.attribute.type, t.Numeric) for column in columns]

    def plain(node: s.Node) -> s.Node:
        if isinstance(node, s.Number) and PLAIN_NUMBER.fullmatch(node.text):
            return s.Number(str(Decimal(node.text).normalize()))
        return node

    def gist(row: s.Row, remarks: Remarks) -> Hashable:
        rows = row, rewritten(row, plain)
        return tuple(
            column.spell(rows[is_numeric], remarks) for column, is_numeric in zip(columns, are_numeric, strict=True)
        )

    return list(map(gist, annotated.table.rows, annotated.rows))


def _in_sheet(problem: Problem, source: Source, in_file: dict[str, s.Table], tables: Sequence[SheetTable]) -> Problem:
    place = problem.place
    assert place is not None
    offset = sum(len(line) + 1 for line in source.text.split("\n")[: place.line - 1]) + place.column - 1

    def holds(node: s.Node | None) -> bool:
        return node is not None and node.span[0] <= offset < node.span[1]

    for each in tables:
        table = in_file.get(each.annotated.table.name.text)
        if table is None or not holds(table):
            continue
        at, row = next(
            ((at, row) for at, row in zip(each.rule_rows, table.rows, strict=True) if holds(row)), (each.header, None)
        )
        parts: dict[Role, Sequence[s.Node | None]] = {Role.IF: table.headings, Role.THEN: table.subjects}
        if row:
            parts = {
                Role.IF: row.cells,
                Role.THEN: [outcome.value for outcome in row.outcomes],
                Role.EVIDENCE: [row.evidence],
            }
            parts |= {role: [getattr(outcome, role) for outcome in row.outcomes] for role in (Role.CF, Role.WEIGHT)}
        places = (where for where, c in each.columns.items() if c.role in parts and holds(parts[c.role][c.at]))
        return each.grid.problem(at, next(places, None), problem.message, problem.hint)
    return replace(problem, message=f"with the sheet's tables, {problem.message}")
