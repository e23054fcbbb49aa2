"""Scores a knowledge base against a table that holds the right answers."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, replace
from itertools import zip_longest

import numpy as np

from rulewright.critic.examples import looks_like_quantity, scored_rows
from rulewright.critic.formulas import read_formula
from rulewright.critic.running import Runner, run_goal
from rulewright.critic.scores import agreement, best_guess, classes_of, score, shown
from rulewright.critic.size import count_conditions
from rulewright.critic.weights import read_costs
from rulewright.errors import Place, Problem, TableError, listing
from rulewright.knowledge import types as t
from rulewright.knowledge.program import Attribute, Program, Strategy
from rulewright.language import syntax as s
from rulewright.tables.cells import as_declared, read_column
from rulewright.tables.columns import Array, Column
from rulewright.tables.facts import keys
from rulewright.tables.inference import infer_type
from rulewright.tables.table import Table

MOST_CLASSES = 200
DEFAULT = "(default)"
_UNSUPPORTED = "(no vote in favour)"
"""Such an answer is the default, or else it won by the votes against the others."""


@dataclass(frozen=True)
class ClassScore:
    value: str
    rows: int
    predicted: int
    right: int
    answered: dict[str, int]
    """This class's row of the confusion matrix: how often each answer was given."""


@dataclass(frozen=True)
class RuleScore:
    name: str
    rows: int
    """The rows whose answer this rule counted towards."""
    right: int
    error: float | None
    """For a quantity, the mean absolute error on those rows."""


@dataclass(frozen=True)
class Miss:
    row: int
    """Counted from 1, without the headings."""
    line: int | None
    expected: str
    answered: str
    rules: tuple[str, ...]


@dataclass(frozen=True)
class Evaluation:
    goal: str
    accuracy: float
    """The share of rows answered rightly. An unknown counts as wrong."""
    baseline: float
    """The accuracy of always giving the commonest answer."""
    rows: int
    right: int
    unknown: int
    rules: int
    conditions: int
    classes: tuple[ClassScore, ...]
    notes: tuple[str, ...]
    balanced_accuracy: float | None
    error: float | None
    """For a quantity, the root mean squared error."""
    absolute_error: float | None
    baseline_error: float | None
    """The error of always giving the mean."""
    cost: float | None
    by_rule: tuple[RuleScore, ...]
    missed: tuple[Miss, ...]
    """In the table's order, or for a quantity the worst first."""
    ruleless: str = DEFAULT
    """What stands in `by_rule` for the answers that no rule counted towards."""

    def _repr_html_(self) -> str:
        from rulewright.critic.html import evaluation_html

        return evaluation_html(self)


def evaluate(
    program: Program,
    table: Table,
    target: str | None = None,
    weight: str | None = None,
    costs: Mapping[object, float] | None = None,
    run: Runner | None = None,
    case_key: str | None = None,
) -> Evaluation:
    """Shares and errors go by the weights, and counts of rows do not. Rows with the same `case_key` count once."""
    goal, heading, actual = right_answers(program, table, target)
    rows, weights = scored_rows(table, heading, actual, weight)
    if case_key:
        firsts = _first_of_each_case(table, case_key, rows, actual)
        rows, weights = rows[firsts], None if weights is None else weights[firsts]
    verdicts = run_goal(program, goal, table, run)
    predicted, actual, reasons = verdicts.values.take(rows), actual.take(rows), verdicts.reasons[rows]
    learned_as = _setting(program, goal, "quantity")
    is_quantity = isinstance(actual.type, t.Numeric) and (
        learned_as.value if isinstance(learned_as, s.Truth) else looks_like_quantity(actual)
    )
    scored = score(predicted, actual, weights, read_costs(costs, goal.name, actual, is_quantity))
    right = agreement(predicted, actual)
    wrong, gaps = np.flatnonzero(~right), None
    if is_quantity:
        gaps = np.where(predicted.known, np.abs(predicted.held - actual.held.astype(float)), np.inf)
        wrong = wrong[np.argsort(-gaps[wrong], kind="stable")]
    names = [
        (production,) if production else tuple(dict.fromkeys(clause.rule.name for clause in clauses))
        for clauses, production in zip_longest(verdicts.rule_sets, verdicts.setters)
    ]
    ruleless = _UNSUPPORTED if goal.strategy is Strategy.VOTE else DEFAULT
    return Evaluation(
        goal.name,
        scored.accuracy,
        score(best_guess(actual, weights, False, len(rows)), actual, weights).accuracy,
        len(rows),
        int(right.sum()),
        int((~predicted.known).sum()),
        len(program.rules),
        count_conditions(program),
        () if is_quantity else _classes(predicted, actual, right),
        tuple(table.notes),
        None if is_quantity else scored.balanced_accuracy,
        scored.error if is_quantity else None,
        scored.absolute_error if is_quantity else None,
        score(best_guess(actual, weights, True, len(rows)), actual, weights).error if is_quantity else None,
        scored.cost,
        _by_rule(goal, [own or (ruleless,) for own in names], np.where(predicted.known, reasons, -1), right, gaps),
        tuple(
            Miss(row + 1, table.line(row), shown(actual, at), shown(predicted, at), names[reasons[at]])
            for at, row in zip(wrong.tolist(), rows[wrong].tolist(), strict=True)
        ),
        ruleless,
    )


def _first_of_each_case(table: Table, key: str, rows: Array, answers: Column) -> Array:
    """Places among the rows."""
    owners = np.array(keys(table, key), dtype=object)[rows]
    _, firsts, cases = np.unique(owners, return_index=True, return_inverse=True)
    differs = np.zeros(len(table), dtype=bool)
    differs[rows] = ~agreement(answers.take(rows[firsts[cases]]), answers.take(rows))
    if differs.any():
        raise table.error(differs, f"an earlier row with this {key} has another answer", "a case can have only one")
    table.note(f"Took the rows that share a {table.heading(key)} as one case.")
    return np.sort(firsts)


