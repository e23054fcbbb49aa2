"""Decision tables to a sheet and back, untouched and as people edit them."""

import csv
import datetime
import io
import json
import random
from pathlib import Path

import openpyxl
import pytest

import rulewright
from rulewright.api.sheets import from_sheet, to_sheet
from rulewright.authoring.sheets.annotated import find_tables
from rulewright.errors import RulewrightError
from rulewright.language.formatter import format_source

DECLARATIONS = """\
input zone: {home, europe, "far away", ">50K", "007", "=1+1", "a, b", a, b, "#1", "unknown", "'-x"}
input mass: number   unit "kg"
input count: integer
input urgent: boolean
input sent: date
input code: symbol
goal carrier: {post, courier, "by hand"} by vote
goal fee: number
goal label: text
"""
SHIPPING = """\
# Agreed with the carriers.
# Prices are per parcel.
table shipping  # the main one
  [zone         | mass    | urgent | sent         ] then carrier,                fee
  [_            | >= 3    | _      | _            ] then post cf 0.90,           mass * 2 because "=heavy"
  [home, europe | 1..5    | false  | 2026-04-06   ] then courier weight count+1, -5       evidence 9/10  # a refund

  # Abroad
  ["far away"   | 2.50    | true   | >= 2026-01-31] then "by hand",              _
  ["007"        | -5..-1  | _      | _            ] then _,                      0.123456789012 because "a\\n\\"b\\""
  # [a | _ | _ | _] then post, 1
"""
ODD = """\
table `odd one` override [zone | code | count] then label
  [">50K" | 007 | 1, 2] then "=SUM(A1)" because ""
  ["=1+1" | # mid-row
   "@x" | <> 9007199254740993] then if urgent then "x" else code because " 007 " #no space
  ["a, b" | _ | -1, 2] then 007 because "'-1"
  [a, b | unknown | _] then "名前" because "\\"\\""
  ["#1" | _ | _] then x because "1/2"
  ["unknown" | _ | _] then x because "_x000D_"
  [unknown | _ | _] then x
  ["'-x" | _ | _] then x  # - a dash
"""
TEST = 'test "heavy" given mass = 4 expect fee = 8\n'
TEXT = f"{DECLARATIONS}\n{SHIPPING}\n{ODD}\n{TEST}"


@pytest.fixture(scope="module")
def kb():
    return rulewright.loads(TEXT, "ship.kb")


@pytest.fixture
def edited(kb, tmp_path):
    """Sets cells of the first worksheet, as Excel would hold them, and takes the workbook back."""

    def edit(change=None, **cells):
        book = openpyxl.load_workbook(io.BytesIO(to_sheet(kb, "xlsx", "shipping")))
        for place, value in cells.items():
            book.active[place].number_format = "General"
            book.active[place] = value
        if change:
            change(book.active)
        book.save(tmp_path / "s.xlsx")
        return from_sheet(kb, tmp_path / "s.xlsx")

    return edit


def rows_of(kb, table=()):
    return list(csv.reader(io.StringIO(to_sheet(kb, "csv", table).decode("utf-8-sig"))))


def saved(path, rows, delimiter=",", encoding="utf-8"):
    with path.open("w", newline="", encoding=encoding) as stream:
        csv.writer(stream, delimiter=delimiter).writerows(rows)
    return path


def added_lines(changes):
    return [" ".join(line[1:].split()) for line in changes.diff.split("\n")[2:] if line.startswith("+")]


def test_the_layout(kb):
    assert ["|".join(row).rstrip("|") for row in rows_of(kb, "shipping")] == [
        "table shipping|Agreed with the carriers.\nPrices are per parcel.",
        "# the main one",
        "if zone|if mass|if urgent|if sent|then carrier|cf of carrier|weight of carrier|"
        "then fee|evidence|because|comment",
        "_|>= 3|_|_|post|0.90||mass * 2||'=heavy",
        "home, europe|1..5|false|2026-04-06|courier||count + 1|-5|9 of 10||a refund",
        "# Abroad",
        "far away|2.50|true|>= 2026-01-31|by hand|||_",
        "'007|'-5..-1|_|_|_|||'0.123456789012||a\n\"b\"",
        "# [a | _ | _ | _] then post, 1",
    ]


