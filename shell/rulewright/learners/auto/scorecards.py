"""Scorecards: rules whose points add up, fitted as a generalised linear model by stepwise selection.

Each round proposes terms where the residuals are large, keeps those that pay for their conditions under a quadratic
model of the loss, and takes Newton steps. Classes have a softmax loss, and amounts a squared one.
"""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from rulewright.knowledge import types as t
from rulewright.learners.auto.axes import Scale, Tests, count_conditions, holding, merged
from rulewright.learners.auto.luck import Luck
from rulewright.learners.auto.menu import Menu
from rulewright.learners.auto.target import Target, moments
from rulewright.tables.columns import Array

_USUAL_BUDGET = 80
_NATS = 0.4
_AMOUNT_NATS = 0.7
"""What a condition must save, for each unit of the log of the number of rows."""
_ROUNDS = 12
_MOST_TESTS = 3
_PARENTS = 6
_PROPOSALS = 24
_RIDGE = 0.3
_AMOUNT_RIDGE = 10.0
"""How strongly points are drawn towards 0."""


class Term(NamedTuple):
    """Points for one class, or for the amount, in the rows that pass the tests.

    A term with a `trend` has no tests: its points are multiplied by the number on that axis, in standard units.
    """

    tests: Tests
    answer: int
    trend: int | None = None


class Scorecard(NamedTuple):
    terms: list[Term]
    points: Array


