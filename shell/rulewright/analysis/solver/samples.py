"""Batches of cases, run by the performer. They answer most questions, and confirm each case that the prover offers."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from rulewright.analysis.solver.domains import Domain, Space
from rulewright.analysis.solver.worlds import Recording, World, worlds_of
from rulewright.knowledge import types as t
from rulewright.knowledge.cases import Graded
from rulewright.performer.columnar import ColumnPrimitives
from rulewright.performer.primitives import Term
from rulewright.performer.terms import Value, given
from rulewright.tables.columns import Array, Column

_MOST_DRAWN = 4096
_CELLS, _CELLS_AIMED = 1 << 23, 1 << 27
"""Rows times rules in one batch, which bounds its memory."""
_NEIGHBOURS = 4
_CERTAINTIES = np.array([1.0, 1.0, 0.9, 0.5, 0.1])


class _Columns(Recording, ColumnPrimitives):
    def anything(self, type_: t.Type, name: object) -> Value:
        return given(self, type_, type_.placeholder, False)

    def any_before(self, conditions: Sequence[Term]) -> Callable[[int], Term]:
        first = self.choose(conditions, range(len(conditions) + 1))  # One column, and not one for each place.
        return lambda place: first < place


def column_worlds(space: Space, columns: Sequence[Column]) -> Iterator[World]:
    ops = _Columns([search for program in space.programs for search in program.searches])
    values = [
        given(ops, c.type, c.held, bool(c.known.all()) or c.known, 1.0 if c.certainty is None else c.certainty)
        for c in columns
    ]
    return worlds_of(space, ops, values)


class Batch:
    def __init__(self, space: Space, columns: Sequence[Column], rows: int) -> None:
        self.space, self.columns, self.rows = space, columns, rows
        with np.errstate(all="ignore"):
            self.worlds = [world.run() for world in column_worlds(space, columns)]

    @classmethod
    def at_random(cls, space: Space, partial: bool, random: np.random.Generator) -> Batch:
        rows = min(_MOST_DRAWN, capacity(space))
        return cls(space, [_drawn(domain, rows, partial, random) for domain in space.domains], rows)

    @classmethod
    def around(
        cls, space: Space, cases: Sequence[Sequence[Graded]], partial: bool, random: np.random.Generator
    ) -> Batch:
        """These cases, followed by some that differ from them in a few inputs and may answer later questions."""
        rows, columns = len(cases) * (1 + _NEIGHBOURS), []
        for at, domain in enumerate(space.domains):
            stated = _column(domain, [case[at] for case in cases]).take(np.arange(rows) % len(cases))
            drawn = _drawn(domain, rows, partial, random)
            changed = (np.arange(rows) >= len(cases)) & (random.random(rows) < 0.2)
            stated.held[changed], stated.known[changed] = drawn.held[changed], drawn.known[changed]
            columns.append(stated)
        return cls(space, columns, rows)

    @classmethod
    def blanked(cls, space: Space, cases: Sequence[Sequence[Graded]], trials: Sequence[tuple[int, list[int]]]) -> Batch:
        """A row for each trial: one of the cases, without some of its inputs."""
        kept = np.ones((len(space.domains), len(trials)), bool)
        for row, (_, inputs) in enumerate(trials):
            kept[inputs, row] = False
        rows = np.array([case for case, _ in trials])
        whole = (_column(domain, [case[at] for case in cases]).take(rows) for at, domain in enumerate(space.domains))
        columns = [replace(column, known=column.known & own) for column, own in zip(whole, kept, strict=True)]
        return cls(space, columns, len(trials))


def capacity(space: Space) -> int:
    """How many rows a batch can have, and still be small and quick."""
    return max(64, _CELLS // (1 + sum(len(program.rules) + len(program.attributes) for program in space.programs)))


def aimed_capacity(space: Space) -> int:
    """How many it can have at the most. A rule takes a byte a row, and an attribute or a weighed rule about eight."""
    attributes = (attribute for program in space.programs for attribute in program.attributes)
    size = sum(8 + len(each.clauses) * (8 if each.strategy.weighs else 1) for each in attributes)
    return max(64, min(_CELLS_AIMED // (1 + size), 4 * _MOST_DRAWN))


def every_landmark(domain: Domain, random: np.random.Generator) -> Column:
    """Sets of values and texts are too many to list, so some are drawn."""
    if isinstance(domain.type, t.Many | t.Text):
        return _drawn(domain, _MOST_DRAWN // 4 + 1, False, random)
    held = _array(domain, domain.landmarks(False))
    return Column(domain.type, held, np.ones(len(held), bool))


def _array(domain: Domain, values: Sequence[Any]) -> Array:
    if isinstance(domain.type, t.Many):
        return np.array([[code in value for code in range(len(domain.type.choice.values))] for value in values])
    return np.array(values, dtype=object if isinstance(domain.type, t.Text) else type(domain.type.placeholder))


def _column(domain: Domain, answers: Sequence[Graded]) -> Column:
    held = _array(domain, [domain.type.placeholder if value is None else value for value, _ in answers])
    certainty = np.array([answer.certainty for answer in answers]) if domain.is_graded else None
    return Column(domain.type, held, np.array([value is not None for value, _ in answers]), certainty)


def _drawn(domain: Domain, rows: int, partial: bool, random: np.random.Generator) -> Column:
    landmarks = domain.landmarks(partial)
    held = random.choice(_array(domain, landmarks), rows)
    if isinstance(domain.type, t.Many):
        held = random.random(held.shape) < random.random((rows, 1))
    elif domain.type == t.TEXT and len(landmarks) > 1:
        more = random.choice(_array(domain, landmarks), (rows, 3))
        held = np.where(random.random(rows) < 0.5, held, np.array([" ".join(words) for words in more], dtype=object))
        held = held[np.arange(rows) % 256]  # Each distinct text has to be stemmed and searched.
    if domain.typical and rows > _MOST_DRAWN // 4:
        early = np.flatnonzero(random.random(rows // 8) < np.linspace(1, 0.5, rows // 8))
        held[early] = random.choice(_array(domain, domain.typical), len(early))
    known = random.random(rows) > 0.2 if partial else np.ones(rows, bool)
    certainty = np.where(known, random.choice(_CERTAINTIES, rows), 1.0) if partial and domain.is_graded else None
    return Column(domain.type, held, known, certainty)