@pytest.mark.parametrize("format_", ["xlsx", "csv"])
def test_an_untouched_sheet_changes_nothing_and_carries_everything(kb, tmp_path, format_):
    path = tmp_path / f"s.{format_}"
    path.write_bytes(to_sheet(kb, format_))
    assert to_sheet(kb, format_) == path.read_bytes()
    changes = from_sheet(kb, path)
    assert (changes.knowledge.text, changes.unchanged, changes.notes) == (TEXT, ("shipping", "odd one"), ())
    elsewhere = from_sheet(rulewright.loads(DECLARATIONS), path)
    assert elsewhere.added == ("shipping", "odd one")
    assert rows_of(elsewhere.knowledge, "shipping") == rows_of(kb, "shipping")
    assert [rule.syntax.because for rule in elsewhere.knowledge.program.rules] == [
        rule.syntax.because for rule in kb.program.rules
    ]
    comments = [line[line.index("#") :] for line in TEXT.split("\n") if "# " in line or "#no" in line]
    assert [comment for comment in comments if comment not in elsewhere.knowledge.text] == []
    rng = random.Random(1)
    for _ in range(60):
        case = {
            "zone": rng.choice([None, *kb.program.attribute("zone").type.values]),
            "mass": rng.choice([-2, 2, 2.5, 4]),
            "count": rng.choice([-1, 1, 2]),
            "urgent": rng.random() < 0.5,
            "sent": "2026-04-06",
            "code": rng.choice(["007", "7", "@x", None]),
        }
        assert elsewhere.knowledge.run(case).to_dict() == kb.run(case).to_dict()


def test_nothing_can_run_as_a_formula(kb):
    assert [cell for row in rows_of(kb) for cell in row if cell.startswith(("=", "+", "-", "@"))] == ["-5"]
    book = openpyxl.load_workbook(io.BytesIO(to_sheet(kb)))
    assert {cell.data_type for sheet in book for row in sheet for cell in row if cell.value is not None} == {"s"}


def test_declared_values_are_offered(kb):
    book = openpyxl.load_workbook(io.BytesIO(to_sheet(kb)))
    (offer,) = (each for each in book["shipping"].data_validations.dataValidation if "E4" in each.sqref)
    title, cells = offer.formula1.split("!")
    assert [row[0].value for row in book[title.strip("'")][cells]] == ["_", "post", "courier", "by hand"]


def test_cells_that_excel_has_retyped_are_no_change(edited):
    typed = {"F4": 0.9, "H5": -5, "C5": False, "D5": datetime.date(2026, 4, 6), "B7": 2.5, "C7": True, "A8": 7}
    assert edited(**typed, H8=0.123456789012, E4=" POST ", A7="Far  Away", I5="9/10", B4="≥3", B5="1…5").diff == ""


def test_an_edit_changes_only_its_table_and_keeps_the_other_rows_as_written(edited):
    changes = edited(H4="mass * 3")
    assert (changes.changed, changes.broken_tests) == (("shipping",), ("heavy",))
    table = format_source(rulewright.errors.Source("", SHIPPING.replace("* 2", "* 3")))
    assert changes.knowledge.text == TEXT.replace(SHIPPING, table)


def test_new_rows_empty_rows_and_merged_cells(edited):
    def change(sheet):
        sheet.merge_cells("A12:A13")
        sheet.merge_cells("B13:D13")
        sheet.merge_cells("A6:K6")
        sheet["F12"].number_format = "0%"

    first = {"A12": "europe", "B12": "> 2,5", "C12": "Yes", "D12": "31.12.2026", "E12": "By Hand", "F12": 0.35}
    changes = edited(change, **first, H12="€ 1.234,50", K12="new\nin May", B13="-", E13="post cf 0.5", H13=1e3)
    assert added_lines(changes)[-3:] == [
        "# new",
        '[europe | > 2.5 | true | 2026-12-31 ] then "by hand" cf 0.35, 1234.5 # in May',
        "[europe | _ | _ | _ ] then post cf 0.5, 1000",
    ]


