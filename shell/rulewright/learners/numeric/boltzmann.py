"""Trains a Boltzmann machine. Nobody could read its weights, so what is written is rules fitted to its answers."""

from __future__ import annotations

from dataclasses import replace
from typing import ClassVar

import numpy as np
from pydantic import Field

from rulewright.errors import counted
from rulewright.learners.auto.axes import holding
from rulewright.learners.auto.lists import ListLearner
from rulewright.learners.auto.menu import Menu
from rulewright.learners.auto.search import Search
from rulewright.learners.auto.thresholds import sharpened
from rulewright.learners.numeric.descriptors import matrix
from rulewright.learners.numeric.encoding import Encoding
from rulewright.learners.numeric.learner import EncodedLearner, EncodedOptions
from rulewright.learners.numeric.machine import USUAL_HIDDEN, trained
from rulewright.learners.numeric.verdicts import Claim, answers_of, decision_list
from rulewright.learners.protocol import Options, Theory
from rulewright.tables.columns import Array

_MOST_ROWS = 20_000
_MOST_HIDDEN = 64
_EFFORT = 80_000
_FARTHEST = 3
"""In spreads from the typical value. An input unit saturates there."""


class BoltzmannOptions(EncodedOptions):
    hidden: int | None = Field(None, ge=1, le=500, description="Hidden units. By default two a class, from 16 to 64.")
    spells: int = Field(30, ge=1, le=10_000, description="The most spells of training, each of 2,400 rows.")
    max_conditions: int | None = Field(None, ge=0, description="The most conditions that the fitted rules may have.")


class Boltzmann(EncodedLearner[BoltzmannOptions]):
    summary: ClassVar[str] = "A network with hidden units, trained by annealing. Writes rules fitted to its answers."
    options_model: ClassVar[type[Options]] = BoltzmannOptions

    def fit(self, encoding: Encoding, random: np.random.Generator) -> Theory | None:
        options, target = self.options, encoding.target
        signals = encoding.signals
        rows, sample = target.sample(_MOST_ROWS, random)
        middle = matrix(signals, rows).mean(axis=1, keepdims=True)

        def inputs(part: Array) -> Array:
            values = np.clip(matrix(signals, part) - middle, -_FARTHEST, _FARTHEST)
            return np.vstack([np.ones(len(part), dtype="f4"), values])

        hidden = options.hidden or int(np.clip(2 * target.classes, USUAL_HIDDEN, _MOST_HIDDEN))
        machine = trained(inputs(rows), sample, hidden, options.spells, random)
        parts = np.array_split(np.arange(len(target)), len(target) // _MOST_ROWS + 1)
        answers = np.concatenate([machine.chances(inputs(part)).argmax(axis=0) for part in parts])
        return self._fitted(encoding, answers, random)

    def _fitted(self, encoding: Encoding, answers: Array, random: np.random.Generator) -> Theory | None:
        """The conditions come from the machine's answers. The evidence is counted on the table's own."""
        target, taught = encoding.target, replace(encoding.target, answers=answers)
        search = Search(Menu(encoding.axes, encoding.blanks), *taught.sample(_MOST_ROWS, random))
        found = ListLearner(search, self.options.max_conditions, _EFFORT, random).learn()
        claims = [
            Claim(encoding.phrases.conjunction(conditions), holding(conditions, len(target)), answer)
            for conditions, answer in sharpened(found, encoding.axes, taught)
        ]
        if not claims:
            return None
        written = answers_of(claims, found.default, target)
        agreed, right = (int((answers == other).sum()) for other in (written, target.answers))
        agreement = f"on {agreed:,} of the {counted(len(target), 'row')}"
        note = f"The rules agree with the machine {agreement}. The machine itself gets {right:,} of them right."
        because = f"these rules were fitted to a Boltzmann machine, and agree with it {agreement}"
        theory = decision_list(encoding, [claims[0]._replace(because=because), *claims[1:]], found.default)
        return replace(theory, notes=(note,))
