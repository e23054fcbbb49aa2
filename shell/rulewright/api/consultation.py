"""An interview: the shell asks what it needs, one question at a time."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from copy import copy
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from rulewright.api.parts import Answers, Listing, answers_for, part_question
from rulewright.api.results import Result
from rulewright.errors import CaseError, Problem, SlipError, suggest
from rulewright.files import StrPath
from rulewright.knowledge import types as t
from rulewright.knowledge.cases import Graded, read_answer
from rulewright.knowledge.facts import read_facts
from rulewright.knowledge.program import Attribute, Program
from rulewright.knowledge.relations import Fact, Relation
from rulewright.knowledge.typed import read_typed
from rulewright.performer.incremental import LiveTrace
from rulewright.performer.trace import Trace

if TYPE_CHECKING:
    from rulewright.explain.steps import Step

ORDERS = ("written", "quickest")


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

    def __init__(
        self,
        program: Program,
        given: Mapping[str, Any],
        goals: Sequence[str],
        facts: Mapping[Relation, list[Fact]] | None = None,
        order: str = "written",
    ) -> None:
        """Relations that have `facts` are not asked about."""
        self._program, self._supplied = program, dict(facts or {})
        self.order = order
        self.notes: list[str] = []
        """For one that was resumed or carried over, what is not as it was."""
        self.set_aside: dict[str, Graded] = {}
        """The answers that it came with, and that these rules cannot take."""
        self._live: LiveTrace | None = None
        self.chosen_goals = tuple(goals)
        self._goals = tuple(map(program.attribute, goals)) or program.goals
        said: Answers = {}
        for name, value in given.items():
            relation = program.relation_names.get(name)
            if relation is None or relation in program.asked:
                said |= self._read(name, value)
            else:
                self._supplied[relation] = read_facts(relation, value)[0]
        self._adopt(said)

    def _adopt(self, said: Answers) -> None:
        program = self._program
        case = {attribute.index: answer for attribute, answer in said.values() if attribute.index >= 0}
        listings = {
            relation: Listing.of(relation, said) for relation in program.asked if relation not in self._supplied
        }
        if program.has_memory:
            from rulewright.performer.relational.runs import Situation, refuse_repeats, run_situation

            facts = self._supplied | {relation: own.facts for relation, own in listings.items()}
            for relation in listings:
                refuse_repeats(program, relation, facts[relation])
            unlisted = tuple(relation for relation, own in listings.items() if not own.is_complete)
            unasked = tuple(relation for relation in unlisted if listings[relation].next)
            self._trace: Trace = run_situation(program, Situation(case, facts, unlisted, unasked), asking=True)
        else:
            self._trace = self._live = LiveTrace(program, case, self._live)
        self._said, self._listings, self._result = said, listings, Result.of(self._trace)
        self._next: dict[str, tuple[Attribute, Attribute | Relation] | None] = {}

    def _about(self, name: str) -> Attribute:
        part = None if self._program.names.get(name) else part_question(self._program, name)
        return part or self._program.input(name)

    def _read(self, name: str, answer: Any) -> Answers:
        if relation := self._program.relation_names.get(name):
            if relation not in self._program.asked:
                raise CaseError(f"{relation.name} is not asked for; give its facts when the consultation starts")
            return answers_for(relation, read_facts(relation, answer)[0])
        attribute = self._about(name)
        try:
            return {attribute.name: (attribute, read_answer(attribute, answer))}
        except SlipError as slip:
            raise CaseError(slip.at()) from None

    @property
    def program(self) -> Program:
        return self._program

    @property
    def order(self) -> str:
        """ "written" follows the rules and their premises. "quickest" asks first what is likeliest to be needed."""
        return self._order

    @order.setter
    def order(self, order: str) -> None:
        if order not in ORDERS:
            raise CaseError(Problem(f"there is no order of questions called {order}", hint=suggest(str(order), ORDERS)))
        self._order = order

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
        return {
            name: Graded(None if held is None else attribute.type.show(held), certainty)
            for name, (attribute, (held, certainty)) in self._said.items()
        }

    @property
    def supplied(self) -> dict[str, list[tuple[Any, ...]]]:
        """The rows that it was started with, by relation."""
        return {relation.name: relation.show_all(facts) for relation, facts in self._supplied.items()}

    @property
    def case(self) -> dict[str, Any]:
        """All that is known, as `KnowledgeBase.run` takes it."""
        inputs = {name: answer for name, answer in self.answers.items() if self._said[name][0].index >= 0}
        listed = {relation.name: relation.show_all(own.facts) for relation, own in self._listings.items()}
        return inputs | self.supplied | listed

    @property
    def open_lists(self) -> list[str]:
        """The relations that may have more facts than have been listed."""
        return [relation.name for relation, own in self._listings.items() if not own.is_complete]

    def _sought(self) -> tuple[Attribute, Attribute | Relation] | None:
        if self._order not in self._next:
            self._next[self._order] = self._choose()
        return self._next[self._order]

    def _choose(self) -> tuple[Attribute, Attribute | Relation] | None:
        trace = self._trace
        # A part that has been begun is finished before anything else is asked.
        if begun := [relation for relation, own in self._listings.items() if own.is_midway]:
            for pair in ((goal, need) for goal in self._goals for need in trace.needs(goal) if need in begun):
                return pair
        for goal in self._goals:
            needs = trace.needs(goal)
            # Nothing can be foreseen of a list that is yet to be given, or of what productions will do.
            if needs and (self._order == "written" or isinstance(needs[0], Relation) or self._program.productions):
                return goal, needs[0]
            if needs:
                from rulewright.performer.ordering import most_telling

                return goal, most_telling(trace, goal, [need for need in needs if isinstance(need, Attribute)])
        return None

    @property
    def sought(self) -> str | None:
        """The goal that the next question is for."""
        sought = self._sought()
        return sought[0].name if sought else None

    def next_question(self) -> Question | None:
        """None when no further answer could change a goal's value."""
        sought = self._sought()
        if sought is None:
            return None
        attribute = self._listings[sought[1]].next if isinstance(sought[1], Relation) else sought[1]
        return Question.about(attribute) if attribute else None

    def question(self, name: str) -> Question:
        """The question about any input, as when an earlier answer is to be changed."""
        return Question.about(self._about(name))

    def answer(self, name: str, value: Any, certainty: float = 1.0) -> None:
        """None means "don't know". The name of a relation takes a list of all its rows."""
        latest = self._read(name, value if certainty == 1 else Graded(value, certainty))
        self._adopt(self._without(name) | latest)

    def retract(self, name: str) -> None:
        """Withdraw an answer. It will be asked again if it is needed."""
        self._adopt(self._without(name))

    def _without(self, name: str) -> Answers:
        if relation := self._program.relation_names.get(name):
            return {key: said for key, said in self._said.items() if said[0].syntax is not relation.syntax}
        withdrawn = self._about(name).name
        return {key: said for key, said in self._said.items() if key != withdrawn}

    def restart(self) -> None:
        """Withdraw every answer."""
        self._adopt({})
        self.set_aside, self.notes = {}, []

    def restore(self, answers: Mapping[str, Graded]) -> None:
        """Have these answers and no others. Any that the rules refuse are set aside, and `notes` says why."""
        self.set_aside, self.notes = {}, []
        try:
            said: Answers = {}
            for name, answer in answers.items():
                said |= self._read(self._about(name).name, answer)
            self._adopt(said)
        except CaseError:
            self._adopt({})
            for name, answer in answers.items():
                try:
                    self.answer(self._about(name).name, *answer)
                except CaseError as error:
                    self.set_aside[name], reason = answer, error.problems[0].message.removesuffix(".")
                    self.notes.append(f"The answer {name} = {t.spell(answer.value):.60} was set aside: {reason}.")

    def what_if(self, name: str, value: Any, certainty: float = 1.0) -> Step:
        """What this answer would change. It is not given."""
        from rulewright.explain.changes import what_if
        from rulewright.explain.phrases import value_words

        other, attribute = copy(self), self._about(name)
        other.answer(name, value, certainty)
        self._live = other._live
        words = f"{attribute.name} were {value_words(other.answers[attribute.name].value, attribute.unit)}"
        return what_if(self._trace, other._trace, [attribute], words)

    def save(self, path: StrPath) -> None:
        """Write the answers as JSON, for `resume` to go on from."""
        from rulewright.api.resuming import save

        save(self, path)

    def as_test(self, title: str) -> str:
        """A `test` statement that gives these answers and expects these conclusions."""
        from rulewright.api.recording import recorded
        from rulewright.language.printer import render_statement

        return render_statement(recorded(self, title))

    def why(self) -> Step:
        """Why the next question is being asked."""
        from rulewright.explain.questions import why

        sought = self._sought()
        if sought is None:
            raise CaseError("no question is being asked")
        return why(self._trace, *sought)
