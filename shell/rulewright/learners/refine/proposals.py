"""Puts the operators to work on a bench: every change that might pay for itself, with an estimate of its worth."""

from __future__ import annotations

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from copy import copy
from functools import cache, partial
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from rulewright.errors import SlipError, Span
from rulewright.knowledge import expressions as e
from rulewright.knowledge import types as t
from rulewright.knowledge.program import Attribute, Clause, Rule, Strategy
from rulewright.language import syntax as s
from rulewright.learners import operators as o
from rulewright.learners.operators import Operator, Variant
from rulewright.learners.refine import changes as c
from rulewright.learners.refine.bench import Bench, spread
from rulewright.learners.refine.changes import Change, Owner, Reviser
from rulewright.learners.refine.conditions import Condition, Grower, cuts, length
from rulewright.learners.refine.dials import Dial, dials_of, digits, numbers_in, roundest
from rulewright.learners.refine.families import FAMILIES, Family
from rulewright.learners.refine.lengths import DIGIT, FEWEST_COVERED, NEVER_HOLDS, OPERATORS, Errors
from rulewright.tables.columns import Array, Column

_MOST_VALUES = 6
_MOST_CUTS = 3
_MOST_FEATURES = 50
_ZOOMS = 4
_NOT_OF_TESTS = FAMILIES[Family.DROP] | FAMILIES[Family.ADD_CONDITION] | FAMILIES[Family.CHANGE_NUMBER]

Losses = Callable[[Variant], Array]


class Proposal(NamedTuple):
    merit: float
    """The bits that it is expected to save, after paying for itself."""
    bits: float
    change: Change