def right_answers(program: Program, table: Table, target: str | None = None) -> tuple[Attribute, str, Column]:
    """The goal that the table has answers for, what the table calls them, and the answers."""
    goal, source = _goal(program, table, target)
    return goal, table.headings.get(source) or source, _answers(table, source, goal)


def _classes(predicted: Column, actual: Column, right: Array) -> tuple[ClassScore, ...]:
    firsts, places = classes_of(actual)
    if len(firsts) > MOST_CLASSES:
        return ()
    values = [shown(actual, first) for first in firsts]
    answered: list[Counter[str]] = [Counter() for _ in values]
    answers = np.where(right, -2, np.where(predicted.known, classes_of(predicted)[1], -1))
    _, samples, counts = np.unique(places * (len(places) + 2) + answers, return_index=True, return_counts=True)
    for row, count in zip(samples.tolist(), counts.tolist(), strict=True):
        answered[places[row]][values[places[row]] if right[row] else shown(predicted, row)] += count
    given, rights = sum(answered, Counter[str]()), np.bincount(places, right).astype(int).tolist()
    return tuple(
        ClassScore(value, row.total(), given[value], count, dict(row))
        for value, row, count in zip(values, answered, rights, strict=True)
    )


def _by_rule(
    goal: Attribute, names: list[tuple[str, ...]], reasons: Array, right: Array, gaps: Array | None
) -> tuple[RuleScore, ...]:
    decided = reasons >= 0
    amounts = (np.ones(len(right)), right, right if gaps is None else gaps)
    by_reason = np.stack([np.bincount(reasons[decided], each[decided], len(names)) for each in amounts], axis=1)
    totals = {clause.rule.name: np.zeros(3) for clause in goal.overrides + goal.clauses}
    for reason in np.flatnonzero(by_reason[:, 0]):
        for name in names[reason]:
            totals[name] = totals.get(name, 0) + by_reason[reason]
    return tuple(
        RuleScore(name, int(rows), int(rights), float(gap / rows) if rows and gaps is not None else None)
        for name, (rows, rights, gap) in totals.items()
    )


def _setting(program: Program, goal: Attribute, name: str) -> s.Node | None:
    settings = program.origins[goal.index].settings if goal.index in program.origins else ()
    return next((named.value for named in settings if named.name.text == name), None)


def _goal(program: Program, table: Table, target: str | None) -> tuple[Attribute, str]:
    """The goal to score, and the column or expression that has its right answers."""

    def source(goal: Attribute) -> str | None:
        learned, own = _setting(program, goal, "target"), table.headings.get(goal.name)
        if not isinstance(learned, s.Name | s.Text):
            return own
        # A column may bear the goal's name and yet not be what the goal was learned from.
        return learned.text if own is None or _can_give(table, learned.text) else own

    named = program.names.get(target) if target else None
    goals = [goal for goal in program.goals if (goal is named if target else source(goal))]
    if len(goals) == 1:
        return goals[0], source(goals[0]) or goals[0].name
    if target and len(program.goals) == 1 and (table.headings.get(target) or read_formula(table, target)):
        return program.goals[0], target
    own = program.names.get(target.removesuffix("_given")) if target and table.headings.get(target) else None
    if target and own and own in program.goals:
        return own, target
    names = listing(goal.name for goal in goals or program.goals)
    if target:
        problem = Problem(f"{target} is not a goal", Place(program.source.name), f"choose from {names}")
    elif goals:
        problem = Problem(
            f"there are answers for several goals: {names}", Place(table.name), "choose one with --target"
        )
    else:
        problem = Problem("no column holds the right answers", Place(table.name), f"name it after a goal: {names}")
    raise TableError(problem)


def _can_give(table: Table, target: str) -> bool:
    try:
        return bool(table.headings.get(target) or read_formula(table, target))
    except TableError:
        return False


def _answers(table: Table, source: str, goal: Attribute) -> Column:
    """The right answers. One that the rules can never give still counts, as a miss."""
    type_ = goal.type
    if formula := read_formula(table, source):
        if not isinstance(type_, t.Numeric if isinstance(formula.column.type, t.Numeric) else t.Boolean):
            message = f"{source} is {formula.column.type.noun}, but {goal.name} is {type_.noun}"
            raise TableError(Problem(message, Place(table.name)))
        return formula.column
    heading = table.heading(source)
    if table.headings.get(f"{heading}_rules") and table.headings.get(f"{heading}_certainty"):
        given = table.headings.get(f"{heading}_given")
        advice = f' For the table\'s own, pass --target "{given}".' if given else ""
        table.note(f"The column {heading} seems to hold the answers of an earlier run.{advice}")
    if isinstance(type_, t.Numeric):
        type_ = type(type_)()
    elif isinstance(type_, t.Choice) and (others := undeclared(table, heading, type_)):
        table.note(f"The rules can never answer {listing(others, 5)}.")
        type_ = t.Choice(type_.values + others, synonyms=type_.synonyms)
    return read_column(table, heading, type_, goal.unit)


def undeclared(table: Table, heading: str, choice: t.Choice) -> tuple[str, ...]:
    """The values in a column that a choice lacks."""
    as_text = replace(table, reading=replace(table.reading, text=(heading,), letter_case="keep"), notes=[])
    found = infer_type(as_text, heading)
    seen = found.type.values if found and isinstance(found.type, t.Choice) else ()
    return tuple(value for value in seen if choice.find(as_declared(table, heading, value, choice)) is None)
