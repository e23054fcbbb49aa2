"""Every format gives the same examples as CSV, and places its mistakes."""

import datetime
import json

import numpy as np
import polars as pl
import pytest
import xlsxwriter

from rulewright import TableError
from rulewright.critic.examples import read_examples
from rulewright.tables.frames import as_table
from rulewright.tables.reading import Reading

EXPECTED = {
    "code": ["007", "012", "007"],
    "joined": [datetime.date(2024, 1, 31), datetime.date(2024, 3, 4), datetime.date(2023, 12, 1)],
    "rate": [1.234, None, 1.5e-11],
    "job": ["self employed", "it's, odd", "self employed"],
    "class": ["1", "2", "2"],
}
ROWS = [list(row) for row in zip(*EXPECTED.values(), strict=True)]
ARFF = """% Generated
@RELATION jobs
@attribute code string
@attribute joined date "yyyy-MM-dd"
@ATTRIBUTE\t'rate' real [0,2] % a comment
@attribute job {'self employed', "it's, odd"}
@attribute class{1,2}

@data
007,2024-01-31,1.234,'self employed',1
012, 2024-03-04 ,?,'it\\'s, odd',2 % another
{0 007, 1 "2023-12-01", 2 1.5e-11, 4 2}
"""
NAMES = """| Generated
1, 2.
code: discrete 9.
joined: date.
rate: continuous.
note: ignore.
job: self employed,
     it's\\, odd.
"""
DATA = """| Three cases
007, 2024/01/31, 1.234, x, self employed, 1.
012, 2024/03/04, ?, y, it's\\, odd, 2.

007, 2023/12/01, 1.5e-11, z, self employed, 2
"""
JSON_LINES = "\n".join(json.dumps(dict(zip(EXPECTED, row, strict=True)), default=str) for row in ROWS)


def read(path, target="class", **reading):
    table = as_table(path, Reading(**reading))
    examples = read_examples(table, target)
    columns = {feature.name: feature.column for feature in (*examples.features, examples.target)}
    return table, {
        name: [column.type.show(column.cell(row)[0]) if column.known[row] else None for row in range(len(column))]
        for name, column in columns.items()
    }


def workbook(path, **sheets):
    with xlsxwriter.Workbook(path, {"default_date_format": "dd/mm/yyyy"}) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for at, row in enumerate(rows):
                sheet.write_row(at, 1, row)
    return path


@pytest.mark.parametrize(
    ("name", "text", "reading"),
    [
        ("t.arff", ARFF, {}),
        ("t.txt", ARFF.replace("\n", "\r\n"), {}),
        ("t.data", DATA, {}),
        ("t.jsonl", JSON_LINES, {"text": ("class",)}),
        ("t", "[" + JSON_LINES.replace("\n", ",\n") + "]", {"text": ("class",)}),
    ],
)
def test_text_formats(here, name, text, reading):
    (here / "t.names").write_text(NAMES)
    (here / name).write_bytes(text.encode())
    assert read(name, **reading)[1] == EXPECTED


def test_parquet(here):
    pl.DataFrame(EXPECTED).with_columns(home=pl.struct(town=pl.lit("Ely"))).write_parquet("t.parquet")
    assert read("t.parquet", text=("class",))[1] == EXPECTED | {"home.town": ["Ely"] * 3}


def test_a_list_in_parquet_is_several_values(here):
    pl.DataFrame({"tags": [["b", "a"], [], None]}).write_parquet("t.parquet")
    assert as_table("t.parquet", Reading()).frame["tags"].to_list() == ["a; b", "{}", None]


def test_a_workbook_with_a_title_a_gap_totals_and_other_sheets(here):
    rows = [[], ["Jobs"], [], list(EXPECTED), ROWS[0], [], *ROWS[1:], ["Total", None, 1.234]]
    workbook("t.xlsx", cover=[["Read me"]], jobs=rows, more=[["x", "class"], [1, "a"]])
    with pytest.raises(TableError, match=r"t.xlsx\[jobs\]:9: this row looks like totals"):
        read("t.xlsx")
    table, columns = read("t.xlsx", skip_footer=1, text=("class",), decimal="comma")
    assert (columns, table.lines.tolist()) == (EXPECTED, [5, 7, 8])
    assert "Read the sheet jobs, and not cover, more (--sheet)." in table.notes
    assert read("t.xlsx", sheet="MORE")[1] == read("t.xlsx", sheet=3)[1] == {"x": [1], "class": ["a"]}
    with pytest.raises(TableError, match="did you mean jobs"):
        read("t.xlsx", sheet="job")


def test_words_and_errors_among_a_workbooks_numbers_are_never_passed_over(here):
    numbers = [[at + 0.5, "a"] for at in range(20)]
    for stray in ("ten", "None", True):
        with pytest.raises(TableError, match=r"t.xlsx:22: column x holds numbers, but this cell is"):
            read(workbook("t.xlsx", s=[["x", "class"], *numbers, [stray, "b"]]))
    with xlsxwriter.Workbook("t.xlsx") as book:
        sheet = book.add_worksheet()
        for at, row in enumerate([["x", "class"], [1, "a"], [None, "b"]]):
            sheet.write_row(at, 0, row)
        sheet.write_formula(2, 0, "=1/0", None, "#DIV/0!")
    assert "#DIV/0!" in read("t.xlsx")[0].notes[0]


