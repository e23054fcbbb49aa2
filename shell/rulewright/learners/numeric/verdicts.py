"""Rules for the target, with their evidence counted on every row, and the balance of errors against size."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from rulewright.language import syntax as s
from rulewright.learners.auto.lists import price
from rulewright.learners.auto.target import Target
from rulewright.learners.auto.theories import verdict
from rulewright.learners.numeric.encoding import Encoding
from rulewright.learners.protocol import Theory
from rulewright.learners.writing import signed
from rulewright.tables.columns import Array


class Claim(NamedTuple):
    condition: s.Node
    holds: Array
    answer: int
    because: str | None = None


def _reached(claims: Iterable[Claim], target: Target) -> tuple[list[tuple[Claim, Array]], Array]:
    """Each claim that takes any rows, with those rows, and the rows that are left."""
    taken, left = [], np.ones(len(target), dtype=bool)
    for claim in claims:
        if (rows := left & claim.holds).any():
            taken.append((claim, rows))
            left &= ~rows
    return taken, left


def decision_list(encoding: Encoding, claims: Iterable[Claim], otherwise: int = 0) -> Theory:
    """The first claim to hold decides. Each concludes the likeliest class of the rows that it takes."""
    target, writer, rules = encoding.target, encoding.writer, []
    taken, left = _reached(claims, target)
    for claim, rows in taken:
        answer, right, cf = verdict(target.take(rows), claim.answer)
        rule = writer.rule([], encoding.values[answer], right, int(rows.sum()))
        conclusion = replace(rule.conclusions[0], cf=cf)
        rules.append(replace(rule, condition=claim.condition, conclusions=(conclusion,), because=claim.because))
    answer, _, cf = verdict(target.take(left) if left.any() else target, otherwise)
    return Theory(tuple(rules), s.Default(writer.value(writer.target, encoding.values[answer]), cf))


def answers_of(claims: Iterable[Claim], otherwise: int, target: Target) -> Array:
    """What the decision list of these claims says of each row."""
    answers, (taken, left) = np.zeros(len(target), dtype=int), _reached(claims, target)
    for answer, rows in [*((claim.answer, rows) for claim, rows in taken), *[(otherwise, left)] * bool(left.any())]:
        answers[rows] = verdict(target.take(rows), answer)[0]
    return answers


def voting(encoding: Encoding, rules: Iterable[s.Rule]) -> Theory:
    return replace(decision_list(encoding, []), by="vote", rules=tuple(rules))


def vote(encoding: Encoding, answer: int, weight: s.Node | float) -> s.Conclusion:
    writer = encoding.writer
    value = writer.value(writer.target, encoding.values[answer])
    return s.Conclusion(
        writer.name(writer.target), value, weight=weight if isinstance(weight, s.Node) else signed(weight)
    )


def errors(scores: Array, target: Target) -> float:
    """The weight of the rows whose own class does not have the highest score. There is a line for each class."""
    own, rival = own_and_rival(scores, target.answers)
    return float(target.weights @ (own <= rival))


def own_and_rival(scores: Array, answers: Array) -> tuple[Array, Array]:
    """Each row's score for its own class, and its best for any other."""
    places, others = (answers, np.arange(len(answers))), scores.copy()
    others[places] = -np.inf
    return scores[places], others.max(axis=0)


def best_value(errors: Sequence[float], costs: Sequence[float], target: Target) -> int:
    """Which of some theories has the fewest errors, once its conditions are paid for. The first, of equals."""
    wrong, size = np.array(errors), np.array(costs)
    each = price(float((wrong + size).min()), len(target), target.classes)
    return int((wrong + each * size).argmin())
