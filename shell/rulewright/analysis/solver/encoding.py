"""Formulas as SMT-LIB. Whatever has few values becomes pure logic, which is quick and always decided."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable
from contextlib import suppress
from fractions import Fraction
from functools import partial
from itertools import accumulate, product
from typing import Any

from rulewright.analysis.solver.formulas import Formula
from rulewright.analysis.solver.ladders import Ladder
from rulewright.analysis.solver.script import Cases, Guard, Real, Script, numeral
from rulewright.analysis.solver.variables import Variables
from rulewright.performer.primitives import FUNCTIONS, Term

Encoded = Guard | Cases | Real | Ladder

_MOST_COMBINATIONS = 256
_MONTH_STARTS = list(accumulate([0, 31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30]))
_ON_VALUES: dict[str, Callable[..., Any]] = {
    **FUNCTIONS,
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": lambda first, second: Fraction(first) / second,
    "//": operator.floordiv,
    "<": operator.lt,
    "<=": operator.le,
    "real": Fraction,
}
_ON_REALS = {
    "+": "(+ {0} {1})",
    "-": "(- {0} {1})",
    "*": "(* {0} {1})",
    "/": "(/ {0} {1})",
    "//": "(to_real (to_int (/ {0} {1})))",
    "floor": "(to_real (to_int {0}))",
    "abs": "(ite (< {0} 0.0) (- {0}) {0})",
    "least": "(ite (< {0} {1}) {0} {1})",
    "greatest": "(ite (< {0} {1}) {1} {0})",
}
_COMPARISONS = {"<": "<", "<=": "<=", "equal": "="}
_WITH_PARAMETER = ("among", "lookup")


def exact(value: Any) -> Any:
    """A float as the decimal that it stands for."""
    return Fraction(f"{value:.15g}") if isinstance(value, float) else value


class Encoder:
    def __init__(self, script: Script, variables: Variables) -> None:
        self._script, self._variables = script, variables
        self._done: dict[Formula, Encoded] = {}

    def guard(self, root: Term) -> Guard:
        """Write out what the formula needs and nothing else. Chains may be too deep for recursion."""
        waiting = [root] if type(root) is Formula else []
        while waiting:
            formula = waiting[-1]
            if fresh := [term for term in formula.terms if type(term) is Formula and term not in self._done]:
                waiting += fresh
            elif waiting.pop() not in self._done:
                self._done[formula] = self._encode(formula)
        return self._truth(root)

    def _encode(self, formula: Formula) -> Encoded:
        script, primitive, terms = self._script, formula.primitive, formula.terms
        match primitive:
            case "variable":
                return self._variables.declare(formula)
            case "holds":
                return self._variables.member(*terms)
            case "has":
                return self._variables.has(self._cases(terms[0]), terms[1])
            case "not":
                return script.negate(self._truth(terms[0]))
            case "all" | "any":
                return (script.all if primitive == "all" else script.any)(map(self._truth, terms))
            case "first":
                return script.first(enumerate([*map(self._truth, terms), True]))
            case "pick":
                return self._select({1 - int(at): guard for at, guard in self._cases(terms[0]).items()}, terms[1:])
            case "select":
                return self._select(self._cases(terms[0]), terms[1:])
        operands = terms[:1] if primitive in _WITH_PARAMETER else terms
        if not any(map(self._is_real, operands)) and (few := self._tabulated(formula, operands)) is not None:
            return few
        return self._calculated(formula)

    # ---- The three forms of a term

    def _is_real(self, term: Term) -> bool:
        return type(term) is Formula and isinstance(self._done[term], Real | Ladder)

    def _truth(self, term: Term) -> Guard:
        encoded = self._done[term] if type(term) is Formula else bool(term)
        assert not isinstance(encoded, Real | Ladder)
        return encoded.get(True, False) if isinstance(encoded, dict) else encoded

    def _cases(self, term: Term) -> Cases:
        if type(term) is not Formula:
            return {exact(term): True}
        encoded = self._done[term]
        assert not isinstance(encoded, Real | Ladder)
        if isinstance(encoded, dict):
            return encoded
        return self._script.cases([(True, encoded), (False, self._script.negate(encoded))])

    def _real(self, term: Term) -> str:
        if type(term) is not Formula:
            return numeral(exact(term))
        encoded = self._done[term]
        if isinstance(encoded, Real | Ladder):
            return encoded.text if isinstance(encoded, Real) else encoded.real()
        return self._script.switch((guard, numeral(value)) for value, guard in self._cases(term).items()).text

    # ---- Operations

    def _select(self, places: Cases, options: tuple[Term, ...]) -> Encoded:
        script = self._script
        if any(self._is_real(options[place]) for place in places):
            return script.switch((guard, self._real(options[place])) for place, guard in places.items())
        cases = script.cases(
            (value, script.all([guard, own]))
            for place, guard in places.items()
            for value, own in self._cases(options[place]).items()
        )
        if len(places) > len(cases) > 1:
            script.at_most_one(cases.values())  # This follows, but z3 would have to find it out rule by rule.
        return cases

    def _tabulated(self, formula: Formula, operands: tuple[Term, ...]) -> Encoded | None:
        """The operation done on each combination of values, by the performer's own function."""
        script, primitive, parts = self._script, formula.primitive, [self._cases(term) for term in operands]
        if primitive == "equal":
            fewer, more = sorted(parts, key=len)
            return script.any(script.all([guard, more.get(value, False)]) for value, guard in fewer.items())
        if primitive == "among":
            return script.any(parts[0].get(value, False) for value in sorted(formula.terms[1]))
        if primitive in ("least", "greatest"):
            pairs = [pair for part in parts for pair in part.items()]
            return script.first(sorted(pairs, key=operator.itemgetter(0), reverse=primitive == "greatest"))
        if min(map(len, parts)) > 1 and math.prod(map(len, parts)) > _MOST_COMBINATIONS and len(parts) > 1:
            return None
        results, parameters = [], formula.terms[len(operands) :]
        for combination in product(*(part.items() for part in parts)):
            values, guards = zip(*combination, strict=True)
            # No primitive fails, so a combination that would is one that cannot occur.
            with suppress(ArithmeticError, ValueError):
                results.append((exact(_ON_VALUES[primitive](*values, *parameters)), script.all(guards)))
        return script.cases(results)

    def _calculated(self, formula: Formula) -> Encoded:
        script, primitive, terms = self._script, formula.primitive, formula.terms
        if primitive == "among":
            return script.any(self._compared("equal", terms[0], value) for value in sorted(terms[1]))
        if primitive in _COMPARISONS:
            return self._compared(primitive, *terms)
        if primitive in ("real", "integer"):
            return self._done[terms[0]]
        if primitive == "calendar":
            return self._calendar(self._real(terms[0]))
        if primitive not in _ON_REALS:
            return Real(script.declare("Real"))  # Left free, so proofs hold and a case found must be confirmed.
        form = _ON_REALS[primitive]
        if primitive in ("*", "/") and (linear := self._distributed(form, terms)):
            return linear
        result, *rest = map(self._real, terms)
        for other in rest or [""]:
            result = script.real(form.format(result, other)).text
        return Real(result)

    def _compared(self, primitive: str, first: Term, second: Term) -> Guard:
        script = self._script
        for number, limit in ((first, second), (second, first)):
            if type(limit) is not Formula and isinstance(ladder := self._done[number], Ladder):
                below = partial(ladder.below, Fraction(exact(limit)))
                if primitive == "equal":
                    return script.all([below(True), script.negate(below(False))])
                return below(primitive == "<=") if number is first else script.negate(below(primitive == "<"))
        script.is_logic = False
        return script.define("Bool", f"({_COMPARISONS[primitive]} {self._real(first)} {self._real(second)})")

    def _distributed(self, form: str, terms: tuple[Term, ...]) -> Real | None:
        """A product stays linear if one factor is taken a value at a time."""
        orders = [terms] if "/" in form else [terms, terms[::-1]]
        few = [(self._cases(factor), other) for other, factor in orders if not self._is_real(factor)]
        if not few:
            return None
        values, other = min(few, key=lambda pair: len(pair[0]))
        text = self._real(other)
        return self._script.switch(
            (guard, form.format(text, numeral(value)) if value else "0.0") for value, guard in values.items()
        )

    def _calendar(self, ordinal: str) -> Real:
        script = self._script
        year, month, day = (script.declare("Int") for _ in range(3))
        leap = f"(and (= 0 (mod {year} 4)) (or (distinct 0 (mod {year} 100)) (= 0 (mod {year} 400))))"
        starts = [f"(+ {days} (ite {leap} {int(at > 1)} 0))" for at, days in enumerate([*_MONTH_STARTS, 365])]
        start, end = (
            "".join(f"(ite (= {month} {at}) {starts[at - 1 + later]} " for at in range(1, 13)) + "0" + ")" * 12
            for later in (0, 1)
        )
        past = f"(- {year} 1)"
        before = f"(+ (* 365 {past}) (div {past} 4) (- (div {past} 100)) (div {past} 400))"
        script.require(f"(and (<= 1 {month} 12) (<= 1 {day} (- {end} {start})))")
        script.require(f"(= {ordinal} (to_real (+ {before} {start} {day})))")
        return script.real(f"(to_real (+ (* 384 {year}) (* 32 {month}) {day}))")
