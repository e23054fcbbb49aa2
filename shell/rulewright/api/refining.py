"""`refine`: the smallest edits to a person's rules that fix the most rows of a table."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np

from rulewright.api.knowledge_base import KnowledgeBase, load
from rulewright.api.revised import Revised
from rulewright.authoring.correcting.amending import Amendment, amended
from rulewright.authoring.correcting.refinement import Progress, Search
from rulewright.authoring.editing import difference
from rulewright.authoring.effects import Effect, Rows, Trials
from rulewright.critic.evaluation import right_answers
from rulewright.critic.examples import looks_like_quantity, scored_rows
from rulewright.critic.formulas import Loader
from rulewright.critic.running import require_facts
from rulewright.critic.weights import read_costs
from rulewright.errors import KnowledgeError, LearnerError, Problem, Source, TableError, counted
from rulewright.files import StrPath
from rulewright.knowledge.loader import load_program, read_source
from rulewright.learners.refine.agenda import Heuristics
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
        return {"summary": self.summary, "operator": self.operator, "line": self.line, "diff": self.diff} | asdict(
            self.effect
        )


class Refinement:
    """The edits that are proposed, and what they do together. Nothing is written until its knowledge is saved."""

    def __init__(
        self,
        original: KnowledgeBase,
        trials: Trials,
        goal: str,
        made: Sequence[Amendment],
        notes: Sequence[str],
        steps: int | None = None,
    ) -> None:
        self.steps = steps
        """With heuristics, how many times an operator was tried at a place in the file."""
        self._original, self._trials, self.goal, self.notes = original, trials, goal, tuple(notes)
        texts = [amended(original.text, made[:at]) for at in range(len(made) + 1)]

        def edit(amendment: Amendment, before: str, after: str) -> Edit:
            line = original.text.count("\n", 0, min(amendment.patches).start) + 1
            diff = difference(original.text, amended(original.text, [amendment]), context=2)
            return Edit(amendment.words, amendment.operator.value, line, diff, trials.effect(before, after), amendment)

        self.edits = tuple(map(edit, made, texts, texts[1:]))
        before, after, rows = trials.run(texts[0]), trials.run(texts[-1]), trials.rows
        assert rows is not None and rows.answers is not None
        self.knowledge: KnowledgeBase = Revised(after.program, original)
        """The knowledge base with these edits made."""
        name = original.program.source.name
        self.diff = difference(texts[0], texts[-1], name, name, context=2)
        self.effect = trials.effect(texts[0], texts[-1])
        self.rows = int(rows.answers.known.sum())
        self.wrong_before, self.wrong_after = (int(rows.wrong(run.answers).sum()) for run in (before, after))

    def __repr__(self) -> str:
        return f"<Refinement: {counted(len(self.edits), 'edit')}, {self.wrong_before} wrong, then {self.wrong_after}>"

    def only(self, edits: Iterable[Edit]) -> Refinement:
        """The same with only these of its edits, and with every count taken again."""
        chosen = [edit.amendment for edit in edits]
        made = [edit.amendment for edit in self.edits if edit.amendment in chosen]
        try:
            return Refinement(self._original, self._trials, self.goal, made, self.notes, self.steps)
        except (KnowledgeError, TableError) as error:
            hint = f"without it, {error.problems[0].message}"
            raise LearnerError(Problem("one of these edits needs one that is left out", hint=hint)) from None

    def to_dict(self) -> dict[str, Any]:
        counts: dict[str, Any] = {
            "goal": self.goal,
            "rows": self.rows,
            "wrong_before": self.wrong_before,
            "wrong_after": self.wrong_after,
        } | ({} if self.steps is None else {"steps": self.steps})
        tests = {"broken_tests": self.effect.broken_tests, "mended_tests": self.effect.mended_tests}
        counts["other_goals"] = list(map(asdict, self.effect.other_goals))
        return (
            counts | tests | {"edits": [edit.to_dict() for edit in self.edits], "diff": self.diff, "notes": self.notes}
        )


def refine(
    knowledge: KnowledgeBase,
    table: Any,
    target: str | None = None,
    *,
    most: int = MOST_EDITS,
    weight: str | None = None,
    costs: Mapping[Any, float] | None = None,
    heuristics: KnowledgeBase | StrPath | None = None,
    progress: Progress | None = None,
    **reading: Any,
) -> Refinement:
    """Propose at most so many edits, given a table with a column of right answers, as `evaluate` takes it.

    `heuristics` is a knowledge base, such as eurisko writes, that says which operators to try first.
    `progress` is called often with the number of steps taken. An exception from it ends the search.
    """
    if not isinstance(most, int) or most < 1:
        raise LearnerError("most must be a whole number, and at least 1")
    guide = heuristics if heuristics is None or isinstance(heuristics, KnowledgeBase) else load(heuristics)
    agenda = Heuristics(guide.program) if guide else None
    program = knowledge.program
    source = as_table(table, Reading.of(reading, "target", "most", "weight", "costs", "heuristics"))
    source = replace(source, notes=list(source.notes))
    goal, heading, answers = right_answers(program, source, target)
    require_facts(program, goal)
    kept, weights = scored_rows(source, heading, answers, weight)
    by_class = read_costs(costs, goal.name, answers.take(kept), False)
    stakes = np.ones(len(kept)) * (1.0 if weights is None else weights) * (1.0 if by_class is None else by_class)
    rows = Rows(program, goal, source, answers)
    trials = Trials(program, loader(knowledge), rows)
    wrong = rows.wrong(trials.run(knowledge.text).answers)[kept]
    search = Search(trials, goal, kept, stakes, most, agenda) if stakes @ wrong else None
    found = search.best(progress) if search else ()
    notes = list(source.notes)
    if program.included and wrong.any():
        notes.append("Rules in included files were left as they are.")
    if found:
        notes += rows.blind_spots(program)
    if len(found) == most:
        notes.append(f"Stopped at {counted(most, 'edit')}. More might fix more rows.")
    if looks_like_quantity(answers) and wrong.mean() > 0.9 and not found:
        notes.append(f"Only an exact {goal.name} counts as right. To fit amounts that vary, use learn.")
    return Refinement(knowledge, trials, goal.name, found, notes, search.tried if search and agenda else None)


def loader(knowledge: KnowledgeBase) -> Loader:
    """Loads other versions of it, beside the same files and with the same functions."""
    unsaved = dict(knowledge.unsaved) if isinstance(knowledge, Revised) else {}

    def read(path: Path) -> Source:
        return unsaved[path.resolve()][1] if path.resolve() in unsaved else read_source(path)[0]

    return lambda source: load_program(source, knowledge.path, knowledge._functions, read if unsaved else None)
