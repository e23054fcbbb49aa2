"""Why a condition is true, false or undecided in one case."""

from __future__ import annotations

from rulewright.errors import listing
from rulewright.explain import phrases
from rulewright.explain.phrases import certainty_words, value_words
from rulewright.explain.steps import Status, Step
from rulewright.knowledge import expressions as e
from rulewright.knowledge import types as t
from rulewright.knowledge.program import Attribute, Kind
from rulewright.language import syntax as s
from rulewright.language.printer import render
from rulewright.performer.forward import plain
from rulewright.performer.trace import Trace


class Premises:
    """Explains conditions down to the attributes that they read. A subclass explains those."""

    def __init__(self, trace: Trace) -> None:
        self.trace = trace

    def how(self, attribute: Attribute) -> Step:
        raise NotImplementedError

    def why_not(self, attribute: Attribute, wanted: frozenset[object]) -> Step:
        raise NotImplementedError

    def lookup(self, node: e.Lookup, status: Status) -> Step:
        raise NotImplementedError

    def words(self, node: s.Node) -> str:
        return render(node)

    def _named(self, node: e.Expression) -> str:
        return phrases.subject_words(node) if isinstance(node.syntax, s.Variable) else self.words(node.syntax)

    def status(self, condition: e.Expression) -> Status:
        truth = self.trace.truth(condition)
        return Status.HOLDS if truth.true else Status.UNKNOWN if truth.possible else Status.FAILS

    def reasons(self, condition: e.Expression, status: Status | None = None) -> list[Step]:
        """The parts of the condition that make it what it is. Each step has the status of the whole."""
        own = self.status(condition)
        status = status or own
        if isinstance(condition, e.Negation):
            return self.reasons(condition.operand, status)
        if isinstance(condition, e.Conjunction | e.Disjunction):
            parts = [part for part in condition.parts if self.status(part) is own]
            if isinstance(condition, e.Disjunction) and own is Status.HOLDS:
                parts = [max(parts, key=lambda part: self.trace.truth(part).degree)]
            steps = [step for part in parts for step in self.reasons(part, status)]
            return list({step.claim: step for step in steps}.values())
        return [] if isinstance(condition, e.Constant) else [self._leaf(condition, own, status)]

    def stated(self, attribute: Attribute) -> Step:
        """An input's value, and how it came to have it."""
        value, trace = self.trace.values[attribute.index], self.trace
        claim = f"{attribute.name} is {value_words(trace.plain(attribute), attribute.unit)}"
        if production := trace.assigned.get(attribute.index):
            return Step(claim, f"set by {phrases.rule_words(production)}", rule=production)
        if value.known:
            doubt = f", with certainty {certainty_words(value.certainty)}" * (value.certainty < 1)
            return Step(claim, "you said" + doubt)
        if attribute.when is not None and not trace.truth(attribute.when).possible:
            return Step(claim, f"it applies only when {render(attribute.when.syntax)}", Status.UNKNOWN)
        note = "you did not know" if attribute.index in trace.case else "not asked yet"
        return Step(claim, note if trace.asking else "not given", Status.UNKNOWN)

    def _attribute(self, node: e.Expression) -> Attribute | None:
        node = _unconverted(node)
        return self.trace.program.attributes[node.attribute] if isinstance(node, e.Reference) else None

    def _value(self, node: e.Expression) -> object:
        node = _unconverted(node)
        return plain(self.trace.ops, node.type, self.trace.value(node))

    def _leaf(self, node: e.Expression, own: Status, status: Status) -> Step:
        if isinstance(node, e.Lookup):
            return self.lookup(node, status)
        subject = node.operand if isinstance(node, e.Test | e.Has) else node
        attribute, value = self._attribute(subject), self._value(subject)
        if isinstance(node, e.Comparison) and own is not Status.UNKNOWN:
            operator = node.operator if own is Status.HOLDS else phrases.OPPOSITE[node.operator]
            left, right = (f"{self._named(side)} ({value_words(self._value(side))})" for side in node.parts)
            claim = f"{left} is {phrases.relation_words(node.parts[0].type, operator)} {right}"
            return Step(claim, "", status, children=self.sources(node))
        name = attribute.name if attribute else self._named(subject)
        claim = f"{name} is {value_words(value, attribute.unit if attribute else None)}"
        words = ""
        if isinstance(node, e.Has) and value is not None:
            return self._search(node, name, str(value), own, status)
        if isinstance(node, e.Test) and value is not None:
            undecided = f"which does not settle {render(node.syntax)}"
            words = undecided if own is Status.UNKNOWN else phrases.test_words(node, own is Status.HOLDS, value)
        claim += f", {words}" * bool(words)
        if isinstance(aggregate := _unconverted(subject), e.Lookup):
            found = self.lookup(aggregate, status)
            return Step(claim, found.note, status, children=found.children)
        if attribute is None:
            return Step(claim, self.working(subject), status, children=self.sources(subject))
        if attribute.kind is Kind.INPUT:
            return Step(claim, self.stated(attribute).note, status)
        if attribute.definition is not None:
            definition = self.how(attribute)
            return Step(claim, definition.note, status, children=definition.children)
        if own is status is Status.FAILS:
            if isinstance(node, e.Reference):
                return self.why_not(attribute, frozenset([True]))
            if isinstance(node, e.Test) and node.values and not node.negated:
                return self.why_not(attribute, node.values)
        step = self.how(attribute)
        return Step(claim, "", status, children=[step]) if words or step.status is not status else step

    def _search(self, node: e.Has, name: str, text: str, own: Status, status: Status) -> Step:
        from rulewright.text.search import found_phrases

        found = found_phrases(text, node.search)
        verb = "has" if own is Status.HOLDS else "does not have"
        note = f"found {listing(found)}" if found else ""
        return Step(f"{name} {verb} ({render(node.search)})", note, status, children=self.sources(node))

    def sources(self, node: e.Expression) -> list[Step]:
        """How the attributes in a calculation got their values, leaving out what was simply given."""
        attributes = (self.trace.program.attributes[index] for index in e.references(node))
        steps = [self.how(a) for a in attributes if a.kind is not Kind.INPUT or not self.trace.values[a.index].known]
        return steps + [self.lookup(part, Status.HOLDS) for part in e.lookups(node)]

    def working(self, node: e.Expression) -> str:
        """A calculation with its values put in and, if it has no result though they are known, why."""
        values = {
            id(part.syntax): value_words(self._value(part)).removeprefix("about ")
            for part in e.walk(node)
            if isinstance(part, e.Reference | e.Lookup) and part.type != t.TEXT
        }
        if isinstance(node.syntax, s.Name | s.Variable) or isinstance(node, e.Constant | e.Lookup):
            return render(node.syntax) if isinstance(node.syntax, s.Name) else ""
        working = render(
            node.syntax, lambda part: self.words(part) if isinstance(part, s.Variable) else values.get(id(part))
        )
        for part in e.walk(node) if self._value(node) is None else ():
            is_calculation = isinstance(part, e.Arithmetic | e.Function)
            if is_calculation and self._value(part) is None and None not in map(self._value, part.operands):
                cause = "division by zero" if isinstance(part, e.Arithmetic) else "outside the domain of the function"
                return f"{working}: {cause}"
        return working


def _unconverted(node: e.Expression) -> e.Expression:
    while isinstance(node, e.Conversion):
        node = node.operand
    return node
