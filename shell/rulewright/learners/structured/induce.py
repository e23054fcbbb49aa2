"""INDUCE (Larson and Michalski, 1977): a beam search that generalises descriptions of examples, an operator a step."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from heapq import nlargest
from itertools import islice
from typing import ClassVar

import numpy as np
from pydantic import Field

from rulewright.critic.structures import StructuredExamples
from rulewright.learners.protocol import Options, Task, Theory
from rulewright.learners.structured.covering import decision_list, refusals
from rulewright.learners.structured.finishing import climbed, tuned
from rulewright.learners.structured.graph import Graph
from rulewright.learners.structured.matcher import Matcher
from rulewright.learners.structured.operators import generalisations, selectors_on, simplifications
from rulewright.learners.structured.patterns import Pattern
from rulewright.learners.structured.seeds import distinctive, grown, telling
from rulewright.learners.structured.trial import Listing, Trial
from rulewright.learners.structured.writing import theory


class InduceOptions(Options):
    width: int = Field(3, ge=1, le=100, description="How many descriptions the beam keeps.")
    parts: int = Field(4, ge=1, le=8, description="The most parts that one rule speaks of.")
    counts: bool = Field(True, description="Let rules count an example's parts, and a part's links.")
    sample: int = Field(600, ge=10, description="How many examples the search looks at. Rules are finished on all.")


class Induce:
    summary: ClassVar[str] = "Finds which parts and links decide the class. The first choice for examples with parts."
    task: ClassVar[Task] = Task.RELATIONAL_EXAMPLES
    options_model: ClassVar[type[Options]] = InduceOptions

    def __init__(self, options: InduceOptions) -> None:
        self.options = options

    def learn(self, examples: StructuredExamples, seed: int) -> Theory:
        rng = np.random.default_rng(seed)
        with refusals(examples, "induce", "pass a smaller --parts"):
            matcher = Matcher(Graph(examples, self.options.counts))
            return theory(matcher, decision_list(matcher, lambda trial: self._best(trial, rng)))

    def _best(self, trial: Trial, rng: np.random.Generator) -> Pattern:
        sample = trial.sample(self.options.sample, rng)
        best = _finished(trial, max(self._search(sample, self.options.parts), key=trial.merit))
        if trial.merit(best) <= 0:
            return best
        # A count of links may only be standing in for an exception about what is at their other end.
        counts = [each for each in best.selectors if each.node and trial.graph.descriptors[each.descriptor].is_count]
        bases = dict.fromkeys((best, best.without(counts)))
        return max((self._with_exceptions(trial, base, rng) for base in bases), key=trial.merit)

    def _with_exceptions(self, trial: Trial, pattern: Pattern, rng: np.random.Generator) -> Pattern:
        while pattern.nodes and trial.tally(pattern).negatives:
            wrong = trial.residue(pattern)[0]
            exception = self._search(wrong.sample(self.options.sample, rng), 1)[0]
            if trial.merit(excepted := pattern.excepting(tuned(wrong, exception, wrong.gain))) <= trial.merit(pattern):
                break
            pattern = _finished(trial, excepted)
        return pattern

    def _search(self, trial: Trial, most_parts: int) -> list[Pattern]:
        width = self.options.width
        return grown(trial, partial(self._starts, trial), partial(self._generalised, trial), width, most_parts)[:width]

    def _starts(self, trial: Trial, listing: Listing, structure: Pattern) -> Iterator[Pattern]:
        """Descriptions of this structure as it occurs in positive examples."""
        every = list(selectors_on(trial.graph, listing.matches.nodes))
        seeds = (listing.true_of(row, every) for row in telling(trial, listing))
        for seed in dict.fromkeys(islice(seeds, self.options.width + 1)):
            yield from distinctive(trial, listing, structure, seed)

    def _generalised(self, trial: Trial, beam: list[Pattern]) -> list[Pattern]:
        """Each step applies every operator in every way, once, and keeps the best of old and new."""
        while beam:
            wider = (each for pattern in beam for each in generalisations(trial.graph, pattern))
            before, beam = beam, nlargest(self.options.width, dict.fromkeys((*beam, *wider)), key=trial.merit)
            if trial.merit(beam[0]) <= trial.merit(before[0]):
                break
        return beam


def _finished(trial: Trial, pattern: Pattern) -> Pattern:
    wider = climbed(tuned(trial, pattern, trial.gain), partial(simplifications, trial.graph), trial.merit)
    return tuned(trial, wider, trial.gain)
