"""What a check finds, and what it could not decide."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass
from enum import StrEnum
from functools import cache
from typing import Any, NamedTuple, TypeVar

from rulewright.analysis.solver import Aim, Answer, Question, Solver, Witness, shortened
from rulewright.analysis.solver.search import ONLY_WITH_BLANKS
from rulewright.errors import Place, Problem
from rulewright.knowledge import expressions as e
from rulewright.knowledge.program import Attribute, Clause, Program, Strategy

_IDLE = "it looks needless, which is proved where every input is answered, but not for all the cases with blanks"
_K = TypeVar("_K", bound=Hashable)


class Fault(StrEnum):
    CONTRADICTION = "contradiction"
    NEVER_WINS = "never_wins"
    SUBSUMED = "subsumed"
    CONFLICT = "conflict"
    GAP = "gap"
    OUT_OF_RANGE = "out_of_range"
    NEVER_CONCLUDED = "never_concluded"
    UNUSED = "unused"
    AMBIGUOUS = "ambiguous"


@dataclass(frozen=True)
class Finding:
    kind: Fault
    problem: Problem
    name: str
    """The rule or the declaration at fault."""
    attribute: str | None = None
    other: str | None = None
    """The rule that it gives way to, or the value that is never concluded."""
    case: dict[str, Any] | None = None
    """Inputs that show it when they are run."""


@dataclass(frozen=True)
class Unanalysed:
    name: str
    place: Place
    reason: str


@dataclass(frozen=True)
class Report:
    findings: tuple[Finding, ...]
    unanalysed: tuple[Unanalysed, ...]


class Seat(NamedTuple):
    """One rule's conclusion about one attribute. `place` counts the overrides first."""

    attribute: Attribute
    place: int
    clause: Clause

    @property
    def name(self) -> str:
        return self.clause.rule.name

    @property
    def where(self) -> Place:
        return self.clause.rule.place

    @property
    def aim(self) -> Aim:
        return Aim([self.clause.rule.condition])

    @property
    def is_ranked(self) -> bool:
        """Whether it wins by being the first that holds."""
        attribute = self.attribute
        return self.place < len(attribute.overrides) or (attribute.strategy is Strategy.FIRST and not attribute.is_many)

    @property
    def adds_up(self) -> bool:
        return not self.is_ranked and self.attribute.strategy not in (Strategy.FIRST, Strategy.MAX)

    @property
    def says(self) -> Hashable:
        value = self.clause.value
        return value.value if isinstance(value, e.Constant) else value.syntax


def seats(attribute: Attribute) -> list[Seat]:
    return [Seat(attribute, place, clause) for place, clause in enumerate(attribute.overrides + attribute.clauses)]


def declared_at(attribute: Attribute) -> Place:
    return attribute.source.place(attribute.name_span if hasattr(attribute.syntax, "name") else attribute.syntax.span)


class Inquiry:
    """One check in progress."""

    def __init__(self, program: Program) -> None:
        self.program, self.solver = program, Solver(program)
        self.seats = cache(seats)
        self.findings: list[Finding] = []
        self._unanalysed: dict[str, Unanalysed] = {}

    def ask(
        self, questions: Mapping[_K, Question], about: Callable[[_K], Seat | Attribute], shown: bool = False
    ) -> dict[_K, Answer]:
        """Whatever stays undecided is listed, under the rule or attribute that the question is about.

        What is to be `shown` needs a case, with every input answered. Otherwise any case will do, blanks and all.
        """

        def aim(key: _K) -> Aim:
            return subject.aim if isinstance(subject := about(key), Seat) else Aim(())

        answers = self.solver.find(questions, partial=not shown, cases=shown, aim=aim)
        for key, answer in answers.items():
            if answer.doubt and (subject := about(key)).name not in self._unanalysed:
                place = subject.where if isinstance(subject, Seat) else declared_at(subject)
                self.pass_over(subject.name, place, _IDLE if answer.doubt == ONLY_WITH_BLANKS else answer.doubt)
        return answers

    def show(self, questions: Mapping[_K, Question], about: Callable[[_K], Seat | Attribute]) -> dict[_K, Witness]:
        """A case for each question that holds somewhere with every input answered."""
        found = {key: answer.witness for key, answer in self.ask(questions, about, True).items() if answer.witness}
        return dict(zip(found, shortened([(own, questions[key]) for key, own in found.items()]), strict=True))

    def pass_over(self, name: str, place: Place, reason: str) -> None:
        self._unanalysed.setdefault(name, Unanalysed(name, place, reason))

    def report(self) -> Report:
        findings = sorted(self.findings, key=lambda finding: finding.problem.place or ())
        return Report(tuple(findings), tuple(sorted(self._unanalysed.values(), key=lambda each: each.place)))
