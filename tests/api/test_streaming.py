"""A file that is streamed gives the bytes, notes and errors of the same file read whole."""

import io
import os
import random
import warnings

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
from rulewright.tables.results import csv_bytes, make_room
from rulewright.tables.writing import Delimited, JsonLines, JsonList, Parquet
from tests.support.messy import RULES, messy_file, messy_rows

KB = rulewright.loads(RULES)
ECHO = "input x: {0} goal g: {0} rule copy if true then g = x"
SEEDS = int(os.environ.get("RULEWRIGHT_SEEDS", 50))


def whole(kb, path, **reading):
    try:
        table = as_table(path, Reading(**reading))
        results = outputs(run_table(kb.program, table))
    except RulewrightError as error:
        return str(error)
    return csv_bytes(table, results, make_room(table, [own.heading for own in results])), len(table), table.notes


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


@pytest.mark.parametrize("seed", range(SEEDS // 5))
def test_generated_parquet_and_json(here, seed):
    chance = random.Random(seed)
    headings, *rows = messy_rows(chance)
    frame = pl.DataFrame(rows, dict.fromkeys(headings, pl.String), orient="row")
    frame = frame.with_columns(count=pl.col("count").cast(pl.Int64, strict=False))
    frame.write_parquet("t", row_group_size=4) if seed % 3 else frame.write_ndjson("t")
    reading = {"skip_footer": chance.choice((None, 2))}
    assert streamed(KB, "t", rows=chance.randint(1, 3), **reading) == whole(KB, "t", **reading)
