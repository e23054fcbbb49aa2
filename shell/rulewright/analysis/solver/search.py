"""Answers questions about all cases: from samples if it can, and otherwise by proof."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TypeVar

import numpy as np

from rulewright.analysis.solver.aims import ROWS_EACH, Aim, Aimer, seldom_met
from rulewright.analysis.solver.domains import Space
from rulewright.analysis.solver.formulas import is_open
from rulewright.analysis.solver.prover import Prover
from rulewright.analysis.solver.samples import Batch, aimed_capacity, capacity
from rulewright.analysis.solver.witnesses import Question, Witness, truths
from rulewright.knowledge import types as t
from rulewright.knowledge.cases import Graded
from rulewright.knowledge.program import Attribute, Program
from rulewright.performer.primitives import Term
from rulewright.tables.columns import Array

_K = TypeVar("_K", bound=Hashable)

OUT_OF_REACH = "it depends on facts, productions or host functions"
TOO_HARD = "its arithmetic, its text conditions or its size are beyond the solver"
ONLY_WITH_BLANKS = "it is settled where every input is answered, but the cases with blanks are too many"
_DIGITS = (2, 3, 4, 6)
_WORTH_A_BATCH = 50
"""Running a batch costs about as much as putting so many questions to z3, whatever the size of the file."""


@dataclass(frozen=True)
class Answer:
    is_possible: bool = False
    witness: Witness | None = None
    doubt: str = ""
    """Why it is neither seen to be possible, nor proved not to be."""

    @property
    def is_impossible(self) -> bool:
        return not (self.is_possible or self.doubt)


class Solver:
    def __init__(self, *programs: Program, apart: Attribute | None = None) -> None:
        self.space = Space(programs, apart)
        self._random = np.random.default_rng(0)
        self._complete, self._partial = (_Stage(self.space, partial, self._random) for partial in (False, True))

    def find(
        self,
        questions: Mapping[_K, Question],
        partial: bool = True,
        cases: bool = True,
        aim: Callable[[_K], Aim] | None = None,
    ) -> dict[_K, Answer]:
        """A case with every input answered is preferred. Without `partial`, no other is looked for.

        Without `cases`, what is possible may come with no witness, which saves much time and memory.
        """
        answers = self._complete.find(questions, cases, aim)
        again = {key: questions[key] for key, answer in answers.items() if partial and not answer.is_possible}
        for key, answer in self._partial.find(again, cases).items():
            is_half_proved = answers[key].is_impossible and answer.doubt == TOO_HARD
            answers[key] = Answer(doubt=ONLY_WITH_BLANKS) if is_half_proved else answer
        return answers

    def seen(self, question: Question) -> Array:
        """A bit for each case at hand, set where the question holds. Any `find` may add cases."""
        batches = self._complete.batches + self._partial.kept
        return np.packbits(np.concatenate([truths(question, batch) for batch in batches]))


class _Stage:
    """The search among cases with every input answered or, if `partial`, among those with blanks too."""

    def __init__(self, space: Space, partial: bool, random: np.random.Generator) -> None:
        self.space, self._partial, self._random = space, partial, random
        self.kept: list[Batch] = []

    @cached_property
    def _prover(self) -> Prover:
        return Prover(self.space, self._partial)

    @cached_property
    def _aimer(self) -> Aimer:
        return Aimer(self.space, self._random)

    @property
    def batches(self) -> list[Batch]:
        if not self.kept:
            self.kept.append(drawn := Batch.at_random(self.space, self._partial, self._random))
            if not self._partial and (aims := seldom_met(drawn)[: capacity(self.space) // ROWS_EACH]):
                self.kept.append(self._aimer.batch(aims, ROWS_EACH))
        return self.kept

    def _keep(self, batch: Batch) -> Batch:
        """For later questions, while there is room."""
        if sum(each.rows for each in self.kept) < aimed_capacity(self.space):
            self.kept.append(batch)
        return batch

    def find(
        self, questions: Mapping[_K, Question], with_cases: bool, aim: Callable[[_K], Aim] | None = None
    ) -> dict[_K, Answer]:
        answers = dict.fromkeys(questions, Answer())
        unsettled: dict[_K, Term] = {}
        for key, question in questions.items():
            if (term := question(*self._prover.worlds)) is False:
                continue
            if not is_open(term) and (witness := _first(question, self.batches)):
                answers[key] = Answer(True, witness)
            else:
                unsettled[key] = term
        if aim:
            closed = {key: questions[key] for key, term in unsettled.items() if not is_open(term)}
            for key, witness in self._by_aiming(closed, aim):
                answers[key] = Answer(True, witness if with_cases else None)
                del unsettled[key]
        return answers | self._by_proof(questions, unsettled, with_cases) if unsettled else answers

    def _by_aiming(self, questions: dict[_K, Question], aim: Callable[[_K], Aim]) -> Iterator[tuple[_K, Witness]]:
        """Round after round, for as long as that is quicker than proof."""
        waiting, most = list(questions), aimed_capacity(self.space)
        while len(waiting) >= _WORTH_A_BATCH:
            keys, waiting, missed = waiting[:most], waiting[most:], []
            each = min(most // len(keys), 4 * ROWS_EACH)
            batch = self._keep(self._aimer.batch([aim(key) for key in keys], each))
            for key in keys:
                if witness := _first(questions[key], [batch]):
                    yield key, witness
                else:
                    missed.append(key)
            if len(keys) - len(missed) >= _WORTH_A_BATCH:
                waiting += missed

    def _by_proof(self, questions: Mapping[_K, Question], terms: dict[_K, Term], with_cases: bool) -> dict[_K, Answer]:
        """A case that z3 offers counts only once the performer has run it."""
        answers: dict[_K, Answer] = {}
        offered: list[tuple[_K, list[Graded]]] = []
        for (key, term), found in zip(terms.items(), self._prover.decide([*terms.values()], with_cases), strict=True):
            if found is not False and is_open(term):
                answers[key] = Answer(doubt=OUT_OF_REACH)
            elif isinstance(found, bool):
                answers[key] = Answer(found)
            else:
                answers[key] = Answer(doubt=TOO_HARD)
                offered += [] if found is None else [(key, found)]
        step = max(_WORTH_A_BATCH, aimed_capacity(self.space) // 16)
        for first in range(0, len(offered), step):
            cases: list[Sequence[Graded]] = []
            starts = {}
            for key, case in offered[first : first + step]:
                starts[key] = len(cases)
                cases += dict.fromkeys(self._spellings(case))
            batch = self._keep(Batch.around(self.space, cases, self._partial, self._random))
            for key, start in starts.items():
                if witness := _first(questions[key], [batch], start):
                    answers[key] = Answer(True, witness)
        return answers

    def _spellings(self, case: list[Graded]) -> Iterator[tuple[Graded, ...]]:
        """The case with rounder numbers, which may do just as well, and lastly as it is."""
        for digits in _DIGITS:
            yield tuple(
                Graded(short, answer.certainty)
                if type(domain.type) is t.Number
                and answer.value is not None
                and domain.admits(short := float(f"{answer.value:.{digits}g}"))
                else answer
                for domain, answer in zip(self.space.domains, case, strict=True)
            )
        yield tuple(case)


def _first(question: Question, batches: Sequence[Batch], start: int = 0) -> Witness | None:
    for batch in batches:
        found = truths(question, batch)[start:]
        if found[row := int(found.argmax())]:
            return Witness(batch, start + row)
    return None
