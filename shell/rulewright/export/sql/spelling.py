"""How SQL spells the primitives, as sqlglot trees.

Functions are given by name, so that sqlglot writes them as they stand and does not put near relatives in their place.
"""

from __future__ import annotations

import math
import re
import sys
from collections.abc import Callable
from functools import cache, reduce
from typing import Any, ClassVar

from sqlglot import Dialect as Library
from sqlglot import exp

from rulewright.errors import ExportError, Problem, harmless
from rulewright.knowledge.types import SMALLEST_INTEGER
from rulewright.language.spelling import quote
from rulewright.tables.columns import EPOCH

Sql = Any
"""A sqlglot expression."""

_NUMBER = "^[-+]?([0-9]+[.]?[0-9]*|[.][0-9]+)([eE][-+]?[0-9]{1,4})?$"
_WHOLE = "^[-+]?[0-9]+([.]0*)?$"
_DATE = "^[0-9]{4}-[0-9]{2}-[0-9]{2}([ T][0-9]{2}:[0-9]{2}[-+0-9:.Z]*)?$"
_OPERATORS = {
    "+": exp.Add,
    "-": exp.Sub,
    "*": exp.Mul,
    "<": exp.LT,
    "<=": exp.LTE,
    ">": exp.GT,
    ">=": exp.GTE,
    "equal": exp.EQ,
    "all": exp.And,
    "any": exp.Or,
    "concat": exp.DPipe,
    "like": exp.Like,
}
_SAME_NAMES = ("abs", "sqrt", "exp", "floor", "least", "greatest", "lower", "length", "replace", "substr")


def call(name: str, *arguments: Sql) -> Sql:
    return exp.Anonymous(this=name, expressions=list(arguments))


def enclosed(tree: Sql) -> Sql:
    is_open = isinstance(tree, exp.Binary | exp.Not | exp.In | exp.Neg) and not isinstance(tree, exp.Dot)
    return exp.Paren(this=tree) if is_open else tree


def infix(operator: Callable[..., Sql], *operands: Sql) -> Sql:
    is_logic = operator in (exp.And, exp.Or)
    parts = (each if is_logic and not isinstance(each, exp.Connector) else enclosed(each) for each in operands)
    return reduce(lambda left, right: operator(this=left, expression=right), parts)


def case(*parts: Sql) -> Sql:
    """Each condition followed by its result, and last any result for when none holds."""
    branches = [exp.If(this=when, true=then) for when, then in zip(parts[::2], parts[1::2], strict=False)]
    return exp.Case(ifs=branches, default=parts[-1] if len(parts) % 2 else None)


def is_null(tree: Sql) -> Sql:
    return exp.Is(this=enclosed(tree), expression=exp.Null())


