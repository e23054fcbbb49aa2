"""How a decision table lies in a sheet: a title, headings, and a row for each rule or comment."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

from rulewright.authoring.sheets.annotated import Annotated, Remarks
from rulewright.authoring.sheets.cells import PLAIN_NUMBER, Cells, spell_prose
from rulewright.knowledge import types as t
from rulewright.knowledge.program import Program
from rulewright.language import syntax as s
from rulewright.language.printer import render, render_amount, render_item

# What a spreadsheet would run as a formula, or take for a number or a date. An apostrophe keeps it text.
_RISKY = re.compile(r"'*(\s*[-=+@]|\s*[\d.][\d\W]*([eE][-+]?\d+)?$)")


class Role(StrEnum):
    IF = "if"
    THEN = "then"
    CF = "cf"
    WEIGHT = "weight"
    EVIDENCE = "evidence"
    BECAUSE = "because"
    COMMENT = "comment"


@dataclass(frozen=True)
class Column:
    role: Role
    name: s.Name | None = None
    at: int = 0
    """Which of the table's headings or subjects it belongs to."""
    cells: Cells | None = None

    @property
    def heading(self) -> str:
        if self.name is None:
            return self.role
        return f"{self.role}{'' if self.cells else ' of'} {render_item(self.name)}"

    def spell(self, row: s.Row, remarks: Remarks) -> str:
        if self.cells:
            return self.cells.spell(row.cells[self.at] if self.role is Role.IF else row.outcomes[self.at].value)
        match self.role:
            case Role.CF | Role.WEIGHT:
                node = getattr(row.outcomes[self.at], self.role)
                return render_amount(node) if node else ""
            case Role.EVIDENCE:  # A spreadsheet would make a date of 9/10.
                return f"{row.evidence.right.text} of {row.evidence.covered.text}" if row.evidence else ""
            case Role.BECAUSE:
                return "" if row.because is None else spell_prose(row.because)
        return comment_text(remarks.within)

    def is_safe(self, text: str) -> bool:
        """Whether this cell would come back the same from a spreadsheet that opens it as CSV."""
        is_numeric = self.role in (Role.CF, Role.WEIGHT) or (
            self.cells and isinstance(self.cells.attribute.type, t.Numeric)
        )
        if PLAIN_NUMBER.fullmatch(text):
            return len(text) <= 11 if is_numeric else bool(re.fullmatch(r"-?[1-9]\d{0,9}|0", text))
        is_date = self.cells and isinstance(self.cells.attribute.type, t.Date)
        return not _RISKY.match(text) or (text[0].isdigit() and (".." in text or ", " in text or bool(is_date)))


def guarded(text: str) -> str:
    return "'" + text if _RISKY.match(text) else text


def unguarded(text: str) -> str:
    return text[1:] if text.startswith("'") and _RISKY.match(text) else text


def comment_text(comments: tuple[str, ...]) -> str:
    """Comments as one cell. They keep their # only where they would not read back without it."""
    plain = (comment.removeprefix("# ") for comment in comments)
    return "\n".join(
        text if read_comments(text) == (whole,) else whole for text, whole in zip(plain, comments, strict=True)
    )


def read_comments(text: str) -> tuple[str, ...]:
    lines = (line.strip() for line in re.split(r"[\r\n]", text))
    return tuple(line if line.startswith("#") else f"# {line}" for line in lines if line)


def column_for(program: Program, role: Role, name: s.Name, at: int, old: s.Table | None) -> Column:
    """A column of tests or conclusions, which knows the cells that `old` has for that attribute."""
    attribute, is_outcome = program.attribute(name.text), role is Role.THEN
    names = () if old is None else old.subjects if is_outcome else old.headings
    places = [place for place, other in enumerate(names) if program.names.get(other.text) is attribute]
    rows = old.rows if old else ()
    originals = (row.outcomes[place].value if is_outcome else row.cells[place] for row in rows for place in places)
    return Column(role, name, at, Cells(program, attribute, is_outcome, originals))


def columns_of(program: Program, table: s.Table, every: bool = False) -> list[Column]:
    """There is a column for cf, weight or evidence only if a row has one, or if `every` is asked for."""
    columns = [column_for(program, Role.IF, name, at, None) for at, name in enumerate(table.headings)]
    for at, name in enumerate(table.subjects):
        columns.append(column_for(program, Role.THEN, name, at, None))
        for role in (Role.CF, Role.WEIGHT):
            columns += [Column(role, name, at)] * (every or any(getattr(row.outcomes[at], role) for row in table.rows))
    columns += [Column(Role.EVIDENCE)] * (every or any(row.evidence for row in table.rows))
    return [*columns, Column(Role.BECAUSE), Column(Role.COMMENT)]


class Line(NamedTuple):
    kind: str
    """title, comment, headings or rule."""
    cells: list[str]


def lines_of(annotated: Annotated, columns: list[Column]) -> Iterator[Line]:
    def remarks(comments: tuple[str, ...]) -> Iterator[Line]:
        return (Line("comment", [comment]) for comment in comments)

    table = annotated.table
    yield Line(
        "title", [f"table {render(table.name)}" + " override" * table.override, comment_text(annotated.head.above)]
    )
    yield from remarks(annotated.head.within)
    yield Line("headings", [column.heading for column in columns])
    for row, own in zip(table.rows, annotated.rows, strict=True):
        yield from remarks(own.above)
        yield Line("rule", [column.spell(row, own) for column in columns])
    yield from remarks(annotated.below)
