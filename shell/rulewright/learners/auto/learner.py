"""The top of auto: its options, and the choice between a decision list and a scorecard."""

from __future__ import annotations

from dataclasses import replace
from typing import ClassVar, Literal

import numpy as np
from pydantic import Field

from rulewright.critic.examples import Examples
from rulewright.errors import LearnerError, Problem
from rulewright.language import syntax as s
from rulewright.learners.auto.axes import Axis, column_axes, most_telling
from rulewright.learners.auto.invention import comparisons, counts
from rulewright.learners.auto.lists import DecisionList, ListLearner, price
from rulewright.learners.auto.luck import Luck, luck_of
from rulewright.learners.auto.menu import Menu
from rulewright.learners.auto.narrowing import narrowing_notes
from rulewright.learners.auto.pruning import pruned
from rulewright.learners.auto.scorecards import Scorecard, ScorecardLearner, Term
from rulewright.learners.auto.search import Search
from rulewright.learners.auto.target import Target, moments
from rulewright.learners.auto.theories import write_list, write_sum, write_votes
from rulewright.learners.blanks import guarded
from rulewright.learners.coding import require_classes, that_count
from rulewright.learners.protocol import Options, Task, Theory

_SEARCHED_ROWS = 50_000
_TRIAL_ROWS = 8_000
_INVENTION_ROWS = 1_500
_MOST_SCORED_CLASSES = 12
_WORK = 320_000
_CLEARLY_BETTER = 0.015
"""The share of rows by which a scorecard must promise to beat a list, which is easier to read."""
_LIST_OPTIMISM, _SCORECARD_OPTIMISM = 1.6, 0.65
"""A list is searched for harder than a scorecard, so its training errors flatter it more."""


class AutoOptions(Options):
    max_conditions: int | None = Field(None, ge=0, description="The most conditions that the rules may have.")
    form: Literal["best", "list", "scorecard"] = Field(
        "best", description="A list of rules of which the first to hold decides, or points that add up."
    )
    effort: float = Field(1, gt=0, le=1000, description="How long to search, as a multiple of the usual.")
    blanks: bool = Field(True, description="Let rules test that a value is missing.")


class Auto:
    summary: ClassVar[str] = "The fewest, most accurate rules it can find, for any number of classes or a quantity."
    task: ClassVar[Task] = Task.LABELLED_TABLE
    options_model: ClassVar[type[Options]] = AutoOptions

    def __init__(self, options: AutoOptions) -> None:
        self.options = options

    def learn(self, examples: Examples, seed: int) -> Theory:
        # A stream of its own: a table generated from the same seed would otherwise be sampled by its own values.
        examples, random = that_count(examples), np.random.default_rng([seed, *b"auto"])
        theory = (self._estimate if examples.is_quantity else self._classify)(examples, random)
        theory, most = guarded(theory, examples), self.options.max_conditions
        if self.options.blanks and most is not None and _conditions(theory) > most:
            # The guards on rules that test for blanks do not fit, so those rules are done without.
            return Auto(self.options.model_copy(update={"blanks": False})).learn(examples, seed)
        return replace(theory, notes=(*theory.notes, *narrowing_notes(examples)))

    def _classify(self, examples: Examples, random: np.random.Generator) -> Theory:
        require_classes(examples, "auto")
        options, target = self.options, Target.of(examples)
        if options.form == "scorecard" and target.classes > _MOST_SCORED_CLASSES:
            message = f"a scorecard takes up to {_MOST_SCORED_CLASSES} classes, but there are {target.classes}"
            raise LearnerError(Problem(message, hint="leave out --form"))
        axes = _axes(examples, target, random) if target.classes > 1 else []
        if not axes:
            return write_list(DecisionList((), 0), axes, examples, target)
        menu = Menu(axes, options.blanks)
        luck = luck_of(menu, len(examples), len(examples.features))
        if options.form == "scorecard":
            return write_votes(self._scorecard(menu, target, luck, random), axes, examples, target)

        rows, sample = target.sample(_SEARCHED_ROWS, random)
        lists = ListLearner(Search(menu, rows, sample), options.max_conditions, options.effort * _WORK, random)
        found = lists.learn()
        if options.form == "best" and target.classes <= _MOST_SCORED_CLASSES:
            errors, cost = lists.errors(found), lists.cost(found)
            each = price(errors + cost, len(sample), target.classes) / len(sample)
            to_beat = errors / len(sample) + _LIST_OPTIMISM * each * cost - _CLEARLY_BETTER
            if to_beat > 0 and (card := self._better_scorecard(menu, target, luck, to_beat, each, random)):
                return write_votes(card, axes, examples, target)
        searched = axes if len(sample) == len(target) else [axis.take(rows) for axis in axes]
        return write_list(pruned(found, searched, sample, luck), axes, examples, target)

    def _better_scorecard(
        self, menu: Menu, target: Target, luck: Luck, to_beat: float, each: float, random: np.random.Generator
    ) -> Scorecard | None:
        """One that promises a smaller share of errors, at a price of `each` a condition. It is tried on a few rows."""
        rows, sample = target.sample(_TRIAL_ROWS, random)
        cards = ScorecardLearner(menu, rows, sample, self.options.max_conditions, luck)
        card = cards.learn(random)
        promised = cards.errors(card) / len(sample) + _SCORECARD_OPTIMISM * each * cards.cost(card)
        if len(card.terms) <= target.classes or promised >= to_beat:
            return None
        return card if len(sample) == len(target) else self._scorecard(menu, target, luck, random)

    def _scorecard(self, menu: Menu, target: Target, luck: Luck, random: np.random.Generator) -> Scorecard:
        rows, sample = target.sample(_SEARCHED_ROWS, random)
        return ScorecardLearner(menu, rows, sample, self.options.max_conditions, luck).learn(random)

    def _estimate(self, examples: Examples, random: np.random.Generator) -> Theory:
        if self.options.form == "list":
            message = f"{examples.target.name} is a quantity, which auto learns as amounts that add up"
            raise LearnerError(Problem(message, hint="leave out --form"))
        target = Target.of(examples)
        card = Scorecard([Term((), 0)], np.zeros(1))
        if axes := _axes(examples, target, random):
            menu = Menu(axes, self.options.blanks)
            card = self._scorecard(menu, target, luck_of(menu, len(examples), len(examples.features)), random)
        return write_sum(card, axes, examples, *moments(examples.target.column.held.astype(float), target.weights))


def _conditions(theory: Theory) -> int:
    return sum(isinstance(node, s.Selector | s.Comparison) for each in theory.written for node in s.walk(each))


def _axes(examples: Examples, target: Target, random: np.random.Generator) -> list[Axis]:
    """The columns, and whatever comparisons and counts of them look promising."""
    axes = [axis for feature in most_telling(examples.features, target) for axis in column_axes(feature, target)]
    rows, sample = target.sample(_INVENTION_ROWS, random)
    return [*axes, *comparisons(axes, rows, sample), *(counts(axes, rows, sample, random) if target.classes else ())]
