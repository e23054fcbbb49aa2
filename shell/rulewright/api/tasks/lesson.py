"""What a task must say, and the course that a learning then takes."""

from __future__ import annotations

import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar

from rulewright.api.knowledge_base import KnowledgeBase, loads
from rulewright.api.revised import Revised
from rulewright.api.tasks.reports import Abridged, LearningReport, Progress, Standing, stepper
from rulewright.authoring.editing import difference
from rulewright.authoring.effects import Changes, broken_tests
from rulewright.authoring.learning.learned import origin
from rulewright.authoring.learning.origins import Declaration
from rulewright.authoring.learning.ownership import Ownership
from rulewright.authoring.learning.rewriting import Rewriting
from rulewright.critic.size import count_conditions
from rulewright.errors import LearnerError, Source
from rulewright.knowledge.loader import load_program
from rulewright.knowledge.program import Program
from rulewright.language import syntax as s
from rulewright.language.formatter import formatted_like
from rulewright.language.spelling import is_bare
from rulewright.learners.protocol import Learner, Options, Task, Theory, validated
from rulewright.tables.reading import Reading

Fit = Callable[[Any], Program]
"""Has the learner learn from what it is given, writes that into the file, and loads the text."""


@dataclass(frozen=True)
class Request:
    """What the user asked for, apart from the learner."""

    task: Task
    source: Any
    """From a face, text: a path or a name. From Python, also an object."""
    target: str | None
    goal: str | None
    """A name for what is learned."""
    options: Any
    """The task's own: an instance of its `options_model`."""
    reading: Reading
    seed: int
    folds: int
    original: KnowledgeBase | None
    """What is being learned into."""
    keep: tuple[str, ...]


@dataclass(frozen=True)
class Pupil:
    name: str
    method: Learner
    settings: Options


