"""Chooses what explains a trace: attributes alone, or facts too."""

from __future__ import annotations

from typing import Any

from rulewright.explain.proofs import Proofs
from rulewright.explain.steps import Step
from rulewright.knowledge.facts import Pattern
from rulewright.knowledge.program import Attribute
from rulewright.knowledge.types import choice_of
from rulewright.performer.trace import Trace


def proofs_for(trace: Trace) -> Proofs:
    if trace.memory is None:
        return Proofs(trace)
    from rulewright.explain.facts import FactProofs
    from rulewright.performer.relational.runs import MemoryTrace

    assert isinstance(trace, MemoryTrace)
    return FactProofs(trace)


def how(trace: Trace, subject: Attribute | Pattern) -> Step:
    """For a pattern that nothing matches, this is why not."""
    proofs = proofs_for(trace)
    return proofs.finished(proofs.how(subject) if isinstance(subject, Attribute) else proofs.pattern(subject))


def why_not(trace: Trace, attribute: Attribute, wanted: Any) -> Step:
    """`wanted` is a held value; for `many`, a set of them."""
    proofs, choice = proofs_for(trace), choice_of(attribute.type)
    values = wanted if isinstance(wanted, frozenset) else frozenset([wanted])
    return proofs.finished(proofs.why_not(attribute, choice.under(values) if choice else values))
