"""Runs exported rules in Python and in databases, and gives the answers in one form, to compare with the performer's.

An outcome is each goal's (value, certainty, rules), or REFUSED.
"""

import datetime
import random
import re
import sqlite3

import duckdb

import rulewright
from rulewright.export.targets import export
from rulewright.knowledge import types as t
from rulewright.language.spelling import quote
from tests.support.programs import Generated

REFUSED = "refused"
NAMES = [
    *("class", "end", "select", "true", "min", "given", "run", "result", "Found", "problem", "accepted", "stage_1"),
    *('a"b', "it's", "back`tick", "back\\slash", "two words", "line\nbreak", "; DROP TABLE cases; --", "/* x */"),
    *(
        "{$i x}",
        "(* *)",
        "größe",
        "名前",
        "9 lives",
        "_",
        "a.b",
        "%s",
        "{0}",
        "__import__('os')",
        "x" * 45,
        "ﬁn",
        "Math",
    ),
]
VALUES = [
    *(
        "O'Brien",
        'say "hi"',
        "back\\slash",
        "\\",
        "\\'",
        "'); DROP TABLE cases; --",
        "${HOME}",
        "100%",
        "-5",
        "AA",
        "Aa",
    ),
    *(
        "Élan vital",
        "名前",
        "tab\there",
        "line\nbreak",
        "\x1b[31m",
        '"""',
        "None",
        "end",
        "a - b",
        "1",
        "x" * 300,
        "& !",
    ),
]


class Hostile(Generated):
    """A random knowledge base in which every name and value is one that could break out of its quotes."""

    def __init__(self, seed):
        super().__init__(seed)
        chance = random.Random(seed)
        names = sorted(set(re.findall(r"\b[xmg]\d(?:_\d)?\b", self.text)))
        self.names = dict(zip(names, chance.sample(NAMES, min(len(names), len(NAMES))), strict=False))
        words = ["red", "green", "blue", "low", "mid", "high", "home", "house", "flat", "boat", "ann", "bob"]
        self.words = dict(zip(words, chance.sample(VALUES, len(words)), strict=True))
        listable = [value for value in VALUES if not re.search("[,;|\t\n]", value)]
        self.words |= zip("pqr", chance.sample(listable, 3), strict=True)
        spelt = {old: quote(new, "`") for old, new in self.names.items()}
        spelt |= {old: quote(new) for old, new in self.words.items()}
        self.text = re.sub(r"\w+", lambda found: spelt.get(found[0], found[0]), self.text)

    def case(self, blanks=0.25, doubts=0.2):
        def renamed(value):
            return list(map(renamed, value)) if isinstance(value, list) else self.words.get(value, value)

        case = super().case(blanks, doubts)
        return {self.names.get(name, name): (renamed(value), cf) for name, (value, cf) in case.items()}


def trial(seed):
    """A random knowledge base, with cases for it. Half are hostile, and a third have doubtful answers."""
    generated = (Hostile if seed % 2 else Generated)(seed)
    cases = [generated.case(blanks, 0.4 * (seed % 3 == 0)) for blanks in (0, 0, 0, 0, 0.2, 0.2, 0.4, 0.4, 0.7, 1)]
    graded = [{name: v if cf == 1 else rulewright.Graded(v, cf) for name, (v, cf) in case.items()} for case in cases]
    return rulewright.loads(generated.text), graded


def outcome(run, error, case):
    try:
        return {goal: (found.value, found.certainty, "; ".join(found.rules)) for goal, found in run(case).items()}
    except error:
        return REFUSED


def performed(kb, cases):
    return [outcome(kb.run, rulewright.CaseError, case) for case in cases]


def python_module(kb):
    module = {"__name__": "exported"}
    exec(compile(export(kb.program, "python"), "exported.py", "exec"), module)
    return module


def in_python(kb, cases):
    module = python_module(kb)
    return [outcome(module["run"], module["CaseError"], case) for case in cases]


