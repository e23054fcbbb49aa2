"""Where each database differs from the rest."""

from __future__ import annotations

from functools import cache

from sqlglot import exp

from rulewright.export.graph import digits
from rulewright.export.sql.spelling import Dialect, Sql, call, case, infix, is_null, signed
from rulewright.tables.columns import EPOCH

_JULIAN_DAY_0 = 1_721_424.5


@cache
def _spaces() -> list[int]:
    """What is stripped from the ends of a cell: Unicode's white space."""
    return [code for code in range(0x3001) if chr(code).isspace() and not 0x1C <= code <= 0x1F]


class DuckDB(Dialect):
    name, title = "duckdb", "DuckDB"
    usual_stages, depth_setting = 900, "max_expression_depth"
    space = r"[\s\v\x85\pZ]"
    float_types = ("FLOAT", "DOUBLE")

    def quotient(self, first: Sql, second: Sql) -> Sql:
        return infix(exp.IntDiv, first, second)

    def matches(self, text: Sql, pattern: str) -> Sql:
        return call("REGEXP_MATCHES", text, self.string(pattern))

    def do_is_list(self, cell: Sql) -> Sql:
        return infix(exp.Like, self.type_of(cell), self.string("%]"))

    def fail(self, message: Sql) -> Sql:
        return call("ERROR", message)

    def only_checked(self, select: exp.Select) -> Sql:
        # Anything more would be planned as a join, which need not keep the order of the rows.
        return infix(exp.NEQ, self.type_of(select.subquery()), self.string(""))


class PostgreSQL(Dialect):
    name, title = "postgres", "PostgreSQL"
    stored_every = 30
    longest_name = 63
    ignores_case = False
    fails_on_extremes = True
    unsafe = r"\\"  # It is an escape where standard_conforming_strings is off.
    space = r"[\s\u0085\u00a0\u1680\u2000-\u200a\u2028\u2029\u202f\u205f\u3000]"
    float_types = ("real", "double precision")

    def real(self, number: float) -> Sql:
        return self.cast(signed(repr(number)), float)

    def do_text(self, cell: Sql) -> Sql:
        return exp.Collate(this=super().do_text(cell), expression=exp.to_identifier("C", quoted=True))

    def substituted(self, text: Sql, pattern: str, replacement: str) -> Sql:
        return call("REGEXP_REPLACE", text, exp.ByteString(this=pattern), self.string(replacement), self.string("g"))

    def matches(self, text: Sql, pattern: str) -> Sql:
        return infix(exp.RegexpLike, text, self.string(pattern))

    def do_contains(self, text: Sql, part: Sql) -> Sql:
        return infix(exp.GT, call("STRPOS", text, part), self.literal(0))

    def type_of(self, cell: Sql) -> Sql:
        return self.cast(call("PG_TYPEOF", cell), str)

    def fail(self, message: Sql) -> Sql:
        return self.cast(message, "BOOLEAN")

    def fenced(self, select: exp.Select) -> exp.Select:
        return select.offset(0, copy=False)

    def field(self, row: Sql, name: Sql) -> Sql:
        return super().field(exp.Paren(this=row), name)