def test_rows_can_be_moved_and_removed(kb, tmp_path):
    rows = rows_of(kb, "shipping")
    changes = from_sheet(kb, saved(tmp_path / "s.csv", [*rows[:3], rows[7], rows[3]]))
    old, new = (find_tables(each.program.source)[0].table.rows for each in (kb, changes.knowledge))
    assert new == (old[3], old[0])
    assert "Abroad" not in changes.knowledge.text


def test_columns_can_be_moved(kb, tmp_path):
    path = saved(tmp_path / "s.csv", [row[::-1] for row in rows_of(kb, "shipping")])
    old, new = (find_tables(each.program.source)[0].table for each in (kb, from_sheet(kb, path).knowledge))
    assert [(row.cells[::-1], row.outcomes[::-1]) for row in new.rows] == [(r.cells, r.outcomes) for r in old.rows]


def test_a_csv_file_as_excel_saves_it_in_germany(kb, tmp_path):
    local = {"0.90": "0,9", "2.50": "2,5", "true": "WAHR", "false": "FALSCH", "2026-04-06": "06.04.2026"}
    rows = [[local.get(cell, cell) for cell in row] for row in rows_of(kb, "shipping")]
    path = saved(tmp_path / "s.csv", [*rows[:5], [""] * 11, *rows[5:]], ";", "cp1252")
    with pytest.raises(RulewrightError, match=r"row 5, column D: .* could be 2026-04-06 or 2026-06-04\n.*--dates"):
        from_sheet(kb, path)
    assert from_sheet(kb, path, dates="dmy").diff == ""


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        ({"A4": None}, 'row 4, column A: the cell under "if zone" is empty'),
        ({"A4": "eurpe"}, 'row 4, column A: zone has no value "eurpe"\n  did you mean europe?'),
        ({"B4": "1,5"}, "row 4, column B: 1,5 could hold a decimal comma, or a list"),
        ({"B4": "> 1,500"}, 'row 4, column B: "1,500" could be 1500 or 1.500'),
        ({"B4": datetime.date(2026, 1, 5)}, "row 4, column B: mass cannot be the date 2026-01-05"),
        ({"B4": "1-5"}, 'row 4, column B: mass must be a number, not "1-5"\n  write a range like 1..5'),
        ({"B4": "1e99999999999999999999"}, "row 4, column B: mass must be a number"),
        ({"H4": "2 * 1e9999999"}, "row 4, column H: "),
        ({"B4": "5..1"}, "row 4, column B: this range is empty"),
        ({"I5": datetime.date(2026, 9, 10)}, "row 5, column I: evidence cannot be the date"),
        ({"F4": 90}, "row 4, column F: a certainty lies between 0 and 1"),
        ({"F4": "#REF!"}, "row 4, column F: this cell holds the error #REF!"),
        ({"F4": "=1/2"}, "row 4, column F: this cell holds a formula that was never worked out"),
        ({"H4": "mas * 2"}, "row 4, column H: there is no attribute"),
        ({"H4": "1 # and a half"}, "row 4, column H: cannot read"),
        ({"H4": "1 input x: boolean"}, "row 4, column H: cannot read"),
        ({"A4": "a] then 1 [b"}, "row 4, column A: cannot read"),
        ({"E8": "_", "H8": "_"}, "row 8: this row concludes nothing"),
        ({"M4": "ask Finance"}, "row 4, column M: this column has no heading"),
        ({"B3": "if mas"}, 'row 3, column B: there is no attribute "mas"\n  did you mean mass?'),
        ({"H3": "then mass"}, "row 3, column H: "),
    ],
)
def test_a_slip_is_placed_in_the_sheet(edited, cells, message):
    with pytest.raises(RulewrightError) as raised:
        edited(**cells)
    assert f"s.xlsx[shipping]: {message}" in str(raised.value)


def test_a_typed_percentage_is_not_taken_for_its_fraction(edited):
    def as_percentage(sheet):
        sheet["H5"].number_format = "0%"

    with pytest.raises(RulewrightError, match=r"row 5, column H: .* could be a percentage or a fraction"):
        edited(as_percentage, H5=0.05)


