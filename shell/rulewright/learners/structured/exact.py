"""What the methods that must fit every example have in common."""

from __future__ import annotations

from collections.abc import Iterator
from heapq import nlargest

from pydantic import Field

from rulewright.learners.protocol import Options
from rulewright.learners.structured.alignment import worth_in
from rulewright.learners.structured.finishing import brief, tuned
from rulewright.learners.structured.matcher import ExplosionError
from rulewright.learners.structured.operators import described, extensions
from rulewright.learners.structured.patterns import Pattern
from rulewright.learners.structured.seeds import telling, whole
from rulewright.learners.structured.trial import MOST_LISTED, Trial
from rulewright.tables.columns import Array

_FEW_EXAMPLES = 30
_STARTS = 4


class ExactOptions(Options):
    concept: str | None = Field(None, description="Of two answers, the one to describe. The other is the default.")
    parts: int = Field(6, ge=1, le=12, description="The most parts that a description speaks of.")
    brief: bool | None = Field(
        None, description=f"Drop what keeps no counter-example out. By default, from {_FEW_EXAMPLES} examples up."
    )


def starts(trial: Trial, base: Pattern, options: ExactOptions) -> Iterator[Pattern]:
    """Most specific descriptions: the first positive case if it is small, then the most telling fragments."""
    if not base.nodes and (itself := whole(trial, int(trial.is_positive.argmax()), options.parts)):
        yield itself
        if len(trial.graph.examples) < _FEW_EXAMPLES:
            return
    structures = [base, *extensions(trial.graph, base, trial.cases.nodes, options.parts)]
    fragments: dict[Pattern, float] = {}
    for structure in structures:
        if (listing := trial.listing(structure)) and listing.is_positive.any():
            fragment = described(trial.graph, structure.structure, listing.matches, next(telling(trial, listing)))
            worth = worth_in(trial, structure)
            fragments[fragment] = sum(map(worth, fragment.selectors)) + trial.gain(listing.tally(listing.every))
    yield from nlargest(_STARTS, fragments, key=fragments.__getitem__)


def residue(trial: Trial, pattern: Pattern) -> tuple[Trial, Array]:
    """The matches of a pattern as cases, positive where it should not have matched, and the case that each is in."""
    matches = trial.matcher.matches(pattern, trial.cases, MOST_LISTED)
    if matches is None:
        raise ExplosionError
    return Trial(trial.matcher, matches, ~trial.is_positive[matches.cases]), matches.cases


def finished(trial: Trial, pattern: Pattern, options: ExactOptions, keep_structure: bool = False) -> Pattern:
    """A bound at the last value seen would be an accident, so bounds are always dropped or moved outwards."""
    is_brief = len(trial.graph.examples) >= _FEW_EXAMPLES if options.brief is None else options.brief
    given = (each for each in pattern.selectors if each.node in trial.cases.bound)
    pattern = pattern.without([each for each in given if trial.tally(Pattern((), (each,))) == trial.total])
    shorter = brief(trial, pattern, only_bounds=not is_brief)
    shorter = shorter._replace(nodes=pattern.nodes) if keep_structure and not shorter.nodes else shorter
    least = trial.tally(shorter)
    return tuned(trial, shorter, lambda own: -1 if own.negatives > least.negatives else own.positives)
