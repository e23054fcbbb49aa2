"""The few forms of SMT-LIB that formulas are written in. Only names made here and numbers ever stand in it."""

from __future__ import annotations

from collections.abc import Iterable
from fractions import Fraction
from typing import Any, NamedTuple

Guard = bool | str
"""A truth that is known already, or the name of one."""
Cases = dict[Any, Guard]
"""A term with few values, and when it has each. Exactly one of the guards holds."""


class Real(NamedTuple):
    """Any other number. Whole numbers are reals that happen to be whole."""

    text: str


def numeral(number: Fraction | int) -> str:
    fraction = Fraction(number)
    text = f"{abs(fraction.numerator)}.0"
    if fraction.denominator > 1:
        text = f"(/ {text} {fraction.denominator}.0)"
    return f"(- {text})" if fraction < 0 else text


def spelt(guard: Guard) -> str:
    return guard if isinstance(guard, str) else str(guard).lower()


class Script:
    def __init__(self) -> None:
        self._lines: list[str] = []
        self._defined: dict[str, str] = {}
        self.names = 0
        self.is_logic = True
        """Whether it has no arithmetic, and so can go to z3's plain SAT solver."""
        self.read: list[str] = []
        """The variables that a case is read from."""

    def take(self) -> str:
        """What has been written since the last time."""
        text, self._lines = "".join(self._lines), []
        return text

    def declare(self, sort: str, is_read: bool = False) -> str:
        self.names += 1
        name = f"v{self.names}"
        self._lines.append(f"(declare-const {name} {sort})")
        self.read += [name] * is_read
        self.is_logic &= sort == "Bool"
        return name

    def require(self, text: str) -> None:
        self._lines.append(f"(assert {text})")

    def define(self, sort: str, text: str) -> str:
        """By a variable, since z3 would flatten a chain of macros into something quadratic."""
        if text not in self._defined:
            self._defined[text] = self.declare(sort)
            self.require(f"(= {self._defined[text]} {text})")
        return self._defined[text]

    def real(self, text: str) -> Real:
        return Real(self.define("Real", text))

    def negate(self, guard: Guard) -> Guard:
        return self.define("Bool", f"(not {guard})") if isinstance(guard, str) else not guard

    def all(self, guards: Iterable[Guard]) -> Guard:
        return self._junction("and", False, guards)

    def any(self, guards: Iterable[Guard]) -> Guard:
        return self._junction("or", True, guards)

    def _junction(self, word: str, decisive: bool, guards: Iterable[Guard]) -> Guard:
        distinct = dict.fromkeys(guards)
        if decisive in distinct:
            return decisive
        names = [guard for guard in distinct if isinstance(guard, str)]
        if len(names) > 1:
            return self.define("Bool", f"({word} {' '.join(names)})")
        return names[0] if names else not decisive

    def cases(self, pairs: Iterable[tuple[Any, Guard]]) -> Cases:
        guards: dict[Any, list[Guard]] = {}
        for value, guard in pairs:
            if guard is not False:
                guards.setdefault(value, []).append(guard)
        return {value: self.any(own) if len(guards) > 1 else True for value, own in guards.items()}

    def at_most_one(self, guards: Iterable[Guard]) -> None:
        self.require(f"((_ at-most 1) {' '.join(map(spelt, guards))})")

    def first(self, guards: Iterable[tuple[Any, Guard]]) -> Cases:
        """The value beside the first guard that holds. The last guard must hold if no other does."""
        earlier: Guard = False
        pairs = []
        for value, guard in guards:
            pairs.append((value, self.all([self.negate(earlier), guard])))
            earlier = self.any([earlier, guard])
        return self.cases(pairs)

    def switch(self, branches: Iterable[tuple[Guard, str]]) -> Real:
        *most, (_, last) = branches
        opened = "".join(f"(ite {spelt(guard)} {text} " for guard, text in most)
        return self.real(opened + last + ")" * len(most))
