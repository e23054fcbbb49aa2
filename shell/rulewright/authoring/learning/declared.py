"""Reads a table of past decisions in the terms of the knowledge base that is being learned into."""

from __future__ import annotations

from dataclasses import replace

from rulewright.critic.evaluation import undeclared
from rulewright.critic.examples import Aim, Examples, Feature, labelled, read_features, read_target, unspent
from rulewright.critic.formulas import Loader, computed, placed_refusals, read_formula
from rulewright.critic.running import require_facts
from rulewright.critic.validation import run_examples
from rulewright.errors import LearnerError, Place, Problem, TableError, listing, nearest
from rulewright.knowledge import types as t
from rulewright.knowledge.program import Attribute, Kind, Program, Strategy
from rulewright.tables.cells import read_column
from rulewright.tables.table import Table

_LEARNABLE = t.Boolean | t.Numeric | t.Date | t.Choice


def goal_name(table: Table, aim: Aim) -> str:
    if aim.goal:
        return aim.goal
    return formula.name if (formula := read_formula(table, aim.target)) else table.heading(aim.target)


def read_declared(table: Table, aim: Aim, program: Program, load: Loader, blank: Feature | None = None) -> Examples:
    """A column that the file declares has that type, and what the file works out from them is a feature too.

    `blank` stands for the target where the table has no answers.
    """
    goal = program.names.get(goal_name(table, aim))
    target, spent = (blank, ()) if blank else declared_target(table, aim, goal)
    if goal and not blank:
        require_facts(program, goal)
        if aim.quantity is None and goal.strategy is Strategy.SUM:
            aim = replace(aim, quantity=True)  # However few values it takes, what adds up is an amount.
    free = unspent(table, aim, spent)
    needed = program.upstream([goal.index]) if goal else set()
    excused = {program.input(name).index for name in table.reading.unknown}
    given: dict[int, Feature] = {}
    allowed: set[int] = set()
    for attribute in program.inputs:
        heading = None if attribute.index in excused else table.headings.get(attribute.name)
        if heading is None:
            if attribute.index in needed - excused:
                raise _no_column(table, attribute, free)
        elif heading in free or attribute.index in needed:
            column = read_column(table, heading, attribute.type, attribute.unit, table.reading.unseen != "error")
            given[attribute.index] = Feature(attribute.name, column, attribute.unit)
            allowed |= {attribute.index} if heading in free else set()
    usable = {index for index in allowed if isinstance(given[index].column.type, _LEARNABLE)}
    # A follow-up's answer is set aside where it would not have been asked, so the learner must not see it there.
    if follow_ups := [each for each in program.inputs if each.when is not None and each.index in usable]:
        for attribute, asked in zip(follow_ups, computed(program, load, table, follow_ups), strict=True):
            feature = given[attribute.index]
            given[attribute.index] = replace(feature, column=replace(feature.column, known=asked.known))
    if others := sorted(allowed - usable):
        table.note(f"Learners cannot test {listing(given[index].name for index in others)}, except by way of a let.")
    if ours := [name for name in free if (found := program.names.get(name)) and found.kind is not Kind.INPUT]:
        table.note(f"Left out what the rules work out for themselves: {listing(ours)}.")
    features = [
        *(feature for index, feature in given.items() if index in usable),
        *read_features(table, (heading for heading in free if program.names.get(heading) is None)),
        *_definitions(table, program, load, goal, allowed),
    ]
    context = (feature for index, feature in given.items() if index not in usable)
    examples = replace(labelled(table, aim, target, features, context), background=program)
    # A sum with no rules yet is 0, which its range need not allow.
    if not (goal and goal.strategy is Strategy.SUM and not goal.clauses):
        with placed_refusals(table, range_advice(goal)):
            run_examples(program, examples)
    return examples


def range_advice(goal: Attribute | None) -> str:
    """Amounts that are learned beside a person's own know nothing of a declared range."""
    if goal and goal.strategy is Strategy.SUM and goal.type not in (t.NUMBER, t.INTEGER):
        return f"a learned sum may leave the range of {goal.name}, so declare it without one"
    return ""


def _no_column(table: Table, attribute: Attribute, free: list[str]) -> TableError:
    close = nearest(attribute.name, free)
    hint = (f'is it "{close}"? Rename that column' if close else "add it") + f', or pass --unknown "{attribute.name}"'
    return TableError(Problem(f"there is no column for {attribute.name}, which a rule needs", Place(table.name), hint))


def declared_target(table: Table, aim: Aim, goal: Attribute | None) -> tuple[Feature, tuple[str, ...]]:
    if goal is None:
        return read_target(table, aim)
    place = goal.source.place(goal.syntax.span)
    if goal.kind is not Kind.GOAL:
        hint = "declare it as a goal, or give the learned goal another name with --goal"
        raise LearnerError(Problem(f"{goal.name} is not a goal, so it cannot be learned", place, hint))
    if not isinstance(goal.type, _LEARNABLE):
        raise LearnerError(Problem(f"{goal.name} is {goal.type.noun}, which cannot be learned", place))
    heading = table.headings.get(aim.target)
    if heading is None:
        target, spent = read_target(table, aim)
        if not isinstance(goal.type, t.Numeric if isinstance(target.column.type, t.Numeric) else t.Boolean):
            raise LearnerError(Problem(f"{aim.target} is {target.column.type.noun}, and {goal.name} is not", place))
        return replace(target, name=goal.name), spent
    if isinstance(goal.type, t.Choice) and (others := undeclared(table, heading, goal.type)):
        hint = "add to its values, or correct the table"
        raise TableError(Problem(f"the table has answers that {goal.name} lacks: {listing(others, 5)}", place, hint))
    return Feature(goal.name, read_column(table, heading, goal.type, goal.unit), goal.unit), (heading,)


def _definitions(
    table: Table, program: Program, load: Loader, goal: Attribute | None, allowed: set[int]
) -> list[Feature]:
    """The `let` and `derived` attributes that rest on allowed inputs alone, and not on the goal."""
    others = [attribute.index for attribute in program.inputs if attribute.index not in allowed]
    barred = [*others, *(~relation.index for relation in program.unfed), *([goal.index] if goal else [])]
    sound = program.downstream(allowed) - program.downstream(barred)
    kinds = {Kind.LET: t.Boolean | t.Numeric | t.Date, Kind.DERIVED: _LEARNABLE}

    def fits(attribute: Attribute) -> bool:
        return attribute.index in sound and isinstance(attribute.type, kinds.get(attribute.kind, ()))

    chosen = list(filter(fits, program.attributes))
    columns = computed(program, load, table, chosen) if chosen else []
    return [Feature(each.name, column, each.unit) for each, column in zip(chosen, columns, strict=True)]
