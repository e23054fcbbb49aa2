"""Holte's 1R, as an example of a learner in a package of its own: `pip install examples/one_rule`."""

from collections.abc import Iterator
from itertools import pairwise
from typing import ClassVar

from pydantic import Field

from rulewright.critic.examples import Examples
from rulewright.learners.coding import Coded, Premise, require_classes, selectors
from rulewright.learners.protocol import Options, Task, Theory
from rulewright.learners.row_sets import RowSets
from rulewright.learners.writing import Writer


class OneRuleOptions(Options):
    bands: int = Field(4, ge=2, description="How many ranges a column of numbers is cut into.")


class OneRule:
    summary: ClassVar[str] = "Rules on the one column that tells most. A baseline for any other learner."
    task: ClassVar[Task] = Task.LABELLED_TABLE
    options_model: ClassVar[type[Options]] = OneRuleOptions

    def __init__(self, options: OneRuleOptions) -> None:
        self.options = options

    def learn(self, examples: Examples, seed: int) -> Theory:
        require_classes(examples, "one-rule")
        coded, writer = Coded(examples), Writer(examples)
        sets = RowSets(coded)

        def right_answers(premises: list[Premise]) -> float:
            return sum(sets.commonest(sets.passing(premise))[1] for premise in premises)

        columns = (list(self._premises(coded, feature)) for feature in range(len(coded.features)))
        rules = []
        for premise in max(columns, key=right_answers, default=[]):
            if rows := sets.passing(premise):
                rules.append(sets.rule(writer, selectors(coded, [premise], writer), sets.commonest(rows)[0], rows))
        return Theory(tuple(rules), sets.default(writer, sets.every))

    def _premises(self, coded: Coded, feature: int) -> Iterator[Premise]:
        """One for each value, or for each range of values."""
        count, bands = len(coded.levels[feature]), self.options.bands
        if coded.is_ordered[feature] and count > bands:
            cuts = [coded.threshold(feature, at - 1, at) for at in (band * count // bands for band in range(1, bands))]
            yield from (Premise(feature, low=low, high=high) for low, high in pairwise([None, *cuts, None]))
        else:
            yield from (Premise(feature, frozenset([code])) for code in range(count))
