"""How the rules for one attribute combine into its value: every `by` strategy, written once."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any

from rulewright.knowledge import expressions as e
from rulewright.knowledge import types as t
from rulewright.knowledge.program import Attribute, Clause, Strategy
from rulewright.performer import numbers
from rulewright.performer.lowering import Lowering
from rulewright.performer.primitives import Primitives, Term
from rulewright.performer.terms import Truth, Value, given, is_one, weakest

MYCIN_CUTOFF = 0.2


@dataclass(slots=True)
class Firing:
    """A rule's part in one attribute. It is undecided too if its value or its weight is unknown."""

    clause: Clause
    true: Term
    possible: Term
    contends: Term
    """As `possible`, unless `skip unknown` passes over it."""
    value: Value
    strength: Term
    """The rule's cf times its condition's degree."""
    weight: Value | None = None

    @property
    def supported(self) -> Any:
        """The value that a weighed rule names."""
        assert isinstance(self.clause.value, e.Constant)
        return self.clause.value.value


@dataclass(slots=True)
class Outcome:
    otherwise: Value
    """The value when no ranked rule wins."""
    pooled: list[Firing]
    """The rules that count together towards that value."""
    supports: dict[Any, Term] = field(default_factory=dict)
    totals: dict[Any, Term] = field(default_factory=dict)
    """What the candidates are ranked by: their supports, or under `vote` their weights."""
    supported: Term = False
    """Whether the pooled rules gave that value, and not the default."""
    ranked: list[Firing] = field(default_factory=list)
    """The rules of which the first true one wins: the overrides, and under `first` all the others."""
    value: Value = field(init=False)


def conclude(lowering: Lowering, attribute: Attribute) -> Outcome:
    kept = lowering.kept.get
    ranked = [kept(clause) or fire(lowering, attribute, clause, True) for clause in attribute.overrides]
    ordinary = [kept(clause) or fire(lowering, attribute, clause, False) for clause in attribute.clauses]
    if attribute.is_many:
        outcome = _collect(lowering, attribute, ordinary)
    elif attribute.strategy is Strategy.FIRST:
        outcome = Outcome(_default(lowering.ops, attribute), [])
        ranked += ordinary
    elif attribute.strategy.weighs:
        outcome = _weigh(lowering, attribute, ordinary)
    else:
        outcome = _accumulate(lowering, attribute, ordinary)
    outcome.ranked = ranked
    outcome.value = _first(lowering, attribute, ranked, outcome.otherwise) if ranked else outcome.otherwise
    return outcome


def credit(ops: Primitives, attribute: Attribute, outcome: Outcome) -> tuple[Term, list[Term]]:
    """The rules behind a value: the place of the ranked rule that won or -1, and which pooled rules count."""
    value, places = outcome.value, [*range(len(outcome.ranked)), -1]
    lead = ops.pick(value.known, ops.choose([firing.true for firing in outcome.ranked], places), -1)
    counted = ops.all(value.known, outcome.supported, lead < 0) if outcome.pooled else False
    if attribute.is_many:
        concerned = [ops.any(*(value.members[code].true for code in f.supported)) for f in outcome.pooled]
    elif attribute.strategy.weighs:
        concerned = [ops.apply("equal", value.held, firing.supported) for firing in outcome.pooled]
    else:
        concerned = [True] * len(outcome.pooled)
    return lead, [ops.all(counted, f.true, about) for f, about in zip(outcome.pooled, concerned, strict=True)]


def voted(ops: Primitives, attribute: Attribute, outcome: Outcome) -> Term:
    """Whether the value comes from a vote, and not from an override or the default."""
    return attribute.strategy is Strategy.VOTE and ops.all(outcome.supported, credit(ops, attribute, outcome)[0] < 0)


def credited(attribute: Attribute, lead: int, counts: tuple[bool, ...]) -> list[Clause]:
    """The clauses that `credit` points to, in one case."""
    if lead >= 0:
        overrides = attribute.overrides
        return [overrides[lead] if lead < len(overrides) else attribute.clauses[lead - len(overrides)]]
    return [clause for clause, counted in zip(attribute.clauses, counts, strict=False) if counted]


def fire(lowering: Lowering, attribute: Attribute, clause: Clause, override: bool) -> Firing:
    ops = lowering.ops
    lowering.source = clause.rule.source
    truth = lowering.truth(clause.rule.condition)
    true, possible = truth.true, truth.possible
    if attribute.strategy is Strategy.MYCIN and not override:
        strong = truth.degree > MYCIN_CUTOFF
        true = ops.all(truth.true, strong)
        possible = true if truth.decided else ops.pick(truth.true, strong, possible)
    value = lowering.value_where(possible, clause.value)
    weight = lowering.value_where(possible, clause.weight) if clause.weight else None
    true = ops.all(true, value.known, weight is None or weight.known)
    skipped = attribute.skip and not override and (true is possible or not lowering.awaited(clause))
    strength = clause.cf
    if not is_one(truth.degree):
        strength = truth.degree if clause.cf == 1 else numbers.snapped(ops, clause.cf * truth.degree)
    return Firing(clause, true, possible, true if skipped else possible, value, strength, weight)


