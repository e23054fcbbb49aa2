"""From a way to describe one class to rules for all the classes."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from heapq import nlargest
from typing import Any

import numpy as np

from rulewright.critic.structures import StructuredExamples
from rulewright.errors import LearnerError, Problem
from rulewright.learners.answers import likeliest_concepts
from rulewright.learners.coding import require_classes
from rulewright.learners.structured.matcher import ExplosionError, Matcher
from rulewright.learners.structured.patterns import Pattern
from rulewright.learners.structured.trial import Trial
from rulewright.learners.structured.writing import Finding
from rulewright.tables.columns import Array

MOST_RULES = 40
"""For each class but the default."""
_MANY_EXAMPLES = 300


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


def trial_of(matcher: Matcher, answer: Any) -> Trial:
    return Trial(matcher, matcher.examples, matcher.graph.examples.target.column.held == answer)


def decision_list(matcher: Matcher, describe: Callable[[Trial], Pattern]) -> list[Finding]:
    """Takes the best description of any class, sets aside what it covers, and goes on while that pays.

    Among many classes a round takes those of the best third, or the searches would grow as the square of the classes.
    """
    examples, findings = matcher.graph.examples, list[Finding]()
    every, left = likeliest_concepts(examples.target), np.arange(len(examples))
    while len(findings) < MOST_RULES * (len(every) - 1):
        trials = {answer: trial for answer in every if all((trial := trial_of(matcher, answer).on(left)).total)}
        count = len(findings)
        for finding in _best_described(trials, describe, max(len(trials) // 3, 1)):
            trial = trial_of(matcher, finding.answer).on(left)
            if trial.merit(finding.pattern) > 0:
                findings.append(finding)
                left = left[~trial.cover(finding.pattern)]
        if len(findings) == count:
            break
    return _pruned(matcher, findings)


def _best_described(trials: dict[Any, Trial], describe: Callable[[Trial], Pattern], count: int) -> list[Finding]:
    merits: dict[Finding, float] = {}
    while trials:
        # A trial holds its matches, so each is let go once it has been searched.
        trial = trials.pop(answer := next(iter(trials)))
        # Among many examples a search is dear, and is not made for the little that a near-perfect rival leaves to gain.
        reach = 1 if len(trial.graph.examples) < _MANY_EXAMPLES else 0.55
        to_beat = min(nlargest(count, [*merits.values(), *[0] * count]))
        if trial.gain(trial.total._replace(negatives=0)) * reach > to_beat:
            pattern = describe(trial)
            merits[Finding(pattern, answer)] = trial.merit(pattern)
    return nlargest(count, merits, key=merits.__getitem__)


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
