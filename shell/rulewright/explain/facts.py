"""How a fact came to hold, and what a pattern or an aggregate in a rule found."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

from rulewright.errors import counted
from rulewright.explain.attempts import Attempts
from rulewright.explain.phrases import fact_words, rule_words, value_words
from rulewright.explain.proofs import Proofs
from rulewright.explain.shortest import Proof, ShortestProofs, Variables
from rulewright.explain.steps import Status, Step
from rulewright.knowledge import expressions as e
from rulewright.knowledge.facts import Pattern
from rulewright.knowledge.program import Attribute
from rulewright.knowledge.relations import Fact, Relation, spell_field
from rulewright.language import syntax as s
from rulewright.language.printer import render
from rulewright.language.spelling import fold
from rulewright.performer.relational.runs import MemoryTrace, find
from rulewright.performer.relational.store import Columns, ordered
from rulewright.performer.strategies import Firing

_FACTS_SHOWN = 8
_BLANKS_SHOWN = 3


class FactProofs(Proofs):
    def __init__(self, trace: MemoryTrace) -> None:
        super().__init__(trace)
        self.engine, self._program = trace.engine, trace.program
        self._shortest, self._attempts = ShortestProofs(trace.engine), Attempts(self)
        self._stated = {(relation.given, fact) for relation, fact in trace.program.facts}

    @contextmanager
    def bound(self, variables: Variables) -> Iterator[None]:
        outer, self.trace.variables = self.trace.variables, variables
        try:
            yield
        finally:
            self.trace.variables = outer

    def words(self, node: s.Node) -> str:
        """The author's words, with values in place of the variables, and of the attributes that fill fields."""
        values = {
            fold(variable.syntax.name): None if held is None else variable.type.show(held)
            for variable, held in self.trace.variables.items()
            if isinstance(variable.syntax, s.Variable)
        }
        fields = {
            id(argument.value if isinstance(argument, s.Named) else argument)
            for call in s.walk(node)
            if isinstance(call, s.Call) and self._program.relation_names.get(call.name.text)
            for argument in call.arguments
        }

        def replacer(part: s.Node) -> str | None:
            if isinstance(part, s.Variable) and fold(part.name) in values:
                return spell_field(values[fold(part.name)])
            attribute = self._program.names.get(part.text) if isinstance(part, s.Name) and id(part) in fields else None
            if attribute and attribute.index in self.trace.values and self.trace.values[attribute.index].known:
                return spell_field(self.trace.plain(attribute))
            return None

        return render(node, replacer)

    # ---- Facts

    def pattern(self, pattern: Pattern) -> Step:
        """How the facts that match hold or, if there are none, why not."""
        found, is_open = find(self.engine, pattern)
        facts, relation, words = ordered(found), pattern.relation, render(pattern.syntax)
        columns, key = tuple(pattern.key), tuple(pattern.key.values())
        if len(facts) == 1:
            return self.fact(relation, facts[0])
        if facts:
            return Step(f"{counted(len(facts), 'fact')} match {words}", children=self._some(relation, facts))
        if is_open:
            return Step(f"{words} is undecided", "", Status.UNKNOWN, None, self._unknowns(relation, columns, key))
        if self.engine.stores[relation.index].bucket(columns, key):
            return Step(f"there is no {words}", status=Status.FAILS)
        step = self._attempts.missing(relation, columns, key, words)
        is_only_given = (
            relation.index not in self._program.derivations and ~relation.index not in self._program.acted_on
        )
        return replace(step, note="it was not given, and no rule concludes it" * is_only_given)

    def fact(self, relation: Relation, fact: Fact) -> Step:
        claim, words = (relation.index, fact), fact_words(relation, fact)
        if claim in self._steps:
            return self._steps[claim]
        proof = self._shortest.of(claim)
        if proof and proof.derivation.rule:
            rule = proof.derivation.rule
            step = Step(f"{words}, by {rule_words(rule)}", rule.syntax.because or "", rule=rule)
            return self._later(claim, step, lambda: self._premises(proof))
        if maker := self.engine.stores[relation.given].maker(fact):
            production, facts = maker
            step = Step(f"{words}, made by {rule_words(production)}", production.syntax.because or "", rule=production)
            for atom, premise in zip(production.body.atoms, facts, strict=True):
                step.children.append(Step(fact_words(self._program.relations[atom.relation], premise), "at the time"))
            return self._steps.setdefault(claim, step)
        if (relation.given, fact) in self._stated:
            return Step(words, "stated in the file")
        return Step(words, "you said" if self.trace.asking and relation in self._program.asked else "given")

    def _premises(self, proof: Proof) -> list[Step]:
        relations, body = self._program.relations, proof.derivation.body
        steps = [self.fact(relations[index], fact) for index, fact in proof.premises if not relations[index].hidden]
        with self.bound(proof.variables):
            for variable, value in body.bindings:
                steps.append(self._calculation(render(variable.syntax), value))
            for test in body.filters:
                steps += self._field_test(test) if _is_about_field(test) else self.reasons(test)
            for value in proof.derivation.head:
                if not isinstance(value, e.Constant | e.Variable | e.Conversion) or e.dependencies(value):
                    steps.append(self._calculation(render(value.syntax), value))
        return list({step.claim: step for step in steps}.values())

    def _calculation(self, name: str, value: e.Expression) -> Step:
        if isinstance(value, e.Lookup):
            step = self.lookup(value, Status.HOLDS)
            if name == render(value.syntax):
                return step
            note = self.words(value.syntax) if value.kind != "exists" else ""
            return Step(f"{name} is {value_words(self._value(value))}", note, children=step.children)
        if name == render(value.syntax) and (attribute := self._attribute(value)):
            return self.how(attribute)
        return Step(f"{name} is {value_words(self._value(value))}", self.working(value), children=self.sources(value))

    def _field_test(self, test: e.Expression) -> list[Step]:
        """The fact shows that its field has the value. What is left to tell is where that value came from."""
        attributes = [self.how(self._program.attributes[index]) for index in e.references(test)]
        return attributes + [self.lookup(part, Status.HOLDS) for part in e.lookups(test)]

    def _some(self, relation: Relation, facts: list[Fact]) -> list[Step]:
        """The first few facts. One of a hidden relation stands for a match, which is shown by its premises."""
        steps = []
        for number, fact in enumerate(facts[:_FACTS_SHOWN], 1):
            proof = self._shortest.of((relation.index, fact)) if relation.hidden else None
            own = self._premises(proof) if proof else [] if relation.hidden else [self.fact(relation, fact)]
            steps += [Step(f"match {number}", children=own)] if len(own) > 1 and len(facts) > 1 else own
        rest = len(facts) - _FACTS_SHOWN
        return steps + [Step(f"and {rest:,} more", status=Status.REMARK)] * (rest > 0)

    def _unknowns(self, relation: Relation, columns: Columns, key: Fact) -> list[Step]:
        """The unknown attributes and blank fields that a relation rests on."""
        steps = []
        for node in sorted(self._program.upstream([~relation.index], acted=False)):
            if node >= 0 and not self.trace.values[node].known:
                steps.append(self.how(self._program.attributes[node]))
            elif node < 0 and ~node not in self._program.derivations:
                own, store = self._program.relations[~node], self.engine.stores[~node]
                for fact in ordered(set().union(*store.blanks.values()))[:_BLANKS_SHOWN]:
                    blanks = (field.name for field, held in zip(own.fields, fact, strict=True) if held is None)
                    steps.append(Step(fact_words(own, fact), f"{' and '.join(blanks)} not known", Status.UNKNOWN))
                if store.doubtful:
                    steps.append(Step(f"there may be another {own.name}", "the list is not complete", Status.UNKNOWN))
        # With nothing unknown in what was given, a calculation has no result: the least of no facts, perhaps.
        return steps or self._attempts.rules(relation, columns, key)

    # ---- Patterns and aggregates in rules

    def lookup(self, node: e.Lookup, status: Status) -> Step:
        relation, value, words = self._program.relations[node.relation], self._value(node), self.words(node.syntax)
        key = self.trace.key(node)
        possible = list(self.engine.stores[node.relation].possible(node.columns, key))
        facts = ordered([fact for fact, sure in possible if sure])
        if value is None and (possible or node.kind in ("exists", "count", "sum")):
            claim = f"{words} is {'undecided' if node.kind == 'exists' else 'unknown'}"
            return Step(claim, "", Status.UNKNOWN, None, self._unknowns(relation, node.columns, key))
        if value is None:
            return Step(f"{words} is unknown", "nothing matches", Status.UNKNOWN)
        if node.kind == "exists":
            return self._found(relation, facts, words, status) if value else self._absent(node, words, status)
        note = f"over {counted(len(facts), 'fact')}" if not relation.hidden else _matches(len(facts))
        if node.kind in ("min", "max", "only"):
            held = self.trace.value(node).held
            facts = [self._shortest.easiest(node.relation, [f for f in facts if f[node.measured or 0] == held])]
        if _is_for_each_match(node) and node.kind != "only":
            words = f"the {node.kind} of {words}"
        note *= node.kind != "only"
        return Step(f"{words} is {value_words(value)}", note, status, None, self._some(relation, facts))

    def _found(self, relation: Relation, facts: list[Fact], words: str, status: Status) -> Step:
        witness = self._some(relation, [self._shortest.easiest(relation.index, facts)])
        if len(witness) == 1 and status is Status.HOLDS:
            return witness[0]
        return Step(f"there is a match for {words}", "", status, None, witness)

    def _absent(self, node: e.Lookup, words: str, status: Status) -> Step:
        relation, key = self._program.relations[node.relation], self.trace.key(node)
        is_single = isinstance(node.syntax, s.Call)
        step = Step(f"there is no {words}" if is_single else f"nothing matches {words}", "", status)
        if status is not Status.FAILS or None in key:
            return step
        if not relation.hidden:
            return self._attempts.missing(relation, node.columns, key, words)
        # The hidden relation is no level of the author's, so the patterns in it start at depth 0.
        step.children = self._attempts.rules(relation, node.columns, key, depth=-1)
        return step.children[0] if [child.claim for child in step.children] == [step.claim] else step

    def _grounds(self, firing: Firing) -> list[Step]:
        """Where a rule concludes something for each match, the matches stand for its condition."""
        clause = firing.clause
        each = [
            node for node in (clause.value, clause.weight) if isinstance(node, e.Lookup) and _is_for_each_match(node)
        ]
        if not each:
            return super()._grounds(firing)
        if not self.trace.truth(clause.rule.condition).true:
            return self.reasons(clause.rule.condition)
        steps = [self.lookup(node, Status.HOLDS) for node in each]
        is_fixed = isinstance(each[0].syntax, s.Number) and firing.true and self._value(each[0]) is not None
        if is_fixed and each[0] is clause.value:
            steps[0].claim = f"{render(each[0].syntax)} for each of {steps[0].note.removeprefix('over ')}"
            steps[0].claim, steps[0].note = steps[0].claim.replace(" each of 1 ", " 1 "), ""
        return steps

    # ---- Attributes that productions set

    def _setters(self, attribute: Attribute, wanted: frozenset[Any] | None = None) -> list[Step]:
        return [
            self._attempts.production(production, "set it")
            for production in self._program.productions
            for action in production.actions
            if action.verb == "set" and action.target == attribute.index
            if wanted is None or not isinstance(action.values[0], e.Constant) or action.values[0].value in wanted
        ]

    def _without_winner(self, attribute: Attribute) -> list[Step]:
        return super()._without_winner(attribute) + self._setters(attribute)

    def _shortfall(self, attribute: Attribute, wanted: frozenset[Any], goal: str) -> list[Step]:
        setters = self._setters(attribute, wanted)
        if not setters:
            return super()._shortfall(attribute, wanted, goal)
        is_known = self.trace.values[attribute.index].known
        return setters + [Step("instead", "", Status.REMARK, None, [self.how(attribute)])] * is_known


def _matches(number: int) -> str:
    return "over 1 match" if number == 1 else f"over {number:,} matches"


def _is_for_each_match(node: e.Lookup) -> bool:
    """Whether it stands for a rule's conclusion over all its matches, and not for an aggregate that was written."""
    is_written = isinstance(node.syntax, s.Call) and fold(node.syntax.name.text) == node.kind
    return node.kind in ("sum", "product", "only") and not is_written


def _is_about_field(test: e.Expression) -> bool:
    """Whether the checker made the test, for a field that a pattern fills with more than a variable or a constant."""
    node = test.syntax
    return isinstance(node, s.Comparison) and isinstance(node.left, s.Variable) and "·" in node.left.name
