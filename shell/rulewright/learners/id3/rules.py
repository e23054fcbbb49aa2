"""Turns a tree into rules: one for each leaf, each cut down to the premises that matter, then the best kept."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from functools import reduce
from itertools import accumulate
from operator import and_, or_
from typing import NamedTuple

from rulewright.explain.steps import Status, Step
from rulewright.knowledge import types as t
from rulewright.language import syntax as s
from rulewright.language.printer import render
from rulewright.learners.coding import Coded, Premise, selectors
from rulewright.learners.id3.tree import Growth, Node, expected_errors
from rulewright.learners.row_sets import RowSets
from rulewright.learners.writing import Writer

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
        right = rows.weigh(reached & rows.of_class[draft.answer])
        # Earlier rules may have taken the rows that made this one worth having.
        if right >= min(growth.min_leaf, rows.weigh(reached)) and right and right == rows.commonest(reached)[1]:
            rules.append(rows.rule(writer, selectors(coded, draft.premises, writer), draft.answer, reached))
            left &= ~reached
    # Too few rows are no ground for a default, unless the rules are to fit every row.
    left = left if left and rows.weigh(left) >= (growth.min_leaf + 1) * growth.prune else rows.every
    return tuple(rules), rows.default(writer, left)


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


class _Rows(RowSets):
    def __init__(self, coded: Coded, growth: Growth) -> None:
        super().__init__(coded)
        self._growth = growth

    def covered(self, draft: Draft) -> int:
        return self.meeting(draft.premises)

    def _risk(self, rows: int, answer: int) -> float:
        """The error rate to fear. Without pruning, the count of errors, so that none is ever added."""
        size, errors = self.weigh(rows), self.weigh(rows & self.outside_class[answer])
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
            levels = len(self.coded.levels[premise.feature])
            if not premise.codes or levels in premise.codes or not 2 < levels <= _MOST_VALUES_TRIED:
                continue
            others = self.covered(Draft((*premises[:at], *premises[at + 1 :]), draft.answer))
            rows, codes = others & self.passing(premise), set(premise.codes)
            for code in sorted(set(range(levels)) - codes):
                more = others & self.passing(Premise(premise.feature, frozenset([code])))
                is_enough = self.weigh(more & self.of_class[draft.answer]) >= self._growth.min_leaf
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
        return 1 - self.weigh(rows & self.of_class[answer]) / (self.weigh(rows) + 1)

    def _chosen(self, drafts: list[Draft]) -> list[Draft]:
        """Of one class's rules, those that add enough right answers to the others."""
        answer, growth = drafts[0].answer, self._growth

        def adds(rows: int) -> bool:
            right = self.weigh(rows & self.of_class[answer])
            return right - (self.weigh(rows) - right) * growth.prune >= growth.min_leaf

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


def sketch(coded: Coded, tree: Node, writer: Writer) -> Step:
    def step(label: str, node: Node) -> Step:
        if node.branches:
            return Step(label, status=Status.REMARK)
        value = t.spell(writer.target.column.type.show(coded.classes[node.answer].item()))
        return Step(f"{label}: {value}", f"{t.spell(round(node.right, 1))}/{t.spell(round(node.size, 1))}")

    waiting = [(tree, step(writer.target.name, tree))]
    for node, parent in waiting:
        for premise, child in node.branches:
            parent.children.append(step(render(selectors(coded, (premise,), writer)[0]), child))
            waiting.append((child, parent.children[-1]))
    return waiting[0][1]
