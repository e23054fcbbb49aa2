"""Arithmetic as on paper.

Every number carries a bound on the binary rounding error that it has gathered, its noise. Two numbers
are equal when they differ by no more than their noise together, and everything else follows from that.
"""

from __future__ import annotations

from rulewright.knowledge.types import LARGEST_NUMBER
from rulewright.performer.primitives import POWERS_OF_TEN, Primitives, Term
from rulewright.performer.terms import Value, is_one

ROUNDING = 2.0**-51
"""The noise of a given number, and what each operation adds, as a share of its size."""


def noise(ops: Primitives, number: Value) -> Term:
    if isinstance(number.held, ops.exact):
        return 0.0
    return ops.apply("abs", number.held) * ROUNDING if number.noise is None else number.noise


def exceeds(ops: Primitives, first: Value, second: Value) -> Term:
    if isinstance(first.held, ops.exact) or isinstance(second.held, ops.exact):
        return first.held > second.held
    if first.noise is None and second.noise is None:
        # Near a constant, both have the constant's noise, so the allowance is worked out only once.
        if type(second.held) is float:
            return first.held > second.held + 2 * ROUNDING * abs(second.held)
        if type(first.held) is float:
            return second.held < first.held - 2 * ROUNDING * abs(first.held)
    return first.held - second.held > noise(ops, first) + noise(ops, second)


def equal(ops: Primitives, first: Value, second: Value) -> Term:
    return ops.negate(ops.any(exceeds(ops, first, second), exceeds(ops, second, first)))


def operate(ops: Primitives, first: Value, operator: str, second: Value) -> tuple[Value, Term]:
    """The result of + - * or /, and whether it is too large to hold."""
    a, b, noise_a, noise_b = first.held, second.held, noise(ops, first), noise(ops, second)
    known = ops.all(first.known, second.known)
    if operator == "/":
        defined = ops.apply("abs", b) > noise_b
        known, b = ops.all(known, defined), ops.pick(defined, b, 1.0)
        result = a / b
        inherited = (noise_a + noise_b * ops.apply("abs", result)) / ops.apply("abs", b)
    elif operator == "*":
        result = a * b
        inherited = noise_a * ops.apply("abs", b) + noise_b * ops.apply("abs", a)
    else:
        result, inherited = a + b if operator == "+" else a - b, noise_a + noise_b
    return _computed(ops, result, known, inherited)


def _computed(ops: Primitives, result: Term, known: Term, inherited: Term) -> tuple[Value, Term]:
    size = ops.apply("abs", result)
    return Value(result, known, noise=inherited + size * ROUNDING), ops.negate(size <= LARGEST_NUMBER)


def elementary(ops: Primitives, name: str, number: Value) -> tuple[Value, Term]:
    """sqrt, log or exp, unknown outside its domain, and whether the result is too large to hold."""
    x, noise_x = number.held, noise(ops, number)
    positive = x > noise_x
    if name == "exp":
        result = ops.apply("exp", ops.pick(x < 700.0, x, 700.0))
        return _computed(ops, result, number.known, noise_x * result)
    safe = ops.pick(positive, x, 1.0)
    result = ops.apply(name, safe)
    if name == "log":
        return _computed(ops, result, ops.all(number.known, positive), noise_x / safe)
    known = ops.all(number.known, x + noise_x >= 0.0)
    return _computed(ops, ops.pick(positive, result, 0.0), known, noise_x / result)


def whole(ops: Primitives, name: str, number: Value) -> Term:
    """floor, ceil or round, still as a number. Halves round away from zero."""
    x, noise_x = number.held, noise(ops, number)
    # From 2**51 up, noise alone would carry a number that is already whole on to the next.
    allowance = ops.pick(noise_x < 0.25, noise_x, 0.0)
    if name == "floor":
        return ops.apply("floor", x + allowance)
    if name == "ceil":
        return 0.0 - ops.apply("floor", allowance - x)
    size = ops.apply("abs", x)
    below = ops.apply("floor", size)
    nearest = below + ops.apply("real", size - below + allowance >= 0.5)
    return ops.pick(x < 0.0, 0.0 - nearest, nearest)


def rounded(ops: Primitives, number: Value, places: int) -> Value:
    power = POWERS_OF_TEN[abs(places)]
    scaled, too_large = operate(ops, number, "*" if places >= 0 else "/", Value(power, noise=0.0))
    nearest = whole(ops, "round", scaled)
    result = nearest / power if places >= 0 else nearest * power
    return Value(ops.pick(too_large, number.held, result), number.known)


def tidied(ops: Primitives, number: Value) -> Term:
    """What is shown for a number: 0.3, not 0.30000000000000004."""
    return number.held if number.noise is None else ops.apply("tidy", number.held, number.noise)


def snapped(ops: Primitives, certainty: Term) -> Term:
    """A computed certainty to twelve places, so that ties and thresholds behave as on paper."""
    if is_one(certainty) or isinstance(certainty, ops.exact):
        return certainty
    tiny = ops.apply("abs", certainty) < 1e-6
    return ops.pick(tiny, certainty, ops.apply("floor", certainty * 1e12 + 0.5) / 1e12)
