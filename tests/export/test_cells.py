"""A query reads cells as `run --cases` does. What it cannot read in that way it refuses."""

import datetime
import warnings
from decimal import Decimal

import pytest

import rulewright
from rulewright.export.targets import export
from tests.support.exports import REFUSED, listed

CHOICE = '{self_employed, "Élan vital", "AA", "Aa", "-5", "1", yes, "n/a", straße also "road", "a, b"}'
SPELLINGS = {
    "boolean": ([" Yes", "f", "1.0", "TRUE", "?", "", None, "unknown"], ["maybe", "2"]),
    "number 0..100": (
        [" 1.5\u00a0", "1e2", ".5", "+5.", "N/A", "nan", "-", "0.30000000000000004"],
        ["101", "x", "inf"],
    ),
    "integer": (["7.0", "-9007199254740993", "1e3", "007", "null"], ["7.5", "1e30"]),
    "date": (["2024-02-29", " 0900-03-01 ", "2026-04-06 13:00:00", "na"], ["2026-04", "soon"]),
    "symbol": (["\u3000Bob\t", "007", "na", "?", "7.0", " "], []),
    CHOICE: (
        [
            *("Self  Employed", "self-employed.", "ÉLAN-VITAL", "AA", "Aa", "-5", "'-5", "1.0", "True", "N/A"),
            *("STRASSE", "Straße", "Road", "a, b", "?", "NULL"),
        ],
        ["aa", "_5", "self - employed", "false"],
    ),
    'many {p, "two words", "-x", "a, b"}': (
        ["P", "{p, Two-Words}", "p;p | -x", "{}", "a, b", "p,,", "{ }", "unknown"],
        ["p, z", "pp", "p; a, b"],
    ),
}


def echo(type_, learned=False):
    rules = "rule if true then y = x"
    if type_.startswith("many"):
        rules = "".join(f'rule if [x = "{word}"] then y = "{word}"\n' for word in ("p", "two words", "-x", "a, b"))
    origin = 'learned y by id3 from "a.csv"' * learned
    return rulewright.loads(
        f"input x: {type_}\ngoal y: {type_}{' default {}' * type_.startswith('many')}\n{rules}\n{origin}"
    )


def by_performer(kb, cells):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        found = kb.run_table([{"x": cell} for cell in cells])
    return [listed(row["y"]) if isinstance(row["y"], list) else row["y"] for row in found]


def by_query(database, kb, cells, type_="TEXT", query=None):
    database.fill({"x": type_}, [[cell] for cell in cells])
    found = database.decide(kb, query or export(kb.program, "sql", dialect=database.dialect))
    return found if found is REFUSED else [row["y"][0] for row in found]


@pytest.mark.parametrize("type_", SPELLINGS, ids=lambda type_: type_[:7])
def test_text_is_read_as_the_performer_reads_it(database, type_):
    kb, (right, wrong) = echo(type_), SPELLINGS[type_]
    query = export(kb.program, "sql", dialect=database.dialect)
    assert by_query(database, kb, right, query=query) == [by_performer(kb, [cell])[0] for cell in right]
    for cell in wrong:
        with pytest.raises(rulewright.TableError):
            by_performer(kb, [cell])
        assert by_query(database, kb, [right[0], cell], query=query) is REFUSED, cell


@pytest.mark.parametrize(("type_", "cell"), [("date", "2026-02-30"), ("integer", "9223372036854775808")])
def test_what_the_database_cannot_convert_is_an_error_too(database, type_, cell):
    kb = echo(type_)
    database.fill({"x": "TEXT"}, [[cell]])
    with pytest.raises(database.error, match=cell):
        database.select(export(kb.program, "sql", dialect=database.dialect))


def test_learned_rules_take_a_new_word_as_unknown_but_never_a_word_that_they_know(database):
    kb = echo('{north, "é", "1"}', learned=True)
    cells = ["North", "east", "Zürich", "東京", "É"]
    assert by_query(database, kb, cells) == by_performer(kb, cells) == ["north", None, None, None, "é"]
    for cell in ("ｎｏｒｔｈ", "e\u0301", "1.00", "nºrth"):
        assert by_performer(kb, [cell]) != [None]
        assert by_query(database, kb, [cell]) is REFUSED, cell


def test_columns_of_other_types(database):
    assert by_query(database, echo("number"), [0.1 + 0.2, float("nan")], "DOUBLE PRECISION") == [0.1 + 0.2, None]
    assert by_query(database, echo("integer"), [7.0, 2.0**62], "DOUBLE PRECISION") == [7, 2**62]
    assert by_query(database, echo("symbol"), [7.0, 7.5], "DOUBLE PRECISION") == ["7", "7.5"]
    assert by_query(database, echo("{yes, no}"), [True, None], "BOOLEAN") == (
        REFUSED if database.dialect == "sqlite" else ["yes", None]
    )
    if database.dialect != "sqlite":
        assert by_query(database, echo("number"), [0.1], "REAL") == [0.1]
        assert by_query(database, echo("number"), [Decimal("1.15")], "DECIMAL(9, 4)") == [1.15]
        noon = datetime.datetime(2026, 4, 6, 12)
        assert by_query(database, echo("date"), [noon], "TIMESTAMP") == [noon.date()]
    if database.dialect in ("duckdb", "postgres"):
        kb = echo('many {p, "two words", "-x", "a, b"}')
        assert by_query(database, kb, [["-x", "p"], []], "TEXT[]") == ["p; -x", "{}"]
