"""Selectors that may not say what they seem to."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import chain

from rulewright.analysis.checking.findings import Fault, Finding, Inquiry
from rulewright.errors import Place, Problem, Source
from rulewright.knowledge import expressions as e
from rulewright.knowledge import types as t
from rulewright.knowledge.program import Program
from rulewright.language import syntax as s


def check_ambiguous(inquiry: Inquiry) -> None:
    """Words run on between brackets, so `[name = ann or bob]` tests for one long symbol."""
    found: dict[Place, str] = {}
    for source, expressions in _written(inquiry.program):
        for test in e.walk(*expressions):
            if isinstance(test, e.Test) and isinstance(test.operand.type, t.Text):
                for item in test.syntax.items if isinstance(test.syntax, s.Selector) else ():
                    if isinstance(item, s.Name) and not item.quoted and " or " in item.text.lower():
                        found[source.place(item.span)] = item.text
    for place, words in found.items():
        hint = "put commas between values, or double quotes around one that has the word in it"
        problem = Problem(f"{words} is one value: or does not join values in a selector", place, hint)
        inquiry.findings.append(Finding(Fault.AMBIGUOUS, problem, words))


def _written(program: Program) -> Iterator[tuple[Source, Iterable[e.Expression]]]:
    for rule in program.rules:
        yield rule.source, [rule.condition]
    for requirement in program.requirements:
        yield requirement.source, [requirement.condition]
    for attribute in program.attributes:
        if not attribute.is_concluded:
            yield attribute.source, attribute.expressions
    for derivation in chain.from_iterable(program.derivations.values()):
        yield derivation.source, derivation.expressions
    for production in program.productions:
        yield production.source, production.expressions
