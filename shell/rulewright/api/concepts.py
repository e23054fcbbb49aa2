"""Finds what an expert means by a word, by asking about the cases that best halve its version space."""

from __future__ import annotations

import math
from collections.abc import Mapping
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from rulewright.api.knowledge_base import KnowledgeBase
from rulewright.api.learning import take_request
from rulewright.api.tasks.labelled_table import LabelledTable
from rulewright.api.tasks.lesson import Pupil
from rulewright.critic.examples import Examples, Feature
from rulewright.errors import CaseError, LearnerError, Problem, SlipError, listing
from rulewright.knowledge import types as t
from rulewright.knowledge.program import Attribute, Kind
from rulewright.language.printer import render
from rulewright.learners.protocol import Task, Theory
from rulewright.learners.version_space.ladders import extent
from rulewright.learners.version_space.learner import CandidateElimination, VersionSpaceOptions, described, theory
from rulewright.learners.version_space.questions import Census, census, halving, shares
from rulewright.learners.version_space.space import VersionSpace
from rulewright.learners.writing import Writer
from rulewright.tables.columns import Array, Column

_MOST_STEPS = 200
"""A number is asked about at round values, of which there are at most so many."""

Case = tuple[Any, ...]
Told = tuple[tuple[Case, bool], ...]


class Query(NamedTuple):
    case: dict[str, Any]
    share: float
    """Of the descriptions that are left, those that cover it."""


class Enquiry:
    """Tell it one example of the concept. Then tell it the answer to each `next_question`, until there is none.

    The concept is a conjunction over the inputs of the knowledge base, or over those named in `inputs`.
    A number needs both ends of a range, declared or in `ranges`. With `sets`, a condition may allow several values.
    """

    def __init__(
        self,
        knowledge: KnowledgeBase,
        concept: str,
        inputs: list[str] | None = None,
        ranges: Mapping[str, tuple[Any, Any]] | None = None,
        sets: bool = False,
    ) -> None:
        self._original, self.concept, self._has_sets, program = knowledge, concept.strip(), sets, knowledge.program
        taken = program.names.get(self.concept)
        if not self.concept or (taken and (taken.kind is not Kind.GOAL or taken.type != t.BOOLEAN)):
            hint = "choose a new name, or a goal that is true or false"
            raise LearnerError(Problem(f'"{self.concept}" cannot name the concept', hint=hint))
        ends = {program.input(name): own for name, own in (ranges or {}).items()}
        wanted = program.inputs if inputs is None else [program.input(name) for name in inputs]
        found = {each: _values(each, ends.get(each)) for each in wanted}
        self._extents = {each: values for each, values in found.items() if values is not None}
        self.left_out = [each.name for each in wanted if found[each] is None]
        """Inputs that cannot be asked about: text, `many`, and numbers and dates with no range."""
        if not self._extents:
            hint = "declare inputs with choices, or numbers with a range such as 0..100"
            raise LearnerError(Problem("there is no input to ask about", hint=hint))
        self.inputs = list(self._extents)
        self._history = [_State(self, (), frozenset())]

    @property
    def _now(self) -> _State:
        return self._history[-1]

    # ---- Telling

    def tell(self, case: Mapping[str, Any], is_example: bool) -> None:
        """Any case will do, not only the one asked about. One that no conjunction could agree with is refused."""
        state = _State(self, (*self._now.told, (self._held(case), bool(is_example))), self._now.passed)
        if state.space is not None and len(state.space.intruders):
            negative, positives = state.space.conflict()
            examples = "; ".join(self._words(state.told[at][0]) for at in positives)
            message = f"whatever covers ({examples}) also covers ({self._words(state.told[negative][0])})"
            hint = "one of those answers is wrong, or the concept has alternatives, which aq can learn from a table"
            raise LearnerError(Problem(f"no conjunction would be left: {message}", hint=hint))
        self._history.append(state)

    def skip(self, case: Mapping[str, Any]) -> None:
        """For a case that cannot occur, or that the expert is unsure of. It is not asked again."""
        self._history.append(_State(self, self._now.told, self._now.passed | {self._held(case)}))

    def undo(self) -> None:
        del self._history[max(1, len(self._history) - 1) :]

    def _held(self, case: Mapping[str, Any]) -> Case:
        given = {self._original.program.input(name): value for name, value in case.items()}
        if lacking := [each.name for each in self.inputs if given.get(each) is None]:
            raise CaseError(f"the case has no value for {listing(lacking)}")
        try:
            return tuple(each.type.read(given[each], each.name) for each in self.inputs)
        except SlipError as slip:
            raise CaseError(slip.at()) from None

    def _shown(self, case: Case) -> dict[str, Any]:
        return {each.name: each.type.show(held) for each, held in zip(self.inputs, case, strict=True)}

    def _words(self, case: Case) -> str:
        return ", ".join(f"{name} = {t.spell(value)}" for name, value in self._shown(case).items())

    # ---- What is known

    @property
    def examples(self) -> list[tuple[dict[str, Any], bool]]:
        return [(self._shown(case), answer) for case, answer in self._now.told]

    def next_question(self) -> Query | None:
        """None once no case is left that the descriptions differ on."""
        found = self._started().question
        return found and Query(self._shown(found[0]), found[1])

    @property
    def size(self) -> float:
        """How many descriptions fit. An `int` is exact, and a `float` is estimated from a sample."""
        return self._started().census.size

    @property
    def specific(self) -> str:
        """S, in the rule language."""
        state = self._started()
        assert state.space is not None
        return render(described(state.space, state.space.specific, Writer(state.examples)))

    @property
    def general(self) -> list[str] | None:
        """G, unless it is too large to list."""
        state = self._started()
        assert state.space is not None
        writer, members = Writer(state.examples), state.space.general
        return None if members is None else sorted(render(described(state.space, each, writer)) for each in members)

    @property
    def knowledge(self) -> KnowledgeBase:
        """The knowledge base with rules for the concept, which leave it unknown where it is undecided."""
        state = self._started()
        assert state.space is not None
        rows = [case | {self.concept: answer} for case, answer in self.examples]
        options = {"unknown": [each.name for each in self._original.program.inputs if each not in self._extents]}
        lesson = LabelledTable(take_request(Task.LABELLED_TABLE, rows, self.concept, options, 0, 0, self._original))
        lesson.data, lesson.notes = "answers to questions", []
        settings = VersionSpaceOptions(concept=None, values="sets" if self._has_sets else "one")
        return lesson.teach(Pupil("version-space", _Settled(settings, state.space), settings))

    def _started(self) -> _State:
        if self._now.space is None:
            raise LearnerError(f"tell one example of {self.concept} first")
        return self._now


