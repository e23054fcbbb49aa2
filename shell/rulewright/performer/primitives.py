"""The few operations that the whole language is lowered to.

A term is a plain Python value, or whatever a back end uses for one that varies: a piece of generated
code, or a numpy column. Terms take Python's arithmetic and ordering operators. Operations on plain
values are done here and now, so this class is itself the back end that evaluates a single case, and the
others never see work that does not depend on their inputs.

No primitive fails, whatever it is given, so a back end may evaluate them in any order or not at all.
"""

from __future__ import annotations

import datetime
import math
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from rulewright.errors import CaseError, Problem
from rulewright.knowledge.types import LARGEST_INTEGER, SMALLEST_INTEGER

Term = Any

MOST_PLACES = 22
"""Higher powers of ten are not exact in binary."""
POWERS_OF_TEN = tuple(float(10**places) for places in range(MOST_PLACES + 1))


def tidy(number: float, noise: float) -> float:
    """The number with the decimal places that its noise has reached rounded away."""
    if not 0 < noise < 0.5:
        return number + 0.0
    places = math.floor(-math.log10(2 * noise))
    if places > MOST_PLACES or not abs(number) < 1e18:
        return number
    return round(number * POWERS_OF_TEN[places]) / POWERS_OF_TEN[places]


def calendar(ordinal: int) -> int:
    """A date counted as if every month had 32 days, so that whole months are a division."""
    date = datetime.date.fromordinal(ordinal)
    return (date.year * 12 + date.month) * 32 + date.day


def has(text: str, search: Any) -> bool:
    from rulewright.text import search as searching

    return searching.has(text, search)


FUNCTIONS: dict[str, Callable[..., Any]] = {
    "abs": abs,
    "floor": lambda number: number // 1,
    "sqrt": math.sqrt,
    "log": math.log,
    "exp": math.exp,
    "real": float,
    "integer": int,
    "tidy": tidy,
    "calendar": calendar,
    "has": has,
    "equal": lambda first, second: first == second,
    "among": lambda value, values: value in values,
    "holds": lambda members, value: value in members,
    "host": lambda function, *arguments: function(*arguments),
    "typed": lambda result, model: result,
    "known": lambda value: value is not None,
    "lookup": lambda code, table: table[code],
    "overflowed": lambda result, estimate: not SMALLEST_INTEGER <= result <= LARGEST_INTEGER,
}


class Primitives:
    varying: type | tuple[type, ...] = ()
    """The class of this back end's own terms."""
    exact: type | tuple[type, ...] = ()
    """The same class, if such terms are worked out with no rounding at all."""

    def spell(self, primitive: str, *terms: Any) -> Term:
        """What a back end supplies: the named primitive, on terms of which at least one varies."""
        raise NotImplementedError(primitive)

    def apply(self, function: str, *terms: Term) -> Term:
        for term in terms:
            if isinstance(term, self.varying):
                return self.spell(function, *terms)
        return FUNCTIONS[function](*terms)

    def refuse(self, condition: Term, problem: Callable[[], Problem]) -> None:
        """Where the condition holds, the case is an error. Other back ends leave the wording to this one."""
        if condition:
            raise CaseError(problem())

    def pack(self, *terms: Term) -> Term:
        """The terms as one tuple, for the back ends that run a single case."""
        return terms

    def negate(self, term: Term) -> Term:
        return (not term) if type(term) is bool else self.spell("not", term)

    def all(self, *terms: Term) -> Term:
        return self._junction("all", False, terms)

    def any(self, *terms: Term) -> Term:
        return self._junction("any", True, terms)

    def _junction(self, primitive: str, decisive: bool, terms: Sequence[Term]) -> Term:
        varying = []
        for term in terms:
            if term is decisive:
                return decisive
            if type(term) is not bool:
                varying.append(term)
        if len(varying) > 1:
            return self.spell(primitive, *varying)
        return varying[0] if varying else not decisive

    def pick(self, condition: Term, then: Term, otherwise: Term) -> Term:
        if type(condition) is bool:
            return then if condition else otherwise
        if self._same(then, otherwise):
            return then
        if type(then) is bool:
            return self.any(condition, otherwise) if then else self.all(self.negate(condition), otherwise)
        if otherwise is False:
            return self.all(condition, then)
        return self.spell("pick", condition, then, otherwise)

    def choose(self, conditions: Sequence[Term], options: Sequence[Term]) -> Term:
        """The option at the first condition that holds. The last option is for when none does."""
        return self.chooser(conditions)(options)

    def chooser(self, conditions: Sequence[Term]) -> Callable[[Sequence[Term]], Term]:
        """As `choose`, for several lists of options that go with the same conditions."""
        places, last = [], len(conditions)
        for place, condition in enumerate(conditions):
            if condition is True:
                last = place
                break
            if condition is not False:
                places.append(place)
        if not places:
            return lambda options: options[last]
        if len(places) == 1:
            return lambda options: self.pick(conditions[places[0]], options[places[0]], options[last])
        first: list[Term] = []

        def choose(options: Sequence[Term]) -> Term:
            live = [*(options[place] for place in places), options[last]]
            if all(self._same(option, live[0]) for option in live):
                return live[0]
            if live[-1] is False and all(option is True for option in live[:-1]):
                return self.any(*(conditions[place] for place in places))
            if not first:
                first.append(self.spell("first", *(conditions[place] for place in places)))
            return self.spell("select", first[0], *live)

        return choose

    def least(self, terms: Iterable[Term]) -> Term:
        return self._extreme("least", min, terms)

    def greatest(self, terms: Iterable[Term]) -> Term:
        return self._extreme("greatest", max, terms)

    def _extreme(self, primitive: str, extreme: Callable[..., Any], terms: Iterable[Term]) -> Term:
        if not self.varying:
            return extreme(terms)
        distinct = {id(term): term for term in terms}.values()
        varying = [term for term in distinct if isinstance(term, self.varying)]
        if plain := [term for term in distinct if not isinstance(term, self.varying)]:
            varying.append(extreme(plain))
        return self.spell(primitive, *varying) if len(varying) > 1 else varying[0]

    def _same(self, first: Term, second: Term) -> bool:
        if first is second:
            return True
        return type(first) is type(second) and not isinstance(first, self.varying) and bool(first == second)
