"""Scores patterns on positive and negative cases.

The matches of a structure are listed once. A set of them is then an integer with a bit for each, so that trying
selectors on that structure costs a few `&`.
"""

from __future__ import annotations

from collections.abc import Iterable
from functools import cache, cached_property, lru_cache
from math import log2
from typing import NamedTuple

import numpy as np

from rulewright.learners.row_sets import bits
from rulewright.learners.structured.graph import ABSENT, Graph
from rulewright.learners.structured.matcher import ExplosionError, Matcher, Matches
from rulewright.learners.structured.patterns import Pattern, Selector
from rulewright.tables.columns import Array

MOST_LISTED = 400_000
_NODE_BITS = 2.0
_ENOUGH_TO_PAY = 150
"""With fewer examples than this no rule could pay for its length in full, so length is charged in proportion."""


class Tally(NamedTuple):
    positives: int
    negatives: int


class Listing:
    """The matches of each case are followed by a spare bit, which adding ones carries into if any of them is set."""

    def __init__(self, graph: Graph, matches: Matches, is_positive: Array) -> None:
        self._graph, self.matches = graph, matches
        self.is_positive = is_positive[matches.cases]
        self._places, self._width = np.arange(len(matches)) + matches.cases, len(matches) + len(is_positive)
        spare = np.cumsum(np.bincount(matches.cases, minlength=len(is_positive)) + 1) - 1
        self.every, self._in_positives = self._bits(self._places), self._bits(self._places[self.is_positive])
        self._positives, self._negatives = self._bits(spare[is_positive]), self._bits(spare[~is_positive])
        self._among = 0, (0, 0)
        self._passing: dict[Selector, int] = {}
        self._codes: dict[tuple[int, int], Array] = {}

    def _bits(self, places: Array) -> int:
        mask = np.zeros(self._width, dtype=bool)
        mask[places] = True
        return bits(mask)

    def passing(self, selector: Selector) -> int:
        if selector not in self._passing:
            node, at, sign, wanted = selector
            descriptor = self._graph.descriptors[at]
            if (node, at) not in self._codes:
                self._codes[node, at] = np.full(self._width, ABSENT, dtype=np.int32)
                self._codes[node, at][self._places] = descriptor.codes[self.matches.bound[node]]
            self._passing[selector] = bits(descriptor.passes(self._codes[node, at], sign, wanted))
        return self._passing[selector]

    def passing_all(self, selectors: Iterable[Selector]) -> int:
        found = self.every
        for selector in selectors:
            found &= self.passing(selector)
        return found

    def tally(self, found: int) -> Tally:
        """The cases that have any of these matches."""
        carried = found + self.every
        return Tally((carried & self._positives).bit_count(), (carried & self._negatives).bit_count())

    def true_of(self, row: int, selectors: Iterable[Selector]) -> tuple[Selector, ...]:
        bit = 1 << int(self._places[row])
        return tuple(selector for selector in selectors if self.passing(selector) & bit)

    def lean(self, found: int, among: int | None = None) -> float:
        """By how many standard deviations these matches lie in positive cases more than the others do.

        Where examples have many parts, each has some part that passes any one selector, and only this tells.
        """
        (count, right), (total, all_right) = self._count(found), self._count_among(among or self.every)
        spread = count * (total - count) * all_right * (total - all_right) / max(total, 1)
        return (right * total - count * all_right) / spread**0.5 if spread else 0.0

    @cached_property
    def independence(self) -> dict[int, float]:
        """For each node, what to scale a lean by, since matches that bind it alike are not separate evidence."""
        bound, count = self.matches.bound, max(len(self.matches), 1)
        return {name: (int(np.count_nonzero(np.bincount(own))) / count) ** 0.5 for name, own in bound.items()}

    def _count(self, found: int) -> tuple[int, int]:
        return found.bit_count(), (found & self._in_positives).bit_count()

    def _count_among(self, among: int) -> tuple[int, int]:
        if among is not self._among[0]:
            self._among = among, self._count(among)
        return self._among[1]


class Trial:
    def __init__(self, matcher: Matcher, cases: Matches, is_positive: Array) -> None:
        self.matcher, self.graph, self.cases, self.is_positive = matcher, matcher.graph, cases.as_cases(), is_positive
        self.total = Tally(int(is_positive.sum()), int((~is_positive).sum()))
        self.listing = lru_cache(24)(self._listing)
        self.tally = cache(self._tally)
        self._price = min(1.0, len(self.graph.examples) / _ENOUGH_TO_PAY)

    def on(self, rows: Array) -> Trial:
        return Trial(self.matcher, self.cases.take(rows), self.is_positive[rows])

    def residue(self, pattern: Pattern) -> tuple[Trial, Array]:
        """The pattern's matches as cases, positive where it should not have matched, and the case that each is in."""
        matches = self.matcher.matches(pattern, self.cases, 10 * MOST_LISTED)
        if matches is None:
            raise ExplosionError
        return Trial(self.matcher, matches, ~self.is_positive[matches.cases]), matches.cases

    def sample(self, most: int, rng: np.random.Generator) -> Trial:
        """As near to half positive as can be."""
        if len(self.cases) <= most:
            return self
        fewer, more = sorted((np.flatnonzero(self.is_positive), np.flatnonzero(~self.is_positive)), key=len)
        fewer = rng.permutation(fewer)[: most // 2]
        return self.on(np.sort(np.concatenate([fewer, rng.permutation(more)[: most - len(fewer)]])))

    def cover(self, pattern: Pattern) -> Array:
        return self.matcher.cover(pattern, self.cases)

    def _listing(self, pattern: Pattern) -> Listing | None:
        matches = self.matcher.matches(pattern, self.cases, MOST_LISTED)
        return None if matches is None else Listing(self.graph, matches, self.is_positive)

    def _tally(self, pattern: Pattern) -> Tally:
        if not pattern.exceptions and _is_compact(pattern) and (listing := self.listing(pattern.structure)):
            return listing.tally(listing.passing_all(pattern.selectors))
        covered = self.cover(pattern)
        return Tally(int((covered & self.is_positive).sum()), int((covered & ~self.is_positive).sum()))

    def gain(self, tally: Tally) -> float:
        """The bits saved in saying which of the covered cases are positive, marked down by the share that are not."""
        covered, prior = sum(tally), self.total.positives / max(sum(self.total), 1)
        if not covered or (share := tally.positives / covered) <= prior:
            return 0.0
        saved = tally.positives * log2(share / prior)
        return share * (saved + (tally.negatives * log2((1 - share) / (1 - prior)) if tally.negatives else 0))

    def cost(self, pattern: Pattern) -> float:
        """The bits that it takes to write the pattern."""
        own = _NODE_BITS * len(pattern.nodes) + sum(map(self._selector_bits, pattern.selectors))
        return self._price * own + sum(map(self.cost, pattern.exceptions))

    def _selector_bits(self, selector: Selector) -> float:
        descriptor = self.graph.descriptors[selector.descriptor]
        choices = min(len(descriptor.levels), 32) + 1
        return log2(len(self.graph.descriptors) + 1) + log2(choices) * len(selector.codes) + descriptor.is_count

    def merit(self, pattern: Pattern) -> float:
        return self.gain(self.tally(pattern)) - self.cost(pattern)


def _is_compact(pattern: Pattern) -> bool:
    """Whether the bare structure is likely to have few enough matches to be worth listing."""
    linked = {end for node in pattern.nodes for end in node.ends}
    loose = sum(not node.ends and node.name not in linked for node in pattern.nodes)
    return len(pattern.nodes) <= 5 and loose + bool(linked) <= 1
