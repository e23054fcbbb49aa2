"""Rules that another one covers, and so hides or makes needless."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from itertools import groupby, islice

import numpy as np

from rulewright.analysis.checking.boxes import Boxes
from rulewright.analysis.checking.findings import Fault, Finding, Inquiry, Seat
from rulewright.analysis.checking.winners import is_true
from rulewright.analysis.solver import World
from rulewright.errors import Problem, listing
from rulewright.knowledge.program import Strategy
from rulewright.performer.primitives import Term

_MOST_NAMED = 4
_PROBES = 8


def check_subsumption(
    inquiry: Inquiry, winners: Sequence[Seat], shadowed: Sequence[Seat], hidden: Mapping[Seat, Seat]
) -> None:
    """`shadowed` can hold but never win, and `hidden` has a cover for some of them already."""
    hidden_by = {seat: hidden[seat] for seat in shadowed if seat in hidden}
    hidden_by |= _covers(inquiry, _hiders(inquiry, [seat for seat in shadowed if seat not in hidden]), _escapes)
    echoes = {seat: cover for seat, cover in hidden_by.items() if cover.says == seat.says}
    beaten = [seat for seat in shadowed if seat not in echoes]
    rivals = _rivals(inquiry, [seat for seat in beaten if seat not in hidden_by])
    inquiry.findings += (_never_wins(seat, hidden_by.get(seat), rivals.get(seat, [])) for seat in beaten)
    echoes |= _replacements(inquiry, winners)
    # A rule with several conclusions, as a table's row often is, is needed if any one of them is.
    idle = Counter(id(seat.clause.rule.syntax) for seat in {*shadowed, *(own for own in echoes if not own.adds_up)})
    for seat, cover in echoes.items():
        rule = seat.clause.rule.syntax
        if seat.adds_up or idle[id(rule)] == len(rule.conclusions):
            inquiry.findings.append(_subsumed(seat, cover))


_Suspects = Iterable[tuple[Sequence[Seat], Sequence[Seat], Callable[[Seat, Seat], bool]]]
"""Some rules, the others among which a cover for each is sought, and whether such another one would count for it."""


def _hiders(inquiry: Inquiry, shadowed: Sequence[Seat]) -> _Suspects:
    for attribute, own in groupby(shadowed, lambda seat: seat.attribute):
        ranked = [seat for seat in inquiry.seats(attribute) if seat.is_ranked]
        yield list(own), ranked, lambda other, seat: other.place < seat.place


def _replacements(inquiry: Inquiry, winners: Sequence[Seat]) -> dict[Seat, Seat]:
    """For each winner that could go, a rule with the same value that would take over."""
    alike: dict[Hashable, list[Seat]] = {}
    for seat in winners:
        alike.setdefault((seat.attribute, seat.is_ranked, seat.says), []).append(seat)
    groups = [group for group in alike.values() if len(group) > 1]
    covers = _covers(inquiry, ((group, group, _could_replace) for group in groups), _is_needed)
    # Of rules that cover each other the earliest is kept, unless a wider one covers them all.
    kept = {seat for seat, cover in covers.items() if covers.get(cover) == seat and seat.place < cover.place}

    def is_wider(other: Seat, seat: Seat) -> bool:
        return covers.get(other) != seat and _could_replace(other, seat)

    again = (([seat for seat in group if seat in kept], group, is_wider) for group in groups)
    return {seat: cover for seat, cover in covers.items() if seat not in kept} | _covers(inquiry, again, _is_needed)


def _covers(inquiry: Inquiry, suspects: _Suspects, differs: Callable[[Seat, Seat, World], Term]) -> dict[Seat, Seat]:
    """For each rule, the first suspect from which it is proved never to differ."""
    waiting: dict[Seat, Iterator[Seat]] = {}
    for own, others, counts in suspects:
        if own and others:
            at_hand = _AtHand(inquiry, own, others)
            waiting |= {seat: at_hand.covering(seat, counts) for seat in own}
    covers: dict[Seat, Seat] = {}
    at_once = 1
    while pairs := [(seat, other) for seat, rest in waiting.items() for other in islice(rest, at_once)]:
        answers = inquiry.ask({pair: partial(differs, *pair) for pair in pairs}, lambda pair: pair[0])
        for (seat, other), answer in answers.items():
            if answer.is_impossible:
                covers.setdefault(seat, other)
        waiting, at_once = {seat: waiting[seat] for seat, _ in pairs if seat not in covers}, at_once * 4
    return covers


class _AtHand:
    """Clears most suspects without a proof: a cover meets the rule's box, and holds in every sample where it does."""

    def __init__(self, inquiry: Inquiry, own: Sequence[Seat], others: Sequence[Seat]) -> None:
        self._others = others
        self._places = {seat: at for at, seat in enumerate(dict.fromkeys([*others, *own]))}
        self._boxes = Boxes([seat.clause.rule.condition for seat in self._places])
        self._seen = np.stack([inquiry.solver.seen(partial(_applies, seat)) for seat in self._places])

    def covering(self, seat: Seat, counts: Callable[[Seat, Seat], bool]) -> Iterator[Seat]:
        place = self._places[seat]
        own, left = self._seen[place], np.flatnonzero(self._boxes.meeting(place)[: len(self._others)])
        for byte in np.flatnonzero(own)[:_PROBES]:
            left = left[self._seen[left, byte] & own[byte] == own[byte]]
        for at in map(int, left):
            if not (own & ~self._seen[at]).any() and counts(self._others[at], seat):
                yield self._others[at]


