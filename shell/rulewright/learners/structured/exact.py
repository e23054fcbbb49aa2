"""What the methods that must fit every example have in common."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from heapq import nlargest
from typing import Any, NamedTuple

import numpy as np
from pydantic import Field

from rulewright.errors import LearnerError, Problem, suggest
from rulewright.knowledge.types import spell
from rulewright.language.spelling import fold
from rulewright.learners.protocol import Options
from rulewright.learners.structured.alignment import Worth, worth_in
from rulewright.learners.structured.covering import InconsistentError, classes, is_affirmative, trial_of
from rulewright.learners.structured.finishing import brief, climbed, tuned
from rulewright.learners.structured.matcher import Matcher
from rulewright.learners.structured.operators import described, reductions, selectors_on
from rulewright.learners.structured.patterns import Pattern
from rulewright.learners.structured.seeds import distinctive, grown, telling, whole
from rulewright.learners.structured.trial import Listing, Trial
from rulewright.learners.structured.writing import Finding

_FEW_EXAMPLES = 30
_STARTS = 3
_MOST_SURVEYED = 1000


class ExactOptions(Options):
    concept: str | None = Field(None, description="Of two answers, the one to describe. The other is the default.")
    parts: int = Field(6, ge=1, le=12, description="The most parts that a description speaks of.")
    brief: bool | None = Field(
        None, description=f"Drop what keeps no counter-example out. By default, from {_FEW_EXAMPLES} examples up."
    )


class Start(NamedTuple):
    """A most specific description, and what each of its selectors is worth keeping."""

    pattern: Pattern
    worth: Worth
    promise: float = 0


def starts(trial: Trial, options: ExactOptions) -> list[Start]:
    """Among few examples, the first positive case. Among many or large ones, the fragments that tell most."""
    itself = whole(trial, int(trial.is_positive.argmax()), options.parts)
    first = [Start(itself, worth_in(trial, itself, Pattern()))] if itself else []
    if first and len(trial.graph.examples) < _FEW_EXAMPLES:
        return first
    found = []
    for core in _cores(trial, options.parts):
        if (listing := trial.listing(core)) and listing.is_positive.any():
            fragment = described(trial.graph, core.structure, listing.matches, next(telling(trial, listing)))
            found.append(Start(fragment, worth_in(trial, fragment, core), trial.merit(core)))
    return found + first


def _cores(trial: Trial, most_parts: int) -> list[Pattern]:
    """The structures, each with a few selectors, that best tell the positive cases from the rest."""
    trial = trial.sample(_MOST_SURVEYED, np.random.default_rng(0))

    def describe(listing: Listing, structure: Pattern) -> Iterator[Pattern]:
        every = tuple(selectors_on(trial.graph, listing.matches.nodes))
        for core in distinctive(trial, listing, structure, every):
            yield climbed(core, lambda own: list(reductions(own)), trial.merit)

    found = grown(trial, describe, lambda each: each, _STARTS, most_parts)
    return nlargest(_STARTS, {core.structure: core for core in reversed(found)}.values(), key=trial.merit)


def one_each(
    matcher: Matcher, options: ExactOptions, describe: Callable[[Trial, list[Start]], list[Pattern]]
) -> tuple[list[Finding], Any]:
    """Exact descriptions of all the classes but one, and that one: the least promising, or one that has none."""
    examples = matcher.graph.examples
    every = classes(examples)
    if len(every) < 2:
        return [], every[0]
    names = {fold(spell(examples.target.column.type.show(held))): held for held in every}
    if options.concept is not None and fold(options.concept) not in names:
        raise LearnerError(
            Problem(f"no example has the answer {options.concept}", hint=suggest(options.concept, names))
        )
    concept = every[0] if options.concept is None else names[fold(options.concept)]
    is_chosen = options.concept is not None or is_affirmative(examples, concept)
    trials = {answer: trial_of(matcher, answer) for answer in ([concept] if is_chosen and not every[2:] else every)}
    begun = {answer: starts(trial, options) for answer, trial in trials.items()}
    promise = {answer: max((start.promise for start in own), default=0) for answer, own in begun.items()}
    findings, rest, failures = list[Finding](), list(every), []
    for answer in sorted(trials, key=lambda own: (not (is_chosen and own == concept), -promise[own])):
        try:
            patterns = describe(trials[answer], begun[answer])
            if len(examples) >= _FEW_EXAMPLES and sum(each.size for each in patterns) > 6 + len(examples) / 6:
                raise InconsistentError("could fit these examples only by describing them a few at a time")
            findings += (Finding(pattern, answer) for pattern in patterns)
            rest.remove(answer)
        except InconsistentError as failure:
            failures.append(failure)
        if len(rest) == 1:
            return findings, rest[0]
        if failures[1:]:
            break
    raise failures[0]


def finished(trial: Trial, pattern: Pattern, options: ExactOptions) -> Pattern:
    """A bound at the last value seen would be an accident, so bounds are always dropped or moved outwards."""
    is_brief = len(trial.graph.examples) >= _FEW_EXAMPLES if options.brief is None else options.brief
    given = (each for each in pattern.selectors if each.node in trial.cases.bound)
    pattern = pattern.without([each for each in given if trial.tally(Pattern((), (each,))) == trial.total])
    shorter = brief(trial, pattern, only_bounds=not is_brief)
    least = trial.tally(shorter)
    return tuned(trial, shorter, lambda own: -1 if own.negatives > least.negatives else own.positives)
