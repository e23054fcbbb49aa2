"""What a worker does with one batch of a file."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import polars as pl

from rulewright.api.supplies import Supplies
from rulewright.errors import RulewrightError
from rulewright.performer.tabular import outputs
from rulewright.tables.batches import Batch
from rulewright.tables.inputs import read_inputs
from rulewright.tables.reading import Reading
from rulewright.tables.results import make_room
from rulewright.tables.survey import Survey
from rulewright.tables.writing import Delimited, Format, with_columns

if TYPE_CHECKING:
    from rulewright.api.knowledge_base import KnowledgeBase


@dataclass
class Decided:
    """`columns` are the table's own, as they would be written if it were the only one."""

    survey: Survey | None = None
    error: RulewrightError | None = None
    rows: int = 0
    notes: list[str] = field(default_factory=list)
    columns: pl.Schema = field(default_factory=pl.Schema)
    data: bytes = b""

    def has_columns_of(self, other: Decided) -> bool:
        return list(self.columns.items()) == list(other.columns.items())

    def has_headings_of(self, other: Decided) -> bool:
        return self.columns.keys() == other.columns.keys()


@dataclass(frozen=True)
class Job:
    """All that a worker needs. `facts` holds rows, or a table that has been read, for each relation."""

    knowledge: KnowledgeBase
    reading: Reading = field(default_factory=Reading)
    format: Format = field(default_factory=Delimited)
    facts: Mapping[str, Any] = field(default_factory=dict)
    key: str | None = None
    distinct: bool = False
    limit: int | None = None

    @property
    def supplies(self) -> Supplies:
        return Supplies(self.knowledge.program, self.reading, self.distinct)

    def __call__(
        self, batch: Batch, survey: Survey, decides: bool, is_first: bool, columns: pl.Schema | None
    ) -> Decided:
        """A batch that it does not decide is only surveyed."""
        program = self.knowledge.program
        try:
            table = batch.read(survey)
            if decides or not survey.is_batch:
                results = outputs(self.supplies.run_cases(table, self.facts, self.key, self.limit))
            else:
                read_inputs(program, table)
                return Decided(survey)
        except RulewrightError as error:
            # Its traceback would keep the batch in memory.
            return Decided(survey, type(error)(*error.problems))
        given = self.format.given(table.frame.rename(make_room(table, [output.heading for output in results])))
        data = self.format.encode(given if columns is None else with_columns(given, columns), results, is_first)
        return Decided(survey, None, len(table), table.notes, given.schema, data)
