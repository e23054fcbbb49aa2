"""A matrix of weights as rules that vote: one for each signal, with its points for each class."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from rulewright.knowledge import types as t
from rulewright.language import syntax as s
from rulewright.learners.arithmetic import product, significant
from rulewright.learners.numeric.descriptors import Amount, Compound
from rulewright.learners.numeric.encoding import Encoding
from rulewright.learners.numeric.verdicts import vote, voting
from rulewright.learners.numeric.weighing import Weighing
from rulewright.learners.protocol import Theory
from rulewright.learners.writing import signed
from rulewright.tables.columns import Array

_SCALES = (5, 10, 20, 50, 100, 1000)
"""The points that the heaviest weight may be worth."""


def write_scorecard(encoding: Encoding, weighing: Weighing, stem: str = "") -> Theory | None:
    """A compound descriptor is given a name, from the `stem`."""
    writer, weights = encoding.writer, _in_points(encoding, weighing).weights.astype(float)
    rules, lets = [], dict[Compound, s.Let]()

    def name(compound: Compound) -> s.Name:
        if compound not in lets:
            definition = compound.phrase(encoding.phrases, name)
            lets[compound] = s.Let(writer.new_name(f"{stem}_{len(lets) + 1}"), definition)
        return lets[compound].name

    for at in np.argsort(-np.ptp(weights[:, 1:], axis=0), kind="stable").tolist():
        signal, points = weighing.signals[at], weights[:, at + 1]
        if not points.any():
            continue
        if isinstance(signal, Amount):
            slopes = [(answer, significant(each / signal.spread, 3)) for answer, each in _by_size(points)]
            offset = signal.offset(writer)
            votes = tuple(vote(encoding, answer, product(signed(slope), offset)) for answer, slope in slopes)
            rules.append(s.Rule(writer.new_name(f"by_{signal.feature.name}"), s.Truth(True), votes))
            continue
        condition = name(signal) if isinstance(signal, Compound) else signal.phrase(encoding.phrases)
        answers, favoured = encoding.target.answers[signal.values()], int(points.argmax())
        rule = writer.rule([], encoding.values[favoured], int((answers == favoured).sum()), len(answers))
        votes = tuple(vote(encoding, answer, each) for answer, each in _by_size(points))
        rules.append(replace(rule, condition=condition, conclusions=votes))
        if points.max() == 0:
            rules[-1] = s.Rule(s.Name(f"against_{len(rules)}"), condition, votes)
    base = tuple(vote(encoding, answer, each) for answer, each in enumerate(weights[:, 0].tolist()))
    theory = voting(encoding, [s.Rule(s.Name("base"), s.Truth(True), base), *rules])
    return replace(theory, lets=tuple(lets.values())) if rules else None


def _by_size(points: Array) -> Iterator[tuple[int, float]]:
    return ((answer, points.item(answer)) for answer in np.argsort(-points, kind="stable").tolist() if points[answer])


def _in_points(encoding: Encoding, weighing: Weighing) -> Weighing:
    """The smallest whole numbers that do as well as the weights."""
    weights, is_amount = weighing.weights, np.array([False, *(isinstance(each, Amount) for each in weighing.signals)])
    choice = t.choice_of(encoding.examples.target.column.type)
    has_unseen = choice is not None and len(choice.values) > encoding.target.classes
    # A value that no row has gets no points. It must not win because all the others are below 0.
    if has_unseen or len(weights) == 2:
        weights = weights - np.where(is_amount, weights[0], weights.min(axis=0))
    heaviest = float(abs(weights[:, 1:]).max(initial=1e-9))
    for scale in _SCALES:
        points = weights * (scale / heaviest)
        whole = np.where(is_amount, np.round(points, 1), np.round(points))
        base = np.round(points[:, 0] + (points - whole)[:, 1:] @ weighing.inputs[1:].mean(axis=1))
        whole[:, 0] = base - base.min() + has_unseen
        rounded = replace(weighing, weights=whole + 0.0)
        if rounded.errors <= weighing.errors * 1.01:
            break
    return rounded
