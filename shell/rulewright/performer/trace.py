"""One case, evaluated directly with everything kept. Consultations and explanations read from it."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import compress
from typing import TYPE_CHECKING

from rulewright.collector import uncollected
from rulewright.knowledge import expressions as e
from rulewright.knowledge.cases import Case
from rulewright.knowledge.program import Attribute, Clause, Program
from rulewright.knowledge.relations import Relation
from rulewright.performer.backward import Backward
from rulewright.performer.direct import Direct
from rulewright.performer.strategies import Firing, credit, credited, voted
from rulewright.performer.tally import Tally, doubts, tally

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

    def tally(self, attribute: Attribute) -> Tally:
        outcome = self.outcomes.get(attribute.index)
        return Tally(attribute, *tally(self.ops, attribute, outcome)) if outcome else Tally(attribute)

    def is_voted(self, attribute: Attribute) -> bool:
        """Whether votes chose the value. They may all have been against the others, so that no rule is credited."""
        outcome = self.outcomes.get(attribute.index)
        return outcome is not None and bool(voted(self.ops, attribute, outcome))

    def undecided(self, attribute: Attribute) -> list[Firing]:
        """The rules that could not be decided and, if they are ranked, come before the one that won."""
        outcome = self.outcomes.get(attribute.index)
        return list(compress(self.firings(attribute), doubts(self.ops, outcome))) if outcome else []

    def candidates(self, attribute: Attribute) -> list[tuple[object, float]]:
        return self.tally(attribute).candidates if attribute.strategy.weighs else []

    def is_tied(self, attribute: Attribute) -> bool:
        return attribute.strategy.weighs and self.tally(attribute).is_tied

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
        answered = {index: answer for index, answer in self.case.items() if answer.value is not None}
        return Trace(self.program, answered, True, True, self.memory)
