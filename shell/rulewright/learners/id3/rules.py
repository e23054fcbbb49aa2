"""Turns a tree into rules: one for each leaf, each cut down to the premises that matter, then the best kept.

A set of rows is a Python integer with a bit for each row, so that trying a rule costs a few `&`.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from functools import reduce
from itertools import accumulate
from operator import and_, or_
from typing import NamedTuple

import numpy as np

from rulewright.explain.steps import Status, Step
from rulewright.knowledge import types as t
from rulewright.language import syntax as s
from rulewright.language.printer import render
from rulewright.learners.id3.coding import Coded, Premise
from rulewright.learners.id3.tree import Growth, Node, expected_errors
from rulewright.learners.writing import Writer, certainty
from rulewright.tables.columns import Array

_MOST_VALUES_TRIED = 50


class Draft(NamedTuple):
    premises: tuple[Premise, ...]
    answer: int


def write_rules(coded: Coded, tree: Node, growth: Growth, writer: Writer) -> tuple[tuple[s.Rule, ...], s.Default]:
    rows = _Rows(coded, growth)
    simplified = dict.fromkeys(map(rows.simplified, _paths(tree)))
    drafts = _merged(list(dict.fromkeys(rows.simplified(rows.widened(draft)) for draft in simplified)))
    rules, left = [], rows.every
    for draft in rows.ordered(drafts):
        reached = rows.covered(draft) & left
        right = (reached & rows.of_class[draft.answer]).bit_count()
        # Earlier rules may have taken the rows that made this one worth having.
        if right >= min(growth.min_leaf, reached.bit_count()) and right and right == rows.commonest(reached)[1]:
            selectors = _selectors(coded, draft.premises, writer)
            rules.append(writer.rule(selectors, coded.classes[draft.answer].item(), right, reached.bit_count()))
            left &= ~reached
    # Too few rows are no ground for a default, unless the rules are to fit every row.
    left = left if left.bit_count() >= (growth.min_leaf + 1 if growth.prune else 1) else rows.every
    answer, right = rows.commonest(left)
    value = writer.value(writer.target, coded.classes[answer].item())
    return tuple(rules), s.Default(value, certainty(right, left.bit_count()))


def _paths(tree: Node) -> Iterator[Draft]:
    waiting: list[tuple[Node, tuple[Premise, ...]]] = [(tree, ())]
    while waiting:
        node, path = waiting.pop()
        if path and not node.branches:
            yield Draft(path, node.answer)
        for premise, child in reversed(node.branches):
            waiting.append((child, (*(earlier for earlier in path if not _implies(premise, earlier)), premise)))


def _implies(later: Premise, earlier: Premise) -> bool:
    """On one path, a later threshold on the same side is the tighter."""
    if later.feature != earlier.feature:
        return False
    same_side = (later.low is None) == (earlier.low is None) and (later.high is None) == (earlier.high is None)
    return same_side or earlier == Premise(earlier.feature)


def _merged(drafts: list[Draft]) -> list[Draft]:
    """Rules that differ only in the values of one feature become one, with a set of values."""
    for feature in sorted({premise.feature for draft in drafts for premise in draft.premises if premise.codes}):
        alike: defaultdict[object, list[Draft]] = defaultdict(list)
        for draft in drafts:
            rest = frozenset(p for p in draft.premises if p.feature != feature or not p.codes)
            alike[(rest, draft.answer) if len(rest) < len(draft.premises) else draft].append(draft)
        drafts = []
        for group in alike.values():
            codes = frozenset().union(*(p.codes for draft in group for p in draft.premises if p.feature == feature))
            premises = (Premise(feature, codes) if p.feature == feature and p.codes else p for p in group[0].premises)
            drafts.append(Draft(tuple(premises), group[0].answer))
    return drafts


def _bits(mask: Array) -> int:
    return int.from_bytes(np.packbits(mask, bitorder="little").tobytes(), "little")


class _Rows:
    def __init__(self, coded: Coded, growth: Growth) -> None:
        self._coded, self._growth = coded, growth
        self._passing: dict[Premise, int] = {}
        self.every = (1 << len(coded.answers)) - 1
        self.of_class = [_bits(coded.answers == answer) for answer in range(len(coded.classes))]

    def passing(self, premise: Premise) -> int:
        if premise not in self._passing:
            self._passing[premise] = _bits(premise.holds(self._coded))
        return self._passing[premise]

    def covered(self, draft: Draft) -> int:
        return reduce(and_, map(self.passing, draft.premises), self.every)

    def commonest(self, rows: int) -> tuple[int, int]:
        counts = [(rows & members).bit_count() for members in self.of_class]
        return counts.index(max(counts)), max(counts)

    def _risk(self, rows: int, answer: int) -> float:
        """The error rate to fear. Without pruning, the count of errors, so that none is ever added."""
        size = rows.bit_count()
        errors = size - (rows & self.of_class[answer]).bit_count()
        return expected_errors(size, errors) / size if self._growth.prune else errors + 1 / (1 + size)

    def simplified(self, draft: Draft) -> Draft:
        """Drop, one at a time, the premise that the rule does best without."""
        premises, risk = list(draft.premises), self._risk(self.covered(draft), draft.answer)
        while len(premises) > 1:
            sets = [self.passing(premise) for premise in premises]
            before = list(accumulate(sets, and_, initial=self.every))
            after = list(accumulate(reversed(sets), and_, initial=self.every))[::-1]
            risks = [self._risk(before[at] & after[at + 1], draft.answer) for at in range(len(sets))]
            if min(risks) > risk:
                break
            risk = min(risks)
            del premises[risks.index(risk)]
        return Draft(tuple(premises), draft.answer)

    def widened(self, draft: Draft) -> Draft:
        """Add to each selector the values with which the rule does as well."""
        premises = list(draft.premises)
        for at, premise in enumerate(premises):
            levels = len(self._coded.levels[premise.feature])
            if not premise.codes or levels in premise.codes or not 2 < levels <= _MOST_VALUES_TRIED:
                continue
            others = self.covered(Draft((*premises[:at], *premises[at + 1 :]), draft.answer))
            rows, codes = others & self.passing(premise), set(premise.codes)
            for code in sorted(set(range(levels)) - codes):
                more = others & self.passing(Premise(premise.feature, frozenset([code])))
                is_enough = (more & self.of_class[draft.answer]).bit_count() >= self._growth.min_leaf
                if is_enough and self._risk(rows | more, draft.answer) <= self._risk(rows, draft.answer):
                    rows |= more
                    codes.add(code)
            premises[at] = Premise(premise.feature, frozenset(codes))
        return Draft(tuple(premises), draft.answer)

    def ordered(self, drafts: list[Draft]) -> Iterator[Draft]:
        """Each class's rules together, the class that wrongly takes the smallest share of its rows first."""
        classes: defaultdict[int, list[Draft]] = defaultdict(list)
        for draft in drafts:
            classes[draft.answer].append(draft)
        groups = [group for own in classes.values() if (group := self._chosen(own))]
        covers = {group[0].answer: reduce(or_, map(self.covered, group)) for group in groups}
        left = self.every
        while groups:
            best = min(groups, key=lambda group: self._trespass(covers[group[0].answer] & left, group[0].answer))
            groups.remove(best)
            left &= ~covers[best[0].answer]
            yield from best

    def _trespass(self, rows: int, answer: int) -> float:
        return 1 - (rows & self.of_class[answer]).bit_count() / (rows.bit_count() + 1)

    def _chosen(self, drafts: list[Draft]) -> list[Draft]:
        """Of one class's rules, those that add enough right answers to the others."""
        answer, growth = drafts[0].answer, self._growth

        def adds(rows: int) -> bool:
            right = (rows & self.of_class[answer]).bit_count()
            return right - (rows.bit_count() - right) * growth.prune >= growth.min_leaf

        kept: list[tuple[Draft, int]] = []
        taken = 0
        for draft, rows in sorted(((d, self.covered(d)) for d in drafts), key=lambda pair: self._risk(pair[1], answer)):
            if adds(rows & ~taken):
                kept.append((draft, rows))
                taken |= rows
        # A rule may have been made needless by those chosen after it.
        earlier = list(accumulate((rows for _, rows in kept), or_, initial=0))
        chosen, later = [], 0
        for (draft, rows), before in reversed(list(zip(kept, earlier, strict=False))):
            if adds(rows & ~(before | later)):
                chosen.append(draft)
                later |= rows
        return chosen[::-1]


