"""Writes a whole table as CSV, to a file or to standard output."""

import sys
from pathlib import Path

import polars as pl

from rulewright.cli.console import confirm, note
from rulewright.errors import FileError, Place, Problem, counted
from rulewright.files import write_atomically
from rulewright.tables.results import csv_bytes
from rulewright.tables.table import Table

NOT_CSV = (".xlsx", ".xls", ".parquet", ".json", ".jsonl", ".kb")


def refuse_to_overwrite(path: Path | None, yes: bool) -> None:
    if path and path.suffix.lower() in NOT_CSV:
        raise FileError(Problem("tables are written as CSV", Place(str(path)), "end the name in .csv or .tsv"))
    if path and path.is_file() and not yes and not confirm(f"{path} already exists. Overwrite it?"):
        raise FileError(
            Problem("already exists", Place(str(path)), "choose another name, or pass --yes to overwrite it")
        )


def emit(frame: pl.DataFrame, path: Path | None, delimiter: str = ",") -> None:
    data = csv_bytes(Table("", frame), [], {}, "\t" if path and path.suffix.lower() == ".tsv" else delimiter)
    if path is None:
        sys.stdout.buffer.write(data)
    else:
        write_atomically(path, data)
        note(f"Wrote {counted(frame.height, 'row')} to {path}.")
