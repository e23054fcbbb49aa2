"""How an attribute got its value, and why it did not get another. Proofs are rebuilt from a trace on demand."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Hashable, Iterable
from typing import Any

from rulewright.errors import counted, listing
from rulewright.explain.phrases import alternatives, certainty_words, rule_words, value_words
from rulewright.explain.premises import Premises
from rulewright.explain.steps import Status, Step
from rulewright.knowledge import expressions as e
from rulewright.knowledge import types as t
from rulewright.knowledge.facts import Pattern
from rulewright.knowledge.program import Attribute, Kind, Strategy
from rulewright.language.printer import render
from rulewright.performer.forward import plain
from rulewright.performer.strategies import MYCIN_CUTOFF, Firing
from rulewright.performer.terms import Value
from rulewright.performer.trace import Trace

MOST_RULES_LISTED = 20


class Proofs(Premises):
    """A step's children are filled in from a queue, since a chain of rules may be thousands deep."""

    def __init__(self, trace: Trace) -> None:
        super().__init__(trace)
        self._steps: dict[Hashable, Step] = {}
        self._queue: deque[Step] = deque()
        self._unfinished: dict[int, Callable[[], Iterable[Step]]] = {}
        """By the identity of a step's list of children, which another step may share."""

    def finished(self, root: Step) -> Step:
        while self._queue:
            self.children(self._queue.popleft())
        return root

    def children(self, step: Step) -> list[Step]:
        """One level of an unfinished proof, for a reader who may never open the rest."""
        if make := self._unfinished.pop(id(step.children), None):
            step.children.extend(make())
        return step.children

    def pattern(self, pattern: Pattern) -> Step:
        raise NotImplementedError

    def _later(self, key: Hashable, step: Step, children: Callable[[], Iterable[Step]]) -> Step:
        self._steps[key] = step
        self._queue.append(step)
        self._unfinished[id(step.children)] = children
        return step

    # ---- How

    def how(self, attribute: Attribute) -> Step:
        if attribute in self._steps:
            return self._steps[attribute]
        if attribute.kind is Kind.INPUT:
            return self.stated(attribute)
        trace, definition = self.trace, attribute.definition
        value, words = trace.values[attribute.index], value_words(trace.plain(attribute), attribute.unit)
        status = Status.HOLDS if value.known else Status.UNKNOWN
        if definition is not None:
            if isinstance(definition.type, t.Boolean):
                step = Step(f"{attribute.name} is {words}", render(definition.syntax), status)
                return self._later(attribute, step, lambda: self.reasons(definition, status))
            step = Step(f"{attribute.name} is {words}", self.working(definition), status)
            return self._later(attribute, step, lambda: self.sources(definition))
        if not value.known:
            note = "" if trace.undecided(attribute) else "nothing supports a value, and there is no default"
            step = Step(f"{attribute.name} is unknown", note, status)
            return self._later(attribute, step, lambda: self._without_winner(attribute))

        claim = f"{attribute.name} = {words} ({certainty_words(value.certainty)})"
        if production := trace.assigned.get(attribute.index):
            condition = Step(f"when {render(production.syntax.condition)}", "at the time")
            because = production.syntax.because or ""
            return Step(f"{claim}, set by {rule_words(production)}", because, rule=production, children=[condition])
        credited = set(trace.credited(attribute))
        firings = [firing for firing in trace.firings(attribute) if firing.clause in credited]
        if not firings:
            agreed = any(firing.contends for firing in trace.undecided(attribute))
            cause = "by the votes against other values" if trace.is_voted(attribute) else "by default"
            step = Step(claim + (", whatever the undecided rules say" if agreed else f", {cause}"))
            return self._later(attribute, step, lambda: self._without_winner(attribute))
        if len(firings) == 1 and (firings[0].clause.rule.syntax.override or attribute.strategy is Strategy.FIRST):
            rule = firings[0].clause.rule
            step = Step(f"{claim}, by {rule_words(rule)}", self._remark(firings[0]), rule=rule)
            return self._later(attribute, step, lambda: [*self._grounds(firings[0]), *self._asides(attribute)])
        strategy = "" if attribute.strategy is Strategy.FIRST else f", by {attribute.strategy}"
        step = Step(f"{claim}, from {counted(len(firings), 'rule')}{strategy}")
        contributions = (self._rule(attribute, firing) for firing in firings)
        return self._later(attribute, step, lambda: [*contributions, *self._asides(attribute)])

    def _remark(self, firing: Firing) -> str:
        rule = firing.clause.rule.syntax
        evidence = rule.evidence and f"right in {rule.evidence.right.text} of {rule.evidence.covered.text} cases"
        return "; ".join(remark for remark in (rule.because, evidence) if remark)

    def _grounds(self, firing: Firing) -> list[Step]:
        """The premises of a rule, and the calculations in its conclusion."""
        steps = self.reasons(firing.clause.rule.condition)
        for node, value in ((firing.clause.value, firing.value), (firing.clause.weight, firing.weight)):
            if node is not None and value is not None and e.dependencies(node) and firing.possible:
                words = value_words(plain(self.trace.ops, node.type, value))
                status = Status.HOLDS if value.known else Status.UNKNOWN
                if isinstance(node, e.Lookup):
                    steps.append(self.lookup(node, status))
                    continue
                steps.append(
                    Step(f"{render(node.syntax)} is {words}", self.working(node), status, None, self.sources(node))
                )
        return steps

    def _rule(self, attribute: Attribute, firing: Firing) -> Step:
        rule = firing.clause.rule
        gives = value_words(plain(self.trace.ops, attribute.type, firing.value))
        if firing.true:
            against = firing.strength < 0
            claim = f"{'speaks against' if against else 'gives'} {gives} ({certainty_words(firing.strength)})"
            if firing.weight:
                claim += f", with weight {value_words(plain(self.trace.ops, t.NUMBER, firing.weight))}"
            return Step(f"{rule_words(rule)} {claim}", self._remark(firing), Status.HOLDS, rule, self._grounds(firing))
        if firing.possible:
            claim = "is undecided" + ", and was passed over" * (not firing.contends)
            grounds = [step for step in self._grounds(firing) if step.status is Status.UNKNOWN]
            note = f"it would give {gives}" * firing.value.known
            return Step(f"{rule_words(rule)} {claim}", note, Status.UNKNOWN, rule, grounds)
        note = f"its condition is no surer than {MYCIN_CUTOFF}" * self.trace.truth(rule.condition).true
        return Step(f"{rule_words(rule)} does not apply", note, Status.FAILS, rule, self.reasons(rule.condition))

    def _rules(self, attribute: Attribute, firings: list[Firing]) -> list[Step]:
        """A step for each rule, but only one for all those that fail for the same reasons."""
        distinct = list({firing.clause if firing.true else firing.clause.rule: firing for firing in firings}.values())
        groups: dict[Hashable, list[Step]] = {}
        listed = 0
        while listed < len(distinct) and len(groups) < MOST_RULES_LISTED:
            step = self._rule(attribute, distinct[listed])
            key = tuple(child.claim for child in step.children) if step.status is Status.FAILS else step
            groups.setdefault(key, []).append(step)
            listed += 1
        steps = []
        for first, *others in groups.values():
            names = listing((step.rule.name for step in (first, *others) if step.rule), 4)
            together = Step(f"{len(others) + 1} rules do not apply", names, Status.FAILS, None, first.children)
            steps.append(together if others else first)
        more = len(distinct) - listed
        return steps + [Step(f"and {counted(more, 'more rule')}", status=Status.REMARK)] * (more > 0)

    def _without_winner(self, attribute: Attribute) -> list[Step]:
        """The rules that hold the value back or, if none does, why each falls short."""
        firings = self.trace.firings(attribute)
        undecided, true = self.trace.undecided(attribute), [firing for firing in firings if firing.true]
        if not self.trace.outcomes[attribute.index].pooled:
            true = true[:1]
        is_blocked = any(firing.contends for firing in undecided)
        others = [] if is_blocked else [firing for firing in firings if not firing.possible]
        return self._rules(attribute, [*undecided, *true, *others])

    def _asides(self, attribute: Attribute) -> list[Step]:
        """What else a reader should know about a value: its rivals, and the rules left undecided."""
        steps = []
        if not attribute.is_many:
            winner = self.trace.plain(attribute)
            rivals = [
                f"{value_words(v)} ({certainty_words(cf)})" for v, cf in self.trace.candidates(attribute) if v != winner
            ]
            if rivals:
                note = "a tie goes to the value declared first" * self.trace.is_tied(attribute)
                steps.append(Step(f"other candidates: {listing(rivals, 5)}", note, Status.REMARK))
        if undecided := self.trace.undecided(attribute):
            is_ranked = undecided[0] in self.trace.outcomes[attribute.index].ranked
            effect = "would give the same" if is_ranked and undecided[0].contends else "did not count"
            rules = list(dict.fromkeys(firing.clause.rule for firing in undecided))
            claim = f"{counted(len(rules), 'undecided rule')} {effect}"
            steps.append(Step(claim, listing(map(rule_words, rules), 3), Status.REMARK))
        return steps

    # ---- Why not

    def why_not(self, attribute: Attribute, wanted: frozenset[Any]) -> Step:
        key = attribute, wanted
        if key in self._steps:
            return self._steps[key]
        value = self.trace.values[attribute.index]
        type_ = t.choice_of(attribute.type) or attribute.type
        goal = alternatives([value_words(type_.show(held)) for held in sorted(wanted)])
        words = value_words(self.trace.plain(attribute))
        if self._among(attribute, value, wanted):
            return Step(f"{attribute.name} is {words}", "as it stands", children=[self.how(attribute)])
        step = Step(
            f"{attribute.name} is {words}, {'without' if attribute.is_many else 'not'} {goal}", "", Status.FAILS
        )
        if not attribute.is_concluded:
            step.children.append(self.how(attribute))
            return step
        return self._later(key, step, lambda: self._shortfall(attribute, wanted, goal))

    def _among(self, attribute: Attribute, value: Value, wanted: frozenset[Any]) -> bool:
        if value.members:
            return value.known and any(member.true for code, member in enumerate(value.members) if code in wanted)
        if isinstance(attribute.type, t.Choice):
            return value.known and value.held in wanted
        return value.known and any(self.trace.compare(attribute.type, value, "=", Value(held)) for held in wanted)

    def _shortfall(self, attribute: Attribute, wanted: frozenset[Any], goal: str) -> list[Step]:
        trace, pooled = self.trace, attribute.strategy in (Strategy.SUM, Strategy.PRODUCT)
        firings = [
            firing
            for firing in trace.firings(attribute)
            if not isinstance(firing.clause.value, e.Constant) or self._among(attribute, firing.value, wanted)
        ]
        steps = [] if pooled else self._rules(attribute, firings)
        is_default = attribute.default in wanted
        if is_default:
            steps.append(Step(f"{goal} is the default, for when no rule decides", status=Status.REMARK))
        elif not firings and not pooled:
            steps.append(Step(f"no rule concludes {goal}", status=Status.FAILS))
        supports, threshold = trace.outcomes[attribute.index].supports, attribute.threshold
        best = max((supports[held] for held in wanted if held in supports), default=0)
        if threshold is not None and 0 < best <= threshold and attribute.strategy is not Strategy.VOTE:
            claim = f"its support, {certainty_words(best)}, is not above the threshold of {t.spell(threshold)}"
            steps.append(Step(claim, status=Status.FAILS))
        if pooled or is_default or any(firing.possible for firing in firings):
            is_known = trace.values[attribute.index].known
            is_beaten = is_known and not pooled and any(firing.true for firing in firings)
            note = "this outweighs it" if attribute.strategy.weighs else "this comes first"
            lead = "instead" if is_known else "as things stand"
            steps.append(Step(lead, note * is_beaten, Status.REMARK, children=[self.how(attribute)]))
        return steps
