"""Finds an author's mistakes, and proves each one."""

from __future__ import annotations

from rulewright.analysis.checking.ambiguous import check_ambiguous
from rulewright.analysis.checking.conditions import check_conditions, check_requirements
from rulewright.analysis.checking.conflicts import check_conflicts
from rulewright.analysis.checking.findings import Fault, Finding, Inquiry, Report, Unanalysed
from rulewright.analysis.checking.subsumption import check_subsumption
from rulewright.analysis.checking.unused import check_unused
from rulewright.analysis.checking.values import check_values
from rulewright.analysis.checking.winners import check_winners, plainly_hidden
from rulewright.collector import uncollected
from rulewright.knowledge.program import Program

__all__ = ["Fault", "Finding", "Report", "Unanalysed", "check"]


def check(program: Program, order: bool = False) -> Report:
    """With `order`, conflicts are reported even where `by first` says that the order is meant."""
    inquiry = Inquiry(program)
    with uncollected():
        if check_requirements(inquiry):
            hidden = dict(plainly_hidden(inquiry))
            winners, losers = check_winners(inquiry, hidden)
            shadowed = check_conditions(inquiry, losers)
            check_subsumption(inquiry, winners, shadowed, hidden)
            check_conflicts(inquiry, winners, order)
            check_values(inquiry)
    check_unused(inquiry)
    check_ambiguous(inquiry)
    return inquiry.report()
