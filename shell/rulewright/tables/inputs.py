"""Matches a table's columns to a knowledge base's inputs."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from rulewright.errors import Place, Problem, SlipError, TableError, nearest
from rulewright.knowledge import types as t
from rulewright.knowledge.program import Attribute, Program
from rulewright.tables.cells import read_column
from rulewright.tables.columns import Column
from rulewright.tables.numerals import opening_rows
from rulewright.tables.reading import Reading
from rulewright.tables.table import Table

MOST_PROBLEMS = 20
_CERTAINTY = t.Number(0.0, 1.0)


def needed_inputs(program: Program) -> list[Attribute]:
    """Those that the goals or the requirements depend on."""
    used = program.upstream([goal.index for goal in program.goals] + program.required)
    return [attribute for attribute in program.inputs if attribute.index in used]


def read_inputs(program: Program, table: Table) -> dict[int, Column]:
    """A column for each input that is needed, unless the table is known not to have it."""
    excused = {program.input(name).index for name in table.reading.unknown}
    lenient = is_lenient(program, table.reading)
    if table.survey.is_batch:
        opening_rows(table)
    columns: dict[int, Column] = {}
    problems: list[Problem] = []
    absent = 0
    for attribute in needed_inputs(program):
        if attribute.index not in excused:
            try:
                columns[attribute.index] = read_input(program, table, attribute, lenient)
            except TableError as error:
                problems += error.problems
            except SlipError as slip:
                problems.append(slip.at(Place(table.name)))
                # Each hint searches all the headings, and a wrong file may lack thousands of columns.
                if (absent := absent + 1) == MOST_PROBLEMS:
                    break
    if problems:
        raise TableError(*problems[:MOST_PROBLEMS])
    return columns


def is_lenient(program: Program, reading: Reading) -> bool:
    """Whether a value that the program does not declare is unknown, and not an error."""
    return reading.unseen == "unknown" if reading.unseen else bool(program.origins)


def input_heading(program: Program, table: Table, name: str, other_remedy: str = "") -> str:
    heading = table.headings.get(name)
    if heading is None:
        close = nearest(name, (other for other in table.frame.columns if other not in program.names.exact))
        hint = f'is it "{close}"? Rename that column' if close else "add it"
        raise SlipError(f"there is no column for the input {name}", hint + other_remedy)
    return heading


def read_input(program: Program, table: Table, attribute: Attribute, lenient: bool) -> Column:
    name = attribute.name
    heading = input_heading(program, table, name, f', or pass --unknown "{name}"')
    column = read_column(table, heading, attribute.type, attribute.unit, lenient)
    graded = table.headings.get(f"{name}_certainty")
    if graded is None or program.names.get(graded) is not None:
        return column
    certainty = read_column(table, graded, _CERTAINTY)
    stated = certainty.known & column.known
    if zero := table.marked(("zero", graded), stated & (certainty.held == 0)):
        raise table.error(zero, f"{graded} must be above 0", f"leave {heading} blank instead")
    return replace(column, certainty=np.where(stated, certainty.held, 1.0))
