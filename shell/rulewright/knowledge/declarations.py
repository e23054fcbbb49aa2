"""Checks the declarations of attributes and relations."""

from __future__ import annotations

from dataclasses import replace

from rulewright.errors import SlipError, Source, suggest
from rulewright.knowledge import types as t
from rulewright.knowledge.conditions import FUNCTIONS
from rulewright.knowledge.literals import Located, certainty_factor, check_type, constant
from rulewright.knowledge.patterns import AGGREGATES
from rulewright.knowledge.program import Attribute, Kind, Strategy
from rulewright.knowledge.relations import Field, Relation
from rulewright.language import syntax as s
from rulewright.language.spelling import Lexicon, fold


def declare(index: int, node: s.Input | s.Concluded, source: Source) -> Attribute:
    """An attribute as declared, without the conditions that will need other names."""
    type_, name = check_type(node.type), node.name.text
    if isinstance(node, s.Input):
        return Attribute(index, name, Kind.INPUT, type_, source, node, node.unit, node.help, node.ask)
    strategy = _strategy(node.by, type_)
    attribute = Attribute(
        index, name, Kind.GOAL if node.goal else Kind.DERIVED, type_, source, node, node.unit, node.help,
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


def declare_relation(index: int, node: s.Relation, source: Source, is_concluded: bool) -> Relation:
    """If rules conclude it, the next index is for the twin that holds its given facts."""
    if fold(node.name.text) in (*FUNCTIONS, *AGGREGATES):
        raise SlipError(f"{node.name.text} is the name of a function", "choose another name", node.name.span)
    names: Lexicon[Field] = Lexicon()
    for field in node.fields:
        with Located(field):
            type_ = check_type(field.type)
            if isinstance(type_, t.Many):
                raise SlipError("a field holds one value", "state one fact for each value")
            names.add(field.name.text, Field(field.name.text, type_, field.ask, field.unit), field.name.quoted)
    fields = tuple(names.exact.values())
    return Relation(index, node.name.text, fields, source, node, index + is_concluded, False, node.ask, node.help)
