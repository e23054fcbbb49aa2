"""Rules that hold together and disagree, so that only their order decides."""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np

from rulewright.analysis.checking.boxes import Boxes
from rulewright.analysis.checking.findings import Fault, Finding, Inquiry, Seat
from rulewright.analysis.solver import Witness, World
from rulewright.errors import Problem
from rulewright.knowledge import expressions as e
from rulewright.knowledge import types as t
from rulewright.knowledge.program import Attribute, Strategy
from rulewright.language import syntax as s
from rulewright.performer.primitives import Term

MOST_ANSWERS = 100_000
"""In the cases of all the conflicts together. With thousands of inputs, each case may need them all."""


def check_conflicts(inquiry: Inquiry, winners: Sequence[Seat], order: bool) -> None:
    won = set(winners)
    exposed = [
        seat
        for attribute in inquiry.program.attributes
        if order or not _means_order(attribute)
        for seat in _with_rivals([each for each in inquiry.seats(attribute) if each.is_ranked], won)
    ]
    shown = inquiry.show({seat: partial(_is_overruled, seat) for seat in exposed}, lambda seat: seat)
    room = MOST_ANSWERS
    for seat, witness in shown.items():
        case = witness.case([seat.attribute.index]) if room > 0 else None
        room -= len(case or ())
        inquiry.findings.append(_conflict(seat, witness, case, order))


def _with_rivals(ranked: Sequence[Seat], winners: set[Seat]) -> Iterator[Seat]:
    """The winners that an earlier rule might overrule. A last rule with no condition is a default by another name."""
    if len(ranked) < 2:
        return
    boxes, numbers = Boxes([seat.clause.rule.condition for seat in ranked]), dict[Hashable, int]()
    says = np.array([numbers.setdefault(seat.says, len(numbers)) for seat in ranked])
    for at, seat in enumerate(ranked):
        is_exposed = seat in winners and not isinstance(seat.clause.rule.condition, e.Constant)
        if is_exposed and (boxes.meeting(at) & (says != says[at]))[:at].any():
            yield seat


def _conflict(seat: Seat, witness: Witness, case: dict[str, Any] | None, order: bool) -> Finding:
    attribute = seat.attribute
    world = witness.batch.worlds[0]
    winner = world.firings(attribute)[witness.at(world.credit(attribute)[0])].clause.rule
    message = (
        f"rules {winner.name} and {seat.name} disagree about {attribute.name},"
        f" and only their order makes it {t.spell(witness.value(attribute))}"
    )
    advice = f", or declare {attribute.name} by first" * (attribute.strategy is Strategy.FIRST and not order)
    problem = Problem(message, seat.where, f"keep them apart{advice}")
    return Finding(Fault.CONFLICT, problem, seat.name, attribute.name, winner.name, case)


def _means_order(attribute: Attribute) -> bool:
    declared = attribute.syntax
    return attribute.strategy is Strategy.FIRST and isinstance(declared, s.Concluded) and declared.by is not None


def _is_overruled(seat: Seat, world: World) -> Term:
    ops, (attribute, place, clause) = world.ops, seat
    overridden = not clause.rule.syntax.override and world.preceded(attribute, len(attribute.overrides))
    value, own = world.values[attribute.index], world.firings(attribute)[place]
    differs = world.compare(attribute.type, own.value, "<>", value)
    beaten = ops.all(world.preceded(attribute, place), ops.negate(overridden))
    return ops.all(world.accepted, own.true, beaten, value.known, differs)
