"""The cases that show a finding, cut down to the answers that matter."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from rulewright.analysis.solver.samples import Batch, capacity
from rulewright.knowledge.cases import Graded
from rulewright.knowledge.program import Attribute
from rulewright.performer.forward import plain
from rulewright.performer.primitives import Primitives, Term
from rulewright.performer.strategies import credited
from rulewright.performer.terms import Truth, Value
from rulewright.tables.columns import Array

Question = Callable[..., Term]
"""Takes a world for each program, and says where the case that is sought has been found."""

_MOST_ROUNDS = 6


def truths(question: Question, batch: Batch) -> Array:
    with np.errstate(all="ignore"):
        return np.broadcast_to(question(*batch.worlds), batch.rows)


@dataclass(frozen=True)
class Witness:
    """A case that the performer has run."""

    batch: Batch
    row: int

    def at(self, term: Term) -> Any:
        return term.item(self.row) if isinstance(term, np.ndarray) else term

    def read(self, question: Question) -> Any:
        with np.errstate(all="ignore"):
            return self.at(question(*self.batch.worlds))

    def value(self, attribute: Attribute, version: int = 0) -> Any:
        """As a result shows it."""
        value = self.batch.worlds[version].values[attribute.index]
        members = tuple(Truth(self.at(member.true), self.at(member.possible)) for member in value.members)
        own = Value(self.at(value.held), self.at(value.known), noise=self.at(value.noise), members=members)
        return plain(Primitives(), attribute.type, own)

    def grounds(self, attribute: Attribute, version: int = 0) -> tuple[float, tuple[str, ...]]:
        """The certainty of its value, and the rules that gave it."""
        world = self.batch.worlds[version]
        value, (lead, counts) = world.values[attribute.index], world.credit(attribute)
        clauses = credited(attribute, self.at(lead), tuple(map(self.at, counts)))
        certainty = self.at(value.certainty) if self.at(value.known) else 0.0
        return certainty, tuple(dict.fromkeys(clause.rule.name for clause in clauses))

    def case(self, *subjects: Sequence[int]) -> dict[str, Any]:
        """The answers that bear on these attributes, with a list of them for each program."""
        space, places = self.batch.space, set[int]()
        for world, own, indexes in zip(self.batch.worlds, space.places, subjects, strict=True):
            program = world.program
            # A blank can be refused where an answer is not, so what could refuse the case is given too.
            guarded = [index for index, term in world.out_of_range.items() if term is not False]
            read = program.upstream([*indexes, *guarded, *program.required]).intersection(own)
            places.update(own[index] for index in read if self.at(world.values[index].known))
        case = {}
        for at in sorted(places):
            column = self.batch.columns[at]
            held, certainty = column.cell(self.row)
            if held is not None:
                shown = column.type.show(held)
                case[space.domains[at].name] = shown if certainty == 1 else Graded(shown, certainty)
        return case


def shortened(found: Sequence[tuple[Witness, Question]]) -> list[Witness]:
    """Each with as many answers left blank as its question allows. Past what one batch holds, the rest stay whole."""
    witnesses = [witness for witness, _ in found]
    if not witnesses:
        return []
    space = witnesses[0].batch.space
    most = capacity(space) // (len(space.domains) + 1)
    cases = [[Graded(*column.cell(each.row)) for column in each.batch.columns] for each in witnesses[: most or 1]]
    blank: list[list[int]] = [[] for _ in cases]
    spare = [[at for at, answer in enumerate(case) if answer.value is not None] for case in cases]
    for _ in range(_MOST_ROUNDS):
        # Each spare input is tried alone, and then together with all those before it.
        trials, starts = list[tuple[int, list[int]]](), []
        for at, own in enumerate(spare):
            starts.append(len(trials))
            trials += ((at, [*blank[at], one]) for one in own)
            trials += ((at, blank[at] + own[: count + 1]) for count in range(len(own)))
        if not trials:
            break
        batch = Batch.blanked(space, cases, trials)
        for at, (own, start) in enumerate(zip(spare, starts, strict=True)):
            alone, together = truths(found[at][1], batch)[start : start + 2 * len(own)].reshape(2, -1)
            count = int(np.flatnonzero(together).max(initial=-1)) + 1
            if count:
                witnesses[at] = Witness(batch, start + len(own) + count - 1)
            blank[at] += own[:count]
            spare[at] = [one for one, may_go in zip(own[count + 1 :], alone[count + 1 :], strict=True) if may_go]
    return witnesses
