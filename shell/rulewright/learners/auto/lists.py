"""Decision lists, by iterated local search on errors plus a price for each condition."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from rulewright.learners.auto.axes import Tests, count_conditions
from rulewright.learners.auto.search import Aim, Search

_PRICE = 1.1
_OPTIMISM = 1.5
"""Errors on new rows that each condition is taken to hide, while the prices are set."""
_RULE = 0.02
"""What a rule costs beside its conditions: enough to break a tie."""
_FEW_ROWS = 35
_PATIENCE = 20
_OVERTIME = 4
"""The first list must be finished, so it may take this many times the effort allowed."""


def price(errors: float, rows: float, classes: int, class_size: float = math.inf) -> float:
    """How many errors a condition must save: roughly its length in bits, over that of pointing out one error.

    A rare class has few errors to pick among, so its conditions come cheaper. A few rows prove nothing, and someone
    who brings so few wants them described, so there the price is capped.
    """
    per_error = math.log(1 + (rows + 4 + (classes - 2) * max(rows - errors, 0)) / (errors + 1))
    return min(_PRICE * math.log(min(errors, class_size) + 4) / per_error, max(rows / _FEW_ROWS, 0.3))


class Rule(NamedTuple):
    tests: Tests
    answer: int


class DecisionList(NamedTuple):
    rules: tuple[Rule, ...]
    default: int


class ListLearner:
    def __init__(self, search: Search, budget: int | None, effort: float, random: np.random.Generator) -> None:
        self._search, self._effort, self._random = search, effort, random
        self._budget = math.inf if budget is None else budget
        self._sizes = [search.weigh(rows) for rows in search.of_class]
        self._classes = sorted(range(len(self._sizes)), key=self._sizes.__getitem__)
        self._set_prices((sum(self._sizes) - max(self._sizes)) / 2)

    def learn(self) -> DecisionList:
        """Cover the classes, rarest first. Then again and again tear down a part, and rebuild it differently."""
        best = self._cover((), self._classes, 1)
        for _ in range(2):
            self._set_prices(self._expected_errors(best))
            best = self._improve(best)
        best = self._trim(best)
        failures, rounds = 0, 1
        # A round is begun only if one of the usual length would end within the effort allowed.
        while failures < _PATIENCE and self._search.work * (1 + 1 / rounds) < self._effort:
            # A poor list makes the table look noisy, so lower prices are tried too.
            self._set_prices(self._expected_errors(best) * self._random.choice([0.3, 1]))
            rival = self._rebuild(best)
            self._set_prices(min(map(self._expected_errors, (best, rival))))
            rival = self._trim(self._improve(rival))
            self._set_prices(sum(map(self._expected_errors, (best, rival))) / 2)
            failures, rounds = failures + 1, rounds + 1
            if self._loss(rival) < self._loss(best) - 1e-6:
                best, failures = rival, 0
        return best

    def _set_prices(self, errors: float) -> None:
        rows = sum(self._sizes)
        self._prices = [price(errors, rows, len(self._sizes), size) for size in self._sizes]

    def errors(self, found: DecisionList) -> float:
        return self._search.weigh(self._search.every & ~self._context(found)[1][0])

    def cost(self, found: DecisionList) -> float:
        return sum(self._search.cost(rule.tests) for rule in found.rules)

    def _expected_errors(self, found: DecisionList) -> float:
        """On as many new rows. Without the allowance, fitting noise would lower the prices and so fit more."""
        return self.errors(found) + _OPTIMISM * self.cost(found)

    def _loss(self, found: DecisionList) -> float:
        prices = (self._prices[answer] * (self._search.cost(tests) + _RULE) for tests, answer in found.rules)
        return self.errors(found) + sum(prices)

    def _context(self, found: DecisionList) -> tuple[list[int], list[int]]:
        """For each place in the list, the rows that reach it, and the rows that the list from there on gets right."""
        search = self._search
        covers = [search.covered(rule.tests) for rule in found.rules]
        reaching, right = [search.every], [search.of_class[found.default]]
        for rows in covers:
            reaching.append(reaching[-1] & ~rows)
        for rule, rows in zip(reversed(found.rules), reversed(covers), strict=True):
            right.append(rows & search.of_class[rule.answer] | right[-1] & ~rows)
        search.work += len(covers) * (3 + search.every.bit_length() / 2000)
        return reaching, right[::-1]

    def _aims(self, found: DecisionList, answer: int, budget: float) -> list[Aim]:
        """For each place, the rows that a new rule there would put right, and those that it would spoil."""
        own, room = self._search.of_class[answer], self._room(found, budget)
        return [
            Aim(rows & own & ~right, rows & right & ~own, self._prices[answer], room=room)
            for rows, right in zip(*self._context(found), strict=True)
        ]

    def _cover(self, rules: Sequence[Rule], classes: Sequence[int], caution: float) -> DecisionList:
        """Separate and conquer: add rules for each class in turn, and leave the last as the default."""
        search, rules = self._search, list(rules)
        left = self._context(DecisionList(tuple(rules), 0))[0][-1]
        for answer in classes[:-1]:
            own = search.of_class[answer]
            while tests := search.best(Aim(left & own, left & ~own, self._prices[answer], caution)):
                rules.append(Rule(tests, answer))
                left &= ~search.covered(tests)
                if search.work > _OVERTIME * self._effort:
                    break
        return DecisionList(tuple(rules), classes[-1])

    def _rebuild(self, found: DecisionList) -> DecisionList:
        random = self._random
        kept = [rule for rule in found.rules if random.random() < 0.7]
        classes = random.permutation(self._classes).tolist()
        if random.random() < 0.5:
            kept = list(found.rules[: random.integers(len(found.rules) // 2 + 1)])
        else:
            classes.sort(key=lambda answer: answer == found.default)
        return self._cover(kept, classes, float(random.choice([1, 2, 4, 8])))

    def _improve(self, found: DecisionList, budget: float = math.inf) -> DecisionList:
        """Reconsider each rule, then look for new ones, until nothing helps."""
        while True:
            before = self._loss(found)
            for rule in found.rules[::-1]:
                at = found.rules.index(rule)
                found = self._place(rule, found._replace(rules=found.rules[:at] + found.rules[at + 1 :]), budget)
            found = self._with_default(found)
            if self._search.work > _OVERTIME * self._effort and budget == math.inf:
                return found
            for answer in self._classes:
                for end in (0, -1):
                    if tests := self._search.best(self._aims(found, answer, budget)[end]):
                        found = self._place(Rule(tests, answer), found, budget)
            if self._loss(found) > before - min(self._prices) / 2:
                return found

    def _place(self, rule: Rule, found: DecisionList, budget: float) -> DecisionList:
        """Put the rule where it does most good and fit it to that place, or leave it out if it does not pay."""
        search, aims = self._search, self._aims(found, rule.answer, budget)
        rows = search.covered(rule.tests)
        gains = [search.weigh(rows & aim.wanted) - search.weigh(rows & aim.unwanted) for aim in aims]
        at = max(range(len(aims)), key=lambda at: (gains[at], at))
        for tests in (search.polished(rule.tests, aims[at]), rule.tests):
            longer = found._replace(rules=(*found.rules[:at], Rule(tests, rule.answer), *found.rules[at:]))
            if search.value(tests, aims[at]) > 0 and self._room(longer, budget) >= 0:
                return longer
        return found

    def _with_default(self, found: DecisionList) -> DecisionList:
        search, left = self._search, self._context(found)[0][-1]
        best = max(self._classes, key=lambda c: (search.weigh(left & search.of_class[c]), c == found.default))
        return found._replace(default=best)

    def _trim(self, found: DecisionList) -> DecisionList:
        """Keep within the budget: give up what saves fewest errors for each condition, then refit what is left."""
        if self._room(found, self._budget) >= 0:
            return found
        while self._room(found, self._budget) < 0:
            found = self._with_default(min(self._cuts(found), key=lambda cut: cut[0])[1])
        return self._improve(found, self._budget)

    def _room(self, found: DecisionList, budget: float) -> float:
        if budget == math.inf:
            return budget
        return budget - count_conditions(self._search.menu.axes, [rule.tests for rule in found.rules])

    def _cuts(self, found: DecisionList) -> Iterator[tuple[float, DecisionList]]:
        search, (reaching, right) = self._search, self._context(found)
        for at, (tests, answer) in enumerate(found.rules):
            own, before, after = search.of_class[answer], found.rules[:at], found.rules[at + 1 :]
            aim = Aim(reaching[at] & own & ~right[at + 1], reaching[at] & right[at + 1] & ~own, 0)
            worth = search.value(tests, aim)
            yield worth / search.cost(tests), found._replace(rules=before + after)
            for test in tests:
                if rest := tuple(other for other in tests if other != test):
                    lost = (worth - search.value(rest, aim)) / search.cost((test,))
                    yield lost, found._replace(rules=(*before, Rule(rest, answer), *after))