class SQLite(Dialect):
    """It has no regular expressions, and no rows as values."""

    name, title = "sqlite", "SQLite"
    float_types = ("real",)

    def real(self, number: float) -> Sql:
        return signed(digits(number))

    def infinity(self, number: float) -> Sql:
        return signed("9e999" if number > 0 else "-9e999")

    def character(self, letter: str) -> Sql:
        return call("CHAR", self.literal(ord(letter)))

    def do_least(self, *numbers: Sql) -> Sql:
        return call("MIN", *numbers)

    def do_greatest(self, *numbers: Sql) -> Sql:
        return call("MAX", *numbers)

    def do_trimmed(self, text: Sql) -> Sql:
        return call("TRIM", text, call("CHAR", *map(self.literal, _spaces())))

    def do_single_spaced(self, text: Sql) -> Sql:
        """Runs of up to eight spaces. A cell with a longer one is refused."""
        for spaces in ("\t", "\xa0", "    ", "  ", "  "):
            text = call("REPLACE", text, self.string(spaces), self.string(" "))
        return text

    def do_has_other_than(self, text: Sql, ranges: Sql) -> Sql:
        return infix(exp.Glob, text, self.string(f"*[^{ranges.name}]*"))

    def _numeric(self, text: Sql) -> Sql:
        numeric = exp.DataType(this=exp.DataType.Type.USERDEFINED, kind="NUMERIC")
        return exp.Cast(this=text, to=numeric)

    def do_is_number(self, text: Sql) -> Sql:
        # Text that is compared with a number is converted only if all of it is a number.
        return infix(exp.EQ, self._numeric(text), text.copy())

    def do_is_whole(self, text: Sql) -> Sql:
        digits_only = self.do_not(infix(exp.Glob, text.copy(), self.string("*e*")))
        return infix(exp.And, infix(exp.EQ, self.cast(text, int), text.copy()), digits_only)

    def do_read_number(self, text: Sql, cell: Sql) -> Sql:
        # The text of a real number has only 15 digits.
        return case(self.do_is_float(cell), cell.copy(), self.cast(text, float))

    def do_read_whole(self, text: Sql) -> Sql:
        return self.cast(text, int)

    def do_is_date(self, text: Sql) -> Sql:
        day = call("SUBSTR", text, self.literal(1), self.literal(10))
        is_day = exp.Is(this=call("DATE", day.copy(), self.string("+0 days")), expression=day)
        return infix(exp.And, is_day, self.do_not(is_null(call("DATE", text.copy()))))

    def do_read_date(self, text: Sql) -> Sql:
        return self.cast(infix(exp.Sub, call("JULIANDAY", text), self.real(_JULIAN_DAY_0)), int)

    def do_date(self, ordinal: Sql) -> Sql:
        return call("DATE", infix(exp.Add, ordinal, self.real(_JULIAN_DAY_0)))

    def fail(self, message: Sql) -> Sql:
        return call("JSON_EXTRACT", self.string("{}"), message)

    def fenced(self, select: exp.Select) -> exp.Select:
        return select.limit(self.literal(-1), copy=False).offset(0, copy=False)


class Spark(Dialect):
    name, title = "spark", "Spark"
    most_stages = 150
    usual_stages, depth_setting = 60, "spark.sql.analyzer.maxIterations"
    nests_stages = True  # It runs out of memory in analysing a long WITH.
    unsafe = r"\$(?=\{)"  # It would be replaced by a setting.
    space = r"[\s\x85\p{Z}]"
    float_types = ("float", "double")

    def sealed(self, result: Sql) -> Sql:
        # Always true, but the optimiser takes it as non-deterministic, and so moves no filter past it.
        return case(infix(exp.GTE, call("SPARK_PARTITION_ID"), self.literal(0)), result)

    def character(self, letter: str) -> Sql:
        return self.cast(call("UNHEX", self.string(letter.encode().hex())), str)

    def quotient(self, first: Sql, second: Sql) -> Sql:
        return infix(exp.IntDiv, first, second)

    def do_floor(self, number: Sql) -> Sql:
        # Its own FLOOR gives an integer, and so stops at 64 bits.
        is_small = infix(exp.LT, call("ABS", number.copy()), self.real(2.0**53))
        return case(is_small, self.cast(call("FLOOR", number.copy()), float), number)

    def substituted(self, text: Sql, pattern: str, replacement: str) -> Sql:
        return call("REGEXP_REPLACE", text, self.string(pattern), self.string(replacement))

    def matches(self, text: Sql, pattern: str) -> Sql:
        return infix(exp.RegexpLike, text, self.string(pattern))

    def do_is_list(self, cell: Sql) -> Sql:
        return infix(exp.Like, self.type_of(cell), self.string("array%"))

    def do_read_date(self, text: Sql) -> Sql:
        # Where a cast gives null for a day that the calendar lacks, it becomes a day before the first.
        days = infix(exp.Add, call("UNIX_DATE", self.cast(text, "DATE")), self.literal(EPOCH))
        return call("COALESCE", days, self.literal(0))

    def fail(self, message: Sql) -> Sql:
        return call("RAISE_ERROR", message)

    def whole_row(self, alias: exp.Identifier) -> Sql:
        return call("STRUCT", exp.Column(this=exp.Star(), table=alias))


DIALECTS = {dialect.name: dialect for dialect in (DuckDB(), SQLite(), PostgreSQL(), Spark())}
