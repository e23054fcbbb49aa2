"""Which question to ask next, so that a goal is settled early.

The open rules are run on a thousand imagined cases at once. In each of them an input is unavoidable if the winning
rule reads it, or if it alone stops an earlier rule. The input that is unavoidable most often is least likely to be a
wasted question. This only chooses among the inputs that a goal needs, so a poor guess costs a question and never
changes a conclusion.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from itertools import islice
from typing import Any

from rulewright.knowledge import expressions as e
from rulewright.knowledge import types as t
from rulewright.knowledge.program import Attribute, Kind, Strategy
from rulewright.performer.guesses import ALL, Guesses, Ways, places, union
from rulewright.performer.trace import Trace

_AS_GOOD = 0.95
"""The author's order stands among questions that come this near to the best."""
_MOST_RULES = 150
"""Of one attribute's open rules, so many are looked at. More would be slower, and hardly tell more."""


def most_telling(trace: Trace, goal: Attribute, needs: Sequence[Attribute]) -> Attribute:
    """Of the inputs that the goal needs, in their written order, the one to ask for first."""
    ready = [need for need in needs if need.when is None or not trace.backward.of(need.when).value]
    if len(ready) < 2:
        return (ready or needs)[0]
    unavoidable = Lookahead(trace, goal).unavoidable
    counts = [unavoidable[need.index].bit_count() for need in ready]
    enough = _AS_GOOD * max(counts)
    return next(need for need, count in zip(ready, counts, strict=True) if count >= enough)


class Lookahead:
    """Forward, the ways in which each open condition holds. Then backward, those in which it has to be known."""

    def __init__(self, trace: Trace, goal: Attribute) -> None:
        self._trace, self._guesses, self._needs = trace, trace.program.analysed(Guesses), trace.backward.of
        self._open_parts: dict[e.Expression, list[tuple[e.Expression, Ways]]] = {}
        self._values: dict[int, dict[Any, Ways]] = {}
        self._rules: dict[int, list[tuple[e.Expression, Ways]]] = {}
        """For each attribute, what its value rests on, and the ways in which it does."""
        self.unavoidable: defaultdict[int, Ways] = defaultdict(int, {goal.index: ALL})
        attributes = self._open_attributes(goal)
        for attribute in attributes:
            self._rules[attribute.index] = self._imagine(attribute)
        for attribute in reversed(attributes):
            if wanted := self.unavoidable[attribute.index]:
                for node, ways in self._rules[attribute.index]:
                    self._want(node, wanted & ways)

    def _open_attributes(self, goal: Attribute) -> list[Attribute]:
        program, needs = self._trace.program, self._trace.backward.attributes
        reached, waiting = {goal.index}, [goal.index]
        for index in waiting:
            fresh = [at for at in program.reads[index] if at >= 0 and at not in reached and needs[at].certainty]
            reached.update(fresh)
            waiting += fresh
        return [attribute for attribute in program.order if attribute.index in reached]

    def _imagine(self, attribute: Attribute) -> list[tuple[e.Expression, Ways]]:
        if attribute.kind is Kind.INPUT:
            return [] if attribute.when is None else [(attribute.when, ALL)]
        if attribute.definition is not None:
            if isinstance(attribute.type, t.Boolean):
                ways = self._holds(attribute.definition)
                self._values[attribute.index] = {True: ways, False: ways ^ ALL}
            return [(attribute.definition, ALL)]
        is_ranked = attribute.strategy is Strategy.FIRST and not attribute.is_many
        values: defaultdict[Any, Ways] = defaultdict(int)
        rests_on, reached, unclaimed = [], ALL, ALL
        for firing in islice((own for own in self._trace.firings(attribute) if own.contends), _MOST_RULES):
            clause = firing.clause
            holds = self._holds(clause.rule.condition) & reached
            rests_on.append((clause.rule.condition, reached))
            if type(clause.value) is not e.Constant:
                rests_on.append((clause.value, holds))
            elif clause.cf > 0:
                values[clause.value.value] |= holds & unclaimed
                unclaimed &= ~holds
            if clause.weight is not None:
                rests_on.append((clause.weight, holds))
            if (is_ranked or clause.rule.syntax.override) and not (reached := reached ^ holds):
                break
        values[attribute.default] |= unclaimed
        if isinstance(attribute.type, t.Boolean | t.Choice):
            self._values[attribute.index] = values
        return rests_on

    def _holds(self, node: e.Expression) -> Ways:
        needs = self._needs(node)
        if not needs.value:
            return 0 if needs.may_fail else ALL
        if (ways := self._guesses.passing.get(node)) is not None:
            return ways
        if isinstance(node, e.Conjunction | e.Disjunction):
            return self._junction(node)
        if isinstance(node, e.Negation):
            return self._holds(node.operand) ^ ALL
        subject = node.operand if isinstance(node, e.Test) else node
        values = self._values.get(subject.attribute) if isinstance(subject, e.Reference) else None
        if values is None:
            return self._guesses.toss(node)
        if not isinstance(node, e.Test):
            return values.get(True, 0)
        ways = union(own for value, own in values.items() if value is not None and any(places(node, [value])))
        return ways ^ ALL if node.negated else ways

    def _junction(self, node: e.Conjunction | e.Disjunction) -> Ways:
        """A part has to be known where no other part decides the whole."""
        flip = ALL if isinstance(node, e.Conjunction) else 0
        deciding = [self._holds(part) ^ flip for part in node.parts]
        once = twice = 0
        for ways in deciding:
            twice |= once & ways
            once |= ways
        undecided, alone = once ^ ALL, once ^ twice
        self._open_parts[node] = [
            (part, undecided | (alone & ways)) for part, ways in zip(node.parts, deciding, strict=True)
        ]
        return once ^ flip

    def _want(self, node: e.Expression, ways: Ways) -> None:
        if type(node) is e.Test:
            node = node.operand
        if type(node) is e.Reference:
            self.unavoidable[node.attribute] |= ways
        elif ways and self._needs(node).certainty:
            for part, own in self._open_parts.get(node) or [(part, ALL) for part in node.operands]:
                self._want(part, ways & own)
