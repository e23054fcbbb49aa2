"""Vere's multilevel counterfactuals (1980): what the positives have in common, except what the negatives then do."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from itertools import islice
from typing import ClassVar

import numpy as np
from pydantic import Field

from rulewright.critic.structures import StructuredExamples
from rulewright.learners.protocol import Task, Theory
from rulewright.learners.structured.alignment import merges
from rulewright.learners.structured.covering import InconsistentError, refusals
from rulewright.learners.structured.exact import FEW_EXAMPLES, ExactOptions, Start, finished, one_each, starts
from rulewright.learners.structured.graph import Graph
from rulewright.learners.structured.matcher import Matcher
from rulewright.learners.structured.patterns import Pattern
from rulewright.learners.structured.trial import Trial
from rulewright.learners.structured.writing import theory

_MOST_ALTERNATIVES = 6
_RETRIES = 3
_SPARE_STARTS = 4
"""For each class, besides one for each level of exception."""
_HEADWAY = 0.1
"""The share of the negatives that a generalisation must keep out, to be more than chance."""


class VereOptions(ExactOptions):
    depth: int = Field(4, ge=0, le=12, description="How deep exceptions to exceptions may go.")
    width: int = Field(2, ge=1, le=100, description="How many generalisations are kept from one example to the next.")


class Vere:
    summary: ClassVar[str] = "Says what a class's examples share, with exceptions to exceptions. Bears no noise."
    task: ClassVar[Task] = Task.RELATIONAL_EXAMPLES
    options_model: ClassVar[type[VereOptions]] = VereOptions

    def __init__(self, options: VereOptions) -> None:
        self.options = options

    def learn(self, examples: StructuredExamples, seed: int) -> Theory:
        with refusals(examples, "vere"):
            matcher = Matcher(Graph(examples))
            self._starts_left = (self.options.depth + _SPARE_STARTS) * (len(np.unique(examples.target.column.held)) - 1)
            return theory(matcher, *one_each(matcher, self.options, partial(self._describe, depth=self.options.depth)))

    def _starts(self, trial: Trial) -> list[Start]:
        """Among many examples each takes a search, and noise would call for one at every exception and alternative."""
        self._starts_left -= 1
        if self._starts_left < 0 and len(trial.graph.examples) >= FEW_EXAMPLES:
            raise InconsistentError
        return starts(trial, self.options)

    def _describe(self, trial: Trial, begun: list[Start], depth: int, is_stuck: bool = False) -> list[Pattern]:
        """Alternatives that cover every positive case between them, and no negative one."""
        common = self._common(trial, begun)
        if not (let_in := trial.tally(common).negatives):
            return [finished(trial, common, self.options)]
        has_headway = let_in <= (1 - _HEADWAY) * trial.total.negatives
        found = []
        with suppress(InconsistentError):
            found.append(list(self._alternatives(trial, begun)))
        if depth and (has_headway or not (is_stuck or found)):
            with suppress(InconsistentError):
                found.insert(0, [self._corrected(trial, common, depth - 1, not has_headway)])
        if not found:
            raise InconsistentError("found no description that fits every example, even with exceptions")
        return min(found, key=lambda patterns: sum(pattern.size for pattern in patterns))

    def _corrected(self, trial: Trial, common: Pattern, depth: int, is_stuck: bool) -> Pattern:
        """The counterfactual is what the matches in negative cases have, and those in positive cases lack."""
        common = finished(trial, common, self.options)
        inner, cases = trial.residue(common)
        # A positive case needs only one of its matches spared, so one is picked only when all have been lost.
        is_heeded = inner.is_positive | (np.bincount(cases)[cases] == 1)
        for _ in range(_RETRIES):
            problem = inner.on(np.flatnonzero(is_heeded))
            pattern = common.excepting(*self._describe(problem, self._starts(problem), depth, is_stuck))
            if not len(lost := np.flatnonzero(trial.is_positive & ~trial.cover(pattern))):
                return pattern
            is_heeded[cases.searchsorted(lost)] = True
        raise InconsistentError

    def _common(self, trial: Trial, begun: list[Start]) -> Pattern:
        """A maximally specific generalisation of all the positives: the one that lets in fewest negatives."""
        best, most = Pattern(), trial.total.negatives
        for start in begun:
            if most >= 0 and (rival := self._generalised(trial, start, most)):
                best, most = rival, trial.tally(rival).negatives - 1
        return best

    def _generalised(self, trial: Trial, start: Start, most: int, patience: int = 0) -> Pattern | None:
        """Breadth first, a positive case at a time, letting in no more than `most` negatives.

        With `patience`, cases that would let in more are passed over, until there have been so many in a row.
        """
        width, beam, passed_over = self.options.width, [start.pattern], 0
        waiting = trial.is_positive & ~trial.cover(start.pattern)
        while waiting.any() and passed_over <= patience:
            case = int(waiting.argmax())
            wider = dict.fromkeys(each for own in beam for each in islice(merges(trial, own, case, start.worth), width))
            ranked = sorted(wider, key=lambda own: -sum(map(start.worth, (*own.nodes, *own.selectors))))
            allowed = list(islice((each for each in ranked if trial.tally(each).negatives <= most), width))
            beam, passed_over = allowed or beam, 0 if allowed else passed_over + 1
            waiting = (waiting if patience else trial.is_positive) & ~trial.cover(beam[0])
            waiting[case] = False
        return beam[0] if (patience or not passed_over) and trial.tally(beam[0]).negatives <= most else None

    def _alternatives(self, trial: Trial, begun: list[Start]) -> Iterator[Pattern]:
        """For a class that has several forms."""
        for left in range(_MOST_ALTERNATIVES, 0, -1):
            found = filter(None, (self._generalised(trial, start, 0, 2 * left) for start in begun))
            consistent = [finished(trial, each, self.options) for each in found]
            best = max(consistent, key=lambda pattern: (trial.tally(pattern).positives, -pattern.size), default=None)
            if best is None or trial.tally(best).positives * min(left, 4) < trial.total.positives:
                break
            yield best
            trial = trial.on(np.flatnonzero(~trial.cover(best)))
            if not trial.total.positives:
                return
            begun = self._starts(trial)
        raise InconsistentError
