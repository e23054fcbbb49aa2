"""Restates, in simpler primitives, what Python has and SQL, Fortran and Pascal lack.

Their integers have 64 bits, and going beyond is an error or worse. So an operation that could overflow is tested
beforehand, and works on zeros where it would. Then it cannot fail, in whatever order a target evaluates things.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import cache
from typing import Any

from rulewright.export.graph import Graph, Node, Size, input_size, kind_of, result_size
from rulewright.knowledge import types as t
from rulewright.knowledge.types import LARGEST_INTEGER, SMALLEST_INTEGER
from rulewright.performer.primitives import MOST_PLACES, POWERS_OF_TEN, Term
from rulewright.performer.terms import Value, given

_ROUNDER = 1.5 * 2.0**52
"""Adding this and taking it away again rounds to a whole number, with halves to even."""
_MARCH_OF_YEAR_0 = -305
"""The ordinal of a day from which years have their leap day last."""


class Portable(Graph):
    """Here `//` rounds towards zero. The performer uses it only on what is not negative."""

    def __init__(self) -> None:
        super().__init__()
        self._overflows: dict[Node, Term] = {}

    def spell(self, primitive: str, *terms: Any) -> Term:
        first = terms[0]
        match primitive:
            case "overflowed":
                return self._overflows.get(first, False)
            case "pick" if (
                type(terms[2]) is Node and self._overflows.get(terms[2]) is first and self._same(terms[1], 0)
            ):
                return terms[2]
            case "real" | "integer" if first.kind is bool:
                return self.pick(first, 1.0, 0.0) if primitive == "real" else self.pick(first, 1, 0)
            case "tidy":
                return self._tidy(*terms)
            case "calendar":
                year, month, day = self.civil(first)
                return (year * 12 + month) * 32 + day
        return super().spell(primitive, *terms)

    def arithmetic(self, operator: str, first: Term, second: Term) -> Term:
        fits = result_size(operator, first, second).largest <= LARGEST_INTEGER
        if fits or kind_of(first) is not int or operator == "//":
            return super().arithmetic(operator, first, second)
        too_large = self._would_overflow(operator, first, second)
        result = self._unchecked(operator, self.pick(too_large, 0, first), self.pick(too_large, 0, second))
        self._overflows[result] = too_large
        return result

    def _unchecked(self, operator: str, first: Term, second: Term) -> Term:
        if type(first) is Node or type(second) is Node:
            return self.node(operator, int, first, second)
        if operator == "//":
            return abs(first) // abs(second) * (1 if (first < 0) == (second < 0) else -1)
        return first + second if operator == "+" else first - second

    def _would_overflow(self, operator: str, a: Term, b: Term) -> Term:
        if operator != "-" and type(b) is Node and type(a) is not Node:
            a, b = b, a
        if operator != "*":
            gain, loss = self.greatest([b, 0]), self.least([b, 0])
            undo, up, down = ("-", gain, loss) if operator == "+" else ("+", loss, gain)
            top, bottom = self._unchecked(undo, LARGEST_INTEGER, up), self._unchecked(undo, SMALLEST_INTEGER, down)
            return self.any(a > top, a < bottom)
        divisor = self.pick(self.any(b > 0, b < -1), b, 1)
        top, bottom = (self._unchecked("//", limit, divisor) for limit in (LARGEST_INTEGER, SMALLEST_INTEGER))
        return self.any(
            self.all(b > 0, self.any(a > top, a < bottom)),
            self.all(b < -1, self.any(a < top, a > bottom)),
            self.all(self.apply("equal", b, -1), self.apply("equal", a, SMALLEST_INTEGER)),
        )

    def _tidy(self, number: Term, noise: Term) -> Term:
        """Logarithms differ in their last place from one library to the next, so the places are found by comparing."""
        noisy = self.all(noise > _most_noise(MOST_PLACES + 1), noise < 0.5, self.apply("abs", number) < 1e18)
        power = self.choose([noise > _most_noise(places + 1) for places in range(MOST_PLACES)], POWERS_OF_TEN)
        scaled = self.pick(noisy, number, 0.0) * power
        return self.pick(noisy, (scaled + _ROUNDER - _ROUNDER) / power, number)

    # ---- Dates, by Howard Hinnant's algorithms for the Gregorian calendar

    def civil(self, ordinal: Term) -> tuple[Term, Term, Term]:
        """The year, month and day."""
        days = ordinal - _MARCH_OF_YEAR_0
        era = days // 146_097
        of_era = days - era * 146_097
        years = (of_era - of_era // 1460 + of_era // 36_524 - of_era // 146_096) // 365
        of_year = of_era - (years * 365 + years // 4 - years // 100)
        months = (of_year * 5 + 2) // 153
        is_next_year = months >= 10
        year = years + era * 400 + self.pick(is_next_year, 1, 0)
        return year, months + self.pick(is_next_year, -9, 3), of_year - (months * 153 + 2) // 5 + 1

    def ordinal(self, year: Term, month: Term, day: Term) -> Term:
        is_early = month <= 2
        years, months = year - self.pick(is_early, 1, 0), month + self.pick(is_early, 9, -3)
        leaps = years // 4 - years // 100 + years // 400
        return years * 365 + leaps + (months * 153 + 2) // 5 + day + (_MARCH_OF_YEAR_0 - 1)

    # ---- Inputs and results

    def within(self, type_: t.Numeric, number: Term) -> Term:
        """Whether a given number lies in its type."""
        limit = t.LARGEST_NUMBER if isinstance(type_, t.Number) else None
        low, high = limit and -limit if type_.low is None else type_.low, limit if type_.high is None else type_.high
        below = high is None or (number < high if type_.open_top else number <= high)
        return self.all(low is None or number >= low, below)

    def admitted(self, type_: t.Type, held: Term, known: Term, certainty: Term) -> Value:
        """An input that lies in its type wherever it is known."""
        return given(self, type_, self.bounded(known, held, type_.placeholder, input_size(type_)), known, certainty)

    def bounded(self, condition: Term, then: Term, otherwise: Term, size: Size) -> Term:
        """As `pick`, where the condition is known to keep the result within the size."""
        result = self.pick(condition, then, otherwise)
        if type(result) is Node and result.kind in (int, float):
            result.size = size
        return result

    def joined(self, parts: Sequence[tuple[Term, str]]) -> Term:
        """The words whose conditions hold, with a semicolon between each and the next."""
        pieces = [self.pick(holds, f"; {word}", "") for holds, word in parts if holds is not False]
        return self.node("third_on", str, self.grouped("concat", str, pieces)) if pieces else ""

    def rules(self, winner: Term, counted: Sequence[tuple[Term, str]]) -> Term:
        """The names of a goal's rules. Pooled rules count only where no ranked one has won."""
        parts = [part for part in (winner, self.joined(counted)) if not self._same(part, "")]
        return self.grouped("concat", str, parts or [""])


@cache
def _most_noise(places: int) -> float:
    """The greatest noise with which `tidy` still keeps this many decimal places."""
    noise = 0.5 * 10.0**-places * (1 - 1e-13)
    while math.floor(-math.log10(2 * math.nextafter(noise, 1))) >= places:
        noise = math.nextafter(noise, 1)
    return noise
