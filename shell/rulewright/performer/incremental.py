"""A trace that follows a changing case, by working out again only what the change can reach."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable
from typing import Any

from rulewright.knowledge import expressions as e
from rulewright.knowledge.cases import Case
from rulewright.knowledge.program import Attribute, Clause, Program
from rulewright.performer.strategies import fire
from rulewright.performer.terms import Truth, Value
from rulewright.performer.trace import Trace

_REQUIREMENTS = -1
"""Stands for the `require` statements, among the readers of an attribute."""


class Readers:
    """For each attribute, all that reads it directly."""

    def __init__(self, program: Program) -> None:
        self.parts: defaultdict[int, list[e.Expression | Clause]] = defaultdict(list)
        self.attributes: defaultdict[int, set[int]] = defaultdict(set)
        self.waiting: set[int] = set()
        """The attributes whose values depend on what is still to be asked, and not only on other values."""
        self.doubted: set[int] = set()
        """Those whose runners-up are read, by `certainty`."""
        for attribute in program.attributes:
            for clause in attribute.overrides + attribute.clauses:
                for index in self._note(attribute.index, clause.rule.condition, clause.value, clause.weight):
                    self.parts[index].append(clause)
            self._note(attribute.index, attribute.when, attribute.definition)
            for index in program.reads[attribute.index]:
                self.attributes[index].add(attribute.index)
            if attribute.skip:
                self.waiting.add(attribute.index)
        for index in self._note(_REQUIREMENTS, *(requirement.condition for requirement in program.requirements)):
            self.attributes[index].add(_REQUIREMENTS)

    def _note(self, owner: int, *nodes: e.Expression | None) -> set[int]:
        reads: set[int] = set()
        for node in filter(None, nodes):
            own = {node.attribute} if type(node) is e.Reference else self._note(owner, *node.operands)
            if type(node) is e.Certainty:
                self.doubted.add(node.attribute)
            elif type(node) is e.Test and node.blank:
                self.waiting.add(owner)
            for index in own:
                self.parts[index].append(node)
            reads |= own
        return reads


class LiveTrace(Trace):
    """A consultation's trace, for a program without a working memory. The earlier trace keeps its values."""

    def __init__(self, program: Program, case: Case, earlier: LiveTrace | None = None) -> None:
        self._readers = program.analysed(Readers)
        self._earlier = earlier
        super().__init__(program, case, asking=True)
        self._earlier = None

    def truth(self, node: e.Expression) -> Truth:
        truth: Truth | None = self.kept.get(node)
        if truth is None:
            truth = super().truth(node)
            # A branch that is not taken may hide an overflow, which would count if it were taken later.
            if self.guard is True:
                self.kept[node] = truth
        return truth

    def evaluate(self, attribute: Attribute, read: Callable[[Attribute], Value]) -> Value:
        value = super().evaluate(attribute, read)
        self.kept.update(zip(attribute.overrides + attribute.clauses, self.firings(attribute), strict=True))
        return value

    def chain(self, read: Callable[[Attribute], Value]) -> None:
        earlier = self._earlier
        if earlier is None:
            super().chain(read)
            return
        self.values, self.outcomes, self.supports = dict(earlier.values), dict(earlier.outcomes), dict(earlier.supports)
        self.backward.attributes = dict(earlier.backward.attributes)
        # To copy these would take as long as all the rest. The earlier trace works out again whatever it is asked for.
        self.kept, earlier.kept = earlier.kept, {}
        self.backward.known, earlier.backward.known = earlier.backward.known, {}
        self.guard = True
        self._propagate(earlier, {index for index, _ in self.case.items() ^ earlier.case.items()})
        for requirement in self.program.requirements:
            self.require(requirement)
        self.guard, self.is_reviewing = False, True

    def _propagate(self, earlier: LiveTrace, unvalued: set[int]) -> None:
        """An answer changes what far more attributes need than it changes values, so the two are followed apart."""
        readers, backward, unsettled = self._readers, self.backward, set(unvalued)
        for attribute in self.program.order:
            index = attribute.index
            if index not in unsettled:
                continue
            is_changed = index in readers.doubted
            if (index in unvalued or index in readers.waiting) and not self._fires_as_before(attribute):
                self.values[index] = self.evaluate(attribute, self.read)
                is_changed = is_changed or self.values[index] != earlier.values[index]
            backward.settle(attribute)
            if not is_changed and backward.attributes[index] == earlier.backward.attributes[index]:
                continue
            followers, parts = readers.attributes.get(index, set()), readers.parts.get(index, [])
            unsettled |= followers
            _forget(backward.known, parts)
            if is_changed:
                unvalued |= followers
            if is_changed or not followers.isdisjoint(readers.waiting):
                _forget(self.kept, parts)

    def _fires_as_before(self, attribute: Attribute) -> bool:
        """Most answers leave a rule as undecided as it was, and then its attribute need not be concluded again."""
        if not attribute.is_concluded:
            return False
        for place, before in enumerate(self.firings(attribute)):
            if (clause := before.clause) not in self.kept:
                self.kept[clause] = fire(self, attribute, clause, place < len(attribute.overrides))
            if self.kept[clause] is not before and self.kept[clause] != before:
                return False
        return True


def _forget(cache: dict[Any, Any], keys: list[e.Expression | Clause]) -> None:
    for key in keys:
        cache.pop(key, None)