class _Settled(CandidateElimination):
    """Writes the space that the questions left. It knows each whole range, which the answers do not show."""

    def __init__(self, options: VersionSpaceOptions, space: VersionSpace) -> None:
        super().__init__(options)
        self._space = space

    def learn(self, examples: Examples, seed: int) -> Theory:
        return theory(examples, {True: self._space}, False)


class _State:
    def __init__(self, enquiry: Enquiry, told: Told, passed: frozenset[Case]) -> None:
        self.told, self.passed = told, passed
        known, answers = np.ones(len(told), bool), np.array([answer for _, answer in told], bool)
        features = tuple(
            Feature(each.name, Column(each.type, np.array([case[at] for case, _ in told], values.dtype), known))
            for at, (each, values) in enumerate(enquiry._extents.items())
        )
        self.examples = Examples(features, Feature(enquiry.concept, Column(t.BOOLEAN, answers, known)))
        extents = [np.union1d(own, f.column.held) for own, f in zip(enquiry._extents.values(), features, strict=True)]
        self.space = VersionSpace(features, answers, enquiry._has_sets, extents) if answers.any() else None

    @cached_property
    def census(self) -> Census:
        assert self.space is not None
        return census(self.space)

    @cached_property
    def question(self) -> tuple[Case, float] | None:
        assert self.space is not None
        start = next(case for case, answer in self.told if answer)
        case = halving(self.space, self.census.members, list(start), set(self.passed))
        if case is None:
            return None
        columns = [
            Column(f.column.type, np.array([held]), np.ones(1, bool))
            for f, held in zip(self.space.features, case, strict=True)
        ]
        return case, float(shares(self.census.members, self.space.rungs(columns, 1))[0])


def _values(attribute: Attribute, ends: tuple[Any, Any] | None) -> Array | None:
    """Those that may be asked about."""
    type_ = attribute.type
    if isinstance(type_, t.Choice | t.Boolean):
        return extent(type_, np.empty(0))
    if not isinstance(type_, t.Numeric | t.Date):
        return None
    try:
        low, high = (
            sorted(type_.read(end, attribute.name) for end in ends)
            if ends
            else (getattr(type_, "low", None), getattr(type_, "high", None))
        )
    except SlipError as slip:
        raise CaseError(slip.at()) from None
    if low is None or high is None:
        return None
    is_whole, places = not isinstance(type_, t.Number), -math.ceil(math.log10((high - low or 1) / _MOST_STEPS))
    step = 10.0 ** -(min(places, 0) if is_whole else places)
    inner = (np.arange(math.ceil(low / step), math.floor(high / step) + 1) * step).round(places if places > 0 else 0)
    values = np.union1d(inner[(low < inner) & (inner < high)], [low, high]).astype(int if is_whole else float)
    return values[:-1] if getattr(type_, "open_top", False) and not ends else values
