"""A file that is streamed gives the bytes, notes and errors of the same file read whole."""

import io
import json
import os
import random

import polars as pl
import pytest

import rulewright
from rulewright import RulewrightError
from rulewright.api import workers
from rulewright.api.deciding import Job
from rulewright.api.streaming import stream_cases
from rulewright.performer.tabular import outputs, run_table
from rulewright.tables.batches import Size
from rulewright.tables.frames import as_table
from rulewright.tables.reading import Reading
from rulewright.tables.results import make_room
from rulewright.tables.writing import Delimited, JsonLines, JsonList, Parquet
from tests.support.messy import RULES, messy_file, messy_rows

KB = rulewright.loads(RULES)
ECHO = "input x: {0} goal g: {0} rule copy if true then g = x"
SEEDS = int(os.environ.get("RULEWRIGHT_SEEDS", 40))


def whole(kb, path, **reading):
    try:
        table = as_table(path, Reading(**reading))
        results = outputs(run_table(kb.program, table))
    except RulewrightError as error:
        return str(error)
    given = table.frame.rename(make_room(table, [own.heading for own in results])).cast(pl.String)
    return Delimited().encode(given, results, True), len(table), table.notes


def streamed(kb, *paths, rows=1, text=1 << 20, hire=workers.alone, format_=None, **reading):
    draft, job = io.BytesIO(), Job(kb, Reading(**reading), format_ or Delimited())
    try:
        done = stream_cases(job, paths, draft, hire, size=Size(1 << 20, text, most_rows=rows))
    except RulewrightError as error:
        return str(error)
    return draft.getvalue(), *done


@pytest.mark.parametrize("seed", range(SEEDS))
def test_generated_csv(here, seed):
    chance = random.Random(seed)
    data, reading = messy_file(chance)
    (here / "t.csv").write_bytes(data)
    size = chance.choice(({"rows": 1}, {"rows": 3}, {"rows": 99, "text": chance.randint(1, 200)}))
    hire = chance.choice((workers.alone, workers.threads))
    assert streamed(KB, "t.csv", hire=hire, **size, **reading) == whole(KB, "t.csv", **reading)


