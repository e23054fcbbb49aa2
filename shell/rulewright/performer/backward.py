"""Backward chaining: which unasked inputs could still change a conclusion, in the order to ask them."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from itertools import chain
from typing import NamedTuple

from rulewright.knowledge import expressions as e
from rulewright.knowledge import types as t
from rulewright.knowledge.program import Attribute, Clause, Kind, Strategy
from rulewright.performer.direct import Direct
from rulewright.performer.strategies import Firing
from rulewright.performer.terms import Value, is_vague

Inputs = tuple[int, ...]


class Needs(NamedTuple):
    """What is still open about a value or a condition."""

    value: Inputs = ()
    """The inputs that could change it."""
    certainty: Inputs = ()
    """Those, and the inputs that could change only its certainty."""
    may_hold: bool = True
    may_fail: bool = True


_SETTLED = Needs()
_FAILED = Needs(may_hold=False)


def _merged(groups: Iterable[Inputs]) -> Inputs:
    filled = list(filter(None, groups))
    return tuple(dict.fromkeys(chain(*filled))) if len(filled) > 1 else filled[0] if filled else ()


def _together(parts: Sequence[Needs], may_hold: bool = True, may_fail: bool = True) -> Needs:
    values, certainties = [part.value for part in parts], [part.certainty for part in parts]
    value = _merged(values)
    return Needs(value, value if certainties == values else _merged(certainties), may_hold, may_fail)


class Backward:
    """Follows a forward pass over one case, attribute by attribute, so that no chain is too deep."""

    def __init__(self, forward: Direct, unasked: frozenset[int], refine: bool) -> None:
        """With `refine`, an answer that names too general a tree node counts as still needed."""
        self._forward, self._unasked, self._refine = forward, unasked, refine
        self.known: dict[e.Expression | Clause, Needs] = {}
        self.attributes: dict[int, Needs] = {}

    def settle(self, attribute: Attribute) -> None:
        if attribute.definition is not None:
            needs = self.of(attribute.definition)
        elif attribute.is_concluded:
            needs = self._concluded(attribute)
        else:
            needs = self._input(attribute)
        if attribute.index in self._forward.program.acted_on:
            needs = _together([self._steering(), needs])
        self.attributes[attribute.index] = needs

    def sought(self, attribute: Attribute) -> Inputs:
        """The attribute's needs. Those that reach it through productions have not yet been checked for follow-ups."""
        needs = self.attributes[attribute.index].value
        if not self._forward.program.productions:
            return needs
        own = (self._input(self._forward.program.attributes[at]).value if at >= 0 else (at,) for at in needs)
        return _merged(own)

    def _steering(self) -> Needs:
        """Nobody can tell what productions will do without running them, so all that they read is needed."""
        program, memory = self._forward.program, self._forward.memory
        assert memory is not None
        read = program.upstream(program.read_by_productions)
        inputs = (*sorted(read & self._unasked), *(~index for index in sorted(memory.unlisted) if ~index in read))
        return Needs(inputs, inputs)

    def _facts(self, node: e.Lookup) -> Needs:
        program, memory = self._forward.program, self._forward.memory
        assert memory is not None
        upstream = program.upstream([~node.relation], acted=False)
        steering = self._steering() if upstream & program.acted_on else _SETTLED
        attributes = [index for index in sorted(upstream) if index >= 0 and self.attributes[index].certainty]
        # What is decided while attributes are unknown stays so, unless a rule looks at how far they are known.
        derivations = (d for index in upstream if index < 0 for d in program.derivations.get(~index, ()))
        parts = e.walk(*(part for derivation in derivations for part in derivation.expressions))
        is_provisional = bool(attributes) and (
            any(isinstance(p, e.Certainty) or (isinstance(p, e.Test) and p.blank and e.references(p)) for p in parts)
            or any(self.attributes[index].value and memory.attributes.values[index].known for index in attributes)
        )
        doubts = _together([self.of(attribute) for attribute in node.doubts])
        if self._forward.value(node).known and not is_provisional and not steering.value:
            return _together([Needs((), doubts.certainty), *map(self.of, node.parts)])
        unlisted = tuple(~index for index in sorted(memory.unlisted) if ~index in upstream)
        inputs = _merged([steering.value, unlisted, *(self.attributes[index].certainty for index in attributes)])
        return Needs(inputs, inputs)

    def _input(self, attribute: Attribute) -> Needs:
        own: Inputs = (attribute.index,) if attribute.index in self._unasked else ()
        if attribute.when is not None:
            when = self.of(attribute.when)
            if not when.value and not self._forward.truth(attribute.when).possible:
                return _SETTLED
            own = _merged([when.value, own])
        return Needs(own, own)

    # ---- Expressions

    def of(self, node: e.Expression) -> Needs:
        needs = self.known.get(node)
        if needs is None:
            needs = self.known[node] = self._expression(node)
        return needs

    def _expression(self, node: e.Expression) -> Needs:
        if isinstance(node, e.Conjunction | e.Disjunction):
            return self._junction(node)
        if isinstance(node, e.Negation):
            operand = self.of(node.operand)
            return Needs(operand.value, operand.value, operand.may_fail, operand.may_hold)
        needs = self._operands(node)
        if needs.value or not isinstance(node.type, t.Boolean):
            return needs
        truth = self._forward.truth(node)
        if self._refine and truth.possible and not truth.true and isinstance(node, e.Test | e.Comparison):
            vague = tuple(index for index in e.references(node) if self._is_vague(index))
            if vague:
                return Needs(vague, _merged([vague, needs.certainty]))
        # A false test of a doubtful value is simply false, but the value's own certainty still counts.
        certainty = needs.certainty if truth.possible or isinstance(node, e.Reference) else ()
        return Needs((), certainty, truth.true, not truth.possible)

    def _is_vague(self, index: int) -> bool:
        attribute, value = self._forward.program.attributes[index], self._forward.values[index]
        return attribute.kind is Kind.INPUT and value.known and is_vague(self._forward.ops, attribute.type, value)

    def _junction(self, node: e.Conjunction | e.Disjunction) -> Needs:
        if isinstance(node, e.Conjunction):
            parts, may_hold, may_fail = [], True, False
            for part in node.parts:
                parts.append(own := self.of(part))
                if not own.may_hold and _fails(own):
                    return _FAILED
                may_hold, may_fail = may_hold and own.may_hold, may_fail or own.may_fail
            return _together(parts, may_hold, may_fail)
        parts = [self.of(part) for part in node.parts]
        if holding := [(part, needs) for part, needs in zip(node.parts, parts, strict=True) if _holds(needs)]:
            is_sure = any(not needs.certainty and self._forward.truth(part).degree == 1 for part, needs in holding)
            return Needs((), () if is_sure else _together(parts).certainty, True, False)
        return _together(parts, any(part.may_hold for part in parts), all(part.may_fail for part in parts))

    def _operands(self, node: e.Expression) -> Needs:
        forward = self._forward
        if isinstance(node, e.Reference):
            needs = self.attributes[node.attribute]
            return needs if needs.may_hold and needs.may_fail else Needs(needs.value, needs.certainty)
        if isinstance(node, e.Lookup):
            return self._facts(node)
        if isinstance(node, e.Certainty):
            # The runners-up keep their support even where an override has settled the value.
            attribute = forward.program.attributes[node.attribute]
            rest = self._rest(attribute)[1].certainty if attribute.strategy.weighs else ()
            inputs = _merged([self.attributes[node.attribute].certainty, rest])
            return Needs(inputs, inputs)
        if isinstance(node, e.Conditional):
            with forward.reviewing():
                return self._conditional(*node.parts)
        operands = node.operands
        parts = [self.of(operand) for operand in operands]
        needs = _together(parts)
        if len(parts) < 2:
            return needs
        # One operand that will never be known leaves nothing to ask.
        lost = any(
            not part.value and not forward.value(operand).known for operand, part in zip(operands, parts, strict=True)
        )
        return Needs((), needs.certainty) if lost else needs

    def _conditional(self, test: e.Expression, then: e.Expression, otherwise: e.Expression) -> Needs:
        condition = self.of(test)
        if condition.value:
            return _together([condition, self.of(then), self.of(otherwise)])
        needs = _together([condition, self.of(then if condition.may_hold else otherwise)])
        return needs if condition.may_hold or condition.may_fail else Needs((), needs.certainty)

    # ---- Conclusions

    def clause(self, clause: Clause, weighed: bool = False) -> Needs:
        """For one rule. Where evidence is weighed, the certainty of its condition can change the winner."""
        if weighed and (condition := self.of(clause.rule.condition)).value is not condition.certainty:
            return self._clause(clause, weighed)
        needs = self.known.get(clause)
        if needs is None:
            needs = self.known[clause] = self._clause(clause, False)
        return needs

    def _clause(self, clause: Clause, weighed: bool) -> Needs:
        condition = self.of(clause.rule.condition)
        if _fails(condition):
            return _FAILED
        if weighed:
            condition = Needs(condition.certainty, condition.certainty, condition.may_hold, condition.may_fail)
        if type(clause.value) is e.Constant and clause.weight is None:
            return condition
        amounts = [part for part in (clause.value, clause.weight) if part and not isinstance(part, e.Constant)]
        if not amounts:
            return condition
        inputs = _merged([self.of(part).value for part in amounts])
        lost = any(not self.of(part).value and not self._forward.value(part).known for part in amounts)
        return _together([condition, Needs(inputs, inputs)], condition.may_hold and not lost, condition.may_fail)

    def _concluded(self, attribute: Attribute) -> Needs:
        outcome = self._forward.outcomes[attribute.index]
        contenders: list[tuple[Value | None, Needs]] = []
        stuck: Value | None = None
        for place, firing in enumerate(outcome.ranked):
            needs = self.clause(firing.clause)
            skipped = attribute.skip and place >= len(attribute.overrides)
            if not needs.may_hold and (skipped or _fails(needs)):
                continue
            value = firing.clause.value
            is_fixed = firing.value.known and (type(value) is e.Constant or not self.of(value).value)
            contenders.append((firing.value if is_fixed else None, needs))
            if needs.may_hold and not self.of(firing.clause.rule.condition).value and (is_fixed or not skipped):
                break
            if not needs.value:
                # Undecided for good. With two such rules that disagree, nothing after them can help.
                if not is_fixed or (stuck and not self._agree(attribute, stuck, firing.value)):
                    contenders.append((None, _SETTLED))
                    break
                stuck = firing.value
        else:
            contenders.append(self._rest(attribute))
        every = _together([needs for _, needs in contenders])
        # Rules at the end that all give the same value need not be told apart.
        last = contenders[-1][0]
        while last and contenders and contenders[-1][0] and self._agree(attribute, last, contenders[-1][0]):
            contenders.pop()
        return Needs(_merged([needs.value for _, needs in contenders]), every.certainty)

    def _agree(self, attribute: Attribute, first: Value, second: Value) -> bool:
        return first.known == second.known and (
            first is second or not first.known or self._forward.compare(attribute.type, first, "=", second)
        )

    def _rest(self, attribute: Attribute) -> tuple[Value | None, Needs]:
        """What follows the ranked rules: the default, or the pooled rules."""
        outcome = self._forward.outcomes[attribute.index]
        if not outcome.pooled:
            return outcome.otherwise, _SETTLED
        strategy = attribute.strategy
        weighed = strategy.weighs or attribute.is_many
        rules = [(firing, self.clause(firing.clause, weighed)) for firing in outcome.pooled]
        if strategy is Strategy.MAX and not attribute.is_many:
            firm: dict[object, float] = {}
            for firing, needs in rules:
                if firing.true and not needs.value:
                    firm[firing.supported] = max(firing.strength, firm.get(firing.supported, 0.0))
            rules = [(firing, needs) for firing, needs in rules if firing.clause.cf > firm.get(firing.supported, 0.0)]
        live = _together([needs for _, needs in rules if needs.may_hold])
        # A rule that can no longer fire may still be shown false, and so stop holding the value back.
        if not attribute.skip and (live.value or not outcome.otherwise.known or not strategy.weighs):
            live = _together([live, *(needs for _, needs in rules if not needs.may_hold)])
        if not weighed and not attribute.skip and any(_is_stuck(firing, needs) for firing, needs in rules):
            live = Needs((), live.certainty)
        return None if live.value else outcome.otherwise, live


def _fails(needs: Needs) -> bool:
    return needs.may_fail and not needs.may_hold and not needs.value


def _holds(needs: Needs) -> bool:
    return needs.may_hold and not needs.may_fail and not needs.value


def _is_stuck(firing: Firing, needs: Needs) -> bool:
    return firing.possible and not needs.may_hold and not needs.may_fail
