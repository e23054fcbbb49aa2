"""Where to look for a mistake: the rules, numbers and gaps that the wrongly answered rows point to."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from operator import methodcaller

import numpy as np

from rulewright.knowledge.program import Attribute, Clause, Rule
from rulewright.learners.refine import changes as c
from rulewright.learners.refine.bench import Bench, spread
from rulewright.learners.refine.proposals import Proposal, Proposer
from rulewright.tables.columns import Array

Site = Callable[[Proposer], Iterable[Proposal]]
"""One place in the file. It can be looked at on a small sample first, and then on a larger one."""

_MOST_CONDITIONS = 60
_MOST_CONCLUSIONS = 7
_MOST_PAIRS = 4
_MOST_ATTRIBUTES = 6
_MOST_DEFINITIONS = 30


def sites(proposer: Proposer) -> Iterator[Site]:
    """Only in the file itself, and not in those that it includes."""
    bench, source = proposer.bench, proposer.program.source
    upstream = [attribute for attribute in reversed(bench.order) if attribute.index in bench.upstream]
    concluded = [attribute for attribute in upstream if attribute.index in bench.outcomes]
    rules = list(dict.fromkeys(rule for each in concluded for rule in c.rules_of(each) if rule.source is source))
    proposer.stake(rules)
    for rule in sorted(rules, key=lambda rule: -proposer.promise(rule))[:_MOST_CONDITIONS]:
        yield methodcaller("in_condition", rule)
    lets = [attribute for attribute in upstream if attribute.definition is not None and attribute.source is source]
    yield from (methodcaller("in_definition", let) for let in lets[:_MOST_DEFINITIONS])

    blame = {
        (attribute, clause): bench.excess(rows)
        for attribute in concluded
        for clause, rows in _counted(bench, attribute)
    }
    blamed = sorted(
        (pair for pair in blame if pair[1].rule.source is source and blame[pair] > -np.inf),
        key=lambda pair: -blame[pair],
    )
    yield from (
        methodcaller("in_conclusion", *pair)
        for pair in blamed[:_MOST_CONCLUSIONS]
        if blame[pair] > 0.5 or pair in blamed[:3]
    )

    def suspicion(attribute: Attribute) -> float:
        return np.inf if attribute is bench.goal else max(map(proposer.fixable, c.rules_of(attribute)), default=np.inf)

    for attribute in sorted(concluded, key=lambda attribute: -suspicion(attribute))[:_MOST_ATTRIBUTES]:
        if attribute.source is source:
            yield methodcaller("in_declaration", attribute)
        yield from (methodcaller("tried", change) for change in _reorderings(bench, attribute))
        own = [rule for rule in c.rules_of(attribute) if rule.source is source and not rule.syntax.override]
        places: list[tuple[Rule | None, bool]] = [(own[-1] if own else None, True)]
        if own and bench.outcomes[attribute.index].ranked and not bench.outcomes[attribute.index].pooled:
            winners = [clause.rule for owner, clause in blamed[:3] if owner is attribute and clause.rule in own]
            places += ((rule, False) for rule in dict.fromkeys([min(winners, key=own.index, default=own[0]), own[0]]))
        for held in proposer.wanted(attribute) if proposer.may_add else ():
            yield from (methodcaller("new_rule", attribute, held, *place) for place in places)


def _counted(bench: Bench, attribute: Attribute) -> Iterator[tuple[Clause, Array]]:
    """Each clause, with the rows in which it counts towards the value."""
    outcome, waiting = bench.outcomes[attribute.index], np.ones(bench.rows, bool)
    for firing in outcome.ranked:
        yield firing.clause, waiting & firing.true
        waiting = waiting & ~spread(firing.true, bench.rows)
    yield from ((firing.clause, waiting & firing.true) for firing in outcome.pooled)


def _reorderings(bench: Bench, attribute: Attribute) -> Iterator[c.Change]:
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
    rivals = [(ranked[a].clause.rule, ranked[b].clause.rule) for (a, b), _ in pairs.most_common() if a != b]
    for winner, loser in rivals[:_MOST_PAIRS]:
        if winner.source is loser.source is source and winner.syntax.override == loser.syntax.override:
            yield from (c.moved(loser, winner, False), c.moved(winner, loser, True), c.swapped(winner, loser))
