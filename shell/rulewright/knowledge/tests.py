"""Checks what a `test` statement gives and expects."""

from __future__ import annotations

from rulewright.errors import SlipError
from rulewright.knowledge import program as p
from rulewright.knowledge.conditions import AlreadyReportedError
from rulewright.knowledge.facts import written_pattern
from rulewright.knowledge.literals import certainty_factor, constant
from rulewright.knowledge.patterns import PatternScope
from rulewright.language import syntax as s
from rulewright.language.spelling import Lexicon


def check_claim(scope: PatternScope, node: s.Claim, given: bool, as_written: bool = False) -> p.Claim:
    """With `as_written` a number is kept as text, for a test that expects it to be refused."""
    attribute = scope.attribute(node.name)
    if given and attribute.kind is not p.Kind.INPUT:
        raise SlipError(f"{attribute.name} is not an input, so it cannot be given", "", node.name.span)
    cf = None if node.cf is None else certainty_factor(node.cf)
    if isinstance(node.value, s.Unknown):
        return p.Claim(attribute.index, None, cf, node)
    if as_written and isinstance(node.value, s.Number):
        return p.Claim(attribute.index, node.value.text, cf, node)
    return p.Claim(attribute.index, attribute.type.show(constant(node.value, attribute.type, attribute.name)), cf, node)


def check_expectation(scope: PatternScope, rules: Lexicon[str | bool], node: s.Node) -> p.Expectation:
    match node:
        case s.Claim():
            return check_claim(scope, node, False)
        case s.Needs(name, inputs):
            wanted = (scope.attribute(s.Name(word.text, span=word.span)).index for word in inputs.members)
            return p.NeedsClaim(scope.attribute(name).index, frozenset(wanted), node)
        case s.Fired(name):
            rule = rules.find(name.text, "there is no rule")
            if isinstance(rule, bool):
                raise AlreadyReportedError
            return p.FiredClaim(rule, node)
    call = node.operand if isinstance(node, s.Not) else node
    assert isinstance(call, s.Call)
    return p.FactClaim(written_pattern(scope.relation(call.name), call), call is node, node)