def test_only_hazards_among_the_cases_are_noted_and_an_empty_column_is_no_cause_for_noise(here, capsys, monkeypatch):
    def notes(merged_row):
        with xlsxwriter.Workbook("t.xlsx") as book:
            sheet = book.add_worksheet()
            sheet.merge_range(merged_row, 2, merged_row, 3, "b")
            for at, row in enumerate([["x", "z", "class", "notes"], [1, 2, "a"], [2, 3, "a"], [3, 4]], 1):
                sheet.write_row(at, 0, row)
            book.add_worksheet().write_formula(0, 0, "=1/0", None, "#DIV/0!")
        return [note for note in as_table("t.xlsx", Reading()).notes if note.startswith("The sheet")]

    monkeypatch.setattr("logging.root.handlers", [])
    assert notes(0) == []
    assert notes(4) == ["The sheet has merged cells, of which only the first holds the value."]
    assert not capsys.readouterr().err


def test_an_apostrophe_in_an_arff_word_hides_no_comment_or_weight(here):
    (here / "t.arff").write_text("@attribute x string\n@attribute class string\n@data\nit's,a,  { 2 } % it's\n'5%',b\n")
    assert as_table("t.arff", Reading()).frame.rows() == [("it's", "a", 2), ("5%", "b", 1)]


def test_c45_files_in_capitals_and_by_their_names_file(here):
    (here / "T.NAMES").write_text(NAMES)
    (here / "T.DATA").write_text(DATA)
    assert read("T.DATA")[1] == read("T.NAMES")[1] == EXPECTED


def test_full_width_digits_are_digits():
    assert read({"x": ["１２．５", "－３"], "class": ["a", "b"]})[1]["x"] == [12.5, -3]


def test_a_missing_marker_applies_to_typed_numbers():
    assert read({"x": [1.234, -999.0], "class": ["a", "b"]}, missing=("-999",))[1]["x"] == [1.234, None]


def test_a_table_without_headings(here):
    (here / "t.csv").write_text("5.1,3.5,setosa\n4.9,3.0,other\n")
    assert read("t.csv", "column 3", header_row=0)[1]["column 1"] == [5.1, 4.9]


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("t.arff", ARFF.replace("1.234", "high"), ':10: rate is declared as a number, but this cell is "high"'),
        ("t.arff", ARFF.replace("employed',1", "employed',3"), ':10: class is not declared to have the value "3"'),
        ("t.arff", ARFF.replace(",1\n", "\n"), ":10: this row has 4 cells"),
        ("t.arff", ARFF.replace("employed',1", "employed,1"), ":10: a quoted value"),
        ("t.arff", ARFF.replace("4 2}", "5 2}"), ":12: column 5 is not declared"),
        ("t.arff", ARFF.replace("4 2}", "4 2"), ":12: this sparse row"),
        ("t.arff", ARFF.replace("string", "relational"), ":3: code has a type"),
        ("t.arff", ARFF.partition("@data")[0], "no @data"),
        ("t.data", DATA.replace(" x,", ""), ":2: this row has 5 cells"),
        ("t.jsonl", JSON_LINES + '\n{"a": }', ":4:7: this is not JSON"),
        ("t.jsonl", JSON_LINES + "\n\n[1]", ":5: this row is not a JSON object"),
        ("t.jsonl", '{"a": 1, "a": 2}', ":1: a is given twice"),
        ("t.xlsx", "PK\x03\x04 and no more", "cannot be read as a workbook"),
        ("t.parquet", "PAR1 and no more", "cannot be read as Parquet"),
        ("t.csv", "5.1,3.5,setosa\n4.9,3.0,other\n", ":1: this row looks like data"),
        ("t.csv", "red,big,yes\nred,small,yes\nblue,big,no\n", ":1: this row looks like data"),
        ("t.csv", "k,x,class\nn,1,a\nn Total,1,\ns,2,b\ns,3,b\ns,4,b\n", ":3: this row looks like a subtotal"),
    ],
)
def test_mistakes_are_placed(here, name, text, message):
    (here / "t.names").write_text(NAMES)
    (here / name).write_text(text)
    with pytest.raises(TableError, match=message):
        read(name)


def test_the_weights_of_arff_rows_become_a_column(here):
    (here / "t.arff").write_text(ARFF.replace(",1\n", ",1,{5}\n").replace("4 2}", "4 2}, {0.5}"))
    assert read("t.arff")[1] == EXPECTED | {"instance_weight": [5, 1, 0.5]}


@pytest.mark.parametrize(
    ("original", "copy"),
    [
        ("soybean.arff", "soybean-large.csv"),
        ("credit-g.arff", "credit-g.csv"),
        ("breast-w.arff", "breast-w.csv"),
        ("adult.test", "adult-test.csv"),
    ],
)
def test_public_files_match_their_csv_copies(tables, original, copy):
    first, second = (as_table(path, Reading()) for path in (tables / "original" / original, tables / copy))
    first, second = (read_examples(table, table.frame.columns[-1]) for table in (first, second))
    for own, other in zip((*first.features, first.target), (*second.features, second.target), strict=True):
        assert own.column.type == other.column.type
        assert np.array_equal(own.column.held, other.column.held)
        assert np.array_equal(own.column.known, other.column.known)


def test_a_public_sparse_file(tables):
    path = tables / "original" / "corel5k-test-sparse.arff"
    frame = as_table(path, Reading()).frame
    assert frame.shape == (500, 873)
    assert (frame.to_numpy() == "1").sum() == path.read_text().partition("@data")[2].count(" 1")
