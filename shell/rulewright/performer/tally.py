"""How a conclusion stands against its rivals: the candidates, a tie, and the rules that could not be decided."""

from __future__ import annotations

from itertools import compress
from typing import Any, NamedTuple

from rulewright.knowledge.program import Attribute, Clause
from rulewright.knowledge.types import choice_of
from rulewright.performer.primitives import Primitives, Term
from rulewright.performer.strategies import Outcome, by_candidate, voted


class Tally(NamedTuple):
    """What `tally` gives for one case."""

    attribute: Attribute
    doubts: tuple[bool, ...] = ()
    """For each rule in turn, whether it is undecided and could have counted."""
    rivals: tuple[tuple[Any, bool, float, float], ...] = ()
    """Each candidate's held value, whether anything speaks of it, its total and its support."""
    is_weighed: bool = False
    """Whether the evidence gave the value, and not an override or the default."""
    is_voted: bool = False

    @property
    def undecided(self) -> list[Clause]:
        return list(compress(self.attribute.overrides + self.attribute.clauses, self.doubts))

    @property
    def candidates(self) -> list[tuple[Any, float]]:
        """Each value that a rule has spoken of and its support, best first."""
        show = (choice_of(self.attribute.type) or self.attribute.type).show
        ranked = sorted(self.rivals, key=lambda rival: -rival[2])
        return [(show(held), support) for held, is_named, _, support in ranked if is_named]

    @property
    def is_tied(self) -> bool:
        totals = [total for _, _, total, _ in self.rivals]
        return self.is_weighed and totals.count(max(totals, default=0.0)) > 1


def tally(ops: Primitives, attribute: Attribute, outcome: Outcome) -> Term:
    is_overridden = ops.any(*(firing.true for firing in outcome.ranked))
    is_weighed = ops.all(not attribute.is_many, outcome.value.known, outcome.supported, ops.negate(is_overridden))
    rivals = _rivals(ops, attribute, outcome) if outcome.supports else []
    return ops.pack(ops.pack(*doubts(ops, outcome)), ops.pack(*rivals), is_weighed, voted(ops, attribute, outcome))


def doubts(ops: Primitives, outcome: Outcome) -> list[Term]:
    """Whether each rule is undecided, and comes before any ranked rule that is true."""
    found, reached = [], True
    for place, firing in enumerate(outcome.ranked + outcome.pooled):
        found.append(firing.true is not firing.possible and ops.all(reached, firing.possible, ops.negate(firing.true)))
        if place < len(outcome.ranked) and (reached := ops.all(reached, ops.negate(firing.true))) is False:
            break
    return found


def _rivals(ops: Primitives, attribute: Attribute, outcome: Outcome) -> list[Term]:
    rivals, winner = [], outcome.otherwise
    for held, firings in by_candidate(attribute, outcome.pooled).items():
        support = outcome.supports[held]
        # A value may win by the votes against the others, with no rule of its own.
        wins = not attribute.is_many and ops.all(
            winner.known, ops.apply("equal", winner.held, held), ops.negate(ops.apply("equal", support, 0.0))
        )
        rivals.append(ops.pack(held, ops.any(wins, *(own.true for own in firings)), outcome.totals[held], support))
    return rivals
