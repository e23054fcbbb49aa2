"""Learning a quantity into a goal that a person has declared `by sum`."""

from __future__ import annotations

import math
from dataclasses import replace

from rulewright.authoring.learning.manuscript import Manuscript
from rulewright.critic.examples import Examples
from rulewright.critic.validation import predict
from rulewright.knowledge import types as t
from rulewright.language import syntax as s
from rulewright.learners.protocol import Theory
from rulewright.learners.writing import FITTED, Writer, signed
from rulewright.tables.columns import Column


def remainder(manuscript: Manuscript, examples: Examples) -> Examples:
    """With the answers less what a person's own rules add, which would otherwise be counted twice.

    A learned amount that was edited is not taken off, since the learner would then undo the edit.
    """
    file, edits = manuscript.file, manuscript.file.unlearned()
    for node in file.rules:
        if isinstance(node, s.Rule) and not file.owns(node) and (node.because or "").startswith(FITTED):
            edits.replace(node)
    theirs = manuscript.load(edits.applied())
    if not theirs.attribute(examples.target.name).clauses:
        return examples
    added, answers = predict(theirs, examples).values, examples.target.column
    left = Column(t.NUMBER, answers.held - added.held * added.known * 1.0, answers.known)
    return replace(examples, target=replace(examples.target, column=left))


def within_type(theory: Theory, type_: t.Numeric, examples: Examples) -> Theory:
    """The amounts go to a total of their own, and the goal gets the nearest value that its type allows."""
    writer = Writer(examples)
    total, goal = writer.new_name(f"{examples.target.name}_total"), writer.name(examples.target)
    value: s.Node = s.Call(s.Name("round"), (total,)) if isinstance(type_, t.Integer) else total
    if type_.low is not None:
        value = s.Call(s.Name("max"), (value, signed(type_.low)))
    if type_.high is not None:
        value = s.Call(s.Name("min"), (value, signed(_highest(type_, type_.high))))
    number = s.PlainType(s.Name("number"))
    declaration = s.Concluded(total, number, goal=False, by=s.Name("sum"), skip=True, unit=examples.target.unit)
    amounts = (replace(rule, conclusions=(replace(rule.conclusions[0], subject=total),)) for rule in theory.rules)
    because = f"{FITTED} what the goal's type allows"
    rule = s.Rule(s.Name("nearest_allowed"), s.Truth(True), (s.Conclusion(goal, value),), because=because)
    return replace(theory, rules=(rule,), statements=(*theory.statements, declaration, *amounts))


def _highest(type_: t.Numeric, top: float) -> float:
    """Below an open top, that is the top less 1 in its sixth digit."""
    if isinstance(type_, t.Integer):
        return type_.limits[1]
    places = 5 - math.floor(math.log10(abs(top) or 1))
    return round(top - 10**-places, places) if type_.open_top else top
