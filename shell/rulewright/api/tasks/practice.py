"""Practice at refining. The learner is given exercises made from a table, and writes heuristics for `refine`.

They are scored by refining other exercises twice: with them, and with heuristics that value every operator alike.
"""

from __future__ import annotations

import random
from collections.abc import Iterator, Mapping, Sequence
from copy import copy
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from statistics import fmean

import numpy as np
from pydantic import Field

from rulewright.api.knowledge_base import load, loads
from rulewright.api.refining import MOST_EDITS, loader
from rulewright.api.tasks.lesson import Fit, Request
from rulewright.api.tasks.tables import TableLesson, TableOptions
from rulewright.authoring.correcting.amending import amended
from rulewright.authoring.correcting.refinement import Search
from rulewright.authoring.effects import Rows, Trials
from rulewright.authoring.learning.learned import statements
from rulewright.authoring.learning.origins import Declaration
from rulewright.critic.evaluation import right_answers
from rulewright.critic.examples import Aim, Examples, read_examples
from rulewright.critic.running import require_facts
from rulewright.errors import LearnerError, Place, Problem, Source, counted
from rulewright.knowledge.program import Program
from rulewright.language import syntax as s
from rulewright.language.decision_tables import without_tables
from rulewright.language.parser import parse
from rulewright.language.printer import render_file
from rulewright.learners.coding import require_classes
from rulewright.learners.eurisko.exercises import Exercise, with_mistake
from rulewright.learners.id3.learner import ID3, ID3Options
from rulewright.learners.protocol import Theory
from rulewright.learners.refine.agenda import OPERATOR, SIGNS, WORTH, Heuristics
from rulewright.learners.refine.bench import Sample
from rulewright.learners.refine.families import Family

_MOST_ROWS, _MOST_RULES, _ATTEMPTS = 600, 20, 10
_MOST_COLUMNS, _MOST_VALUES, _MOST_CLASSES = 24, 50, 8
_MOST_OWN_RULES = 300
NOVICE = f"goal {WORTH}: integer default 500"


class PracticeOptions(TableOptions):
    rules: str | Path | None = Field(None, description="Your own rules, to practise on. By default some are induced.")
    problems: int = Field(40, ge=1, description="How many to practise on.")
    trials: int = Field(10, ge=1, description="How many other problems the heuristics are scored on.")


