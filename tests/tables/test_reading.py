"""A table as people save it gives the clean one's result, or a message that names the cause."""

import datetime

import pytest

import rulewright
from rulewright import TableError
from rulewright.critic.examples import read_examples
from rulewright.tables.frames import as_table
from rulewright.tables.reading import Reading

CLEAN = """code,joined,income,job,ok
007,2024-01-31,1234.5,self employed,true
012,2024-03-04,,salaried,false
007,2023-12-01,-20000,salaried,true
"""
EXPECTED = {
    "code": ["007", "012", "007"],
    "joined": [datetime.date(2024, 1, 31), datetime.date(2024, 3, 4), datetime.date(2023, 12, 1)],
    "income": [1234.5, None, -20000],
    "job": ["self employed", "salaried", "salaried"],
    "ok": [True, False, True],
}


def edited(*pairs, text=CLEAN):
    for old, new in zip(pairs[::2], pairs[1::2], strict=True):
        assert old in text
        text = text.replace(old, new)
    return text


def dated(*dates):
    return edited(
        *(part for pair in zip(("2024-01-31", "2024-03-04", "2023-12-01"), dates, strict=True) for part in pair)
    )


@pytest.fixture
def read(tmp_path):
    def cells(text, /, **reading):
        (tmp_path / "t.csv").write_text(text, encoding="utf-8", newline="")
        table = as_table(tmp_path / "t.csv", Reading(**reading))
        examples = read_examples(table, table.frame.columns[-1])
        columns = {feature.name: feature.column for feature in (*examples.features, examples.target)}
        held = {name: [column.cell(row)[0] for row in range(len(column))] for name, column in columns.items()}
        return {
            name: [v if v is None else columns[name].type.show(v) for v in held[name]] for name in held
        }, table.notes

    return cells


@pytest.mark.parametrize(
    ("text", "said"),
    [
        (CLEAN, ""),
        (edited("\n", "\r\n"), ""),
        (CLEAN.strip(), ""),
        (edited(",", "\t"), "tabs"),
        (edited(",", ";", "1234.5", "1.234,5", "20000", "20.000"), "decimal comma"),
        ("sep=|\n" + edited(",", "|"), "bars"),
        (edited("1234.5", '"1,234.50"', "-20000", '"(20,000)"'), "thousands"),
        (edited("1234.5", "€ 1 234.5", "-20000", "−20\u00a0000 €"), "€"),
        (edited("-20000", "20000-"), ""),
        ("Members, 2024\nExported on Monday\n\n" + CLEAN, "line 4"),
        ("Members,,,,\n,,,,\n" + CLEAN, "line 3"),
        (edited("\n012", "\n\n,,,,\n012") + "\n,,,,\n", ""),
        (edited("\n", ",,\n"), ""),
        (edited(",", " , "), ""),
        (edited("self employed", ' "self employed" '), ""),
        (edited("true", "TRUE", "salaried,false", "salaried ,False"), ""),
        (edited(",,", ",?,"), "?"),
        (edited(",,", ",N/A,"), "N/A"),
        (edited(",,", ",NULL,"), "NULL"),
        (dated("31/01/2024", "04/03/2024", "1/12/2023"), "day first"),
        (dated("1/31/2024", "3/4/2024", "12/1/2023"), "month first"),
        (dated("31 Jan 2024", '"March 4th, 2024"', "2023/12/01 00:00:00"), ""),
    ],
)
def test_reads_as_the_clean_table(read, text, said):
    cells, notes = read(text)
    assert cells == EXPECTED
    assert said in " ".join(notes)


