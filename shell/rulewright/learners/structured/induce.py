"""INDUCE (Larson and Michalski, 1977): a beam search that generalises descriptions of examples, an operator a step."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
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
from rulewright.learners.structured.operators import extensions, generalisations, selectors_on
from rulewright.learners.structured.patterns import Pattern, Selector
from rulewright.learners.structured.seeds import telling
from rulewright.learners.structured.trial import Listing, Trial
from rulewright.learners.structured.writing import theory

_MOST_SELECTORS = 8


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
        beam = self._search(trial.sample(self.options.sample, rng))
        best = tuned(trial, max(beam, key=trial.merit), trial.gain)
        return tuned(trial, climbed(best, lambda own: list(generalisations(trial.graph, own)), trial.merit), trial.gain)

    def _search(self, trial: Trial) -> list[Pattern]:
        """Structure first, then attributes. A structure grows a link at a time, for as long as that pays."""
        best = frontier = [Pattern()]
        for depth in range(2 * self.options.parts):
            structures = (
                structure
                for pattern in frontier
                for structure in (pattern, *extensions(trial.graph, pattern, trial.cases.nodes, self.options.parts))
            )
            starts = [start for structure in dict.fromkeys(structures) for start in self._starts(trial, structure)]
            found = self._generalised(trial, starts)
            if depth and trial.merit(found[0]) <= trial.merit(best[0]):
                break
            # A link may matter only together with the next, so the first links are all followed, whatever they score.
            links = (start.structure for start in starts if not depth and any(node.ends for node in start.nodes))
            best, frontier = found, [*found, *nlargest(self.options.width, dict.fromkeys(links), key=trial.merit)]
            if trial.tally(best[0]) == (trial.total.positives, 0):
                break
        return best

    def _starts(self, trial: Trial, structure: Pattern) -> Iterator[Pattern]:
        """Descriptions of this structure as it occurs in positive examples."""
        if not (listing := trial.listing(structure)) or not listing.is_positive.any():
            return
        yield structure
        every = list(selectors_on(trial.graph, listing.matches.nodes))
        seeds = (listing.true_of(row, every) for row in telling(trial, listing))
        for seed in dict.fromkeys(islice(seeds, self.options.width + 1)):
            yield from _distinctive(trial, listing, structure, seed)

    def _generalised(self, trial: Trial, starts: Iterable[Pattern]) -> list[Pattern]:
        beam = nlargest(self.options.width, dict.fromkeys(starts), key=trial.merit)
        while True:
            wider = (each for pattern in beam for each in generalisations(trial.graph, pattern))
            before, beam = beam, nlargest(self.options.width, dict.fromkeys((*beam, *wider)), key=trial.merit)
            if trial.merit(beam[0]) <= trial.merit(before[0]):
                return beam


def _distinctive(trial: Trial, listing: Listing, pattern: Pattern, seed: tuple[Selector, ...]) -> list[Pattern]:
    """As much of a seed's description as sets it apart, since the whole would cover nothing but the seed."""
    found, steps = listing.every, []
    while seed and len(steps) < _MOST_SELECTORS and listing.tally(found).negatives:
        narrower = [(own, selector) for selector in seed if (own := found & listing.passing(selector)) != found]
        if not narrower:
            break
        seed = tuple(selector for _, selector in narrower)
        last, closing = max(narrower, key=lambda each: trial.gain(listing.tally(each[0])))
        steps.append((trial.gain(listing.tally(last)), pattern.adding(closing)))
        found, selector = max(narrower, key=lambda each: listing.lean(each[0], found))
        pattern = pattern.adding(selector)
    return [max(steps, key=lambda step: step[0] - trial.cost(step[1]))[1].without()] if steps else []