class Proposer:
    def __init__(
        self, bench: Bench, reviser: Reviser, errors: Errors, headings: Mapping[Span, set[int]], may_add: bool
    ) -> None:
        """`headings` has the only attributes that each row of a decision table can test."""
        self.may_add = may_add
        """Whether new conditions and rules are proposed, and not only changes to what is there."""
        self.bench, self.program = bench, bench.program
        self._reviser, self._errors, self._headings = reviser, errors, headings
        self._total = float(bench.losses.sum())
        self.at_stake = errors.bits(self._total)
        """The bits that putting every row right would save."""
        self._price = errors.price(self._total)
        editable = (each for each in bench.order if each.index in bench.upstream and (each.clauses or each.definition))
        self._naming = math.log2(2 * sum(len(each.clauses) + 1 for each in editable) + 2)
        """The bits that it takes to say where an edit is."""
        self._stakes: dict[Rule, tuple[Array, Array]] = {}
        self._features = [(attribute, bench.of(attribute)) for attribute in bench.features] if may_add else []
        self._telling = self._most_telling()
        self._usable = cache(self._independent_of)
        self._operators = frozenset(Operator)

    def only(self, operators: frozenset[Operator]) -> Proposer:
        """The same, with what it has worked out so far, but trying no other operators."""
        narrowed = copy(self)
        narrowed._operators = operators
        return narrowed

    def _weighed(
        self, operator: Operator, losses: Array, bits: float, change: Callable[[], Change]
    ) -> Iterator[Proposal]:
        left = float(losses.sum())
        if left < self._total - 1e-9 and operator in self._operators:
            bits += self._naming + OPERATORS[operator]
            yield Proposal(self._errors.bits(self._total) - self._errors.bits(left) - bits, bits, change())

    def _could_pay(self, fixed: float) -> bool:
        """Whether fixing so much could come near to paying for the smallest edit."""
        return fixed > 0 and self._errors.bits(self._total) - self._errors.bits(self._total - fixed) > self._naming

    def tried(self, change: Change, bits: float = 0.0) -> Iterator[Proposal]:
        with suppress(SlipError):
            if change.operator in self._operators:
                yield from self._weighed(change.operator, self._losses(change), bits, lambda: change)

    def _losses(self, change: Change) -> Array:
        return self.bench.losses_with(self._reviser.revised(change))

    def _independent_of(self, targets: tuple[Attribute, ...]) -> list[tuple[Attribute, Column]]:
        barred = self.program.downstream(target.index for target in targets)
        return [pair for pair in self._features if pair[0].index not in barred]

    def _most_telling(self) -> set[int]:
        """Of many features, those that best part the wrong rows from the right ones."""
        attributes, bench = [attribute for attribute, _ in self._features], self.bench
        if len(attributes) > _MOST_FEATURES:
            surplus = bench.losses - bench.sample.weights * (self._total / bench.sample.weights.sum())
            ranked = Grower(self.program, self._features, len(attributes)).single(surplus * self._price)
            attributes = [*dict.fromkeys(each.attribute for each in ranked)][:_MOST_FEATURES]
        return {attribute.index for attribute in attributes}

    def _grower(self, targets: Sequence[Attribute], columns: set[int] | None = None) -> Grower:
        """For a row of a table, `columns` are all that it can test."""
        usable, allowed = self._usable(tuple(targets)) if self.may_add else [], columns or self._telling
        features = [pair for pair in usable if pair[0].index in allowed]
        return Grower(self.program, features, len(features if columns else usable))

    # ---- Conditions

    def stake(self, rules: Sequence[Rule]) -> None:
        """Find each row's loss with each rule holding and failing. Any new condition is scored from those."""
        bench, groups = self.bench, defaultdict(list)
        for rule in rules:
            if rule not in self._stakes and rule.condition in bench.truths:
                groups[tuple(self._reviser.targets(rule.syntax))].append(rule)
        for targets, own in groups.items():
            truths = [bench.truths[rule.condition] for rule in own]
            holds = [spread(truth.true, bench.rows) for truth in truths]
            flipped = bench.wrong_if(targets, own, [~each for each in holds])
            doubts = {
                rule: doubt
                for rule, truth, true in zip(own, truths, holds, strict=True)
                if (doubt := truth.possible & ~true).any()
            }
            never = [np.zeros(bench.rows, bool)] * len(doubts)
            failing = dict(zip(doubts, bench.wrong_if(targets, list(doubts), never) if doubts else (), strict=True))
            for rule, true, other in zip(own, holds, flipped, strict=True):
                if_false = failing.get(rule, np.where(true, other, bench.wrong))
                self._stakes[rule] = np.where(true, bench.wrong, other), if_false

    def fixable(self, rule: Rule) -> float:
        """The most that any change to its condition could gain."""
        if rule not in self._stakes:
            return 0.0
        return float(self.bench.losses @ ~np.logical_and(*self._stakes[rule]))

    def sway(self, rule: Rule) -> tuple[Array, Array]:
        """The rows whose answer is right or wrong because its condition holds, and those because it does not."""
        if rule not in self._stakes:
            return np.zeros(self.bench.rows, bool), np.zeros(self.bench.rows, bool)
        holds, matters = (
            spread(self.bench.truths[rule.condition].true, self.bench.rows),
            np.logical_xor(*self._stakes[rule]),
        )
        return matters & holds, matters & ~holds

    def promise(self, rule: Rule) -> float:
        """How far the errors stand out among the rows that hang on the rule, or on any one of its conditions."""
        if not self.fixable(rule):
            return -np.inf
        return self.bench.standing_out(rule, np.logical_xor(*self._stakes[rule]))

    def in_condition(self, rule: Rule) -> Iterator[Proposal]:
        self.stake([rule])
        if not self._could_pay(self.fixable(rule)):
            return
        bench, (if_true, if_false), targets = self.bench, self._stakes[rule], self._reviser.targets(rule.syntax)
        now = bench.truths[rule.condition]
        is_passed_over = all(target.skip or target.strategy.weighs for target in targets) and not rule.syntax.override
        if_unknown = np.where(
            now.possible & ~spread(now.true, bench.rows), bench.wrong, if_false | if_true & (not is_passed_over)
        )

        def losses(variant: Variant) -> Array:
            truth = bench.truth(self._reviser.condition(variant.of(rule.syntax.condition)))
            wrong = if_false if truth.decided else np.where(truth.possible, if_unknown, if_false)
            weighted: Array = np.where(truth.true, if_true, wrong) * bench.sample.weights
            return weighted

        if len(rule.syntax.conclusions) == len(targets) or len(targets) == 1:
            yield from self._weighed(Operator.REMOVE_RULE, if_false * bench.sample.weights, 0, partial(c.removed, rule))
        grower = self._grower(targets, self._headings.get(rule.syntax.span))
        for merit, bits, change in self._variations(rule, rule.syntax.condition, rule.condition, losses, grower):
            assert isinstance(change.new, s.Rule)
            extra = NEVER_HOLDS * (not np.any(bench.truth(self._reviser.condition(change.new.condition)).true))
            yield Proposal(merit - extra, bits + extra, change)

    def in_definition(self, let: Attribute) -> Iterator[Proposal]:
        assert isinstance(let.syntax, s.Let) and let.definition is not None
        grower = self._grower([let]) if let.type == t.BOOLEAN else None
        yield from self._variations(let, let.syntax.definition, let.definition, self._exactly(let), grower)

    def _exactly(self, owner: Owner) -> Losses:
        return lambda variant: self._losses(c.varied(owner, variant))

    def _variations(
        self, owner: Owner, root: s.Node, checked: e.Expression, losses: Losses, grower: Grower | None
    ) -> Iterator[Proposal]:
        def weighed(variant: Variant, bits: float = 0.0) -> Iterator[Proposal]:
            with suppress(SlipError):
                if variant.operator in self._operators:
                    yield from self._weighed(variant.operator, losses(variant), bits, partial(c.varied, owner, variant))

        fitted = set()
        for test in o.tests_in(self.program, checked):
            fitted |= {
                id(node)
                for item in test.items
                for node in s.walk(item)
                if test.type != t.NUMBER or node is not item or test.sign not in ("=", "<>")
            }
            with suppress(SlipError):
                for variant, bits in self._of_test(test, losses):
                    yield from weighed(variant, bits)
        for variant in (*o.comparison_variants(checked), *(o.logical_variants(root) if grower else ())):
            yield from weighed(variant)
        for dial in numbers_in(root, frozenset(fitted)):
            yield from self._turned(owner, dial, losses)
        if grower is None or not self.may_add or Operator.ADD_CONDITION not in self._operators:
            return
        with suppress(SlipError):
            if_true, if_false = (losses(Variant(Operator.REVERSE, root, s.Truth(truth))) for truth in (True, False))
            holds = spread(self.bench.truth(checked).true, self.bench.rows)
            gains = (if_false - if_true) * self._price
            if (gains[holds] < 0).any():
                for each in grower.single(gains * holds)[:2]:
                    yield from weighed(o.with_condition(root, *grower.written([each])), each.bits)
            is_row = owner.syntax.span in self._headings
            for extend, own in (
                () if is_row else ((o.with_exception, -gains * holds), (o.with_alternative, gains * ~holds))
            ):
                for found in self._grown(grower, own, extend is o.with_exception):
                    yield from weighed(extend(root, *grower.written(found)), sum(each.bits for each in found))

    def _grown(self, grower: Grower, gains: Array, is_long: bool = False) -> Iterator[list[Condition]]:
        # Nothing is grown for gains that could not pay for it.
        if gains[gains > 0].sum() > self._naming + 12:
            yield from (found for found in grower.conjunctions(gains) if len(found) > is_long)

    def _of_test(self, test: o.Test, losses: Losses) -> Iterator[tuple[Variant, float]]:
        @cache
        def losses_as(node: s.Node) -> Array:
            return losses(Variant(Operator.REVERSE, test.node, node))

        bench = self.bench
        if self._operators <= _NOT_OF_TESTS:
            return
        fixable = bench.losses > np.minimum(losses_as(s.Truth(True)), losses_as(s.Truth(False)))
        if not self._could_pay(float(bench.losses @ fixable)):
            return
        column = bench.column(bench.value(test.operand), test.operand.type)
        seen = column.held[fixable & column.known]
        among = Counter((np.nonzero(seen)[1] if seen.ndim > 1 else seen).tolist())
        yield from ((variant, 0.0) for variant in test.variants([held for held, _ in among.most_common(_MOST_VALUES)]))
        for bound in test.bounds() if Operator.MOVE_THRESHOLD in self._operators else ():
            gains = (losses_as(bound.shut) - losses_as(bound.opened)) * column.known * self._price
            rows, old = np.flatnonzero(gains), test.place(bound)
            found = cuts(test.type, column.held[rows], gains[rows], bound.is_lower, bound.is_included, old)
            for cut in found if isinstance(test.type, t.Choice) else found[:_MOST_CUTS]:
                if cut != old:
                    yield test.moved(bound, cut), length(test.type, cut) + _distance(column, old, cut)

    # ---- Numbers

    def _turned(self, owner: Owner, dial: Dial, losses: Losses) -> Iterator[Proposal]:
        """Round values are tried far and near, and then ever closer around the best."""
        if Operator.CHANGE_NUMBER not in self._operators:
            return
        results = {dial.value: self.bench.losses}

        def cost(value: float) -> tuple[float, float]:
            return round(self._errors.bits(float(results[value].sum())) + DIGIT * digits(value), 6), abs(
                value - dial.value
            )

        settings = [min(dial.settings), max(dial.settings), *self._solved(owner, dial)]
        for step in range(_ZOOMS + 2):
            for value in settings:
                with suppress(SlipError):
                    results[value] = results[value] if value in results else losses(dial.turned(value))
            if not step:
                # A row that no extreme puts right is not likely to be put right by anything between.
                if not self._could_pay(self._total - np.minimum.reduce(list(results.values())).sum()):
                    return
                settings = list(dial.settings)
                continue
            ranked = sorted(results)
            at = ranked.index(min(ranked, key=lambda value: (round(float(results[value].sum()), 6), cost(value))))
            gaps = [(a, b) for a, b in pairwise(ranked[max(at - 1, 0) : at + 2]) if b - a > 1e-9 * abs(a)]
            settings = [roundest(a + (b - a) / 4, b - (b - a) / 4) for a, b in gaps]
        for value in sorted(results, key=cost)[:2]:
            change = partial(c.varied, owner, dial.turned(value))
            yield from self._weighed(Operator.CHANGE_NUMBER, results[value], DIGIT * digits(value), change)

    def _solved(self, owner: Owner, dial: Dial) -> list[float]:
        """Where the goal is an amount, the values that would make most rows exact, if it varies in proportion."""
        bench = self.bench
        if isinstance(bench.goal.type, t.Numeric):
            with suppress(SlipError):
                now, then = (
                    bench.of(bench.goal),
                    bench.answers_with(self._reviser.revised(c.varied(owner, dial.turned(dial.value + 1)))),
                )
                rows = bench.wrong & now.known & then.known & (now.held != then.held)
                solutions = dial.value + (bench.sample.answers.held - now.held)[rows] / (then.held - now.held)[rows]
                return _commonest(solutions)
        return []

    # ---- Conclusions, and the order of rules

    def in_conclusion(self, attribute: Attribute, clause: Clause) -> Iterator[Proposal]:
        if isinstance(clause.value, e.Constant) and not isinstance(attribute.type, t.Numeric):
            for held in self.wanted(attribute, spread(self.bench.truth(clause.rule.condition).true, self.bench.rows)):
                if held != clause.value.value:
                    yield from self.tried(c.reconcluded(self.program, attribute, clause, held))
        for dial in dials_of(attribute, clause):
            yield from self._turned(clause.rule, dial, self._exactly(clause.rule))

    def in_declaration(self, attribute: Attribute) -> Iterator[Proposal]:
        declared = attribute.syntax
        assert isinstance(declared, s.Concluded)
        if (
            not attribute.is_many
            and attribute.strategy not in (Strategy.SUM, Strategy.PRODUCT)
            and declared.span != declared.name.span
        ):
            for held in self.wanted(attribute):
                if held != attribute.default:
                    yield from self.tried(c.defaulted(self.program, attribute, held))
        for dial in numbers_in(declared.threshold) if declared.threshold else ():
            yield from self._turned(attribute, dial, self._exactly(attribute))

    def wanted(self, attribute: Attribute, rows: Array | bool = True) -> list[Any]:
        """The values that might be right for it, where these rows are answered wrongly."""
        bench, choice = self.bench, t.choice_of(attribute.type)
        if attribute is not bench.goal:
            if isinstance(attribute.type, t.Boolean):
                return [True, False]
            return list(range(len(choice.values)))[: 2 * _MOST_VALUES] if choice else []
        now, actual, rows = bench.of(attribute), bench.sample.answers, bench.wrong & rows
        if attribute.strategy is Strategy.SUM:
            return [
                attribute.type.placeholder + each for each in _commonest((actual.held - now.held)[rows & now.known])
            ]
        held = np.nonzero((actual.held & ~now.held)[rows])[1] if attribute.is_many else actual.held[rows]
        # A table may hold answers that the goal lacks.
        return [own for own, _ in Counter(held.tolist()).most_common(3) if not choice or own < len(choice.values)]

    def new_rule(self, attribute: Attribute, held: Any, beside: Rule | None, is_after: bool) -> Iterator[Proposal]:
        program, conclusion = self.program, c.concluding(self.program, attribute, held)
        grower = self._grower([attribute])
        with suppress(SlipError):
            gains = self.bench.losses - self._losses(c.added(program, s.Truth(True), conclusion, beside, is_after))
            for found in self._grown(grower, gains * self._price):
                covered = self.bench.sample.weights @ np.logical_and.reduce([each.holds for each in found])
                if covered >= FEWEST_COVERED:
                    change = c.added(program, o.both(*grower.written(found)), conclusion, beside, is_after)
                    yield from self.tried(change, sum(each.bits for each in found))


def _distance(column: Column, old: Any, new: Any) -> float:
    """In bits. A threshold is seldom far off, and one that is moved past nearly every row is no threshold at all."""
    values = column.held[column.known]
    if values.ndim > 1 or not len(values) or isinstance(column.type, t.Choice):
        return 0.0
    before, after = (float(np.mean(values < cut)) for cut in (old, new))
    return 3 * abs(after - before) + 8 * (min(after, 1 - after) < min(before, 1 - before) / 10)


def _commonest(numbers: Array) -> list[Any]:
    tally = Counter(
        numbers.tolist() if numbers.dtype.kind == "i" else (float(f"{each:.9g}") for each in numbers.tolist())
    )
    return [number for number, _ in tally.most_common(3) if math.isfinite(number)]
