"""Declarations that nothing reads."""

from __future__ import annotations

from collections import Counter

from rulewright.analysis.checking.findings import Fault, Finding, Inquiry, declared_at
from rulewright.errors import Place, Problem, nearest
from rulewright.knowledge.program import Kind
from rulewright.language import syntax as s
from rulewright.language.spelling import fold


def check_unused(inquiry: Inquiry) -> None:
    """An included file may serve others too, and a learned one declares every column of its table."""
    program = inquiry.program
    read = {*program.required, *program.read_by_productions, *(node for own in program.reads.values() for node in own)}

    def report(name: str, message: str, place: Place, hint: str) -> None:
        inquiry.findings.append(Finding(Fault.UNUSED, Problem(message, place, hint), name))

    for attribute in program.attributes:
        is_excused = attribute.kind is Kind.GOAL or (attribute.kind is Kind.INPUT and program.origins)
        if attribute.index not in read and attribute.source is program.source and not is_excused:
            hint = "remove it" + ", or declare it as a goal" * (attribute.kind is Kind.DERIVED)
            report(attribute.name, f"nothing reads {attribute.name}", declared_at(attribute), hint)
    # A file of facts with no goal, such as a thesaurus, is there for others to read.
    offered = set() if program.goals else {relation.index for relation, _ in program.facts}
    for relation in program.relation_names.exact.values():
        # One that is concluded or changed may be there to be queried.
        is_made = (
            relation.index in program.derivations or ~relation.index in program.acted_on or relation.index in offered
        )
        if ~relation.index not in read and relation.source is program.source and not is_made:
            report(relation.name, f"nothing reads {relation.name}", relation.source.place(relation.syntax.span), "")
    if not program.has_memory:
        return
    for rule in program.named_rules.values():
        variables = [node for node in s.walk(rule.syntax) if isinstance(node, s.Variable)]
        uses = Counter(fold(variable.name) for variable in variables)
        for variable in variables:
            if uses[fold(variable.name)] == 1 and not variable.name.startswith("_"):
                close = nearest(variable.name, (other.name for other in variables if other is not variable), 0.7)
                hint = f"did you mean ?{close}?" if close else "write _ for anything"
                message = f"?{variable.name} is used only once in rule {rule.name}"
                report(rule.name, message, rule.source.place(variable.span), hint)
