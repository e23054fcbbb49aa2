"""The changes to a suspect that would put one case right, from the operators that `refine` uses."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from typing import Any

from rulewright.authoring.correcting.suspects import Complaint, Fault, Suspect
from rulewright.errors import CaseError, SlipError
from rulewright.explain.phrases import OPPOSITE
from rulewright.knowledge import expressions as e
from rulewright.knowledge import types as t
from rulewright.knowledge.program import Attribute, Clause, Rule, Strategy
from rulewright.language import syntax as s
from rulewright.learners import operators as o
from rulewright.learners.operators import Operator, Variant
from rulewright.learners.refine import changes as c
from rulewright.learners.refine.changes import Change, Owner, Reviser
from rulewright.learners.refine.conditions import between, beyond
from rulewright.learners.refine.dials import Dial, dials_of, numbers_in
from rulewright.learners.writing import number
from rulewright.performer import numbers
from rulewright.performer.strategies import conclude
from rulewright.performer.tally import Tally, tally
from rulewright.performer.terms import Value
from rulewright.performer.trace import Trace

_MOST_ADDED = 4
# These turn a rule round for every case, so one case is no ground for them unless nothing milder will do.
_SWEEPING = (Operator.REVERSE, Operator.AND_TO_OR, Operator.OR_TO_AND, Operator.REPLACE_VALUE)


class Remedies:
    def __init__(self, trace: Trace, complaint: Complaint) -> None:
        self._trace, self._program, self._complaint = trace, trace.program, complaint
        self._attribute, self._wanted, self._reviser = complaint.attribute, complaint.held, Reviser(trace.program)

    def of(self, suspect: Suspect) -> Iterator[Change]:
        """The mildest first. A change may do its part, and yet leave another fault."""
        attribute, rule, clause = self._attribute, suspect.rule, suspect.clause
        if suspect.fault is Fault.MISSING:
            yield from self._new_rules()
        elif suspect.fault is Fault.DEFINITION:
            assert attribute.definition is not None
            root = attribute.definition
            if root.type == t.BOOLEAN and self._wanted is not None:
                yield from (self._holding if self._wanted else self._failing)(attribute, root)
            else:
                yield from self._turned(attribute, numbers_in(root.syntax))
        elif rule is not None and clause is None:
            yield from (c.varied(rule, each) for each in o.logical_variants(rule.syntax.condition) if each.new is None)
        elif rule is not None and clause is not None:
            if suspect.fault is Fault.FAILED:
                yield from self._holding(rule, rule.condition)
                return
            yield from self._turned(rule, dials_of(attribute, clause))
            yield from self._reordered(rule, suspect.fault is Fault.OUTDONE)
            if suspect.fault is Fault.FIRED:
                yield from self._failing(rule, rule.condition)
                yield from self._reconcluded(clause)
                yield c.removed(rule)

    def _value(self, change: Change) -> Value | None:
        with suppress(SlipError, CaseError):
            for revised in self._reviser.revised(change):
                if revised.index != self._attribute.index:
                    continue
                if revised.definition:
                    return self._trace.value(revised.definition)
                outcome = conclude(self._trace, revised)
                # To win only by being declared first is no remedy.
                return None if Tally(revised, *tally(self._trace.ops, revised, outcome)).is_tied else outcome.value
        return None

    def _suffices(self, change: Change) -> bool:
        value = self._value(change)
        return value is not None and self._complaint.is_met(self._trace, value)

    def _known(self, attribute: Attribute) -> Any:
        return self._held(self._trace.values[attribute.index])

    def _held(self, value: Value) -> Any:
        if value.members:
            return [code for code, member in enumerate(value.members) if member.true] if value.known else None
        return numbers.tidied(self._trace.ops, value) if value.known else None

    # ---- Conditions

    def _turning(self, part: e.Expression, root: s.Node, holds: bool) -> list[Variant]:
        """The variants within `part` after which `root` holds, or fails, in this case."""
        variants = list(o.comparison_variants(part))
        for test in o.tests_in(self._program, part):
            if (held := self._held(self._trace.value(test.operand))) is not None:
                variants += test.variants(held if isinstance(held, list) else [held])
                variants += (
                    test.moved(bound, cut) for bound in test.bounds() for cut in _cuts_beside(test, bound, held)
                )
        found = []
        for variant in (*variants, *o.logical_variants(part.syntax)):
            with suppress(SlipError, CaseError):
                truth = self._trace.truth(self._reviser.condition(variant.of(root)))
                found += [variant] * bool(truth.true if holds else not truth.possible)
        mild = [each for each in found if each.operator not in _SWEEPING]
        return mild or found[: holds or len(e.conjuncts(part)) == 1]

    def _holding(self, owner: Owner, condition: e.Expression) -> Iterator[Change]:
        """Every condition that failed is loosened or dropped."""
        parts = e.conjuncts(condition)
        failed = [part for part in parts if not self._trace.truth(part).true]
        drops = [[Variant(Operator.DROP_CONDITION, part.syntax, None)] * (len(failed) < len(parts)) for part in failed]
        ways = [self._turning(part, part.syntax, True) + drop for part, drop in zip(failed, drops, strict=True)]
        if ways and all(ways):
            for rank in range(max(map(len, ways))):
                yield c.varied(owner, *(own[min(rank, len(own) - 1)] for own in ways))
        elif description := self._description(2):
            yield c.varied(owner, o.with_alternative(condition.syntax, *description))

    def _failing(self, owner: Owner, condition: e.Expression) -> Iterator[Change]:
        root, program, tested = condition.syntax, self._program, e.references(condition)
        yield from (c.varied(owner, variant) for variant in self._turning(condition, root, False))
        # An exception that rests on what the rule tests already would most likely never let it hold.
        entangled = program.downstream(program.upstream(tested))
        apart = (each for each in self._features() if each.index not in entangled)
        traits = [trait for attribute in apart for trait in self._traits(attribute)]
        yield from (c.varied(owner, o.with_condition(root, _opposite(trait))) for trait in traits[:_MOST_ADDED])
        if traits[1:]:
            yield c.varied(owner, o.with_exception(root, *traits[:2]))

    # ---- What sets this case apart

    def _features(self) -> list[Attribute]:
        """Davis's rule model: what rules for the right value test, then what the other rules do, then any answer."""
        program, attribute, tally = self._program, self._attribute, Counter[int]()
        for clause in attribute.overrides + attribute.clauses:
            agrees = isinstance(clause.value, e.Constant) and clause.value.value == self._wanted
            tally.update(dict.fromkeys(e.references(clause.rule.condition), 3 if agrees else 1))
        indexes = dict.fromkeys([*(index for index, _ in tally.most_common()), *self._trace.case])
        circular = program.downstream([attribute.index])
        usable = (program.attributes[at] for at in indexes if at not in circular)
        known = [each for each in usable if self._known(each) not in (None, []) and each.type != t.TEXT]

        def is_dull(each: Attribute) -> bool:
            is_number = isinstance(each.type, t.Numeric | t.Date)
            return self._known(each) is False or (is_number and self._borrowed(each) is None)

        return sorted(known, key=is_dull)

    def _borrowed(self, attribute: Attribute) -> s.Node | None:
        """A test of it that this case passes, from a rule for the right value."""
        for clause in self._attribute.clauses:
            is_rival = isinstance(clause.value, e.Constant) and clause.value.value != self._wanted
            for part in () if is_rival else e.conjuncts(clause.rule.condition):
                is_about_it = isinstance(part, e.Test) and getattr(part.operand, "attribute", None) == attribute.index
                if is_about_it and self._trace.truth(part).true:
                    return part.syntax
        return None

    def _traits(self, attribute: Attribute) -> list[s.Node]:
        """A condition on it that this case meets."""
        held, type_ = self._known(attribute), attribute.type
        if not isinstance(type_, t.Numeric | t.Date):
            return [o.selector(self._program, attribute, "=", held[0] if isinstance(held, list) else held)]
        if borrowed := self._borrowed(attribute):
            return [borrowed]
        ends = [held, held]
        if isinstance(type_, t.Numeric) and abs(held) > 10 * isinstance(type_, t.Integer):
            below, above = (beyond(type_, beyond(type_, held, side), side) for side in (-1, 1))
            ends = [between(type_, below, held, False), between(type_, held, above, True)]
        low, high = (o.written(self._program, type_, end) for end in ends)
        return [s.Selector(s.Name(attribute.name), "=", (low if low == high else s.Range(low, high),))]

    def _description(self, size: int) -> list[s.Node]:
        return [trait for attribute in islice(self._features(), size) for trait in self._traits(attribute)]

    # ---- Conclusions

    def _turned(self, owner: Owner, dials: Iterable[Dial]) -> Iterator[Change]:
        for dial in dials:
            changes = (c.varied(owner, dial.turned(value)) for value in (*self._solved(owner, dial), *dial.settings))
            yield from islice(filter(self._suffices, changes), 1)

    def _solved(self, owner: Owner, dial: Dial) -> Iterator[float]:
        """The setting that gives the right amount, if the amount varies in proportion to it."""
        if (
            isinstance(self._attribute.type, t.Numeric)
            and not self._attribute.strategy.weighs
            and self._wanted is not None
        ):
            after = self._value(c.varied(owner, dial.turned(dial.value + 1)))
            now, then = self._known(self._attribute), after and self._held(after)
            if now is not None and then not in (None, now):
                yield float(f"{dial.value + (self._wanted - now) / (then - now):.12g}")

    def _reordered(self, rule: Rule, is_raised: bool) -> Iterator[Change]:
        holding = [firing.clause.rule for firing in self._trace.firings(self._attribute) if firing.possible]
        rivals = [
            each for each in holding if each.syntax is not rule.syntax and each.syntax.override == rule.syntax.override
        ]
        yield from islice(filter(self._suffices, (c.moved(rule, each, not is_raised) for each in rivals)), 1)
        if is_raised and not rule.syntax.override:
            bare = tuple(replace(each, weight=None) for each in rule.syntax.conclusions)
            change = Change(
                Operator.MOVE_RULE,
                f"Make {c.title(rule)} an override",
                rule,
                replace(rule.syntax, conclusions=bare, override=True),
            )
            yield from filter(self._suffices, [change])

    def _reconcluded(self, clause: Clause) -> Iterator[Change]:
        attribute, is_total = self._attribute, self._attribute.strategy in (Strategy.SUM, Strategy.PRODUCT)
        if self._wanted is not None and clause.cf > 0 and (not is_total or clause.rule.syntax.override):
            held = self._lacking() if attribute.is_many else self._wanted
            yield c.reconcluded(self._program, attribute, clause, held)

    def _lacking(self) -> Any:
        """What one more rule would have to conclude."""
        attribute, wanted, now = self._attribute, self._wanted, self._known(self._attribute)
        if attribute.is_many:
            lacking = wanted - set(now or ())
            return next(iter(lacking)) if len(lacking) == 1 else lacking or wanted
        if now is not None and self._trace.credited(attribute):
            if attribute.strategy is Strategy.SUM:
                return type(wanted)(f"{wanted - now:.12g}") if isinstance(wanted, float) else wanted - now
            if attribute.strategy is Strategy.PRODUCT and now:
                return float(f"{wanted / now:.15g}")
        return wanted

    def _new_rules(self) -> Iterator[Change]:
        program, attribute = self._program, self._attribute
        own = [rule for rule in c.rules_of(attribute) if rule.source is program.source]
        outcome = self._trace.outcomes[attribute.index]
        ahead = [firing.clause.rule for firing in outcome.ranked if firing.possible and firing.clause.rule in own]
        place = (ahead[0], False) if ahead else (own[-1] if own else None, True)
        plain, forced = (
            c.concluding(program, attribute, self._lacking()),
            c.concluding(program, attribute, self._wanted),
        )
        conclusions = [plain]
        if attribute.strategy is Strategy.VOTE:
            gap = max(outcome.totals.values(), default=0.0) - outcome.totals.get(self._wanted, 0.0)
            conclusions.append(replace(plain, weight=number(float(int(max(gap, attribute.threshold or 0)) + 1))))
        elif attribute.strategy.weighs:
            conclusions[:0] = (replace(plain, cf=number(cf)) for cf in (0.7, 0.9))
        for size in (2, 3, 1, 5):
            condition = o.both(*self._description(size))
            changes = [c.added(program, condition, each, *place) for each in conclusions]
            changes.append(c.added(program, condition, forced, *place, override=True))
            yield from islice(filter(self._suffices, changes), 1)
        if (
            not attribute.is_many
            and isinstance(attribute.syntax, s.Concluded)
            and attribute.syntax.span != attribute.name_span
        ):
            yield from filter(self._suffices, [c.defaulted(program, attribute, self._wanted)])


def _cuts_beside(test: o.Test, bound: o.Bound, held: Any) -> Iterator[Any]:
    """Round places for the bound, just below the case's value and just above it."""
    type_, keeps_high = test.type, bound.is_lower == bound.is_included
    if isinstance(held, list):
        return
    for side in (-1, 1):
        is_small = not isinstance(type_, t.Numeric) or (isinstance(type_, t.Integer) and abs(held) < 100)
        low, high = sorted((held, held + side if is_small else beyond(type_, held, side)))
        cut = between(type_, low, high, keeps_high)
        if not isinstance(type_, t.Choice) or 0 <= cut < len(type_.values):
            yield cut


def _opposite(trait: s.Node) -> s.Node:
    return (
        replace(trait, operator=OPPOSITE[trait.operator])
        if isinstance(trait, s.Selector | s.Comparison)
        else o.negated(trait)
    )
