"""Answers questions about all cases: from samples if it can, and otherwise by proof."""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from rulewright.analysis.solver.domains import Space
from rulewright.analysis.solver.prover import Prover
from rulewright.analysis.solver.samples import Batch
from rulewright.analysis.solver.witnesses import Question, Witness, truths
from rulewright.knowledge import types as t
from rulewright.knowledge.cases import Graded
from rulewright.knowledge.program import Attribute, Program

_K = TypeVar("_K", bound=Hashable)

OUT_OF_REACH = "it depends on facts, productions or host functions"
TOO_HARD = "its arithmetic or its text conditions are beyond the solver"
ONLY_WITH_BLANKS = "it is settled where every input is answered, but the cases with blanks are too many"
_DIGITS = (2, 3, 4, 6)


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
        self._stages: dict[bool, tuple[Prover, list[Batch]]] = {}

    def find(self, questions: Mapping[_K, Question], partial: bool = True, cases: bool = True) -> dict[_K, Answer]:
        """A case with every input answered is preferred. Without `partial`, no other is looked for.

        Without `cases`, what pure logic shows to be possible may come with no witness, which saves much time.
        """
        answers = self._find(questions, False, cases)
        again = {key: questions[key] for key, answer in answers.items() if partial and not answer.is_possible}
        for key, answer in self._find(again, True, cases).items():
            is_half_proved = answers[key].is_impossible and answer.doubt == TOO_HARD
            answers[key] = Answer(doubt=ONLY_WITH_BLANKS) if is_half_proved else answer
        return answers

    def seen(self, question: Question) -> int:
        """A bit for each case that has been run so far, set where the question holds."""
        batches = [batch for _, own in self._stages.values() for batch in own]
        return int.from_bytes(np.packbits(np.concatenate([truths(question, batch) for batch in batches])).tobytes())

    def _find(self, questions: Mapping[_K, Question], partial: bool, with_cases: bool) -> dict[_K, Answer]:
        if not questions:
            return {}
        if partial not in self._stages:
            drawn = Batch.at_random(self.space, partial, self._random)
            self._stages[partial] = Prover(self.space, partial), [*filter(None, [drawn, drawn.aimed(self._random)])]
        prover, batches = self._stages[partial]
        answers = dict.fromkeys(questions, Answer())
        unsettled = {}
        for key, question in questions.items():
            term = question(*prover.worlds)
            witness = None if term is False or getattr(term, "is_open", False) else _first(question, batches)
            if witness:
                answers[key] = Answer(True, witness)
            elif term is not False:
                unsettled[key] = term
        cases: list[Sequence[Graded]] = []
        starts = {}
        for (key, term), found in zip(unsettled.items(), prover.decide([*unsettled.values()], with_cases), strict=True):
            if found is False:
                continue
            is_open = getattr(term, "is_open", False)
            answers[key] = (
                Answer(True) if found is True and not is_open else Answer(doubt=OUT_OF_REACH if is_open else TOO_HARD)
            )
            if isinstance(found, list) and not is_open:
                starts[key] = len(cases)
                cases += dict.fromkeys(self._spellings(found))
        if starts:
            batches.append(Batch.around(self.space, cases, partial, self._random))
            for key, start in starts.items():
                if witness := _first(questions[key], batches[-1:], start):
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
