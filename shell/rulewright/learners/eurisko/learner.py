"""The top of Eurisko: practise, vary the heuristics, keep what explains success better, and write them as rules."""

from __future__ import annotations

import random
from collections.abc import Sequence
from typing import ClassVar

import numpy as np
from pydantic import Field

from rulewright.errors import LearnerError, Problem
from rulewright.language import syntax as s
from rulewright.learners.eurisko.exercises import Exercise
from rulewright.learners.eurisko.heuristics import MOST_WORTH, VARIATIONS, Experience, Heuristic, Record, surprise
from rulewright.learners.operators import both
from rulewright.learners.protocol import Options, Task, Theory
from rulewright.learners.refine.agenda import OPERATOR, SIGNS, WORTH
from rulewright.learners.refine.families import Family
from rulewright.learners.writing import number


class EuriskoOptions(Options):
    variations: int = Field(60, ge=0, description="How many new heuristics are tried, for each problem practised on.")


class Eurisko:
    summary: ClassVar[str] = (
        "Practises mending rules for your table, and writes heuristics that shorten refine's search."
    )
    task: ClassVar[Task] = Task.PRACTICE
    options_model: ClassVar[type[Options]] = EuriskoOptions

    def __init__(self, options: EuriskoOptions) -> None:
        self.options = options

    def learn(self, exercises: Sequence[Exercise], seed: int) -> Theory:
        experience = Experience(exercises)
        if not experience.succeeded.any():
            raise LearnerError(Problem("no edit paid for itself in any practice problem", hint="give more rows"))
        *records, rest = discovered(experience, self.options.variations * len(exercises), random.Random(seed))
        usual = s.Default(number(_worth(rest)))
        scale = s.PlainType(s.Name("integer"), s.Range(number(0), number(MOST_WORTH)))
        rules = tuple(_rule(at, record) for at, record in enumerate(records, 1))
        return Theory(rules, statements=(s.Concluded(s.Name(WORTH), scale, by=s.Name("first"), default=usual),))


def discovered(experience: Experience, attempts: int, chance: random.Random) -> list[Record]:
    """It begins with one heuristic for each operator. The ways of varying them have worths too."""
    records = experience.records([Heuristic(frozenset([family])) for family in Family])
    worths, successes = dict.fromkeys(VARIATIONS, MOST_WORTH / 2), np.flatnonzero(experience.succeeded).tolist()
    for _ in range(attempts):
        heuristics = [record.heuristic for record in records[:-1]]
        parent = chance.choices(records, [record.successes + 1 for record in records])[0].heuristic
        vary = chance.choices(list(worths), list(worths.values()))[0]
        child = vary(parent, experience.signs[chance.choice(successes)], chance)
        others = [each for each in heuristics if each != parent]
        rivals = [experience.records(own) for own in ([*heuristics, child], [*others, child], others)]
        best = min([records, *rivals], key=surprise)
        worths[vary] += 0.05 * ((MOST_WORTH if best is not records else MOST_WORTH / 10) - worths[vary])
        records = best
    return records


def _worth(record: Record) -> int:
    return round(MOST_WORTH * record.rate)


def _rule(place: int, record: Record) -> s.Rule:
    families, limits = record.heuristic
    is_most = 2 * len(families) > len(Family)
    named = tuple(s.Name(family.value) for family in Family if (family in families) != is_most)
    tests = [s.Selector(s.Name(OPERATOR), "<>" if is_most else "=", named)] if named else []
    tests += (
        s.Selector(s.Name(list(SIGNS)[at]), ">=" if is_lower else "<=", (number(x),)) for at, is_lower, x in limits
    )
    conclusion = s.Conclusion(s.Name(WORTH), number(_worth(record)))
    evidence = s.Evidence(number(record.successes), number(record.tries))
    return s.Rule(s.Name(f"heuristic_{place}"), both(*tests), (conclusion,), evidence=evidence)
