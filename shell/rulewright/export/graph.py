"""The back end that every export shares: it records primitives as a graph, in which equal terms are one node.

Each node knows the kind of its value, and bounds on its size. A check for overflow that the bounds rule out is
never written.
"""

from __future__ import annotations

import datetime
import math
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from fractions import Fraction
from typing import Any, NamedTuple

from rulewright.errors import Problem, harmless
from rulewright.knowledge import types as t
from rulewright.knowledge.types import LARGEST_INTEGER, LARGEST_NUMBER, SMALLEST_INTEGER
from rulewright.performer.primitives import Primitives, Term
from rulewright.performer.scalar import Code

ORDERINGS = ("<", "<=", ">", ">=")
"""Read backwards, each is the opposite of the one in its place."""
TINIEST = math.ulp(0.0)
_WIDEST = 32
"""Compilers and databases all limit the operands of one operation, so longer lists are taken in groups."""
_LONGEST_CHOICE = 100
_LONGEST_MESSAGE = 500
_MARGIN = 1 + 1e-12
"""Bounds are themselves rounded."""


class Size(NamedTuple):
    """Bounds on the magnitude of a number, where it is not zero."""

    smallest: float = TINIEST
    largest: float = math.inf


class Node(Code):
    """The terms of `cases` are each condition followed by its option, and then the option for when none holds."""

    __slots__ = ("kind", "size")
    kind: type
    size: Size

    @property
    def operands(self) -> list[Node]:
        return [term for term in self.terms if type(term) is Node]

    @property
    def options(self) -> tuple[Term, ...]:
        return (*self.terms[1::2], self.terms[-1])

    @property
    def branches(self) -> list[tuple[Term, Term]]:
        return list(zip(self.terms[:-1:2], self.terms[1::2], strict=True))


class Refusal(NamedTuple):
    condition: Term
    message: Term


def kind_of(term: Term) -> type:
    return term.kind if type(term) is Node else type(term)


def size_of(term: Term) -> Size:
    return term.size if type(term) is Node else Size(abs(term) or math.inf, abs(term))


def input_size(type_: t.Type) -> Size:
    if isinstance(type_, t.Integer):
        return Size(1, max(map(abs, type_.limits)) + type_.open_top)
    if isinstance(type_, t.Number):
        low, high = (LARGEST_NUMBER if bound is None else abs(bound) for bound in (type_.low, type_.high))
        return Size(type_.low if type_.low and type_.low > 0 else TINIEST, max(low, high))
    choice = t.choice_of(type_)
    return Size(1, len(choice.values) if choice else datetime.date.max.toordinal())


def reachable(roots: Iterable[Term]) -> list[Node]:
    """The nodes that the roots need, each after its operands. Nothing recurses, since chains may be thousands deep."""
    done: dict[Node, None] = {}
    waiting = [(root, False) for root in roots if type(root) is Node][::-1]
    while waiting:
        node, is_ready = waiting.pop()
        if is_ready:
            done[node] = None
        elif node not in done:
            waiting.append((node, True))
            waiting += ((operand, False) for operand in reversed(node.operands))
    return list(done)


def count_uses(roots: Iterable[Term], nodes: Iterable[Node]) -> Counter[Node]:
    uses = Counter(root for root in roots if type(root) is Node)
    uses.update(operand for node in nodes for operand in node.operands)
    return uses


def digits(number: float) -> str:
    """The shortest spelling of a number, unless a reader that rounds twice could take it for its neighbour."""
    error = abs(Fraction(repr(number)) - Fraction(number)) / Fraction(math.ulp(math.nextafter(number, 0.0)))
    return repr(number) if error < 0.45 else f"{number:.16e}"


