"""Conditions that no case meets, and the parts of each that are to blame."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

from rulewright.analysis.checking.findings import Fault, Finding, Inquiry, Seat
from rulewright.analysis.solver import Aim, World
from rulewright.errors import Problem, Source, listing
from rulewright.knowledge import expressions as e
from rulewright.knowledge import types as t
from rulewright.knowledge.program import Program
from rulewright.language.printer import render
from rulewright.performer.primitives import Term


class _Condition(NamedTuple):
    name: str
    phrase: str
    node: e.Expression
    source: Source


def check_requirements(inquiry: Inquiry) -> bool:
    """Whether any case is allowed. If none is, nothing else is worth saying."""
    program = inquiry.program
    if not program.requirements or not inquiry.solver.find({0: lambda world: world.admitted}, False)[0].is_impossible:
        return True
    last = program.requirements[-1]
    place = last.source.place(last.condition.syntax.span)
    problem = Problem("no case can meet all the requirements", place, "every full set of answers would be refused")
    inquiry.findings.append(Finding(Fault.CONTRADICTION, problem, "require"))
    return False


def check_conditions(inquiry: Inquiry, losers: Sequence[Seat]) -> list[Seat]:
    """Report what can never hold. Gives the other losers, whose conditions can."""
    program = inquiry.program
    rules = {seat.clause.rule.condition: seat.clause.rule for seat in losers}
    whole = [_Condition(rule.name, f"rule {rule.name} can never apply", c, rule.source) for c, rule in rules.items()]
    whole += _declared(program)
    dead = _impossible(inquiry, whole)
    barred = {condition.node for condition in dead}
    inside_dead = set[tuple[str, e.Expression]]()
    for condition in _impossible(inquiry, list(_alternatives(program, barred))):
        if (condition.name, condition.node) not in inside_dead:
            dead.append(condition)
            inside_dead.update((condition.name, node) for node in e.walk(condition.node))
    for condition, parts in zip(dead, _culprits(inquiry, dead), strict=True):
        inquiry.findings.append(Finding(Fault.CONTRADICTION, _problem(program, condition, parts), condition.name))
    return [seat for seat in losers if seat.clause.rule.condition not in barred]


def _declared(program: Program) -> Iterator[_Condition]:
    for attribute in program.attributes:
        name, definition = attribute.name, attribute.definition
        if attribute.when is not None:
            yield _Condition(name, f"{name} can never be asked", attribute.when, attribute.source)
        elif definition is not None and definition.type == t.BOOLEAN and e.references(definition):
            yield _Condition(name, f"{name} can never be true", definition, attribute.source)


def _alternatives(program: Program, barred: set[e.Expression]) -> Iterator[_Condition]:
    owners = [(rule.name, rule.condition, rule.source) for rule in program.rules]
    owners += ((each.name, each.node, each.source) for each in _declared(program))
    for name, root, source in owners:
        for node in e.walk(root) if root not in barred else ():
            for part in node.parts if type(node) is e.Disjunction else ():
                yield _Condition(name, f"this part of {name} can never hold", part, source)


def _possible(conditions: Sequence[e.Expression], world: World) -> Term:
    return world.ops.all(world.admitted, world.holds(*conditions))


def _impossible(inquiry: Inquiry, conditions: Sequence[_Condition]) -> list[_Condition]:
    questions = {each: partial(_possible, [each.node]) for each in conditions}
    answers = inquiry.solver.find(questions, cases=False, aim=lambda each: Aim([each.node]))
    return [each for each in conditions if answers[each].is_impossible]


def _culprits(inquiry: Inquiry, dead: Sequence[_Condition]) -> list[list[e.Expression]]:
    """For each condition, parts that cannot hold together, though any fewer of them can."""
    every = [e.conjuncts(condition.node) for condition in dead]
    kept = [list(parts) for parts in every]
    for turn in range(max(map(len, every), default=0)):
        trials = {
            at: [part for part in kept[at] if part is not parts[turn]]
            for at, parts in enumerate(every)
            if turn < len(parts) and len(kept[at]) > 1
        }
        questions = {at: partial(_possible, own) for at, own in trials.items()}
        aims = {at: Aim(own) for at, own in trials.items()}
        for at, answer in inquiry.solver.find(questions, cases=False, aim=aims.__getitem__).items():
            if answer.is_impossible:
                kept[at] = trials[at]
    return kept


def _problem(program: Program, condition: _Condition, parts: Sequence[e.Expression]) -> Problem:
    texts = [render(part.syntax) for part in parts]
    cause = f"{' and '.join(texts)} cannot {'both' if len(parts) == 2 else 'all'} hold"
    read = [program.attributes[index] for index in e.references(*parts)]
    if worked_out := [each.name for each in read if each.is_concluded or each.definition]:
        hint = f"see how {listing(worked_out)} {'is' if len(worked_out) == 1 else 'are'} worked out"
    elif len(parts) == len(read) == 1 and isinstance(read[0].type, t.Numeric) and not program.requirements:
        hint = f"{read[0].name} is {read[0].type.describe()}"
    else:
        hint = "was or meant?" * (len(parts) > 1)
    message = f"{condition.phrase}: {cause if len(parts) > 1 else f'{texts[0]} never holds'}"
    return Problem(message, condition.source.place(parts[-1].syntax.span), hint)
