"""Samuel's signature tables: each tabulates a few quantised features, and is itself a feature for the next layer."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice
from typing import ClassVar

import numpy as np
from pydantic import Field

from rulewright.critic.examples import Feature
from rulewright.knowledge import types as t
from rulewright.language import syntax as s
from rulewright.learners.auto.axes import Axis, column_axes
from rulewright.learners.auto.target import Target
from rulewright.learners.numeric.descriptors import Bit, matrix
from rulewright.learners.numeric.encoding import Encoding, bits_of
from rulewright.learners.numeric.grids import cell, headings
from rulewright.learners.numeric.learner import EncodedLearner, EncodedOptions
from rulewright.learners.numeric.tabulation import Grid, Shape, coefficients, tabulate
from rulewright.learners.numeric.verdicts import vote, voting
from rulewright.learners.protocol import Options, Theory
from rulewright.learners.writing import number, signed
from rulewright.tables.columns import Array, Column

_MOST_ROWS = 10_000
_UPPER_WIDTH = 3
_PLACES = 2


class SignatureOptions(EncodedOptions):
    width: int = Field(4, ge=2, le=6, description="The most columns in a table of the first layer.")
    levels: int = Field(5, ge=2, le=15, description="The most levels that a table gives each of its features.")
    tables: int = Field(6, ge=1, le=30, description="The most tables in the first layer, for each class.")


@dataclass(frozen=True, eq=False)
class Table:
    grid: Grid
    below: dict[Axis, Table]
    """The tables that its sides come from, unless it is in the first layer."""
    cells: Array
    coefficients: Array
    """For each signature, and last for the rows that have none."""

    @classmethod
    def filled(cls, grid: Grid, below: dict[Axis, Table], target: Target) -> Table:
        cells = grid.cells()
        tallies = target.tally(cells, len(grid.signatures) + 1)
        tallies[-1] = tallies[-1] if tallies[-1].any() else tallies.sum(axis=0)
        return cls(grid, below, cells, coefficients(tallies).round(_PLACES) + 0.0)

    def output(self, target: Target) -> list[Axis]:
        column = Column(t.NUMBER, self.coefficients[self.cells], np.ones(len(target), dtype=bool))
        return column_axes(Feature("coefficient", column), target)


class Signature(EncodedLearner[SignatureOptions]):
    summary: ClassVar[str] = "Layers of small tables of counts. For a few classes, and columns that interact."
    options_model: ClassVar[type[Options]] = SignatureOptions

    def fit(self, encoding: Encoding, random: np.random.Generator) -> Theory | None:
        """Each class has a hierarchy that tells it from the rest. Of two classes, one needs none."""
        target, statements, votes = encoding.target, list[s.Statement](), []
        rarer = int(np.bincount(target.answers, target.weights).argmin())
        for answer in [rarer] if target.classes == 2 else range(target.classes):
            own = Target((target.answers == answer).astype(np.intp), target.weights, 2)
            if top := self._hierarchy(encoding.axes, own, random):
                stem = encoding.writer.rule([], encoding.values[answer], 1, 1).name
                assert stem is not None
                name = _write(top, f"for_{stem.text.rpartition('_')[0]}", own, encoding, statements)
                votes.append(vote(encoding, answer, s.Arithmetic((number(1), name), ("+",))))
                if target.classes == 2:
                    votes.append(vote(encoding, 1 - answer, s.Arithmetic((number(1), name), ("-",))))
            else:
                share = float(np.average(own.answers, weights=own.weights))
                votes.append(vote(encoding, answer, round(2 * share, _PLACES)))
        rule = s.Rule(s.Name("highest_coefficient"), s.Truth(True), tuple(votes))
        return replace(voting(encoding, [rule]), statements=tuple(statements)) if statements else None

    def _hierarchy(self, axes: list[Axis], target: Target, random: np.random.Generator) -> Table | None:
        options, sample = self.options, target.sample(_MOST_ROWS, random)
        shape = Shape(options.width, options.levels, options.blanks)
        tables = [Table.filled(grid, {}, target) for grid in islice(_first_layer(axes, *sample, shape), options.tables)]
        while len(tables) > 1:
            below = {axis: table for table in tables for axis in table.output(target)}
            grids = list(islice(_upper_layer(list(below), *sample, options.levels), len(tables) - 1))
            # A table of one table would only repeat it.
            upper = [
                Table.filled(grid, below, target) if grid.sides[1:] else below[grid.sides[0].axis] for grid in grids
            ]
            tables = upper or tables[:1]
        return tables[0] if tables else None


def _bits(axes: list[Axis], rows: Array, sample: Target, blanks: bool) -> tuple[list[Bit], Array]:
    sampled = {replace(axis, codes=axis.codes[rows]): axis for axis in axes}
    bits = [replace(bit, axis=sampled[bit.axis]) for bit in bits_of(list(sampled), sample, blanks, evenly=True)]
    return bits, matrix(bits, rows)


def _first_layer(axes: list[Axis], rows: Array, sample: Target, shape: Shape) -> Iterator[Grid]:
    """Each table's features are chosen for the rows that the tables before it leave in doubt."""
    bits, values = _bits(axes, rows, sample, shape.blanks)
    doubted, log_odds, signs = sample, np.zeros(len(sample)), 2 * sample.answers - 1
    while grid := tabulate(bits, values, rows, doubted, shape):
        yield grid
        cells = grid.cells()[rows]
        tallies = doubted.tally(cells, len(grid.signatures) + 1) + 0.5
        log_odds += np.log(tallies[:, 1] / tallies[:, 0])[cells]
        doubted = replace(sample, weights=sample.weights * (1 - np.tanh(signs * log_odds / 2)))


def _upper_layer(axes: list[Axis], rows: Array, sample: Target, levels: int) -> Iterator[Grid]:
    """The best table, then the best of the features that are left, and so on."""
    bits, values = _bits(axes, rows, sample, False)
    while grid := tabulate(bits, values, rows, sample, Shape(_UPPER_WIDTH, levels, False)):
        yield grid
        used = {side.axis for side in grid.sides}
        left = [at for at, bit in enumerate(bits) if bit.axis not in used]
        bits, values = [bits[at] for at in left], values[left]


def _write(table: Table, stem: str, target: Target, encoding: Encoding, statements: list[s.Statement]) -> s.Name:
    """Add the table, after those that it reads, and return the name of its coefficient."""
    writer, phrases, (sides, signatures) = encoding.writer, encoding.phrases, table.grid
    reads = headings(sides, phrases)
    if table.below:
        lower = enumerate((table.below[side.axis] for side in sides), 1)
        reads = tuple(_write(each, f"{stem}_{at}", target, encoding, statements) for at, each in lower)
    name, rows = writer.new_name(stem), []
    counts = replace(target, weights=np.ones(len(target))).tally(table.cells, len(signatures) + 1).astype(int).tolist()
    *own, usual = table.coefficients.tolist()
    for signature, coefficient, (against, agreeing) in zip(signatures, own, counts, strict=False):
        cells = tuple(cell(side, slots, phrases) for side, slots in zip(sides, signature, strict=True))
        evidence = s.Evidence(number(agreeing if coefficient > 0 else against), number(against + agreeing))
        rows.append(s.Row(cells, (s.Outcome(signed(coefficient)),), evidence))
    default = s.Default(number(usual))
    statements.append(s.Concluded(name, s.PlainType(s.Name("number")), goal=False, skip=True, default=default))
    statements.append(s.Table(writer.new_name(f"{name.text}_cells"), reads, (name,), tuple(rows)))
    return name
