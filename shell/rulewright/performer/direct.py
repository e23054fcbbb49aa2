"""Evaluation of one case with plain values, and with the facts of a working memory if there is one."""

from __future__ import annotations

from typing import TYPE_CHECKING

from rulewright.knowledge import expressions as e
from rulewright.knowledge.cases import Case, Graded
from rulewright.knowledge.program import Attribute, Program
from rulewright.performer import numbers
from rulewright.performer.forward import Forward
from rulewright.performer.primitives import Primitives
from rulewright.performer.terms import Value, given, weakest

if TYPE_CHECKING:
    from rulewright.performer.relational.engine import Engine

_DONT_KNOW = Graded(None)


class Direct(Forward):
    def __init__(self, program: Program, case: Case, memory: Engine | None = None) -> None:
        super().__init__(program, Primitives())
        self.case, self.memory = case, memory
        self.variables: dict[e.Variable, object] = {}
        """The values of one match, while it is being explained."""
        if memory is not None:
            self.assigned = memory.assigned

    def read(self, attribute: Attribute) -> Value:
        held, certainty = self.case.get(attribute.index, _DONT_KNOW)
        known = held is not None
        return given(self.ops, attribute.type, held if known else attribute.type.placeholder, known, certainty)

    def value(self, node: e.Expression) -> Value:
        if type(node) is e.Reference:
            return self.values[node.attribute]
        return _or_unknown(node, self.variables[node]) if type(node) is e.Variable else super().value(node)

    def key(self, node: e.Lookup) -> tuple[object, ...]:
        values = map(self.value, node.parts)
        return tuple(numbers.tidied(self.ops, value) if value.known else None for value in values)

    def lookup(self, node: e.Lookup) -> Value:
        assert self.memory is not None
        value = _or_unknown(node, self.memory.probe(node, self.source)(*self.key(node)))
        value.certainty = weakest(self.ops, [self.value(attribute).certainty for attribute in node.doubts])
        return value


def _or_unknown(node: e.Expression, held: object) -> Value:
    return Value(node.type.placeholder, False) if held is None else Value(held)
