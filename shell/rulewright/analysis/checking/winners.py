"""Which rules can ever have their say."""

from __future__ import annotations

from collections.abc import Container, Iterator
from functools import partial

import numpy as np

from rulewright.analysis.checking.boxes import Boxes
from rulewright.analysis.checking.findings import Inquiry, Seat
from rulewright.analysis.solver import World
from rulewright.analysis.solver.search import OUT_OF_REACH
from rulewright.knowledge import expressions as e
from rulewright.language import syntax as s
from rulewright.performer.primitives import Term


def check_winners(inquiry: Inquiry, hidden: Container[Seat]) -> tuple[list[Seat], list[Seat]]:
    """The rules that are seen to count in some case, and those that are proved to count in none."""
    program = inquiry.program
    for rule in program.rules:
        if any(isinstance(conclusion.subject, s.Call) for conclusion in rule.syntax.conclusions):
            inquiry.pass_over(rule.name, rule.place, OUT_OF_REACH)
    for production in program.productions:
        inquiry.pass_over(production.name, production.place, OUT_OF_REACH)
    every = [seat for attribute in program.attributes for seat in inquiry.seats(attribute)]
    answers = inquiry.ask({seat: partial(counts, seat) for seat in every if seat not in hidden}, lambda seat: seat)
    winners = [seat for seat, answer in answers.items() if answer.is_possible]
    return winners, [seat for seat in every if seat in hidden or answers[seat].is_impossible]


def plainly_hidden(inquiry: Inquiry) -> Iterator[tuple[Seat, Seat]]:
    """Each rule whose box lies inside that of an earlier one, with the first such."""
    for attribute in inquiry.program.attributes:
        ranked = [seat for seat in inquiry.seats(attribute) if seat.is_ranked]
        if len(ranked) > 1:
            boxes = Boxes([seat.clause.rule.condition for seat in ranked])
            has_value = np.array([_has_value(seat) for seat in ranked])
            for at, seat in enumerate(ranked):
                if len(earlier := np.flatnonzero((boxes.containing(at) & has_value)[:at])):
                    yield seat, ranked[earlier[0]]


def _has_value(seat: Seat) -> bool:
    """A rule whose value is unknown is undecided, though its condition holds."""
    return isinstance(seat.clause.value, e.Constant) and seat.clause.value.value is not None and not seat.clause.weight


def is_true(seat: Seat, world: World) -> Term:
    return world.firings(seat.attribute)[seat.place].true


def counts(seat: Seat, world: World) -> Term:
    ops, (attribute, place, clause) = world.ops, seat
    if clause.may_oppose:
        return ops.all(world.admitted, is_true(seat, world), ops.negate(world.preceded(attribute, place)))
    return ops.all(world.admitted, world.fired(attribute, place))
