"""An interview: the shell asks what it needs, one question at a time."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from rulewright.api.results import Result
from rulewright.errors import CaseError
from rulewright.knowledge import types as t
from rulewright.knowledge.cases import Case, Graded, read_case
from rulewright.knowledge.program import Attribute, Program
from rulewright.knowledge.typed import read_typed
from rulewright.performer.trace import Trace

if TYPE_CHECKING:
    from rulewright.explain.steps import Step


@dataclass(frozen=True)
class Question:
    name: str
    text: str
    kind: str
    """boolean, number, integer, date, text, symbol, choice or many."""
    choices: tuple[str, ...]
    expects: str
    """What a valid answer is, in words."""
    unit: str | None
    help: str | None
    attribute: Attribute = field(repr=False, compare=False)

    @classmethod
    def about(cls, attribute: Attribute) -> Question:
        words, choice = attribute.name.replace("_", " "), t.choice_of(attribute.type)
        return cls(
            attribute.name, attribute.question or f"{words[0].upper()}{words[1:].removesuffix('?')}?",
            type(attribute.type).__name__.lower(), choice.values if choice else (), attribute.type.describe(),
            attribute.unit, attribute.help, attribute,
        )  # fmt: skip

    def indent(self, choice: str) -> str:
        """Spaces that show how deep a value lies in its tree."""
        values = t.choice_of(self.attribute.type)
        return "  " * len(list(values.ancestors(values.lexicon.exact[choice]))) if values else ""

    def read(self, typed: str) -> Graded:
        """An answer as a person types it: `?` for "don't know", and `cf 0.7` after a doubtful one."""
        return read_typed(self.attribute, typed)


class Consultation:
    """Any answer can be given, changed or withdrawn at any time. One that is refused changes nothing."""

    def __init__(self, program: Program, given: Mapping[str, Any], goals: Sequence[str]) -> None:
        self._program = program
        self._goals = tuple(map(program.attribute, goals)) or program.goals
        self._adopt(read_case(program, given))

    def _adopt(self, case: Case) -> None:
        self._trace = Trace(self._program, case, asking=True)
        self._result = Result.of(self._trace)

    @property
    def goals(self) -> list[str]:
        return [goal.name for goal in self._goals]

    @property
    def result(self) -> Result:
        """The conclusions so far. Each is provisional while a question could still change it."""
        return self._result

    @property
    def answers(self) -> dict[str, Graded]:
        """What has been said, in order. A value of None is "don't know"."""
        attributes = self._program.attributes
        return {
            attributes[index].name: Graded(None if held is None else attributes[index].type.show(held), certainty)
            for index, (held, certainty) in self._trace.case.items()
        }

    def _sought(self) -> tuple[Attribute, Attribute] | None:
        return next(((goal, need) for goal in self._goals for need in self._trace.needs(goal)), None)

    def next_question(self) -> Question | None:
        """None when no further answer could change a goal's value."""
        sought = self._sought()
        return sought and Question.about(sought[1])

    def question(self, name: str) -> Question:
        """The question about any input, as when an earlier answer is to be changed."""
        return Question.about(self._program.input(name))

    def answer(self, name: str, value: Any, certainty: float = 1.0) -> None:
        """None means "don't know"."""
        answer = value if certainty == 1 else Graded(value, certainty)
        latest = read_case(self._program, {name: answer})
        self._adopt({index: old for index, old in self._trace.case.items() if index not in latest} | latest)

    def retract(self, name: str) -> None:
        """Withdraw an answer. It will be asked again if it is needed."""
        index = self._program.input(name).index
        self._adopt({other: answer for other, answer in self._trace.case.items() if other != index})

    def restart(self) -> None:
        """Withdraw every answer."""
        self._adopt({})

    def why(self) -> Step:
        """Why the next question is being asked."""
        from rulewright.explain.questions import why

        sought = self._sought()
        if sought is None:
            raise CaseError("no question is being asked")
        return why(self._trace, *sought)