class ScorecardLearner:
    def __init__(self, menu: Menu, rows: Array, target: Target, budget: int | None, luck: Luck) -> None:
        self._menu, self._rows, self._target, self._luck = menu, rows, target, luck
        self._budget = _USUAL_BUDGET if budget is None else budget
        self._codes = [axis.codes[rows] for axis in menu.axes]
        self._weights = target.weights.astype("f4")
        # Of two classes one needs no points, since only the difference matters.
        self._scored = target.classes if target.classes > 2 else 1
        if target.classes:
            self._truth = (target.answers == np.arange(target.classes)[-self._scored :, None]).astype("f4")
        else:
            self._truth = target.answers[None].astype("f4")
        self._ridge = _RIDGE if target.classes else min(_AMOUNT_RIDGE, len(rows) / 30)
        self._price = (_NATS if target.classes else _AMOUNT_NATS) * math.log(len(rows) + 1) + luck.narrowing
        self._passing: dict[Tests, Array] = {}
        self._trends: dict[int, Array] = {}
        for at, axis in enumerate(menu.axes if not target.classes else ()):
            if isinstance(axis, Scale) and isinstance(axis.feature.column.type, t.Numeric) and axis.size > 2:
                column = axis.feature.column
                mean, spread = moments(column.held[column.known])
                self._trends[at] = np.where(column.known, (column.held - mean) / spread, 0)[rows]

    def learn(self, random: np.random.Generator) -> Scorecard:
        """If its terms say no more than lucky ones would, it has only the base points."""
        card = base = self._refit(Scorecard([Term((), at) for at in range(self._scored)], np.zeros(self._scored)), 4)
        for _ in range(_ROUNDS):
            before = self._loss(card)
            rival = self._refit(self._select(card, self._propose(card, random)), 2)
            if self._loss(rival) < before:
                card = rival
            if self._loss(card) > before - self._price:
                break
        card = self._refit(card, 2)
        saved = self._loss(base) - self._loss(card) + self._price * self.cost(card)
        return base if self._luck.explains(saved, self.cost(card)) else card

    def errors(self, card: Scorecard) -> float:
        """The mean of the errors made and of those that it expects, since a narrow win may not be repeated."""
        chances = self._predictions(card)
        chances = np.vstack([1 - chances, chances]) if self._scored == 1 else chances
        return float(((chances.argmax(axis=0) != self._target.answers) + 1 - chances.max(axis=0)) @ self._weights) / 2

    def cost(self, card: Scorecard) -> float:
        return sum(map(self._cost, card.terms)) / self._price

    def _predictions(self, card: Scorecard) -> Array:
        """For each scored class, its probability in each row. For an amount, its estimate."""
        by_class = np.zeros((self._scored, len(card.terms)), dtype="f4")
        by_class[[term.answer for term in card.terms], np.arange(len(card.terms))] = card.points
        totals: Array = by_class @ self._design(card.terms)
        if not self._target.classes:
            return totals
        if self._scored == 1:
            return np.asarray(0.5 + 0.5 * np.tanh(totals / 2))
        odds = np.exp(totals - totals.max(axis=0))
        return np.asarray(odds / odds.sum(axis=0))

    def _covered(self, tests: Tests) -> Array:
        if tests not in self._passing:
            self._passing[tests] = holding(merged(self._menu.axes, tests), len(self._menu.axes[0].codes))[self._rows]
        return self._passing[tests]

    def _design(self, terms: list[Term]) -> Array:
        return np.array([self._covered(tests) if at is None else self._trends[at] for tests, _, at in terms], "f4")

    def _cost(self, term: Term) -> float:
        return self._price * (sum(map(self._menu.cost, term.tests)) + (term.trend is not None))

    def _variance(self, predicted: Array) -> float:
        """Of an amount's errors. The floor stops a near-perfect fit from making every trifle look significant."""
        return float((self._truth - predicted)[0] ** 2 @ self._weights) / len(self._rows) + 0.003

    def _loss(self, card: Scorecard) -> float:
        predicted, price = self._predictions(card), sum(map(self._cost, card.terms))
        if not self._target.classes:
            return len(self._rows) / 2 * math.log(self._variance(predicted)) + price
        chances = 1 - abs(self._truth - predicted)[0] if self._scored == 1 else (self._truth * predicted).sum(axis=0)
        return float(-np.log(chances + 1e-7) @ self._weights + self._ridge / 2 * card.points @ card.points) + price

    def _slopes(self, predicted: Array) -> tuple[Array, Array]:
        """The loss's gradient downhill, and its curvature, for each scored class and row."""
        if self._target.classes:
            return (self._truth - predicted) * self._weights, predicted * (1 - predicted) * self._weights
        weights = self._weights[None] / np.float32(self._variance(predicted))
        return (self._truth - predicted) * weights, weights

    def _quadratic(self, card: Scorecard) -> tuple[Array, Array]:
        """H and b such that, near these points, the loss is least where H x = b."""
        predicted, design = self._predictions(card), self._design(card.terms)
        gradient, curvature = self._slopes(predicted)
        answers = np.array([term.answer for term in card.terms])
        downhill = (design @ gradient.T)[np.arange(len(answers)), answers]
        if self._scored == 1:
            design *= np.sqrt(curvature)
            hessian = design @ design.T
        else:
            likely = design * predicted[answers]
            weighted = likely * self._weights
            hessian = (weighted @ design.T) * (answers == answers[:, None]) - weighted @ likely.T
        ridge = self._ridge + 1e-5 * hessian.diagonal()
        return hessian + np.diag(ridge.astype(float)), downhill + hessian @ card.points

    def _refit(self, card: Scorecard, steps: int) -> Scorecard:
        for _ in range(steps):
            change = np.linalg.solve(*self._quadratic(card)) - card.points
            card = Scorecard(card.terms, card.points + change / max(1, abs(change).max() / 3))
        return card

    def _propose(self, card: Scorecard, random: np.random.Generator) -> list[Term]:
        """The best new tests, alone or added to a term, and the terms with one test left out."""
        menu, (gradient, curvature) = self._menu, self._slopes(self._predictions(card))
        shorter = [
            Term(tuple(other for other in tests if other != test), answer)
            for tests, answer, _ in card.terms
            for test in tests
        ]
        stems = [term for term in dict.fromkeys([*card.terms, *shorter]) if 0 < len(term.tests) < _MOST_TESTS]
        stems = [stems[at] for at in random.permutation(len(stems))[: 0 if self._target.classes else _PARENTS]]
        stems += card.terms[: self._scored]
        sums = np.array([self._by_slot(stem, gradient, curvature) for stem in stems])
        pull, mass = (np.ascontiguousarray(sums[:, side]) for side in (0, 1))
        all_pull, all_mass = (part[:, : menu.axes[0].size + 1].sum(axis=1, keepdims=True) for part in (pull, mass))
        pull -= mass * all_pull / (all_mass + self._ridge)
        order = menu.arrange(0.5 + np.arctan(pull / (mass + 1)) / math.pi)
        inside = menu.totals(mass, order)
        spread = np.maximum(inside * (1 - inside / (all_mass + self._ridge)), 0) + self._ridge
        gains = menu.totals(pull, order) ** 2 / (2 * spread) - self._price * (menu.costs(order, self._budget) - 0.7)
        terms = [Term((), 0, at) for at in self._trends]
        for row, place in menu.leaders(gains, _PROPOSALS + 4 * self._scored):
            test = menu.test(order[row], place)
            tests = [test]
            # Within a stem, a test and its opposite are different terms.
            axis = menu.axes[test.axis]
            if stems[row].tests and (rest := frozenset(range(axis.size)) - test.slots) and test.slots - {axis.size}:
                tests.append(test._replace(slots=axis.closed(rest)))
            terms += [Term((*stems[row].tests, test), stems[row].answer) for test in tests]
        known = set(card.terms)
        return [term for term in dict.fromkeys([*terms, *shorter]) if term not in known]

    def _by_slot(self, stem: Term, gradient: Array, curvature: Array) -> list[Array]:
        rows = np.flatnonzero(self._covered(stem.tests)) if stem.tests else slice(None)
        codes = [(codes[rows], axis.size + 1) for codes, axis in zip(self._codes, self._menu.axes, strict=True)]
        amounts = (part[stem.answer][rows].astype(float) for part in (gradient, curvature))
        return [np.concatenate([np.bincount(slots, amount, size) for slots, size in codes]) for amount in amounts]

    def _select(self, card: Scorecard, proposed: list[Term]) -> Scorecard:
        """Add or drop one term at a time. Sweeping the matrix keeps the worth of every such move at hand."""
        terms, points = [*card.terms, *proposed], np.append(card.points, np.zeros(len(proposed)))
        hessian, aim = self._quadratic(Scorecard(terms, points))
        table = np.block([[hessian, aim[:, None]], [aim, 0]])
        costs, is_in = np.array([self._cost(term) for term in terms]), np.arange(len(terms)) < len(card.terms)
        for at in range(len(card.terms)):
            _sweep(table, at)

        def worths() -> Array:
            return np.asarray(table[-1, :-1] ** 2 / (2 * abs(table.diagonal()[:-1])))

        def toggle(at: int) -> None:
            _sweep(table, at)
            is_in[at] = not is_in[at]

        for _ in range(2 * len(terms)):
            gains = np.where(is_in, -1, 1) * (worths() - costs) * (costs > 0)
            if gains.max() < 1e-3:
                break
            toggle(int(gains.argmax()))
        while self._size([terms[at] for at in np.flatnonzero(is_in)]) > self._budget:
            toggle(int(np.where(is_in & (costs > 0), worths() / (costs + 1e-9), np.inf).argmin()))
        return Scorecard([terms[at] for at in np.flatnonzero(is_in)], table[-1, :-1][is_in])

    def _size(self, terms: list[Term]) -> int:
        trends = sum(term.trend is not None for term in terms)
        return trends + count_conditions(self._menu.axes, [term.tests for term in terms])


def _sweep(table: Array, at: int) -> None:
    """Bring a variable into a regression, or take it out again (Goodnight's sweep operator)."""
    pivot, column = table[at, at], table[at].copy()
    table -= np.outer(column, column / pivot)
    table[at] = table[:, at] = column / abs(pivot)
    table[at, at] = -1 / pivot
