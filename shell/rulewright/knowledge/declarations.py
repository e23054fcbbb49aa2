"""Checks the declaration of an attribute, and what a rule or a test says about one."""

from __future__ import annotations

from dataclasses import replace

from rulewright.errors import SlipError, Source, suggest
from rulewright.knowledge import types as t
from rulewright.knowledge.conditions import Scope, as_real
from rulewright.knowledge.expressions import Constant, Expression
from rulewright.knowledge.literals import certainty_factor, check_type, constant
from rulewright.knowledge.program import Attribute, Claim, Clause, Kind, Rule, Strategy
from rulewright.language import syntax as s


def declare(index: int, node: s.Input | s.Concluded, source: Source) -> Attribute:
    """An attribute as declared, without the conditions that will need other names."""
    type_, name = check_type(node.type), node.name.text
    if isinstance(node, s.Input):
        return Attribute(index, name, Kind.INPUT, type_, source, node, (), node.unit, node.help, node.ask)
    strategy = _strategy(node.by, type_)
    attribute = Attribute(
        index, name, Kind.GOAL if node.goal else Kind.DERIVED, type_, source, node, (), node.unit, node.help,
        strategy=strategy, skip=node.skip, default=False if isinstance(type_, t.Boolean) else None,
    )  # fmt: skip
    if node.threshold:
        if not strategy.weighs:
            hint = "it goes with max, noisy_or, mycin and vote"
            raise SlipError(f"a threshold has no meaning by {strategy}", hint, node.threshold.span)
        is_total = strategy is Strategy.VOTE
        threshold = constant(node.threshold, t.NUMBER if is_total else t.Number(0, 1, True), "the threshold")
        attribute = replace(attribute, threshold=threshold)
    if node.default:
        value = None if isinstance(node.default.value, s.Unknown) else constant(node.default.value, type_, name)
        return replace(attribute, default=value, default_cf=certainty_factor(node.default.cf))
    if strategy in (Strategy.SUM, Strategy.PRODUCT):
        return replace(attribute, default=type(type_.placeholder)(strategy is Strategy.PRODUCT))
    return attribute


def _strategy(by: s.Name | None, type_: t.Type) -> Strategy:
    if by is None:
        return Strategy.FIRST
    if by.text.lower() not in list(Strategy):
        raise SlipError(f"there is no strategy {by.text}", suggest(by.text, Strategy), by.span)
    strategy = Strategy(by.text.lower())
    if strategy in (Strategy.SUM, Strategy.PRODUCT) and not isinstance(type_, t.Numeric):
        raise SlipError(f"only numbers can be combined by {strategy}", "", by.span)
    return strategy


def check_clause(scope: Scope, rule: Rule, target: Attribute, node: s.Conclusion) -> Clause:
    name, override = target.name, rule.syntax.override
    if not target.is_concluded:
        what = "an input" if target.kind is Kind.INPUT else "defined by let"
        raise SlipError(f"{name} is {what}, so no rule can conclude it", "declare it as derived", node.subject.span)
    if node.value is None and not isinstance(target.type, t.Boolean):
        raise SlipError(f"{name} needs a value", f"write {name} = ...", node.subject.span)
    if isinstance(node.value, s.Unknown):
        raise SlipError("a rule cannot conclude unknown", "leave the case uncovered instead", node.value.span)
    value = scope.amount(node.value or s.Truth(True), target.type, name)
    weighed = target.strategy.weighs and not override
    if not isinstance(value, Constant) and (weighed or isinstance(target.type, t.Many)):
        hint = "write one rule for each value" + "; max picks the best supported, not the largest" * (
            target.strategy is Strategy.MAX and isinstance(target.type, t.Numeric)
        )
        raise SlipError(f"a rule for {name} must name the value that it supports", hint, value.syntax.span)
    weight: Expression | None = None
    if node.weight is not None:
        if not (weighed and target.strategy is Strategy.VOTE):
            hint = "an override is not weighed" if override else f"declare {name} by vote, or use cf"
            raise SlipError("this weight would have no effect", hint, node.weight.span)
        weight = as_real(scope.number(node.weight))
    lowest = -1.0 if weighed and target.strategy is Strategy.MYCIN else 0.0
    return Clause(rule, value, certainty_factor(node.cf, lowest), weight, node)


def check_claim(scope: Scope, node: s.Claim, given: bool, as_written: bool = False) -> Claim:
    """With `as_written` the value is kept as text, for a test that expects it to be refused."""
    attribute = scope.attribute(node.name)
    if given and attribute.kind is not Kind.INPUT:
        raise SlipError(f"{attribute.name} is not an input, so it cannot be given", "", node.name.span)
    cf = None if node.cf is None else certainty_factor(node.cf)
    if isinstance(node.value, s.Unknown):
        return Claim(attribute.index, None, cf, node)
    if as_written and isinstance(node.value, s.Number):
        return Claim(attribute.index, node.value.text, cf, node)
    return Claim(attribute.index, attribute.type.show(constant(node.value, attribute.type, attribute.name)), cf, node)
