"""Lays a scorecard out for reading: column by column, in bands that do not overlap."""

from __future__ import annotations

from collections import defaultdict
from itertools import groupby

import numpy as np

from rulewright.learners.auto.axes import Axis, Test
from rulewright.learners.auto.scorecards import Scorecard, Term

_Entry = tuple[Term, float]


def in_bands(card: Scorecard, axes: list[Axis]) -> Scorecard:
    """The same points for every row, in no more conditions. The base points come first."""
    bases: dict[int, float] = {}
    by_axis: defaultdict[tuple[int, int], list[_Entry]] = defaultdict(list)
    sections: list[list[_Entry]] = []
    for term, points in zip(card.terms, card.points.tolist(), strict=True):
        if len({test.axis for test in term.tests}) == 1:
            by_axis[term.tests[0].axis, term.answer].append((term, points))
        elif term.tests or term.trend is not None:
            sections.append([(term, points)])
        else:
            bases[term.answer] = points
    for (at, answer), entries in by_axis.items():
        usual, bands = _bands(axes[at], entries)
        if len(bands) <= len(entries) and all(axes[at].closed(slots) == slots for slots, _ in bands):
            bases[answer] += usual
            entries = [(Term((Test(at, slots),), answer), points) for slots, points in bands]
        sections.append(entries)
    sections.sort(key=lambda section: [(t.answer, t.trend is None, len(t.tests)) for t, _ in section[:1]])
    entries = [(Term((), answer), points) for answer, points in bases.items()]
    entries += [entry for section in sections for entry in section]
    return Scorecard([term for term, _ in entries], np.array([points for _, points in entries]))


def _bands(axis: Axis, entries: list[_Entry]) -> tuple[float, list[tuple[frozenset[int], float]]]:
    """The points of a blank, which needs no rule, and what each other band adds to them.

    If no example was blank, a blank is given the points of the commonest band.
    """
    totals = np.zeros(axis.size + 1)
    for term, points in entries:
        totals[list(frozenset.intersection(*(test.slots for test in term.tests)))] += points
    slots = range(axis.size) if axis.is_ordered else sorted(range(axis.size), key=totals.__getitem__)
    bands = [(frozenset(band), float(points)) for points, band in groupby(slots, totals.__getitem__)]
    rows = np.bincount(axis.codes, minlength=axis.size + 1)
    usual = float(totals[-1]) if rows[-1] else max(bands, key=lambda band: rows[list(band[0])].sum())[1]
    return usual, [(band, points - usual) for band, points in bands if points != usual]
