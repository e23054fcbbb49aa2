"""Dask gives what one machine gives."""

import io
import os
import pickle
import signal
import socket

import pandas
import polars as pl
import pytest

import rulewright
from rulewright import RulewrightError, TableError, TableWarning
from rulewright.api import workers
from rulewright.api.clusters import cluster
from rulewright.api.deciding import Job
from rulewright.api.streaming import stream_cases
from rulewright.tables.batches import Size
from tests.support.messy import RULES

dask = pytest.importorskip("dask")
dd, distributed = pytest.importorskip("dask.dataframe"), pytest.importorskip("distributed")

KB = rulewright.loads(RULES)
CASES = pandas.DataFrame(
    {
        "amount": [None, None, 1.5, 2000.0, 7.0, 8.0],
        "count": [1, 2, 3, 4, 5, 6],
        "day": pandas.to_datetime(["2024-01-31", None] * 3),
        "job": [None, None, "clerk", "-", "clerk", "clerk"],
        "tags": [None, None, "a; b", "{}", "b", "a"],
        "note": [None, None, "x", "y", "z", "x"],
        "band": list("abcdef"),
    },
    index=pandas.Index([10, 20, 30, 40, 50, 60], name="id"),
)


@pytest.fixture(autouse=True)
def in_this_thread():
    with dask.config.set({"scheduler": "synchronous", "dataframe.convert-string": False}):
        yield


def test_a_frame_stays_lazy_and_keeps_its_index_and_types():
    seen = []
    frame = dd.from_pandas(CASES, 3).map_partitions(lambda part: seen.append(len(part)) or part, meta=CASES.head(0))
    lazy, expected = KB.run_table(frame), KB.run_table(CASES)
    assert (seen, lazy.divisions) == ([], frame.divisions)
    pandas.testing.assert_frame_equal(lazy._meta, expected.head(0))
    pandas.testing.assert_frame_equal(lazy.compute(), expected)
    pandas.testing.assert_frame_equal(lazy.partitions[0].compute(), expected.head(2))
    assert lazy[lazy["count"] > 5]["twice"].compute().tolist() == [22]


def test_text_is_read_as_its_whole_column_shows():
    cases = CASES.assign(amount=["1.234", "5", "6", "7", "8", "2,5"], day=["03/04/2025"] * 5 + ["04/30/2025"])
    with pytest.warns(TableWarning):
        found, expected = KB.run_table(dd.from_pandas(cases, 3)).compute(), KB.run_table(cases)
    assert (found["twice"].iloc[0], found["when_due"].iloc[0].month) == (2469, 3)
    pandas.testing.assert_frame_equal(found, expected)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"amount": ["1", "2", "1.5", "2.5", "3", "2,5"]}, "the table: row 6: column amount has both 1.5 and 2,5"),
        ({"amount": ["$1", "2", "3", "4", "5", "€6"]}, "the table: row 6: column amount mixes"),
        ({"count": [1, 2, 3, 13, 5, 6]}, "partition 1 of the table: row 2: Unlucky"),
    ],
)
def test_mistakes_are_placed(changes, message):
    lazy = KB.run_table(dd.from_pandas(CASES.assign(**changes), 3))
    with pytest.raises(TableError, match=message):
        lazy.compute()


def test_a_missing_column_is_refused_at_once():
    with pytest.raises(TableError, match="no column for the input job"):
        KB.run_table(dd.from_pandas(CASES.drop(columns="job"), 3))


def test_a_knowledge_base_needs_none_of_its_files_and_is_compiled_once(here):
    texts = {
        "main.kb": 'include "hub.kb" include "inputs.kb" goal g: integer rule r if true then g = x + 1',
        "hub.kb": 'include "inputs.kb"',
        "inputs.kb": "input x: integer",
    }
    for name, text in texts.items():
        (here / name).write_text(text)
    kb = rulewright.load("main.kb")
    for name in texts:
        (here / name).unlink()
    parcel = pickle.dumps(pickle.loads(pickle.dumps(kb)))
    copy = workers.unpacked(parcel)
    assert (copy.run({"x": 1})["g"].value, copy.program.version) == (2, kb.program.version)
    assert workers.unpacked(bytes(bytearray(parcel))) is copy


@pytest.mark.outside
def test_a_scheduler_that_does_not_answer(monkeypatch):
    monkeypatch.setattr("rulewright.api.clusters.PATIENCE", 0.2)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{deaf.getsockname()[1]}"
        with pytest.raises(RulewrightError, match="no Dask scheduler answers"), cluster(address, Job(KB)):
            pass


@pytest.mark.outside
def test_two_workers_match_a_local_run_and_one_can_be_lost(cli, here):
    (here / "k.kb").write_text(RULES)
    (here / "parts").mkdir()
    for number in range(4):
        CASES.assign(count=range(100 * number, 100 * number + 6)).to_parquet(f"parts/{number}.parquet", index=False)
    paths, local, remote = sorted(here.glob("parts/*")), io.BytesIO(), io.BytesIO()
    run = ("run", "k.kb", "--cases", "parts/*.parquet", "-o")
    with (
        dask.config.set({"temporary-directory": str(here), "distributed.admin.large-graph-warning-threshold": "1GB"}),
        distributed.LocalCluster(
            n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None,
            scheduler_kwargs={"dashboard_address": "127.0.0.1:0", "dashboard": False}, silence_logs=50,
        ) as two,
        distributed.Client(two, set_as_default=False) as client,
    ):  # fmt: skip
        assert (
            cli(*run, "local.parquet")[0] == cli(*run, "remote.parquet", "--scheduler", two.scheduler_address)[0] == 0
        )
        assert (here / "remote.parquet").read_bytes() == (here / "local.parquet").read_bytes()
        assert pl.read_parquet("remote.parquet").height == 24
        lazy = KB.run_table(dd.from_pandas(CASES, 3))
        pandas.testing.assert_frame_equal(client.compute(lazy).result(), KB.run_table(CASES))

        pids, killed = client.run(os.getpid), []

        def kill_one(share):
            """The one that has most in hand, once the run is under way."""
            if share > 0.2 and not killed:
                held, busy = client.has_what(), client.processing()
                killed.append(max(pids, key=lambda worker: len(held[worker]) + len(busy[worker])))
                os.kill(pids[killed[0]], signal.SIGKILL)

        size = Size(1, 999)
        stream_cases(Job(KB), paths, remote, lambda job: cluster(two.scheduler_address, job), kill_one, size)
        assert killed[0] not in client.nthreads()
    stream_cases(Job(KB), paths, local)
    assert remote.getvalue() == local.getvalue()
