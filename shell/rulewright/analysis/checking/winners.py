"""Which rules can ever have their say."""

from __future__ import annotations

from functools import partial

from rulewright.analysis.checking.findings import Inquiry, Seat, seats
from rulewright.analysis.solver import World
from rulewright.analysis.solver.search import OUT_OF_REACH
from rulewright.language import syntax as s
from rulewright.performer.primitives import Term


def check_winners(inquiry: Inquiry) -> tuple[list[Seat], list[Seat]]:
    """The rules that are seen to count in some case, and those that are proved to count in none."""
    program = inquiry.program
    for rule in program.rules:
        if any(isinstance(conclusion.subject, s.Call) for conclusion in rule.syntax.conclusions):
            inquiry.pass_over(rule.name, rule.place, OUT_OF_REACH)
    for production in program.productions:
        inquiry.pass_over(production.name, production.place, OUT_OF_REACH)
    every = [seat for attribute in program.attributes for seat in seats(attribute)]
    answers = inquiry.ask({seat: partial(counts, seat) for seat in every}, lambda seat: seat)
    return [seat for seat in every if answers[seat].is_possible], [
        seat for seat in every if answers[seat].is_impossible
    ]


def is_true(seat: Seat, world: World) -> Term:
    return world.firings(seat.attribute)[seat.place].true


def counts(seat: Seat, world: World) -> Term:
    ops, (attribute, place, clause) = world.ops, seat
    if clause.may_oppose:
        return ops.all(world.admitted, is_true(seat, world), ops.negate(world.preceded(attribute, place)))
    return ops.all(world.admitted, world.fired(attribute, place))
