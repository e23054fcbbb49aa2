"""What the tasks share that read a table in which no column need hold answers."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, ClassVar

import numpy as np
from pydantic import Field

from rulewright.api.tasks.lesson import Lesson, Request
from rulewright.authoring.learning.learned import inputs
from rulewright.authoring.learning.manuscript import Manuscript
from rulewright.authoring.learning.origins import Declaration
from rulewright.critic.examples import Aim, Examples, Feature
from rulewright.errors import Place, Problem, TableError
from rulewright.knowledge import types as t
from rulewright.language import syntax as s
from rulewright.learners.protocol import Options, Theory
from rulewright.tables.columns import Column
from rulewright.tables.frames import as_table
from rulewright.tables.reading import several


class TableOptions(Options):
    ignore: tuple[str, ...] = Field((), description="A column not to learn from.")


class TableLesson(Lesson):
    options_model: ClassVar[type[Options]] = TableOptions
    reads_table = True

    def __init__(self, request: Request) -> None:
        super().__init__(request)
        self.table = as_table(request.source, request.reading)
        if not len(self.table):
            raise TableError(Problem("there are no rows to learn from", Place(self.table.name)))

    @classmethod
    def take_options(cls, options: dict[str, Any]) -> Any:
        options["ignore"] = several(options.get("ignore", ()))
        return super().take_options(options)

    def read(self, aim: Aim) -> None:
        """Unless the aim is a quantity, there are no answers, and the examples' target is true in every row."""
        true = np.ones(len(self.table), dtype=bool)
        blank = None if aim.quantity else Feature(aim.target, Column(t.BOOLEAN, true, true))
        self._manuscript = Manuscript(self.base.program, self.reload, self.table, aim, self.request.keep, blank)
        self.examples, self.file = self._manuscript.examples, self._manuscript.file
        self.goal, self.data, self.size = self.examples.target.name, self.table.name, len(self.examples)
        self.folds = min(self.folds, self.size) if self.size > 1 else 0
        self.notes = self.table.notes

    @property
    def scored_on(self) -> str:
        return f"held-out rows ({self.folds}-fold cross-validation)" if self.folds else "the rows learned from"

    def given(self) -> Examples:
        return self.examples

    def declarations(self, given: Examples, theory: Theory) -> Sequence[Declaration]:
        own = {node.name.text: node for node in self._manuscript.widened.values() if isinstance(node, s.Input)}
        declared = self.base.program.names
        return [own.get(n.name.text, n) for n in inputs(given) if n.name.text in own or not declared.get(n.name.text)]
