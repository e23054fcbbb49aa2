"""`refine`: the smallest edits to a person's rules that fix the most rows of a table."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, field, replace
from typing import Any

import numpy as np

from rulewright.api.knowledge_base import KnowledgeBase
from rulewright.api.learning import _Revised
from rulewright.authoring.amending import Amendment, amended
from rulewright.authoring.effects import Effect, Rows, failing_tests, on_tests
from rulewright.authoring.patches import difference
from rulewright.authoring.refinement import Progress, Search
from rulewright.critic.evaluation import right_answers
from rulewright.critic.examples import looks_like_quantity, scored_rows
from rulewright.critic.running import require_facts
from rulewright.critic.weights import read_costs
from rulewright.errors import KnowledgeError, LearnerError, Problem, Source, TableError, counted
from rulewright.knowledge.loader import load_program
from rulewright.knowledge.program import Program
from rulewright.learners.refine.bench import Sample
from rulewright.learners.refine.lengths import Errors
from rulewright.tables.columns import Column
from rulewright.tables.frames import as_table
from rulewright.tables.reading import Reading

MOST_EDITS = 8


@dataclass(frozen=True)
class Edit:
    summary: str
    operator: str
    line: int
    diff: str
    """Against the original text."""
    effect: Effect
    """What it does once the edits before it have been made."""
    amendment: Amendment = field(repr=False)

    def to_dict(self) -> dict[str, Any]:
        return {"summary": self.summary, "operator": self.operator, "line": self.line, "diff": self.diff} | asdict(self.effect)


class _Trials:
    """Runs the texts that sets of amendments make, each only once."""

    def __init__(self, original: KnowledgeBase, rows: Rows) -> None:
        self.original, self.rows = original, rows
        self._runs: dict[str, tuple[Program, Column, list[tuple[str, bool]]]] = {}

    def load(self, source: Source) -> Program:
        original = self.original
        return original.program if source.text == original.text else load_program(source, original.path, original._functions)

    def run(self, amendments: Iterable[Amendment]) -> tuple[Program, Column, list[tuple[str, bool]]]:
        text = amended(self.original.text, list(amendments))
        if text not in self._runs:
            program = self.load(replace(self.original.program.source, text=text))
            self._runs[text] = program, self.rows.run(program), failing_tests(program)
        return self._runs[text]

    def effect(self, before: Iterable[Amendment], after: Iterable[Amendment]) -> Effect:
        (_, then, failed), (_, now, fails) = self.run(before), self.run(after)
        return self.rows.effect(then, now, on_tests(failed, fails))


class Refinement:
    """The edits that are proposed, and what they do together. Nothing is written until its knowledge is saved."""

    def __init__(self, trials: _Trials, goal: str, edits: Iterable[Amendment], notes: Iterable[str]) -> None:
        self._trials, self.goal, self.notes = trials, goal, tuple(notes)
        original, made = trials.original, list(edits)
        self.edits = tuple(
            Edit(
                each.words, each.operator.value, original.text.count("\n", 0, min(each.patches).start) + 1,
                difference(original.text, amended(original.text, [each])), trials.effect(made[:at], made[: at + 1]), each,
            )
            for at, each in enumerate(made)
        )  # fmt: skip
        program, answers, _ = trials.run(made)
        self.knowledge: KnowledgeBase = _Revised(program, original)
        """The knowledge base with these edits made."""
        self.diff = difference(original.text, program.source.text, program.source.name)
        self.effect = trials.effect((), made)
        assert trials.rows.answers is not None
        self.rows = int(trials.rows.answers.known.sum())
        self.wrong_before, self.wrong_after = (int(trials.rows.wrong(each).sum()) for each in (trials.run(())[1], answers))

    def __repr__(self) -> str:
        return f"<Refinement: {counted(len(self.edits), 'edit')}, from {self.wrong_before:,} wrong to {self.wrong_after:,}>"

    def only(self, edits: Iterable[Edit]) -> Refinement:
        """The same with only these of its edits, and with every count taken again."""
        chosen = [edit.amendment for edit in edits]
        try:
            return Refinement(self._trials, self.goal, (e.amendment for e in self.edits if e.amendment in chosen), self.notes)
        except (KnowledgeError, TableError) as error:
            hint = f"without it, {error.problems[0].message}"
            raise LearnerError(Problem("one of these edits needs one that is left out", hint=hint)) from None

    def to_dict(self) -> dict[str, Any]:
        counts = {"goal": self.goal, "rows": self.rows, "wrong_before": self.wrong_before, "wrong_after": self.wrong_after}
        tests = {"broken_tests": self.effect.broken_tests, "mended_tests": self.effect.mended_tests}
        return counts | tests | {"edits": [edit.to_dict() for edit in self.edits], "diff": self.diff, "notes": self.notes}


def refine(
    knowledge: KnowledgeBase,
    table: Any,
    target: str | None = None,
    *,
    most: int = MOST_EDITS,
    weight: str | None = None,
    costs: Mapping[Any, float] | None = None,
    progress: Progress | None = None,
    **reading: Any,
) -> Refinement:
    """Propose at most so many edits, given a table with a column of right answers, as `evaluate` takes it.

    `progress` is called often with the number of steps taken. An exception from it ends the search.
    """
    if not isinstance(most, int) or most < 1:
        raise LearnerError("most must be a whole number, and at least 1")
    program, source = knowledge.program, as_table(table, Reading(**reading))
    source = replace(source, notes=list(source.notes))
    goal, heading, answers = right_answers(program, source, target)
    require_facts(program, goal)
    kept, weights = scored_rows(source, heading, answers, weight)
    by_class = read_costs(costs, goal.name, answers.take(kept), False)
    stakes = np.ones(len(kept)) * (1.0 if weights is None else weights) * (1.0 if by_class is None else by_class)
    trials = _Trials(knowledge, rows := Rows(program, goal, source, answers))
    sample = replace(Sample(rows.inputs, answers, np.ones(len(source))).take(kept), weights=stakes / (stakes.mean() or 1.0))
    wrong = rows.wrong(trials.run(())[1])[kept]
    search = Search(program, trials.load, goal, sample, wrong, most)

    def loss(amendments: list[Amendment]) -> float:
        try:
            return float(sample.weights @ rows.wrong(trials.run(amendments)[1])[kept])
        except (KnowledgeError, TableError):
            return np.inf

    # The search may have seen only a sample, so each edit must prove itself on the whole table.
    found = list(search.best(progress)) if wrong.any() and sample.weights.any() else []
    while found and not loss(found) < loss([]):
        found.pop()
    for amendment in list(found):
        others = [each for each in found if each is not amendment]
        if _saving(search.errors, loss(others), loss(found)) < min(amendment.bits, 1.0 if program.tests else np.inf) and loss(others) < np.inf:
            found = others
    if not all(loss(found[:at]) < np.inf for at in range(len(found))):
        found = found[: next(at for at in range(len(found)) if loss(found[: at + 1]) == np.inf)]
    notes = list(source.notes)
    if program.included and wrong.any():
        notes.append("Rules in included files were left as they are.")
    if len(found) == most and loss(found):
        notes.append(f"Stopped at {counted(most, 'edit')}. More might fix more rows.")
    if looks_like_quantity(answers) and wrong.mean() > 0.9 and not found:
        notes.append(f"Only an exact {goal.name} counts as right. To fit amounts that vary, use learn.")
    return Refinement(trials, goal.name, found, notes)


def _saving(errors: Errors, before: float, after: float) -> float:
    return errors.bits(min(before, errors.rows)) - errors.bits(after)