class Dialect:
    """A method named `do_x` spells the primitive `x`."""

    name: ClassVar[str]
    title: ClassVar[str]
    types: ClassVar[dict[type, str]] = {int: "BIGINT", float: "DOUBLE", str: "TEXT"}
    most_stages: ClassVar[int] = 1500
    """The time taken to plan a query grows faster than the square of its stages."""
    usual_stages: ClassVar[int] = sys.maxsize
    depth_setting: ClassVar[str] = ""
    """What allows more stages than that."""
    nests_stages: ClassVar[bool] = False
    """Whether each stage is a subquery of the next, and not a part of WITH."""
    stored_every: ClassVar[int | None] = None
    """How many stages apart the rows are stored, where planning a long chain would take quadratic time."""
    longest_name: ClassVar[int | None] = None
    ignores_case: ClassVar[bool] = True
    fails_on_extremes: ClassVar[bool] = False
    """Whether a real number that overflows, or underflows to zero, is an error."""
    unsafe: ClassVar[str] = ""
    """A pattern for characters that mean something more even inside quotes."""
    space: ClassVar[str]
    float_types: ClassVar[tuple[str, ...]]

    def spell(self, primitive: str, *operands: Sql) -> Sql:
        if method := getattr(self, f"do_{primitive}", None):
            return method(*operands)
        if primitive in _SAME_NAMES:
            return call(primitive.upper(), *operands)
        if primitive == "/":
            return exp.Div(this=enclosed(operands[0]), expression=enclosed(operands[1]), **self._division())
        return self.quotient(*operands) if primitive == "//" else infix(_OPERATORS[primitive], *operands)

    def _division(self) -> dict[str, bool]:
        """The operands have the right type already, and the divisor is never zero."""
        library = Library.get_or_raise(self.name)
        return {"typed": library.TYPED_DIVISION, "safe": library.SAFE_DIVISION}

    # ---- Literals

    def literal(self, value: Any) -> Sql:
        if type(value) is bool:
            return exp.Boolean(this=value)
        if type(value) is str:
            return self.string(value)
        if type(value) is float:
            return self.real(value) if math.isfinite(value) else self.infinity(value)
        if value == SMALLEST_INTEGER:
            return infix(exp.Sub, self.literal(value + 1), self.literal(1))
        return signed(str(value))

    def real(self, number: float) -> Sql:
        # Without an exponent it would be a decimal.
        return signed(repr(number) if "e" in repr(number) else f"{number!r}e0")

    def infinity(self, number: float) -> Sql:
        return self.cast(self.string("Infinity" if number > 0 else "-Infinity"), float)

    def string(self, text: str) -> Sql:
        if "\0" in text:
            raise ExportError(Problem(f"SQL cannot hold the null character in {quote(text)}", hint="take it out"))
        odd = {letter for letter in text if harmless(letter) != letter or letter in "\t\n\xa0"}
        pieces = re.split(f"({'|'.join(filter(None, [self.unsafe, *odd]))})", text) if odd or self.unsafe else [text]
        parts = [
            self.character(piece) if at % 2 else exp.Literal.string(piece)
            for at, piece in enumerate(pieces)
            if piece or not text
        ]
        return infix(exp.DPipe, *parts) if parts[1:] else parts[0]

    def character(self, letter: str) -> Sql:
        return call("CHR", self.literal(ord(letter)))

    def cast(self, tree: Sql, kind: type | str) -> Sql:
        return exp.Cast(this=tree, to=_data_type(self.types[kind] if isinstance(kind, type) else kind).copy())

    # ---- Logic and arithmetic

    def do_not(self, operand: Sql) -> Sql:
        return exp.Not(this=enclosed(operand))

    def do_cases(self, *parts: Sql) -> Sql:
        return case(*parts)

    def do_among(self, subject: Sql, values: list[Sql]) -> Sql:
        return exp.In(this=enclosed(subject), expressions=values)

    def do_log(self, number: Sql) -> Sql:
        return call("LN", number)

    def do_real(self, operand: Sql) -> Sql:
        return self.cast(operand, float)

    def do_integer(self, operand: Sql) -> Sql:
        return self.cast(operand, int)

    def do_third_on(self, text: Sql) -> Sql:
        return call("SUBSTR", text, self.literal(3))

    def quotient(self, first: Sql, second: Sql) -> Sql:
        return self.spell("/", first, second)

    # ---- Cells

    def do_text(self, cell: Sql) -> Sql:
        return call("COALESCE", self.cast(cell, str), self.string(""))

    def do_trimmed(self, text: Sql) -> Sql:
        return self.substituted(text, f"^{self.space}+|{self.space}+$", "")

    def do_single_spaced(self, text: Sql) -> Sql:
        return self.substituted(text, f"{self.space}+", " ")

    def substituted(self, text: Sql, pattern: str, replacement: str) -> Sql:
        return call("REGEXP_REPLACE", text, *map(self.string, (pattern, replacement, "g")))

    def matches(self, text: Sql, pattern: str) -> Sql:
        raise NotImplementedError

    def do_has_other_than(self, text: Sql, ranges: Sql) -> Sql:
        return self.matches(text, f"[^{ranges.name}]")

    def do_contains(self, text: Sql, part: Sql) -> Sql:
        return infix(exp.GT, call("INSTR", text, part), self.literal(0))

    def type_of(self, cell: Sql) -> Sql:
        return call("TYPEOF", cell)

    def do_is_float(self, cell: Sql) -> Sql:
        return self.do_among(self.type_of(cell), list(map(self.string, self.float_types)))

    def do_is_list(self, cell: Sql) -> Sql:
        """Whether it is a list that is written in square brackets."""
        return self.literal(False)

    def do_is_number(self, text: Sql) -> Sql:
        return self.matches(text, _NUMBER)

    def do_is_whole(self, text: Sql) -> Sql:
        return self.matches(text, _WHOLE)

    def do_read_number(self, text: Sql, cell: Sql) -> Sql:
        """By way of its digits, so that a decimal, or a 32-bit 0.1, is the number that it looks like."""
        return self.cast(text, float)

    def do_read_whole(self, text: Sql) -> Sql:
        return self.cast(call("SPLIT_PART", text, self.string("."), self.literal(1)), int)

    def do_is_date(self, text: Sql) -> Sql:
        return self.matches(text, _DATE)

    def do_read_date(self, text: Sql) -> Sql:
        days = infix(exp.Sub, self.cast(text, "DATE"), self.cast(self.string("1970-01-01"), "DATE"))
        return infix(exp.Add, days, self.literal(EPOCH))

    def do_date(self, ordinal: Sql) -> Sql:
        days = self.cast(infix(exp.Sub, ordinal, self.literal(EPOCH)), "INT")
        return infix(exp.Add, self.cast(self.string("1970-01-01"), "DATE"), days)

    # ---- The query

    def fail(self, message: Sql) -> Sql:
        """A truth value that stops the query instead, with the message in the error."""
        raise NotImplementedError

    def fenced(self, select: exp.Select) -> exp.Select:
        """Stops the database from copying a stage's expressions into each place that uses them."""
        return select

    def sealed(self, result: Sql) -> Sql:
        """Stops a filter on the result from being pushed down through the stages, doubling at each."""
        return result

    def whole_row(self, alias: exp.Identifier) -> Sql:
        return exp.Column(this=alias)

    def field(self, row: Sql, name: Sql) -> Sql:
        return exp.Dot(this=row, expression=name)

    def only_checked(self, select: exp.Select) -> Sql:
        """A condition that always holds, in which the names of a query without rows are looked up."""
        return exp.Not(this=exp.Exists(this=select))


def signed(number: str) -> Sql:
    size = exp.Literal(this=number.lstrip("-"), is_string=False)
    return exp.Neg(this=size) if number.startswith("-") else size


@cache
def _data_type(name: str) -> exp.DataType:
    return exp.DataType.build(name)