@pytest.mark.parametrize("seed", range(SEEDS // 2))
def test_generated_json_lines(here, seed):
    chance = random.Random(seed)
    cells = [None, 1, 2.5, 2**53 + 1, 2**70, "3", "1,5", " ", True, [1], {"a": 1}, "\ud800"]
    habits = {key: chance.sample(cells[: chance.choice((3, 7, 12))], chance.randint(1, 2)) for key in "xyz"}
    rows = [{key: chance.choice(own) for key, own in habits.items() if chance.random() < 0.8} for _ in range(6)]
    lines = [json.dumps(row, indent=chance.choice((None, None, 0))) for row in rows]
    lines.insert(chance.randint(1, 6), chance.choice(("", "", "", "", '{"x": }', '{"x": {"a": 1}', "[{}]")))
    (here / "t.jsonl").write_text("\n".join(lines))
    kb = rulewright.loads(ECHO.format("number"))
    assert streamed(kb, "t.jsonl", rows=chance.randint(1, 3)) == whole(kb, "t.jsonl")


@pytest.mark.parametrize("seed", range(SEEDS // 5))
def test_generated_parquet_and_tables_that_are_held(here, seed):
    chance = random.Random(seed)
    headings, *rows = messy_rows(chance)
    frame = pl.DataFrame(rows, dict.fromkeys(headings, pl.String), orient="row")
    frame = frame.with_columns(count=pl.col("count").cast(pl.Int64, strict=False))
    frame.write_parquet("t", row_group_size=4) if seed % 3 else frame.write_json("t")
    reading = {"skip_footer": chance.choice((None, 2))}
    assert streamed(KB, "t", rows=chance.randint(1, 3), **reading) == whole(KB, "t", **reading)


def column(*cells):
    return "x,y\n" + "".join(f'"{cell}",{at}\n' for at, cell in enumerate(cells))


@pytest.mark.parametrize(
    ("type_", "text", "expected"),
    [
        ("number", column("1.234", "5", "7", "2,5"), "1.234,0,1234,"),
        ("number", column("1,234", "5", "7", "2.5"), '"1,234",0,1234,'),
        ("number", 'x,y\n1.234,1\n5,2\n7,3\n8,"4,5"\n', "1.234,1,1234,"),
        ("number", column("1", "2", "1,234", "2,345"), ':4: column x: "1,234" could be 1234 or 1.234 (and 1 more row)'),
        ("number", column("1.5", "2.5", "3,5", "4,5", "5,5"), ":2: column x has both 1.5 and 3,5 (and 1 more row)"),
        ("number", column("1", "2", "3", "4%"), ":2: column x has % in some cells but not this one (and 2 more rows)"),
        ("number", column("$1", "2", "3", "€4"), ":5: column x mixes $, €"),
        ("integer", column("9007199254740993", "1e3"), "0,9007199254740993,"),
        ("date", column("03/04/2025", "05/05/2025", "2025-01-01", "04/30/2025"), "03/04/2025,0,2025-03-04,"),
        ("date", column("30/04/2025", "30/05/2025", "04/30/2025"), ':4: column x: "04/30/2025" is not a date\n'),
        ("{a, b}", column("a", "c", "d", "c", "a", "c"), ':3: x has no value "c" (and 2 more rows)'),
        ("text", column("a\nb", "c\n\nd", "e") + "f\n", ":8: this row has 1 cell"),
        ("text", column("a", "b", "c", "Total"), ":5: this row looks like totals"),
        ("text", column("average", "b", "c", "average"), "average,3,average"),
        ("text", "x,y\n1,a\n2,b\n3,c\n4,d\n10,\n", ":6: this row looks like totals"),
        ("text", "x,y\n1,a\n2,b\n3,c\n4,d\n11,\n", "11,,11"),
        ("text", "x,y\na,1\nNorth total,\nb,2\nc,3\nd,4\n", ":3: this row looks like a subtotal"),
        ("text", "x,y\na,1\nNorth total,\nb,2\nc,3\nd,\n", "North total,,North total"),
        ("text", "x,y,\na,1,\nb,2,\nc,3,late\n", "x,y,column 3,g"),
        ("text", "x,y\na,1,\nb,2,\nc,3\n", ":2: this row has 3 cells"),
        ("text", "x,y\nx^y,1\n\ufeffb,2\n", "x^y,1,x^y,1,copy\n\ufeffb,2"),
        ("text", 'x,y\n5" nail,1\n"a\n,b",2\n6" nail,3\n', '"a\n,b",2,"a\n,b",1,copy\n"6"" nail",3'),
    ],
)
def test_what_is_met_late_bears_on_every_row(here, type_, text, expected):
    kb = rulewright.loads(ECHO.format(type_))
    (here / "t.csv").write_text(text, encoding="utf-8")
    found = streamed(kb, "t.csv")
    assert expected in (found if isinstance(found, str) else found[0].decode())
    assert found == whole(kb, "t.csv")


def test_an_encoding_that_shows_only_after_the_opening(here):
    kb, rows = rulewright.loads(ECHO.format("text")), "x,y\n" + f"{'a' * 999},2\n" * 2500
    (here / "t.csv").write_text(rows + "é,3\n", encoding="cp1252")
    found = streamed(kb, "t.csv", rows=700)
    assert found[0].decode().splitlines()[-1] == "é,3,é,1,copy"
    assert found == whole(kb, "t.csv")


def test_a_quote_that_is_never_closed_does_not_fill_memory(here, monkeypatch):
    monkeypatch.setattr("rulewright.tables.batches.LONGEST_ROW", 100)
    (here / "t.csv").write_text('x,y\na,1\nb,1\n"c,2\n' + "d,3\n" * 100)
    assert "t.csv:4: this row runs on" in streamed(rulewright.loads(ECHO.format("text")), "t.csv", text=10)


@pytest.mark.parametrize("format_", [JsonLines(), JsonList(), Parquet()], ids=lambda own: type(own).__name__)
def test_other_formats_have_the_same_bytes_whatever_the_batches(here, format_, monkeypatch):
    monkeypatch.setattr("rulewright.tables.writing._GROUP_ROWS", 1000)
    rows = range(2500)
    cells = {"amount": rows, "count": [None] * 900 + [1] * 1600, "day": "2024-01-31", "job": "clerk", "note": "a\nb"}
    pl.DataFrame(cells).with_columns(tags=pl.when(pl.col("amount") > 2000).then(pl.lit("a"))).write_parquet("t")
    first, *others = (streamed(KB, "t", rows=rows, format_=format_) for rows in (9999, 1000, 700))
    assert others == [first] * 2
    read = {JsonLines: pl.read_ndjson, JsonList: pl.read_json}.get(type(format_))
    found = read(io.BytesIO(first[0]), infer_schema_length=None) if read else pl.read_parquet(first[0])
    assert found["twice"].to_list() == [None if row < 900 else 2 * row + 1 for row in rows]
    assert found["marks"][-1].to_list() == ["a"]


def test_files_are_read_each_by_itself_and_their_columns_matched_by_name(here):
    (here / "a.csv").write_text("x;y\n1.234;a\n2,5;b\n")
    (here / "b.csv").write_text("y,x\n")
    pl.DataFrame({"z": [True], "x": [1.234]}).write_parquet("c.parquet")
    kb = rulewright.loads(ECHO.format("number"))
    data, rows, notes = streamed(kb, "a.csv", "b.csv", "c.parquet")
    assert data.decode().splitlines() == [
        "x,y,z,g,g_certainty,g_rules",
        "1.234,a,,1234,1,copy",
        '"2,5",b,,2.5,1,copy',
        "1.234,,true,1.234,1,copy",
    ]
    assert (rows, notes[1]) == (3, "a.csv: Read numbers as having a decimal comma.")
    assert notes[2].startswith("c.parquet: The columns are not those of a.csv")
    typed = pl.read_parquet(streamed(kb, "c.parquet", "b.csv", "a.csv", format_=Parquet())[0])
    assert typed.select("z", "x", "g").rows() == [(True, "1.234", 1.234), (None, "1.234", 1234), (None, "2,5", 2.5)]


def test_the_first_mistake_is_reported_though_a_later_file_shows_its_own_sooner(here):
    (here / "a.csv").write_text(column("1", "1.234", "2,5"))
    kb = rulewright.loads(ECHO.format("number") + ' require x < 1000 because "Too large."')
    assert streamed(kb, "a.csv", "absent.csv", hire=workers.threads).startswith("a.csv:3: Too large.")


def test_rules_with_relations_run_in_other_processes(here):
    kb = rulewright.loads(
        "input who: symbol relation banned(name: symbol) goal barred: boolean rule r if banned(who) then barred"
    )
    (here / "t.csv").write_text("who,y\nann,1\nbob,2\ncy,3\n")
    (here / "banned.csv").write_text("name\nbob\n")
    draft, job = io.BytesIO(), Job(kb, facts=Job(kb).supplies.held({"banned": "banned.csv"}))
    stream_cases(job, ["t.csv"], draft, workers.processes, size=Size(1, 99))
    assert pl.read_csv(draft.getvalue())["barred"].to_list() == [False, True, False]


@pytest.mark.parametrize("rows", [0, 5000])
def test_parquet_is_written_as_it_comes_and_stops_at_a_full_disk(here, monkeypatch, rows):
    class Full(io.RawIOBase):
        def write(self, data):
            raise OSError(28, "No space left on device")

    monkeypatch.setattr("rulewright.tables.writing._GROUP_ROWS", 1000)
    pl.DataFrame({"x": range(rows)}).write_parquet("t")
    kb = rulewright.loads(ECHO.format("integer"))
    assert pl.read_parquet(streamed(kb, "t", rows=900, format_=Parquet())[0])["g"].to_list() == list(range(rows))
    with pytest.raises(OSError, match="No space"):
        stream_cases(Job(kb, format=Parquet()), ["t"], Full(), size=Size(9000, 1 << 20))


def test_parquet_is_begun_again_when_a_late_row_calls_for_it(here, monkeypatch):
    monkeypatch.setattr("rulewright.tables.writing._GROUP_ROWS", 1000)
    (here / "t.csv").write_text(column(*["1.234"] * 4000, "2,5"))
    with (here / "out").open("wb") as draft:
        job = Job(rulewright.loads(ECHO.format("number")), format=Parquet())
        stream_cases(job, ["t.csv"], draft, size=Size(5000, 1 << 20))
    assert pl.read_parquet("out")["g"].to_list() == [1234] * 4000 + [2.5]
    assert (here / "out").read_bytes().count(b"PAR1") == 2
