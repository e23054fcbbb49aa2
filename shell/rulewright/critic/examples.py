"""A table of past decisions with its columns typed: what learners learn from."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, replace
from textwrap import shorten
from typing import Self

import numpy as np

from rulewright.critic.formulas import Formula, read_formula
from rulewright.critic.running import run_inputs
from rulewright.critic.weights import read_costs, read_weights
from rulewright.errors import Place, Problem, TableError, counted, listing
from rulewright.knowledge import types as t
from rulewright.knowledge.program import Program
from rulewright.language.spelling import fold
from rulewright.performer.columnar import Verdicts
from rulewright.tables.cells import read_column
from rulewright.tables.columns import Array, Column
from rulewright.tables.inference import infer_type
from rulewright.tables.table import Table

_IDENTIFIER = re.compile(
    r"(.+_)?(id|no\.?|nr\.?|num|number|#|uid|ref|reference|serial|phone)|id_.+"
    r"|index|row|key|ticket|invoice|sku|column_1|unnamed:_0"
)
_ALSO_AN_AMOUNT = re.compile(r"(.+_)?num|ticket|invoice")
_MOST_SPREAD = 5
_MANY_TEXTS, _LONG_TEXT = 50, 80
"""A column with more values than the one, of more characters on average than the other, is free text."""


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
    """How much each row counts, if not all alike. They are above 0, and over the whole table their mean is 1."""
    background: Program | None = None
    """The knowledge base being learned into, if there is one. Its rules are a place to start from."""
    is_quantity: bool = False
    """Whether the target is an amount, to be come close to, rather than a class, to be got right."""
    costs: Array | None = None
    """What a wrong answer costs in each row. The weights already allow for it."""
    context: tuple[Feature, ...] = ()
    """Columns that the background's rules read, but that are not to be learned from."""
    rows: Array | None = None
    """Each example's row in the table."""

    def __len__(self) -> int:
        return len(self.target.column)

    def run(self, program: Program, inputs: Mapping[int, Column]) -> list[Verdicts]:
        return run_inputs(program, inputs, len(self))

    def take(self, rows: Array) -> Self:
        def part(array: Array | None) -> Array | None:
            return None if array is None else array[rows]

        return replace(
            self,
            features=tuple(feature.take(rows) for feature in self.features),
            target=self.target.take(rows),
            weights=part(self.weights),
            costs=part(self.costs),
            context=tuple(feature.take(rows) for feature in self.context),
            rows=part(self.rows),
        )


@dataclass(frozen=True)
class Aim:
    """What is to be learned from a table."""

    target: str
    """A column, or an expression of columns."""
    ignore: tuple[str, ...] = ()
    goal: str | None = None
    """A name for what is learned, in place of the column's."""
    weight: str | None = None
    costs: Mapping[object, float] | None = None
    quantity: bool | None = None


def read_examples(table: Table, target: str | Aim, ignore: tuple[str, ...] = ()) -> Examples:
    """Whatever is left out, a row or a column, is noted on the table."""
    aim = Aim(target, ignore) if isinstance(target, str) else target
    answers, spent = read_target(table, aim)
    return labelled(table, aim, answers, read_features(table, unspent(table, aim, spent)))


def read_target(table: Table, aim: Aim) -> tuple[Feature, tuple[str, ...]]:
    """The right answers, and the headings of the columns that they come from."""
    if not len(table):
        raise TableError(Problem("there are no rows to learn from", Place(table.name)))
    if formula := read_formula(table, aim.target):
        return _computed(table, formula, aim.goal), formula.headings
    heading = table.heading(aim.target)
    inferred = infer_type(table, heading)
    if inferred is None:
        raise TableError(Problem(f"no row has a value for {heading}", Place(table.name)))
    column = read_column(table, heading, inferred.type, inferred.unit)
    if is_whole(column) and not aim.quantity and not (aim.quantity is None and looks_like_quantity(column)):
        column = Column(t.INTEGER, column.held.astype(np.int64), column.known)
    return Feature(aim.goal or heading, column, inferred.unit), (heading,)


def _computed(table: Table, formula: Formula, goal: str | None) -> Feature:
    table.note(f"Did not learn from {listing(formula.headings)}, from which the target is worked out.")
    return Feature(goal or formula.name, formula.column)


def unspent(table: Table, aim: Aim, spent: Collection[str]) -> list[str]:
    """The headings of the columns that are free to be learned from."""
    barred = {*spent, *(table.heading(name) for name in (*aim.ignore, aim.weight) if name is not None)}
    return [heading for heading in table.frame.columns if heading not in barred]