def _selectors(coded: Coded, premises: tuple[Premise, ...], writer: Writer) -> list[s.Selector]:
    """The premises in the tree's order, with both ends of a range in one selector."""
    by_feature: defaultdict[int, list[Premise]] = defaultdict(list)
    for premise in premises:
        by_feature[premise.feature].append(premise)
    selectors = []
    for at, own in by_feature.items():
        feature, levels = coded.features[at], coded.levels[at].tolist() if own[0].codes else []
        low, high = (
            next((writer.value(feature, end, True) for end in ends if end is not None), None)
            for ends in ([p.low for p in own], [p.high for p in own])
        )
        if own[0].codes:
            operator, codes = "=", own[0].codes
            others = frozenset(range(len(levels))) - codes
            type_ = feature.column.type
            is_whole = isinstance(type_, t.Choice) and len(levels) == len(type_.values)
            if is_whole and len(levels) not in codes and 0 < len(others) < len(codes):
                operator, codes = "<>", others
            items = [writer.value(feature, levels[c], True) if c < len(levels) else s.Unknown() for c in sorted(codes)]
            selectors.append(writer.selector(feature, operator, *items))
        elif low and high:
            selectors.append(writer.selector(feature, "=", s.Range(low, high, open_top=True)))
        else:
            selectors.append(
                writer.selector(feature, ">=" if low else "<" if high else "<>", low or high or s.Unknown())
            )
    return selectors


def sketch(coded: Coded, tree: Node, writer: Writer) -> Step:
    def step(label: str, node: Node) -> Step:
        if node.branches:
            return Step(label, status=Status.REMARK)
        value = t.spell(writer.target.column.type.show(coded.classes[node.answer].item()))
        return Step(f"{label}: {value}", f"{node.right}/{node.size}")

    waiting = [(tree, step(writer.target.name, tree))]
    for node, parent in waiting:
        for premise, child in node.branches:
            parent.children.append(step(render(_selectors(coded, (premise,), writer)[0]), child))
            waiting.append((child, parent.children[-1]))
    return waiting[0][1]
