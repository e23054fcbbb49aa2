"""The last touches to a pattern: thresholds put where the cases want them, and idle conditions dropped."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Callable

import numpy as np

from rulewright.knowledge import types as t
from rulewright.learners.structured.graph import Descriptor
from rulewright.learners.structured.operators import reductions
from rulewright.learners.structured.patterns import Pattern, Selector
from rulewright.learners.structured.trial import MOST_LISTED, Tally, Trial
from rulewright.learners.writing import round_between
from rulewright.tables.columns import Array


def climbed(
    start: Pattern, neighbours: Callable[[Pattern], list[Pattern]], merit: Callable[[Pattern], float]
) -> Pattern:
    """Takes the best neighbour for as long as that is better."""
    while merit(best := max(neighbours(start), key=merit, default=start)) > merit(start):
        start = best
    return start


def brief(trial: Trial, pattern: Pattern, only_bounds: bool = False) -> Pattern:
    """Without whatever keeps no negative case out."""

    def shorter(own: Pattern) -> list[Pattern]:
        if not only_bounds:
            return list(reductions(own))
        bounds = (each for each in own.selectors if each.sign != "=")
        return [own.without([each]) for each in bounds if not trial.graph.descriptors[each.descriptor].is_property]

    allowed = trial.tally(pattern).negatives
    while True:
        # The weakest goes first, lest a condition that matters be dropped because chance ones stand in for it.
        idle = [each for each in shorter(pattern) if trial.tally(each).negatives <= allowed]
        if not idle:
            return pattern
        pattern = min(idle, key=lambda each: -_slack(trial, each))


def _slack(trial: Trial, pattern: Pattern) -> float:
    """How well the pattern would do with any one more selector gone."""
    tallies = [trial.tally(pattern.without([selector])) for selector in pattern.selectors]
    return max((tally.negatives for tally in tallies), default=0) - pattern.size / 100


def tuned(trial: Trial, pattern: Pattern, score: Callable[[Tally], float]) -> Pattern:
    """Each threshold goes to the roundest value in the middle of the stretch where it scores best."""
    for selector in pattern.selectors:
        descriptor = trial.graph.descriptors[selector.descriptor]
        if selector.sign == "=" or len(descriptor.levels) < 3:
            continue
        others = pattern._replace(selectors=tuple(each for each in pattern.selectors if each != selector))
        if matches := trial.matcher.matches(others, trial.cases, 10 * MOST_LISTED):
            codes = descriptor.codes[matches.bound[selector.node]]
            pattern = pattern.adding(_best_bound(trial, descriptor, selector, matches.cases, codes, score))
    return pattern


def _best_bound(
    trial: Trial, descriptor: Descriptor, bound: Selector, cases: Array, codes: Array, score: Callable[[Tally], float]
) -> Selector:
    # An upper bound is a lower bound on the codes counted from the top.
    top, is_upper = len(descriptor.levels) - 1, bound.sign == "<="
    reach = np.full(len(trial.cases), -1)
    np.maximum.at(reach, cases[codes >= 0], (top - codes if is_upper else codes)[codes >= 0])
    lasts = np.unique([*reach[reach > 0], top])
    counts = (
        len(own) - own.searchsorted(lasts) for own in (np.sort(reach[trial.is_positive == side]) for side in (1, 0))
    )
    best = int(np.argmax([score(Tally(*pair)) for pair in zip(*(own.tolist() for own in counts), strict=True)]))
    first, last = int(lasts[best - 1]) + 1 if best else 1, int(lasts[best])
    first, last = (top + 1 - last, top + 1 - first) if is_upper else (first, last)
    if isinstance(descriptor.type, t.Numeric):
        cut = bisect_left(descriptor.levels, round_between(descriptor.levels[first - 1], descriptor.levels[last]))
    else:
        cut = (first + last) // 2
    return bound._replace(codes=(cut - is_upper,))