def _could_replace(other: Seat, seat: Seat) -> bool:
    """Whether the other rule would say all that this one does. A reason of its own makes a rule worth having."""
    own, theirs = seat.clause, other.clause
    if other is seat or own.rule is theirs.rule or own.rule.syntax.because not in (None, theirs.rule.syntax.because):
        return False
    if seat.adds_up:
        return other.place < seat.place and own.cf == theirs.cf and own.syntax.weight == theirs.syntax.weight
    if seat.is_ranked:
        is_same_rank = own.rule.syntax.override == theirs.rule.syntax.override
        return other.place > seat.place and own.cf == theirs.cf and is_same_rank
    return own.cf <= theirs.cf if seat.attribute.strategy is Strategy.MAX else own.cf == theirs.cf


def _applies(seat: Seat, world: World) -> Term:
    return world.ops.all(world.admitted, is_true(seat, world))


def _escapes(seat: Seat, other: Seat, world: World) -> Term:
    return world.ops.all(_applies(seat, world), world.ops.negate(is_true(other, world)))


def _is_needed(seat: Seat, other: Seat, world: World) -> Term:
    ops, attribute, escapes = world.ops, seat.attribute, _escapes(seat, other, world)
    if seat.adds_up:
        return ops.any(escapes, _escapes(other, seat, world))
    firings = world.firings(attribute)
    if not seat.is_ranked:
        is_stronger = firings[seat.place].strength > firings[other.place].strength
        return ops.any(escapes, ops.all(_applies(seat, world), is_stronger))
    between = (Seat(attribute, at, firings[at].clause) for at in range(seat.place + 1, other.place))
    rivals = (firings[r.place].contends for r in between if (r.says, r.clause.cf) != (seat.says, seat.clause.cf))
    leads = ops.all(_applies(seat, world), ops.negate(world.preceded(attribute, seat.place)))
    return ops.any(escapes, ops.all(leads, ops.any(*rivals)))


def _subsumed(seat: Seat, cover: Seat) -> Finding:
    if seat.adds_up:
        message = f"rule {seat.name} repeats rule {cover.name}, so the same evidence counts twice"
    else:
        about = f" for {seat.attribute.name}" * (len(seat.clause.rule.syntax.conclusions) > 1)
        message = f"rule {seat.name} is not needed{about}: rule {cover.name} says the same wherever it holds"
    problem = Problem(message, seat.where, f"see line {cover.where.line}")
    return Finding(Fault.SUBSUMED, problem, seat.name, seat.attribute.name, cover.name)


def _never_wins(seat: Seat, cover: Seat | None, rivals: list[str]) -> Finding:
    attribute = seat.attribute
    if cover:
        cause, hint = f"rule {cover.name} holds wherever it does, and comes first", "put the special case first"
    elif rivals:
        # The samples show some of those that beat it, and there may be others.
        verb = "comes first" if seat.is_ranked else "prevails"
        cause, hint = f"wherever it holds another rule {verb}, such as {listing(rivals)}", ""
    else:
        cause, hint = "it is always beaten, too weak, or without a value", ""
    problem = Problem(f"rule {seat.name} can never decide {attribute.name}: {cause}", seat.where, hint)
    return Finding(Fault.NEVER_WINS, problem, seat.name, attribute.name, cover.name if cover else None)


def _rivals(inquiry: Inquiry, beaten: Sequence[Seat]) -> dict[Seat, list[str]]:
    """For each rule, those that are seen to count where it holds."""
    found = {}
    for attribute, own in groupby(beaten, lambda seat: seat.attribute):
        fired = ((each.name, inquiry.solver.seen(partial(_fires, each))) for each in inquiry.seats(attribute))
        winners = [(name, int.from_bytes(bits)) for name, bits in fired if bits.any()]
        for seat in own:
            holds = int.from_bytes(inquiry.solver.seen(partial(_applies, seat)))
            found[seat] = list(islice((name for name, bits in winners if bits & holds), _MOST_NAMED))
    return found


def _fires(seat: Seat, world: World) -> Term:
    return world.fired(seat.attribute, seat.place)
