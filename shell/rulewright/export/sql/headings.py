"""Which of the table's columns a query reads, and what the columns of its result are called."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Sequence

import polars as pl

from rulewright.errors import ExportError, Place, Problem, SlipError
from rulewright.export.sql.spelling import Dialect
from rulewright.knowledge.program import Attribute, Program
from rulewright.language.spelling import quote
from rulewright.tables.inputs import MOST_PROBLEMS, input_heading, needed_inputs
from rulewright.tables.results import make_room
from rulewright.tables.table import Table


class Headings:
    """Without the table's `columns`, it is taken to have one for each input, named as declared."""

    def __init__(self, program: Program, dialect: Dialect, columns: Sequence[str] | None) -> None:
        self._dialect = dialect
        inputs = needed_inputs(program)
        self.results = {goal: [goal.name + end for end in ("", "_certainty", "_rules")] for goal in program.goals}
        self.values = {attribute: attribute.name for attribute in inputs}
        certainties = {a: f"{a.name}_certainty" for a in inputs}
        certainties = {a: name for a, name in certainties.items() if not _is_declared(program, name)}
        self.certainties: dict[Attribute, str] = {}
        self.unread: list[str] = []
        """Columns that the performer would read, if the table turned out to have them."""
        self.kept: dict[str, str] | None = None
        """Each of the table's columns, with its name in the result."""
        if columns is None:
            self.unread = list({self._key(name): name for name in certainties.values() if self._fits(name)}.values())
        else:
            self._match(program, columns, certainties)
        if problems := list(self._problems()):
            raise ExportError(*problems[:MOST_PROBLEMS])

    def _match(self, program: Program, columns: Sequence[str], certainties: dict[Attribute, str]) -> None:
        for column, count in Counter(columns).items():
            if not column or count > 1:
                raise ExportError(f"the column {quote(column)} is listed twice" if column else "a column has no name")
        table = Table("", pl.DataFrame(schema=list(columns)))
        try:
            self.values = {each: input_heading(program, table, each.name) for each in self.values}
            self.certainties = {a: found for a, name in certainties.items() if (found := table.headings.get(name))}
            renamed = make_room(table, [name for names in self.results.values() for name in names])
        except SlipError as slip:
            raise ExportError(slip.at()) from None
        self.kept = {column: renamed.get(column, column) for column in columns}

    def _fits(self, name: str) -> bool:
        return len(name.encode()) <= (self._dialect.longest_name or len(name.encode()))

    def _key(self, name: str) -> bytes:
        """What the database tells names apart by."""
        return (name.lower() if self._dialect.ignores_case else name).encode()[: self._dialect.longest_name]

    def _problems(self) -> Iterator[Problem]:
        dialect = self._dialect
        written = [(goal, name) for goal, names in self.results.items() for name in names]
        for columns in (self.values.items(), written):
            seen: dict[bytes, str] = {}
            for attribute, name in columns:
                if self._key(name) in seen:
                    reason = f"it cannot tell the column {quote(name)} from {quote(seen[self._key(name)])}"
                elif columns is written and not self._fits(name):
                    reason = f"the column {quote(name)} has a name of more than {dialect.longest_name} bytes"
                else:
                    reason = unquotable(name, dialect)
                seen[self._key(name)] = name
                if reason:
                    message = f"{attribute.kind} {attribute.name} cannot be exported to {dialect.title}: {reason}"
                    place: Place = attribute.source.place(attribute.name_span)
                    yield Problem(message, place, "rename it")


def unquotable(name: str, dialect: Dialect) -> str:
    found = re.search(r"\x00" + r"|\$\{" * (dialect.name == "spark"), name)
    return f"no name there can hold {quote(found[0])}" if found else ""


def _is_declared(program: Program, name: str) -> bool:
    try:
        return program.names.get(name) is not None
    except SlipError:
        return True