def test_an_unquoted_comma_cannot_shift_cells(kb, tmp_path):
    (tmp_path / "s.csv").write_text("table fees,,\nif mass,then fee,because\n_,2,5,\n>3,4,\n")
    with pytest.raises(RulewrightError, match="row 3: this row has 4 cells, but the headings have 3"):
        from_sheet(kb, tmp_path / "s.csv")


def test_a_sheet_without_a_title_needs_a_name(kb, tmp_path):
    path = saved(tmp_path / "mine.csv", [["Our fees"], ["Mass", "then fee", "cf"], ["> 9", "3", "50%"]])
    with pytest.raises(RulewrightError, match="row 2: this table has no name"):
        from_sheet(kb, path)
    added = "\ntable fees\n  [mass] then fee\n  [> 9 ] then 3 cf 0.5\n"
    assert from_sheet(kb, path, "fees").knowledge.text == TEXT + added


def test_a_comment_cannot_swallow_the_next_statement(tmp_path):
    kb = rulewright.loads("input a: boolean table t [a] then b [true] then 1 goal b: number")
    path = saved(tmp_path / "s.csv", [["table t", "about"], ["if a", "then b", "comment"], ["true", "2", "why"]])
    assert from_sheet(kb, path).knowledge.run({"a": True})["b"].value == 2


def test_the_command_asks_before_it_replaces_anything(cli, here):
    original = TEXT.replace("\n", "\r\n").encode("utf-8-sig")
    (here / "ship.kb").write_bytes(original)
    assert cli("sheet", "ship.kb", "-o", "s.csv")[0] == 0
    (here / "s.csv").write_bytes((here / "s.csv").read_bytes().replace(b"1..5", b"1..6"))
    assert cli("sheet", "ship.kb", "-o", "s.csv")[0] == 2
    status, shown, _ = cli("sheet", "ship.kb", "--from", "s.csv")
    assert (status, "1..6" in shown, (here / "ship.kb").read_bytes()) == (2, True, original)
    report = json.loads(cli("sheet", "ship.kb", "--from", "s.csv", "--yes", "--json")[1])
    assert (report["changed"], report["unchanged"], report["saved"]) == (["shipping"], ["odd one"], True)
    now = (here / "ship.kb").read_bytes()
    assert now.startswith(original[: original.index(b"table")]) and now.endswith(original[original.index(b"table `") :])
    assert "already has" in cli("sheet", "ship.kb", "--from", "s.csv")[2]
    assert "did you mean shipping?" in cli("sheet", "ship.kb", "--table", "shiping")[2]


@pytest.mark.parametrize(
    ("row", "like"),
    [
        ("1,4,high,,", "a certainty like 0.9"),
        ("1,4,2026-09-01,,", "a certainty like 0.9"),
        ("1,4,,2026-09-01,", "a weight like"),
        ("1,4,,,9e of 10", "like 9 of 10"),
        ("1,2026-05-01,,,", "a number like"),
        ("few,4,,,", "a range like"),
        ("1,about 4,,,", "a number like"),
    ],
)
def test_a_bad_cell_gets_the_hint_for_its_own_column(here, row, like):
    (here / "t.csv").write_text(f"table t,,,,\nif n,then fee,cf,weight,evidence\n{row}\n")
    with pytest.raises(RulewrightError) as caught:
        from_sheet(rulewright.loads("input n: integer goal fee: number"), "t.csv")
    assert like in caught.value.problems[0].hint


@pytest.fixture
def split(cli, here):
    """The rules do not load without the declarations. Gives the exported sheet."""
    (here / "kb").mkdir()
    (here / "kb/main.kb").write_text('input n: integer\ngoal fee: number\ninclude "rules.kb"\n')
    rules = "# café prices\n\ntable fees\n  [n   ] then fee\n  [1..5] then 4\n"
    (here / "kb/rules.kb").write_text(rules, "cp1252", newline="\r\n")
    return cli("sheet", "kb/main.kb")[1]


