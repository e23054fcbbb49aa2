"""Keeps a list of rules from taking "don't know" to everything as evidence.

In the table a blank stood among values that were known. So a rule that asks only for blanks is made to ask for such a
value as well. That changes nothing for any example.
"""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from rulewright.critic.examples import Examples, Feature
from rulewright.knowledge import types as t
from rulewright.knowledge.literals import constant
from rulewright.language import syntax as s
from rulewright.learners.protocol import Theory
from rulewright.learners.writing import Writer, both, certainty, either, number

_MOST_WITNESSES = 3


def guarded(theory: Theory, examples: Examples) -> Theory:
    """A case that lacks what every example had also gets the default with no more than its share of the examples."""
    if not (theory.by == "first" and theory.default and any(_holds_on_blanks(rule.condition) for rule in theory.rules)):
        return theory
    tested = {node.text for rule in theory.rules for node in s.walk(rule.condition) if isinstance(node, s.Name)}
    if not (witnesses := _witnesses(examples, tested)):
        return theory
    writer, target = Writer(examples), examples.target
    is_known = either(*(writer.selector(feature, "<>", s.Unknown()) for feature in witnesses))
    rules = [
        replace(rule, condition=both(*_parts(rule.condition), is_known)) if _holds_on_blanks(rule.condition) else rule
        for rule in theory.rules
    ]
    is_default = target.column.held == constant(theory.default.value, target.column.type, target.name)
    share = max(float(np.average(is_default, weights=examples.weights)), 0.001)
    last = s.Rule(
        s.Name("too_little_known"),
        both(*(writer.selector(feature, "=", s.Unknown()) for feature in witnesses)),
        (s.Conclusion(writer.name(target), theory.default.value, certainty(share, 1)),),
        evidence=s.Evidence(number(0), number(0)),
        because="no example lacked this, so the default is only a guess",
    )
    return replace(theory, rules=(*rules, last))


def _parts(condition: s.Node) -> tuple[s.Node, ...]:
    return condition.parts if isinstance(condition, s.Complex) else (condition,)


def _holds_on_blanks(condition: s.Node) -> bool:
    return all(isinstance(p, s.Selector) and p.operator == "=" and s.Unknown() in p.items for p in _parts(condition))


def _witnesses(examples: Examples, tested: set[str]) -> list[Feature]:
    """A few columns of which every example has one, if there are such. Those that will be asked anyway come first."""
    usable = [feature for feature in examples.features if not isinstance(feature.column.type, t.Text)]
    chosen, lacking = list[Feature](), np.ones(len(examples), dtype=bool)
    while lacking.any() and len(chosen) < _MOST_WITNESSES:
        chosen.append(max(usable, key=lambda each: (each.column.known[lacking].sum(), each.name in tested)))
        lacking &= ~chosen[-1].column.known
    return [] if lacking.any() else chosen
