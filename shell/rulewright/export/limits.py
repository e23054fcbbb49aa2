"""What an export cannot express. It is refused by name, and never approximated."""

from __future__ import annotations

from collections.abc import Callable, Iterator

from rulewright.errors import ExportError, Place, Problem, counted
from rulewright.knowledge import expressions as e
from rulewright.knowledge.program import Program

_MOST_PROBLEMS = 50
_HINT = "run it with rulewright run, rulewright serve or the Python API"

Objection = Callable[[e.Expression], str | None]
"""What a target has against one part of an expression."""


def refuse_inexpressible(program: Program, target: str, objection: Objection = lambda part: None) -> None:
    found = {
        (place, Problem(f"{name} cannot be exported to {target}: {reason}", place)): None
        for name, place, reason in _obstacles(program, objection)
    }
    problems = [problem for _, problem in sorted(found, key=lambda pair: pair[0])]
    if problems:
        more = len(problems) - _MOST_PROBLEMS
        rest = f"and {counted(more, 'other')}; " * (more > 0)
        raise ExportError(*problems[:_MOST_PROBLEMS], Problem(f"{rest}nothing was exported", hint=_HINT))
    if not program.goals:
        raise ExportError(Problem("there is no goal to export", Place(program.source.name), "declare one with goal"))


def _obstacles(program: Program, objection: Objection) -> Iterator[tuple[str, Place, str]]:
    def reason(*roots: e.Expression | None) -> str | None:
        return next(filter(None, (_beyond_all(part) or objection(part) for part in e.walk(*roots))), None)

    for attribute in program.attributes:
        if why := reason(attribute.when, attribute.definition):
            yield f"{attribute.kind} {attribute.name}", attribute.source.place(attribute.name_span), why
        for clause in attribute.overrides + attribute.clauses:
            if why := reason(clause.rule.condition, clause.value, clause.weight):
                yield f"rule {clause.rule.name}", clause.rule.place, why
    for requirement in program.requirements:
        if why := reason(requirement.condition):
            yield "this requirement", requirement.source.place(requirement.condition.syntax.span), why
    for derivations in program.derivations.values():
        for derivation in derivations:
            if derivation.rule and not program.relations[derivation.relation].hidden:
                yield f"rule {derivation.rule.name}", derivation.rule.place, "it concludes facts"
    for production in program.productions:
        yield f"rule {production.name}", production.place, "it is a production"


def _beyond_all(part: e.Expression) -> str | None:
    match part:
        case e.Has():
            return "it searches text with has"
        case e.Lookup():
            return "it reads the facts of a relation"
        case e.Hosted():
            return "it calls a function of the host program"
    return None
