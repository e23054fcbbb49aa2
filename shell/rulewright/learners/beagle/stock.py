"""The leaves that trees are made from, and the way back from a tree to the rule language."""

from __future__ import annotations

from collections import defaultdict
from functools import reduce
from itertools import combinations, islice
from random import Random

import numpy as np

from rulewright.critic.examples import Examples, Feature
from rulewright.knowledge import types as t
from rulewright.language import syntax as s
from rulewright.language.spelling import fold
from rulewright.learners.auto.narrowing import narrowed
from rulewright.learners.beagle.trees import Tree, constant, join, negated, signed
from rulewright.learners.coding import Coded, Premise, selectors
from rulewright.learners.hunches import truths
from rulewright.learners.writing import Writer, number, round_between

_MOST_TWINS = 100
_LARGEST_OPERAND = 1e18
"""Products of larger numbers could overflow, which the performer refuses."""


class Stock:
    def __init__(self, examples: Examples, random: Random) -> None:
        self._examples, self._random = examples, random
        self._coded, self._writer = Coded(narrowed(examples)), Writer(examples)
        self.numbers: list[Tree] = []
        self._tested: list[int] = []
        for at, feature in enumerate(self._coded.features):
            column = feature.column
            if len(self._coded.levels[at]) < 2:
                continue
            if isinstance(column.type, t.Number) and np.abs(column.held).max() < _LARGEST_OPERAND:
                values = np.where(column.known, column.held, np.nan)
                self.numbers.append(Tree(values, 1, frozenset([feature.name]), leaf=self._name(feature)))
            else:
                self._tested.append(at)
        self._twins = self._comparisons_of_like_choices()

    def __bool__(self) -> bool:
        return bool(self.numbers or self._tested)

    def bar(self, columns: frozenset[str]) -> None:
        self.numbers = [tree for tree in self.numbers if not tree.columns & columns]
        self._twins = [tree for tree in self._twins if not tree.columns & columns]
        self._tested = [at for at in self._tested if self._coded.features[at].name not in columns]

    # ---- Leaves

    def any_test(self) -> Tree:
        random = self._random
        if self._twins and random.random() < 0.1:
            return random.choice(self._twins)
        place = random.randrange(len(self.numbers) + len(self._tested))
        if place < len(self.numbers):
            return self.threshold(self.numbers[place])
        feature = self._tested[place - len(self.numbers)]
        code, levels = self._any_code(feature), self._coded.levels[feature]
        is_ordered = self._coded.is_ordered[feature]
        return self._test(
            Premise(feature, low=levels.item(code)) if is_ordered else Premise(feature, frozenset([code]))
        )

    def threshold(self, quantity: Tree, near: float | None = None) -> Tree:
        """A comparison with a value that the quantity really takes: any, or the nearest of several to `near`."""
        values, draw = quantity.values, self._random.random
        drawn = [values.item(int(draw() * len(values))) for _ in range(1 if near is None else 24)]
        usable = [value for value in drawn if value == value and value != near] or [0.0]
        return join(">=", quantity, constant(min(usable, key=lambda value: abs(value - (near or 0)))))

    def varied(self, premise: Premise) -> Tree:
        """With one value more or fewer, or with its threshold moved."""
        code, levels = self._any_code(premise.feature), self._coded.levels[premise.feature]
        if premise.low is None:
            return self._test(premise._replace(codes=premise.codes ^ {code} or premise.codes))
        own = int(levels.searchsorted(premise.low))
        moved = own + int(np.sign(code - own) * np.ceil(abs(code - own) * self._random.random() ** 3))
        return self._test(premise._replace(low=levels.item(moved)))

    def given(self, condition: s.Node) -> Tree:
        """A person's condition, split at and and or, so that its parts can be inherited."""
        if isinstance(condition, s.And | s.Or | s.Complex) and not any(map(_is_constant, condition.parts)):
            operator = "or" if isinstance(condition, s.Or) else "and"
            return reduce(lambda left, right: join(operator, left, right), map(self.given, condition.parts))
        nodes = list(s.walk(condition))
        words = {fold(node.text) for node in nodes if isinstance(node, s.Name)}
        columns = frozenset(feature.name for feature in self._examples.features if fold(feature.name) in words)
        return Tree(signed(truths(self._examples, condition)), max(3, len(nodes)), columns, leaf=condition)

    def _any_code(self, feature: int) -> int:
        codes, count = self._coded.codes[feature], len(self._coded.levels[feature])
        code: int = codes.item(self._random.randrange(len(codes)))
        return code if code < count else self._random.randrange(count)

    def _test(self, premise: Premise) -> Tree:
        coded, count = self._coded, len(self._coded.levels[premise.feature])
        values = (premise.holds(coded).view(np.int8) * 2 - 1) * (coded.codes[premise.feature] < count)
        listed = max(1, min(len(premise.codes), count - len(premise.codes)))
        return Tree(values, 2 + listed, frozenset([coded.features[premise.feature].name]), leaf=premise)

    def _comparisons_of_like_choices(self) -> list[Tree]:
        alike: defaultdict[t.Type, list[Feature]] = defaultdict(list)
        for feature in self._coded.features:
            if isinstance(type_ := feature.column.type, t.Choice) and len(type_.values) > 2 and not type_.parents:
                alike[type_].append(feature)
        found = []
        for a, b in islice((pair for group in alike.values() for pair in combinations(group, 2)), _MOST_TWINS):
            values = signed(np.where(a.column.known & b.column.known, a.column.held == b.column.held, np.nan))
            comparison = s.Comparison(self._name(a), "=", self._name(b))
            found.append(Tree(values, 3, frozenset([a.name, b.name]), leaf=comparison))
        return found

    # ---- Writing

    def _name(self, feature: Feature) -> s.Name:
        return self._writer.operand(feature)

    def written(self, tree: Tree) -> s.Node:
        match tree.leaf, tree.operator, tree.parts:
            case s.Node() as node, _, _:
                return node
            case float(value), _, _:
                return number(value)
            case Premise() as premise, _, _:
                return selectors(self._coded, [premise], self._writer)[0]
            case _, "not", (Tree(leaf=Premise(feature, codes)),) if 0 < len(codes) < len(self._coded.levels[feature]):
                # Naming the other values often reads better than denying these.
                others = frozenset(range(len(self._coded.levels[feature]))) - codes
                return selectors(self._coded, [Premise(feature, others)], self._writer)[0]
            case _, "not", (Tree(operator="and" | "or" as operator, parts=(left, right)),):
                return self.written(join("or" if operator == "and" else "and", negated(left), negated(right)))
            case _, ">=", (quantity, Tree(leaf=float(value))):
                return s.Comparison(self.written(quantity), ">=", number(_round_threshold(quantity, value)))
        parts = tuple(map(self.written, tree.parts))
        if tree.operator in ("and", "or"):
            return s.And(parts) if tree.operator == "and" else s.Or(parts)
        if tree.operator == "not":
            return s.Not(parts[0])
        if tree.operator in "+-*":
            return s.Arithmetic(parts, (tree.operator,))
        return s.Comparison(parts[0], ">=" if tree.operator == ">=" else "=", parts[1])


def _is_constant(node: s.Node) -> bool:
    return not any(isinstance(part, s.Name) for part in s.walk(node))


def _round_threshold(quantity: Tree, value: float) -> float:
    """The shortest number that parts the rows as the value does, binary rounding aside."""
    below = quantity.values[quantity.values < value - abs(value) * 1e-12]
    return round_between(below.max().item(), float(f"{value:.13g}")) if len(below) else value
