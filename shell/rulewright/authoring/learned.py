"""Writes a learner's theory as a whole knowledge base."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace

from rulewright.authoring.origins import fingerprints
from rulewright.critic.examples import Examples
from rulewright.errors import KnowledgeError, Source
from rulewright.language import syntax as s
from rulewright.language.parser import parse
from rulewright.language.printer import render_file
from rulewright.language.spelling import is_bare
from rulewright.learners.protocol import Theory
from rulewright.learners.writing import Writer, number


def statements(examples: Examples, theory: Theory) -> list[s.Statement]:
    """Every column is declared, used or not, so that a person can bring it into a rule."""
    writer, target = Writer(examples), examples.target
    inputs = [s.Input(writer.name(feature), writer.type(feature), unit=feature.unit) for feature in examples.features]
    goal = s.Concluded(
        writer.name(target),
        writer.type(target),
        by=s.Name(theory.by),
        skip=True,
        default=theory.default,
        unit=target.unit,
    )
    return [*inputs, *theory.lets, goal, *theory.rules]


def compose(
    examples: Examples,
    theory: Theory,
    learner: str,
    data: str,
    settings: Mapping[str, object],
    scores: Mapping[str, object],
) -> str:
    body = statements(examples, theory)
    goal = Writer(examples).name(examples.target)
    origin = s.Origin(goal, _name(learner), _named(settings), data, _named(scores), fingerprints(body))
    return render_file([_title(origin), *body, origin])


def holds_only_learned_text(source: Source) -> bool:
    """Whether the file is exactly as a learner wrote it, so that replacing it loses nobody's work."""
    try:
        found = parse(source)
    except KnowledgeError:
        return False
    if not found or not isinstance(origin := found[-1], s.Origin):
        return False
    body = [node for node in found if isinstance(node, s.Input | s.Let | s.Concluded | s.Rule)]
    return source.text == render_file([_title(origin), *body, replace(origin, wrote=fingerprints(body))])


def _title(origin: s.Origin) -> s.Title:
    return s.Title(f"{origin.goal.text}, learned from {origin.data}")


def _name(word: str) -> s.Name:
    return s.Name(word, not is_bare(word))


def _named(settings: Mapping[str, object]) -> tuple[s.Named, ...]:
    def literal(value: object) -> s.Literal:
        if isinstance(value, bool):
            return s.Truth(value)
        if isinstance(value, int | float):
            return number(value)
        return s.Name(str(value)) if is_bare(str(value)) else s.Text(str(value))

    return tuple(s.Named(_name(key), literal(value)) for key, value in settings.items() if value is not None)
