"""Checks `if` rules: what each says about attributes, and the facts that it concludes."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from rulewright.errors import SlipError
from rulewright.knowledge import expressions as e
from rulewright.knowledge import types as t
from rulewright.knowledge.conditions import as_real
from rulewright.knowledge.facts import arguments
from rulewright.knowledge.literals import certainty_factor
from rulewright.knowledge.patterns import PatternScope
from rulewright.knowledge.program import Attribute, Clause, Kind, Strategy
from rulewright.knowledge.relations import Derivation, Field, Rule
from rulewright.language import syntax as s


def check_derivations(scope: PatternScope, rule: Rule, call: s.Call, node: s.Conclusion) -> None:
    relation = scope.relation(call.name)
    if extra := node.cf or node.weight:
        raise SlipError("a fact has no certainty or weight", "give the relation a field for it", extra.span)
    if rule.syntax.override:
        raise SlipError("a rule that concludes facts has nothing to override", "", rule.syntax.span)
    nodes = arguments(relation, call.arguments, call, whole=True)
    for parts in scope.alternatives(rule.syntax.condition, [call], always=True):
        with scope.body(parts) as body:
            head = tuple(value for value in scope.head(relation, nodes) if value is not None)
            scope.derivations.append(Derivation(relation.index, head, body, rule.source, rule))


def check_clauses(scope: PatternScope, rule: Rule, target: Attribute, node: s.Conclusion) -> Iterator[Clause]:
    name, override = target.name, rule.syntax.override
    if not target.is_concluded:
        what = "an input" if target.kind is Kind.INPUT else "defined by let"
        raise SlipError(f"{name} is {what}, so no rule can conclude it", "declare it as derived", node.subject.span)
    if node.value is None and not isinstance(target.type, t.Boolean):
        raise SlipError(f"{name} needs a value", f"write {name} = ...", node.subject.span)
    if isinstance(node.value, s.Unknown):
        raise SlipError("a rule cannot conclude unknown", "leave the case uncovered instead", node.value.span)
    weighed = target.strategy.weighs and not override
    is_vote = weighed and target.strategy is Strategy.VOTE
    if node.weight is not None and not is_vote:
        hint = "an override is not weighed" if override else f"declare {name} by vote, or use cf"
        raise SlipError("this weight would have no effect", hint, node.weight.span)
    cf = certainty_factor(node.cf, -1.0 if weighed and target.strategy is Strategy.MYCIN else 0.0)
    written, condition = node.value or s.Truth(True), rule.syntax.condition
    has_matches = bool(scope.relations) and scope.has_matches(condition)

    choice = t.choice_of(target.type)
    if has_matches and choice and (weighed or target.is_many) and scope.varies_by_match(written, condition):
        # Each declared value gets a clause of its own, for the matches that name it.
        for word in choice.values:
            narrowed = s.And(
                (condition, s.Comparison(written, "=", s.Text(word), span=written.span)), span=condition.span
            )
            own = replace(rule, condition=scope.condition(narrowed))
            weight = _weight(scope, narrowed, node.weight, has_matches) if is_vote else None
            yield Clause(own, scope.amount(s.Text(word), target.type, name), cf, weight, node)
        return
    is_total = target.strategy in (Strategy.SUM, Strategy.PRODUCT) and not override
    if has_matches and (is_total or scope.varies_by_match(written, condition)):
        kind = target.strategy.value if is_total else "only"
        value: e.Expression = scope.lookup(kind, written, condition, written, Field(name, target.type))
    else:
        value = scope.amount(written, target.type, name)
    if not isinstance(value, e.Constant) and (weighed or target.is_many):
        is_misread = target.strategy is Strategy.MAX and isinstance(target.type, t.Numeric)
        hint = "write one rule for each value" + "; max picks the best supported, not the largest" * is_misread
        raise SlipError(f"a rule for {name} must name the value that it supports", hint, value.syntax.span)
    yield Clause(rule, value, cf, _weight(scope, condition, node.weight, has_matches) if is_vote else None, node)


def _weight(scope: PatternScope, condition: s.Node, weight: s.Node | None, has_matches: bool) -> e.Expression | None:
    """Every match of a rule votes."""
    if has_matches:
        weight = weight or s.Number("1", span=condition.span)
        return scope.lookup("sum", weight, condition, weight, Field("the weight", t.NUMBER))
    return as_real(scope.number(weight)) if weight else None