def _default(ops: Primitives, attribute: Attribute) -> Value:
    if attribute.default is None:
        return given(ops, attribute.type, attribute.type.placeholder, False)
    return given(ops, attribute.type, attribute.default, True, attribute.default_cf)


def _undecided(ops: Primitives, firing: Firing) -> Term:
    return firing.true is not firing.contends and ops.all(firing.contends, ops.negate(firing.true))


def _first(lowering: Lowering, attribute: Attribute, firings: list[Firing], otherwise: Value) -> Value:
    ops = lowering.ops
    firings = [firing for firing in firings if firing.contends is not False]
    options = [*map(_offered, firings), otherwise]
    value = lowering.choose(ops.chooser([firing.contends for firing in firings]), options)
    if all(firing.true is firing.contends for firing in firings):
        return value
    # The value stands only if all that could win agree: the undecided rules, down to the first true one.
    agreed: list[Term] = []
    certainties, reached = [], True
    for firing, option in zip([*firings, None], options, strict=True):
        could_win = ops.all(reached, firing is None or firing.contends)
        if not agreed or agreed[-1] is not False:
            agrees = ops.all(option.known, lowering.compare(attribute.type, option, "=", value))
            agreed.append(ops.any(ops.negate(could_win), agrees))
        certainties.append(ops.pick(could_win, option.certainty, 1.0))
        reached = ops.all(reached, firing is not None and ops.negate(firing.true))
        if reached is False:
            break
    value.known, value.certainty = ops.all(*agreed), weakest(ops, certainties)
    return value


def _offered(firing: Firing) -> Value:
    value = firing.value
    members = tuple(Truth(member.true, member.true, firing.strength) for member in value.members)
    return Value(value.held, value.known, firing.strength, value.noise, members)


def _accumulate(lowering: Lowering, attribute: Attribute, firings: list[Firing]) -> Outcome:
    ops, is_sum = lowering.ops, attribute.strategy is Strategy.SUM
    neutral = total = Value(type(attribute.type.placeholder)(not is_sum))
    for firing in firings:
        if firing.true is not False:
            lowering.source = firing.clause.rule.source
            part = lowering.choose(ops.chooser([firing.true]), [firing.value, neutral])
            part.known = True
            place = e.Expression(attribute.type, firing.clause.syntax)
            total = lowering.operate(place, total, "+" if is_sum else "*", part)
    certainty = weakest(ops, [ops.pick(firing.contends, firing.strength, 1.0) for firing in firings])
    fired = ops.any(*(firing.contends for firing in firings))
    value = lowering.choose(
        ops.chooser([fired]), [Value(total.held, True, certainty, total.noise), _default(ops, attribute)]
    )
    value.known = ops.all(value.known, ops.negate(ops.any(*(_undecided(ops, firing) for firing in firings))))
    return Outcome(value, firings, supported=True)


# ---- Weighing evidence


def by_candidate(attribute: Attribute, firings: list[Firing]) -> dict[Any, list[Firing]]:
    """The rules for each value, in the order that settles ties."""
    rules: defaultdict[Any, list[Firing]] = defaultdict(list)
    for firing in firings:
        for candidate in firing.supported if attribute.is_many else [firing.supported]:
            rules[candidate].append(firing)
    choice = t.choice_of(attribute.type)
    if choice is None and not isinstance(attribute.type, t.Boolean):
        return dict(rules)
    declared = range(len(choice.values)) if choice else (True, False)
    # A vote against one value lets any other overtake it, even one that no rule names.
    open_to_all = attribute.strategy is Strategy.VOTE and not attribute.is_many
    groups = choice.groups if choice else ()
    return {value: rules[value] for value in declared if value in rules or (open_to_all and value not in groups)}


def _support(lowering: Lowering, strategy: Strategy, firings: list[Firing], hopeful: bool = False) -> Term:
    """The evidence for one value. If `hopeful`, the most that its undecided rules could make of it."""
    ops = lowering.ops
    if strategy is Strategy.FIRST:
        return ops.choose([firing.true for firing in firings], [*(firing.strength for firing in firings), 0.0])
    if strategy is Strategy.VOTE:
        return _votes(lowering, firings)
    sides: tuple[list[Term], list[Term]] = ([], [])
    for firing in firings:
        cf = firing.clause.cf
        otherwise = ops.pick(firing.contends, cf, 0.0) if hopeful and cf > 0 else 0.0
        sides[cf < 0].append(ops.pick(firing.true, ops.apply("abs", firing.strength), otherwise))
    if strategy is Strategy.MAX:
        return ops.greatest(sides[0] or [0.0])
    belief, disbelief = (_noisy_or(ops, side) for side in sides)
    if not sides[1]:
        return belief
    room = 1.0 - ops.least([belief, disbelief])
    return numbers.snapped(ops, (belief - disbelief) / ops.pick(room > 0.0, room, 1.0))


