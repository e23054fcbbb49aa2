"""Where to look for a mistake: the rules, numbers and gaps that the wrongly answered rows point to."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from operator import methodcaller
from typing import NamedTuple

import numpy as np

from rulewright.knowledge import expressions as e
from rulewright.knowledge import types as t
from rulewright.knowledge.program import Attribute, Rule
from rulewright.language import syntax as s
from rulewright.learners.operators import tests_in
from rulewright.learners.refine import changes as c
from rulewright.learners.refine.bench import Bench, spread
from rulewright.learners.refine.dials import dials_of
from rulewright.learners.refine.families import Family
from rulewright.learners.refine.proposals import Proposal, Proposer
from rulewright.performer.strategies import Firing
from rulewright.tables.columns import Array


class Site(NamedTuple):
    """One place in the file. It can be looked at on a small sample first, and then on a larger one."""

    look: Callable[[Proposer], Iterable[Proposal]]
    families: tuple[Family, ...]
    """The operators that could change it."""
    inside: Array
    """The rows that it decides."""
    outside: Array | bool = False
    """Those that it would decide if it held for them."""
    blame: float | None = None


_MOST_CONDITIONS = 60
_MOST_CONCLUSIONS = 7
_MOST_PAIRS = 4
_MOST_ATTRIBUTES = 6
_MOST_DEFINITIONS = 30
_CELLS_STAKED, _RULES_RERUN, _FEWEST_STAKED = 2.5e8, 1e5, 12
"""To find what hangs on a rule, the others are run again. These bound rows times rules, and rules, in all."""


def sites(proposer: Proposer) -> Iterator[Site]:
    """Only in the file itself, and not in those that it includes."""
    bench, source = proposer.bench, proposer.program.source
    upstream = [attribute for attribute in reversed(bench.order) if attribute.index in bench.upstream]
    concluded = [attribute for attribute in upstream if attribute.index in bench.outcomes]
    rules = list(dict.fromkeys(rule for each in concluded for rule in c.rules_of(each) if rule.source is source))
    rules = _worth_staking(bench, concluded, rules)
    proposer.stake(rules)
    promises = {rule: proposer.promise(rule) for rule in rules}
    for rule in sorted(rules, key=lambda rule: -promises[rule])[:_MOST_CONDITIONS]:
        families = _families(proposer, rule.condition, rule.syntax.condition)
        yield Site(methodcaller("in_condition", rule), families, *proposer.sway(rule), promises[rule])
    lets = [attribute for attribute in upstream if attribute.definition is not None and attribute.source is source]
    for let in lets[:_MOST_DEFINITIONS]:
        assert let.definition is not None and isinstance(let.syntax, s.Let)
        families = _families(proposer, let.definition, let.syntax.definition)
        yield Site(methodcaller("in_definition", let), families, np.ones(bench.rows, bool))

    counted = {
        (attribute, firing.clause): rows & firing.true
        for attribute in concluded
        for firing, rows in _reached(bench, attribute)
    }
    blame = {pair: bench.excess(rows) for pair, rows in counted.items()}
    blamed = sorted(
        (pair for pair in blame if pair[1].rule.source is source and blame[pair] > -np.inf),
        key=lambda pair: -blame[pair],
    )
    for pair in blamed[:_MOST_CONCLUSIONS]:
        if blame[pair] > 0.5 or pair in blamed[:3]:
            families = (Family.CHANGE_CONCLUSION, *[Family.CHANGE_NUMBER] * any(dials_of(*pair)))
            yield Site(methodcaller("in_conclusion", *pair), families, counted[pair])

    def suspicion(attribute: Attribute) -> float:
        return np.inf if attribute is bench.goal else max(map(proposer.fixable, c.rules_of(attribute)), default=np.inf)

    for attribute in sorted(concluded, key=lambda attribute: -suspicion(attribute))[:_MOST_ATTRIBUTES]:
        unruled = ~np.any([np.zeros(bench.rows, bool), *(counted[p] for p in counted if p[0] is attribute)], axis=0)
        if attribute.source is source:
            families = (
                Family.CHANGE_DEFAULT,
                *[Family.CHANGE_NUMBER] * bool(getattr(attribute.syntax, "threshold", None)),
            )
            yield Site(methodcaller("in_declaration", attribute), families, unruled)
        for change, rows in _reorderings(bench, attribute):
            yield Site(methodcaller("tried", change), (Family.REORDER,), rows)
        own = [rule for rule in c.rules_of(attribute) if rule.source is source and not rule.syntax.override]
        places: list[tuple[Rule | None, bool]] = [(own[-1] if own else None, True)]
        if own and bench.outcomes[attribute.index].ranked and not bench.outcomes[attribute.index].pooled:
            winners = [clause.rule for owner, clause in blamed[:3] if owner is attribute and clause.rule in own]
            places += ((rule, False) for rule in dict.fromkeys([min(winners, key=own.index, default=own[0]), own[0]]))
        for held in proposer.wanted(attribute) if proposer.may_add else ():
            for beside, is_after in places:
                look = methodcaller("new_rule", attribute, held, beside, is_after)
                yield Site(look, (Family.ADD_RULE,), unruled if is_after else ~unruled)


def _worth_staking(bench: Bench, concluded: list[Attribute], rules: list[Rule]) -> list[Rule]:
    """In a large file, only the rules around which errors stand out, among the rows that no earlier rule takes."""
    size = len(bench.order) + sum(len(each.clauses) for each in concluded)
    most = max(_FEWEST_STAKED, int(_CELLS_STAKED / (size * bench.rows)))
    if len(concluded) * size > _RULES_RERUN:  # Only the rules of one attribute can share a run.
        most = min(most, max(_FEWEST_STAKED, int(_RULES_RERUN / size)))
    if len(rules) <= most:
        return rules
    reached = (pair for attribute in concluded for pair in _reached(bench, attribute))
    suspicion = {firing.clause.rule: bench.standing_out(firing.clause.rule, rows) for firing, rows in reached}
    return sorted(rules, key=lambda rule: -suspicion[rule])[:most]


def _families(proposer: Proposer, checked: e.Expression, written: s.Node) -> tuple[Family, ...]:
    tests = list(tests_in(proposer.program, checked))
    thresholds = {id(bound.node) for test in tests for bound in test.bounds()}
    has_numbers = any(isinstance(node, s.Number) and id(node) not in thresholds for node in s.walk(written))
    applies = {
        Family.MOVE_THRESHOLD: bool(thresholds) or any(isinstance(part, e.Comparison) for part in e.walk(checked)),
        Family.CHANGE_VALUES: any(test.sign in ("=", "<>") and test.type != t.BOOLEAN for test in tests),
        Family.CHANGE_LOGIC: True,
        Family.DROP: True,
        Family.CHANGE_NUMBER: has_numbers,
        Family.ADD_CONDITION: proposer.may_add,
    }
    return tuple(family for family, is_apt in applies.items() if is_apt)


def _reached(bench: Bench, attribute: Attribute) -> Iterator[tuple[Firing, Array]]:
    """Each of its rules, with the rows that no rule before it has decided."""
    outcome, waiting = bench.outcomes[attribute.index], np.ones(bench.rows, bool)
    for firing in outcome.ranked:
        yield firing, waiting
        waiting = waiting & ~spread(firing.true, bench.rows)
    yield from ((firing, waiting) for firing in outcome.pooled)


def _reorderings(bench: Bench, attribute: Attribute) -> Iterator[tuple[c.Change, Array]]:
    """For the pairs of rules in which one most often wins wrongly while the other also holds."""
    ranked, source = bench.outcomes[attribute.index].ranked, bench.program.source
    if len(ranked) < 2:
        return
    holds = np.stack([spread(firing.true, bench.rows)[bench.wrong] for firing in ranked])
    if attribute is bench.goal and not attribute.is_many:
        right = bench.sample.answers.held[bench.wrong]
        helps = holds & np.stack([spread(firing.value.held, bench.rows)[bench.wrong] == right for firing in ranked])
    else:
        helps = holds
    losers, rows = np.nonzero(helps)
    pairs = Counter(zip(holds.argmax(axis=0)[rows].tolist(), losers.tolist(), strict=True))
    rivals = [(ranked[a], ranked[b]) for (a, b), _ in pairs.most_common() if a != b]
    for first, second in rivals[:_MOST_PAIRS]:
        winner, loser, both = first.clause.rule, second.clause.rule, spread(first.true & second.true, bench.rows)
        if winner.source is loser.source is source and winner.syntax.override == loser.syntax.override:
            for change in (c.moved(loser, winner, False), c.moved(winner, loser, True), c.swapped(winner, loser)):
                yield change, both
