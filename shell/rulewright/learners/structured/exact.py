"""What the methods that must fit every example have in common."""

from __future__ import annotations

from collections.abc import Callable
from functools import lru_cache
from typing import Any, NamedTuple

from pydantic import Field

from rulewright.learners.answers import is_affirmative, likeliest_concepts
from rulewright.learners.protocol import Options
from rulewright.learners.structured.alignment import Worth, worth_in
from rulewright.learners.structured.covering import InconsistentError, trial_of
from rulewright.learners.structured.finishing import brief, tuned
from rulewright.learners.structured.matcher import Matcher
from rulewright.learners.structured.operators import described
from rulewright.learners.structured.patterns import Pattern
from rulewright.learners.structured.seeds import cores, telling, whole
from rulewright.learners.structured.trial import Trial
from rulewright.learners.structured.writing import Finding

FEW_EXAMPLES = 30
_FEW_CLASSES = 5
"""More are not all surveyed first, which would put off a refusal."""


class ExactOptions(Options):
    concept: str | None = Field(None, description="Of two answers, the one to describe. The other is the default.")
    parts: int = Field(6, ge=1, le=12, description="The most parts that a description speaks of.")
    brief: bool | None = Field(
        None, description=f"Drop what keeps no counter-example out. By default, from {FEW_EXAMPLES} examples up."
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
    if first and len(trial.graph.examples) < FEW_EXAMPLES:
        return first
    found = []
    for core in cores(trial, options.parts):
        if (listing := trial.listing(core)) and listing.is_positive.any():
            fragment = described(trial.graph, core.structure, listing.matches, next(telling(trial, listing)))
            found.append(Start(fragment, worth_in(trial, fragment, core), trial.merit(core)))
    return found + first


def one_each(
    matcher: Matcher, options: ExactOptions, describe: Callable[[Trial, list[Start]], list[Pattern]]
) -> tuple[list[Finding], Any]:
    """Exact descriptions of all the classes but one, and that one: the least promising, or one that has none."""
    examples = matcher.graph.examples
    every = likeliest_concepts(examples.target, options.concept)
    if len(every) < 2:
        return [], every[0]
    is_chosen = options.concept is not None or is_affirmative(examples.target, every[0])

    @lru_cache(_FEW_CLASSES)
    def begun(answer: Any) -> tuple[Trial, list[Start]]:
        trial = trial_of(matcher, answer)
        return trial, starts(trial, options)

    def promise(answer: Any) -> float:
        return max((start.promise for start in begun(answer)[1]), default=0)

    chosen, others = (every[:1], every[1:]) if is_chosen else ([], every)
    if len(others) == 1:
        others = []
    elif len(every) <= _FEW_CLASSES:
        others = sorted(others, key=promise, reverse=True)
    findings, rest, failures = list[Finding](), list(every), []
    for answer in (*chosen, *others):
        try:
            patterns = describe(*begun(answer))
            if len(examples) >= FEW_EXAMPLES and sum(each.size for each in patterns) > 6 + len(examples) / 6:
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
    is_brief = len(trial.graph.examples) >= FEW_EXAMPLES if options.brief is None else options.brief
    given = (each for each in pattern.selectors if each.node in trial.cases.bound)
    pattern = pattern.without([each for each in given if trial.tally(Pattern((), (each,))) == trial.total])
    shorter = brief(trial, pattern, only_bounds=not is_brief)
    least = trial.tally(shorter)
    return tuned(trial, shorter, lambda own: -1 if own.negatives > least.negatives else own.positives)
