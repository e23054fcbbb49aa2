"""The dialogue that begins with "that's wrong", after Davis's TEIRESIAS."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from rulewright.analysis.comparing.alignment import shared_start
from rulewright.analysis.comparing.differences import shared_goals
from rulewright.analysis.examples import as_test
from rulewright.api.knowledge_base import KnowledgeBase
from rulewright.api.refining import loader
from rulewright.api.revised import Revised
from rulewright.authoring.correcting.amending import Draft
from rulewright.authoring.correcting.remedies import Remedies
from rulewright.authoring.correcting.suspects import Complaint, Suspect, state, suspects
from rulewright.authoring.editing import difference
from rulewright.authoring.editing.patches import Patch, patched
from rulewright.authoring.effects import Effect, Rows, Trials
from rulewright.critic.evaluation import right_answers
from rulewright.critic.running import require_facts
from rulewright.errors import CaseError, Problem, RulewrightError, SlipError, Span, TableError
from rulewright.explain.phrases import value_words
from rulewright.knowledge.cases import read_answer, read_case
from rulewright.knowledge.program import Attribute, Kind, Program
from rulewright.performer.trace import Trace
from rulewright.tables.frames import as_table
from rulewright.tables.reading import Reading

_MOST_TRIED, _MOST_TRIED_IF_LARGE, _LARGE = 14, 6, 50_000
_MOST_PARTIAL = 2
"""Of the changes that leave the case wrong, where there are others that put it right."""


@dataclass(frozen=True, eq=False)
class Remedy:
    """A changed text, which has been loaded and run on the case, the tests and the table."""

    summary: str
    diff: str
    outcome: str
    """What the case then gives."""
    is_enough: bool
    """Whether the goal is then right."""
    effect: Effect
    text: str = field(repr=False)
    is_met: bool = field(default=False, repr=False)
    """Whether what was last complained of is then right, which may be an earlier conclusion."""
    also: tuple[str, ...] = ()
    """The other goals that change in this very case, each with what it then is."""


class Correction:
    """The expert says what is right, picks among `suspects()`, and accepts one of the `remedies()` for it.

    A suspect that is an earlier conclusion is followed with `descend`. Once `is_right`, `finished()` adds the test.
    """

    def __init__(
        self, knowledge: KnowledgeBase, case: Mapping[str, Any], goal: str, right: Any, table: Any = None
    ) -> None:
        self._original, self._case, self._load = knowledge, dict(case), loader(knowledge)
        self.notes: list[str] = []
        self.accepted: list[Remedy] = []
        self._said: dict[str, Any] = {}
        self.path: list[Complaint] = []
        """From the goal down to the conclusion that is being looked into."""
        program = knowledge.program
        self._rows = None if table is None else self._read(program, program.attribute(goal), table)
        self._adopt(program)
        self.descend(goal, right)

    def _read(self, program: Program, goal: Attribute, table: Any) -> Rows | None:
        source = replace(as_table(table, Reading()), notes=[])
        try:
            if goal.kind is not Kind.GOAL:
                raise CaseError(f"{goal.name} is not a goal")
            require_facts(program, goal)
            try:
                answers = right_answers(program, source, goal.name)[2]
            except TableError:
                answers = None
            rows = Rows(program, goal, source, answers)
            rows.run(program)
        except (TableError, CaseError) as error:
            self.notes.append(f"{source.name} is left out: {error.problems[0].message}.")
            return None
        self.notes += rows.blind_spots(program)
        return rows

    def _run(self, program: Program, case: Mapping[str, Any] | None = None) -> Trace:
        case = self._case if case is None else case
        if not program.has_memory:
            return Trace(program, read_case(program, case))
        from rulewright.performer.relational.runs import read_situation, run_situation

        return run_situation(program, read_situation(program, case))

    def _adopt(self, program: Program) -> None:
        self.trace, self._trials, self._draft = (
            self._run(program),
            Trials(program, self._load, self._rows),
            Draft(program),
        )
        self.path = [_about(program, each) for each in self.path]
        while self.path[1:] and (self.path[-1].is_met(self.trace) or self.is_right):
            self.path.pop()

    @property
    def text(self) -> str:
        return self.trace.program.source.text

    @property
    def is_right(self) -> bool:
        return self.path[0].is_met(self.trace)

    @property
    def complaint(self) -> str:
        return self.path[-1].words(self.trace)

    # ---- The walk

    def suspects(self) -> list[Suspect]:
        return suspects(self.trace, self.path[-1])

    def descend(self, name: str, right: Any) -> None:
        """Say that an earlier conclusion is wrong, and what it should be."""
        attribute = self.trace.program.attribute(name)
        if attribute.kind is Kind.INPUT:
            raise CaseError(Problem(f"{attribute.name} is an input, not a conclusion", hint="change the answer"))
        try:
            held = read_answer(attribute, right).value
        except SlipError as slip:
            raise CaseError(slip.at()) from None
        complaint = Complaint(attribute, None if held is None else attribute.type.show(held))
        if self.path and complaint.is_met(self.trace):
            raise CaseError(f"{state(self.trace, attribute)} already")
        self.path.append(complaint)
        self._said[attribute.name] = complaint.right

    def back(self) -> None:
        """Take back the last `descend`."""
        if self.path[1:]:
            self._said.pop(self.path.pop().attribute.name)

    def answer(self, name: str, value: Any) -> None:
        """Give an input that the consultation never came to ask for."""
        program = self.trace.program
        case = self._case | {program.input(name).name: value}
        self._run(program, case)
        self._case = case
        self._adopt(program)

    # ---- Changes

    def remedies(self, suspect: Suspect) -> list[Remedy]:
        """The best first: those that put the case right, break no test, and disturb the fewest rows."""
        found: dict[str, Remedy | None] = {self.text: None}
        for change in Remedies(self.trace, self.path[-1]).of(suspect):
            if len(found) > (_MOST_TRIED_IF_LARGE if len(self.text) > _LARGE else _MOST_TRIED):
                break
            if (patches := self._draft.patches(change)) and (text := patched(self.text, patches)) not in found:
                try:
                    found[text] = self._tried(change.words, text)
                except RulewrightError:
                    found[text] = None

        def rank(remedy: Remedy) -> tuple[int, ...]:
            effect = remedy.effect
            return (
                not remedy.is_enough,
                not remedy.is_met,
                len(effect.broken_tests),
                len(effect.broken) - len(effect.fixed),
                len(effect.altered) + sum(each.rows for each in effect.other_goals),
            )

        ranked = sorted((each for each in found.values() if each is not None), key=rank)
        enough = sum(each.is_enough for each in ranked)
        return ranked[: enough + _MOST_PARTIAL] if enough else ranked

    def _tried(self, summary: str, text: str) -> Remedy:
        program = self._trials.run(text).program
        trace, goal, last = self._run(program), _about(program, self.path[0]), _about(program, self.path[-1])
        outcome = " and ".join(dict.fromkeys(state(trace, each.attribute) for each in (last, goal)))
        effect = self._trials.effect(self.text, text)
        also = tuple(
            state(trace, new)
            for old, new, _ in shared_goals(self.trace.program, program)
            if new not in (goal.attribute, last.attribute) and self.trace.plain(old) != trace.plain(new)
        )
        diff = difference(self.text, text, context=2)
        return Remedy(summary, diff, outcome, goal.is_met(trace), effect, text, last.is_met(trace), also)

    def wording(self, start: Remedy | Suspect) -> str:
        """The statements that a remedy changes, or a suspect as it stands, for the expert to edit."""
        text, (begin, end) = self._region(start)
        return text[begin:end]

    def reworded(self, start: Remedy | Suspect, wording: str) -> Remedy:
        """The expert's own version of `wording(start)`. A mistake in it is a KnowledgeError."""
        text, span = self._region(start)
        return self._tried("Your own wording", patched(text, [Patch(*span, wording.strip())]))

    def _region(self, start: Remedy | Suspect) -> tuple[str, Span]:
        if isinstance(start, Suspect):
            owner = start.rule or start.attribute
            if owner.source is not self.trace.program.source:
                raise CaseError(Problem(f"this is in {owner.source.name}", hint="open that file to change it"))
            versions = [(self._draft, owner.syntax.span)]
        else:
            old, new = self.text, start.text
            head = shared_start(old, new)
            tail = shared_start(old[head:][::-1], new[head:][::-1])
            drafts = Draft(self._trials.run(new).program), self._draft
            is_removal = len(drafts[0].statements) < len(drafts[1].statements)
            versions = [(draft, (head, len(draft.text) - tail)) for draft in drafts[is_removal:]]
        for draft, (begin, end) in versions:
            if spans := [each.span for each in draft.statements if each.span[0] <= end and begin <= each.span[1]]:
                return draft.text, (spans[0][0], spans[-1][1])
        return self.text, (len(self.text), len(self.text))

    def accept(self, remedy: Remedy) -> None:
        """If the goal is still wrong, the walk goes on from the deepest conclusion that is."""
        self._adopt(self._trials.run(remedy.text).program)
        self.accepted.append(remedy)

    # ---- The test

    @property
    def title(self) -> str:
        """For the test, if the expert gives none."""
        goal, taken = self.path[0], {test.title for test in self.trace.program.tests}
        stem = f"a case in which {goal.attribute.name} is {value_words(goal.right)}"
        return next(own for n in range(1, len(taken) + 2) if (own := stem + f" ({n})" * (n > 1)) not in taken)

    def finished(self, title: str | None = None) -> KnowledgeBase:
        """With the accepted changes, and the case as a test. That fails unless `is_right`. Nothing is saved."""
        program, goal = self.trace.program, self.path[0]
        said = {name: right for name, right in self._said.items() if program.names.get(name)}
        expected = {
            name: right for name, right in said.items() if Complaint(program.attribute(name), right).is_met(self.trace)
        }
        given = {
            name: own if program.relation_names.get(name) else _shown(self.trace, name)
            for name, own in self._case.items()
        }
        test = as_test(program, title or self.title, given, {goal.attribute.name: goal.right} | expected)
        return Revised(self._trials.load(patched(self.text, [self._draft.appended(test)])), self._original)


def _about(program: Program, complaint: Complaint) -> Complaint:
    return replace(complaint, attribute=program.attribute(complaint.attribute.name))


def _shown(trace: Trace, name: str) -> Any:
    attribute = trace.program.input(name)
    answer = trace.case[attribute.index]
    return answer if answer.value is None else answer._replace(value=attribute.type.show(answer.value))
