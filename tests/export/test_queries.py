"""The table that a query reads, and the columns that it gives."""

import pytest

import rulewright
from rulewright.errors import ExportError
from rulewright.export.targets import export
from tests.export.test_agreement import layered, layered_cases
from tests.support.exports import REFUSED

KB = rulewright.loads("""
    input net_pay: number 0..  input unused: boolean
    goal rich: boolean
    rule high if [net_pay > 10] then rich cf 0.8
""")


def query(database, **options):
    return export(KB.program, "sql", dialect=database.dialect, **options)


def test_every_row_keeps_its_columns_and_its_place(database):
    rows = [["z", 20.0, "x"], ["a", 5.0, None], ["a", 5.0, None], ["m", None, "y"]]
    database.fill({"problem": "TEXT", "net_pay": "DOUBLE PRECISION", "true": "TEXT"}, rows, "stage_1")
    headings, found = database.select(query(database, table="stage_1"))
    assert headings == ["problem", "net_pay", "true", "rich", "rich_certainty", "rich_rules"]
    goals = [[True, 0.8, "high"], [False, 1.0, ""], [False, 1.0, ""], [None, None, ""]]
    assert [list(row) for row in found] == [row + own for row, own in zip(rows, goals, strict=True)]


def test_listed_columns_are_matched_and_renamed_as_run_does(database):
    columns = {"Net Pay": "BIGINT", "Rich": "TEXT", "net pay certainty": "DOUBLE PRECISION"}
    database.fill(columns, [[20, "no", 0.5]])
    headings, found = database.select(query(database, columns=list(columns)))
    assert headings == ["Net Pay", "Rich_given", "net pay certainty", "rich", "rich_certainty", "rich_rules"]
    assert found == [(20, "no", 0.5, True, 0.4, "high")]
    database.fill(columns, [[20, "no", 0.0]])
    assert database.decide(KB, query(database, columns=list(columns))) is REFUSED


@pytest.mark.parametrize(
    ("columns", "named"), [(["net_pay", "net_pay_certainty"], "net_pay_certainty"), (["pay", "other"], "net_pay")]
)
def test_a_column_that_is_missing_or_would_be_overlooked_is_an_error(database, columns, named):
    database.fill(dict.fromkeys(columns, "DOUBLE PRECISION"), [[20.0, 0.5]])
    with pytest.raises(database.error, match=named):
        database.select(query(database))


@pytest.mark.parametrize("outer", ["rich_rules FROM ({}) AS q", "count(*) FROM ({}) AS q WHERE rich"])
def test_a_bad_row_stops_any_query_that_reads_a_goal(database, outer):
    database.fill({"net_pay": "BIGINT"}, [[20], [-3]])
    with pytest.raises(database.error, match="net_pay must be a number, at least 0, not -3"):
        database.select("SELECT " + outer.format(query(database)))


def test_the_query_grows_in_step_with_the_rules_and_can_be_filtered(database):
    most = 12 if database.dialect == "spark" else 60  # Spark is slow to plan a long chain.
    short, long = (layered(layers, 1).export("sql", dialect=database.dialect) for layers in (most // 2, most))
    assert len(long) < 2.5 * len(short)
    database.fill({"a0": "BIGINT", "b": "TEXT", "n": "BIGINT"}, [[9, "p", 3]])
    assert database.select(f"SELECT count(*) FROM ({long}) AS q WHERE a{most} >= 0")[1] == [(1,)]


def test_a_query_that_no_database_could_plan_or_hold_is_refused(monkeypatch):
    monkeypatch.setattr("rulewright.export.sql.spelling.Dialect.most_stages", 5)
    with pytest.raises(ExportError, match="stages, and DuckDB can plan 5"):
        layered(12, 1).export("sql")
    monkeypatch.setattr("rulewright.export.sql.stages.MOST_COLUMNS", 3)
    with pytest.raises(ExportError, match="columns at once, and the limit is 3"):
        layered(2, 1).export("sql")


def test_stages_that_are_nested_as_for_spark_give_the_same_answers(duckdb, monkeypatch):
    assert "WITH" not in layered(3, 2).export("sql", dialect="spark")
    monkeypatch.setattr("rulewright.export.sql.spelling.Dialect.nests_stages", True)
    duckdb.check(layered(3, 2), layered_cases())


def test_a_chain_too_deep_for_recursion(sqlite):
    sqlite.check(layered(350, 1), layered_cases())


@pytest.mark.parametrize(
    ("text", "dialect", "message"),
    [
        ("goal `AA`: boolean goal `Aa`: boolean", "duckdb", 'goal Aa .* cannot tell the column "Aa" from "AA"'),
        ("goal a: boolean goal a_rules: boolean", "postgres", "goal a_rules cannot be exported to PostgreSQL"),
        (f"goal {'a' * 60}: boolean", "postgres", "more than 63 bytes"),
        ("goal `${a}`: boolean", "spark", "no name there can hold"),
        ('goal a: symbol rule odd if true then a = "\\u0000"', "sqlite", "rule odd .* null character"),
        ("goal a: boolean", "postgress", "did you mean postgres"),
    ],
)
def test_names_that_a_database_would_confuse_are_refused(text, dialect, message):
    with pytest.raises(ExportError, match=message):
        export(rulewright.loads(text).program, "sql", dialect=dialect)


def test_a_table_is_named_as_in_sql_but_is_always_quoted(duckdb):
    duckdb.connection.execute("""CREATE SCHEMA s; CREATE TABLE s."a.b; --" AS SELECT 20 AS net_pay""")
    assert duckdb.select(query(duckdb, table='s."a.b; --"'))[1] == [(20, True, 0.8, "high")]
    with pytest.raises(ExportError, match="not the name of a table"):
        query(duckdb, table="s.")
