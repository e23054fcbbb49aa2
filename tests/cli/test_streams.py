"""`run --cases` on several files, and what it leaves behind when it is stopped."""

import errno
import json
import signal

import polars as pl
import pytest

from rulewright.api.deciding import Job
from tests.cli.test_commands import python

RUN = ("run", "k.kb", "--cases")


@pytest.fixture(autouse=True)
def parts(here, monkeypatch):
    monkeypatch.setattr("rulewright.api.streaming.CELLS", 1)
    (here / "k.kb").write_text("input x: integer goal g: integer rule double if true then g = 2 * x require x < 99")
    for number in (1, 2, 10):
        (here / f"part-{number}.csv").write_text(f"x,y\n{number},a\n{number + 20},b\n")


def test_a_pattern_takes_files_in_their_natural_order_but_never_the_results(cli, here):
    for _ in range(2):
        assert cli(*RUN, "*.csv", "-o", "all.csv") == (0, "", "Wrote 6 rows to all.csv.\n")
        assert pl.read_csv("all.csv")["g"].to_list() == [2, 42, 4, 44, 20, 60]
    named = cli(*RUN, "part-1.csv", "part-2.csv", "--cases", "part-1?.csv")[1].splitlines()
    assert sorted(named) == sorted((here / "all.csv").read_text().splitlines())


@pytest.mark.parametrize("name", ["out.parquet", "out.jsonl", "out.tsv"])
def test_earlier_results_in_any_format_are_replaced_and_can_be_read_back(cli, name):
    assert [cli(*RUN, "part-1.csv", "-o", name)[0] for _ in range(2)] == [0, 0]
    assert [(int(row["g_given"]), row["g"]) for row in json.loads(cli(*RUN, name, "--json")[1])] == [(2, 2), (42, 42)]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["."], "name its files"),
        (["part-1.csv", "--scheduler", ""], "needs an address"),
        (["nothing-*.csv"], "no file matches"),
        (["part-1.csv", "part-*.csv"], "part-1.csv: is named twice"),
        (["part-1.csv", "part-3.csv"], "part-3.csv: there is no such file"),
        (["part-*.csv", "--key", "y"], "one table of cases"),
        (["part-1.csv", "-o", "."], "is a folder"),
        (["part-1.csv", "-o", "out.xlsx"], ".parquet"),
        (["part-1.csv", "-o", "mine.parquet"], "does not hold earlier results"),
        (["part-1.csv", "part-2.csv", "-o", "part-2.csv"], "the table of cases itself"),
        (["cut.parquet"], "cannot be read as Parquet"),
        (["part-1.csv", "-"], "standard input:4: this case breaks"),
    ],
)
def test_nothing_is_written_for_bad_input(cli, here, arguments, message):
    pl.DataFrame({"x": [1]}).write_parquet("mine.parquet")
    (here / "cut.parquet").write_bytes((here / "mine.parquet").read_bytes()[:-9])
    status, output, errors = cli(*RUN, *arguments, typed="x\n1\n2\n99\n")
    assert (status, output) == (2, "")
    assert message in errors


def full_disk():
    raise OSError(errno.ENOSPC, "No space left on device")


@pytest.mark.parametrize("name", ["out.csv", "out.parquet"])
@pytest.mark.parametrize(
    ("mishap", "status"),
    [
        (full_disk, 2),
        (lambda: signal.raise_signal(signal.SIGINT), 1),
        (lambda: signal.raise_signal(signal.SIGTERM), 128 + signal.SIGTERM),
    ],
)
def test_a_run_that_is_cut_short_leaves_the_old_file_and_no_draft(cli, here, monkeypatch, name, mishap, status):
    cli(*RUN, "part-1.csv", "-o", name)
    before, decide = {path: path.read_bytes() for path in here.iterdir()}, Job.__call__

    def until_the_last_row(job, batch, *rest):
        return mishap() if b"30,b" in batch.data else decide(job, batch, *rest)

    monkeypatch.setattr(Job, "__call__", until_the_last_row)
    assert cli(*RUN, "part-*.csv", "-o", name)[0] == status
    assert {path: path.read_bytes() for path in here.iterdir()} == before


def test_rules_without_relations_do_not_import_their_engine():
    modules = python(
        "import atexit, sys; atexit.register(lambda: print(*sys.modules))\n"
        "import rulewright; rulewright.load('k.kb').run_table({'x': [1]})\n"
        "from rulewright.cli.main import main; main(['run', 'k.kb', '--cases', 'part-1.csv'])"
    )
    assert b"rulewright.performer.columnar" in modules
    assert b"rulewright.performer.relational" not in modules
