"""Decision lists and scorecards as rules, with their evidence counted on every row."""

from __future__ import annotations

import math
from dataclasses import replace

import numpy as np

from rulewright.critic.examples import Examples, Feature
from rulewright.errors import counted
from rulewright.language import syntax as s
from rulewright.learners.auto.axes import Axis, Scale, holding, merged
from rulewright.learners.auto.bands import in_bands
from rulewright.learners.auto.lists import DecisionList
from rulewright.learners.auto.phrases import Phrases
from rulewright.learners.auto.scorecards import Scorecard
from rulewright.learners.auto.target import Target, moments
from rulewright.learners.auto.thresholds import sharpened
from rulewright.learners.protocol import Theory
from rulewright.learners.writing import FITTED, Writer, certainty, number, round_between, signed

_POINTS = 10
"""For each unit of log odds. So 7 points double the odds."""


def write_list(found: DecisionList, axes: list[Axis], examples: Examples, target: Target) -> Theory:
    phrases, values = Phrases(examples, axes), np.unique(examples.target.column.held).tolist()
    rules, left = [], np.ones(len(target), dtype=bool)
    for conditions, answer in sharpened(found, axes, target):
        rows = left & holding(conditions, len(target))
        if not rows.any():
            continue
        answer, right, cf = verdict(target.take(rows), answer)
        rule = phrases.writer.rule([], values[answer], right, int(rows.sum()))
        condition = phrases.conjunction(conditions)
        rules.append(replace(rule, condition=condition, conclusions=(replace(rule.conclusions[0], cf=cf),)))
        left &= ~rows
    answer, _, cf = verdict(target.take(left) if left.any() else target, found.default)
    default = s.Default(phrases.writer.value(examples.target, values[answer]), cf)
    return Theory(tuple(rules), default, lets=tuple(phrases.lets.values()))


def verdict(rows: Target, favoured: int) -> tuple[int, int, s.Number | None]:
    """The likeliest class, how many rows have it, and Laplace's estimate of its chance."""
    shares = np.bincount(rows.answers, rows.weights, rows.classes) / rows.weights.sum()
    answer = favoured if shares[favoured] >= shares.max() else int(shares.argmax())
    return answer, int((rows.answers == answer).sum()), certainty(float(shares[answer]) * len(rows) + 1, len(rows) + 2)


def write_votes(card: Scorecard, axes: list[Axis], examples: Examples, target: Target) -> Theory:
    """Of two classes, points against one are written as points for the other."""
    phrases, values = Phrases(examples, axes), np.unique(examples.target.column.held).tolist()
    card = in_bands(card, axes)
    points = np.round(card.points * _POINTS).astype(int)
    if target.classes > 2:
        points[: target.classes] -= points[: target.classes].min()
    rules = []
    for (tests, answer, _), weight in zip(card.terms, points.tolist(), strict=True):
        if target.classes == 2:
            answer, weight = int(weight > 0), abs(weight)
        answers = target.answers[holding(merged(axes, tests), len(target))]
        if weight and len(answers):
            rule = phrases.writer.rule([], values[answer], int((answers == answer).sum()), len(answers))
            conclusion = replace(rule.conclusions[0], cf=None, weight=signed(weight))
            rules.append(replace(rule, condition=phrases.conjunction(merged(axes, tests)), conclusions=(conclusion,)))
    answer, _, cf = verdict(target, 0)
    default = s.Default(phrases.writer.value(examples.target, values[answer]), cf)
    note = "The rules are a scorecard: the value with the most points wins. --form list gives rules that stand alone."
    return Theory(tuple(rules), default, "vote", tuple(phrases.lets.values()), (note,))


def write_sum(card: Scorecard, axes: list[Axis], examples: Examples, mean: float, spread: float) -> Theory:
    """A base amount, and what each rule adds to it. All are rounded to about a hundredth of the target's spread."""
    phrases, rules = Phrases(examples, axes), list[s.Rule]()
    card, places = in_bands(card, axes), 2 - math.floor(math.log10(spread * 3))
    amounts = (card.points * spread).tolist()
    trends = {}
    for (_, _, at), amount in zip(card.terms, amounts, strict=True):
        if at is not None and isinstance(axis := axes[at], Scale):
            trends[at] = _trend(axis.feature, amount, phrases.writer)
    for (tests, _, at), amount in zip(card.terms, amounts, strict=True):
        if at is not None:
            name, value, rows = f"trend_{len(rules)}", trends[at][0], int((axes[at].codes < axes[at].size).sum())
        else:
            amount += 0 if tests else mean + sum(shift for _, shift in trends.values())
            amount = round(amount, places + (bool(trends) and not tests))
            if tests and not amount:
                continue
            name = f"{'more' if amount > 0 else 'less'}_{len(rules)}" if tests else "base"
            value, rows = signed(amount + 0.0), int(holding(merged(axes, tests), len(examples)).sum())
        conclusion = s.Conclusion(phrases.writer.name(examples.target), value)
        condition = phrases.conjunction(merged(axes, tests))
        rules.append(s.Rule(s.Name(name), condition, (conclusion,), because=f"{FITTED} {counted(rows, 'row')}"))
    return Theory(tuple(rules), None, "sum", tuple(phrases.lets.values()))


def _trend(feature: Feature, amount: float, writer: Writer) -> tuple[s.Node, float]:
    """A slope from a round, typical value, so that a blank counts as typical. Also what the rounding leaves out."""
    mean, spread = moments(feature.column.held[feature.column.known])
    typical, slope = round_between(mean - spread / 5, mean + spread / 5), float(f"{amount / spread:.3g}")
    offset: s.Node = writer.name(feature)
    if typical:
        offset = s.Arithmetic((offset, number(abs(typical))), ("-" if typical > 0 else "+",))
    return s.Arithmetic((signed(slope), offset), ("*",)), slope * (typical - mean)