class Graph(Primitives):
    varying = Node

    def __init__(self) -> None:
        self._nodes: dict[tuple[Any, ...], Node] = {}
        self.refusals: list[Refusal] = []
        self._complaint = ""

    def __len__(self) -> int:
        return len(self._nodes)

    def node(self, primitive: str, kind: type, *terms: Term, size: Size | None = None) -> Node:
        """The primitive just as it stands."""
        key = (primitive, kind, *[term.number if type(term) is Node else (type(term), term) for term in terms])
        node = self._nodes.get(key)
        if node is None:
            node = self._nodes[key] = Node(self, len(self._nodes), primitive, terms)
            node.kind, node.size = kind, size or (Size(1, 2**63) if kind is int else Size())
        return node

    def refuse(self, condition: Term, problem: Callable[[], Problem]) -> None:
        if condition is not False:
            self.reject(condition, self._complaint or problem().message)

    def reject(self, condition: Term, message: str) -> None:
        if condition is not False:
            self.refusals.append(Refusal(condition, harmless(message[:_LONGEST_MESSAGE])))

    @contextmanager
    def complaining(self, message: str) -> Iterator[None]:
        """Gives other words to the refusals that are made meanwhile."""
        self._complaint = message
        yield
        self._complaint = ""

    def spell(self, primitive: str, *terms: Any) -> Term:
        first = terms[0]
        match primitive:
            case "first":
                return terms  # Only `select` reads it, and each target has its own way to try conditions in turn.
            case "select":
                return self.cases(list(zip(first, terms[1:], strict=False)), terms[-1])
            case "pick":
                return self.cases([(first, terms[1])], terms[2])
            case "lookup":
                return self.mapped(first, terms[1])
            case "not":
                return self._negated(first)
            case "all" | "any":
                distinct = dict.fromkeys(terms)
                if any(term.primitive == "not" and term.terms[0] in distinct for term in distinct):
                    return primitive == "any"
                return self.grouped(primitive, bool, list(distinct))
            case "least" | "greatest":
                terms = _alike(terms)
                return self.grouped(primitive, kind_of(terms[0]), terms)
            case "among":
                values = sorted(terms[1])
                if len(values) == 1 or first.kind is bool:
                    return self.any(*(self.spell("equal", first, value) for value in values))
                return self.node("among", bool, first, tuple(_alike([first, *values])[1:]))
            case "equal" | "<" | "<=" | ">" | ">=":
                return self._compared(primitive, *terms)
            case "+" | "-" | "*" | "/" | "//":
                return self.arithmetic(primitive, *_alike(terms))
            case "overflowed":
                return size_of(first).largest > LARGEST_INTEGER and self.node(primitive, bool, first)
            case "holds":
                return self.node(primitive, bool, *terms)
        return self.function(primitive, *terms)

    def grouped(self, primitive: str, kind: type, terms: Sequence[Term]) -> Term:
        if len(terms) > _WIDEST:
            groups = [self.grouped(primitive, kind, terms[at : at + _WIDEST]) for at in range(0, len(terms), _WIDEST)]
            return self.grouped(primitive, kind, groups)
        return self.node(primitive, kind, *terms, size=_span(kind, terms)) if terms[1:] else terms[0]

    def cases(self, branches: Sequence[tuple[Term, Term]], otherwise: Term) -> Term:
        *options, otherwise = _alike([*(option for _, option in branches), otherwise])
        while options and self._same(options[-1], otherwise):
            options.pop()
        pairs = [(condition, option) for (condition, _), option in zip(branches, options, strict=False)]
        kind = kind_of(otherwise)
        for start in reversed(range(0, len(pairs), _LONGEST_CHOICE)):
            part = pairs[start : start + _LONGEST_CHOICE]
            size = _span(kind, [*(option for _, option in part), otherwise])
            otherwise = self.node("cases", kind, *(term for pair in part for term in pair), otherwise, size=size)
        return otherwise

    def mapped(self, code: Term, table: Sequence[Any]) -> Term:
        """The table's entry for a code. Where the code is picked from constants, their entries are picked instead."""
        chain, rest = [], [code]
        while len(rest) == 1 and type(rest[0]) is Node and rest[0].primitive == "cases":
            chain.append(rest[0])
            rest = [option for option in rest[0].options if type(option) is Node]
        if type(code) is not Node:
            return table[code]
        if rest:
            return self.choose([self.spell("equal", code, at) for at in range(len(table) - 1)], table)
        inner = None
        for link in reversed(chain):
            *options, otherwise = (inner if type(option) is Node else table[option] for option in link.options)
            inner = self.cases(list(zip(link.terms[::2], options, strict=False)), otherwise)
        return inner

    def arithmetic(self, operator: str, first: Term, second: Term) -> Term:
        kind = kind_of(first)
        return self.node(operator, kind, first, second, size=result_size(operator, first, second))

    def function(self, name: str, *terms: Term) -> Term:
        smallest, largest = size = size_of(terms[0])
        match name:
            case "abs":
                return self.node(name, kind_of(terms[0]), *terms, size=size)
            case "real":
                return self.node(name, float, *terms, size=Size(1, 1 if terms[0].kind is bool else float(largest)))
            case "integer":
                most = 1 if terms[0].kind is bool else int(min(largest, 2**63))
                return self.node(name, int, *terms, size=Size(1, most))
            case "calendar":
                return self.node(name, int, *terms, size=Size(1, 10_000 * 12 * 33))
        sizes = {
            "floor": Size(1, largest + 1),
            "sqrt": Size(math.sqrt(max(smallest, TINIEST)) / _MARGIN, math.sqrt(largest) * _MARGIN),
            "log": Size(2.0**-54, 746),
            "exp": Size(math.exp(-min(largest, 745)) / _MARGIN, math.exp(min(largest, 700)) * _MARGIN),
            "tidy": Size(min(smallest, 1e-22), largest + 1),
        }
        return self.node(name, float, *terms, size=sizes[name])

    def _negated(self, test: Node) -> Term:
        if test.primitive == "not":
            return test.terms[0]
        # Only what has overflowed can be NaN, for which both a test and its opposite fail.
        if test.primitive in ORDERINGS and all(
            o.size.largest < math.inf or o.primitive == "abs" for o in test.operands
        ):
            return self.node(ORDERINGS[::-1][ORDERINGS.index(test.primitive)], bool, *test.terms)
        return self.node("not", bool, test)

    def _compared(self, operator: str, first: Term, second: Term) -> Term:
        if operator == "equal" and type(first) is not Node:
            first, second = second, first
        if type(second) is bool:
            return first if second else self.negate(first)
        if operator == "<=" and second is LARGEST_NUMBER and first.size.largest <= second:
            return True
        if kind_of(first) is int and type(second) in (int, float):
            if not SMALLEST_INTEGER <= second <= LARGEST_INTEGER:
                return operator != "equal" and (second > 0) == (operator[0] == "<")
            if second != int(second) and operator == "equal":
                return False
            second = math.ceil(second) if operator in ("<", ">=") else math.floor(second)
            if second == (SMALLEST_INTEGER if operator in ("<", ">=") else LARGEST_INTEGER) and operator != "equal":
                return operator in ("<=", ">=")
        return self.node(operator, bool, *_alike([first, second]))


