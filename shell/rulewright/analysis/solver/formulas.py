"""The back end whose terms are formulas over the inputs."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from rulewright.knowledge import types as t
from rulewright.performer.primitives import Primitives, Term


def _operator(name: str, reflected: bool = False) -> Callable[[Formula, Term], Term]:
    def operate(self: Formula, other: Term) -> Term:
        return self.maker.spell(name, other, self) if reflected else self.maker.spell(name, self, other)

    return operate


class Formula:
    __slots__ = ("is_open", "maker", "primitive", "terms")

    def __init__(self, maker: Formulas, primitive: str, terms: tuple[Any, ...]) -> None:
        self.maker, self.primitive, self.terms = maker, primitive, terms
        self.is_open: bool = any(type(term) is Formula and term.is_open for term in terms)
        """Whether it rests on something that no input decides, such as facts or a host function."""

    __add__, __radd__ = _operator("+"), _operator("+", True)
    __sub__, __rsub__ = _operator("-"), _operator("-", True)
    __mul__, __rmul__ = _operator("*"), _operator("*", True)
    __truediv__, __rtruediv__ = _operator("/"), _operator("/", True)
    __floordiv__ = _operator("//")
    __lt__, __gt__ = _operator("<"), _operator("<", True)
    __le__, __ge__ = _operator("<="), _operator("<=", True)


def is_open(term: Term) -> bool:
    return type(term) is Formula and term.is_open


class Formulas(Primitives):
    """Equal formulas are one object, so what two versions of a file have in common is plainly the same."""

    varying = exact = Formula

    def __init__(self) -> None:
        self._made: dict[tuple[Any, ...], Formula] = {}

    def spell(self, primitive: str, *terms: Any) -> Term:
        if primitive == "tidy":
            return terms[0]
        if primitive in ("equal", "<", "<=") and terms[0] is terms[1]:
            return primitive != "<"
        if primitive == "not" and terms[0].primitive == "not":
            return terms[0].terms[0]
        key = (primitive, *terms, *map(type, terms))  # Python takes True for 1.
        made = self._made.get(key)
        if made is None:
            made = self._made[key] = Formula(self, primitive, terms)
        return made

    def variable(self, type_: t.Type, *name: object, is_open: bool = False) -> Formula:
        made: Formula = self.spell("variable", name, type_)
        made.is_open = is_open
        return made
