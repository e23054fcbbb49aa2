"""Vere's multilevel counterfactuals (1980): what the positives have in common, except what the negatives then do."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from heapq import nlargest
from typing import ClassVar

import numpy as np
from pydantic import Field

from rulewright.critic.structures import StructuredExamples
from rulewright.learners.protocol import Task, Theory
from rulewright.learners.structured.alignment import merges, worth_in
from rulewright.learners.structured.covering import InconsistentError, one_each, refusals
from rulewright.learners.structured.exact import ExactOptions, finished, residue, starts
from rulewright.learners.structured.graph import Graph
from rulewright.learners.structured.matcher import Matcher
from rulewright.learners.structured.patterns import Pattern
from rulewright.learners.structured.trial import Trial
from rulewright.learners.structured.writing import Finding, theory

_MOST_ALTERNATIVES = 6
_HEADWAY = 0.1
"""The share of the negatives that a generalisation must keep out, to be more than chance."""


class VereOptions(ExactOptions):
    depth: int = Field(4, ge=0, le=12, description="How deep exceptions to exceptions may go.")
    width: int = Field(3, ge=1, le=100, description="How many generalisations are kept from one example to the next.")


class Vere:
    summary: ClassVar[str] = "Says what a class's examples share, with exceptions to exceptions. Bears no noise."
    task: ClassVar[Task] = Task.RELATIONAL_EXAMPLES
    options_model: ClassVar[type[VereOptions]] = VereOptions

    def __init__(self, options: VereOptions) -> None:
        self.options = options

    def learn(self, examples: StructuredExamples, seed: int) -> Theory:
        with refusals(examples, "vere"):
            matcher = Matcher(Graph(examples))
            return theory(matcher, *one_each(matcher, self.options.concept, self._findings))

    def _findings(self, trial: Trial) -> list[Finding]:
        patterns = self._describe(trial, self.options.depth, is_stuck=False)
        return [Finding(finished(trial, pattern, self.options), None) for pattern in patterns]

    def _describe(self, trial: Trial, depth: int, is_stuck: bool) -> list[Pattern]:
        """Alternatives that cover every positive case between them, and no negative one."""
        common = self._common(trial)
        if not (let_in := trial.tally(common).negatives):
            return [finished(trial, common, self.options)]
        has_headway = let_in <= (1 - _HEADWAY) * trial.total.negatives
        found = []
        with suppress(InconsistentError):
            found.append(list(self._alternatives(trial)))
        if depth and (has_headway or not is_stuck):
            with suppress(InconsistentError):
                found.insert(0, [self._corrected(trial, common, depth - 1, not has_headway)])
        if not found:
            raise InconsistentError("found no description that fits every example, even with exceptions")
        return min(found, key=lambda patterns: sum(pattern.size for pattern in patterns))

    def _corrected(self, trial: Trial, common: Pattern, depth: int, is_stuck: bool) -> Pattern:
        """The counterfactual is what the matches in negative cases have, and those in positive cases lack."""
        common = finished(trial, common, self.options, keep_structure=True)
        inner, cases = residue(trial, common)
        # A positive case needs only one of its matches spared, so one is picked only when all have been lost.
        is_heeded = inner.is_positive | (np.bincount(cases)[cases] == 1)
        for _ in range(3):
            pattern = common.excepting(*self._describe(inner.on(np.flatnonzero(is_heeded)), depth, is_stuck))
            if not len(lost := np.flatnonzero(trial.is_positive & ~trial.cover(pattern))):
                return pattern
            is_heeded[cases.searchsorted(lost)] = True
        raise InconsistentError

    def _common(self, trial: Trial) -> Pattern:
        """A maximally specific generalisation of all the positives: the one that lets in fewest negatives."""
        best = Pattern()
        while True:
            found = [self._generalised(trial, start) for start in starts(trial, best, self.options)]
            rival = min(found, key=lambda pattern: trial.tally(pattern).negatives, default=best)
            before, after = trial.tally(best).negatives, trial.tally(rival).negatives
            if best.nodes and after > (1 - _HEADWAY) * before:
                return best
            if not after or not rival.nodes or not trial.total.negatives:
                return rival
            best = rival

    def _generalised(self, trial: Trial, start: Pattern, consistently: bool = False) -> Pattern:
        """Breadth first, a positive case at a time. `consistently` passes over those that would let a negative in."""
        worth, beam = worth_in(trial, start), [start]
        waiting, passed_over = trial.is_positive & ~trial.cover(start), 0
        while waiting.any() and passed_over < 2 * _MOST_ALTERNATIVES:
            case = int(waiting.argmax())
            wider = dict.fromkeys(
                each for own in beam for each in merges(trial, own, case, worth)[: self.options.width]
            )
            allowed = [each for each in wider if not (consistently and trial.tally(each).negatives)]
            passed_over = 0 if allowed else passed_over + 1
            beam = (
                nlargest(self.options.width, allowed, key=lambda own: sum(map(worth, own.selectors)) + own.size) or beam
            )
            waiting[case] = False
            waiting = waiting & ~trial.cover(beam[0]) if consistently else trial.is_positive & ~trial.cover(beam[0])
        return beam[0]

    def _alternatives(self, trial: Trial) -> Iterator[Pattern]:
        """For a class that has several forms."""
        for left in range(_MOST_ALTERNATIVES, 0, -1):
            found = (
                self._generalised(trial, each, consistently=True) for each in starts(trial, Pattern(), self.options)
            )
            consistent = [finished(trial, each, self.options) for each in found if not trial.tally(each).negatives]
            best = max(consistent, key=lambda pattern: trial.tally(pattern).positives, default=None)
            if best is None or trial.tally(best).positives * left < trial.total.positives:
                break
            yield best
            trial = trial.on(np.flatnonzero(~trial.cover(best)))
            if not trial.total.positives:
                return
        raise InconsistentError