def _alike(terms: Sequence[Term]) -> tuple[Term, ...]:
    """Constants beside a real number as real numbers. Only the noise of a refused result can be NaN."""
    if not any(kind_of(term) is float for term in terms):
        return tuple(terms)
    return tuple(term if type(term) is Node else float(term) if term == term else math.inf for term in terms)


def _span(kind: type, terms: Sequence[Term]) -> Size | None:
    if kind not in (int, float):
        return None
    sizes = list(map(size_of, terms))
    return Size(min(size.smallest for size in sizes), max(size.largest for size in sizes))


def result_size(operator: str, first: Term, second: Term) -> Size:
    """A smallest size of 0 means that the result may underflow, and a largest of infinity that it may overflow."""
    a, b = size_of(first), size_of(second)
    if kind_of(first) is int:
        largest = a.largest * b.largest if operator == "*" else a.largest + b.largest * (operator != "//")
        return Size(1, min(largest, 2**64))
    if operator in "+-":
        # What is left when two numbers all but cancel is a multiple of the last place of either.
        constants = [abs(term) for term in (first, second) if type(term) is float and term]
        left = max(a.smallest, b.smallest) * 2.0**-54
        smallest = constants[0] * 2.0**-54 if constants else min(a.smallest, b.smallest, left)
        return Size(max(smallest, TINIEST), (a.largest + b.largest) * _MARGIN)
    if not (a.largest and b.largest):
        return Size(math.inf, 0.0)
    a_least, b_least = max(a.smallest, TINIEST), max(b.smallest, TINIEST)
    if operator == "*":
        smallest, largest = a_least * b_least, a.largest * b.largest
    else:
        smallest, largest = a_least / b.largest, a.largest / b_least
    return Size(smallest / _MARGIN, largest * _MARGIN) if smallest == smallest and largest == largest else Size(0.0)
