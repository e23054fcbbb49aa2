"""A table of past decisions with its columns typed: what learners learn from."""

from __future__ import annotations

import re
from dataclasses import dataclass, replace

import numpy as np

from rulewright.errors import Place, Problem, TableError, counted, listing
from rulewright.knowledge import types as t
from rulewright.knowledge.program import Program
from rulewright.language.spelling import fold
from rulewright.tables.cells import read_column
from rulewright.tables.columns import Array, Column
from rulewright.tables.inference import infer_type
from rulewright.tables.table import Table

_IDENTIFIER = re.compile(r"(.+_)?id|no|nr|number|index|row|column_1|unnamed:_0")


@dataclass(frozen=True)
class Feature:
    name: str
    column: Column
    unit: str | None = None

    def take(self, rows: Array) -> Feature:
        return replace(self, column=self.column.take(rows))


@dataclass(frozen=True)
class Examples:
    """The target is known in every row."""

    features: tuple[Feature, ...]
    target: Feature
    weights: Array | None = None
    """How much each row counts, if not all alike."""
    background: Program | None = None
    """The knowledge base being learned into, if there is one. Its rules are a place to start from."""

    def __len__(self) -> int:
        return len(self.target.column)

    def take(self, rows: Array) -> Examples:
        features = tuple(feature.take(rows) for feature in self.features)
        weights = None if self.weights is None else self.weights[rows]
        return Examples(features, self.target.take(rows), weights, self.background)


def read_examples(table: Table, target: str, ignore: tuple[str, ...] = ()) -> Examples:
    """Whatever is left out, a row or a column, is noted on the table."""
    target = table.heading(target)
    ignored = {table.heading(name) for name in ignore} - {target}
    features: dict[str, Feature] = {}
    problems: list[Problem] = []
    for heading in table.frame.columns:
        try:
            if heading not in ignored and (feature := _feature(table, heading, heading == target)):
                features[heading] = feature
        except TableError as error:
            problems += error.problems
    if problems:
        raise TableError(*problems[:20])
    if target not in features:
        message = f"no row has a value for {target}" if len(table) else "there are no rows to learn from"
        raise TableError(Problem(message, Place(table.name)))
    answers = features.pop(target)
    return Examples(tuple(features.values()), answers).take(labelled_rows(table, target, answers.column.known))


def labelled_rows(table: Table, target: str, known: Array) -> Array:
    if not known.all():
        table.note(f"Left out {counted(int((~known).sum()), 'row')} with no {target}.")
    return np.flatnonzero(known)


def _feature(table: Table, heading: str, is_target: bool) -> Feature | None:
    inferred = infer_type(table, heading)
    if inferred is None:
        table.note(f"Left out the column {heading}, which is empty.")
        return None
    column = read_column(table, heading, inferred.type, inferred.unit)
    values = column.held[column.known]
    is_whole = isinstance(column.type, t.Number) and bool(((values % 1 == 0) & (np.abs(values) < 2**53)).all())
    if is_target:
        column = Column(t.INTEGER, column.held.astype(np.int64), column.known) if is_whole else column
    elif _identifies_rows(heading, column.type, values, is_whole):
        examples = listing((t.spell(column.type.show(value)) for value in values[:2].tolist()), 2)
        table.note(f"Left out the column {heading} ({examples}, ...), which only tells the rows apart.")
        return None
    return Feature(heading, column, inferred.unit)


def _identifies_rows(heading: str, type_: t.Type, values: Array, is_whole: bool) -> bool:
    if isinstance(type_, t.Choice):
        return len(values) >= 8 and len(type_.values) > 0.9 * len(values)
    return is_whole and bool(_IDENTIFIER.fullmatch(fold(heading))) and len(np.unique(values)) == len(values) > 1