def split(answer):
    return tuple(answer) if isinstance(answer, rulewright.Graded) else (answer, 1.0)


def listed(words):
    return "; ".join(words) or "{}"


class Database:
    mark = "?"
    types = {t.Boolean: "BOOLEAN", t.Integer: "BIGINT", t.Number: "DOUBLE PRECISION", t.Date: "DATE"}  # noqa: RUF012

    def __init__(self, dialect, connection, error):
        self.dialect, self.connection, self.error = dialect, connection, error

    def fill(self, columns, rows, table="cases"):
        """`columns` has the SQL type of each."""
        name = '"{}"'.format
        declared = ", ".join(f"{name(column.replace(*QUOTES))} {type_}" for column, type_ in columns.items())
        self.connection.execute(f"DROP TABLE IF EXISTS {table}")
        self.connection.execute(f"CREATE TABLE {table} ({declared})")
        row = f"({', '.join([self.mark] * len(columns))})"
        cells = [self.cell(cell) for each in rows for cell in each]
        self.connection.execute(f"INSERT INTO {table} VALUES {', '.join([row] * len(rows))}", cells)

    def cell(self, value):
        return str(value) if self.dialect == "sqlite" and isinstance(value, datetime.date) else value

    def select(self, query):
        """The headings, and the rows."""
        cursor = self.connection.execute(query)
        return [column[0] for column in cursor.description], cursor.fetchall()

    def decide(self, kb, query):
        try:
            headings, rows = self.select(query)
        except self.error as error:
            if not re.search("rulewright refuses a row: [^'|]", str(error)):
                raise
            return REFUSED
        ends = ("", "_certainty", "_rules")
        assert headings[-3 * len(kb.goals) :] == [goal + end for goal in kb.goals for end in ends]
        return [dict(self._goals(kb, row[-3 * len(kb.goals) :])) for row in rows]

    def _goals(self, kb, cells):
        for goal, value, certainty, rules in zip(kb.program.goals, cells[::3], cells[1::3], cells[2::3], strict=True):
            assert (value is None) == (certainty is None)
            if value is not None and isinstance(goal.type, t.Date):
                value = datetime.date.fromisoformat(str(value))
            yield goal.name, (value, certainty or 0.0, rules)

    def check(self, kb, cases):
        """Asserts that the query answers, or refuses, each case as the performer does."""
        inputs = kb.program.inputs
        columns = {each.name: self.types.get(type(each.type), "TEXT") for each in inputs}
        is_graded = any(isinstance(answer, rulewright.Graded) for case in cases for answer in case.values())
        if is_graded:
            columns |= {f"{each.name}_certainty": self.types[t.Number] for each in inputs}
        query = export(kb.program, "sql", dialect=self.dialect, columns=list(columns) if is_graded else None)
        rows, expected = [], []
        for case, found in zip(cases, performed(kb, cases), strict=True):
            values, certainties = zip(*(split(case.get(each.name)) for each in inputs), strict=True)
            row = [listed(value) if isinstance(value, list) else value for value in values]
            row += certainties * is_graded
            if found is REFUSED:
                self.fill(columns, [row])
                assert self.decide(kb, query) is REFUSED, f"{case} in\n{kb.text}"
            else:
                rows.append(row)
                expected.append(
                    {g: (listed(v) if isinstance(v, list) else v, *rest) for g, (v, *rest) in found.items()}
                )
        if rows:
            self.fill(columns, rows)
            assert_same(self.decide(kb, query), expected, rows, kb)


QUOTES = '"', '""'


def assert_same(found, expected, cases, kb):
    assert found is not REFUSED, kb.text
    for case, one, other in zip(cases, found, expected, strict=True):
        assert one == other, f"{one}\nnot {other}\nfor {case} in\n{kb.text[:5000]}"


def embedded(dialect):
    if dialect == "duckdb":
        return Database(dialect, duckdb.connect(config={"threads": 1}), duckdb.Error)
    return Database(dialect, sqlite3.connect(":memory:"), sqlite3.Error)
