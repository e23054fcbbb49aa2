"""One case, evaluated directly with everything kept. Consultations and explanations read from it."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from rulewright.knowledge import expressions as e
from rulewright.knowledge.cases import Case
from rulewright.knowledge.loader import uncollected
from rulewright.knowledge.program import Attribute, Clause, Program
from rulewright.knowledge.relations import Relation
from rulewright.knowledge.types import choice_of
from rulewright.performer.backward import Backward
from rulewright.performer.direct import Direct
from rulewright.performer.strategies import Firing, credit, credited, voted

if TYPE_CHECKING:
    from rulewright.knowledge.facts import Pattern
    from rulewright.performer.relational.engine import Engine


class Trace(Direct):
    said: Sequence[str] = ()

    def __init__(
        self, program: Program, case: Case, asking: bool = False, refine: bool = False, memory: Engine | None = None
    ) -> None:
        """When `asking`, an input that the case lacks is unasked. Otherwise it is "don't know"."""
        super().__init__(program, case, memory)
        self.asking = asking
        unasked = frozenset(attribute.index for attribute in program.inputs if attribute.index not in case)
        self.backward = Backward(self, unasked, refine)
        with uncollected():
            self.chain(self.read)

    def settled(self, attribute: Attribute) -> None:
        if self.asking:
            self.backward.settle(attribute)

    def awaited(self, subject: e.Expression | Clause) -> bool:
        if not self.asking:
            return False
        needs = self.backward.clause(subject) if isinstance(subject, Clause) else self.backward.of(subject)
        return bool(needs.value) and (needs.may_hold or not isinstance(subject, Clause))

    def needs(self, attribute: Attribute) -> list[Attribute | Relation]:
        """What has not been asked and could change the attribute's value, in the order to ask it."""
        program = self.program
        return [program.attributes[at] if at >= 0 else program.relations[~at] for at in self.backward.sought(attribute)]

    def firings(self, attribute: Attribute) -> list[Firing]:
        outcome = self.outcomes.get(attribute.index)
        return outcome.ranked + outcome.pooled if outcome else []

    def credited(self, attribute: Attribute) -> list[Clause]:
        """The rules that gave the attribute its value."""
        if not attribute.is_concluded:
            return []
        lead, counts = credit(self.ops, attribute, self.outcomes[attribute.index])
        return credited(attribute, lead, tuple(counts))

    def is_voted(self, attribute: Attribute) -> bool:
        """Whether votes chose the value. They may all have been against the others, so that no rule is credited."""
        outcome = self.outcomes.get(attribute.index)
        return outcome is not None and bool(voted(self.ops, attribute, outcome))

    def undecided(self, attribute: Attribute) -> list[Firing]:
        """The rules that could not be decided and, if they are ranked, come before the one that won."""
        outcome = self.outcomes.get(attribute.index)
        found = []
        for place, firing in enumerate(self.firings(attribute)):
            if firing.true and outcome and place < len(outcome.ranked):
                break
            if firing.possible and not firing.true:
                found.append(firing)
        return found

    def candidates(self, attribute: Attribute) -> list[tuple[object, float]]:
        """Where evidence is weighed, each value that a rule has spoken of and its support, best first."""
        outcome = self.outcomes.get(attribute.index)
        if outcome is None or not outcome.supports:
            return []
        named = {firing.supported for firing in outcome.pooled if firing.true}
        if attribute.is_many:
            named = set().union(*named)
        elif outcome.otherwise.known and outcome.supports.get(outcome.otherwise.held):
            named.add(outcome.otherwise.held)
        ranked = sorted((held for held in outcome.totals if held in named), key=lambda held: -outcome.totals[held])
        type_ = choice_of(attribute.type) or attribute.type
        return [(type_.show(held), outcome.supports[held]) for held in ranked]

    def is_tied(self, attribute: Attribute) -> bool:
        outcome = self.outcomes.get(attribute.index)
        if outcome is None or attribute.is_many or not outcome.value.known or any(f.true for f in outcome.ranked):
            return False
        best = max(outcome.totals.values(), default=0.0)
        rivals = [held for held, total in outcome.totals.items() if total == best]
        return outcome.supported and len(rivals) > 1

    def has_fired(self, rule: str) -> bool:
        return any(
            clause.rule.name == rule for attribute in self.program.attributes for clause in self.credited(attribute)
        )

    def holds(self, pattern: Pattern) -> bool | None:
        """Whether any fact matches, or None if that is undecided."""
        raise NotImplementedError

    def supposing(self, changes: Case) -> Trace:
        return Trace(self.program, self.case | changes, self.asking)

    def reopened(self) -> Trace:
        """The same case as a consultation in which whatever is unknown has yet to be asked."""
        return self.reopening(self.program, self.case, self.memory)

    @staticmethod
    def reopening(program: Program, case: Case, memory: Engine | None = None) -> Trace:
        answered = {index: answer for index, answer in case.items() if answer.value is not None}
        return Trace(program, answered, True, True, memory)
