"""HERB: breeds rules by Forsyth's naturalistic selection."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from random import Random
from typing import Literal, NamedTuple

import numpy as np

from rulewright.learners.beagle.stock import Stock
from rulewright.learners.beagle.target import Target
from rulewright.learners.beagle.trees import OPERATIONS, Tree, constant, join, negated, operator_size
from rulewright.learners.coding import Premise
from rulewright.tables.columns import Array

_SURVIVORS = 24
_NEWCOMERS = 16
_MOST_COLUMNS_AT_ONCE = 24


class Breeding(NamedTuple):
    generations: int
    offspring: int
    penalty: Literal["log", "root"]
    brevity: float
    max_size: int
    reuse: bool


class _Litter(NamedTuple):
    """Offspring as lines of truths. Only one that scores well is made into a tree."""

    truths: Array
    sizes: Array
    rear: Callable[[int], Tree]


class Herb:
    def __init__(self, stock: Stock, target: Target, breeding: Breeding, random: Random) -> None:
        self._stock, self._target, self._breeding, self._random = stock, target, breeding, random
        self._arrays = np.random.default_rng(random.getrandbits(64))
        self.scored = 0
        """How many rules have been tried on the rows."""

    def winners(self, hunches: list[Tree], most: int) -> Iterator[Tree]:
        """The best rule of each run, whose columns are barred or whose effect is taken off, so the next adds to it."""
        signs: list[Array] = []
        for place in range(most):
            if not self._stock:
                return
            best = self._evolve(hunches)
            # The first need not pay for its size, or a very small table would get no rule.
            if (self._scores([best]) if place else self._target.chi_squared(best.values[None]))[0] < 1e-3:
                return
            yield best
            signs.append(best.values)
            if not self._breeding.reuse:
                self._stock.bar(best.columns)
                hunches = [hunch for hunch in hunches if not hunch.columns & best.columns]
            # With barring alone, every rule would part the same two of many classes, each with other columns.
            if self._breeding.reuse or len(self._target.classes) > 2:
                self._target = self._target.beyond(np.array(signs))

    def _evolve(self, population: list[Tree]) -> Tree:
        for _ in range(self._breeding.generations):
            population = population + [self._stock.any_test() for _ in range(_NEWCOMERS)]
            self.scored += _NEWCOMERS + len(population)
            population = self._culled(population + self._mated(population) + list(map(self._mutated, population)))
        return population[0]

    # ---- Scoring and culling

    def _score(self, truths: Array, sizes: Array) -> Array:
        breeding = self._breeding
        bulk = np.log(sizes) if breeding.penalty == "log" else np.sqrt(sizes)
        # Rounded, so that which of two equal rules wins does not hang on the order of a sum.
        scores = np.round(self._target.chi_squared(truths) - breeding.brevity * bulk, 2)
        return np.where(sizes <= breeding.max_size, scores, -np.inf)

    def _scores(self, trees: list[Tree]) -> Array:
        return self._score(np.array([tree.values for tree in trees]), np.array([tree.size for tree in trees]))

    def _culled(self, population: list[Tree]) -> list[Tree]:
        """The best, and of those that agree on every row, or disagree on every row, only the shortest."""
        sizes = np.array([tree.size for tree in population])
        survivors: dict[bytes, Tree] = {}
        for place in np.lexsort((sizes, -self._scores(population))).tolist():
            tree = population[place]
            survivors.setdefault(max(tree.values.tobytes(), (-tree.values).tobytes()), tree)
            if len(survivors) == _SURVIVORS:
                break
        return list(survivors.values())

    # ---- Mating

    def _mated(self, parents: list[Tree]) -> list[Tree]:
        """The best of many offspring, each two subtrees under a random connective."""
        subtrees = {id(part): part for parent in parents for part in parent.subtrees() if part.columns}
        conditions = [tree for tree in subtrees.values() if tree.is_truth and tree.operator != "not"]
        columns = self._stock.numbers
        quantities = [tree for tree in subtrees.values() if tree.parts and not tree.is_truth]
        quantities += self._random.sample(columns, min(len(columns), _MOST_COLUMNS_AT_ONCE))
        count = self._breeding.offspring
        numeric = count // 2 if len(quantities) > 1 else 0
        litters = [*self._logical(conditions, count - numeric), *self._numeric(quantities, numeric)]
        ends = np.cumsum([len(litter.sizes) for litter in litters]).tolist()
        scores = np.concatenate([self._score(litter.truths, litter.sizes) for litter in litters])
        self.scored += len(scores)
        # Equal scores nearly always mean the same rule, which is reared once.
        best = np.unique(-scores, return_index=True)[1][: _SURVIVORS // 2]
        homes = np.searchsorted(ends, best, side="right").tolist()
        return [litters[home].rear(place - ends[home]) for home, place in zip(homes, best.tolist(), strict=True)]

    def _logical(self, trees: list[Tree], count: int) -> Iterator[_Litter]:
        """A rule scores as its negation does, so `and` over parts that may be negated also covers `or`."""
        values, sizes = np.array([tree.values for tree in trees]), np.array([tree.size for tree in trees])
        values, sizes = np.concatenate([values, -values]), np.tile(sizes, 2)

        def part(place: int) -> Tree:
            return trees[place] if place < len(trees) else negated(trees[place - len(trees)])

        def litter(connective: str, count: int) -> _Litter:
            left, right = self._arrays.integers(len(sizes), size=(2, count))
            truths = OPERATIONS[connective](values[left], values[right])
            bulk = sizes[left] + sizes[right] + operator_size(connective)
            return _Litter(truths, bulk, lambda at: join(connective, part(left[at]), part(right[at])))

        yield litter("and", count - count // 8)
        yield litter("agrees", count // 8)

    def _numeric(self, trees: list[Tree], count: int) -> Iterator[_Litter]:
        """Two quantities are compared, or combined and compared with the result on a random row."""
        # A column on both sides of a sum only makes a clumsy multiple; in a product it makes a square.
        unrelated = np.array([[a.columns.isdisjoint(b.columns) for b in trees] for a in trees], dtype=bool)
        if not unrelated.any():
            return
        apart, every = np.array(unrelated.nonzero()), np.indices(unrelated.shape).reshape(2, -1)
        values, sizes = np.array([tree.values for tree in trees]), np.array([tree.size for tree in trees])

        def litter(connective: str, count: int) -> _Litter:
            pairs = every if connective == "*" else apart
            left, right = pairs[:, self._arrays.integers(pairs.shape[1], size=count)]
            a, b, bulk = values[left], values[right], sizes[left] + sizes[right] + 1
            if connective in (">=", "="):
                truths = OPERATIONS[connective](a, b)
                return _Litter(truths, bulk, lambda at: join(connective, trees[left[at]], trees[right[at]]))
            row = np.arange(count), self._arrays.integers(values.shape[1], size=count)
            if connective == "ratio":
                factors = np.nan_to_num(a[row] / b[row], nan=1, posinf=1, neginf=1)

                def scaled(at: int) -> Tree:
                    multiple = join("*", constant(float(f"{factors[at]:.3g}")), trees[right[at]])
                    return join(">=", trees[left[at]], multiple)

                return _Litter(OPERATIONS[">="](a, factors[:, None] * b), bulk + 2, scaled)
            results = OPERATIONS[connective](a, b)
            limits = np.nan_to_num(results[row])

            def limited(at: int) -> Tree:
                return join(">=", join(connective, trees[left[at]], trees[right[at]]), constant(limits[at]))

            return _Litter(OPERATIONS[">="](results, limits[:, None]), bulk + 2, limited)

        for connective, share in ((">=", 0.1), ("=", 0.02), ("ratio", 0.22), ("+", 0.22), ("-", 0.22), ("*", 0.22)):
            yield litter(connective, round(count * share))

    # ---- Mutation

    def _mutated(self, tree: Tree) -> Tree:
        """One small change: a constant moved, a value added or removed, a part cut away or replaced."""
        random, stock = self._random, self._stock
        chance = random.random()
        match tree.operator, tree.parts:
            case "not", (part,):
                return negated(self._mutated(part))
            case "and" | "or" | "agrees", parts:
                side = random.getrandbits(1)
                if chance < 0.15:
                    return parts[side]
                changed = self._mutated(parts[side])
                return join(tree.operator, parts[0], changed) if side else join(tree.operator, changed, parts[1])
            case ">=", (Tree(parts=(_, _) as terms), Tree(leaf=float(value))) if chance < 0.2:
                return stock.threshold(random.choice([term for term in terms if term.columns]), value)
            case ">=", (quantity, Tree(leaf=float(value))) if chance < 0.9:
                return stock.threshold(quantity, value if chance < 0.75 else None)
            case ">=", (left, Tree(operator="*", parts=(Tree(leaf=float(factor)), right))) if chance < 0.9:
                moved = float(f"{factor * random.lognormvariate(0, 0.1):.3g}")
                return join(">=", left, join("*", constant(moved), right))
        return stock.varied(tree.leaf) if isinstance(tree.leaf, Premise) and chance < 0.9 else stock.any_test()
