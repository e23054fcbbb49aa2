"""Forward chaining: every attribute in turn, each after those that it reads."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from rulewright.errors import Problem
from rulewright.knowledge import expressions as e
from rulewright.knowledge import types as t
from rulewright.knowledge.program import Attribute, Kind, Program, Requirement
from rulewright.knowledge.relations import Production
from rulewright.language.printer import render
from rulewright.performer import numbers
from rulewright.performer.lowering import Lowering
from rulewright.performer.primitives import Primitives, Term
from rulewright.performer.strategies import Outcome, conclude
from rulewright.performer.terms import Value


class Forward(Lowering):
    def __init__(self, program: Program, ops: Primitives) -> None:
        super().__init__(ops, program.source)
        self.program = program
        self.outcomes: dict[int, Outcome] = {}
        self.assigned: dict[int, Production] = {}
        """The attributes that a production has set, which are read as inputs are."""

    def chain(self, read: Callable[[Attribute], Value]) -> None:
        self.guard = True
        for attribute in self.program.order:
            self.values[attribute.index] = self.evaluate(attribute, read)
            self.settled(attribute)
        for requirement in self.program.requirements:
            self.require(requirement)
        self.guard, self.is_reviewing = False, True

    def settled(self, attribute: Attribute) -> None:
        """Called as each attribute gets its value."""

    def shown(self, attribute: Attribute) -> Term:
        """The attribute's held value, with rounding noise tidied away."""
        return numbers.tidied(self.ops, self.values[attribute.index])

    def evaluate(self, attribute: Attribute, read: Callable[[Attribute], Value]) -> Value:
        self.source = attribute.source
        if attribute.definition is not None:
            return self.value(attribute.definition)
        if attribute.kind is Kind.INPUT:
            answer = read(attribute)
            if attribute.when is None:
                return answer
            applies = self.truth(attribute.when).possible
            certainty = self.ops.pick(applies, answer.certainty, 1.0)
            return Value(answer.held, self.ops.all(applies, answer.known), certainty, members=answer.members)
        outcome = self.outcomes[attribute.index] = conclude(self, attribute)
        if attribute.index in self.assigned:
            outcome.value = outcome.otherwise = read(attribute)
        if attribute.strategy.weighs:
            self.supports[attribute.index] = outcome.supports
        if isinstance(attribute.type, t.Numeric):
            self._check_range(attribute, attribute.type, outcome.value)
        return outcome.value

    def _check_range(self, attribute: Attribute, type_: t.Numeric, value: Value) -> None:
        ops = self.ops
        low = type_.low is not None and self.compare(type_, value, "<", Value(type_.low))
        high = type_.high is not None and self.compare(type_, value, ">=" if type_.open_top else ">", Value(type_.high))

        def problem() -> Problem:
            number = t.spell(numbers.tidied(ops, value))
            message = f"the rules make {attribute.name} {number}, but it must be {type_.describe()}"
            hint = f"the nearest valid value is {t.spell(type_.low if low else type_.high)}"
            return Problem(message, attribute.source.place(attribute.syntax.span), hint)

        ops.refuse(ops.all(value.known, ops.any(low, high)), problem)

    def require(self, requirement: Requirement) -> None:
        self.source = requirement.source
        broken = self.ops.negate(self.truth(requirement.condition).possible)
        if not self.awaited(requirement.condition):
            self.ops.refuse(broken, partial(self._breach, requirement))

    def _breach(self, requirement: Requirement) -> Problem:
        node = requirement.condition.syntax
        attributes = [self.program.attributes[index] for index in e.references(requirement.condition)]
        facts = ", ".join(f"{attribute.name} is {t.spell(self.plain(attribute))}" for attribute in attributes)
        message = requirement.because or f"this case breaks the requirement {render(node)}"
        return Problem(message, requirement.source.place(node.span), facts)

    def plain(self, attribute: Attribute) -> object:
        """For a single case: the attribute's value as users see it, or None."""
        value = self.values[attribute.index]
        return plain(self.ops, attribute.type, value)


def plain(ops: Primitives, type_: t.Type, value: Value) -> object:
    if not value.known:
        return None
    if value.members:
        return type_.show(frozenset(code for code, member in enumerate(value.members) if member.true))
    return type_.show(numbers.tidied(ops, value))
