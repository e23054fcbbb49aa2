"""The values that a goal may still take, best first."""

from __future__ import annotations

from typing import Any, NamedTuple

from rulewright.explain.phrases import certainty_words, value_words
from rulewright.knowledge import expressions as e
from rulewright.knowledge.program import Attribute, Strategy
from rulewright.knowledge.types import choice_of
from rulewright.performer.trace import Trace

_MOST_RULES = 300


class Prospect(NamedTuple):
    value: str
    share: float
    """From -1 to 1: its support or, where the first rule wins, how much of its nearest rule is met."""
    words: str
    held: Any


def prospects(trace: Trace, goal: Attribute) -> list[Prospect]:
    if goal.strategy.weighs:
        held = (choice_of(goal.type) or goal.type).read
        return [
            Prospect(value_words(v), cf, certainty_words(cf), held(v, goal.name)) for v, cf in trace.candidates(goal)
        ]
    if goal.strategy is not Strategy.FIRST or goal.is_many or not goal.is_concluded:
        return []
    if not (trace.asking and trace.needs(goal)):
        value = trace.values[goal.index]
        return [
            Prospect(value_words(trace.plain(goal)), value.certainty, certainty_words(value.certainty), value.held)
        ] * value.known
    nearest: dict[object, tuple[float, str]] = {}
    for place, firing in enumerate(own for own in trace.firings(goal) if own.contends):
        if firing.value.known and (place < _MOST_RULES or firing.value.held not in nearest):
            premises = e.conjuncts(firing.clause.rule.condition)
            met = sum(trace.truth(premise).true for premise in premises)
            own = met / len(premises), f"{met} of {len(premises)} met"
            nearest[firing.value.held] = max(nearest.get(firing.value.held, own), own, key=lambda pair: pair[0])
        if firing.true:
            break
    else:
        if goal.default is not None:
            nearest.setdefault(goal.default, (0.0, "by default"))
    found = (Prospect(value_words(goal.type.show(held)), *own, held) for held, own in nearest.items())
    return sorted(found, key=lambda prospect: -prospect.share)
