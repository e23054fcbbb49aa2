"""From a way to describe one class to rules for all the classes."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from rulewright.critic.structures import StructuredExamples
from rulewright.errors import LearnerError, Problem
from rulewright.knowledge import types as t
from rulewright.language.spelling import fold
from rulewright.learners.coding import require_classes
from rulewright.learners.structured.matcher import ExplosionError, Matcher
from rulewright.learners.structured.patterns import Pattern
from rulewright.learners.structured.trial import Trial
from rulewright.learners.structured.writing import Finding
from rulewright.tables.columns import Array

MOST_RULES = 40
_MANY_EXAMPLES = 300
_AFFIRMATIVE = ("true", "yes", "y", "t", "1", "positive", "pos", "+")


class InconsistentError(Exception):
    """No description of the kind that the method writes was found to fit every example."""


@contextmanager
def refusals(examples: StructuredExamples, learner: str, advice: str = "pass --with induce") -> Iterator[None]:
    require_classes(examples, learner)
    try:
        yield
    except ExplosionError:
        message = f"{learner} gave up, since the parts of these examples can be matched in too many ways"
        raise LearnerError(Problem(message, hint=advice)) from None
    except InconsistentError as cause:
        hint = "if some examples are wrong, or a class has several forms, pass --with induce"
        raise LearnerError(Problem(f"{learner} {cause}", hint=hint)) from None


def classes(examples: StructuredExamples) -> list[Any]:
    """The likeliest concept first: a plain yes, and then the rarer classes."""
    column = examples.target.column
    held, counts = np.unique(column.held, return_counts=True)
    ranked: list[Any] = held[np.argsort(counts, kind="stable")].tolist()
    return sorted(ranked, key=lambda own: not is_affirmative(examples, own))


def is_affirmative(examples: StructuredExamples, held: Any) -> bool:
    return fold(t.spell(examples.target.column.type.show(held))) in _AFFIRMATIVE


def trial_of(matcher: Matcher, answer: Any) -> Trial:
    return Trial(matcher, matcher.examples, matcher.graph.examples.target.column.held == answer)


def decision_list(matcher: Matcher, describe: Callable[[Trial], Pattern]) -> list[Finding]:
    """Takes the best description of any class, sets aside what it covers, and goes on while that pays."""
    examples = matcher.graph.examples
    answers, left = examples.target.column.held, np.arange(len(examples))
    # Among many examples a search is dear, and is not made for the little that a near-perfect rival leaves to gain.
    reach = 1 if len(examples) < _MANY_EXAMPLES else 0.55
    findings: list[Finding] = []
    while len(findings) < MOST_RULES and len(np.unique(answers[left])) > 1:
        rivals: list[tuple[float, Array, Finding]] = []
        for answer in classes(examples):
            trial = trial_of(matcher, answer).on(left)
            best_yet = max((merit for merit, _, _ in rivals), default=0)
            if trial.gain(trial.total._replace(negatives=0)) * reach > best_yet:
                pattern = describe(trial)
                rivals.append((trial.merit(pattern), trial.cover(pattern), Finding(pattern, answer)))
        merit, covered, finding = max(rivals, key=lambda rival: rival[0])
        if merit <= 0:
            break
        findings.append(finding)
        left = left[~covered]
    return _pruned(matcher, findings)


def _pruned(matcher: Matcher, findings: list[Finding]) -> list[Finding]:
    """Without the rules whose work the later ones, or the default, do as well."""
    answers = matcher.graph.examples.target.column.held
    covers = {finding: matcher.cover(finding.pattern, matcher.examples) for finding in findings}

    def errors(kept: list[Finding]) -> int:
        left: Array = np.ones(len(answers), dtype=bool)
        wrong = 0
        for finding in kept:
            wrong += int((answers[covers[finding] & left] != finding.answer).sum())
            left &= ~covers[finding]
        return wrong + int(left.sum() - np.unique(answers[left], return_counts=True)[1].max(initial=0))

    for finding in reversed(findings):
        if errors(others := [each for each in findings if each != finding]) <= errors(findings):
            findings = others
    return findings
