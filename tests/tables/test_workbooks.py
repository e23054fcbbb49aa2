"""Percentages in a workbook, and files that stand for more than memory holds."""

import io
import zipfile

import pytest
import xlsxwriter

import rulewright
from rulewright import TableError, TableWarning
from rulewright.critic.evaluation import undeclared
from rulewright.critic.formulas import read_formula
from rulewright.knowledge.types import NUMBER
from rulewright.tables.cells import read_column
from rulewright.tables.frames import as_table
from rulewright.tables.inference import infer_type
from rulewright.tables.reading import Reading

ECHO = "input x: number {} goal g: number rule if true then g = x"


def percentages(*cells, plain=None):
    with xlsxwriter.Workbook("t.xlsx") as book:
        sheet, shown = book.add_worksheet(), book.add_format({"num_format": "0.0%"})
        sheet.write_row(2, 27, ["x", "y"], shown)
        for row, cell in enumerate(cells, 3):
            sheet.write(row, 27, cell, None if cell == plain else shown)
            sheet.write(row, 28, 0.5, book.add_format({"num_format": '0.0"%"'}))
    return "t.xlsx"


def echoed(path, unit, **reading):
    with pytest.warns(TableWarning) as notes:
        values = rulewright.loads(ECHO.format(unit)).run_table(path, **reading)["g"].to_list()
    return values, " ".join(str(note.message) for note in notes)


@pytest.mark.parametrize("blank", [None, "n/a"])
def test_a_percentage_is_what_the_sheet_shows_if_its_input_has_that_unit(here, blank):
    path = percentages(0.07, 0.01234, blank, 1, -1e-9, plain="")
    assert echoed(path, 'unit "%"', decimal="comma")[0] == [7, 1.234, None, 100, -1e-7]
    values, notes = echoed(path, "")
    assert values == [0.07, 0.01234, None, 1, -1e-9]
    assert "as fractions" in notes
    table = as_table(path, Reading())
    assert [infer_type(table, heading).unit for heading in "xy"] == ["%", None]


def test_a_plain_number_among_percentages_is_refused_only_where_its_meaning_is_in_doubt(here):
    path = percentages(0.07, 0.25, None, 0.5, plain=0.25)
    with pytest.raises(TableError, match=r"t\.xlsx:5: column x has % in some cells but not this one"):
        rulewright.loads(ECHO.format('unit "%"')).run_table(path)
    values, notes = echoed(path, "")
    assert values == [0.07, 0.25, None, 0.5]
    assert "plain numbers too" in notes
    assert infer_type(as_table(path, Reading()), "x").unit is None


@pytest.mark.parametrize("marker", ["-1", "-100%"])
def test_a_missing_percentage_is_named_as_held_or_as_shown(here, marker):
    assert echoed(percentages(0.07, -1, plain=""), 'unit "%"', missing=(marker,))[0] == [7, None]


def test_zero_needs_no_percent_sign(here):
    (here / "t.csv").write_text("x,y\n7%,a\n0,b\n")
    for path in ("t.csv", percentages(0.07, 0, plain=0)):
        assert echoed(path, 'unit "%"')[0] == [7, 0]
        assert infer_type(as_table(path, Reading()), "x").unit == "%"


@pytest.mark.filterwarnings("ignore::rulewright.TableWarning")
@pytest.mark.parametrize("values", [("0", "0.055", "0.2", "1"), ("0%", "5.5%", "20%", "100%")])
def test_a_percentage_matches_a_value_declared_as_shown_or_as_held(here, values):
    path, declared = percentages(0, 0.055, 0.2, 1, plain=""), ", ".join(f'"{value}"' for value in values)
    kb = rulewright.loads(f"input x: {{{declared}}} goal g: symbol rule if true then g = x")
    assert kb.run_table(path)["g"].to_list() == list(values)
    choice = kb.program.input("x").type
    assert undeclared(as_table(path, Reading()), "x", choice) == ()


def test_a_target_expression_says_that_it_reads_percentages_as_shown(here):
    table = as_table(percentages(0.03, 0.07, plain=""), Reading())
    assert read_formula(table, "x > 5").column.held.tolist() == [False, True]
    assert any("write 5 for 5%" in note for note in table.notes)


