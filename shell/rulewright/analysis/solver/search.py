"""Answers questions about all cases: from samples if it can, and otherwise by proof."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np

from rulewright.analysis.solver.domains import Space
from rulewright.analysis.solver.prover import Prover
from rulewright.analysis.solver.samples import Batch
from rulewright.knowledge import types as t
from rulewright.knowledge.cases import Graded
from rulewright.knowledge.program import Attribute, Program
from rulewright.performer.primitives import Term

_K = TypeVar("_K", bound=Hashable)

Question = Callable[..., Term]
"""Takes a world for each program, and says where the case that is sought has been found."""

OUT_OF_REACH = "it depends on facts, productions or host functions"
TOO_HARD = "its arithmetic or its text conditions are beyond the solver"
_DIGITS = (2, 3, 4, 6)


@dataclass(frozen=True)
class Witness:
    """A case that the performer has run."""

    batch: Batch
    row: int

    def read(self, term: Question) -> Any:
        with np.errstate(all="ignore"):
            found = term(*self.batch.worlds)
        return found.item(self.row) if isinstance(found, np.ndarray) else found

    def value(self, attribute: Attribute, version: int = 0) -> Any:
        """As a result shows it."""
        world = self.batch.worlds[version]
        value = world.values[attribute.index]
        if not self.read(lambda *_: value.known):
            return None
        if not value.members:
            return attribute.type.show(self.read(lambda *_: world.shown(attribute)))
        truths = (self.read(lambda *_, member=member: member.true) for member in value.members)
        return attribute.type.show(frozenset(code for code, true in enumerate(truths) if true))

    def case(self, *subjects: Sequence[int]) -> dict[str, Any]:
        """The answers that bear on these attributes, with a list of them for each program."""
        space, places = self.batch.space, set[int]()
        for world, own, indexes in zip(self.batch.worlds, space.places, subjects, strict=True):
            program = world.program
            # A blank can be refused where an answer is not, so what could refuse the case is given too.
            guarded = [index for index, term in world.out_of_range.items() if term is not False]
            read = program.upstream([*indexes, *guarded, *program.required]).intersection(own)
            applies = (index for index in read if program.attributes[index].when is None)
            asked = (i for i in read if self.read(lambda *_, i=i, world=world: world.values[i].known))
            places.update(own[index] for index in (*applies, *asked))
        case = {}
        for at in sorted(places):
            column = self.batch.columns[at]
            held, certainty = column.cell(self.row)
            if held is not None:
                shown = column.type.show(held)
                case[space.domains[at].name] = shown if certainty == 1 else Graded(shown, certainty)
        return case


@dataclass(frozen=True)
class Answer:
    witness: Witness | None = None
    doubt: str = ""
    """Why there is neither a case nor a proof."""

    @property
    def is_impossible(self) -> bool:
        return self.witness is None and not self.doubt


class Solver:
    def __init__(self, *programs: Program) -> None:
        self.space = Space(programs)
        self._random = np.random.default_rng(0)
        self._stages: dict[bool, tuple[Prover, list[Batch]]] = {}

    def find(self, questions: Mapping[_K, Question], partial: bool = True) -> dict[_K, Answer]:
        """A case with every input answered is preferred. Without `partial`, no other is looked for."""
        with np.errstate(all="ignore"):
            answers = self._find(questions, False)
            if partial:
                again = {key: questions[key] for key, answer in answers.items() if answer.witness is None}
                for key, answer in self._find(again, True).items():
                    answers[key] = answer
        return answers

    def seen(self, question: Question) -> int:
        """A bit for each case that has been run so far, set where the question holds."""
        batches = [batch for _, own in self._stages.values() for batch in own]
        with np.errstate(all="ignore"):
            truths = np.concatenate([np.broadcast_to(question(*batch.worlds), batch.rows) for batch in batches])
        return int.from_bytes(np.packbits(truths).tobytes())

    def _find(self, questions: Mapping[_K, Question], partial: bool) -> dict[_K, Answer]:
        if not questions:
            return {}
        if partial not in self._stages:
            self._stages[partial] = Prover(self.space, partial), [Batch.at_random(self.space, partial, self._random)]
        prover, batches = self._stages[partial]
        answers = dict.fromkeys(questions, Answer())
        unsettled = {}
        for key, question in questions.items():
            term = question(*prover.worlds)
            witness = None if term is False or getattr(term, "is_open", False) else _first(question, batches)
            if witness:
                answers[key] = Answer(witness)
            elif term is not False:
                unsettled[key] = term
        cases: list[Sequence[Graded]] = []
        starts = {}
        for (key, term), found in zip(unsettled.items(), prover.decide(list(unsettled.values())), strict=True):
            if found is not False:
                is_open = getattr(term, "is_open", False)
                answers[key] = Answer(doubt=OUT_OF_REACH if is_open else TOO_HARD)
                if isinstance(found, list) and not is_open:
                    starts[key] = len(cases)
                    cases += dict.fromkeys(self._spellings(found))
        if starts:
            batches.append(Batch.around(self.space, cases or [()], partial, self._random))
            for key, start in starts.items():
                if witness := _first(questions[key], batches[-1:], start):
                    answers[key] = Answer(witness)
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
        truths = np.broadcast_to(question(*batch.worlds), batch.rows)[start:]
        if truths[row := int(truths.argmax())]:
            return Witness(batch, start + row)
    return None
