"""New tests for rules that have none: a case at the edge of each rule, and one just past each of its limits."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator
from functools import partial
from itertools import islice
from typing import Any, NamedTuple, TypeVar

from rulewright.analysis.checking.findings import Seat, seats
from rulewright.analysis.checking.winners import counts
from rulewright.analysis.examples import as_test
from rulewright.analysis.solver import Aim, Solver, Witness, World
from rulewright.analysis.solver.domains import beside
from rulewright.collector import uncollected
from rulewright.knowledge import expressions as e
from rulewright.knowledge import types as t
from rulewright.knowledge.program import Program
from rulewright.language import syntax as s
from rulewright.language.printer import render
from rulewright.performer.primitives import Term
from rulewright.performer.terms import Value

_T = TypeVar("_T")
_AT_ONCE = 5000


class _Limit(NamedTuple):
    """The last value that a test lets in, and the first that it keeps out."""

    test: e.Test
    inside: Any
    outside: Any


def boundary_tests(program: Program, rules: Collection[str]) -> dict[str, list[s.Test]]:
    """They expect what the rules give today. A rule that no case can be found for is left out."""
    chosen: dict[str, Seat] = {}
    for seat in (seat for attribute in program.order for seat in seats(attribute) if seat.name in rules):
        chosen.setdefault(seat.name, seat)
    solver, tests = Solver(program), dict[str, list[s.Test]]()
    with uncollected():
        inside = _inside(solver, list(chosen.values()))
        for (seat, limits), witness in _cases(solver, list(inside.items()), _at_limits, _aim_inside):
            tests[seat.name] = [_test(program, seat, witness, f"{seat.name} applies{' at its limit' * bool(limits)}")]
        edges = [(seat, limit) for seat in inside if seat.name in tests for limit in _limits(seat)]
        for (seat, limit), witness in _cases(solver, edges, _just_outside, _aim_outside, blanks=False):
            operand = limit.test.operand
            value = t.spell(operand.type.show(limit.outside))
            title = f"{seat.name} does not apply when {render(operand.syntax)} is {value}"
            tests[seat.name].append(_test(program, seat, witness, title))
    return tests


def _cases(
    solver: Solver,
    wanted: list[tuple[Seat, _T]],
    question: Callable[[Seat, _T, World], Term],
    aim: Callable[[tuple[Seat, _T]], Aim],
    blanks: bool = True,
) -> Iterator[tuple[tuple[Seat, _T], Witness]]:
    """Some at a time, since each witness keeps its whole batch in memory."""
    for start in range(0, len(wanted), _AT_ONCE):
        questions = {key: partial(question, *key) for key in wanted[start : start + _AT_ONCE]}
        yield from ((key, own.witness) for key, own in solver.find(questions, blanks, aim=aim).items() if own.witness)


def _inside(solver: Solver, chosen: list[Seat]) -> dict[Seat, tuple[_Limit, ...]]:
    """For each rule that can be seen at work, as many of its limits as can be met together."""

    def possible(trials: list[tuple[Seat, tuple[_Limit, ...]]], blanks: bool) -> dict[Seat, tuple[_Limit, ...]]:
        answers = solver.find({key: partial(_at_limits, *key) for key in trials}, blanks, cases=False, aim=_aim_inside)
        return dict(key for key in trials if answers[key].is_possible)

    met = possible([(seat, ()) for seat in chosen], blanks=True)
    untried = {seat: _limits(seat) for seat in met}
    while trials := [
        (seat, (*met[seat], limit))
        for seat, rest in untried.items()
        for limit in islice((each for each in rest if all(each.test is not own.test for own in met[seat])), 1)
    ]:
        met |= possible(trials, blanks=False)
    return met


def _aim_inside(trial: tuple[Seat, tuple[_Limit, ...]]) -> Aim:
    seat, limits = trial
    return seat.aim._replace(pins=[(limit.test.operand, limit.inside) for limit in limits])


def _aim_outside(edge: tuple[Seat, _Limit]) -> Aim:
    seat, limit = edge
    return seat.aim._replace(pins=[(limit.test.operand, limit.outside)])


def _limits(seat: Seat) -> Iterator[_Limit]:
    for test in e.conjuncts(seat.clause.rule.condition):
        if not isinstance(test, e.Test) or not t.is_ordered(type_ := test.operand.type):
            continue
        if isinstance(type_, t.Choice):
            sides = [(code, code + step) for code in sorted(test.values) for step in (-1, 1)]
            sides = [pair for pair in sides if pair[1] in range(len(type_.values)) and pair[1] not in test.values]
        else:
            ends = [(low, -1, is_open) for low, _, is_open, _ in test.intervals if low is not None]
            ends += ((high, 1, is_open) for _, high, _, is_open in test.intervals if high is not None)
            sides = [(beside(at, -side, 2), at) if is_open else (at, beside(at, side, 2)) for at, side, is_open in ends]
        yield from (_Limit(test, *(pair[::-1] if test.negated else pair)) for pair in sides)


def _equals(limit: _Limit, held: Any, world: World) -> Term:
    value = world.value(limit.test.operand)
    return world.ops.all(value.known, world.compare(limit.test.operand.type, value, "=", Value(held)))


def _at_limits(seat: Seat, limits: tuple[_Limit, ...], world: World) -> Term:
    return world.ops.all(world.accepted, counts(seat, world), *(_equals(each, each.inside, world) for each in limits))


def _just_outside(seat: Seat, limit: _Limit, world: World) -> Term:
    """Only this limit keeps the rule from winning."""
    ops, others = world.ops, [part for part in e.conjuncts(seat.clause.rule.condition) if part is not limit.test]
    blocked = ops.any(world.preceded(seat.attribute, seat.place), world.holds(limit.test))
    return ops.all(world.accepted, ops.negate(blocked), world.holds(*others), _equals(limit, limit.outside, world))


def _test(program: Program, seat: Seat, witness: Witness, title: str) -> s.Test:
    name = seat.clause.rule.syntax.name
    written = (conclusion.subject for conclusion in seat.clause.rule.syntax.conclusions)
    subjects = list(dict.fromkeys(program.attribute(each.text) for each in written if isinstance(each, s.Name)))
    expected = {each.name: witness.value(each) for each in subjects}
    test = as_test(program, title, witness.case([each.index for each in subjects]), expected)
    if name is None:
        return test
    fired = any(seat.name in witness.grounds(each)[1] for each in subjects)
    return s.Test(title, test.givens, (*test.expectations, s.Fired(s.Name(name.text, name.quoted), fired)))