def _noisy_or(ops: Primitives, strengths: list[Term]) -> Term:
    total = strengths[0] if strengths else 0.0
    for strength in strengths[1:]:
        total = total + strength * (1.0 - total)
    return numbers.snapped(ops, total) if len(strengths) > 1 else total


def _votes(lowering: Lowering, firings: list[Firing]) -> Term:
    ops, total = lowering.ops, Value(0.0)
    for firing in firings:
        if firing.true is not False:
            lowering.source = firing.clause.rule.source
            vote, place = firing.weight or Value(1.0), e.Expression(t.NUMBER, firing.clause.syntax)
            # Weight and strength are mostly constants, whose product is then worked out only once.
            if not is_one(firing.strength):
                vote = lowering.operate(place, vote, "*", Value(firing.strength))
            vote = lowering.choose(ops.chooser([firing.true]), [vote, Value(0.0)])
            vote.known = True
            total = lowering.operate(place, total, "+", vote)
    return numbers.tidied(ops, total)


def _shares(ops: Primitives, totals: dict[Any, Term]) -> dict[Any, Term]:
    """Each total's share of them all, measured from the lowest total if that is below zero."""
    floor = ops.least([0.0, *totals.values()])
    heights = {value: total - floor for value, total in totals.items()}
    whole = sum(heights.values(), 0.0)
    divisor = ops.pick(whole > 0.0, whole, 1.0)
    return {
        value: numbers.snapped(ops, ops.pick(whole > 0.0, height / divisor, 1 / len(totals)))
        for value, height in heights.items()
    }


def _could_gain(lowering: Lowering, attribute: Attribute, firings: list[Firing]) -> Term:
    """Whether undecided rules could lift this value over the threshold."""
    undecided = lowering.ops.any(*(_undecided(lowering.ops, firing) for firing in firings))
    if undecided is False or attribute.strategy in (Strategy.VOTE, Strategy.FIRST):
        return undecided
    return _support(lowering, attribute.strategy, firings, hopeful=True) > (attribute.threshold or 0.0)


def _weigh(lowering: Lowering, attribute: Attribute, firings: list[Firing]) -> Outcome:
    ops, is_vote = lowering.ops, attribute.strategy is Strategy.VOTE
    rules = by_candidate(attribute, firings)
    totals = {value: _support(lowering, attribute.strategy, own) for value, own in rules.items()}
    supports = _shares(ops, totals) if is_vote else totals
    best = ops.greatest(totals.values() or [0.0])
    supported = best > (attribute.threshold or 0.0)
    if is_vote:
        supported = ops.all(ops.any(*(firing.true for firing in firings)), attribute.threshold is None or supported)

    fallback = _default(ops, attribute)
    if supported is not True:
        rivals = [own for value, own in rules.items() if is_vote or value != attribute.default]
        fallback.known = ops.all(
            fallback.known, ops.negate(ops.any(*(_could_gain(lowering, attribute, own) for own in rivals)))
        )
        hopes = [ops.pick(_undecided(ops, f), f.strength, 1.0) for f in firings if f.clause.cf > 0]
        fallback.certainty = ops.pick(fallback.known, fallback.certainty, weakest(ops, hopes))
    leads = [supported if len(totals) == 1 else ops.all(supported, total >= best) for total in totals.values()]
    options = [Value(value, True, support) for value, support in supports.items()]
    value = lowering.choose(ops.chooser(leads), [*options, fallback])
    return Outcome(value, firings, supports, totals, supported)


def _collect(lowering: Lowering, attribute: Attribute, firings: list[Firing]) -> Outcome:
    """A `many` attribute: each value stands or falls on its own rules."""
    ops, strategy = lowering.ops, attribute.strategy
    assert isinstance(attribute.type, t.Many)
    rules = by_candidate(attribute, firings)
    totals = {value: _support(lowering, strategy, own) for value, own in rules.items()}
    supports = _shares(ops, totals) if strategy is Strategy.VOTE else totals
    members = [Truth(False, False)] * len(attribute.type.choice.values)
    gains = []
    for code, own in rules.items():
        true = totals[code] > (attribute.threshold or 0.0)
        gains.append(_could_gain(lowering, attribute, own))
        possible = true if strategy.weighs else ops.any(true, gains[-1])
        lowest = weakest(ops, [ops.pick(firing.contends, ops.apply("abs", firing.strength), 1.0) for firing in own])
        members[code] = Truth(true, possible, ops.pick(true, supports[code], lowest))
    supported = ops.any(*(member.true for member in members))
    certainty = weakest(ops, [ops.pick(member.true, member.degree, 1.0) for member in members])
    fallback = _default(ops, attribute)
    fallback.known = ops.all(fallback.known, ops.negate(ops.any(*gains)))
    value = lowering.choose(ops.chooser([supported]), [Value(None, True, certainty, members=tuple(members)), fallback])
    return Outcome(value, firings, supports if strategy.weighs else {}, totals, supported)