def test_an_included_table_goes_back_to_the_file_that_holds_it(cli, here, split):
    main, rules = ((here / "kb" / name).read_bytes() for name in ("main.kb", "rules.kb"))
    (here / "t.csv").write_text(split.replace("1..5,4", "1..5,nothing"))
    assert cli("sheet", "kb/main.kb", "--from", "t.csv", "--yes")[2].startswith("t.csv: row 3, column B")
    (here / "t.csv").write_text(split.replace("1..5", "1..6"))
    assert "Wrote kb/rules.kb: changed fees." in cli("sheet", "kb/main.kb", "--from", "t.csv", "--yes")[2]
    assert (here / "kb/rules.kb").read_bytes() == rules.replace(b"1..5", b"1..6")
    assert (here / "kb/main.kb").read_bytes() == main


@pytest.mark.parametrize("touched", ["main.kb", "rules.kb"])
def test_changes_to_two_files_are_saved_together_or_not_at_all(here, split, touched, monkeypatch):
    (here / "t.csv").write_text(split.replace("1..5", "1..6") + "\ntable more\nif n,then fee\n9,1\n")
    changes = from_sheet(rulewright.load("kb/main.kb"), "t.csv")
    assert changes.files == ("kb/main.kb", "kb/rules.kb")
    with pytest.raises(RulewrightError, match="has changes too"):
        changes.knowledge.save("kb/copy.kb")
    monkeypatch.chdir("kb")
    file = here / "kb" / touched
    file.write_bytes((data := file.read_bytes()) + b"# meanwhile")
    with pytest.raises(RulewrightError, match="has changed since"):
        changes.knowledge.save("main.kb")
    assert [rulewright.load("main.kb").run({"n": n})["fee"].value for n in (6, 9)] == [None, None]
    file.write_bytes(data)
    changes.knowledge.save("main.kb")
    assert [rulewright.load("main.kb").run({"n": n})["fee"].value for n in (6, 9)] == [4, 1]


SAVED = Path(__file__).parent / "saved"
SCRAPS = [
    *"\"`[]()|#_-=<>,;'\n\0\u2028\ufeff%\u0663\u00b2",
    *["..", "..<", "1e999", "1e-999", "9" * 400, "(" * 300, "\\u", '"\\x"', "31/02/2026", "0000-00-00", "then ", "if "],
    *["table t", "cf ", " cf 2", "weight of ", "unknown", "1,5", "1.2.3", "9 of 0", "mass", "count", "€", "{a}", "?x"],
]


@pytest.mark.parametrize("name", ["tables.csv", "tables.xlsx"])
def test_a_sheet_that_an_earlier_version_wrote_is_read_whole(kb, name):
    changes = from_sheet(kb, SAVED / name)
    assert (changes.unchanged, changes.diff) == (("shipping", "odd one"), "")


def mangled(rows, chance):
    rows = [list(row) for row in rows]
    for _ in range(chance.randint(1, 2)):
        row = chance.choice(rows)
        at, scrap = chance.randrange(len(row)), chance.choice([*SCRAPS, chance.choice(chance.choice(rows))])
        cut = chance.randint(0, len(row[at]))
        row[at] = chance.choice([scrap, row[at][:cut], row[at][:cut] + scrap + row[at][cut:]])
    return rows


@pytest.mark.parametrize("seed", [0])
def test_a_mangled_sheet_is_refused_with_a_place_or_changes_only_tables(kb, tmp_path, seed):
    chance, rows = random.Random(seed), rows_of(kb)
    for turn in range(20):
        path = saved(tmp_path / "s.csv", mangled(rows, chance), chance.choice(",,;"))
        if turn % 10 == 0:
            path, data = tmp_path / "s.xlsx", (SAVED / "tables.xlsx").read_bytes()
            path.write_bytes(data[: (cut := chance.randrange(len(data)))] + chance.randbytes(3) + data[cut + 3 :])
        try:
            text = from_sheet(kb, path).knowledge.text
        except RulewrightError as error:
            assert all(each.place or path.name in each.message for each in error.problems), error
        else:
            assert text.startswith(DECLARATIONS) and TEST in text


def test_a_failed_formula_in_a_csv_file_does_not_become_a_text(kb, tmp_path):
    with pytest.raises(RulewrightError, match="row 3, column B: this cell holds the error #N/A"):
        from_sheet(kb, saved(tmp_path / "s.csv", [["table new", ""], ["if count", "then label"], ["1", "#N/A"]]))