class Practice(TableLesson):
    source_help = "a table of past decisions, to practise refining on"
    target_help = "The column of right answers."
    options_model = PracticeOptions
    has_examples = False
    unit = "problem"
    measure, guess, less_is_better = "steps", "Before practice", True

    def __init__(self, request: Request) -> None:
        super().__init__(request)
        options = request.options
        if request.goal:
            raise LearnerError(f"the goal of heuristics is always called {WORTH}")
        self.goal, self.data, self.size, self.folds = WORTH, self.table.name, options.problems, 0
        self.notes = self.table.notes
        self._own = loads("") if options.rules is None else load(options.rules)
        if options.rules is not None:
            self._goal = right_answers(self._own.program, self.table, request.target)[0].name
            require_facts(self._own.program, self._own.program.attribute(self._goal))
            if (count := len(self._own.program.rules)) > _MOST_OWN_RULES:
                message = f"practice takes up to {_MOST_OWN_RULES} rules, and this has {count:,}"
                hint = "leave --rules out, or use refine with no heuristics"
                raise LearnerError(Problem(message, Place(self._own.program.source.name), hint))
        elif request.target is None:
            raise LearnerError(Problem("there is no target to practise on", hint="name its column with --target"))
        else:
            examples = read_examples(self.table, Aim(request.target, options.ignore))
            require_classes(examples, "practice without --rules")
            self.examples, self._goal = _narrowed(examples), examples.target.name
        self._rows: Rows | None = None

    def _policy(self, chance: random.Random) -> Program:
        """The user's rules, or a short list induced from a random part of the rows and columns."""
        if self.request.options.rules is not None:
            kept = (node for node in parse(self._own.program.source) if not isinstance(node, s.Test | s.Origin))
            return self._loaded(render_file(without_tables(list(kept))))
        examples = self.examples
        features = chance.sample(examples.features, (2 * len(examples.features) + 2) // 3)
        part = replace(examples, features=tuple(features)).take(self._some_rows(len(examples), chance))
        fewest = max(2, len(part) // 60)
        options = ID3Options(criterion="gain_ratio", window=None, prune=False, min_leaf=fewest, blanks=False)
        theory = ID3(options).learn(part, 0)
        return self._loaded(render_file(statements(examples, replace(theory, rules=theory.rules[:_MOST_RULES]))))

    def _loaded(self, text: str) -> Program:
        return loader(self._own)(Source(self._own.program.source.name, text))

    @staticmethod
    def _some_rows(count: int, chance: random.Random) -> np.ndarray:
        return np.array(sorted(chance.sample(range(count), min(count, _MOST_ROWS))))

    def _exercises(self, count: int, purpose: str) -> Iterator[tuple[Exercise, Rows]]:
        """Each has one or two mistakes, and rows that the sound rules have answered."""
        chance = random.Random(f"{purpose} {self.request.seed}")
        for _ in range(count):
            for _ in range(_ATTEMPTS):
                program = self._policy(chance)
                rows = self._answered(program, chance)
                assert rows.answers is not None
                sample = Sample(rows.inputs, rows.answers, np.ones(len(rows.table)))
                sound = Exercise(program, self._goal, sample.take(np.flatnonzero(rows.answers.known)))
                if len(sound.sample) and (faulty := with_mistake(sound, self._loaded, chance)):
                    yield (chance.random() < 0.5 and with_mistake(faulty, self._loaded, chance)) or faulty, rows
                    break
            else:
                hint = "practice needs a few dozen rows at least, and rules that tell their answers apart"
                raise LearnerError(Problem(f"no mistake in the rules for {self._goal} shows in this table", hint=hint))

    def _answered(self, program: Program, chance: random.Random) -> Rows:
        """The table is read once, since every policy has the same inputs."""
        self._rows = self._rows or Rows(program, program.attribute(self._goal), replace(self.table, notes=[]), None)
        rows, some = copy(self._rows), self._some_rows(len(self.table), chance)
        rows.table = replace(rows.table, frame=rows.table.frame[some])
        rows.inputs = {index: column.take(some) for index, column in rows.inputs.items()}
        rows.answers = rows.run(program)
        return rows

    def given(self) -> list[Exercise]:  # type: ignore[override]
        return [exercise for exercise, _ in self._exercises(self.size, "practice")]

    def declarations(self, given: object, theory: Theory) -> Sequence[Declaration]:
        operators = s.ChoiceType(tuple(s.Choice(s.Name(family.value)) for family in Family))
        signs = (s.Input(s.Name(name), s.PlainType(s.Name("number")), help=words) for name, words in SIGNS.items())
        return [s.Input(s.Name(OPERATOR), operators), *signs]

    def recorded(self) -> Mapping[str, object]:
        rules = self.request.options.rules
        return {**super().recorded(), "rules": rules and Path(rules).name, "problems": None, "trials": None}

    @cached_property
    def _unseen(self) -> list[tuple[Exercise, Rows]]:
        return list(self._exercises(self.request.options.trials, "test"))

    def score(self, program: Program, fit: Fit) -> dict[str, float]:
        scores: dict[str, float] = {"unseen": len(self._unseen)}
        for prefix, heuristics in (("", program), ("baseline_", loads(NOVICE).program)):
            steps, mended = zip(*(self._refined(*each, Heuristics(heuristics)) for each in self._unseen), strict=True)
            scores |= {f"{prefix}steps": fmean(steps), f"{prefix}mended": sum(mended)}
        return scores

    def _refined(self, exercise: Exercise, rows: Rows, heuristics: Heuristics) -> tuple[int, bool]:
        assert rows.answers is not None
        trials, kept = Trials(exercise.program, loader(self._own), rows), np.flatnonzero(rows.answers.known)
        search = Search(
            trials, exercise.program.attribute(self._goal), kept, np.ones(len(kept)), MOST_EDITS, heuristics
        )
        answers = trials.run(amended(trials.text, search.best())).answers
        return search.tried, not rows.wrong(answers).any()

    def summary(self, scores: Mapping[str, float]) -> Iterator[str]:
        problems = counted(int(scores["unseen"]), "unseen problem")
        yield f"On {problems}, refine takes {scores['steps']:.1f} steps each, and mends {scores['mended']:g}."
        yield f"{self.guess}: {scores['baseline_steps']:.1f} steps, and {scores['baseline_mended']:g} mended."
        if scores["steps"] >= scores["baseline_steps"]:
            yield "The heuristics do not shorten the search."


LESSON = Practice


def _narrowed(examples: Examples) -> Examples:
    """Each problem's rules are written, loaded and mended many times. A few columns and classes make as good a one."""
    _, answers, sizes = np.unique(examples.target.column.held, return_inverse=True, return_counts=True)
    rows = np.flatnonzero(np.isin(answers, np.argsort(-sizes, kind="stable")[:_MOST_CLASSES]))
    short = [each for each in examples.features if len(getattr(each.column.type, "values", ())) <= _MOST_VALUES]
    return replace(examples, features=tuple(short[:: len(short) // (_MOST_COLUMNS + 1) + 1])).take(rows)
