"""The top of BACON: form terms until one is constant or linear, and write that law."""

from __future__ import annotations

from typing import ClassVar

import numpy as np
from pydantic import Field

from rulewright.critic.examples import Examples, Feature
from rulewright.errors import LearnerError, Problem
from rulewright.knowledge import types as t
from rulewright.language import syntax as s
from rulewright.language.printer import render
from rulewright.learners.arithmetic import call, significant
from rulewright.learners.bacon.formulas import Formulas
from rulewright.learners.bacon.laws import FEWEST_ROWS, Law, candidates, fitted
from rulewright.learners.bacon.terms import generations
from rulewright.learners.protocol import Options, Task, Theory
from rulewright.learners.writing import Writer, number
from rulewright.tables.columns import Array

MOST_VARIABLES = 100
_SAMPLE = 400
"""A law is sought among this many rows, and then fitted to all."""
_UNEXPLAINED = 0.3
"""Readings that hardly vary are within any tolerance, and that is no law."""
_INSTEAD = "to predict a column by rules, pass --with auto"


class BaconOptions(Options):
    tolerance: float = Field(0.05, gt=0, lt=1, description="By what share a reading may miss the law.")
    factors: int = Field(8, ge=1, le=16, description="The most factors in a term. A square counts as two.")


class Bacon:
    summary: ClassVar[str] = "Finds a law among numeric columns: a product of powers that is constant or linear."
    task: ClassVar[Task] = Task.MEASUREMENTS
    options_model: ClassVar[type[Options]] = BaconOptions

    def __init__(self, options: BaconOptions) -> None:
        self.options = options

    def learn(self, examples: Examples, seed: int) -> Theory:
        variables = _variables(examples)
        readings = np.array([np.where(each.column.known, each.column.held, np.nan) for each in variables], float).T
        readings[np.abs(readings) > 1e150] = np.nan  # Their squares would overflow.
        target, writer = 0 if examples.is_quantity else None, Writer(examples)
        law = self._discover(readings, target, seed)
        formulas = Formulas(law, [writer.operand(each) for each in variables])
        stated = f"{render(formulas.term())} = {render(formulas.right_side())}"
        because = f"{stated}, to within {max(law.miss, 0.001):.1%} in at least 19 readings of 20"
        goal, name, notes = writer.name(examples.target), s.Name("law"), (f"Found that {because}.",)
        if target is not None:
            solved = formulas.solved(target, is_negative=bool((readings[:, target] < 0).any()))
            rule = s.Rule(name, s.Truth(True), (s.Conclusion(goal, solved),), because=because)
            # Where the formula has no value, as on a division by zero, nothing is meant to be said.
            return Theory((rule,), s.Default(s.Unknown()), notes=notes)
        term = writer.new_name("term")
        gap = call("abs", s.Arithmetic((term, formulas.right_side()), ("-",)))
        holds = s.Comparison(gap, "<=", number(significant(self.options.tolerance * law.scale, 3)))
        rules = (s.Rule(name, holds, (s.Conclusion(goal),), because=because),)
        return Theory(rules, lets=(s.Let(term, formulas.term()),), notes=notes)

    def _discover(self, readings: Array, target: int | None, seed: int) -> Law:
        sample = np.random.default_rng(seed).permutation(readings)[:_SAMPLE]
        terms = generations(sample, self.options.factors)
        laws = [law for each in terms for law in candidates(each, sample, target) if law.unexplained <= _UNEXPLAINED]
        laws.sort(key=lambda law: law.demerit(readings.shape[1], len(sample)))
        for law in laws:
            is_close = law.miss <= self.options.tolerance
            if is_close and (whole := fitted(_upright(law), law.variable, readings)):
                return whole
        hint = _INSTEAD
        if laws:
            hint = f"the best misses by {laws[0].miss:.1%}, so raise --tolerance; or {hint}"
        raise LearnerError(Problem(f"no law holds to within {self.options.tolerance * 100:g}%", hint=hint))


def _variables(examples: Examples) -> list[Feature]:
    """The target first, if there is one."""
    offered = (*[examples.target] * examples.is_quantity, *examples.features)
    numeric = (each for each in offered if isinstance(each.column.type, t.Numeric))
    variables = [each for each in numeric if len(np.unique(each.column.held[each.column.known])) > 1]
    if len(variables) < 2 or len(examples) < FEWEST_ROWS or (examples.is_quantity and variables[0] is not offered[0]):
        message = f"a law takes {FEWEST_ROWS} rows and two columns of numbers that vary"
        raise LearnerError(Problem(message + ", the target among them" * examples.is_quantity, hint=_INSTEAD))
    if len(variables) > MOST_VARIABLES:
        message = f"there are {len(variables):,} columns of numbers, and a law is sought among {MOST_VARIABLES} at most"
        raise LearnerError(Problem(message, hint=f"leave some out with --ignore; or {_INSTEAD}"))
    return variables


def _upright(law: Law) -> Array:
    """A constant term has the shorter product on top, unless that would leave only 1 there."""
    above, below = law.term.clip(min=0).sum(), -law.term.clip(max=0).sum()
    return -law.term if law.variable is None and (not above or 0 < below < above) else law.term