def read_features(table: Table, headings: Iterable[str]) -> list[Feature]:
    features: list[Feature] = []
    problems: list[Problem] = []
    for heading in headings:
        try:
            if feature := _feature(table, heading):
                features.append(feature)
        except TableError as error:
            problems += error.problems
    if problems:
        raise TableError(*problems[:20])
    return features


def labelled(
    table: Table, aim: Aim, target: Feature, features: Iterable[Feature], context: Iterable[Feature] = ()
) -> Examples:
    """The rows that have an answer and a weight."""
    features, answers = tuple(features), target.column
    for feature in features:
        if feature.name == target.name or (aim.goal and fold(feature.name) == fold(aim.goal)):
            raise TableError(Problem(f"there is already a column {feature.name}", Place(table.name), "change --goal"))
    is_quantity = looks_like_quantity(answers) if aim.quantity is None else aim.quantity
    if is_quantity and not isinstance(answers.type, t.Numeric):
        raise TableError(Problem(f"{target.name} does not hold numbers, so it is not a quantity", Place(table.name)))
    rows, weights = scored_rows(table, target.name, answers, aim.weight)
    costs = read_costs(aim.costs, target.name, answers, is_quantity)
    every = Examples(features, target, None, None, is_quantity, costs, tuple(context), np.arange(len(table)))
    examples = every if len(rows) == len(table) else every.take(rows)
    if examples.costs is not None:
        weights = examples.costs if weights is None else weights * examples.costs
    return examples if weights is None else replace(examples, weights=weights / weights.mean())


def scored_rows(table: Table, name: str, answers: Column, weight: str | None) -> tuple[Array, Array | None]:
    """The rows that count, and their weights if they have any."""
    counts = answers.known
    if not counts.any():
        raise TableError(Problem(f"no row has a value for {name}", Place(table.name)))
    if not counts.all():
        table.note(f"Left out {counted(int((~counts).sum()), 'row')} with no {name}.")
    if weight is None:
        return np.flatnonzero(counts), None
    weights = read_weights(table, weight, counts)
    rows = np.flatnonzero(counts & (weights > 0))
    return rows, weights[rows]


def type_names(features: Iterable[Feature]) -> dict[str, str]:
    return {feature.name: type(feature.column.type).__name__.lower() for feature in features}


def looks_like_quantity(column: Column) -> bool:
    """Whole numbers may be the codes of classes, so it takes more of them to make a quantity."""
    if not isinstance(column.type, t.Numeric):
        return False
    rows, distinct = int(column.known.sum()), len(np.unique(column.held[column.known]))
    return distinct > (max(10, min(30, rows // 5)) if is_whole(column) else 5)


def is_whole(column: Column) -> bool:
    values = column.held[column.known]
    return isinstance(column.type, t.Numeric) and bool(((values % 1 == 0) & (np.abs(values) < 2**53)).all())


def _feature(table: Table, heading: str) -> Feature | None:
    inferred = infer_type(table, heading)
    if inferred is None:
        table.note(f"Left out the column {heading}, which is empty.")
        return None
    column = read_column(table, heading, inferred.type, inferred.unit)
    if _is_free_text(column.type):
        advice = "To learn from its words, declare it as text and add a let that searches it with has."
        table.note(f"Left out the column {heading}, which is free text. {advice}")
        return None
    if _identifies_rows(heading, column):
        values = column.held[column.known][:2].tolist()
        examples = listing((shorten(t.spell(column.type.show(value)), 40, placeholder="...") for value in values), 2)
        table.note(f"Left out the column {heading} ({examples}, ...), which only tells the rows apart.")
        return None
    return Feature(heading, column, inferred.unit)


def _is_free_text(type_: t.Type) -> bool:
    values = type_.values if isinstance(type_, t.Choice) else ()
    return len(values) > _MANY_TEXTS and sum(map(len, values)) > _LONG_TEXT * len(values)


def _identifies_rows(heading: str, column: Column) -> bool:
    rows = int(column.known.sum())
    if isinstance(column.type, t.Choice):
        return rows >= 8 and len(column.type.values) > 0.9 * rows
    if not (is_named_as_identifier(heading) and is_whole(column)):
        return False
    numbers = np.unique(column.held[column.known])
    return len(numbers) == rows > 1 and (not _ALSO_AN_AMOUNT.fullmatch(fold(heading)) or _look_issued(numbers))


def _look_issued(numbers: Array) -> bool:
    """Serial numbers lie close together, or have as many digits each."""
    low, high = int(numbers.min()), int(numbers.max())
    return high - low < _MOST_SPREAD * len(numbers) or len(str(low)) == len(str(high))


def is_named_as_identifier(heading: str) -> bool:
    return bool(_IDENTIFIER.fullmatch(fold(heading)) or re.search("[a-z](Id|ID|No)$", heading))
