"""Tidies a complex from a star: no needless selector, and each value and bound backed by the examples."""

from __future__ import annotations

import numpy as np

from rulewright.learners.aq.star import MOST_VALUES_LISTED, Complex
from rulewright.learners.coding import Premise
from rulewright.learners.row_sets import RowSets


def trimmed(sets: RowSets, found: Complex, start: Complex, answer: int, trim: bool) -> Complex:
    """It covers every positive that it did, and no further negative."""
    positives, forbidden = sets.of_class[answer], sets.outside_class[answer] & ~found.rows
    premises = _merged(found.premises)

    def passing_all_but(place: int | None) -> int:
        return start.rows & sets.meeting(premise for at, premise in enumerate(premises) if at != place)

    for at in reversed(range(len(premises))):
        if not passing_all_but(at) & forbidden:
            del premises[at]
    for at, premise in enumerate(premises):
        others = passing_all_but(at)
        if premise.codes:
            premises[at] = _values(sets, premise, others & positives, others & forbidden, trim)
        else:
            premises[at] = _bound(sets, premise, others & positives, others & forbidden)
    return Complex(tuple(premises), passing_all_but(None), found.hunch)


def _merged(premises: tuple[Premise, ...]) -> list[Premise]:
    """One premise for each set of values and each end of a range. A later bound is always the tighter."""
    merged: dict[tuple[int, bool], Premise] = {}
    for premise in premises:
        key = premise.feature, premise.high is None
        merged[key] = premise._replace(codes=premise.codes & merged.get(key, premise).codes)
    return list(merged.values())


def _values(sets: RowSets, premise: Premise, positives: int, negatives: int, trim: bool) -> Premise:
    """Every value that lets in no negative, or with `trim` only those of them that a positive has."""
    blank = len(sets.coded.levels[premise.feature])
    if blank in premise.codes or blank > MOST_VALUES_LISTED:
        return premise
    having = {code: sets.passing(Premise(premise.feature, frozenset([code]))) for code in range(blank)}
    codes = (code for code, rows in having.items() if not rows & negatives and (rows & positives or not trim))
    return premise._replace(codes=frozenset(codes))


def _bound(sets: RowSets, premise: Premise, positives: int, negatives: int) -> Premise:
    """A round threshold between the nearest negative and the last positive before it."""
    coded, feature = sets.coded, premise.feature
    codes = coded.codes[feature]
    outside = codes[sets.mask(negatives)]
    outside, inside = outside[outside < len(coded.levels[feature])], codes[sets.mask(positives)]
    if not len(outside):
        return premise
    if premise.high is None:
        nearest = outside.max()
        return Premise(feature, low=coded.threshold(feature, nearest, np.min(inside[inside > nearest])))
    nearest = outside.min()
    return Premise(feature, high=coded.threshold(feature, np.max(inside[inside < nearest]), nearest))
