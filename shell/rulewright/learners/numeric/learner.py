"""What these learners do alike, before and after their own methods."""

from __future__ import annotations

from abc import ABC, abstractmethod
from dataclasses import replace
from typing import ClassVar, Generic, TypeVar

import numpy as np
from pydantic import Field

from rulewright.critic.examples import Examples
from rulewright.errors import LearnerError, Problem
from rulewright.learners.auto.narrowing import narrowing_notes
from rulewright.learners.coding import that_count
from rulewright.learners.numeric.encoding import Encoding
from rulewright.learners.numeric.verdicts import decision_list
from rulewright.learners.protocol import Options, Task, Theory


class EncodedOptions(Options):
    blanks: bool = Field(True, description="Let rules test that a value is missing.")


_O = TypeVar("_O", bound=EncodedOptions)


class EncodedLearner(ABC, Generic[_O]):
    task: ClassVar[Task] = Task.LABELLED_TABLE
    is_specialist: ClassVar[bool] = True
    most_classes: ClassVar[int] = 200

    def __init__(self, options: _O) -> None:
        self.options = options

    def learn(self, examples: Examples, seed: int) -> Theory:
        name, target = type(self).__name__.lower(), examples.target
        if examples.is_quantity:
            hint = "use --with auto, or pass --classes if the numbers are codes"
            raise LearnerError(Problem(f"{name} learns classes, but {target.name} is a quantity", hint=hint))
        if (classes := len(np.unique(target.column.held))) > self.most_classes:
            message = f"{name} takes up to {self.most_classes} classes, but {target.name} has {classes:,}"
            raise LearnerError(Problem(message, hint="use --with auto, which takes up to 1,000"))
        encoding = Encoding(that_count(examples), self.options.blanks)
        # A stream of its own: a table generated from the same seed would otherwise be sampled by its own values.
        random = np.random.default_rng([seed, *name.encode()])
        theory = self.fit(encoding, random) if encoding.axes else None
        if theory is None:
            note = f"{name} found nothing better than the commonest answer. Try --with auto."
            theory = replace(decision_list(encoding, []), notes=(note,) * bool(encoding.axes))
        return replace(theory, notes=(*theory.notes, *narrowing_notes(examples)))

    @abstractmethod
    def fit(self, encoding: Encoding, random: np.random.Generator) -> Theory | None:
        """There are at least two classes, and a column that varies. None if nothing was found."""
