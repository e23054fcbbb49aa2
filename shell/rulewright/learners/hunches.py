"""What a person already believes about the target, and what the performer makes of a condition."""

from __future__ import annotations

from typing import Annotated, Any, NamedTuple

import numpy as np
from pydantic import BeforeValidator, PlainSerializer

from rulewright.critic.examples import Examples
from rulewright.errors import KnowledgeError, LearnerError, Problem, SlipError, Source
from rulewright.knowledge import expressions as e
from rulewright.knowledge import types as t
from rulewright.knowledge.checker import check
from rulewright.language import syntax as s
from rulewright.language.parser import parse_expression
from rulewright.language.printer import render
from rulewright.learners.writing import Writer
from rulewright.performer.columnar import RefusedRowError, run_columns
from rulewright.tables.columns import Array

Hunches = Annotated[
    tuple[str, ...],
    BeforeValidator(lambda given: (given,) if isinstance(given, str) else given),
    PlainSerializer(lambda texts: "; ".join(texts) or None),
]
"""The type of an option that takes conditions."""


class Hunch(NamedTuple):
    name: str
    """Such as `rule heavy`."""
    condition: s.Node
    truths: Array
    """For each row 1, 0, or NaN where the condition is unknown."""
    value: Any = None
    """The target's value, as its column holds it, if the hunch names one."""


def truths(examples: Examples, condition: s.Node, source: Source | None = None) -> Array:
    """For each row 1, 0, or NaN where the condition is unknown."""
    writer, source = Writer(examples), source or Source("the condition", "")
    features = (*examples.features, *(each for each in examples.context if not isinstance(each.column.type, t.Many)))
    inputs = [s.Input(writer.name(feature), writer.type(feature)) for feature in features]
    goal = writer.new_name("holds")
    statements: list[s.Statement] = [
        *inputs,
        s.Concluded(goal, s.PlainType(s.Name("boolean"))),
        s.Rule(None, condition, (s.Conclusion(goal),)),
    ]
    program = check(source, [(source, statement) for statement in statements], {})
    columns = {at: feature.column for at, feature in enumerate(features)}
    try:
        found = run_columns(program, columns, len(examples))[0].values
    except RefusedRowError as refusal:
        raise LearnerError(Problem(f"{render(condition)}: {refusal.cause.problems[0].message}")) from None
    return np.where(found.known, found.held, np.nan)


def stated_hunch(examples: Examples, text: str) -> Hunch:
    source = Source("the hunch", text)
    condition = parse_expression(source)
    return Hunch(f"the hunch {render(condition)}", condition, truths(examples, condition, source))


def background_hunches(examples: Examples) -> tuple[list[Hunch], list[str]]:
    """The rules for the target in the knowledge base being learned into, and a note for each that is of no use."""
    program = examples.background
    goal = program.names.get(examples.target.name) if program else None
    hunches, notes = [], []
    for clause in goal.clauses if goal else ():
        assert goal is not None
        rule, value = clause.rule, None
        try:
            if isinstance(clause.value, e.Constant):
                value = examples.target.column.type.read(goal.type.show(clause.value.value), goal.name)
            condition = rule.syntax.condition
            hunches.append(Hunch(f"rule {rule.name}", condition, truths(examples, condition, rule.source), value))
        except (KnowledgeError, SlipError) as error:
            cause = error.message if isinstance(error, SlipError) else error.problems[0].message
            notes.append(f"Rule {rule.name} cannot be tried on this table: {cause}.")
    # A rule that comes first has already taken its rows out of the examples, and a catch-all says nothing.
    return [hunch for hunch in hunches if 0 < np.nansum(hunch.truths) < len(examples)], notes
