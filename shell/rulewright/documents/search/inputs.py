"""Gives the inputs of a knowledge base their values from each document's text, title and fields."""

from __future__ import annotations

import json
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property, partial

import numpy as np
import polars as pl

from rulewright.documents.errors import DocumentError
from rulewright.documents.index import Index
from rulewright.documents.index.arrays import Array
from rulewright.documents.index.inversion import invert
from rulewright.documents.index.postings import Postings
from rulewright.documents.search.matching import PostingsScope, Zone, matches
from rulewright.errors import Place, Problem, SlipError, suggest
from rulewright.knowledge import types as t
from rulewright.knowledge.cases import Graded
from rulewright.knowledge.program import Attribute, Program
from rulewright.language import syntax as s
from rulewright.language.spelling import fold
from rulewright.tables.columns import Column
from rulewright.tables.inputs import is_lenient, read_input
from rulewright.tables.reading import Reading
from rulewright.tables.survey import Marked
from rulewright.tables.table import Table
from rulewright.text.languages import ENGLISH
from rulewright.text.search import holds


@dataclass
class _Fields(Table):
    """A row for each document. A mistake is placed by the document's id."""

    ids: Sequence[str] = field(default_factory=list)

    def _problem(self, rows: Marked, message: str, hint: str) -> Problem:
        return Problem(f"document {self.ids[rows.row]}: {message}", Place(self.name), hint)


class Inputs:
    """The documents as cases, for the inputs among `used`."""

    def __init__(self, index: Index, program: Program, used: Collection[int], reading: Reading) -> None:
        self.index, self._program, self._reading = index, program, reading
        excused = {program.input(name) for name in reading.unknown}
        wanted = [attribute for attribute in program.inputs if attribute.index in used and attribute not in excused]
        self.zones = self._zones(wanted)
        """The inputs that stand for the title or the text."""
        self.fields = {own.index: self._field(own) for own in wanted if own.index not in self.zones}
        self.notes = list(self._table.notes) if "_table" in vars(self) else []
        if index.language != ENGLISH:
            self.notes.append(f"Rules match by English stem, as in run. Only queries use the index's {index.language}.")

    def _zones(self, wanted: list[Attribute]) -> dict[int, Zone]:
        """The text goes by `text`, `body` or its column's name, or else is the one text input that is not a field."""
        texts = [attribute for attribute in wanted if type(attribute.type) is t.Text]
        names = {"title": Zone.TITLE, "text": Zone.TEXT, "body": Zone.TEXT}
        names |= dict.fromkeys(map(fold, self.index.manifest.text_names), Zone.TEXT)
        zones = {own.index: names[fold(own.name)] for own in texts if fold(own.name) in names}
        if Zone.TEXT not in zones.values():
            spare = [own for own in texts if own.index not in zones and not self._table.headings.get(own.name)]
            if len(spare) == 1:
                zones[spare[0].index] = Zone.TEXT
                self._table.note(f"Took {spare[0].name} to be the text of each document.")
        return zones

    @cached_property
    def _table(self) -> Table:
        index = self.index
        stored = [own or "{}" for segment in index.segments for own in segment.column(segment.fields)]
        rows = json.loads(f"[{','.join(stored)}]")
        columns = {"id": index.ids, "title": self._texts(Zone.TITLE)}
        # One source's Year is another's year.
        spellings: dict[str, list[str]] = {}
        for name in {name: 0 for row in rows for name in row}:
            spellings.setdefault(fold(name), []).append(name)
        for first, *others in spellings.values():
            cells = [row.get(first) for row in rows]
            for other in others:
                cells = [cell or row.get(other) for cell, row in zip(cells, rows, strict=True)]
            columns[first] = cells
        frame = pl.DataFrame(columns, dict.fromkeys(columns, pl.String))
        return _Fields(str(index.folder), frame, self._reading, ids=index.ids)

    def _field(self, attribute: Attribute) -> Column:
        table, name = self._table, attribute.name
        try:
            if table.headings.get(name) is None:
                hint = f'{suggest(name, ["text", *table.frame.columns])} (--unknown "{name}" does without it)'
                raise SlipError(f"no document has a field for the input {name}", hint)
            return read_input(self._program, table, attribute, is_lenient(self._program, self._reading))
        except SlipError as slip:
            raise DocumentError(slip.at(Place(table.name))) from None

    def _texts(self, zone: Zone) -> list[str]:
        segments = self.index.segments
        return [text for own in segments for text in own.column(own.titles if zone is Zone.TITLE else own.texts)]

    def columns(self, spelt_out: Collection[int]) -> dict[int, Column]:
        """A title or text is loaded only for the inputs that are `spelt_out`. Searching one does not need it."""
        columns = dict(self.fields)
        for number, zone in self.zones.items():
            sizes = [np.diff(own.english.zone_starts)[zone.value :: 2] for own in self.index.segments]
            held = np.array(self._texts(zone), object) if number in spelt_out else np.zeros(len(self.index), bool)
            columns[number] = Column(t.TEXT, held, self.index.joined(sizes, np.int32) > 0)
        return columns

    def finder(self, number: int) -> Callable[[s.Node], Array]:
        """For a text input, what says in which documents a search holds."""
        if number in self.zones:
            return cache(partial(matches, self.index, zone=self.zones[number]))
        texts = self.fields[number].held.tolist()
        scope = cache(lambda: PostingsScope(Postings(invert([""] * len(texts), texts, ENGLISH), ENGLISH), Zone.TEXT))
        return cache(lambda search: holds(scope(), search))

    def case(self, row: int) -> dict[int, Graded]:
        document = self.index.document(row)
        texts = {number: document.title if zone is Zone.TITLE else document.text for number, zone in self.zones.items()}
        case = {number: Graded(text if text.strip() else None, 1.0) for number, text in texts.items()}
        return case | {number: Graded(*column.cell(row)) for number, column in self.fields.items()}
