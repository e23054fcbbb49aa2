"""The consultation behind the Consult and Facts screens. It follows edits, and its changes can be undone."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable

from rulewright.api.consultation import Consultation, Question
from rulewright.api.knowledge_base import loads
from rulewright.errors import CaseError, SlipError
from rulewright.knowledge import expressions as e
from rulewright.knowledge.cases import Graded
from rulewright.knowledge.program import Program
from rulewright.tui import collector
from rulewright.tui.workspace import Workspace

_MOST_UNDONE = 100
_MANY_RULES = 500


class Interview:
    def __init__(self, workspace: Workspace, consultation: Consultation | None) -> None:
        self.workspace = workspace
        self._earlier: deque[dict[str, Graded]] = deque(maxlen=_MOST_UNDONE)
        self._followed: Program | None = None
        self._failure = ""
        self._adopt(consultation or Consultation(loads("").program, {}, (), order="quickest"))
        if consultation and workspace.knowledge and workspace.knowledge.program.version == consultation.program.version:
            self._followed = workspace.knowledge.program
        self.follow_edits()

    def _adopt(self, consultation: Consultation) -> None:
        self.consultation, program = consultation, consultation.program
        parts = e.walk(*(part for own in program.attributes for part in own.expressions))
        doubted = [part.attribute for part in parts if type(part) is e.Certainty]
        self._graded = program.upstream([*doubted, *(own.index for own in program.attributes if own.strategy.weighs)])
        if len(program.rules) > _MANY_RULES:
            consultation.next_question()
            collector.sweep()

    @property
    def notes(self) -> list[str]:
        stale = "The text has mistakes (F3), so these are the rules as they last stood."
        stale = stale if self.workspace.knowledge else "The text has mistakes. F3 shows them."
        return list(filter(None, [stale * bool(self.workspace.problems), self._failure, *self.consultation.notes]))

    @property
    def is_behind(self) -> bool:
        """Whether there are edits to follow."""
        workspace = self.workspace
        return workspace.is_stale or (
            workspace.knowledge is not None and workspace.knowledge.program is not self._followed
        )

    def follow_edits(self) -> None:
        knowledge = self.workspace.knowledge
        if knowledge is None or knowledge.program is self._followed:
            return
        from rulewright.api.resuming import carried_over

        self._followed, self._failure = knowledge.program, ""
        try:
            self._adopt(carried_over(self.consultation, knowledge.program))
        except CaseError as error:
            self._failure = f"The rules as they now stand cannot be run: {error.problems[0].message}."

    @property
    def _answers(self) -> dict[str, Graded]:
        return self.consultation.set_aside | self.consultation.answers

    def change(self, change: Callable[[Consultation], None]) -> None:
        before = self._answers
        change(self.consultation)
        self.consultation.notes = []
        self._earlier.append(before)

    def replace(self, consultation: Consultation) -> None:
        self._earlier.append(self._answers)
        self._adopt(consultation)

    def undo(self) -> None:
        """When there is nothing more to undo, the answers that it began with are withdrawn, last first."""
        self.consultation.restore(self._earlier.pop() if self._earlier else dict(list(self._answers.items())[:-1]))

    def is_graded(self, question: Question) -> bool:
        """Whether a doubt about the answer could change a conclusion, and not only its certainty."""
        return question.attribute.index >= 0 and question.attribute.index in self._graded

    def is_strange(self, question: Question, typed: object) -> bool:
        """Whether the words are none of the choices, and the knowledge base might learn what they mean."""
        if question.choices and question.attribute.index >= 0:
            try:
                question.attribute.type.read(typed, question.name)
            except SlipError:
                return isinstance(typed, str)
        return False
