"""A program run on many cases at once: on a batch of samples, or on formulas that stand for all of them.

A question is a function of worlds, so the same one is put to the samples and to the prover.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator, Sequence
from functools import cached_property
from itertools import accumulate
from typing import Self

from rulewright.analysis.solver.domains import Space, code_of
from rulewright.analysis.solver.formulas import is_open
from rulewright.errors import Problem
from rulewright.knowledge import expressions as e
from rulewright.knowledge import types as t
from rulewright.knowledge.program import Attribute, Program
from rulewright.performer.forward import Forward
from rulewright.performer.primitives import Primitives, Term
from rulewright.performer.strategies import Firing, credit
from rulewright.performer.terms import Truth, Value


class Recording(Primitives):
    """A back end that notes where cases are refused, and goes on."""

    refusals: list[Term]

    def refuse(self, condition: Term, problem: Callable[[], Problem]) -> None:
        self.refusals.append(condition)

    def anything(self, type_: t.Type, name: object) -> Value:
        """Stands for what no input decides: facts, or a host function."""
        raise NotImplementedError

    def any_before(self, conditions: Sequence[Term]) -> Callable[[int], Term]:
        """For a place among the conditions, whether one of those before it holds."""
        return [*accumulate(conditions, self.any, initial=False)].__getitem__


class World(Forward):
    ops: Recording

    admitted: Term
    """Whether the case is one that the declarations and requirements allow."""

    def __init__(self, program: Program, ops: Recording, inputs: dict[int, tuple[t.Type, Value]]) -> None:
        """Each input comes with the type of its domain, which may be wider than its own. Only they have values yet."""
        super().__init__(program, ops)
        ops.refusals = []
        self.out_of_range: dict[int, Term] = {}
        self._credits: dict[int, tuple[Term, list[Term]]] = {}
        self._firings: dict[int, list[Firing]] = {}
        self._before: dict[int, Callable[[int], Term]] = {}
        self._tests: dict[Hashable, Truth] = {}
        self.values = {each.index: self._narrowed(each.type, *inputs[each.index]) for each in program.inputs}

    def run(self) -> Self:
        ops = self.ops
        self.chain(lambda attribute: self.values[attribute.index])
        # A requirement about facts is left out. That only lets more cases in, so every proof still holds.
        self.admitted = ops.negate(ops.any(*(term for term in ops.refusals if not is_open(term))))
        return self

    @cached_property
    def accepted(self) -> Term:
        """Whether running the case gives answers, and not an error."""
        closed = (term for term in self.out_of_range.values() if not is_open(term))
        return self.ops.all(self.admitted, self.ops.negate(self.ops.any(*closed)))

    def evaluate(self, attribute: Attribute, read: Callable[[Attribute], Value]) -> Value:
        value = super().evaluate(attribute, read)
        if attribute.is_concluded and isinstance(attribute.type, t.Numeric):
            self.out_of_range[attribute.index] = self.ops.refusals.pop()
        return self.ops.anything(attribute.type, attribute) if attribute.index in self.program.acted_on else value

    def value(self, node: e.Expression) -> Value:
        if isinstance(node, e.Lookup | e.Hosted | e.Variable):
            return self.ops.anything(node.type, node)
        return super().value(node)

    def _test(self, node: e.Test) -> Truth:
        # The rows of a large table repeat their cells many times over.
        subject = node.operand.attribute if type(node.operand) is e.Reference else node.operand
        key = (subject, node.values, node.intervals, node.blank, node.negated)
        if key not in self._tests:
            self._tests[key] = super()._test(node)
        return self._tests[key]

    def _bounded(self, node: e.Expression, result: Value, too_large: Term) -> Value:
        # Exact numbers do not overflow. A case that would is caught when the performer runs it.
        return result if isinstance(result.held, self.ops.exact) else super()._bounded(node, result, too_large)

    # ---- What questions are made of

    def holds(self, *conditions: e.Expression) -> Term:
        return self.ops.all(*(self.truth(condition).true for condition in conditions))

    def firings(self, attribute: Attribute) -> list[Firing]:
        """The overrides, and then the other rules."""
        if attribute.index not in self._firings:
            outcome = self.outcomes[attribute.index]
            self._firings[attribute.index] = outcome.ranked + outcome.pooled
        return self._firings[attribute.index]

    def credit(self, attribute: Attribute) -> tuple[Term, list[Term]]:
        if attribute.index not in self._credits:
            self._credits[attribute.index] = credit(self.ops, attribute, self.outcomes[attribute.index])
        return self._credits[attribute.index]

    def fired(self, attribute: Attribute, place: int) -> Term:
        """Whether the rule at this place among the firings counts towards the attribute's value."""
        lead, counts = self.credit(attribute)
        ranked = len(self.outcomes[attribute.index].ranked)
        return self.ops.apply("equal", lead, place) if place < ranked else counts[place - ranked]

    def preceded(self, attribute: Attribute, place: int) -> Term:
        """Whether a ranked rule before this place is true."""
        ranked = self.outcomes[attribute.index].ranked
        if attribute.index not in self._before:
            self._before[attribute.index] = self.ops.any_before([firing.true for firing in ranked])
        return self._before[attribute.index](min(place, len(ranked)))

    # ---- Between an attribute's own type and one that two versions share

    def _narrowed(self, own: t.Type, shared: t.Type, value: Value) -> Value:
        ops, held, members = self.ops, value.held, value.members
        choice, wider = t.choice_of(own), t.choice_of(shared)
        outside: Term = False
        if choice and wider and choice.values != wider.values:
            codes = [code_of(choice, word) for word in wider.values]
            if members:
                outside = ops.any(*(member.true for member, code in zip(members, codes, strict=True) if code is None))
                members = _moved(ops, members, codes, len(choice.values))
            else:
                outside = ops.apply("lookup", held, tuple(code is None for code in codes))
                held = ops.apply("lookup", held, tuple(code or 0 for code in codes))
        elif isinstance(own, t.Numeric) and own != shared:
            low = own.low is not None and held < own.low
            outside = ops.any(low, own.high is not None and (held >= own.high if own.open_top else held > own.high))
            if type(own) is not type(shared):
                outside, held = ops.any(outside, ops.apply("floor", held) < held), ops.apply("integer", held)
        ops.refusals.append(ops.all(value.known, outside))
        return Value(held, value.known, value.certainty, members=members)

    def widened(self, attribute: Attribute, shared: t.Type) -> Value:
        ops, value = self.ops, self.values[attribute.index]
        choice, wider = t.choice_of(attribute.type), t.choice_of(shared)
        held, members = value.held, value.members
        if choice and wider and choice.values != wider.values[: len(choice.values) if not members else None]:
            codes = [code_of(wider, word) for word in choice.values]
            if members:
                members = _moved(ops, members, codes, len(wider.values))
            else:
                held = ops.apply("lookup", held, tuple(codes))
        elif type(attribute.type) is t.Integer and type(shared) is t.Number:
            held = ops.apply("real", held)
        return Value(held, value.known, value.certainty, value.noise, members)


def _moved(ops: Primitives, members: Sequence[Truth], codes: Sequence[int | None], count: int) -> tuple[Truth, ...]:
    moved = [Truth(False, False)] * count
    for member, code in zip(members, codes, strict=True):
        if code is not None:
            true = ops.any(moved[code].true, member.true)
            moved[code] = Truth(true, true, member.degree)
    return tuple(moved)


def worlds_of(space: Space, ops: Recording, values: Sequence[Value]) -> Iterator[World]:
    """A world for each program, given a value for each domain. They share `ops`, so run each before taking the next."""
    for program, places in zip(space.programs, space.places, strict=True):
        yield World(program, ops, {index: (space.domains[at].type, values[at]) for index, at in places.items()})
