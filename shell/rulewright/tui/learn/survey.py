"""A table as it will be read: each column's type, what was assumed, and what the user has to settle."""

from __future__ import annotations

import re
from collections.abc import Container
from dataclasses import dataclass, field, fields, replace
from pathlib import Path
from typing import Any, NamedTuple

from rulewright.critic.examples import Feature, read_features
from rulewright.errors import Problem, RulewrightError, listing
from rulewright.knowledge import types as t
from rulewright.knowledge.program import Kind, Program
from rulewright.tables.cells import read_column
from rulewright.tables.columns import Column
from rulewright.tables.frames import as_table
from rulewright.tables.reading import Reading
from rulewright.tables.table import Table

_FLAG = re.compile(r'--([a-z-]+) (?:"([^"]+)"|(\d+|point|comma|dmy|mdy|serial|merge|keep)\b)')
_REMEDIES = {
    "decimal": "The decimal mark is a {}",
    "letter_case": {"merge": "Letter case makes no difference", "keep": "Letter case makes a difference"},
    "dates": {"dmy": "The day comes first", "mdy": "The month comes first", "serial": "Such numbers are dates"},
    "missing": 'Take "{}" to mean a missing value',
    "text": "Read {} as categories",
    "unknown": "Treat {} as unknown in every row",
    "header_row": {"0": "There are no headings"},
    "skip_footer": {"0": "Keep every row", "": "Leave out the last {}"},
}


class Remedy(NamedTuple):
    """A choice about reading that a message names as a flag."""

    words: str
    name: str
    value: Any

    def applied(self, reading: Reading) -> Reading:
        old = getattr(reading, self.name)
        new: Any = (*old, self.value) if isinstance(old, tuple) else self.value
        return replace(reading, **{self.name: new})


def remedies(message: str) -> list[Remedy]:
    found = []
    for flag, quoted, bare in _FLAG.findall(message):
        name, value = flag.replace("-", "_"), quoted or bare
        wording = _REMEDIES.get(name)
        wording = wording.get(value, wording.get("")) if isinstance(wording, dict) else wording
        if isinstance(wording, str):
            found.append(Remedy(wording.format(value), name, int(bare) if bare.isdigit() else value))
    return found


def without_flags(message: str) -> str:
    """The message for someone who has buttons in place of flags."""
    message = re.sub(r" \(--[^()]*\)", "", message)
    return re.split(r"(?:^|,? or |; |, )[^,;]*--[a-z]", message)[0]


@dataclass(frozen=True)
class Described:
    heading: str
    kind: str
    missing: int = 0
    values: str = ""
    is_usable: bool = True


@dataclass(frozen=True)
class Survey:
    path: Path
    reading: Reading
    table: Table | None = None
    columns: tuple[Described, ...] = ()
    notes: tuple[str, ...] = ()
    problems: dict[str, tuple[Problem, ...]] = field(default_factory=dict)
    """By heading. Those of the whole table are under the empty one."""

    def obstacles(self, ignored: Container[str]) -> list[Problem]:
        return [problem for heading, own in self.problems.items() if heading not in ignored for problem in own]


def survey(path: Path, reading: Reading, program: Program | None) -> Survey:
    """A column that the program declares has the declared type."""
    try:
        table = as_table(path, reading)
    except RulewrightError as error:
        return Survey(path, reading, problems={"": error.problems})
    # Notes on single columns are made again in learning, of those columns alone that it uses.
    noted, columns, problems = replace(table, notes=list(table.notes)), [], {}
    for heading in table.frame.columns:
        try:
            columns.append(_described(noted, heading, program))
        except RulewrightError as error:
            columns.append(Described(heading, "unclear"))
            problems[heading] = error.problems
    return Survey(path, reading, table, tuple(columns), tuple(noted.notes), problems)


def _described(table: Table, heading: str, program: Program | None) -> Described:
    declared = program.names.get(heading) if program else None
    if declared and declared.kind is not Kind.INPUT:
        declared = None
    if declared:
        feature = Feature(heading, read_column(table, heading, declared.type, declared.unit, True), declared.unit)
    elif found := read_features(table, [heading]):
        (feature,) = found
    else:
        missing = table.texts(heading).null_count()
        return Described(heading, "empty" if missing == len(table) else "identifier", missing, is_usable=False)
    column = feature.column
    choice = t.choice_of(column.type)
    kinds: dict[type[t.Type], str] = {t.Boolean: "true or false", t.Integer: "whole number"}
    kind = (
        f"{len(choice.values):,} categories"
        if choice
        else kinds.get(type(column.type), type(column.type).__name__.lower())
    )
    values = listing(choice.values, 8) if choice else f"{_extent(column)} {feature.unit or ''}"
    return Described(heading, kind + ", as declared" * bool(declared), int((~column.known).sum()), values)


def _extent(column: Column) -> str:
    held = column.held[column.known]
    if not len(held) or not isinstance(column.type, t.Numeric | t.Date):
        return ""
    return " to ".join(t.spell(column.type.show(end.item())) for end in (held.min(), held.max()))


def stated(reading: Reading) -> dict[str, Any]:
    return {each.name: value for each in fields(reading) if (value := getattr(reading, each.name)) not in (None, ())}