class Lesson(ABC):
    """One source, read for one task. A subclass's `__init__` reads it, and sets `goal`, `data` and `size`."""

    source_help: ClassVar[str]
    """What the source is, as in "a table with a row for each case"."""
    target_help: ClassVar[str | None] = None
    """What a target means to this task. If None, it takes none."""
    options_model: ClassVar[type[Options]] = Options
    """The task's own options. Flags and a form are made from it."""
    reads_table: ClassVar[bool] = False
    """Whether the source is always one table, so that a face can show its columns."""
    has_examples: ClassVar[bool] = True
    """Whether the source is a file of examples, some of which can be held out."""
    unit: ClassVar[str] = "row"
    """What `size` counts."""
    measure: str
    """The score that learners are ranked by. `baseline_<measure>`, if there is one, is what no learning gets."""
    guess: str = "Without learning"
    """What that baseline is."""
    less_is_better: bool = False

    goal: str
    """The attribute or relation that is learned, which the `learned` statement names."""
    data: str
    """The source's name, for that statement."""
    size: int

    def __init__(self, request: Request) -> None:
        if request.target is not None and self.target_help is None:
            raise LearnerError(f"a learner from {self.source_help} takes no target")
        self.request, self.folds = request, request.folds
        """A task sets `folds` to how many it uses, which may be 0."""
        self.base = request.original or loads("", "the learned rules")
        self.notes: list[str] = []
        """What was assumed in reading the source."""

    # ---- What a task says

    @abstractmethod
    def given(self) -> Any:
        """What the learner's `learn` takes."""

    @abstractmethod
    def declarations(self, given: Any, theory: Theory) -> Sequence[Declaration]:
        """The inputs and relations that the source has, and the goal unless the theory declares it."""

    @abstractmethod
    def score(self, program: Program, fit: Fit) -> dict[str, float]:
        """Runs the written text with the performer. To score on held-out parts, call `fit` once for each fold."""

    @abstractmethod
    def summary(self, scores: Mapping[str, float]) -> Iterable[str]:
        """The scores in words, a line each."""

    def recorded(self) -> Mapping[str, object]:
        """What the `learned` statement must say, beside the learner's options, for the learning to be repeated."""
        own = self.request.options.model_dump(exclude_defaults=True)
        listed = {name: ", ".join(map(str, value)) for name, value in own.items() if isinstance(value, tuple | list)}
        return {"target": self.request.target, **own, **listed}

    def completed(self, theory: Theory) -> Theory:
        """The theory with whatever more this file needs, for it to mean what the learner meant."""
        return theory

    # ---- What a task may use

    @cached_property
    def file(self) -> Ownership:
        return Ownership(self.base.program, self.goal, self.request.keep)

    @cached_property
    def background(self) -> Program:
        """The file that is being learned into, without the rules that were learned for this goal before."""
        return self.load(self.file.unlearned().applied())

    def load(self, text: str) -> Program:
        """Another text for that file."""
        return self.reload(replace(self.base.program.source, text=text))

    def reload(self, source: Source) -> Program:
        return load_program(source, path=self.base.path, functions=self.base._functions)

    # ---- The course of a learning

    @classmethod
    def take_options(cls, options: dict[str, Any]) -> Any:
        own = {name: options.pop(name) for name in cls.options_model.model_fields if name in options}
        return validated(cls.options_model, "this task", own)

    def teach(
        self, pupil: Pupil, progress: Progress | None = None, offer: Callable[[Abridged], None] | None = None
    ) -> KnowledgeBase:
        step = stepper(progress, self.folds + 1)

        def fit(given: Any) -> tuple[Theory, Rewriting]:
            step()
            theory = self.completed(pupil.method.learn(given, self.request.seed))
            return theory, Rewriting(self.file, self.load).write(self.declarations(given, theory), theory)

        theory, rewriting = fit(self.given())
        scores = self.score(rewriting.program(), lambda part: fit(part)[1].program())
        program = self.load(self.signed(rewriting, pupil, s.Name(self.goal, not is_bare(self.goal)), scores))
        before, changes = self.base.program, None
        if self.request.original:
            diff = difference(before.source.text, program.source.text, before.source.name, "learned")
            changes = Changes(diff, None, broken_tests(before, program))
        notes = (*self.notes, *theory.notes, *rewriting.notes)
        return self.reported(program, pupil, scores, types={}, notes=notes, sketch=theory.sketch, changes=changes)

    def standing(self, pupil: Pupil, step: Callable[[], None]) -> Standing:
        """For a comparison. `step` is called once for each fold, or once if there are none."""
        started = time.perf_counter()
        report = self.teach(pupil, lambda done, _: step() if done or not self.folds else None).report
        assert report is not None
        seconds = (time.perf_counter() - started) / (self.folds + 1)
        return Standing(pupil.name, report.rules, report.conditions, seconds, report.scores)

    def signed(
        self, rewriting: Rewriting, pupil: Pupil, goal: s.Name, scores: Mapping[str, float], **more: object
    ) -> str:
        settings = {**pupil.settings.model_dump(), **self.recorded(), "seed": self.request.seed, **more}
        rounded = {name: float(f"{value:.4g}") for name, value in scores.items()}
        figures = {f"{self.unit}s": self.size, **rounded, "folds": self.folds or None}
        signature = origin(goal, pupil.name, Path(self.data).name, settings, figures)
        return formatted_like(self.base.program.source, rewriting.signed(signature))

    def reported(self, program: Program, pupil: Pupil, scores: dict[str, float], **more: Any) -> KnowledgeBase:
        original = self.request.original
        knowledge = Revised(program, original) if original else KnowledgeBase(program)
        named: dict[str, Any] = {each.name: scores[each.name] for each in fields(LearningReport) if each.name in scores}
        knowledge.report = LearningReport(
            pupil.name,
            self.goal,
            self.size,
            len(program.rules) + len(program.productions),
            count_conditions(program),
            self.folds,
            task=self.request.task,
            scores=scores,
            summary=tuple(self.summary(scores)),
            unit=self.unit,
            **named | more,
        )
        return knowledge
