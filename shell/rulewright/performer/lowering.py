"""The meaning of conditions and expressions, in Kleene's three-valued logic, written once in primitives."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from rulewright.errors import Problem, Source
from rulewright.knowledge import expressions as e
from rulewright.knowledge import types as t
from rulewright.knowledge.program import Clause
from rulewright.performer import numbers
from rulewright.performer.primitives import Primitives, Term
from rulewright.performer.terms import Truth, Value, given, is_decided, is_one, truth_where, weakest

_OPERATIONS: dict[str, Callable[[Term, Term], Term]] = {
    "+": lambda a, b: a + b,
    "-": lambda a, b: a - b,
    "*": lambda a, b: a * b,
}


class Lowering:
    """Lowers expressions, given the values of the attributes that they read."""

    def __init__(self, ops: Primitives, source: Source) -> None:
        self.ops = ops
        self.values: dict[int, Value] = {}
        self.supports: dict[int, dict[Any, Term]] = {}
        """For an attribute that weighs evidence, the support for each candidate."""
        self.kept: dict[object, Any] = {}
        """The firings of clauses that an earlier case has worked out, and that are known to hold for this one."""
        self.source = source
        self.is_reviewing = False
        """Whether the case has been run, and is now being looked over for an explanation."""
        self.guard: Term = False
        """Where what is being lowered is really computed. Only there is an overflow an error."""

    def awaited(self, subject: e.Expression | Clause) -> bool:
        """Whether a question that has not been asked yet could change this. Only a consultation has any."""
        return False

    @contextmanager
    def reviewing(self) -> Iterator[None]:
        """For looking into a branch that may never be taken, where an overflow is no error."""
        before, self.guard, self.is_reviewing = (self.guard, self.is_reviewing), False, True
        try:
            yield
        finally:
            self.guard, self.is_reviewing = before

    # ---- Conditions

    def truth(self, node: e.Expression) -> Truth:
        ops = self.ops
        if type(node) is e.Test:
            return self._test(node)
        match node:
            case e.Conjunction():
                parts = [self.truth(part) for part in node.parts]
                return self._junction(ops.all, parts, weakest(ops, [part.degree for part in parts]))
            case e.Disjunction():
                return self.either([self.truth(part) for part in node.parts])
            case e.Negation():
                return self._negated(self.truth(node.operand), 1.0)
            case e.Comparison():
                return self._comparison(node)
            case e.Has():
                text = self.value(node.operand)
                return truth_where(ops, text.known, ops.apply("has", text.held, node.search), text.certainty)
        value = self.value(node)
        return truth_where(ops, value.known, value.held, value.certainty)

    def _junction(self, join: Callable[..., Term], parts: list[Truth], degree: Term) -> Truth:
        true = join(*[part.true for part in parts])
        for part in parts:
            if part.true is not part.possible:
                return Truth(true, join(*[part.possible for part in parts]), degree)
        return Truth(true, true, degree)

    def either(self, parts: list[Truth]) -> Truth:
        ops = self.ops
        truth = self._junction(ops.any, parts, 1.0)
        if not all(is_one(part.degree) for part in parts):
            truth.degree = ops.greatest(ops.pick(part.true, part.degree, 0.0) for part in parts)
            if not truth.decided:
                lowest = weakest(ops, [ops.pick(part.possible, part.degree, 1.0) for part in parts])
                truth.degree = ops.pick(truth.true, truth.degree, lowest)
        return truth

    def _negated(self, truth: Truth, degree: Term) -> Truth:
        true = self.ops.negate(truth.possible)
        return Truth(true, true if truth.decided else self.ops.negate(truth.true), degree)

    def _test(self, node: e.Test) -> Truth:
        ops, value = self.ops, self.value(node.operand)
        if value.members:
            passes = self._any_member(node, value)
        else:
            holds = ops.apply("among", value.held, node.values) if node.values else False
            for interval in node.intervals:
                holds = ops.any(holds, self._within(node.operand.type, value, interval))
            known = value.known
            if node.vague:
                known = ops.all(known, ops.negate(ops.apply("among", value.held, node.vague)))
            passes = truth_where(ops, known, holds, value.certainty)
        if node.blank and value.known is not True and not self.awaited(node.operand):
            true = ops.any(ops.negate(value.known), passes.true)
            can_be_undecided = bool(node.vague or value.members)
            degree = ops.pick(value.known, passes.degree, 1.0)
            passes = Truth(true, passes.possible if can_be_undecided else true, degree)
        return self._negated(passes, value.certainty) if node.negated else passes

    def _any_member(self, node: e.Test, value: Value) -> Truth:
        ops = self.ops
        vague = [Truth(False, value.members[code].possible) for code in sorted(node.vague)]
        found = self.either([value.members[code] for code in sorted(node.values)] + vague)
        if value.known is True:
            return found
        degree = ops.pick(value.known, found.degree, value.certainty)
        return Truth(ops.all(value.known, found.true), ops.any(ops.negate(value.known), found.possible), degree)

    def _within(self, type_: t.Type, value: Value, interval: e.Interval) -> Term:
        low, high, open_bottom, open_top = interval
        above = low is None or self.compare(type_, value, ">" if open_bottom else ">=", Value(low))
        return self.ops.all(above, high is None or self.compare(type_, value, "<" if open_top else "<=", Value(high)))

    def compare(self, type_: t.Type, first: Value, operator: str, second: Value) -> Term:
        ops, is_real = self.ops, type(type_) is t.Number
        if operator == "<>":
            return ops.negate(self.compare(type_, first, "=", second))
        if operator == "=":
            if first.members:
                pairs = zip(first.members, second.members, strict=True)
                return ops.all(*(ops.apply("equal", a.true, b.true) for a, b in pairs))
            return numbers.equal(ops, first, second) if is_real else ops.apply("equal", first.held, second.held)
        if operator[0] == "<":
            first, second = second, first
        if len(operator) == 1:
            return numbers.exceeds(ops, first, second) if is_real else first.held > second.held
        return ops.negate(numbers.exceeds(ops, second, first)) if is_real else first.held >= second.held

    def _comparison(self, node: e.Comparison) -> Truth:
        ops, type_ = self.ops, node.parts[0].type
        first, second = map(self.value, node.parts)
        known = ops.all(first.known, second.known)
        if isinstance(type_, t.Choice) and type_.parents:
            # What lies under a node follows it, so a node and its last descendant bound them all.
            for upper, lower in ((first.held, second.held), (second.held, first.held)):
                known = ops.all(known, ops.any(lower <= upper, lower > ops.apply("lookup", upper, type_.lasts)))
        holds = self.compare(type_, first, node.operator, second)
        return truth_where(ops, known, holds, weakest(ops, [first.certainty, second.certainty]))

    # ---- Values

    def value(self, node: e.Expression) -> Value:
        if type(node) is e.Reference:
            return self.values[node.attribute]
        ops = self.ops
        match node:
            case e.Constant():
                return given(ops, node.type, node.value)
            case e.Conversion():
                return self._converted(node)
            case e.Arithmetic():
                parts = [self.value(part) for part in node.parts]
                result = parts[0]
                for operator, part in zip(node.operators, parts[1:], strict=True):
                    result = self.operate(node, result, operator, part)
                result.certainty = weakest(ops, [part.certainty for part in parts])
                return result
            case e.Function():
                parts = [self.value(part) for part in node.parts]
                result = self._function(node, parts)
                known = ops.all(result.known, *(part.known for part in parts))
                return Value(result.held, known, weakest(ops, [part.certainty for part in parts]), result.noise)
            case e.Conditional():
                return self._conditional(node)
            case e.Certainty():
                return self._certainty(node)
            case e.Lookup():
                return self.lookup(node)
            case e.Hosted():
                return self._hosted(node)
        truth = self.truth(node)
        return Value(truth.true, is_decided(ops, truth), ops.pick(truth.possible, truth.degree, 1.0))

    def lookup(self, node: e.Lookup) -> Value:
        """Only what runs with a working memory has facts to look up."""
        raise NotImplementedError

    def _hosted(self, node: e.Hosted) -> Value:
        ops, parts = self.ops, [self.value(part) for part in node.parts]
        wanted = ops.all(self.is_reviewing or self.guard, *(part.known for part in parts))
        result = ops.apply("host", node.function, wanted, *(numbers.tidied(ops, part) for part in parts))
        known = ops.apply("known", result)
        held = ops.apply("typed", ops.pick(known, result, node.type.placeholder), node.type.placeholder)
        return Value(held, known, weakest(ops, [part.certainty for part in parts]))

    def value_where(self, condition: Term, node: e.Expression) -> Value:
        if type(node) is e.Constant:
            return given(self.ops, node.type, node.value)
        outer = self.guard
        self.guard = self.ops.all(outer, condition)
        value = self.value(node)
        self.guard = outer
        return value

    def choose(self, choose: Callable[[list[Term]], Term], options: list[Value]) -> Value:
        chosen = Value(None, choose([option.known for option in options]))
        chosen.certainty = choose([option.certainty for option in options])
        if options[0].members:
            members = []
            for truths in zip(*(option.members for option in options), strict=True):
                true = choose([truth.true for truth in truths])
                decided = all(truth.decided for truth in truths)
                possible = true if decided else choose([truth.possible for truth in truths])
                members.append(Truth(true, possible, choose([truth.degree for truth in truths])))
            chosen.members = tuple(members)
            return chosen
        chosen.held = choose([option.held for option in options])
        if any(option.noise is not None for option in options):
            chosen.noise = choose([numbers.noise(self.ops, option) for option in options])
        return chosen

    def _converted(self, node: e.Conversion) -> Value:
        value, source = self.value(node.operand), type(node.operand.type)
        if node.table:
            return Value(self.ops.apply("lookup", value.held, node.table), value.known, value.certainty)
        if source is type(node.type):
            return value
        held = self.ops.apply("real" if isinstance(node.type, t.Number) else "integer", value.held)
        return Value(held, value.known, value.certainty)

    def _conditional(self, node: e.Conditional) -> Value:
        ops, truth = self.ops, self.truth(node.parts[0])
        branches = [
            self.value_where(truth.true, node.parts[1]),
            self.value_where(ops.negate(truth.possible), node.parts[2]),
        ]
        result = self.choose(ops.chooser([truth.true]), branches)
        result.known = ops.all(is_decided(ops, truth), result.known)
        result.certainty = weakest(ops, [result.certainty, ops.pick(truth.possible, truth.degree, 1.0)])
        return result

    def _certainty(self, node: e.Certainty) -> Value:
        ops, truth = self.ops, self._test(node.test)
        if node.attribute in self.supports:
            return Value(ops.pick(truth.true, truth.degree, self.supports[node.attribute].get(node.value, 0.0)))
        return Value(ops.pick(truth.true, truth.degree, 0.0), is_decided(ops, truth))

    # ---- Arithmetic

    def operate(self, node: e.Expression, first: Value, operator: str, second: Value) -> Value:
        """One step of the arithmetic in `node`, which has the type of the result."""
        ops = self.ops
        if isinstance(node.type, t.Number):
            return self._bounded(node, *numbers.operate(ops, first, operator, second))
        operation = _OPERATIONS[operator]
        result = Value(operation(first.held, second.held), ops.all(first.known, second.known))
        if type(node) is e.Arithmetic and node.type != t.INTEGER:
            return result
        estimate = operation(ops.apply("real", first.held), ops.apply("real", second.held))
        return self._bounded(node, result, ops.apply("overflowed", result.held, estimate))

    def _bounded(self, node: e.Expression, result: Value, too_large: Term) -> Value:
        if too_large is False:
            return result
        ops, source = self.ops, self.source
        limit = "does not fit in 64 bits" if isinstance(node.type, t.Integer) else f"is beyond {t.LARGEST_NUMBER}"
        ops.refuse(
            ops.all(self.guard, result.known, too_large),
            lambda: Problem(f"the result of this calculation {limit}", source.place(node.syntax.span)),
        )
        result.held = ops.pick(too_large, node.type.placeholder, result.held)
        return result

    def _function(self, node: e.Function, parts: list[Value]) -> Value:
        ops, name, first = self.ops, node.name, parts[0]
        if name in ("min", "max"):
            for part in parts[1:]:
                better = part.held < first.held if name == "min" else part.held > first.held
                first = self.choose(ops.chooser([better]), [part, first])
            return first
        if name == "days":
            return Value(parts[1].held - first.held)
        if name in ("years", "months"):
            span = ops.apply("calendar", parts[1].held) - ops.apply("calendar", first.held)
            count = ops.apply("abs", span) // (32 if name == "months" else 32 * 12)
            return Value(ops.pick(span < 0, 0 - count, count))
        if name == "abs":
            if isinstance(node.type, t.Number):
                return Value(ops.apply("abs", first.held), noise=first.noise)
            return Value(ops.pick(first.held < 0, self.operate(node, Value(0), "-", first).held, first.held))
        if name in ("sqrt", "log", "exp"):
            return self._bounded(node, *numbers.elementary(ops, name, first))
        if len(parts) > 1:
            return numbers.rounded(ops, first, parts[1].held)
        number = numbers.whole(ops, name, first)
        fits = ops.all(number >= -(2.0**63), number < 2.0**63)
        whole = Value(ops.apply("integer", ops.pick(fits, number, 0.0)), first.known)
        return self._bounded(node, whole, ops.negate(fits))