@pytest.mark.parametrize(
    ("cells", "is_noted"), [("0.07 1", True), ("0.07 2", False), ("0.07% 1%", False), ("0 1", False)]
)
def test_bare_fractions_for_an_input_in_percent_are_noted(here, cells, is_noted):
    (here / "t.csv").write_text("\n".join(["x", *cells.split()]))
    table = as_table("t.csv", Reading())
    read_column(table, "x", NUMBER, "%")
    assert any("Read 0.07 in x as 0.07%" in note for note in table.notes) == is_noted


def open_document(*rows):
    lines = (f'<table:table-row table:number-rows-repeated="{n}">{cells}</table:table-row>' for n, cells in rows)
    with zipfile.ZipFile("t.ods", "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest/>")
        archive.writestr("content.xml", f'<table:table table:name="S">{"".join(lines)}</table:table>')
    return "t.ods"


def cell(kind, value):
    return f'<table:table-cell office:value-type="{kind}" office:{"string-" * (kind == "string")}value="{value}"/>'


def test_percentages_whose_format_cannot_be_read_are_refused(here):
    kb, heading = rulewright.loads(ECHO.format('unit "%"')), (1, cell("string", "x"))
    assert echoed(open_document(heading, (2, cell("float", 0.5))), 'unit "%"')[0] == [0.5, 0.5]
    with pytest.raises(TableError, match=r"t\.ods:2: column x: 0\.5 could be a percentage or a fraction"):
        kb.run_table(open_document(heading, (2, cell("percentage", 0.5))))


def altered(*changes, stated=1 << 30):
    sound = io.BytesIO()
    with xlsxwriter.Workbook(sound) as book:
        book.add_worksheet().write_column(0, 0, ["x", 1])
    with zipfile.ZipFile(sound) as source, zipfile.ZipFile("t.xlsx", "w", zipfile.ZIP_DEFLATED) as archive:
        for part in source.namelist():
            content = source.read(part).decode()
            for old, new in changes:
                content = content.replace(old, new)
            archive.writestr(part, content)
            archive.getinfo(part).file_size = min(archive.getinfo(part).file_size, stated)
    return "t.xlsx"


def rows(xml):
    return "</sheetData>", f"{xml}</sheetData>"


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ([rows('<row r="1048576"><c r="XFD1048576"><v>1</v></c></row>')], "spans 1,048,576 rows and 16,384 columns"),
        ([rows('<row r="999999"/><row>' + "<c/>" * 99 + "<c><v>1</v></c></row>")], "1,000,000 rows and 100 columns"),
        ([('uniqueCount="1"', 'uniqueCount="99999999999"')], "unpacks to more"),
        ([("<t>x", "<t>" + "x" * 100_000), rows('<row><c t="s"><v>0</v></c></row>' * 1000)], "unpacks to more"),
    ],
)
def test_a_small_workbook_that_would_fill_memory_is_refused(here, changes, message):
    with pytest.raises(TableError, match=message):
        as_table(altered(*changes), Reading())


def test_formatting_far_from_the_table_is_no_cause_for_refusal(here):
    assert len(as_table(altered(rows('<row r="1048576"><c r="XFD1048576" s="0"/></row>')), Reading())) == 1


@pytest.mark.parametrize("is_hidden", [True, False])
def test_a_far_cell_on_another_sheet_does_not_keep_the_table_from_being_read(here, is_hidden):
    with xlsxwriter.Workbook("t.xlsx") as book:
        book.add_worksheet("cases").write_column(0, 0, ["x", 1])
        other = book.add_worksheet()
        other.write("ZZ100000", 1)
        if is_hidden:
            other.hide()
    if not is_hidden:
        with pytest.raises(TableError, match="--sheet"):
            as_table("t.xlsx", Reading())
    assert len(as_table("t.xlsx", Reading(sheet=None if is_hidden else "cases"))) == 1


def test_a_zip_bomb_is_refused_whatever_size_it_states(here, monkeypatch):
    monkeypatch.setattr("rulewright.tables.packages._ALWAYS_UNPACKED", 0)
    padding = ("<t>x", "<t>" + " " * 5_000_000)
    for path in (altered(padding), open_document((10**6, cell("string", "x" * 9999)))):
        with pytest.raises(TableError, match="unpacks to more"):
            as_table(path, Reading())
    with pytest.raises(TableError, match="cannot be read as a workbook"):
        as_table(altered(padding, stated=100_000), Reading())
