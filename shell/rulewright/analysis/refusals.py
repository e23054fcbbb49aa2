"""Runs a table past the rows that the rules refuse, where `run` would stop at the first."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np
import polars as pl

from rulewright.errors import CaseError, Problem, SlipError, TableError
from rulewright.knowledge import types as t
from rulewright.knowledge.cases import Graded
from rulewright.knowledge.program import Attribute, Program
from rulewright.performer.columnar import (
    ColumnPrimitives,
    RefusedRowError,
    Verdicts,
    read_part,
    rows_at_once,
    run_columns,
)
from rulewright.performer.forward import Forward
from rulewright.performer.primitives import Term
from rulewright.performer.relational.engine import DEFAULT_LIMIT
from rulewright.performer.relational.rows import run_rows
from rulewright.performer.relational.runs import Facts
from rulewright.performer.trace import Trace
from rulewright.tables.cells import read_column
from rulewright.tables.columns import Array, Column
from rulewright.tables.inputs import is_lenient, needed_inputs
from rulewright.tables.table import Table

_RUN_IN_TURN = 200
"""So that each refusal costs the same, however many rows are left."""


class Sieve:
    """Give its `table` and its `run` to whatever runs tables. A refused row then comes out with every goal unknown."""

    def __init__(self, program: Program, table: Table) -> None:
        self.refused: dict[int, Problem] = {}
        """Why, for each row. The place is that of the declaration or the requirement."""
        frame = table.frame
        excused = {program.input(name).index for name in table.reading.unknown}
        for attribute in needed_inputs(program):
            if attribute.index not in excused:
                heading = table.headings.get(attribute.name)
                if heading and (strays := dict(_strays(program, replace(table, notes=[]), heading, attribute))):
                    place = attribute.source.place(attribute.syntax.span)
                    self.refused = {row: slip.at(place) for row, slip in strays.items()} | self.refused
                    is_sound = ~pl.int_range(pl.len()).is_in(list(strays))
                    frame = frame.with_columns(pl.when(is_sound).then(frame[heading]).alias(heading))
        self.table = replace(table, frame=frame)
        """With a blank for each value that its input does not allow."""

    def accepted(self) -> Array:
        return ~np.isin(np.arange(len(self.table)), list(self.refused))

    def run(
        self,
        program: Program,
        inputs: Mapping[int, Column],
        rows: int,
        shared: Facts | None = None,
        parts: Sequence[Facts] = (),
        limit: int = DEFAULT_LIMIT,
    ) -> list[Verdicts]:
        def run(some: Array) -> list[Verdicts]:
            own = {index: column.take(some) for index, column in inputs.items()}
            if not program.has_memory:
                return run_columns(program, own, len(some))
            return run_rows(program, own, len(some), shared or {}, [parts[r] if parts else {} for r in some], limit)

        try:
            verdicts = run(kept := np.flatnonzero(self.accepted()))
        except RefusedRowError:
            found = _resuming(run, kept) if program.has_memory else _at_once(program, inputs, rows)
            self.refused = dict(found) | self.refused
            verdicts = run(kept := np.flatnonzero(self.accepted()))
        return verdicts if len(kept) == rows else [_spread(each, kept, rows) for each in verdicts]


def _strays(program: Program, table: Table, heading: str, attribute: Attribute) -> Iterator[tuple[int, SlipError]]:
    """The cells that can be read, but hold a value that is not declared. Any other fault is the table's."""
    type_ = attribute.type
    try:
        read_column(table, heading, type_, attribute.unit, is_lenient(program, table.reading))
    except TableError as error:
        as_in_run = error
    else:
        return
    cells: dict[int, object] = {}
    if isinstance(type_, t.Numeric):
        try:
            numbers = read_column(table, heading, t.NUMBER, attribute.unit)
        except TableError as error:
            raise (as_in_run if as_in_run.problems[0].place == error.problems[0].place else error) from None
        cells = {row: numbers.cell(row)[0] for row in np.flatnonzero(numbers.known).tolist()}
    elif t.choice_of(type_):
        unread = np.flatnonzero(~read_column(table, heading, type_, lenient=True).known).tolist()
        texts = table.texts(heading).gather(unread)
        cells = {row: text for row, text in zip(unread, texts, strict=True) if text and text.lower() != "unknown"}
    slips = {}
    for value in set(cells.values()):
        try:
            type_.read(value, attribute.name)
        except SlipError as slip:
            slips[value] = slip
    yield from ((row, slips[value]) for row, value in cells.items() if value in slips)


class _Marking(ColumnPrimitives):
    marked: Term = False

    def refuse(self, condition: Term, problem: Callable[[], Problem]) -> None:
        self.marked = self.marked | condition


def _at_once(program: Program, inputs: Mapping[int, Column], rows: int) -> Iterator[tuple[int, Problem]]:
    """The columns show which rows to suspect, and each of those is run alone for its cause."""
    step = rows_at_once(program)
    for start in range(0, rows, step):
        ops = _Marking(program.searches)
        part = {index: column.take(slice(start, start + step)) for index, column in inputs.items()}
        with np.errstate(all="ignore"):
            Forward(program, ops).chain(read_part(ops, part))
        for row in np.flatnonzero(np.broadcast_to(ops.marked, min(step, rows - start))).tolist():
            try:
                Trace(program, {index: Graded(*column.cell(row)) for index, column in part.items()})
            except CaseError as cause:
                yield start + row, cause.problems[0]


def _resuming(run: Callable[[Array], object], rows: Array) -> Iterator[tuple[int, Problem]]:
    """With relations the rows are run in turn, so the run goes on after each refusal."""
    while len(rows):
        try:
            run(rows[:_RUN_IN_TURN])
            rows = rows[_RUN_IN_TURN:]
        except RefusedRowError as refusal:
            yield int(rows[refusal.row]), refusal.cause.problems[0]
            rows = rows[refusal.row + 1 :]


def _spread(verdicts: Verdicts, kept: Array, rows: int) -> Verdicts:
    def spread(own: Array) -> Array:
        whole = np.zeros((rows, *own.shape[1:]), own.dtype)
        whole[kept] = own
        return whole

    values = replace(verdicts.values, held=spread(verdicts.values.held), known=spread(verdicts.values.known))
    return replace(verdicts, values=values, certainty=spread(verdicts.certainty), reasons=spread(verdicts.reasons))
