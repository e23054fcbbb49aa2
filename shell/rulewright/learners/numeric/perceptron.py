"""Rosenblatt's perceptron, extended to any number of classes and to amounts."""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from typing import ClassVar

import numpy as np
from pydantic import Field

from rulewright.learners.numeric.encoding import Encoding
from rulewright.learners.numeric.learner import EncodedLearner, EncodedOptions
from rulewright.learners.numeric.scorecard import write_scorecard
from rulewright.learners.numeric.weighing import Weighing, corrected, pruned
from rulewright.learners.protocol import Options, Theory

_MOST_ROWS = 20_000
_POOR_FIT = 0.5
"""Of the errors of always giving the commonest answer."""


class PerceptronOptions(EncodedOptions):
    passes: int = Field(4, ge=1, le=1000, description="How long to train, each time that features are dropped.")
    features: int | None = Field(None, ge=1, description="The most features to keep. By default, those that pay.")


class Perceptron(EncodedLearner[PerceptronOptions]):
    summary: ClassVar[str] = "A scorecard found by error correction. For columns whose effects add up."
    options_model: ClassVar[type[Options]] = PerceptronOptions
    is_specialist: ClassVar[bool] = False

    def fit(self, encoding: Encoding, random: np.random.Generator) -> Theory | None:
        rows, sample = encoding.target.sample(_MOST_ROWS, random)
        train = partial(corrected, random=random, passes=self.options.passes)
        full = train(train(Weighing.empty(sample).widened(encoding.signals, rows)))
        best = pruned(full, train, self.options.features)
        theory = write_scorecard(encoding, best)
        if theory and best.errors > _POOR_FIT * sample.guess_errors:
            note = "No scorecard separated these classes well. If columns matter only together, try --with pandemonium."
            return replace(theory, notes=(note,))
        return theory