@pytest.mark.parametrize(
    ("text", "message", "reading", "column", "expected"),
    [
        (
            edited("1234.5", '"1,234"'),
            r":2: .*1234 or 1\.234\n.*--decimal",
            {"decimal": "comma"},
            "income",
            [1.234, None, -20000],
        ),
        (edited(",", ";", "1234.5", "1.234"), "--decimal", {"decimal": "comma"}, "income", [1234, None, -20000]),
        (
            edited("2024-01-31", "01/02/2024"),
            r":2: .*2024-02-01 or 2024-01-02\n.*--dates",
            {"dates": "mdy"},
            "joined",
            [datetime.date(2024, 1, 2), *EXPECTED["joined"][1:]],
        ),
        (
            edited("self employed", "Aa", "salaried", "AA"),
            "AA and Aa.*\n.*--letter-case",
            {"letter_case": "keep"},
            "job",
            ["Aa", "AA", "AA"],
        ),
        (edited(",,", ",tbd,"), ':3: .*"tbd"\n.*--missing', {"missing": ("tbd",)}, "income", EXPECTED["income"]),
        (edited(",,", ",tbd,"), "--text", {"text": ("income",)}, "income", ["1234.5", "tbd", "-20000"]),
        (
            CLEAN + "Total,,-18765.5,,\n",
            ":5: .*totals.*\n.*--skip-footer 1",
            {"skip_footer": 1},
            "code",
            EXPECTED["code"],
        ),
        (CLEAN + "\nSource: our records\n", ":6: .*\n.*--skip-footer 1", {"skip_footer": 1}, "code", EXPECTED["code"]),
    ],
)
def test_two_readings_are_refused_until_a_flag_settles_it(read, text, message, reading, column, expected):
    with pytest.raises(TableError, match=message):
        read(text)
    assert read(text, **reading)[0][column] == expected


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "is empty"),
        ("a,b\n", "no rows"),
        ("1,2\n3,4\n", "looks like data"),
        (edited("joined", "code"), "two columns"),
        (edited(",,", ","), ":3: this row has 4 cells"),
        (edited("1234.5", "1,234.5"), ":2: this row has 6 cells"),
        (edited("self", '"self'), ":2: a quoted cell"),
        (CLEAN + CLEAN, ":5: this row repeats the headings"),
        (edited("1234.5", "$5", "-20000", "€5"), "mixes"),
        (edited("-20000", '"2,5"'), "has both"),
        (dated("31/01/24", "04/03/24", "01/12/23"), "year in full"),
        (edited("self employed", '"self\nemployed"', ",,", ",tbd,"), ":4: "),
    ],
)
def test_a_broken_table_is_refused(read, text, message):
    with pytest.raises(TableError, match=message):
        read(text)


def test_spellings_of_one_value_merge_and_real_values_are_not_taken_for_blanks(read):
    cells, notes = read(
        "region,sign,job,y\nNA,-,none,a\nEU,+,Salaried,a\nUS,-,salaried,a\nEU,+,salaried.,\nEU,+,salaried,b\n"
    )
    assert cells == {
        "region": ["NA", "EU", "US", "EU"],
        "sign": ["-", "+", "-", "+"],
        "job": ["none", *["salaried"] * 3],
        "y": list("aaab"),
    }
    assert "Left out 1 row with no y." in notes


def test_a_spreadsheets_numbers_for_dates_are_pointed_out_and_read_on_request(read):
    serials = dated("45322", "45355.75", "45261")
    cells, notes = read(serials)
    assert cells["joined"] == [45322, 45355.75, 45261]
    assert "45322 may be a spreadsheet's number for 2024-01-31 (--dates serial)" in " ".join(notes)
    cells, notes = read(serials, dates="serial")
    assert (cells, notes[-1]) == (EXPECTED, "Left out the times of day in joined.")
    assert read(edited("joined", "salary", text=serials), dates="serial")[0]["salary"][0] == 45322
    kb = rulewright.loads("input x: date goal g: date rule if true then g = x")
    with pytest.raises(TableError, match="2024-01-31, pass --dates serial"):
        kb.run_table({"x": [45322]})
    assert kb.run_table({"x": [45322, "2024-03-04"]}, dates="serial")["g"].tolist() == EXPECTED["joined"][:2]


def test_a_doubtful_decimal_mark_is_settled_only_by_other_columns_of_numbers(read):
    assert read("x;z;y\n1.234;2,5;a\n2.345;3;b\n")[0]["x"] == [1234, 2345]
    with pytest.raises(TableError, match="could be 1234 or"):
        read("x;z;y\n1.234;2,5;a\n2.345;c;b\n3;d;b\n")


def test_a_version_is_not_a_date(read):
    assert read("x,y\n1.2.3,a\n1.10.12,b\n")[0]["x"] == ["1.2.3", "1.10.12"]


@pytest.mark.parametrize(
    ("type_", "cells", "message"),
    [
        ("0..<1", [0, 1], "row 2: x must be .*below 1"),
        ("1..2", [1, 2, 0.5], "row 3: x must be"),
        ('unit "£"', ["€5"], '"€5" is not in £'),
        ('unit "USD"', ["5 EUR"], "is not in USD"),
    ],
)
def test_a_number_must_fit_its_range_and_its_currency(type_, cells, message):
    with pytest.raises(TableError, match=message):
        rulewright.loads(f"input x: number {type_} goal g: number rule if true then g = x").run_table({"x": cells})


def test_a_percentage_needs_its_unit_declared():
    rules = "input x: number {} goal g: number rule if true then g = x"
    with pytest.raises(TableError, match="a percentage or a fraction"):
        rulewright.loads(rules.format("")).run_table({"x": ["12%"]})
    with pytest.warns(rulewright.TableWarning):
        assert rulewright.loads(rules.format('unit "%"')).run_table({"x": ["12%"]})["g"][0] == 12
