"""Runs the performer's own forward chaining on a graph, and notes which nodes stand for which rules and attributes."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from rulewright.errors import Problem
from rulewright.export.graph import Graph, Node, Refusal
from rulewright.knowledge import expressions as e
from rulewright.knowledge import types as t
from rulewright.knowledge.program import Attribute, Kind, Program, Requirement
from rulewright.language import syntax as s
from rulewright.language.printer import render, render_statement
from rulewright.performer.forward import Forward
from rulewright.performer.primitives import Term
from rulewright.performer.strategies import Firing, credit, credited
from rulewright.performer.terms import Value


@dataclass
class Section:
    """One statement of the knowledge base. It owns the nodes that were first needed for it."""

    name: str
    statement: s.Node
    labels: dict[str, Term]
    """Names for the terms that it works out."""
    refusals: list[Refusal] = field(default_factory=list)

    @property
    def text(self) -> str:
        if isinstance(self.statement, s.Rule | s.Input | s.Concluded | s.Let | s.Require):
            return render_statement(self.statement)
        return self.name


@dataclass
class Answer:
    goal: Attribute
    value: Value
    shown: Term
    """The held value without its noise."""
    winner: Term
    """The name of the ranked rule that won, or no text."""
    counted: list[tuple[Term, str]]
    """Whether each pooled rule counts, with its name."""


class Plan(Forward):
    ops: Graph

    def __init__(self, program: Program, graph: Graph, read: Callable[[Attribute], Value]) -> None:
        super().__init__(program, graph)
        self.sections: list[Section] = []
        self.owners: list[Section] = []
        """The section of each node, by its number."""
        self.choices: dict[Node, t.Choice] = {}
        """For the nodes that hold a declared value, what their codes stand for."""
        self._answers: dict[int, Answer] = {}
        self._refused = 0
        self._subject = ""
        self.chain(read)
        self.answers = [self._answers[goal.index] for goal in program.goals]

    def value(self, node: e.Expression) -> Value:
        return self._typed(node.type, super().value(node))

    def _typed(self, type_: t.Type, value: Value) -> Value:
        waiting = [value.held] if isinstance(type_, t.Choice) else []
        while waiting:
            held = waiting.pop()
            if type(held) is Node and held not in self.choices and isinstance(type_, t.Choice):
                self.choices[held] = type_
                waiting += held.options if held.primitive == "cases" else ()
        return value

    def evaluate(self, attribute: Attribute, read: Callable[[Attribute], Value]) -> Value:
        self._subject = attribute.name
        return self._typed(attribute.type, super().evaluate(attribute, read))

    def settled(self, attribute: Attribute) -> None:
        name, value, outcome = attribute.name, self.values[attribute.index], self.outcomes.get(attribute.index)
        labels = {name: value.held, f"{name}_known": value.known, f"{name}_certainty": value.certainty}
        labels[f"{name}_noise"] = value.noise
        for firing in outcome.ranked + outcome.pooled if outcome else ():
            self._add_rule(firing)
        if isinstance(attribute.type, t.Many):
            for word, member in zip(attribute.type.choice.values, value.members, strict=True):
                labels[f"{name}_has_{word}"] = member.true
        for held, total in outcome.totals.items() if outcome else ():
            labels[f"{name}_for_{t.spell((t.choice_of(attribute.type) or attribute.type).show(held))}"] = total
        if attribute.kind is Kind.GOAL:
            answer = self._answers[attribute.index] = self._answer(attribute)
            labels |= {f"{name}_tidied": answer.shown, f"{name}_rule": answer.winner}
        self._close(Section(name, attribute.syntax, labels))

    def _add_rule(self, firing: Firing) -> None:
        rule = firing.clause.rule
        labels = {rule.name: firing.true, f"{rule.name}_possible": firing.possible}
        labels[f"{rule.name}_certainty"] = firing.strength
        if not isinstance(firing.clause.value, e.Reference):
            labels[f"{rule.name}_value"] = firing.value.held
        section = Section(rule.name, rule.syntax, labels)
        last = max((term.number for term in labels.values() if type(term) is Node), default=-1)
        self.sections.append(section)
        self.owners += [section] * (last + 1 - len(self.owners))

    def _close(self, section: Section) -> None:
        section.refusals, self._refused = self.ops.refusals[self._refused :], len(self.ops.refusals)
        self.sections.append(section)
        self.owners += [section] * (len(self.ops) - len(self.owners))

    def _answer(self, goal: Attribute) -> Answer:
        ops, outcome = self.ops, self.outcomes[goal.index]
        lead, counts = credit(ops, goal, outcome)
        # No ranked rule won where the lead is -1, which is the place of the last name.
        names = [credited(goal, place, ())[0].rule.name for place in range(len(outcome.ranked))]
        counted: dict[str, Any] = {}
        for firing, count in zip(outcome.pooled, counts, strict=True):
            name = firing.clause.rule.name
            counted[name] = ops.any(counted.get(name, False), count)
        pooled = [(count, name) for name, count in counted.items() if count is not False]
        return Answer(goal, self.values[goal.index], self.shown(goal), ops.mapped(lead, [*names, ""]), pooled)

    # ---- The performer words a refusal from the values of the case. Here there are none yet.

    def _check_range(self, attribute: Attribute, type_: t.Numeric, value: Value) -> None:
        with self.ops.complaining(f"the rules put {attribute.name} out of range: it must be {type_.describe()}"):
            super()._check_range(attribute, type_, value)

    def _bounded(self, node: e.Expression, result: Value, too_large: Term) -> Value:
        limit = "does not fit in 64 bits" if isinstance(node.type, t.Integer) else f"is beyond {t.LARGEST_NUMBER}"
        with self.ops.complaining(f"a calculation for {self._subject} {limit}"):
            return super()._bounded(node, result, too_large)

    def require(self, requirement: Requirement) -> None:
        condition = requirement.condition.syntax
        self._subject = "a requirement"
        super().require(requirement)
        self._close(Section("requirement", s.Require(condition, requirement.because), {}))

    def _breach(self, requirement: Requirement) -> Problem:
        return Problem(
            requirement.because or f"this case breaks the requirement {render(requirement.condition.syntax)}"
        )
