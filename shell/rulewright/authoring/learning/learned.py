"""The statements that a learner's theory is written as."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace

from rulewright.analysis.examples import word
from rulewright.critic.examples import Examples
from rulewright.language import syntax as s
from rulewright.learners.protocol import Theory
from rulewright.learners.writing import Writer, name_of, number


def inputs(examples: Examples) -> list[s.Input]:
    writer = Writer(examples)
    return [s.Input(writer.name(feature), writer.type(feature), unit=feature.unit) for feature in examples.features]


def goal(examples: Examples, theory: Theory) -> s.Concluded:
    writer, target = Writer(examples), examples.target
    name, type_ = writer.name(target), writer.type(target)
    return s.Concluded(name, type_, by=s.Name(theory.by), skip=True, default=theory.default, unit=target.unit)


def statements(examples: Examples, theory: Theory) -> list[s.Statement]:
    """Every column is declared, used or not, so that a person can bring it into a rule."""
    return [*inputs(examples), *theory.lets, *theory.statements, goal(examples, theory), *theory.rules, *theory.tables]


def origin(
    goal: s.Name, learner: str, data: str, settings: Mapping[str, object], scores: Mapping[str, object]
) -> s.Origin:
    return s.Origin(goal, name_of(learner), _named(settings), data, _named(scores))


def rescored(old: s.Origin, scores: Mapping[str, object]) -> s.Origin:
    return replace(old, scores=_named(scores))


def title(origin: s.Origin) -> s.Title:
    return s.Title(f"{origin.goal.text}, learned from {origin.data}")


def _named(settings: Mapping[str, object]) -> tuple[s.Named, ...]:
    def literal(value: object) -> s.Literal:
        if isinstance(value, bool):
            return s.Truth(value)
        if isinstance(value, int | float):
            return number(value)
        return word(str(value))

    return tuple(s.Named(name_of(key), literal(value)) for key, value in settings.items() if value is not None)
