"""What the attributes can come to: no value at all, one outside their range, or never one of those declared."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from itertools import groupby
from typing import Any

from rulewright.analysis.checking.findings import Fault, Finding, Inquiry, declared_at, seats
from rulewright.analysis.solver import Witness, World, shortened
from rulewright.errors import Problem
from rulewright.knowledge import expressions as e
from rulewright.knowledge import types as t
from rulewright.knowledge.program import Attribute
from rulewright.language import syntax as s
from rulewright.performer.primitives import Term


def check_values(inquiry: Inquiry) -> None:
    program = inquiry.program
    concluded = [each for each in program.attributes if each.is_concluded and each.index not in program.acted_on]
    _check_gaps(
        inquiry, [goal for goal in program.goals if goal.index not in program.acted_on and not _may_be_unknown(goal)]
    )
    _check_ranges(inquiry, [each for each in concluded if isinstance(each.type, t.Numeric)])
    questions = {(each, held): partial(_takes, each, held) for each in concluded for held in _expected(each)}
    missing = (key for key, answer in inquiry.ask(questions, lambda key: key[0]).items() if answer.is_impossible)
    for attribute, own in groupby(missing, lambda key: key[0]):
        inquiry.findings += _never_concluded(attribute, [held for _, held in own])


def _may_be_unknown(goal: Attribute) -> bool:
    return isinstance(goal.syntax, s.Concluded) and goal.syntax.default is not None and goal.default is None


def _check_gaps(inquiry: Inquiry, goals: list[Attribute]) -> None:
    answers = inquiry.ask({goal: partial(_is_unknown, goal) for goal in goals}, lambda goal: goal, shown=True)
    found = {goal: answer.witness for goal, answer in answers.items() if answer.witness}
    stuck = {goal: _stuck(goal, witness) for goal, witness in found.items()}
    # Any blank can leave a rule undecided, so only a case that no rule covers can be cut down.
    uncovered = {goal: (witness, partial(_is_uncovered, goal)) for goal, witness in found.items() if not stuck[goal]}
    found |= zip(uncovered, shortened(list(uncovered.values())), strict=True)
    for goal, witness in found.items():
        advice = "add a rule or a default; default unknown says that it is meant"
        hint = f"rule {stuck[goal]} cannot be decided" if stuck[goal] else advice
        problem = Problem(f"{goal.name} has no value for some inputs", declared_at(goal), hint)
        inquiry.findings.append(Finding(Fault.GAP, problem, goal.name, goal.name, case=witness.case([goal.index])))


def _is_unknown(goal: Attribute, world: World) -> Term:
    return world.ops.all(world.accepted, world.ops.negate(world.values[goal.index].known))


def _undecided(goal: Attribute, world: World) -> list[Term]:
    return [world.ops.all(firing.possible, world.ops.negate(firing.true)) for firing in world.firings(goal)]


def _is_uncovered(goal: Attribute, world: World) -> Term:
    return world.ops.all(_is_unknown(goal, world), world.ops.negate(world.ops.any(*_undecided(goal, world))))


def _stuck(goal: Attribute, witness: Witness) -> str | None:
    """The first rule that this case leaves undecided."""
    names = [*(seat.name for seat in seats(goal)), None]
    return names[int(witness.read(lambda world: world.ops.choose(_undecided(goal, world), range(len(names)))))]


def _check_ranges(inquiry: Inquiry, attributes: list[Attribute]) -> None:
    def is_outside(attribute: Attribute, world: World) -> Term:
        return world.ops.all(world.admitted, world.out_of_range[attribute.index])

    for each, witness in inquiry.show({a: partial(is_outside, a) for a in attributes}, lambda a: a).items():
        number = t.spell(witness.value(each))
        message = f"the rules can make {each.name} {number}, but it must be {each.type.describe()}"
        problem = Problem(message, declared_at(each), "such a case would be refused")
        case = witness.case([each.index])
        inquiry.findings.append(Finding(Fault.OUT_OF_RANGE, problem, each.name, each.name, case=case))


def _expected(attribute: Attribute) -> Iterator[Any]:
    """The values that its declaration promises."""
    if choice := t.choice_of(attribute.type):
        groups = choice.groups
        yield from (code for code in range(len(choice.values)) if code not in groups)
    elif attribute.type == t.BOOLEAN:
        yield not attribute.default


def _takes(attribute: Attribute, held: Any, world: World) -> Term:
    value = world.values[attribute.index]
    takes = value.members[held].true if value.members else world.ops.apply("equal", value.held, held)
    return world.ops.all(world.admitted, value.known, takes)


def _never_concluded(attribute: Attribute, missing: list[Any]) -> Iterator[Finding]:
    choice, values = t.choice_of(attribute.type), [clause.value for clause in attribute.overrides + attribute.clauses]
    constants = [value.value for value in values if isinstance(value, e.Constant)]
    named = set().union(*constants) if attribute.is_many else set(constants)
    spans = {node.value.text: node.value.span for node in s.walk(attribute.syntax) if isinstance(node, s.Choice)}
    for held in missing:
        word = choice.values[held] if choice else t.spell(held)
        if held in named or len(constants) < len(values):
            hint = "no rule that could give it ever wins"
        else:
            hint = "the rules leave no case for the default" if held == attribute.default else "no rule gives it"
        place = attribute.source.place(spans[word]) if word in spans else declared_at(attribute)
        problem = Problem(f"{attribute.name} is never {word}", place, hint)
        yield Finding(Fault.NEVER_CONCLUDED, problem, attribute.name, attribute.name, word)
