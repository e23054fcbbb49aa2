"""Rules that hold together: one hides another, makes it needless, or disagrees with it."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from functools import partial
from itertools import islice

from rulewright.analysis.checking.findings import Fault, Finding, Inquiry, Seat, seats
from rulewright.analysis.checking.winners import is_true
from rulewright.analysis.solver import Witness, World
from rulewright.errors import Problem, listing
from rulewright.knowledge import expressions as e
from rulewright.knowledge import types as t
from rulewright.knowledge.program import Attribute, Strategy
from rulewright.language import syntax as s
from rulewright.performer.primitives import Term


def _is_ranked(seat: Seat) -> bool:
    attribute = seat.attribute
    return seat.place < len(attribute.overrides) or (attribute.strategy is Strategy.FIRST and not attribute.is_many)


def _says(seat: Seat) -> Hashable:
    value = seat.clause.value
    return value.value if isinstance(value, e.Constant) else value.syntax


def _adds_up(seat: Seat) -> bool:
    return not _is_ranked(seat) and seat.attribute.strategy not in (Strategy.FIRST, Strategy.MAX)


# ---- Subsumption


def check_subsumption(inquiry: Inquiry, winners: Sequence[Seat], shadowed: Sequence[Seat]) -> None:
    alike: dict[Hashable, list[Seat]] = {}
    for seat in winners:
        alike.setdefault((seat.attribute, _is_ranked(seat), _says(seat)), []).append(seat)
    suspects = {seat: group for group in alike.values() if len(group) > 1 for seat in group}
    suspects |= {seat: [o for o in seats(seat.attribute)[: seat.place] if _is_ranked(o)] for seat in shadowed}
    covers = _covers(inquiry, suspects, set(shadowed))
    echoes = {seat: covers[seat] for seat in shadowed if seat in covers and _says(covers[seat]) == _says(seat)}
    inquiry.findings += (_never_wins(inquiry, seat, covers.get(seat)) for seat in shadowed if seat not in echoes)
    # Of rules that cover each other the earliest is kept, unless a wider one covers them all.
    kept = {seat for seat, cover in covers.items() if covers.get(cover) == seat and seat.place < cover.place}
    wider = {seat: [other for other in suspects[seat] if covers.get(other) != seat] for seat in covers if seat in kept}
    covers = {seat: cover for seat, cover in covers.items() if seat not in kept} | _covers(inquiry, wider, set())
    echoes |= {seat: covers[seat] for seat in winners if seat in covers}
    # A rule with several conclusions, as a table's row often is, is needed if any one of them is.
    idle = Counter(id(seat.clause.rule.syntax) for seat in {*shadowed, *(own for own in echoes if not _adds_up(own))})
    for seat, cover in echoes.items():
        rule = seat.clause.rule.syntax
        if _adds_up(seat) or idle[id(rule)] == len(rule.conclusions):
            inquiry.findings.append(_subsumed(seat, cover))


def _covers(inquiry: Inquiry, suspects: dict[Seat, list[Seat]], shadowed: set[Seat]) -> dict[Seat, Seat]:
    """For each rule, the first suspect that does its work wherever it holds. The cases at hand clear most of them."""
    covers: dict[Seat, Seat] = {}
    at_once = 2
    while suspects:
        involved = {*suspects, *(other for group in {id(g): g for g in suspects.values()}.values() for other in group)}
        seen = {seat: inquiry.solver.seen(partial(_applies, seat)) for seat in involved}
        left, at_once = {}, at_once * 4
        for seat, group in suspects.items():
            own = seen[seat]
            wider = [other for other in group if own & seen[other] == own]
            left[seat] = wider if seat in shadowed else [other for other in wider if _could_replace(other, seat)]
        pairs = [(seat, other) for seat, group in left.items() for other in group[:at_once]]
        questions = {pair: partial(_escapes if pair[0] in shadowed else _is_needed, *pair) for pair in pairs}
        for (seat, other), answer in inquiry.ask(questions, lambda pair: pair[0]).items():
            if answer.is_impossible:
                covers.setdefault(seat, other)
        rest = ((seat, group[at_once:]) for seat, group in left.items() if seat not in covers)
        suspects = {seat: group for seat, group in rest if group}
    return covers


def _could_replace(other: Seat, seat: Seat) -> bool:
    """Whether the other rule would say all that this one does. A reason of its own makes a rule worth having."""
    own, theirs = seat.clause, other.clause
    if other is seat or own.rule is theirs.rule or own.rule.syntax.because not in (None, theirs.rule.syntax.because):
        return False
    if _adds_up(seat):
        return other.place < seat.place and own.cf == theirs.cf and own.syntax.weight == theirs.syntax.weight
    if _is_ranked(seat):
        is_same_rank = own.rule.syntax.override == theirs.rule.syntax.override
        return other.place > seat.place and own.cf == theirs.cf and is_same_rank
    return own.cf <= theirs.cf if seat.attribute.strategy is Strategy.MAX else own.cf == theirs.cf


def _applies(seat: Seat, world: World) -> Term:
    return world.ops.all(world.admitted, is_true(seat, world))


def _escapes(seat: Seat, other: Seat, world: World) -> Term:
    return world.ops.all(_applies(seat, world), world.ops.negate(is_true(other, world)))


def _is_needed(seat: Seat, other: Seat, world: World) -> Term:
    ops, attribute, escapes = world.ops, seat.attribute, _escapes(seat, other, world)
    if _adds_up(seat):
        return ops.any(escapes, _escapes(other, seat, world))
    firings = world.firings(attribute)
    if not _is_ranked(seat):
        is_stronger = firings[seat.place].strength > firings[other.place].strength
        return ops.any(escapes, ops.all(_applies(seat, world), is_stronger))
    between = seats(attribute)[seat.place + 1 : other.place]
    rivals = (firings[r.place].contends for r in between if (_says(r), r.clause.cf) != (_says(seat), seat.clause.cf))
    leads = ops.all(_applies(seat, world), ops.negate(world.preceded(attribute, seat.place)))
    return ops.any(escapes, ops.all(leads, ops.any(*rivals)))


def _subsumed(seat: Seat, cover: Seat) -> Finding:
    if _adds_up(seat):
        message = f"rule {seat.name} repeats rule {cover.name}, so the same evidence counts twice"
    else:
        about = f" for {seat.attribute.name}" * (len(seat.clause.rule.syntax.conclusions) > 1)
        message = f"rule {seat.name} is not needed{about}: rule {cover.name} says the same wherever it holds"
    problem = Problem(message, seat.where, f"see line {cover.where.line}")
    return Finding(Fault.SUBSUMED, problem, seat.name, seat.attribute.name, cover.name)


def _never_wins(inquiry: Inquiry, seat: Seat, cover: Seat | None) -> Finding:
    attribute = seat.attribute
    if cover:
        cause, hint = f"rule {cover.name} holds wherever it does, and comes first", "put the special case first"
    elif names := list(islice(_rivals(inquiry, seat), 13)):
        verb = "always comes first" if _is_ranked(seat) else "always prevails"
        cause, hint = f"{'one of ' * (len(names) > 1)}{listing(names, 12)} {verb}", ""
    else:
        cause, hint = "it is too weak, or its value cannot be worked out", ""
    problem = Problem(f"rule {seat.name} can never decide {attribute.name}: {cause}", seat.where, hint)
    return Finding(Fault.NEVER_WINS, problem, seat.name, attribute.name, cover.name if cover else None)


def _rivals(inquiry: Inquiry, seat: Seat) -> Iterator[str]:
    own = inquiry.solver.seen(partial(_applies, seat))
    for other in seats(seat.attribute):
        if own & inquiry.solver.seen(lambda world, place=other.place: world.fired(seat.attribute, place)):
            yield other.name


# ---- Conflicts


def check_conflicts(inquiry: Inquiry, winners: Sequence[Seat], order: bool) -> None:
    # A last rule with no condition is a default by another name.
    exposed = [
        seat
        for seat in winners
        if _is_ranked(seat)
        and (order or not _means_order(seat.attribute))
        and not isinstance(seat.clause.rule.condition, e.Constant)
    ]
    shown = inquiry.show({seat: partial(_is_overruled, seat) for seat in exposed}, lambda seat: seat)
    inquiry.findings += (_conflict(seat, witness, order) for seat, witness in shown.items())


def _conflict(seat: Seat, witness: Witness, order: bool) -> Finding:
    attribute = seat.attribute
    winner = (attribute.overrides + attribute.clauses)[witness.read(lambda world: world.credit(attribute)[0])].rule
    message = (
        f"rules {winner.name} and {seat.name} disagree about {attribute.name},"
        f" and only their order makes it {t.spell(witness.value(attribute))}"
    )
    advice = f", or declare {attribute.name} by first" * (attribute.strategy is Strategy.FIRST and not order)
    problem = Problem(message, seat.where, f"keep them apart{advice}")
    return Finding(Fault.CONFLICT, problem, seat.name, attribute.name, winner.name, witness.case([attribute.index]))


def _means_order(attribute: Attribute) -> bool:
    declared = attribute.syntax
    return attribute.strategy is Strategy.FIRST and isinstance(declared, s.Concluded) and declared.by is not None


def _is_overruled(seat: Seat, world: World) -> Term:
    ops, (attribute, place, clause) = world.ops, seat
    overridden = not clause.rule.syntax.override and world.preceded(attribute, len(attribute.overrides))
    value, own = world.values[attribute.index], world.firings(attribute)[place]
    differs = world.compare(attribute.type, own.value, "<>", value)
    beaten = ops.all(world.preceded(attribute, place), ops.negate(overridden))
    return ops.all(world.accepted, own.true, beaten, value.known, differs)
